"""Writing documents to their files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.core import files
from grader.core.errors import GraderError
from grader.core.languages import Language
from grader.core.messages import Voice, say
from grader.course.assignment.plan import Plan
from grader.course.folder import Folder
from grader.course.manifest import BoxMap, Sheet
from grader.exercises.problem import Problem
from grader.render import publishing
from grader.render.editable import Document, Format
from grader.render.html.documents import SheetDocuments, lone_section
from grader.render.json_files import blank_submission, tidy_json
from grader.render.pdf.layout import can_make_pdf
from grader.render.publishing import Form

Printable = Form | None
_FORMS: dict[str, Form] = {".pdf": "pdf", "": "pdf", ".html": "html", ".htm": "html"}
_EDITABLE: dict[str, Format] = {".md": "md", ".docx": "docx", ".tex": "tex"}


@dataclass(frozen=True)
class Written:
    warnings: list[str] = field(default_factory=list)  # of the layout
    boxes: BoxMap | None = None


def _printed_paths(folder: Folder, sheet: Sheet, form: Form) -> tuple[Path, Path]:
    return folder.student(sheet) / f"worksheet.{form}", folder.key(sheet, form)


def is_complete(folder: Folder, sheet: Sheet, printable: Printable, data_files: Sequence[str]) -> bool:
    handed_out = [folder.student(sheet) / name for name in ("answers.html", "answers.json", *data_files)]
    printed = _printed_paths(folder, sheet, printable) if printable else ()
    return all(path.exists() for path in (*handed_out, folder.key(sheet, "json"), *printed))


def _write_for_student(documents: SheetDocuments, home: Path) -> None:
    sheet, voice = documents.sheet, documents.plan.voice
    if not (home / "answers.json").exists():
        blank = blank_submission(sheet.sheet, sheet.student, documents.problems, voice, anonymous=documents.anonymous)
        files.write(home / "answers.json", blank)
    for name, content in publishing.answer_files(documents).items():
        files.write(home / name, content)


def _print(documents: SheetDocuments, form: Form, worksheet_path: Path, key_path: Path) -> Written:
    worksheet, key = publishing.worksheet(documents, form), publishing.key(documents, form)
    files.write(worksheet_path, worksheet.data)
    files.write(key_path, key.data)
    return Written(worksheet.warnings + key.warnings, worksheet.boxes)


def write_sheet(folder: Folder, plan: Plan, anonymous: bool, printable: Printable, sheet: Sheet) -> Written:
    documents = SheetDocuments(plan, sheet, anonymous)
    _write_for_student(documents, folder.student(sheet))
    answers = {name: problem.solution() for name, problem in documents.problems.items()}
    perfect = {"sheet": sheet.sheet, "student": sheet.student, "answers": answers}
    files.write(folder.key(sheet, "json"), tidy_json(perfect))
    return _print(documents, printable, *_printed_paths(folder, sheet, printable)) if printable else Written()


def write_preview(documents: SheetDocuments, target: Path, form: Form) -> tuple[list[Path], list[str]]:
    printed = target / f"worksheet.{form}", target / f"key.{form}"
    files.remove(target / "answers.json")
    _write_for_student(documents, target)
    return [*printed, target / "answers.html"], _print(documents, form, *printed).warnings


def write_books(folder: Folder, plan: Plan, sheets: Sequence[Sheet]) -> None:
    from grader.render.pdf.binding import Book, bind

    voice, names = plan.voice, [f"{sheet.who} · {sheet.sheet}" for sheet in sheets]
    version = voice.say("documents.version")
    by_name = {f"{version} {each.version_name}" if each.version else name: each for name, each in zip(names, sheets)}
    keys = [(name, folder.key(sheet, "pdf")) for name, sheet in by_name.items()]
    worksheets = list(zip(names, (folder.student(sheet) / "worksheet.pdf" for sheet in sheets)))
    books = {
        folder.keys_book: Book(f"{plan.name}: {voice.say('documents.key')}", keys),
        folder.answers_book: Book(f"{plan.name}: {voice.say('documents.final_answers')}", keys, opening_only=True),
        folder.print_book: Book(plan.name, worksheets, duplex=True),
    }
    for path, book in books.items():
        if not path.exists():
            with files.replacing(path) as scratch, scratch.open("wb") as file:
                bind(book, file)


def save_solution(problem: Problem, language: Language, path: Path) -> Path:
    section = lone_section(problem)
    title = section.exercise.heading(Voice(language))
    if editable := _EDITABLE.get(path.suffix.lower()):
        document = Document(path.stem, Voice(language))
        document.heading(1, title)
        document.statement(section)
        document.heading(2, say("documents.worked_solution"))
        document.solution(section, 3)
        (_, text), *figures = document.files(editable).items()
        for name, data in (*figures, (path.name, text)):
            files.write(path.parent / name, data)
        return path
    form = _FORMS.get(path.suffix.lower())
    if form is None:
        raise GraderError(say("workflows.solution_format", path=path))
    if form == "pdf" and not can_make_pdf():
        path, form = path.with_suffix(".html"), "html"
    plan = Plan(title=title, language=language, seed=0, exercises=[section.exercise])
    files.write(path, publishing.solution(plan, section, form).data)
    return path
