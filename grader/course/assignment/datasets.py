"""The instructor's own problems: a JSON problem, or points or a matrix in a table or an ARFF file."""

import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from grader.core import files, limits, typed_json
from grader.core.errors import Unreadable, about
from grader.core.expressions import parse_number
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.exercises.problem import Problem
from grader.exercises.registry import find_kind, parse_problem
from grader.tabular.numeric import check_count, read_numbers
from grader.tabular.tables import read_table

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".xlsm", ".ods")


def load_problem(path: Path, options: Mapping[str, Any] | None = None) -> Problem:
    """`options` are problem keys that add to or replace the file's. For a table, `data` says what it holds."""
    options = dict(options or {})
    with about(path):
        suffix = path.suffix.lower()
        if suffix == ".arff":
            options.pop("data", None)
            data = {"points": _arff_points(files.decode(files.read_bytes(path, limits.PROBLEM_BYTES)))}
        elif suffix in _TABLES and not files.read_bytes(path).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{"):
            data = read_numbers(read_table(path), options.pop("data", None))
        else:
            data = typed_json.loads(files.decode(files.read_bytes(path, limits.PROBLEM_BYTES)))
        return with_options(data, options)


def with_options(data: Any, options: Mapping[str, Any]) -> Problem:
    if not isinstance(data, dict):
        return parse_problem(data)
    own = {key.strip().lower(): value for key, value in data.items()}
    if "kind" in own and "kind" in options and find_kind(own["kind"]) != find_kind(options["kind"]):
        raise not_allowed("kind", own["kind"], options["kind"])
    return parse_problem(
        {key: value for key, value in data.items() if key.strip().lower() not in options} | dict(options)
    )


def _arff_points(text: str) -> dict[str, list[Decimal]]:
    """The numeric attributes of each instance. Weka's class and other nominal attributes are no coordinates."""
    head, *data = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    attributes = re.findall(r"""(?im)^[ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S+)""", head)
    numeric = [n for n, (_, kind) in enumerate(attributes) if kind.lower() in ("numeric", "real", "integer")]
    if not data or not numeric:
        raise Unreadable(say("course.arff_broken"))
    points: dict[str, list[Decimal]] = {}
    for number, line in enumerate(data[0].splitlines(), head.count("\n") + 1):
        cells = [cell for cell in re.findall(r"""'[^']*'|"[^"]*"|%.*|[^\s,%]+""", line) if cell[0] != "%"]
        if cells and len(cells) != len(attributes):
            raise Unreadable(say("givens.row_too_long", row=number, found=len(cells), count=len(attributes)))
        with about(say("course.row_n", n=number)):
            points |= {str(len(points) + 1): [+parse_number(cells[n]) for n in numeric]} if cells else {}
        check_count(len(points))
    return points
