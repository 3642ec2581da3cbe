"""Reading a problem's points and distances, and grouping them without any method."""

import math
from fractions import Fraction
from itertools import combinations
from random import Random

from benchmarks.students.base import Json, Student
from benchmarks.students.ways import Group, Partition, of_datum

Point = list[Fraction]
Points = dict[str, Point]
Matrix = dict[tuple[str, str], Fraction]


def exact(number: float) -> Fraction:
    return Fraction(str(number))


def root(value: Fraction) -> Fraction:
    return exact(round(math.sqrt(value), 12))


def point_of(numbers: list[float]) -> Point:
    return [exact(number) for number in numbers]


def points_of(problem: Json) -> Points:
    return {label: point_of(point) for label, point in problem["points"].items()}


def copied_points(problem: Json, student: Student) -> Points:
    """A coordinate that is miscopied stays so for the whole exercise."""
    student.begin("data")
    return {
        label: [student.slip(f"{label} axis {axis}", value, of_datum) for axis, value in enumerate(point, 1)]
        for label, point in points_of(problem).items()
    }


def labels_of(problem: Json) -> Group:
    return list(problem.get("labels") or problem["points"])


def squared(p: Point, q: Point) -> Fraction:
    return sum(((a - b) ** 2 for a, b in zip(p, q)), Fraction())


def manhattan(p: Point, q: Point) -> Fraction:
    return sum((abs(a - b) for a, b in zip(p, q)), Fraction())


def matrix_of(problem: Json, student: Student) -> Matrix:
    """A distance that is misread or miscalculated stays so for the whole exercise."""
    labels = labels_of(problem)
    points = copied_points(problem, student) if "points" in problem else {}
    student.begin("distances")
    matrix = {(label, label): Fraction() for label in labels}
    for (i, a), (j, b) in combinations(enumerate(labels), 2):
        if not points:
            distance = exact(problem["distances"][i][j])
        elif problem["metric"] == "manhattan":
            distance = manhattan(points[a], points[b])
        else:
            distance = root(squared(points[a], points[b]))
        matrix[a, b] = matrix[b, a] = student.number(f"{a} to {b}", distance)
    return matrix


def random_partition(labels: Group, k: int, rng: Random) -> Partition:
    while True:
        homes = [rng.randrange(k) for _ in labels]
        if len(set(homes)) == k:
            return [[label for label, home in zip(labels, homes) if home == n] for n in range(k)]


def random_number(low: float, high: float, rng: Random) -> float:
    return round(rng.uniform(low, high), 2)


def even_parts(labels: Group, k: int) -> Partition:
    return [labels[len(labels) * n // k : len(labels) * (n + 1) // k] for n in range(k)]


def sliced(points: Points, axis: int, k: int) -> Partition:
    """Equal parts along one axis."""
    return even_parts(sorted(points, key=lambda label: points[label][axis]), k)


def joined(groups: Partition, a: str, b: str) -> Partition:
    """The groups, with those of `a` and `b` made one."""
    touched = [group for group in groups if a in group or b in group]
    others = [group for group in groups if group not in touched]
    return [*others, [label for group in touched for label in group]]
