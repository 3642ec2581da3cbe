"""Putting every column on one scale."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from grader.algorithms.geometry import Points
from grader.core.numbers import ZERO, Point, total

Method = Literal["min-max", "z-score"]
Axis = tuple[Decimal, Decimal]  # the value that becomes 0, and the length that becomes 1


def origin_and_unit(column: tuple[Decimal, ...], method: Method) -> Axis:
    if method == "min-max":
        return min(column), max(column) - min(column)
    mean = total(column) / len(column)
    squares = total([(value - mean) ** 2 for value in column])
    return mean, (squares / len(column)).sqrt()


def scale(points: Points, method: Method) -> dict[str, Point]:
    return onto(points, [origin_and_unit(column, method) for column in zip(*points.values())])


def onto(points: Points, axes: Sequence[Axis]) -> dict[str, Point]:
    """A constant column becomes zeros."""
    return {
        label: tuple((value - origin) / unit if unit else ZERO for value, (origin, unit) in zip(point, axes))
        for label, point in points.items()
    }
