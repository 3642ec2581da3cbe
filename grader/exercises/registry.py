"""Finding kinds. Each is imported only when it is used, which keeps `grader check` quick to start."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from grader.core import plugins
from grader.core.errors import GraderError, excerpt
from grader.core.languages import is_our_wording
from grader.core.messages import say
from grader.core.models import not_allowed, validate
from grader.exercises import kinds, own
from grader.exercises.problem import Kind, Problem

OWN_KINDS = ("choice", "number", "open")  # the instructor writes the question


@cache
def _built_in() -> dict[str, str]:
    """Each one's module."""
    drawn = {module.name: f"{kinds.__name__}.{module.name}" for module in pkgutil.iter_modules(kinds.__path__)}
    return drawn | {name: f"{own.__name__}.{name}" for name in OWN_KINDS}


def is_built_in(name: str) -> bool:
    return name in _built_in()


def kind_names() -> list[str]:
    """Those that draw their own problems."""
    return [name for name in dict.fromkeys([*_built_in(), *plugins.installed()]) if name not in OWN_KINDS]


@cache
def _plugged_in(name: str) -> Kind:
    try:
        kind = plugins.installed()[name].load()
    except Exception as error:  # whatever importing someone else's package raises
        raise GraderError(
            say("input.plugin_broken", kind=name, package=plugins.package_of(name), error=repr(error))
        ) from None
    if not isinstance(kind, Kind) or kind.name != name or kind.wording is None or is_our_wording(name):
        raise GraderError(say("input.plugin_unfit", kind=name, package=plugins.package_of(name)))
    return kind


def find_kind(name: object) -> Kind:
    typed = str(name).strip().lower()
    if module := _built_in().get(typed.replace("-", "")):
        kind: Kind = importlib.import_module(module).KIND
        return kind
    if typed not in plugins.installed():
        raise GraderError(not_allowed("kind", name, [*kind_names(), *OWN_KINDS]).message)
    return _plugged_in(typed)


def parse_problem(data: object) -> Problem:
    if not isinstance(data, dict):
        raise GraderError(say("input.not_allowed", found=excerpt(data), allowed=say("input.allowed_table")))
    key = next((key for key in data if str(key).strip().lower() == "kind"), None)
    if key is None:
        raise GraderError(say("input.no_kind", allowed=[*kind_names(), *OWN_KINDS]))
    kind = find_kind(data[key])
    return validate(kind.problem, data | {key: kind.name})


def parse_problems(problems: Mapping[str, object]) -> dict[str, Problem]:
    return {name: parse_problem(problem) for name, problem in problems.items()}
