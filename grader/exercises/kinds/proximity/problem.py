"""What a proximity problem asks."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from grader.answers.labels import Labels
from grader.answers.matrices import MatrixRow
from grader.answers.numeric import Number
from grader.answers.pair import Pair
from grader.answers.shares import Share
from grader.answers.tables import PerLabel
from grader.core.blocks import Block, Table, Text
from grader.core.messages import Message, say
from grader.core.numbers import unit
from grader.exercises import miscopies
from grader.exercises.kinds.proximity import rules, slips
from grader.exercises.kinds.proximity.givens import ProximityGivens
from grader.exercises.kinds.proximity.walk import Walk
from grader.exercises.steps import Misconception, Part, Work

_ENTRY, _LENGTH, _CLOSEST = 2, 1, 1  # weights
_MOST_DOWN = 3  # variables that are listed down the page, as in the other kinds
_MOST_ROOM = 36


class Proximity(ProximityGivens):
    def make_parts(self) -> dict[str, Part]:
        number, parts = Number(self.precision, fractions=False), {}
        entry = number if self.measure in rules.DISTANCES else Share(self.precision, fractions=False)
        if self.measure == "cosine":
            parts["lengths"] = Part(say("proximity.lengths"), PerLabel(number, self.names), _LENGTH * len(self.points))
        matrix = say(f"proximity.matrix_{self.quantity}")
        for key, (label, others) in self.rows.items():
            shape = MatrixRow(entry, Labels(others), matrix=matrix, label=label)
            parts[key] = Part(say("proximity.row", label=label), shape, _ENTRY * len(others))
        if self.has_a_choice_of_pairs:
            parts["closest"] = Part(say(f"proximity.closest_{self.quantity}"), Pair(self.names), _CLOSEST)
        return parts

    def statement(self) -> Sequence[Block]:
        tasks = [say(f"proximity.task_{self.measure}")]
        tasks += [say(f"proximity.task_rows_{self.quantity}")] if self.has_a_choice_of_pairs else []
        return [*map(Text, tasks), self._objects()]

    def _objects(self) -> Block:
        if self.dimensions <= _MOST_DOWN and self.measure not in rules.BINARY:
            return self.data_blocks()
        rows = [[label, *point] for label, point in self.points.items()]
        head = ["", *self.variable_names]
        return Table(head, rows, (2.2, 2.6), least_decimals=self.table_decimals or (0,))

    def conventions(self) -> Sequence[Message]:
        return [say(f"proximity.rule_{self.measure}")]

    def rounding_rule(self) -> Sequence[Message]:
        is_exact = self.measure == "manhattan" and self.data_decimals <= self.precision
        return [] if is_exact else super().rounding_rule()

    def room(self) -> int:
        """Two calculations fit on a line."""
        calculations = sum(len(others) for _, others in self.rows.values())
        calculations += len(self.points) if self.measure == "cosine" else 0
        return min(calculations // 2 + 2, _MOST_ROOM)

    def is_fair(self) -> bool:
        """Its entries differ once they are rounded, so that none can be guessed from another."""
        entries = sorted(rules.Rules(self.measure).entry(p, q) for p, q in combinations(self.points.values(), 2))
        apart = [upper - lower >= 2 * unit(self.precision) for lower, upper in pairwise(entries)]
        closest = apart[:1] if self.measure in rules.DISTANCES else apart[-1:]
        return all(closest) and 3 * sum(apart) >= 2 * len(apart)

    def misconceptions(self) -> Sequence[Misconception]:
        return rules.misconceptions(self.measure)

    def miscopy(self, walk: Work) -> Message | None:
        return miscopies.explanation(self, self.points, walk, slips.suspects(self, walk))

    def work(self, work: Work) -> None:
        Walk(self, work).run()
