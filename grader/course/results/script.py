"""One attempt's answers, marked against the sheet that they answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from grader.answers.base import MISSING, entry, is_blank, leaves
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Joined, Message, say
from grader.core.numbers import ZERO, rounded
from grader.course.assignment.exercises import Exercise
from grader.course.assignment.plan import Plan
from grader.course.handin.handed import Handed
from grader.course.results.readings import BoxReading
from grader.course.results.scanned import OnPaper
from grader.exercises.problem import Problem
from grader.marking.marker import mark
from grader.marking.marks import Marking, StepMark


@dataclass
class Script:
    file: Handed
    answers: Mapping[str, Any]
    problems: dict[str, Problem]
    markings: dict[str, Marking] = field(default_factory=dict)
    unmarkable: dict[str, Message] = field(default_factory=dict)  # why, by exercise
    notes: list[Message] = field(default_factory=list)
    on_paper: Mapping[str, OnPaper] = field(default_factory=dict)  # the exercises that were read from scans

    def waits(self, exercise: str) -> bool:
        """For a person."""
        return exercise in self.unmarkable or exercise in self.open_answers or bool(self.unsettled(exercise))

    def unsettled(self, exercise: str) -> list[BoxReading]:
        return self.on_paper[exercise].unsettled if exercise in self.on_paper else []

    def for_drawing(self, exercise: Exercise) -> Decimal:
        paper = self.on_paper.get(exercise.id)
        return rounded(exercise.drawing * (paper.drawing or 0), 2) if paper and exercise.drawing else ZERO

    def earned(self, exercise: Exercise) -> Decimal:
        return self.markings[exercise.id].earned(exercise.box_marks) + self.for_drawing(exercise)

    def score(self, exercise: Exercise) -> Decimal | None:
        if self.waits(exercise.id):
            return None
        return (
            rounded(self.earned(exercise) / exercise.marks, 6) if exercise.drawing else self.markings[exercise.id].score
        )

    @property
    def open_answers(self) -> dict[str, str]:
        """What waits for a person, by exercise."""
        steps = ((name, each) for name, marking in self.markings.items() for each in marking.steps)
        return {name: str(each.step.given) for name, each in steps if each.status == "open"}

    @property
    def gist(self) -> list[tuple[str, str, list[Decimal | str]]]:
        """What was answered, whatever the form that it took."""
        return [
            (name, each.step.id, [] if isinstance(each.step.given, Unreadable) else list(leaves(each.step.given)))
            for name, marking in self.markings.items()
            for each in marking.steps
        ]


def mark_script(
    plan: Plan, problems: dict[str, Problem], file: Handed, answers: Mapping[str, Any], on_paper: Mapping[str, OnPaper]
) -> Script:
    script = Script(file, answers, problems, on_paper=on_paper)
    known = {name.lower() for name in problems}
    unknown = [key for key, value in answers.items() if key.strip().lower() not in known and not is_blank(value)]
    for exercise in plan.exercises:
        name = exercise.id
        if name not in problems:
            script.unmarkable[name] = say("course.not_on_sheet", exercise=name)
            continue
        problem, answer = script.problems[name], entry(answers, name)
        marking = script.markings[name] = mark(problem, answer, plan.policy(exercise))
        unreadable = [each for each in marking.steps if each.status == "unreadable"]
        misplaced = [] if marking.attempted else unknown or _other_keys(answer, problem)
        if cause := _lacking(exercise, on_paper.get(name)):
            script.unmarkable[name] = cause
        elif script.unsettled(name):
            continue
        elif unreadable and (unreadable[0].step.type.needs_a_person or not isinstance(answer, dict)):
            script.unmarkable[name] = say("input.at", place=name, what=unreadable[0].message)
        elif file.submission.is_drawn_on and not marking.attempted:
            script.unmarkable[name] = say("paper.drawn_on", exercise=name)
        elif misplaced:
            script.unmarkable[name] = say(
                "course.unknown_keys", exercise=name, found=list(map(excerpt, misplaced[:10]))
            )
        elif not marking.settled:
            sizes = {"marks": marking.earned(exercise.box_marks), "max": exercise.box_marks}
            script.unmarkable[name] = say("course.unsettled", exercise=name, what=say("marking.open_ties"), **sizes)
        else:
            places = [(Joined(" · ", [name, each.step.title]), each.message) for each in unreadable[:3]]
            script.notes += [say("input.at", place=place, what=what) for place, what in places]
    steps = [each for marking in script.markings.values() for each in marking.steps]
    if not any(map(_was_read, steps)) and not any(paper.unsettled for paper in on_paper.values()):
        is_blank_template = all(each.status == "blank" for each in steps)
        cause = say("course.is_blank_template" if is_blank_template else "course.nothing_readable")
        cause = next(iter(script.unmarkable.values()), cause)
        script.unmarkable = dict.fromkeys(script.markings, cause) | script.unmarkable
    return script


def _lacking(exercise: Exercise, paper: OnPaper | None) -> Message | None:
    if paper and paper.missing:
        return say("paper.missing", exercise=exercise.id, pages=paper.missing)
    has_a_drawing = paper and any(not each.field for each in paper.readings)
    return say("paper.drawing_unseen", exercise=exercise.id) if exercise.drawing and not has_a_drawing else None


def _was_read(step_mark: StepMark) -> bool:
    """One bad box makes a step unreadable, although its other boxes are marked."""
    verdict = step_mark.step.verdict
    if verdict is None:
        return False
    has_wrong_number = any(miss.written != MISSING for miss in verdict.misses)
    return not verdict.unreadable or step_mark.credit > 0 or has_wrong_number


def _other_keys(answer: object, problem: Problem) -> list[str]:
    keys = [key for key, value in answer.items() if not is_blank(value)] if isinstance(answer, dict) else []
    return [key for key in keys if key.strip().lower() not in problem.parts]
