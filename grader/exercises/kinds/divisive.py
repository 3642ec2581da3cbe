"""Divisive clustering by DIANA: each split with its height, the dendrogram and its cut."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from random import Random
from typing import Any, Literal, cast

from grader.algorithms import diana
from grader.algorithms.diana import Round, Rules
from grader.answers.base import Verdict
from grader.answers.groups import Partition
from grader.answers.numeric import Number
from grader.answers.tables import Record, Rows
from grader.core.blocks import Block, Join, Line, Table, Text
from grader.core.messages import Message, abridged, say
from grader.core.models import invalid
from grader.core.numbers import EXACT, Group, hand_arithmetics, least
from grader.exercises.givens import DETAILED
from grader.exercises.hierarchy import ROWS_WEIGHT, Hierarchy, HierarchySettings
from grader.exercises.problem import Kind
from grader.exercises.steps import Misconception, Part, Step, Work

Split = dict[str, Any]
_TRIES = 6000


def _parent(split: object) -> Group:
    return frozenset().union(*split["parts"] or []) if isinstance(split, dict) else frozenset()


class Divisive(Hierarchy):
    def check(self) -> None:
        super().check()
        if self.similarities:
            raise invalid("similarities", say("divisive.needs_distances"))

    def splits(self) -> Iterator[tuple[Decimal, Group, list[Round]]]:
        """The right splits, top down: each one's height, cluster and rounds."""
        waiting = {frozenset(self.matrix): diana.diameter(self.matrix, frozenset(self.matrix))}
        while waiting:
            cluster = max(waiting, key=waiting.__getitem__)
            rounds = diana.splinter(self.matrix, cluster, Rules())
            yield waiting.pop(cluster), cluster, rounds
            waiting |= {
                part: diana.diameter(self.matrix, part) for part in diana.parts(cluster, rounds) if len(part) > 1
            }

    def key_joins(self) -> Sequence[Join]:
        return [Join(*diana.parts(cluster, rounds), height=height) for height, cluster, rounds in self.splits()][::-1]

    def make_parts(self) -> dict[str, Part]:
        parts, height = Partition(self.names, 2), Number(self.precision, fractions=False)
        split = Record({"parts": (say("divisive.parts"), parts), "height": (say("hierarchy.height"), height)})
        rows = Rows(split, len(self.matrix) - 1, say("divisive.split"))
        return {"splits": Part(say("divisive.splits"), rows, ROWS_WEIGHT), **self.cut_part()}

    def statement(self) -> Sequence[Block]:
        return [Text(say("divisive.task")), *self.cut_task(), *map(Line, self.cut_line()), *self.given_blocks()]

    def axes(self) -> Sequence[Block]:
        return [self.tree([])]

    def conventions(self) -> Sequence[Message]:
        return [*self.metric_rules(), say("divisive.rule"), *self.cut_rules()]

    def misconceptions(self) -> Sequence[Misconception]:
        return [
            Misconception("lone-splinter", say("divisive.lone-splinter"), {"splinter_grows": False}),
            Misconception("gap-as-height", say("divisive.gap-as-height"), {"height": "gap"}),
        ]

    def work(self, work: Work) -> None:
        record = cast(Rows, self.parts["splits"].shape).record
        given = enumerate(work.rows("splits", lambda rows: list(map(record.read, rows[: len(self.matrix) + 1]))))
        pending = {index: row for index, row in given if row is not None}
        diameter = cache(partial(diana.diameter, self.matrix))
        waiting, tree = [frozenset(self.matrix)], list[Join]()
        while waiting:
            widest = [waiting[index] for index in least([-diameter(cluster) for cluster in waiting])]
            index = next((n for n, row in pending.items() if _parent(row) in widest), None)
            cluster = work.choose(widest) if index is None else _parent(pending[index])
            if index is None and work.following:  # a garbled row stands for this split, unless it was skipped
                full = len(pending) >= sum(len(each) - 1 for each in waiting)
                index = next((n for n, row in pending.items() if full or not _parent(row)), None)
            step = self._split_step(
                work, record, cluster, diameter(cluster), None if index is None else pending[index], tree
            )
            step.row, step.tie = cluster if index is None else index, step.tie or len(widest) > 1
            overtaken = index is not None and any(n < index and _parent(row) in waiting for n, row in pending.items())
            if overtaken and work.following and not any(done.fault for done in work.steps):
                step.fault = say("divisive.wrong_order")
            pending = {n: row for n, row in pending.items() if n != index}
            split = work.take(step)
            usable = _parent(split) == cluster and sum(map(len, split["parts"])) == len(cluster)
            parts = [part for part in split["parts"] if part]
            left, right = parts if usable and len(parts) == 2 else step.value["parts"]
            tree.insert(0, Join(left, right, split["height"]))
            waiting = [each for each in (*waiting, left, right) if each != cluster and len(each) > 1]
        written = [step.given for step in work.steps]
        if work.following and any(row not in written for row in pending.values()):
            work.steps[-1].fault = say("divisive.extra_row")
        self.cut_step(work, tree, list(work.steps))

    def _split_step(
        self, work: Work, record: Record, cluster: Group, diameter: Decimal, given: Any, tree: list[Join]
    ) -> Step[Split]:
        rules = work.under(Rules())
        written = given["parts"] or [] if isinstance(given, dict) else []

        def split(rounds: list[Round]) -> Split:
            parts = diana.parts(cluster, rounds)
            return {
                "parts": list(parts),
                "height": diameter if rules.height == "diameter" else diana.gap(self.matrix, *parts),
            }

        def favouring(part: Group) -> Callable[[Sequence[str]], str]:
            return lambda tied: next((label for label in tied if label in part), tied[0])

        def judge(step: Step[Split], given: Split) -> Verdict[Split]:
            verdict = step.compare(given)
            if verdict.errors and len(cluster) <= DETAILED:  # the other side of a tie, exact or made by rounding
                for way in (EXACT, *hand_arithmetics(self.precision)):
                    for part in written[:2]:
                        rounds = diana.splinter(self.matrix, cluster, rules, favouring(part), way)
                        verdict = min(verdict, record.compare(given, split(rounds)), key=lambda v: v.errors)
            return replace(verdict, right=0) if verdict.errors and len(cluster) == 2 and not work.following else verdict

        rounds = diana.splinter(self.matrix, cluster, rules, work.choose)
        value, position = split(rounds), len(tree)
        return Step(
            ("splits", position),
            say("divisive.step_split", n=position + 1),
            record,
            value,
            given,
            needs=list(work.steps),
            judge=judge,
            tie=any(each.tie for each in rounds),
            working=lambda: self._working(position, cluster, rounds, value, tree),
        )

    def _working(
        self, position: int, cluster: Group, rounds: list[Round], value: Split, tree: list[Join]
    ) -> list[Block]:
        blocks: list[Block] = [] if position else [Text(say("divisive.how"))]
        blocks += [self.matrix_table()] if not position and self.points and len(cluster) <= DETAILED else []
        if len(self.matrix) <= DETAILED or position < 5:
            a, b = map(abridged, value["parts"])
            if 2 < len(cluster) <= DETAILED:
                labels = list(rounds[0].scores)
                rows = [[n + 1, *(each.scores.get(x) for x in labels), each.moved] for n, each in enumerate(rounds)]
                marked = [(n, labels.index(each.moved) + 1) for n, each in enumerate(rounds) if each.moved]
                blocks.append(Table([say("divisive.round"), *labels, say("divisive.leaves")], rows, (3.6,), marked))
            blocks.append(Line(say("divisive.parted", a=a, b=b, height=value["height"])))
            blocks += [Text(say("hierarchy.tie"))] if any(each.tie for each in rounds) else []
        return [*blocks, self.tree(tree)] if position == len(self.matrix) - 2 and not self.cut else blocks


class DivisiveSettings(HierarchySettings):
    data: Literal["distances", "points"] = "distances"

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        for _ in range(_TRIES):
            data = self.draw_data(rng)
            splits = list(Divisive(kind="divisive", **data).splits())
            cut = self.draw_cut([height for height, *_ in reversed(splits)], self.margin, rng)
            # Even splits, largest first, give everyone the same work. Large trees can only promise that of the first.
            sizes = [(len(cluster), len(rounds)) for _, cluster, rounds in splits[: None if self.points < 8 else 1]]
            even = sizes == sorted(sizes, reverse=True) and all(size < 4 or n == size // 2 + 1 for size, n in sizes)
            if cut is not None and even and all(self._is_clear(rounds) for *_, rounds in splits):
                yield data | cut

    def _is_clear(self, rounds: list[Round]) -> bool:
        for number, each in enumerate(rounds if len(rounds[0].scores) > 2 else []):
            best, second, *_ = sorted(each.scores.values(), reverse=True)
            if (each.moved and best - second < self.margin) or (number and abs(best) < self.margin):
                return False
        return True


KIND = Kind(
    "divisive", Divisive, DivisiveSettings, easy={"points": 4, "cut": "none"}, hard={"points": 8, "cut": "height"}
)
