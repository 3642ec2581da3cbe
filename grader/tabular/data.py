"""A file of data, as points or as a matrix. Where it has two readings, it is refused and the option is named."""

from dataclasses import replace
from pathlib import Path

from grader.core import files, limits
from grader.core.errors import Unreadable
from grader.core.messages import say
from grader.tabular.arff import arff_layout
from grader.tabular.layout import lay_out
from grader.tabular.matrices import is_a_matrix, read_matrix
from grader.tabular.points import read_points
from grader.tabular.printouts import array_in, check_whole, pairs_in
from grader.tabular.reading import Choices, Reading
from grader.tabular.tables import Row, Table, is_workbook, read_table, table_in

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".xlsm", ".ods", ".arff")
_TITLE_ROWS = 20


def read_data(path: Path, choices: Choices, *, to_sample: bool = False) -> Reading:
    """A data set that is only sampled may be longer than a problem, and may have rows with gaps."""
    data = files.read_bytes(path)
    if path.suffix.lower() == ".arff":
        return _read_arff(files.decode(data), choices, to_sample)
    if is_workbook(data):
        return _read(read_table(path), choices, to_sample)
    return read_text(files.decode(data), choices, to_sample=to_sample)


def read_text(text: str, choices: Choices, *, to_sample: bool = False) -> Reading:
    check_whole(text)
    if array := array_in(text, choices.data):
        return _read(array, choices.model_copy(update={"header": False, "decimal_mark": "."}), to_sample)
    table = pairs_in(text) or table_in(text)
    if table.separator == choices.decimal_mark and '"' not in text:  # then those commas part no cells
        table = Table([Row(row.number, [",".join(row.raw)]) for row in table.rows])
    return _read(table, choices, to_sample)


def _check_count(count: int, to_sample: bool) -> None:
    if count > (limits.DATA_SET_ROWS if to_sample else limits.POINTS):
        limit = say("tables.too_many_rows", limit=limits.DATA_SET_ROWS)
        raise Unreadable(limit if to_sample else say("course.too_many_points", limit=limits.POINTS))


def _read(table: Table, choices: Choices, to_sample: bool) -> Reading:
    _check_count(len(table.rows) - _TITLE_ROWS, to_sample)
    layout = lay_out(table, choices)
    asks_for_points = choices.data == "points" or (
        not choices.data and (choices.columns or choices.label or choices.across)
    )
    if asks_for_points or not (choices.data or is_a_matrix(layout)):
        reading = read_points(layout, choices, skip_incomplete=to_sample)
    else:
        _check_count(len(layout.body), to_sample=False)
        reading = read_matrix(layout, choices)
    _check_count(len(reading.labels), to_sample)
    return replace(reading, sheets_left_out=table.unread_sheets)


def _read_arff(text: str, choices: Choices, to_sample: bool) -> Reading:
    """Its header says which attributes are numbers, and Weka takes every one of them as data."""
    _check_count(text.count("\n") // 4 - limits.POINTS, to_sample)
    layout, numeric = arff_layout(text)
    _check_count(len(layout.body), to_sample)
    columns = choices.columns or [name for name in numeric if name != choices.label]
    told = choices.model_copy(update={"columns": columns, "decimal_mark": ".", "across": False})
    return read_points(layout, told, skip_incomplete=to_sample, guess_label=False)
