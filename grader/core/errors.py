"""Errors, by who can put them right."""

from collections.abc import Iterator
from contextlib import contextmanager

from grader.core import limits
from grader.core.languages import Language
from grader.core.messages import Message, Voice, say


class SpokenError(Exception):
    """An error whose message exists in both languages."""

    language: Language | None = None

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return Voice(self.language or "en", limits.DECIMALS)(self.message)


class GraderError(SpokenError):
    """The instructor asked for something that cannot be done."""


class Unreadable(SpokenError, ValueError):
    """Something that a person typed has no single meaning."""

    typed = "…"  # what that was


class TooLarge(Unreadable):
    """A file is past its limit."""


@contextmanager
def about(place: object) -> Iterator[None]:
    """Turn any error inside into the instructor's, naming the file or key that it concerns."""
    try:
        yield
    except SpokenError as error:
        located = GraderError(say("input.at", place=place, what=error.message))
        located.language = error.language
        raise located from None


@contextmanager
def speaking(language: Language | None) -> Iterator[None]:
    """Give any error inside the language of the assignment that it concerns."""
    try:
        yield
    except SpokenError as error:
        error.language = error.language or language
        raise


def excerpt(value: object, length: int = 40) -> str:
    """Enough of a user's value to recognise it in a message."""
    text = " ".join(_plain(value)[: 4 * length].split())
    return text if len(text) <= length else text[: length - 1] + "…"


def _plain(value: object) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_plain, value[:30])) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_plain(item)}" for key, item in list(value.items())[:30]) + "}"
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return str(value).encode("utf-8", "replace").decode()
