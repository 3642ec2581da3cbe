"""Students of `dbscan`, on points, by the default conventions."""

from itertools import combinations

from benchmarks.students import ways
from benchmarks.students.base import Cohort, Json, Student
from benchmarks.students.data import (
    Points,
    exact,
    joined,
    labels_of,
    manhattan,
    points_of,
    random_partition,
    squared,
)
from benchmarks.students.ways import Group, Partition

Neighbours = dict[str, Group]


def neighbours_of(points: Points, eps: float, student: Student) -> Neighbours:
    """A wrong distance can only misjudge its own pair, so that stands for all of those slips."""
    student.begin("density")
    reach = exact(eps)
    near: Neighbours = {label: [] for label in points}
    for a, b in combinations(points, 2):
        if student.habit == "wrong-metric":
            are_near = manhattan(points[a], points[b]) <= reach
        elif student.habit == "eps-boundary":
            are_near = squared(points[a], points[b]) < reach**2
        else:
            are_near = squared(points[a], points[b]) <= reach**2
        if student.verdict(f"{a} near {b}", are_near):
            near[a].append(b)
            near[b].append(a)
    return near


def grow(core: Group, near: Neighbours, student: Student) -> Partition:
    if student.habit == "cluster-per-core":
        return [[label, *near[label]] for label in core]
    clusters: Partition = []
    placed: set[str] = set()
    for start in core:
        if start in placed:
            continue
        cluster = [start]
        placed.add(start)
        for label in cluster:
            if label in core or student.habit == "border-chaining":
                cluster += [other for other in near[label] if other not in placed]
                placed.update(cluster)
        clusters.append(cluster)
    return clusters


def _clusters(points: Points, core: Group, border: Group, grown: Partition) -> Partition:
    """A border point that no core point reaches joins the nearest."""
    clusters = [[label for label in cluster if label in core or label in border] for cluster in grown]
    for label in border:
        is_placed = any(label in cluster for cluster in clusters)
        if core and not is_placed:
            closest = min(core, key=lambda other: squared(points[label], points[other]))
            next(cluster for cluster in clusters if closest in cluster).append(label)
    return clusters


def solve(problem: Json, student: Student) -> Json:
    points, habit = points_of(problem), student.habit
    labels = list(points)
    near = neighbours_of(points, problem["eps"], student)
    itself = problem["counts_self"] != (habit == "self-count")
    density = {label: student.slip(f"count of {label}", len(near[label]) + itself, ways.of_count) for label in labels}
    student.begin("core")
    needed = problem["min_pts"] + (habit == "more-than-min-pts")
    core = student.group("core points", [label for label in labels if density[label] >= needed], labels)
    grown = grow(core, near, student)
    student.begin("border")
    others = [label for label in labels if label not in core]
    reached = [label for label in others if any(label in cluster for cluster in grown)]
    believed = {"border-as-noise": [], "noise-as-border": others}.get(habit, reached)
    border = student.group("border points", believed, others)
    noise = [label for label in others if label not in border]
    clusters = _clusters(points, core, border, grown) + ([noise] if habit == "noise-as-cluster" else [])
    answer: Json = {"density": density}
    for key, group in (("core", core), ("border", border), ("noise", noise)):
        student.begin(key)
        answer[key] = student.group("labels copied", group, labels)
    student.begin("clusters")
    return answer | {"clusters": student.partition("clusters copied", clusters, labels)}


def one_cluster(problem: Json, student: Student) -> Json:
    labels = labels_of(problem)
    density = dict.fromkeys(labels, len(labels))
    return {"density": density, "core": labels, "border": [], "noise": [], "clusters": [labels]}


def all_core(problem: Json, student: Student) -> Json:
    return one_cluster(problem, student) | {"density": {}}


def all_noise(problem: Json, student: Student) -> Json:
    labels = labels_of(problem)
    return {"density": dict.fromkeys(labels, 1), "core": [], "border": [], "noise": labels, "clusters": []}


def every_role(problem: Json, student: Student) -> Json:
    labels = labels_of(problem)
    return {"core": labels, "border": labels, "noise": labels, "clusters": [labels, labels]}


def random_labels(problem: Json, student: Student) -> Json:
    """As consistent as it can be, to get the most from follow-through."""
    labels, needed, rng = labels_of(problem), problem["min_pts"], student.rng
    core, border, noise = random_partition(labels, 3, rng)
    density = {label: needed if label in core else rng.randint(1, needed - 1) for label in labels}
    clusters = random_partition(core + border, 2, rng)
    return {"density": density, "core": core, "border": border, "noise": noise, "clusters": clusters}


def by_eye(problem: Json, student: Student) -> Json:
    """Points that touch make a clump, and a clump of one or two is noise."""
    near = neighbours_of(points_of(problem), problem["eps"], student)
    clumps = [[label] for label in near]
    for label, others in near.items():
        for other in others:
            clumps = joined(clumps, label, other)
    noise = [label for clump in clumps if len(clump) <= 2 for label in clump]
    return {"noise": noise, "clusters": [clump for clump in clumps if len(clump) > 2]}


def by_perfect_eye(problem: Json, student: Student) -> Json:
    answer = solve(problem, student)
    return {"noise": answer["noise"], "clusters": answer["clusters"]}


COHORT = Cohort(
    solve,
    misconceptions=(
        "self-count",
        "eps-boundary",
        "wrong-metric",
        "more-than-min-pts",
        "border-as-noise",
        "noise-as-border",
        "border-chaining",
        "noise-as-cluster",
        "cluster-per-core",
    ),
    guesses={
        "one cluster": one_cluster,
        "all core": all_core,
        "all noise": all_noise,
        "every role": every_role,
        "random labels": random_labels,
    },
    shortcuts={"clumps by eye": by_eye, "the right clusters and noise, and nothing else": by_perfect_eye},
)
