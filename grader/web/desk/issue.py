"""Giving out sheets: a roster is read and its effect shown, and only then are they issued."""

import tempfile
import zipfile
from pathlib import Path
from typing import Any

from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue

from grader.api import Course
from grader.api.workflows import correction_message
from grader.core.errors import GraderError, SpokenError
from grader.core.messages import say
from grader.core.parallel import Progress
from grader.web.desk.context import assignment, desk, go, page, source, start, the_class, uploads
from grader.web.desk.jobs import Done

pages = Blueprint("issue", __name__)
ROLES = ("id", "name", "email", "group", "section")


def _roster(name: str) -> Path | None:
    """An upload that is waiting in the scratch folder."""
    if not name:
        return None
    found = (path for path in desk().scratch.glob("*/*/*") if path.parents[1].name == name)
    if path := next(found, None):
        return path
    raise GraderError(say("desk.roster_gone"))


def _audience() -> dict[str, Any]:
    given = request.values
    return {
        "roster": _roster(given.get("roster", "")),
        "count": given.get("count", type=int),
        "columns": {role: given[role] for role in ROLES if given.get(role)},
        "same_people": given.get("same", "").replace(",", " ").split(),
    }


@pages.get("/issue")
def overview() -> ResponseReturnValue:
    own, rehearsal, trouble = assignment(), None, None
    has_an_audience = bool(request.args.get("roster") or request.args.get("count"))
    job = desk().jobs.latest.get(own.key)
    if (has_an_audience or own.is_issued) and not (job and job.is_running):
        try:
            rehearsal = desk().class_of(own).course.rehearse(source(), **_audience())
        except SpokenError as error:
            trouble = error.message
    books = [book for book in (own.folder.print_book, own.folder.answers_book, own.folder.keys_book) if book.exists()]
    context: dict[str, object] = {
        "given": request.args.to_dict(),
        "roles": ROLES,
        "books": books,
        "correction": correction_message,
    }
    context["is_the_files"] = trouble is not None and dict(trouble.values).get("place") == own.source
    return page("issue", rehearsal=rehearsal, trouble=trouble, has_an_audience=has_an_audience, **context)


@pages.post("/issue/roster")
def take_roster() -> ResponseReturnValue:
    return go("issue" + "".join(f"?roster={path.parents[1].name}" for path in uploads("file")[:1]))


def start_issuing(shown_on: str, **options: Any) -> None:
    own, path = assignment(), source()
    desk().shelf.inside(own.folder.root)

    def work(progress: Progress) -> Done:
        issued = Course(own.folder.root, progress=progress).issue(path, **options)
        said = [say("desk.issued", count=issued.sheets, new=len(issued.new)), *issued.notes]
        return Done(said, [concern.message for concern in issued.attention])

    start(shown_on, work)


@pages.post("/issue")
def issue() -> ResponseReturnValue:
    form = request.form
    options = {
        "reissue": form.getlist("reissue"),
        "reprint": "reprint" in form,
        "versions": form.get("versions", type=int),
    }
    start_issuing("issue", **options, **_audience())
    return go("issue")


@pages.get("/students.zip")
def hand_outs() -> ResponseReturnValue:
    packed = tempfile.TemporaryFile()  # noqa: SIM115  the response closes it
    with zipfile.ZipFile(packed, "w") as archive:
        for student in the_class().course.students():
            own = sorted(student.folder.glob("[!.]*")) if not student.withdrawn else []
            for path in filter(desk().shelf.holds, own):
                archive.write(path, f"{student.folder.name}/{path.name}")
    packed.seek(0)
    return send_file(packed, download_name=f"{assignment().folder.root.name}-students.zip", as_attachment=True)
