"""Rows that sum up the others. A name is not enough to leave one out: "Media" and "Total" also name things."""

import re
import statistics
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal

from grader.core.errors import Unreadable, excerpt
from grader.core.messages import say
from grader.tabular.cells import is_number, is_word, value_of
from grader.tabular.tables import Row, squashed, words

Statistic = Callable[[list[Decimal]], Decimal | int]
_STATISTICS: dict[str, Sequence[Statistic]] = {
    "(grand?|sub|suma)?total(s|es)?(general)?|sum|suma": (sum, statistics.mean),
    "mean|average|avg|media|promedio": (statistics.mean,),
    "median|mediana": (statistics.median,),
    "std|stdev|stddev|standarddeviation|desviacion(tipica|estandar)?": (statistics.stdev, statistics.pstdev),
    "count|recuento": (len,),
}
# These as often name a point, so they do unless their numbers say otherwise.
_COMMON_NAMES: dict[str, Sequence[Statistic]] = {
    "max(imum|imo)?": (max,),
    "min(imum|imo)?": (min,),
    "sd": (statistics.stdev, statistics.pstdev),
}
_ANY_NAME = re.compile("|".join([*_STATISTICS, *_COMMON_NAMES]))
_HINTS = frozenset(["total", "totals", "totales", "sum", "suma", "σ", "overall", "all", "todos", "todas"])
_FEWEST_SUMMED = 3  # rows, whose sum is then no chance


def _name(row: Row) -> str:
    return next(filter(is_word, row.raw), "")


def _statistics_of(row: Row, known: dict[str, Sequence[Statistic]]) -> Sequence[Statistic]:
    name = squashed(_name(row))
    return next((each for pattern, each in known.items() if re.fullmatch(pattern, name)), ())


def is_named_as_a_total(row: Row) -> bool:
    return bool(_ANY_NAME.fullmatch(squashed(_name(row))))


def _half_a_step(value: Decimal) -> Decimal:
    return Decimal("0.5").scaleb(int(value.as_tuple().exponent))


def _is_the_result(cell: str, column: Sequence[str], statistic: Statistic) -> bool:
    """With either decimal mark. Decimals may have been rounded after they were added up."""
    for mark in ".,":
        with suppress(Unreadable, statistics.StatisticsError):
            stated = value_of(cell, mark)
            values = [value_of(each, mark) for each in column]
            rounding = [_half_a_step(value) for value in values if value != value.to_integral_value()]
            slack = _half_a_step(stated) + (sum(rounding) if statistic is sum else max(rounding, default=0))
            if abs(statistic(values) - stated) <= slack:
                return True
    return False


def _sums_up(row: Row, data: Sequence[Row], candidates: Sequence[Statistic]) -> bool:
    for n, cell in enumerate(row.raw):
        if not is_number(cell):
            continue
        column = [each[n] for each in data if is_number(each[n])]
        if not column or not any(_is_the_result(cell, column, statistic) for statistic in candidates):
            return False
    return True


def _ends_in_a_sum(data: Sequence[Row]) -> bool:
    *others, last = data
    is_the_only_nameless = not _name(last) and all(map(_name, others))
    may_be_a_total = is_the_only_nameless or not _HINTS.isdisjoint(words(_name(last)))
    has_numbers = any(map(is_number, last.raw))
    return len(others) >= _FEWEST_SUMMED and may_be_a_total and has_numbers and _sums_up(last, others, [sum])


def _named_as_totals(body: Sequence[Row], head: Sequence[str]) -> dict[int, Row]:
    """By position. Not a matrix's object, which a column is named after, nor a class such as "alta, media, baja"."""
    names = [_name(row) for row in body]
    is_a_matrix = len(set(names) & set(filter(None, head))) >= max(len(body) - 2, 1)
    are_classes = len(set(names) - {""}) < sum(map(bool, names))
    named = {}
    for n, row in enumerate(body):
        ends_a_triangle = n > 0 and len(row.raw) == len(body[n - 1].raw) + 1
        is_an_object = is_a_matrix and (names[n] in head or ends_a_triangle)
        closes_the_table = n == len(body) - 1 >= _FEWEST_SUMMED and _sums_up(row, body[:n], [sum])
        is_a_class = are_classes and names[n] != row[0] and not closes_the_table
        if is_named_as_a_total(row) and not is_an_object and not is_a_class:
            named[n] = row
    return named


def totals_among(body: Sequence[Row], head: Sequence[str]) -> list[int]:
    """Their positions. A row that has a total's name and other numbers is refused."""
    named = _named_as_totals(body, head)
    data = [row for n, row in enumerate(body) if n not in named]
    if not data:
        return []
    if not named:
        return [len(body) - 1] if _ends_in_a_sum(data) else []
    totals = [n for n, row in named.items() if _is_surely_a_total(row, data)]
    for n, row in named.items():
        if n in totals:
            continue
        if _is_true_to(_COMMON_NAMES, row, data) and totals and n >= len(data):
            totals.append(n)
        elif _statistics_of(row, _STATISTICS) or _is_true_to(_COMMON_NAMES, row, data):
            raise Unreadable(say("tables.total_or_point", row=row.number, name=excerpt(_name(row))))
    return totals


def _is_surely_a_total(row: Row, data: Sequence[Row]) -> bool:
    """A point such as the "Media" of "Alta, Media, Baja" lies at the others' mean by its nature."""
    is_below_enough_rows = len(data) >= _FEWEST_SUMMED and row.number > data[-1].number
    is_a_sum = sum in _statistics_of(row, _STATISTICS)
    return (is_a_sum or is_below_enough_rows) and _is_true_to(_STATISTICS, row, data)


def _is_true_to(known: dict[str, Sequence[Statistic]], row: Row, data: Sequence[Row]) -> bool:
    candidates = _statistics_of(row, known)
    return bool(candidates) and any(map(is_number, row.raw)) and _sums_up(row, data, candidates)
