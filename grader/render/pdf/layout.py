"""Laying out a page with WeasyPrint, and finding where its empty slots came to lie."""

import atexit
import contextlib
import gc
import io
import logging
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.render.fonts import SANS, font_faces

POINTS_PER_PIXEL = 0.75
_PLAIN = {"font_style": "normal", "text_transform": "none", "text_decoration_line": "none"}
_ENGINE = threading.Lock()  # the font configuration and the log are shared by all threads


@dataclass(frozen=True)
class Run:
    """The one piece of text in a slot."""

    x: float
    width: float
    baseline: float
    spot: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Place:
    """A slot's box, in points from the page's top left corner, and the style of its text."""

    page: int
    x: float
    y: float
    width: float
    height: float
    bounds: tuple[float, float, float, float]  # left, top, right and bottom, after any transform
    run: Run | None
    size: float
    bold: bool
    colour: str
    align: str
    is_in_our_style: bool
    is_empty: bool  # its text is a placeholder


@dataclass(frozen=True)
class Layout:
    pdf: bytes
    page_height: float
    floor: float  # where a page's content must end
    side_margin: float  # the narrower
    slots: dict[str, list[Place]]  # a running footer or a repeated heading is on several pages
    warnings: list[str]

    def on_page(self, page: int) -> Iterator[tuple[str, Place]]:
        return ((name, place) for name, places in self.slots.items() for place in places if place.page == page)


def spot(x: float, y: float) -> tuple[int, int]:
    """What stands for a position in pixels, whether it comes from a box or from the PDF, which has six decimals."""
    return round(100 * float(f"{x:f}")), round(100 * float(f"{y:f}"))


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
    atexit.register(_forget_fonts)
    return configuration, fetcher, CSS(string=font_faces(), font_config=configuration, url_fetcher=fetcher)


def _forget_fonts() -> None:
    """WeasyPrint cannot clear up after them once Python has begun to unload its modules."""
    _fonts.cache_clear()
    gc.collect()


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
        for box, matrix in _slot_boxes(page._page_box, None):
            slots[box.element.get("data-slot")].append(_place(number, box, matrix))
    first = document.pages[0]._page_box
    floor = first.content_box_y() + first.height
    lengths = (first.margin_height(), floor, min(first.margin_left, first.margin_right))
    height, floor, margin = (length * POINTS_PER_PIXEL for length in lengths)
    return Layout(pdf, height, floor, margin, dict(slots), warnings)


def _slot_boxes(box: Any, matrix: Any) -> Iterator[tuple[Any, Any]]:
    """Each with the transform that it lies under, if any."""
    if box.transformation_matrix:
        matrix = box.transformation_matrix @ matrix if matrix else box.transformation_matrix
    is_own_box = box.element is not None and box.element.tag == box.element_tag
    if is_own_box and box.element.get("data-slot") and type(box).__name__ == "BlockBox":
        yield box, matrix
        if box.element.get("data-around") is None:
            return
    for child in getattr(box, "children", ()):
        yield from _slot_boxes(child, matrix)


def _place(page: int, box: Any, matrix: Any) -> Place:
    style, left, top = box.style, box.content_box_x(), box.content_box_y()
    corners = [(x, y) for x in (left, left + box.width) for y in (top, top + box.height)]
    xs, ys = zip(*(matrix.transform_point(*corner) if matrix else corner for corner in corners))
    low_x, low_y, high_x, high_y = (length * POINTS_PER_PIXEL for length in (min(xs), min(ys), max(xs), max(ys)))
    channels = (round(255 * min(max(channel, 0), 1)) for channel in style["color"].to("srgb").coordinates)
    return Place(
        page,
        x=left * POINTS_PER_PIXEL,
        y=top * POINTS_PER_PIXEL,
        width=box.width * POINTS_PER_PIXEL,
        height=box.height * POINTS_PER_PIXEL,
        bounds=(low_x, low_y, high_x, high_y),
        run=_run(box),
        size=style["font_size"] * POINTS_PER_PIXEL,
        bold=style["font_weight"] > 500,
        colour=f"#{bytes(channels).hex()}",
        align=style["text_align_all"],
        is_in_our_style=style["font_family"][0] == SANS and all(style[key] == value for key, value in _PLAIN.items()),
        is_empty=box.element.get("data-empty") is not None,
    )


def _run(box: Any) -> Run | None:
    texts = [each for each in box.descendants() if type(each).__name__ == "TextBox"]
    if len(texts) != 1:
        return None
    x, baseline = texts[0].position_x, texts[0].position_y + texts[0].baseline
    return Run(x * POINTS_PER_PIXEL, texts[0].width * POINTS_PER_PIXEL, baseline * POINTS_PER_PIXEL, spot(x, baseline))
