"""A student's own ink, as pictures."""

import base64
import io
from functools import lru_cache
from pathlib import Path

from PIL import Image

from grader.course.handin.pages import PICTURE_DPI, Scanned
from grader.course.manifest import Box

_AROUND = 7  # points that are shown on each side of a box


@lru_cache(maxsize=8)
def _opened(picture: Path) -> Image.Image:
    with Image.open(picture, formats=["JPEG"]) as image:
        return image.convert("L")


def crop(page: Scanned, box: Box) -> bytes:
    """As a JPEG. It is blank if the page's picture was deleted."""
    edges = (box.x - _AROUND, box.y - _AROUND, box.x + box.width + _AROUND, box.y + box.height + _AROUND)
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
