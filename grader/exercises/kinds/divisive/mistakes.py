"""The splits that students make in place of DIANA's: by a wrong rule, or after one slip."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import Literal

from grader.algorithms import diana
from grader.algorithms.diana import Round
from grader.algorithms.geometry import Matrix, with_distance
from grader.core.numbers import Group

Sides = frozenset[Group]
Misreading = tuple[str, str, Decimal]  # a pair, and what its distance is taken for


@dataclass(frozen=True)
class Rules:
    """The defaults are DIANA's; other values are mistakes."""

    splinter: Literal["grows", "lone", "nearer-end"] = "grows"
    height: Literal["diameter", "gap"] = "diameter"
    misread: Misreading | None = None

    def parts(self, matrix: Matrix, cluster: Group, rounds: list[Round]) -> tuple[Group, Group]:
        if self.splinter == "nearer-end":
            return by_nearer_end(matrix, cluster)
        return diana.parts(cluster, rounds[:1] if self.splinter == "lone" else rounds)

    def height_of(self, matrix: Matrix, one: Group, other: Group) -> Decimal:
        if self.height == "gap":
            return min(matrix[a][b] for a in one for b in other)
        return diana.diameter(matrix, one | other)


def by_nearer_end(matrix: Matrix, cluster: Group) -> tuple[Group, Group]:
    """Each object goes with the nearer end of the largest distance."""
    a, b = max(combinations(sorted(cluster), 2), key=lambda pair: matrix[pair[0]][pair[1]])
    with_a = frozenset(label for label in cluster if matrix[label][a] <= matrix[label][b]) - {b}
    return with_a, cluster - with_a


def after_a_wrong_decision(matrix: Matrix, cluster: Group) -> Iterator[Sides]:
    """The splinter group stops growing too soon, or one wrong object joins it and the rest goes by the rule."""
    moves = [each.moved for each in diana.splinter(matrix, cluster) if each.moved]
    for count in range(len(moves) + 1):
        so_far = moves[:count]
        yield frozenset([frozenset(so_far), cluster.difference(so_far)])
        for label in cluster.difference(so_far):
            yield frozenset(diana.parts(cluster, diana.splinter(matrix, cluster, forced=[*so_far, label])))


def _misreadings(gap: Decimal) -> set[Decimal]:
    """A little off, with its point moved, or with two digits swapped."""
    tenths = f"{gap * 10:.0f}".zfill(2)
    swapped = {Decimal(tenths[:n] + tenths[n + 1] + tenths[n] + tenths[n + 2 :]) / 10 for n in range(len(tenths) - 1)}
    return {gap - 1, gap + 1, gap / 10, gap * 10, *swapped}


def after_a_wrong_distance(
    matrix: Matrix, cluster: Group, taken_as: Iterable[Decimal] = ()
) -> Iterator[tuple[Sides, Misreading]]:
    """One distance is misread, or taken for one of these values."""
    for a, b in combinations(sorted(cluster), 2):
        for wrong in sorted({*taken_as, *_misreadings(matrix[a][b])}):
            rounds = diana.splinter(with_distance(matrix, a, b, wrong), cluster)
            yield frozenset(diana.parts(cluster, rounds)), (a, b, wrong)
