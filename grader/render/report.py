"""The instructor's report on the class."""

import statistics
from collections.abc import Sequence
from decimal import Decimal
from urllib.parse import quote

from grader.core.messages import Message
from grader.course.manifest import Manifest
from grader.course.results.copies import Flag
from grader.course.results.gradebook import Entry
from grader.course.results.statistics import BINS, class_statistics
from grader.exercises.registry import parse_problem
from grader.render.drawing import ACCENT, INK, SOFT, Drawing, Label, Lines, Pen, Shape
from grader.render.templates import render
from grader.render.writer import Writer


def _histogram(counts: Sequence[int], maximum: Decimal, out: Writer) -> Drawing:
    left, width, floor = 12, 40, 112
    shapes: list[Shape] = [Lines([[(left, floor), (left + width * BINS, floor)]], Pen(SOFT))]
    for n, count in enumerate(counts):
        x, top = left + width * n, floor - 95 * count / max(*counts, 1)
        if count:
            bar = [(x + 2, floor), (x + 2, top), (x + width - 2, top), (x + width - 2, floor)]
            shapes += [
                Lines([bar], Pen(None, fill=ACCENT), closed=True),
                Label(x + width / 2, top - 4, str(count), 8.5, colour=INK),
            ]
    shapes += [Label(left + width * n, floor + 12, out.voice(maximum * n / BINS), 8) for n in range(BINS + 1)]
    return Drawing(
        2 * left + width * BINS, floor + 16, shapes, description=out.voice.say("report.histogram", counts=list(counts))
    )


def report_html(
    manifest: Manifest,
    entries: Sequence[Entry],
    strays: Sequence[Message],
    flags: Sequence[Flag],
    changes: Sequence[Message],
) -> str:
    plan = manifest.assignment
    out, numbers = Writer(plan.voice), class_statistics(plan, entries)
    problems = {name: parse_problem(problem) for name, problem in manifest.sheets[0].problems.items()}
    explanations = {
        (name, each.id): each.explanation
        for name, problem in problems.items()
        for each in reversed(problem.misconceptions())
    }
    totals = numbers.totals
    return render(
        "report.html",
        out,
        plan=plan,
        entries=entries,
        sheets={sheet.student: sheet for sheet in manifest.sheets},
        numbers=numbers,
        summary=totals
        and {
            "mean": statistics.fmean(totals),
            "median": statistics.median(totals),
            "deviation": statistics.pstdev(totals),
        },
        histogram=_histogram(numbers.histogram, plan.maximum, out),
        titles={(name, step.id): step.title for name, problem in problems.items() for step in problem.key.steps},
        explanations=explanations,
        strays=strays,
        flags=flags,
        changes=changes,
        number=lambda value: out.voice(None if value is None else Decimal(str(value))),
        quote=quote,
    )
