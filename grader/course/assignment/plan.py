"""The assignment file, resolved into a `Plan`: every default filled in, and every file that it names read."""

import re
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

import tomli
from pydantic import BeforeValidator, Field

from grader.core import files, limits
from grader.core.errors import Unreadable, about, excerpt, speaking
from grader.core.languages import LANGUAGES, TEMPLATES, catalogue, in_language
from grader.core.markdown import Markdown
from grader.core.messages import PLACEHOLDER, Message, Voice, say
from grader.core.models import KnownLanguage, Model, Num, invalid, not_allowed, unknown_key, validate
from grader.core.numbers import rounded, total
from grader.core.times import in_zone, parse_time
from grader.course.assignment.exercises import Exercise, Long, Short, read_exercise
from grader.course.assignment.pictures import picture, pictures_in
from grader.course.assignment.terms import OwnTerms, issued_terms, resolved_terms
from grader.marking.marks import Policy

_NOT_SENTENCES = ("language", "terms")

Moment = Annotated[datetime, BeforeValidator(lambda raw: in_zone(parse_time(raw), None))]


class Options(Model):
    """The top-level keys of an assignment file."""

    title: Short = ""
    subtitle: Short | None = None
    language: KnownLanguage = "en"
    seed: int
    paper: Literal["a4", "letter"] = "a4"
    instructions: Long | None = None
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
    images: dict[str, str] = Field(default_factory=dict)  # data URLs, by the path that a text has
    issued_wording: dict[str, dict[str, str]] = Field(default_factory=dict)  # the sheets' sentences, by language

    @property
    def voice(self) -> Voice:
        issued = {key: in_language(texts, self.language) for key, texts in self.issued_wording.items()}
        terms = issued_terms(issued) | self.terms
        return Voice(self.language, wording=issued | self.wording, terms=resolved_terms(terms, self.language))

    @property
    def name(self) -> str:
        """The title, where there can be no markup."""
        return Markdown(self.title).plain

    @property
    def texts(self) -> list[str]:
        """Those in Markdown that may have pictures."""
        return list(
            filter(None, [self.title, self.subtitle, self.instructions, *(each.text for each in self.exercises)])
        )

    def markdown(self, text: str) -> Markdown:
        return Markdown(text, self.images)

    def policy(self, exercise: Exercise) -> Policy:
        return Policy(self.follow_through, self.penalty, marks=exercise.box_marks)

    @property
    def counted(self) -> list[Exercise]:
        return [exercise for exercise in self.exercises if not exercise.void]

    @property
    def raw_maximum(self) -> Decimal:
        return total([rounded(exercise.marks, 2) for exercise in self.counted])

    @property
    def maximum(self) -> Decimal:
        return self.scale_to or self.raw_maximum


@dataclass(frozen=True)
class ReadPlan:
    plan: Plan
    notes: list[Message]  # on how its tables were read


def read_plan(path: Path) -> ReadPlan:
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


def _resolve(file: _File, folder: Path) -> ReadPlan:
    for key, share in (("penalty", file.penalty), ("late_penalty", file.late_penalty)):
        if not 0 <= share <= 1:
            raise not_allowed(key, share, "0 … 1")
    if file.scale_to is not None and file.scale_to <= 0:
        raise not_allowed("scale_to", file.scale_to, say("input.allowed_gt", limit=0))
    exercises: list[Exercise] = []
    notes, voice = list[Message](), Voice(file.language, terms=resolved_terms(file.terms, file.language))
    for number, table in enumerate(file.exercise, 1):
        with about(say("course.exercise_n", n=number)):
            read = read_exercise(table, folder, voice, exercises)
        exercises.append(read.exercise)
        notes += [say("input.at", place=read.exercise.id, what=note) for note in read.notes]
    resolved = {
        "title": file.title or Voice(file.language).say("starters.title_basic"),
        "logo": file.logo and picture(folder / file.logo),
        "css": file.css and _text(folder / file.css),
        "wording": _wording(file.wording, [each.kind for each in exercises]),
        "exercises": exercises,
    }
    plan = Plan.model_validate({key: getattr(file, key) for key in Options.model_fields} | resolved)
    if not plan.raw_maximum:
        raise Unreadable(say("course.nothing_counts"))
    if plan.attempts == "best" and any(exercise.kind == "open" for exercise in plan.counted):
        raise invalid("attempts", say("open.not_best"))
    if plan.hand_in != "paper" and any(exercise.drawing for exercise in plan.exercises):
        raise invalid("drawing", say("paper.drawing_needs_paper"))
    return ReadPlan(plan.model_copy(update={"images": pictures_in(plan.texts, folder)}), notes)


def _text(path: Path) -> str:
    with about(path):
        return files.decode(files.read_bytes(path, limits.ANSWER_BYTES))


def _wording(given: dict[str, Any], kinds: list[str]) -> dict[str, str]:
    """Both `kmeans.task = ...` and `"kmeans.task" = ...` name an entry."""
    flat: dict[str, Any] = {}
    for key, value in given.items():
        flat |= {f"{key}.{entry}": text for entry, text in value.items()} if isinstance(value, dict) else {key: value}
    ours = (path.stem for path in (TEMPLATES / "wording").glob("*.toml") if path.stem not in _NOT_SENTENCES)
    namespaces = sorted({*ours, *kinds})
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
