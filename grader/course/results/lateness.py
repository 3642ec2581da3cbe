"""How late an attempt is. Only a platform or the instructor can say so, never a time that a student could edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import ceil
from typing import Literal

from grader.core.messages import Counted, Message, say
from grader.core.times import in_zone
from grader.course.handin.attempts import Attempt
from grader.course.handin.handed import Handed
from grader.course.results.case import Case

# The archive's time, Moodle's worksheet, Canvas's word, a download or import that came in time, or the instructor.
Evidence = Literal["platform", "worksheet", "flag", "download", "decision"]
_MINUTE = timedelta(minutes=1)  # a worksheet's times are no finer


@dataclass(frozen=True)
class Lateness:
    days: int = 0  # started days
    evidence: Evidence | None = None
    time: datetime | None = None
    settled: bool = True  # if not, it may have been later than `days`


def days_message(days: int, *, at_least: bool = False) -> Message | Counted:
    count = Counted(days, say("attempts.one_day"), say("attempts.days", days=days))
    return say("attempts.at_least", days=count) if at_least else count


def deadline_of(case: Case) -> datetime | None:
    extension = case.decided("due")
    return extension.due if extension else case.plan.due


def lateness_of(case: Case, attempt: Attempt) -> Lateness:
    """A loose file has no time of its own, but it is at least as late as what the platform had before it."""
    position = next(n for n, each in enumerate(case.attempts) if attempt.files[0] in (*each.files, *each.extras))
    if own := _by_platform(case, attempt, case.attempts[:position]):
        return _checked(case, attempt, own)
    earlier = (_by_platform(case, case.attempts[n], case.attempts[:n]) for n in reversed(range(position)))
    previous = next(filter(None, earlier), None)
    if previous and (previous.days or not previous.settled):
        return replace(previous, time=None)
    deadline = deadline_of(case)
    came_in_time = deadline and any(file.first.time <= deadline for file in attempt.work)
    return Lateness(evidence="download" if came_in_time else None)


def _by_platform(case: Case, attempt: Attempt, before: Sequence[Attempt]) -> Lateness | None:
    """Of several uploads of the same work, the earliest counts."""
    found = [_of_upload(case, file, before) for file in attempt.work if file.uploader]
    return min(found, key=lambda each: (each.days, not each.settled), default=None)


def was_earlier_by_worksheet(case: Case, found: Lateness) -> bool:
    """Mostly the worksheet is older than the archive. But an archive that was packed again has lost its times."""
    has_both = bool(case.modified) and found.evidence == "platform" and len(case.attempts) == 1
    return has_both and _days(case, _zoned(case, max(case.modified))) < found.days


def _days(case: Case, time: datetime) -> int:
    deadline = deadline_of(case)
    return max(ceil((time - deadline) / timedelta(days=1)), 0) if deadline else 0


def _zoned(case: Case, time: datetime) -> datetime:
    reference = case.plan.due or deadline_of(case)
    return in_zone(time, reference.tzinfo if reference else None)


def _of_upload(case: Case, file: Handed, before: Sequence[Attempt]) -> Lateness:
    if file.main.uploaded:
        time = _zoned(case, file.main.uploaded)
        return Lateness(_days(case, time), "platform", time)
    if file.uploader and file.uploader.platform == "canvas":
        return _on_canvas(case, file)
    known = [_zoned(case, each.existed_by) for each in file.seen if each.existed_by]
    existed_by = min(known, default=file.first.time)
    # The worksheet's time is this file's only if it falls after every sight of an earlier one.
    earlier = [each.existed_by for attempt in before for old in attempt.work for each in old.seen]
    times = [_zoned(case, time) for time in case.modified if all(time + _MINUTE > old for old in earlier if old)]
    if modified := max((time for time in times if time <= existed_by), default=None):
        return Lateness(_days(case, modified), "worksheet", modified)
    return Lateness(0, "download", settled=not _days(case, existed_by))


def _on_canvas(case: Case, file: Handed) -> Lateness:
    """Canvas says whether a file was late, and not by how much."""
    if not all(each.uploader and each.uploader.late for each in file.seen):
        return Lateness(0, "flag")
    at_most = _days(case, file.first.time)
    if case.decided("due"):
        return Lateness(0, "download", settled=not at_most)
    return Lateness(1, "flag", settled=at_most == 1)


def _checked(case: Case, attempt: Attempt, found: Lateness) -> Lateness:
    """If Moodle's worksheet has a later day than anything that we have, the archive may be out of date."""
    if not case.modified or attempt is not case.attempts[-1]:
        return found
    uploads = [file.main.uploaded for file in (*attempt.files, *attempt.extras) if file.main.uploaded]
    explained = max([found.days, *(_days(case, _zoned(case, time)) for time in uploads)])
    return replace(found, settled=False) if _days(case, _zoned(case, max(case.modified))) > explained else found
