"""What the shapes of a box's blots tell, whatever the recogniser says: decimal marks, dashes and crossing-out."""

from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from grader.scanning.ink import PER_MM, Blot, Writing, blots_of

_STRIKE, _STRIKES, _APART = 1.4, 0.8, 0.24  # of the writing's height: one stroke's length, two's, and between them
_PEN = 3.5  # pixels from a stroke's middle to its edge
_TIP, _FLANK = 0.1, 0.15  # of a blot's height: how far a stroke through it sticks out, and how much lies on each side
_SLOPES = (0, 0.1, -0.1, 0.2, -0.2, 0.32, -0.32)
_CORES = (0.6, 0.75)  # of a blot's darkest ink


@dataclass(frozen=True)
class Line:
    """One line of writing."""

    letters: list[Blot]  # and digits, or parts of them
    marks: list[Blot]  # commas and points, and the high comma of Spanish decimals
    hints: list[Blot]  # what may be a mark that touches a letter, or lies on the box's line
    top: float
    height: float


def line_of(writing: Writing) -> Line:
    blots = writing.blots
    tallest = max(blot.height for blot in blots)
    tall = [blot for blot in blots if blot.height > 0.6 * tallest]
    top, base = median(blot.top for blot in tall), median(blot.bottom for blot in tall)
    height = max(base - top, 1)

    def is_small(blot: Blot) -> bool:
        return blot.height < 0.62 * height and blot.width < 0.55 * height

    def is_low(blot: Blot) -> bool:
        return base - 0.33 * height < blot.top < base + 0.2 * height

    def is_a_mark(blot: Blot) -> bool:
        is_high = blot.bottom < top + 0.42 * height and blot.height > blot.width
        stands_alone = not any(each.left + 0.1 * height < blot.middle < each.right - 0.1 * height for each in tall)
        hangs = blot.bottom > base + 0.18 * height
        return is_small(blot) and ((is_low(blot) and (stands_alone or hangs)) or (is_high and stands_alone))

    def is_a_hint(blot: Blot) -> bool:
        is_between = tall[0].left + 0.3 * height < blot.middle < tall[-1].right - 0.3 * height
        return is_between and is_small(blot) and is_low(blot)

    on_the_line = [blot for blot in writing.strays if blot.top < writing.foot - 2 and is_a_hint(blot)]
    marks = [blot for blot in (*blots, *on_the_line) if blot not in tall and is_a_mark(blot)]
    letters = [blot for blot in blots if blot not in marks]
    pieces = [
        *writing.strays,
        *letters,
        *(piece for blot in tall for piece in _pieces(blot, writing, base + 0.12 * height)),
    ]
    return Line(letters, marks, list(filter(is_a_hint, pieces)), top, height)


def _pieces(blot: Blot, writing: Writing, floor: float) -> list[Blot]:
    """What comes away from it if only its darkest ink counts, or hangs below the line of writing."""
    darkness = writing.darkness[blot.area] * blot.mask
    masks = [darkness > core * darkness.max() for core in _CORES]
    hanging = blot.mask & (np.arange(blot.top, blot.bottom) > floor)[:, None]
    return [piece for mask in (*masks, hanging) for piece in blots_of(mask, blot.left, blot.top)]


def is_a_dash(blots: list[Blot]) -> bool:
    return len(blots) == 1 and blots[0].height < min(1.6 * PER_MM, 0.6 * blots[0].width) and blots[0].width > PER_MM


def is_crossed_out(line: Line) -> bool:
    """Among several characters, one that is struck through spoils the reading anyway. Alone, it might pass."""
    if len(line.letters) == 1 and _is_pierced(line.letters[0]):
        return True
    return any(_is_struck(blot, line) or _is_blotted(blot, line) for blot in line.letters)


def _is_struck(blot: Blot, line: Line) -> bool:
    """One stroke through its middle is longer than the bar of any 4, 7, A or H; or there are two."""
    if blot.width < _STRIKES * line.height:
        return False
    levels = (blot.top + np.arange(blot.height) - line.top) / line.height
    for slope in _SLOPES:
        runs = _longest_runs(blot, slope)[(levels > 0.2) & (levels < 0.8)] / line.height
        long = np.flatnonzero(runs >= _STRIKES)
        if len(long) and (runs.max() >= _STRIKE or long[-1] - long[0] > _APART * line.height):
            return True
    return False


def _is_pierced(blot: Blot) -> bool:
    """One straight stroke sticks out at both its sides, and has the character above and below it."""
    rows, columns = np.nonzero(blot.mask)
    start, end = rows[columns == 0].mean(), rows[columns == blot.width - 1].mean()
    if blot.width < max(0.6 * blot.height, PER_MM) or not 0.25 < (start + end) / 2 / blot.height < 0.75:
        return False
    slope = (end - start) / blot.width
    off_the_stroke = (rows - start - slope * columns) / np.hypot(1, slope)
    is_on_it = np.abs(off_the_stroke) <= _PEN
    is_unbroken = len(set(columns[np.abs(off_the_stroke) <= 1].tolist())) >= 0.95 * blot.width
    tip = max(_TIP * blot.height, 3)
    sticks_out = is_on_it[(columns < tip) | (columns >= blot.width - tip)].all()
    return bool(is_unbroken and sticks_out and min(off_the_stroke.max(), -off_the_stroke.min()) > _FLANK * blot.height)


def _longest_runs(blot: Blot, slope: float) -> NDArray[np.int_]:
    """For each row, the longest unbroken ink along a line of that slope through the row's middle."""
    shear = np.array([[1, 0, 0], [slope, 1, -slope * blot.width / 2]])
    mask = cv2.warpAffine(blot.mask.astype(np.uint8), shear, (blot.width, blot.height), flags=cv2.INTER_NEAREST) > 0
    columns = np.arange(blot.width)
    last_gap = np.maximum.accumulate(np.where(mask, -1, columns), axis=1)
    return np.asarray((columns - last_gap).max(axis=1), np.int_)


def _is_blotted(blot: Blot, line: Line) -> bool:
    """Scribbled over, until it is nearly all ink or has more holes than an 8 for each character's width."""
    if min(blot.width, blot.height) < 0.6 * line.height:
        return False
    holes = cv2.connectedComponents(np.pad(~blot.mask, 1, constant_values=True).astype(np.uint8), connectivity=4)[0] - 2
    return bool(blot.mask.mean() > 0.78 or holes > 1 + 2 * max(blot.width / line.height, 1))
