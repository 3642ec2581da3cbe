"""What the instructor should know about a marking, although nothing waits for them."""

from collections.abc import Collection, Iterator, Sequence

from grader.core.messages import Message, say
from grader.course.handin.handed import Handed
from grader.course.results import holds
from grader.course.results.decisions import TOTAL, Decision
from grader.course.results.holds import Hold
from grader.course.results.lateness import lateness_of
from grader.course.results.records import Result
from grader.course.results.rows import share_of
from grader.course.results.term import Term

_MOST_LISTED = 30


def remarks_on(term: Term, results: Sequence[Result]) -> list[Message]:
    return [*_on_times(term, results), *_on_order(term), *_on_groups(term), *list(_rescaled(term))[:_MOST_LISTED]]


def _on_times(term: Term, results: Sequence[Result]) -> Iterator[Message]:
    due = term.plan.due
    if due is None:
        if term.plan.late_penalty:
            yield say("attempts.penalty_without_due")
        return
    if any(result.handed_in for result in results):
        offset = f"{due:%z}"
        yield say("attempts.zone", due=due, zone=f"UTC{offset[:3]}:{offset[3:5]}")
    cases = (term.case(term.sheet(result.student)) for result in results if result.attempt)
    timeless = [c for c in cases if not c.decided("late") and not lateness_of(c, c.contenders[-1]).evidence]
    if timeless:
        row = holds.as_row(
            Decision(kind="late", student=timeless[0].sheet.student, days=1), term.plan.voice, timeless[0].separator
        )
        yield say("attempts.timeless", count=len(timeless), row=row)


def _on_order(term: Term) -> Iterator[Message]:
    histories = [attempts for attempts in term.inbox.attempts.values() if len(attempts) > 1]
    count = sum(any(file.is_undated_from_format_1 for each in attempts for file in each.work) for attempts in histories)
    if count:
        yield say("attempts.undated", count=count, advice=say("attempts.import_again"))


def _on_groups(term: Term) -> Iterator[Message]:
    cases = [term.case(sheet) for sheet in term.manifest.enrolled if sheet.group]
    rows = {
        ruling.row
        for case in cases
        for ruling in case.of_kind("marks")
        if ruling.decision.student not in (case.sheet.student, case.sheet.group)
        and ruling.decision in case.overrides.values()
    }
    if rows:
        yield say("attempts.for_the_group", rows=sorted(rows)[:_MOST_LISTED])


def _rescaled(term: Term) -> Iterator[Message]:
    maxima = {exercise.id: exercise.marks for exercise in term.plan.exercises} | {TOTAL: term.plan.maximum}
    for decision in (entry.decision for entry in term.overrides.entries if entry.decision.kind == "marks"):
        maximum = maxima[decision.exercise or TOTAL]
        if decision.out_of != maximum:
            sizes = {"marks": decision.marks, "scale": decision.out_of, "now": share_of(decision) * maximum}
            yield say(
                "course.override_rescaled", student=decision.student, exercise=decision.exercise, max=maximum, **sizes
            )


def passed_over(term: Term, names: Collection[str]) -> Iterator[Hold]:
    """Those of these files that an attempt from an earlier import has replaced."""

    def is_named(file: Handed) -> bool:
        return any(each.stored.name in names for each in file.seen)

    if term.plan.attempts == "best":
        return
    for code, attempts in term.inbox.attempts.items():
        if len(attempts) < 2 or any(map(is_named, attempts[-1].files)):
            continue
        case = term.case(term.authors.directory.teams[code][0])
        for file in case.earlier_work:
            if is_named(file) and not case.chosen:
                yield holds.superseded(case, file)
