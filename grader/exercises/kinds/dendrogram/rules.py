"""Agglomeration as students misunderstand it, or after a slip in one distance."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from grader.algorithms.geometry import Matrix
from grader.algorithms.linkage import Agglomeration, Linkage
from grader.core.numbers import Group

_NEVER = Decimal("1e30")


@dataclass(frozen=True)
class Rules:
    linkage: Linkage
    farthest: bool = False
    stacked_on: Literal["nothing", "previous", "children"] = "nothing"
    doubtful: tuple[str, str] | None = None  # any distance between the clusters of these two may be anything
    afresh: bool = False  # each distance is worked out from the first matrix, so a wrong one does not spread

    def doubts(self, a: Group, b: Group) -> bool:
        if not self.doubtful:
            return False
        one, other = self.doubtful
        return (one in a and other in b) or (one in b and other in a)

    def settled(self, state: Agglomeration) -> "Rules":
        """Without the doubt, which the run drops too."""
        rules = replace(self, doubtful=None)
        if isinstance(state, _Mistaken):
            state.rules = rules
        return rules

    def start(self, matrix: Matrix) -> Agglomeration:
        return _Mistaken(matrix, self) if self.farthest or self.doubtful else Agglomeration(matrix, self.linkage)


class _Mistaken(Agglomeration):
    def __init__(self, matrix: Matrix, rules: Rules) -> None:
        self.rules = rules
        super().__init__(matrix, rules.linkage)
        self._unspoilt = Agglomeration(matrix, rules.linkage) if rules.afresh else None

    def merge(self, a: Group, b: Group) -> None:
        super().merge(a, b)
        if self._unspoilt:
            self._unspoilt.merge(a, b)
            for other in self.clusters.keys() - {a | b}:
                self.set_gap(a | b, other, self._unspoilt.gaps[a | b][other])

    def priority(self, a: Group, b: Group) -> Decimal:
        if self.rules.doubts(a, b):
            return _NEVER
        return -self.gaps[a][b] if self.rules.farthest else self.gaps[a][b]
