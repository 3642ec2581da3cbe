"""Data as exercises, NumPy, pandas and R print them."""

import re
from collections.abc import Sequence
from itertools import combinations
from math import comb, isqrt

from grader.core.errors import Unreadable
from grader.core.messages import say
from grader.tabular.cells import is_word
from grader.tabular.reading import Form
from grader.tabular.tables import Row, Table

_PAIR = re.compile(r"(?:(?P<label>[^\W\d]\w*) ?[=:]? ?)?[(\[](?P<numbers>[-−+0-9.,; /]+)[)\]]")
_BETWEEN_PAIRS = re.compile(r"([\s,;.{}]|\b(and|y|e)\b)*")
_CALL = r"(?:\w+\.)?(?:array|matrix|tensor)\("
_OPENING = re.compile(r"(array|matrix|tensor)\(\s*\[|\[\s*\[")
_ARRAY = re.compile(
    rf"(?m)^[ \t]*(?:Out ?\[[0-9]+\]: *|>>> )?(?:\w+ *= *)?(?P<call>{_CALL}\s*)?(?P<list>\[[-+0-9.,…enaif\s\[\]]*\])"
    r"(?(call)(?:,\s*\w+=(?:[\w.'\"<]+|\([0-9, ]*\)))*,?\s*\))[ \t\r]*$"
)
_INNER_LIST = re.compile(r"\[([^\[\]]*)\]")
_LIST_OF_LISTS = re.compile(rf"\[\s*({_INNER_LIST.pattern}[\s,]*)+\]")
_ELLIPSES = frozenset(["..", "...", "…", "⋮"])
_SHORTENED = re.compile(r"#.{0,9}\b[0-9,]+ more (rows?|variables?)\b|\s*\[ reached .*omitted")
_SIZE = re.compile(r"\[[0-9]+ rows x [0-9]+ columns\]")


def pairs_in(text: str) -> Table | None:
    """Points as exercises print them: "P1(1, 9), P2 = (3,5; 4)". Lines without any are kept, as titles are."""
    rows, found = [], False
    for number, line in enumerate(text.splitlines(), 1):
        pairs = list(_PAIR.finditer(line)) if len(line) < 5000 else []
        if pairs and not _BETWEEN_PAIRS.fullmatch(_PAIR.sub("", line)):
            return None
        found |= bool(pairs)
        for pair in pairs:
            mark = next(mark for mark in (";", ", ", ",", " ") if mark in f"{pair['numbers'].strip()} ")
            rows.append(Row(number, [*filter(None, [pair["label"]]), *pair["numbers"].strip().split(mark)]))
        rows += [Row(number, [f"# {line}"])] if line.strip() and not pairs else []
    return Table(rows, "") if found else None


def array_in(text: str, form: Form | None) -> Table | None:
    """NumPy's repr or str, or a list of lists. The lines around it are kept, as titles are."""
    opening = _OPENING.search(text)
    match = _ARRAY.match(text, text.rfind("\n", 0, opening.start()) + 1) if opening else None
    if not match:
        return None
    listed = match["list"]
    start = text.count("\n", 0, match.start("list")) + 1
    if _LIST_OF_LISTS.fullmatch(listed):
        rows = _rows_of(listed, start)
    elif match["call"] and _INNER_LIST.fullmatch(listed):
        rows = [Row(start, cells) for cells in _unflattened(_cells_of(listed[1:-1]), form)]
    else:
        return None
    around = text[: match.start()] + "\n" * match[0].count("\n") + text[match.end() :]
    if _OPENING.search(around):
        raise Unreadable(say("tables.two_arrays"))
    lines = enumerate(around.split("\n"), 1)
    notes = [Row(number, [f"# {line}"]) for number, line in lines if re.search(r"\w", line)]
    return Table([*notes, *rows], "")


def _cells_of(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def _rows_of(listed: str, line: int) -> list[Row]:
    rows, position = [], 0
    for inner in _INNER_LIST.finditer(listed):
        line += listed.count("\n", position, inner.start())
        position = inner.start()
        rows.append(Row(line, _cells_of(inner[1])))
    return rows


def _unflattened(cells: list[str], form: Form | None) -> list[list[str]]:
    """A flat array has points on a line, or a matrix's upper triangle row after row, as SciPy's `pdist` gives it."""
    size = isqrt(2 * len(cells)) + 1
    fills_a_triangle = size > 2 and comb(size, 2) == len(cells) and not any(cell[0] == "-" for cell in cells)
    if form == "points" or not fills_a_triangle:
        return [[cell] for cell in cells]
    if form is None:
        raise Unreadable(say("tables.line_or_triangle", count=len(cells), size=size))
    square = [["-"] * size for _ in range(size)]
    for (i, j), cell in zip(combinations(range(size), 2), cells):
        square[i][j] = cell
        square[j][i] = cell
    return square


def check_whole(text: str) -> None:
    """A long table is printed with dots, or a count, in place of some rows or columns."""
    for number, line in enumerate(text.splitlines(), 1):
        cells = re.split(r"[\s,;|\[\]]+", line.strip())
        has_dots = not _ELLIPSES.isdisjoint(cells)
        is_prose = any(is_word(cell) and cell not in _ELLIPSES for cell in cells[1:])
        if _SHORTENED.match(line) or (has_dots and not is_prose and _stands_for_data(cells)):
            raise Unreadable(say("tables.shortened", line=number))


def _stands_for_data(cells: Sequence[str]) -> bool:
    """Dots that end a row may be a missing value or a remark, which are dealt with in their cell."""
    filled = [cell for cell in cells if cell]
    return filled[0] in _ELLIPSES or "..." in filled[:-1]


def is_a_size(row: Row) -> bool:
    """pandas' last line."""
    return bool(_SIZE.fullmatch(row[0]))
