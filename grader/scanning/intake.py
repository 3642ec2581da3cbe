"""Turning the scans and photos of an import into stored pages. This module needs none of the extra's libraries."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from grader.core import files, limits
from grader.core.errors import GraderError, Unreadable, about
from grader.core.messages import Message, say
from grader.core.parallel import Workers
from grader.course.folder import Folder
from grader.course.handin.log import Stored, StoredPage
from grader.course.handin.submissions import is_a_picture, read_submission
from grader.course.handin.uploads import Upload
from grader.scanning import model

if TYPE_CHECKING:
    from grader.scanning.pages import Bench, Seen

_LIBRARIES = ("cv2", "huggingface_hub", "onnxruntime", "pillow_heif", "pypdfium2", "yaml")
_BATCH_BYTES, _BATCH_PAGES = 1024 * limits.MEGABYTE, 600  # at a time on disk, and in memory


def is_installed() -> bool:
    return all(map(find_spec, _LIBRARIES))


def is_ready() -> bool:
    """Whether pages could be read now."""
    with suppress(GraderError):
        return is_installed() and model.weights().is_file()
    return False


@dataclass(frozen=True)
class _Source:
    upload: Upload
    path: Path
    digest: str


@dataclass(frozen=True)
class _Piece:
    """Some of a file's pages."""

    source: _Source
    indexes: range
    is_whole: bool


@dataclass
class Scanner:
    """One import's pictures. `known` has the pages of every file that was read before, and gains this import's."""

    folder: Folder
    workers: Workers
    known: dict[str, list[StoredPage]]
    read: int = 0  # pictures
    empty: int = 0
    troubles: list[Message] = field(default_factory=list)

    def pages_of(self, uploads: Sequence[Upload]) -> dict[Upload, list[Stored]]:
        """A file that is not among these has no page of a worksheet, and is to be stored as it is."""
        found: dict[Upload, list[Stored]] = {}
        for batch in _batches([upload for upload in uploads if is_a_picture(upload.head())]):
            with tempfile.TemporaryDirectory(prefix="grader-scans-") as scratch:
                sources = list(filter(None, (_fetched(each, Path(scratch, str(n))) for n, each in enumerate(batch))))
                self._read({source.digest: source for source in sources if source.digest not in self.known})
            found |= {source.upload: self._as_stored(source) for source in sources}
        return found

    def _as_stored(self, source: _Source) -> list[Stored]:
        upload, pages = source.upload, self.known.get(source.digest, [])
        is_alone = [page.position for page in pages] == [1]
        names = (upload.name if is_alone else f"{upload.name}#{page.position}" for page in pages)
        return [Stored(origin=name, file=page.file, dated=upload.dated) for name, page in zip(names, pages)]

    def _read(self, new: dict[str, _Source]) -> None:
        sources = list(new.values())
        typed = self.workers.map(say("workflows.reading"), _has_typed_answers, [source.path for source in sources])
        self.known |= {source.digest: [] for source, is_typed in zip(sources, typed) if is_typed}
        sources = [source for source, is_typed in zip(sources, typed) if not is_typed]
        if sources and not is_installed():
            self.troubles.append(say("paper.needs_extra"))
        elif sources:
            self._scan(sources)

    def _scan(self, sources: list[_Source]) -> None:
        from grader.scanning import pages

        pieces = [piece for source in sources for piece in self._pieces(source)]
        total, done = sum(len(piece.indexes) for piece in pieces), 0
        if self.read + total > limits.SCAN_PAGES:
            raise GraderError(say("paper.too_many_pages", count=self.read + total, limit=limits.SCAN_PAGES))
        try:
            bench = pages.Bench(self.folder, files.digest(self.folder.manifest_bytes()), model.weights())
        except GraderError as error:
            self.troubles.append(error.message)
            return
        for group in _groups(pieces):
            places = [(piece.source.path, index) for piece in group for index in piece.indexes]
            workers = replace(self.workers, progress=partial(self._advance, done, total), may_fork=False)
            results = iter(workers.map(say("paper.reading"), partial(_pages_at, bench), places))
            for piece in group:
                self._keep(piece, [next(results) for _ in piece.indexes])
            done += len(places)

    def _advance(self, before: int, total: int, task: Message, done: int, _: int) -> None:
        if self.workers.progress:
            self.workers.progress(task, before + done, total)

    def _pieces(self, source: _Source) -> list[_Piece]:
        """None of a damaged file, which is then stored as it is and held."""
        from grader.scanning.sources import page_count

        try:
            count = page_count(source.path)
        except Unreadable:
            return []
        starts = range(0, count, _BATCH_PAGES)
        return [_Piece(source, range(start, min(start + _BATCH_PAGES, count)), len(starts) == 1) for start in starts]

    def _keep(self, piece: _Piece, results: Sequence["list[Seen] | Message"]) -> None:
        seen = [(n, each) for n, found in zip(piece.indexes, results) if isinstance(found, list) for each in found]
        kept = self.known.setdefault(piece.source.digest, [])
        for index, result in zip(piece.indexes, results):
            if isinstance(result, Message):
                place = piece.source.upload.name + f"#{index + 1}" * (len(results) > 1)
                self.troubles.append(say("input.at", place=place, what=result))
        is_ours = any(each.page.sheet for _, each in seen) or not piece.is_whole
        was_used = any(each.is_photographed or each.page.is_written_on for _, each in seen)
        if is_ours and was_used:
            kept += [
                StoredPage(position=n + 1, file=self.folder.store_page(each.page, each.picture)) for n, each in seen
            ]
            self.read, self.empty = self.read + len(results), self.empty + results.count([])


def _batches(uploads: Sequence[Upload]) -> Iterator[list[Upload]]:
    batch: list[Upload] = []
    size = 0
    for upload in uploads:
        if batch and size + upload.size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(upload)
        size += upload.size
    if batch:
        yield batch


def _groups(pieces: Sequence[_Piece]) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    for piece in pieces:
        group.append(piece)
        if sum(len(each.indexes) for each in group) >= _BATCH_PAGES:
            yield group
            group = []
    if group:
        yield group


def _fetched(upload: Upload, spare: Path) -> _Source | None:
    """As a file that other processes can open. None if it is damaged in its archive."""
    if upload.size > limits.SCAN_BYTES:
        with about(upload.name):
            raise files.too_large(limits.SCAN_BYTES)
    try:
        if upload.path is None:
            with upload.opening() as packed, spare.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        path, digest = upload.path or spare, hashlib.sha256()
        with path.open("rb") as file:
            for chunk in iter(partial(file.read, limits.MEGABYTE), b""):
                digest.update(chunk)
    except Unreadable:
        return None
    return _Source(upload, path, digest.hexdigest()[:16])


def _has_typed_answers(path: Path) -> bool:
    return path.stat().st_size <= limits.FILE_BYTES and bool(read_submission(path.read_bytes()).answers)


def _pages_at(bench: "Bench", place: tuple[Path, int]) -> "list[Seen] | Message":
    from grader.scanning.pages import pages_in

    try:
        return pages_in(bench, *place)
    except Unreadable as error:
        return error.message
