"""How the class did, from the entries of results.json."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.course.assignment.plan import Plan
from grader.course.results.gradebook import Entry

BINS = 10
_FEWEST_FOR_CORRELATION = 5


@dataclass(frozen=True)
class Item:
    """An exercise or one of its steps."""

    count: int
    difficulty: float  # the mean share of its marks that was earned: the higher, the easier
    discrimination: float | None  # the correlation with the rest of the total


@dataclass(frozen=True)
class ClassStatistics:
    statuses: Counter[str]
    totals: list[float]
    histogram: list[int]
    exercises: dict[str, Item]
    steps: dict[str, dict[str, Item]]
    mistakes: list[tuple[str, str, int]]  # the exercise, the misconception, and how many students showed it


def _item(pairs: Sequence[tuple[float, float]]) -> Item:
    """From each student's share of the item, and their marks in everything else."""
    shares, rests = ([round(value, 6) for value in column] for column in zip(*pairs))
    varied = len(pairs) >= _FEWEST_FOR_CORRELATION and len(set(shares)) > 1 and len(set(rests)) > 1
    return Item(len(pairs), statistics.fmean(shares), statistics.correlation(shares, rests) if varied else None)


def class_statistics(plan: Plan, entries: Sequence[Entry]) -> ClassStatistics:
    graded = [entry for entry in entries if entry["status"] == "graded"]
    totals = sorted(entry["total"] for entry in graded)
    bins = Counter(min(int(BINS * total / float(plan.maximum) + 1e-9), BINS - 1) for total in totals)
    exercises: dict[str, list[tuple[float, float]]] = defaultdict(list)
    steps: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    mistakes: Counter[tuple[str, str]] = Counter()
    for entry in graded:
        earned = sum(marking["marks"] or 0 for marking in entry["exercises"].values())
        for name, marking in entry["exercises"].items():
            exercises[name].append((marking["score"], earned - (marking["marks"] or 0)))
            mistakes.update({(name, step["mistake"]) for step in marking["steps"] if step["mistake"]})
            for step in marking["steps"]:
                if step["max_marks"]:
                    rest = earned - (0 if marking["void"] else step["marks"])
                    steps[name][step["id"]].append((step["marks"] / step["max_marks"], rest))
    return ClassStatistics(
        Counter(entry["status"] for entry in entries),
        totals,
        [bins[n] for n in range(BINS)],
        {name: _item(pairs) for name, pairs in exercises.items()},
        {name: {step: _item(pairs) for step, pairs in by_step.items()} for name, by_step in steps.items()},
        [(*key, count) for key, count in sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))],
    )
