"""An assignment's folder: where everything lies, and all reading and writing of its records."""

import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from grader import __version__
from grader.core import files, limits
from grader.core.errors import GraderError, TooLarge, Unreadable, about
from grader.core.messages import say
from grader.core.models import validate
from grader.course import migration
from grader.course.assignment.plan import Plan
from grader.course.handin.log import Log, Stored
from grader.course.handin.pages import PAGE_SUFFIX, Page, Scanned
from grader.course.handin.submissions import Submission, from_page, read_submission
from grader.course.handin.uploads import Upload
from grader.course.issuing.boxes import boxes_of
from grader.course.manifest import BoxMap, Manifest, Sheet
from grader.course.record import FORMAT, Record, readable_json
from grader.course.results import gradebook
from grader.course.results.exported import ExportedGrades
from grader.course.results.overrides import as_bytes, blank_table
from grader.course.results.records import Grade, Grades, Results
from grader.tabular.tables import Table, read_table

_RECORD_BYTES = 2**30
STORED_NAME = re.compile(r"[0-9a-f]{16}(\.\w+)?")
_FORMAT_1 = re.compile(rb'\s*\{\s*"format":\s*1\b')
_thread_locks: dict[Path, AbstractContextManager[object]] = {}
_held: set[Path] = set()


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
    def pictures(self) -> Path:
        """Of the scanned pages."""
        return self.instructor / "pages"

    @property
    def log(self) -> Path:
        return self.submissions / "log.json"

    @property
    def exported(self) -> Path:
        return self.instructor / "exported.json"

    @property
    def keys_book(self) -> Path:
        return self.instructor / "keys.pdf"

    @property
    def answers_book(self) -> Path:
        return self.instructor / "answers.pdf"

    @property
    def print_book(self) -> Path:
        return self.instructor / "print.pdf"

    @property
    def students(self) -> Path:
        return self.root / "students"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def exports(self) -> Path:
        return self.root / "exports"

    @property
    def own(self) -> list[Path]:
        """The folders that grader itself fills."""
        return [self.students, self.instructor, self.results, self.exports]

    def student(self, sheet: Sheet) -> Path:
        return self.students / sheet.folder

    def key(self, sheet: Sheet, extension: str) -> Path:
        return self.instructor / "keys" / f"{sheet.folder}.{extension}"

    def feedback(self, sheet: Sheet, extension: str) -> Path:
        return self.results / "feedback" / f"{sheet.folder}.{extension}"

    # The manifest

    def find_manifest(self) -> Manifest | None:
        """None if nothing has been issued here. Sheets without their manifest are refused: it cannot be made again."""
        if self.manifest.is_file():
            with _reading(self.manifest) as data:
                is_old = data["format"] == 1
                return migration.manifest_from_1(data, self.boxes) if is_old else validate(Manifest, data)
        issued = (
            "students/*/answers.*",
            "instructor/keys/*",
            "instructor/submissions/log.json",
            "results/results.json",
        )
        if any(next(self.root.glob(pattern), None) for pattern in issued):
            raise GraderError(say("course.manifest_lost", path=self.manifest))
        return None

    def manifest_bytes(self) -> bytes:
        return self.manifest.read_bytes() if self.manifest.is_file() else b""

    def load_manifest(self) -> Manifest:
        if manifest := self.find_manifest():
            return manifest
        raise GraderError(say("course.no_manifest", path=self.root))

    def is_ours_already(self, manifest: Manifest) -> bool:
        """Whether the stored manifest, which this is, was written by this release."""
        return manifest.program == __version__ and not _FORMAT_1.match(self.manifest_bytes())

    def save_manifest(self, manifest: Manifest) -> None:
        self._save(manifest.model_copy(update={"program": __version__}), self.manifest)

    def boxes(self, sheet: Sheet) -> BoxMap | None:
        worksheet = self.student(sheet) / "worksheet.pdf"
        return boxes_of(worksheet.read_bytes()) if worksheet.is_file() else None

    # Submissions

    def load_log(self) -> Log:
        if self.log.exists():
            with _reading(self.log) as data:
                return migration.log_from_1(data) if data["format"] == 1 else validate(Log, data)
        if any(STORED_NAME.fullmatch(path.name) for path in self._submitted()):
            raise GraderError(say("course.log_lost", path=self.log))
        return Log()

    def save_log(self, log: Log) -> None:
        if self.log.exists() or log != Log():
            self._save(log, self.log)

    def dropped_in(self) -> list[Path]:
        """Files that the instructor put straight into the submissions folder."""
        return [path for path in self._submitted() if path != self.log and not STORED_NAME.fullmatch(path.name)]

    def _submitted(self) -> list[Path]:
        names = sorted(os.listdir(self.submissions)) if self.submissions.is_dir() else []  # noqa: PTH208
        return [self.submissions / name for name in names if not name.startswith(".")]

    def store(self, upload: Upload) -> Stored:
        """Under a name made from its content, so nothing is ever replaced by something else."""
        try:
            data = upload.read()
        except Unreadable as error:
            refusal = "too_large" if isinstance(error, TooLarge) else "damaged"
            return Stored.model_validate({"origin": upload.name, "refusal": refusal, "dated": upload.dated})
        extension = re.search(r"\.[a-z0-9]{1,5}$", upload.name.lower())
        return Stored(origin=upload.name, file=self._keep(data, extension[0] if extension else ""), dated=upload.dated)

    def store_page(self, page: Page, picture: bytes) -> str:
        files.write(self.pictures / page.picture, picture)
        return self._keep(page.model_dump_json(exclude_defaults=True).encode(), PAGE_SUFFIX)

    def _keep(self, data: bytes, extension: str) -> str:
        if not self.log.exists():  # so that a file without a log always means that the log was lost
            self._save(Log(), self.log)
        path = self.submissions / (files.digest(data)[:16] + extension)
        if not path.is_file() or path.stat().st_size != len(data):
            files.write(path, data)
        return path.name

    def load_page(self, file: str) -> Scanned:
        try:
            page = Page.model_validate_json(files.read_bytes(self.submissions / file))
        except ValidationError:
            raise Unreadable(say("course.record_damaged")) from None
        return Scanned(file, page, self.pictures / Path(page.picture).name)

    def read(self, stored: Stored) -> Submission:
        if stored.refusal == "too_large":
            return Submission(trouble=files.too_large(limits.FILE_BYTES).message)
        if stored.file is None:
            return Submission(trouble=say("course.zip_broken"))
        try:
            if stored.file.endswith(PAGE_SUFFIX):
                return from_page(self.load_page(stored.file))
            return read_submission(files.read_bytes(self.submissions / stored.file))
        except Unreadable as error:
            return Submission(trouble=error.message)

    def stamps(self) -> dict[str, tuple[int, int]]:
        """The size and time of each stored file, which change if someone edits it."""
        entries = os.scandir(self.submissions) if self.submissions.is_dir() else ()
        stats = {entry.name: entry.stat() for entry in entries if STORED_NAME.fullmatch(entry.name)}
        return {name: (stats[name].st_size, stats[name].st_mtime_ns) for name in sorted(stats)}

    # Decisions

    def overrides_bytes(self) -> bytes:
        return self.overrides.read_bytes() if self.overrides.is_file() else b""

    def load_overrides(self, plan: Plan) -> Table:
        if not self.overrides.exists() or not files.read_bytes(self.overrides).strip(b"\xef\xbb\xbf \r\n"):
            return blank_table(plan)
        return read_table(self.overrides)

    def save_overrides(self, table: Table) -> None:
        files.write(self.overrides, as_bytes(table), durable=True)

    def create_overrides(self, plan: Plan) -> None:
        if not self.overrides.exists():
            self.save_overrides(blank_table(plan))

    # Results

    def digest(self) -> str:
        """Changes when the manifest, the log or a stored file does."""
        records = [path.read_bytes() if path.is_file() else b"" for path in (self.log, self.manifest)]
        return files.digest(b"\0".join([*records, repr(self.stamps()).encode()]))

    def load_results(self) -> Results | None:
        """None if they cannot be read: they can always be worked out again."""
        with suppress(OSError, ValidationError):
            return Results.model_validate_json((self.results / "results.json").read_bytes())
        return None

    def last_grades(self) -> list[Grade]:
        with suppress(OSError, ValidationError):
            return Grades.model_validate_json((self.results / "results.json").read_bytes()).students
        return []

    def save_results(self, plan: Plan, results: Results, report: str) -> None:
        """results.json comes last: if the gradebook is locked, the next run still knows which grades changed."""
        rows = gradebook.gradebook_rows(plan, results.students)
        files.write(self.results / "gradebook.csv", gradebook.as_csv(plan, rows))
        files.write(self.results / "gradebook.xlsx", gradebook.as_workbook(rows))
        files.write(self.results / "report.html", report)
        files.write(self.results / "results.json", readable_json(results.model_dump(mode="json")))

    def save_feedback(self, sheet: Sheet, html: str | None) -> None:
        """Feedback that no longer holds must not be handed out, so its PDF goes too."""
        page, data = self.feedback(sheet, "html"), html.encode("utf-8", "replace") if html else None
        if data == (page.read_bytes() if page.exists() else None):
            return
        files.remove(self.feedback(sheet, "pdf"))
        if data:
            files.write(page, data)
        else:
            files.remove(page)

    def load_exported(self) -> ExportedGrades:
        if not self.exported.exists():
            return ExportedGrades()
        with _reading(self.exported) as data:
            return validate(ExportedGrades, data)

    def save_exported(self, grades: ExportedGrades) -> None:
        self._save(grades, self.exported)

    # Documents

    def remove_books(self) -> None:
        files.remove(self.keys_book)
        files.remove(self.answers_book)
        files.remove(self.print_book)

    def remove_documents(self, sheet: Sheet) -> None:
        """Those that grader wrote, and none of the instructor's own."""
        home = self.student(sheet)
        names = ["worksheet.pdf", "worksheet.html", "answers.html", "answers.json"]
        keys = [self.key(sheet, extension) for extension in ("pdf", "html", "json")]
        for path in (*(home / name for name in names), *self.data_files(sheet), *keys):
            files.remove(path)
        with suppress(OSError):
            home.rmdir()

    def data_files(self, sheet: Sheet) -> list[Path]:
        return [path for name in sheet.problems for path in self.student(sheet).glob(f"{name}.*")]

    def _save(self, record: Record, path: Path) -> None:
        data = readable_json(record.model_dump(mode="json", exclude_none=True)).encode("utf-8", "replace")
        old = path.read_bytes() if path.exists() else b""
        if _FORMAT_1.match(old):
            files.write(self.instructor / "format-1" / path.name, old, durable=True)
        if data != old:
            files.write(path, data, durable=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """This program's other threads wait their turn, and other programs are refused."""
        root = self.root.resolve()
        with _thread_locks.setdefault(root, threading.RLock()), ExitStack() as stack:
            if root not in _held:
                stack.enter_context(self._file_lock())
                _held.add(root)
                stack.callback(_held.remove, root)
            yield

    @contextmanager
    def _file_lock(self) -> Iterator[None]:
        """A run that issues nothing leaves nothing behind."""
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


@contextmanager
def _reading(path: Path) -> Iterator[dict[str, Any]]:
    """A record's JSON. Whatever does not fit its format, here or in a migration, is damage."""
    with about(path):
        try:
            data = json.loads(files.read_bytes(path, _RECORD_BYTES))
            if data["format"] > FORMAT:
                raise Unreadable(say("course.record_newer", found=data["format"], known=FORMAT))
            yield data
        except Unreadable:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Unreadable(say("course.record_damaged")) from None
