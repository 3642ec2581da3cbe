"""Importing submissions and marking the class."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.api.summary import Location, Summary, abridge
from grader.core import files
from grader.core.errors import GraderError, speaking
from grader.core.messages import Joined, say
from grader.core.parallel import Progress, Workers
from grader.course.assignment.changes import changes_between
from grader.course.assignment.plan import Plan, load_plan
from grader.course.handin import store
from grader.course.handin.authors import Authors
from grader.course.handin.inbox import Handed, Inbox, sort_out
from grader.course.handin.submissions import read_stored
from grader.course.handin.uploads import gather
from grader.course.manifest import Folder, Manifest, Sheet, save_record
from grader.course.people.directory import Directory
from grader.course.people.roster import load_roster
from grader.course.results import copies, gradebook
from grader.course.results.assessment import Result, assess
from grader.course.results.gradebook import Entry
from grader.course.results.overrides import Corrections, Overrides, create_overrides, load_overrides
from grader.render import printing
from grader.render.feedback import feedback_html
from grader.render.layout import can_make_pdf
from grader.render.report import report_html
from grader.render.writer import Writer


@dataclass(frozen=True)
class _Marked:
    entry: Entry
    key_hashes: dict[str, list[int]]
    suspects: list[copies.Suspect]


def grade(
    folder: Location,
    submissions: Sequence[Location] = (),
    *,
    roster: Location | None = None,
    feedback_pdf: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Store the submissions (files, folders or archives), and mark everything that is stored."""
    home, workers = Folder(Path(folder)), Workers(jobs, progress)
    paths = [Path(submissions)] if isinstance(submissions, str | Path) else list(map(Path, submissions))
    home.require()
    with home.locked(), ExitStack() as stack:
        stored = home.load()
        summary = Summary(stored.assignment.language, home.results)
        stack.enter_context(speaking(summary.language))
        # Everything that can be refused comes before anything is written.
        manifest, log = _reweighted(home, stored, summary), store.load_log(home)
        plan, directory = manifest.assignment, Directory(manifest.sheets)
        overrides = load_overrides(home.overrides, plan, directory, log.override_scales)
        people = load_roster(Path(roster)).people if roster else []
        new = store.learn_ids(log, [(person, directory.match(person)) for person in people])
        dropped, named = gather(store.dropped_in(home), stack), gather(paths, stack, home.own)
        if feedback_pdf and not can_make_pdf():
            raise GraderError(say("workflows.no_pango"))

        if manifest != stored:
            save_record(manifest, home.manifest)
        create_overrides(home.overrides, plan)
        alone = len(paths) == 1 and paths[0].is_file() and paths[0].suffix.lower() != ".zip"
        new = store.add_import(home, store.add_import(home, new, dropped, insist=False), named, insist=alone)
        store.save_log(home, new)
        inbox = _read(home, manifest, new, overrides.ignored, workers)
        store.save_log(home, _apply_overrides(new, overrides, inbox, directory))
        summary.done += abridge(overrides.rescaled)

        work = [
            (s, inbox.current.get(s.sheet, []), overrides.by_student.get(s.student, Corrections()))
            for s in manifest.sheets
        ]
        marked = workers.map(say("workflows.marking"), partial(_mark, home, plan, feedback_pdf), work)
        _publish(home, manifest, marked, inbox, workers, summary)
    summary.counts["imported"] = sum(len(batch.files) for batch in new.imports[len(log.imports) :])
    summary.done[:0] = [say("workflows.graded", **summary.counts)]
    return summary


def _reweighted(home: Folder, manifest: Manifest, summary: Summary) -> Manifest:
    """The manifest with the marks that the assignment file has now, if those are all that has changed."""
    source = home.root.resolve() / (manifest.source or "")
    if not source.is_file():
        summary.done.append(say("workflows.source_missing", path=source.resolve()))
        return manifest
    try:
        plan = load_plan(source)
    except GraderError as error:
        summary.attention.append(say("workflows.source_unreadable", what=error.message))
        return manifest
    changes = changes_between(manifest.assignment, plan)
    if any(change.scope != "marking" for change in changes):
        summary.attention.append(
            say("workflows.source_differs", path=source.resolve(), changes=Joined("; ", changes[:10]))
        )
        return manifest
    summary.done += [say("workflows.applied", change=change) for change in changes]
    return manifest.model_copy(update={"assignment": plan})


def _read(home: Folder, manifest: Manifest, log: store.Log, ignored: set[str], workers: Workers) -> Inbox:
    stored = [each for batch in log.imports for each in batch.files if not ignored & {each.file, each.origin}]
    distinct = {(each.file, each.refusal): each for each in stored}
    read = workers.map(say("workflows.reading"), partial(read_stored, home.submissions), list(distinct.values()))
    contents, authors = dict(zip(distinct, read)), Authors(manifest, store.with_learnt_ids(log, manifest.sheets))
    return sort_out(log, {each: contents[each.file, each.refusal] for each in stored}, authors)


def _apply_overrides(log: store.Log, overrides: Overrides, inbox: Inbox, directory: Directory) -> store.Log:
    """An "accept" row is for the files that were held when it was written, and never for later ones."""
    accepted = {}
    for row, sheet in overrides.accepting.items():
        accepted[row] = log.accepted.get(row) or [each.stored.file for each in inbox.current.get(sheet.sheet, [])]
        for member in directory.teams[sheet.sheet]:
            corrections = overrides.by_student[member.student]
            corrections.accepted = [*corrections.accepted, *accepted[row]]
    return log.model_copy(update={"accepted": accepted, "override_scales": overrides.scales})


def _with_feedback(result: Result) -> tuple[Result, bytes | None]:
    return result, feedback_html(result, Writer(result.plan.voice)).encode() if result.status == "graded" else None


def _mark(home: Folder, plan: Plan, feedback_pdf: bool, job: tuple[Sheet, list[Handed], Corrections]) -> _Marked:
    sheet, handed, corrections = job
    try:
        result, html = _with_feedback(assess(plan, sheet, handed, corrections))
    except GraderError:
        raise
    except Exception as error:  # our own fault, which must cost no student a mark nor stop the class
        result, html = _with_feedback(assess(plan, sheet, [], corrections))
        result.holds += [each.about(say("workflows.internal_error", error=repr(error))) for each in handed]
    page, pdf = home.feedback(sheet, "html"), home.feedback(sheet, "pdf")
    if html != (page.read_bytes() if page.exists() else None):  # feedback that no longer holds must not be handed out
        files.remove(pdf)
        files.write(page, html) if html else files.remove(page)
    if html and feedback_pdf and not pdf.exists():
        printing.save_feedback(result, pdf)
    drawn = [exercise.id for exercise in plan.counted if not exercise.problem and exercise.id in result.problems]
    answers = result.handed.submission.answers if result.handed else {}
    suspects = (
        copies.suspect(sheet.student, name, result.markings[name], answers) for name in drawn if name in result.markings
    )
    return _Marked(
        result.to_json(),
        {name: copies.key_hashes(result.problems[name]) for name in drawn},
        list(filter(None, suspects)),
    )


def _publish(
    home: Folder, manifest: Manifest, marked: list[_Marked], inbox: Inbox, workers: Workers, summary: Summary
) -> None:
    plan, entries = manifest.assignment, [each.entry for each in marked]
    index = copies.KeyIndex(manifest.sheets, (each.key_hashes for each in marked))
    cases = [(suspect, near) for each in marked for suspect in each.suspects if (near := index.candidates(suspect))]
    flags = list(filter(None, workers.map(say("workflows.comparing"), copies.verify, cases)))
    by_student = {entry["student"]: entry for entry in entries}
    for flag in flags:
        by_student[flag.student]["flags"].append(
            {"exercise": flag.exercise, "fits": flag.source, "score": float(flag.source_score)}
        )

    changes = gradebook.changed_grades(gradebook.earlier_grades(home), entries)
    strays = [each.trouble for each in inbox.strays if each.trouble]
    # results.json comes last: if the gradebook is locked, the next run still knows which grades changed.
    gradebook.save_gradebook(home, plan, entries)
    files.write(home.results / "report.html", report_html(manifest, entries, strays, flags, changes))
    gradebook.save_entries(home, entries, gradebook.inputs_digest(home, manifest))

    statuses = [entry["status"] for entry in entries]
    summary.counts = {status: statuses.count(status) for status in ("graded", "needs_review", "missing")}
    summary.counts |= {"changed": len(changes), "flagged": len({flag.student for flag in flags})}
    summary.done += [say("workflows.grades_changed", changes=Joined("\n  ", changes))] if changes else []
    summary.done += [say("workflows.flagged", count=summary.counts["flagged"])] if flags else []
    noted = sum(bool(entry["notes"]) for entry in entries)
    summary.done += [say("report.notes", count=noted)] if noted else []
    summary.done.append(say("workflows.contents_results", path=home.results))
    reviews = [
        say("input.at", place=gradebook.who(entry), what=" ".join(entry["reasons"]))
        for entry in entries
        if entry["reasons"]
    ]
    summary.attention += abridge(reviews + strays)
    summary.next = [say("report.how_to_settle")] * bool(reviews or strays) + [
        say("workflows.after_grade", path=home.root)
    ]
