"""Students of `kmeans`."""

from dataclasses import dataclass
from fractions import Fraction

from benchmarks.students import centres
from benchmarks.students.base import Cohort, Json, Student, Style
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

UNMOVED = ("copies the start and stops", "assigns once and stops")
ONE_ROW = ("stopped-early", "one cluster", "arbitrary partition", "halves along an axis", *UNMOVED)


@dataclass(frozen=True)
class State:
    clusters: Partition
    centroids: list[Point]
    before: list[Point]  # the centroids that the clusters were assigned to


def _start(problem: Json, points: Points, student: Student) -> list[Point]:
    if "centroids" in problem:
        return [point_of(centroid) for centroid in problem["centroids"]]
    if "partition" not in problem:
        return list(points.values())[: problem["k"]]
    student.begin("start")
    start = []
    for n, cluster in enumerate(problem["partition"], 1):
        mean = centres.centre(f"centroid {n}", [points[label] for label in cluster], len(points), student)
        start.append(centres.boxed(f"centroid {n}", mean, student))
    return start


def _clusters(problem: Json, points: Points, centroids: list[Point], student: Student) -> Partition:
    k = len(centroids)
    if student.habit == "one cluster":
        return [list(points), *([] for _ in range(k - 1))]
    if student.habit in ("arbitrary partition", "random labels"):
        return random_partition(list(points), k, student.rng)
    if student.habit == "halves along an axis":
        return sliced(points, 0, k)
    return centres.assign(points, centroids, student, problem["metric"])


def _moved(points: Points, clusters: Partition, before: list[Point], student: Student) -> State:
    means = centres.update(points, clusters, before, student)
    if student.habit in UNMOVED:
        means = before
    return State(clusters, [centres.boxed(f"centroid {n}", mean, student) for n, mean in enumerate(means, 1)], before)


def _after_shown(problem: Json, points: Points, start: list[Point], student: Student) -> State:
    """The sheet prints these iterations, so they are right whatever the student believes."""
    sheet = Student(Style(carries="exact" if student.style.carries == "exact" else "written"))
    state = State([], start, start)
    for _ in range(problem["shown"]):
        state = _moved(points, _clusters(problem, points, state.centroids, sheet), state.centroids, sheet)
    return state


def _sse(points: Points, state: State, student: Student) -> Fraction:
    used = state.before if student.habit == "stale-centroids-sse" else state.centroids
    return centres.sse(points, state.clusters, used, student)


def _row(points: Points, state: State, student: Student) -> Json:
    listed = state.before if student.habit == "centroids-before-update" else state.centroids
    clusters = student.partition("clusters copied", state.clusters, list(points))
    return {"clusters": clusters, "centroids": centres.written(listed, student)}


def _beyond_limit(problem: Json, points: Points, state: State, student: Student) -> Json:
    if student.habit in COHORT.guesses or student.habit in COHORT.shortcuts:
        answer: Json = {"converged": student.rng.choice(["yes", "no"])}
        return answer | ({"solution": state.clusters} if problem["shown"] else {})
    student.begin("converged")
    following = centres.assign(points, state.centroids, Student(student.style, student.habit), problem["metric"])
    converged = student.verdict("converged", centres.same(following, state.clusters))
    answer = {"converged": "yes" if converged else "no"}
    if problem["shown"]:
        answer["solution"] = centres.settle("solution", points, state.centroids, student)
    return answer


def solve(problem: Json, student: Student) -> Json:
    points = copied_points(problem, student)
    start = _start(problem, points, student)
    state = _after_shown(problem, points_of(problem), start, student)
    if student.habit == "start-left-out" and "partition" not in problem:
        points = {label: point for label, point in points.items() if point not in start}
    limit = problem.get("max_iterations", centres.MOST_ITERATIONS) - problem["shown"]
    most_rows = 1 if student.habit in ONE_ROW else min(limit, 2) if student.habit == "random labels" else limit
    rows: list[Json] = []
    tracked = Fraction()
    while len(rows) < most_rows:
        step = f"iterations.{len(rows) + 1}"
        student.begin(f"{step}.clusters")
        copied = student.habit == "copies the start and stops" and (state.clusters or problem.get("partition"))
        clusters = copied or _clusters(problem, points, state.centroids, student)
        if rows and centres.same(clusters, state.clusters):
            rows += rows[-1:] if student.style.formula == "confirming" else []
            break
        student.begin(f"{step}.centroids")
        state = _moved(points, clusters, state.centroids, student)
        student.begin(f"{step}.clusters")
        rows.append(_row(points, state, student))
        if problem["track_sse"]:
            student.begin(f"{step}.sse")
            tracked = _sse(points, state, student)
            rows[-1]["sse"] = student.write(tracked)
    answer: Json = {"iterations": rows}
    if "partition" in problem and not problem["shown"]:
        answer["start"] = centres.written(start, student)
    if "max_iterations" in problem:
        answer |= _beyond_limit(problem, points, state, student)
    student.begin("sse")
    final = student.box("SSE", tracked) if problem["track_sse"] else _sse(points, state, student)
    return answer | {"sse": student.write(final)}


def random_numbers(problem: Json, student: Student) -> Json:
    answer = solve(problem, Student(habit="random labels", rng=student.rng))
    for row in answer["iterations"]:
        row["centroids"] = [[random_number(0, 12, student.rng) for _ in point] for point in row["centroids"]]
    answer.pop("start", None)
    return answer | {"sse": random_number(10, 150, student.rng)}


def _blind(problem: Json, student: Student) -> Json:
    """Leaves out the means of a starting partition, which are work and not a guess."""
    answer = solve(problem, student)
    answer.pop("start", None)
    return answer


COHORT: Cohort = Cohort(
    solve,
    formulas=(*centres.SSE_FORMULAS, "confirming"),
    misconceptions=(
        *centres.SSE_MISCONCEPTIONS,
        "median-centroid",
        "old-centroid-in-mean",
        "wrong-metric",
        "stopped-early",
        "centroids-before-update",
        "stale-centroids-sse",
        "start-left-out",
        "swapped-axes",
        "divided-by-all",
    ),
    guesses={
        "one cluster": _blind,
        "random numbers": random_numbers,
    },
    shortcuts=dict.fromkeys(("halves along an axis", *UNMOVED, "arbitrary partition", "random labels"), _blind),
    choices=lambda problem: {"converged": 2} if "max_iterations" in problem else {},
)
