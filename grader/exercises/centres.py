"""The tables of working that the kinds built on centroids share."""

from collections.abc import Sequence
from decimal import Decimal

from grader.algorithms.geometry import Metric, Points, distance, mean, squared
from grader.algorithms.kmeans import Iteration
from grader.core.blocks import Beside, Scratch, Table
from grader.core.messages import Exact, Joined, abridged, in_order, say
from grader.core.numbers import Group, Point, least, total
from grader.exercises.givens import DETAILED, plot, shortened

_TERMS_SHOWN = 8
_MOST_CENTROIDS, _MOST_TABLES = 6, 8


def centroid_name(index: int) -> str:
    return f"c{index + 1}"


def named_centroids(centroids: Sequence[Point]) -> Joined:
    return Joined(";  ", [Joined("\u00a0=\u00a0", [centroid_name(n), point]) for n, point in enumerate(centroids)])


def about_means(points: Points, clusters: Sequence[Group]) -> Iteration:
    filled = [cluster for cluster in clusters if cluster]
    return Iteration(filled, [mean([points[label] for label in cluster]) for cluster in filled])


def distances_beside_plot(
    points: Points, centroids: Sequence[Point], clusters: Sequence[Group], metric: Metric
) -> Beside:
    rows, marked = [], []
    for label, point in points.items():
        gaps = [distance(point, centroid, metric) for centroid in centroids]
        home = next((n + 1 for n, cluster in enumerate(clusters) if label in cluster), None)
        rows.append([label, *gaps, home])
    shown = shortened(rows)
    for index, row in enumerate(shown):
        if gaps := [cell for cell in row if isinstance(cell, Decimal)]:
            marked += [(index, column + 1) for column in least(gaps)]
    heads = [say("centres.distance_to", centroid=centroid_name(n)) for n in range(len(centroids))]
    table = Table([say("givens.point"), *heads, say("answers.cluster")], shown, widths=(3.8,), marked=marked)
    return Beside([table], plot(points, groups=clusters, centroids=centroids))


def blank_distances(points: Points, k: int, names: Sequence[object]) -> list[Scratch]:
    """A table for each name, with the distances from each centroid to the points, and where each point goes."""
    rows = [*(say("centres.distance_to", centroid=centroid_name(n)) for n in range(k)), say("answers.cluster")]
    is_by_hand = len(points) <= DETAILED and k <= _MOST_CENTROIDS
    return [Scratch(name, list(points), rows) for name in names[:_MOST_TABLES]] if is_by_hand else []


def _abridged(terms: Sequence[object]) -> Joined:
    return Joined(" + ", terms if len(terms) <= _TERMS_SHOWN else [*terms[:3], "…", terms[-1]])


def means_table(points: Points, state: Iteration) -> Table:
    """How each centroid comes from its members' sums."""
    rows = []
    for index, (cluster, centroid) in enumerate(zip(state.clusters, state.centroids)):
        sums = tuple(total(column) for column in zip(*(points[label] for label in cluster)))
        quotient = Joined(" / ", [sums, len(cluster)]) if cluster else say("centres.keeps_centroid")
        rows.append([centroid_name(index), abridged(cluster), quotient, Exact(centroid)])
    heads = ["", say("answers.members"), say("centres.sum_over_size"), say("centres.centroid")]
    return Table(heads, rows, widths=(2.5, 15, 11, 17))


def sse_table(points: Points, state: Iteration) -> Table:
    rows = []
    for index, (cluster, centroid) in enumerate(zip(state.clusters, state.centroids)):
        terms = [squared(points[label], centroid) for label in in_order(cluster)]
        rows.append([index + 1, abridged(cluster), _abridged(terms), Exact(total(terms))])
    heads = ["", say("answers.members"), say("centres.squared_distances"), say("centres.sum")]
    return Table(heads, rows, widths=(2.5, 12, 22, 9))


def run_table(trace: Sequence[Iteration], first: int = 1) -> Table:
    """A whole run, an iteration to a row."""
    rows = [[n, abridged(step.clusters), step.centroids] for n, step in enumerate(trace, first)]
    heads = [say("centres.iteration"), say("centres.clusters"), say("centres.centroids")]
    return Table(heads, shortened(rows), widths=(4.5, 19, 22))
