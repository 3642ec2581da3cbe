"""The instructor's own problems: a JSON problem, or points or a matrix in a table or an ARFF file."""

import csv
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any

from grader.core import files, limits, typed_json
from grader.core.errors import Unreadable, about, excerpt
from grader.core.expressions import MaybeThousands, parse_number
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.course.tables import Row, read_table, squashed
from grader.exercises.problem import Problem
from grader.exercises.registry import find_kind, parse_problem

Cells = list[str]
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".xlsm", ".ods")
_LABEL_HEADS = {"", "id", "label", "name", "point", "object", "etiqueta", "nombre", "punto", "objeto", "n"}
_EMPTY = ("", "-", "–", "—", "?", "NA", "N/A")
_FORMS = ("points", "distances", "similarities")


def load_problem(path: Path, options: Mapping[str, Any] | None = None) -> Problem:
    """`options` are problem keys that add to or replace the file's. For a table, `data` says what it holds."""
    options = dict(options or {})
    with about(path):
        suffix = path.suffix.lower()
        if suffix == ".arff":
            options.pop("data", None)
            data = _points(*_arff(files.decode(files.read_bytes(path, limits.PROBLEM_BYTES))))
        elif suffix in _TABLES and not files.read_bytes(path).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{"):
            data = _from_table(read_table(path).rows, options.pop("data", None))
        else:
            data = typed_json.loads(files.decode(files.read_bytes(path, limits.PROBLEM_BYTES)))
        return with_options(data, options)


def with_options(data: Any, options: Mapping[str, Any]) -> Problem:
    if not isinstance(data, dict):
        return parse_problem(data)
    own = {key.strip().lower(): value for key, value in data.items()}
    if "kind" in own and "kind" in options and find_kind(own["kind"]) != find_kind(options["kind"]):
        raise not_allowed("kind", own["kind"], options["kind"])
    return parse_problem(
        {key: value for key, value in data.items() if key.strip().lower() not in options} | dict(options)
    )


def _is_number(cell: str) -> bool:
    try:
        parse_number(cell)
    except Unreadable:
        return False
    return True


def _arff(text: str) -> tuple[Cells, list[Row]]:
    """The numeric attributes. Weka's class and other nominal attributes are no coordinates."""
    head, *data = re.split(r"(?im)^\s*@data\b", text, maxsplit=1)
    attributes = re.findall(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S+)""", head)
    numeric = [n for n, (_, kind) in enumerate(attributes) if kind.lower() in ("numeric", "real", "integer")]
    if not data or not numeric:
        raise Unreadable(say("course.arff_broken"))
    rows: list[Row] = []
    for number, line in enumerate(data[0].splitlines(), len(head.split("\n"))):
        if line.strip() and not line.lstrip().startswith("%"):
            cells = next(csv.reader([line[:100_000].replace("\t", ",")], quotechar="'", skipinitialspace=True))
            if len(cells) != len(attributes):
                raise Unreadable(say("givens.row_too_long", row=number, found=len(cells), count=len(attributes)))
            rows.append(Row(number, [str(len(rows) + 1), *(cells[n] for n in numeric)]))
    return ["", *(attributes[n][0] for n in numeric)], rows


def _from_table(rows: list[Row], form: object) -> dict[str, Any]:
    if form not in (None, *_FORMS):
        raise not_allowed("data", form, list(_FORMS))
    _check_count(len(rows) - 20)
    if all(len(row.raw) == 1 for row in rows) or any(re.search(r"[0-9] +[0-9]+(\.|$)", row[0]) for row in rows[-2:]):
        rows = [Row(row.number, ",".join(row.raw).split()) for row in rows]  # columns parted by spaces
    rows = [row for row in rows if not re.fullmatch(r"[-: ]*--[-: ]*", "".join(row.raw)) and not row[0].startswith("#")]
    margin = min((next(n for n, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    rows = [Row(row.number, _trimmed(row.cells[margin:])) for row in rows]
    numeric = [n for n, row in enumerate(rows) if any(map(_is_number, row.raw))]
    if not numeric:
        raise Unreadable(say("course.no_numbers"))
    first, head = numeric[0], rows[numeric[0] - 1].raw if numeric[0] else []
    below = [row[0] for row in rows[first + 1 :]]
    if (
        len(below) > 1
        and not _is_number(rows[first][0])
        and rows[first].raw[1:] in (below, [rows[first][1], *below[:-1]])
    ):
        first, head = first + 1, rows[first].raw  # numbers as labels
    elif first > 1 and len(head) == 1 and head[0] in rows[first - 2].raw:
        first, head = first - 1, rows[first - 2].raw  # a lower triangle's empty first row
    body = rows[first : numeric[-1] + 1]
    body += [row for row in rows[numeric[-1] + 1 : numeric[-1] + 2] if row[0] in head]  # an upper triangle's last row
    named = len({row[0] for row in body} & set(head)) >= max(len(body) - 1, 1 + (len(body) > 1))
    if form == "points" or (form is None and not named and not _looks_square(body)):
        return _points(head, body)
    return _matrix(head if named else [], body, str(form or "distances"))


def _check_count(count: int) -> None:
    if count > limits.POINTS:
        raise Unreadable(say("course.too_many_points", limit=limits.POINTS))


def _trimmed(cells: Cells) -> Cells:
    return cells[: max((n + 1 for n, cell in enumerate(cells) if cell), default=0)]


def _looks_square(body: Sequence[Row]) -> bool:
    """Whether rows without a heading are a triangle, or a square with zeros on its diagonal."""
    values = [row.raw[not _is_number(row[0]) and bool(row[0]) :] for row in body]
    counts = [sum(cell not in _EMPTY for cell in row) for row in values]
    steps = {b - a for a, b in pairwise(counts)}
    diagonal = all(len(row) > n and _is_number(row[n]) and not parse_number(row[n]) for n, row in enumerate(values))
    return len(body) > 2 and (steps in ({1}, {-1}) or diagonal)


def _numbers(body: Sequence[Row], columns: Sequence[int], head: Cells) -> list[list[Decimal | None]]:
    """The cells' values. "1.234" is refused where the rest of the table suggests that it may be 1234."""
    values: list[list[Decimal | None]] = []
    places = {}
    for row in body:
        values.append([])
        for column in columns:
            place = say("course.cell", row=row.number, column=head[column] if column < len(head) else column + 1)
            with about(place):
                value = None if row[column] in _EMPTY else parse_number(row[column])
            values[-1].append(value)
            places[row[column]] = value, place
    plain = {
        text: value
        for text, (value, _) in places.items()
        if value is not None and not isinstance(value, MaybeThousands)
    }
    marks = {mark for text in plain for mark in re.findall(r"([.,])[0-9]+$", text)}
    for text, (value, place) in places.items():
        if (
            isinstance(value, MaybeThousands)
            and text[-4] not in marks
            and (marks or any(abs(v) >= 100 for v in plain.values()))
        ):
            raise Unreadable(say("input.at", place=place, what=say("course.maybe_thousands", found=text)))
    return values


def _points(head: Cells, body: Sequence[Row]) -> dict[str, Any]:
    _check_count(len(body))
    width = max((len(row.raw) for row in body), default=0)
    numeric = [
        n for n in range(width) if 2 * sum(_is_number(row[n]) for row in body) > sum(bool(row[n]) for row in body)
    ]
    headed = len(head) >= width > 1 and squashed(head[0]) in _LABEL_HEADS
    textual = (n for n in range(width) if n not in numeric and (n == 0 or len({row[n] for row in body}) == len(body)))
    naming = 0 if headed else next(textual, None)
    if len(head) > 1 and width > len(head) + (naming == 0 and not headed):
        row = next(row for row in body if len(row.raw) == width)
        raise Unreadable(say("givens.row_too_long", row=row.number, found=width, count=len(head)))
    columns = [n for n in numeric if n != naming]
    points: dict[str, list[Decimal | None]] = {}
    for index, (row, values) in enumerate(zip(body, _numbers(body, columns, head)), 1):
        label = row[naming] or str(index)
        if None in values:
            column = columns[values.index(None)]
            raise Unreadable(
                say("course.cell_empty", row=row.number, column=head[column] if column < len(head) else column + 1)
            )
        if points.setdefault(label, values) is not values:
            raise Unreadable(say("givens.label_twice", label=excerpt(label)))
    return {"points": points}


def _matrix(head: Cells, body: Sequence[Row], form: str) -> dict[str, Any]:
    _check_count(len(body))
    labelled = bool(head) or not any(_is_number(row[0]) for row in body)
    width = max(len(row.raw) for row in body)
    rows = [row[0] for row in body]
    if head and head[0] and (head[0] in rows or len(head) < width):
        head = ["", *head]  # the corner cell was left out
    values = _numbers(body, range(labelled, width), head)
    if not head:
        cells = [row[: len(source.raw) - labelled] for row, source in zip(values, body)]
        lower = len(cells[0]) == 1 and bool(cells[0][0]) and form == "distances"  # its empty first row is left out
        if lower and labelled:
            raise Unreadable(say("course.needs_heading"))
        return {"labels": rows if labelled else [str(n + 1) for n in range(len(rows) + lower)], form: cells}
    columns = head[1:]
    labels = list(dict.fromkeys(columns + rows if columns[0] not in rows else rows + columns))
    if len(set(rows)) < len(rows):
        raise Unreadable(say("givens.label_twice", label=next(label for label in rows if rows.count(label) > 1)))
    given = {}
    for label, row, source in zip(rows, values, body):
        if len(source.raw) > len(head):
            raise Unreadable(say("givens.row_too_long", row=label, found=len(source.raw) - 1, count=len(columns)))
        given[label] = dict(zip(columns, row))
    return {"labels": labels, form: [[given.get(a, {}).get(b) for b in labels] for a in labels]}
