"""Weighing what was read in an exercise's boxes against what would be right.

A reading may earn marks by itself. One that would lose marks is first seen by a person.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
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
_LIKELY = 0.25  # the chance at which a reading that is right is believed


@dataclass(frozen=True)
class BoxReading:
    page: Scanned
    ink: Ink
    field: Field | None  # none for a drawing
    text: str
    is_confirmed: bool  # by a person
    is_settled: bool
    is_blank: bool = False  # as it was scanned

    @property
    def name(self) -> str:
        return self.ink.box.field

    @property
    def awaits_confirming(self) -> bool:
        """Words do not: they wait as open answers do."""
        return not self.is_settled and self.ink.doubt != "words"

    @property
    def has_a_reading(self) -> bool:
        return not self.is_blank or self.is_confirmed or not self.is_settled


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


def blank_reading(page: Scanned, ink: Ink, field: Field, confirmed: str | None) -> BoxReading:
    return BoxReading(page, ink, field, confirmed or "", confirmed is not None, is_settled=True, is_blank=True)


def answer_of(readings: Sequence[BoxReading]) -> dict[str, Any]:
    return nest((each.field.path[1:], each.text) for each in readings if each.field and each.text)


@dataclass(frozen=True)
class _Marker:
    """One exercise's. Most sets of texts are asked about more than once."""

    problem: Problem
    policy: Policy
    known: dict[tuple[str, ...], Marking]

    def __call__(self, readings: Sequence[BoxReading]) -> Marking:
        texts = tuple(each.text for each in readings)
        if texts not in self.known:
            self.known[texts] = mark(self.problem, answer_of(readings), self.policy)
        return self.known[texts]


def weighed(problem: Problem, policy: Policy, readings: Sequence[BoxReading], voice: Voice) -> list[BoxReading]:
    """Each with the likely text that suits the student, and settled if that loses them nothing."""
    marker = _Marker(problem, policy, {})
    chosen = _suiting(marker, readings, voice)
    costly = _costly(marker, chosen)
    unsure = {each.name for each in chosen if _needs_a_look(each, each.name in costly, voice)}
    unsure -= {each.name for each in chosen if each.is_confirmed}
    unsure = unsure or _better_otherwise(marker, chosen, voice)
    return [replace(each, is_settled=each.name not in unsure) for each in chosen]


def _needs_a_look(reading: BoxReading, is_costly: bool, voice: Voice) -> bool:
    """A blank box costs what it costs, unless its answer may be elsewhere or lost."""
    if reading.is_blank:
        return is_costly and reading.ink.doubt is not None
    return is_costly or reading.text not in _likely(reading, voice)


def _with_text(readings: Sequence[BoxReading], position: int, text: str) -> list[BoxReading]:
    return [*readings[:position], replace(readings[position], text=text), *readings[position + 1 :]]


def _suiting(marker: _Marker, readings: Sequence[BoxReading], voice: Voice) -> list[BoxReading]:
    """A box whose likeliest text is wrong takes another likely one that is right."""
    chosen = list(readings)
    for n, reading in enumerate(readings):
        others = [text for text in _likely(reading, voice) if text != reading.text and not reading.is_confirmed]
        if others and reading.name in _costly(marker, chosen):
            trials = (_with_text(chosen, n, text) for text in others)
            chosen = next((each for each in trials if reading.name not in _costly(marker, each)), chosen)
    return chosen


def _better_otherwise(marker: _Marker, readings: Sequence[BoxReading], voice: Voice) -> set[str]:
    """Boxes that look right, although another guess at them would earn more: a slip that later boxes follow from."""
    score, found = marker(readings).score, set()
    for n, reading in enumerate(readings):
        if score == 1 or reading.is_confirmed or not reading.field:
            continue
        others = {spelt(guess, reading.field, voice) for guess in reading.ink.guesses} - {reading.text}
        if any(marker(_with_text(readings, n, text)).score > score for text in others):
            found.add(reading.name)
    return found


def _likely(reading: BoxReading, voice: Voice) -> list[str]:
    ink, field = reading.ink, reading.field
    if ink.doubt or field is None:
        return []
    return [spelt(guess, field, voice) for guess in ink.guesses if guess.chance >= _LIKELY and not guess.is_in_doubt]


def _costly(marker: _Marker, readings: Sequence[BoxReading]) -> set[str]:
    """The names of the boxes that might earn more if they said something else."""
    marking = marker(readings)
    boxes = {each.name: (each.field, _value(each.field, each.text)) for each in readings if each.field}
    return {
        name
        for name, (field, value) in boxes.items()
        if _may_cost(field, value, boxes.values(), marking, marker.policy)
    }


def _value(field: Field, text: str) -> object:
    with suppress(Unreadable):
        return meaning(field, text) if text else None
    return None


def _may_cost(
    field: Field, value: object, boxes: Iterable[tuple[Field, object]], marking: Marking, policy: Policy
) -> bool:
    part = [each for each in marking.steps if each.step.path[0] == field.path[1]]
    if all(each.credit == 1 for each in part):
        return False
    owners = steps_of(field, marking)
    is_repeated = any(other != field and other.rivals == field.rivals and its == value for other, its in boxes)
    if not owners or (field.rivals and is_repeated):
        return True
    return any(each.credit < 1 and not _is_right_in(each, value, policy) for each in owners)


def steps_of(field: Field, marking: Marking) -> list[StepMark]:
    """Those that judged the box; none where the student's rows are not the steps' own."""
    path = field.path[1:]
    part = [each for each in marking.steps if each.step.path[0] == path[0]]
    if any(each.step.written_in is not None or each.step.skipped_by is not None for each in part):
        return []
    return [each for each in part if path[: len(each.step.path)] == each.step.path]


def _is_right_in(judged: StepMark, value: object, policy: Policy) -> bool:
    """Whether the step's loss is all in its other boxes."""
    verdict, step = judged.verdict, judged.step
    follows_through = verdict is step.verdict and step.value != judged.key.value
    if verdict is None or not verdict.errors or step.fault or (follows_through and (policy.penalty or step.trivial)):
        return False
    if isinstance(value, Decimal):
        return all(miss.written != value for miss in verdict.misses)
    return all(value in list(_sets_in(expected)) for expected in (judged.key.value, step.value))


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
