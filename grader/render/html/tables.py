"""A table's text, widths and alignment, and the pieces that it is cut into where it is wider than the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from grader.core.blocks import Table
from grader.core.messages import AsWritten, Voice
from grader.core.numbers import places, rounded

# In ems of table text, which is 9.5 points on paper.
PAGE_WIDTH, EM = 51, 9.5
_CHARACTER, _PADDING, _WIDEST = 0.5, 0.7, 22
_NO_VALUE = (None, "", "…")

Alignment = Literal["centre", "wide", "number"]


@dataclass(frozen=True)
class Column:
    head: str
    cells: list[str]
    width: float
    alignment: Alignment


def columns_of(table: Table, voice: Voice) -> list[Column]:
    """The columns that share the last width are alike in width, and their numbers in decimals."""
    values = list(zip(*table.rows))
    alike = len(table.widths) - 1
    decimals = [_decimals(column, voice) for column in values]
    decimals[alike:] = [max(decimals[alike:], default=0)] * len(decimals[alike:])
    heads = [voice(cell) for cell in table.head] or [""] * len(values)
    asked = [table.widths[min(n, alike)] for n in range(len(values))]
    alignments = [_alignment(column, width, is_stub=not n) for n, (column, width) in enumerate(zip(values, asked))]
    texts = [
        [_padded(cell, count, voice) if alignment == "number" else voice(cell) for cell in column]
        for column, count, alignment in zip(values, decimals, alignments)
    ]
    widths = [_width(width, [head, *cells]) for width, head, cells in zip(asked, heads, texts)]
    widths[alike:] = [max(widths[alike:], default=0)] * len(widths[alike:])
    return list(map(Column, heads, texts, widths, alignments))


def _decimals(column: Sequence[object], voice: Voice) -> int:
    computed = (places(rounded(cell, voice.decimals)) for cell in column if isinstance(cell, Decimal))
    written = (places(cell.value) for cell in column if isinstance(cell, AsWritten))
    return max((*computed, *written), default=0)


def _padded(cell: object, decimals: int, voice: Voice) -> str:
    number = cell.value if isinstance(cell, AsWritten) else cell
    return voice.fixed(number, decimals) if isinstance(number, Decimal) else voice(cell)


def _alignment(column: Sequence[object], width: float, *, is_stub: bool) -> Alignment:
    if width > Table.NARROW:
        return "wide"
    are_numbers = all(isinstance(cell, Decimal | int | AsWritten) or cell in _NO_VALUE for cell in column)
    return "number" if are_numbers and not is_stub else "centre"


def _width(asked: float, texts: Sequence[str]) -> float:
    needed = round(_CHARACTER * max(map(len, texts)) + _PADDING)
    return asked if asked > Table.NARROW else max(asked, min(needed, _WIDEST))


def pieces_of(columns: Sequence[Column]) -> Iterator[list[int]]:
    """The columns of each piece. Every piece repeats the first."""
    run = [0]
    for number in range(1, len(columns)):
        if len(run) > 1 and sum(columns[n].width for n in (*run, number)) > PAGE_WIDTH:
            yield run
            run = [0]
        run.append(number)
    yield run
