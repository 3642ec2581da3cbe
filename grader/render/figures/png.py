"""A drawing as a greyscale PNG, for platforms that may strip SVG."""

import io
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from grader.render.figures.drawing import Circles, Drawing, Label, Lines
from grader.render.fonts import font_path

_SCALE = 4  # pixels per point while drawing; halving the result smooths the edges
_DPI = 72 * _SCALE // 2
_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def to_png(drawing: Drawing) -> bytes:
    size = round(drawing.width * _SCALE), round(drawing.height * _SCALE)
    image = Image.new("L", size, "white")
    if drawing.backdrop:
        image.paste(_shared(drawing.backdrop))
    data = io.BytesIO()
    _paint(image, drawing).reduce(2).save(data, "PNG", compress_level=2, dpi=(_DPI, _DPI))
    return data.getvalue()


@lru_cache(maxsize=64)
def _shared(backdrop: Drawing) -> Image.Image:
    return _paint(
        Image.new("L", (round(backdrop.width * _SCALE) + 4, round(backdrop.height * _SCALE) + 4), "white"), backdrop
    )


@lru_cache(maxsize=1024)
def _lettering(text: str, size: float, bold: bool, anchor: str) -> tuple[Image.Image, int, int]:
    """A text's mask, and its offset from the anchor."""
    font = ImageFont.truetype(font_path(bold), round(size * _SCALE))
    left, top, right, bottom = map(int, font.getbbox(text, anchor=_ANCHORS[anchor]))
    mask = Image.new("L", (right - left + 1, bottom - top + 1))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font, _ANCHORS[anchor])
    return mask, left, top


def _paint(image: Image.Image, drawing: Drawing) -> Image.Image:
    canvas = ImageDraw.Draw(image)
    for shape in drawing.shapes:
        match shape:
            case Label(x, y, text, size, anchor, colour, bold, upright):
                mask, dx, dy = _lettering(text, size, bold, anchor)
                if not upright:
                    mask, dx, dy = mask.rotate(90, expand=True), dy, -dx - mask.width
                image.paste(colour, (round(x * _SCALE) + dx, round(y * _SCALE) + dy), mask)
            case Lines(paths, pen, closed):
                for path in paths:
                    corners = [(x * _SCALE, y * _SCALE) for x, y in path]
                    if pen.fill:
                        canvas.polygon(corners, pen.fill)
                    canvas.line(corners + corners[: 2 * closed], pen.stroke, round(pen.width * _SCALE))
            case Circles(centres, radius, pen):
                reach = (radius + pen.width / 2) * _SCALE
                for x, y in centres:
                    box = (x * _SCALE - reach, y * _SCALE - reach, x * _SCALE + reach, y * _SCALE + reach)
                    canvas.ellipse(box, pen.fill, pen.stroke, round(pen.width * _SCALE))
    return image
