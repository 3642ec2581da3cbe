"""What the kinds built on centroids share: their misconceptions and their tables of working."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from grader.algorithms import kmeans
from grader.algorithms.geometry import Metric, Points, distance, mean, squared
from grader.algorithms.kmeans import Iteration, Rules
from grader.answers.base import Verdict
from grader.core.blocks import Beside, Block, Table, Text
from grader.core.messages import Exact, Joined, abridged, in_order, say
from grader.core.numbers import Arithmetic, Group, Point, least, rounded, total, unit
from grader.exercises.givens import DETAILED, plot, shortened
from grader.exercises.steps import Misconception, Step, Work

_TERMS_SHOWN = 8


def mistake(id: str, **changes: object) -> Misconception:
    in_sums = id in ("unsquared-sse", "mean-sse", "stale-centroids-sse")
    return Misconception(id, say(f"centres.{id}"), changes, ("sse",) if in_sums else ("",))


MEDIAN = mistake("median-centroid", centre="median")
STOPPED_EARLY = mistake("stopped-early", max_iterations=1)
SSE_MISTAKES = (
    mistake("unsquared-sse", squares=False),
    mistake("mean-sse", divide_by="all"),
    mistake("mean-sse", divide_by="cluster"),
    mistake("mean-sse", divide_by="k"),
)


def centroid_name(index: int) -> str:
    return f"c{index + 1}"


def named_centroids(centroids: Sequence[Point]) -> Joined:
    return Joined(";  ", [Joined("\u00a0=\u00a0", [centroid_name(n), point]) for n, point in enumerate(centroids)])


def about_means(points: Points, clusters: Sequence[Group]) -> Iteration:
    filled = [cluster for cluster in clusters if cluster]
    return Iteration(filled, [mean([points[label] for label in cluster]) for cluster in filled])


def unrounded(state: Iteration, decimals: int) -> Iteration:
    """A wrong 4.33 in a cluster of three probably stands for 13/3, which the student may have kept."""

    def restore(value: Decimal, size: int) -> Decimal:
        fraction = rounded(value * size, 0) / size if size else value
        return fraction if abs(fraction - value) < unit(decimals) else value

    pairs = zip(state.clusters, state.centroids)
    return Iteration(state.clusters, [tuple(restore(x, len(group)) for x in point) for group, point in pairs])


def judge_means(
    points: Points, clusters: Sequence[Group], step: Step[list[Point]], given: list[Point]
) -> Verdict[list[Point]]:
    """A point left out of one mean, or one size miscounted, moves every coordinate and is still one slip."""
    verdict = step.compare(given)
    wrong = [n for n, (own, right) in enumerate(zip(verdict.carry, step.value)) if own != right]
    if verdict.errors < 2 or len(wrong) != 1 or not 1 < len(cluster := clusters[wrong[0]]) <= DETAILED:
        return verdict
    size, sums = len(cluster), [total(column) for column in zip(*(points[label] for label in cluster))]
    slips = [(sums, size - 1), (sums, size + 1)]
    slips += [([s - x for s, x in zip(sums, points[label])], count) for label in cluster for count in (size - 1, size)]
    for numerators, count in slips:
        slipped = [tuple(s / count for s in numerators) if n == wrong[0] else c for n, c in enumerate(step.value)]
        if not step.type.compare(given, slipped).errors:
            return replace(verdict, errors=1, right=max(verdict.right, 1), carry=slipped)
    return verdict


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


def run_step(
    work: Work, key: str, points: Points, start: list[Point], rules: Rules, **details: Any
) -> Step[list[Group]]:
    """A step that asks only where a whole run ends."""
    forks = len(work.forks)
    trace = kmeans.run(points, start, rules, work.choose)
    tie = len(work.forks) > forks

    def replay(way: Arithmetic) -> list[Group]:
        cut = {label: tuple(map(way.inputs, point)) for label, point in points.items()}
        return kmeans.run(cut, [tuple(map(way.inputs, centroid)) for centroid in start], rules)[-1].clusters

    def working() -> list[Block]:
        return [Text(say("centres.how_run")), run_table(trace), *([Text(say("hierarchy.tie"))] if tie else [])]

    return work.step(key, trace[-1].clusters, also=[replay], tie=tie, working=working, **details)
