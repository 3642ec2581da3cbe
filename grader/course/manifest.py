"""The record of what was issued."""

from collections.abc import Collection
from datetime import datetime
from string import ascii_uppercase
from typing import Any, Literal

from pydantic import Field

from grader import __version__
from grader.core.messages import natural
from grader.course.assignment.plan import Plan
from grader.course.record import FORMAT, Record
from grader.tabular.tables import words

Problems = dict[str, dict[str, Any]]
DRAWINGS = "drawings/"  # before an exercise's id, it names the place for its drawing


class Box(Record):
    """An answer box, in points from its page's top left corner. Pages count from 1."""

    field: str
    page: int
    x: float
    y: float
    width: float
    height: float


class BoxMap(Record):
    """Where a worksheet's boxes lie. Most of a class shares one."""

    id: str
    pages: int
    width: float
    height: float
    boxes: list[Box]


class Edition(Record):
    """The problems under one sheet code."""

    sheet: str
    problems: Problems
    program: str = __version__  # the release that drew them
    version: int | None = None  # from 1, where several students have the same problems
    box_map: str | None = None  # of its worksheet.pdf
    earlier_box_maps: list[str] = Field(default_factory=list)  # paper printed before a reprint may still be about

    @property
    def as_edition(self) -> dict[str, Any]:
        """Those of its fields that every edition has."""
        return {key: getattr(self, key) for key in Edition.model_fields}


class Earlier(Edition):
    """An edition that a reissue replaced."""

    replaced: datetime
    withdrawn: datetime | None = None  # answers to it that arrive after this are held


class Sheet(Edition):
    """A student, and what they were asked."""

    student: str
    name: str
    folder: str  # the id, made safe and distinct as a file name
    ids: dict[str, str] = Field(default_factory=dict)
    former_names: list[str] = Field(default_factory=list)  # their earlier uploads may bear one
    group: str | None = None  # set only where the group shares the sheet
    section: str | None = None
    edition: int = 0
    earlier: list[Earlier] = Field(default_factory=list)
    left: dict[str, datetime] = Field(default_factory=dict)  # the codes of their former groups, and when they moved
    withdrawn: datetime | None = None  # when they were taken out of the class

    @property
    def editions(self) -> list[Edition]:
        """Oldest first."""
        return [*self.earlier, self]

    @property
    def codes(self) -> list[str]:
        return [edition.sheet for edition in self.editions]

    def problems_of(self, code: str) -> Problems:
        return next(edition.problems for edition in self.editions if edition.sheet == code)

    def codes_with_same(self, exercise: str) -> list[str]:
        """The earlier codes under which the exercise had the problem that it has now, newest first."""
        problem = self.problems[exercise]
        return [each.sheet for each in reversed(self.earlier) if each.problems.get(exercise) == problem]

    def code_at(self, moment: datetime) -> str:
        """The code of the sheet that the student had then."""
        return next((earlier.sheet for earlier in self.earlier if moment <= earlier.replaced), self.sheet)

    @property
    def aliases(self) -> list[str]:
        """Every id that a student could give as their own."""
        return [self.student, *(value for role, value in self.ids.items() if role != "moodle")]

    @property
    def who(self) -> str:
        return who(self.name, self.student)

    @property
    def version_name(self) -> str:
        return ascii_uppercase[self.version - 1] if self.version else ""


def who(name: str, student: str) -> str:
    return f"{name} ({student})" if name and name != student else student


def section_order(section: str | None) -> tuple[bool, list[str | int]]:
    """Lab 2 comes before Lab 10, and those without a section last."""
    return section is None, natural(" ".join(words(section or "")))


class Reissue(Record):
    time: str
    exercises: list[str]
    students: list[str]
    changes: list[str]
    replaced: dict[str, str] = Field(default_factory=dict)  # by the code of each student's new sheet, their old one's


class Manifest(Record):
    format: Literal[2] = FORMAT
    program: str = __version__  # the release that last wrote this
    source: str | None = None  # the assignment file, relative to the folder
    anonymous: bool = False
    versions: int | None = None  # how many sets of problems the named sheets share
    assignment: Plan
    editions: dict[str, int] = Field(default_factory=dict)  # how often each exercise was reissued
    reissues: list[Reissue] = Field(default_factory=list)
    box_maps: list[BoxMap] = Field(default_factory=list)
    sheets: list[Sheet]

    @property
    def enrolled(self) -> list[Sheet]:
        return [sheet for sheet in self.sheets if not sheet.withdrawn]

    @property
    def in_print_order(self) -> list[Sheet]:
        return sorted(self.enrolled, key=lambda sheet: section_order(sheet.section))

    def with_withdrawal(self, students: Collection[str], moment: datetime | None) -> "Manifest":
        """With no time, they are back in the class."""

        def changed(sheet: Sheet) -> Sheet:
            if sheet.student not in students or bool(sheet.withdrawn) == bool(moment):
                return sheet
            return sheet.model_copy(update={"withdrawn": moment})

        return self.model_copy(update={"sheets": list(map(changed, self.sheets))})
