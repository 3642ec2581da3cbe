"""Issuing sheets, and previewing one."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.api import printing
from grader.api.describing import student_record
from grader.api.documents import layout_warnings, printable_form, update_documents
from grader.api.records import Issued, Rehearsal
from grader.api.summary import OUTPUT, Location, Summary
from grader.core import limits
from grader.core.errors import GraderError, about, speaking
from grader.core.markdown import check_formulas
from grader.core.messages import Message, say
from grader.core.models import not_allowed
from grader.core.parallel import Workers
from grader.course.assignment.changes import changes_between
from grader.course.assignment.plan import Plan, ReadPlan, read_plan
from grader.course.folder import Folder
from grader.course.issuing.sheets import Intent, draw_problem, intent_for, issue
from grader.course.manifest import Manifest, Problems, Sheet
from grader.course.people.directory import Directory
from grader.course.people.enrolment import enrol
from grader.course.people.roster import Person, load_roster
from grader.course.results.records import Concern
from grader.render.html.documents import SheetDocuments
from grader.render.pdf.layout import can_make_pdf


@dataclass(frozen=True)
class Audience:
    people: Sequence[Person]
    anonymous: bool
    left_out: Sequence[Message] = ()
    doubts: Sequence[Message] = ()


def audience_of(plan: Plan, roster: Location | None, count: int | None, columns: Mapping[str, str] | None) -> Audience:
    if roster is not None and count is not None:
        raise GraderError(say("workflows.needs_audience"))
    if count is not None and not 1 <= count <= limits.STUDENTS:
        raise GraderError(not_allowed("--count", count, f"1 … {limits.STUDENTS}").message)
    if roster is None:
        return Audience([Person(f"{number:03}", "") for number in range(1, (count or 0) + 1)], anonymous=True)
    found = load_roster(Path(roster), columns)
    if plan.groups and "group" not in found.columns:
        with about(roster):
            raise GraderError(say("course.no_group_column"))
    return Audience(found.people, False, found.left_out, found.doubts)


def issue_sheets(
    folder: Folder, source: Path, plan: Plan, audience: Audience, intent: Intent, pdf: bool, workers: Workers
) -> Issued:
    """The caller holds the folder's lock."""
    old = folder.find_manifest()
    _check_audience(old, audience)
    _check_versions(old, audience, intent.versions)
    issued = issue(plan, old, audience.people, intent, workers)
    update = {"source": _relative(source, folder.root), "anonymous": old.anonymous if old else audience.anonymous}
    manifest, form = issued.manifest.model_copy(update=update), printable_form(pdf)
    updated = update_documents(folder, old, manifest, issued.outdated, form, workers)

    voice, enrolment = plan.voice, issued.enrolment
    withdrawn = [say("workflows.still_withdrawn", who=sheet.who) for sheet in enrolment.still_withdrawn]
    doubts = [Concern(kind="roster", message=voice(doubt)) for doubt in audience.doubts]
    return Issued(
        language=plan.language,
        path=folder.root,
        notes=list(map(voice, (*audience.left_out, *withdrawn, *updated.notes))),
        attention=doubts + [Concern(kind="document", message=voice(warning)) for warning in updated.warnings],
        sheets=len(manifest.enrolled),
        new=[student_record(folder, sheet) for sheet in issued.added],
        written=updated.written,
        corrections=enrolment.corrections,
        unlisted=[student_record(folder, sheet) for sheet in enrolment.unlisted],
        applied=list(map(str, issued.changes)),
        documents=form,
        hand_in=plan.hand_in,
    )


def rehearse(
    old: Manifest | None, folder: Folder, read: ReadPlan, audience: Audience, same: Sequence[str]
) -> Rehearsal:
    plan, sheets = read.plan, old.sheets if old else []
    _check_audience(old, audience)
    vouched = {Directory(sheets).require(student).student for student in same}
    enrolment = enrol(sheets, audience.people, groups=plan.groups, may_move={}, vouched=vouched)
    changes = changes_between(old.assignment, plan) if old else []
    intent = intent_for(changes)
    return Rehearsal(
        people=[
            {"id": p.student, "name": p.name, "email": p.ids.get("email"), "group": p.group, "section": p.section}
            for p in audience.people
        ],
        new=len(enrolment.new),
        corrections=enrolment.corrections,
        unlisted=[sheet.who for sheet in enrolment.unlisted],
        notes=list(map(plan.voice, (*audience.left_out, *audience.doubts))),
        changes=list(map(str, changes)),
        reissue=list(intent.exercises),
        reprint=intent.reprint,
        anonymous=old.anonymous if old else audience.anonymous,
        hand_in=plan.hand_in,
        is_unfinished=bool(old) and can_make_pdf() and not folder.print_book.exists(),
    )


def _check_audience(old: Manifest | None, audience: Audience) -> None:
    if not old and not audience.people:
        raise GraderError(say("workflows.needs_audience"))
    if old and audience.people and old.anonymous != audience.anonymous:
        raise GraderError(say("workflows.same_audience"))


def _check_versions(old: Manifest | None, audience: Audience, versions: int | None) -> None:
    if versions is None:
        return
    if not 1 <= versions <= limits.VERSIONS:
        raise GraderError(not_allowed("--versions", versions, f"1 … {limits.VERSIONS}").message)
    if old.anonymous if old else audience.anonymous:
        raise GraderError(say("paper.versions_need_roster"))
    if old and old.versions != versions:
        raise GraderError(say("paper.versions_fixed", count=old.versions or len(old.sheets)))


def sample_documents(plan: Plan, source: Path) -> SheetDocuments:
    name, problems = plan.voice.say("workflows.sample_student"), sample_problems(plan, source)
    return SheetDocuments(plan, Sheet(student="000", name=name, sheet="SAMP-LE00", folder="sample", problems=problems))


def sample_problems(plan: Plan, source: Path) -> Problems:
    """Problems that no student gets. Drawing them is also what shows that the settings can be met."""
    with about(source):
        for text in plan.texts:
            check_formulas(text)
        drawn = {each.id: draw_problem(each, "preview", plan.seed, each.id) for each in plan.exercises}
        for exercise in plan.exercises:
            if exercise.drawing and not drawn[exercise.id].axes():
                raise GraderError(say("paper.nothing_to_draw", exercise=exercise.id))
        return {name: problem.stored() for name, problem in drawn.items()}


def notes_on(read: ReadPlan) -> list[Message]:
    """How each table was read, and what a data set's samples cannot show."""
    excused = {each.id: sorted(each.sampler.standard.excused) for each in read.plan.exercises if each.sample}
    unseen = [say("course.sample_hides", exercise=name, mistakes=ids) for name, ids in excused.items() if ids]
    return [*read.notes, *unseen]


def _relative(path: Path, start: Path) -> str:
    with suppress(ValueError):  # on Windows, another drive
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    return str(path.resolve())


def preview(assignment: Location, *, out: Location | None = None) -> Summary:
    """Write one sample worksheet, answer page and key. Nothing is issued, and no student gets these problems."""
    source, form = Path(assignment), printable_form(True) or "html"
    read = read_plan(source)
    plan, target = read.plan, Path(out) if out else OUTPUT / f"{source.stem}-preview"
    with speaking(plan.language):
        documents = sample_documents(plan, source)
        written, warnings = printing.write_preview(documents, target, form)
    return Summary(
        plan.language,
        target,
        done=[*notes_on(read), *(say("workflows.wrote", path=path) for path in written)],
        attention=layout_warnings([(documents.sheet, warnings)], form),
        next=[say("workflows.after_preview", path=source)],
    )
