"""From the log of imports to each sheet's attempts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from itertools import chain

from grader.core.messages import Message, say
from grader.course.handin.attempts import Attempt, attempts_of
from grader.course.handin.authors import Attribution, Authors
from grader.course.handin.handed import Download, Handed, Sighting
from grader.course.handin.log import Log, Stored
from grader.course.handin.order import compare
from grader.course.handin.pages import PAGE_SUFFIX
from grader.course.handin.repeats import by_upload
from grader.course.handin.scans import gathered
from grader.course.handin.submissions import Submission
from grader.course.people.names import is_respelling

_Identity = tuple[str, tuple[str, str] | None, str]  # the author (or the name of a file with none), account, content


@dataclass(frozen=True)
class Directions:
    """The instructor's decisions about files."""

    ignored: Collection[str] = ()  # full names
    ignored_imports: Collection[int] = ()
    assigned: Mapping[str, str] = field(default_factory=dict)  # the student, by a file's full name
    accepted: Collection[tuple[str, str]] = ()  # a student's present sheet code, and a content


@dataclass(frozen=True)
class Inbox:
    attempts: dict[str, list[Attempt]]  # by present sheet code
    unclaimed: list[Handed]  # files that count for nobody
    files: list[Handed]  # all, ignored ones too


def sort_out(
    log: Log, contents: Mapping[str, Submission], authors: Authors, directions: Directions, zone: tzinfo | None
) -> Inbox:
    """`contents` has what each stored file holds. `zone` is that of the platforms' times, if it is known."""
    everything = _handed_files(log, contents, authors, directions, zone)
    by_sheet, unclaimed = defaultdict(list), []
    for file in everything:
        if any(each.stored.name in directions.ignored for each in file.seen):
            continue
        if file.attribution.student:
            by_sheet[authors.directory.by_student[file.attribution.student].sheet].append(file)
        else:
            unclaimed.append(file)

    attempts = {}
    for code, files in by_sheet.items():
        _doubt_shared_sheet(files, authors)
        for file in files:
            if (code, file.content) in directions.accepted:
                file.attribution = replace(file.attribution, doubt=None, foreign=False)
        own = [file for file in files if not file.attribution.foreign]
        attempts[code] = attempts_of(own or files)
        if own:
            unclaimed += [file for file in files if file.attribution.foreign and not _is_replaced(file, own)]
    return Inbox(attempts, _unsettled(unclaimed, everything), everything)


def _sightings(log: Log, authors: Authors, skipped: Collection[int], zone: tzinfo | None) -> Iterator[Sighting]:
    for number, each in enumerate(log.imports):
        if number in skipped:
            continue
        uploaders = authors.uploaders((stored.origin for stored in each.files), archive=bool(each.archive))
        times = [stored.dated for stored in each.files if stored.dated and each.archive]
        newest = max(times, default=None)
        download = Download(
            number, each.run, each.time, zone or each.time.tzinfo, each.archive, newest, each.alone, each.migrated
        )
        for stored in each.files:
            yield Sighting(download, stored, uploaders[stored.origin])


def _handed_files(
    log: Log, contents: Mapping[str, Submission], authors: Authors, directions: Directions, zone: tzinfo | None
) -> list[Handed]:
    """The same content from the same account is one file, unless the platform says that it was uploaded again."""
    arrivals: dict[str, datetime] = {}
    attributions: dict[_Identity, Attribution] = {}
    sightings: dict[_Identity, list[Sighting]] = defaultdict(list)
    submissions: dict[str, Submission] = {}
    seen_at_all = _sightings(log, authors, directions.ignored_imports, zone)
    wanted = (each for each in seen_at_all if not _is_set_aside(each.stored, log, directions))
    for sighting, submission in gathered(wanted, contents, authors.box_maps):
        stored = sighting.stored
        submissions[stored.content] = submission
        arrived = arrivals.setdefault(stored.content, sighting.download.time)
        attribution = authors.attribute(stored.origin, sighting.uploader, submission, arrived)
        identity = (attribution.student or stored.origin, sighting.account, stored.content)
        attributions.setdefault(identity, attribution)
        sightings[identity].append(sighting)
        if student := next(filter(None, map(directions.assigned.get, stored.names)), None):
            decided = authors.by(authors.directory.by_student[student], "decision", submission, arrived)
            attributions[identity] = replace(decided, doubt=None, foreign=False)

    claims = Counter(content for *_, content in sightings)
    by_source = defaultdict(list)
    for sighting in chain.from_iterable(sightings.values()):
        by_source[sighting.source].append(sighting)
    found = []
    for identity, seen in sightings.items():
        stored = seen[0].stored
        reference = stored.content if claims[stored.content] == 1 else stored.name
        for uploads in by_upload(seen, by_source[seen[0].source]):
            found.append(Handed(submissions[stored.content], attributions[identity], uploads, reference))
    return found


def _is_set_aside(stored: Stored, log: Log, directions: Directions) -> bool:
    """A page that is ignored, or a scan that was stored whole before it could be read."""
    name = stored.file or ""
    return (
        stored.name in directions.ignored if name.endswith(PAGE_SUFFIX) else bool(log.scans.get(name.partition(".")[0]))
    )


def _doubt_shared_sheet(files: list[Handed], authors: Authors) -> None:
    """Two people may have come to one sheet: namesakes, hidden uploaders, or takers of one anonymous version."""
    files = [file for file in files if not file.attribution.foreign]
    if not files or authors.directory.by_student[files[0].attribution.student or ""].group:
        return
    accounts = sorted({file.main.account for file in files if file.main.account})
    if len(accounts) > len({platform for platform, _ in accounts}):
        numbers = [number for _, number in accounts[:10]]
        unproven = [f for f in files if f.uploader and f.attribution.evidence not in ("account", "decision")]
        with_answers = {file.main.account for file in files if file.readable}
        others = [file for file in unproven if with_answers and file.main.account not in with_answers]
        for file in others:  # probably another assignment's archive
            file.attribution = replace(file.attribution, foreign=True)
        if len(with_answers - {None}) > 1 or not others:
            _doubt(unproven, say("course.two_uploaders", numbers=numbers))
    names = list(dict.fromkeys(file.submission.name for file in files if file.submission.name))
    if authors.anonymous and not all(is_respelling(name, names[0]) for name in names):
        _doubt(files, say("attempts.two_names", names=names[:10]))


def _doubt(files: list[Handed], doubt: Message) -> None:
    for file in files:
        if not file.attribution.doubt and file.attribution.evidence != "decision":
            file.attribution = replace(file.attribution, doubt=doubt)


def _is_replaced(file: Handed, own: list[Handed]) -> bool:
    """The student uploaded the wrong file, and later the right one."""
    return any(file.uploader and each.main.account == file.main.account and compare(each, file) > 0 for each in own)


def _unsettled(unclaimed: list[Handed], everything: list[Handed]) -> list[Handed]:
    """A stray file is settled by importing it corrected, or by itself under a name that shows its author."""
    strays = set(unclaimed)
    corrected: dict[str, int] = defaultdict(int)
    for file in everything:
        if file in strays:
            continue
        for each in file.seen:
            if not each.uploader:
                corrected[each.stored.origin] = max(corrected[each.stored.origin], each.download.run)
            if each.download.alone:
                corrected[file.content] = max(corrected[file.content], each.download.run)
    return [
        file for file in unclaimed if max(corrected[file.main.stored.origin], corrected[file.content]) <= file.first.run
    ]
