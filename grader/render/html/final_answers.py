"""The first page of a key: every final answer, set small enough to stay on that page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.core.blocks import Table
from grader.core.messages import LINE_BREAK, Voice
from grader.render.html.tables import EM

_PAGE, _LEADING = 560, 1.2  # the points that letter paper has below the masthead; ems to a line
_ROOMY_LINES = 38
_LARGEST, _SMALLEST = 7.5, 5  # points, when they are set two abreast
_HALF_WIDTHS, _HALF_CHARACTERS = (12, 17, 3), 38
_HEADING_LINES = 2
_HALF_SHARE = 0.62  # of its height, since tables that stand abreast are seldom equally long


@dataclass(frozen=True)
class FinalAnswers:
    tables: Sequence[Table]
    size: float  # of the type, in points

    @property
    def is_dense(self) -> bool:
        return self.size < EM

    def is_half(self, index: int) -> bool:
        return self.tables[index].widths == _HALF_WIDTHS


def fitted(tables: Sequence[tuple[Table, Voice]]) -> FinalAnswers:
    answers = [[line for row in table.rows for line in voice(row[1]).split(LINE_BREAK)] for table, voice in tables]
    if sum(len(lines) + _HEADING_LINES + 1 for lines in answers) <= _ROOMY_LINES:
        return FinalAnswers([table for table, _ in tables], EM)
    found, height = [], 0.0
    for (table, _), lines in zip(tables, answers):
        is_short = max(map(len, lines), default=0) <= _HALF_CHARACTERS
        found.append(replace(table, head=(), widths=_HALF_WIDTHS if is_short else table.widths))
        height += (len(lines) + _HEADING_LINES) * (_HALF_SHARE if is_short else 1)
    half_points = 2 * _PAGE // (_LEADING * height)
    return FinalAnswers(found, min(max(half_points / 2, _SMALLEST), _LARGEST))
