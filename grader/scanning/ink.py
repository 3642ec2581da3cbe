"""Finding a box on a flat page, and the strokes that belong to it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from grader.course.issuing.page_codes import MM
from grader.course.manifest import Box
from grader.scanning.aligning import SCALE, Darkness
from grader.scanning.sources import Grey

PER_MM = round(SCALE * MM)  # pixels
_REACH = 3 * PER_MM  # how far a box can be from where the page's corners put it
_OVERHANG = 2 * PER_MM  # how far a stroke can leave its box
_BAND = 5  # pixels on each side of a printed line
_FAINTEST_LINE = 0.05
_FAINTEST_STROKE, _SMALLEST_STROKE = 0.11, 7  # in darkness, and in pixels
_SMALLEST_POINT = 3
_EDGE = 0.42  # of the darkest ink; less would join a point to the digit beside it
_LEAST_INSIDE = 0.4  # of a blot that belongs to the box


@dataclass(frozen=True, eq=False)
class Blot:
    """Ink that hangs together."""

    left: int
    top: int
    mask: NDArray[np.bool_]

    @property
    def width(self) -> int:
        return int(self.mask.shape[1])

    @property
    def height(self) -> int:
        return len(self.mask)

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def middle(self) -> float:
        return self.left + self.width / 2


def bounds(blots: list[Blot]) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms = zip(*((each.left, each.top, each.right, each.bottom) for each in blots))
    return min(lefts), min(tops), max(rights), max(bottoms)


@dataclass(frozen=True)
class Writing:
    box: Box  # where it was found
    is_framed: bool  # whether its lines were
    darkness: Darkness  # of the box and its overhang, without the lines
    blots: list[Blot]  # from left to right
    strays: list[Blot]  # on its lines or beyond them: a neighbour's ink, or a point of its own

    @property
    def foot(self) -> int:
        """The row of the box's lower line."""
        return len(self.darkness) - _OVERHANG

    @property
    def is_clear_of_the_foot(self) -> bool:
        """So that no point can lie hidden on the box's line."""
        return bounds(self.blots)[3] < self.foot - PER_MM

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """In points from the box's corner."""
        edges = bounds(self.blots) if self.blots else [_OVERHANG] * 4
        left, top, right, bottom = (round((edge - _OVERHANG) / SCALE, 1) for edge in edges)
        return left, top, right, bottom


def writing_in(page: Grey, box: Box, *, is_ruled: bool = True) -> Writing:
    left, top, width, height = (round(length * SCALE) for length in (box.x, box.y, box.width, box.height))
    rim = _REACH + _OVERHANG
    around = _darkness(page, left - rim, top - rim, width + 2 * rim, height + 2 * rim)
    down, has_rows = _shift(around[:, rim : rim + width], height) if is_ruled else (0, True)
    across, has_columns = _shift(around[rim + down : rim + down + height].T, width) if is_ruled else (0, True)
    darkness = around[_REACH + down :, _REACH + across :][: height + 2 * _OVERHANG, : width + 2 * _OVERHANG]
    found = box.model_copy(update={"x": round(box.x + across / SCALE, 1), "y": round(box.y + down / SCALE, 1)})
    unruled, lines = _without_lines(darkness)
    return Writing(found, has_rows and has_columns, unruled, *_blots(unruled, lines))


def _darkness(page: Grey, left: int, top: int, width: int, height: int) -> Darkness:
    centre = (left + (width - 1) / 2, top + (height - 1) / 2)
    return np.asarray(1 - cv2.getRectSubPix(page, (width, height), centre, patchType=cv2.CV_32F) / 255, np.float32)


def _shift(strip: Darkness, length: int) -> tuple[int, bool]:
    """How far down the strip a pair of lines `length` apart lies from where it should, and whether it is there."""
    thickened = cv2.dilate(np.ascontiguousarray(strip[:, ::2]), np.ones((3, 1), np.uint8))
    unbroken = np.sort(thickened, axis=1)[:, thickened.shape[1] // 10]  # no stroke runs the whole way
    profile = np.convolve(unbroken, [0.25, 0.5, 0.25], "same")
    ridges = np.sqrt(np.maximum(profile - np.median(profile), 0))  # two faint lines beat one heavy one
    starts = np.arange(_OVERHANG, _OVERHANG + 2 * _REACH + 1)
    first, second = ridges[starts - 1], ridges[starts + length + 1]
    best = int(np.argmax(first + second - 0.006 * np.abs(starts - _OVERHANG - _REACH)))
    return best - _REACH, bool(min(first[best], second[best]) ** 2 >= _FAINTEST_LINE)


def _without_lines(darkness: Darkness) -> tuple[Darkness, NDArray[np.bool_]]:
    """With where the lines were. Only a mark along the box's edge that is longer than any stroke is taken for one."""
    smooth, lines = np.asarray(cv2.GaussianBlur(darkness, (0, 0), 0.6), np.float32), np.zeros_like(darkness)
    for image, found in ((smooth, lines), (smooth.T, lines.T)):
        along = np.ones((1, min(7 * PER_MM, image.shape[1] - 2 * _OVERHANG - PER_MM) | 1), np.uint8)
        for edge in (_OVERHANG, len(image) - _OVERHANG):
            band = slice(edge - _BAND, edge + _BAND + 1)
            thickened = cv2.dilate(np.ascontiguousarray(image[band]), np.ones((3, 3), np.uint8))
            found[band] = np.maximum(found[band], cv2.morphologyEx(thickened, cv2.MORPH_OPEN, along))
    return np.maximum(smooth - 1.15 * lines, 0), lines > _FAINTEST_STROKE


def _blots(darkness: Darkness, lines: NDArray[np.bool_]) -> tuple[list[Blot], list[Blot]]:
    """Those of the box, and the strays."""
    inner = (slice(_OVERHANG + 2, -_OVERHANG - 2),) * 2
    darkest = float(darkness[inner].max(initial=0))
    if darkest < _FAINTEST_STROKE:
        return [], []
    inked = darkness > max(_FAINTEST_STROKE, _EDGE * darkest)
    is_inside = np.zeros_like(inked)
    is_inside[inner] = True
    own, strays = list[Blot](), list[Blot]()
    for blot in blots_of(inked | _bridges(inked, lines)):
        inside = int((blot.mask & is_inside[blot.area]).sum())
        (own if inside >= max(_SMALLEST_STROKE, _LEAST_INSIDE * blot.mask.sum()) else strays).append(blot)
    return own, strays


def _bridges(inked: NDArray[np.bool_], lines: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where strokes crossed the lines."""
    across = np.ones((2 * _BAND - 1, 1), np.uint8)
    down, along = (cv2.morphologyEx(inked.astype(np.uint8), cv2.MORPH_CLOSE, each) > 0 for each in (across, across.T))
    down[_OVERHANG + _BAND : -_OVERHANG - _BAND] = False
    along[:, _OVERHANG + _BAND : -_OVERHANG - _BAND] = False
    return np.asarray((down | along) & lines)


def blots_of(inked: NDArray[np.bool_], left: int = 0, top: int = 0) -> list[Blot]:
    """From left to right, in a picture whose corner is at `left` and `top`."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.astype(np.uint8))
    blots = [
        Blot(left + x, top + y, labels[y : y + height, x : x + width] == label)
        for label, (x, y, width, height, area) in enumerate(stats.tolist())
        if label and area >= _SMALLEST_POINT
    ]
    return sorted(blots, key=lambda blot: blot.middle)
