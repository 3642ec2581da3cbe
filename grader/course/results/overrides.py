"""overrides.csv: marks that the instructor sets by hand. grader reads the file and never rewrites it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from grader.core import files
from grader.core.errors import Unreadable, about, excerpt
from grader.core.expressions import parse_number
from grader.core.messages import Message, say
from grader.core.models import not_allowed
from grader.course.assignment.plan import Plan
from grader.course.issuing.codes import tidy_code
from grader.course.manifest import Sheet
from grader.course.people.directory import Directory
from grader.tabular.tables import Row, read_table, squashed, to_csv

TOTAL = "total"
_COLUMNS = {
    "student": ("student", "id", "estudiante", "alumno"),
    "exercise": ("exercise", "ejercicio"),
    "marks": ("marks", "mark", "puntos", "nota", "puntuacion"),
    "reason": ("reason", "motivo", "razon"),
}
_ACCEPT, _IGNORE = ("accept", "aceptar"), ("ignore", "ignorar")


@dataclass(frozen=True)
class Override:
    share: Decimal  # of the maximum, so that it keeps its meaning when the exercise is reweighted
    reason: str


@dataclass
class Corrections:
    """One student's overrides."""

    marks: dict[str, Override] = field(default_factory=dict)  # by exercise, or TOTAL
    accepted: Collection[str | None] = ()  # held files to mark against the student's own sheet


@dataclass
class Overrides:
    by_student: dict[str, Corrections] = field(default_factory=lambda: defaultdict(Corrections))
    scales: dict[str, Decimal] = field(default_factory=dict)  # what each row was out of when it was first read
    accepting: dict[str, Sheet] = field(default_factory=dict)  # each "accept" row's sheet, by the row's text
    ignored: set[str] = field(default_factory=set)  # files, by either of their names
    rescaled: list[Message] = field(default_factory=list)


def separator_for(plan: Plan) -> str:
    """Excel splits columns at semicolons wherever the decimal mark is a comma."""
    return ";" if plan.language == "es" else ","


def create_overrides(path: Path, plan: Plan) -> None:
    if not path.exists():
        files.write(path, to_csv([list(_COLUMNS)], separator_for(plan)).encode("utf-8-sig"))


def load_overrides(path: Path, plan: Plan, directory: Directory, scales: Mapping[str, Decimal]) -> Overrides:
    found = Overrides()
    if not path.exists() or not path.stat().st_size:
        return found
    maxima = {exercise.id: exercise.marks for exercise in plan.exercises} | {TOTAL: plan.maximum}
    rows: dict[tuple[str, str], int] = {}
    with about(path):
        table = read_table(path)
        header, columns = _header(table.rows)
        for row in (row for row in table.rows if row.number > header.number and not row[0].startswith("#")):
            student, exercise, marks, reason = (row[columns.get(key)] for key in _COLUMNS)
            if not marks:
                continue
            with about(say("course.row_n", n=row.number)):
                if table.separator == "," and marks.isdecimal() and (row[columns["marks"] + 1] or "x").isdecimal():
                    raise Unreadable(say("course.split_decimal", found=f"{marks},{row[columns['marks'] + 1]}"))
                if squashed(marks) in _IGNORE:
                    found.ignored.add(student.strip("[]"))
                    continue
                sheet = _student(student, directory)
                if squashed(marks) in _ACCEPT:
                    found.accepting[f"{sheet.student}|{reason}"] = sheet
                    continue
                exercise = _exercise(exercise, maxima)
                if (first := rows.setdefault((sheet.student, exercise), row.number)) != row.number:
                    raise Unreadable(say("course.overridden_twice", row=first))
                share = _share(marks, f"{sheet.student}|{exercise}", maxima[exercise], scales, found)
                # A group has one mark, unless a member has a row of their own.
                override = found.by_student[sheet.student].marks[exercise] = Override(share, reason)
                for member in directory.teams[sheet.sheet]:
                    found.by_student[member.student].marks.setdefault(exercise, override)
    return found


def _share(marks: str, row: str, maximum: Decimal, scales: Mapping[str, Decimal], found: Overrides) -> Decimal:
    """3/4 is three marks only where the exercise is worth four. Otherwise it could as well be 0.75 marks."""
    value, *out_of = (+parse_number(number) for number in marks.split("/", 1))
    name = "|".join([row, *(f"{number.normalize():f}" for number in (value, *out_of))])
    scale = found.scales[name] = scales.get(name) or maximum
    if not 0 <= value <= scale or out_of not in ([], [scale]):
        raise not_allowed("marks", marks, say("course.range", limit=scale))
    if scale != maximum:
        student, exercise = row.rsplit("|", 1)
        sizes = {"marks": value, "scale": scale, "now": value / scale * maximum, "max": maximum}
        found.rescaled.append(say("course.override_rescaled", student=student, exercise=exercise, **sizes))
    return value / scale if scale else value


def _header(rows: list[Row]) -> tuple[Row, dict[str, int]]:
    for row in rows[:30]:
        heads = [squashed(cell) for cell in row.cells]
        columns = {key: heads.index(name) for key, names in _COLUMNS.items() for name in names[::-1] if name in heads}
        if {"student", "exercise", "marks"} <= columns.keys():
            return row, columns
    raise Unreadable(say("course.needs_columns", columns=list(_COLUMNS)))


def _student(text: str, directory: Directory) -> Sheet:
    """By id, email, sheet code or group. Excel drops an id's leading zeros, which is forgiven where it is safe."""
    if sheet := directory.find(text) or directory.find(text.removeprefix("'")):
        return sheet
    everyone = directory.by_student.values()
    found = directory.teams.get(tidy_code(text)) or [
        sheet for sheet in everyone if text and text in (sheet.group, sheet.student.lstrip("0"))
    ]
    if len({sheet.sheet for sheet in found}) != 1:
        raise Unreadable(say("course.unknown_student", student=excerpt(text)))
    return found[0]


def _exercise(text: str, maxima: Mapping[str, Decimal]) -> str:
    for name in maxima:
        if name.lower() == text.lower():
            return name
    raise not_allowed("exercise", text, list(maxima))
