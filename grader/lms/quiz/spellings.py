"""Every way to type a right answer, for a platform that only compares text."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations

from grader.answers.fields import NumberQuestion, PickQuestion, SetQuestion
from grader.core.errors import Unreadable
from grader.core.messages import Voice, in_order, say
from grader.core.numbers import rounded, truncated, unit
from grader.lms.quiz.model import Field
from grader.tabular.tables import squashed

_MOST_VALUES = 2000
_MORE_DECIMALS = 4  # to which the exact value may be given
_MOST_IN_ANY_ORDER = 4  # labels


def spellings(field: Field, voice: Voice, decimals: int) -> list[str]:
    """The one to show as right comes first."""
    match question := field.question:
        case NumberQuestion():
            values = (value for each in (question, *field.also_right) for value in _values(each, decimals))
            found = [text for value in values for text in _of_number(value)]
        case SetQuestion():
            found = list(_of_set(question, voice))
        case PickQuestion():
            text = voice(question.options[question.right])
            found = [text, squashed(text)]
    return list(dict.fromkeys(filter(None, found)))


def _values(question: NumberQuestion, decimals: int) -> Iterator[Decimal]:
    """Those that honest rounding gives at the sheet's decimals, and the exact one at more."""
    if question.low == question.high:
        yield rounded(question.value, 0)
        return
    last_place = unit(decimals)
    units = range(math.ceil(question.low / last_place), math.floor(question.high / last_place) + 1)
    if len(units) > _MOST_VALUES:
        raise Unreadable(say("platforms.quiz_too_wide", limit=_MOST_VALUES))
    yield rounded(question.value, decimals)
    yield from (count * last_place for count in units)
    for places in range(decimals + 1, decimals + _MORE_DECIMALS + 1):
        cuts = rounded(question.value, places), truncated(question.value, places)
        yield from (value for value in cuts if value != rounded(value, decimals + 1) or places == decimals + 1)


def _of_number(value: Decimal) -> Iterator[str]:
    """With a point and a comma, and with or without its zeros."""
    whole, _, fraction = f"{abs(value):f}".partition(".")
    sign = "-" if value < 0 else ""
    for length in range(len(fraction.rstrip("0")), len(fraction) + 1):
        if not length:
            yield sign + whole
            continue
        for start in (whole, "") if whole == "0" else (whole,):
            yield from (f"{sign}{start}{mark}{fraction[:length]}" for mark in ".,")


def _of_set(question: SetQuestion, voice: Voice) -> Iterator[str]:
    labels = in_order(question.members)
    if not labels:
        yield from ("-", voice.say("answers.none"))
        return
    can_run_together = all(len(label) == 1 for label in question.labels)
    separators = (", ", ",", " ", *([""] if can_run_together else []))
    for order in permutations(labels) if len(labels) <= _MOST_IN_ANY_ORDER else [labels]:
        yield from (separator.join(order) for separator in separators)
    yield from (separator.join(labels) for separator in ("; ", ";"))
    yield from (f"{{{separator.join(labels)}}}" for separator in (", ", ","))
