"""Everything that the students of each group hand in for one problem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, product
from random import Random
from typing import get_args

from benchmarks.students import COHORTS
from benchmarks.students.base import Carrying, Cohort, Json, Slip, Student, Style
from benchmarks.students.boxes import HonestRange, boxes_of

TRIES_OF_A_GUESS = 3
SLIPPING_FORMULAS = ("plain", "all pairs")  # the others have no intermediate values of their own that can slip


@dataclass(frozen=True)
class Script:
    student: str
    answer: Json
    style: Style = field(default_factory=Style)
    slips: tuple[Slip, ...] = ()


@dataclass(frozen=True)
class Sitting:
    """The students who sit one problem."""

    problem: Json
    rng: Random

    @property
    def cohort(self) -> Cohort:
        return COHORTS[self.problem["kind"]]

    @property
    def decimals(self) -> int:
        return int(self.problem.get("decimals", 2))

    def _solve(self, style: Style, habit: str = "", slips: Sequence[Slip] = ()) -> Json:
        return self.cohort.solve(self.problem, Student(style, habit, slips, self.rng))

    @cached_property
    def honest(self) -> list[Script]:
        """One script for each distinct answer. The first rounds, and carries exact values."""
        manners = product((False, True), get_args(Carrying)[::-1], self.cohort.formulas)
        styles = [Style(truncates, carries, formula, self.decimals) for truncates, carries, formula in manners]
        if self.problem["kind"] == "concepts":
            styles = styles[:1]
        return list(_distinct(Script(str(style), self._solve(style), style) for style in styles))

    @cached_property
    def honest_range(self) -> HonestRange:
        return HonestRange([boxes_of(script.answer) for script in self.honest], slack=10**-self.decimals)

    def possible_slips(self, style: Style, after: Sequence[Slip] = ()) -> list[Slip]:
        """In the order in which the student comes to them."""
        possible: list[Slip] = []
        self.cohort.solve(self.problem, Student(style, slips=after, possible=possible))
        return possible if self.cohort.has_slips(self.problem) else []

    def slipped(self, style: Style, *slips: Slip) -> Script:
        return Script("; then ".join(map(str, slips)), self._solve(style, slips=slips), style, slips)

    def one_slip(self, most: int | None = None) -> Iterator[Script]:
        """Every slip that shows in the answer; or, for a short run, at most `most` of them."""
        formulas = [formula for formula in self.cohort.formulas if formula in SLIPPING_FORMULAS]
        styles = [Style(formula=formula, decimals=self.decimals) for formula in formulas]
        plans = [(style, slip) for style in styles for slip in self.possible_slips(style)]
        if most is not None:
            self.rng.shuffle(plans)
        scripts = _distinct(self.slipped(style, slip) for style, slip in plans)
        showing = (script for script in scripts if not self.honest_range.covers(script.answer))
        return islice(showing, most)

    def too_few_decimals(self) -> Iterator[Script]:
        styles = [Style(carries=carries, decimals=1) for carries in get_args(Carrying)]
        scripts = _distinct(Script(str(style), self._solve(style), style) for style in styles)
        return (script for script in scripts if not self.honest_range.covers(script.answer))

    def misconceptions(self) -> Iterator[Script]:
        """Those that change the answer, each in a style taken at random."""
        for habit in self.cohort.misconceptions:
            style = replace(self.rng.choice(self.honest).style, formula="plain")
            answer = self._solve(style, habit)
            if not self.honest_range.covers(answer):
                yield Script(habit, answer, style)

    def guesses(self) -> Iterator[Script]:
        for name, guess in self.cohort.guesses.items():
            for _ in range(TRIES_OF_A_GUESS):
                yield Script(name, guess(self.problem, Student(habit=name, rng=self.rng)))

    def shortcuts(self) -> Iterator[Script]:
        """Unlike a guess, a shortcut may go on to do real work from what it made up."""
        has_one_cluster = len(self.problem.get("clusters", ())) == 1
        for name, shortcut in self.cohort.shortcuts.items():
            if has_one_cluster and name == "arbitrary partition":
                continue
            yield Script(name, shortcut(self.problem, Student(habit=name, rng=self.rng)))


def _distinct(scripts: Iterator[Script]) -> Iterator[Script]:
    seen = set()
    for script in scripts:
        boxes = frozenset(boxes_of(script.answer).items())
        if boxes not in seen:
            seen.add(boxes)
            yield script
