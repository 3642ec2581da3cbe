"""What the desk remembers of a class, so that a page or a decision need not mark all of it again."""

import threading
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass
from functools import cached_property

from grader.api import Concern, Confirmation, Course, Decision, Result, SheetChange
from grader.core import files
from grader.core.errors import GraderError, SpokenError
from grader.core.messages import say
from grader.core.paths import field_path
from grader.course.assignment.plan import Plan
from grader.course.manifest import DRAWINGS
from grader.course.results.decisions import TOTAL
from grader.course.results.records import Flag
from grader.tabular.tables import squashed
from grader.web.desk.shelf import Assignment, Stamp, stamp

_PATIENCE = 0.15  # seconds


def _is_open(field: str, result: Result) -> bool:
    return field_path(field)[1] in result.open_answers


@dataclass(frozen=True)
class Change:
    decide: list[Decision]
    undo: list[Decision]
    student: str  # whose page or case it comes from, if anyone's
    seen: str


@dataclass(frozen=True)
class Standing:
    results: dict[str, Result]
    concerns: list[Concern]  # about no one student
    decisions: list[Decision]
    sheet_changes: list[SheetChange]
    plan: Plan
    version: str
    is_anonymous: bool

    @cached_property
    def _by_sheet(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for decision in self.decisions:
            own = self.results.get(decision.student)
            found.setdefault(own.sheet if own else "", []).append(decision.gist)
        return found

    def evidence(self, result: Result) -> str:
        """What a decision is made on. A form carries it, so that it falls on nothing that its page did not show."""
        maxima = [float(self.plan.maximum), *(float(each.marks) for each in self.plan.exercises)]
        return files.digest(repr([result.attempts, result.file, maxima, self._by_sheet.get(result.sheet)]))[:12]

    def check(self, change: "Change") -> None:
        result = self.results.get(change.student)
        if result and self.evidence(result) != change.seen:
            raise GraderError(say("desk.new_work", who=result.who))
        if not {each.gist for each in change.undo} <= {each.gist for each in self.decisions}:
            raise GraderError(say("desk.decision_changed"))
        totals = {each.student for each in self.decisions if each.exercise == TOTAL}
        if any(each.kind == "marks" and each.exercise != TOTAL and each.student in totals for each in change.decide):
            raise GraderError(say("desk.has_total"))
        names = {each.name: each.student for each in self.decisions if each.kind == "name"}
        for each in (each for each in change.decide if names.get(each.name, each.student) != each.student):
            raise GraderError(say("paper.name_taken", name=each.name, version=names[each.name]))
        absent = {each.student for each in change.decide if each.kind == "absent"}
        if any(each.kind == "marks" and each.student in absent for each in self.decisions):
            raise GraderError(say("desk.has_marks"))

    @property
    def held(self) -> list[tuple[Result, Concern]]:
        return [
            (each, concern)
            for each in self.results.values()
            for concern in each.concerns
            if concern.kind not in ("open", "readings")
        ]

    @property
    def flags(self) -> list[tuple[Result, Flag]]:
        """Marks given by hand settle one."""
        flagged = ((each, flag) for each in self.results.values() for flag in each.flags if each.override is None)
        return [
            (r, flag)
            for r, flag in flagged
            if flag.exercise in r.exercises and r.exercises[flag.exercise].override is None
        ]

    @property
    def open_answers(self) -> dict[str, list[Result]]:
        """Whose wait, by exercise. One member stands for a group."""
        found: dict[str, dict[str, Result]] = {}
        for result in self.results.values():
            for exercise in result.open_answers:
                found.setdefault(exercise, {}).setdefault(result.sheet, result)
        return {exercise: list(by_sheet.values()) for exercise, by_sheet in found.items()}

    @cached_property
    def unseen(self) -> dict[str, list[Result]]:
        """Whose scans have "boxes", "drawings" or "names" that wait for a person. One member stands for a group."""
        found: dict[str, list[Result]] = {"boxes": [], "drawings": [], "names": []}
        for result in {each.sheet: each for each in reversed(self.results.values()) if each.readings}.values():
            is_held_for_them = any(concern.kind == "readings" for concern in result.concerns)
            fields = [each.field for each in result.readings if is_held_for_them and not each.settled]
            views = {
                "drawings" if field.startswith(DRAWINGS) else "boxes" for field in fields if not _is_open(field, result)
            }
            for view in views | ({"names"} if self.is_anonymous and not result.name else set()):
                found[view].insert(0, result)
        return found

    @property
    def items(self) -> list[tuple[Result | None, Concern | Flag]]:
        """The queue, but for its open answers and scans."""
        return [
            *((None, concern) for concern in self.concerns if concern.kind != "assignment"),
            *self.held,
            *self.flags,
        ]

    def matching(self, text: str) -> list[Result]:
        return [each for each in self.results.values() if squashed(text) in squashed(f"{each.who} {each.sheet}")]

    @property
    def waiting(self) -> int:
        return len(self.items) + sum(map(len, (*self.open_answers.values(), *self.unseen.values())))

    def count(self, status: str) -> int:
        return sum(each.status == status for each in self.results.values())


class Class:
    def __init__(self, assignment: Assignment) -> None:
        self.course, self._folder = Course(assignment.folder.root), assignment.folder
        self._known: Standing | None = None
        self._published: tuple[Stamp, str | None] = None, None
        self._turn, self._loading = threading.RLock(), threading.Thread()

    @property
    def is_published(self) -> bool:
        """Whether the report and the gradebook are up to date."""
        written = stamp(self._folder.results / "results.json")
        if written != self._published[0]:
            stored = self._folder.load_results()
            self._published = written, stored.inputs if stored else None
        return self._published[1] == self.course.version()

    @property
    def is_loading(self) -> bool:
        return self._loading.is_alive()

    def standing_soon(self) -> Standing | None:
        """None while a large class is being read or marked, which goes on. A page can then say so."""
        known = self._known
        if known and not self.is_loading and known.version == self.course.version():
            return known
        if not self.is_loading:
            loading = threading.Thread(target=copy_context().run, args=[self._load], daemon=True)
            loading.start()
            self._loading = loading
        self._loading.join(_PATIENCE)
        return None if self.is_loading else self.standing()

    def _load(self) -> None:
        with suppress(SpokenError):  # the request meets it again
            self.standing()

    def standing(self) -> Standing:
        with self._turn:
            version = self.course.version()
            if self._known is None or self._known.version != version:
                self._known = self._with({each.student: each for each in self.course.results()}, version)
            return self._known

    def _with(self, results: dict[str, Result], version: str) -> Standing:
        course = self.course
        return Standing(
            results,
            course.concerns(),
            course.decisions(),
            course.sheet_changes(),
            course.plan(),
            version,
            course.is_anonymous,
        )

    def _carry_out(self, change: Change) -> list[Result]:
        """From the list of decisions, one goes back a step. From a student's case, all of them are dropped."""
        if not change.undo:
            return self.course.decide(*change.decide)
        return self.course.undo(*change.undo) if change.student else self.course.revert(change.undo[0])

    def apply(self, change: Change) -> Standing:
        with self.course.locked(), self._turn:
            before = self.standing()
            before.check(change)
            return self._updated(before, self._carry_out(change))

    def confirm(self, confirmation: Confirmation) -> Standing:
        with self.course.locked(), self._turn:
            before = self.standing()
            return self._updated(before, self.course.confirm(confirmation))

    def _updated(self, before: Standing, changed: list[Result]) -> Standing:
        """Flags stay as they are until the whole class is next marked, unless the work that they are on is replaced."""
        results = dict(before.results)
        for new in changed:
            old = results[new.student]
            results[new.student] = new.model_copy(update={"flags": old.flags if old.file == new.file else []})
        self._known = self._with(results, self.course.version())
        return self._known
