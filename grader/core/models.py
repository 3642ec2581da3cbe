"""The base of every validated input, and errors that name the key, what was found and what is allowed."""

from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from grader.core import limits
from grader.core.errors import GraderError, Unreadable, excerpt
from grader.core.expressions import parse_number
from grader.core.languages import LANGUAGES
from grader.core.messages import Joined, Message, say
from grader.core.numbers import to_json
from grader.core.typed_json import Repeated

_ERRORS_SHOWN = 5
_WANTED = {"int": "whole", "bool": "boolean", "string": "text", "list": "list", "tuple": "list"}


def _datum(raw: object) -> Decimal:
    value = +parse_number(raw)
    if abs(value) > limits.DATA_MAGNITUDE:
        raise Unreadable(say("input.huge_datum", found=excerpt(raw), limit=limits.DATA_MAGNITUDE))
    return value


def _stored(value: Decimal) -> int | float | str:
    """A JSON number where that loses nothing."""
    number = to_json(value)
    return number if Decimal(repr(number)) == value else str(value)


Num = Annotated[
    Decimal, PlainValidator(_datum), PlainSerializer(_stored), WithJsonSchema({"type": ["number", "string"]})
]


def invalid(key: str, what: Message) -> Unreadable:
    return Unreadable(say("input.at", place=key, what=what))


def not_allowed(key: str, found: object, allowed: object) -> Unreadable:
    return invalid(key, say("input.not_allowed", found=excerpt(found), allowed=allowed))


@cache
def _keywords(model: type[BaseModel]) -> frozenset[str]:
    """The keys whose values are words from a fixed list."""
    return frozenset(
        name
        for name, field in model.model_fields.items()
        if Literal in map(get_origin, (field.annotation, *get_args(field.annotation)))
    )


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        """Forgive letter case in keys and keywords; refuse unknown and repeated keys."""
        if not isinstance(data, dict):
            return data
        tidy, known, keywords = {}, cls.model_fields, _keywords(cls)
        for typed, value in data.items():
            key = str(typed).strip().lower()
            if isinstance(value, Repeated) or key in tidy:
                raise Repeated(key).error()
            if key not in known:
                raise unknown_key(str(typed), list(known))
            if isinstance(value, Decimal) and not abs(value.adjusted()) < 100:
                raise invalid(key, say("input.not_finite", found=excerpt(value)))
            tidy[key] = value.strip().lower() if key in keywords and isinstance(value, str) else value
        return tidy

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


def unknown_key(key: str, known: list[str]) -> Unreadable:
    close = get_close_matches(key.lower()[:100], known, 1)
    hint = say("input.did_you_mean", name=close[0]) if close else ""
    return Unreadable(say("input.unknown_key", key=excerpt(key), hint=hint, allowed=known))


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], data: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        errors = [error for error in failure.errors() if error["type"] != "default_factory_not_called"]
        causes = [_explain(error) for error in errors[:_ERRORS_SHOWN]]
        raise GraderError(say("input.plain", what=Joined("\n  ", causes))) from None


def _explain(error: Any) -> Message:
    kind, context, found = error["type"], error.get("ctx", {}), excerpt(error["input"])
    if isinstance(context.get("error"), Unreadable):
        what: Message = context["error"].message
    elif kind == "missing":
        what = say("input.missing_key")
    else:
        what = say("input.not_allowed", found=found, allowed=_allowed(kind, context))
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"] if part != "[key]")
    return say("input.at", place=excerpt(place, 80), what=what) if place else what


def _allowed(kind: str, context: dict[str, Any]) -> object:
    if kind == "literal_error":
        return context["expected"].replace(" or ", ", ").replace("'", "")
    for bound in ("ge", "gt", "le", "min_length", "max_length"):
        if bound in context:
            return say(f"input.allowed_{bound}", limit=context[bound])
    return say(f"input.allowed_{_WANTED.get(kind.partition('_')[0], 'table')}")


def _known_language(raw: object) -> object:
    language = str(raw).strip().lower()
    if language not in LANGUAGES:
        raise Unreadable(say("input.not_allowed", found=excerpt(raw), allowed=list(LANGUAGES)))
    return language


KnownLanguage = Annotated[str, PlainValidator(_known_language), WithJsonSchema({"enum": list(LANGUAGES)})]
