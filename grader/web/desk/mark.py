"""Taking in work, and everything in it that needs a person."""

import re
import shutil
from decimal import Decimal
from functools import partial
from typing import Any

from flask import Blueprint, abort, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from grader.api import Course, Decision
from grader.core.errors import GraderError, about
from grader.core.expressions import parse_number
from grader.core.messages import say
from grader.core.parallel import Progress
from grader.course.folder import STORED_NAME
from grader.course.handin.log import PILED
from grader.course.handin.pages import PAGE_SUFFIX
from grader.render.html.report import change_message
from grader.web.desk.classes import Change, Standing
from grader.web.desk.context import assignment, go, page, standing, start, the_class, uploads
from grader.web.desk.issue import start_issuing
from grader.web.desk.jobs import Done

pages = Blueprint("mark", __name__)
_ON_A_PAGE = 40
_FILES = {  # the desk links a stored file, so a message need not give its name
    "is_stored": lambda name: STORED_NAME.fullmatch(name) and not name.endswith(PAGE_SUFFIX),
    "pages_in": lambda names: [page for name in names for page in name.split(PILED) if page.endswith(PAGE_SUFFIX)],
    "without_hashes": partial(re.compile(rf" \[{STORED_NAME.pattern}\]").sub, ""),
}


def _paged(items: list[Any]) -> dict[str, Any]:
    start = max(request.args.get("from", 0, type=int), 0)
    return {"items": items[start : start + _ON_A_PAGE], "start": start, "size": _ON_A_PAGE, "count": len(items)}


def class_page(name: str, known: Standing, **context: Any) -> str:
    return page(name, standing=known, plan=known.plan, evidence=known.evidence, paged=_paged, **_FILES, **context)


def start_marking(shown_on: str) -> None:
    folder, paths = assignment().folder.root, uploads("files")
    tables, roster = uploads("marks"), next(iter(uploads("roster")), None)

    def work(progress: Progress) -> Done:
        marked = Course(folder, progress=progress).import_files(paths, marks=tables, roster=roster)
        for path in paths:
            shutil.rmtree(path.parents[1])
        said = [say("desk.imported", count=marked.imported), *marked.notes, *map(change_message, marked.changes)]
        return Done(
            said, [concern.message for concern in marked.attention if not concern.student and not concern.cause]
        )

    start(shown_on, work)


@pages.get("/mark")
def queue() -> ResponseReturnValue:
    return class_page("mark", standing())


@pages.post("/mark")
def take_in() -> ResponseReturnValue:
    the_class()
    start_marking("mark")
    return go("scans/names" if "for_names" in request.form else "mark")


@pages.get("/open/<exercise>")
def open_answers(exercise: str) -> ResponseReturnValue:
    known = standing()
    found = [each for each in known.plan.exercises if each.id == exercise and each.settings is not None]
    return class_page("open", known, exercise=found[0]) if found and found[0].kind == "open" else abort(404)


@pages.get("/students")
def students() -> ResponseReturnValue:
    known = standing()
    withdrawn = [each for each in the_class().course.students() if each.withdrawn]
    return class_page("students", known, wanted=request.args.get("find", "").strip(), withdrawn=withdrawn)


@pages.get("/student")
def student() -> ResponseReturnValue:
    known, course, name = standing(), the_class().course, request.args.get("id", "")
    record = next((each for each in course.students() if each.student == name and not each.withdrawn), None)
    if record is None:
        return go("students")
    number = request.args.get("attempt", type=int)
    shown = {"attempts": course.attempts(name), "feedback": course.feedback(name, number), "attempt_shown": number}
    folder = assignment().folder
    paths = {
        "worksheet": record.folder / "worksheet.pdf",
        "key": folder.instructor / "keys" / f"{record.folder.name}.pdf",
    }
    sheets = {label: path.relative_to(folder.root).as_posix() for label, path in paths.items() if path.exists()}
    return class_page("student", known, record=record, sheets=sheets, is_anonymous=not record.name, **shown)


@pages.get("/decisions")
def decisions() -> ResponseReturnValue:
    return class_page("decisions", standing())


def _typed_decision() -> Decision:
    """From a form's own fields, whose names are `Decision`'s."""
    typed: dict[str, Any] = {key: text for key in Decision.model_fields if (text := request.form.get(key, "").strip())}
    needed = {"marks": "marks", "due": "due", "late": "days", "name": "name", "accept": "student"}.get(
        typed.get("kind", "")
    )
    if needed and needed not in typed:
        raise GraderError(say("desk.fill_it_in"))
    with about(say("documents.marks")):
        typed |= {"marks": Decimal(parse_number(typed["marks"]))} if "marks" in typed else {}
    return Decision.model_validate(typed)


@pages.post("/decide")
def decide() -> ResponseReturnValue:
    form = request.form
    try:
        undo = list(map(Decision.model_validate_json, form.getlist("undo")))
        ready = list(map(Decision.model_validate_json, form.getlist("decision")))
        made = ready or ([] if undo else [_typed_decision()])
    except ValidationError:
        raise GraderError(say("desk.fill_it_in")) from None
    change = Change(made, undo, form.get("about", ""), form.get("seen", ""))
    after = the_class().apply(change)
    return jsonify(seen=after.evidence(after.results[change.student]) if change.student in after.results else "")


@pages.post("/reissue")
def reissue() -> ResponseReturnValue:
    start_issuing("student", reissue_students=[request.form["student"]])
    return redirect(request.referrer, 303) if request.referrer else go("students")


@pages.post("/restore")
def restore_sheet() -> ResponseReturnValue:
    folder, name = assignment().folder.root, request.form["student"]

    def work(progress: Progress) -> Done:
        changed = Course(folder, progress=progress).restore_sheet(name)
        return Done([say("desk.restored", who=changed.name or name, code=changed.sheet)])

    start("decisions", work)
    return go("decisions")


@pages.post("/<any(withdraw, reinstate):action>")
def enrol(action: str) -> ResponseReturnValue:
    folder, name = assignment().folder.root, request.form["student"]

    def work(progress: Progress) -> Done:
        course = Course(folder, progress=progress)
        (changed,) = course.withdraw(name) if action == "withdraw" else course.reinstate(name)
        return Done(
            [say("workflows.withdrawn" if changed.withdrawn else "workflows.reinstated", who=changed.name or name)]
        )

    start("students", work)
    return go("students")
