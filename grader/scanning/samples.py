"""A worksheet filled in by a made-up hand and scanned, for the demo and the tests."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pypdfium2
import tomli
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from grader.answers.fields import Field
from grader.core.languages import TEMPLATES
from grader.course.issuing.boxes import boxes_of
from grader.course.manifest import Box

DPI = 200
STRUCK = "~"  # in a text, what stands before this is crossed out
_SCALE = 1.5 * DPI / 72
_GAP, _SPACE = 2.2, 3  # on the strokes' grid
Stroke = NDArray[np.float64]


@cache
def _glyphs() -> dict[str, list[Stroke]]:
    drawn = tomli.loads((TEMPLATES / "fonts" / "sample-hand.toml").read_text(encoding="utf-8"))
    return {character: [_stroke(each.split()) for each in strokes.split("|")] for character, strokes in drawn.items()}


def _stroke(words: list[str]) -> Stroke:
    points = np.array([word.split(",") for word in words if word != "~"], np.float64)
    for _ in range(3 * (words[0] == "~")):  # each round puts a point on the curve between each two
        padded = np.vstack([points[:1], points, points[-1:]])
        between = (9 * (padded[1:-2] + padded[2:-1]) - padded[:-3] - padded[3:]) / 16
        points = np.insert(points, range(1, len(points)), between, axis=0)
    return points


def texts_for(answers: Mapping[str, Any], fields: Mapping[str, Field], decimal_mark: str = ".") -> dict[str, str]:
    """What a student with these answers writes in each box."""
    texts = {}
    for name, field in fields.items():
        value: Any = answers
        for key in field.path:
            is_there = key in value if isinstance(value, dict) else isinstance(value, list) and int(key) < len(value)
            value = value[key] if is_there else None
        if isinstance(value, list):
            texts[name] = ", ".join(value) or "-"
        elif isinstance(value, bool):
            texts[name] = "yes" if value else "no"
        elif value is not None:
            texts[name] = (f"{round(value, 2):g}" if isinstance(value, float) else str(value)).replace(
                ".", decimal_mark
            )
    return texts


def filled_in(worksheet: Path, texts: Mapping[str, str], seed: int = 0) -> list[Image.Image]:
    """Its pages as a feeder scans them, at `DPI`."""
    rng, layout, pages = Random(seed), boxes_of(worksheet.read_bytes()), []
    slant, size = rng.uniform(-0.05, 0.2), rng.uniform(1, 1.25) * _SCALE
    with pypdfium2.PdfDocument(worksheet) as document:
        for number, blank in enumerate(document, 1):
            page = blank.render(_SCALE, grayscale=True, draw_annots=False).to_pil()
            for box in (
                each for each in (layout.boxes if layout else []) if each.page == number and texts.get(each.field)
            ):
                _write(page, box, _line(texts[box.field], slant, rng), size, rng)
            askew = page.rotate(rng.uniform(-1, 1), Image.Resampling.BILINEAR, fillcolor=255)
            scanned = askew.resize((round(page.width / 1.5), round(page.height / 1.5)), Image.Resampling.BOX)
            pages.append(scanned.filter(ImageFilter.GaussianBlur(0.5)))
    return pages


def _line(text: str, slant: float, rng: Random) -> list[Stroke]:
    strokes, x = [], 0.0
    for character in text.upper():
        if character == STRUCK:
            strokes += [np.array([[-2, y + 1], [x + 1, y - 1]]) for y in (4, 6.5)]
        if character not in _glyphs():
            x += _SPACE
            continue
        shape = np.array([[rng.uniform(0.9, 1.1), rng.gauss(0, 0.03)], [-slant, rng.uniform(0.94, 1.06)]])
        glyph = [stroke @ shape + [x + 10 * slant, rng.gauss(0, 0.15)] for stroke in _glyphs()[character]]
        strokes += glyph
        x += max(stroke[:, 0].max() for stroke in _glyphs()[character]) + _GAP + rng.gauss(0, 0.2)
    return strokes


def _write(page: Image.Image, box: Box, strokes: Sequence[Stroke], size: float, rng: Random) -> None:
    width = max(float(stroke[:, 0].max()) for stroke in strokes) + 2
    size = min(size, 0.9 * box.width * _SCALE / width)
    spare = box.width * _SCALE - width * size
    origin = [
        box.x * _SCALE + 2 * size + spare * rng.uniform(0.05, 0.4),
        (box.y + min(box.height, 26) / 2) * _SCALE - 5 * size,
    ]
    pen = ImageDraw.Draw(page)
    for stroke in strokes:
        points = [(x, y) for x, y in (stroke * size + origin).tolist()]
        pen.line(points, 50, 4, "curve")
        for end in (points[0], points[-1]):
            pen.circle(end, 2, 50)


def save_as_pdf(pages: Sequence[Image.Image], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    pages[0].save(path, save_all=True, append_images=pages[1:], resolution=DPI, quality=70)
    return path
