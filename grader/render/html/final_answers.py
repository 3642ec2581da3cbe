"""The first page of a key: every final answer, in the largest type that keeps them on it.

It goes by how many values an answer has, not by their digits, so that a whole class shares one layout.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from math import ceil
from typing import Any

from grader.answers.base import leaves
from grader.core.blocks import Table
from grader.core.messages import LINE_BREAK, Voice
from grader.exercises.steps import Step
from grader.render.html.tables import EM

# In points.
_ROOM = {"a4": 595, "letter": 545}  # below the masthead
_WHOLE, _HALF = 484, 238
_SIZES = (9, 8.5, 8, 7.5, 7, 6.5, 6, 5.5, 5)
# In ems.
_ROOMY_LINE, _ROOMY_HEADING, _LINE, _HEADING = 1.57, 4.6, 1.27, 2.4
_CHARACTER, _NUMBER, _COMMA = 0.46, 4.4, 1.1
_TITLE, _MARKS, _LEAST_ANSWER = 13, 3, 14
_GUIDE_AREA = 380


@dataclass(frozen=True)
class Answers:
    """One exercise's: a step to each row."""

    table: Table
    steps: Sequence[Step[Any]]
    is_half: bool = False  # of the page's width


@dataclass(frozen=True)
class FinalAnswers:
    exercises: Sequence[Answers]
    size: float  # of the type, in points

    @property
    def is_dense(self) -> bool:
        return self.size < EM


@dataclass(frozen=True)
class _Need:
    """What a row takes, in lines and ems."""

    lines: int
    title: float
    answer: float

    def lines_within(self, width: float) -> int:
        return max(ceil(self.title / _TITLE), self.lines * ceil(self.answer / (width - _TITLE - _MARKS)))


def fitted(exercises: Sequence[Answers], voice: Voice, paper: str) -> FinalAnswers:
    """If the smallest type is not enough, they run on to another page."""
    needs = [[_need(step, voice) for step in each.steps] for each in exercises]
    roomy = sum(_ROOMY_HEADING + _ROOMY_LINE * _lines(rows, _WHOLE / EM) for rows in needs)
    if _points(roomy, EM) <= _ROOM[paper]:
        return FinalAnswers(exercises, EM)
    size = next((size for size in _SIZES if _points(_dense_height(needs, size), size) <= _ROOM[paper]), _SIZES[-1])
    return FinalAnswers([_dense(each, _width(rows, size), size) for each, rows in zip(exercises, needs)], size)


def _need(step: Step[Any], voice: Voice) -> _Need:
    lines = voice(step.type.show(step.value)).count(LINE_BREAK) + 1
    length = sum(
        _NUMBER if isinstance(value, Decimal) else _CHARACTER * len(value) + _COMMA for value in leaves(step.value)
    )
    return _Need(lines, _CHARACTER * len(voice(step.title)), max(length / lines, _LEAST_ANSWER))


def _lines(rows: Sequence[_Need], width: float) -> int:
    return sum(row.lines_within(width) for row in rows)


def _points(height: float, size: float) -> float:
    """With the guide to marking below."""
    return size * (height + _GUIDE_AREA * size / _WHOLE)


def _width(rows: Sequence[_Need], size: float) -> int:
    fits_a_half = all(_TITLE + row.answer + _MARKS <= _HALF / size for row in rows)
    return _HALF if fits_a_half else _WHOLE


def _dense_height(needs: Sequence[Sequence[_Need]], size: float) -> float:
    """Two halves that follow one another stand abreast."""
    height, waiting = 0.0, 0.0
    for rows in needs:
        width = _width(rows, size)
        own = _HEADING + _LINE * _lines(rows, width / size)
        beside = waiting if width == _HALF else 0
        height += max(own - beside, 0)
        waiting = own if width == _HALF and not beside else 0
    return height


def _dense(answers: Answers, width: int, size: float) -> Answers:
    widths = (_TITLE, int(width / size) - _TITLE - _MARKS, _MARKS)
    table = replace(answers.table, head=(), widths=widths, is_whole=True)
    return replace(answers, table=table, is_half=width == _HALF)
