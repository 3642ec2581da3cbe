"""A student's marked feedback."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.core.blocks import Block, Figure, unfolded
from grader.core.errors import Unreadable
from grader.core.messages import Message, say
from grader.course.manifest import who
from grader.course.results.assessment import Assessment
from grader.course.results.decisions import TOTAL
from grader.course.results.lateness import days_message, deadline_of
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


def _lateness(result: Assessment) -> list[Message]:
    """Shown also where it costs nothing."""
    late, sentences = result.lateness, []
    if not late.days:
        return []
    days = days_message(late.days, at_least=not late.settled)
    sentences.append(say("documents.late", days=days))
    if late.time and (deadline := deadline_of(result.case)):
        sentences.append(say("documents.late_times", time=late.time, due=deadline.astimezone(late.time.tzinfo)))
    if result.share_lost:
        sizes = {"percent": 100 * result.share_lost, "earned": result.earned, "total": result.total}
        sentences.append(say("documents.late_cost", **sizes))
    else:
        sentences.append(say("documents.late_free"))
    return sentences


def feedback_html(result: Assessment, out: Writer) -> str:
    return render(
        "feedback.html",
        out,
        plan=result.plan,
        sheet=result.case.sheet,
        who=who(result.name, result.case.sheet.student),
        lateness=_lateness(result),
        result=result,
        sections=sections_of(result.plan, result.problems),
        whole=result.case.overrides.get(TOTAL),
        written=written,
        expected=expected,
        first_fault=first_fault,
    )
