"""The JSON files that people read and type in: a blank submission, and a perfect one."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from grader.core.messages import Voice
from grader.core.paths import nest
from grader.exercises.problem import Problem
from grader.render.html.forms import form_parts


def blank_submission(code: str, student: str, problems: Mapping[str, Problem], voice: Voice, *, anonymous: bool) -> str:
    grids = [part.grid for name, problem in problems.items() for part in form_parts(name, problem, voice)]
    hints = {
        f"{name}.{key}": f"{voice(part.title)}: {voice(part.shape.hint)}"
        for name, problem in problems.items()
        for key, part in problem.asked.items()
    }
    content = {"help": {"how": voice.say("documents.json_help"), **hints}, "sheet": code, "student": student}
    content |= {"name": ""} if anonymous else {}
    return tidy_json(content | {"answers": nest((field.path, "") for grid in grids for field in grid.fields())})


def tidy_json(value: Any) -> str:
    """JSON with one row of a form to a line."""
    return "".join(_json_pieces(value, "")) + "\n"


def _json_pieces(value: Any, indent: str) -> Iterator[str]:
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or (
        len(indent) + len(flat) <= 90 and (len(indent) > 4 or isinstance(value, list))
    ):
        yield flat
        return
    items = (
        [(f"{json.dumps(k, ensure_ascii=False)}: ", v) for k, v in value.items()]
        if isinstance(value, dict)
        else [("", v) for v in value]
    )
    yield flat[0]
    for number, (key, item) in enumerate(items):
        yield f"{',' * bool(number)}\n{indent}  {key}"
        yield from _json_pieces(item, indent + "  ")
    yield f"\n{indent}{flat[-1]}"
