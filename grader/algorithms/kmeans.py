"""Lloyd's k-means: assign each point to the nearest centroid, move each centroid to its points' mean, repeat."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter

from grader.algorithms.geometry import Metric, Points, distance, mean, remoteness, squared
from grader.core import limits
from grader.core.numbers import EXACT, Arithmetic, Group, Point, least, total

Chooser = Callable[[Sequence[int]], int]
first: Chooser = itemgetter(0)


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


def update(points: Points, clusters: Sequence[Group], old: Sequence[Point]) -> list[Point]:
    """An empty cluster keeps its centroid."""
    return [mean([points[label] for label in cluster]) if cluster else was for cluster, was in zip(clusters, old)]


def cluster_sse(points: Points, cluster: Group, centroid: Point, arithmetic: Arithmetic = EXACT) -> Decimal:
    return _spread(tuple([points[label] for label in sorted(cluster)]), centroid, arithmetic)


@lru_cache(maxsize=512)  # marking one answer asks for the same sums many times
def _spread(members: tuple[Point, ...], centroid: Point, arithmetic: Arithmetic) -> Decimal:
    centroid, cut = tuple(map(arithmetic.inputs, centroid)), arithmetic.terms
    terms = [squared(point, centroid, arithmetic) for point in members]
    if arithmetic.roots:
        terms = [cut(term.sqrt()) ** 2 for term in terms]
    return total(list(map(cut, terms)))


def sse(points: Points, state: Iteration, arithmetic: Arithmetic = EXACT) -> Decimal:
    """J: the sum of squared Euclidean distances from each point to its own centroid."""
    return total([cluster_sse(points, *pair, arithmetic) for pair in zip(state.clusters, state.centroids)])


def run(
    points: Points,
    centroids: Sequence[Point],
    metric: Metric = "euclidean",
    limit: int = limits.ITERATIONS,
    choose: Chooser = first,
    arithmetic: Arithmetic = EXACT,
) -> list[Iteration]:
    """Every iteration but the last pass, which changes nothing."""
    trace: list[Iteration] = []
    while len(trace) < limit:
        clusters = break_ties(nearest(points, centroids, metric, arithmetic), choose)
        if trace and clusters == trace[-1].clusters:
            break
        centroids = update(points, clusters, centroids)
        trace.append(Iteration(clusters, centroids))
    return trace
