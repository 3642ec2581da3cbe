"""How an assignment differs from the one that was issued, and which differences are allowed."""

from dataclasses import dataclass
from typing import Any, Literal

from grader.core.errors import excerpt
from grader.course.assignment.plan import Options, Plan
from grader.exercises.registry import OWN_KINDS

CORRECTABLE = ("answer", "tolerance", "why", "rubric")  # of the instructor's own question; no student sees them

# Marking may change freely; the look needs --reprint; problems need --reissue.
Scope = Literal["marking", "look", "problems"]
_SCOPES: dict[str, Scope] = {
    **dict.fromkeys(("marks", "void", "scale_to", "follow_through", "penalty"), "marking"),
    **dict.fromkeys(("due", "late_penalty", "attempts"), "marking"),
    **dict.fromkeys(("title", "subtitle", "language", "paper", "instructions", "logo", "css"), "look"),
    **dict.fromkeys(("wording", "terms", "hand_in", "text", "images"), "look"),
    **dict.fromkeys(("variables", "problem.variables", "sample.variables"), "look"),
    **dict.fromkeys(CORRECTABLE, "marking"),
}

_NESTED = ("settings", "problem", "sample", "package")


@dataclass(frozen=True)
class Change:
    scope: Scope
    exercise: str | None
    key: str
    old: Any
    new: Any

    def __str__(self) -> str:
        old, new = ("—" if value is None else excerpt(value, 60) for value in (self.old, self.new))
        return f"{'.'.join(filter(None, (self.exercise, self.key)))}: {old} → {new}"


def _flat(exercise: dict[str, Any]) -> dict[str, Any]:
    problem = {f"problem.{key}": value for key, value in exercise.get("problem", {}).items()}
    problem.pop("problem.table_decimals", None)  # 1.50 for 1.5 is the same problem
    own: dict[str, Any] = {key: value for key, value in exercise.items() if key not in _NESTED}
    data = exercise.get("sample", {})
    sample = {f"sample.{key}": value for key, value in (data | data.get("keys", {})).items() if key != "keys"}
    settings = exercise.get("settings", {})
    if exercise["kind"] not in OWN_KINDS:
        settings = {f"settings.{key}" if key in _SCOPES else key: value for key, value in settings.items()}
    return {**own, **settings, **problem, **sample}


def _scope(key: str, old: Any, new: Any) -> Scope:
    is_reworded = key == "options" and old is not None and new is not None and len(old) == len(new)
    if key == "drawing":  # the sheet says whether it counts
        return "marking" if old and new else "look"
    return "look" if is_reworded else _SCOPES.get(key, "problems")


def _between(exercise: str | None, old: dict[str, Any], new: dict[str, Any]) -> list[Change]:
    keys = [key for key in old | new if old.get(key) != new.get(key)]
    keys = [key for key in keys if key in old or key != "problem.variables"]  # a sheet may have called them x and y
    return [Change(_scope(key, old.get(key), new.get(key)), exercise, key, old.get(key), new.get(key)) for key in keys]


def changes_between(issued: Plan, current: Plan) -> list[Change]:
    before, after = issued.stored(), current.stored()
    old, new = ({exercise["id"]: _flat(exercise) for exercise in plan["exercises"]} for plan in (before, after))
    found = _between(
        None, *({key: plan.get(key) for key in (*Options.model_fields, "images")} for plan in (before, after))
    )
    for name in old | new:
        kinds = [side.get(name, {}).get("kind") for side in (old, new)]
        found += (
            _between(name, old[name], new[name]) if kinds[0] == kinds[1] else [Change("problems", name, "kind", *kinds)]
        )
    kept = [[name for name in one if name in other] for one, other in ((old, new), (new, old))]
    return found + ([Change("look", None, "exercise", *kept)] if kept[0] != kept[1] else [])
