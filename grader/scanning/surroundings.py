"""What the printed page tells about its scan: where each table came to lie, and what is written outside the boxes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from grader.course.issuing.page_codes import MM
from grader.course.manifest import Box
from grader.scanning.aligning import SCALE
from grader.scanning.sources import Grey

COARSE = 4 / MM  # pixels a point
_AROUND_A_TABLE, _MOST_BOW = 8 * MM, 9 * MM
_LIKENESS = 0.45
_OVERHANG = 2.5 * MM
_BESIDE, _BELOW = 18 * MM, 8 * MM  # how far from its box an answer is looked for
_INK, _PRINT = 200, 235  # the lightest of each
_LEAST_STRAY = 24  # pixels


@dataclass(frozen=True)
class Surroundings:
    """Its pictures are at `COARSE`."""

    seen: Grey
    printed: Grey
    widened: Grey  # its print, by as much as a scan of it can be out of place

    @staticmethod
    def of(page: Grey, printed: Grey) -> "Surroundings":
        seen = cv2.resize(page, None, fx=COARSE / SCALE, fy=COARSE / SCALE, interpolation=cv2.INTER_AREA)
        widened = np.asarray(cv2.erode(printed, np.ones((7, 7), np.uint8)), np.uint8)
        return Surroundings(np.asarray(seen, np.uint8), printed, widened)

    def placed(self, boxes: Sequence[Box]) -> list[Box]:
        """Each moved with its table. A bow can move one by a whole row, which its own lines would not show."""
        tables = defaultdict(list)
        for box in boxes:
            tables[tuple(box.field.split("/")[:3])].append(box)
        shifts = {box.field: shift for table in tables.values() for shift in [self._shift(table)] for box in table}
        return [
            box.model_copy(update={"x": box.x + shifts[box.field][0], "y": box.y + shifts[box.field][1]})
            for box in boxes
        ]

    def _shift(self, table: Sequence[Box]) -> tuple[float, float]:
        left, top = min(box.x for box in table), min(box.y for box in table)
        width, height = max(b.x + b.width for b in table) - left, max(b.y + b.height for b in table) - top
        whole = Box(field="", page=0, x=left, y=top, width=width, height=height)
        pattern = _window(self.printed, whole, _AROUND_A_TABLE, _AROUND_A_TABLE)
        around = _window(self.seen, whole, _AROUND_A_TABLE + _MOST_BOW, _AROUND_A_TABLE + _MOST_BOW)
        soft = [cv2.GaussianBlur(each, (0, 0), 1.5) for each in (around, pattern)]
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(soft[0], soft[1], cv2.TM_CCOEFF_NORMED))
        return (x / COARSE - _MOST_BOW, y / COARSE - _MOST_BOW) if likeness >= _LIKENESS else (0, 0)

    def has_ink_beside(self, printed: Box, found: Box, others: Sequence[Box], *, is_blank: bool) -> bool:
        """Outside every box, and off all that was printed. Above and below count only for a box that is blank."""
        reach = _BESIDE, _BELOW if is_blank else 0
        is_paper = _window(self.widened, printed, *reach) >= _PRINT
        stray = (_window(self.seen, found, *reach) < _INK) & is_paper
        for box in others:
            corner = box.x - _OVERHANG - found.x + reach[0], box.y - _OVERHANG - found.y + reach[1]
            edges = (*corner, corner[0] + box.width + 2 * _OVERHANG, corner[1] + box.height + 2 * _OVERHANG)
            left, top, right, bottom = (max(round(edge * COARSE), 0) for edge in edges)
            stray[top:bottom, left:right] = False
        return int(stray.sum()) >= _LEAST_STRAY


def _window(picture: Grey, box: Box, sideways: float, upwards: float) -> Grey:
    size = round((box.width + 2 * sideways) * COARSE), round((box.height + 2 * upwards) * COARSE)
    centre = (box.x + box.width / 2) * COARSE, (box.y + box.height / 2) * COARSE
    return np.asarray(cv2.getRectSubPix(picture, size, centre), np.uint8)
