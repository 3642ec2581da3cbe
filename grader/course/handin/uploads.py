"""Gathering submitted files from paths, folders and the platforms' download archives."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

from grader.core import files, limits
from grader.core.errors import Unreadable, about
from grader.core.messages import say
from grader.course.handin.uploaders import is_moodles, is_receipt

_NOT_MOODLES = "(?![^/]*_assignsubmission_)"  # a group's name may start with a dot
_CLUTTER = re.compile(rf"(^|/)(__MACOSX/|\.(?!\.?/){_NOT_MOODLES}|\._|~\$|Thumbs\.db$|desktop\.ini$)")
_TYPED_ANSWERS = re.compile(rb"(?is)\{.{0,2000}(sheet|answers)(&#?\w+;|[^\w.<]){0,8}:")
_UTF8_NAMES = 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, OSError, ValueError)
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # others cannot be read in bounded steps
_FIRST_REAL_YEAR = 2000  # an entry without a time is dated 1980
_WRITING_SECONDS = 2
_LONGEST_NAME = 1000


@dataclass(frozen=True)
class Upload:
    name: str  # its path within the import, never used as a path of ours
    read: Callable[[], bytes]  # raises Unreadable, also if it is larger than a file of answers can be
    opening: Callable[[], AbstractContextManager[IO[bytes]]]  # for a scan, which may be; raises Unreadable
    size: int
    dated: datetime | None = None
    path: Path | None = None  # if it is a file of its own

    def head(self) -> bytes:
        """Nothing of a pipe, which can be read only once."""
        with suppress(Unreadable), self.opening() if self.size else io.BytesIO() as file:
            return file.read(1024)
        return b""


@dataclass(frozen=True)
class Delivery:
    """The files of one archive, or all the loose ones."""

    archive: str | None
    uploads: list[Upload]
    alone: bool = False


def gather(
    paths: Sequence[Path], stack: ExitStack, names_uploader: Callable[[str], bool], own: Sequence[Path] = ()
) -> list[Delivery]:
    """Every file to import. Limits are checked here, before anything is stored; `stack` keeps archives open.

    A zip is the class's archive unless its own name `names_uploader`. The `own` folders are passed over when a folder
    that holds them is imported: keys are not submissions.
    """
    archives, loose, count = [], [], 0
    for path in paths:
        with about(path):
            if not path.exists():
                raise Unreadable(say("input.no_file"))
            for file in _files_in(path, own) if path.is_dir() else [path]:
                name = _name_within(path, file)
                is_zip = file.suffix.lower() == ".zip" and (file == path or zipfile.is_zipfile(file))
                if is_zip and not names_uploader(name):
                    archives.append(Delivery(_legible(file.name), list(_entries(_open(file, stack), ""))))
                    count += len(archives[-1].uploads)
                else:
                    loose.append(_loose(file, name))
                    count += 1
                _check_count(count)
    alone = len(paths) == 1 and paths[0].is_file()
    return [each for each in (*archives, Delivery(None, loose, alone)) if each.uploads]


def _loose(file: Path, name: str) -> Upload:
    read, opening = partial(files.read_bytes, file), partial(files.reading, file)
    return Upload(name, read, opening, file.stat().st_size, _unpacked_time(file, name), file)


def _name_within(path: Path, file: Path) -> str:
    """With the folder that was named, or that the file is in; or from Moodle's folder, if that is further out."""
    parts = file.absolute().parts[1:]
    start = max(len(parts) - 1 - max(len(file.relative_to(path).parts), 1), 0)
    start = next((n for n in range(start) if is_moodles(parts[n])), start)
    return _legible("/".join(parts[start:]))


def _legible(name: str) -> str:
    """A long name loses its middle: the uploader is at its start, and the extension at its end."""
    name = name.encode("utf-8", "replace").decode()
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 100] + name[-100:]


def _unpacked_time(file: Path, name: str) -> datetime | None:
    """Unpacking Moodle's archive mostly keeps its times, which are then older than the files. No other's counts."""
    if not is_moodles(name):
        return None
    stat = file.stat()
    was_kept = abs(stat.st_ctime - stat.st_mtime) > _WRITING_SECONDS
    return datetime.fromtimestamp(int(stat.st_mtime)) if was_kept else None


def _files_in(folder: Path, own: Sequence[Path]) -> list[Path]:
    root = folder.resolve()
    skipped = [folder / each.resolve().relative_to(root) for each in own if each.resolve().is_relative_to(root)]
    inside = (each for each in folder.rglob("*") if not any(map(each.is_relative_to, skipped)))
    return sorted(
        each for each in inside if each.is_file() and not _CLUTTER.search(each.relative_to(folder).as_posix())
    )


def _check_count(count: int) -> None:
    if count > limits.ARCHIVE_ENTRIES:
        raise Unreadable(say("input.too_many", found=say("course.files", count=count), limit=limits.ARCHIVE_ENTRIES))


def _open(path: Path, stack: ExitStack) -> zipfile.ZipFile:
    try:
        archive = stack.enter_context(zipfile.ZipFile(path))
    except _ZIP_ERRORS:
        raise Unreadable(say("course.zip_broken")) from None
    _check_count(len(archive.infolist()))
    unpacked = sum(entry.file_size for entry in archive.infolist())
    packed = path.stat().st_size  # photos hardly pack, and a class's may come to more than the limit
    if unpacked > min(limits.ARCHIVE_BYTES + packed, max(limits.ARCHIVE_GROWTH * packed, 10 * limits.FILE_BYTES)):
        limit = limits.ARCHIVE_BYTES // limits.MEGABYTE
        raise Unreadable(
            say("course.zip_too_large", found=unpacked // limits.MEGABYTE, limit=limit, times=limits.ARCHIVE_GROWTH)
        )
    return archive


def _entries(archive: zipfile.ZipFile, prefix: str) -> Iterator[Upload]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & _UTF8_NAMES:  # many tools write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith("/") and not _CLUTTER.search(name):
            read, opening = partial(_read_entry, archive, entry), partial(_opening, archive, entry)
            yield Upload(_legible(prefix + name), read, opening, entry.file_size, _entry_time(entry))


def _entry_time(entry: zipfile.ZipInfo) -> datetime | None:
    try:
        return datetime(*entry.date_time) if entry.date_time[0] >= _FIRST_REAL_YEAR else None
    except ValueError:
        return None


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.file_size > limits.FILE_BYTES:
        raise files.too_large(limits.FILE_BYTES)
    with _opening(archive, entry) as file:
        return file.read(limits.FILE_BYTES)


@contextmanager
def _opening(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    if entry.compress_type not in _BOUNDED_METHODS:
        raise Unreadable(say("course.zip_broken"))
    try:
        with archive.open(entry) as file:
            yield file
    except _ZIP_ERRORS:
        raise Unreadable(say("course.zip_broken")) from None


def opened(upload: Upload) -> list[Upload]:
    """The files in a student's own small zip; nothing for Blackboard's receipt, unless the answers were typed in it."""
    if is_receipt(upload.name):
        with suppress(Unreadable):
            return [upload] if _TYPED_ANSWERS.search(upload.read()[:20_000]) else []
    if upload.name.lower().endswith(".zip"):
        with suppress(*_ZIP_ERRORS):
            archive = zipfile.ZipFile(io.BytesIO(upload.read()))
            entries = archive.infolist()
            if len(entries) <= limits.STUDENT_ZIP_ENTRIES and sum(e.file_size for e in entries) <= limits.FILE_BYTES:
                # The times inside are the student's own, so each file takes the zip's.
                inside = [replace(each, dated=upload.dated) for each in _entries(archive, f"{upload.name}/")]
                return inside or [upload]
    return [upload]
