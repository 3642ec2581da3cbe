"""Saying of each step what was wrong in it, and why it earned what it did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from grader.answers.base import MISSING, Miss, Verdict
from grader.answers.numeric import Garbled
from grader.core.errors import Unreadable
from grader.core.messages import AsWritten, Joined, Message, say
from grader.core.numbers import ONE
from grader.marking import rules
from grader.marking.diagnosis import Finding
from grader.marking.judged import Judged
from grader.marking.marks import TOO_FEW_DECIMALS, Policy, Status, StepMark

_MOST_BOXES = 4  # that a message names one by one
_MOST_LISTED = 20


@dataclass(frozen=True)
class Slip:
    """The one slip of an answer, if it has just one."""

    cause: Message | None  # where no box shows it
    limit: Decimal | None  # on its cost, where that was reached


def explained(steps: Sequence[Judged], policy: Policy, slip: Slip) -> list[StepMark]:
    first_faulty = next((each for each in steps if each.errors), None)
    first_short = next((each for each in steps if each.short), None)
    marks = []
    for each in steps:
        sentences = [*_what_was_wrong(each), *_why_these_marks(each, policy)]
        if each is first_short:
            sentences.append(say("marking.few_decimals_cost", percent=100 * rules.FEW_DECIMALS_COST))
        if slip.cause and each is first_faulty:
            sentences.append(slip.cause)
        if slip.limit and each.adjustment > 0:
            sentences += _on_the_limit(each, slip.limit, policy)
        status = _status(each)
        message = say("input.plain", what=Joined(" ", sentences)) if sentences else say(f"marking.{status}")
        keyed = each.keyed if each.inherited else each.step
        credit = rules.credit(each, policy)
        named = _mistake(each), _diagnosis(each)
        marks.append(StepMark(each.step, keyed, status, credit, each.share, message, *named, each.verdict))
    return marks


def _on_the_limit(judged: Judged, limit: Decimal, policy: Policy) -> Iterator[Message]:
    yield say("marking.one_slip_penalised" if rules.forfeit(policy) else "marking.one_slip", percent=100 * limit)
    is_said = bool(rules.penalty_on(judged, policy))
    if rules.departure_cost(judged, policy) and not is_said:
        yield say("marking.slip_penalty", percent=100 * rules.forfeit(policy))


def _status(judged: Judged) -> Status:
    if judged.step.type.needs_a_person and judged.verdict:
        return "open"
    if judged.is_unreadable or (judged.verdict and judged.verdict.unreadable):
        return "unreadable"
    if judged.is_blank:
        return "blank"
    earned = rules.unpenalised(judged)
    if judged.errors or earned < ONE:
        return "partial" if earned else "wrong"
    return "follow_through" if judged.by_own else "correct"


def _mistake(judged: Judged) -> str | None:
    if judged.finding:
        return judged.finding.misconception.id
    return TOO_FEW_DECIMALS if judged.short else None


def _named(finding: Finding) -> Message:
    return say("marking.named" if finding.certain else "marking.perhaps", what=finding.misconception.explanation)


def _diagnosis(judged: Judged) -> Message | None:
    if judged.finding:
        return _named(judged.finding)
    return say("marking.named", what=say("marking.few_decimals")) if judged.short else None


def _what_was_wrong(judged: Judged) -> Iterator[Message]:
    step = judged.step
    if judged.follows_a_miscopy:
        return
    if step.written_in and judged.errors:
        yield say("marking.your_row", n=step.written_in)
    if isinstance(step.given, Unreadable):
        yield step.given.message
    if judged.finding:
        yield _named(judged.finding)
    if step.fault:
        yield step.fault
    verdict = judged.verdict
    if verdict and verdict.errors and judged.follows and judged.own_verdict and judged.own_verdict.errors:
        verdict = judged.own_verdict if judged.own_verdict.errors <= verdict.errors else verdict
    if verdict and verdict.errors and verdict is not judged.own_verdict and judged.has_no_counterpart:
        yield say("marking.not_in_the_key")
    elif verdict and verdict.errors:
        yield from verdict.remarks
        yield from _on_boxes(judged, verdict)
        if verdict is judged.own_verdict and judged.inherited and step.value != judged.keyed.value:
            yield say("marking.from_your_own", value=_what_follows(judged, verdict))


def _what_follows(judged: Judged, verdict: Verdict[Any]) -> object:
    """Numbers go by the student's own boxes, whose order may not be the key's."""
    if len(verdict.misses) == verdict.errors and all(miss.box for miss in verdict.misses):
        boxes = [Joined(": ", [Joined(", ", miss.box), miss.expected]) for miss in verdict.misses[:_MOST_LISTED]]
        return Joined("; ", boxes)
    return Joined("; ", _flat(judged.step.type.show(judged.step.value)))


def _flat(shown: object) -> list[object]:
    """A value that a table would print on several lines."""
    return list(shown.items) if isinstance(shown, Joined) and shown.separator == "\n" else [shown]


def _on_boxes(judged: Judged, verdict: Verdict[Any]) -> Iterator[Message]:
    garbled: dict[int, Miss] = {}
    for miss in verdict.misses:
        if isinstance(miss.written, Garbled):
            is_a_whole_point = id(miss.written) in garbled  # its one text then stands for every coordinate
            garbled[id(miss.written)] = replace(miss, box=miss.box[:-1]) if is_a_whole_point else miss
    others = [miss for miss in verdict.misses if not isinstance(miss.written, Garbled)]
    if judged.has_a_misconception:  # its explanation says more than a list of boxes would
        others = []
    for miss in (*garbled.values(), *others[:_MOST_BOXES]):
        yield _on_box(miss, counts_as_short=bool(judged.short), decimals=judged.step.decimals)
    if rest := others[_MOST_BOXES:]:
        key = "marking.more_short" if judged.short and all(miss.short for miss in rest) else "marking.more_boxes"
        yield say(key, boxes=Joined("; ", [Joined(", ", miss.box) for miss in rest[:_MOST_LISTED]]))


def _on_box(miss: Miss, *, counts_as_short: bool, decimals: int) -> Message:
    box = Joined(", ", miss.box)
    if isinstance(miss.written, Garbled):
        reason = miss.written.error.message
        return say("marking.box_unreadable", box=box, what=reason) if miss.box else reason
    if miss.written == MISSING:
        return say("marking.box_blank", box=box) if miss.box else say("marking.blank")
    value = AsWritten(miss.written)
    subject = say("marking.value_in_box", written=value, box=box) if miss.box else say("marking.value", written=value)
    if miss.short and counts_as_short:
        return say("marking.is_short", value=subject, decimals=decimals)
    return say("marking.is_high" if miss.written > miss.expected else "marking.is_low", value=subject)


def _why_these_marks(judged: Judged, policy: Policy) -> Iterator[Message]:
    if judged.emptied:
        yield say("marking.run_shorter")
    elif judged.is_blank and judged.step.skipped_by:
        yield say("marking.skipped", n=judged.step.skipped_by)
    elif judged.own_verdict and judged.inherited and rules.is_left_without_work(judged) and judged.by_key < ONE:
        yield say("marking.nothing_left")
    elif _follows_in_vain(judged):
        yield say("marking.nothing_follows" if policy.follow_through else "marking.key_alone")
    elif judged.by_own and not judged.errors:
        yield say("marking.follows_a_miscopy" if judged.follows_a_miscopy else "marking.follow_through")
    if rules.penalty_on(judged, policy) and judged.share:
        yield say("marking.penalty", percent=100 * policy.penalty)
    if judged.step.path != judged.slot and judged.errors:
        yield say("marking.beyond_the_key")


def _follows_in_vain(judged: Judged) -> bool:
    own, key = judged.own_verdict, judged.key_verdict
    return bool(not judged.follows and own and key and own.errors < key.errors)
