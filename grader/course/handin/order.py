"""Which of two files of one author is the later? Each rule is one kind of evidence, and the best comes first."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from grader.core.times import in_zone
from grader.course.handin.handed import Handed

_ZIP_TICK = timedelta(seconds=2)  # a zip's times are no finer
_CLOCK_ERROR = timedelta(minutes=10)


def compare(one: Handed, other: Handed) -> int:
    """1 if `one` is the later, -1 if `other` is, and 0 if nothing tells."""
    for rule in (_taken_back, _by_platform, _by_download, _by_unpacking, _by_form, _by_import, _by_choice):
        if verdict := rule(one, other):
            return verdict
    return 0


def are_side_by_side(one: Handed, other: Handed) -> bool:
    """Whether both are part of one submission still, so that neither replaced the other."""
    return bool(one.bundles & other.bundles) and not _taken_back(one, other)


def was_chosen_over(one: Handed, other: Handed) -> bool:
    return _by_choice(one, other) > 0


def _sign(one: Any, other: Any) -> int:
    if one is None or other is None:
        return 0
    return int(one > other) - int(one < other)


def _same_account(one: Handed, other: Handed) -> bool:
    return one.main.account is not None and one.main.account == other.main.account


def _downloads(file: Handed) -> list[datetime]:
    return [each.download.newest for each in file.seen if each.download.newest]


def _last(times: Iterable[Any]) -> Any:
    return max(times, default=None)


def _taken_back(one: Handed, other: Handed) -> int:
    """Both were in one download, and a later download has only one."""
    if not _same_account(one, other) or not one.bundles & other.bundles:
        return 0
    return _outlived(one, other) - _outlived(other, one)


def _outlived(file: Handed, gone: Handed) -> bool:
    """Whether a download has `file` without `gone`, and something that was uploaded after `gone` was."""
    uploaded = _last(filter(None, (each.uploaded for each in gone.seen))) or min(_downloads(gone), default=None)
    without = [each.download.newest for each in file.seen if each.bundle not in gone.bundles]
    return any(newest and uploaded and newest > uploaded for newest in without)


def _by_platform(one: Handed, other: Handed) -> int:
    """Moodle's and Blackboard's upload times, and Canvas's file ids."""
    same_platform = one.uploader and other.uploader and one.uploader.platform == other.uploader.platform
    return _sign(one.main.stamp, other.main.stamp) if same_platform else 0


def _by_download(one: Handed, other: Handed) -> int:
    """Typed text has no time of its own, but each download shows the submission as it then was."""
    has_text = any(file.uploader and file.uploader.typed for file in (one, other))
    if not has_text or not _same_account(one, other):
        return 0
    if one.bundles & other.bundles:
        return _sign(min(_downloads(one), default=None), min(_downloads(other), default=None))
    return _sign(_last(_downloads(one)), _last(_downloads(other)))


def _by_unpacking(one: Handed, other: Handed) -> int:
    """Files unpacked together differ in time only if they kept their uploads' times."""
    if not _same_account(one, other) or not one.bundles & other.bundles:
        return 0
    times = [file.seen[0].existed_by for file in (one, other) if file.uploader and not file.uploader.typed]
    if len(times) < 2 or not times[0] or not times[1] or abs(times[0] - times[1]) <= _ZIP_TICK:
        return 0
    return _sign(*times)


def _by_form(one: Handed, other: Handed) -> int:
    """The time that the answer page wrote. A clock that ran ahead cannot be compared with one that did not."""
    saved = one.submission.saved, other.submission.saved
    ahead = [time and time > file.first.time + _CLOCK_ERROR for time, file in zip(saved, (one, other))]
    return _sign(*saved) if ahead[0] == ahead[1] else 0


def _by_import(one: Handed, other: Handed) -> int:
    """The file that was imported later, unless what times there are say otherwise."""
    verdict = _sign(one.first.run, other.first.run)
    earlier, later = (other, one) if verdict > 0 else (one, other)
    contradicted = _latest_possible(later, earlier) + _ZIP_TICK < _latest_possible(earlier, later)
    lost_its_time = not later.main.stamp and not later.main.existed_by and not later.first.archive
    is_unpacked_copy = (
        lost_its_time and earlier.main.uploaded and _same_account(one, other) and not later.first.migrated
    )
    return 0 if contradicted or is_unpacked_copy or _came_back(earlier, later) else verdict


def _came_back(earlier: Handed, later: Handed) -> bool:
    """With no time to tell, it may have been handed in again, or be an old copy."""
    last = earlier.seen[-1]
    has_no_time = not earlier.main.stamp and not last.existed_by and not last.download.migrated
    return has_no_time and last.source == later.seen[-1].source and last.download.run > later.seen[-1].download.run


def _latest_possible(file: Handed, rival: Handed) -> datetime:
    """A corrected copy keeps the form's time, so one that the two share tells nothing."""
    zone, saved = file.first.zone, file.submission.saved
    if file.main.uploaded:
        return min(in_zone(file.main.uploaded, zone), file.first.time)
    if existed_by := _last(filter(None, (each.existed_by for each in file.seen))):
        return min(in_zone(existed_by, zone), file.seen[-1].download.time)
    if saved and not file.uploader and saved != rival.submission.saved:
        return min(saved, file.first.time)
    return file.first.time


def _by_choice(one: Handed, other: Handed) -> int:
    """Once both were in, the instructor imported one of them by itself, or their folder without the other."""
    both_in = max(one.first.run, other.first.run)
    were_together = bool(one.bundles & other.bundles)

    def last_chosen(file: Handed, rival: Handed) -> int:
        with_rival = {each.download.run for each in rival.seen}
        later = [each.download for each in file.seen if each.download.run > both_in]
        return max((d.run for d in later if (d.alone or were_together) and d.run not in with_rival), default=0)

    return _sign(last_chosen(one, other), last_chosen(other, one))
