"""Students of `weka`. A program does the run, so they can only slip in copying its output."""

import math
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from benchmarks.students import centres, ways
from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import even_parts, exact, points_of, random_number

Row = list[float]
WEKA_DECIMALS = 4


def _java_draws(seed: int) -> Iterator[int]:
    state = seed ^ 0x5DEECE66D
    while True:
        state = (state * 0x5DEECE66D + 0xB) & (2**48 - 1)
        yield state >> 17


def _next_int(draws: Iterator[int], bound: int) -> int:
    is_power_of_two = bound.bit_count() == 1
    if is_power_of_two:
        return next(draws) * bound >> 31
    while True:
        bits = next(draws)
        if bits - bits % bound + bound - 1 < 2**31:
            return bits % bound


def _start(rows: list[Row], k: int, seed: int) -> list[Row]:
    draws, pool = _java_draws(seed), list(rows)
    start: list[Row] = []
    while len(start) < k:
        index = _next_int(draws, len(pool))
        if pool[index] not in start:
            start.append(pool[index])
        pool[index] = pool[-1]
        pool.pop()
    return start


def _normalised(rows: list[Row]) -> list[Row]:
    bounds = [(min(column), max(column)) for column in zip(*rows)]
    return [[(value - low) / (high - low) for value, (low, high) in zip(row, bounds)] for row in rows]


def _simple_kmeans(rows: list[Row], k: int, seed: int) -> tuple[list[int], float]:
    """Each row's cluster, and the SSE."""
    centroids = _start(rows, k, seed)
    homes: list[int] = []
    while True:
        distances = [[math.dist(row, centroid) for centroid in centroids] for row in rows]
        found = [each.index(min(each)) for each in distances]
        if found == homes:
            return homes, sum(min(each) ** 2 for each in distances)
        homes = found
        for n in set(homes):
            members = [row for row, home in zip(rows, homes) if home == n]
            centroids[n] = [fmean(column) for column in zip(*members)]


def solve(problem: Json, student: Student) -> Json:
    if student.style.formula == "as printed" or student.style.decimals > WEKA_DECIMALS:
        student.style = replace(student.style, decimals=WEKA_DECIMALS)
    rows = list(problem["points"].values())
    used = rows if student.habit == "unnormalised" else _normalised(rows)
    homes, sse = _simple_kmeans(used, problem["k"], problem["weka_seed"])
    points = list(points_of(problem).values())
    clusters = [[point for point, home in zip(points, homes) if home == n] for n in sorted(set(homes))]
    student.begin("sizes")
    sizes = [student.slip(f"size {n}", len(cluster), _of_size) for n, cluster in enumerate(clusters, 1)]
    student.begin("centroids")
    means = [centres.centre("", cluster, len(points), Student()) for cluster in clusters]
    centroids = [centres.boxed(f"centroid {n}", mean, student) for n, mean in enumerate(means, 1)]
    student.begin("sse")
    copied = student.write(student.box("SSE", exact(sse)))
    return {"sizes": sizes, "centroids": centres.written(centroids, student), "sse": copied}


def _of_size(size: int) -> dict[str, int]:
    return ways.of_count(size) | {way: int(value) for way, value in ways.transposed(exact(size)).items()}


def even_sizes(problem: Json, student: Student) -> Json:
    sizes = [len(part) for part in even_parts(list(problem["points"]), problem["k"])]
    centroids = student.rng.sample(list(problem["points"].values()), problem["k"])
    return {"sizes": sizes, "centroids": centroids, "sse": random_number(1, 6, student.rng)}


def overall_mean(problem: Json, student: Student) -> Json:
    mean = [round(fmean(column), 2) for column in zip(*problem["points"].values())]
    return even_sizes(problem, student) | {"centroids": [mean] * problem["k"]}


COHORT = Cohort(
    solve,
    formulas=("plain", "as printed"),
    misconceptions=("unnormalised",),
    guesses={"even sizes and any rows": even_sizes, "the overall mean": overall_mean},
)
