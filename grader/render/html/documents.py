"""Worksheets, keys, answer pages and worked solutions."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from markupsafe import Markup

from grader.answers.fields import Field
from grader.core.blocks import Block, Table, passage
from grader.core.markdown import Markdown
from grader.core.messages import Voice, say
from grader.course.assignment.exercises import Exercise
from grader.course.assignment.plan import Plan
from grader.course.manifest import Sheet
from grader.exercises.problem import Problem
from grader.exercises.registry import parse_problems
from grader.exercises.steps import Step, shares
from grader.marking.weights import step_marks
from grader.render.figures.drawing import PAGE
from grader.render.fonts import font_faces
from grader.render.html.final_answers import Answers, FinalAnswers, fitted
from grader.render.html.forms import FormPart, form_parts, lone_box, paper_form
from grader.render.html.scratch import scratch_tables
from grader.render.html.templates import render
from grader.render.html.writer import Writer
from grader.render.marked import as_marks

_ROOM_FOR_VALUES = 10  # characters


@dataclass(frozen=True)
class WorkedStep:
    step: Step[Any]
    marks: Decimal | None  # None if it is not marked
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    """One exercise of one sheet."""

    number: int
    exercise: Exercise
    problem: Problem
    text: Markdown | None = None

    def story(self, voice: Voice) -> list[Block]:
        """The instructor's text, with this student's values in it."""
        if self.text is None:
            return []
        filled = replace(self.text, numbers=self.problem.placeholders).spoken(voice)
        return [
            self.text
            if filled.source == self.text.source
            else passage(filled, len(self.text.source) + _ROOM_FOR_VALUES)
        ]

    @cached_property
    def step_marks(self) -> dict[Any, Decimal]:
        return step_marks(shares(self.problem.asked, self.problem.key.steps), self.exercise.box_marks)

    @property
    def asks_for_labels(self) -> bool:
        grids = (part.shape.grid(()) for part in self.problem.asked.values())
        return any(field.control == "set" for grid in grids for field in grid.fields())

    def answers(self) -> Answers:
        steps = [step for step in self.problem.key.steps if step.path in self.step_marks]
        rows = [[step.title, step.type.show(step.value), as_marks(self.step_marks[step.path])] for step in steps]
        heads = [say(f"documents.{name}") for name in ("step", "answer", "marks")]
        return Answers(Table(heads, rows, (14, 33, 4), is_whole=True), steps)

    def worked(self) -> list[WorkedStep]:
        steps = (WorkedStep(step, self.step_marks.get(step.path), step.working()) for step in self.problem.key.steps)
        return [step for step in steps if step.blocks]

    def files(self) -> dict[str, str]:
        return {f"{self.exercise.id}.{extension}": text for extension, text in self.problem.files().items()}

    def downloads(self) -> dict[str, str]:
        return {
            name: "data:text/plain;base64," + base64.b64encode(text.encode()).decode()
            for name, text in self.files().items()
        }


def section_of(plan: Plan, number: int, exercise: Exercise, problem: Problem) -> Section:
    return Section(number, exercise, problem, plan.markdown(exercise.text) if exercise.text else None)


def sections_of(plan: Plan, problems: dict[str, Problem]) -> list[Section]:
    numbered = enumerate(plan.exercises, 1)
    return [section_of(plan, n, exercise, problems[exercise.id]) for n, exercise in numbered if exercise.id in problems]


def lone_section(problem: Problem, name: str = "q1") -> Section:
    return Section(1, Exercise(id=name, kind=problem.kind), problem)


class PaperWriter(Writer):
    """For printing from a browser. `SlotWriter` adds what a PDF has."""

    widest_figure = PAGE
    table_attributes = 'class="grid{long}"'
    scroller_attributes = 'class="fit" style="width:{width:g}em"'

    @property
    def fonts(self) -> Markup:
        return Markup(font_faces())

    def box(self, field: Field, caption: str) -> str:
        return '<div class="box"></div>'

    def identity_box(self, field: str) -> Markup:
        return Markup('<div class="box"></div>')

    def form(self, section: Section, *, by_hand: bool) -> Markup:
        parts = form_parts(section.exercise.id, section.problem, self.voice)
        return Markup(" ").join(self._part(part, by_hand) for part in parts)

    def _part(self, part: FormPart, by_hand: bool) -> Markup:
        if not part.question:
            return paper_form(part, self.voice, self.box, by_hand=by_hand)
        return Markup('<div class="keep">{}</div>').format(
            self.own_question(part.question, lone_box(part, self.voice, self.box))
        )

    def final_answers(self, sections: Sequence[Section], paper: str) -> FinalAnswers:
        return fitted([section.answers() for section in sections], self.voice, paper)

    def scratch(self, problem: Problem) -> Markup:
        return scratch_tables(problem.scratch(), self.voice)


@dataclass(frozen=True)
class SheetDocuments:
    plan: Plan
    sheet: Sheet
    anonymous: bool = False

    @cached_property
    def problems(self) -> dict[str, Problem]:
        return parse_problems(self.sheet.problems)

    @cached_property
    def sections(self) -> list[Section]:
        return sections_of(self.plan, self.problems)

    def html(self, template: str, out: Writer) -> str:
        return render(template, out, plan=self.plan, sheet=self.sheet, anonymous=self.anonymous, sections=self.sections)
