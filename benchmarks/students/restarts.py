"""Students of `restarts`."""

from benchmarks.students import centres
from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import (
    Point,
    Points,
    copied_points,
    point_of,
    points_of,
    random_number,
    random_partition,
    sliced,
)
from benchmarks.students.ways import Partition


def _ending(n: int, points: Points, start: list[Point], student: Student) -> Partition:
    if student.habit in ("arbitrary partitions", "random numbers"):
        return random_partition(list(points), len(start), student.rng)
    if student.habit == "one cluster":
        return [list(points)]
    if student.habit == "halves along each axis, and works out the SSE":
        return sliced(points, (n - 1) % len(start[0]), len(start))
    return centres.settle(f"clusters_{n}", points, start, student)


def solve(problem: Json, student: Student) -> Json:
    points = copied_points(problem, student)
    answer: Json = {}
    sums = {}
    for n, start in enumerate(problem["starts"], 1):
        clusters = _ending(n, points, [point_of(centroid) for centroid in start], student)
        student.begin(f"sse_{n}")
        sums[str(n)] = student.write(centres.sse_about_means(points, clusters, student))
        if student.habit == "random numbers":
            sums[str(n)] = random_number(20, 150, student.rng)
        answer |= {f"clusters_{n}": clusters, f"sse_{n}": sums[str(n)]}
    student.begin("best")
    ranked = sorted(sums, key=sums.__getitem__, reverse=student.habit == "highest-sse")
    return answer | {"best": student.first("lowest SSE", ranked)}


def halves(problem: Json, student: Student) -> Json:
    points = points_of(problem)
    answer: Json = {f"clusters_{n}": sliced(points, 0, len(start)) for n, start in enumerate(problem["starts"], 1)}
    return answer | {"best": str(student.rng.randint(1, len(problem["starts"])))}


COHORT = Cohort(
    solve,
    formulas=centres.SSE_FORMULAS,
    misconceptions=(*centres.SSE_MISCONCEPTIONS, "stopped-early", "highest-sse"),
    guesses=dict.fromkeys(("random numbers", "one cluster"), solve),
    shortcuts={
        "arbitrary partitions": solve,
        "halves along an axis": halves,
        "halves along each axis, and works out the SSE": solve,
    },
    choices=lambda problem: {"best": len(problem["starts"])},
)
