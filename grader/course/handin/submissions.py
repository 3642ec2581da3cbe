"""Reading one submitted file: JSON, a filled worksheet, or a platform's online text. Otherwise, saying what it is."""

import html
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import Any

from grader.answers.base import entry, is_blank
from grader.core import files, limits, typed_json
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Message, say
from grader.core.paths import field_path, nest
from grader.core.times import in_zone, parse_time
from grader.course.handin.pages import Scan, Scanned
from grader.course.issuing.codes import tidy_code

IDENTITY = ("sheet", "student", "name")
_DEEPEST_FIELD = 7
_MOST_STRAY_BRACES = 5
_TAG = re.compile(r"(?i)<(?:p|div|br|pre|span)\b[^<>]{0,500}>")
_OPENING = re.compile(r"""(?i)\{\s*["“'‘]?(?:sheet|student|name|help|answers)["”'’]?\s*:""")
_MEMBER = re.compile(r"""["”'’]\s*:\s*[\[{"“'0-9]|\w ?: ?[\[{]""")
_PHOTOS = re.compile(rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|....ftyp|II\*\x00|MM\x00\*|BM....\x00\x00", re.DOTALL)
_DOCUMENTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"Rar!", b"7z\xbc\xaf")


@dataclass(frozen=True)
class Submission:
    sheet: str = ""
    student: str = ""
    name: str = ""
    answers: dict[str, Any] = field(default_factory=dict)
    trouble: Message | None = None  # why it cannot be marked
    saved: datetime | None = None  # when the answer page wrote it, by the student's clock
    broken: bool = False  # it was meant as a file of answers, unlike a photo or a greeting
    is_drawn_on: bool = False  # a PDF with ink or text outside its fields
    page: Scanned | None = None  # if it is one scanned page
    scan: Scan | None = None  # if it is a sheet's pages; `answers` then only says which boxes have ink


def is_a_picture(head: bytes) -> bool:
    """Or a PDF, which may be made of pictures."""
    return b"%PDF-" in head or bool(_PHOTOS.match(head))


def from_page(scanned: Scanned) -> Submission:
    page = scanned.page
    trouble = say("paper.foreign", code=page.sheet) if page.sheet else say("paper.no_code")
    return Submission(page.sheet, trouble=None if page.box_map else trouble, page=scanned)


def read_submission(data: bytes) -> Submission:
    if b"%PDF-" in data[:1024]:
        return _from_fields(data)
    if _PHOTOS.match(data):
        return Submission(trouble=say("course.is_photo"))
    if data.startswith(_DOCUMENTS):
        return Submission(trouble=say("course.is_document"))
    if len(data) > limits.ANSWER_BYTES:
        return Submission(trouble=files.too_large(limits.ANSWER_BYTES).message)
    text = ""
    try:
        text = files.decode(data)
        return _from_object(parse_answer_text(text), say("course.is_blank_template"))
    except Unreadable as error:
        return _salvaged(text, error.message)


def parse_answer_text(text: str) -> Any:
    """The JSON in a text, which may be a platform's HTML or have a title or a greeting around it."""
    start = text.lstrip()[:1]
    if start == "<" or (start != "{" and _TAG.search(text)):
        if "data-sheet=" in text:
            raise Unreadable(say("course.is_answer_page"))
        text = re.sub(r"(?i)<(br|/p|/div|/li)\b[^<>]*>", "\n", re.sub(r"(?is)^.*</head>", "", text))
        text = html.unescape(re.sub(r"<[^<>]*>", "", text))
    if not text.strip():
        raise Unreadable(say("course.empty_file"))
    if "{" not in text:
        raise Unreadable(say("course.no_answers"))
    try:
        return typed_json.loads(text)
    except Unreadable as error:
        troubles = []
        for piece in _objects_within(text):
            try:
                return typed_json.loads(piece)
            except Unreadable as trouble:
                troubles.append(trouble)
        raise (troubles or [error])[0] from None


def _objects_within(text: str) -> Iterator[str]:
    """What may be the whole object, on its own lines. What is left around it must be no part of the answers."""
    opening = _OPENING.search(text)
    start, end = opening.start() if opening else text.find("{"), len(text)
    for _ in range(_MOST_STRAY_BRACES if opening else 1):
        end = text.rfind("}", start, end)
        has_remains = _MEMBER.search(text, end) if opening else re.search(r'["\[\]]', text[:start] + text[end:])
        if end < 0 or has_remains:
            return
        yield "\n" * text.count("\n", 0, start) + text[start : end + 1]


def _from_object(data: object, if_blank: Message) -> Submission:
    if not isinstance(data, dict):
        raise Unreadable(say("course.no_answers"))
    values = {key: entry(data, key) for key in (*IDENTITY, "answers")}
    for value in values.values():
        if isinstance(value, typed_json.Repeated):
            raise value.error()
    sheet, student, name = ("" if values[key] is None else excerpt(values[key], limits.NAME_LENGTH) for key in IDENTITY)
    answers = values["answers"]
    if not any(key.strip().lower() == "answers" for key in data):  # the exercises stand at the top level
        answers = {key: value for key, value in data.items() if key.strip().lower() not in (*IDENTITY, "help", "saved")}
    if is_blank(answers) or not isinstance(answers, dict):
        return Submission(
            tidy_code(sheet), student, name, trouble=if_blank if is_blank(answers) else say("course.no_answers")
        )
    return Submission(tidy_code(sheet), student, name, answers, saved=_saved(entry(data, "saved")))


def _saved(raw: object) -> datetime | None:
    with suppress(Unreadable):
        return in_zone(parse_time(raw), timezone.utc) if raw else None
    return None


def _salvaged(text: str, trouble: Message) -> Submission:
    """Whose a broken file is can mostly still be read."""

    def value(key: str) -> str:
        match = re.search(rf'(?i){key}["”]?\s*[:=]\s*["“]([^"”\n]{{1,200}})', text)
        return match[1] if match else ""

    broken = "{" in text and "data-sheet=" not in text and bool(re.search("(?i)sheet|answers", text))
    code, saved = tidy_code(value("sheet")), _saved(value("saved"))
    return Submission(code, value("student"), trouble=trouble, saved=saved, broken=broken)


def _from_fields(data: bytes) -> Submission:
    import pikepdf

    try:
        with pikepdf.open(io.BytesIO(data)) as pdf:
            values = _field_values(pdf)
            drawn_on = any(
                note.get("/Subtype") not in ("/Widget", "/Link")
                for page in pdf.pages[:50]
                for note in page.obj.get("/Annots", [])
            )
    except Unreadable:
        raise
    except (pikepdf.PdfError, pikepdf.PasswordError, AttributeError, TypeError, ValueError, RuntimeError, MemoryError):
        return Submission(trouble=say("course.is_damaged_pdf"))
    paths = {field_path(name)[:_DEEPEST_FIELD]: value for name, value in values.items()}
    answers = nest((path[1:], value) for path, value in paths.items() if path[0] == "answers" and len(path) > 2)
    if not answers:
        return Submission(trouble=say("course.is_flat_pdf"))
    found = {key: values.get(key) for key in IDENTITY} | {"answers": {str(key): each for key, each in answers.items()}}
    if_blank = say("course.is_annotated_pdf" if drawn_on else "course.is_unfilled_pdf")
    return replace(_from_object(found, if_blank), is_drawn_on=drawn_on)


def _field_values(pdf: Any) -> dict[str, str]:
    """Some viewers update only the widget on the page, and others only the form's field."""
    widgets = [note for page in pdf.pages[:500] for note in page.obj.get("/Annots", [])]
    seen: dict[str, str] = {}
    fields = pdf.Root.get("/AcroForm", {}).get("/Fields", [])
    if (count := max(len(widgets), len(fields))) > limits.PDF_FIELDS:
        raise Unreadable(say("input.too_many", found=say("course.fields", count=count), limit=limits.PDF_FIELDS))
    for node in [*widgets, *fields]:
        name = node.get("/T") or node.get("/Parent", {}).get("/T")
        if name is not None and not seen.get(str(name)):
            seen[str(name)] = str(node.get("/V", ""))[: limits.ANSWER_BYTES]
    return seen
