"""Gathering submitted files from paths, folders and the platforms' download archives."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from grader.core import files, limits
from grader.core.errors import Unreadable, about
from grader.core.messages import say

_MOODLE = re.compile(r"(?:^|/)(?P<name>[^/]*)_(?P<key>[0-9]+)_assign(?:submission|feedback)_")
_BLACKBOARD = re.compile(r"(?P<key>[^/]+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?P<rest>[_.][^/]*)")
_CANVAS = re.compile(r"(?P<name>[^\W\d]\w*?)_(?:(?:LATE|late)_)?(?P<key>[0-9]+)_(?:[0-9]+_[^/]+|(?:text|link)\.html)")
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.(?!\.?/)|~\$|Thumbs\.db$|desktop\.ini$)")
_UTF8_NAMES = 0x800
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, OSError, ValueError)


@dataclass(frozen=True)
class Uploader:
    """Who a platform says that a file came from."""

    platform: Literal["moodle", "canvas", "blackboard"]
    key: str  # the participant number, the Canvas id, or the assignment's title and the username
    name: str = ""
    time: str = ""


@dataclass(frozen=True)
class Upload:
    name: str  # its path within the import, never used as a path of ours
    read: Callable[[], bytes]  # raises Unreadable


def uploader_of(name: str) -> Uploader | None:
    if match := _MOODLE.search(name):
        return Uploader("moodle", match["key"], match["name"])
    for part in reversed(name.split("/")):
        if match := _BLACKBOARD.fullmatch(part):
            return Uploader("blackboard", match["key"], time=match["time"])
        if (match := _CANVAS.fullmatch(part)) and match["name"].removeprefix("LATE_") != "anon":
            return Uploader("canvas", match["key"], match["name"])
    return None


def gather(paths: Sequence[Path], stack: ExitStack, own: Sequence[Path] = ()) -> list[Upload]:
    """Every file to import. Limits are checked here, before anything is stored; `stack` keeps archives open.

    The `own` folders are passed over when a folder that holds them is imported: keys are not submissions.
    """
    found: list[Upload] = []
    for path in paths:
        with about(path):
            if not path.exists():
                raise Unreadable(say("input.no_file"))
            for file in _files_in(path, own) if path.is_dir() else [path]:
                name = "/".join(file.absolute().parts[-2 - len(file.relative_to(path).parts[1:]) :])
                if file.suffix.lower() == ".zip" and _is_download(file, name, named=file == path):
                    found += _entries(_open(file, stack), "")
                else:
                    found.append(Upload(name, partial(files.read_bytes, file)))
                _check_count(len(found))
    return found


def _files_in(folder: Path, own: Sequence[Path]) -> list[Path]:
    root = folder.resolve()
    skipped = [folder / each.resolve().relative_to(root) for each in own if each.resolve().is_relative_to(root)]
    inside = (each for each in folder.rglob("*") if not any(map(each.is_relative_to, skipped)))
    return sorted(
        each for each in inside if each.is_file() and not _CLUTTER.search(each.relative_to(folder).as_posix())
    )


def _is_download(file: Path, name: str, *, named: bool) -> bool:
    """Whether a zip is the platform's archive of the class, rather than one student's upload."""
    if named or file.name.lower().startswith("gradebook_"):
        return not _MOODLE.search(name)
    return not uploader_of(name) and zipfile.is_zipfile(file)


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
    if unpacked > min(limits.ARCHIVE_BYTES, max(limits.ARCHIVE_GROWTH * path.stat().st_size, 10 * limits.FILE_BYTES)):
        limit = limits.ARCHIVE_BYTES // limits.MEGABYTE
        raise Unreadable(
            say("course.zip_too_large", found=unpacked // limits.MEGABYTE, limit=limit, times=limits.ARCHIVE_GROWTH)
        )
    return archive


def _entries(archive: zipfile.ZipFile, prefix: str) -> Iterator[Upload]:
    for entry in archive.infolist():
        name = entry.filename[-500:].replace("\\", "/")
        if not entry.flag_bits & _UTF8_NAMES:  # many tools write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith("/") and not _CLUTTER.search(name):
            yield Upload(prefix + name, partial(_read_entry, archive, entry))


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.file_size > limits.FILE_BYTES:
        raise files.too_large(limits.FILE_BYTES)
    try:
        if entry.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):  # others cannot be read in bounded steps
            raise NotImplementedError
        with archive.open(entry) as file:
            return file.read(limits.FILE_BYTES)
    except _ZIP_ERRORS:
        raise Unreadable(say("course.zip_broken")) from None


def opened(upload: Upload) -> list[Upload]:
    """The files in a student's own small zip; nothing for Blackboard's receipt, unless the answers were typed in it."""
    if (receipt := _BLACKBOARD.fullmatch(PurePosixPath(upload.name).name)) and receipt["rest"] == ".txt":
        with suppress(Unreadable):
            return [upload] if re.search(rb"\{.{0,2000}(sheet|answers)", upload.read()[:20_000], re.DOTALL) else []
    if upload.name.lower().endswith(".zip"):
        with suppress(*_ZIP_ERRORS):
            archive = zipfile.ZipFile(io.BytesIO(upload.read()))
            entries = archive.infolist()
            if len(entries) <= limits.STUDENT_ZIP_ENTRIES and sum(e.file_size for e in entries) <= limits.FILE_BYTES:
                return list(_entries(archive, f"{upload.name}/")) or [upload]
    return [upload]
