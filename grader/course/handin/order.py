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
    return _sign(_last(_downloads(one)), _last(_downloads(other)))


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
    return 0 if contradicted else verdict


def _latest_possible(file: Handed, rival: Handed) -> datetime:
    """A corrected copy keeps the form's time, so one that the two share tells nothing."""
    if file.uploader:
        claimed = file.main.uploaded or _last(filter(None, (each.existed_by for each in file.seen)))
    else:
        claimed = file.submission.saved if file.submission.saved != rival.submission.saved else None
    if claimed is None:
        return file.first.time
    imported = file.seen[-1].download.time if file.uploader and not file.main.uploaded else file.first.time
    return min(in_zone(claimed, file.first.zone), imported)


def _by_choice(one: Handed, other: Handed) -> int:
    """Once both were in, the instructor imported one of them by itself, or their folder without the other."""
    both_in = max(one.first.run, other.first.run)
    were_together = bool(one.bundles & other.bundles)

    def last_chosen(file: Handed, rival: Handed) -> int:
        with_rival = {each.download.run for each in rival.seen}
        later = [each.download for each in file.seen if each.download.run > both_in]
        return max((d.run for d in later if (d.alone or were_together) and d.run not in with_rival), default=0)

    return _sign(last_chosen(one, other), last_chosen(other, one))
