"""The numbers in a table's cells."""

import re
from collections.abc import Sequence
from decimal import Context, Decimal

from grader.core.errors import Unreadable, excerpt
from grader.core.expressions import MaybeThousands, parse_number
from grader.core.messages import Message, say
from grader.tabular.tables import Row

_EMPTY = frozenset(["", "-", "–", "—", "?", "na", "n/a", "nan", "null", "none", "#n/a", "#n/d", "<na>"])
# Narrower than what a student may type: in a table, 2024-01-05 is no subtraction and (1,2) no decimal.
_NUMBER = re.compile(r"[-+−]?([0-9]{1,3}( [0-9]{3})+)?[0-9.,']*(?<=[0-9])\.?([eE][-+]?[0-9]+|/[0-9]+)?|(sqrt|√).*")
_LARGE = 100
_FLOAT = Context(prec=15)  # NumPy writes 5.1 as 5.099999999999999645e+00


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_empty(cell: str) -> bool:
    return cell.lower() in _EMPTY


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_empty(cell)


def at_cell(row: Row, column: int, head: Sequence[str], what: Message) -> Unreadable:
    name = head[column] if column < len(head) and head[column] else column + 1
    return Unreadable(say("input.at", place=say("course.cell", row=row.number, column=name), what=what))


def value_of(text: str, decimal_mark: str | None) -> Decimal:
    if not is_number(text):
        raise Unreadable(say("tables.not_a_number", found=excerpt(text)))
    if decimal_mark is None:
        value = parse_number(text)
        has_binary_noise = len(value.as_tuple().digits) > _FLOAT.prec and re.fullmatch(r"[-+.0-9eE]+", text)
        return _FLOAT.normalize(value) + 0 if has_binary_noise else value
    thousands = "," if decimal_mark == "." else "."
    if re.search(rf"\{thousands}(?![0-9]{{3}}(?![0-9]))", text):
        raise Unreadable(say("tables.other_mark", found=excerpt(text), mark=decimal_mark))
    return +parse_number(text.replace(thousands, ""))


def _may_be_thousands(values: dict[str, Decimal], separator: str) -> list[str]:
    """The cells like "1.234", where the rest of the table does not show that they are decimals."""
    plain = {text: value for text, value in values.items() if not isinstance(value, MaybeThousands)}
    marks = {mark for text in plain for mark in re.findall(r"([.,])[0-9]+(?:[eE].*)?$", text)}
    doubtful = [text for text in values if text not in plain and text[-4] not in marks]
    is_against_the_separator = any(text[-4] == {";": ".", ",": ","}.get(separator) for text in doubtful)
    are_round = all(text.endswith("00") for text in doubtful)
    has_large = any(abs(value) >= _LARGE for value in plain.values())
    return doubtful if marks or is_against_the_separator or are_round or has_large else []


def values_of(
    body: Sequence[Row], columns: Sequence[int], head: Sequence[str], separator: str, decimal_mark: str | None
) -> list[list[Decimal | None]]:
    """None stands for an empty cell."""
    texts = [[row[column] for column in columns] for row in body]
    firsts: dict[str, tuple[Row, int]] = {}
    for row, cells in zip(body, texts):
        for column, text in zip(columns, cells):
            firsts.setdefault(text, (row, column))
    values = {}
    for text in (text for text in firsts if not is_empty(text)):
        try:
            values[text] = value_of(text, decimal_mark)
        except Unreadable as error:
            raise at_cell(*firsts[text], head, error.message) from None
    for text in _may_be_thousands(values, separator):
        raise at_cell(*firsts[text], head, say("course.maybe_thousands", found=text))
    return [[values.get(text) for text in cells] for cells in texts]
