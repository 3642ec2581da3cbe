"""Tables that hold a matrix: square or triangular, with labels on both sides, on one or on neither."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from grader.core.errors import Unreadable, excerpt
from grader.core.messages import say
from grader.tabular.cells import is_empty, is_number, is_word, values_of
from grader.tabular.headings import names_things
from grader.tabular.layout import Layout
from grader.tabular.reading import Choices, Form, Reading
from grader.tabular.tables import Row
from grader.tabular.units import bare_rows, shared_unit, without_units

Cells = list[list[Decimal | None]]
_NOISE = Decimal("1e-9")  # of the largest value; floating point leaves less than that on a diagonal


def _is_named(layout: Layout) -> bool:
    """Whether the rows' labels are the columns' too."""
    shared = {row[0] for row in layout.body} & set(layout.head)
    rows, could_be_chance = len(layout.body), layout.width <= 2 and not any(map(is_word, shared))
    return len(shared) >= max(rows - 1, 1) and rows <= layout.width <= rows + 2 and not could_be_chance


def _has_stubs(layout: Layout) -> bool:
    body, head = layout.body, layout.head
    has_a_corner = layout.width == len(body) + 1 and bool(head) and (not head[0] or len(head) == len(body))
    return has_a_corner or all(is_word(row[0]) for row in body)


def _is_zero(cell: str) -> bool:
    mantissa, _, exponent = cell.lower().partition("e-")
    return is_empty(cell) or not mantissa.partition("e")[0].strip("-+0.,") or (exponent.isdigit() and int(exponent) > 9)


def _labels_first(layout: Layout) -> Layout:
    """The same table, if its rows end in their labels, with those in front."""
    body, head = layout.body, layout.head
    labels = [row.raw[-1] for row in body]
    if layout.width < 2 or len(set(labels)) < len(labels):
        return layout
    has_words_last = all(is_word(row.raw[-1]) for row in bare_rows(body))
    repeats_the_head = len(labels) > 2 and labels == head[: len(labels)]
    if not (has_words_last or repeats_the_head):
        return layout
    if labels == [row[0] for row in body]:
        rows = [Row(row.number, row.raw[:-1]) for row in body]
    elif any(is_word(row[0]) for row in bare_rows(body)):
        return layout
    else:
        rows = [Row(row.number, [row.raw[-1], *row.raw[:-1]]) for row in body]
    heads_the_labels = len(head) == layout.width and head[-1] not in labels
    return replace(layout, head=head[:-1] if heads_the_labels else head, body=rows)


def is_a_matrix(layout: Layout) -> bool:
    """A symmetric square with something else on its diagonal has two readings, and is refused."""
    layout = _labels_first(layout)
    layout = replace(layout, body=bare_rows(layout.body))
    stubs = _has_stubs(layout)
    rows = [row.raw[stubs:] for row in layout.body]
    is_square = len(rows) > 2 and all(len(row) == len(rows) for row in rows)
    is_symmetric = is_square and all(row == [other[n] for other in rows] for n, row in enumerate(rows))
    has_a_zero_diagonal = all(len(row) <= n or _is_zero(row[n]) for n, row in enumerate(rows))
    if is_symmetric and not has_a_zero_diagonal:
        if any(is_word(row[n]) for n, row in enumerate(rows)):
            return True  # so that this cell is refused
        raise Unreadable(say("tables.symmetric"))
    steps = {b - a for a, b in pairwise(sum(not is_empty(cell) for cell in row) for row in rows)}
    is_padded = all(is_empty(cell) for n, row in enumerate(rows) for cell in row[n + 1 :])
    is_full = all(len(row) >= len(rows) - 1 for row in rows) and max(map(len, rows)) <= len(rows)
    is_full &= is_padded or max(map(len, rows)) == len(rows)
    return _is_named(layout) or (len(rows) > 2 and (steps in ({1}, {-1}) or (is_full and has_a_zero_diagonal)))


def _without_noise(cells: Cells) -> Cells:
    """In a full square, what a program's rounding left on the diagonal, or between a pair's two entries."""
    if any(len(row) != len(cells) for row in cells):
        return cells
    noise = _NOISE * max((abs(cell) for row in cells for cell in row if cell is not None), default=0)

    def tidy(i: int, j: int) -> Decimal | None:
        pair = cells[max(i, j)][min(i, j)], cells[min(i, j)][max(i, j)]
        value, ideal = cells[i][j], Decimal(0) if i == j else min(pair, key=lambda each: len(str(each)))
        return ideal if value is not None and ideal is not None and abs(value - ideal) <= noise else value

    return [[tidy(i, j) for j in range(len(cells))] for i in range(len(cells))]


def _without_padding(cells: Cells) -> Cells:
    """A square may have zeros in place of one of its triangles."""
    size = len(cells)
    for side in (1, -1) if size > 2 and all(len(row) == size for row in cells) else ():
        spots = [(i, j) for i in range(size) for j in range(size) if side * (j - i) > 0]
        if all(cells[i][j] == 0 and cells[j][i] for i, j in spots):
            return [[None if side * (j - i) > 0 else cell for j, cell in enumerate(row)] for i, row in enumerate(cells)]
    return cells


def _bare(layout: Layout, form: Form, choices: Choices) -> tuple[list[str], Cells]:
    body, stubs = layout.body, _has_stubs(layout)
    values = values_of(body, range(stubs, layout.width), [], layout.separator, choices.decimal_mark)
    cells = [row[: len(source.raw) - stubs] for row, source in zip(values, body)]
    lacks_its_first_row = len(cells[0]) == 1 and bool(cells[0][0]) and form == "distances"
    if lacks_its_first_row and stubs:
        raise Unreadable(say("course.needs_heading"))
    numbers = [str(n + 1) for n in range(len(body) + lacks_its_first_row)]
    return [row[0] for row in body] if stubs else layout.head if len(layout.head) == len(numbers) else numbers, cells


def _named(layout: Layout, choices: Choices) -> tuple[list[str], Cells]:
    """Each cell is placed by the labels of its row and column."""
    head, body, stubs = layout.head, layout.body, [row[0] for row in layout.body]
    if head[0] and (head[0] in stubs or len(head) < layout.width):
        head = ["", *head]  # the corner cell was left out
    _check_distinct(stubs)
    _check_distinct(head[1:])
    columns, given = head[1:], {}
    for row, values in zip(body, values_of(body, range(1, layout.width), head, layout.separator, choices.decimal_mark)):
        if len(row.raw) > len(head):
            raise Unreadable(say("givens.row_too_long", row=row[0], found=len(row.raw) - 1, count=len(columns)))
        given[row[0]] = dict(zip(columns, values))
    labels = list(dict.fromkeys(columns + stubs if columns[0] not in stubs else stubs + columns))
    return labels, [[given.get(a, {}).get(b) for b in labels] for a in labels]


def _check_distinct(labels: Sequence[str]) -> None:
    if len(set(labels)) < len(labels):
        raise Unreadable(say("givens.label_twice", label=excerpt(next(x for x in labels if labels.count(x) > 1))))


def _ends_in_remarks(layout: Layout) -> bool:
    """A last column of words, which no row is named after."""
    if len(layout.head) != layout.width or layout.head[-1] in (row[0] for row in layout.body) or layout.width < 3:
        return False
    cells = [row[layout.width - 1] for row in bare_rows(layout.body)]
    return any(map(is_word, cells)) and not any(map(is_number, cells))


def _has_remarks_last(layout: Layout) -> bool:
    """Words that neither their own heading nor the others show to be labels."""
    if not _ends_in_remarks(layout) or names_things(layout.head[-1]):
        return False
    return set(layout.head).isdisjoint(row.raw[-1] for row in layout.body)


def read_matrix(layout: Layout, choices: Choices) -> Reading:
    if choices.label or choices.columns:
        raise Unreadable(say("tables.no_columns_in_a_matrix"))
    form, remarks = choices.data or "distances", list[str]()
    if not _has_remarks_last(layout):
        layout = _labels_first(layout)
    while _ends_in_remarks(layout):
        remarks.insert(0, layout.head[-1])
        body = [Row(row.number, row.raw[: len(layout.head) - 1]) for row in layout.body]
        layout = replace(layout, head=layout.head[:-1], body=body)
    has_labels = _is_named(layout) or _has_stubs(replace(layout, body=bare_rows(layout.body)))
    columns = range(has_labels, layout.width)
    unit = shared_unit(layout.body, columns, [])
    layout = replace(layout, body=[without_units(row, columns) for row in layout.body])
    labels, cells = _named(layout, choices) if _is_named(layout) else _bare(layout, form, choices)
    cells = _without_padding(_without_noise(cells))
    return Reading(form, labels, cells, units=[unit], columns_left_out=remarks, rows_left_out=layout.left_out)
