"""Keeping the students' and the instructor's documents in step with the manifest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from grader.api import printing
from grader.api.printing import Printable
from grader.core.messages import Joined, Message, say
from grader.core.parallel import Workers
from grader.course.folder import Folder
from grader.course.issuing.boxes import with_boxes
from grader.course.manifest import Manifest, Sheet
from grader.render.html.documents import SheetDocuments
from grader.render.pdf.layout import can_make_pdf


@dataclass(frozen=True)
class Updated:
    written: int
    notes: list[Message]
    warnings: list[Message]


def printable_form(pdf: bool) -> Printable:
    if not pdf:
        return None
    return "pdf" if can_make_pdf() else "html"


def update_documents(
    folder: Folder, old: Manifest | None, new: Manifest, outdated: Sequence[Sheet], form: Printable, workers: Workers
) -> Updated:
    """Save the manifest, and write whatever is missing.

    Outdated documents go first, so that an interrupted run cannot leave them beside the new manifest.
    """
    had_books = folder.keys_book.exists()
    if outdated or _print_order(old) != _print_order(new):
        folder.remove_books()
    for sheet in (*outdated, *(sheet for sheet in new.sheets if sheet.withdrawn)):
        folder.remove_documents(sheet)
    folder.save_manifest(new)
    folder.create_overrides(new.assignment)

    plan, sheets = new.assignment, new.in_print_order
    data_files = [name for section in SheetDocuments(plan, sheets[0]).sections for name in section.files()]
    lacking = [sheet for sheet in sheets if not printing.is_complete(folder, sheet, form, data_files)]
    if lacking:
        folder.remove_books()
    written = workers.map(
        say("workflows.writing"), partial(printing.write_sheet, folder, plan, new.anonymous, form), lacking
    )
    boxes = {sheet.student: each.boxes for sheet, each in zip(lacking, written)}
    boxes |= {sheet.student: folder.boxes(sheet) for sheet in sheets if not (sheet.box_map or boxes.get(sheet.student))}
    if any(boxes.values()):
        folder.save_manifest(with_boxes(new, boxes))
    if form == "pdf":
        printing.write_books(folder, plan, sheets)

    notes = [say("workflows.books_removed")] if had_books and not folder.keys_book.exists() else []
    warnings = layout_warnings([(sheet, each.warnings) for sheet, each in zip(lacking, written)], form)
    return Updated(len(lacking), notes, warnings)


def _print_order(manifest: Manifest | None) -> list[str]:
    return [sheet.student for sheet in manifest.in_print_order] if manifest else []


def layout_warnings(by_sheet: Sequence[tuple[Sheet, list[str]]], form: Printable) -> list[Message]:
    glyphs = [sheet.who for sheet, warnings in by_sheet if any("glyph" in warning for warning in warnings)]
    others = dict.fromkeys(warning for _, warnings in by_sheet for warning in warnings if "glyph" not in warning)
    found = [say("workflows.layout_warning", text=warning) for warning in list(others)[:5]]
    if glyphs:
        found.insert(0, say("workflows.missing_glyphs", who=Joined("; ", glyphs[:10])))
    if form == "html":
        found.insert(0, say("workflows.no_pango"))
    return found
