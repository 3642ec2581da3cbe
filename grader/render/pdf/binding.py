"""Binding students' PDFs into one. What they have in common, fonts included, is stored once."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pikepdf
from pikepdf import Array, Dictionary, Name, OutlineItem, Pdf, String

from grader.core.errors import GraderError
from grader.core.messages import say
from grader.render.pdf.blank import LAYOUT_KEY


@dataclass(frozen=True)
class Book:
    title: str
    parts: Sequence[tuple[str, Path]]  # each with its bookmark
    duplex: bool = False  # each part starts on an odd page
    opening_only: bool = False  # of each part, only the pages before its second bookmark


def bind(plan: Book, file: BinaryIO) -> None:
    """Form fields are left behind."""
    with Pdf.new() as book:
        pages: list[Any] = []
        bookmarks = []
        shared: dict[str, list[Dictionary]] = {}

        def add(**entries: Any) -> None:
            pages.append(book.make_indirect(Dictionary(Type=Name.Page, Parent=book.Root.Pages, **entries)))

        for bookmark, path in plan.parts:
            source, first = _open(path), len(pages)
            kids = list(source.Root.Pages.Kids)
            if plan.opening_only:
                kids = kids[: _second_bookmark(source)]
            layout = str(source.Root.get(LAYOUT_KEY, ""))
            if not layout or not all(
                isinstance(page.get("/Contents"), Array) and len(page.Contents) == 2 for page in kids
            ):
                raise GraderError(say("documents.pdf_altered", path=path))
            if layout not in shared:
                shared[layout] = [_common(book, source, page) for page in kids]
            for page, common in zip(kids, shared[layout]):
                own = book.make_stream(page.Contents[1].read_raw_bytes(), Filter=Name.FlateDecode)
                add(MediaBox=common.MediaBox, Resources=common.Resources, Contents=Array([common.Contents, own]))
            source.close()
            if plan.duplex and len(pages) % 2:
                add(MediaBox=pages[-1].MediaBox, Resources=Dictionary())
            bookmarks.append(OutlineItem(bookmark, Array([pages[first], Name.Fit])))
        book.Root.Pages.Kids, book.Root.Pages.Count = Array(pages), len(pages)
        with book.open_outline() as outline:
            outline.root.extend(bookmarks)
        book.Root.PageMode = Name.UseOutlines
        book.docinfo.Title = String(plan.title)
        book.save(file, deterministic_id=True, fix_metadata_version=False, min_version="1.7")


def concatenate(first: bytes, second: bytes) -> bytes:
    data = io.BytesIO()
    with pikepdf.open(io.BytesIO(first)) as book, pikepdf.open(io.BytesIO(second)) as rest:
        book.pages.extend(rest.pages)
        book.save(data, deterministic_id=True)
    return data.getvalue()


def _second_bookmark(source: Pdf) -> int | None:
    """Its page, from 0."""
    with source.open_outline() as outline:
        places: list[Any] = [item.destination for item in outline.root[1:2]]
    return next((source.pages.index(pikepdf.Page(place[0])) for place in places), None)


def _open(path: Path) -> Pdf:
    try:
        return pikepdf.open(path, inherit_page_attributes=False)
    except pikepdf.PdfError:
        raise GraderError(say("documents.pdf_altered", path=path)) from None


def _common(book: Pdf, source: Pdf, page: Any) -> Any:
    common = Dictionary(
        MediaBox=page.MediaBox, Resources=source.make_indirect(page.Resources), Contents=page.Contents[0]
    )
    return book.copy_foreign(source.make_indirect(common))
