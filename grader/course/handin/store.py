"""Keeping every submitted file, with the order in which imports came."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

from pydantic import Field

from grader.core import files
from grader.core.errors import Unreadable
from grader.core.models import Num
from grader.course.handin.uploads import Upload, opened
from grader.course.manifest import Folder, Record, Sheet, load_record, save_record
from grader.course.people.roster import Person

LOG = "log.json"
_STORED_NAME = re.compile(r"[0-9a-f]{16}(\.\w+)?")


class Stored(Record):
    origin: str  # its name in the import
    file: str | None = None  # its name here, from its content; None if it could not be taken
    refusal: Literal["too_large", "damaged"] | None = None


class Batch(Record):
    time: str
    files: list[Stored]


class Log(Record):
    format: Literal[1] = 1
    imports: list[Batch] = Field(default_factory=list)
    numbers: dict[str, dict[str, str]] = Field(default_factory=dict)  # platform ids learnt from rosters, by student
    override_scales: dict[str, Num] = Field(default_factory=dict)  # what each override was out of when first seen
    accepted: dict[str, list[str | None]] = Field(default_factory=dict)  # the files that each "accept" row was for


def load_log(folder: Folder) -> Log:
    path = folder.submissions / LOG
    return load_record(Log, path) if path.exists() else Log()


def save_log(folder: Folder, log: Log) -> None:
    if log != load_log(folder):
        save_record(log, folder.submissions / LOG)


def learn_ids(log: Log, matched: Iterable[tuple[Person, Sheet | None]]) -> Log:
    learnt = {}
    for person, sheet in matched:
        if sheet and not person.ids.items() <= (sheet.ids | log.numbers.get(sheet.student, {})).items():
            learnt[sheet.student] = log.numbers.get(sheet.student, {}) | person.ids
    return log.model_copy(update={"numbers": log.numbers | learnt})


def with_learnt_ids(log: Log, sheets: list[Sheet]) -> list[Sheet]:
    return [sheet.model_copy(update={"ids": sheet.ids | log.numbers.get(sheet.student, {})}) for sheet in sheets]


def dropped_in(folder: Folder) -> list[Path]:
    """Files that the instructor put straight into the submissions folder."""
    found = sorted(folder.submissions.iterdir()) if folder.submissions.is_dir() else []
    return [
        path for path in found if path.name != LOG and path.name[0] != "." and not _STORED_NAME.fullmatch(path.name)
    ]


def add_import(folder: Folder, log: Log, uploads: Sequence[Upload], *, insist: bool) -> Log:
    """Store the files. An import seen before changes nothing, unless the instructor `insist`s on a file."""
    stored = [_store(folder, each) for upload in uploads for each in opened(upload)]
    earlier = log.imports[-1:] if insist else log.imports
    if not stored or any(set(batch.files) == set(stored) for batch in earlier):
        return log
    batch = Batch(time=datetime.now(timezone.utc).isoformat(timespec="seconds"), files=stored)
    return log.model_copy(update={"imports": [*log.imports, batch]})


def _store(folder: Folder, upload: Upload) -> Stored:
    origin = upload.name.encode("utf-8", "replace").decode()[-500:]
    try:
        data = upload.read()
    except Unreadable as error:
        return Stored(origin=origin, refusal="too_large" if error.message.key == "input.too_large" else "damaged")
    extension = re.search(r"\.[a-z0-9]{1,5}$", origin.lower())
    name = files.digest(data)[:16] + (extension[0] if extension else "")
    path = folder.submissions / name
    if not path.is_file() or path.stat().st_size != len(data):
        files.write(path, data)
    return Stored(origin=origin, file=name)
