"""A number or a point for each cluster, or for each label."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from grader.algorithms.matching import best_pairing
from grader.answers.base import AnswerType, Replays, Verdict, is_blank, no_replays
from grader.answers.fields import Grid, Question, captioned
from grader.answers.labels import Labels
from grader.answers.numeric import (
    Coordinates,
    Number,
    as_written,
    combined,
    item_replays,
    refuse_if_none_readable,
    split_numbers,
)
from grader.core import limits
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Joined, Message, lines, say
from grader.core.paths import Path
from grader.core.typed_json import Repeated

Item = Number | Coordinates


def _numbers_in(values: Iterable[Any]) -> Iterator[Decimal]:
    for value in values:
        yield from value if isinstance(value, tuple) else (value,)


def _fit(verdict: Verdict[Any]) -> int:
    return 2 * verdict.right + len(verdict.shorts)


@dataclass(frozen=True)
class PerCluster(AnswerType[list[Any]]):
    """A number or point for each cluster, in any order."""

    tabular = True

    item: Item
    count: int

    @property
    def hint(self) -> Message:
        return say("answers.hint_per_cluster", count=self.count, item=self.item.hint)

    @property
    def rounds(self) -> bool:
        return self.item.rounds

    def parse(self, raw: Any) -> list[Any] | None:
        dimensions = len(self.item.axes) if isinstance(self.item, Coordinates) else 1
        items = self._items(raw, dimensions)
        if not items:
            return None
        if len(items) > self.count:
            items = [item for item in items if not is_blank(item)]
        bare = dimensions > 1 and any(isinstance(item, Decimal | int | float) for item in items)
        if len(items) > self.count or bare:
            raise Unreadable(say("answers.item_count", found=excerpt(raw), count=self.count, item=self.item.hint))
        values = [self.item.read_box(item) for item in (*items, *[None] * (self.count - len(items)))]
        refuse_if_none_readable(_numbers_in(values))
        return values

    def _items(self, raw: Any, dimensions: int) -> list[Any]:
        if isinstance(raw, dict):
            return [raw] if self.count == 1 and len(raw) == dimensions > 1 else list(raw.values())
        if isinstance(raw, str):
            points = re.findall(r"[(\[][^()\[\]]*[)\]]", raw)
            if self.count == 1 or dimensions > 1:
                return points if len(points) > 1 and self.count > 1 else [raw]
            return points if len(points) == self.count and "sqrt" not in raw else split_numbers(raw, self.count)
        if not isinstance(raw, list):
            return [raw]
        lone_point = self.count == 1 and len(raw) > 1 and not any(isinstance(item, list) for item in raw)
        return [raw] if lone_point and dimensions > 1 else raw

    def compare(
        self, given: list[Any], expected: list[Any], replays: Replays[list[Any]] = no_replays
    ) -> Verdict[list[Any]]:
        def pair(index: int, value: Any) -> Verdict[Any]:
            return self.item.compare(value, expected[index], item_replays(replays, index))

        boxes = list(range(self.count))  # the student's box for each expected value
        verdicts = [pair(index, value) for index, value in enumerate(given)]
        if sum(verdict.errors for verdict in verdicts) > 1:  # another order would show as two errors at least
            table = [
                [verdicts[n] if n == index else pair(index, value) for n, value in enumerate(given)]
                for index in range(self.count)
            ]
            order = best_pairing([[_fit(verdict) for verdict in row] for row in table])
            paired = [row[column] for row, column in zip(table, order)]
            if sum(map(_fit, paired)) > sum(map(_fit, verdicts)):
                boxes, verdicts = order, paired
        names = [say("answers.cluster_n", n=box + 1) for box in boxes]
        return combined(list(zip(range(self.count), names, verdicts)), [verdict.carry for verdict in verdicts])

    def dump(self, value: list[Any]) -> object:
        return [self.item.dump(item) for item in value]

    def show(self, value: list[Any]) -> object:
        return _in_lines([self.item.show(item) for item in value], 1 if isinstance(self.item, Coordinates) else 3)

    def grid(self, path: Path) -> Grid:
        return Grid.stack(say("answers.cluster"), [(n + 1, self.item.grid((*path, n))) for n in range(self.count)])

    def questions(self, value: list[Any], replays: Replays[list[Any]] = no_replays) -> list[Question]:
        return [
            question
            for n, item in enumerate(value)
            for question in captioned(
                say("answers.cluster_n", n=n + 1), self.item.questions(item, item_replays(replays, n))
            )
        ]


@dataclass(frozen=True)
class PerLabel(AnswerType[dict[str, Any]]):
    """A number or point for each label. Only the labels of the expected value are judged."""

    tabular = True

    item: Item
    labels: Labels
    stub: object = ""

    @property
    def hint(self) -> Message:
        return say("answers.hint_per_label", item=self.item.hint)

    @property
    def rounds(self) -> bool:
        return self.item.rounds

    def parse(self, raw: Any) -> dict[str, Any] | None:
        found: dict[str, Any] = {}
        strangers: list[Unreadable] = []
        for typed, item in self._pairs(raw):
            if is_blank(item) or item == []:
                continue
            value = self.item.read_box(item)
            label = (
                self.labels.find(typed)
                or self.labels.find(typed.removeprefix(f"{self.stub}").lstrip(" ="))
                or self.labels.at(typed)
            )
            if label is None:
                example = list(self.labels.names[:3])
                strangers.append(Unreadable(say("answers.unknown_label", found=excerpt(typed), example=example)))
            elif found.setdefault(label, value) != value:
                found[label] = self.item.read_box(Repeated(label))
        unanswered = [label for label in self.labels.names if label not in found]
        if len(strangers) == len(unanswered) == 1:  # a mistyped label
            found[unanswered[0]] = self.item.read_box(strangers[0])
        elif strangers:
            raise strangers[0]
        refuse_if_none_readable(_numbers_in(found.values()))
        return {label: found[label] for label in self.labels.names if label in found} or None

    def _pairs(self, raw: Any) -> Sequence[tuple[str, object]]:
        names = self.labels.names
        if isinstance(raw, str) and len(raw) < limits.POINTS * limits.LABEL_LENGTH:
            pieces = [
                re.split("[:=]", piece, maxsplit=1)
                for piece in re.split(r"[;\n]|,\s|,(?=[^\W\d])", raw.strip(" ;,.\n"))
            ]
            if all(len(piece) == 2 for piece in pieces):
                return [(label, value) for label, value in pieces]
            raw = split_numbers(raw, len(names))
        if isinstance(raw, dict):
            return list(raw.items())
        if isinstance(raw, list) and len(raw) in (0, len(names)):
            return list(zip(names, raw))
        raise Unreadable(say("answers.needs_labels", found=excerpt(raw), label=names[0]))

    def compare(
        self, given: dict[str, Any], expected: dict[str, Any], replays: Replays[dict[str, Any]] = no_replays
    ) -> Verdict[dict[str, Any]]:
        item: AnswerType[Any] = self.item
        blank = self.item.read_box(None)
        parts = [
            (label, self._name(label), item.compare(given.get(label, blank), value, item_replays(replays, label)))
            for label, value in expected.items()
        ]
        verdict = combined(parts, {label: each.carry for label, _, each in parts})
        if verdict.errors and not self.rounds:
            share = _beyond_chance(verdict, list(expected.values()))
            cancels = share < Decimal(verdict.right) / len(expected)
            return replace(verdict, share_right=share, remarks=(say("answers.counts_cancel"),) * cancels)
        return verdict

    def _name(self, label: str) -> object:
        return Joined(" = ", [self.stub, label]) if self.stub and isinstance(self.item, Number) else label

    def dump(self, value: dict[str, Any]) -> object:
        return {label: self.item.dump(item) for label, item in value.items()}

    def show(self, value: dict[str, Any]) -> object:
        per_line = 3 if isinstance(self.item, Coordinates) else 12 if self.item == Number(0, whole=True) else 6
        return _in_lines([Joined(":\u00a0", [label, _plain(item)]) for label, item in value.items()], per_line)

    def grid(self, path: Path) -> Grid:
        grids = [(label, self.item.grid((*path, label))) for label in self.labels.names]
        if len(grids[0][1].heads) > 1:
            return Grid.stack(self.stub, grids)
        heads = [self._name(label) for label, _ in grids]
        return Grid.abreast([replace(grid, heads=(head,)) for head, (_, grid) in zip(heads, grids)])

    def questions(self, value: dict[str, Any], replays: Replays[dict[str, Any]] = no_replays) -> list[Question]:
        return [
            question
            for label, item in value.items()
            for question in captioned(self._name(label), self.item.questions(item, item_replays(replays, label)))
        ]


def _beyond_chance(verdict: Verdict[Any], counts: Sequence[Decimal]) -> Decimal:
    """Writing the commonest count everywhere gets some right, so up to that many, a wrong count cancels a right one."""
    wrong = len(verdict.misses) - verdict.gaps
    chance = min(max(Counter(counts).values()), wrong)
    return Decimal(max(verdict.right - chance, 0)) / len(counts)


def _in_lines(items: Sequence[object], per_line: int) -> Joined:
    return lines([Joined(";  ", items[start : start + per_line]) for start in range(0, len(items), per_line)])


def _plain(item: Any) -> object:
    return tuple(map(as_written, item)) if isinstance(item, tuple) else as_written(item)
