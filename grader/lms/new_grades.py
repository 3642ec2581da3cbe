"""The one rule of every grade export: it carries identity and new grades, and nothing else.

Whatever else a download holds may have changed on the platform since, and uploading it would undo that.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from grader.core.errors import Unreadable
from grader.core.expressions import parse_number
from grader.core.messages import Message, say
from grader.core.numbers import rounded
from grader.course.results.exported import Sent
from grader.course.results.records import Result
from grader.lms.request import Request
from grader.tabular.tables import squashed

_NO_GRADE = ("", "needsgrading", "inprogress", "necesitacalificacion", "encurso")


@dataclass(frozen=True)
class GradeRow:
    account: str  # the platform's id of the student
    identity: list[str]  # the cells that the platform needs beside the grade
    result: Result
    maximum: Decimal
    cell: str = ""  # the grade in the download
    changed: datetime | None = None  # when that was set, if the platform says
    bar: Message | None = None  # why it must stay

    @property
    def ours(self) -> str:
        """Every platform reads a decimal point, in any language."""
        share = Decimal(str(self.result.total)) * self.maximum / Decimal(str(self.result.max))
        return f"{rounded(min(share, self.maximum), 2):f}"

    @property
    def theirs(self) -> str | None:
        """A number is spelt as ours is. A letter or a remark is a grade too."""
        with suppress(Unreadable):
            return f"{rounded(parse_number(self.cell.removesuffix('%')), 2):f}"
        return None if squashed(self.cell) in _NO_GRADE else self.cell

    def about(self, key: str) -> Message:
        return say(key, who=self.result.who, ours=Decimal(self.ours), theirs=self.cell or None)


def new_grades(request: Request, column: str, rows: Iterable[GradeRow]) -> list[list[str]]:
    """The rows to upload, each ending in its grade."""
    record = request.exported.columns.setdefault(column, {})
    written, up_to_date = [], 0
    for row in rows:
        sent = _as_sent(row, record.get(row.account))
        if _is_up_to_date(row, sent):
            up_to_date += 1
            sent = _settled(sent)
        elif row.bar:
            request.attention.append(row.bar)
            continue
        elif sent.is_settled or _was_changed_since(row, sent):
            request.attention.append(row.about("platforms.changed_by_hand"))
            still_ours = [grade for grade in sent.earlier if grade != row.theirs]
            sent = _settled(sent).model_copy(update={"earlier": still_ours})
        else:
            written.append([*row.identity, row.ours])
            if row.theirs not in (None, row.ours, *sent.earlier) or _may_be_ours_or_theirs(row, sent):
                request.attention.append(row.about("platforms.replaces"))
        record[row.account] = sent
    request.attention += _no_longer_graded(request, record.values())
    request.notes.append(say("platforms.new_grades", count=len(written), same=up_to_date))
    request.has_nothing_new = not written
    return written


def _no_longer_graded(request: Request, record: Iterable[Sent]) -> Iterator[Message]:
    """No upload can take a grade back."""
    for sent in record:
        result = request.result_of.get(sent.student)
        if result and result.status != "graded":
            yield say("platforms.no_longer_graded", who=result.who, grade=Decimal(sent.grade))


def _as_sent(row: GradeRow, last: Sent | None) -> Sent:
    """The record of this grade: a new one, unless it has been exported for this attempt before."""
    if last and (last.grade, last.attempt) == (row.ours, row.result.attempt):
        return last
    earlier = [grade for grade in (*last.earlier, last.grade) if grade != row.ours] if last else []
    return Sent(
        student=row.result.student,
        grade=row.ours,
        attempt=row.result.attempt,
        earlier=earlier,
        found=row.theirs,
        found_at=row.changed,
    )


def _settled(sent: Sent) -> Sent:
    return sent.model_copy(update={"is_settled": True})


def _is_up_to_date(row: GradeRow, sent: Sent) -> bool:
    """Where another grade was sent in between, a download that showed ours from the start may be older than that."""
    may_be_outdated = bool(sent.earlier) and sent.found == row.ours and not _is_newer(row, sent)
    return row.theirs == row.ours and not may_be_outdated


def _may_be_ours_or_theirs(row: GradeRow, sent: Sent) -> bool:
    """An earlier grade of ours that the last download did not show: our upload, or a teacher has put it back."""
    return row.theirs in sent.earlier and row.theirs != sent.found


def _was_changed_since(row: GradeRow, sent: Sent) -> bool:
    if row.theirs is None or _may_be_ours_or_theirs(row, sent):
        return False
    return _is_newer(row, sent) or row.theirs not in (sent.found, *sent.earlier)


def _is_newer(row: GradeRow, sent: Sent) -> bool:
    return row.changed is not None and (sent.found_at is None or row.changed > sent.found_at)
