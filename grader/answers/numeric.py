"""Numbers and points. A value is right if some honest way of rounding could have led to it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, cast

from grader.answers.base import AnswerType, Replays, Verdict
from grader.answers.fields import Field, Grid, NumberQuestion, Question, Row
from grader.core.errors import Unreadable, excerpt
from grader.core.expressions import MaybeThousands, parse_number
from grader.core.messages import Exact, Message, say
from grader.core.numbers import Point, rounded, to_json, truncated, unit
from grader.core.paths import Path

# Stands for a number left blank among others. It equals nothing that a problem can have.
MISSING = Decimal("-1e40")
_LAST_PLACE_MARGIN = Decimal("0.49")
_SPREAD_MARGIN = Decimal("0.25")  # covers those who round some terms and not others
_NAMED = re.compile(r"\s*\w+\s*=")
_PERCENTAGE = re.compile(r"\( *[0-9.,]+ ?% *\)$")  # Weka prints one after each size
_BRACKETS = re.compile(r"(?:\w+ ?= ?)?[(\[{<](.*)[)\]}>]", re.DOTALL)


@dataclass(frozen=True)
class Number(AnswerType[Decimal]):
    decimals: int
    whole: bool = False  # a count, which rounding cannot excuse
    fractions: bool = True  # whether keys show 38/5 beside 7.6
    drift: int = 100  # how many last places a small value can stray through rounding; a sum of squares strays most

    @property
    def hint(self) -> Message:
        return say("answers.hint_number")

    @property
    def rounds(self) -> bool:
        return not self.whole

    def parse(self, raw: Any) -> Decimal | None:
        if isinstance(raw, list) and len(raw) < 2:
            return self.require(raw[0]) if raw else None
        if isinstance(raw, list):
            raise Unreadable(say("answers.one_number", found=excerpt(raw)))
        return parse_number(_PERCENTAGE.sub("", raw.strip()) if isinstance(raw, str) and self.whole else raw)

    def bounds(self, values: Sequence[Decimal]) -> tuple[Decimal, Decimal]:
        """The range of answers that these exact and replayed values justify."""
        low, high = min(values), max(values)
        if self.whole:
            return low, high
        margin = unit(self.decimals) * _LAST_PLACE_MARGIN + (high - low) * _SPREAD_MARGIN
        ends = [cut(value, self.decimals) for value in (low, high) for cut in (rounded, truncated)]
        return min(low, *ends) - margin, max(high, *ends) + margin

    def accepts(self, given: Decimal, expected: Decimal, replays: Replays[Decimal] = tuple) -> bool:
        if isinstance(given, MaybeThousands):
            return any(self.accepts(reading, expected, replays) for reading in (+given, given * 1000))
        gap, last_place = abs(given - expected), unit(self.decimals)
        # No rounding strays further than this, so most wrong answers need no replay.
        if self.whole or float(gap / last_place) > self.drift * (1 + math.sqrt(abs(expected)) / 4):
            return not gap
        if gap <= last_place * _LAST_PLACE_MARGIN:
            return True
        if gap < last_place and given in (rounded(expected, self.decimals), truncated(expected, self.decimals)):
            return True
        low, high = self.bounds([expected, *replays()])
        return low <= given <= high

    def compare(self, given: Decimal, expected: Decimal, replays: Replays[Decimal] = tuple) -> Verdict[Decimal]:
        if self.accepts(given, expected, replays):
            return Verdict(0, 1, expected)
        return Verdict(1, 0, expected if given is MISSING else given)

    def dump(self, value: Decimal) -> object:
        return to_json(value)

    def show(self, value: Decimal) -> object:
        return None if value is MISSING else Exact(value) if self.fractions else value

    def grid(self, path: Path) -> Grid:
        return Grid.of(Field(path, "number"))

    def questions(self, value: Decimal, replays: Replays[Decimal] = tuple) -> list[Question]:
        return [NumberQuestion("", value, *self.bounds([value, *replays()]))]


def axis_names(dimensions: int) -> tuple[str, ...]:
    return tuple("xyz"[:dimensions]) if dimensions <= 3 else tuple(f"x{n + 1}" for n in range(dimensions))


def split_numbers(text: str, count: int) -> list[str]:
    """Cut text into `count` numbers, at the first kind of separator that gives so many."""
    text = text.strip()
    if (inner := _BRACKETS.fullmatch(text)) and ")" not in inner[1].partition("(")[0]:
        text = inner[1].strip()
    if count == 1:
        return [text]
    for separator in (r"[;|\n]", r",\s+", r"(?<=[0-9)])\s+(?=[-−–0-9√])", ","):
        pieces = re.split(separator, text)
        if len(pieces) == count:
            return pieces
        if len(pieces) > 1:
            break
    raise Unreadable(say("answers.number_count", found=excerpt(text), count=count))


@dataclass(frozen=True)
class Coordinates(AnswerType[Point]):
    axes: tuple[str, ...]
    decimals: int
    fractions: bool = True

    @cached_property
    def _number(self) -> Number:
        return Number(self.decimals)

    @property
    def hint(self) -> Message:
        return say("answers.hint_point", axes=list(self.axes))

    @property
    def rounds(self) -> bool:
        return True

    def parse(self, raw: Any) -> Point | None:
        count = len(self.axes)
        if isinstance(raw, str):
            raw = split_numbers(raw, count)
        if isinstance(raw, list) and count > 1 and all(isinstance(item, str) and _NAMED.match(item) for item in raw):
            pairs = dict(item.split("=", 1) for item in raw)  # "y = 4, x = 3"
            raw = pairs if {name.strip().lower() for name in pairs} == set(self.axes) else raw
        if isinstance(raw, dict):
            named = {key.strip().lower(): value for key, value in raw.items()}
            if sorted(named) != sorted(axis.lower() for axis in self.axes) or len(named) != len(raw):
                raise Unreadable(say("answers.number_count", found=excerpt(raw), count=count))
            raw = [named[axis.lower()] for axis in self.axes]
        elif not isinstance(raw, list):
            raw = [raw]
        elif not raw:
            return None
        elif len(filled := [item for item in raw if item not in ("", None)]) == 1 < count and _is_whole_point(
            filled[0]
        ):
            return self.require(filled[0])
        if len(raw) != count:
            raise Unreadable(say("answers.number_count", found=excerpt(raw), count=count))
        numbers = map(self._number.require, raw)
        return tuple(MISSING if number is None else number for number in numbers)

    def compare(self, given: Point, expected: Point, replays: Replays[Point] = tuple) -> Verdict[Point]:
        verdicts = [
            self._number.compare(given[axis], expected[axis], item_replays(replays, axis))
            for axis in range(len(self.axes))
        ]
        errors = sum(verdict.errors for verdict in verdicts)
        return Verdict(errors, len(verdicts) - errors, tuple(verdict.carry for verdict in verdicts))

    def dump(self, value: Point) -> object:
        return [to_json(coordinate) for coordinate in value]

    def show(self, value: Point) -> object:
        return (
            tuple(None if x is MISSING else x for x in value)
            if MISSING in value or not self.fractions
            else Exact(value)
        )

    def grid(self, path: Path) -> Grid:
        return Grid(self.axes, (Row((), tuple(Field((*path, axis), "number") for axis in range(len(self.axes)))),))

    def questions(self, value: Point, replays: Replays[Point] = tuple) -> list[Question]:
        return [
            NumberQuestion(name, value[axis], *self._number.bounds([value[axis], *item_replays(replays, axis)()]))
            for axis, name in enumerate(self.axes)
        ]


def _is_whole_point(raw: object) -> bool:
    """Whether one box holds what belongs in several: ["(2; 3)", ""]."""
    return isinstance(raw, list) or (isinstance(raw, str) and bool(re.search(r"[;(]|, ", raw)) and "sqrt" not in raw)


def item_replays(replays: Replays[Any], key: object) -> Replays[Any]:
    return lambda: [cast(Any, replay)[key] for replay in replays()]
