"""An assignment's records, put together. Results are a function of a `Term` and of nothing else."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from grader.course.assignment.plan import Plan
from grader.course.handin.authors import Authors
from grader.course.handin.inbox import Directions, Inbox, sort_out
from grader.course.handin.log import Binding, Log
from grader.course.handin.submissions import Submission
from grader.course.manifest import Manifest, Sheet
from grader.course.results.case import Case, Ruling
from grader.course.results.decisions import ABSENCES
from grader.course.results.overrides import Overrides
from grader.course.results.rows import Entry


@dataclass(frozen=True)
class Term:
    manifest: Manifest
    log: Log
    overrides: Overrides
    contents: Mapping[str, Submission]  # of the stored files

    @property
    def plan(self) -> Plan:
        return self.manifest.assignment

    @cached_property
    def authors(self) -> Authors:
        return Authors(self.manifest, self.log)

    @cached_property
    def bound(self) -> list[tuple[Entry, Binding]]:
        bindings = self.log.bindings
        return [(entry, bindings[entry.key]) for entry in self.overrides.entries if entry.key in bindings]

    @cached_property
    def _sorted(self) -> list[tuple[Directions, Inbox]]:
        """The last inbox. Most decisions leave it as it is."""
        return []

    @cached_property
    def inbox(self) -> Inbox:
        directions, zone = self._directions(), self.plan.due.tzinfo if self.plan.due else None
        known = next((inbox for followed, inbox in self._sorted if followed == directions), None)
        inbox = known or sort_out(self.log, self.contents, self.authors, directions, zone)
        self._sorted[:] = [(directions, inbox)]
        return inbox

    def with_overrides(self, overrides: Overrides) -> "Term":
        return self._passing_on(replace(self, overrides=overrides))

    def _passing_on(self, other: "Term") -> "Term":
        """To a term that differs in its decisions alone."""
        vars(other).update(authors=self.authors, _sorted=self._sorted)
        return other

    def with_bindings(self, bindings: Mapping[str, Binding]) -> "Term":
        if bindings == self.log.bindings:
            return self
        return self._passing_on(replace(self, log=self.log.model_copy(update={"bindings": dict(bindings)})))

    def with_confirmed(self, confirmed: dict[str, dict[str, str]]) -> "Term":
        return self._passing_on(replace(self, log=self.log.model_copy(update={"confirmed": confirmed})))

    def sheet(self, student: str) -> Sheet:
        return self.authors.directory.by_student[student]

    def case(self, sheet: Sheet) -> Case:
        attempts, confirmed = self.inbox.attempts.get(sheet.sheet, []), self.log.confirmed
        pages = (page.file for attempt in attempts for page in attempt.scanned_pages) if confirmed else ()
        return Case(
            self.plan,
            sheet,
            attempts,
            self._rulings(sheet),
            sorted(self._modified.get(sheet.sheet, ())),
            self.manifest.anonymous,
            self.overrides.table.separator,
            {page: confirmed[page] for page in pages if page in confirmed},
        )

    def _directions(self) -> Directions:
        ignored: set[str] = set()
        ignored_imports: set[int] = set()
        assigned: dict[str, str] = {}
        accepted: set[tuple[str, str]] = set()
        for entry, binding in self.bound:
            if entry.decision.kind == "ignore":
                ignored.update(binding.named)
                ignored_imports.update(binding.imports)
            elif entry.decision.kind == "accept" and entry.decision.file:
                assigned.update(dict.fromkeys(binding.named, entry.students[0]))
            elif entry.decision.kind == "accept":
                accepted.update((self.sheet(entry.students[0]).sheet, content) for content in binding.files or ())
        return Directions(ignored, ignored_imports, assigned, accepted)

    def _rulings(self, sheet: Sheet) -> list[Ruling]:
        """A group has one mark. A member's own row prevails, then the group's, and then a teammate's."""
        own, shared, teammates = [], [], []
        for entry, binding in self._by_team.get(sheet.sheet, []):
            ruling = Ruling(entry.decision, binding, entry.row)
            if entry.decision.student == sheet.student:
                own.append(ruling)
            elif sheet.student in entry.students:
                shared.append(ruling)
            elif entry.decision.kind not in ABSENCES and (binding.sheet or sheet.sheet) in sheet.codes:
                teammates.append(ruling)
        return own + shared + teammates

    @cached_property
    def _by_team(self) -> dict[str, list[tuple[Entry, Binding]]]:
        found = defaultdict(list)
        for entry, binding in self.bound:
            if not entry.students:
                continue
            now = self.sheet(entry.students[0])
            then = self.authors.by_code.get(binding.sheet or "", now)  # another, if they have changed group
            for code in {now.sheet, then.sheet}:
                found[code].append((entry, binding))
        return found

    @cached_property
    def _modified(self) -> dict[str, set[datetime]]:
        found = defaultdict(set)
        for number, times in self.log.modified.items():
            if student := self.authors.participants.get(number):
                found[self.sheet(student).sheet].update(times)
        return found
