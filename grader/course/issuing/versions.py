"""Dealing a few versions out among the students."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from grader.course.manifest import Sheet, section_order

H = TypeVar("H", bound=Hashable)


def dealt(sheets: Sequence[Sheet], count: int | None, holder: Callable[[Sheet], H]) -> dict[H, int]:
    """For those without a sheet yet. They go round in the order of printing, so neighbours in the pile differ."""
    versions: dict[H, int] = {}
    taken = Counter(sheet.version for sheet in sheets)
    for sheet in sorted(sheets, key=lambda sheet: section_order(sheet.section)) if count else ():
        if not sheet.sheet and holder(sheet) not in versions:
            version = versions[holder(sheet)] = min(range(1, (count or 0) + 1), key=taken.__getitem__)
            taken[version] += 1
    return versions
