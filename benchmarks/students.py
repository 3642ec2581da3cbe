"""Simulated students for the four main kinds. They share no code with grader: they work from the problem's JSON."""

import math
import statistics
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from random import Random
from typing import Any

Json = dict[str, Any]
Point = list[Fraction]


@dataclass
class Student:
    """`habit` is a misconception's id, "slip", or a way of guessing."""

    rng: Random
    habit: str = ""
    cutting: str = "round"  # or "truncate"
    carries_rounded: bool = True  # whether later steps use the rounded values
    takes_roots: bool = False

    def write(self, value: Fraction | float) -> float:
        hundredths = Fraction(value) * 100
        whole = math.floor(abs(hundredths) + (Fraction(1, 2) if self.cutting == "round" else 0))
        return math.copysign(whole, hundredths) / 100

    def keep(self, value: Fraction) -> Fraction:
        return exact(self.write(value)) if self.carries_rounded else value

    def error(self) -> int:
        return self.rng.choice([-1, 1])

    def answer(self, problem: Json) -> Json:
        solver = {"kmeans": kmeans, "centroid": centroid, "dendrogram": dendrogram, "dbscan": dbscan}[problem["kind"]]
        return solver(problem, self)


def exact(number: float) -> Fraction:
    return Fraction(str(number))


def points_of(problem: Json) -> dict[str, Point]:
    return {label: list(map(exact, point)) for label, point in problem["points"].items()}


def squared(p: Point, q: Point) -> Fraction:
    return sum(((a - b) ** 2 for a, b in zip(p, q)), Fraction())


def manhattan(p: Point, q: Point) -> Fraction:
    return sum((abs(a - b) for a, b in zip(p, q)), Fraction())


def centre(members: list[Point], student: Student) -> Point:
    average = statistics.median if student.habit == "median-centroid" else statistics.mean
    return [average(column) for column in zip(*members)]


def spread(members: list[Point], middle: Point, student: Student) -> Fraction:
    squares = [squared(point, middle) for point in members]
    if student.takes_roots or student.habit == "unsquared-sse":
        roots = [student.keep(exact(round(math.sqrt(square), 12))) for square in squares]
        squares = roots if student.habit == "unsquared-sse" else [root * root for root in roots]
    return sum(map(student.keep, squares), Fraction())


def random_partition(labels: list[str], k: int, rng: Random) -> list[list[str]]:
    while True:
        homes = [rng.randrange(k) for _ in labels]
        if len(set(homes)) == k:
            return [[label for label, home in zip(labels, homes) if home == n] for n in range(k)]


def kmeans(problem: Json, student: Student) -> Json:
    points, habit, rng = points_of(problem), student.habit, student.rng
    centroids = old = [list(map(exact, point)) for point in problem["centroids"]]
    k, measure = len(centroids), manhattan if habit == "wrong-metric" else squared
    slip_at = (rng.randrange(2), rng.choice(["point", "coordinate"])) if habit == "slip" else None
    rows: list[Json] = []
    clusters: list[list[str]] = []
    while len(rows) < 12:
        homes = {x: min(range(k), key=lambda n: measure(p, centroids[n])) for x, p in points.items()}
        if rows and [[x for x in points if homes[x] == n] for n in range(k)] == clusters:
            break
        if slip_at == (len(rows), "point"):
            label = rng.choice(list(points))
            homes[label] = (homes[label] + 1) % k
        clusters = [[x for x in points if homes[x] == n] for n in range(k)]
        if habit == "one cluster":
            clusters = [list(points), *([] for _ in range(k - 1))]
        elif habit in ("arbitrary partition", "random labels"):
            clusters = random_partition(list(points), k, rng)
        old, extra = centroids, habit == "old-centroid-in-mean"
        means = [centre([points[x] for x in c] + [was] * extra, student) if c else was for c, was in zip(clusters, old)]
        if slip_at == (len(rows), "coordinate"):
            cluster, axis = rng.randrange(k), rng.randrange(len(means[0]))
            means[cluster][axis] += Fraction(student.error(), rng.choice([1, len(clusters[cluster])]))
        centroids = [list(map(student.keep, mean)) for mean in means]
        listed = old if habit == "centroids-before-update" else means
        rows.append({"clusters": clusters, "centroids": [list(map(student.write, point)) for point in listed]})
        if habit in ("stopped-early", "one cluster", "arbitrary partition") or (habit == "random labels" and rows[1:]):
            break
    used = old if habit == "stale-centroids-sse" else centroids
    sse = sum(spread([points[x] for x in cluster], middle, student) for cluster, middle in zip(clusters, used))
    if rng.random() < 0.5 and habit in ("", "slip", "centroids-before-update"):  # lists the confirming pass
        rows.append({"clusters": clusters, "centroids": [list(map(student.write, point)) for point in means]})
    return {"iterations": rows, "sse": student.write(sse / (len(points) if habit == "mean-sse" else 1))}


def centroid(problem: Json, student: Student) -> Json:
    points, rng = points_of(problem), student.rng
    clusters = [[points[label] for label in cluster] for cluster in problem["clusters"]]
    means = [centre(cluster, student) for cluster in clusters]
    if student.habit == "slip":
        n = rng.randrange(len(means))
        means[n][rng.randrange(len(means[n]))] += Fraction(student.error(), rng.choice([1, len(clusters[n])]))
    if student.habit == "one cluster":
        means = [centre(list(points.values()), student)] * len(clusters)
    if student.habit == "arbitrary partition":
        clusters = [[points[x] for x in part] for part in random_partition(list(points), len(clusters), rng)]
        means = [centre(cluster, student) for cluster in clusters]
    if student.habit == "arbitrary centroids":
        means = [[Fraction(rng.randint(0, 12)) for _ in mean] for mean in means]
    sums = [spread(cluster, list(map(student.keep, mean)), student) for cluster, mean in zip(clusters, means)]
    if student.habit == "mean-sse":
        sums = [value / len(cluster) for value, cluster in zip(sums, clusters)]
    return {
        "centroids": [list(map(student.write, mean)) for mean in means],
        "sse_by_cluster": list(map(student.write, sums)),
        "sse": student.write(sum(map(student.keep, sums))),
    }


def dendrogram(problem: Json, student: Student) -> Json:
    labels, habit, rng = problem["labels"], student.habit, student.rng
    linkage = problem["linkage"]
    if habit == "wrong-linkage":
        linkage = rng.choice([name for name in ("single", "complete", "average") if name != linkage])
    clusters = [(label,) for label in labels]
    gap = {(a, b): exact(problem["distances"][i][j]) for i, a in enumerate(clusters) for j, b in enumerate(clusters)}
    slip_at = rng.randrange(len(labels) - 2) if habit == "slip" else None
    merges: list[Json] = []
    cut, height = [], Fraction()
    while len(clusters) > 1:
        if len(clusters) == problem["cut"]["k"]:
            cut = [list(cluster) for cluster in clusters]
        ranked = sorted(combinations(clusters, 2), key=gap.__getitem__, reverse=habit == "merged-farthest")
        a, b = rng.choice(ranked) if habit == "arbitrary merges" else ranked[len(merges) == slip_at]
        height = gap[a, b] + (height if habit == "summed-heights" else 0)
        merges.append({"members": [*a, *b], "height": student.write(height)})
        clusters = [cluster for cluster in clusters if cluster not in (a, b)]
        for c in clusters:
            pair, sizes = (gap[a, c], gap[b, c]), (1, 1) if habit == "average-of-averages" else (len(a), len(b))
            mean = (pair[0] * sizes[0] + pair[1] * sizes[1]) / sum(sizes)
            new = {"single": min(pair), "complete": max(pair), "average": mean}[linkage]
            gap[a + b, c] = gap[c, a + b] = student.keep(new)
        clusters.append(a + b)
    if habit == "one cluster":
        return {"merges": [{"members": labels, "height": max(map(max, problem["distances"]))}], "clusters": [labels]}
    return {"merges": merges, "clusters": cut}


def dbscan(problem: Json, student: Student) -> Json:
    points, habit, rng = points_of(problem), student.habit, student.rng
    labels, eps = list(points), exact(problem["eps"])

    def are_near(p: Point, q: Point) -> bool:
        if habit == "wrong-metric":
            return manhattan(p, q) <= eps
        return squared(p, q) < eps**2 if habit == "eps-boundary" else squared(p, q) <= eps**2

    near = {a: [b for b in labels if b != a and are_near(points[a], points[b])] for a in labels}
    density = {label: len(near[label]) + (habit != "self-count") for label in labels}
    if habit == "slip":
        density[rng.choice(labels)] += student.error()
    if habit in ("one cluster", "all core", "every role", "random labels"):
        return dbscan_guess(labels, problem["min_pts"], student)
    core = [label for label in labels if density[label] >= problem["min_pts"]]
    clusters: list[list[str]] = []
    for start in core:
        if not any(start in cluster for cluster in clusters):
            clusters.append([start])
            for label in clusters[-1]:
                if label in core or habit == "border-chaining":
                    clusters[-1] += [b for b in near[label] if not any(b in cluster for cluster in clusters)]
    if habit == "border-as-noise":
        clusters = [[label for label in cluster if label in core] for cluster in clusters]
    noise = [label for label in labels if not any(label in cluster for cluster in clusters)]
    if habit == "noise-as-border":
        for label in noise:
            closest = min(core, key=lambda other: squared(points[label], points[other]))
            next(cluster for cluster in clusters if closest in cluster).append(label)
        noise = []
    border = [label for label in labels if label not in core and label not in noise]
    clusters += [noise] * (habit == "noise-as-cluster")
    return {"density": density, "core": core, "border": border, "noise": noise, "clusters": clusters}


def dbscan_guess(labels: list[str], min_pts: int, student: Student) -> Json:
    """Each guess is as consistent as it can be, to get the most from follow-through."""
    rng = student.rng
    if student.habit == "every role":
        return {"core": labels, "border": labels, "noise": labels, "clusters": [labels, labels]}
    if student.habit == "random labels":
        core, border, noise = random_partition(labels, 3, rng)
        density = {label: min_pts if label in core else rng.randint(1, min_pts - 1) for label in labels}
        clusters = random_partition(core + border, 2, rng)
        return {"density": density, "core": core, "border": border, "noise": noise, "clusters": clusters}
    density = dict.fromkeys(labels, len(labels)) if student.habit == "one cluster" else {}
    return {"density": density, "core": labels, "border": [], "noise": [], "clusters": [labels]}
