"""The same content, seen again: only a fresh download of it, or handed in once more?"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from grader.course.handin.handed import Sighting


def by_upload(seen: list[Sighting], from_same_source: Sequence[Sighting]) -> list[list[Sighting]]:
    """One content's sightings, parted where its source had something else in between."""
    stamps: list[Any] = sorted({each.stamp for each in seen if each.stamp})
    if len(seen) == 1 or len(stamps) == 1:
        return [seen]
    others = [each for each in from_same_source if each.stored.content != seen[0].stored.content]
    if not stamps:
        return [_as_format_1_took_them(seen, others)]

    upload_of = {stamps[0]: stamps[0]}
    for before, stamp in pairwise(stamps):
        downloads = {each.download.number for each in seen if each.stamp == stamp}
        came_back = any(_lies_between(other, before, stamp, downloads) for other in others if other.stamp)
        upload_of[stamp] = stamp if came_back else upload_of[before]
    uploads = defaultdict(list)
    for each in seen:
        uploads[upload_of[each.stamp or stamps[0]]].append(each)
    return list(uploads.values())


def _lies_between(other: Sighting, before: Any, after: Any, downloads: set[int]) -> bool:
    """At an equal stamp it does so only if it is not in the later download too."""
    if other.stamp in (before, after):
        return other.download.number not in downloads
    return bool(before < other.stamp < after)


def _as_format_1_took_them(seen: list[Sighting], others: list[Sighting]) -> list[Sighting]:
    """It had no times. A file counted anew if it was imported alone, or came back after being replaced."""
    start = 0
    for position, (before, again) in enumerate(pairwise(seen), 1):
        was_replaced = any(before.download.number < each.download.number < again.download.number for each in others)
        if again.download.migrated and (again.download.alone or was_replaced):
            start = position
    return seen[start:]
