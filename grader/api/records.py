"""What `Course` answers with. Results, concerns and decisions are in `grader.course.results`."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from grader.core.languages import Language
from grader.course.handin import authors
from grader.course.handin.pages import Doubt
from grader.course.handin.uploaders import Platform
from grader.course.people.enrolment import Correction
from grader.course.record import Record
from grader.course.results import lateness
from grader.course.results.records import Concern, GradeChange, Result


class Student(Record):
    student: str
    name: str
    email: str | None
    section: str | None
    group: str | None
    sheet: str
    folder: Path  # of what is handed out
    withdrawn: bool


class SheetChange(Record):
    """A decision about a student's sheet, which `restore_sheet` or `reinstate` takes back."""

    kind: Literal["new_sheet", "withdrawal"]
    student: str
    name: str
    time: datetime
    can_be_undone: bool


class File(Record):
    origin: str  # its name in the import
    reference: str  # its name in a decision
    path: Path | None  # None if it was too large or damaged to store
    archive: str | None
    platform: Platform | None
    account: str | None
    author_evidence: authors.Evidence | None
    uploaded: datetime | None  # by the platform's clock, without a zone
    saved: datetime | None  # by the student's
    imported: datetime
    sheet: str  # the code that it is marked against
    answers: dict[str, Any]
    trouble: str | None


class Attempt(Record):
    number: int  # from 1, oldest first
    student: str
    files: list[File]
    handed_in: datetime | None
    time_evidence: lateness.Evidence | None
    days_late: int


class ScannedBox(Record):
    """A box of a scan, for a person to look at."""

    student: str
    page: str  # its file
    field: str
    exercise: str  # empty for a name or an id
    text: str
    guesses: list[str]  # the likeliest first
    doubt: Doubt | None
    caption: str = ""
    expected: str = ""  # follows the student's earlier answers once those are settled; for a drawing, their answers
    key_figure: str = ""  # for a drawing, as SVG
    settled: bool = False
    confirmed: bool = False  # by a person


class Confirmation(Record):
    """What a person read in a box: empty if it is blank, "?" if it is illegible, and None to take that back."""

    student: str
    page: str
    field: str
    text: str | None  # for a drawing, the share of its marks


class Rehearsal(Record):
    """What issuing would do."""

    people: list[dict[str, str | None]]  # as the roster was read: id, name, email, group and section
    new: int
    corrections: list[Correction]
    unlisted: list[str]
    notes: list[str]
    changes: list[str]  # of the assignment file
    reissue: list[str]  # what those changes need
    reprint: bool
    anonymous: bool  # whether the sheets are versions without names
    hand_in: Literal["file", "paper"]
    is_unfinished: bool  # whether a document is missing


class Outcome(Record):
    """What a command did."""

    language: Language
    path: Path
    notes: list[str]
    attention: list[Concern]


class Issued(Outcome):
    sheets: int
    new: list[Student]
    written: int  # students whose documents were made now
    corrections: list[Correction]
    unlisted: list[Student]  # issued, and not on this roster
    applied: list[str]  # changes of the assignment file
    documents: Literal["pdf", "html"] | None
    hand_in: Literal["file", "paper"]


class Marked(Outcome):
    imported: int  # files not seen before
    results: list[Result]
    changes: list[GradeChange]


class Exported(Outcome):
    marked: Marked | None  # if the class had to be marked again first
    steps: str  # that take the file into the platform
