"""Reading the records of format 1, which release 1.0.0 wrote.

The manifest and the log each carry their format and are migrated by themselves, in memory. Writing one back replaces it
whole, so a folder is sound wherever a run stops.
"""

from collections.abc import Callable
from typing import Any

import tomli

from grader.core.languages import TEMPLATES
from grader.core.models import validate
from grader.course.assignment.plan import Plan
from grader.course.handin.log import Log
from grader.course.issuing.boxes import with_boxes
from grader.course.issuing.wording import entries_on, with_wording
from grader.course.manifest import BoxMap, Manifest, Sheet
from grader.course.record import FORMAT

Json = dict[str, Any]
_REWORDED = TEMPLATES / "migration" / "wording-1.0.0.toml"


def manifest_from_1(data: Json, boxes_of: Callable[[Sheet], BoxMap | None]) -> Manifest:
    """The boxes' places come from the worksheets."""
    sheets = [_sheet(sheet, data.get("reissues", [])) for sheet in data["sheets"]]
    manifest = validate(Manifest, data | {"format": FORMAT, "sheets": sheets})
    manifest = manifest.model_copy(update={"assignment": _with_its_words(manifest)})
    return with_boxes(manifest, {sheet.student: boxes_of(sheet) for sheet in manifest.sheets})


def _with_its_words(manifest: Manifest) -> Plan:
    """The catalogue has the words of 1.0.0, except for the entries that were reworded since."""
    entries = entries_on(edition for sheet in manifest.sheets for edition in sheet.editions)
    entries |= {"terms.cluster", "terms.sse"}
    reworded = tomli.loads(_REWORDED.read_text(encoding="utf-8"))
    texts = {key: reworded[key] for key in sorted(entries & reworded.keys())}
    return with_wording(manifest.assignment.model_copy(update={"issued_wording": texts}), entries)


def _sheet(sheet: Json, reissues: list[Json]) -> Json:
    """Each reissue that touched the sheet left an earlier edition, but a late student missed the first ones.

    Groups may have changed since, so theirs all take the time of the first reissue, which can only hold more files.
    """
    editions = sheet.get("earlier", [])
    touching = [each for each in reissues if each["exercises"] or sheet["student"] in each["students"]]
    if sheet.get("group") or len(touching) < len(editions):
        touching = reissues[:1] * len(editions)
    earlier: list[Json] = []
    withdrawal = reissues[0]["time"] if editions else None
    for edition, reissue in zip(reversed(editions), reversed(touching)):
        if sheet["student"] in reissue["students"]:
            withdrawal = reissue["time"]
        times = {"replaced": reissue["time"], "withdrawn": withdrawal if edition["withdrawn"] else None}
        earlier.insert(0, edition | times | {"program": "1.0.0"})
    return sheet | {"earlier": earlier, "program": "1.0.0"}


def log_from_1(data: Json) -> Log:
    imports = []
    for run, batch in enumerate(data.get("imports", []), 1):
        imports.append(batch | {"run": run, "alone": len(batch["files"]) == 1, "migrated": True})
    numbers = data.get("numbers", {})
    bindings: Json = {f"marks|{row}": {"scale": scale} for row, scale in data.get("override_scales", {}).items()}
    for number, (row, accepted) in enumerate(data.get("accepted", {}).items()):
        student, _, reason = row.partition("|")
        bindings[f"accept|{student}|#{number}"] = {"files": list(filter(None, accepted)), "reason": reason}
    migrated = {
        "imports": imports,
        "ids": {student: {role: ids[role] for role in ids if role != "moodle"} for student, ids in numbers.items()},
        "participants": {ids["moodle"]: student for student, ids in numbers.items() if "moodle" in ids},
        "bindings": bindings,
    }
    return validate(Log, migrated)
