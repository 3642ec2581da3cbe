"""Students of `divisive`."""

from fractions import Fraction
from itertools import combinations

from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import Matrix, even_parts, labels_of, matrix_of, random_number, random_partition
from benchmarks.students.ways import Group, Partition, without


def _widths(cluster: Group, matrix: Matrix) -> list[Fraction]:
    return sorted((matrix[pair] for pair in combinations(cluster, 2)), reverse=True)


def _splinter(cluster: Group, matrix: Matrix, student: Student) -> Partition:
    rest = list(cluster)
    splinter: Group = []

    def mean_to(label: str, name: str, group: Group) -> Fraction:
        site = f"round {len(splinter) + 1}, {label} to the {name}"
        return student.number(site, student.mean(site, [matrix[label, x] for x in group])) if group else Fraction()

    while len(rest) > 1:
        scores = {x: mean_to(x, "rest", without(rest, x)) - mean_to(x, "splinter", splinter) for x in rest}
        ranked = sorted(rest, key=scores.__getitem__, reverse=True)
        site = f"round {len(splinter) + 1}"
        if splinter and not student.verdict(f"{site}, anyone leaves", scores[ranked[0]] > 0):
            break
        splinter.append(student.first(f"{site}, who leaves", ranked))
        rest.remove(splinter[-1])
        if student.habit == "lone-splinter":
            break
    return [splinter, rest]


def _parts(cluster: Group, matrix: Matrix, student: Student) -> Partition:
    if student.habit in ("arbitrary splits", "random numbers"):
        return random_partition(cluster, 2, student.rng)
    if student.habit == "halves in the order of the labels":
        return even_parts(cluster, 2)
    if student.habit == "nearer-end":
        a, b = max(combinations(cluster, 2), key=matrix.__getitem__)
        near = [label for label in cluster if matrix[label, a] <= matrix[label, b]]
        return [near, [label for label in cluster if label not in near]]
    return _splinter(cluster, matrix, student)


def _height(cluster: Group, parts: Partition, matrix: Matrix, student: Student) -> float:
    if student.habit == "random numbers":
        return random_number(1, 14, student.rng)
    if student.habit == "gap-as-height":
        return student.write(min(matrix[a, b] for a in parts[0] for b in parts[1]))
    return student.write(student.box("height", student.first("largest distance", _widths(cluster, matrix))))


def solve(problem: Json, student: Student) -> Json:
    labels = labels_of(problem)
    matrix = matrix_of(problem, student)
    levels = [[labels]]
    splits = []
    for n in range(1, len(labels)):
        student.begin(f"splits.{n}")
        divisible = [cluster for cluster in levels[-1] if len(cluster) > 1]
        ranked = sorted(divisible, key=lambda each: _widths(each, matrix)[0], reverse=True)
        cluster = student.first("widest cluster", ranked)
        parts = _parts(cluster, matrix, student)
        height = _height(cluster, parts, matrix, student)
        splits.append({"parts": student.partition("parts copied", parts, labels), "height": height})
        levels.append([*(each for each in levels[-1] if each != cluster), *parts])
    student.begin("clusters")
    cut = levels[problem["cut"]["k"] - 1]
    return {"splits": splits, "clusters": student.partition("clusters copied", cut, labels)}


COHORT = Cohort(
    solve,
    misconceptions=("lone-splinter", "gap-as-height", "nearer-end"),
    guesses={"random numbers": solve},
    shortcuts=dict.fromkeys(("nearer-end", "arbitrary splits", "halves in the order of the labels"), solve),
)
