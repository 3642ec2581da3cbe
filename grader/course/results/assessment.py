"""One student's result: their file marked, with the instructor's overrides on top."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from grader.answers.base import entry, is_blank, leaves
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Joined, Message, say
from grader.core.numbers import rounded, to_json, total
from grader.course.assignment.plan import Exercise, Plan
from grader.course.handin.inbox import Handed
from grader.course.manifest import Problems, Sheet
from grader.course.results.overrides import TOTAL, Corrections
from grader.exercises.problem import Problem
from grader.exercises.registry import parse_problem
from grader.marking.marker import mark
from grader.marking.marks import Marking

Status = Literal["graded", "missing", "needs_review"]


@dataclass
class Result:
    plan: Plan
    sheet: Sheet
    corrections: Corrections
    problems: dict[str, Problem]  # as on the sheet that was answered
    markings: dict[str, Marking] = field(default_factory=dict)
    handed: Handed | None = None
    holds: list[Message] = field(default_factory=list)  # what the instructor must settle
    notes: list[Message] = field(default_factory=list)
    held_exercises: set[str] = field(default_factory=set)

    def score(self, exercise: Exercise) -> Decimal | None:
        if override := self.corrections.marks.get(exercise.id):
            return override.share
        marking = None if exercise.id in self.held_exercises else self.markings.get(exercise.id)
        return marking.score if marking else None

    def marks(self, exercise: Exercise) -> Decimal | None:
        score = self.score(exercise)
        return None if score is None or exercise.void else rounded(score * exercise.marks, 2)

    @property
    def total(self) -> Decimal | None:
        plan = self.plan
        if override := self.corrections.marks.get(TOTAL):
            return rounded(override.share * plan.maximum, 2)
        marks = [value for value in map(self.marks, plan.counted) if value is not None]
        return rounded(total(marks) * plan.maximum / plan.raw_maximum, 2) if len(marks) == len(plan.counted) else None

    @property
    def status(self) -> Status:
        if self.total is not None:
            return "graded"
        return "needs_review" if self.holds or self.corrections.marks else "missing"

    @property
    def reasons(self) -> list[Message]:
        if self.status != "needs_review":
            return []
        unmarked = [exercise.id for exercise in self.plan.counted if self.score(exercise) is None]
        return self.holds or [say("course.partly_overridden", exercises=unmarked)]

    def to_json(self) -> dict[str, Any]:
        voice, whole = self.plan.voice, self.corrections.marks.get(TOTAL)
        return {
            "student": self.sheet.student,
            "name": self.sheet.name,
            "sheet": self.sheet.sheet,
            "status": self.status,
            "total": None if self.total is None else to_json(self.total),
            "max": to_json(self.plan.maximum),
            "override": whole and whole.reason,
            "file": self.handed and self.handed.stored.file,
            "reasons": list(map(voice, self.reasons)),
            "notes": list(map(voice, self.notes)),
            "flags": [],
            "exercises": {
                exercise.id: self._exercise_json(exercise, score)
                for exercise in self.plan.exercises
                if self.status == "graded" and (score := self.score(exercise)) is not None
            },
        }

    def _exercise_json(self, exercise: Exercise, score: Decimal) -> dict[str, Any]:
        marking, override = self.markings.get(exercise.id), self.corrections.marks.get(exercise.id)
        marks = self.marks(exercise)
        return (marking.to_json(self.plan.voice, exercise.marks) if marking else {"steps": []}) | {
            "score": to_json(score),
            "marks": None if marks is None else to_json(marks),
            "max_marks": to_json(exercise.marks),
            "void": exercise.void,
            "override": override and override.reason,
        }


def assess(plan: Plan, sheet: Sheet, files: Sequence[Handed], corrections: Corrections) -> Result:
    readable = [each for each in files if not each.submission.trouble]
    doubted = [each for each in readable if each.attribution.doubt and each.stored.file not in corrections.accepted]
    if doubted or not readable:
        holds = [each.trouble for each in doubted or files if each.trouble]
        return Result(plan, sheet, corrections, _parsed(sheet.problems), holds=holds)
    first, *others = (_marked(plan, sheet, handed, corrections) for handed in readable)
    if any(_gist(other) != _gist(first) for other in others):
        names = Joined("; ", [each.name for each in readable[:5]])
        return Result(plan, sheet, corrections, first.problems, holds=[say("course.several_files", files=names)])
    first.notes += [say("course.ignored_file", what=each.trouble) for each in files if each.submission.trouble]
    return first


def _parsed(problems: Problems) -> dict[str, Problem]:
    return {name: parse_problem(problem) for name, problem in problems.items()}


def _gist(result: Result) -> list[tuple[str, str, list[Decimal | str]]]:
    """What was answered, whatever the form that it took."""
    return [
        (name, each.step.id, [] if isinstance(each.step.given, Unreadable) else list(leaves(each.step.given)))
        for name, marking in result.markings.items()
        for each in marking.steps
    ]


def _marked(plan: Plan, sheet: Sheet, handed: Handed, corrections: Corrections) -> Result:
    answers = handed.submission.answers
    earlier = next((each for each in sheet.earlier if each.sheet == handed.submission.sheet), None)
    result = Result(plan, sheet, corrections, _parsed((earlier or sheet).problems), handed=handed)
    result.notes += [say("course.earlier_sheet", code=earlier.sheet)] if earlier else []

    def hold(exercises: Sequence[Exercise], cause: Message) -> None:
        result.held_exercises.update(exercise.id for exercise in exercises)
        if any(not exercise.void and exercise.id not in corrections.marks for exercise in exercises):
            result.holds.append(handed.about(cause))

    known = {name.lower() for name in result.problems}
    strangers = [
        excerpt(key) for key, value in answers.items() if key.strip().lower() not in known and not is_blank(value)
    ]
    for exercise in plan.exercises:
        problem, answer = result.problems.get(exercise.id), entry(answers, exercise.id)
        if problem is None:
            hold([exercise], say("course.not_on_sheet", exercise=exercise.id))
            continue
        marking = result.markings[exercise.id] = mark(problem, answer, plan.policy)
        unreadable = [each for each in marking.steps if each.status == "unreadable"]
        if unreadable and not isinstance(answer, dict):
            hold([exercise], say("input.at", place=exercise.id, what=unreadable[0].message))
        elif not marking.attempted and (strangers or _has_other_keys(answer, problem)):
            found = strangers or [excerpt(key) for key in answer][:10] if isinstance(answer, dict) else strangers
            hold([exercise], say("course.unknown_keys", exercise=exercise.id, found=found[:10]))
        else:
            result.notes += [
                say("input.at", place=f"{exercise.id}.{each.step.id}", what=each.message) for each in unreadable[:3]
            ]
    statuses = {each.status for marking in result.markings.values() for each in marking.steps}
    if statuses <= {"blank", "unreadable"} and not result.holds:
        hold(plan.exercises, say("course.nothing_readable" if "unreadable" in statuses else "course.is_blank_template"))
    return result


def _has_other_keys(answer: object, problem: Problem) -> bool:
    keys = [key for key, value in answer.items() if not is_blank(value)] if isinstance(answer, dict) else []
    return any(key.strip().lower() not in problem.parts for key in keys)
