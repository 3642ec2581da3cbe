"""Reading the records of format 1, which release 1.0.0 wrote.

The manifest and the log each carry their format and are migrated by themselves, in memory. Writing one back replaces it
whole, so a folder is sound wherever a run stops.
"""

from collections.abc import Callable
from typing import Any

from grader.core.models import validate
from grader.course.handin.log import Log
from grader.course.issuing.boxes import with_boxes
from grader.course.issuing.wording import entries_used, with_wording
from grader.course.manifest import BoxMap, Manifest, Sheet
from grader.course.record import FORMAT
from grader.exercises.registry import parse_problem

Json = dict[str, Any]


def manifest_from_1(data: Json, boxes_of: Callable[[Sheet], BoxMap | None]) -> Manifest:
    """The questions' words come from the catalogue, and the boxes' places from the worksheets."""
    groups = {sheet["student"]: sheet.get("group") for sheet in data["sheets"]}
    sheets = [_sheet(sheet, data.get("reissues", []), groups) for sheet in data["sheets"]]
    manifest = validate(Manifest, data | {"format": FORMAT, "sheets": sheets})
    editions = [edition for sheet in manifest.sheets for edition in sheet.editions]
    problems = (parse_problem(problem) for edition in editions for problem in edition.problems.values())
    plan = with_wording(manifest.assignment, set().union(*map(entries_used, problems)))
    manifest = manifest.model_copy(update={"assignment": plan})
    return with_boxes(manifest, {sheet.student: boxes_of(sheet) for sheet in manifest.sheets})


def _sheet(sheet: Json, reissues: list[Json], groups: dict[str, str | None]) -> Json:
    """Each reissue that touched the sheet left an earlier edition. A late student missed the first ones."""

    def names_it(reissue: Json) -> bool:
        shared = sheet.get("group") and sheet["group"] in map(groups.get, reissue["students"])
        return bool(shared) or sheet["student"] in reissue["students"]

    touching = [reissue for reissue in reissues if reissue["exercises"] or names_it(reissue)]
    earlier, withdrawal = list[Json](), None
    for edition, reissue in zip(reversed(sheet.get("earlier", [])), reversed(touching)):
        withdrawal = reissue["time"] if names_it(reissue) else withdrawal
        times = {"replaced": reissue["time"], "withdrawn": withdrawal if edition["withdrawn"] else None}
        earlier.insert(0, edition | times | {"program": "1.0.0"})
    if len(earlier) != len(sheet.get("earlier", [])):
        raise ValueError(sheet["student"])
    return sheet | {"earlier": earlier, "program": "1.0.0"}


def log_from_1(data: Json) -> Log:
    imports = []
    for run, batch in enumerate(data.get("imports", []), 1):
        lone = len(batch["files"]) == 1
        imports.append(batch | {"run": run, "alone": lone, "anew": lone})
    numbers = data.get("numbers", {})
    bindings: Json = {f"marks|{row}": {"scale": scale} for row, scale in data.get("override_scales", {}).items()}
    for row, accepted in data.get("accepted", {}).items():
        student, _, reason = row.partition("|")
        bindings[f"accept|{student}||{reason}"] = {"files": list(filter(None, accepted))}
    migrated = {
        "imports": imports,
        "ids": {student: {role: ids[role] for role in ids if role != "moodle"} for student, ids in numbers.items()},
        "participants": {ids["moodle"]: student for student, ids in numbers.items() if "moodle" in ids},
        "bindings": bindings,
    }
    return validate(Log, migrated)
