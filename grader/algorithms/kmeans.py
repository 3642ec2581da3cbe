"""Lloyd's k-means: assign each point to the nearest centroid, move each centroid to its points' mean, repeat."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter
from typing import Literal

from grader.algorithms.geometry import Metric, Points, distance, mean, median, remoteness, squared
from grader.core import limits
from grader.core.numbers import EXACT, Arithmetic, Group, Point, least, total

Chooser = Callable[[Sequence[int]], int]
first: Chooser = itemgetter(0)


@dataclass(frozen=True)
class Rules:
    """The defaults are the textbook's. Any other value but `metric` is a student's misconception."""

    metric: Metric = "euclidean"
    centre: Literal["mean", "median", "mean-with-old"] = "mean"
    squares: bool = True
    divide_by: Literal["nothing", "cluster", "all", "k"] = "nothing"
    lists_old_centroids: bool = False
    sse_from_old_centroids: bool = False
    max_iterations: int = limits.ITERATIONS
    prefers: Literal["best", "lowest", "highest"] = "best"  # when runs are compared by their J


@dataclass(frozen=True)
class Iteration:
    clusters: list[Group]
    centroids: list[Point]


def nearest(points: Points, centroids: Sequence[Point], metric: Metric, arithmetic: Arithmetic = EXACT) -> list[Group]:
    """The points nearest to each centroid. A tied point is in the group of every centroid that it ties with."""
    centroids = [tuple(map(arithmetic.inputs, centroid)) for centroid in centroids]
    measure = distance if arithmetic.roots else remoteness
    rough = (
        [tuple(map(float, centroid)) for centroid in centroids]
        if (arithmetic, metric) == (EXACT, "euclidean")
        else None
    )
    groups: list[list[str]] = [[] for _ in centroids]
    for label, point in points.items():
        winners = _contenders(point, rough) if rough else range(len(centroids))
        if len(winners) > 1:
            winners = [
                winners[n] for n in least([arithmetic.terms(measure(point, centroids[w], metric)) for w in winners])
            ]
        for index in winners:
            groups[index].append(label)
    return [frozenset(group) for group in groups]


def _contenders(point: Point, centroids: Sequence[Sequence[float]]) -> Sequence[int]:
    """The centroids that floating point, which is much quicker, cannot rule out."""
    place = tuple(map(float, point))
    gaps = [math.dist(place, centroid) for centroid in centroids]
    limit = min(gaps) * (1 + 1e-9) + 1e-9 * math.hypot(*place)
    return [index for index, gap in enumerate(gaps) if gap <= limit]


def tied_points(groups: Sequence[Group]) -> list[str]:
    return sorted({label for index, group in enumerate(groups) for other in groups[:index] for label in group & other})


def break_ties(groups: Sequence[Group], choose: Chooser = first) -> list[Group]:
    """Leave each tied point with one of its centroids."""
    clusters = list(groups)
    for label in tied_points(groups):
        home = choose([index for index, group in enumerate(groups) if label in group])
        clusters = [cluster if index == home else cluster - {label} for index, cluster in enumerate(clusters)]
    return clusters


def centre(points: Points, cluster: Group, old: Point, rules: Rules) -> Point:
    """An empty cluster keeps its centroid."""
    members = [points[label] for label in cluster]
    if not members:
        return old
    if rules.centre == "median":
        return median(members)
    return mean([*members, old] if rules.centre == "mean-with-old" else members)


def update(points: Points, clusters: Sequence[Group], old: Sequence[Point], rules: Rules) -> list[Point]:
    return [centre(points, cluster, centroid, rules) for cluster, centroid in zip(clusters, old)]


def cluster_sse(points: Points, cluster: Group, centroid: Point, rules: Rules, arithmetic: Arithmetic) -> Decimal:
    result = _spread(tuple([points[label] for label in sorted(cluster)]), centroid, rules.squares, arithmetic)
    return result / len(cluster) if rules.divide_by == "cluster" and cluster else result


@lru_cache(maxsize=512)  # diagnosing one answer asks for the same sums many times
def _spread(members: tuple[Point, ...], centroid: Point, squares: bool, arithmetic: Arithmetic) -> Decimal:
    centroid, cut = tuple(map(arithmetic.inputs, centroid)), arithmetic.terms
    terms = [squared(point, centroid, arithmetic) for point in members]
    if arithmetic.roots or not squares:
        lengths = [cut(term.sqrt()) for term in terms]
        terms = [length * length for length in lengths] if squares else lengths
    return total(list(map(cut, terms)))


def add_up(sums: Sequence[Decimal], size: int, rules: Rules) -> Decimal:
    return total(sums) / {"all": size, "k": len(sums)}.get(rules.divide_by, 1)


def sse(points: Points, state: Iteration, rules: Rules, arithmetic: Arithmetic = EXACT) -> Decimal:
    """J: the sum of squared Euclidean distances from each point to its own centroid."""
    sums = [cluster_sse(points, *pair, rules, arithmetic) for pair in zip(state.clusters, state.centroids)]
    return add_up(sums, len(points), rules)


def run(points: Points, centroids: Sequence[Point], rules: Rules, choose: Chooser = first) -> list[Iteration]:
    """Every iteration but the last pass, which changes nothing."""
    trace: list[Iteration] = []
    while len(trace) < rules.max_iterations:
        clusters = break_ties(nearest(points, centroids, rules.metric), choose)
        if trace and clusters == trace[-1].clusters:
            break
        centroids = update(points, clusters, centroids, rules)
        trace.append(Iteration(clusters, centroids))
    return trace
