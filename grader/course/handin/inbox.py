"""Which stored file counts for each sheet: the latest import's, unless something needs the instructor first."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from grader.core.messages import Message, say
from grader.course.handin.authors import Attribution, Authors
from grader.course.handin.store import Log, Stored
from grader.course.handin.submissions import Submission
from grader.course.handin.uploads import uploader_of
from grader.tabular.tables import squashed


@dataclass(frozen=True)
class Handed:
    stored: Stored
    submission: Submission
    attribution: Attribution

    @property
    def trouble(self) -> Message | None:
        cause = self.submission.trouble or self.attribution.doubt
        return cause and self.about(cause)

    @property
    def name(self) -> str:
        """As it came, and as it is stored."""
        return f"{self.stored.origin} [{self.stored.file}]" if self.stored.file else self.stored.origin

    def about(self, what: Message) -> Message:
        return say("input.at", place=self.name, what=what)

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
    """`contents` has every stored file that is not to be ignored."""
    inbox, sent = Inbox(), dict[tuple[str, str], set[str | None]]()
    unclaimed: dict[str, Handed] = {}
    accounts: dict[str, set[str]] = defaultdict(set)
    for batch in log.imports:
        arrivals, alone = defaultdict(list), len(batch.files) == 1
        for stored in filter(contents.__contains__, batch.files):
            attribution = authors.attribute(stored.origin, contents[stored])
            handed = unclaimed[stored.origin] = Handed(stored, contents[stored], attribution)
            if attribution.author and not attribution.stranger:
                arrivals[attribution.author.sheet].append(unclaimed.pop(stored.origin))
                accounts[attribution.author.sheet] |= {attribution.guessed_account} - {""}
                if alone:  # importing a stray file alone, under a better name, settles it
                    unclaimed = {name: each for name, each in unclaimed.items() if each.stored.file != stored.file}
        for code, files in arrivals.items():
            earlier, known = inbox.current.get(code, []), set().union(*(sent.get((code, f.source), ()) for f in files))
            sent |= {(code, f.source): {each.stored.file for each in files if each.source == f.source} for f in files}
            if new := files if alone else _new_work(files, known, earlier):
                inbox.current[code] = _latest(earlier, new, authors.anonymous)
    for code in (code for code, numbers in accounts.items() if len(numbers) > 1):
        doubt = say("course.two_uploaders", numbers=sorted(accounts[code]))
        inbox.current[code] = [replace(f, attribution=replace(f.attribution, doubt=doubt)) for f in inbox.current[code]]
    for handed in unclaimed.values():
        claimed = handed.attribution.author
        if claimed and claimed.sheet not in inbox.current:
            inbox.current[claimed.sheet] = [handed]
        else:
            inbox.strays.append(handed)
    return inbox


def _new_work(files: list[Handed], known: set[str | None], earlier: list[Handed]) -> list[Handed]:
    """A fresh download repeats the files of those who did not resubmit. `known` are the last ones from this source."""
    names = {each.stored.file for each in files}
    fresh = [each for each in files if each.stored.file not in known]
    if not fresh:
        return files if names < known else []  # the student took a file back, or did nothing
    if any(each.submission.answers for each in fresh):
        return fresh
    return [each for each in earlier if each.stored.file in names] + fresh  # a photo added beside the answers


def _latest(earlier: list[Handed], files: list[Handed], anonymous: bool) -> list[Handed]:
    """New files replace earlier ones, unless the platform's times say that they are older."""
    latest, sender = max(each.time for each in files), files[0].sender
    if latest and any(each.time > latest for each in earlier):
        return earlier
    # Two people may have answered one anonymous version.
    rivals = [each for each in earlier if anonymous and sender and each.sender not in ("", sender)]
    return rivals + [each for each in files if each.time in (latest, "")]
