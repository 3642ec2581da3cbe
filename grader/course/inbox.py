"""Which stored file counts for each sheet: the latest import's, unless something needs the instructor first."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.core.messages import Message, say
from grader.course.authors import Attribution, Authors
from grader.course.store import Log, Stored
from grader.course.submissions import Submission
from grader.course.tables import squashed
from grader.course.uploads import uploader_of


@dataclass(frozen=True)
class Handed:
    stored: Stored
    submission: Submission
    attribution: Attribution

    @property
    def trouble(self) -> Message | None:
        cause = self.submission.trouble or self.attribution.doubt
        return cause and say("course.about_file", origin=self.stored.origin, file=self.stored.file, what=cause)

    @property
    def time(self) -> str:
        uploader = uploader_of(self.stored.origin)
        return uploader.time if uploader else ""

    @property
    def source(self) -> str:
        """The account or folder that the file came from."""
        uploader = uploader_of(self.stored.origin)
        return uploader.key if uploader else self.stored.origin.rpartition("/")[0]

    @property
    def sender(self) -> str:
        uploader = uploader_of(self.stored.origin)
        return uploader.key if uploader else squashed(self.submission.name)


@dataclass
class Inbox:
    current: dict[str, list[Handed]] = field(default_factory=dict)  # by sheet code
    strays: list[Handed] = field(default_factory=list)  # files that count for nobody


def sort_out(log: Log, contents: Mapping[Stored, Submission], authors: Authors) -> Inbox:
    inbox = Inbox()
    sent: dict[tuple[str, str], set[str | None]] = {}  # the files that each source last had for each sheet
    unclaimed: dict[str, Handed] = {}
    for batch in log.imports:
        arrivals = defaultdict(list)
        for stored in batch.files:
            handed = Handed(stored, contents[stored], authors.attribute(stored.origin, contents[stored]))
            if handed.attribution.author and not handed.attribution.stranger:
                arrivals[handed.attribution.author.sheet].append(handed)
                unclaimed.pop(stored.origin, None)
            else:
                unclaimed[stored.origin] = handed
        alone = len(batch.files) == 1
        for code, files in arrivals.items():
            # A fresh download repeats the files of those who did not resubmit. They are not new work.
            known = set().union(*(sent.get((code, each.source), ()) for each in files))
            fresh = [each for each in files if alone or each.stored.file not in known]
            shrunk = not fresh and len({each.stored.file for each in files}) < len(known)
            for source in {each.source for each in files}:
                sent[code, source] = {each.stored.file for each in files if each.source == source}
            earlier = inbox.current.get(code, [])
            kept = [each for each in earlier if any(each.stored.file == other.stored.file for other in files)]
            if fresh or shrunk:
                photo_added = kept and not any(each.submission.answers for each in fresh) and not alone
                inbox.current[code] = _latest(
                    earlier, [*kept, *fresh] if photo_added else fresh or files, authors.anonymous
                )
        if alone and arrivals:  # importing a stray file alone, under a better name, settles it
            unclaimed = {origin: each for origin, each in unclaimed.items() if each.stored.file != batch.files[0].file}
    for handed in unclaimed.values():
        inbox.strays.append(handed)
        if handed.attribution.author:
            inbox.current.setdefault(handed.attribution.author.sheet, [handed])
    return inbox


def _latest(earlier: list[Handed], files: list[Handed], anonymous: bool) -> list[Handed]:
    """New files replace earlier ones, unless the platform's times say that they are older."""
    latest = max(each.time for each in files)
    if latest and any(each.time > latest for each in earlier):
        return earlier
    sender = files[0].sender
    rivals = [
        each for each in earlier if anonymous and sender and each.sender not in ("", sender)
    ]  # one version, two people
    return rivals + [each for each in files if each.time in (latest, "")]
