"""The commands for a class."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from grader import api
from grader.cli.shell import command, echo, finish, jobs_option, language_option, option, progress_bars
from grader.core.languages import Language
from grader.core.messages import Voice

PATH = click.Path(path_type=Path, readable=False)
_ROLES = ("id", "name", "email", "group", "section")


def column_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --id-column and its like, and pass them on as `columns`."""

    @wraps(function)
    def gathered(**options: Any) -> None:
        named = {role: options.pop(f"{role}_column") for role in _ROLES}
        function(columns={role: name for role, name in named.items() if name}, **options)

    for role in reversed(_ROLES):
        option(f"--{role}-column", metavar="HEADING")(gathered)
    return gathered


@command
@option("--port", type=click.IntRange(0, 65535), default=0, about="desk_port")
@option("--no-browser", is_flag=True)
@language_option
def desk(port: int, no_browser: bool, language: Language) -> None:
    from grader.web.desk.app import run

    voice = Voice(language)
    run(Path.cwd(), port, language, lambda link: echo(voice.say("desk.opened", link=link)), browse=not no_browser)


@command
@option("--out", type=PATH, default="output/demo", about="out_folder")
@language_option
def demo(**options: Any) -> None:
    with progress_bars() as progress:
        summary = api.demo(progress=progress, **options)
    finish(summary)


@command
@click.argument("path", type=PATH)
@option("--from", "starter", default="basic", metavar="NAME")
@language_option
def init(**options: Any) -> None:
    finish(api.init(**options))


@command
@click.argument("assignment", type=PATH)
@option("--out", type=PATH, about="out_folder")
def preview(**options: Any) -> None:
    finish(api.preview(**options))


@command
@click.argument("assignment", type=PATH)
@option("--roster", type=PATH)
@option("--count", type=int)
@option("--versions", type=int)
@option("--out", type=PATH, about="out_folder")
@option("--no-pdf", is_flag=True)
@option("--reissue", multiple=True, metavar="EXERCISE")
@option("--reissue-student", "reissue_students", multiple=True, metavar="ID")
@option("--same-person", "same_people", multiple=True, metavar="ID")
@option("--reprint", is_flag=True)
@column_options
@jobs_option
def generate(no_pdf: bool, **options: Any) -> None:
    with progress_bars() as progress:
        summary = api.generate(pdf=not no_pdf, progress=progress, **options)
    finish(summary)


@command
@click.argument("folder", type=PATH)
@click.argument("submissions", type=PATH, nargs=-1)
@option("--roster", type=PATH, about="platform_roster")
@option("--marks", type=PATH, multiple=True)
@option("--feedback-pdf", is_flag=True)
@jobs_option
def grade(**options: Any) -> None:
    with progress_bars() as progress:
        summary = api.grade(progress=progress, **options)
    finish(summary)


@command
@click.argument("folder", type=PATH)
@click.argument("students", nargs=-1, required=True)
@option("--undo", is_flag=True)
@jobs_option
def withdraw(**options: Any) -> None:
    with progress_bars() as progress:
        summary = api.withdraw(progress=progress, **options)
    finish(summary)


@command
@click.argument("folder", type=PATH)
@option("--to", required=True, metavar="TARGET")
@option("--roster", type=PATH, about="platform_file")
@option("--out", type=PATH, about="out_file")
@option("--column", metavar="HEADING")
@option("--variants", type=int, default=50, show_default=True)
@column_options
@jobs_option
def export(**options: Any) -> None:
    with progress_bars() as progress:
        summary = api.export(progress=progress, **options)
    finish(summary)
