"""Finding a page's code in a picture, and laying the page flat."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
import zxingcpp
from numpy.typing import NDArray

from grader.course.issuing.page_codes import CODE_SIDE, MM, RING_RADII, XY, PageCode, code_origins, ring_centres
from grader.scanning.sources import Grey

Matrix = NDArray[Any]
Darkness = NDArray[np.float32]  # 0 for paper and 1 for black

SCALE = 8 / MM  # pixels a point, on a flat page
_RING_SCALE = 4 / MM
_RING_REACHES = {1: 40 * MM, 2: 14 * MM}  # how far from its expected place a ring is looked for, by the codes found
_RING_LIKENESS = 0.62
_PAPER_PATCH = 16  # pixels; light is taken to be even over a few of these
_LEAST_INK = 0.0003  # of a picture that is not an empty sheet
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float64)


@dataclass(frozen=True)
class Found:
    code: PageCode
    squares: list[Matrix]  # the corners of each copy of the code, clockwise from its top left


def find_codes(picture: Grey) -> list[Found]:
    """One for each page that the picture shows."""
    found: dict[PageCode, list[Matrix]] = {}
    for version, scale in _versions(picture):
        for symbol in zxingcpp.read_barcodes(
            version,
            zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode),
            try_rotate=False,
            try_invert=False,
            try_downscale=False,
        ):
            if code := PageCode.parse(symbol.text):
                square, squares = _corners(symbol.position) / scale, found.setdefault(code, [])
                if all(np.linalg.norm(square[0] - other[0]) > np.linalg.norm(other[1] - other[0]) for other in squares):
                    squares.append(square)
        if found and all(len(squares) > 1 for squares in found.values()):
            break
    return [Found(code, squares[:2]) for code, squares in found.items()]


def _versions(picture: Grey) -> Iterator[tuple[Any, float]]:
    """The picture, and then others in which a blurred, grainy or small code may show better."""
    yield picture, 1
    sharp = cv2.addWeighted(picture, 2.5, cv2.GaussianBlur(picture, (0, 0), 2), -1.5, 0)
    yield sharp, 1
    scale = 2 if picture.size < 5_000_000 else 0.5
    yield (
        cv2.resize(sharp, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA),
        scale,
    )
    yield cv2.GaussianBlur(picture, (0, 0), 1.2), 1


def _corners(position: Any) -> Matrix:
    corners = (position.top_left, position.top_right, position.bottom_right, position.bottom_left)
    return np.array([[corner.x, corner.y] for corner in corners], np.float64)


def placement(picture: Grey, found: Found, width: float, height: float) -> Matrix:
    """The projection from the page's points to the picture's pixels."""
    printed = [_SQUARE * CODE_SIDE + origin for origin in code_origins(width, height)]
    if len(found.squares) == 2:
        first, second = found.squares
        is_top_first = np.dot(second[0] - first[0], first[3] - first[0]) > 0
        return _with_rings(picture, printed, found.squares if is_top_first else [second, first], width, height)[0]
    options = (_with_rings(picture, [square], found.squares, width, height) for square in printed)
    return max(options, key=lambda option: option[1])[0]


def _with_rings(
    picture: Grey, printed: list[Matrix], seen: list[Matrix], width: float, height: float
) -> tuple[Matrix, float]:
    """With how well the rings were found. The codes alone are too small to tell where the other corners are."""
    on_page, in_picture, fit = np.vstack(printed), np.vstack(seen), 0.0
    projection = _fitted(on_page, in_picture, has_depth=len(seen) > 1)
    for centre in ring_centres(width, height):
        place, likeness = _ring_near(picture, projection, centre, _RING_REACHES[len(seen)])
        if likeness >= _RING_LIKENESS:
            on_page, in_picture, fit = np.vstack([on_page, centre]), np.vstack([in_picture, place]), fit + likeness
    return _fitted(on_page, in_picture, has_depth=len(on_page) > 5), fit


def _fitted(on_page: Matrix, in_picture: Matrix, *, has_depth: bool) -> Matrix:
    projection = cv2.findHomography(on_page, in_picture)[0] if has_depth else None
    if projection is not None:
        return projection
    affine = np.linalg.lstsq(np.column_stack([on_page, np.ones(len(on_page))]), in_picture, rcond=None)[0]
    return np.vstack([affine.T, [0, 0, 1]])


def _ring_near(picture: Grey, projection: Matrix, centre: XY, reach: float) -> tuple[Matrix, float]:
    window = projection @ _from_pixels(_RING_SCALE, centre[0] - reach, centre[1] - reach)
    side, ring = round(2 * reach * _RING_SCALE), _ring()
    around = cv2.warpPerspective(
        picture, window, (side, side), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    _, likeness, _, corner = cv2.minMaxLoc(cv2.matchTemplate(around, ring, cv2.TM_CCOEFF_NORMED))
    middle = np.array([[corner]], np.float64) + len(ring) // 2
    return cv2.perspectiveTransform(middle, window)[0, 0], likeness


@cache
def _ring() -> Grey:
    half = round(1.3 * RING_RADII[0] * _RING_SCALE)
    distances = np.hypot(*np.mgrid[-half : half + 1, -half : half + 1]) / _RING_SCALE
    is_black = sum(distances < radius for radius in RING_RADII) % 2
    return np.asarray(cv2.GaussianBlur(np.asarray(255 - 255 * is_black, np.uint8), (0, 0), 0.7), np.uint8)


def _from_pixels(scale: float, left: float = 0, top: float = 0) -> Matrix:
    return np.array([[1 / scale, 0, left], [0, 1 / scale, top], [0, 0, 1]])


def flattened(picture: Grey, projection: Matrix, width: float, height: float) -> Grey:
    """The page upright, at `SCALE`, with its paper white."""
    to_picture = projection @ _from_pixels(SCALE)
    ends = cv2.perspectiveTransform(np.array([[[0, 0], [width, height]]], np.float64), projection)[0]
    density = np.linalg.norm(ends[1] - ends[0]) / np.hypot(width, height) / SCALE
    if density > 1.3:  # or thin lines would fall between the pixels
        picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), float(0.4 * density)), np.uint8)
    size = round(width * SCALE), round(height * SCALE)
    page = cv2.warpPerspective(
        picture, to_picture, size, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR, borderValue=(255,)
    )
    return evenly_lit(np.asarray(page, np.uint8))


def evenly_lit(picture: Grey) -> Grey:
    size = max(picture.shape[1] // _PAPER_PATCH, 1), max(picture.shape[0] // _PAPER_PATCH, 1)
    patches = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.morphologyEx(patches, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), (3, 3))
    return np.asarray(cv2.divide(picture, cv2.resize(paper, picture.shape[::-1]), scale=255), np.uint8)


def is_empty(picture: Grey) -> bool:
    """Such as the back of a sheet. A scanner's own edges do not count."""
    rim = [length // 25 for length in picture.shape]
    inside = evenly_lit(picture)[rim[0] : len(picture) - rim[0], rim[1] : picture.shape[1] - rim[1]]
    return bool(np.median(picture[::16, ::16]) > 160 and np.mean(inside < 190) < _LEAST_INK)
