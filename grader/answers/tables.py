"""Answers made of other answers: a value per cluster, a value per label, a record, and rows of records."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from grader.algorithms.matching import best_pairing
from grader.answers.base import AnswerType, Replays, Shape, T, Verdict, entry, is_blank
from grader.answers.fields import Grid, Question
from grader.answers.labels import Labels
from grader.answers.numeric import MISSING, Coordinates, Number, item_replays, split_numbers
from grader.core import limits
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Joined, Message, abridged, lines, say
from grader.core.paths import Path
from grader.core.typed_json import Repeated


def _captioned(caption: object, questions: list[Question]) -> list[Question]:
    return [replace(q, caption=Joined(", ", [caption, q.caption]) if q.caption else caption) for q in questions]


def _blank_of(item: AnswerType[Any]) -> Any:
    return (MISSING,) * len(item.axes) if isinstance(item, Coordinates) else MISSING


def _combine(verdicts: Sequence[Verdict[Any]], carry: T, wrong: Sequence[object]) -> Verdict[T]:
    detail = say("answers.check_these", items=list(wrong)) if wrong and len(verdicts) > 1 else None
    return Verdict(sum(v.errors for v in verdicts), sum(v.right for v in verdicts), carry, detail)


@dataclass(frozen=True)
class PerCluster(AnswerType[list[T]]):
    """A number or point for each cluster, in any order."""

    tabular = True

    item: AnswerType[T]
    count: int

    @property
    def hint(self) -> Message:
        return say("answers.hint_per_cluster", count=self.count, item=self.item.hint)

    @property
    def rounds(self) -> bool:
        return self.item.rounds

    def parse(self, raw: Any) -> list[T] | None:
        dimensions = len(self.item.axes) if isinstance(self.item, Coordinates) else 1
        items = self._items(raw, dimensions)
        if not items:
            return None
        if len(items) > self.count:
            items = [item for item in items if not is_blank(item)]
        bare = dimensions > 1 and any(isinstance(item, Decimal | int | float) for item in items)
        if len(items) > self.count or bare:
            raise Unreadable(say("answers.item_count", found=excerpt(raw), count=self.count, item=self.item.hint))
        values = [self.item.require(item) for item in items] + [None] * (self.count - len(items))
        return [_blank_of(self.item) if value is None else value for value in values]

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

    def compare(self, given: list[T], expected: list[T], replays: Replays[list[T]] = tuple) -> Verdict[list[T]]:
        def pair(index: int, value: T) -> Verdict[T]:
            return self.item.compare(value, expected[index], item_replays(replays, index))

        verdicts = [pair(index, value) for index, value in enumerate(given)]
        if sum(verdict.errors for verdict in verdicts) > 1:  # another order would show as two errors at least
            table = [[pair(index, value) for value in given] for index in range(self.count)]
            order = best_pairing([[verdict.right for verdict in row] for row in table])
            paired = [row[column] for row, column in zip(table, order)]
            verdicts = min(verdicts, paired, key=lambda option: sum(verdict.errors for verdict in option))
        wrong = [say("answers.cluster_n", n=index + 1) for index, verdict in enumerate(verdicts) if verdict.errors]
        return _combine(verdicts, [verdict.carry for verdict in verdicts], wrong)

    def dump(self, value: list[T]) -> object:
        return [self.item.dump(item) for item in value]

    def show(self, value: list[T]) -> object:
        return _in_lines([self.item.show(item) for item in value], 1 if isinstance(self.item, Coordinates) else 3)

    def grid(self, path: Path) -> Grid:
        return Grid.stack(say("answers.cluster"), [(n + 1, self.item.grid((*path, n))) for n in range(self.count)])

    def questions(self, value: list[T], replays: Replays[list[T]] = tuple) -> list[Question]:
        return [
            question
            for n, item in enumerate(value)
            for question in _captioned(
                say("answers.cluster_n", n=n + 1), self.item.questions(item, item_replays(replays, n))
            )
        ]


@dataclass(frozen=True)
class PerLabel(AnswerType[dict[str, T]]):
    """A number or point for each label. Only the labels of the expected value are judged."""

    tabular = True

    item: AnswerType[T]
    labels: Labels
    stub: object = ""

    @property
    def hint(self) -> Message:
        return say("answers.hint_per_label", item=self.item.hint)

    @property
    def rounds(self) -> bool:
        return self.item.rounds

    def parse(self, raw: Any) -> dict[str, T] | None:
        found: dict[str, T] = {}
        for typed, item in self._pairs(raw):
            if (value := self.item.require(item)) is None:
                continue
            label = (
                self.labels.find(typed)
                or self.labels.find(typed.removeprefix(f"{self.stub}").lstrip(" ="))
                or self.labels.at(typed)
            )
            if label is None:
                example = list(self.labels.names[:3])
                raise Unreadable(say("answers.unknown_label", found=excerpt(typed), example=example))
            if found.setdefault(label, value) != value:
                raise Repeated(label).error()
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
        self, given: dict[str, T], expected: dict[str, T], replays: Replays[dict[str, T]] = tuple
    ) -> Verdict[dict[str, T]]:
        verdicts = {
            label: self.item.compare(given.get(label, _blank_of(self.item)), value, item_replays(replays, label))
            for label, value in expected.items()
        }
        carry = {label: verdict.carry for label, verdict in verdicts.items()}
        return _combine(list(verdicts.values()), carry, [label for label in verdicts if verdicts[label].errors])

    def dump(self, value: dict[str, T]) -> object:
        return {label: self.item.dump(item) for label, item in value.items()}

    def show(self, value: dict[str, T]) -> object:
        per_line = 3 if isinstance(self.item, Coordinates) else 12 if self.item == Number(0, whole=True) else 6
        return _in_lines([Joined(":\u00a0", [label, _plain(item)]) for label, item in value.items()], per_line)

    def grid(self, path: Path) -> Grid:
        grids = [(label, self.item.grid((*path, label))) for label in self.labels.names]
        if len(grids[0][1].heads) > 1:
            return Grid.stack(self.stub, grids)
        heads = [Joined(" = ", [self.stub, label]) if self.stub else label for label, _ in grids]
        return Grid.abreast([replace(grid, heads=(head,)) for head, (_, grid) in zip(heads, grids)])

    def questions(self, value: dict[str, T], replays: Replays[dict[str, T]] = tuple) -> list[Question]:
        return [
            question
            for label, item in value.items()
            for question in _captioned(label, self.item.questions(item, item_replays(replays, label)))
        ]


def _in_lines(items: Sequence[object], per_line: int) -> Joined:
    return lines([Joined(";  ", items[start : start + per_line]) for start in range(0, len(items), per_line)])


def _plain(item: object) -> object:
    return tuple(map(_plain, item)) if isinstance(item, tuple) else None if item is MISSING else item


@dataclass(frozen=True)
class Record(AnswerType[dict[str, Any]]):
    """Named values side by side, such as a merge's members and height. A value left blank is one error."""

    columns: Mapping[str, tuple[Message, AnswerType[Any]]]

    @property
    def hint(self) -> object:
        return Joined("; ", [Joined(": ", [f'"{key}"', kind.hint]) for key, (_, kind) in self.columns.items()])

    @property
    def rounds(self) -> bool:
        return any(kind.rounds for _, kind in self.columns.values())

    def split(self, raw: object) -> dict[str, object]:
        """The raw value of each column."""
        keys = list(self.columns)
        if isinstance(raw, list) and len(raw) == len(keys):
            return dict(zip(keys, raw))
        found = {key: entry(raw, key, keys) if isinstance(raw, dict) else None for key in keys}
        if is_blank(raw) or raw == [] or any(value is not None for value in found.values()):
            return found
        if isinstance(raw, dict) and all(is_blank(value) for key, value in raw.items() if key not in _NUMBERING):
            return found
        error = raw if isinstance(raw, Unreadable | Repeated) else None
        return dict.fromkeys(keys, error or Unreadable(say("answers.needs_keys", found=excerpt(raw), keys=keys)))

    def parse(self, raw: Any) -> dict[str, Any] | None:
        values = {key: self.columns[key][1].require(item) for key, item in self.split(raw).items()}
        return values if any(value is not None for value in values.values()) else None

    def compare(
        self, given: dict[str, Any], expected: dict[str, Any], replays: Replays[dict[str, Any]] = tuple
    ) -> Verdict[dict[str, Any]]:
        verdicts = {
            key: Verdict(1, 0, expected[key])
            if given[key] is None
            else kind.compare(given[key], expected[key], item_replays(replays, key))
            for key, (_, kind) in self.columns.items()
        }
        wrong = [self.columns[key][0] for key, verdict in verdicts.items() if verdict.errors]
        return _combine(list(verdicts.values()), {key: verdict.carry for key, verdict in verdicts.items()}, wrong)

    def dump(self, value: dict[str, Any]) -> object:
        return {key: kind.dump(value[key]) for key, (_, kind) in self.columns.items()}

    def show(self, value: dict[str, Any]) -> object:
        shown = [None if value[key] is None else kind.show(value[key]) for key, (_, kind) in self.columns.items()]
        return Joined("  ·  ", [abridged(item) for item in shown])

    def grid(self, path: Path) -> Grid:
        grids = []
        for key, (title, kind) in self.columns.items():
            grid = kind.grid((*path, key))
            heads = [title] if len(grid.heads) == 1 else [Joined(" ", [title, head]) for head in grid.heads]
            grids.append(replace(grid, heads=tuple(heads)))
        return Grid.abreast(grids)

    def questions(self, value: dict[str, Any], replays: Replays[dict[str, Any]] = tuple) -> list[Question]:
        return [
            question
            for key, (title, kind) in self.columns.items()
            for question in _captioned(title, kind.questions(value[key], item_replays(replays, key)))
        ]


_NUMBERING = ("iteration", "step", "n", "iteración", "iteracion", "paso")


@dataclass(frozen=True)
class Rows(Shape):
    """Any number of records. The form offers `count`, numbered from `first`."""

    record: Record
    count: int
    stub: Message
    first: int = 1

    @property
    def hint(self) -> Message:
        return say("answers.hint_rows", record=self.record.hint)

    @property
    def rounds(self) -> bool:
        return self.record.rounds

    def split(self, raw: object) -> list[object]:
        """The raw rows, without the blank ones at the end."""
        if isinstance(raw, dict) and not any(entry(raw, key) is not None for key in self.record.columns):
            raw = list(raw.values())
        rows = raw[: 2 * limits.POINTS] if isinstance(raw, list) else [raw]
        while rows and all(is_blank(value) or value == [] for value in self.record.split(rows[-1]).values()):
            rows.pop()
        return rows

    def grid(self, path: Path) -> Grid:
        return Grid.stack(self.stub, [(self.first + n, self.record.grid((*path, n))) for n in range(self.count)])
