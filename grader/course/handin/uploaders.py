"""What the name of a file says about who uploaded it, and when.

A platform puts the uploader in front of the name that the student chose. So only the outermost name counts, and within
it the reading that ends first: whatever follows is the student's, and may imitate any platform.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Literal

from grader.tabular.tables import squashed

Platform = Literal["moodle", "canvas", "blackboard"]

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<account>[0-9]+)_assign(?:submission|feedback)_(?P<typed>onlinetext)?")
_BLACKBOARD = re.compile(r"(?P<account>.+?)_(?P<word>[^\W\d_]+)_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?=[_.])")
_CANVAS = re.compile(
    r"(?P<name>[^\s.]*?)_(?P<late>LATE_|late_)?(?P<account>[0-9]+)_(?:(?P<serial>[0-9]{1,18})_(?=.)|(?:text|link)\.html$)"
)
_CANVAS_QUIZ = re.compile(r"(?P<name>[^\s.0-9]*)(?P<account>[0-9]+)_question_[0-9]+_(?P<serial>[0-9]{1,18})_(?=.)")
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?anon_(?P<account>[A-Za-z0-9]+)_(?:(?P<serial>[0-9]{1,18})_(?=.)|(?:text|link)\.html$)"
)
_DAY, _MONTH, _YEAR = "(0[1-9]|[12][0-9]|3[01])", "(0[1-9]|1[0-2])", "20[0-9]{2}"
_DATE = re.compile(f"{_YEAR}{_MONTH}{_DAY}|{_DAY}{_MONTH}{_YEAR}|{_MONTH}{_DAY}{_YEAR}")
_HIDDEN_NAMES = ("participant", "participante")
_ATTEMPT_WORDS = ("attempt", "intento")
_LONG_ID = 5  # digits; a shorter number in a loose file's name is likelier a week, a version or a year


@dataclass(frozen=True)
class Uploader:
    platform: Platform
    account: str  # the participant number, the Canvas id, or the assignment's title and the username
    name: str = ""
    hidden: bool = False  # by anonymous marking
    typed: bool = False  # into the platform, which makes the file when it is downloaded
    time: datetime | None = None  # Blackboard's
    serial: int | None = None  # Canvas's file id, which rises with time
    late: bool = False  # Canvas's word
    packed: bool = False  # the name was inside a zip within the import, so the entry's time is not this file's


@dataclass(frozen=True)
class _Reading:
    uploader: Uploader
    length: int  # of the part that the platform would have written
    well_formed: bool  # the platform could have written it
    unmistakable: bool  # nobody names a file so by accident


def _moodle(part: str, packed: bool) -> _Reading | None:
    match = _MOODLE.match(part)
    if not match:
        return None
    hidden = squashed(match["name"]) in _HIDDEN_NAMES
    uploader = Uploader("moodle", match["account"], match["name"], hidden, bool(match["typed"]), packed=packed)
    return _Reading(uploader, match.end(), well_formed=True, unmistakable=True)


def _blackboard(part: str, packed: bool) -> _Reading | None:
    if match := _BLACKBOARD.match(part):
        with suppress(ValueError):
            time = datetime(*map(int, match["time"].split("-")))  # type: ignore[arg-type]
            uploader = Uploader("blackboard", match["account"], time=time, packed=packed)
            known_word = match["word"].lower() in _ATTEMPT_WORDS
            return _Reading(uploader, match.end(), well_formed=known_word, unmistakable=known_word)
    return None


def _canvas(part: str, packed: bool) -> _Reading | None:
    anonymous = _CANVAS_ANONYMOUS.match(part)
    quiz = _CANVAS_QUIZ.match(part)
    match = anonymous or quiz or _CANVAS.match(part)
    if not match:
        return None
    name, account, serial = "" if anonymous else match["name"], match["account"], match["serial"]
    uploader = Uploader(
        "canvas",
        account,
        name,
        hidden=bool(anonymous),
        typed=not serial,
        serial=int(serial) if serial else None,
        late=bool(match.groupdict().get("late")),
        packed=packed,
    )
    if anonymous:
        return _Reading(uploader, match.end(), well_formed=True, unmistakable=True)
    padded = any(number.startswith("0") for number in (account, serial or ""))
    well_formed = not padded and not _DATE.fullmatch(account) and name == name.lower()
    unmistakable = well_formed and (len(account) >= _LONG_ID or uploader.late or uploader.typed or bool(quiz))
    return _Reading(uploader, match.end(), well_formed, unmistakable)


@lru_cache(maxsize=65536)
def _readings(origin: str) -> list[list[_Reading]]:
    """For each part of the path, outermost first."""
    parts, packed, found = origin.split("/"), False, []
    for part in parts:
        readings = filter(None, (read(part, packed) for read in (_moodle, _blackboard, _canvas)))
        found.append(sorted(readings, key=lambda reading: reading.length))
        packed = packed or part.lower().endswith(".zip")
    return found


def is_receipt(origin: str) -> bool:
    """Blackboard adds a text file about each attempt."""
    name = origin.rpartition("/")[2]
    match = _BLACKBOARD.match(name)
    return bool(match and name[match.end() :] == ".txt")


def group_key(name: str) -> str:
    """The same for a group's name in a list and in Moodle's archive, where R&D has become "Ramp;D"."""
    return squashed(re.sub("(amp|lt|gt);", "", name))


def is_moodles(origin: str) -> bool:
    return bool(_MOODLE.match(origin))


def moodle_uploader(origin: str) -> Uploader | None:
    readings = (_moodle(part, packed=False) for part in origin.split("/"))
    return next((reading.uploader for reading in readings if reading), None)


def uploaders_of(
    origins: Collection[str],
    *,
    archive: bool,
    has_account: Callable[[Uploader], bool],
    has_name: Callable[[Uploader], bool],
) -> dict[str, Uploader | None]:
    """The uploader of each file of one import. A name that only resembles a platform's needs some support."""

    def confirmed(reading: _Reading) -> bool:
        return has_account(reading.uploader) or (reading.well_formed and has_name(reading.uploader))

    outermost = [next(filter(None, _readings(origin)), []) for origin in origins]
    platforms = {next((r.uploader.platform for r in readings if confirmed(r)), None) for readings in outermost}
    all_alike = archive and all(any(reading.well_formed for reading in readings) for readings in outermost)

    def uploader(origin: str) -> Uploader | None:
        for part, readings in zip(origin.split("/"), _readings(origin)):
            is_file = "." in part
            # Of the three, only Moodle makes folders.
            possible = [r for r in readings if r.well_formed and (is_file or r.uploader.platform == "moodle")]
            supported = [r for r in readings if confirmed(r) or (r in possible and r.uploader.platform in platforms)]
            likely = [r for r in possible if r.unmistakable] or (possible if all_alike else [])
            if supported or likely:
                return (supported or likely)[0].uploader
        return None

    return {origin: uploader(origin) for origin in origins}
