"""Marks as an ordinary table: a row for each student, and a column for each exercise."""

import re
from dataclasses import dataclass, replace

from grader.core.errors import Unreadable, about
from grader.core.expressions import parse_number
from grader.core.messages import Message, say
from grader.core.numbers import ZERO, total, unit
from grader.course.assignment.plan import Plan
from grader.course.people.names import could_be_one_person, plain
from grader.course.people.roster import HEADINGS
from grader.course.results.decisions import ABSENCES, TOTAL, Decision
from grader.course.results.rows import SUBJECTS, VERDICTS, Entry, RowReader, looks_like_a_decision
from grader.tabular.tables import Row, squashed

REASON_HEADS = ("reason", "motivo", "razon", "comment", "comments", "comentario", "comentarios", "observaciones")
_STUDENT_HEADS = " ".join(
    [HEADINGS["id"], HEADINGS["username"], HEADINGS["email"], "student estudiante alumno version sheet hoja"]
).split()
_NAME_HEADS = [*HEADINGS["name"].split(), "nombre"]
_TOTAL_HEADS = ("total", "nota", "notafinal", "notatotal", "grade", "mark", "marks", "calificacion", "puntos")
_FOOTERS = ("total", "totales", "mean", "average", "media", "promedio")
_STATUS_HEADS = ("status", "estado")
_OTHER_HEADS = {"max", "dayslate", "attempts", *" ".join(HEADINGS.values()).split(), *_STUDENT_HEADS}
_WORTH = re.compile(r"\s*(\(.*\)|\[.*\]|/\s*[0-9.,]+)$")  # as in "q1 (2.5)"
_STATED_WORTH = re.compile(r"[(\[/][^0-9]*([0-9]+(?:[.,][0-9]+)?)[^0-9%]*$")
_EMPTY = ("", "-", "–", "—")


@dataclass(frozen=True)
class WideHeader:
    row: Row
    student: int
    name: int | None
    reason: int | None
    status: int | None
    total: int | None
    exercises: dict[int, str]
    terms: dict[int, str]  # extensions and days late
    unknown: list[int]


def wide_header(row: Row, reader: RowReader) -> WideHeader | None:
    cells = [_WORTH.sub("", cell) for cell in row.cells[:200]]
    heads = [squashed(cell) for cell in cells]
    exercises = {n: known for n, cell in enumerate(cells) if (known := _exercise(cell, reader))}

    def column(names: list[str] | tuple[str, ...], *taken: int | None) -> int | None:
        free = [n for name in names for n, head in enumerate(heads) if head == name]
        return next((n for n in free if n not in exercises and n not in taken), None)

    student = column([*_STUDENT_HEADS, *_NAME_HEADS, *HEADINGS["group"].split()])
    if len(set(exercises.values())) < len(exercises):
        raise Unreadable(say("decisions.column_twice", row=row.number))
    terms = {n: head for n, head in enumerate(heads) if SUBJECTS.get(head) in ("due", "late") and n not in exercises}
    name = column(_NAME_HEADS, student)
    reason = column(REASON_HEADS)
    status = column(_STATUS_HEADS)
    whole = column(_TOTAL_HEADS)
    if student is None or not (exercises or terms or whole is not None):
        return None
    read = {student, name, reason, status, whole, *exercises, *terms}
    unknown = [n for n, head in enumerate(heads) if n not in read and head not in _OTHER_HEADS]
    return WideHeader(row, student, name, reason, status, whole, exercises, terms, unknown)


def _exercise(heading: str, reader: RowReader) -> str | None:
    """By its id, or by a title that no other exercise has."""
    plan = reader.plan
    name = reader.exercise(heading)
    if name or not heading:
        return name if name != TOTAL else None
    titled = [each.id for each in plan.exercises if squashed(each.heading(plan.voice)) == squashed(heading)]
    return titled[0] if len(titled) == 1 else None


def read_wide(header: WideHeader, row: Row, reader: RowReader, warnings: list[Message]) -> list[Entry]:
    if squashed(row[header.student]) in _FOOTERS and not reader.directory.find(row[header.student]):
        return []
    _check_width(header, row)
    for n in header.unknown:
        if n and looks_like_a_decision(row[n]):  # a first column may well number the rows
            heading = header.row[n] or n + 1
            warnings.append(say("decisions.unknown_column", heading=heading, exercises=list(reader.maxima)))
    subjects = _subjects(header, row, reader)
    if not subjects:
        return []
    _check_name(header, row, reader)

    total_column = next((n for n, subject in subjects.items() if subject == TOTAL), None)
    entries = [_cell(header, row, n, subject, reader) for n, subject in subjects.items() if n != total_column]
    absences = [entry for entry in entries if entry.decision.kind in ABSENCES]
    parts = [entry for entry in entries if entry.decision.kind == "marks"]
    terms = [entry for entry in entries if entry not in (*absences, *parts)]
    if len({entry.decision.kind for entry in (*absences, *parts)}) > 1:
        raise Unreadable(say("decisions.absent_with_marks"))
    sums = () if total_column is None else (total_column,)
    if absences:  # "NP" in every column is one decision
        return [replace(absences[0], cells=(*(entry.cells[0] for entry in absences), *sums)), *terms]
    if total_column is None:
        return entries
    if parts:
        if "latepenalty" not in map(squashed, header.row.cells):  # as in our own gradebook, whose totals are net
            _check_sum(row[total_column], [entry.decision for entry in parts], reader.plan)
        return [*(replace(entry, cells=entry.cells + sums) for entry in parts), *terms]
    whole = _cell(header, row, total_column, TOTAL, reader)
    if header.exercises and not whole.decision.marks:  # as a formula gives for an empty row
        warnings.append(say("decisions.empty_sum", row=row.number))
        return terms
    return [whole, *terms]


def _subjects(header: WideHeader, row: Row, reader: RowReader) -> dict[int, str]:
    """What each filled cell is about, as the exercise column of a long row would say it. An absence has nothing."""
    columns = header.exercises | ({} if header.total is None else {header.total: TOTAL})
    absences = {
        n: "" for n in (*columns, header.status) if n is not None and VERDICTS.get(squashed(row[n])) in ABSENCES
    }
    columns |= absences | header.terms
    if header.name is not None and reader.manifest.anonymous:
        columns[header.name] = "name"
    return {n: subject for n, subject in columns.items() if row[n] not in _EMPTY}


def _cell(header: WideHeader, row: Row, column: int, subject: str, reader: RowReader) -> Entry:
    value = _out_of(row[column], header.row[column]) if reader.exercise(subject) else row[column]
    with about(header.row[column]):
        entry = reader.read(row[header.student], subject, value, row[header.reason])
    return replace(entry, row=row.number, cells=(column,))


def _out_of(cell: str, heading: str) -> str:
    """Under "q1 (2)", a mark is out of 2, which must then be what the exercise is worth."""
    worth = _STATED_WORTH.search(heading)
    return f"{cell}/{worth[1]}" if worth and "/" not in cell else cell


def _check_width(header: WideHeader, row: Row) -> None:
    """A decimal comma in a comma-separated file pushes the later cells along."""
    beyond = [cell for cell in row.cells[len(header.row.raw) :] if cell]
    if beyond or row[header.reason].isdecimal():
        raise Unreadable(say("decisions.row_too_long", found=(beyond or [row[header.reason]])[0]))


def _check_name(header: WideHeader, row: Row, reader: RowReader) -> None:
    """Sorting one column of a spreadsheet without the others gives everyone someone else's marks."""
    name = row[header.name]
    _, sheets = reader.whom(row[header.student])
    if len(sheets) > 1 or not name or plain(name) == plain(sheets[0].name):
        return
    if reader.directory.named(name) or not could_be_one_person(name, sheets[0].name):
        raise Unreadable(say("decisions.other_name", student=row[header.student], name=name, known=sheets[0].name))


def _check_sum(cell: str, parts: list[Decision], plan: Plan) -> None:
    """A total beside the exercises' marks is their sum, and no decision of its own."""
    marks = {part.exercise: part.marks or ZERO for part in parts}
    counted = total([marks.get(exercise.id, ZERO) for exercise in plan.counted])
    sums = [total(list(marks.values())), counted, counted * plan.maximum / plan.raw_maximum]
    stated = parse_number(cell.partition("/")[0])
    if all(abs(stated - each) > unit(2) for each in sums):
        raise Unreadable(say("decisions.wrong_sum", total=stated, sum=sums[-1]))
