"""Students of `elbow`."""

from fractions import Fraction
from itertools import pairwise

from benchmarks.students import centres
from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import copied_points, exact, points_of, random_number

NO_DROP = Fraction(1, 10**9)


def _elbow(curve: list[Fraction], student: Student) -> str:
    student.begin("k")
    if student.habit == "lowest-sse":
        return str(curve.index(min(curve)) + 1)
    drops = [student.number(f"drop to {k}", a - b) for k, (a, b) in enumerate(pairwise(curve), 2)]
    ratios = {
        str(k): student.number(f"ratio at {k}", before / max(after, NO_DROP))
        for k, (before, after) in enumerate(pairwise(drops), 2)
    }
    return student.first("largest ratio", sorted(ratios, key=ratios.__getitem__, reverse=True))


def solve(problem: Json, student: Student) -> Json:
    points = copied_points(problem, student)
    curve = []
    for clusters in problem["clusterings"]:
        student.begin(f"sse.{len(clusters)}")
        curve.append(centres.sse_about_means(points, clusters, student))
    return {"sse": {str(k): student.write(value) for k, value in enumerate(curve, 1)}, "k": _elbow(curve, student)}


def falling_curve(problem: Json, student: Student) -> Json:
    curve = sorted((random_number(1, 1500, student.rng) for _ in problem["clusterings"]), reverse=True)
    elbow = _elbow([exact(value) for value in curve], student)
    return {"sse": {str(k): value for k, value in enumerate(curve, 1)}, "k": elbow}


def any_k(problem: Json, student: Student) -> Json:
    return {"k": str(student.rng.randint(1, len(problem["clusterings"])))}


def visible_groups(problem: Json, student: Student) -> Json:
    values = sorted(point[0] for point in points_of(problem).values())
    gaps = [b - a for a, b in pairwise(values)]
    groups = 1 + sum(gap > max(gaps) / 2 for gap in gaps)
    return {"k": str(min(groups, len(problem["clusterings"])))}


COHORT = Cohort(
    solve,
    formulas=centres.SSE_FORMULAS,
    misconceptions=(*centres.SSE_MISCONCEPTIONS, "lowest-sse"),
    guesses={"a falling curve": falling_curve, "any k": any_k},
    shortcuts={"counts the visible groups": visible_groups, "always 3": lambda problem, student: {"k": "3"}},
    choices=lambda problem: {"k": len(problem["clusterings"])},
)
