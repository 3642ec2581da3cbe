"""One [[exercise]] table, with every file that it names read."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from grader.core import limits, plugins
from grader.core.errors import Unreadable, about
from grader.core.markdown import Markdown
from grader.core.messages import AsWritten, Message, Voice, say
from grader.core.models import Model, Num, invalid, not_allowed, unknown_key, validate
from grader.course.assignment.datasets import is_a_table, load_problem, read_table_of, with_options
from grader.course.assignment.stories import told
from grader.exercises.givens import Variables
from grader.exercises.problem import Kind
from grader.exercises.registry import OWN_KINDS, find_kind, is_built_in, kind_names
from grader.exercises.sampling import DataSet, Sampler, by_hand

_RESERVED_IDS = ("student", "name", "status", "total", "max", "sheet")
_OWN_KEYS = ("id", "kind", "title", "text", "marks", "drawing", "void")
_BY_HAND = 30  # points; a larger sample is for a program, and keeps its digits

Short = Annotated[str, Field(max_length=limits.NAME_LENGTH)]
Long = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]


class Exercise(Model):
    id: Annotated[str, BeforeValidator(lambda raw: str(raw) if isinstance(raw, int) else raw)]
    kind: str
    package: str | None = None  # that brings the kind, if it is a plug-in
    title: Short | None = None
    text: Long | None = None
    marks: Num = Decimal(1)
    drawing: Num | None = None  # the part of its marks that a person gives for what is drawn on paper
    void: bool = False
    settings: dict[str, Any] | None = None  # of a drawn problem
    variables: Variables | None = None  # the names of its coordinates
    problem: dict[str, Any] | None = None  # the one given to everyone
    sample: dict[str, Any] | None = None  # the data set that each student's is drawn from

    def heading(self, voice: Voice) -> str:
        return self.title or voice.say(f"{self.kind}.title")

    @property
    def box_marks(self) -> Decimal:
        """What its boxes are worth."""
        return self.marks - (self.drawing or 0)

    @property
    def differs_for_everyone(self) -> bool:
        return not self.problem and self.kind not in OWN_KINDS

    @property
    def sampler(self) -> Sampler:
        return _sampler(self.kind, json.dumps(self.sample))


@lru_cache(maxsize=64)
def _sampler(kind: str, stored: str) -> Sampler:
    return Sampler(find_kind(kind), validate(DataSet, json.loads(stored)))


@dataclass(frozen=True)
class ReadExercise:
    exercise: Exercise
    notes: list[Message]  # on how its data were read


def read_exercise(table: dict[str, Any], folder: Path, voice: Voice, earlier: Sequence[Exercise]) -> ReadExercise:
    table = {key.strip().lower(): value for key, value in table.items()}
    if "kind" not in table:
        raise Unreadable(say("input.no_kind", allowed=[*kind_names(), *OWN_KINDS]))
    kind = find_kind(table["kind"])
    if "story" in table:
        table = told(table, kind, voice)
    own = {"id": f"q{len(earlier) + 1}"} | {key: table.pop(key) for key in _OWN_KEYS if key in table}
    own |= {"kind": kind.name, "package": None if is_built_in(kind.name) else plugins.package_of(kind.name)}
    source, notes = _source(kind, table, folder)
    exercise = validate(Exercise, own | source)
    _check(exercise, earlier)
    return ReadExercise(exercise, notes)


def _source(kind: Kind, keys: dict[str, Any], folder: Path) -> tuple[dict[str, Any], list[Message]]:
    """Where its problems come from: settings, one problem, or a data set."""
    source = keys.pop("problem", None)
    if source is None:
        known = [
            *_OWN_KEYS,
            "story",
            "problem",
            *{"variables"} & kind.problem.model_fields.keys(),
            *kind.settings.model_fields,
        ]
        names = {"variables": keys.pop("variables", None)} if "variables" in kind.problem.model_fields else {}
        for key in keys.keys() - known:
            raise invalid(key, say("course.sample_needs_table")) if key == "sample" else unknown_key(key, known)
        return {"settings": validate(kind.settings, keys).stored(), **names}, []
    keys["kind"] = kind.name
    if "sample" in keys:
        return _data_set(keys, folder / str(source))
    if not isinstance(source, str):
        return {"problem": with_options(source, keys).stored()}, []
    loaded = load_problem(folder / source, keys)
    return {"problem": loaded.problem.stored()}, [loaded.account] if loaded.account else []


def _data_set(keys: dict[str, Any], path: Path) -> tuple[dict[str, Any], list[Message]]:
    with about(path):
        reading, account = read_table_of(path, keys, to_sample=True) if is_a_table(path) else (None, None)
    if reading is None or account is None or reading.form != "points":
        raise invalid("sample", say("course.sample_needs_table"))
    size, points = keys.pop("sample"), [tuple(filter(lambda x: x is not None, row)) for row in reading.rows]
    names = reading.labels if not all(label.isdecimal() for label in reading.labels) else None
    variables = {key: value for key, value in reading.keys.items() if key == "variables"}
    data = validate(DataSet, {"size": size, "points": points, "names": names, "keys": variables | keys})
    tidy = by_hand(data.points) if data.size <= _BY_HAND else data.points
    notes = [
        account,
        *([say("course.sample_rounded", rounded=tuple(map(AsWritten, tidy[0])))] if tidy != data.points else []),
    ]
    return {"sample": data.model_copy(update={"points": tidy}).stored()}, notes


def _check(exercise: Exercise, earlier: Sequence[Exercise]) -> None:
    taken = [*_RESERVED_IDS, *(other.id.lower() for other in earlier)]
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,29}", exercise.id) or exercise.id.lower() in taken:
        raise not_allowed("id", exercise.id, say("course.allowed_id", taken=taken))
    if exercise.marks < 0:
        raise not_allowed("marks", exercise.marks, say("input.allowed_ge", limit=0))
    if exercise.drawing is not None and not 0 <= exercise.drawing < exercise.marks:
        raise not_allowed("drawing", exercise.drawing, say("paper.allowed_drawing", max=exercise.marks))
    if exercise.kind in OWN_KINDS and exercise.settings is not None and not exercise.text:
        raise invalid("text", say("input.missing_key"))
    for name, values in (exercise.settings or {}).get("parameters", {}).items():
        text = Markdown(exercise.text or "", numbers={name: Decimal(0)})
        if len(values) > 1 and text.spoken(Voice()).source == text.source:
            raise invalid("text", say("number.not_shown", name=f"{{{name}}}"))


def require_plugins(exercises: Sequence[Exercise]) -> None:
    for exercise in exercises:
        if not is_built_in(exercise.kind) and exercise.kind not in plugins.installed():
            what = say(
                "input.plugin_missing", exercise=exercise.id, kind=exercise.kind, package=exercise.package or "?"
            )
            raise Unreadable(what)
