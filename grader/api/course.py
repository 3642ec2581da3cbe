"""One assignment's folder, as queries and commands."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import datetime
from os import PathLike
from pathlib import Path

from grader.api import confirming, deciding, grading, state
from grader.api.describing import attempt_records, sheet_changes, student_record
from grader.api.documents import printable_form, update_documents
from grader.api.generating import audience_of, issue_sheets, notes_on, rehearse, sample_problems
from grader.api.records import (
    Attempt,
    Confirmation,
    Exported,
    Issued,
    Marked,
    Rehearsal,
    ScannedBox,
    SheetChange,
    Student,
)
from grader.api.state import Current, Reader
from grader.api.summary import Location
from grader.core.errors import GraderError, about, excerpt, speaking
from grader.core.languages import Language
from grader.core.messages import say
from grader.core.parallel import Progress, Workers
from grader.core.times import now
from grader.course.assignment.plan import Plan, read_plan
from grader.course.folder import Folder
from grader.course.issuing.restoring import restored
from grader.course.issuing.sheets import Intent
from grader.course.manifest import Manifest, Sheet
from grader.course.people.directory import Directory
from grader.course.people.roster import Person, load_roster
from grader.course.results.case import Case
from grader.course.results.decisions import Decision
from grader.course.results.records import Concern, Result, Results
from grader.course.results.term import Term
from grader.render.html import scans
from grader.render.pdf.layout import can_make_pdf


class Course:
    """Queries write nothing and take no lock. Commands take turns, so one `Course` can serve several threads."""

    def __init__(self, folder: Location, *, jobs: int | None = None, progress: Progress | None = None) -> None:
        self._folder, self._workers = Folder(Path(folder)), Workers(jobs, progress)
        self._reader = Reader(self._folder, self._workers)

    # Queries

    @property
    def language(self) -> Language:
        return self._reader.manifest().assignment.language

    @property
    def is_anonymous(self) -> bool:
        """Whether the sheets are versions without names."""
        return self._reader.manifest().anonymous

    def students(self) -> list[Student]:
        """In the order of issue, the withdrawn too."""
        return [student_record(self._folder, sheet) for sheet in self._reader.manifest().sheets]

    def attempts(self, student: str) -> list[Attempt]:
        with self._reading() as (term, _):
            return attempt_records(self._folder, _case(term, student))

    def result(self, student: str, attempt: int | None = None) -> Result:
        """Mark one student now. With `attempt`, mark that one as it was handed in, whether or not it counts."""
        with self._reading() as (term, _):
            return grading.assessment_of(_case(term, student), attempt).result()

    def feedback(self, student: str, attempt: int | None = None) -> str | None:
        """The page that sets their answers beside the key, as `result` marks them."""
        with self._reading() as (term, _):
            return grading.feedback_of(grading.assessment_of(_case(term, student), attempt))

    def results(self) -> list[Result]:
        return self._results().students

    def attention(self) -> list[Concern]:
        """All that waits for the instructor."""
        return self._results().attention

    def concerns(self) -> list[Concern]:
        """The part of `attention` that is about no one student. It marks nobody."""
        with self._reading() as (term, current):
            return grading.concerns_of(term, current)

    def version(self) -> str:
        """It changes whenever a result could. `results.json` has the one that it was written at, as `inputs`."""
        with self._reading() as (term, current):
            return self._reader.inputs(current, term.overrides)

    def plan(self) -> Plan:
        """The assignment as it was issued, with the marking rules that its file has now."""
        return state.current(self._folder, self._reader.manifest()).manifest.assignment

    def rehearse(
        self,
        assignment: Location,
        *,
        roster: Location | None = None,
        count: int | None = None,
        columns: Mapping[str, str] | None = None,
        same_people: Sequence[str] = (),
    ) -> Rehearsal:
        """What `issue` would do, and which of its options it would need."""
        read = read_plan(Path(assignment))
        with speaking(read.plan.language):
            old = self._reader.manifest() if self._folder.manifest.exists() else None
            return rehearse(old, self._folder, read, audience_of(read.plan, roster, count, columns), same_people)

    def decisions(self) -> list[Decision]:
        with self._reading() as (term, _):
            return [entry.decision for entry in term.overrides.entries]

    def boxes(self, *students: str) -> list[ScannedBox]:
        """Those of each one's scan that counts, the blank ones too."""
        with self._reading() as (term, _):
            found = []
            for case in (_case(term, student) for student in students):
                found += confirming.identity_boxes(case, term.log.candidates)
                found += confirming.scanned_boxes(grading.assess_safely(case))
            return found

    def picture(self, page: str, field: str | None = None) -> bytes:
        """A scanned page as a JPEG, or one of its boxes."""
        with speaking(self.language), about(excerpt(page)):
            scanned = self._folder.load_page(Path(page).name)
        ink = scanned.page.box(field or "")
        return scans.crop(scanned, ink) if ink else scans.whole(scanned)

    def candidates(self) -> list[str]:
        """Who may have taken an anonymous version, by the last roster that came with an import."""
        return self._folder.load_log().candidates

    def sheet_changes(self) -> list[SheetChange]:
        """New sheets for single students, and withdrawals."""
        return sheet_changes(self._reader.manifest())

    # Commands

    def locked(self) -> AbstractContextManager[None]:
        """No other thread or program runs a command meanwhile, so a query still holds for the command after it."""
        return self._folder.locked()

    def issue(
        self,
        assignment: Location,
        *,
        roster: Location | None = None,
        count: int | None = None,
        pdf: bool = True,
        columns: Mapping[str, str] | None = None,
        reissue: Sequence[str] = (),
        reissue_students: Sequence[str] = (),
        same_people: Sequence[str] = (),
        reprint: bool = False,
        versions: int | None = None,
    ) -> Issued:
        """Give every student who lacks one a sheet, and write whichever documents are missing."""
        source = Path(assignment)
        read, intent = read_plan(source), Intent(reissue, reissue_students, reprint, same_people, versions)
        plan = read.plan
        with speaking(plan.language):
            audience = audience_of(plan, roster, count, columns)
            sample_problems(plan, source)
            with self._folder.locked():
                issued = issue_sheets(self._folder, source, plan, audience, intent, pdf, self._workers)
            return issued.model_copy(update={"notes": [*map(plan.voice, notes_on(read)), *issued.notes]})

    def import_files(
        self,
        submissions: Sequence[Location] | Location = (),
        *,
        roster: Location | None = None,
        marks: Sequence[Location] | Location | None = None,
        feedback_pdf: bool = False,
    ) -> Marked:
        """Store the files, folders or archives, mark all that is stored, and write the results."""
        with self._changing() as current:
            if feedback_pdf and not can_make_pdf():
                raise GraderError(say("workflows.no_pango"))
            people = load_roster(Path(roster)).people if roster else []
            intake, warnings = self._reader.take_in(current.manifest, _paths(submissions), people), []
            for table in _paths(marks or ()):
                merged = deciding.merge_table(current.manifest, intake.log, intake.overrides, table)
                intake = self._reader.with_table(intake, merged.table, merged.cells)
                warnings += merged.warnings
            if marks:
                self._folder.save_overrides(intake.overrides.table)
            term = self._reader.term(intake)
            marked = self._publish(term, current, feedback_pdf=feedback_pdf)
            return grading.with_news(marked, term, intake, warnings)

    def decide(self, *decisions: Decision) -> list[Result]:
        """Record them, on the attempts that are stored now. Returns the new results of the students concerned."""
        with self._changing() as current:
            entries = deciding.checked(current.manifest, decisions)
            before = self._reader.stored_term(current.manifest)
            after = deciding.decided(before, entries)
            deciding.refuse_idle(after, entries)
            return self._settle(before, after)

    def undo(self, *decisions: Decision) -> list[Result]:
        """Take back the decisions of that kind about that student, exercise or file."""
        with self._changing() as current:
            before = self._reader.stored_term(current.manifest)
            return self._settle(before, deciding.undone(before, decisions))

    def confirm(self, *confirmations: Confirmation) -> list[Result]:
        """Record what a person read in boxes of scans. Returns the new results of the students concerned."""
        with self._changing() as current:
            after, sheets = confirming.confirmed(self._reader.stored_term(current.manifest), confirmations)
            self._save(after)
            self._reader.remember(after)
            return [grading.assessment_of(after.case(sheet)).result() for sheet in sheets]

    def revert(self, decision: Decision) -> list[Result]:
        """Like `undo`, but one that replaced another on the same work gives way to it again."""
        with self._changing() as current:
            before = self._reader.stored_term(current.manifest)
            return self._settle(before, deciding.reverted(before, decision))

    def restore_sheet(self, student: str) -> Student:
        """Take back the last sheet that `reissue_students` gave them, and their group."""
        with self._changing() as current:
            old = current.manifest
            sheet = Directory(old.sheets).require(student)
            new = restored(old, sheet, now())
            self._amend(current, new, [each for each in old.sheets if each.sheet == sheet.sheet])
            return student_record(self._folder, Directory(new.sheets).require(sheet.student))

    def withdraw(self, *students: str) -> list[Student]:
        """Take them out of the hand-outs, the results and the exports. Their sheets and attempts stay on record."""
        return self._set_withdrawal(students, now())

    def reinstate(self, *students: str) -> list[Student]:
        return self._set_withdrawal(students, None)

    def export(
        self,
        to: str,
        *,
        roster: Location | None = None,
        out: Location | None = None,
        column: str | None = None,
        variants: int = 50,
        columns: Mapping[str, str] | None = None,
    ) -> Exported:
        """Write a platform's file. `roster` is the platform's own download, where the target needs it."""
        from grader.api.exporting import Order, write_export

        order = Order(to, roster, out, column, variants)
        with self._changing() as current:
            listed = order.checked_roster(current, columns)
            results, marked = None, None
            if order.target.carries == "results":
                results, marked = self._up_to_date(current, listed.people if listed else [])
            exported = write_export(self._reader, current.manifest, results, listed, order)
            return exported.model_copy(update={"marked": marked})

    @contextmanager
    def _reading(self) -> Iterator[tuple[Term, Current]]:
        manifest = self._reader.manifest()
        with speaking(manifest.assignment.language):
            current = state.current(self._folder, manifest)
            yield self._reader.stored_term(current.manifest), current

    @contextmanager
    def _changing(self) -> Iterator[Current]:
        self._reader.manifest()  # a folder that is not ours must not get a lock file
        with self._folder.locked():
            manifest = self._reader.manifest()
            with speaking(manifest.assignment.language):
                yield state.current(self._folder, manifest)

    def _results(self) -> Results:
        """The stored ones, if nothing has changed since."""
        with self._reading() as (term, current):
            inputs, stored = self._reader.inputs(current, term.overrides), self._folder.load_results()
            if stored and stored.inputs == inputs:
                return stored
            students = grading.mark_class(term, self._workers).results
            return Results(inputs=inputs, concerns=grading.concerns_of(term, current), students=students)

    def _save(self, term: Term) -> None:
        if term.manifest != self._reader.manifest() or not self._folder.is_ours_already(term.manifest):
            self._folder.save_manifest(term.manifest)
        self._folder.save_log(term.log)
        self._folder.create_overrides(term.plan)

    def _publish(self, term: Term, current: Current, *, feedback_pdf: bool = False) -> Marked:
        self._save(term)
        inputs = self._reader.inputs(current, term.overrides)
        return grading.publish(self._folder, term, current, inputs, self._workers, feedback_pdf=feedback_pdf)

    def _up_to_date(self, current: Current, people: Sequence[Person]) -> tuple[Results, Marked | None]:
        """What `import_files` would give now."""
        intake = self._reader.take_in(current.manifest, [], people)
        stored = self._folder.load_results()
        if stored and intake.log == intake.earlier and stored.inputs == self._reader.inputs(current, intake.overrides):
            return stored, None
        if not intake.log.imports and not intake.overrides.entries:
            raise GraderError(say("course.not_graded", path=self._folder.root))
        marked = self._publish(self._reader.term(intake), current)
        concerns = [concern for concern in marked.attention if concern.student is None]
        is_as_before = stored is not None and stored.students == marked.results
        return Results(inputs="", concerns=concerns, students=marked.results), None if is_as_before else marked

    def _settle(self, before: Term, after: Term) -> list[Result]:
        """A row without its binding is bound by the next run, so stopping between the two files loses nothing."""
        self._save(before)
        self._folder.save_overrides(after.overrides.table)
        self._folder.save_log(after.log)
        self._reader.remember(after)
        return [grading.assessment_of(after.case(sheet)).result() for sheet in deciding.concerned(before, after)]

    def _set_withdrawal(self, students: Sequence[str], moment: datetime | None) -> list[Student]:
        with self._changing() as current:
            old = current.manifest
            named = {sheet.student for sheet in map(Directory(old.sheets).require, students)}
            new = old.with_withdrawal(named, moment)
            if not new.enrolled:
                raise GraderError(say("workflows.nobody_left"))
            self._amend(current, new, [])
            return [student_record(self._folder, sheet) for sheet in new.sheets if sheet.student in named]

    def _amend(self, current: Current, new: Manifest, outdated: Sequence[Sheet]) -> None:
        """Save the manifest, and bring the documents and any results up to date with it."""
        old = current.manifest
        term = self._reader.stored_term(new) if self._folder.last_grades() else None
        printed = any(any(self._folder.student(sheet).glob("worksheet.*")) for sheet in old.sheets)
        update_documents(self._folder, old, new, outdated, printable_form(printed), self._workers)
        if term:
            self._publish(replace(term, manifest=self._reader.manifest()), current)


def _paths(given: Sequence[Location] | Location) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else list(map(Path, given))


def _case(term: Term, student: str) -> Case:
    return term.case(term.authors.directory.require(student))
