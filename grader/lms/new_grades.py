"""The one rule of every grade export: it carries identity and new grades, and nothing else.

Whatever else a download holds may have changed on the platform since, and uploading it would undo that.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from grader.core.errors import Unreadable
from grader.core.expressions import parse_number
from grader.core.messages import Message, say
from grader.core.numbers import rounded
from grader.course.results.exported import Cell
from grader.course.results.records import Result
from grader.lms.request import Request


@dataclass(frozen=True)
class GradeRow:
    account: str  # the platform's id of the student
    identity: list[str]  # the cells that the platform needs beside the grade
    result: Result
    maximum: Decimal
    theirs: Decimal | None = None  # the grade in the download
    bar: Message | None = None  # why the platform's must stay

    @property
    def ours(self) -> Decimal:
        share = Decimal(str(self.result.total)) * self.maximum / Decimal(str(self.result.max))
        return rounded(min(share, self.maximum), 2)


def grade_in(cell: str) -> Decimal | None:
    """None for a blank, a letter, or a word such as "Needs Grading"."""
    with suppress(Unreadable):
        return rounded(parse_number(cell.removesuffix("%")), 2) if any(map(str.isdigit, cell)) else None
    return None


def new_grades(request: Request, column: str, rows: Iterable[GradeRow]) -> list[list[str]]:
    """The rows to upload, each ending in its grade. Every platform reads a decimal point, in any language."""
    cells = request.exported.columns.setdefault(column, {})
    written, up_to_date = [], 0
    for row in rows:
        cell, values = cells.get(row.account, Cell()), {"who": row.result.who, "ours": row.ours, "theirs": row.theirs}
        if cell.is_up_to_date(row.ours, row.theirs):
            up_to_date += 1
        elif row.bar or cell.was_changed_by_hand(row.ours, row.theirs):
            request.attention.append(row.bar or say("platforms.changed_by_hand", **values))
            continue
        else:
            written.append([*row.identity, f"{row.ours:f}"])
            request.notes += [say("platforms.replaces", **values)] if row.theirs not in (None, row.ours) else []
        cells[row.account] = cell.after_sending(row.ours, row.theirs)
    request.notes.append(say("platforms.new_grades", count=len(written), same=up_to_date))
    request.has_nothing_new = not written
    return written
