"""The record of what was imported, and of what the instructor had seen at each decision. It holds facts only."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

from pydantic import Field

from grader.core.models import Num
from grader.course.manifest import Sheet
from grader.course.people.roster import Person
from grader.course.record import FORMAT, Record
from grader.course.results.decisions import Decision

PILED = "+"  # between the pages in a pile's content


class Stored(Record):
    origin: str  # its name in the import
    file: str | None = None  # its name here, from its content; None if it could not be taken
    refusal: Literal["too_large", "damaged"] | None = None
    dated: datetime | None = None  # the time of its entry in the archive, or of the file on disk, without a zone

    @property
    def content(self) -> str:
        """The same for two files only if they hold the same."""
        return self.file or self.origin

    @property
    def name(self) -> str:
        """As it came, and as it is stored."""
        return f"{self.origin} [{self.file}]" if self.file else self.origin

    @property
    def names(self) -> tuple[str, ...]:
        """By which a decision may have named it."""
        return (self.name,)


class Pile(Stored):
    """A sheet's scanned pages, as one file. It is never in the log, and goes by the name of its latest page."""

    pages: tuple[str, ...]
    page_names: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.page_names

    @property
    def content(self) -> str:
        return PILED.join(self.pages)


class StoredPage(Record):
    position: int  # in the scan, from 1
    file: str


class Import(Record):
    """One archive, or all the loose files of one command."""

    run: int  # the imports of one command share it
    time: datetime
    archive: str | None = None
    alone: bool = False  # the instructor named this one file and nothing else
    migrated: bool = False  # from format 1, which kept no file's time
    files: list[Stored]


class Binding(Record):
    """What a row of overrides.csv was about when it was first read."""

    files: list[str] | None = None  # the contents of the attempt that it was made on
    counted: list[str] = Field(default_factory=list)  # those of the best attempt, where several competed
    alone: list[str] = Field(default_factory=list)  # the contents of one that was accepted as whole
    named: list[str] = Field(default_factory=list)  # the full names of the files that it names
    imports: list[int] = Field(default_factory=list)  # the positions of the archives that it names
    scale: Num | None = None  # what its marks were out of
    reason: str | None = None  # tells it from other rows that say the same
    sheet: str | None = None  # the student's code then, which tells the group that it was for
    seen: int | None = None  # how many imports there had been
    replaced: list[Decision] | None = None  # those that it took the place of, on the same work, oldest first
    displaced: list[Decision] | None = None  # the marks that an absence did away with, or the other way round

    @property
    def is_idle(self) -> bool:
        return not (self.files or self.alone or self.named or self.imports)


class Log(Record):
    format: Literal[2] = FORMAT
    imports: list[Import] = Field(default_factory=list)
    ids: dict[str, dict[str, str]] = Field(default_factory=dict)  # learnt from the platforms' lists, by student
    participants: dict[str, str] = Field(default_factory=dict)  # the student behind each Moodle number
    modified: dict[str, list[datetime]] = Field(default_factory=dict)  # each one's times in Moodle's worksheets
    table_cells: dict[str, str] = Field(default_factory=dict)  # what a table of marks last said about each thing
    bindings: dict[str, Binding] = Field(default_factory=dict)
    scans: dict[str, list[StoredPage]] = Field(default_factory=dict)  # by each picture's or PDF's digest
    confirmed: dict[str, dict[str, str]] = Field(default_factory=dict)  # what a person read, by page and field
    candidates: list[str] = Field(default_factory=list)  # who may have taken an anonymous version

    @property
    def next_run(self) -> int:
        return self.imports[-1].run + 1 if self.imports else 1

    def with_imports(self, imports: Sequence[Import]) -> "Log":
        """A repeated import adds nothing, except that naming a file alone can choose it over another."""
        logged = list(self.imports)
        known = {frozenset(each.files) for each in logged} if imports else set()
        for new in imports:
            files = frozenset(new.files)
            repeats_the_last = bool(logged) and logged[-1].alone and frozenset(logged[-1].files) == files
            if not (repeats_the_last if new.alone else files in known):
                logged.append(new)
                known.add(files)
        return self.model_copy(update={"imports": logged})

    def learning(self, matched: Iterable[tuple[Person, Sheet]]) -> "Log":
        """Keep what a platform's list tells about who uploads under which account, and when they did."""
        ids, participants, modified = dict(self.ids), dict(self.participants), dict(self.modified)
        for person, sheet in matched:
            known = sheet.ids | ids.get(sheet.student, {})
            if new := {role: value for role, value in person.ids.items() if role not in (*known, "moodle")}:
                ids[sheet.student] = ids.get(sheet.student, {}) | new
            number = person.ids.get("moodle")
            if number and number != sheet.ids.get("moodle"):
                participants[number] = sheet.student
            if number and person.modified:
                modified[number] = sorted({*modified.get(number, []), person.modified})
        return self.model_copy(update={"ids": ids, "participants": participants, "modified": modified})
