"""How a table of data is to be read, and how it was."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from grader.core import limits
from grader.core.messages import Joined, Message, say
from grader.core.models import Model
from grader.core.numbers import places

Form = Literal["points", "distances", "similarities"]
_MOST_PADDED = 4  # decimals; programs pad to more than people do
_MOST_LISTED = 12


def _column(raw: object) -> object:
    return str(raw) if isinstance(raw, int | Decimal) and not isinstance(raw, bool) else raw


def _columns(raw: object) -> object:
    return (
        [name.strip() for name in raw.split(",")] if isinstance(raw, str) else raw if isinstance(raw, list) else [raw]
    )


Column = Annotated[str, BeforeValidator(_column)]  # its heading, or its number from 1


class Choices(Model):
    """What the instructor says where the table alone has two readings."""

    data: Form | None = None
    label: Column | None = None
    columns: Annotated[list[Column], Field(min_length=1), BeforeValidator(_columns)] | None = None
    header: bool | None = None
    across: bool | None = None  # each point is a column
    decimal_mark: Literal[".", ","] | None = None


@dataclass(frozen=True)
class Reading:
    form: Form
    labels: list[str]
    rows: Sequence[Sequence[Decimal | None]]  # a matrix may have gaps; a point has none
    variables: Sequence[str] = ()  # the headings of the columns used
    units: Sequence[str] = ()  # that the cells were written with: one for each column used, or a matrix's one
    label_column: str | None = None
    columns_left_out: Sequence[str] = ()
    rows_left_out: Sequence[int] = ()
    sheets_left_out: Sequence[str] = ()
    incomplete: Sequence[int] = ()  # the rows that a sample is not drawn from

    @property
    def keys(self) -> dict[str, Any]:
        """Those of a problem."""
        if self.form != "points":
            cells = [cell for row in self.rows for cell in row]
            return {"labels": self.labels, self.form: self.rows} | _trailing_zeros([cells])
        is_named = all(self.variables) and len(set(self.variables)) == len(self.variables)
        is_plain = [name.lower() for name in self.variables] == list("xyz")[: len(self.variables)]
        names = (
            {"variables": [name[: limits.LABEL_LENGTH] for name in self.variables]} if is_named and not is_plain else {}
        )
        return {"points": dict(zip(self.labels, self.rows))} | names | _trailing_zeros(list(zip(*self.rows)))

    @property
    def account(self) -> Message:
        """It names all that was left out."""
        count = len(self.labels)
        if self.form == "points":
            used = [name or n for n, name in enumerate(self.variables, 1)] or len(self.rows[0])
            key = "tables.read_points" if self.variables else "tables.read_points_unnamed"
            sentences = [say(key, count=count, columns=used)]
            sentences += [say("tables.read_label", column=self.label_column)] if self.label_column else []
        else:
            sentences = [say(f"tables.read_{self.form}", count=count, labels=_listed(self.labels))]
        if any(self.units):
            sentences.append(say("tables.read_units", units=self._units_by_column))
        return say("input.plain", what=Joined(" ", [*sentences, *self.omissions]))

    @property
    def _units_by_column(self) -> list[str]:
        if not self.variables:
            return [unit for unit in self.units if unit]
        return [f"{name} ({unit})" for name, unit in zip(self.variables, self.units) if unit]

    @property
    def omissions(self) -> list[Message]:
        left: dict[str, Sequence[object]] = {
            "columns": self.columns_left_out,
            "rows": self.rows_left_out,
            "incomplete": self.incomplete,
            "sheets": self.sheets_left_out,
        }
        return [say(f"tables.left_{what}", which=_listed(each)) for what, each in left.items() if each]


def _listed(items: Sequence[object]) -> object:
    shown = Joined(", ", items[:_MOST_LISTED])
    return shown if len(items) <= _MOST_LISTED else say("tables.and_more", first=shown, count=len(items) - _MOST_LISTED)


def _trailing_zeros(variables: Sequence[Sequence[Decimal | None]]) -> dict[str, list[int]]:
    """The decimals that each was written with, if some would lose a zero."""
    numbers = [[value for value in values if value is not None] for values in variables]
    needed = [max(map(places, values), default=0) for values in numbers]
    written = [max((-int(value.as_tuple().exponent) for value in values), default=0) for values in numbers]
    kept = [count if least < count <= _MOST_PADDED else 0 for least, count in zip(needed, written)]
    return {"table_decimals": kept} if any(kept) else {}
