"""What every exporter is given, and what it gives back."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grader.core.errors import GraderError
from grader.core.messages import Message, say
from grader.core.parallel import Workers
from grader.course.assignment.plan import Plan
from grader.course.folder import Folder
from grader.course.handin.log import Stored
from grader.course.handin.uploaders import Uploader, moodle_uploader
from grader.course.manifest import Manifest, Sheet
from grader.course.people.directory import Directory
from grader.course.people.roster import Person, Roster
from grader.course.results.exported import ExportedGrades
from grader.course.results.records import Result, Results
from grader.course.results.term import Term
from grader.lms.versions import Takers, takers
from grader.tabular.tables import Row


def needs_download(download: str) -> GraderError:
    return GraderError(say("platforms.needs_download", download=say(f"platforms.download_{download}")))


@dataclass
class Request:
    folder: Folder
    manifest: Manifest
    results: Results | None  # for a target that carries them
    roster: Roster | None
    column: str | None
    variants: int
    workers: Workers
    term: Callable[[], Term]  # it reads every stored file, so only those who need it ask
    has_nothing_new: bool = False
    hands_out: bool = False  # through Moodle
    notes: list[Message] = field(default_factory=list)
    attention: list[Message] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        return self.manifest.assignment

    @cached_property
    def moodle_uploads(self) -> list[tuple[Uploader, Stored]]:
        """Each imported file that has one of Moodle's names."""
        files = (stored for each in self.folder.load_log().imports for stored in each.files)
        return [(uploader, stored) for stored in files if (uploader := moodle_uploader(stored.origin))]

    @cached_property
    def exported(self) -> ExportedGrades:
        """An export that asks for this may add to it, and it is then saved."""
        return self.folder.load_exported()

    def save_exported(self) -> None:
        if self.hands_out:
            self.folder.save_exported(self.exported.model_copy(update={"handed_out": True}))
        elif "exported" in vars(self):
            self.folder.save_exported(self.exported)

    @property
    def is_about_results(self) -> bool:
        return self.results is not None

    @cached_property
    def result_of(self) -> dict[str, Result]:
        return {result.student: result for result in self.results.students} if self.results else {}

    def require_roster(self, download: str, *roles: str) -> tuple[Roster, Row]:
        """The platform's file and its headings, if it has a column for one of the roles."""
        if not self.roster or not self.roster.header or not self.roster.columns.keys() & set(roles):
            raise needs_download(download)
        return self.roster, self.roster.header

    def matched(self, roster: Roster) -> list[tuple[Person, Sheet]]:
        """Each row's sheet. Whoever is on one side only is listed."""
        pairs = Directory(self.manifest.sheets).matches(roster.people)
        if self.manifest.anonymous and (given := self.takers(roster)).named:
            return self._by_their_names(roster, given)
        found = [(person, sheet) for person, sheet in pairs if sheet and not sheet.withdrawn]
        if not found:
            raise GraderError(
                say("platforms.name_the_versions" if self.manifest.anonymous else "platforms.nobody_matches")
            )
        listed = {sheet.student for _, sheet in found}
        self.attention += [say("platforms.no_sheet", who=f"{p.name} ({p.student})") for p, sheet in pairs if not sheet]
        self.attention += [
            say("platforms.not_listed", who=s.who) for s in self.manifest.enrolled if s.student not in listed
        ]
        return found

    def takers(self, roster: Roster) -> Takers:
        found = takers(self.term(), roster.people)
        self.attention += found.doubts
        return found

    def _by_their_names(self, roster: Roster, given: Takers) -> list[tuple[Person, Sheet]]:
        """Spare versions, and students who took none, are to be expected."""
        handed_in = (result for result in self.result_of.values() if result.status != "missing")
        nameless = [result.student for result in handed_in if result.student not in given.named]
        self.attention += [say("platforms.version_nameless", version=version) for version in nameless]
        return [(person, given.sheets[person.student]) for person in roster.people if person.student in given.sheets]

    def graded(self, pairs: Iterable[tuple[Person, Sheet]]) -> Iterator[tuple[Person, Sheet, Result]]:
        """Those who have a grade. The others are listed."""
        for person, sheet in pairs:
            result = self.result_of[sheet.student]
            if result.status == "graded":
                yield person, sheet, result
            else:
                self.leave_out(result)

    def leave_out(self, result: Result) -> None:
        if result.status == "needs_review":
            self.attention.append(say("platforms.left_review", who=result.who))
        else:
            self.notes.append(say(f"platforms.left_{result.status}", who=result.who))

    def fare_alike(self, sheets: Sequence[Sheet]) -> bool:
        """Whether these students have one sheet and, if results are being exported, one result."""
        results = [self.result_of[sheet.student] for sheet in sheets] if self.is_about_results else []
        outcomes = [(each.status, each.total, each.override, each.exercises, each.days_late) for each in results]
        return len({sheet.sheet for sheet in sheets}) == 1 and all(each == outcomes[0] for each in outcomes)


@dataclass(frozen=True)
class Product:
    name: str  # of the file, unless the instructor gives another
    data: bytes
    steps: Message  # the clicks that take it into the platform
    public: bool = False  # whether every student may see the whole file


def zipped(entries: Iterable[tuple[str, bytes]]) -> bytes:
    """Scripts are marked executable, and PDFs, being packed already, are stored as they are."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in entries:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_STORED if name.endswith(".pdf") else zipfile.ZIP_DEFLATED)
    return data.getvalue()
