"""DBSCAN (Ester and others, 1996): core points that are neighbours form clusters, and border points join them."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from grader.algorithms.geometry import Matrix, Metric, Points, remoteness
from grader.core.numbers import Group, ceiling

Boundary = Literal["inclusive", "strict"]
Neighbours = Mapping[str, Group]


@dataclass(frozen=True)
class Rules:
    """After the course's conventions come the textbook's defaults; other values of those are misconceptions."""

    min_pts: int
    metric: Metric = "euclidean"
    boundary: Boundary = "inclusive"
    counts_self: bool = True
    border: Literal["near-core", "none", "chained", "near-anything", "all"] = "near-core"
    noise: Literal["apart", "one-cluster", "own-clusters"] = "apart"


def neighbourhoods(matrix: Matrix, eps: Decimal, boundary: Boundary) -> Neighbours:
    """The other points within Eps of each point."""
    limit = ceiling(eps) if boundary == "inclusive" else -ceiling(-eps)
    return {a: frozenset(b for b, gap in row.items() if gap <= limit and b != a) for a, row in matrix.items()}


def remoteness_matrix(points: Points, eps: Decimal, metric: Metric) -> tuple[Matrix, Decimal]:
    """Distances and Eps on a scale that needs no roots."""
    matrix: dict[str, dict[str, Decimal]] = {}
    for a, p in points.items():
        matrix[a] = {b: matrix[b][a] if b in matrix else remoteness(p, q, metric) for b, q in points.items()}
    return matrix, eps * eps if metric == "euclidean" else eps


def densities(neighbours: Neighbours, rules: Rules) -> dict[str, int]:
    return {label: len(near) + rules.counts_self for label, near in neighbours.items()}


def core_points(density: Mapping[str, int | Decimal], rules: Rules) -> Group:
    return frozenset(label for label, count in density.items() if count >= rules.min_pts)


def components(neighbours: Neighbours, among: Group) -> list[Group]:
    """The connected groups of the given points, in reading order."""
    groups, left = [], set(among)
    for start in neighbours:
        if start in left:
            left.remove(start)
            group = [start]
            for label in group:
                group += neighbours[label] & left
                left -= neighbours[label]
            groups.append(frozenset(group))
    return groups


def _chains(neighbours: Neighbours, core: Group) -> list[Group]:
    return [group for group in components(neighbours, frozenset(neighbours)) if group & core]


def border_points(neighbours: Neighbours, core: Group, rules: Rules) -> Group:
    others = frozenset(neighbours) - core
    match rules.border:
        case "near-core":
            return frozenset(label for label in others if neighbours[label] & core)
        case "none":
            return frozenset()
        case "chained":
            return others & frozenset().union(*_chains(neighbours, core))
        case "near-anything":
            return frozenset(label for label in others if neighbours[label])
        case "all":
            return others


def clusters(matrix: Matrix, neighbours: Neighbours, core: Group, border: Group, rules: Rules) -> list[Group]:
    """Each border point joins the cluster of its nearest core point."""
    if rules.border == "chained":
        return _chains(neighbours, core)
    ordered = [label for label in neighbours if label in core]
    nearest = {label: min(ordered, key=matrix[label].__getitem__) for label in border - core if ordered}
    found = [group | {b for b, c in nearest.items() if c in group} for group in components(neighbours, core)]
    noise = [label for label in neighbours if label not in core and label not in border]
    if rules.noise == "own-clusters":
        return found + [frozenset([label]) for label in noise]
    return [*found, frozenset(noise)] if rules.noise == "one-cluster" and noise else found


def reach(neighbours: Neighbours, cluster: Group, core: Group, border: Group) -> Group:
    """The cluster with every border point that could belong to it."""
    return cluster | {label for label in border - core if neighbours[label] & cluster & core}
