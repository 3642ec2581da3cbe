"""Blackboard's gradebook upload."""

import re
from decimal import Decimal

from grader.core.errors import GraderError, about
from grader.core.expressions import parse_number
from grader.core.messages import say
from grader.course.people.roster import Person
from grader.course.results.records import Result
from grader.lms.columns import Column, choose_column
from grader.lms.new_grades import GradeRow, new_grades
from grader.lms.request import Product, Request, needs_download
from grader.tabular.tables import as_text, squashed, to_csv, words

# Homework [Total Pts: 1,000 Score] |4815
_COLUMN = re.compile(
    r"(?P<title>.*?) ?\[(?P<label>[^\[\]0-9]*)(?P<maximum>[0-9](?:[0-9., ]*[0-9])?)?(?P<display>[^\[\]]*)\]"
    r" ?\|(?P<id>[0-9]+)"
)
_ONE_GROUP = re.compile(r"[1-9][0-9]{0,2}(?P<mark>[.,])[0-9]{3}")
_IDENTITY = ("last", "first", "username", "id")
_EXEMPT = ("exempt", "exento", "exenta")


def grades(request: Request) -> Product:
    roster, header = request.require_roster("blackboard", "username")
    headings = {n: match for n, cell in enumerate(header.cells) if (match := _COLUMN.fullmatch(cell))}
    columns = [Column(n, match[0], match["title"], match["id"]) for n, match in headings.items()]
    calculated = [column for column in columns if _is_calculated(headings[column.position])]
    open_columns = [column for column in columns if column not in calculated]
    named = [column for column in calculated if request.column and column.is_called(request.column)]
    if named or (calculated and not open_columns):
        raise GraderError(say("platforms.calculated_column", column=(named or calculated)[0].heading))
    column = choose_column(request, roster, open_columns) if open_columns else None
    if column is None:  # a column without Blackboard's id would become text worth no points
        raise needs_download("blackboard")
    with about(column.heading):
        maximum = _maximum(headings[column.position]) or request.plan.maximum
    identity = sorted(roster.columns[role] for role in _IDENTITY if role in roster.columns)

    def row(person: Person, result: Result) -> GradeRow:
        cell = person.cell(column.position)
        bar = say("platforms.left_excused", who=result.who, cell=cell) if squashed(cell) in _EXEMPT else None
        cells = [as_text(person.cell(n)) for n in identity]
        return GradeRow(person.cell(roster.columns["username"]), cells, result, maximum, cell, bar=bar)

    request.notes.append(say("platforms.filled_column", column=column.heading, max=maximum))
    rows = [row(person, result) for person, _, result in request.graded(request.matched(roster))]
    table = [[*(header[n] for n in identity), as_text(column.heading)]]
    table += new_grades(request, f"blackboard {column.id}", rows)
    steps = say("platforms.steps_blackboard")
    if roster.table.separator == "\t":
        return Product("blackboard-grades.xls", to_csv(table, "\t", quote_all=True).encode("utf-16"), steps)
    return Product("blackboard-grades.csv", to_csv(table, quote_all=True).encode("utf-8-sig"), steps)


def _is_calculated(heading: re.Match[str]) -> bool:
    """Such a column has words before its points: "Total Pts: up to 55"."""
    return bool(heading["maximum"] and words(heading["label"].partition(":")[2]))


def _maximum(heading: re.Match[str]) -> Decimal | None:
    if squashed(heading["display"]) in ("percentage", "porcentaje"):
        return Decimal(100)
    if not heading["maximum"]:
        return None
    return parse_number(_ungrouped(heading["maximum"], is_english=squashed(heading["label"]) == "totalpts"))


def _ungrouped(number: str, *, is_english: bool) -> str:
    """Without its thousands marks. A heading's decimals never end in zero, so 1.000 is a thousand in any language."""
    number = number.replace(" ", "")
    marks = re.findall("[.,]", number)
    if lone := _ONE_GROUP.fullmatch(number):
        is_grouped = number.endswith("0") or lone["mark"] == ("," if is_english else ".")
    else:
        is_grouped = len(marks) > 1
    return number.replace(marks[0], "") if is_grouped else number
