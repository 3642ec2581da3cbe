"""Putting every column on one scale."""

from decimal import Decimal
from typing import Literal

from grader.algorithms.geometry import Points
from grader.core.numbers import EXACT, ZERO, Arithmetic, Point, total

# "sample-z-score" and "over-max" are what students use by mistake.
Method = Literal["min-max", "z-score", "sample-z-score", "over-max"]


def origin_and_unit(column: tuple[Decimal, ...], method: Method) -> tuple[Decimal, Decimal]:
    if method == "min-max":
        return min(column), max(column) - min(column)
    if method == "over-max":
        return ZERO, max(column)
    mean = total(column) / len(column)
    squares = total([(value - mean) ** 2 for value in column])
    return mean, (squares / (len(column) - (method == "sample-z-score"))).sqrt()


def scale(points: Points, method: Method, arithmetic: Arithmetic = EXACT) -> dict[str, Point]:
    """A constant column becomes zeros."""
    axes = [tuple(map(arithmetic.terms, origin_and_unit(column, method))) for column in zip(*points.values())]
    return {
        label: tuple((value - origin) / unit if unit else ZERO for value, (origin, unit) in zip(point, axes))
        for label, point in points.items()
    }
