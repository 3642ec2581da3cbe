"""Silhouettes (Rousseeuw, 1987): s = (b - a) / max(a, b)."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.algorithms.geometry import Matrix
from grader.core.numbers import EXACT, ZERO, Arithmetic, Group, total


@dataclass(frozen=True)
class Rules:
    """The defaults are Rousseeuw's; other values are misconceptions."""

    counts_self: bool = False
    nearest_point: bool = False
    sign: int = 1


@dataclass(frozen=True)
class Width:
    a: Decimal | None  # the mean distance to the rest of the own cluster, if there is any
    b: Decimal  # the mean distance to the nearest other cluster
    score: Decimal


def widths(matrix: Matrix, clusters: Sequence[Group], rules: Rules, arithmetic: Arithmetic = EXACT) -> dict[str, Width]:
    def width(label: str) -> Width:
        def mean_to(cluster: Group, count: int) -> Decimal:
            return arithmetic.terms(total([arithmetic.inputs(matrix[label][x]) for x in sorted(cluster)]) / count)

        own = next(cluster for cluster in clusters if label in cluster)
        if rules.nearest_point:
            b = min(gap for other, gap in matrix[label].items() if other not in own)
        else:
            b = min(mean_to(cluster, len(cluster)) for cluster in clusters if cluster != own)
        if len(own) == 1:
            return Width(None, b, ZERO)
        a = mean_to(own, len(own) - (not rules.counts_self))
        return Width(a, b, rules.sign * (b - a) / max(a, b) if max(a, b) else ZERO)

    return {label: width(label) for label in matrix}
