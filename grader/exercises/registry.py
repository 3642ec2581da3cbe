"""Finding kinds. Each is imported only when it is used, which keeps `grader check` quick to start."""

import importlib
import pkgutil
from functools import cache

from grader.core.errors import GraderError, excerpt
from grader.core.messages import say
from grader.core.models import not_allowed, validate
from grader.exercises import kinds
from grader.exercises.problem import Kind, Problem


@cache
def kind_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(kinds.__path__)]


def find_kind(name: object) -> Kind:
    spelt = str(name).strip().lower().replace("-", "")
    if spelt not in kind_names():
        raise GraderError(not_allowed("kind", name, kind_names()).message)
    kind: Kind = importlib.import_module(f"{kinds.__name__}.{spelt}").KIND
    return kind


def parse_problem(data: object) -> Problem:
    if not isinstance(data, dict):
        raise GraderError(say("input.not_allowed", found=excerpt(data), allowed=say("input.allowed_table")))
    key = next((key for key in data if str(key).strip().lower() == "kind"), None)
    if key is None:
        raise GraderError(say("input.no_kind", allowed=kind_names()))
    kind = find_kind(data[key])
    return validate(kind.problem, data | {key: kind.name})
