"""What runs inside Gradescope: python -m grader.lms.autograder ROOT."""

import json
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.core import files
from grader.core.errors import SpokenError
from grader.core.messages import Message, say
from grader.core.times import now
from grader.course.handin.attempts import Attempt
from grader.course.handin.authors import Authors
from grader.course.handin.handed import Download, Handed, Sighting
from grader.course.handin.log import Log, Stored
from grader.course.handin.submissions import Submission, read_submission
from grader.course.handin.uploads import Upload, gather
from grader.course.manifest import Manifest, Sheet
from grader.course.results.assessment import Assessment
from grader.course.results.case import Case
from grader.course.results.counting import assess
from grader.render.marked import rows_of


def _read(upload: Upload) -> Submission:
    try:
        return read_submission(upload.read())
    except SpokenError as error:
        return Submission(trouble=error.message)


def _author(authors: Authors, users: list[dict[str, Any]], submissions: list[Submission]) -> Sheet | None:
    """The platform's user. An instructor's test run has none, and anonymous versions belong to nobody."""
    owners = list(filter(None, (authors.by_code.get(submission.sheet) for submission in submissions)))
    if authors.anonymous or not users:
        return next(iter(owners), None)
    directory = authors.directory
    found = [
        directory.by_id("email", user.get("email") or "") or directory.by_id("id", str(user.get("sid")))
        for user in users
    ]
    known = list(filter(None, found))
    return next(
        (sheet for sheet in known if any(sheet.sheet == owner.sheet for owner in owners)), next(iter(known), None)
    )


def _tests(result: Assessment) -> list[dict[str, Any]]:
    """Even a step's score would let a student search for the answer, so all of it waits for the due date."""
    plan, tests = result.plan, list[dict[str, Any]]()
    for exercise in plan.counted:
        voice = plan.voice.at(result.problems[exercise.id].printed_decimals)
        worth = exercise.marks * plan.maximum / plan.raw_maximum
        for row in rows_of(result.markings[exercise.id]):
            mark = row.mark
            shows_key = mark.status != "correct" and row.expected is not None
            right = f"\n{voice.say('documents.right_answer')}: {voice(row.expected)}" if shows_key else ""
            test = {
                "name": f"{exercise.id} {exercise.heading(voice)} · {voice(mark.step.title)}",
                "score": round(float(mark.credit * mark.share * worth), 4),
                "max_score": round(float(mark.share * worth), 4),
                "output": voice(mark.message) + right,
            }
            tests.append(test | {"output_format": "text", "visibility": "after_due_date"})
    return tests


def _outcome(root: Path, manifest: Manifest) -> Assessment | list[Message]:
    """The marked result, or why there is none."""
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    with ExitStack() as stack:
        deliveries = gather([root / "submission"], stack, names_uploader=lambda _: False)
        uploads = {
            upload.name.partition("/")[2] or upload.name: _read(upload)
            for delivery in deliveries
            for upload in delivery.uploads
        }
    authors, one_file = Authors(manifest, Log()), say("platforms.autograder_one_file")
    sheet = _author(authors, metadata.get("users") or [], list(uploads.values()))
    if sheet is None or not uploads:
        return [one_file if sheet else say("platforms.autograder_unknown")]
    attempt = Attempt([_handed(authors, sheet, name, submission) for name, submission in uploads.items()])
    result = assess(Case(manifest.assignment, sheet, [attempt]))
    if result.status == "graded":
        return result
    return [one_file if hold.kind == "unordered" else hold.cause for hold in result.holds]


def _handed(authors: Authors, sheet: Sheet, name: str, submission: Submission) -> Handed:
    download = Download(number=0, run=1, time=now(), zone=None, archive=None, newest=None)
    attribution = authors.by(sheet, "account", submission, download.time)
    if attribution.doubt:  # its reason may name another student
        attribution = replace(attribution, doubt=say("platforms.autograder_code", code=sheet.sheet))
    return Handed(submission, attribution, [Sighting(download, Stored(origin=name), None)])


def run(root: Path) -> None:
    manifest = Manifest.model_validate_json((root / "source" / "manifest.json").read_bytes())
    voice = manifest.assignment.voice
    try:
        outcome = _outcome(root, manifest)
    except SpokenError as error:
        outcome = [error.message]
    results: dict[str, Any]
    if isinstance(outcome, Assessment):
        lines = [say("platforms.autograder_received"), *outcome.notes]
        results = {"score": float(outcome.total or 0), "tests": _tests(outcome)}
    else:
        lines, results = (
            [say("platforms.autograder_not_marked"), *outcome],
            {"score": 0, "extra_data": {"status": "needs_review"}},
        )
    results |= {
        "output": "\n".join(map(voice, lines)),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
    }
    files.write(root / "results" / "results.json", json.dumps(results))


if __name__ == "__main__":
    run(Path(sys.argv[1]))
