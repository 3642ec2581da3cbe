"""Reading users' files within limits, and writing ours whole or not at all."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from grader.core import limits
from grader.core.errors import GraderError, TooLarge, Unreadable
from grader.core.messages import say

_SAFE = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_@.+-]{0,58}[A-Za-z0-9])?")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9])(\..*)?", re.IGNORECASE)
_confines: ContextVar[tuple[Path, ...]] = ContextVar("confines", default=())


def confine_to(*folders: Path) -> None:
    """From now on, this thread or context reads no file of the user's outside these."""
    _confines.set(folders)


def too_large(limit: int) -> TooLarge:
    return TooLarge(say("input.too_large", limit=limit // limits.MEGABYTE))


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    if "\0" in str(path):
        raise Unreadable(say("input.no_file"))
    if _confines.get() and not any(map(Path(os.path.realpath(path)).is_relative_to, _confines.get())):
        raise Unreadable(say("desk.outside"))
    try:
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise Unreadable(say("input.no_file")) from None
    except OSError as error:
        raise Unreadable(say("input.cannot_read", cause=error.strerror)) from None


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    with reading(path) as file:
        size = os.fstat(file.fileno()).st_size  # none for a pipe
        data = file.read(min(size or limits.FILE_BYTES, limit) + 1) if size <= limit else None
    if data is None or len(data) > limit:
        raise too_large(limit)
    return data


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Among all encodings the library turns ñ into ń, and its guess at how noisy text looks prefers mojibake to
    # "(−1,5; 2)". With these three and a one-character sample, the first that decodes the whole file wins.
    match = from_bytes(data, steps=1, chunk_size=1, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise Unreadable(say("input.not_text"))
    return str(match)


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise GraderError(say("input.locked", path=path)) from None
    except OSError as error:
        raise GraderError(say("input.cannot_write", path=path, cause=error.strerror)) from None


def remove(path: Path) -> None:
    with _changing(path):
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` once it is complete. The next run reuses one left by a kill."""
    scratch = path.parent / f".{path.name}.partial"
    with _changing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        except BaseException:
            scratch.unlink(missing_ok=True)
            raise


def write(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """`durable` is for records that cannot be made again: they reach the disk before they replace the old ones."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def digest(data: str | bytes) -> str:
    return hashlib.sha256(data.encode("utf-8", "replace") if isinstance(data, str) else data).hexdigest()


def safe_name(text: str, taken: set[str]) -> str:
    """A file name for `text` that is legal everywhere and, ignoring case, new to `taken`, to which it is added."""
    name = text
    if not _SAFE.fullmatch(text) or _DEVICE.fullmatch(text) or text.lower() in taken:
        name = f"{re.sub(r'[^A-Za-z0-9@-]+', '_', text).strip('_-@')[:40] or 'id'}~{digest(text)[:8]}"
    taken.add(name.lower())
    return name
