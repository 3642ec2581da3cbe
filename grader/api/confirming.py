"""Showing a person the boxes of a scan, and recording what they read there."""

from collections.abc import Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from grader.answers.fields import Field
from grader.api.records import Confirmation, ScannedBox
from grader.core.errors import GraderError, about, excerpt
from grader.core.expressions import parse_number
from grader.core.limits import NAME_LENGTH
from grader.core.messages import LINE_BREAK, Joined, Voice, say
from grader.core.models import not_allowed
from grader.course.handin.pages import IDENTITY_BOXES, Ink, Scanned
from grader.course.issuing.boxes import fields_of
from grader.course.manifest import Sheet
from grader.course.results.assessment import Assessment
from grader.course.results.case import Case
from grader.course.results.readings import ILLEGIBLE, BoxReading, meaning, spelt, steps_of
from grader.course.results.scanned import exercise_of
from grader.course.results.term import Term
from grader.exercises.registry import parse_problems
from grader.exercises.steps import Step
from grader.render.html.forms import captions_of
from grader.render.html.writer import Writer
from grader.render.marked import figures_in, rows_of
from grader.tabular.tables import squashed

_MOST_SUGGESTED = 5


def scanned_boxes(assessment: Assessment) -> list[ScannedBox]:
    voice = assessment.plan.voice
    captions = captions_of(assessment.problems, voice) if assessment.readings else {}
    found = []
    for each in assessment.readings:
        guesses = [spelt(guess, each.field, voice) for guess in each.ink.guesses] if each.field else []
        details = {"caption": captions.get(each.name, ""), "settled": each.is_settled, "confirmed": each.is_confirmed}
        box = _shown(assessment.case, each.page, each.ink, each.text, guesses)
        found.append(box.model_copy(update=details | _guide(each, assessment, voice)))
    return found


def _guide(reading: BoxReading, assessment: Assessment, voice: Voice) -> dict[str, str]:
    """What a person judges it by."""
    exercise = exercise_of(reading.ink.box)
    marking, problem = assessment.markings[exercise], assessment.problems[exercise]
    if reading.field:
        earlier = takewhile(lambda each: each is not reading, assessment.readings)
        may_follow = all(each.is_settled for each in earlier if exercise_of(each.ink.box) == exercise)
        steps = [each.step if may_follow else each.key for each in steps_of(reading.field, marking)]
        values = [_right_value(step, reading.field) for step in steps]
        return {"expected": voice(Joined("; ", values)).replace(LINE_BREAK, "; ")}
    figures = [figure for step in problem.key.steps for figure in figures_in(step.working())]
    drawn = [figure for figure in figures if type(figure) in map(type, problem.axes())]
    written = Joined("; ", [row.written for row in rows_of(marking) if row.written is not None])
    return {"expected": voice(written), "key_figure": Writer(voice).blocks(drawn[-1:])}


def _right_value(step: Step[Any], field: Field) -> object:
    """Of that box alone, unless the step's clusters may come in any order."""
    inner = field.path[1 + len(step.path) :]
    return (
        step.value[inner[0]]
        if inner and isinstance(step.value, dict) and inner[0] in step.value
        else step.type.show(step.value)
    )


def identity_boxes(case: Case, candidates: Sequence[str]) -> list[ScannedBox]:
    """The name and id that were written on an anonymous version, with the likeliest of the class list."""
    scans = (file.submission.scan for attempt in case.contenders[-1:] for file in attempt.readable[:1])
    inks = [(page, ink) for scan in scans if scan for page in scan.pages for ink in page.page.inks]
    inks = [(page, ink) for page, ink in inks if ink.box.field in IDENTITY_BOXES]
    written = SequenceMatcher(b=squashed("".join(guess.text for _, ink in inks for guess in ink.guesses)))

    def likeness(candidate: str) -> float:
        written.set_seq1(squashed(candidate))
        return written.ratio()

    likeliest = sorted(candidates, key=likeness, reverse=True)[:_MOST_SUGGESTED] if inks else []
    return [_shown(case, page, ink, "".join(guess.text for guess in ink.guesses), likeliest) for page, ink in inks]


def _shown(case: Case, page: Scanned, ink: Ink, text: str, guesses: list[str]) -> ScannedBox:
    return ScannedBox(
        student=case.sheet.student,
        page=page.file,
        field=ink.box.field,
        exercise=exercise_of(ink.box),
        text=text,
        guesses=guesses,
        doubt=ink.doubt,
    )


def confirmed(term: Term, confirmations: Sequence[Confirmation]) -> tuple[Term, list[Sheet]]:
    """With the students concerned. What is confirmed stays with that very scan of the page."""
    texts = {page: dict(fields) for page, fields in term.log.confirmed.items()}
    sheets: dict[str, Sheet] = {}
    for each in confirmations:
        case = term.case(term.authors.directory.require(each.student))
        pages = (page for attempt in case.attempts for page in attempt.scanned_pages)
        page = next((page for page in pages if page.file == each.page), None)
        ink = page and page.page.box(each.field)
        if not page or not ink or ink.doubt == "words" or ink.box.field in IDENTITY_BOXES:
            raise GraderError(say("paper.no_such_box", field=excerpt(each.field), who=case.sheet.who))
        if each.text is None:
            texts.get(each.page, {}).pop(each.field, None)
        else:
            with about(each.field):
                texts.setdefault(each.page, {})[each.field] = _checked(each.text.strip(), ink, page, term)
        team = term.authors.directory.teams[case.sheet.sheet]
        sheets |= {sheet.student: sheet for sheet in team if not sheet.withdrawn}
    return term.with_confirmed({page: fields for page, fields in texts.items() if fields}), list(sheets.values())


def _checked(text: str, ink: Ink, page: Scanned, term: Term) -> str:
    """A slip of the person's own keys must not cost the student the box."""
    if ink.doubt == "drawing":
        share = parse_number(text)
        if not Decimal(0) <= share <= 1:
            raise not_allowed("drawing", text, "0 … 1")
        return f"{share:f}"
    problems = term.authors.by_code[page.page.sheet].problems_of(page.page.sheet)
    field = fields_of(parse_problems({exercise_of(ink.box): problems[exercise_of(ink.box)]}))[ink.box.field]
    if text and text != ILLEGIBLE:
        meaning(field, excerpt(text, NAME_LENGTH))
    return excerpt(text, NAME_LENGTH)
