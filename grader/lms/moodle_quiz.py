"""A Moodle question bank: a category for each exercise, and a Cloze question for each variant."""

import base64
import html
import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from grader.core import files
from grader.core.messages import Voice, say
from grader.course.assignment.plan import Exercise, Plan
from grader.course.issuing.sheets import draw_problem
from grader.exercises.problem import Problem
from grader.exercises.steps import Step, shares
from grader.lms.cloze import Lure, cloze_field
from grader.lms.request import Product, Request
from grader.render.documents import Section
from grader.render.drawing import Drawing
from grader.render.png import to_png
from grader.render.writer import Writer

_WEIGHT = 120  # shared among a question's fields, which take whole numbers only
_FIELDS_IN_A_LINE = 4


class _MoodleWriter(Writer):
    """Moodle has Bootstrap's classes and none of ours."""

    table_attributes = 'class="table table-sm table-bordered" style="width:auto;min-width:{width:g}em"'


class _StatementWriter(_MoodleWriter):
    """A site may strip inline SVG. A solution can do without its figures, but a statement cannot."""

    def __init__(self, voice: Voice) -> None:
        super().__init__(voice)
        self.files: dict[str, bytes] = {}

    def drawing(self, drawing: Drawing) -> str:
        name = f"figure{len(self.files) + 1}.png"
        self.files[name] = to_png(drawing)
        description = html.escape(drawing.description)
        return f'<img src="@@PLUGINFILE@@/{name}" alt="{description}" width="{1.6 * drawing.width:.0f}">'


def _inert(text: str) -> str:
    """HTML in which nothing can be taken for a Cloze field."""
    return str(text).replace("{", "&#123;")


def _text(content: str) -> str:
    legal = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", content)
    return f"<text><![CDATA[{legal.replace(']]>', ']]]]><![CDATA[>')}]]></text>"


def _fields(problem: Problem, voice: Voice) -> Iterator[str]:
    weights = shares(problem.asked, problem.key.steps)
    mistaken: list[tuple[dict[Any, Step[Any]], str]] = [
        (
            {step.path: step for step in walk.steps},
            voice.say("marking.perhaps", what=each.explanation),
        )
        for each, walk in problem.mistaken
    ]
    for step in (step for step in problem.key.steps if step.path in weights):
        questions = step.type.questions(step.value, step.replays)
        others = [(steps[step.path], said) for steps, said in mistaken if step.path in steps]
        answered = [(other.type.questions(other.value), said) for other, said in others if other.value != step.value]
        weight = max(round(_WEIGHT * weights[step.path] / len(questions)), 1)
        yield f"<h5>{_inert(html.escape(voice(step.title)))}</h5><p>"
        for n, question in enumerate(questions):
            lures: list[Lure] = [
                (each[n], said) for each, said in answered if n < len(each) and each[n].caption == question.caption
            ]
            label = _inert(html.escape(voice(question.caption)))
            field = cloze_field(question, weight, lures, voice, problem.precision)
            yield f"{label}{': ' * bool(label)}{field}{' &emsp;' if (n + 1) % _FIELDS_IN_A_LINE else '<br>'}"
        yield "</p>"


def _question(plan: Plan, job: tuple[Exercise, int]) -> tuple[str, str | None]:
    """What tells the problem from others, and its XML; None if it has a tie, which one right answer cannot serve."""
    exercise, number = job
    problem = draw_problem(exercise, "quiz", plan.seed, exercise.id, number)
    if any(step.tie for step in problem.key.steps):
        return "", None
    voice = plan.voice.at(problem.printed_decimals)
    section, statement, solution = Section(number, exercise, problem), _StatementWriter(voice), _MoodleWriter(voice)
    body = _inert(statement.statement(problem))
    statement.files |= {name: text.encode() for name, text in section.files().items()}
    body += "".join(f'<p><a href="@@PLUGINFILE@@/{quote(name)}">{name}</a></p>' for name in section.files())
    body += (
        f"<p><em>{_inert(html.escape(voice.say('platforms.quiz_numbers')))}</em></p>{''.join(_fields(problem, voice))}"
    )
    worked = "".join(
        f"<h5>{html.escape(voice(w.step.title))}</h5>{solution.working(w.step, w.blocks)}" for w in section.worked()
    )
    attached = "".join(
        f'<file name="{name}" path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'
        for name, content in statement.files.items()
    )
    return files.digest(str(problem.stored())), (
        f'<question type="cloze"><name>{_text(f"{exercise.id} {exercise.heading(voice)} {number:03}")}</name>\n'
        f'<questiontext format="html">{_text(body)}{attached}</questiontext>\n'
        f'<generalfeedback format="html">{_text(_inert(worked))}</generalfeedback></question>\n'
    )


def quiz(request: Request) -> Product:
    plan = request.plan
    jobs = [(e, n) for n in range(1, request.variants + 1) for e in plan.counted if n == 1 or not e.problem]
    made = request.workers.map(say("platforms.writing_variants"), partial(_question, plan), jobs)
    xml = ['<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n']
    for exercise in plan.counted:
        variants = {name: text for (owner, _), (name, text) in zip(jobs, made) if owner is exercise and text}
        if not variants:
            request.attention.append(say("platforms.quiz_tie", exercise=exercise.id))
            continue
        levels = (plan.title, f"{exercise.id} {exercise.heading(plan.voice)}")
        path = "/".join(level.strip("/$ ").replace("/", "//") or "-" for level in levels)
        xml += [f'<question type="category"><category>{_text(path)}</category></question>\n', *variants.values()]
    request.notes.append(say("platforms.quiz_loses"))
    return Product("moodle-quiz.xml", "".join([*xml, "</quiz>\n"]).encode(), say("platforms.steps_moodle_quiz"))
