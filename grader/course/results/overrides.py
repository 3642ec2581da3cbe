"""overrides.csv: the instructor's decisions, as rows, as a wide table, or as one after the other."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from grader.core.errors import Unreadable, about
from grader.core.messages import Message, say
from grader.course.assignment.plan import Plan
from grader.course.results.decisions import COLUMNS, ON_A_HOLD, Decision
from grader.course.results.rows import Entry, RowReader, looks_like_a_decision
from grader.course.results.wide import REASON_HEADS, WideHeader, read_wide, wide_header
from grader.tabular.tables import Row, Table, squashed, to_csv

_HEADINGS = {
    "student": ("student", "id", "estudiante", "alumno"),
    "exercise": ("exercise", "ejercicio"),
    "marks": ("marks", "mark", "puntos", "nota", "puntuacion"),
    "reason": REASON_HEADS,
}
_HEADER_SEARCH = 30
_LongHeader = dict[str, int]


@dataclass(frozen=True)
class Overrides:
    table: Table
    entries: list[Entry] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)  # about rows that decide nothing
    last_header: _LongHeader | WideHeader | None = None


def separator_for(plan: Plan) -> str:
    """Excel splits columns at semicolons wherever the decimal mark is a comma."""
    return ";" if plan.language == "es" else ","


def blank_table(plan: Plan) -> Table:
    return Table([Row(1, list(COLUMNS))], separator_for(plan))


def read_overrides(table: Table, reader: RowReader) -> Overrides:
    header: _LongHeader | WideHeader | None = None
    entries: list[Entry] = []
    warnings: list[Message] = []
    above: list[Row] = []
    for row in table.rows:
        if row[0].startswith("#") and (header or len(row[0]) > 1):
            continue
        if new := _long_header(row) or wide_header(row, reader):
            header = new
        elif header is None:
            above.append(row)
        else:
            with about(say("course.row_n", n=row.number)):
                if isinstance(header, WideHeader):
                    entries += read_wide(header, row, reader, warnings)
                else:
                    entries += _read_long(header, row, table.separator, reader, warnings)
    if header is None or len(above) > _HEADER_SEARCH:
        raise Unreadable(say("decisions.needs_columns", columns=list(COLUMNS), exercises=list(reader.maxima)))
    warnings += [say("decisions.above_heading", row=row.number) for row in above if _seems_to_decide(row, reader)]
    distinct = list({repr(warning): warning for warning in warnings}.values())
    return Overrides(table, _told_apart(entries), distinct, header)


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
            entry = entry if counts[entry.key] == 1 else replace(entry, key=f"{entry.key}|{counts[entry.key]}")
        first = firsts.setdefault(entry.slot, entry)
        if first is not entry:
            with about(say("course.row_n", n=entry.row)):
                raise Unreadable(say("course.overridden_twice", row=first.row))
        distinct.append(entry)
    return distinct


def edited(overrides: Overrides, plan: Plan, *, without: Collection[Entry], added: Sequence[Decision]) -> Table:
    """The table with these changes, and all its other cells as they were."""
    rows = {row.number: list(row.raw) for row in overrides.table.rows}
    for entry in without:
        if not entry.cells:
            del rows[entry.row]
        for column in entry.cells:
            rows[entry.row][column] = ""
    lines = list(rows.values())
    header = overrides.last_header
    if added and not (isinstance(header, dict) and "reason" in header):
        header = {key: n for n, key in enumerate(COLUMNS)}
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
