"""Distances and centres."""

import statistics
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal

from grader.core.numbers import EXACT, ZERO, Arithmetic, Point, total

Metric = Literal["euclidean", "manhattan"]
Points = Mapping[str, Point]
Matrix = Mapping[str, Mapping[str, Decimal]]


def other_metric(metric: Metric) -> Metric:
    return "manhattan" if metric == "euclidean" else "euclidean"


def squared(p: Point, q: Point, arithmetic: Arithmetic = EXACT) -> Decimal:
    result = ZERO
    for a, b in zip(p, q):
        result += (a - b) * (a - b) if arithmetic is EXACT else arithmetic.squares((a - b) * (a - b))
    return result


def distance(p: Point, q: Point, metric: Metric = "euclidean") -> Decimal:
    return squared(p, q).sqrt() if metric == "euclidean" else total([abs(a - b) for a, b in zip(p, q)])


def remoteness(p: Point, q: Point, metric: Metric) -> Decimal:
    """A number that orders pairs as their distance does, without taking a root."""
    return squared(p, q) if metric == "euclidean" else distance(p, q, metric)


def distance_matrix(points: Points, metric: Metric) -> Matrix:
    matrix: dict[str, dict[str, Decimal]] = {}
    for a, p in points.items():
        matrix[a] = {b: matrix[b][a] if b in matrix else distance(p, q, metric) for b, q in points.items()}
    return matrix


def with_distance(matrix: Matrix, a: str, b: str, gap: Decimal) -> Matrix:
    return {**matrix, a: {**matrix[a], b: gap}, b: {**matrix[b], a: gap}}


def mean(points: Sequence[Point]) -> Point:
    return tuple(total(column) / len(points) for column in zip(*points))


def median(points: Sequence[Point]) -> Point:
    return tuple(statistics.median(column) for column in zip(*points))
