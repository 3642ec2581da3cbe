"""Weighing what was read in an exercise's boxes against what would be right.

A reading may earn marks by itself. One that would lose marks is first seen by a person.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from grader.answers.choice import Choice, YesNo
from grader.answers.fields import Field
from grader.answers.labels import Labels
from grader.core.errors import Unreadable
from grader.core.expressions import parse_number
from grader.core.languages import decimal_mark
from grader.core.messages import Voice
from grader.core.paths import nest
from grader.course.handin.pages import Guess, Ink, Scanned
from grader.exercises.problem import Problem
from grader.marking.marker import mark
from grader.marking.marks import Marking, Policy, StepMark

ILLEGIBLE = "?"
_LIKELY = 0.3  # the chance at which a reading that is right is believed


@dataclass(frozen=True)
class BoxReading:
    page: Scanned
    ink: Ink
    field: Field | None  # none for a drawing
    text: str
    is_confirmed: bool  # by a person
    is_settled: bool

    @property
    def name(self) -> str:
        return self.ink.box.field


def spelt(guess: Guess, field: Field, voice: Voice) -> str:
    """As the class writes it."""
    if field.control == "number":
        return guess.text.replace(".", decimal_mark(voice.language))
    return voice(dict(field.options).get(guess.text, guess.text))


def first_reading(page: Scanned, ink: Ink, field: Field, confirmed: str | None, voice: Voice) -> BoxReading:
    if confirmed is not None:
        return BoxReading(page, ink, field, confirmed, is_confirmed=True, is_settled=True)
    text = spelt(ink.guesses[0], field, voice) if ink.guesses else ILLEGIBLE
    return BoxReading(page, ink, field, text, is_confirmed=False, is_settled=False)


def answer_of(readings: Sequence[BoxReading]) -> dict[str, Any]:
    return nest((each.field.path[1:], each.text) for each in readings if each.field)


def weighed(problem: Problem, policy: Policy, readings: Sequence[BoxReading], voice: Voice) -> list[BoxReading]:
    """Each with the likely text that suits the student, and settled if that loses them nothing."""
    chosen = list(readings)
    costly = _costly(problem, policy, chosen)
    for n, reading in enumerate(readings):
        for text in _likely(reading, voice) if reading.name in costly and not reading.is_confirmed else ():
            trial = [*chosen[:n], replace(reading, text=text), *chosen[n + 1 :]]
            if text != reading.text and reading.name not in (after := _costly(problem, policy, trial)):
                chosen, costly = trial, after
                break
    return [
        replace(each, is_settled=each.is_confirmed or (each.name not in costly and each.text in _likely(each, voice)))
        for each in chosen
    ]


def _likely(reading: BoxReading, voice: Voice) -> list[str]:
    ink, field = reading.ink, reading.field
    if ink.doubt or field is None:
        return []
    return [spelt(guess, field, voice) for guess in ink.guesses if guess.chance >= _LIKELY and not guess.is_in_doubt]


def _costly(problem: Problem, policy: Policy, readings: Sequence[BoxReading]) -> set[str]:
    """The names of the boxes that might earn more if they said something else."""
    marking = mark(problem, answer_of(readings), policy)
    return {each.name for each in readings if each.field and _may_cost(each.field, each.text, marking, policy)}


def _may_cost(field: Field, text: str, marking: Marking, policy: Policy) -> bool:
    path = field.path[1:]
    part = [each for each in marking.steps if each.step.path[0] == path[0]]
    if all(each.credit == 1 for each in part):
        return False
    owners = steps_of(field, marking)
    return not owners or any(each.credit < 1 and not _is_right_in(each, field, text, policy) for each in owners)


def steps_of(field: Field, marking: Marking) -> list[StepMark]:
    """Those that judged the box; none where the student's rows are not the steps' own."""
    path = field.path[1:]
    part = [each for each in marking.steps if each.step.path[0] == path[0]]
    if any(each.step.written_in is not None or each.step.skipped_by is not None for each in part):
        return []
    return [each for each in part if path[: len(each.step.path)] == each.step.path]


def _is_right_in(judged: StepMark, field: Field, text: str, policy: Policy) -> bool:
    """Whether the step's loss is all in its other boxes."""
    verdict, step = judged.verdict, judged.step
    follows_at_a_cost = verdict is step.verdict and step.value != judged.key.value and (policy.penalty or step.trivial)
    if verdict is None or not verdict.errors or step.fault or follows_at_a_cost:
        return False
    try:
        value = meaning(field, text)
    except Unreadable:
        return False
    if isinstance(value, Decimal):
        return all(miss.written != value for miss in verdict.misses) and (
            bool(verdict.misses) or not verdict.unreadable
        )
    expected = step.value if verdict is step.verdict else judged.key.value
    return isinstance(value, frozenset) and (verdict.errors == len(verdict.misses) or value in _sets_in(expected))


def _sets_in(value: object) -> Iterator[frozenset[str]]:
    if isinstance(value, frozenset):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _sets_in(item)


def meaning(field: Field, text: str) -> Decimal | frozenset[str] | str:
    """Of one box by itself. Raises `Unreadable`."""
    options = tuple(option for option, _ in field.options)
    if field.control == "number":
        return parse_number(text)
    if field.control == "set":
        return Labels(options).group(text)
    return (YesNo() if options == YesNo().options else Choice(options)).parse(text) if options else text
