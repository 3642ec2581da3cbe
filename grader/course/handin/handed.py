"""A file that was handed in once, however many downloads have repeated it since."""

import re
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property
from operator import attrgetter

from grader.core.messages import Message, say
from grader.course.handin.authors import Attribution
from grader.course.handin.log import Stored
from grader.course.handin.submissions import Submission
from grader.course.handin.uploaders import Uploader


@dataclass(frozen=True)
class Download:
    """An import, as evidence."""

    number: int
    run: int
    time: datetime
    zone: tzinfo | None  # of the times that state none
    archive: str | None
    newest: datetime | None  # its latest entry, so it was made no earlier than this
    alone: bool = False
    migrated: bool = False


@dataclass(frozen=True)
class Sighting:
    download: Download
    stored: Stored
    uploader: Uploader | None

    @property
    def uploaded(self) -> datetime | None:
        """When the platform says that the file was uploaded."""
        if not self.uploader:
            return None
        is_moodles_entry = self.uploader.platform == "moodle" and self.download.archive and not self.uploader.packed
        return self.stored.dated if is_moodles_entry and not self.uploader.typed else self.uploader.time

    @property
    def stamp(self) -> datetime | int | None:
        """What the platform orders its files by."""
        return self.uploaded or (self.uploader.serial if self.uploader else None)

    @property
    def existed_by(self) -> datetime | None:
        """Moodle's online text has the download's time, and an unpacked file its upload's or its unpacking's."""
        return self.stored.dated if self.uploader and self.uploader.platform == "moodle" else None

    @property
    def account(self) -> tuple[str, str] | None:
        return (self.uploader.platform, self.uploader.account) if self.uploader else None

    @property
    def source(self) -> tuple[str, str]:
        """A file replaces another from the same account or, if it has none, of the same name."""
        return self.account or ("", self.stored.origin)

    @property
    def bundle(self) -> tuple[int, datetime | None]:
        """Shared by files that lay side by side. Blackboard's archive has several attempts, each with its time."""
        return self.download.number, self.uploader.time if self.uploader else None


@dataclass(eq=False)
class Handed:
    submission: Submission
    attribution: Attribution
    seen: list[Sighting] = field(default_factory=list)  # in the order of the imports
    reference: str = ""  # the shortest name that no other file has

    @cached_property
    def main(self) -> Sighting:
        """The earliest by the platform's word, or else the first."""
        stamped = [each for each in self.seen if each.stamp]
        return min(stamped, key=attrgetter("stamp"), default=self.seen[0])

    @property
    def first(self) -> Download:
        return self.seen[0].download

    @property
    def content(self) -> str:
        return self.main.stored.content

    @property
    def name(self) -> str:
        return self.main.stored.name

    @property
    def own_name(self) -> str:
        """The end of its name, which no platform has written, without the number that Canvas gives a repeat."""
        name = self.main.stored.origin.rpartition("/")[2]
        return re.sub(r"-[0-9]+(?=\.\w+$)", "", name.rpartition("_")[2]) if self.uploader else name

    @property
    def is_undated_from_format_1(self) -> bool:
        return (
            self.first.migrated and not self.main.stamp and bool(self.uploader and self.uploader.platform == "moodle")
        )

    @property
    def uploader(self) -> Uploader | None:
        return self.main.uploader

    @property
    def readable(self) -> bool:
        return not self.submission.trouble

    @property
    def trouble(self) -> Message | None:
        cause = self.submission.trouble or self.attribution.doubt
        return cause and self.about(cause)

    @cached_property
    def bundles(self) -> frozenset[tuple[int, datetime | None]]:
        return frozenset(each.bundle for each in self.seen)

    def about(self, what: Message) -> Message:
        return say("input.at", place=self.name, what=what)

    def is_same_work(self, other: "Handed") -> bool:
        if self.attribution.doubt != other.attribution.doubt:
            return False
        if self.content == other.content:
            return True
        same_sheet = self.attribution.answered == other.attribution.answered
        is_typed = not self.submission.scan and not other.submission.scan
        return self.readable and is_typed and same_sheet and self.submission.answers == other.submission.answers
