"""Writing documents to their files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from grader.core import files
from grader.core.messages import Language, Voice
from grader.course.assignment.plan import Plan
from grader.course.folder import Folder
from grader.course.manifest import BoxMap, Sheet
from grader.course.results.assessment import Assessment
from grader.exercises.problem import Problem
from grader.render.documents import PaperWriter, SheetDocuments, lone_section, sections_of
from grader.render.feedback import feedback_html
from grader.render.json_files import blank_submission, tidy_json
from grader.render.layout import can_make_pdf
from grader.render.templates import render
from grader.render.writer import Writer

Printable = Literal["pdf", "html"] | None
_LARGEST_SOLUTION_TABLE = 330  # cells


@dataclass(frozen=True)
class Written:
    warnings: list[str] = field(default_factory=list)  # of the layout
    boxes: BoxMap | None = None


def save(
    path: Path,
    document: Callable[[PaperWriter], str],
    voice: Voice,
    identity: Mapping[str, str] | None = None,
    *,
    shared: bool = True,
) -> Written:
    """Write a document as PDF, or as HTML if the path says so."""
    if path.suffix.lower() in (".html", ".htm"):
        files.write(path, document(PaperWriter(voice)))
        return Written()
    from grader.render.pdf import make_pdf

    printed = make_pdf(document, voice, identity, shared=shared)
    files.write(path, printed.data)
    return Written(printed.warnings, printed.boxes)


def _printed_paths(folder: Folder, sheet: Sheet, printable: Printable) -> list[Path]:
    return [folder.student(sheet) / f"worksheet.{printable}", folder.key(sheet, printable)] if printable else []


def is_complete(folder: Folder, sheet: Sheet, printable: Printable, data_files: Sequence[str]) -> bool:
    handed_out = [folder.student(sheet) / name for name in ("answers.html", "answers.json", *data_files)]
    paths = [*handed_out, folder.key(sheet, "json"), *_printed_paths(folder, sheet, printable)]
    return all(path.exists() for path in paths)


def _write_for_student(documents: SheetDocuments, home: Path) -> None:
    sheet, voice = documents.sheet, documents.plan.voice
    for section in documents.sections:
        for name, text in section.files().items():
            files.write(home / name, text)
    if not (home / "answers.json").exists():
        blank = blank_submission(sheet.sheet, sheet.student, documents.problems, voice, anonymous=documents.anonymous)
        files.write(home / "answers.json", blank)
    files.write(home / "answers.html", documents.html("answers.html", Writer(voice)))


def _print_worksheet(documents: SheetDocuments, path: Path) -> Written:
    identity = {"sheet": documents.sheet.sheet, "student": documents.sheet.student}
    return save(path, partial(documents.html, "worksheet.html"), documents.plan.voice, identity)


def _print(documents: SheetDocuments, worksheet: Path, key: Path) -> Written:
    front = _print_worksheet(documents, worksheet)
    back = save(key, partial(documents.html, "key.html"), documents.plan.voice)
    return Written(front.warnings + back.warnings, front.boxes)


def write_sheet(folder: Folder, plan: Plan, anonymous: bool, printable: Printable, sheet: Sheet) -> Written:
    documents = SheetDocuments(plan, sheet, anonymous)
    _write_for_student(documents, folder.student(sheet))
    answers = {name: problem.solution() for name, problem in documents.problems.items()}
    files.write(
        folder.key(sheet, "json"), tidy_json({"sheet": sheet.sheet, "student": sheet.student, "answers": answers})
    )
    return _print(documents, *_printed_paths(folder, sheet, printable)) if printable else Written()


def write_handout(documents: SheetDocuments, target: Path, worksheets: Sequence[str]) -> None:
    """What a student is given, with the worksheet under each of those names."""
    _write_for_student(documents, target)
    for name in worksheets:
        _print_worksheet(documents, target / name)


def write_preview(documents: SheetDocuments, target: Path, printable: Printable) -> tuple[list[Path], list[str]]:
    printed = target / f"worksheet.{printable}", target / f"key.{printable}"
    files.remove(target / "answers.json")
    _write_for_student(documents, target)
    return [*printed, target / "answers.html"], _print(documents, *printed).warnings


def write_books(folder: Folder, plan: Plan, sheets: Sequence[Sheet]) -> None:
    from grader.render.binding import bind

    keys, worksheets = folder.keys_book, folder.print_book
    names = [f"{sheet.who} · {sheet.sheet}" for sheet in sheets]
    if not keys.exists():
        title = f"{plan.title}: {plan.voice.say('documents.key')}"
        bind(list(zip(names, (folder.key(sheet, "pdf") for sheet in sheets))), keys, title)
    if not worksheets.exists():
        paths = (folder.student(sheet) / "worksheet.pdf" for sheet in sheets)
        bind(list(zip(names, paths)), worksheets, plan.title, duplex=True)


def feedback_pdf(result: Assessment) -> bytes:
    from grader.render.binding import concatenate
    from grader.render.pdf import make_pdf

    plan, sections = result.plan, sections_of(result.plan, result.problems)
    solutions = partial(render, "feedback_solutions.html", plan=plan, sheet=result.case.sheet, sections=sections)
    parts = make_pdf(partial(feedback_html, result), plan.voice, shared=False), make_pdf(solutions, plan.voice)
    return concatenate(*(part.data for part in parts))


def save_solution(problem: Problem, language: Language, path: Path) -> Path:
    section, voice = lone_section(problem), Voice(language)
    plan = Plan(title=section.exercise.heading(voice), language=language, seed=0, exercises=[section.exercise])

    def document(out: PaperWriter) -> str:
        out.largest_table = _LARGEST_SOLUTION_TABLE
        return render("solution.html", out, plan=plan, section=section)

    path = path if can_make_pdf() else path.with_suffix(".html")
    save(path, document, voice, shared=False)
    return path
