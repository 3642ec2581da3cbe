"""What every page of the desk works with."""

import os
import re
import secrets
import tempfile
import threading
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any

from flask import abort, current_app, g, make_response, redirect, request
from flask.typing import ResponseReturnValue

from grader.core import limits
from grader.core.errors import GraderError, SpokenError
from grader.core.languages import Language, catalogue
from grader.core.markdown import Markdown
from grader.core.messages import Voice, say
from grader.render.html.templates import render
from grader.render.html.writer import Writer
from grader.web.desk.classes import Class, Standing
from grader.web.desk.draft import Draft
from grader.web.desk.jobs import Job, Jobs, Work
from grader.web.desk.shelf import Assignment, Shelf

_REWORDED = ("platforms.needs_download", "workflows.source_differs")
_LONGEST_NAME = 200
_UPLOADS = "upload"  # always the same, since a file's folder is part of what it is known by


@dataclass
class Desk:
    shelf: Shelf
    scratch: Path  # for uploads, until they are read
    token: str
    language: Language
    jobs: Jobs = field(default_factory=Jobs)
    editing: threading.Lock = field(default_factory=threading.Lock)
    spent: set[str] = field(default_factory=set)  # the forms that were sent already
    _classes: dict[Assignment, Class] = field(default_factory=dict)

    @property
    def voice(self) -> Voice:
        """An entry that speaks of commands has another form here."""
        others = {key: Voice(self.language).template(f"desk.instead_{key.partition('.')[2]}") for key in _REWORDED}
        return Voice(self.language, limits.DECIMALS, others)

    def class_of(self, assignment: Assignment) -> Class:
        return self._classes.get(assignment) or self._classes.setdefault(assignment, Class(assignment))


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found


def assignment() -> Assignment:
    found: Assignment = g.assignment
    return found


def source() -> Path:
    path = assignment().source
    if path is None:
        raise GraderError(say("desk.no_source"))
    return path


def the_class() -> Class:
    if not assignment().is_issued:
        abort(redirect(address("issue")))
    return desk().class_of(assignment())


def address(page: str = "", of: Assignment | None = None) -> str:
    key = (of or assignment()).key
    return f"/{desk().token}/{key}/{page}"


def go(page: str, of: Assignment | None = None) -> ResponseReturnValue:
    return redirect(address(page, of), 303)


def title_of(each: Assignment) -> str:
    try:
        header = Draft(each.source).cards()[:1] if each.source else []
    except SpokenError:
        header = []
    title = str(header[0].values.get("title", "")) if header else ""
    return Markdown(title).plain or (each.source or each.folder.root).stem


def standing() -> Standing:
    """While a job rewrites the records, or the class is being read, the request ends in a page that waits."""
    own, job = the_class(), desk().jobs.latest.get(assignment().key)
    found = None if job and job.is_running else own.standing_soon()
    return found or abort(make_response(page("busy")))


def start(shown_on: str, work: Work) -> None:
    own = assignment()
    desk().jobs.start(own.key, shown_on, work, desk().class_of(own).course.version)


def _job_to_show(name: str) -> Job | None:
    """Every page shows one that is running. Its own shows how it ended, until the records change."""
    own = g.get("assignment")
    job = desk().jobs.latest.get(own.key if own else "")
    if name == "busy":
        return job if job and job.is_running else Job(name)
    if job is None or job.is_running:
        return job
    return job if own and job.done and job.page == name and job.version == the_class().course.version() else None


def page(name: str, **context: Any) -> str:
    own, here = g.get("assignment"), desk()
    job = _job_to_show(name)
    errors = [] if job and job.is_running else here.jobs.errors.pop(own.key if own else "", [])
    html = render(
        f"desk/{name}.html",
        Writer(here.voice.at(2)),
        home=f"/{here.token}/",
        base=address() if own else f"/{here.token}/",
        assignment=own,
        title=own and title_of(own),
        number=lambda value: Voice(here.language)(None if value is None else Decimal(str(value))),
        shelf=here.shelf,
        tab=name,
        job=job,
        errors=errors,
        languages=catalogue("language")["name"],
        once=lambda: secrets.token_hex(8),
        **context,
    )
    html = html.replace(f"{here.shelf.root}{os.sep}", "")
    return re.sub(rf"{re.escape(str(here.scratch))}.\w+.{_UPLOADS}.", "", html)  # an upload is known by its name alone


def uploads(name: str) -> list[Path]:
    """The files of a form's field, under their own names, which may say whose they are."""
    saved = []
    for upload in request.files.getlist(name):
        own = PurePosixPath((upload.filename or "").replace("\\", "/").replace("\0", "")).name
        if own.strip("."):
            folder = Path(tempfile.mkdtemp(dir=desk().scratch), _UPLOADS)
            folder.mkdir()
            saved.append(folder / own.encode()[-_LONGEST_NAME:].decode(errors="ignore"))
            upload.save(saved[-1])
    return saved
