"""What the corners of a worksheet's page carry: two copies of its code, and two rings to align it by.

Lengths are in points from the page's top left corner. Paper that has been printed depends on all of this.
"""

import re
from dataclasses import dataclass

from grader.course.issuing.codes import tidy_code

XY = tuple[float, float]
MM = 72 / 25.4
CODE_SIDE = 11 * MM
RING_RADII = (2.5 * MM, 1.7 * MM, 0.8 * MM)  # black, white and black discs
LEAST_MARGIN = 17.5 * MM  # at the sides, for the codes to cover nothing
_EDGE = 5 * MM  # that printers leave blank
_LAYOUT_DIGITS = 6
_TEXT = re.compile(r"G(?P<sheet>[0-9A-Z-]{8})(?P<page>[0-9]{3})(?P<layout>[0-9A-F]{6})")


@dataclass(frozen=True)
class PageCode:
    sheet: str
    page: int  # from 1
    layout: str  # how its box map's id begins

    @property
    def text(self) -> str:
        """Short enough for the smallest QR code."""
        return f"G{self.sheet.replace('-', '')}{self.page:03}{self.layout[:_LAYOUT_DIGITS].upper()}"

    @staticmethod
    def parse(text: str) -> "PageCode | None":
        match = _TEXT.fullmatch(text)
        return PageCode(tidy_code(match["sheet"]), int(match["page"]), match["layout"].lower()) if match else None


def code_origins(width: float, height: float) -> list[XY]:
    """The top left corners of the two codes: at the top right of the page, and at the bottom left."""
    return [(width - _EDGE - CODE_SIDE, _EDGE), (_EDGE, height - _EDGE - CODE_SIDE)]


def ring_centres(width: float, height: float) -> list[XY]:
    inset = _EDGE + CODE_SIDE / 2
    return [(inset, inset), (width - inset, height - inset)]
