"""PDFs at a few milliseconds each.

Students do equal work, so their pages differ only in values and figures. Those are left as slots, WeasyPrint lays out
the rest once, and each student's own take the place of the slots' placeholders among the page's operators. So they come
in reading order, and under the page's own transforms. A value that cannot be stamped just as WeasyPrint would have
written it is left in the HTML instead. That page is then laid out by itself, which is slower and just as right.
"""

import io
import textwrap
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import pikepdf
from markupsafe import Markup
from pikepdf import Array, Name, String

from grader.answers.fields import Field
from grader.core.messages import LINE_BREAK, Voice
from grader.core.paths import field_name
from grader.render.figures.drawing import Drawing, Label, Lines, Pen
from grader.render.figures.palette import INK
from grader.render.fonts import face
from grader.render.html.documents import PaperWriter
from grader.render.pdf import ink
from grader.render.pdf.blank import Blank, Gap, blank_of
from grader.render.pdf.corners import corners
from grader.render.pdf.layout import POINTS_PER_PIXEL, Place, lay_out

_NARROW_LINE, _WIDE_LINE = 64, 112  # characters
_SAME_PLACE = 0.3  # points
_TO_POINTS = f"{1 / POINTS_PER_PIXEL:.6f} 0 0 {1 / POINTS_PER_PIXEL:.6f} 0 0 cm"

Document = Callable[[PaperWriter], str]


@dataclass(frozen=True)
class Value:
    text: str
    marked: bool

    def span(self, place: Place) -> tuple[float, float]:
        """Where it starts in its slot, and its width."""
        width = ink.measured(self.text, place.bold or self.marked)[1] * place.size
        share = {"center": 0.5, "right": 1, "end": 1}.get(place.align, 0)
        return place.x + (place.width - width) * share, width


class SlotWriter(PaperWriter):
    """`misfits` are the slots whose contents stay in the HTML. If it is `plain`, so does every value."""

    fonts = Markup()  # the layout engine has them already

    def __init__(self, voice: Voice, misfits: Collection[str] = (), *, plain: bool = False) -> None:
        super().__init__(voice)
        self._misfits, self._plain, self._slots = misfits, plain, 0
        self.contents: dict[str, Value | Drawing] = {}
        self.fields: list[tuple[str, str]] = []  # the name and caption of each form field

    def value(self, text: str, marked: bool = False) -> str:
        return "".join([self._line(line, marked) for line in text.split(LINE_BREAK)]) if text else ""

    def passage(self, text: str, room: int, narrow: bool) -> str:
        if room == 1:
            return self.value(text)
        lines = textwrap.wrap(text, _NARROW_LINE if narrow else _WIDE_LINE)
        return self.value(LINE_BREAK.join(lines + [" "] * (room - len(lines))))

    def _next_slot(self) -> str:
        self._slots += 1
        return str(self._slots)

    def _line(self, text: str, marked: bool) -> str:
        name = self._next_slot()
        if self._plain or name in self._misfits or not face(False).covers(text):
            return f'<div class="slot" data-slot="{name}">{super().value(text, marked)}</div>'
        self.contents[name] = Value(text, marked)
        return f'<div class="slot" data-slot="{name}" data-empty>0</div>'

    def drawing(self, drawing: Drawing) -> str:
        name = self._next_slot()
        if name in self._misfits or not all(map(face(False).covers, drawing.texts())):
            return super().drawing(drawing)
        self.contents[name] = drawing
        size = f"width:{drawing.width:g}pt;height:{drawing.height:g}pt"
        return f'<div class="figure" data-slot="{name}" data-empty style="{size}">0</div>'

    def box(self, field: Field, caption: str) -> str:
        return self._field(field_name(("answers", *field.path)), caption)

    def identity_box(self, field: str) -> Markup:
        return Markup(self._field(field, self.voice.say(f"documents.{field}")))

    def _field(self, name: str, caption: str) -> str:
        self.fields.append((name, caption))
        return f'<div class="box" data-slot="field{len(self.fields)}"></div>'


def make_pdf(
    document: Document, voice: Voice, identity: Mapping[str, str], *, shared: bool = True, restyled: bool = False
) -> tuple[bytes, Blank]:
    """`identity` goes into hidden form fields, and its sheet into the pages' codes.

    A document that is not `shared` has a layout of its own anyway.
    One that the instructor has `restyled` is compared with plain layout, once for each blank.
    """
    misfits: set[str] = set()
    while True:
        out = SlotWriter(voice, misfits, plain=not shared)
        blank = blank_of(document(out), tuple(out.fields), tuple(identity))
        new = {name for name, content in out.contents.items() if not _fits(content, name, blank)}
        if not new:
            break
        misfits = misfits | new
    if shared and restyled:
        if blank.is_faithful is None:
            blank.is_faithful = _is_faithful(blank, out.contents, document(SlotWriter(voice, misfits, plain=True)))
        if not blank.is_faithful:
            return make_pdf(document, voice, identity, shared=False)
    return _filled(blank, out.contents, identity), blank


def _fits(content: Value | Drawing, name: str, blank: Blank) -> bool:
    places = blank.layout.slots.get(name)
    if not places or not blank.drawn.issuperset(places):
        return False
    if isinstance(content, Drawing):
        return True
    return all(place.is_in_our_style and content.span(place)[1] <= place.width for place in places)


def _is_faithful(blank: Blank, contents: Mapping[str, Value | Drawing], plain_html: str) -> bool:
    plain = lay_out(plain_html).slots
    if [len(places) for places in plain.values()] != [len(blank.layout.slots.get(name, ())) for name in plain]:
        return False
    pairs = ((name, *pair) for name in plain for pair in zip(blank.layout.slots[name], plain[name]))
    return all(_is_same_place(ours, theirs, contents.get(name)) for name, ours, theirs in pairs)


def _is_same_place(ours: Place, plain: Place, content: Value | Drawing | None) -> bool:
    pairs = [(ours.page, plain.page), *zip(ours.bounds, plain.bounds)]
    if isinstance(content, Value) and content.text.strip():
        if not plain.run:
            return False
        pairs += zip(content.span(ours), (plain.run.x, plain.run.width))
    return all(abs(one - other) <= _SAME_PLACE for one, other in pairs)


def _filled(blank: Blank, contents: Mapping[str, Value | Drawing], identity: Mapping[str, str]) -> bytes:
    with pikepdf.open(io.BytesIO(blank.pdf), inherit_page_attributes=False) as pdf:
        for number, (page, gaps) in enumerate(zip(pdf.Root.Pages.Kids, blank.gaps), 1):
            operators = b"".join([_stamp(contents[gap.slot], gap) + gap.following for gap in gaps]) + b"\nQ\n"
            if identity and blank.boxes and blank.has_room_for_codes:
                operators += corners(identity["sheet"], number, blank.boxes)
            own = pdf.make_stream(zlib.compress(operators, 1), Filter=Name.FlateDecode)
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


def _stamp(content: Value | Drawing, gap: Gap) -> bytes:
    """The placeholder stood inside a text object, which is closed and opened again."""
    place = gap.place
    if isinstance(content, Drawing):
        scale = min(place.width / content.width, place.height / content.height)
        operators = ink.operators(content, place.x, place.y, scale)
    else:
        operators = _value_operators(content, place)
    return f"ET q {_TO_POINTS}\n{operators}Q BT".encode()


def _value_operators(value: Value, place: Place) -> str:
    (x, width), baseline = value.span(place), place.run.baseline if place.run else place.y
    label = Label(x, baseline, value.text, place.size, "start", place.colour, place.bold or value.marked)
    if not value.marked:
        return ink.shape_operators(label)
    left, right = x - 2.25, x + width + 2.25
    top, bottom = baseline - 0.88 * place.size, baseline + 0.26 * place.size
    frame = Lines([[(left, top), (right, top), (right, bottom), (left, bottom)]], Pen(INK, 0.5), closed=True)
    return ink.shape_operators(label) + ink.shape_operators(frame)
