"""The record of what was issued, and the folder that it lives in."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from grader.core import files
from grader.core.errors import GraderError, Unreadable, about
from grader.core.messages import say
from grader.core.models import validate
from grader.course.assignment.plan import Plan

FORMAT = 1
_RECORD_BYTES = 2**30
Problems = dict[str, dict[str, Any]]


class Record(BaseModel):
    """Something that grader itself stores."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Earlier(Record):
    """A sheet that was issued and later replaced."""

    sheet: str
    problems: Problems
    withdrawn: bool  # whether answers to it no longer count


class Sheet(Record):
    student: str
    name: str
    sheet: str
    folder: str  # the id, made safe and distinct as a file name
    ids: dict[str, str] = Field(default_factory=dict)
    group: str | None = None  # set only where the group shares the sheet
    edition: int = 0
    problems: Problems
    earlier: list[Earlier] = Field(default_factory=list)

    @property
    def codes(self) -> list[str]:
        """Its code, and those that it replaced."""
        return [self.sheet, *(earlier.sheet for earlier in self.earlier)]

    @property
    def aliases(self) -> list[str]:
        """Every id that a student could give as their own."""
        return [self.student, *(value for role, value in self.ids.items() if role != "moodle")]

    @property
    def who(self) -> str:
        return f"{self.name} ({self.student})" if self.name and self.name != self.student else self.student


class Reissue(Record):
    time: str
    exercises: list[str]
    students: list[str]
    changes: list[str]


class Manifest(Record):
    format: Literal[1] = 1
    source: str | None = None  # the assignment file, relative to the folder
    anonymous: bool = False
    assignment: Plan
    editions: dict[str, int] = Field(default_factory=dict)  # how often each exercise was reissued
    reissues: list[Reissue] = Field(default_factory=list)
    sheets: list[Sheet]


R = TypeVar("R", bound=Record)


def load_record(model: type[R], path: Path) -> R:
    with about(path):
        try:
            data = json.loads(files.read_bytes(path, _RECORD_BYTES))
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise Unreadable(say("course.record_damaged")) from None
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise Unreadable(say("course.record_newer", found=data["format"], known=FORMAT))
        return validate(model, data)


def save_record(record: Record, path: Path) -> None:
    files.write(path, readable_json(record.model_dump(mode="json", exclude_none=True)), durable=True)


def readable_json(data: Mapping[str, Any]) -> str:
    """A line for each key and for each item of a list: easy to search and compare, and quick to write."""

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def block(value: object) -> str:
        return "[\n  " + ",\n  ".join(map(line, value)) + "\n ]" if isinstance(value, list) and value else line(value)

    return "{\n" + ",\n".join(f" {line(key)}: {block(value)}" for key, value in data.items()) + "\n}\n"


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def instructor(self) -> Path:
        return self.root / "instructor"

    @property
    def manifest(self) -> Path:
        return self.instructor / "manifest.json"

    @property
    def overrides(self) -> Path:
        return self.instructor / "overrides.csv"

    @property
    def submissions(self) -> Path:
        return self.instructor / "submissions"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def own(self) -> list[Path]:
        """The folders that grader itself fills."""
        return [self.root / name for name in ("students", "instructor", "results", "exports")]

    def student(self, sheet: Sheet) -> Path:
        return self.root / "students" / sheet.folder

    def key(self, sheet: Sheet, extension: str) -> Path:
        return self.instructor / "keys" / f"{sheet.folder}.{extension}"

    def feedback(self, sheet: Sheet, extension: str) -> Path:
        return self.results / "feedback" / f"{sheet.folder}.{extension}"

    def require(self) -> None:
        if not self.manifest.is_file():
            raise GraderError(say("course.no_manifest", path=self.root))

    def load(self) -> Manifest:
        return load_record(Manifest, self.manifest)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. A run that issues nothing leaves nothing behind."""
        from filelock import FileLock, Timeout

        new = [path for path in (self.instructor, self.root, *self.root.parents) if not path.exists()]
        lock = FileLock(self.instructor / ".lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise GraderError(say("course.busy", path=self.root)) from None
        except OSError as error:
            raise GraderError(say("input.cannot_write", path=self.root, cause=error.strerror)) from None
        try:
            yield
        finally:
            lock.release()
            if new and not self.manifest.exists():
                with suppress(OSError):
                    Path(lock.lock_file).unlink(missing_ok=True)
                    for path in new:
                        path.rmdir()
