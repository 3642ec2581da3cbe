"""Students of `scaling`."""

from collections.abc import Sequence
from fractions import Fraction

from benchmarks.students import centres
from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import Points, copied_points, points_of, random_number, random_partition, root, sliced


def _by_range(site: str, column: Sequence[Fraction], student: Student) -> tuple[Fraction, Fraction]:
    values = sorted(set(column))
    if student.habit == "over-max":
        return Fraction(), values[-1]
    low = student.first(f"least of {site}", values)
    high = student.first(f"greatest of {site}", values[::-1])
    return low, student.number(f"range of {site}", high - low)


def _by_deviation(site: str, column: Sequence[Fraction], student: Student) -> tuple[Fraction, Fraction]:
    mean = student.number(f"mean of {site}", student.mean(site, column))
    if student.style.formula == "expanded":
        variance = student.keep(sum(value**2 for value in column) / Fraction(len(column))) - student.keep(mean**2)
    else:
        count = len(column) - (student.habit == "sample-z-score")
        variance = student.mean(f"squares of {site}", [student.keep((value - mean) ** 2) for value in column], count)
    return mean, student.number(f"deviation of {site}", root(student.keep(variance)))


def _scaled(points: Points, method: str, student: Student) -> Points:
    student.begin("scaled")
    measure = _by_range if method == "min-max" else _by_deviation
    scaled: Points = {label: [] for label in points}
    for axis, column in enumerate(zip(*points.values()), 1):
        origin, unit = measure(f"axis {axis}", column, student)
        for label, value in zip(points, column):
            offset = student.number(f"offset of {label} axis {axis}", value - origin, signed=True)
            scaled[label].append(student.box(f"{label} axis {axis}", offset / (unit or 1), signed=True))
    return scaled


def solve(problem: Json, student: Student) -> Json:
    points = copied_points(problem, student)
    raw_clusters = centres.settle("raw_clusters", points, [points[label] for label in problem["start"]], student)
    scaled = _scaled(points, problem["method"], student)
    scaled_clusters = centres.settle("scaled_clusters", scaled, [scaled[label] for label in problem["start"]], student)
    table = dict(zip(scaled, centres.written(list(scaled.values()), student)))
    return {"raw_clusters": raw_clusters, "scaled": table, "scaled_clusters": scaled_clusters}


def random_clusters(problem: Json, student: Student) -> Json:
    labels, k = list(problem["points"]), len(problem["start"])
    return {key: random_partition(labels, k, student.rng) for key in ("raw_clusters", "scaled_clusters")}


def random_numbers(problem: Json, student: Student) -> Json:
    table = {label: [random_number(0, 1, student.rng) for _ in point] for label, point in problem["points"].items()}
    return random_clusters(problem, student) | {"scaled": table}


def halves(problem: Json, student: Student) -> Json:
    """The raw points along their wide axis, which is the last, and the scaled ones along the other."""
    points, k = points_of(problem), len(problem["start"])
    return {"raw_clusters": sliced(points, -1, k), "scaled_clusters": sliced(points, 0, k)}


def unscaled(problem: Json, student: Student) -> Json:
    clusters = sliced(points_of(problem), -1, len(problem["start"]))
    return {"raw_clusters": clusters, "scaled": problem["points"], "scaled_clusters": clusters}


COHORT = Cohort(
    solve,
    formulas=("plain", "expanded"),
    misconceptions=("over-max", "sample-z-score"),
    guesses={"random clusters": random_clusters, "random numbers": random_numbers},
    shortcuts={"halves along an axis": halves, "halves, and copies the points unscaled": unscaled},
)
