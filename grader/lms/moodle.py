"""Moodle's assignment: files for each student, and grades."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from grader.core.errors import GraderError, about
from grader.core.expressions import parse_number
from grader.core.messages import say
from grader.course.manifest import Sheet
from grader.course.people.roster import Person, Roster
from grader.course.results.lateness import days_message
from grader.course.results.records import Result
from grader.lms.request import Product, Request, scaled, zipped
from grader.tabular.tables import Row, as_text, squashed, to_csv

_HEADINGS = {
    "grade": ("grade", "calificacion"),
    "maximum": ("maximumgrade", "calificacionmaxima"),
    "changeable": ("gradecanbechanged", "lacalificacionpuedesercambiada"),
    "comments": ("feedbackcomments", "comentariosderetroalimentacion"),
}


def _numbered(request: Request) -> list[tuple[Person, Sheet]]:
    """Each sheet with its participant number: from the worksheet given, or the one that sheets were issued from."""
    sheets = request.manifest.enrolled
    if request.roster is None and all("moodle" in sheet.ids for sheet in sheets):
        request.notes.append(say("platforms.stored_numbers"))
        return [(Person(sheet.student, sheet.name, sheet.ids), sheet) for sheet in sheets]
    return request.matched(request.require_roster("worksheet", "moodle")[0])


def _entries(person: Person, paths: list[Path], stem: str | None = None) -> Iterator[tuple[str, bytes]]:
    """Moodle splits an entry's name at underscores, and skips those that start with a dot or a tilde."""
    name = " ".join(re.findall(r"[^\W_]+", person.name))[:60] or "Student"
    for path in paths:
        if not path.is_file():
            raise GraderError(say("platforms.unfinished", path=path))
        data = path.read_bytes()
        yield f"{name}_{person.ids['moodle']}_assignsubmission_file_{stem or path.stem}{path.suffix}", data


def handout(request: Request) -> Product:
    def entries() -> Iterator[tuple[str, bytes]]:
        for person, sheet in _numbered(request):
            home = request.folder.student(sheet)
            data = request.folder.data_files(sheet)
            yield from _entries(
                person, [*sorted(home.glob("worksheet.*"), reverse=True)[:1], home / "answers.html", *data]
            )

    return Product("moodle-handout.zip", zipped(entries()), say("platforms.steps_moodle_files"))


def feedback(request: Request) -> Product:
    def entries() -> Iterator[tuple[str, bytes]]:
        for person, sheet, _ in request.graded(_numbered(request)):
            page, pdf = (request.folder.feedback(sheet, extension) for extension in ("html", "pdf"))
            yield from _entries(person, [page, pdf] if pdf.exists() else [page], "feedback")

    return Product("moodle-feedback.zip", zipped(entries()), say("platforms.steps_moodle_files"))


def _comment(request: Request, result: Result) -> str:
    """Moodle stores it as HTML, and reads a backslash as an escape."""
    voice, parts = request.plan.voice, []
    for exercise in request.plan.counted:
        if marking := result.exercises.get(exercise.id):
            marks = voice.say("course.out_of", marks=Decimal(str(marking.marks)), max=Decimal(str(marking.max_marks)))
            parts.append(f"{exercise.heading(voice)} {marks}" + (f" ({marking.override})" if marking.override else ""))
    if result.days_late:
        cost = f" (−{voice(Decimal(str(result.late_penalty)))})" if result.late_penalty else ""
        parts.append(
            voice.say("platforms.late", days=days_message(result.days_late, at_least=not result.days_late_known)) + cost
        )
    text = "; ".join(filter(None, [*parts, result.override])).replace("[", "(").replace("]", ")")
    return html.escape(f"[{result.sheet}: {text}]", quote=False).replace("\\", "&#92;")


def grades(request: Request) -> Product:
    roster, header = request.require_roster("moodle", "moodle", "email", "id", "username")
    if "canvas" in roster.columns or {"availability", "sid"} & set(map(squashed, header.cells)):  # another platform's
        request.require_roster("moodle")
    return (
        _worksheet(request, roster, header)
        if "moodle" in roster.columns
        else _gradebook_import(request, roster, header)
    )


def _worksheet(request: Request, roster: Roster, header: Row) -> Product:
    heads = [squashed(cell) for cell in header.cells]
    columns = {role: heads.index(name) for role, names in _HEADINGS.items() for name in names if name in heads}
    if not {"grade", "maximum"} <= columns.keys():
        raise GraderError(say("platforms.no_maximum"))
    rows = {
        row.number: (row.raw + [""] * len(heads))[: len(heads)]
        for row in roster.table.rows
        if row.number >= header.number
    }
    for person, sheet, result in request.graded(request.matched(roster)):
        assert person.row
        if squashed(person.row[columns.get("changeable")]) == "no":
            request.attention.append(say("platforms.grade_locked", who=sheet.who))
        cells = rows[person.row.number]
        with about(say("course.row_n", n=person.row.number)):
            cells[columns["grade"]] = scaled(result, parse_number(person.row[columns["maximum"]]))
        if "comments" in columns:  # the instructor's own words stay; our earlier note goes
            own = re.sub(r"\[\w{4}-\w{4}: [^\]]*\]", "", cells[columns["comments"]]).strip()
            cells[columns["comments"]] = f"{own} {_comment(request, result)}".strip()
    return Product(
        "moodle-grades.csv", to_csv(rows.values()).encode("utf-8-sig"), say("platforms.steps_moodle_worksheet")
    )


def _gradebook_import(request: Request, roster: Roster, header: Row) -> Product:
    """A blank would erase a grade and an unknown student would cancel the import, so only graded rows are written."""
    graded = list(request.graded(request.matched(roster)))
    role = next(
        (r for r in ("email", "id", "username") if r in roster.columns and all(r in p.ids for p, *_ in graded)), None
    )
    if role is None:
        raise GraderError(say("platforms.needs_download", download=say("platforms.download_worksheet")))
    plan, key = request.plan, header[roster.columns[role]]
    rows = [[key, as_text(plan.title), plan.voice.say("documents.feedback")]]
    rows += [
        [as_text(person.ids[role]), scaled(result, plan.maximum), _comment(request, result)]
        for person, _, result in graded
    ]
    steps = say("platforms.steps_moodle_gradebook", key=key, max=plan.maximum)
    return Product("moodle-gradebook.csv", to_csv(rows).encode("utf-8-sig"), steps)
