"""Numbers that are written with a unit: "120 €", "$120", "15%", "3 kg"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from grader.core.errors import excerpt
from grader.core.messages import say
from grader.tabular.cells import at_cell, is_number
from grader.tabular.tables import Row

_CURRENCY = r"[A-Z]{0,3}[$€£¥₹₩₽₺]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR|BRL|MXN|ARS|CLP|COP"
_MEASURE = (
    r"[kcdmµμn]?[mgls][²³23]?|[hkt]|ha|mi|ft|in|lbs?|oz|min|sec|hrs?|yrs?|k?cal|[km]?wh?|[km]?hz|[kmgt]b|mph|mmhg|m?mol|"
    r"ppm|bpm|pts|uds?|years?|months?|days?|hours?|euros?|dollars?|años?|mes|meses|días?|horas?|dólar|dólares"
)
_KNOWN = re.compile(rf"[%‰]|°[CF]?|º[CF]|[kKM]?(?:{_CURRENCY}|(?i:{_MEASURE}))(?:/\w+)?\.?")
_UNIT_FIRST = re.compile(rf"(?P<sign>[-+−]?)(?P<unit>{_CURRENCY}) ?(?P<number>.+)")
_UNIT_LAST = re.compile(r"(?P<number>[-+−]?[0-9.,' ]*[0-9])(?P<space> ?)(?P<unit>[^\s0-9.,']\S*)")
_LONGEST = 60  # characters


@dataclass(frozen=True)
class Amount:
    number: str
    unit: str


def is_a_unit(text: str) -> bool:
    return bool(_KNOWN.fullmatch(text))


def amount_in(cell: str) -> Amount | None:
    """Any word may be a unit after a space, as in "3 goals". Without one, "1A" is a name."""
    if len(cell) > _LONGEST or is_number(cell):
        return None
    if match := _UNIT_FIRST.fullmatch(cell):
        number = match["sign"] + match["number"]
        return Amount(number, match["unit"]) if is_number(number) else None
    match = _UNIT_LAST.fullmatch(cell)
    if not match or not is_number(match["number"]):
        return None
    unit = match["unit"]
    is_a_word = bool(match["space"]) and unit.isalpha()
    return Amount(match["number"], unit) if is_a_word or is_a_unit(unit) else None


def _singular(unit: str) -> str:
    """The same for "year" and "years", but not for "m" and "ms", or for "mW" and "MW"."""
    if len(unit) <= 2:
        return unit.replace("K", "k").replace("L", "l")
    if unit[0] in "mM" and unit[1:].lower() in ("wh", "hz"):
        return unit[0] + unit[1:].lower()
    return re.sub("(es)*e?s?$", "", unit.lower()) or unit


def bare(cells: Sequence[str]) -> list[str]:
    """The cells without their units, if they are amounts. "1 Ana" and "2 Luis" are names."""
    amounts = [amount_in(cell) for cell in cells]
    units = [amount.unit for amount in amounts if amount]
    has_known_units = any(map(is_a_unit, units))
    shares_a_word = len(units) > 1 and len(set(map(_singular, units))) == 1
    if not (has_known_units or shares_a_word):
        return list(cells)
    return [amount.number if amount else cell for amount, cell in zip(amounts, cells)]


def bare_rows(rows: Sequence[Row], *, has_headings: bool = False) -> list[Row]:
    """To find the data by, whatever their units. An amount that tops plain numbers may head them, as "100m" does."""
    columns: list[Sequence[str]] = []
    for cells in zip_longest(*(row.raw for row in rows), fillvalue=""):
        amounts = [amount_in(cell) for cell in cells]
        count = sum(map(bool, amounts))
        top = next(filter(None, cells), "")
        if has_headings and count == 1 and amount_in(top) and any(map(is_number, cells)):
            columns.append(cells)
        elif columns and count > 1:
            columns.append([amount.number if amount else cell for amount, cell in zip(amounts, cells)])
        else:
            columns.append(bare(cells))
    return [Row(row.number, list(cells[: len(row.raw)])) for row, cells in zip(rows, zip(*columns))]


def shared_unit(body: Sequence[Row], columns: Sequence[int], head: Sequence[str]) -> str:
    """The one unit of these cells, which is empty for plain numbers. Zero needs none."""
    first_cell, first_unit = "", ""
    for row in body:
        for column in columns:
            cell = row[column]
            amount = amount_in(cell)
            is_plain = is_number(cell) and bool(cell.strip("0.,"))
            if not (amount or is_plain):
                continue
            unit = amount.unit if amount else ""
            if not first_cell:
                first_cell, first_unit = cell, unit
            if _singular(unit) != _singular(first_unit):
                mixed = say("tables.mixed_units", first=excerpt(first_cell), other=excerpt(cell))
                raise at_cell(row, column, head, mixed)
    return first_unit


def without_units(row: Row, columns: Sequence[int]) -> Row:
    cells = list(row.raw)
    for column in columns:
        if amount := amount_in(row[column]):
            cells[column] = amount.number
    return Row(row.number, cells)
