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
from grader.exercises.registry import parse_problem
from grader.scanning import aligning, reading, sources
from grader.scanning.ink import writing_in
from grader.scanning.recogniser import Recogniser, recogniser
from grader.scanning.shapes import is_crossed_out, line_of
from grader.scanning.sources import Grey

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


@lru_cache(maxsize=1)
def _printed(bench: Bench) -> _Printed:
    manifest = bench.folder.load_manifest()
    editions = (edition for sheet in manifest.sheets for edition in sheet.editions)
    return _Printed({edition.sheet: edition.problems for edition in editions}, manifest.box_maps)


def pages_in(bench: Bench, path: Path, index: int) -> list[Seen]:
    """None for an empty side, and two where two pages were scanned as one."""
    cv2.setNumThreads(1)  # pages are shared among processes
    picture, is_photographed = sources.page_picture(path, index), sources.is_photographed(path, index)
    found = aligning.find_codes(picture)
    if not found and aligning.is_empty(picture):
        return []
    pages = [_read(bench, picture, each) for each in found] or [(Page(picture=""), _small(picture))]
    named = ((page.model_copy(update={"picture": f"{files.digest(data)[:16]}.jpg"}), data) for page, data in pages)
    return [Seen(page, data, is_photographed) for page, data in named]


def _read(bench: Bench, picture: Grey, found: aligning.Found) -> tuple[Page, bytes]:
    code, printed = found.code, _printed(bench)
    layout = next((each for each in printed.box_maps if each.id.startswith(code.layout)), None)
    if layout is None or code.sheet not in printed.problems:
        return Page(sheet=code.sheet, number=code.page, picture=""), _small(picture)
    projection = aligning.placement(picture, found, layout.width, layout.height)
    flat = aligning.flattened(picture, projection, layout.width, layout.height)
    fields = fields_of({name: parse_problem(problem) for name, problem in printed.problems[code.sheet].items()})
    boxes = (box for box in layout.boxes if box.page == code.page)
    inks = filter(None, (_ink(flat, box, fields.get(box.field), recogniser(bench.weights)) for box in boxes))
    page = Page(sheet=code.sheet, number=code.page, box_map=layout.id, picture="", inks=list(inks))
    return page, _jpeg(flat, PICTURE_DPI / 72 / aligning.SCALE)


def _ink(page: Grey, box: Box, field: Field | None, model: Recogniser) -> Ink | None:
    """None if the box is surely empty."""
    if box.field.startswith(DRAWINGS):
        return Ink(box=box, extent=(0, 0, 0, 0), doubt="drawing")
    writing = writing_in(page, box, is_ruled=box.field not in IDENTITY_BOXES)
    if writing.is_framed and not writing.blots:
        return None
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
        guesses = reading.guesses(writing, field, model)
        doubt = "crossed_out" if is_crossed_out(line_of(writing)) else None
    return Ink(box=writing.box, extent=writing.extent, guesses=guesses, doubt=doubt)


def _small(picture: Grey) -> bytes:
    return _jpeg(picture, min(_LONGEST_SIDE / max(picture.shape), 1))


def _jpeg(picture: Grey, scale: float) -> bytes:
    image, data = Image.fromarray(picture), io.BytesIO()
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    image.resize(size, Image.Resampling.HAMMING).point(_WHITER).save(data, "JPEG", quality=55)
    return data.getvalue()
