"""The class's results as files: results.json for programs, and the gradebook for spreadsheets."""

import io
import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from grader.core import files
from grader.core.errors import GraderError
from grader.core.messages import Message, say
from grader.course.assignment.plan import Plan
from grader.course.handin.store import LOG
from grader.course.manifest import FORMAT, Folder, Manifest, readable_json
from grader.course.results.overrides import separator_for
from grader.tabular.tables import as_text, to_csv

Entry = dict[str, Any]  # one student's item of results.json


def _load(folder: Folder) -> dict[str, Any]:
    """The last results, or none if they cannot be read: they can always be worked out again."""
    try:
        return dict(json.loads((folder.results / "results.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def load_entries(folder: Folder) -> list[Entry]:
    return list(_load(folder).get("students", []))


def inputs_digest(folder: Folder, manifest: Manifest) -> str:
    """Changes when anything that the results were worked out from does."""
    paths = (folder.manifest, folder.overrides, folder.submissions / LOG, folder.root / (manifest.source or ""))
    return files.digest(b"".join(path.read_bytes() for path in paths if path.is_file()))[:16]


def is_stale(folder: Folder) -> bool:
    last = _load(folder)
    return bool(last) and last.get("inputs") != inputs_digest(folder, folder.load())


def require_entries(folder: Folder) -> dict[str, Entry]:
    if entries := load_entries(folder):
        return {entry["student"]: entry for entry in entries}
    raise GraderError(say("course.not_graded", path=folder.root))


def save_entries(folder: Folder, entries: Sequence[Entry], inputs: str) -> None:
    files.write(
        folder.results / "results.json", readable_json({"format": FORMAT, "inputs": inputs, "students": entries})
    )


def earlier_grades(folder: Folder) -> dict[str, tuple[float | None, float]]:
    return {entry["student"]: (entry["total"], entry["max"]) for entry in load_entries(folder)}


def changed_grades(before: dict[str, tuple[float | None, float]], entries: Sequence[Entry]) -> list[Message]:
    """A first grade is not a change."""

    def grade(total: float | None, maximum: float) -> object:
        return None if total is None else say("course.out_of", marks=Decimal(str(total)), max=Decimal(str(maximum)))

    pairs = ((entry, before.get(entry["student"], (None, 0)), (entry["total"], entry["max"])) for entry in entries)
    return [
        say("course.grade_changed", who=who(entry), old=grade(*old), new=grade(*new))
        for entry, old, new in pairs
        if old[0] is not None and old != new
    ]


def who(entry: Entry) -> str:
    return (
        f"{entry['name']} ({entry['student']})"
        if entry["name"] not in ("", entry["student"])
        else str(entry["student"])
    )


def save_gradebook(folder: Folder, plan: Plan, entries: Sequence[Entry]) -> None:
    names = [exercise.id for exercise in plan.exercises]
    rows: list[list[str | float | None]] = [["student", "name", "status", *names, "total", "max"]]
    for entry in entries:
        marks = [entry["exercises"].get(name, {}).get("marks") for name in names]
        rows.append([entry["student"], entry["name"], entry["status"], *marks, entry["total"], entry["max"]])

    def cell(value: str | float | None) -> str:
        if isinstance(value, str):
            return as_text(value)
        return "" if value is None else str(value).replace(".", "," if plan.language == "es" else ".")

    text = to_csv(([cell(value) for value in row] for row in rows), separator_for(plan))
    files.write(folder.results / "gradebook.csv", text.encode("utf-8-sig"))
    files.write(folder.results / "gradebook.xlsx", _workbook(rows))


def _workbook(rows: Sequence[Sequence[str | float | None]]) -> bytes:
    """Unlike a CSV file, a workbook can tell Excel that 00429 is text."""
    import xlsxwriter

    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet, bold, text = book.add_worksheet(), book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 2)
        sheet.set_column(0, 1, 28)
        sheet.set_column(2, 2, 14)
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(y, x, value, text if y else bold)
                elif value is not None:
                    sheet.write_number(y, x, value)
    return data.getvalue()
