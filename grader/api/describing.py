"""Students and attempts, as the API's records."""

from copy import deepcopy
from datetime import datetime
from functools import partial

from grader.api.records import Attempt, File, SheetChange, Student
from grader.course.folder import Folder
from grader.course.handin.handed import Handed
from grader.course.issuing.restoring import restorable
from grader.course.manifest import Manifest, Sheet
from grader.course.results.case import Case
from grader.course.results.lateness import lateness_of


def student_record(folder: Folder, sheet: Sheet) -> Student:
    return Student(
        student=sheet.student,
        name=sheet.name,
        email=sheet.ids.get("email"),
        section=sheet.section,
        group=sheet.group,
        sheet=sheet.sheet,
        folder=folder.student(sheet),
        withdrawn=bool(sheet.withdrawn),
    )


def sheet_changes(manifest: Manifest) -> list[SheetChange]:
    """Oldest first."""
    changes = []
    for sheet in manifest.sheets:
        change = partial(SheetChange, student=sheet.student, name=sheet.name)
        for reissue in (each for each in manifest.reissues if not each.replaced.keys().isdisjoint(sheet.codes)):
            is_last = reissue is restorable(manifest, sheet)
            changes.append(change(kind="new_sheet", time=datetime.fromisoformat(reissue.time), can_be_undone=is_last))
        if sheet.withdrawn:
            changes.append(change(kind="withdrawal", time=sheet.withdrawn, can_be_undone=True))
    return sorted(changes, key=lambda each: each.time)


def attempt_records(folder: Folder, case: Case) -> list[Attempt]:
    records = []
    for number, attempt in enumerate(case.attempts, 1):
        lateness = lateness_of(case, attempt)
        record = Attempt(
            number=number,
            student=case.sheet.student,
            files=[_file_record(folder, case, file) for file in (*attempt.files, *attempt.extras)],
            handed_in=lateness.time,
            time_evidence=lateness.evidence,
            days_late=lateness.days,
        )
        records.append(record)
    return records


def _file_record(folder: Folder, case: Case, file: Handed) -> File:
    stored, uploader = file.main.stored, file.uploader
    trouble = file.submission.trouble or file.attribution.doubt
    return File(
        origin=stored.origin,
        reference=file.reference,
        path=folder.submissions / stored.file if stored.file else None,
        archive=file.main.download.archive,
        platform=uploader.platform if uploader else None,
        account=uploader.account if uploader else None,
        author_evidence=file.attribution.evidence,
        uploaded=file.main.uploaded,
        saved=file.submission.saved,
        imported=file.first.time,
        sheet=file.attribution.answered,
        answers=deepcopy(file.submission.answers),
        trouble=case.plan.voice(trouble) if trouble else None,
    )
