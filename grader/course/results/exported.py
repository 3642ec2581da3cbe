"""What was exported, which tells our grades from those that a teacher has entered on the platform."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from grader.course.record import FORMAT, Record


class Sent(Record):
    """The last grade that was exported for one student and column. It may or may not have been uploaded."""

    student: str
    grade: str
    attempt: int | None = None
    earlier: list[str] = Field(default_factory=list)  # other grades that were exported before it
    found: str | None = None  # what the platform had then
    found_at: datetime | None = None  # and since when, where it says
    is_settled: bool = False  # a download has since shown this grade, or a teacher's change to it


class ExportedGrades(Record):
    format: Literal[2] = FORMAT
    handed_out: bool = False  # through Moodle
    columns: dict[str, dict[str, Sent]] = Field(default_factory=dict)  # by the platform's id of the student
