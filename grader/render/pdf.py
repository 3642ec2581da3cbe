"""PDFs at a few milliseconds each.

Students do equal work, so their pages differ only in values and figures. Those are left as empty slots, WeasyPrint lays
out the rest once, and each student's own are written into the slots. A value that will not fit its slot, or needs
another font, is left in the HTML instead. That page is then laid out by itself, which is slower and just as right.
"""

import io
import textwrap
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pikepdf
from markupsafe import Markup
from pikepdf import Array, Dictionary, Name, Pdf, String

from grader.answers.fields import Field
from grader.core import files
from grader.core.messages import LINE_BREAK, Voice
from grader.core.paths import field_name
from grader.course.issuing.boxes import boxes_of
from grader.course.manifest import BoxMap
from grader.render import ink
from grader.render.documents import PaperWriter
from grader.render.drawing import INK, Drawing, Label, Lines, Pen
from grader.render.fonts import face
from grader.render.layout import Layout, Place, lay_out

LAYOUT_KEY = "/GraderLayout"
_MOST_SHRINK = 0.84
_NARROW_LINE, _WIDE_LINE = 68, 118  # characters
_SQUARE = 14.17  # five millimetres
_READ_ONLY, _HIDDEN, _PRINTED, _NO_SPELLING = 1, 2, 4, 1 << 22


@dataclass(frozen=True)
class Value:
    text: str
    marked: bool


class SlotWriter(PaperWriter):
    fonts = Markup()  # the layout engine has them already

    def __init__(self, voice: Voice, inline: Callable[[int], bool]) -> None:
        super().__init__(voice)
        self.inline = inline
        self.contents: dict[str, Value | Drawing] = {}
        self.fields: list[tuple[str, str]] = []  # the name and caption of each form field
        self._values = 0

    def value(self, text: str, marked: bool = False) -> str:
        return "".join([self._line(line, marked) for line in text.split(LINE_BREAK)]) if text else ""

    def passage(self, text: str, room: int, narrow: bool) -> str:
        if room == 1:
            return self.value(text)
        lines = textwrap.wrap(text, _NARROW_LINE if narrow else _WIDE_LINE)
        return self.value(LINE_BREAK.join(lines + [" "] * (room - len(lines))))

    def _line(self, text: str, marked: bool) -> str:
        self._values += 1
        if self.inline(self._values) or not face(False).covers(text):
            return f"<div>{super().value(text, marked)}</div>"
        self.contents[str(self._values)] = Value(text, marked)
        return f'<div class="slot" data-slot="{self._values}">0</div>'

    def drawing(self, drawing: Drawing) -> str:
        if not all(map(face(False).covers, drawing.texts())):
            return super().drawing(drawing)
        name = f"figure{len(self.contents)}"
        self.contents[name] = drawing
        size = f"width:{drawing.width:g}pt;height:{drawing.height:g}pt"
        return f'<div class="figure" data-slot="{name}" style="{size}"></div>'

    def box(self, field: Field, caption: str) -> str:
        return self._field(field_name(("answers", *field.path)), caption)

    def name_box(self) -> Markup:
        return Markup(self._field("name", self.voice.say("documents.name")))

    def _field(self, name: str, caption: str) -> str:
        self.fields.append((name, caption))
        return f'<div class="box" data-slot="field{len(self.fields)}"></div>'


@dataclass(frozen=True)
class Printed:
    data: bytes
    warnings: list[str]
    boxes: BoxMap | None


def make_pdf(
    document: Callable[[PaperWriter], str],
    voice: Voice,
    identity: Mapping[str, str] | None = None,
    *,
    shared: bool = True,
) -> Printed:
    """`identity` goes into hidden form fields. A document that is not `shared` has a layout of its own anyway."""
    misfits: Collection[int] = ()
    while True:
        out = SlotWriter(voice, misfits.__contains__ if shared else lambda _: True)
        html = document(out)
        layout, blank, boxes = _blank(html, tuple(out.fields), tuple(identity or ()))
        new = {int(name) for name, content in out.contents.items() if not _fits(content, layout.slots.get(name, []))}
        if not new:
            return Printed(_fill(layout, blank, out.contents, identity or {}), layout.warnings, boxes)
        misfits = {*misfits, *new}


def _fits(content: Value | Drawing, places: list[Place]) -> bool:
    return isinstance(content, Drawing) or all(
        place.in_our_font
        and ink.measured(content.text, place.bold or content.marked)[1] * place.size * _MOST_SHRINK <= place.width
        for place in places
    )


@lru_cache(maxsize=48)
def _blank(
    html: str, fields: tuple[tuple[str, str], ...], hidden: tuple[str, ...]
) -> tuple[Layout, bytes, BoxMap | None]:
    """The document with its slots empty, its form fields in place, and our fonts at hand."""
    layout = lay_out(html)
    with pikepdf.open(io.BytesIO(layout.pdf)) as pdf:
        fonts = ink.embed_fonts(pdf)
        for number, page in enumerate(pdf.pages):
            squares = "".join(
                _squared_paper(place, layout) for place in layout.slots.get("room", []) if place.page == number
            )
            flip = f"1 0 0 -1 0 {layout.page_height:.3f} cm\n{squares}"
            page.obj.Contents = pdf.make_stream(b"q\n" + page.obj.Contents.read_bytes() + b"\nQ\n" + flip.encode())
            if "/Font" not in page.obj.Resources:
                page.obj.Resources.Font = Dictionary()
            for name, font in fonts.items():
                page.obj.Resources.Font[name] = font
        if fields:
            _add_form(pdf, layout, fields, hidden)
        pdf.Root[LAYOUT_KEY] = String(files.digest(layout.pdf)[:20])
        data = io.BytesIO()
        pdf.save(data, object_stream_mode=pikepdf.ObjectStreamMode.disable)
    return layout, data.getvalue(), boxes_of(data.getvalue()) if fields else None


def _squared_paper(place: Place, layout: Layout) -> str:
    """Room to work, down to the foot of the page."""
    across, down = int(place.width // _SQUARE), int(max(layout.floor - place.y, place.height) // _SQUARE)
    side = place.width / across
    lines = [[(n * side, 0), (n * side, down * _SQUARE)] for n in range(across + 1)]
    lines += [[(0, n * _SQUARE), (place.width, n * _SQUARE)] for n in range(down + 1)]
    return ink.operators(Drawing(0, 0, [Lines(lines, Pen("#e3e6ea", 0.3))]), place.x, place.y)


def _add_form(pdf: Pdf, layout: Layout, fields: tuple[tuple[str, str], ...], hidden: tuple[str, ...]) -> None:
    """Text fields only, in the viewer's own Helvetica: every viewer can fill those, and they embed no font."""
    widgets = []

    def add(page: int, name: str, **entries: Any) -> None:
        owner = pdf.pages[page].obj
        widget = Dictionary(
            Type=Name.Annot,
            Subtype=Name.Widget,
            FT=Name.Tx,
            T=String(name),
            P=owner,
            DA=String("/Helv 10 Tf 0 g"),
            **entries,
        )
        widgets.append(pdf.make_indirect(widget))
        owner.Annots = Array([*owner.get("/Annots", []), widgets[-1]])

    for name in hidden:
        add(0, name, Rect=[0, 0, 1, 1], F=_HIDDEN, Ff=_READ_ONLY)
    for number, (name, caption) in enumerate(fields, 1):
        for place in layout.slots.get(f"field{number}", [])[:1]:
            top = layout.page_height - place.y
            corners = [round(value, 1) for value in (place.x, top - place.height, place.x + place.width, top)]
            add(place.page, name, Rect=corners, F=_PRINTED, Ff=_NO_SPELLING, TU=String(caption))
    helvetica = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica, Encoding=Name.WinAnsiEncoding)
    resources = Dictionary(Font=Dictionary(Helv=pdf.make_indirect(helvetica)))
    pdf.Root.AcroForm = pdf.make_indirect(
        Dictionary(Fields=widgets, NeedAppearances=True, DR=resources, DA=String("/Helv 10 Tf 0 g"))
    )


def _fill(layout: Layout, blank: bytes, contents: Mapping[str, Value | Drawing], identity: Mapping[str, str]) -> bytes:
    with pikepdf.open(io.BytesIO(blank), inherit_page_attributes=False) as pdf:
        pages: list[list[str]] = [[] for _ in pdf.Root.Pages.Kids]
        for name, content in contents.items():
            for place in layout.slots.get(name, []):
                pages[place.page] += _write(content, place)
        for page, written in zip(pdf.Root.Pages.Kids, pages):
            own = pdf.make_stream(zlib.compress("".join(written).encode(), 3), Filter=Name.FlateDecode)
            page.Contents = Array([page.Contents, own])
        for number, value in enumerate(identity.values() if "/AcroForm" in pdf.Root else ()):
            pdf.Root.AcroForm.Fields[number].V = String(value)
        data = io.BytesIO()
        pdf.save(
            data,
            deterministic_id=True,
            fix_metadata_version=False,
            compress_streams=False,
            stream_decode_level=pikepdf.StreamDecodeLevel.none,
        )
    return data.getvalue()


def _write(content: Value | Drawing, place: Place) -> Iterator[str]:
    if isinstance(content, Drawing):
        yield ink.operators(content, place.x, place.y, min(place.width / content.width, place.height / content.height))
        return
    bold = place.bold or content.marked
    ems = ink.measured(content.text, bold)[1]
    size = min(place.size, place.width / ems) if ems else place.size
    x = place.x + (place.width - ems * size) * {"center": 0.5, "right": 1, "end": 1}.get(place.align, 0)
    yield ink.shape_operators(Label(x, place.baseline, content.text, size, "start", place.colour, bold))
    if content.marked:
        left, right, top, bottom = (
            x - 2.5,
            x + ems * size + 2.5,
            place.baseline - 0.88 * size,
            place.baseline + 0.26 * size,
        )
        yield ink.shape_operators(
            Lines([[(left, top), (right, top), (right, bottom), (left, bottom)]], Pen(INK, 0.5), closed=True)
        )
