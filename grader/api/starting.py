"""Starting an assignment: a ready file to edit, and the kinds to choose from."""

import json
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.api.summary import Location, Summary
from grader.core import files
from grader.core.errors import GraderError
from grader.core.languages import TEMPLATES, Language, catalogue
from grader.core.messages import Voice, say
from grader.core.models import not_allowed
from grader.exercises.registry import find_kind, kind_names

STARTERS = ("basic", "unit", "exam", "activity")


def starter_text(starter: str, language: Language, seed: int) -> str:
    """In a starter, <<name>> is an entry of starters.toml."""
    if starter not in STARTERS:
        raise GraderError(not_allowed("--from", starter, list(STARTERS)).message)
    text = "".join(
        (TEMPLATES / "assignments" / f"{name}.toml").read_text(encoding="utf-8") for name in ("options", starter)
    )
    values = {"language": language, "seed": str(seed), "title": Voice(language).say(f"starters.title_{starter}")}
    values["hand_in"] = "paper" if starter == "exam" else "file"
    return re.sub(r"<<(\w+)>>", lambda match: values.get(match[1]) or Voice(language).say(f"starters.{match[1]}"), text)


def init(path: Location, *, starter: str = "basic", language: Language = "en") -> Summary:
    """Write a commented assignment with a fresh seed. An existing file is never replaced."""
    path = Path(path)
    if path.exists():
        raise GraderError(say("workflows.exists", path=path))
    files.write(path, starter_text(starter, language, 10**17 + secrets.randbelow(9 * 10**17)))
    return Summary(
        language, path, done=[say("workflows.wrote", path=path)], next=[say("workflows.after_init", path=path)]
    )


@dataclass(frozen=True)
class Setting:
    name: str
    default: str
    allowed: str
    description: str


@dataclass(frozen=True)
class KindInfo:
    name: str
    title: str
    summary: str
    settings: list[Setting]


def kinds(language: Language = "en") -> list[KindInfo]:
    voice, found = Voice(language), []
    for name in kind_names():
        model = find_kind(name).settings
        defaults, schema = model().stored(), model.model_json_schema()["properties"]
        settings = []
        for key in sorted(schema, key=lambda key: key in ("decimals", "ask")):
            entry = f"{name}.setting_{key}" if f"setting_{key}" in catalogue(name) else f"settings.{key}"
            default = _toml(defaults[key]) if key in defaults and not isinstance(defaults[key], list) else "—"
            settings.append(Setting(key, default, _allowed(schema[key]), voice.say(entry)))
        found.append(KindInfo(name, voice.say(f"{name}.title"), voice.say(f"{name}.summary"), settings))
    return found


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value)


def _allowed(schema: dict[str, Any]) -> str:
    options = [option for option in schema.get("anyOf", [schema]) if option.get("type") != "null"]
    if len(options) > 1:
        return ""
    option = options[0].get("items", options[0])
    if "minimum" in option:
        return f"{option['minimum']}–{option['maximum']}"
    return ", ".join(map(str, option.get("enum", ["true", "false"] if option.get("type") == "boolean" else [])))
