"""Canvas's and Blackboard's gradebook files, with one column filled in."""

import re
from collections.abc import Callable
from decimal import Decimal

from grader.core.errors import GraderError, about
from grader.core.expressions import parse_number
from grader.core.messages import say
from grader.course.people.roster import Roster
from grader.lms.request import Product, Request, scaled
from grader.tabular.tables import Row, as_text, squashed, to_csv

_CANVAS_COLUMN = re.compile(r"(?P<title>.*) \((?P<id>[0-9]+)\)")
_BLACKBOARD_COLUMN = re.compile(
    r"(?P<title>.*?) ?\[[^\]0-9]*(?P<maximum>[0-9][0-9.,]*)?(?P<display>[^\]]*)\] ?\|(?P<id>[0-9]+)"
)


def _choose(request: Request, roster: Roster, header: Row, pattern: re.Pattern[str]) -> tuple[int | None, set[int]]:
    """The column to fill, if the file has any for grades; and those of other assignments."""
    graded = {n: match for n, cell in enumerate(header.cells) if (match := pattern.fullmatch(cell))}
    wanted = squashed(request.column or request.plan.title)
    named = [n for n, match in graded.items() if wanted in map(squashed, (match[0], match["title"], match["id"]))]
    found = named or ([] if request.column else list(graded))
    # A lone column under another title is probably ours, unless it is already full of grades.
    filled = sum(bool(person.row and person.row[found[0]]) for person in roster.people) if found else 0
    if len(found) > 1 or (not named and (request.column or 2 * filled > len(roster.people))):
        raise GraderError(say("platforms.which_column", heads=[match[0] for match in graded.values()]))
    return next(iter(found), None), graded.keys() - set(found)


def _filled(
    request: Request, roster: Roster, header: Row, pattern: re.Pattern[str], maximum: Callable[[int], Decimal]
) -> list[list[str]]:
    """Other assignments' columns are dropped, so that an old download cannot undo newer grades."""
    column, others = _choose(request, roster, header, pattern)
    width = len(header.raw) + (column is None)
    rows = {row.number: (row.raw + [""] * width)[:width] for row in roster.table.rows if row.number >= header.number}
    with about(header[column]):
        out_of = request.plan.maximum if column is None else maximum(column)
    if column is None:
        column = width - 1
        rows[header.number][column] = as_text(request.plan.title)
        for cells in rows.values():
            cells[column] = f"{out_of:f}" if squashed(cells[0]) == "pointspossible" else cells[column]
    for person, sheet, result in request.graded(request.matched(roster)):
        assert person.row
        if person.row[column].upper() in ("EX", "N/A"):
            request.attention.append(say("platforms.left_excused", who=sheet.who, cell=person.row[column]))
        else:
            rows[person.row.number][column] = scaled(result, out_of)
    request.notes.append(say("platforms.filled_column", column=rows[header.number][column], max=out_of))
    return [[cell for n, cell in enumerate(cells) if n not in others] for cells in rows.values()]


def canvas(request: Request) -> Product:
    roster, header = request.require_roster("canvas", "canvas")
    points = next((row for row in roster.table.rows if squashed(row[0]) in ("pointspossible", "puntosposibles")), None)

    def maximum(column: int) -> Decimal:
        return (parse_number(points[column]) if points and points[column] else None) or request.plan.maximum

    text = to_csv(_filled(request, roster, header, _CANVAS_COLUMN, maximum), roster.table.separator.replace("\t", ","))
    return Product(
        "canvas-grades.csv",
        text.encode("utf-8-sig" if roster.table.separator == ";" else "utf-8"),
        say("platforms.steps_canvas"),
    )


def blackboard(request: Request) -> Product:
    roster, header = request.require_roster("blackboard", "username")
    if "canvas" in roster.columns or not any(map(_BLACKBOARD_COLUMN.fullmatch, header.cells)):
        request.require_roster("blackboard")  # a column without Blackboard's id would become text worth no points

    def maximum(column: int) -> Decimal:
        match = _BLACKBOARD_COLUMN.fullmatch(header[column])
        if match and squashed(match["display"]) in ("percentage", "porcentaje"):
            return Decimal(100)
        return (parse_number(match["maximum"]) if match and match["maximum"] else None) or request.plan.maximum

    rows, steps = _filled(request, roster, header, _BLACKBOARD_COLUMN, maximum), say("platforms.steps_blackboard")
    if roster.table.separator == "\t":
        return Product("blackboard-grades.xls", to_csv(rows, "\t", quote_all=True).encode("utf-16"), steps)
    return Product("blackboard-grades.csv", to_csv(rows, quote_all=True).encode("utf-8-sig"), steps)
