"""Students of `concepts`. Those who go by length read `option_texts`: each question's options, as printed."""

from benchmarks.students import centres, dbscan
from benchmarks.students.base import Cohort, Json, Student, Style
from benchmarks.students.data import point_of

LETTERS = "abcd"
PICTURE_EPS = 1.25
PICTURE_MIN_PTS = 3


def _picture(groups: list[list[list[float]]]) -> int:
    """The options are: neither method finds the groups, k-means does, DBSCAN does, and both do."""
    student = Student(Style(carries="exact"))
    truth = [[f"{g}.{n}" for n in range(len(group))] for g, group in enumerate(groups)]
    points = {label: point_of(point) for labels, group in zip(truth, groups) for label, point in zip(labels, group)}
    means = centres.update(points, truth, [[], []], student)
    kmeans_finds = centres.same(centres.assign(points, means, student), truth)
    near = dbscan.neighbours_of(points, PICTURE_EPS, student)
    core = [label for label in points if len(near[label]) + 1 >= PICTURE_MIN_PTS]
    dbscan_finds = centres.same(dbscan.grow(core, near, student), truth)
    return kmeans_finds + 2 * dbscan_finds


def _place(problem: Json, n: int, student: Student) -> int:
    question = problem["questions"][n]
    if student.habit == "any letter":
        return student.rng.randrange(len(LETTERS))
    if student.habit in ("always a", "always c"):
        return LETTERS.index(student.habit[-1])
    if student.habit in ("always the longest option", "always the shortest option"):
        lengths = [len(text) for text in problem["option_texts"][n]]
        return lengths.index(max(lengths) if "longest" in student.habit else min(lengths))
    order: list[int] = question["order"]
    return order.index(0 if "topic" in question else _picture(question["groups"]))


def solve(problem: Json, student: Student) -> Json:
    return {f"question_{n + 1}": LETTERS[_place(problem, n, student)] for n in range(len(problem["questions"]))}


COHORT = Cohort(
    solve,
    guesses=dict.fromkeys(("any letter", "always a", "always c"), solve),
    shortcuts=dict.fromkeys(("always the longest option", "always the shortest option"), solve),
    choices=lambda problem: {f"question_{n + 1}": len(LETTERS) for n in range(len(problem["questions"]))},
    has_slips=lambda _: False,
)
