"""A student: how they round, what they believe, and where they slip."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from random import Random
from typing import Any, Literal, TypeVar

from benchmarks.students import ways
from benchmarks.students.ways import Group, Partition

T = TypeVar("T")
Json = dict[str, Any]
Carrying = Literal["rounded", "written", "exact"]  # cuts every value; only those in boxes; or none


@dataclass(frozen=True)
class Style:
    truncates: bool = False
    carries: Carrying = "written"
    formula: str = "plain"
    decimals: int = 2


@dataclass(frozen=True)
class Slip:
    step: str
    site: str
    way: str

    def __str__(self) -> str:
        return f"{self.step}: {self.site}: {self.way}"


@dataclass
class Student:
    """A solver passes every value through `slip`, so a dry run lists in `possible` all that can go wrong."""

    style: Style = Style()
    habit: str = ""  # a misconception's id, or the name of a guess or shortcut
    slips: Sequence[Slip] = ()
    rng: Random = field(default_factory=lambda: Random(0))
    possible: list[Slip] | None = None
    step: str = ""

    def begin(self, step: str) -> None:
        self.step = step

    def slip(self, site: str, value: T, ways_of: Callable[[T], Mapping[str, T]]) -> T:
        if self.possible is not None:
            self.possible += [Slip(self.step, site, way) for way in ways_of(value)]
        for slip in self.slips:
            if slip.site == site and slip.step == self.step:
                return ways_of(value).get(slip.way, value)
        return value

    def cut(self, value: Fraction) -> Fraction:
        scale = 10**self.style.decimals
        nudge = 0 if self.style.truncates else Fraction(1, 2)
        size = Fraction(math.floor(abs(value) * scale + nudge), scale)
        return size if value >= 0 else -size

    def write(self, value: Fraction) -> float:
        return float(self.cut(value))

    def keep(self, value: Fraction) -> Fraction:
        return self.cut(value) if self.style.carries == "rounded" else value

    def number(self, site: str, value: Fraction, signed: bool = False) -> Fraction:
        """A value in the margin."""
        return self.keep(self.slip(site, value, ways.of_signed if signed else ways.of_size))

    def box(self, site: str, value: Fraction, signed: bool = False) -> Fraction:
        """A value that goes in a box, as later steps use it."""
        slipped = self.slip(f"box {site}", value, ways.of_signed if signed else ways.of_size)
        return slipped if self.style.carries == "exact" else self.cut(slipped)

    def total(self, site: str, terms: Sequence[Fraction], signed: bool = False) -> Fraction:
        kept = self.slip(f"terms of {site}", list(terms), ways.of_terms)
        return self.slip(f"sum of {site}", sum(kept, Fraction()), ways.of_signed if signed else ways.of_size)

    def mean(self, site: str, terms: Sequence[Fraction], count: int = 0, signed: bool = False) -> Fraction:
        divisor = self.slip(f"count of {site}", count or len(terms), ways.of_count)
        return self.total(site, terms, signed) / divisor

    def first(self, site: str, ranked: Sequence[T]) -> T:
        """The winner of a comparison."""
        return self.slip(site, ranked[0], lambda _: {"runner-up": ranked[1]} if len(ranked) > 1 else {})

    def verdict(self, site: str, holds: bool) -> bool:
        return self.slip(site, holds, ways.of_verdict)

    def group(self, site: str, group: Group, labels: Sequence[str]) -> Group:
        return self.slip(site, group, lambda right: ways.of_group(right, labels))

    def partition(self, site: str, clusters: Partition, labels: Sequence[str]) -> Partition:
        return self.slip(site, clusters, lambda right: ways.of_partition(right, labels))


Solver = Callable[[Json, Student], Json]


@dataclass(frozen=True)
class Cohort:
    """The students of one kind. A guess or shortcut finds its own name in `Student.habit`."""

    solve: Solver
    formulas: Sequence[str] = ("plain",)
    misconceptions: Sequence[str] = ()
    guesses: Mapping[str, Solver] = field(default_factory=dict)
    shortcuts: Mapping[str, Solver] = field(default_factory=dict)
    choices: Callable[[Json], Mapping[str, int]] = lambda _: {}  # the number of options, by answer key
    has_slips: Callable[[Json], bool] = lambda _: True
