"""What every command shares: help in the user's language, progress bars, errors and exit statuses."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from grader import __version__
from grader.api import Summary
from grader.core import limits
from grader.core.errors import SpokenError
from grader.core.languages import LANGUAGES, Language, system_language
from grader.core.messages import Message, Voice
from grader.core.parallel import Progress

F = TypeVar("F", bound=Callable[..., Any])
DONE, NEEDS_ATTENTION, REFUSED, INTERRUPTED = 0, 1, 2, 130
_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_VOICE = Voice(system_language())


def help_for(name: str) -> str:
    return _VOICE.say(f"commands.{name}")


def option(*names: str, **details: Any) -> Callable[[F], F]:
    """An option whose help is the entry of commands.toml with its name, or with the name given as `about`."""
    about = details.pop("about", names[0].removeprefix("--").replace("-", "_"))
    return click.option(*names, help=help_for(about), **details)


def _remember_language(context: click.Context, _: click.Parameter, language: Language) -> Language:
    context.meta["language"] = language
    return language


language_option = option(
    "--language", type=click.Choice(LANGUAGES), default=_VOICE.language, callback=_remember_language
)
jobs_option = option("--jobs", type=click.IntRange(1, 64))


def echo(text: object, *, err: bool = False) -> None:
    """Names and answers are users' text, so they must not reach the terminal as control codes."""
    click.echo(_CONTROL.sub("?", str(text)), err=err)


def finish(summary: Summary) -> None:
    echo(summary)
    sys.exit(NEEDS_ATTENTION if summary.attention else DONE)


@contextmanager
def progress_bars() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    tasks: dict[Message, Any] = {}
    # Refreshing by hand needs no thread, which matters because workers are forked.
    with Bars(console=Console(stderr=True), transient=True, auto_refresh=False) as bars:

        def advance(task: Message, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(_VOICE(task), total=total)
            bars.update(tasks[task], completed=done, refresh=done % max(total // 100, 1) == 0)

        yield advance


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        """Windows gives redirected output an old code page, which has no minus sign or quotation marks."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpokenError as error:
            language: Language = error.language or ctx.meta.get("language") or _VOICE.language
            echo(Voice(language, limits.DECIMALS).say("commands.error", what=error.message), err=True)
            sys.exit(REFUSED)
        except KeyboardInterrupt:
            echo(help_for("interrupted"), err=True)
            sys.exit(INTERRUPTED)
        except BrokenPipeError:
            raise
        except OSError as error:
            echo(_VOICE.say("commands.error", what=f"{error.filename or ''}: {error.strerror}"), err=True)
            sys.exit(REFUSED)


@click.group(
    cls=_Commands,
    help=help_for("grader"),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="grader")
def main() -> None:
    pass


def command(function: Callable[..., None]) -> click.Command:
    return main.command(help=help_for(function.__name__), short_help=help_for(function.__name__).partition("\n")[0])(
        function
    )
