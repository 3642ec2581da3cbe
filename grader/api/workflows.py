"""The commands as functions: each calls `Course`, and says in words what came of it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from grader.api.course import Course
from grader.api.records import Marked, Outcome
from grader.api.summary import OUTPUT, Location, Summary, abridge
from grader.core.messages import Joined, Message, say
from grader.core.parallel import Progress
from grader.course.manifest import who
from grader.course.people.enrolment import Correction
from grader.course.results.records import STATUSES
from grader.render.html.report import change_message, late_message


def generate(
    assignment: Location,
    *,
    roster: Location | None = None,
    count: int | None = None,
    out: Location | None = None,
    pdf: bool = True,
    columns: Mapping[str, str] | None = None,
    reissue: Sequence[str] = (),
    reissue_students: Sequence[str] = (),
    same_people: Sequence[str] = (),
    reprint: bool = False,
    versions: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Give every student who lacks one a sheet, and write whichever documents are missing."""
    issued = Course(out or OUTPUT / Path(assignment).stem, jobs=jobs, progress=progress).issue(
        assignment,
        roster=roster,
        count=count,
        pdf=pdf,
        columns=columns,
        reissue=reissue,
        reissue_students=reissue_students,
        same_people=same_people,
        reprint=reprint,
        versions=versions,
    )
    counts = {"sheets": issued.sheets, "new": len(issued.new), "written": issued.written}
    corrections = list(map(correction_message, sorted(issued.corrections, key=lambda each: each.detail == "section")))
    done = [
        *_plain(issued.notes),
        say("workflows.issued", path=issued.path, **counts),
        *(say("workflows.applied", change=change) for change in issued.applied),
        *abridge(corrections),
        *abridge([say("workflows.absent", who=who(each.name, each.student)) for each in issued.unlisted]),
    ]
    if issued.unlisted:
        done.append(say("workflows.how_to_withdraw", path=issued.path))
    done.append(say(f"workflows.contents_{issued.documents or 'bare'}"))
    is_exam = issued.hand_in == "paper" and issued.documents == "pdf"
    following = [say("paper.after_generate" if is_exam else "workflows.after_generate", path=issued.path)]
    return Summary(issued.language, issued.path, counts, done, _attention(issued), following)


def grade(
    folder: Location,
    submissions: Sequence[Location] = (),
    *,
    roster: Location | None = None,
    marks: Sequence[Location] | Location | None = None,
    feedback_pdf: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Store the submissions (files, folders or archives), and mark everything that is stored."""
    course = Course(folder, jobs=jobs, progress=progress)
    marked = course.import_files(submissions, roster=roster, marks=marks, feedback_pdf=feedback_pdf)
    following = [say("workflows.after_grade", path=folder)]
    if any(concern.choices for concern in marked.attention):
        following.insert(0, say("report.how_to_settle"))
    names = {result.student: result.who for result in marked.results}
    attention = _attention(marked, names)
    return Summary(marked.language, marked.path, _counts(marked), _marking_done(marked), attention, following)


def withdraw(
    folder: Location,
    students: Sequence[str],
    *,
    undo: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Take students out of the class or, with `undo`, bring them back."""
    course, named = Course(folder, jobs=jobs, progress=progress), [students] if isinstance(students, str) else students
    changed = course.reinstate(*named) if undo else course.withdraw(*named)
    key = "workflows.reinstated" if undo else "workflows.withdrawn"
    done = [say(key, who=who(student.name, student.student)) for student in changed]
    return Summary(course.language, Path(folder), {"students": len(changed)}, done)


def export(
    folder: Location,
    to: str,
    *,
    roster: Location | None = None,
    out: Location | None = None,
    column: str | None = None,
    variants: int = 50,
    columns: Mapping[str, str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write a platform's file. `roster` is the platform's own download, where the target needs it."""
    course = Course(folder, jobs=jobs, progress=progress)
    exported = course.export(to, roster=roster, out=out, column=column, variants=variants, columns=columns)
    regraded = [say("workflows.regraded"), *_marking_done(exported.marked)] if exported.marked else []
    done = [*regraded, say("workflows.wrote", path=exported.path), *_plain(exported.notes)]
    return Summary(exported.language, exported.path, {}, done, _attention(exported), _plain([exported.steps]))


def correction_message(each: Correction) -> Message:
    detail = say(f"workflows.detail_{each.detail}")
    return say("workflows.corrected", student=each.student, detail=detail, old=each.old, new=each.new)


def _plain(texts: Iterable[str]) -> list[Message]:
    return [say("input.plain", what=text) for text in texts]


def _attention(outcome: Outcome, names: Mapping[str, str] | None = None) -> list[Message]:
    """With `names`, the report has the whole list."""
    if names is None:
        return _plain(concern.message for concern in outcome.attention)
    general = _plain(concern.message for concern in outcome.attention if not concern.student)
    held = [say("input.at", place=names[each.student], what=each.message) for each in outcome.attention if each.student]
    return abridge(held) + abridge(general)


def _counts(marked: Marked) -> dict[str, int]:
    statuses = Counter(result.status for result in marked.results)
    return {
        **{status: statuses[status] for status in STATUSES},
        "late": sum(result.days_late > 0 for result in marked.results),
        "changed": len(marked.changes),
        "flagged": sum(bool(result.flags) for result in marked.results),
        "imported": marked.imported,
    }


def _marking_done(marked: Marked) -> list[Message]:
    counts = _counts(marked)
    done = [say("workflows.graded", **counts)]
    if counts["absent"] or counts["exempt"]:
        done.append(say("workflows.absences", **counts))
    done += _plain(marked.notes)
    if counts["late"]:
        late = abridge([late_message(result) for result in marked.results if result.days_late])
        done.append(say("workflows.late", count=counts["late"], students=Joined("\n  ", late)))
    if marked.changes:
        done.append(say("workflows.grades_changed", changes=Joined("\n  ", list(map(change_message, marked.changes)))))
    if counts["flagged"]:
        done.append(say("workflows.flagged", count=counts["flagged"]))
    if noted := sum(bool(result.notes) for result in marked.results):
        done.append(say("report.notes", count=noted))
    return [*done, say("workflows.contents_results", path=marked.path)]
