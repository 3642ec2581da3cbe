"""Answers that fit another student's sheet rather than the student's own. This is evidence, never a verdict.

Each pair of consecutive steps is hashed. Rare hashes that an answer shares with a key name a few candidates, and only
those are marked against, so the work grows with the class and not with its square.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

from grader.answers.base import entry, leaves
from grader.answers.choice import Choice
from grader.core.errors import Unreadable
from grader.core.numbers import rounded, truncated
from grader.course.manifest import Sheet
from grader.exercises.problem import Problem
from grader.exercises.registry import parse_problem
from grader.marking.marker import mark
from grader.marking.marks import Marking, Policy

OWN_AT_MOST = Decimal("0.5")
_FIT_AT_LEAST = Decimal("0.7")
_BETTER_BY = Decimal("0.45")
_LEAST_VALUES = 5  # fewer could agree by chance in a large class
_COMMON = 40  # a hash that more keys share than this says nothing
_CANDIDATES = 3


@dataclass(frozen=True)
class Suspect:
    """An answer that fits its own problem badly."""

    student: str
    exercise: str
    score: Decimal
    answer: Any
    hashes: list[int]


@dataclass(frozen=True)
class Match:
    student: str
    exercise: str
    source: str  # the student whose sheet the answer fits
    own_score: Decimal
    source_score: Decimal
    steps: list[str]  # that are right for the other sheet


def _hashes(values: Iterable[object], cut: Any) -> list[int]:
    texts = [" ".join(x if isinstance(x, str) else f"{cut(x, 1):f}" for x in leaves(value)) for value in values]
    return [zlib.crc32(text.encode()) for text in (*texts, *map("|".join, pairwise(texts)))]


def key_hashes(problem: Problem) -> list[int]:
    """Both ways of cutting the last decimal, since the copied answer may have been rounded or truncated."""
    values = [
        step.value for step in problem.key.steps if step.path[0] in problem.asked and not isinstance(step.type, Choice)
    ]
    return list(
        {*_hashes(values, truncated), *_hashes(values, lambda x, d: truncated(rounded(x, problem.precision), d))}
    )


def suspect(student: str, exercise: str, marking: Marking, answers: Mapping[str, Any]) -> Suspect | None:
    if marking.score > OWN_AT_MOST or not marking.attempted:
        return None
    values = [each.step.given for each in marking.steps if not isinstance(each.step.type, Choice)]
    values = [value for value in values if value is not None and not isinstance(value, Unreadable)]
    return Suspect(student, exercise, marking.score, entry(answers, exercise), _hashes(values, truncated))


class KeyIndex:
    def __init__(self, sheets: Sequence[Sheet], hashes: Iterable[Mapping[str, list[int]]]) -> None:
        self.sheets = {sheet.student: sheet for sheet in sheets}
        self.holders: dict[tuple[str, int], list[str]] = defaultdict(list)
        for sheet, by_exercise in {sheet.sheet: (sheet, each) for sheet, each in zip(sheets, hashes)}.values():
            for exercise, values in by_exercise.items():
                for value in values:
                    self.holders[exercise, value].append(sheet.student)

    def candidates(self, found: Suspect) -> list[Sheet]:
        votes: Counter[str] = Counter()
        for value in set(found.hashes):
            holders = self.holders.get((found.exercise, value), [])
            votes.update(dict.fromkeys(holders if len(holders) <= _COMMON else (), _COMMON // max(len(holders), 1)))
        own = self.sheets[found.student].sheet
        best = (self.sheets[student] for student, _ in votes.most_common(_CANDIDATES + 1))
        return [sheet for sheet in best if sheet.sheet != own][:_CANDIDATES]


def verify(case: tuple[Suspect, list[Sheet]]) -> Match | None:
    found, candidates = case
    for sheet in candidates:
        marking = mark(parse_problem(sheet.problems[found.exercise]), found.answer, Policy(diagnose=False))
        right = [
            each.step for each in marking.steps if each.status == "correct" and not isinstance(each.step.type, Choice)
        ]
        values = sum(len(str(leaf).split()) for step in right for leaf in leaves(step.value))
        # Follow-through alone is no evidence: consistent sums fit any sheet a little.
        telling = values >= _LEAST_VALUES and 2 * len(right) >= len(marking.steps)
        if telling and marking.score >= max(_FIT_AT_LEAST, found.score + _BETTER_BY):
            return Match(
                found.student, found.exercise, sheet.student, found.score, marking.score, [s.id for s in right]
            )
    return None
