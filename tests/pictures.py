"""Figures as a reader finds them in a PDF or a page: shapes and text, measured against the printed axes."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import pdfplumber

TOLERANCE = 0.6  # points


@dataclass
class Text:
    text: str
    x: float  # of its middle, if it is centred
    y: float  # of the middle of its digits
    size: float


@dataclass
class Path:
    points: list
    width: float
    is_dashed: bool = False
    is_round: bool = False

    @property
    def box(self):
        (left, top), (right, bottom) = np.min(self.points, axis=0), np.max(self.points, axis=0)
        return left, top, right, bottom

    @property
    def centre(self):
        left, top, right, bottom = self.box
        return (left + right) / 2, (top + bottom) / 2

    @property
    def radius(self):
        return (self.box[2] - self.box[0]) / 2

    @property
    def is_frame(self):
        return abs(self.width - 0.6) < 0.01 and len(self.points) <= 3 and self.radius > 35


class Picture:
    def __init__(self, frame, texts, paths):
        self.left, self.top, right, self.bottom = frame.box
        self.is_line = self.top == self.bottom
        top = self.top - (50 if self.is_line else 5)

        def is_inside(x, y):
            return self.left - 30 < x < right + 14 and top < y < self.bottom + 16

        self.texts = [text for text in texts if is_inside(text.x, text.y)]
        self.paths = [path for path in paths if is_inside(*path.centre)]
        self._ticks = [text for text in self.texts if text.size <= 7.01 and re.fullmatch(r"−?[\d.,]+", text.text)]

    def _along(self, ticks, place, value):
        """Every tick must lie where the others put it."""
        values = np.array([float(tick.text.replace("−", "-").replace(",", ".")) for tick in ticks])
        places = np.array([place(tick) for tick in ticks])
        slope, start = np.polyfit(values - values[0], places, 1)
        assert np.allclose(start + slope * (values - values[0]), places, atol=TOLERANCE)
        return start + slope * (float(value) - values[0])

    def x(self, value):
        return self._along([tick for tick in self._ticks if tick.y > self.bottom + 4], lambda tick: tick.x, value)

    def y(self, value):
        return self._along([tick for tick in self._ticks if tick.y <= self.bottom + 4], lambda tick: tick.y, value)

    def circles_at(self, point):
        """The radii of those that are centred there."""
        place = [self.x(point[0])] if self.is_line else [self.x(point[0]), self.y(point[1])]
        rounds = [path for path in self.paths if path.is_round]
        return [path.radius for path in rounds if np.allclose(path.centre[: len(place)], place, atol=TOLERANCE)]

    @property
    def brackets(self):
        return [path for path in self.paths if len(path.points) == 4 and abs(path.width - 1.1) < 0.01]


def in_html(path):
    found = []
    for svg in map(ElementTree.fromstring, re.findall("<svg.*?</svg>", path.read_text(), re.DOTALL)):
        texts = [_svg_text(each) for each in svg.iter("text")]
        paths = [path for each in svg for path in _svg_paths(each)]
        found += [Picture(frame, texts, paths) for frame in paths if frame.is_frame]
    return found


def _svg_text(element):
    size = float(element.get("font-size"))
    return Text(element.text, float(element.get("x")), float(element.get("y")) - size / 3, size)


def _svg_paths(element):
    width = float(element.get("stroke-width", 0))
    for piece in element.get("d", "").split("M")[1:]:
        points = [tuple(map(float, pair.split())) for pair in piece.rstrip("Z").split("L")]
        yield Path(points, width, is_dashed="stroke-dasharray" in element.attrib)
    for circle in element.iter("circle"):
        x, y, r = (float(circle.get(name)) for name in ("cx", "cy", "r"))
        yield Path([(x - r, y - r), (x + r, y + r)], width, is_round=True)


def in_pdf(path):
    found = []
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            words = page.extract_words(use_text_flow=True, return_chars=True, x_tolerance=1)
            texts = [_pdf_text(word, page.height) for word in words]
            paths = [_pdf_path(shape) for shape in (*page.lines, *page.curves, *page.rects) if shape["stroke"]]
            found += [Picture(frame, texts, paths) for frame in paths if frame.is_frame and not frame.is_round]
    return found


def _pdf_text(word, page_height):
    first = word["chars"][0]
    baseline = page_height - first["matrix"][5]
    return Text(word["text"], (word["x0"] + word["x1"]) / 2, baseline - first["size"] / 3, first["size"])


def _pdf_path(shape):
    is_round = any(step[0] == "c" for step in shape["path"])
    return Path(shape["pts"], shape["linewidth"], bool(shape["dash"] and shape["dash"][0]), is_round)


def words_of(path):
    """Each word in the order of the file, with its page and place."""
    with pdfplumber.open(path) as pdf:
        return [
            (word["text"], page.page_number, word["x0"], page.height - word["chars"][0]["matrix"][5])
            for page in pdf.pages
            for word in page.extract_words(use_text_flow=True, return_chars=True, x_tolerance=1.5)
        ]
