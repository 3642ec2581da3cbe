"""The Jinja environment, and the stylesheets and scripts that pages carry inside them."""

from decimal import Decimal
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.core.languages import TEMPLATES
from grader.core.messages import Counted, say
from grader.render.html.writer import Writer
from grader.render.marked import as_marks


@cache
def asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


def _stylesheet(css: str | None) -> Markup:
    """The instructor's CSS, unable to close the element that holds it."""
    return Markup((css or "").replace("</", r"<\/"))


def _in_marks(marks: Decimal) -> Counted:
    shown = as_marks(marks)
    return Counted(marks, say("documents.one_mark", marks=shown), say("documents.some_marks", marks=shown))


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(TEMPLATES / "html")
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {"asset": asset, "in_marks": _in_marks}
    environment.filters["stylesheet"] = _stylesheet
    environment.policies["json.dumps_kwargs"] = {}
    return environment


def render(template: str, out: Writer, **context: Any) -> str:
    """In a template, `out` writes blocks, `_` gives an entry of documents.toml, and `text` prints any value."""
    voice = out.voice

    def wording(key: str, /, **values: object) -> str:
        return voice.say(key if "." in key else f"documents.{key}", **values)

    page = _environment().get_template(template)
    return page.render(out=out, _=wording, text=voice, language=voice.language, **context)
