"""How the class did, from its results."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.course.assignment.plan import Plan
from grader.course.manifest import section_order
from grader.course.results.records import Result

BINS = 10
_FEWEST_FOR_CORRELATION = 5


@dataclass(frozen=True)
class Item:
    """An exercise or one of its steps."""

    count: int
    difficulty: float  # the mean share of its marks that was earned: the higher, the easier
    discrimination: float | None  # the correlation with the rest of the total


@dataclass(frozen=True)
class SectionStatistics:
    name: str | None
    statuses: Counter[str]
    late: int
    mean: float | None


@dataclass(frozen=True)
class ClassStatistics:
    statuses: Counter[str]
    totals: list[float]
    histogram: list[int]
    exercises: dict[str, Item]
    steps: dict[str, dict[str, Item]]
    sections: list[SectionStatistics]
    mistakes: list[tuple[str, str, int]]  # the exercise, the misconception, and how many students showed it


def _item(pairs: Sequence[tuple[float, float]]) -> Item:
    """From each student's share of the item, and their marks in everything else."""
    shares, rests = ([round(value, 6) for value in column] for column in zip(*pairs))
    varied = len(pairs) >= _FEWEST_FOR_CORRELATION and len(set(shares)) > 1 and len(set(rests)) > 1
    return Item(len(pairs), statistics.fmean(shares), statistics.correlation(shares, rests) if varied else None)


def _sections(results: Sequence[Result]) -> list[SectionStatistics]:
    """None, unless someone has a section."""
    by_section: dict[str | None, list[Result]] = defaultdict(list)
    for result in results:
        by_section[result.section].append(result)
    found = []
    for name in sorted(by_section, key=section_order) if any(by_section) else []:
        members = by_section[name]
        totals = [result.total for result in members if result.total is not None]
        late = sum(result.days_late > 0 for result in members)
        mean = statistics.fmean(totals) if totals else None
        found.append(SectionStatistics(name, Counter(result.status for result in members), late, mean))
    return found


def class_statistics(plan: Plan, results: Sequence[Result]) -> ClassStatistics:
    totals = sorted(result.total for result in results if result.total is not None)
    bins = Counter(min(int(BINS * total / float(plan.maximum) + 1e-9), BINS - 1) for total in totals)
    exercises: dict[str, list[tuple[float, float]]] = defaultdict(list)
    steps: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    mistakes: Counter[tuple[str, str]] = Counter()
    for result in results:
        earned = sum(exercise.marks or 0 for exercise in result.exercises.values())
        for name, exercise in result.exercises.items():
            exercises[name].append((exercise.score, earned - (exercise.marks or 0)))
            mistakes.update({(name, step.mistake) for step in exercise.steps if step.mistake})
            for step in exercise.steps:
                if step.max_marks:
                    rest = earned - (0 if exercise.void else step.marks)
                    steps[name][step.id].append((step.marks / step.max_marks, rest))
    return ClassStatistics(
        Counter(result.status for result in results),
        totals,
        [bins[n] for n in range(BINS)],
        {name: _item(pairs) for name, pairs in exercises.items()},
        {name: {step: _item(pairs) for step, pairs in by_step.items()} for name, by_step in steps.items()},
        _sections(results),
        [(*key, count) for key, count in sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))],
    )
