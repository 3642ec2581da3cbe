"""Silhouettes (Rousseeuw, 1987): s = (b - a) / max(a, b)."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.algorithms.geometry import Matrix
from grader.core.numbers import EXACT, ZERO, Arithmetic, Group, total


@dataclass(frozen=True)
class Width:
    a: Decimal | None  # the mean distance to the rest of the own cluster, if there is any
    b: Decimal  # the mean distance to the nearest other cluster

    @property
    def score(self) -> Decimal:
        if self.a is None or not max(self.a, self.b):
            return ZERO
        return (self.b - self.a) / max(self.a, self.b)


def widths(matrix: Matrix, clusters: Sequence[Group], arithmetic: Arithmetic = EXACT) -> dict[str, Width]:
    def mean_distance(label: str, others: Group) -> Decimal:
        return arithmetic.terms(total([arithmetic.inputs(matrix[label][x]) for x in sorted(others)]) / len(others))

    def width(label: str) -> Width:
        own = next(cluster for cluster in clusters if label in cluster)
        a = mean_distance(label, own - {label}) if len(own) > 1 else None
        return Width(a, min(mean_distance(label, cluster) for cluster in clusters if cluster != own))

    return {label: width(label) for label in matrix}
