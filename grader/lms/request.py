"""What every exporter is given, and what it gives back."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from grader.core.errors import GraderError
from grader.core.messages import Message, say
from grader.core.numbers import rounded
from grader.core.parallel import Workers
from grader.course.assignment.plan import Plan
from grader.course.folder import Folder
from grader.course.manifest import Manifest, Sheet
from grader.course.people.directory import Directory
from grader.course.people.roster import Person, Roster
from grader.course.results.records import Result, Results
from grader.tabular.tables import Row


@dataclass
class Request:
    folder: Folder
    manifest: Manifest
    results: Results | None  # for a target that carries them
    roster: Roster | None
    column: str | None
    variants: int
    workers: Workers
    notes: list[Message] = field(default_factory=list)
    attention: list[Message] = field(default_factory=list)

    @property
    def plan(self) -> Plan:
        return self.manifest.assignment

    def require_roster(self, download: str, *roles: str) -> tuple[Roster, Row]:
        """The platform's file and its headings, if it has a column for one of the roles."""
        if not self.roster or not self.roster.header or not self.roster.columns.keys() & set(roles):
            raise GraderError(say("platforms.needs_download", download=say(f"platforms.download_{download}")))
        return self.roster, self.roster.header

    def matched(self, roster: Roster) -> list[tuple[Person, Sheet]]:
        """Each row's sheet. Whoever is on one side only is listed."""
        pairs = Directory(self.manifest.sheets).matches(roster.people)
        found = [(person, sheet) for person, sheet in pairs if sheet and not sheet.withdrawn]
        if not found:
            raise GraderError(say("platforms.nobody_matches"))
        listed = {sheet.student for _, sheet in found}
        self.attention += [say("platforms.no_sheet", who=f"{p.name} ({p.student})") for p, sheet in pairs if not sheet]
        self.attention += [
            say("platforms.not_listed", who=s.who) for s in self.manifest.enrolled if s.student not in listed
        ]
        return found

    def graded(self, pairs: Iterable[tuple[Person, Sheet]]) -> Iterator[tuple[Person, Sheet, Result]]:
        """Those who have a grade. The others are listed, and left as they are."""
        results = {result.student: result for result in self.results.students} if self.results else {}
        for person, sheet in pairs:
            result = results[sheet.student]
            if result.status == "graded":
                yield person, sheet, result
            elif result.status == "needs_review":
                self.attention.append(say("platforms.left_review", who=sheet.who))
            else:
                self.notes.append(say(f"platforms.left_{result.status}", who=sheet.who))


@dataclass(frozen=True)
class Product:
    name: str  # of the file, unless the instructor gives another
    data: bytes
    steps: Message  # the clicks that take it into the platform
    public: bool = False  # whether every student may see the whole file


def scaled(result: Result, maximum: Decimal) -> str:
    """The grade out of another maximum. Every platform reads a decimal point, in any language."""
    return f"{min(rounded(Decimal(str(result.total)) * maximum / Decimal(str(result.max)), 2), maximum):f}"


def zipped(entries: Iterable[tuple[str, bytes]]) -> bytes:
    """Scripts are marked executable, and PDFs, being packed already, are stored as they are."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in entries:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_STORED if name.endswith(".pdf") else zipfile.ZIP_DEFLATED)
    return data.getvalue()
