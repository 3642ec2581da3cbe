"""Moodle writes a worksheet's times in the teacher's time zone, and reads them back in the server's."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from grader.course.handin.uploaders import group_key
from grader.course.people.roster import Person
from grader.lms.request import Request

_ZONE_STEP = timedelta(minutes=15)
_WIDEST = timedelta(hours=26)
_MINUTE = timedelta(minutes=1)  # a worksheet has no seconds


def server_ahead_by(request: Request, people: Iterable[Person], *, by_group: bool) -> timedelta:
    """An archive dates each upload by the server's clock. It is none unless most uploads agree on it."""
    uploaded = _last_uploads(request, by_group=by_group)
    gaps = []
    for person in people:
        account = group_key(person.group or "") if by_group else person.ids["moodle"]
        if person.modified and account in uploaded:
            gaps.append(uploaded[account] - person.modified)
    offsets = Counter(offset for offset in map(_as_offset, gaps) if offset)
    return next((offset for offset, count in offsets.items() if 2 * count > len(gaps)), timedelta())


def _last_uploads(request: Request, *, by_group: bool) -> dict[str, datetime]:
    last: dict[str, datetime] = {}
    for uploader, stored in request.moodle_uploads:
        if stored.dated and not uploader.typed:
            account = group_key(uploader.name) if by_group else uploader.account
            last[account] = max(stored.dated, last.get(account, stored.dated))
    return last


def _as_offset(gap: timedelta) -> timedelta | None:
    offset = round(gap / _ZONE_STEP) * _ZONE_STEP
    return offset if abs(gap - offset) <= _MINUTE and abs(offset) <= _WIDEST else None
