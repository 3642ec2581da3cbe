"""Class lists: the platforms' exports in English and Spanish, spreadsheets, and pasted lists."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.core import limits
from grader.core.errors import Unreadable, about, excerpt
from grader.core.messages import Message, say
from grader.core.times import parse_time
from grader.course.people.pasted import EMAIL, ID, is_like_username, read_pasted
from grader.tabular.tables import Row, Table, read_table, squashed

# Headings by role, without case, accents or punctuation; the earlier one wins.
HEADINGS = {
    "id": "idnumber numerodeid sisuserid sid studentid studentnumber studentno iddeestudiante iddelestudiante "
    "iddealumno iddelalumno idalumno idestudiante id nia niu nip niub dni nif dninie dninif documento matricula "
    "numerodematricula expediente numerodeexpediente codigo carne legajo rut userid identifier identificador",
    "username": "username nombredeusuario sisloginid loginid login usuario user netid",
    "email": "emailaddress direcciondecorreo direcciondecorreoelectronico email mail correo correoelectronico",
    "first": "firstname givenname forename first nombre nombres",
    "last": "lastname surname familyname last apellidos apellido primerapellido apellido1",
    "last2": "segundoapellido apellido2",
    "name": "fullname nombrecompleto nombreyapellidos apellidosynombre apellidosnombre name names studentname "
    "student students alumno alumnos alumnoa alumna estudiante estudiantes",
    "group": "group groups groupname grupo grupos team equipo",
    "section": "section sections sectionname seccion secciones turno grupodeclase grupodeteoria",
    "canvas": "canvasuserid",
    "modified": "lastmodifiedsubmission ultimamodificacionentrega",
    "role": "role roles rol",
}
# What identifies a student, best first. Moodle's participant number changes with every assignment, so it does so only
# where there is nothing else.
IDENTIFYING = ("id", "username", "email", "canvas")
_STAFF = re.compile(
    "instructor|teacher|profesor|docente|^ta$|assistant|ayudante|reader|lector|tutor|manager|gestor|observ|design|disen|grader"
)
_TEST_NAMES = {
    "studentdeprueba",
    "studenttest",
    "teststudent",
    "estudiantedeprueba",
    "depruebaestudiante",
    "pruebaestudiantede",
}
_NO_GROUP = {"defaultgroup", "grupopredeterminado", "grupopordefecto"}  # Moodle's, for anyone in none or in several
_TOTALS = ("total", "totales")
POINTS_ROWS = {"pointspossible", "puntosposibles"}
_HEADER_SEARCH = 30


@dataclass(frozen=True)
class Person:
    student: str
    name: str
    ids: dict[str, str] = field(default_factory=dict)
    group: str | None = None
    row: Row | None = None
    section: str | None = None
    modified: datetime | None = None  # when Moodle says that they last changed their submission

    @property
    def is_anonymous(self) -> bool:
        return is_anonymous(self.name, self.ids)

    def cell(self, column: int | None) -> str:
        return self.row[column] if self.row else ""


@dataclass(frozen=True)
class Roster:
    people: list[Person]
    left_out: list[Message]
    doubts: list[Message]  # what may be students, and got no sheet
    table: Table
    header: Row | None
    columns: dict[str, int]

    @property
    def is_anonymous(self) -> bool:
        return all(person.is_anonymous for person in self.people)


def is_anonymous(name: str, ids: Mapping[str, str]) -> bool:
    """Under anonymous marking, Moodle gives a participant number and nothing else."""
    return not name and ids.keys() == {"moodle"}


def participant_id(number: str) -> str:
    return f"participant-{number}"


def load_roster(path: Path, named: Mapping[str, str] | None = None) -> Roster:
    """`named` gives the heading or number of a column by role: id, name, email, group or section."""
    with about(path):
        table = read_table(path)
        if len(table.rows) > limits.STUDENTS + _HEADER_SEARCH:
            raise Unreadable(
                say("input.too_many", found=say("course.rows", count=len(table.rows)), limit=limits.STUDENTS)
            )
        header, columns = _find_header(table.rows, named or {})
        rows = [row for row in table.rows if not header or row.number > header.number]
        if header is None and not named:
            rows, columns = read_pasted(rows, table.separator)
        _tell_platform_ids(columns, header, rows)
        people, left_out = list[Person](), list[Message]()
        doubts = [say("course.unread_sheet", name=name) for name in table.unread_sheets]
        for row in rows:
            person, reason = _person(row, columns), _why_left_out(row, columns, header)
            if reason or not person.student:
                text = excerpt(" ".join(filter(None, row.cells[:2])))
                (left_out if reason else doubts).append(
                    say("course.left_out", row=row.number, text=text, why=say(f"course.{reason or 'no_id'}"))
                )
            else:
                people.append(person)
        _check(people, columns)
        return Roster(people, left_out, doubts, table, header, columns)


def _roles(row: Row) -> dict[str, int]:
    heads = [squashed(cell) for cell in row.cells[:200]]
    found: dict[str, int] = {}
    for role, names in HEADINGS.items():
        matches = [heads.index(name) for name in names.split() if name in heads]
        found |= {role: matches[0]} if matches else {}
        found |= {f"id:{heads[n]}": n for n in matches[1:]} if role == "id" else {}
    if "id" not in found and {"student", "name"} <= set(heads):
        found["id"] = heads.index("student")
    return found


def _find_header(rows: list[Row], named: Mapping[str, str]) -> tuple[Row | None, dict[str, int]]:
    def columns(row: Row) -> dict[str, int]:
        heads = [squashed(cell) for cell in row.cells]
        return _roles(row) | {
            role: heads.index(squashed(name)) for role, name in named.items() if squashed(name) in heads
        }

    widest = max(sum(map(bool, row.cells)) for row in rows[:_HEADER_SEARCH])
    candidates = [row for row in rows[:_HEADER_SEARCH] if sum(map(bool, row.cells)) >= min(widest, 2)]
    header = max(candidates, key=lambda row: len(columns(row)))
    found, heads = columns(header), [squashed(cell) for cell in header.cells]
    for name in named.values():
        if squashed(name) not in heads and not (name.isdecimal() and 0 < int(name) <= len(heads)):
            raise Unreadable(say("course.no_such_column", name=name, heads=header.cells[:20]))
    numbered = {role: int(name) - 1 for role, name in named.items() if squashed(name) not in heads}
    if "name" in named:
        found = {role: column for role, column in found.items() if role not in ("first", "last", "last2")}
    # With only numbered columns, the first row is a heading if it lacks the digits that the ids below it have.
    unknown_heading = "id" in numbered and _heads_ids(
        header[numbered["id"]], [row[numbered["id"]] for row in rows[-2:]]
    )
    is_data = any(EMAIL.fullmatch(cell) or cell.isdecimal() for cell in header.cells) and len(found) < 2
    if (not found or is_data) and not unknown_heading:
        return None, numbered
    found |= numbered
    if not found.keys() & set(IDENTIFYING):
        body = [row for row in rows if row.number > header.number]
        if any(
            body and all(ID.fullmatch(row[n]) for row in body) for n in range(len(heads)) if n not in found.values()
        ):
            raise Unreadable(say("course.unknown_headings", heads=header.cells[:20]))
    return header, found


def _heads_ids(cell: str, below: list[str]) -> bool:
    return not ID.fullmatch(cell) and all(map(ID.fullmatch, below)) and not is_like_username(cell, below)


def _tell_platform_ids(columns: dict[str, int], header: Row | None, rows: list[Row]) -> None:
    """Canvas's "ID" and Moodle's "Identifier" are the platform's own numbers."""
    heads = [squashed(cell) for cell in header.cells] if header else []
    canvas = "id" in heads and ("sisloginid" in heads or {"student", "section"} <= set(heads))
    for role, column in list(columns.items()):
        if not role.startswith("id") or not rows:
            continue
        cells = [squashed(row[column]) for row in rows if squashed(row[column]) not in ("", *_TOTALS)]
        if cells and all(re.fullmatch("particip[a-z]*[0-9]+", cell) for cell in cells):
            columns["moodle"] = columns.pop(role)
        elif canvas and heads[column] == "id":
            columns["canvas"] = columns.pop(role)
    if "id" not in columns and (other := next((role for role in columns if role.startswith("id:")), None)):
        columns["id"] = columns.pop(other)


def _name(row: Row, columns: dict[str, int]) -> str:
    parts = [row[columns.get(role)] for role in ("first", "last", "last2")]
    if "name" in columns and "first" not in columns and "last" in columns:
        parts[0] = row[columns["name"]]
    elif "name" in columns and "last" not in columns:
        return row[columns["name"]]
    return " ".join(filter(None, parts))


def _person(row: Row, columns: dict[str, int]) -> Person:
    roles = [role for role in columns if role in (*IDENTIFYING, "moodle") or role.startswith("id:")]
    ids = {role: row[columns[role]] for role in roles if row[columns[role]] not in ("", "-")}
    if "moodle" in ids:
        ids["moodle"] = re.sub(r"\D", "", ids["moodle"])
    name = _name(row, columns)
    by_name = "" if columns.keys() & set(IDENTIFYING) else name
    student = next((ids[role] for role in IDENTIFYING if role in ids), by_name)
    if is_anonymous(name, ids) and not columns.keys() & set(IDENTIFYING):
        student = participant_id(ids["moodle"])
    group, section = (row[columns.get(role)] or None for role in ("group", "section"))
    if squashed(group or "") in _NO_GROUP:
        group = None
    return Person(student, name, ids, group, row, section, moodle_time(row[columns.get("modified")]))


def moodle_time(cell: str) -> datetime | None:
    """Moodle writes a dash for none. A date that cannot be read is no evidence either."""
    try:
        return parse_time(cell).replace(tzinfo=None) if len(cell) > 1 else None
    except Unreadable:
        return None


def _why_left_out(row: Row, columns: dict[str, int], header: Row | None) -> str | None:
    role, name = squashed(row[columns.get("role")]), squashed(_name(row, columns))
    login = row[columns.get("username")]
    if header and row.cells == header.cells:
        return "repeated_heading"
    if squashed(row[0]) in POINTS_ROWS or ("canvas" in columns and not row[columns["canvas"]]):
        return "points_row"
    if _STAFF.search(role) and not re.search("student|estudiante|alumn", role):
        return "staff"
    if ("canvas" in columns and (name in _TEST_NAMES or re.fullmatch("[0-9a-f]{40}", login))) or login.endswith(
        "_previewuser"
    ):
        return "test_student"
    if header and sum(map(bool, header.cells)) > 1 and not name and not any(row.cells[1:]) and " " in row[0]:
        return "not_a_student"
    return "not_a_student" if squashed(row[0]) in _TOTALS else None


def _check(people: list[Person], columns: dict[str, int]) -> None:
    if not people:
        raise Unreadable(say("course.no_students"))
    if len(people) > limits.STUDENTS:
        raise Unreadable(say("input.too_many", found=say("course.rows", count=len(people)), limit=limits.STUDENTS))
    rows: dict[tuple[str, str], list[int]] = defaultdict(list)
    for person in people:
        number = person.row.number if person.row else 0
        cells = [person.row.raw[n] for n in columns.values() if person.row and n < len(person.row.raw)]
        swallowed = any(re.search(r"[\r\n].*[,;\t]", cell) for cell in cells)  # rows, between two stray quotes
        if swallowed or max(map(len, (person.student, person.name, *person.ids.values()))) > limits.NAME_LENGTH:
            raise Unreadable(say("course.long_cell", row=number, limit=limits.NAME_LENGTH))
        if re.fullmatch(r"[0-9][.,][0-9]+[eE]\+[0-9]+", person.student):
            raise Unreadable(say("course.mangled_id", row=number, id=person.student))
        others = [(role, person.ids[role]) for role in IDENTIFYING if role in person.ids]
        for role, value in [("", person.student), *others]:
            rows[role, value.lower() if role == "email" else value].append(number)
    for (_, value), numbers in rows.items():
        if len(numbers) > 1:
            raise Unreadable(say("course.duplicate_id", id=value, rows=numbers[:20]))
