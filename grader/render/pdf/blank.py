"""A document laid out with its slots empty: what the PDFs of a whole class share."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Pdf, String

from grader.core import files
from grader.course.issuing.boxes import AREAS_KEY, boxes_of
from grader.course.issuing.page_codes import LEAST_MARGIN
from grader.course.manifest import DRAWINGS, BoxMap
from grader.render.figures.drawing import Drawing, Lines, Pen
from grader.render.figures.palette import FAINT
from grader.render.pdf import ink
from grader.render.pdf.layout import Layout, Place, lay_out, spot

LAYOUT_KEY = "/GraderLayout"
_SQUARE = 14.17  # five millimetres
_READ_ONLY, _HIDDEN, _PRINTED, _MULTILINE, _NO_SPELLING = 1, 2, 4, 1 << 12, 1 << 22
_ONE_GLYPH = re.compile(rb"(\S+) (\S+) Tm\n(?:/\S+ \S+ Tf\n)?(\[<[0-9a-f]{4}>0?\] TJ)")


@dataclass(frozen=True)
class Gap:
    """Where a page's operators drew a slot's placeholder, and the operators from there to the next."""

    slot: str
    place: Place
    following: bytes


@dataclass
class Blank:
    layout: Layout
    pdf: bytes  # each page has its operators up to the first gap, after a `q` that is left open
    gaps: list[list[Gap]]  # by page, in reading order
    boxes: BoxMap | None
    drawn: set[Place] = field(init=False)
    is_faithful: bool | None = None  # whether filling it gives what plain layout does, once that has been checked

    def __post_init__(self) -> None:
        self.drawn = {gap.place for page in self.gaps for gap in page}

    @property
    def has_room_for_codes(self) -> bool:
        return self.layout.side_margin >= LEAST_MARGIN


@lru_cache(maxsize=48)
def blank_of(html: str, fields: tuple[tuple[str, str], ...], hidden: tuple[str, ...]) -> Blank:
    """`fields` has the name and caption of each form field, and `hidden` the names of those that say whose it is."""
    layout, gaps = lay_out(html), []
    with pikepdf.open(io.BytesIO(layout.pdf)) as pdf:
        fonts = ink.embed_fonts(pdf)
        for number, page in enumerate(pdf.pages):
            start, page_gaps = _cut_at_slots(page.obj.Contents.read_bytes(), layout, number)
            gaps.append(page_gaps)
            page.obj.Contents = pdf.make_stream(_rooms(layout, number).encode() + b"q\n" + start + b"\n")
            if "/Font" not in page.obj.Resources:
                page.obj.Resources.Font = Dictionary()
            for name, font in fonts.items():
                page.obj.Resources.Font[name] = font
        if fields:
            _add_form(pdf, layout, fields, hidden)
            _add_drawing_areas(pdf, layout)
        pdf.Root[LAYOUT_KEY] = String(files.digest(layout.pdf)[:20])
        data = io.BytesIO()
        pdf.save(data, object_stream_mode=pikepdf.ObjectStreamMode.disable)
    return Blank(layout, data.getvalue(), gaps, boxes_of(data.getvalue()) if fields else None)


def _cut_at_slots(operators: bytes, layout: Layout, page: int) -> tuple[bytes, list[Gap]]:
    """A placeholder is the one glyph that starts exactly where its slot's text does."""
    slots = {place.run.spot: (name, place) for name, place in layout.on_page(page) if place.run and place.is_empty}
    glyphs = ((spot(float(match[1]), float(match[2])), match.span(3)) for match in _ONE_GLYPH.finditer(operators))
    found = [(slots[start], span) for start, span in glyphs if start in slots]
    starts = [*(start for _, (start, _) in found), len(operators)]
    gaps = [Gap(*slot, operators[end:following]) for (slot, (_, end)), following in zip(found, starts[1:])]
    return operators[: starts[0]], gaps


def _rooms(layout: Layout, page: int) -> str:
    """Squared paper. The last on a page goes down to its foot."""
    places = list(layout.on_page(page))
    lowest = max((place.y for _, place in places if place.y < layout.floor), default=0)
    rooms = [place for name, place in places if name == "room"]
    squares = (_squares(room, layout.floor - room.y if room.y >= lowest else room.height) for room in rooms)
    return f"q 1 0 0 -1 0 {layout.page_height:.3f} cm\n{''.join(squares)}Q\n"


def _squares(room: Place, height: float) -> str:
    across, down = max(int(room.width // _SQUARE), 1), int(height / _SQUARE + 0.01)
    side = room.width / across
    lines = [[(n * side, 0), (n * side, down * _SQUARE)] for n in range(across + 1)]
    lines += [[(0, n * _SQUARE), (room.width, n * _SQUARE)] for n in range(down + 1)]
    return ink.operators(Drawing(0, 0, [Lines(lines, Pen(FAINT, 0.3))]), room.x, room.y)


def _add_drawing_areas(pdf: Pdf, layout: Layout) -> None:
    for number, page in enumerate(pdf.pages):
        areas = {
            f"/{name}": _rectangle(place, layout) for name, place in layout.on_page(number) if name.startswith(DRAWINGS)
        }
        if areas:
            page.obj[AREAS_KEY] = Dictionary(areas)


def _rectangle(place: Place, layout: Layout) -> list[float]:
    left, top, right, bottom = place.bounds
    return [round(value, 1) for value in (left, layout.page_height - bottom, right, layout.page_height - top)]


def _add_form(pdf: Pdf, layout: Layout, fields: Sequence[tuple[str, str]], hidden: Sequence[str]) -> None:
    """Text fields only, in the viewer's own Helvetica: every viewer can fill those, and they embed no font."""
    widgets, style = [], String("/Helv 10 Tf 0 g")

    def add(page: int, name: str, **entries: Any) -> None:
        owner = pdf.pages[page].obj
        sort: dict[str, Any] = {"Type": Name.Annot, "Subtype": Name.Widget, "FT": Name.Tx}
        widgets.append(pdf.make_indirect(Dictionary(T=String(name), P=owner, DA=style, **sort, **entries)))
        owner.Annots = Array([*owner.get("/Annots", []), widgets[-1]])

    for name in hidden:
        add(0, name, Rect=[0, 0, 1, 1], F=_HIDDEN, Ff=_READ_ONLY)
    for number, (name, caption) in enumerate(fields, 1):
        for place in layout.slots.get(f"field{number}", [])[:1]:
            flags = _MULTILINE if name.endswith("/text") else _NO_SPELLING
            add(place.page, name, Rect=_rectangle(place, layout), F=_PRINTED, Ff=flags, TU=String(caption))
    helvetica = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica, Encoding=Name.WinAnsiEncoding)
    resources = Dictionary(Font=Dictionary(Helv=pdf.make_indirect(helvetica)))
    pdf.Root.AcroForm = pdf.make_indirect(Dictionary(Fields=widgets, NeedAppearances=True, DR=resources, DA=style))
