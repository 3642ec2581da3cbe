"""A student's marked feedback."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.core.blocks import Block, Figure, unfolded
from grader.core.errors import Unreadable
from grader.course.results.assessment import Result
from grader.course.results.overrides import TOTAL
from grader.exercises.problem import Problem
from grader.marking.marks import Marking, StepMark
from grader.render.documents import sections_of
from grader.render.templates import render
from grader.render.writer import Writer


def written(mark: StepMark) -> object:
    given = mark.step.given
    return None if given is None else "?" if isinstance(given, Unreadable) else mark.step.type.show(given)


def expected(mark: StepMark) -> object:
    return mark.key and mark.key.type.show(mark.key.value)


def _figures(blocks: Sequence[Block]) -> list[Figure]:
    return [block for block in unfolded(blocks) if isinstance(block, Figure)]


@dataclass(frozen=True)
class Fault:
    """The first step that went wrong, worked from the student's own earlier answers."""

    mark: StepMark
    blocks: Sequence[Block]
    figure: Figure | None  # where the working has none of its own


def first_fault(problem: Problem, marking: Marking) -> Fault | None:
    mark = marking.first_fault
    if mark is None or not marking.attempted:
        return None
    blocks = mark.step.working()
    if _figures(blocks):
        return Fault(mark, blocks, None)
    nearby = (*reversed(mark.step.needs[-2:]), *problem.key.steps)
    figure = next((figure for step in nearby for figure in _figures(step.working())), None)
    return Fault(mark, blocks, figure or next(iter(_figures(problem.statement())), None))


def feedback_html(result: Result, out: Writer) -> str:
    return render(
        "feedback.html",
        out,
        plan=result.plan,
        sheet=result.sheet,
        result=result,
        sections=sections_of(result.plan, result.problems),
        whole=result.corrections.marks.get(TOTAL),
        written=written,
        expected=expected,
        first_fault=first_fault,
    )
