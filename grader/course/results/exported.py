"""The grades that were exported, which tell them from those that a teacher has entered on the platform."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from grader.core.models import Num
from grader.course.record import FORMAT, Record


class Cell(Record):
    """One student's grade in one column of a platform. An export may or may not have been uploaded."""

    sent: list[Num] = Field(default_factory=list)  # the latest last
    found: list[Num] = Field(default_factory=list)  # what the platform had, and an export was to replace

    def was_changed_by_hand(self, ours: Decimal, theirs: Decimal | None) -> bool:
        """Whether the platform's grade is newer than ours."""
        is_unknown = theirs is not None and theirs not in (*self.sent, *self.found)
        return is_unknown and self.sent[-1:] == [ours]

    def is_up_to_date(self, ours: Decimal, theirs: Decimal | None) -> bool:
        """Once another grade has been sent, a download that shows ours may be older than that."""
        return theirs == ours and all(grade == ours for grade in self.sent)

    def after_sending(self, ours: Decimal, theirs: Decimal | None) -> "Cell":
        is_new = theirs is not None and theirs not in (ours, *self.sent, *self.found)
        sent = [*(grade for grade in self.sent if grade != ours), ours]
        return Cell(sent=sent, found=[*self.found, theirs] if is_new and theirs is not None else self.found)


class ExportedGrades(Record):
    format: Literal[2] = FORMAT
    columns: dict[str, dict[str, Cell]] = Field(default_factory=dict)  # by the platform's id of the student
