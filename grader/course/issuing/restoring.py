"""Taking back a student's new sheet."""

from datetime import datetime

from grader.core.errors import GraderError
from grader.core.messages import say
from grader.course.issuing.boxes import unprinted
from grader.course.manifest import Earlier, Manifest, Reissue, Sheet


def restorable(manifest: Manifest, sheet: Sheet) -> Reissue | None:
    """The reissue that gave this sheet, unless the class's problems have changed with it or since."""
    for reissue in reversed(manifest.reissues):
        if reissue.exercises:
            return None
        if sheet.sheet in reissue.replaced:
            return reissue
    return None


def restored(manifest: Manifest, sheet: Sheet, moment: datetime) -> Manifest:
    """The sheet that it replaced counts again. Answers to the new one that arrive from now on are held."""
    reissue = restorable(manifest, sheet)
    if reissue is None:
        raise GraderError(say("course.no_sheet_to_restore", who=sheet.who))
    code = reissue.replaced[sheet.sheet]
    rest = reissue.model_copy(update={"replaced": {n: old for n, old in reissue.replaced.items() if n != sheet.sheet}})
    sheets = [_back_to(code, each, moment) if each.sheet == sheet.sheet else each for each in manifest.sheets]
    reissues = [rest if each is reissue else each for each in manifest.reissues]
    return manifest.model_copy(update={"sheets": sheets, "reissues": reissues})


def _back_to(code: str, sheet: Sheet, moment: datetime) -> Sheet:
    old = next(each for each in reversed(sheet.earlier) if each.sheet == code)
    earlier = [
        each.model_copy(update={"withdrawn": None}) if each.withdrawn == old.withdrawn else each
        for each in sheet.earlier
    ]
    earlier.append(Earlier(**sheet.as_edition, replaced=moment, withdrawn=moment))
    return unprinted(sheet.model_copy(update=old.as_edition | {"earlier": earlier}))
