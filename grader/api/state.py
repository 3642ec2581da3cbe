"""Reading a folder into a `Term`, and bringing new files into it."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import grader
from grader.core import files, plugins
from grader.core.errors import GraderError, about
from grader.core.languages import TEMPLATES
from grader.core.messages import Joined, Message, say
from grader.core.parallel import Workers
from grader.core.times import now
from grader.course.assignment.changes import changes_between
from grader.course.assignment.exercises import require_plugins
from grader.course.assignment.plan import read_plan
from grader.course.folder import Folder
from grader.course.handin.authors import Authors
from grader.course.handin.log import Import, Log, Stored
from grader.course.handin.submissions import Submission
from grader.course.handin.uploads import Delivery, gather, opened
from grader.course.issuing.corrections import corrected
from grader.course.manifest import Manifest, who
from grader.course.people.roster import Person
from grader.course.results.binding import bind
from grader.course.results.overrides import Overrides, as_bytes, read_overrides
from grader.course.results.rows import RowReader
from grader.course.results.term import Term
from grader.scanning.intake import Scanner
from grader.tabular.tables import Table


@dataclass(frozen=True)
class Current:
    """The manifest with the marking rules that the assignment file has now, if those are all that has changed."""

    manifest: Manifest
    notes: list[Message] = field(default_factory=list)
    trouble: Message | None = None  # why the file's changes were not applied


def current(folder: Folder, manifest: Manifest) -> Current:
    source = (folder.root.resolve() / (manifest.source or "")).resolve()
    if not source.is_file():
        return Current(manifest, [say("workflows.source_missing", path=source)])
    try:
        plan = read_plan(source).plan
    except GraderError as error:
        if error.message.mentions("desk.outside"):  # a command could read it, and would mark otherwise
            raise
        return Current(manifest, trouble=say("workflows.source_unreadable", what=error.message))
    changes = changes_between(manifest.assignment, plan)
    if any(change.scope != "marking" for change in changes):
        return Current(
            manifest, trouble=say("workflows.source_differs", path=source, changes=Joined("; ", changes[:10]))
        )
    try:
        sheets = corrected(manifest.sheets, manifest.assignment, plan, changes)
    except GraderError as error:
        return Current(manifest, trouble=say("workflows.source_unreadable", what=error.message))
    plan = plan.model_copy(update={"issued_wording": manifest.assignment.issued_wording})
    notes = [say("workflows.applied", change=change) for change in changes]
    return Current(manifest.model_copy(update={"assignment": plan, "sheets": sheets}), notes)


@cache
def _program_digest() -> str:
    """Results are worked out again after any change to the program, whether or not its version has changed."""
    sources = [*Path(grader.__file__).parent.rglob("*.py"), *(TEMPLATES / "wording").iterdir()]
    return files.digest(b"".join(path.read_bytes() for path in sorted(sources) if path.is_file()))


@dataclass(frozen=True)
class Intake:
    """New files, stored but not yet on record."""

    manifest: Manifest
    overrides: Overrides
    earlier: Log
    log: Log
    lone_file: Stored | None  # if one file was named, and nothing else
    notes: Sequence[Message] = ()
    troubles: Sequence[Message] = ()  # with its scans


@dataclass
class Reader:
    """Remembers what it has read while that stays the same, so that a long-lived `Course` answers quickly."""

    folder: Folder
    workers: Workers
    _files: dict[tuple[str, object], Submission] = field(default_factory=dict)
    _manifest: tuple[bytes, Manifest] | None = None
    _term: tuple[str, Term] | None = None

    def manifest(self) -> Manifest:
        data, known = self.folder.manifest_bytes(), self._manifest
        if known is None or known[0] != data:
            known = self._manifest = data, self.folder.load_manifest()
        require_plugins(known[1].assignment.exercises)
        return known[1]

    def inputs(self, state: Current, overrides: Overrides) -> str:
        """A digest of all that the results depend on. The overrides are as read: no lock keeps an editor out."""
        rows = [
            (each.row, each.students, each.decision.gist, float(each.decision.out_of or 0))
            for each in overrides.entries
        ]
        rules = repr((state.manifest.assignment.stored(), state.trouble, rows, overrides.warnings))
        added = (plugins.digest(each.kind) for each in state.manifest.assignment.exercises if each.package)
        return files.digest(self.folder.digest() + rules + _program_digest() + "".join(added))[:16]

    def stored_term(self, manifest: Manifest) -> Term:
        digest = self.folder.digest() + files.digest(self.folder.overrides_bytes())
        known = self._term
        if known is None or known[0] != digest or known[1].manifest != manifest:
            log = self.folder.load_log()
            known = self._term = digest, self.term(Intake(manifest, self._overrides(manifest, log), log, log, None))
        return known[1]

    def remember(self, term: Term) -> None:
        """One whose records have just been saved."""
        digest = self.folder.digest() + files.digest(as_bytes(term.overrides.table))
        self._term = digest, term.with_overrides(self._overrides(term.manifest, term.log))

    def take_in(self, manifest: Manifest, paths: Sequence[Path], people: Sequence[Person]) -> Intake:
        """Store the files, and any that were dropped into the folder. Whatever can be refused is, before that."""
        earlier = self.folder.load_log()
        overrides, log = self._overrides(manifest, earlier), learning(manifest, earlier, people)
        scanner = Scanner(self.folder, self.workers, dict(log.scans))
        with ExitStack() as stack:
            names_uploader = Authors(manifest, log).names_uploader
            dropped = gather(self.folder.dropped_in(), stack, names_uploader)
            named = gather(paths, stack, names_uploader, self.folder.own)
            log = log.with_imports(
                self._stored([replace(each, alone=False) for each in dropped], log.next_run, scanner)
            )
            imports = self._stored(named, log.next_run, scanner)
        lone_file = imports[0].files[0] if imports and imports[0].alone else None
        log = log.with_imports(imports).model_copy(update={"scans": scanner.known})
        notes = [say("paper.pages_read", count=scanner.read, empty=scanner.empty)] if scanner.read else []
        return Intake(manifest, overrides, earlier, log, lone_file, notes, scanner.troubles)

    def with_table(self, intake: Intake, table: Table, cells: dict[str, str]) -> Intake:
        log = intake.log.model_copy(update={"table_cells": cells})
        return replace(intake, log=log, overrides=self._overrides(intake.manifest, intake.earlier, table))

    def term(self, intake: Intake) -> Term:
        stamps = self.folder.stamps()
        everything = (each for batch in intake.log.imports for each in batch.files)
        stored = {(each.content, stamps.get(each.content)): each for each in everything}
        unread = [key for key in stored if key not in self._files]
        read = self.workers.map(say("workflows.reading"), self.folder.read, [stored[key] for key in unread])
        self._files.update(zip(unread, read))
        contents = {content: self._files[content, stamp] for content, stamp in stored}
        earlier = None if intake.earlier == intake.log else intake.earlier
        return bind(Term(intake.manifest, intake.log, intake.overrides, contents), earlier)

    def _overrides(self, manifest: Manifest, log: Log, table: Table | None = None) -> Overrides:
        with about(self.folder.overrides):
            table = table or self.folder.load_overrides(manifest.assignment)
            return read_overrides(table, RowReader(manifest, log.bindings))

    def _stored(self, deliveries: Sequence[Delivery], run: int, scanner: Scanner) -> list[Import]:
        imports, time = [], now()
        for delivery in deliveries:
            uploads = [each for upload in delivery.uploads for each in opened(upload)]
            pages = scanner.pages_of(uploads)
            stored = [each for upload in uploads for each in pages.get(upload) or [self.folder.store(upload)]]
            if stored:
                imports.append(Import(run=run, time=time, archive=delivery.archive, alone=delivery.alone, files=stored))
        return imports


def learning(manifest: Manifest, log: Log, people: Sequence[Person]) -> Log:
    if manifest.anonymous and people:
        log = log.model_copy(update={"candidates": [who(person.name, person.student) for person in people]})
    pairs = Authors(manifest, log).directory.matches(people) if people else []
    return log.learning((person, sheet) for person, sheet in pairs if sheet)
