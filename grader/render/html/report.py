"""The instructor's report on the class."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import quote

from grader.core.blocks import Block
from grader.core.messages import Joined, Message, say
from grader.course.manifest import Manifest
from grader.course.results.copies import Match
from grader.course.results.lateness import days_message
from grader.course.results.records import GradeChange, Result, Results
from grader.course.results.statistics import Subject, Topics, class_statistics
from grader.exercises.registry import parse_problems
from grader.render.figures.charts import draw_histogram
from grader.render.html.documents import Section, sections_of
from grader.render.html.lessons import (
    by_section,
    misconception_lessons,
    misconception_names,
    place_in_class,
    step_lessons,
)
from grader.render.html.templates import render
from grader.render.html.writer import Writer


def _decimal(value: float | None) -> Decimal | None:
    return None if value is None else Decimal(str(value))


def change_message(change: GradeChange) -> Message:
    def grade(total: float | None, maximum: float) -> Message | None:
        return None if total is None else say("course.out_of", marks=_decimal(total), max=_decimal(maximum))

    old, new = change.old, change.new
    whole = say("course.grade_changed", who=new.who, old=grade(old.total, old.max), new=grade(new.total, new.max))
    moved = [
        say("course.grade_changed", who=name, old=_decimal(before), new=_decimal(after))
        for name, (before, after) in change.exercises.items()
    ]
    return say("course.exercises_changed", change=whole, exercises=Joined("; ", moved)) if moved else whole


def late_message(result: Result) -> Message:
    key = "attempts.late_with_cost" if result.late_penalty else "attempts.late_student"
    return say(
        key,
        who=result.who,
        days=days_message(result.days_late, at_least=not result.days_late_known),
        marks=_decimal(result.late_penalty),
    )


@dataclass(frozen=True)
class Waiting:
    """The answers to one open question that have no marks yet."""

    section: Section
    answers: list[tuple[Result, str]]

    @property
    def guide(self) -> Sequence[Block]:
        return self.section.problem.key.steps[0].working()


def _waiting(sections: Sequence[Section], results: Sequence[Result]) -> Iterator[Waiting]:
    for section in sections:
        name = section.exercise.id
        if answers := [(each, each.open_answers[name]) for each in results if name in each.open_answers]:
            yield Waiting(section, answers)


def report_html(
    manifest: Manifest,
    results: Results,
    matches: Sequence[Match],
    topics: Topics,
    changes: Sequence[GradeChange],
    remarks: Sequence[Message],
) -> str:
    plan = manifest.assignment
    out, numbers = Writer(plan.voice), class_statistics(plan, results.students, topics)
    problems = parse_problems(manifest.sheets[0].problems)
    named = {key: name for each in problems.items() for key, name in misconception_names(*each).items()}
    titles: dict[tuple[str, Subject], Message] = {
        (name, step.id): step.title for name, problem in problems.items() for step in problem.key.steps
    }
    titles |= {(name, topic): topic for own in topics.values() for (name, _), topic in own.items()}
    headings = {exercise.id: f"{exercise.id} · {exercise.heading(out.voice)}" for exercise in plan.counted}
    sheets = {sheet.student: sheet for sheet in manifest.sheets}
    totals = numbers.totals
    return render(
        "report.html",
        out,
        plan=plan,
        entries=results.students,
        held=[each for each in results.students if any(concern.kind != "open" for concern in each.concerns)],
        waiting=list(_waiting(sections_of(plan, problems), results.students)),
        in_order=sorted(results.students, key=lambda each: place_in_class(sheets[each.student])),
        by_section=lambda students: by_section(map(sheets.__getitem__, students)),
        misconceptions=misconception_lessons(numbers, headings, named),
        weak_steps=step_lessons(numbers, headings, titles),
        names={result.student: result.who for result in results.students},
        late=[late_message(result) for result in results.students if result.days_late],
        remarks=remarks,
        sheets=sheets,
        numbers=numbers,
        summary=totals
        and {
            "mean": statistics.fmean(totals),
            "median": statistics.median(totals),
            "deviation": statistics.pstdev(totals),
        },
        histogram=draw_histogram(numbers.histogram, plan.maximum, out.voice),
        titles=titles,
        concerns=results.concerns,
        flags=matches,
        changes=list(map(change_message, changes)),
        number=lambda value: out.voice(_decimal(value)),
        quote=quote,
    )
