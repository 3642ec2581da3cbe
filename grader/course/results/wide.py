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
_STATUS_HEADS = ("status", "estado")
_OTHER_HEADS = {"max", "dayslate", "attempts", *" ".join(HEADINGS.values()).split(), *_STUDENT_HEADS}
_WORTH = re.compile(r"\s*(\(.*\)|\[.*\]|/\s*[0-9.,]+)$")  # as in "q1 (2.5)"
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
    terms = {n: head for n, head in enumerate(heads) if SUBJECTS.get(head) in ("due", "late") and n not in exercises}
    name, reason, status = column(_NAME_HEADS, student), column(REASON_HEADS), column(_STATUS_HEADS)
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
    _check_width(header, row)
    filled = {n: row[n] for n in range(len(row.raw)) if row[n] not in _EMPTY}
    for n in header.unknown:
        if n and n in filled and looks_like_a_decision(filled[n]):
            heading = header.row[n] or n + 1
            warnings.append(say("decisions.unknown_column", heading=heading, exercises=list(reader.maxima)))

    columns = header.exercises | header.terms
    if header.total is not None:
        columns[header.total] = TOTAL
    if header.status is not None and VERDICTS.get(squashed(row[header.status])) in ABSENCES:
        columns[header.status] = TOTAL
    if header.name is not None and reader.manifest.anonymous:
        columns[header.name] = "name"
    cells = {n: subject for n, subject in columns.items() if n in filled}
    if not cells:
        return []
    _check_name(header, row, reader)

    has_total = header.total in cells and squashed(row[header.total]) not in VERDICTS

    def read(n: int, subject: str) -> Entry:
        is_absence = subject != "name" and VERDICTS.get(squashed(filled[n])) in ABSENCES
        with about(header.row[n]):
            entry = reader.read(row[header.student], "" if is_absence else subject, filled[n], row[header.reason])
        sums = [header.total] if has_total and subject not in ("name", *header.terms.values()) else []
        return replace(entry, row=row.number, cells=(n, *filter(None, sums)))

    entries = [read(n, subject) for n, subject in cells.items() if not (has_total and n == header.total)]
    absences = {entry.decision.kind for entry in entries} & set(ABSENCES)
    parts = [entry.decision for entry in entries if entry.decision.kind == "marks"]
    if len(absences) + bool(parts) > 1:
        raise Unreadable(say("decisions.absent_with_marks"))
    if absences:  # "NP" in every column is one decision
        repeats = [entry for entry in entries if entry.decision.kind in ABSENCES]
        once = replace(repeats[0], cells=tuple(n for entry in repeats for n in entry.cells))
        return [once, *(entry for entry in entries if entry not in repeats)]
    if header.total is None or not has_total:
        return entries
    if parts:
        _check_sum(row[header.total], parts, reader.plan)
        return entries
    whole = read(header.total, TOTAL)
    if header.exercises and not whole.decision.marks:  # as a formula gives for an empty row
        warnings.append(say("decisions.empty_sum", row=row.number))
        return entries
    return [*entries, whole]


def _check_width(header: WideHeader, row: Row) -> None:
    """A decimal comma in a comma-separated file pushes the later cells along."""
    beyond = [cell for cell in row.cells[len(header.row.raw) :] if cell]
    if beyond or row[header.reason].isdecimal():
        raise Unreadable(say("decisions.row_too_long", found=(beyond or [row[header.reason]])[0]))


def _check_name(header: WideHeader, row: Row, reader: RowReader) -> None:
    """Sorting one column of a spreadsheet without the others gives everyone someone else's marks."""
    name, (_, sheets) = row[header.name], reader.whom(row[header.student])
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
