"""A scanned page as it is stored: whose it is, where it has ink, and what that ink may say."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from grader.course.manifest import Box
from grader.course.record import Record

PAGE_SUFFIX = ".scanned"  # longer than any extension that an upload keeps
IDENTITY_BOXES = ("name", "written_id")
PICTURE_DPI = 150
_SAME_PLACE = 2.5  # points
_SURE = 0.9

Doubt = Literal["crossed_out", "frame_not_found", "ink_beside", "unchecked", "words", "drawing"]


class Guess(Record):
    text: str
    chance: float
    is_in_doubt: bool = False  # a whole number that may have lost its decimal mark


class Ink(Record):
    """What one box holds. Lengths are in points on the page's picture."""

    box: Box  # where it was found
    # Of the ink: left, top, right and bottom, from the box's corner.
    extent: tuple[float, float, float, float] = (0, 0, 0, 0)
    guesses: list[Guess] = Field(default_factory=list)  # the likeliest first; none if it is nothing that the box allows
    doubt: Doubt | None = None  # why a person must see it, whatever it says

    def lies_like(self, other: "Ink") -> bool:
        """And does not plainly say something else, as it would if it were amended."""
        sure = {guess.text for guess in (*self.guesses, *other.guesses) if guess.chance >= _SURE}
        return len(sure) < 2 and all(abs(a - b) <= _SAME_PLACE for a, b in zip(self.extent, other.extent))


class Page(Record):
    sheet: str = ""  # empty if it has no code that can be read
    number: int = 0
    box_map: str | None = None  # None if no sheet of this class was printed so
    picture: str  # the stored file that shows it, upright
    inks: list[Ink] = Field(default_factory=list)
    blanks: list[Ink] = Field(default_factory=list)  # the other answer boxes

    def box(self, field: str) -> Ink | None:
        return next((ink for ink in (*self.inks, *self.blanks) if ink.box.field == field), None)

    @property
    def is_written_on(self) -> bool:
        return any(ink.doubt != "drawing" for ink in self.inks) or any(ink.doubt == "ink_beside" for ink in self.blanks)

    def is_same_paper(self, other: "Page") -> bool:
        """Scanned twice, as against filled in twice. No hand puts its ink in the same places again."""
        theirs = {ink.box.field: ink for ink in other.inks}
        same_boxes = theirs.keys() == {ink.box.field for ink in self.inks}
        return same_boxes and all(ink.lies_like(theirs[ink.box.field]) for ink in self.inks)


@dataclass(frozen=True)
class Scanned:
    """A page in the folder."""

    file: str
    page: Page
    picture: Path
    origin: str = ""  # its name in the import


@dataclass(frozen=True)
class Scan:
    """One sheet's pages."""

    pages: list[Scanned]  # in order, and each once
    missing: list[int]
    unseen: list[Box]  # on the missing pages
    repeats: list[Scanned]
    rivals: list[tuple[Scanned, Scanned]]  # one page, filled in twice

    @property
    def counted(self) -> list[Scanned]:
        return [*self.pages, *(rival for _, rival in self.rivals)]

    def scans_of(self, one: Scanned) -> list[Scanned]:
        """Every scan of that piece of paper."""
        alike = (each for each in (*self.counted, *self.repeats) if each.page.number == one.page.number)
        return [each for each in alike if each.page.is_same_paper(one.page)]
