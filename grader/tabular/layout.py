"""Finding the data in a table: its heading, its rows, and what lies around them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from grader.core.errors import Unreadable
from grader.core.messages import say
from grader.tabular.cells import is_empty, is_number, is_word
from grader.tabular.headings import check_not_amounts, counts_from, heading_among, is_numbered_heading, with_named_index
from grader.tabular.printouts import is_a_size
from grader.tabular.reading import Choices
from grader.tabular.tables import Row, Table, tidy
from grader.tabular.totals import is_named_as_a_total, totals_among
from grader.tabular.units import amount_in, bare_rows, is_a_unit

_NOTE = re.compile(r"(?i)(sources?|notes?|fuentes?|notas?) ?:")
_SPACED_NUMBERS = re.compile("[0-9] [-−0-9]")
_PARTING_COMMA = re.compile(r"(?<![0-9\[]),(?!,*$)|,[^0-9,\]]")  # no decimal mark, nor in R's [1,] and [,1]
_LONGEST_NAME = 3  # words


@dataclass(frozen=True)
class Layout:
    head: list[str]
    body: list[Row]
    separator: str
    left_out: Sequence[int] = ()  # rows
    has_an_index: bool = False  # pandas' named one, in the first column

    @property
    def width(self) -> int:
        return max(len(row.raw) for row in self.body)

    def turned(self) -> "Layout":
        lines = [self.head or [""] * self.width, *(row.raw for row in self.body)]
        head, *columns = map(list, zip_longest(*lines, fillvalue=""))
        has_names = all(map(is_word, head[1:]))
        rows = [Row(self.body[0].number, cells) for cells in (columns if has_names else [head, *columns])]
        if not rows:
            raise Unreadable(say("course.no_numbers"))
        return replace(self, head=head if has_names else [], body=rows)


def _is_a_rule(row: Row) -> bool:
    return bool(re.fullmatch(r"[-: ]*--[-: ]*", "".join(row.raw)))


def _parted_by_spaces(row: Row) -> Row:
    """A unit stays with its number. A single letter after it may be a column, such as "m" for male."""
    line = ",".join(row.raw)
    amount = amount_in(tidy(line))
    if amount and is_a_unit(amount.unit):
        return Row(row.number, [line])
    cells: list[str] = []
    for cell in re.findall(r'"[^"]*"|\S+', line):
        is_a_letter = len(cell) == 1 and cell.isalpha()
        if cells and is_number(cells[-1]) and is_a_unit(cell) and not is_a_letter:
            cells[-1] += f" {cell}"
        else:
            cells.append(cell.strip('"'))
    return Row(row.number, cells)


def _is_spaced(rows: Sequence[Row], separator: str) -> bool:
    """Whether spaces part the columns, and any commas are decimal marks."""
    widths = {len(row.raw) for row in rows}
    if widths == {1}:
        return bool(separator)
    if separator != "," or not rows:
        return False
    lines = [tidy(",".join(row.raw)) for row in rows]
    with_digits = [line for line in lines if re.search("[0-9]", line)]
    spaced = [line for line in with_digits if _SPACED_NUMBERS.search(line) and not _PARTING_COMMA.search(line)]
    has_parted_headings = len(widths) == 1 and not _SPACED_NUMBERS.search(lines[0])
    return bool(spaced) and 2 * len(spaced) >= len(with_digits) and not has_parted_headings


def _trimmed(rows: Sequence[Row]) -> list[Row]:
    """Tidied, and without margins."""
    filled = [[n for n, cell in enumerate(row.cells) if cell] for row in rows]
    margin = min((columns[0] for columns in filled if columns), default=0)
    return [Row(row.number, row.cells[margin : columns[-1] + 1]) for row, columns in zip(rows, filled) if columns]


def _is_a_row_without_values(row: Row, body: Sequence[Row], head: Sequence[str]) -> bool:
    """A triangle's empty row, or a point whose values are missing. A note has more words than a name does."""
    if not all(map(is_empty, row.raw[1:])):
        return False
    is_adjacent = row.number in (body[0].number - 1, body[-1].number + 1)
    return row[0] in head or len(row.raw) > 1 or (is_adjacent and _is_like_a_label(row[0], body))


def _is_like_a_label(cell: str, body: Sequence[Row]) -> bool:
    length = len(cell.split())
    is_as_short = length <= max(len(row[0].split()) for row in body)
    is_a_proper_name = cell.istitle() and not re.search("[0-9]", cell) and length <= _LONGEST_NAME
    return is_word(body[0][0]) and ":" not in cell and (is_as_short or is_a_proper_name)


def _is_mistyped(row: Row, last: Row) -> bool:
    """Whether it has the figures of the row before, and no more words, though its cells are wrong: "5;6", "7o"."""
    line = " ".join(row.raw)
    if row.number != last.number + 1 or re.search("[:=]", line):
        return False
    has_the_figures = len(re.findall("[0-9]+", line)) >= max(sum(map(is_number, last.raw)), 1)
    return has_the_figures and len(re.findall(r"[^\W\d]{2,}", line)) <= sum(map(is_word, last.raw))


def _may_be_a_point(row: Row, body: Sequence[Row], head: Sequence[str], *, is_spaced: bool) -> bool:
    """Of a row under the last numbers. If so it is kept, and its first cell that is no number is refused."""
    if _NOTE.match(row[0]):
        return False
    if _is_a_row_without_values(row, body, head) or _is_mistyped(row, body[-1]):
        return True
    fills_the_columns = len(row.raw) == len(body[-1].raw) > 1
    has_digits = any(re.search("[0-9]", cell) for cell in row.raw[1:])
    if is_spaced:
        return fills_the_columns and row.number == body[-1].number + 1
    return fills_the_columns or (has_digits and _is_like_a_label(row[0], body))


def _extent(rows: Sequence[Row], choices: Choices, *, has_an_index: bool) -> range:
    """The positions of the data, as far as their numbers show them."""
    numeric = [n for n, row in enumerate(rows) if any(map(is_number, row.raw)) and not _NOTE.match(row[0])]
    if not numeric:
        raise Unreadable(say("course.no_numbers"))
    first, end = numeric[0], numeric[-1] + 1
    above = rows[first - 1].raw if first else []
    if choices.header is not None or has_an_index:
        is_a_heading = choices.header is not False and not above
    else:
        below = [row for row in rows[first + 1 : end] if not is_named_as_a_total(row) or row[0] in rows[first].raw]
        is_a_heading = is_numbered_heading(rows[first], below, above)
    if is_a_heading:
        first += 1
    if first == end:
        raise Unreadable(say("course.no_numbers"))
    while first > 1:
        row, over_it = rows[first - 1], rows[first - 2]
        if len(over_it.raw) == 1 or not row[0] or not _is_a_row_without_values(row, rows[first:end], over_it.raw):
            break
        first -= 1
    return range(first, end)


def lay_out(table: Table, choices: Choices) -> Layout:
    rows = [row for row in table.rows if not row[0].startswith("# ") and not _is_a_rule(row) and not is_a_size(row)]
    is_spaced = _is_spaced(rows, table.separator)
    lines = {row.number: ",".join(row.raw) for row in rows} if is_spaced else {}
    rows = _trimmed(list(map(_parted_by_spaces, rows)) if is_spaced else rows)
    indexed = with_named_index(rows, lines)
    written = indexed or rows
    rows = bare_rows(written, has_headings=choices.header is not False)
    extent = _extent(rows, choices, has_an_index=bool(indexed))
    first, end = extent.start, extent.stop

    heading = None
    if first and choices.header is not False:
        heading = heading_among(written[:first], rows[first:end], choices, is_spaced=is_spaced)
    if heading and choices.header is None and _has_only_missing_values(heading):
        heading, first = None, first - 1
    if heading and choices.header is None:
        check_not_amounts(heading, rows[first])
    head = heading.raw if heading else []
    while end < len(rows) and _may_be_a_point(rows[end], rows[first:end], head, is_spaced=is_spaced):
        end += 1
    totals = totals_among(rows[first:end], head)
    body = [row for n, row in enumerate(written[first:end]) if n not in totals]
    head_row = heading.number if heading else 0
    if len(head) == 1 and is_spaced and _has_row_numbers(body, lines[head_row]):
        head = ["", *head]
    layout = _with_heading(table, head, body, head_row, is_spaced=is_spaced)
    if not indexed:
        return layout
    left_out = [number for number in layout.left_out if number != head_row + 1]
    return replace(layout, left_out=left_out, has_an_index=True)


def _has_row_numbers(body: Sequence[Row], heading: str) -> bool:
    """As R and pandas print a single variable: its heading is indented, and numbers count the rows."""
    are_pairs = all(len(row.raw) == 2 for row in body)
    return heading.startswith(" ") and are_pairs and counts_from([row[0] for row in body], 0, 1)


def _has_only_missing_values(row: Row) -> bool:
    return len(row.raw) > 1 and all(cell and is_empty(cell) for cell in row.raw[1:])


def _rejoined(row: Row) -> Row:
    """As one cell, if its comma is inside a number or an amount."""
    line = ",".join(row.raw)
    return Row(row.number, [line]) if is_number(row[0]) or amount_in(line) else row


def _with_heading(table: Table, head: list[str], body: list[Row], head_row: int, *, is_spaced: bool) -> Layout:
    widths = {len(row.raw) for row in body}
    has_one_heading = len(head) == 1 and " " not in head[0]
    if has_one_heading and table.separator == "," and not is_spaced and widths == {2}:  # decimal commas
        body = list(map(_rejoined, body))
        widths, table = {len(row.raw) for row in body}, replace(table, separator="")
    is_a_title = len(head) == 1 < max(widths) - 1 or (max(widths) == 2 and len(head) == 1 and is_number(body[0][0]))
    is_a_title |= len(widths) == 1 and len(head) > max(widths) + 1 and len(table.rows[0].raw) == 1
    used = {row.number for row in body} | (set() if is_a_title else {head_row})
    left_out = [row.number for row in table.rows if row.number not in used and not _is_a_rule(row)]
    return Layout([] if is_a_title else head, body, table.separator, left_out)
