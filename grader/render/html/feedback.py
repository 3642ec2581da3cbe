"""A student's marked feedback."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from grader.core.blocks import Block, Figure, Plot
from grader.core.messages import Joined, Message, Voice, say
from grader.core.numbers import ZERO, rounded
from grader.course.manifest import who
from grader.course.results.assessment import Assessment
from grader.course.results.decisions import TOTAL
from grader.course.results.lateness import days_message, deadline_of
from grader.course.results.readings import BoxReading
from grader.course.results.scanned import exercise_of
from grader.exercises.problem import Problem
from grader.marking.marks import Marking
from grader.render.html import scans
from grader.render.html.documents import Section, sections_of
from grader.render.html.forms import captions_of
from grader.render.html.templates import render
from grader.render.html.writer import Writer
from grader.render.marked import Row, figures_in, out_of, rows_of


@dataclass(frozen=True)
class Fault:
    """The first step that went wrong, worked from the student's own earlier answers."""

    row: Row
    blocks: Sequence[Block]
    figure: Figure | None  # where the working has none of its own


def first_fault(problem: Problem, marking: Marking) -> Fault | None:
    mark = marking.first_fault
    if mark is None or not marking.attempted:
        return None
    blocks = mark.step.working()
    if mark.step.question or figures_in(blocks):
        return Fault(Row(mark), blocks, None)
    nearby = (*reversed(mark.step.needs[-2:]), *problem.key.steps)
    figures = (figure for step in nearby for figure in figures_in(step.working()))
    # Another step's centroids would mislead.
    figure = next((each for each in figures if not (isinstance(each, Plot) and each.centroids)), None)
    given = next(iter(figures_in(problem.statement())), None)
    return Fault(Row(mark), blocks, figure or (replace(given, centroids=()) if isinstance(given, Plot) else given))


@dataclass(frozen=True)
class Advice:
    """What to do about one exercise."""

    section: Section
    lost: Decimal
    sentences: list[Message]


def _sentences(problem: Problem, marking: Marking | None) -> list[Message]:
    mark = marking and marking.first_fault
    if not marking or not mark or not marking.attempted:
        return [say("documents.next_blank")]
    if mark.status == "unreadable":
        return [say("documents.next_unreadable", step=mark.step.title)]
    if mark.step.question:
        parts = [problem.parts[str(each.step.path[0])] for each in marking.steps if each.credit < 1]
        topics = dict.fromkeys(part.topic or part.title for part in parts)
        return [say("documents.next_questions", questions=Joined(" ", list(topics)))]
    task = "documents.next_unfinished" if mark.status == "blank" else "documents.next_step"
    return [say(task, step=mark.step.title), *filter(None, [mark.diagnosis])]


def _advice(result: Assessment, sections: Sequence[Section]) -> list[Advice]:
    """The costliest exercise first. Where the instructor set the marks, the answers may not be what was marked."""
    found = []
    for section in sections if TOTAL not in result.case.overrides else ():
        exercise, marking = section.exercise, result.markings.get(section.exercise.id)
        is_ours = not exercise.void and exercise.id not in result.case.overrides
        if is_ours and not (marking and marking.score == 1):
            lost = rounded(exercise.marks, 2) - (result.marks(exercise) or ZERO)
            found.append(Advice(section, lost, _sentences(section.problem, marking)))
    return sorted(found, key=lambda advice: -advice.lost)


def _scaling(result: Assessment) -> Message | None:
    """Why the total is not the sum of the exercises' marks."""
    plan = result.plan
    if plan.maximum == plan.raw_maximum or TOTAL in result.case.overrides:
        return None
    return say("documents.scaled", raw=result.raw, raw_max=plan.raw_maximum, earned=result.earned, max=plan.maximum)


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


@dataclass(frozen=True)
class Crop:
    caption: str
    picture: str  # a data URL
    width: float  # in points
    reading: BoxReading


def _crops(result: Assessment, voice: Voice) -> dict[str, list[Crop]]:
    """By exercise."""
    captions, found = captions_of(result.problems, voice) if result.readings else {}, defaultdict(list)
    for each in (reading for reading in result.readings if reading.has_a_reading):
        box, caption = each.ink.box, captions.get(each.name) or voice.say("documents.your_drawing")
        found[exercise_of(box)].append(
            Crop(caption, scans.data_url(scans.crop(each.page, each.ink)), scans.width_of(each.ink), each)
        )
    return found


def _scanned_pages(result: Assessment) -> list[tuple[int, str]]:
    scan = result.script.file.submission.scan if result.script else None
    return [(each.page.number, scans.data_url(scans.whole(each))) for each in (scan.pages if scan else [])]


def feedback_html(result: Assessment, out: Writer) -> str:
    sections = sections_of(result.plan, result.problems)
    return render(
        "feedback.html",
        out,
        plan=result.plan,
        sheet=result.case.sheet,
        who=who(result.name, result.case.sheet.student),
        scaling=_scaling(result),
        lateness=_lateness(result),
        result=result,
        sections=sections,
        advice=_advice(result, sections),
        whole=result.case.overrides.get(TOTAL),
        crops=_crops(result, out.voice),
        pages=_scanned_pages(result),
        rows_of=rows_of,
        out_of=out_of,
        first_fault=first_fault,
    )
