"""DBSCAN (Ester and others, 1996): core points that are neighbours form clusters, and border points join them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Literal

from grader.algorithms.geometry import Matrix, Metric, Points, remoteness
from grader.core.numbers import Group, ceiling

Boundary = Literal["inclusive", "strict"]
Neighbours = Mapping[str, Group]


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


def densities(neighbours: Neighbours, *, counts_self: bool = True) -> dict[str, int]:
    return {label: len(near) + counts_self for label, near in neighbours.items()}


def core_points(density: Mapping[str, int | Decimal], min_pts: int) -> Group:
    return frozenset(label for label, count in density.items() if count >= min_pts)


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


def border_points(neighbours: Neighbours, core: Group) -> Group:
    return frozenset(label for label, near in neighbours.items() if label not in core and near & core)


def attach(matrix: Matrix, groups: Sequence[Group], border: Group) -> list[Group]:
    """Each border point joins the group of its nearest core point."""
    core = [label for label in matrix if any(label in group for group in groups)]
    nearest = {label: min(core, key=matrix[label].__getitem__) for label in border if core and label not in core}
    return [group | {label for label, anchor in nearest.items() if anchor in group} for group in groups]


def clusters(matrix: Matrix, neighbours: Neighbours, core: Group, border: Group) -> list[Group]:
    return attach(matrix, components(neighbours, core), border)


def reach(neighbours: Neighbours, cluster: Group, core: Group, border: Group) -> Group:
    """The cluster with every border point that could belong to it."""
    return cluster | {label for label in border - core if neighbours[label] & cluster & core}
