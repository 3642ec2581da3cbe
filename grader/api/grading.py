"""Marking the class, and writing what comes of it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from grader.api.records import Marked
from grader.api.state import Current, Intake
from grader.core import files
from grader.core.errors import GraderError
from grader.core.messages import Message, say
from grader.core.parallel import Workers
from grader.course.folder import Folder
from grader.course.results import copies
from grader.course.results.assessment import Assessment
from grader.course.results.case import Case
from grader.course.results.concerns import class_concerns
from grader.course.results.counting import assess, assess_attempt
from grader.course.results.gradebook import changed_grades
from grader.course.results.holds import Hold
from grader.course.results.lateness import lateness_of
from grader.course.results.records import Concern, Flag, Result, Results
from grader.course.results.remarks import passed_over, remarks_on
from grader.course.results.statistics import Topics
from grader.course.results.term import Term
from grader.render import publishing
from grader.render.html.feedback import feedback_html
from grader.render.html.report import report_html
from grader.render.html.writer import Writer

T = TypeVar("T")


@dataclass(frozen=True)
class _Marked:
    result: Result
    key_hashes: dict[str, list[int]]
    suspects: list[copies.Suspect]
    topics: dict[tuple[str, str], Message]


@dataclass(frozen=True)
class ClassMarks:
    results: list[Result]
    matches: list[copies.Match]
    topics: Topics


def assess_safely(case: Case) -> Assessment:
    return _safely(case, lambda assessment: assessment)


def _safely(case: Case, finish: Callable[[Assessment], T]) -> T:
    """A fault of our own must cost no student a mark, nor stop the class."""
    try:
        return finish(assess(case))
    except GraderError:
        raise
    except Exception as error:
        if not case.contenders:
            raise
        attempt = case.contenders[-1]
        cause = attempt.work[0].about(say("workflows.internal_error", error=repr(error)))
        lateness = lateness_of(case, attempt)
        return finish(Assessment(case, attempt, None, lateness, [Hold("fault", cause, attempt.work)]))


def assessment_of(case: Case, attempt: int | None = None) -> Assessment:
    """One attempt by itself takes no decision into account but an extension."""
    if attempt is None:
        return _safely(case, _with_feedback)[0]
    if not 1 <= attempt <= len(case.attempts):
        raise GraderError(say("attempts.no_such_attempt", who=case.sheet.who, number=attempt, count=len(case.attempts)))
    return assess_attempt(replace(case, rulings=case.of_kind("due")), case.attempts[attempt - 1])


def feedback_of(assessment: Assessment) -> str | None:
    """Also for a held student, if any of their answers could be read."""
    is_shown = assessment.script or assessment.status == "graded"
    return feedback_html(assessment, Writer(assessment.plan.voice)) if is_shown else None


def _with_feedback(assessment: Assessment) -> tuple[Assessment, str | None]:
    if assessment.status != "graded":
        return assessment, None
    return assessment, feedback_html(assessment, Writer(assessment.plan.voice))


def _mark(folder: Folder | None, feedback_pdf: bool, case: Case) -> _Marked:
    """With a folder, the feedback is written too."""
    assessment, html = _safely(case, _with_feedback)
    if folder:
        folder.save_feedback(case.sheet, html)
        pdf = folder.feedback(case.sheet, "pdf")
        if html and feedback_pdf and not pdf.exists():
            files.write(pdf, publishing.feedback_pdf(assessment))
    problems, script = assessment.problems, assessment.script
    drawn = [exercise.id for exercise in case.plan.counted if exercise.differs_for_everyone and exercise.id in problems]
    suspects = []
    for name in drawn:
        if (
            script
            and not script.unsettled(name)
            and (suspect := copies.suspect(case.sheet.student, name, script.markings[name], script.answers))
        ):
            suspects.append(suspect)
    hashes = {name: copies.key_hashes(problems[name]) for name in drawn}
    parts = ((name, key, part) for name, problem in problems.items() for key, part in problem.asked.items())
    return _Marked(
        assessment.result(), hashes, suspects, {(name, key): part.topic for name, key, part in parts if part.topic}
    )


def mark_class(term: Term, workers: Workers, folder: Folder | None = None, *, feedback_pdf: bool = False) -> ClassMarks:
    sheets = term.manifest.enrolled
    marked = workers.map(say("workflows.marking"), partial(_mark, folder, feedback_pdf), list(map(term.case, sheets)))
    index = copies.KeyIndex(sheets, (each.key_hashes for each in marked))
    cases = [(suspect, near) for each in marked for suspect in each.suspects if (near := index.candidates(suspect))]
    matches = list(filter(None, workers.map(say("workflows.comparing"), copies.verify, cases)))
    flags = defaultdict(list)
    for match in matches:
        flags[match.student].append(Flag(exercise=match.exercise, fits=match.source, score=float(match.source_score)))
    results = [each.result.model_copy(update={"flags": flags[each.result.student]}) for each in marked]
    return ClassMarks(results, matches, {each.result.student: each.topics for each in marked})


def concerns_of(term: Term, state: Current) -> list[Concern]:
    """Those about no one student."""
    voice = term.plan.voice
    differs = [Concern(kind="assignment", message=voice(state.trouble))] if state.trouble else []
    return differs + class_concerns(term)


def publish(folder: Folder, term: Term, state: Current, inputs: str, workers: Workers, *, feedback_pdf: bool) -> Marked:
    marks = mark_class(term, workers, folder, feedback_pdf=feedback_pdf)
    students = marks.results
    for sheet in term.manifest.sheets:
        if sheet.withdrawn:
            folder.save_feedback(sheet, None)
    results = Results(inputs=inputs, concerns=concerns_of(term, state), students=students)
    changes, remarks = changed_grades(folder.last_grades(), students), remarks_on(term, students)
    report = report_html(term.manifest, results, marks.matches, marks.topics, changes, remarks)
    folder.save_results(term.plan, results, report)
    return Marked(
        language=term.plan.language,
        path=folder.results,
        notes=list(map(term.plan.voice, (*state.notes, *remarks))),
        attention=results.attention,
        imported=0,
        results=students,
        changes=changes,
    )


def with_news(marked: Marked, term: Term, intake: Intake, warnings: Sequence[Message]) -> Marked:
    """Add what is true of this run alone: how many files were new, and which came too late to count."""
    voice, separator = term.plan.voice, term.overrides.table.separator
    known = {each.name for batch in intake.earlier.imports for each in batch.files}
    new = {each.name for batch in intake.log.imports for each in batch.files} - known
    notes, attention = [*map(voice, intake.notes), *marked.notes], list(marked.attention)
    attention += [Concern(kind="unclaimed", message=text) for text in dict.fromkeys(map(voice, intake.troubles))]
    attention += [Concern(kind="row", message=voice(warning)) for warning in warnings]
    lone = intake.lone_file
    replaced = [hold.concern(voice, separator) for hold in passed_over(term, {lone.name} if lone else new)]
    is_repeat = any(batch.alone and lone in batch.files for batch in intake.earlier.imports)
    if lone and not is_repeat:  # it was named on purpose, and yet it does not count
        attention += replaced
    elif lone:
        notes += [concern.message for concern in replaced]
    elif replaced:
        notes.append(voice.say("attempts.older_files", count=len(replaced)))
    return marked.model_copy(update={"imported": len(new), "notes": notes, "attention": attention})
