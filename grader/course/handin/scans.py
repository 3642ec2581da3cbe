"""Scanned pages, gathered into the script that they belong to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from grader.core.paths import field_path, nest
from grader.course.handin.handed import Sighting
from grader.course.handin.log import Pile
from grader.course.handin.pages import Scan, Scanned
from grader.course.handin.submissions import Submission
from grader.course.manifest import BoxMap


def gathered(
    sightings: Iterable[Sighting], contents: Mapping[str, Submission], box_maps: Mapping[str, BoxMap]
) -> Iterator[tuple[Sighting, Submission]]:
    """Each file with what it holds, but for a sheet's pages, which come as one.

    The instructor's own scans add up from one import to the next. A platform's download has a whole submission.
    """
    piles: dict[object, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        submission = contents[sighting.stored.content]
        if submission.page and submission.sheet:
            upload = (sighting.account, sighting.bundle) if sighting.uploader else None
            piles[submission.sheet, bool(submission.trouble), upload].append(sighting)
        else:
            yield sighting, submission
    for pile in piles.values():
        yield _as_one(pile, contents, box_maps)


def _as_one(
    pile: Sequence[Sighting], contents: Mapping[str, Submission], box_maps: Mapping[str, BoxMap]
) -> tuple[Sighting, Submission]:
    distinct = {each.stored.content: each for each in reversed(pile)}
    sightings, first = list(distinct.values())[::-1], contents[pile[0].stored.content]
    pages = [
        replace(page, origin=each.stored.origin) for each in sightings if (page := contents[each.stored.content].page)
    ]
    scan = None if first.trouble else _sorted(pages, box_maps)
    used = sorted(page.file for page in (scan.counted if scan else pages))
    last = max((distinct[file] for file in used), key=lambda each: (each.download.number, bool(each.stamp), each.stamp))
    stored = Pile(**last.stored.model_dump(), pages=tuple(used), page_names=tuple(each.stored.name for each in pile))
    answers = nest((field_path(ink.box.field), "?") for page in (scan.pages if scan else []) for ink in page.page.inks)
    submission = Submission(first.sheet, answers=answers.get("answers", {}), trouble=first.trouble, scan=scan)
    return replace(last, stored=stored), submission


def _sorted(pages: Sequence[Scanned], box_maps: Mapping[str, BoxMap]) -> Scan:
    """Of two scans of one paper the first stays, with what was confirmed on it. An unused copy gives way."""

    def places(each: Scanned) -> set[object]:
        boxes = box_maps[each.page.box_map or ""].boxes
        return {each.page.number, *(box.field for box in boxes if box.page == each.page.number)}

    kept: list[Scanned] = []
    repeats, rivals = [], []
    for each in sorted(pages, key=lambda each: not each.page.is_written_on):
        twin = next((other for other in kept if places(each) & places(other)), None)
        if twin is None:
            kept.append(each)
        elif each.page.is_same_paper(twin.page) or not each.page.is_written_on:
            repeats.append(each)
        else:
            rivals.append((twin, each))
    layout, covered = box_maps[kept[0].page.box_map or ""], set().union(*map(places, kept))
    missing = [number for number in range(1, layout.pages + 1) if number not in covered]
    unseen = [box for box in layout.boxes if box.field not in covered]
    return Scan(sorted(kept, key=lambda each: each.page.number), missing, unseen, repeats, rivals)
