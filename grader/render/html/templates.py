"""The Jinja environment, and the stylesheets and scripts that pages carry inside them."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from grader.core.languages import TEMPLATES, catalogue, number_separator
from grader.render.fonts import screen_fonts
from grader.render.html.writer import Writer
from grader.render.marked import in_marks

_FORM = ("page", "svg", "numbers", "fields", "picker", "sketch", "form", "draft")
_SIMULATOR = ("scene", "plot", "panels", "readings", "simulator", "editing", "controls")
SCRIPTS = {  # the files of each page's script, in order
    "sheet": (*_FORM, "sheet"),
    "class": (*_FORM, "sheet", "class"),
    "practice": (*_FORM, "api", "practice"),
    "desk": ("page", "desk/forms", "desk/compose", "desk/rubric", "desk/scans"),
    "simulator": ("page", "svg", "numbers", "api", *_SIMULATOR),
}


@cache
def asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


@cache
def script(page: str) -> Markup:
    return Markup("").join(asset(f"js/{name}.js") for name in SCRIPTS[page])


def _stylesheet(css: str | None) -> Markup:
    """The instructor's CSS, unable to close the element that holds it."""
    return Markup((css or "").replace("</", r"<\/"))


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
    environment.globals |= {"asset": asset, "script": script, "screen_fonts": screen_fonts, "in_marks": in_marks}
    environment.filters["stylesheet"] = _stylesheet
    environment.policies["json.dumps_kwargs"] = {}
    return environment


def render(template: str, out: Writer, **context: Any) -> str:
    """In a template, `out` writes blocks, `_` gives an entry of documents.toml, and `text` prints any value."""
    voice = out.voice

    def wording(key: str, /, **values: object) -> str:
        return voice.say(key if "." in key else f"documents.{key}", **values)

    def words(*starts: str) -> dict[str, str]:
        """For a page's script: the entries whose keys start so, by the rest of their keys."""
        found = {"separator": number_separator(voice.numbers)}
        for start in starts:
            namespace, _, prefix = start.partition(".")
            entries = (entry for entry in catalogue(namespace) if entry.startswith(prefix))
            found |= {entry.removeprefix(prefix): voice.template(f"{namespace}.{entry}") for entry in entries}
        return found

    page = _environment().get_template(template)
    return page.render(out=out, _=wording, words=words, text=voice, language=voice.language, **context)
