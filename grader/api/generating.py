"""Issuing sheets, and previewing one."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from grader.api.summary import Location, Summary, abridge
from grader.core import files, limits
from grader.core.errors import GraderError, about, speaking
from grader.core.messages import Joined, Message, say
from grader.core.models import not_allowed
from grader.core.parallel import Progress, Workers
from grader.course.assignment.plan import Plan, load_plan
from grader.course.issuing.sheets import Intent, draw_problem, issue
from grader.course.manifest import Folder, Manifest, Problems, Sheet, save_record
from grader.course.people.roster import Person, load_roster
from grader.course.results.overrides import create_overrides
from grader.render import printing
from grader.render.documents import SheetDocuments
from grader.render.layout import can_make_pdf
from grader.render.printing import Printable

OUTPUT = Path("output")


def generate(
    assignment: Location,
    *,
    roster: Location | None = None,
    count: int | None = None,
    out: Location | None = None,
    pdf: bool = True,
    columns: Mapping[str, str] | None = None,
    reissue: Sequence[str] = (),
    reissue_students: Sequence[str] = (),
    reprint: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Give every student who lacks one a sheet, and write whichever documents are missing."""
    source, workers = Path(assignment), Workers(jobs, progress)
    plan, folder = load_plan(source), Folder(Path(out) if out else OUTPUT / source.stem)
    summary = Summary(plan.language, folder.root)
    with speaking(plan.language):
        people = _people(plan, roster, count, columns, summary)
        _sample_problems(plan, source)
        with folder.locked():
            old = folder.load() if folder.manifest.exists() else None
            if not (old or people) or (old and people and old.anonymous != bool(count)):
                raise GraderError(say("workflows.same_audience" if old else "workflows.needs_audience"))
            issued = issue(plan, old, people, Intent(reissue, reissue_students, reprint), workers)
            update = {"source": _relative(source, folder.root), "anonymous": old.anonymous if old else bool(count)}
            manifest = issued.manifest.model_copy(update=update)
            # Outdated documents go first, so that an interrupted run cannot leave them beside the new manifest.
            had_books = printing.books(folder)[0].exists()
            _remove(folder, old, issued.outdated)
            if manifest != old:
                save_record(manifest, folder.manifest)
            create_overrides(folder.overrides, plan)
            printable = _printable(pdf, summary)
            written = _write_documents(folder, manifest, printable, workers, summary)
    if had_books and not printing.books(folder)[0].exists():
        summary.done.append(say("workflows.books_removed"))
    summary.counts = {"sheets": len(manifest.sheets), "new": len(issued.added), "written": written}
    summary.done.append(say("workflows.issued", path=folder.root, **summary.counts))
    summary.done += [say("workflows.applied", change=change) for change in issued.changes]
    summary.done += abridge([say("workflows.absent", who=sheet.who) for sheet in issued.absent])
    summary.done.append(say(f"workflows.contents_{printable or 'bare'}"))
    summary.next = [say("workflows.after_generate", path=folder.root)]
    return summary


def _people(
    plan: Plan, roster: Location | None, count: int | None, columns: Mapping[str, str] | None, summary: Summary
) -> list[Person]:
    if roster is not None and count is not None:
        raise GraderError(say("workflows.needs_audience"))
    if count is not None and not 1 <= count <= limits.STUDENTS:
        raise GraderError(not_allowed("--count", count, f"1 … {limits.STUDENTS}").message)
    if roster is None:
        return [Person(f"{number:03}", "") for number in range(1, (count or 0) + 1)]
    found = load_roster(Path(roster), columns)
    if plan.groups and "group" not in found.columns:
        with about(roster):
            raise GraderError(say("course.no_group_column"))
    summary.done += found.left_out
    summary.attention += found.doubts
    return found.people


def _sample_problems(plan: Plan, source: Path) -> Problems:
    """Problems that no student gets. Drawing them is also what shows that the settings can be met."""
    with about(source):
        return {each.id: draw_problem(each, "preview", plan.seed, each.id).stored() for each in plan.exercises}


def _relative(path: Path, start: Path) -> str:
    with suppress(ValueError):  # on Windows, another drive
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    return str(path.resolve())


def _printable(pdf: bool, summary: Summary) -> Printable:
    if pdf and not can_make_pdf():
        summary.attention.append(say("workflows.no_pango"))
        return "html"
    return "pdf" if pdf else None


def _remove(folder: Folder, old: Manifest | None, sheets: Sequence[Sheet]) -> None:
    for path in printing.books(folder) if sheets else ():
        files.remove(path)
    before = {sheet.student: sheet for sheet in old.sheets} if old else {}
    for sheet in sheets:
        home = folder.student(sheet)
        data = [path for name in before[sheet.student].problems for path in home.glob(f"{name}.*")]
        for path in (*printing.expected(folder, sheet, "pdf"), *printing.expected(folder, sheet, "html"), *data):
            files.remove(path)


def _write_documents(
    folder: Folder, manifest: Manifest, printable: Printable, workers: Workers, summary: Summary
) -> int:
    plan, sheets = manifest.assignment, manifest.sheets
    lacking = [
        sheet for sheet in sheets if not all(path.exists() for path in printing.expected(folder, sheet, printable))
    ]
    for path in printing.books(folder) if lacking else ():
        files.remove(path)
    write = partial(printing.write_sheet, folder, plan, manifest.anonymous, printable)
    warnings = workers.map(say("workflows.writing"), write, lacking)
    summary.attention += _warnings(list(zip(lacking, warnings)))
    if printable == "pdf":
        printing.write_books(folder, plan, sheets)
    return len(lacking)


def _warnings(by_sheet: Sequence[tuple[Sheet, list[str]]]) -> list[Message]:
    glyphs = [sheet.who for sheet, warnings in by_sheet if any("glyph" in warning for warning in warnings)]
    others = dict.fromkeys(warning for _, warnings in by_sheet for warning in warnings if "glyph" not in warning)
    found = [say("workflows.missing_glyphs", who=Joined("; ", glyphs[:10]))] if glyphs else []
    return found + [say("workflows.layout_warning", text=warning) for warning in list(others)[:5]]


def preview(assignment: Location, *, out: Location | None = None) -> Summary:
    """Write one sample worksheet, answer page and key. Nothing is issued, and no student gets these problems."""
    source = Path(assignment)
    plan, target = load_plan(source), Path(out) if out else OUTPUT / f"{source.stem}-preview"
    summary = Summary(plan.language, target)
    with speaking(plan.language):
        problems = _sample_problems(plan, source)
        name = plan.voice.say("workflows.sample_student")
        sheet = Sheet(student="000", name=name, sheet="SAMP-LE00", folder="sample", problems=problems)
        written, warnings = printing.write_preview(SheetDocuments(plan, sheet), target, _printable(True, summary))
    summary.attention += _warnings([(sheet, warnings)])
    summary.done = [say("workflows.wrote", path=path) for path in written]
    summary.next = [say("workflows.after_preview", path=source)]
    return summary
