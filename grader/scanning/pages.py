"""From one picture to the pages that it shows."""

import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
from PIL import Image

from grader.answers.fields import Field
from grader.core import files
from grader.course.folder import Folder
from grader.course.handin.pages import IDENTITY_BOXES, PICTURE_DPI, Doubt, Guess, Ink, Page
from grader.course.issuing.boxes import fields_of
from grader.course.manifest import DRAWINGS, Box, BoxMap, Problems
from grader.exercises.registry import parse_problems
from grader.scanning import aligning, reading, sources
from grader.scanning.ink import Writing, writing_in
from grader.scanning.recogniser import Recogniser, recogniser
from grader.scanning.shapes import is_crossed_out, line_of
from grader.scanning.sources import Grey
from grader.scanning.surroundings import COARSE, Surroundings

_LONGEST_SIDE = 1800  # pixels, of a picture that is no page of ours
_MOST_BLOTS = 150  # in a box that is read
_WHITER = [min(round(1.06 * level), 255) for level in range(256)]  # so that the paper's grain takes no room


@dataclass(frozen=True)
class Bench:
    """What a process needs to read pages."""

    folder: Folder
    manifest_digest: str
    weights: Path


@dataclass(frozen=True)
class Seen:
    page: Page
    picture: bytes
    is_photographed: bool


@dataclass(frozen=True)
class _Printed:
    problems: dict[str, Problems]  # by sheet code
    box_maps: list[BoxMap]
    worksheets: dict[tuple[str, str | None], Path]  # by sheet code and box map


@lru_cache(maxsize=1)
def _printed(bench: Bench) -> _Printed:
    manifest = bench.folder.load_manifest()
    editions = (edition for sheet in manifest.sheets for edition in sheet.editions)
    worksheets = {
        (each.sheet, each.box_map): bench.folder.student(each) / "worksheet.pdf" for each in manifest.enrolled
    }
    return _Printed({edition.sheet: edition.problems for edition in editions}, manifest.box_maps, worksheets)


def pages_in(bench: Bench, path: Path, index: int) -> list[Seen]:
    """None for an empty side, and two where two pages were scanned as one."""
    cv2.setNumThreads(1)  # pages are shared among processes
    picture, medium = sources.page_picture(path, index), sources.medium_of(path, index)
    found = aligning.find_codes(picture)
    if not found and aligning.is_empty(picture):
        return []
    pages = [_read(bench, picture, each, medium) for each in found] or [(Page(picture=""), _small(picture))]
    named = ((page.model_copy(update={"picture": f"{files.digest(data)[:16]}.jpg"}), data) for page, data in pages)
    return [Seen(page, data, medium != "drawn") for page, data in named]


def _read(bench: Bench, picture: Grey, found: aligning.Found, medium: sources.Medium) -> tuple[Page, bytes]:
    code, printed = found.code, _printed(bench)
    layout = next((each for each in printed.box_maps if each.id.startswith(code.layout)), None)
    if layout is None or code.sheet not in printed.problems:
        return Page(sheet=code.sheet, number=code.page, picture=""), _small(picture)
    projection = aligning.placement(picture, found, layout.width, layout.height)
    flat = aligning.flattened(picture, projection, layout.width, layout.height)
    fields = fields_of(parse_problems(printed.problems[code.sheet]))
    worksheet = printed.worksheets.get((code.sheet, layout.id))
    blank = sources.blank_page(worksheet, code.page - 1, COARSE) if worksheet else None
    around = None if blank is None else Surroundings.of(flat, blank)
    boxes = [box for box in layout.boxes if box.page == code.page]
    inks, blanks = _contents(flat, boxes, fields, around, medium, recogniser(bench.weights))
    page = Page(sheet=code.sheet, number=code.page, box_map=layout.id, picture="", inks=inks, blanks=blanks)
    return page, _jpeg(flat, PICTURE_DPI / 72 / aligning.SCALE)


def _contents(
    page: Grey,
    boxes: list[Box],
    fields: dict[str, Field],
    around: Surroundings | None,
    medium: sources.Medium,
    model: Recogniser,
) -> tuple[list[Ink], list[Ink]]:
    """The boxes with ink, and those without."""
    placed = around.placed(boxes) if around else boxes
    inks, blanks = [], []
    for printed, box in zip(boxes, placed):
        if box.field.startswith(DRAWINGS):
            inks.append(Ink(box=box, doubt="drawing"))
            continue
        writing, field = writing_in(page, box, is_ruled=box.field not in IDENTITY_BOXES), fields.get(box.field)
        is_blank = writing.is_framed and not writing.blots
        has_ink_beside = field and around and around.has_ink_beside(printed, writing.box, placed, is_blank=is_blank)
        if not is_blank:
            ink = _ink(writing, field, model)
            inks.append(ink.model_copy(update={"doubt": "ink_beside"}) if has_ink_beside and not ink.doubt else ink)
        elif field:
            may_be_lost = around is None or medium == "black_and_white"
            doubt: Doubt | None = "ink_beside" if has_ink_beside else "unchecked" if may_be_lost else None
            blanks.append(Ink(box=writing.box, doubt=doubt))
    return inks, blanks


def _ink(writing: Writing, field: Field | None, model: Recogniser) -> Ink:
    doubt: Doubt | None = None
    guesses = []
    if field and field.control == "text":
        doubt = "words"
    elif not writing.is_framed:
        doubt = "frame_not_found"
    elif len(writing.blots) > _MOST_BLOTS:
        doubt = "crossed_out"
    elif field is None:
        guesses = [Guess(text=reading.free_text(writing, model), chance=0)]
    else:
        line = line_of(writing)
        guesses = reading.guesses(writing, line, field, model)
        doubt = "crossed_out" if is_crossed_out(line) else None
    return Ink(box=writing.box, extent=writing.extent, guesses=guesses, doubt=doubt)


def _small(picture: Grey) -> bytes:
    return _jpeg(picture, min(_LONGEST_SIDE / max(picture.shape), 1))


def _jpeg(picture: Grey, scale: float) -> bytes:
    image, data = Image.fromarray(picture), io.BytesIO()
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    image.resize(size, Image.Resampling.HAMMING).point(_WHITER).save(data, "JPEG", quality=55)
    return data.getvalue()
