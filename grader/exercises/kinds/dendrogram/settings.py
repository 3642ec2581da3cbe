"""Drawing dendrogram problems."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Any

from pydantic import model_validator

from grader.algorithms.linkage import Agglomeration, Linkage
from grader.core.blocks import Join
from grader.core.messages import say
from grader.core.models import invalid
from grader.exercises.drawing import grid_points
from grader.exercises.hierarchy import HierarchySettings
from grader.exercises.kinds.dendrogram.givens import GEOMETRIC
from grader.exercises.kinds.dendrogram.problem import Dendrogram

_TRIES = 3000
_SMALL_TREE = 7  # objects
_READABLE_SHARE = Decimal("0.04")  # of the axis, between a drawn tree's heights and its cut


class DendrogramSettings(HierarchySettings):
    linkage: Linkage = "average"
    update: bool = False
    read_tree: bool = False

    @model_validator(mode="after")
    def _check(self) -> "DendrogramSettings":
        if self.linkage in GEOMETRIC and (self.data == "similarities" or self.metric != "euclidean"):
            raise invalid("linkage", say("dendrogram.needs_euclidean", linkage=self.linkage))
        return self

    @property
    def margin(self) -> Decimal:
        copied = self.linkage in ("single", "complete") and self.data == "similarities"  # so nothing is rounded
        return Decimal("0.01") if copied else super().margin

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        for _ in range(_TRIES):
            found = grid_points(self.points, self.dimensions, self.span, rng)
            data: dict[str, Any] = self.as_data(found) | {"linkage": self.linkage}
            heights = self._clear_heights(Dendrogram(kind="dendrogram", **data))
            if not heights:
                continue
            margin = max(map(abs, heights)) * _READABLE_SHARE if self.read_tree else self.margin
            cut = self.draw_cut(heights, margin, rng)
            if cut is None:
                continue
            k = cut.get("cut", {}).get("k")
            if not (self.read_tree and k) or abs(heights[1 - k] - heights[-k]) >= 2 * margin:
                yield data | cut | {"update": self.update, "read_tree": self.read_tree}

    def _clear_heights(self, problem: Dendrogram) -> list[Decimal]:
        """The heights, if every merge beats its runner-up clearly, and the tree takes work."""
        state = Agglomeration(problem.matrix, self.linkage)
        while len(state.clusters) > 1:
            best, *tied = state.closest()
            if tied or any(other.height - best.height < self.margin for other in state.closest(1)):
                return []
            state.merge(best.left, best.right)
        return [] if self._can_be_read_off(state.joins) else [problem.shown(join.height) for join in state.joins]

    def _can_be_read_off(self, joins: Sequence[Join]) -> bool:
        """A small tree has few merges that take work. One that joins two objects is just an entry of the matrix."""
        later = joins[len(joins) // 2 :]
        return self.points <= _SMALL_TREE and any(len(join.members) == 2 for join in later)
