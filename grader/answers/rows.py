"""Named values side by side, and rows of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from grader.answers.base import AnswerType, Replays, Shape, Verdict, entry, is_blank, no_replays, written
from grader.answers.fields import Grid, Question, captioned
from grader.answers.numeric import item_replays
from grader.core import limits
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Joined, Message, abridged, say
from grader.core.numbers import ZERO, total
from grader.core.paths import Path
from grader.core.typed_json import Repeated

Cells = dict[str, Any]  # each column's value; None if it is blank, or an `Unreadable`


def filled(cells: Cells, key: str) -> Any:
    """The column's value, if it has one that can be read."""
    return None if isinstance(cells[key], Unreadable) else cells[key]


@dataclass(frozen=True)
class Record(AnswerType[Cells]):
    """Named values side by side, such as a merge's members and height. A value left blank is one error."""

    columns: Mapping[str, tuple[Message, AnswerType[Any]]]
    weights: Mapping[str, int] = field(default_factory=dict)  # 1 unless given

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

    def parse(self, raw: Any) -> Cells | None:
        cells = self.read_cells(raw)
        errors = [value for value in cells.values() if isinstance(value, Unreadable)]
        if any(filled(cells, key) is not None for key in cells):
            return cells
        if errors:
            raise errors[0]
        return None

    def read_cells(self, raw: object) -> Cells:
        return {key: self.columns[key][1].read(item) for key, item in self.split(raw).items()}

    def compare(self, given: Cells, expected: Cells, replays: Replays[Cells] = no_replays) -> Verdict[Cells]:
        return self.gathered(
            {key: self.cell(key, given, expected[key], item_replays(replays, key)) for key in expected}
        )

    def cell(self, key: str, given: Cells, expected: Any, replays: Replays[Any] = no_replays) -> Verdict[Any]:
        (title, kind), value = self.columns[key], given[key]
        if isinstance(value, Unreadable):
            remark = say("input.at", place=title, what=value.message)
            return Verdict(1, 0, ZERO, expected, remarks=(remark,), unreadable=True)
        if value is None:
            return Verdict(1, 0, ZERO, expected, remarks=(say("answers.box_blank", box=title),))
        return kind.compare(value, expected, replays)

    def gathered(
        self, verdicts: Mapping[str, Verdict[Any]], weights: Mapping[str, int] | None = None
    ) -> Verdict[Cells]:
        """One verdict from each column's."""
        carry = {key: verdict.carry for key, verdict in verdicts.items()}
        errors, right = sum(each.errors for each in verdicts.values()), sum(each.right for each in verdicts.values())
        if not errors:
            return Verdict.all_right(carry, right)
        sizes = {key: (self.weights if weights is None else weights).get(key, 1) for key in verdicts}
        shares = {key: Decimal(size) / sum(sizes.values()) for key, size in sizes.items()}
        misses = tuple(
            replace(miss, share=miss.share * shares[key], at=(key, *miss.at), box=(self.columns[key][0], *miss.box))
            for key, verdict in verdicts.items()
            for miss in verdict.misses
        )
        return Verdict(
            errors,
            right,
            total([shares[key] * verdict.share_right for key, verdict in verdicts.items()]),
            carry,
            misses,
            tuple(remark for verdict in verdicts.values() for remark in verdict.remarks),
            any(verdict.unreadable for verdict in verdicts.values()),
        )

    def dump(self, value: Cells) -> object:
        return {key: kind.dump(value[key]) for key, (_, kind) in self.columns.items()}

    def show(self, value: Cells) -> object:
        shown = [written(kind, value[key]) for key, (_, kind) in self.columns.items()]
        return Joined("  ·  ", [abridged(item) for item in shown])

    def grid(self, path: Path) -> Grid:
        grids = []
        for key, (title, kind) in self.columns.items():
            grid = kind.grid((*path, key))
            heads = [title] if len(grid.heads) == 1 else [Joined(" ", [title, head]) for head in grid.heads]
            grids.append(replace(grid, heads=tuple(heads)))
        return Grid.abreast(grids)

    def questions(self, value: Cells, replays: Replays[Cells] = no_replays) -> list[Question]:
        return [
            question
            for key, (title, kind) in self.columns.items()
            for question in captioned(title, kind.questions(value[key], item_replays(replays, key)))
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
