"""Tables that hold points: which column names them, and which are their coordinates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.core.errors import Unreadable, excerpt
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.tabular.cells import at_cell, is_empty, is_number, is_word, values_of
from grader.tabular.headings import names_things
from grader.tabular.layout import Layout
from grader.tabular.reading import Choices, Reading
from grader.tabular.tables import squashed, words
from grader.tabular.units import bare, is_a_unit, shared_unit, without_units

_AXIS = re.compile(r"[xyzv][0-9]*")
_AMOUNT = re.compile(r"(?<![\w-])[0-9]|[0-9][.,][0-9]")  # "over 300" and "<4.5", but not "P1"
_NOT_A_MEASURE = re.compile(r"id|\w+ id|id \w+|target|class|cluster|group|label|clase|grupo|etiqueta")
_POINT_NAME = re.compile(r"P[0-9]+")
_FEWEST_COUNTED = 4  # rows, whose counting up is then no chance


@dataclass(frozen=True)
class _Column:
    number: int  # from 0
    heading: str | None  # None if the table has no headings
    cells: list[str]  # without their units

    @property
    def name(self) -> str:
        return self.heading or str(self.number + 1)

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if not is_empty(cell)]

    @cached_property
    def is_of_words(self) -> bool:
        return 2 * sum(map(is_word, self.filled)) > len(self.filled)

    @property
    def is_distinct(self) -> bool:
        return len(set(self.filled)) == len(self.cells)

    @property
    def counts_up(self) -> bool:
        first = self.cells[0]
        return first.isdecimal() and self.cells == [str(int(first) + n) for n in range(len(self.cells))]

    @property
    def is_an_id(self) -> bool:
        """By its heading. Measurements may have an empty one, or one such as "n"."""
        is_plausible = self.is_of_words or (self.is_distinct and all(cell.isdecimal() for cell in self.cells))
        return self.heading is not None and names_things(self.heading) and is_plausible


def _columns_of(layout: Layout) -> list[_Column]:
    head, width = layout.head, layout.width
    lacks_a_corner = len(head) == width - 1 and all(len(row.raw) == width for row in layout.body)
    first = _Column(0, "", [row[0] for row in layout.body])
    if head and lacks_a_corner and (first.is_of_words or first.counts_up):  # as R writes its row names
        head = ["", *head]
    if head and width > len(head):
        row = next(row for row in layout.body if len(row.raw) == width)
        raise Unreadable(say("givens.row_too_long", row=row.number, found=width, count=len(head)))
    numbers = range(max(width, len(head)))
    return [_Column(n, head[n] if head else None, bare([row[n] for row in layout.body])) for n in numbers]


def _find(option: str, name: str, columns: Sequence[_Column]) -> _Column:
    for spelt in (str, squashed):
        if len(found := [each for each in columns if each.heading and spelt(each.heading) == spelt(name)]) == 1:
            return found[0]
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise not_allowed(option, name, [each.name for each in columns])


def _label_column(columns: Sequence[_Column]) -> _Column | None:
    """Names are better labels than numbers. Words that mostly repeat are a class, unless they are headed as ids."""
    ids = [each for each in columns if each.is_an_id]
    worded = [
        each for each in columns if each.is_of_words and each.is_distinct and all(x[0].isalpha() for x in each.cells)
    ]
    is_mostly_distinct = 4 * len(set(columns[0].cells)) > 2 * len(columns[0].cells) - 1
    first = columns[:1] if columns and columns[0].is_of_words and is_mostly_distinct and not (ids or worded) else []
    return next(iter([each for each in ids if each.is_of_words] or worded[:1] or ids or first), None)


def _is_a_coordinate(column: _Column, width: int) -> bool:
    """Words are left out. What could be a measurement, and could be something else, is refused."""
    if not column.filled or column.is_an_id:
        return False
    is_whole = all(cell.isdecimal() for cell in column.filled)
    if is_whole and _NOT_A_MEASURE.fullmatch(" ".join(words(column.heading or ""))):
        raise Unreadable(say("tables.codes_or_values", column=column.name))
    if column.is_of_words:
        if any(map(_AMOUNT.search, column.filled)) and (len(set(column.filled)) > len(column.cells) / 2):
            return True  # so that its first cell is refused
        return any(map(is_number, column.filled))
    is_an_axis = bool(_AXIS.fullmatch(squashed(column.heading or "")))
    may_number_rows = not column.number and width > (1 if column.heading else 2) and not is_an_axis
    if may_number_rows and column.counts_up and len(column.cells) >= _FEWEST_COUNTED:
        raise Unreadable(say("tables.numbers_or_values", column=column.name))
    return True


def _check_headings(used: Sequence[_Column], choices: Choices) -> None:
    names = [each.name for each in used]
    if len(set(names)) < len(names) and (not choices.columns or len({each.number for each in used}) < len(used)):
        raise Unreadable(say("tables.column_twice", column=next(name for name in names if names.count(name) > 1)))
    if choices.across is None and not choices.columns and len(names) > 2 and all(map(_POINT_NAME.fullmatch, names)):
        raise Unreadable(say("tables.down_or_across", columns=names[:3]))


def _lies_across(layout: Layout) -> bool:
    """As our own sheets print points: a row for x and one for y."""
    stubs = [row[0].lower() for row in layout.body]
    return stubs == list("xyz")[: len(stubs)] and layout.width - 1 > len(stubs)


def read_points(
    layout: Layout, choices: Choices, *, skip_incomplete: bool = False, guess_label: bool = True
) -> Reading:
    if _lies_across(layout) if choices.across is None else choices.across:
        is_cornerless = len(layout.head) == layout.width - 1
        layout = replace(layout, head=[""] * is_cornerless + layout.head).turned()
    columns = _columns_of(layout)
    named = [_find("columns", name, columns) for name in choices.columns or ()]
    if choices.label:
        label: _Column | None = _find("label", choices.label, columns)
    elif layout.has_an_index and columns[0] not in named and columns[0].is_distinct:
        label = columns[0]
    else:
        others = [each for each in columns if each not in named]
        label = _label_column(others) if others and guess_label and len(columns) > 1 else None
    used = named or [each for each in columns if each is not label and _is_a_coordinate(each, len(columns))]
    if not used:
        raise Unreadable(say("course.no_numbers"))
    _check_headings(used, choices)

    head, numbers = [each.heading or "" for each in columns], [each.number for each in used]
    units = [shared_unit(layout.body, [number], head) for number in numbers]
    may_be_names = not label and not named and numbers[0] == 0 and len(columns) > 1
    is_spelt_as_a_name = layout.body[0][0].replace(".", "").isalnum() and not any(units[1:])  # "4G", "100m"
    if may_be_names and units[0] and (is_spelt_as_a_name or not is_a_unit(units[0])):
        raise Unreadable(say("tables.names_or_amounts", column=used[0].name, found=excerpt(layout.body[0][0])))
    body = [without_units(row, numbers) for row in layout.body]
    values = values_of(body, numbers, head, layout.separator, choices.decimal_mark)
    points, incomplete = {}, []
    for position, (row, point) in enumerate(zip(layout.body, values), 1):
        name = (row[label.number] if label else "") or str(position)
        if None in point and not skip_incomplete:
            raise at_cell(row, numbers[point.index(None)], head, say("course.cell_empty"))
        if name in points:
            raise Unreadable(say("tables.label_twice", label=excerpt(name)))
        if None in point:
            incomplete.append(row.number)
        else:
            points[name] = point
    if not points:
        raise Unreadable(say("course.no_numbers"))
    return Reading(
        "points",
        list(points),
        list(points.values()),
        variables=[each.heading or "" for each in used] if layout.head else (),
        units=units,
        label_column=label.name if label else None,
        columns_left_out=[
            each.name for each in columns if each is not label and each not in used and (each.filled or each.heading)
        ],
        rows_left_out=layout.left_out,
        incomplete=incomplete,
    )
