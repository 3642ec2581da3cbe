"""Which attempt counts, and marking it."""

from dataclasses import replace

from grader.answers.base import entry
from grader.core.messages import Message, say
from grader.course.handin.attempts import Attempt
from grader.course.handin.handed import Handed
from grader.course.results import holds
from grader.course.results.assessment import Assessment
from grader.course.results.case import Case
from grader.course.results.holds import Hold
from grader.course.results.lateness import Lateness, lateness_of, was_earlier_by_worksheet
from grader.course.results.scanned import notes_on, on_paper
from grader.course.results.script import Script, mark_script
from grader.exercises.registry import parse_problems

_MOST_COMPARED = 20  # files that nothing orders; more are held without being marked
_MOST_NOTED = 5


def assess(case: Case) -> Assessment:
    if not case.contenders:
        unseen = [say("attempts.not_imported", time=max(case.modified))] if case.modified else []
        return Assessment(case, notes=unseen)
    assessed = _with_decided_lateness(case, [assess_attempt(case, attempt) for attempt in case.contenders])
    counted = _best(case, assessed)
    if case.is_partial and counted.script:
        counted = Assessment(case, counted.attempt, None, counted.lateness, [holds.partial(case)])
    counted.notes += _history_notes(case, counted)
    return counted


def assess_attempt(case: Case, attempt: Attempt) -> Assessment:
    held = Assessment(case, attempt, lateness=lateness_of(case, attempt))
    if not attempt.readable:
        return replace(held, obstacles=[holds.unreadable(attempt.files)])
    if doubted := [file for file in attempt.readable if file.attribution.doubt]:
        return replace(held, obstacles=[holds.doubted(case, file) for file in doubted[:_MOST_NOTED]])
    first, *others = attempt.readable
    scan = first.submission.scan
    if twice := _filled_twice([*attempt.readable, *_added_to(case, attempt).values()]):
        return replace(held, obstacles=twice[:_MOST_NOTED])
    rivals = [file for file in others if not file.is_same_work(first)]
    script = _marked(case, attempt, first)
    if len(rivals) > _MOST_COMPARED or any(_marked(case, attempt, file).gist != script.gist for file in rivals):
        return replace(held, obstacles=[holds.unordered(case, [first, *rivals])])

    notes = [*script.notes, *(notes_on(scan) if scan else [])]
    if first.attribution.answered != case.sheet.sheet:
        notes.insert(0, say("course.earlier_sheet", code=first.attribution.answered))
    unused = [file for file in (*attempt.files, *attempt.extras) if not file.readable]
    notes += [say("course.ignored_file", what=file.trouble) for file in unused[:_MOST_NOTED]]
    notes += [say("paper.beside_answers", file=file.name) for file in attempt.extras if file.submission.scan]
    if was_earlier_by_worksheet(case, held.lateness):
        notes.append(say("attempts.earlier_by_worksheet", time=max(case.modified)))
    return replace(held, script=script, notes=notes)


def _added_to(case: Case, attempt: Attempt) -> dict[str, Handed]:
    """The earlier files that the instructor has combined with it, by exercise."""
    return case.parts_elsewhere if attempt is case.attempts[-1] and case.combines else {}


def _filled_twice(files: list[Handed]) -> list[Hold]:
    scans = ((file, file.submission.scan) for file in dict.fromkeys(files))
    return [holds.filled_twice(file, scan, *pair) for file, scan in scans if scan for pair in scan.rivals]


def _marked(case: Case, attempt: Attempt, file: Handed) -> Script:
    problems, answers = parse_problems(case.sheet.problems_of(file.attribution.answered)), dict(file.submission.answers)
    added = _added_to(case, attempt)
    answers |= {name: entry(other.submission.answers, name) for name, other in added.items()}
    scanned = {}
    for exercise in case.plan.exercises:
        scan = added.get(exercise.id, file).submission.scan
        if scan and exercise.id in problems:
            scanned[exercise.id] = on_paper(case.plan, exercise, problems[exercise.id], scan, case.confirmed)
            answers[exercise.id] = scanned[exercise.id].answer
    return mark_script(case.plan, problems, file, answers, scanned)


def _with_decided_lateness(case: Case, assessed: list[Assessment]) -> list[Assessment]:
    """The instructor's count of days is for the last attempt, and no earlier one can be later than that."""
    if decided := case.decided("late"):
        days = decided.days or 0
        for each in assessed:
            if each is assessed[-1] or not each.lateness.settled or each.lateness.days > days:
                each.lateness = Lateness(days, "decision")
    return assessed


def _best(case: Case, assessed: list[Assessment]) -> Assessment:
    """The highest mark after any penalty, and of equal ones the earliest. Work that cannot be marked may be higher."""
    if len(assessed) == 1:
        return assessed[0]
    undecided = replace(case, rulings=case.of_kind("due"))
    marks = [replace(each, case=undecided).net for each in assessed]
    best = max((mark for mark in marks if mark is not None), default=None)
    for each, mark in zip(reversed(assessed), reversed(marks)):
        could_be_higher = each is assessed[-1] or bool(each.attempt and each.attempt.readable)
        if mark is None and could_be_higher and best != case.plan.maximum:
            return each
    return assessed[marks.index(best)]


def _history_notes(case: Case, counted: Assessment) -> list[Message]:
    if not counted.script or case.chosen:
        return []
    if case.plan.attempts == "best":
        skipped = [attempt.files[0] for attempt in case.attempts if not attempt.readable]
        return [say("course.ignored_file", what=file.trouble) for file in skipped[:_MOST_NOTED]]
    if case.parts_elsewhere and case.combines:
        return [say("attempts.combined", exercise=name, file=file.name) for name, file in case.parts_elsewhere.items()]
    previous = case.earlier_work[0] if case.earlier_work else None
    if previous and (blank := case.left_out(counted.script.file, previous)):
        return [say("attempts.now_blank", exercises=sorted(blank), file=previous.name)]
    return []
