"""overrides.csv: the instructor's decisions, as rows, as a wide table, or as one after the other."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from grader.core.errors import Unreadable, about
from grader.core.languages import number_separator
from grader.core.messages import Message, say
from grader.course.assignment.plan import Plan
from grader.course.results.decisions import COLUMNS, ON_A_HOLD, Decision
from grader.course.results.rows import SUBJECTS, VERDICTS, Entry, RowReader, looks_like_a_decision
from grader.course.results.wide import REASON_HEADS, WideHeader, read_wide, wide_header
from grader.tabular.tables import Row, Table, squashed, to_csv

_HEADINGS = {
    "student": ("student", "id", "estudiante", "alumno"),
    "exercise": ("exercise", "ejercicio"),
    "marks": ("marks", "mark", "puntos", "nota", "puntuacion"),
    "reason": REASON_HEADS,
}
_HEADER_SEARCH = 30
_DATE = re.compile(r"[0-9]+[-/ ].*[0-9]")
_LongHeader = dict[str, int]
_USUAL_ORDER = {key: n for n, key in enumerate(COLUMNS)}


@dataclass(frozen=True)
class Overrides:
    table: Table
    entries: list[Entry] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)  # about rows that decide nothing
    last_header: _LongHeader | WideHeader | None = None


def separator_for(plan: Plan) -> str:
    """Excel splits columns at semicolons wherever the decimal mark is a comma."""
    return number_separator(plan.language)


def blank_table(plan: Plan) -> Table:
    return Table([Row(1, list(COLUMNS))], separator_for(plan))


def read_overrides(table: Table, reader: RowReader) -> Overrides:
    header: _LongHeader | WideHeader | None = None
    entries: list[Entry] = []
    warnings: list[Message] = []
    above: list[Row] = []
    for row in (_resplit(row, table.separator) for row in table.rows):
        if row[0].startswith("#") and (header or len(row[0]) > 1):
            continue
        if new := _as_header(row, header, reader):
            header = new
        elif header is None:
            above.append(row)
        else:
            with about(say("course.row_n", n=row.number)):
                if not isinstance(header, WideHeader):
                    entries += _read_long(header, row, table.separator, reader, warnings)
                elif _is_long(row, reader):
                    entries += _read_long(_USUAL_ORDER, row, table.separator, reader, warnings)
                else:
                    entries += read_wide(header, row, reader, warnings)
    if header is None or len(above) > _HEADER_SEARCH:
        raise Unreadable(say("decisions.needs_columns", columns=list(COLUMNS), exercises=list(reader.maxima)))
    warnings += [say("decisions.above_heading", row=row.number) for row in above if _seems_to_decide(row, reader)]
    distinct = list({repr(warning): warning for warning in warnings}.values())
    return Overrides(table, _told_apart(entries), distinct, header)


def _resplit(row: Row, separator: str) -> Row:
    """A row that was typed or pasted with the other separator."""
    other = ";" if separator == "," else ","
    typed = separator.join(row.raw).rstrip(separator)
    if row[0].count(other) < 2 or (other == "," and any(row.cells[1:])):
        return row
    return Row(row.number, next(csv.reader([" ".join(typed.splitlines())], delimiter=other)))


def _is_long(row: Row, reader: RowReader) -> bool:
    """One of the rows that a message proposes, added below a table of marks."""
    names_a_subject = squashed(row[1]) in SUBJECTS or (reader.exercise(row[1]) and not looks_like_a_decision(row[1]))
    return bool(names_a_subject) or VERDICTS.get(squashed(row[2])) in (*ON_A_HOLD, "ignore")


def _as_header(
    row: Row, current: _LongHeader | WideHeader | None, reader: RowReader
) -> _LongHeader | WideHeader | None:
    """A decision's reason may be a word that also heads columns, such as "email"."""
    if current:
        student = row[current.student if isinstance(current, WideHeader) else current["student"]]
        values = [cell for cell in row.cells if looks_like_a_decision(cell) or _DATE.match(cell)]
        if reader.directory.find(student) or not all(map(reader.exercise, values)):
            return None
    return _long_header(row) or wide_header(row, reader)


def _long_header(row: Row) -> _LongHeader | None:
    heads = [squashed(cell) for cell in row.cells[:200]]
    columns = {key: heads.index(name) for key, names in _HEADINGS.items() for name in names[::-1] if name in heads}
    return columns if {"student", "exercise", "marks"} <= columns.keys() else None


def _seems_to_decide(row: Row, reader: RowReader) -> bool:
    return bool(reader.directory.find(row[0])) and any(map(looks_like_a_decision, row.cells[1:]))


def _read_long(
    header: _LongHeader, row: Row, separator: str, reader: RowReader, warnings: list[Message]
) -> list[Entry]:
    student, exercise, marks, reason = (row[header.get(key)] for key in COLUMNS)
    if not marks:
        # A row of a list that is still to be filled in has a student and an exercise, and nothing else.
        unused = [cell for n, cell in enumerate(row.cells) if cell and n >= min(header.values())]
        awaits_marks = reader.exercise(exercise) and not reason and not any(map(looks_like_a_decision, unused[2:]))
        if not awaits_marks:
            warnings.append(say("decisions.no_marks", row=row.number, text=separator.join(row.cells).strip(separator)))
        return []
    next_cell = row[header["marks"] + 1]
    if separator == "," and marks.isdecimal() and next_cell.isdecimal():
        raise Unreadable(say("course.split_decimal", found=f"{marks},{next_cell}"))
    return [replace(reader.read(student, exercise, marks, reason), row=row.number)]


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """A second "keep" row is a second decision. A second mark for the same thing is a contradiction."""
    counts: Counter[str] = Counter()
    firsts: dict[tuple[str, ...], Entry] = {}
    distinct = []
    for entry in entries:
        if entry.decision.kind in (*ON_A_HOLD, "ignore"):
            counts[entry.key] += 1
            distinct.append(replace(entry, key=f"{entry.key}#{counts[entry.key]}"))
            continue
        first = firsts.setdefault(entry.slot, entry)
        if first is not entry:
            with about(say("course.row_n", n=entry.row)):
                raise Unreadable(say("course.overridden_twice", row=first.row))
        distinct.append(entry)
    return distinct


def edited(overrides: Overrides, plan: Plan, *, without: Collection[Entry], added: Sequence[Decision]) -> Table:
    """The table with these changes, and all its other cells as they were."""
    rows = {row.number: list(_resplit(row, overrides.table.separator).raw) for row in overrides.table.rows}
    for entry in without:
        if not entry.cells:
            del rows[entry.row]
        for column in entry.cells:
            rows[entry.row][column] = ""
    lines = list(rows.values())
    header = overrides.last_header
    if added and not (isinstance(header, dict) and "reason" in header):
        header = _USUAL_ORDER
        lines.append(list(COLUMNS))
    for decision in added:
        assert isinstance(header, dict)
        line = [""] * (max(header.values()) + 1)
        for key, cell in zip(COLUMNS, decision.cells(plan.voice)):
            line[header[key]] = cell
        lines.append(line)
    return Table([Row(number, line) for number, line in enumerate(lines, 1)], overrides.table.separator)


def as_bytes(table: Table) -> bytes:
    return to_csv((row.raw for row in table.rows), table.separator).encode("utf-8-sig")
