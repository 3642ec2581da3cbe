"""Dates and times as people and platforms write them, in English and Spanish."""

import re
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from functools import cache
from typing import Any

from grader.core.errors import Unreadable, excerpt
from grader.core.messages import say

_END_OF_DAY = time(23, 59, 59)
_YEARS = range(2000, 2200)
_SPANISH_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
_SPANISH_DAYS = "lunes martes miércoles jueves viernes sábado domingo"


def now() -> datetime:
    """With this computer's offset from UTC."""
    return datetime.now().astimezone()


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    """A time that states no zone is taken to be in `zone`, or else in this computer's."""
    if moment.tzinfo:
        return moment
    return moment.replace(tzinfo=zone) if zone else moment.astimezone()


def parse_time(raw: object) -> datetime:
    """A date without a time is the end of that day. The result has a zone only if `raw` states one."""
    if isinstance(raw, datetime):
        moment = raw
    elif isinstance(raw, date):
        moment = datetime.combine(raw, _END_OF_DAY)
    else:
        moment = _from_text(excerpt(raw, 80))
    if moment.year not in _YEARS:
        raise Unreadable(say("input.not_a_time", found=excerpt(raw)))
    return moment


def _from_text(text: str) -> datetime:
    tidy = re.sub(r"(?i)\b([ap])\. ?m\.", r"\1m", text).replace(" a las ", " ")
    tidy = re.sub(r"(?i)\b(?:UTC|GMT) ?(?=[-+])", "", tidy)  # dateutil would turn the sign of UTC+1 round
    with suppress(ValueError):  # the stored form, which needs no library
        if "T" in tidy:
            return datetime.fromisoformat(tidy.replace("Z", "+00:00"))
    year_first = bool(re.match(r"[0-9]{4}", tidy))
    try:
        day_first, month_first = _parse(tidy, day_first=not year_first), _parse(tidy, day_first=False)
    except (ValueError, OverflowError):
        raise Unreadable(say("input.not_a_time", found=text)) from None
    if day_first != month_first:
        one, other = (f"{each:%Y-%m-%dT%H:%M}" for each in (day_first, month_first))
        raise Unreadable(say("input.two_dates", found=text, one=one, other=other))
    return day_first


def _parse(text: str, *, day_first: bool) -> datetime:
    """Parsing over two different defaults shows which parts the text leaves out."""
    defaults = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)
    one: datetime
    one, other = (_parser().parse(text, default=default, dayfirst=day_first, tzinfos=_offset) for default in defaults)
    if one.date() != other.date() or str(one.year) not in text:
        raise ValueError(text)
    one.utcoffset()  # raises if the offset is impossible
    return one if one.hour == other.hour else datetime.combine(one.date(), _END_OF_DAY)


def _offset(name: str | None, seconds: int | None) -> int | None:
    """A zone's abbreviation has several meanings, so only an offset is taken."""
    if name and seconds is None:
        raise ValueError(name)
    return seconds


@cache
def _parser() -> Any:
    from dateutil.parser import parser, parserinfo

    months = [(*names, name, name[:3]) for names, name in zip(parserinfo.MONTHS, _SPANISH_MONTHS.split())]
    days = [(*names, name) for names, name in zip(parserinfo.WEEKDAYS, _SPANISH_DAYS.split())]
    vocabulary = {"MONTHS": months, "WEEKDAYS": days, "JUMP": [*parserinfo.JUMP, "de"]}
    return parser(type("Bilingual", (parserinfo,), vocabulary)())
