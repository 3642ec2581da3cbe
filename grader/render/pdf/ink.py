"""Shapes as PDF page operators, in a space whose y runs downwards, and the fonts that they name."""

from functools import lru_cache
from typing import Any

from pikepdf import Array, Dictionary, Name, Pdf, String

from grader.render.figures.drawing import Circles, Drawing, Label, Lines, Pen, Shape
from grader.render.fonts import Face, face

FONT_NAMES = ("/GraderRegular", "/GraderBold")
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_KAPPA = 0.5523  # Bézier handles of this length make a quarter circle


def operators(drawing: Drawing, x: float, y: float, scale: float = 1) -> str:
    backdrop = _shared(drawing.backdrop) if drawing.backdrop else ""
    shapes = "".join(map(shape_operators, drawing.shapes))
    return f"q {scale:.4f} 0 0 {scale:.4f} {x:.2f} {y:.2f} cm\n{backdrop}{shapes}Q\n"


@lru_cache(maxsize=256)
def _shared(backdrop: Drawing) -> str:
    return "".join(map(shape_operators, backdrop.shapes))


@lru_cache(maxsize=64)
def _rgb(colour: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in bytes.fromhex(colour[1:]))


@lru_cache(maxsize=64)
def _paint(pen: Pen) -> tuple[str, str]:
    """What goes before a path, and the operator that ends it."""
    colours = (f"{_rgb(pen.stroke)} RG " if pen.stroke else "") + (f"{_rgb(pen.fill)} rg " if pen.fill else "")
    dash = f"{pen.dash:g}" if pen.dash else ""
    return (
        f"{colours}{pen.width:g} w [{dash}] 0 d ",
        "B\n" if pen.stroke and pen.fill else "S\n" if pen.stroke else "f\n",
    )


@lru_cache(maxsize=8192)
def measured(text: str, bold: bool) -> tuple[str, float]:
    """The text's glyphs, and its width in ems."""
    return face(bold).encode(text), face(bold).width(text)


@lru_cache(maxsize=64)
def _circle(r: float) -> str:
    k = _KAPPA * r
    quarters = ((r, k, k, r, 0, r), (-k, r, -r, k, -r, 0), (-r, -k, -k, -r, 0, -r), (k, -r, r, -k, r, 0))
    return f"{r:.2f} 0 m " + "".join(" ".join(f"{value:.2f}" for value in quarter) + " c " for quarter in quarters)


def shape_operators(shape: Shape) -> str:
    match shape:
        case Label(x, y, text, size, anchor, colour, bold, upright):
            glyphs, width = measured(text, bold)
            shift = _ANCHORS[anchor] * width * size
            matrix = f"1 0 0 -1 {x - shift:.2f} {y:.2f}" if upright else f"0 -1 -1 0 {x:.2f} {y + shift:.2f}"
            return f"BT {_rgb(colour)} rg {FONT_NAMES[bold]} {size:.2f} Tf {matrix} Tm <{glyphs}> Tj ET\n"
        case Lines(paths, pen, closed):
            before, after = _paint(pen)
            drawn = (
                " l ".join([f"{x:.2f} {y:.2f}" for x, y in path]).replace(" l ", " m ", 1) + " l " + "h " * closed
                for path in paths
            )
            return before + "".join(drawn) + after
        case Circles(centres, radius, pen):
            before, after = _paint(pen)
            return before + "".join([f"q 1 0 0 1 {x:.2f} {y:.2f} cm {_circle(radius)}{after}Q " for x, y in centres])


def embed_fonts(pdf: Pdf) -> dict[str, Any]:
    return {name: pdf.make_indirect(_font(pdf, face(bool(bold)))) for bold, name in enumerate(FONT_NAMES)}


def _font(pdf: Pdf, font: Face) -> Dictionary:
    """A composite font whose character codes are glyph numbers."""
    name, data = Name(f"/{font.path.stem}"), font.path.read_bytes()
    descriptor = Dictionary(
        Type=Name.FontDescriptor, FontName=name, Flags=4, FontBBox=[-450, -300, 1200, 1030], ItalicAngle=0,
        Ascent=1000, Descent=-326, CapHeight=660, StemV=80, FontFile2=pdf.make_stream(data, Length1=len(data)),
    )  # fmt: skip
    glyphs = Dictionary(
        Type=Name.Font, Subtype=Name.CIDFontType2, BaseFont=name, CIDToGIDMap=Name.Identity,
        CIDSystemInfo=Dictionary(Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0),
        FontDescriptor=pdf.make_indirect(descriptor), W=Array([0, font.widths]),
    )  # fmt: skip
    return Dictionary(
        Type=Name.Font, Subtype=Name.Type0, BaseFont=name, Encoding=Name("/Identity-H"),
        DescendantFonts=[pdf.make_indirect(glyphs)], ToUnicode=pdf.make_stream(_to_unicode(font)),
    )  # fmt: skip


def _to_unicode(font: Face) -> bytes:
    """The map that lets the text be searched and copied."""
    characters = {glyph: character for character, glyph in sorted(font.glyphs.items(), reverse=True)}
    pairs = [f"<{glyph:04x}> <{ord(character):04x}>" for glyph, character in sorted(characters.items())]
    chunks = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]
    return "\n".join(
        [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange <0000> <ffff> endcodespacerange",
            *(line for chunk in chunks for line in (f"{len(chunk)} beginbfchar", *chunk, "endbfchar")),
            "endcmap CMapName currentdict /CMap defineresource pop end end",
        ]
    ).encode()
