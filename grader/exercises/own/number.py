"""A question whose answer is a formula of parameters that are drawn for each student."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from random import Random
from typing import Annotated, Any

from pydantic import Field, StringConstraints, model_validator

from grader.answers.base import Replays, no_replays
from grader.answers.numeric import Number
from grader.core.blocks import Block, Line
from grader.core.errors import Unreadable
from grader.core.expressions import evaluate
from grader.core.markdown import Markdown, check_without_pictures
from grader.core.messages import AsWritten, Exact, Joined, say
from grader.core.models import Num, invalid, not_allowed
from grader.core.numbers import places, unit
from grader.exercises.own import formula
from grader.exercises.own.question import OwnQuestion, Words
from grader.exercises.problem import DEFAULT_DECIMALS, Kind, Settings
from grader.exercises.steps import Part, Work

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,19}$")]
_TRIES = 200
_COARSEST = Decimal("0.03")
_FEWEST_UNITS = 2  # of the last decimal, in a result that is not 0


class _Percentage(Decimal):
    """Written with its sign, so that 43% may be 43 or 0.43."""


@dataclass(frozen=True)
class Result(Number):
    aside: str = r"[^-+*/^=√(), .0-9][^0-9]*"  # its unit, or what was counted

    def parse(self, raw: Any) -> Decimal | None:
        value = super().parse(raw)
        return _Percentage(value) if value is not None and isinstance(raw, str) and "%" in raw else value

    def accepts(self, given: Decimal, expected: Decimal, replays: Replays[Decimal] = no_replays) -> bool:
        return super().accepts(given, expected) or (
            isinstance(given, _Percentage) and super().accepts(given / 100, expected)
        )

    def _is_short(self, given: Decimal, expected: Decimal, replays: Replays[Decimal]) -> bool:
        """No other box shows the work, so a coarse value could be a guess."""
        return abs(given - expected) <= _COARSEST * abs(expected) and super()._is_short(given, expected, replays)


class NumberProblem(OwnQuestion):
    values: dict[Name, Num] = Field(default_factory=dict, max_length=20)
    answer: Words
    tolerance: Annotated[Num, Field(ge=0)] | None = None
    why: Words | None = None

    def check(self) -> None:
        try:
            _ = self.result
        except Unreadable as error:
            raise invalid("answer", error.message) from None

    @cached_property
    def result(self) -> Decimal:
        return evaluate(self.answer, self.values)

    @property
    def placeholders(self) -> Mapping[str, Decimal]:
        return self.values

    def data(self) -> Sequence[Decimal]:
        return list(self.values.values())

    def make_parts(self) -> dict[str, Part]:
        return {"value": Part(say("documents.answer"), Result(self.precision, tolerance=self.tolerance or Decimal(0)))}

    def room(self) -> int:
        return 4

    def work(self, work: Work) -> None:
        def working() -> list[Block]:
            given = [Joined(" = ", [name, AsWritten(value)]) for name, value in self.values.items()]
            reason = [Markdown(self.why, numbers=self.values)] if self.why else []
            worked = Joined(" = ", [*formula.forms(self.answer, self.values), Exact(self.result)])
            return [*reason, Line(Joined(";  ", [*given, worked]))]

        work.take(work.step("value", self.result, working=working))


def _drawn(values: Sequence[Decimal], step: Decimal | None, rng: Random) -> Decimal:
    """Two values are the ends of a range, by default in steps of their last decimal. Other counts are choices."""
    if len(values) != 2:
        return rng.choice(values)
    step = step or unit(max(map(places, values)))
    return min(values) + step * rng.randint(0, int(abs(values[1] - values[0]) / step))


class NumberSettings(Settings):
    parameters: dict[Name, Annotated[list[Num], Field(min_length=1)]] = Field(default_factory=dict, max_length=20)
    steps: dict[Name, Annotated[Num, Field(gt=0)]] | None = None
    answer: Words
    tolerance: Annotated[Num, Field(ge=0)] | None = None
    why: Words | None = None

    @model_validator(mode="after")
    def _check(self) -> "NumberSettings":
        check_without_pictures(self.why or "")
        for name in (self.steps or {}).keys() - self.parameters.keys():
            raise not_allowed("steps", name, list(self.parameters))
        return self

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        """Values that give no result, as by a division by zero, or one that rounds to nothing, are drawn again."""
        for attempt in range(1, _TRIES + 1):
            values = {name: _drawn(each, (self.steps or {}).get(name), rng) for name, each in self.parameters.items()}
            try:
                result = evaluate(self.answer, values)
            except Unreadable as error:
                if attempt == _TRIES:
                    raise invalid("answer", error.message) from None
                continue
            decimals = self.decimals or max([DEFAULT_DECIMALS, *map(places, values.values())])
            if not result or abs(result) >= _FEWEST_UNITS * unit(decimals):
                yield {"values": values, "answer": self.answer, "tolerance": self.tolerance, "why": self.why}
        raise invalid("decimals", say("number.rounds_to_nothing"))


KIND = Kind("number", NumberProblem, NumberSettings)
