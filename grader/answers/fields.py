"""The few controls that every form and quiz is made of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from grader.core.paths import Path


@dataclass(frozen=True)
class Field:
    path: Path
    control: Literal["number", "set", "choice", "text"]
    options: tuple[tuple[str, object], ...] = ()  # each stored value, with what is shown for it
    rivals: Path | None = None  # sets with the same rivals share no member
    # Rivals need not each be filled: between them they hold every label, or any.
    need: Literal["filled", "all-placed", "any"] = "filled"
    is_count: bool = False
    aside: str = ""  # a pattern for what may follow its number
    lines: int = 1


@dataclass(frozen=True)
class Row:
    captions: tuple[object, ...]  # outermost first: iteration 2, cluster 1
    fields: tuple[Field, ...]


@dataclass(frozen=True)
class Grid:
    """Fields in rows and columns. `stubs` head the rows' captions and `heads` their fields."""

    heads: tuple[object, ...]
    rows: tuple[Row, ...]
    stubs: tuple[object, ...] = ()

    @staticmethod
    def of(field: Field, head: object = "") -> "Grid":
        return Grid((head,), (Row((), (field,)),))

    @staticmethod
    def stack(stub: object, grids: Sequence[tuple[object, "Grid"]]) -> "Grid":
        """One grid under another, each with its caption."""
        rows = tuple(Row((caption, *row.captions), row.fields) for caption, grid in grids for row in grid.rows)
        return replace(grids[0][1], rows=rows, stubs=(stub, *grids[0][1].stubs))

    @staticmethod
    def abreast(grids: Sequence["Grid"]) -> "Grid":
        """Side by side. Shorter grids must come last; they fill the first rows."""
        tallest = max(grids, key=lambda grid: len(grid.rows))
        rows = tuple(
            Row(row.captions, tuple(f for grid in grids if index < len(grid.rows) for f in grid.rows[index].fields))
            for index, row in enumerate(tallest.rows)
        )
        return Grid(tuple(head for grid in grids for head in grid.heads), rows, tallest.stubs)

    @property
    def widest(self) -> tuple[Field, ...]:
        """The first row that has a field in every column."""
        return max((row.fields for row in self.rows), key=len)

    def fields(self) -> Iterator[Field]:
        return (field for row in self.rows for field in row.fields)


@dataclass(frozen=True, kw_only=True)
class _Captioned:
    captions: tuple[object, ...] = ()  # outermost first: cluster 1, x


@dataclass(frozen=True)
class NumberQuestion(_Captioned):
    value: Decimal
    low: Decimal
    high: Decimal


@dataclass(frozen=True)
class PickQuestion(_Captioned):
    options: tuple[object, ...]
    right: int


@dataclass(frozen=True)
class SetQuestion(_Captioned):
    labels: tuple[str, ...]
    members: frozenset[str]
    may_be_empty: bool = False
    wrong_pick_cost: Decimal | None = None  # as a share; otherwise that of a right one


Question = NumberQuestion | PickQuestion | SetQuestion


def captioned(caption: object, questions: Sequence[Question]) -> list[Question]:
    return [replace(question, captions=(caption, *question.captions)) for question in questions]
