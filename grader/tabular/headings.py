"""The rows above a table's data: which of them names the columns."""

import re
from collections.abc import Mapping, Sequence

from grader.core.errors import Unreadable
from grader.core.messages import say
from grader.tabular.cells import is_empty, is_number, is_word
from grader.tabular.reading import Choices
from grader.tabular.tables import Row, squashed, words
from grader.tabular.units import amount_in, is_a_unit

_NAMING = re.compile(
    "ids?|label|name|point|object|index|idx|row|obs|observation|case|item|record|sample|student|customer|patient|no|nr|"
    "num|number|code|key|unnamed|etiqueta|nombre|punto|objeto|indice|fila|caso|registro|muestra|alumno|estudiante|"
    "cliente|paciente|individuo|numero|codigo|clave|identificador|del?"
)
_SHORT_LABEL = 2  # characters, as in "A" or "P1"
_DEEPEST_HEADING = 20  # rows
_BRACKETED = re.compile(r"<.+>|\(.+\)|\[.+\]")  # a tibble's <dbl>, or (cm)
_TYPE = re.compile(r"(u?int|float|[ifu])(8|16|32|64)|int|integer|float|double|numeric|number|real|continuous")
_CAPTIONS = frozenset(["unit", "units", "unidad", "unidades"])


def names_things(heading: str) -> bool:
    """Whether a column's heading says that it identifies its rows: "CustomerID", "Nº", but not "number of rooms"."""
    parts = [part for part in words(re.sub(r"(?<=[a-z])(?=[A-Z]{2})", " ", heading)) if not part.isdigit()]
    return (
        not heading.strip("#")
        or "id" in parts
        or parts == ["n"]
        or (bool(parts) and all(map(_NAMING.fullmatch, parts)))
    )


def counts_from(cells: Sequence[str], *starts: int) -> bool:
    return any(list(cells) == [str(start + n) for n in range(len(cells))] for start in starts)


def _are_years(cells: Sequence[str]) -> bool:
    return bool(cells) and all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in cells)


def _names_the_rows(cells: list[str], stubs: list[str], *, is_widest: bool) -> bool:
    """As a matrix's numbered columns do, with a corner or without, and for a square or a triangle."""
    if is_number(cells[0]):
        return not is_widest and (cells == stubs or cells[1:] == stubs[:-1])
    return cells[0] != "-" and (cells[1:] == stubs or cells[2:] == stubs[:-1] != [])


def is_numbered_heading(top: Row, below: Sequence[Row], above: Sequence[str]) -> bool:
    """Whether a first row with numbers in it heads the others. Where it could as well be a point, that is refused."""
    stubs, cells = [row[0] for row in below], top.raw
    if len(above) >= max(len(cells) - 1, 2) or not below:
        return False
    if len(stubs) > 1 and _names_the_rows(cells, stubs, is_widest=len(below[-1].raw) <= len(cells)):
        return True
    if not is_number(top[0]):
        has_a_word = any(is_word(cell) and is_number(below[0][n]) for n, cell in enumerate(cells))
        is_named = has_a_word or (top[0] != "-" and len(top[0]) != 1 and names_things(top[0]))
        if not is_named and _are_years(cells[1:]) and not _are_years(below[0].raw[1:]):
            raise Unreadable(say("tables.heading_or_point", row=top.number, cells=cells))
        return is_named
    heads_a_square = len(below) == len(cells) > 2 and all(not row[n].strip("0.,e+") for n, row in enumerate(below))
    if heads_a_square or not counts_from(cells, 0):
        return heads_a_square
    has_decimals = all(re.search("[.,]", cell) for cell in below[0].raw)
    if len(cells) > 1 and not has_decimals:
        raise Unreadable(say("tables.heading_or_point", row=top.number, cells=cells))
    return has_decimals


def _shape(label: str) -> list[tuple[bool, bool]]:
    return [(letter.isupper(), letter.isdigit()) for letter in label]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _names_the_index(row: Row, head: Row, below: Sequence[Row], lines: Mapping[int, str]) -> bool:
    """In cells, and not in spaced `lines`, a name alone could as well be a point whose values are missing."""
    width = len(below[0].raw)
    headings = head.raw[1 - width :]
    if len(head.raw) not in (width, width - 1) or row[0] in headings or row.number != head.number + 1:
        return False
    is_like_the_labels = len(row[0]) <= _SHORT_LABEL and _shape(row[0]) == _shape(below[0][0])
    is_indented = bool(lines) and _indent(lines[row.number]) > _indent(lines[below[0].number])
    if is_like_the_labels or is_indented:
        return False
    is_padded = bool(lines) and "  " in lines[head.number]  # as pandas pads its headings
    has_no_corner = is_padded and len(head.raw) < width
    if len(row.raw) > 1:
        return has_no_corner and lines[head.number].startswith(" " * len(lines[row.number].rstrip()))
    heads_a_square = headings == [each[0] for each in below]
    is_called_so = not head[0] and len(row[0]) > 1 and names_things(row[0])
    return has_no_corner or heads_a_square or is_called_so


def with_named_index(rows: Sequence[Row], lines: Mapping[int, str]) -> list[Row] | None:
    """pandas prints an index's name on a line of its own, under the headings. It is put in their corner."""
    for n in range(2, min(len(rows), _DEEPEST_HEADING)):
        head, index, first = rows[n - 2 : n + 1]
        is_above_numbers = any(map(is_number, first.raw[1:])) and not any(map(is_number, index.raw))
        if not is_above_numbers:
            continue
        is_a_point = is_word(head[0]) and all(map(is_number, head.raw[1:])) and len(head.raw) == len(first.raw)
        if is_a_point or not _names_the_index(index, head, rows[n:], lines):
            return None
        headings = [" ".join(index.raw), *head.raw[1 - len(first.raw) :]]
        return [*rows[: n - 2], Row(head.number, headings), *rows[n:]]
    return None


def _is_a_unit_or_type(cell: str) -> bool:
    return bool(is_a_unit(cell) or _BRACKETED.fullmatch(cell) or _TYPE.fullmatch(cell.lower()))


def _describes_columns(row: Row, body: Sequence[Row]) -> bool:
    """Whether it has units or types. A matrix's heading has the names of its rows, which may be "g" and "h"."""
    filled = [cell for cell in row.raw if not is_empty(cell)]
    if not filled or not set(filled).isdisjoint(each[0] for each in body):
        return False
    may_name_variables = all(len(cell) == 1 and cell.isalpha() for cell in filled)
    if may_name_variables or (row[0].isalpha() and names_things(row[0])):
        return False
    known = sum(map(_is_a_unit_or_type, filled))
    return squashed(row[0]) in _CAPTIONS or 2 * known >= len(filled)


def _could_head(row: Row, body: Sequence[Row]) -> bool:
    """Whether it has a name of its own for each column of numbers. The corner may be empty, or left out."""
    width = max(len(each.raw) for each in body)
    if len(row.raw) not in (width, width - 1) or row[0].endswith(":"):
        return False
    after_the_corner = zip(row.raw[1 - width :], body[0].raw[1:])
    names = [cell for cell, below in after_the_corner if is_number(below)]
    return all(names) and len(set(names)) == len(names)


def heading_among(above: Sequence[Row], body: Sequence[Row], choices: Choices, *, is_spaced: bool) -> Row:
    """The last row, unless it has units or types. Where spaces part cells, any title could pass for headings."""
    position = len(above) - 1
    while position and _describes_columns(above[position], body):
        position -= 1
    if position < len(above) - 1 and _could_head(above[position], body):
        return above[position]
    lower = above[-1]
    if len(above) == 1 or is_spaced:
        return lower
    upper = above[-2]
    is_adjacent = upper.number + 1 == lower.number
    names_the_rows = body[-1][0] in lower.raw[1:] or body[0][0] in lower.raw[1:]
    if not is_adjacent or len(upper.raw) < max(len(lower.raw), 2) or names_the_rows or not _could_head(upper, body):
        return lower
    return _chosen(upper, lower, choices)


def check_not_amounts(heading: Row, first: Row) -> None:
    """A row of amounts over plain numbers could be the only row that shows its units."""
    cells = [heading[n] for n, cell in enumerate(first.raw) if is_number(cell)]
    if cells and all(map(amount_in, cells)) and not names_things(heading[0]):
        raise Unreadable(say("tables.heading_or_point", row=heading.number, cells=heading.raw))


def _chosen(upper: Row, lower: Row, choices: Choices) -> Row:
    if not choices.columns:
        raise Unreadable(say("tables.two_headings", upper=upper.number, lower=lower.number))
    wanted = set(map(squashed, choices.columns))
    is_in_upper = wanted <= set(map(squashed, upper.raw))
    return upper if is_in_upper else lower
