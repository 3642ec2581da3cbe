"""A scanned script's boxes, as the answers to its exercises."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from grader.core.messages import Message, say
from grader.core.paths import field_path
from grader.course.assignment.exercises import Exercise
from grader.course.assignment.plan import Plan
from grader.course.handin.pages import IDENTITY_BOXES, Scan
from grader.course.issuing.boxes import fields_of
from grader.course.manifest import Box
from grader.course.results.readings import BoxReading, answer_of, blank_reading, first_reading, weighed
from grader.exercises.problem import Problem

Confirmed = Mapping[str, Mapping[str, str]]  # what a person read, by page file and field


@dataclass(frozen=True)
class OnPaper:
    """One exercise of a scanned script."""

    readings: list[BoxReading]
    missing: list[int]  # the pages that it has boxes on, and that were not scanned

    @property
    def answer(self) -> dict[str, Any]:
        return answer_of(self.readings)

    @property
    def unsettled(self) -> list[BoxReading]:
        return [each for each in self.readings if each.awaits_confirming]

    @property
    def drawing(self) -> Decimal | None:
        """The share of its marks that a person gave."""
        return next((Decimal(each.text) for each in self.readings if not each.field and each.is_settled), None)


def exercise_of(box: Box) -> str:
    return "" if box.field in IDENTITY_BOXES else str(field_path(box.field)[1])


def on_paper(plan: Plan, exercise: Exercise, problem: Problem, scan: Scan, confirmed: Confirmed) -> OnPaper:
    fields, voice = fields_of({exercise.id: problem}), plan.voice
    boxes, others = [], []
    for page in scan.pages:
        for ink in (each for each in page.page.inks if exercise_of(each.box) == exercise.id):
            text, field = confirmed.get(page.file, {}).get(ink.box.field), fields.get(ink.box.field)
            if field and ink.doubt == "words":
                others.append(
                    replace(first_reading(page, ink, field, None, voice), text=voice.say("paper.handwritten"))
                )
            elif field:
                boxes.append(first_reading(page, ink, field, text, voice))
            elif ink.doubt == "drawing" and exercise.drawing:
                others.append(BoxReading(page, ink, None, text or "", text is not None, text is not None))
        for ink in (each for each in page.page.blanks if each.box.field in fields):
            boxes.append(
                blank_reading(page, ink, fields[ink.box.field], confirmed.get(page.file, {}).get(ink.box.field))
            )
    order = {name: position for position, name in enumerate(fields)}
    boxes.sort(key=lambda each: order[each.name])
    missing = sorted({box.page for box in scan.unseen if exercise_of(box) == exercise.id})
    return OnPaper((weighed(problem, plan.policy(exercise), boxes, voice) if boxes else []) + others, missing)


def notes_on(scan: Scan) -> list[Message]:
    with_boxes = {box.page for box in scan.unseen if exercise_of(box)}
    bare = [number for number in scan.missing if number not in with_boxes]
    repeats = [say("paper.repeated", page=each.page.number, file=each.origin) for each in scan.repeats[:5]]
    return [say("paper.missing_without_boxes", pages=bare), *repeats] if bare else repeats
