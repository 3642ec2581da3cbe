"""Laying out a page with WeasyPrint, and finding where its empty slots came to lie."""

import contextlib
import io
import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.render.fonts import SANS, font_faces

_POINTS_PER_PIXEL = 0.75
_ENGINE = threading.Lock()  # the font configuration and the log are shared by all threads


@dataclass(frozen=True)
class Place:
    """A slot's box, in points from the page's top left corner, and the style of the text that it would hold."""

    page: int
    x: float
    y: float
    width: float
    height: float
    baseline: float
    size: float
    bold: bool
    colour: str
    align: str
    in_our_font: bool


@dataclass(frozen=True)
class Layout:
    pdf: bytes
    page_height: float
    floor: float  # where a page's content must end
    slots: dict[str, list[Place]]  # a running footer or a repeated heading is on several pages
    warnings: list[str]


@cache
def can_make_pdf() -> bool:
    """WeasyPrint needs Pango, a system library."""
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


@cache
def _fonts() -> tuple[Any, Any, Any]:
    from weasyprint import CSS
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher

    configuration, fetcher = FontConfiguration(), URLFetcher(allowed_protocols=["data"])
    return configuration, fetcher, CSS(string=font_faces(), font_config=configuration, url_fetcher=fetcher)


@contextlib.contextmanager
def _logged() -> Iterator[list[str]]:
    messages: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            messages.append(record.getMessage()[:200])

    logger, handler = logging.getLogger("weasyprint"), Collector(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield messages
    finally:
        logger.removeHandler(handler)


def lay_out(html: str) -> Layout:
    from weasyprint import HTML

    with _ENGINE, _logged() as warnings:
        configuration, fetcher, fonts = _fonts()
        document = HTML(string=html, url_fetcher=fetcher).render(font_config=configuration, stylesheets=[fonts])
        pdf = document.write_pdf()
    slots = defaultdict(list)
    for number, page in enumerate(document.pages):
        for box in page._page_box.descendants(placeholders=True):
            name = box.element is not None and type(box).__name__ == "BlockBox" and box.element.get("data-slot")
            if name:
                slots[name].append(_place(number, box))
    first = document.pages[0]._page_box
    return Layout(
        pdf,
        first.margin_height() * _POINTS_PER_PIXEL,
        (first.content_box_y() + first.height) * _POINTS_PER_PIXEL,
        dict(slots),
        warnings,
    )


def _place(page: int, box: Any) -> Place:
    style, line = box.style, box.children[0] if box.children else None
    baseline = line.position_y + line.baseline if line else 0
    lengths = (box.content_box_x(), box.content_box_y(), box.width, box.height, baseline, style["font_size"])
    x, y, width, height, baseline, size = (length * _POINTS_PER_PIXEL for length in lengths)
    colour = "#" + "".join(f"{round(255 * min(max(c, 0), 1)):02x}" for c in style["color"].to("srgb").coordinates)
    ours = style["font_family"][0] == SANS and style["font_style"] == "normal" and style["text_transform"] == "none"
    return Place(
        page, x, y, width, height, baseline, size, style["font_weight"] > 500, colour, style["text_align_all"], ours
    )
