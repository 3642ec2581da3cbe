"""One author's files, as the attempts that they made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cmp_to_key

from grader.answers.base import entry, is_blank
from grader.core import limits
from grader.course.handin.handed import Handed
from grader.course.handin.order import compare
from grader.course.handin.pages import Scanned


@dataclass(frozen=True)
class Attempt:
    """What was handed in at one time. If it has several files, nothing orders them or they are the same work."""

    files: list[Handed]
    extras: list[Handed] = field(default_factory=list)  # photos and the like, beside the answers

    @property
    def readable(self) -> list[Handed]:
        return [file for file in self.files if file.readable]

    @property
    def work(self) -> list[Handed]:
        """What a person would mark."""
        return self.readable or self.files

    @property
    def contents(self) -> set[str]:
        return {file.content for file in self.work}

    @property
    def scanned_pages(self) -> list[Scanned]:
        return [page for file in self.files if file.submission.scan for page in file.submission.scan.pages]

    def is_among(self, contents: Sequence[str]) -> bool:
        """Whether it has no work but what is in these files."""
        known = [file for file in self.work if file.content in contents]
        return all(any(file.is_same_work(each) for each in known) for file in self.work)


def attempts_of(files: Sequence[Handed]) -> list[Attempt]:
    """Oldest first. The last one has every file that no other is known to be later than."""
    with_answers = frozenset().union(*(file.bundles for file in files if file.readable))
    extras = [f for f in files if not f.readable and not f.submission.broken and f.bundles & with_answers]
    extras += [file for file in files if file.submission.scan and _only_shows_the_working(file, files)]
    set_aside = set(extras)
    tiers = _tiers([file for file in files if file not in set_aside])
    attempts = []
    for tier in tiers:
        bundles = frozenset().union(*(file.bundles for file in tier))
        attempts.append(Attempt(tier, [extra for extra in extras if extra.bundles & bundles]))
    return attempts


def _only_shows_the_working(scan: Handed, files: Sequence[Handed]) -> bool:
    """It was uploaded beside a file of answers that has every exercise that it has."""
    typed = (file for file in files if file.readable and file.uploader and not file.submission.scan)
    beside = (file.submission.answers for file in typed if file.bundles & scan.bundles)
    return any(not any(is_blank(entry(answers, name)) for name in scan.submission.answers) for answers in beside)


def _tiers(files: list[Handed]) -> list[list[Handed]]:
    if not files:
        return []
    if len(files) > limits.FILES_OF_A_STUDENT:
        return [files]
    ordered = sorted(files, key=cmp_to_key(compare))
    unbeaten = [
        file for file in ordered if not any(compare(other, file) > 0 for other in ordered[::-1] if other is not file)
    ]
    last = unbeaten or ordered
    contenders = set(last)
    tiers: list[list[Handed]] = []
    for file in ordered:
        if file in contenders:
            continue
        if tiers and compare(file, tiers[-1][-1]) <= 0:
            tiers[-1].append(file)
        else:
            tiers.append([file])
    return _without_repeats([*tiers, last])


def _without_repeats(tiers: list[list[Handed]]) -> list[list[Handed]]:
    """Handing the same work in again is no new attempt, and makes nobody late."""
    kept = tiers[:1]
    for tier in tiers[1:]:
        if all(file.is_same_work(tier[0]) for file in (*kept[-1], *tier)):
            kept[-1] = kept[-1] + tier
        else:
            kept.append(tier)
    return kept
