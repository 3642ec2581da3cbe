"""DBSCAN under a course's conventions, and as students misunderstand it."""

from dataclasses import dataclass
from typing import Literal

from grader.algorithms import dbscan
from grader.algorithms.dbscan import Boundary, Neighbours
from grader.algorithms.geometry import Matrix, Metric
from grader.core.numbers import Group


@dataclass(frozen=True)
class Rules:
    """After the course's conventions come the textbook's defaults; other values of those are mistakes."""

    min_pts: int
    metric: Metric
    boundary: Boundary
    counts_self: bool
    border: Literal["near-core", "none", "chained", "near-anything", "all"] = "near-core"
    noise: Literal["apart", "one-cluster", "own-clusters"] = "apart"
    around_each_core: Literal["no", "neighbours", "nearest"] = "no"
    misjudged: tuple[str, str] | None = None  # a pair taken for neighbours when it is not, or the other way round

    def as_judged(self, neighbours: Neighbours) -> Neighbours:
        if not self.misjudged:
            return neighbours
        a, b = self.misjudged
        return {**neighbours, a: neighbours[a] ^ {b}, b: neighbours[b] ^ {a}}

    def border_points(self, neighbours: Neighbours, core: Group) -> Group:
        others = frozenset(neighbours) - core
        match self.border:
            case "near-core":
                return dbscan.border_points(neighbours, core)
            case "none":
                return frozenset()
            case "chained":
                return others & frozenset().union(*_chains(neighbours, core))
            case "near-anything":
                return frozenset(label for label in others if neighbours[label])
            case "all":
                return others

    def clusters(self, matrix: Matrix, neighbours: Neighbours, core: Group, border: Group) -> list[Group]:
        if self.border == "chained":
            return _chains(neighbours, core)
        if self.around_each_core == "neighbours":
            return [neighbours[label] | {label} for label in neighbours if label in core]
        if self.around_each_core == "nearest":
            return dbscan.attach(matrix, [frozenset([label]) for label in neighbours if label in core], border)
        found = dbscan.clusters(matrix, neighbours, core, border)
        noise = [label for label in neighbours if label not in core and label not in border]
        if self.noise == "own-clusters":
            return found + [frozenset([label]) for label in noise]
        return [*found, frozenset(noise)] if self.noise == "one-cluster" and noise else found


def _chains(neighbours: Neighbours, core: Group) -> list[Group]:
    return [group for group in dbscan.components(neighbours, frozenset(neighbours)) if group & core]
