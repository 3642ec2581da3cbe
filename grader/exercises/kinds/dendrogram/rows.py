"""Deciding which of the student's rows answers each merge. Rows are matched by their members, not their position."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from grader.algorithms.linkage import Agglomeration
from grader.core.blocks import Join
from grader.core.errors import Unreadable
from grader.core.messages import Message, say
from grader.core.numbers import Group
from grader.exercises.steps import Work

_STRAY_ROWS = 2  # more would let a student list every cluster that comes to mind


@dataclass(frozen=True, eq=False)
class Row:
    index: int
    given: dict[str, Any] | Unreadable

    @property
    def members(self) -> Group:
        return frozenset() if isinstance(self.given, Unreadable) else self.given["members"] or frozenset()


@dataclass(frozen=True)
class Pick:
    expected: Join
    row: Row | None = None
    fault: Message | None = None
    overtook: Row | None = None  # the row written before this one, which has yet to be placed


class Pending:
    """The rows that have not been matched to a merge yet."""

    def __init__(self, given: Sequence[Any], merges: int, work: Work, hints: Sequence[Group]) -> None:
        distinct = [Row(n, value) for n, value in enumerate(given) if value is not None and value not in given[:n]]
        self.rows = [row for row in distinct if len(row.members) != 1][: merges + _STRAY_ROWS]
        self.work, self.hints, self.out_of_order = work, hints, False

    def pick(self, state: Agglomeration, is_legal: Callable[[Join], bool]) -> Pick:
        """The next merge and its row. `is_legal` also allows what honest rounding makes a tie."""
        best = {join.members: join for join in state.closest()}
        first = self.rows[0] if self.rows else None
        pair = first and state.pair_for(first.members)
        found = [row for row in self.rows if row.members in best]
        if first and pair and is_legal(pair):
            row = self.work.choose(found) if first in found else first
            return self._take(Pick(best.get(row.members, pair), row))
        if not first or not self.work.following:
            return self._take(Pick(best[found[0].members], found[0])) if found else Pick(self._likeliest(best))
        spare = len(self.rows) - (len(state.clusters) - 1)
        if spare > 0 and found:
            self.rows.remove(first)
            return self._take(Pick(best[found[0].members], found[0], say("dendrogram.extra_row")))
        runner_up = pair in state.closest(1)
        if found and (self.out_of_order or not runner_up):
            return self._take(Pick(best[found[0].members], found[0], overtook=first))
        expected = self._likeliest(best)
        if (
            spare < 0
            and not found
            and first.members
            and self._fits(expected.members, [row.members for row in self.rows])
        ):
            return Pick(expected)  # a skipped row
        self.out_of_order |= bool(found)
        if not pair and first.members < expected.members and len(expected.members - first.members) == 1:
            self._restore(first, expected.members)
        return self._take(Pick(expected, first, say("dendrogram.not_closest") if pair else None))

    def _restore(self, slip: Row, members: Group) -> None:
        """A label that one row forgot is missing from the rows built on it too, and costs only there."""
        for n, row in enumerate(self.rows):
            if isinstance(row.given, dict) and row.members > slip.members:
                self.rows[n] = Row(row.index, row.given | {"members": row.members | members})

    def _take(self, pick: Pick) -> Pick:
        self.rows = [row for row in self.rows if row is not pick.row]
        return pick

    @staticmethod
    def _fits(members: Group, clusters: Sequence[Group]) -> bool:
        return all(members <= cluster or members >= cluster or members.isdisjoint(cluster) for cluster in clusters)

    def _likeliest(self, best: dict[Group, Join]) -> Join:
        """Among tied merges that the student did not write, one that suits what they did write."""
        written = [*(row.members for row in self.rows), *self.hints]
        inside = [members for members in best if any(members <= cluster for cluster in self.hints)]
        return best[self.work.choose([m for m in inside or best if self._fits(m, written)] or list(best))]
