"""The zips that give each student, or each group, their own files: the sheet, and later the feedback."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import get_args

from grader.core.errors import GraderError
from grader.core.messages import Message, say
from grader.course.assignment.plan import Plan
from grader.course.folder import Folder
from grader.course.manifest import Sheet
from grader.course.people.roster import Person
from grader.course.results.case import Case
from grader.course.results.counting import assess
from grader.lms.moodle.accounts import group_id, is_for_groups, participants
from grader.lms.request import Product, Request, needs_download, zipped
from grader.render import publishing
from grader.render.html.documents import SheetDocuments
from grader.render.html.feedback import feedback_html
from grader.render.html.writer import Writer
from grader.render.publishing import Form

Files = dict[str, bytes]  # by the name that the student sees
_LONGEST_NAME = 60


@dataclass(frozen=True)
class _Recipient:
    name: str
    number: str  # a participant's, or a group's id
    sheet: Sheet
    alias: str | None = None  # for files that may reach any member of a group, or a marker who must not see names

    @property
    def aliased_sheet(self) -> Sheet:
        return self.sheet.model_copy(update={"student": self.alias, "name": self.alias, "group": None})

    def entry(self, file: str) -> str:
        """Moodle splits an entry's name at underscores, and skips those that start with a dot or a tilde."""
        name = " ".join(re.findall(r"[^\W_]+", self.name))[:_LONGEST_NAME] or "Participant"
        return f"{name}_{self.number}_assignsubmission_file_{file}"


def handout(request: Request) -> Product:
    recipients = _recipients(request, say("platforms.group_handout"))
    make = partial(_sheet_files, request.folder, request.plan)
    made = request.workers.map(say("platforms.packing"), make, recipients)
    request.hands_out = True
    return Product("moodle-handout.zip", zipped(_entries(recipients, made)), say("platforms.steps_moodle_handout"))


def feedback(request: Request) -> Product:
    recipients = _recipients(request, say("platforms.group_feedback"))
    jobs = [(each.sheet, _aliased_case(request, each) if each.alias else None) for each in recipients]
    made = request.workers.map(say("platforms.packing"), partial(_feedback_files, request.folder), jobs)
    request.has_nothing_new = not recipients
    return Product("moodle-feedback.zip", zipped(_entries(recipients, made)), say("platforms.steps_moodle_feedback"))


def _entries(recipients: Sequence[_Recipient], made: Sequence[Files]) -> Iterator[tuple[str, bytes]]:
    for recipient, files in zip(recipients, made):
        yield from ((recipient.entry(name), data) for name, data in files.items())


def _recipients(request: Request, if_no_group: Message) -> list[_Recipient]:
    """Only a worksheet with a column of groups shows group submission, where Moodle reads the numbers as groups'."""
    pairs = _numbered(request)
    if request.roster and is_for_groups(request.roster):
        return _groups(request, pairs, if_no_group)
    if request.is_about_results:
        pairs = [(person, sheet) for person, sheet, _ in request.graded(pairs)]
    return [_Recipient(person.name, person.ids["moodle"], sheet, _alias(person, sheet)) for person, sheet in pairs]


def _alias(person: Person, sheet: Sheet) -> str | None:
    """Under anonymous marking, Moodle shows the files to the marker."""
    if not person.is_anonymous:
        return None
    return sheet.group or (f"#{person.ids['moodle']}" if sheet.name else None)


def _numbered(request: Request) -> list[tuple[Person, Sheet]]:
    """Each sheet with its participant number: from the worksheet given, or the one that sheets were issued from."""
    sheets = request.manifest.enrolled
    if request.roster:
        return participants(request, request.require_roster("worksheet", "moodle")[0])
    if not all("moodle" in sheet.ids for sheet in sheets) or any(sheet.group or sheet.section for sheet in sheets):
        raise needs_download("worksheet")
    request.notes.append(say("platforms.stored_numbers"))
    return [(Person(sheet.student, sheet.name, sheet.ids), sheet) for sheet in sheets]


def _groups(request: Request, pairs: Sequence[tuple[Person, Sheet]], if_none: Message) -> list[_Recipient]:
    members = defaultdict(list)
    for person, sheet in pairs:
        if person.group:
            members[person.group].append(sheet)
        else:
            request.attention.append(say("platforms.in_no_group", who=sheet.who))
    if not request.plan.groups and not request.manifest.anonymous:
        raise GraderError(say("platforms.group_needs_shared_sheets"))
    found, unknown = [], []
    for name, sheets in members.items():
        if not _can_share_files(request, name, sheets):
            continue
        if number := group_id(request.term(), sheets[0], name):
            found.append(_Recipient(name, number, sheets[0], alias=name))
        else:
            unknown.append(say("platforms.no_group_id", group=name))
    if unknown and not found:
        raise GraderError(if_none)
    request.attention += unknown
    return found


def _can_share_files(request: Request, group: str, sheets: Sequence[Sheet]) -> bool:
    """If not, the request says why."""
    if not request.fare_alike(sheets):
        request.attention.append(say("platforms.group_differs", group=group))
        return False
    result = request.result_of.get(sheets[0].student)
    if result and result.status != "graded":
        for sheet in sheets:
            request.leave_out(request.result_of[sheet.student])
        return False
    return True


def _aliased_case(request: Request, recipient: _Recipient) -> Case:
    return replace(request.term().case(recipient.sheet), sheet=recipient.aliased_sheet)


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise GraderError(say("platforms.unfinished", path=path))
    return path.read_bytes()


def _sheet_files(folder: Folder, plan: Plan, recipient: _Recipient) -> Files:
    home = folder.student(recipient.sheet)
    form = next((form for form in get_args(Form) if (home / f"worksheet.{form}").exists()), None)
    if not recipient.alias:
        printed = [home / f"worksheet.{form}"] if form else []
        paths = (*printed, home / "answers.html", *folder.data_files(recipient.sheet))
        return {path.name: _read(path) for path in paths}
    documents = SheetDocuments(plan, recipient.aliased_sheet)
    worksheet = {f"worksheet.{form}": publishing.worksheet(documents, form).data} if form else {}
    return worksheet | publishing.answer_files(documents)


def _feedback_files(folder: Folder, job: tuple[Sheet, Case | None]) -> Files:
    """Those under an alias are made from the case."""
    sheet, case = job
    page, pdf = folder.feedback(sheet, "html"), folder.feedback(sheet, "pdf")
    if case is None:
        return {"feedback.html": _read(page)} | ({"feedback.pdf": _read(pdf)} if pdf.exists() else {})
    assessment = assess(case)
    files = {"feedback.html": feedback_html(assessment, Writer(case.plan.voice)).encode("utf-8", "replace")}
    return files | ({"feedback.pdf": publishing.feedback_pdf(assessment)} if pdf.exists() else {})
