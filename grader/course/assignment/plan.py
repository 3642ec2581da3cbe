"""The assignment file, resolved into a `Plan`: every default filled in, and every file that it names read."""

import base64
import re
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli
from pydantic import BeforeValidator, Field

from grader.core import files, limits
from grader.core.errors import Unreadable, about, excerpt, speaking
from grader.core.languages import LANGUAGES, TEMPLATES, catalogue, in_language
from grader.core.messages import PLACEHOLDER, Voice, say
from grader.core.models import KnownLanguage, Model, Num, invalid, not_allowed, unknown_key, validate
from grader.core.numbers import rounded, total
from grader.core.times import in_zone, parse_time
from grader.course.assignment.datasets import load_problem, with_options
from grader.course.assignment.terms import OwnTerms, issued_terms, resolved_terms
from grader.exercises.registry import find_kind, kind_names
from grader.marking.marks import Policy

_RESERVED_IDS = ("student", "name", "status", "total", "max", "sheet")
_IMAGES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg"}
_NOT_SENTENCES = ("language", "terms")
_OWN_KEYS = ("id", "kind", "title", "marks", "void")

Short = Annotated[str, Field(max_length=limits.NAME_LENGTH)]
Moment = Annotated[datetime, BeforeValidator(lambda raw: in_zone(parse_time(raw), None))]


class Exercise(Model):
    id: Annotated[str, BeforeValidator(lambda raw: str(raw) if isinstance(raw, int) else raw)]
    kind: str
    title: Short | None = None
    marks: Num = Decimal(1)
    void: bool = False
    settings: dict[str, Any] | None = None  # of a drawn problem
    problem: dict[str, Any] | None = None  # the one given to everyone

    def heading(self, voice: Voice) -> str:
        return self.title or voice.say(f"{self.kind}.title")


class Options(Model):
    """The top-level keys of an assignment file."""

    title: Short = ""
    subtitle: Short | None = None
    language: KnownLanguage = "en"
    seed: int
    paper: Literal["a4", "letter"] = "a4"
    instructions: Annotated[str, Field(max_length=5000)] | None = None
    logo: str | None = None
    css: str | None = None
    wording: dict[str, Any] = Field(default_factory=dict)
    terms: OwnTerms = Field(default_factory=dict)
    hand_in: Literal["file", "paper"] = "file"
    groups: bool = False
    follow_through: bool = True
    penalty: Num = Decimal(0)
    scale_to: Num | None = None
    due: Moment | None = None
    late_penalty: Num = Decimal(0)  # the share of the earned mark that each started day costs
    attempts: Literal["last", "best"] = "last"


class _File(Options):
    exercise: Annotated[
        list[dict[str, Any]],
        Field(min_length=1, max_length=limits.EXERCISES),
        BeforeValidator(lambda raw: [raw] if isinstance(raw, dict) else raw),
    ]


class Plan(Options):
    """Here `logo` is a data URL, `css` the stylesheet's text, and `wording` flat."""

    exercises: list[Exercise]
    issued_wording: dict[str, dict[str, str]] = Field(default_factory=dict)  # the sheets' sentences, by language

    @property
    def voice(self) -> Voice:
        issued = {key: in_language(texts, self.language) for key, texts in self.issued_wording.items()}
        terms = issued_terms(issued) | self.terms
        return Voice(self.language, wording=issued | self.wording, terms=resolved_terms(terms, self.language))

    def policy(self, exercise: Exercise) -> Policy:
        return Policy(self.follow_through, self.penalty, marks=exercise.marks)

    @property
    def counted(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if not exercise.void]

    @property
    def raw_maximum(self) -> Decimal:
        return total([rounded(exercise.marks, 2) for exercise in self.counted])

    @property
    def maximum(self) -> Decimal:
        return self.scale_to or self.raw_maximum


def load_plan(path: Path) -> Plan:
    with about(path):
        data = _read_toml(path)
        language = str(data.get("language", "")).strip().lower()
        with speaking(next((known for known in LANGUAGES if known == language), None)):
            return _resolve(validate(_File, data), path.parent)


def _read_toml(path: Path) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", files.decode(files.read_bytes(path, limits.ANSWER_BYTES)))
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        line = excerpt(text.split("\n")[error.lineno - 1], 70)
        raise Unreadable(say("input.toml_broken", line=error.lineno, column=error.colno, text=line)) from None
    except (RecursionError, ValueError):
        raise Unreadable(say("input.too_deep", limit=limits.NESTING)) from None


def _resolve(file: _File, folder: Path) -> Plan:
    for key, share in (("penalty", file.penalty), ("late_penalty", file.late_penalty)):
        if not 0 <= share <= 1:
            raise not_allowed(key, share, "0 … 1")
    if file.scale_to is not None and file.scale_to <= 0:
        raise not_allowed("scale_to", file.scale_to, say("input.allowed_gt", limit=0))
    exercises: list[Exercise] = []
    for number, table in enumerate(file.exercise, 1):
        with about(say("course.exercise_n", n=number)):
            exercises.append(_exercise(number, table, folder, exercises))
    resolved = {
        "title": file.title or Voice(file.language).say("starters.title_basic"),
        "logo": file.logo and _logo(folder / file.logo),
        "css": file.css and _text(folder / file.css),
        "wording": _wording(file.wording),
        "exercises": exercises,
    }
    plan = Plan.model_validate({key: getattr(file, key) for key in Options.model_fields} | resolved)
    if not plan.raw_maximum:
        raise Unreadable(say("course.nothing_counts"))
    return plan


def _exercise(number: int, table: dict[str, Any], folder: Path, earlier: list[Exercise]) -> Exercise:
    table = {key.strip().lower(): value for key, value in table.items()}
    if "kind" not in table:
        raise Unreadable(say("input.no_kind", allowed=kind_names()))
    kind, source = find_kind(table["kind"]), table.pop("problem", None)
    own = {"id": f"q{number}"} | {key: table.pop(key) for key in _OWN_KEYS if key in table} | {"kind": kind.name}
    if source is None:
        known = [*_OWN_KEYS, "problem", *kind.settings.model_fields]
        for key in table.keys() - known:
            raise unknown_key(key, known)
        own["settings"] = validate(kind.settings, table).stored()
    elif isinstance(source, str):
        own["problem"] = load_problem(folder / source, table | {"kind": kind.name}).stored()
    else:
        own["problem"] = with_options(source, table | {"kind": kind.name}).stored()
    exercise = validate(Exercise, own)
    taken = [*_RESERVED_IDS, *(other.id.lower() for other in earlier)]
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,29}", exercise.id) or exercise.id.lower() in taken:
        raise not_allowed("id", exercise.id, say("course.allowed_id", taken=taken))
    if exercise.marks < 0:
        raise not_allowed("marks", exercise.marks, say("input.allowed_ge", limit=0))
    return exercise


def _text(path: Path) -> str:
    with about(path):
        return files.decode(files.read_bytes(path, limits.ANSWER_BYTES))


def _logo(path: Path) -> str:
    with about(path):
        data = files.read_bytes(path, limits.ANSWER_BYTES)
        kinds = [name for start, name in _IMAGES.items() if data.startswith(start)]
        if not kinds and b"<svg" not in data[:4096]:
            raise Unreadable(say("course.not_an_image"))
    return f"data:image/{kinds[0] if kinds else 'svg+xml'};base64,{base64.b64encode(data).decode()}"


def _wording(given: dict[str, Any]) -> dict[str, str]:
    """Both `kmeans.task = ...` and `"kmeans.task" = ...` name an entry."""
    flat: dict[str, Any] = {}
    for key, value in given.items():
        flat |= {f"{key}.{entry}": text for entry, text in value.items()} if isinstance(value, dict) else {key: value}
    namespaces = sorted(path.stem for path in (TEMPLATES / "wording").glob("*.toml") if path.stem not in _NOT_SENTENCES)
    for key, text in flat.items():
        namespace, _, entry = key.partition(".")
        known = list(catalogue(namespace)) if namespace in namespaces else namespaces
        if namespace not in namespaces or entry not in known:
            raise invalid("wording", unknown_key(entry if namespace in namespaces else key, known).message)
        allowed = PLACEHOLDER.findall(catalogue(namespace)[entry]["en"])
        if not isinstance(text, str) or not set(PLACEHOLDER.findall(text)) <= set(allowed):
            raise not_allowed(
                f"wording.{key}", text, say("course.allowed_wording", names=[f"{{{name}}}" for name in allowed])
            )
    return flat
