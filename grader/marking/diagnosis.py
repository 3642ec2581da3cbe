"""Naming a mistake: the student's answer is walked again under each wrong rule."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.core.paths import Path
from grader.exercises.problem import Problem
from grader.exercises.steps import Answer, Misconception, Step, Work


@dataclass(frozen=True)
class Finding:
    misconception: Misconception
    certain: bool


@dataclass(frozen=True)
class _Theory:
    misconception: Misconception
    explains: set[Hashable]  # steps that are wrong, but right under this rule
    contradicts: set[Hashable]  # steps that are right, but wrong under this rule
    paths: set[Path]  # the steps that a run under this rule has


class Diagnosis:
    def __init__(self, problem: Problem, answer: Answer, own: Work, script: Sequence[int]) -> None:
        self.problem, self.answer, self.own, self.script = problem, answer, own, script

    @cached_property
    def _theories(self) -> list[_Theory]:
        """The best fit first."""
        right = {step.source for step in self.own.steps if step.right and not step.fault}
        wrong = {step.source for step in self.own.steps if step.verdict} - right
        names = [part for step in self.own.steps if step.source in wrong for part in step.path if isinstance(part, str)]
        theories = []
        for misconception in self.problem.misconceptions():
            if not any(name.startswith(misconception.shows_in) for name in names):
                continue
            walk = self.problem.walk(self.answer, following=True, misconception=misconception, script=self.script)
            fits = {step.source for step in walk.steps if step.right and not step.fault}
            theory = _Theory(misconception, wrong & fits, right - fits, {step.path for step in walk.steps})
            if theory.explains == wrong and not theory.contradicts:
                return [theory]
            theories.append(theory)
        return sorted(theories, key=lambda theory: len(theory.contradicts) - len(theory.explains))

    def explain(self, step: Step[Any]) -> Finding | None:
        """A misconception is certain unless a single slip would have given the same answer."""
        if step.mistake:
            # Under a wrong rule that shows elsewhere, the student's run may really end here.
            ending = (each for each in self._theories[:1] if each.explains and step.path not in each.paths)
            return Finding(
                next((each.misconception for each in ending), step.mistake),
                certain=step.verdict is None or not step.verdict.slip,
            )
        for theory in self._theories if step.verdict else ():
            if step.source in theory.explains:
                alone = len(theory.explains) == 1 or bool(theory.contradicts)
                return Finding(theory.misconception, certain=not (alone and step.verdict and step.verdict.slip))
        return None
