"""The pages of a PDF, a TIFF or a photo, as grey pictures."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import numpy as np
import pillow_heif
import pypdfium2
from numpy.typing import NDArray
from PIL import Image

from grader.core import limits
from grader.core.errors import Unreadable
from grader.core.messages import say

Grey = NDArray[np.uint8]
Medium = Literal["grey", "black_and_white", "drawn"]  # the last is a PDF's page that has never been on paper
_PDF_PIXELS = 4_200_000  # an A4 page at 208 dots an inch, whatever size the PDF says that it has
_MOST_PIXELS = 13_000_000  # of a photo; more only slow the search for its code
_FORMATS = ["JPEG", "PNG", "TIFF", "HEIF", "WEBP", "BMP"]
_DAMAGE = (pypdfium2.PdfiumError, OSError, ValueError, EOFError, SyntaxError, RuntimeError, TypeError)

pillow_heif.register_heif_opener()


def _is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except _DAMAGE:
        raise Unreadable(say("paper.damaged")) from None


def _too_many_pixels() -> Unreadable:
    return Unreadable(say("paper.too_many_pixels", limit=limits.SCAN_PIXELS // 10**6))


def page_count(path: Path) -> int:
    with _opening():
        if _is_pdf(path):
            with pypdfium2.PdfDocument(path) as document:
                return len(document)
        with Image.open(path, formats=_FORMATS) as image:
            return int(getattr(image, "n_frames", 1)) if image.format == "TIFF" else 1


def medium_of(path: Path, index: int) -> Medium:
    with _opening():
        if not _is_pdf(path):
            with Image.open(path, formats=_FORMATS) as image:
                image.seek(index)
                return "black_and_white" if image.mode == "1" else "grey"
        with pypdfium2.PdfDocument(path) as document:
            page = document[index]
            images = list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
            covered = sum(
                (right - left) * (top - low) for left, low, right, top in (each.get_bounds() for each in images)
            )
            if covered < page.get_width() * page.get_height() / 4:
                return "drawn"
            return "black_and_white" if all(each.get_metadata().bits_per_pixel == 1 for each in images) else "grey"


def blank_page(worksheet: Path, index: int, scale: float) -> Grey | None:
    """As it was printed. None if the file has gone."""
    with suppress(*_DAMAGE), pypdfium2.PdfDocument(worksheet) as document:
        return np.array(document[index].render(scale, grayscale=True, draw_annots=False).to_numpy(), np.uint8)
    return None


def page_picture(path: Path, index: int) -> Grey:
    with _opening():
        return _rendered(path, index) if _is_pdf(path) else _decoded(path, index)


def _rendered(path: Path, index: int) -> Grey:
    """With what a tablet's pen has added."""
    with pypdfium2.PdfDocument(path) as document:
        page = document[index]
        width, height = (max(length, 1) for length in page.get_size())
        scale = min(math.sqrt(_PDF_PIXELS / (width * height)), math.sqrt(4 * _PDF_PIXELS) / max(width, height))
        return np.array(page.render(scale, grayscale=True).to_numpy(), np.uint8)


def _decoded(path: Path, index: int) -> Grey:
    with Image.open(path, formats=_FORMATS) as image:
        image.seek(index)
        if image.width * image.height > limits.SCAN_PIXELS:
            raise _too_many_pixels()
        image.draft("L", None)
        grey = _grey(image)
    return np.asarray(grey.reduce(math.ceil(math.sqrt(grey.width * grey.height / _MOST_PIXELS))))


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("L")
    return image.convert("L")
