"""A student's own ink, as pictures."""

import base64
import io
from functools import lru_cache
from pathlib import Path

from PIL import Image

from grader.course.handin.pages import PICTURE_DPI, Ink, Scanned

_AROUND, _BESIDE = (6, 4), (64, 28)  # points that are shown beside a box, and above and below it


@lru_cache(maxsize=8)
def _opened(picture: Path) -> Image.Image:
    with Image.open(picture, formats=["JPEG"]) as image:
        return image.convert("L")


def _margins(ink: Ink) -> tuple[int, int]:
    return _BESIDE if ink.doubt in ("ink_beside", "frame_not_found") else _AROUND


def width_of(ink: Ink) -> float:
    return ink.box.width + 2 * _margins(ink)[0]


def crop(page: Scanned, ink: Ink) -> bytes:
    """As a JPEG. It is blank if the page's picture was deleted."""
    box, (beside, above) = ink.box, _margins(ink)
    edges = (box.x - beside, box.y - above, box.x + box.width + beside, box.y + box.height + above)
    left, top, right, bottom = (round(edge * PICTURE_DPI / 72) for edge in edges)
    try:
        image = _opened(page.picture).crop((left, top, right, bottom))
    except OSError:
        image = Image.new("L", (right - left, bottom - top), "white")
    data = io.BytesIO()
    image.save(data, "JPEG", quality=75)
    return data.getvalue()


def whole(page: Scanned) -> bytes:
    return page.picture.read_bytes() if page.picture.is_file() else b""


def data_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
