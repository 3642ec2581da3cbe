"""Answer forms for the browser: the controls that form.js reads, and what it needs to know of each."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup, escape

from grader.answers.fields import Field, Row
from grader.answers.rows import Rows
from grader.core.blocks import Block, Curve, Tree
from grader.core.messages import Voice
from grader.core.paths import Path
from grader.exercises.problem import Problem
from grader.exercises.steps import Part, step_id
from grader.render.figures.drawing import Drawing
from grader.render.figures.svg import to_svg
from grader.render.html.documents import Section
from grader.render.html.forms import FormPart, caption, form_parts
from grader.render.html.writer import Writer

_AS_TYPED = 'autocomplete="off" autocapitalize="off" spellcheck="false" enterkeyhint="next"'
_MOST_SKETCHED = 30  # objects


@dataclass(frozen=True)
class _Steps:
    """Which of a part's fields answer one step. A row is one step, or has one in each column."""

    form: FormPart
    part: Part
    depth: int  # of a step's path
    voice: Voice

    def of(self, field: Field) -> Path:
        return field.path[1 : 1 + self.depth]

    def title(self, step: Path) -> str:
        shape = self.part.shape
        if not isinstance(shape, Rows):
            return self.voice(self.part.title)
        row = f"{self.voice(shape.stub)} {shape.first + int(step[1])}"
        return f"{row} · {self.voice(shape.record.columns[str(step[2])][0])}" if len(step) > 2 else row

    def notes(self, rows: Sequence[Row]) -> Iterator[str]:
        """A line is kept for each step, so that nothing moves when something is said of it."""
        blanks = f' data-blanks="{self.part.blanks}"' if self.part.blanks else ""
        for step in dict.fromkeys(self.of(field) for row in rows for field in row.fields):
            names = f'data-note="{escape(step_id(step))}" data-title="{escape(self.title(step))}"'
            yield f'<p class="step-note" {names}{blanks} aria-live="polite"><span></span><span></span></p>'


class FormWriter(Writer):
    def drawing(self, drawing: Drawing) -> str:
        return to_svg(drawing, with_places=True)

    def form(self, section: Section) -> Markup:
        problem = section.problem
        return Markup(
            "".join(self._part(problem, part) for part in form_parts(section.exercise.id, problem, self.voice))
        )

    def _part(self, problem: Problem, form: FormPart) -> str:
        if form.is_matrix:
            return self._matrix(problem, form)
        part = problem.asked[form.key]
        is_rows = isinstance(part.shape, Rows)
        depth = next(len(step.path) for step in problem.key.steps if step.path[0] == form.key) if is_rows else 1
        steps, groups = _Steps(form, part, depth, self.voice), []
        for number, (outer, grouped) in enumerate(groupby(form.grid.rows, key=lambda row: row.captions[:1])):
            rows = list(grouped)
            html = "".join(_row(steps, row) for row in rows) + ("".join(steps.notes(rows)) if is_rows else "")
            if outer:
                legend = escape(f"{self.voice(form.grid.stubs[0])} {self.voice(outer[0])}")
                spare = " data-spare" * (part.has_spare_rows and number > 0)
                html = f'<fieldset class="group"{spare}><legend>{legend}</legend>{html}</fieldset>'
            groups.append(html)
        controls = self.own_question(form.question, "".join(groups)) if form.question else "".join(groups)
        after = "" if is_rows else "".join(steps.notes(form.grid.rows))
        after += "".join(map(self._sketch, problem.axes())) if form.key == next(iter(problem.parts)) else ""
        return f'<fieldset class="part"><legend>{escape(form.title)}</legend>{controls}{after}</fieldset>'

    def _matrix(self, problem: Problem, form: FormPart) -> str:
        """Each row is a step, with its own note. Every box has its full name, so the labels are for the eye alone."""
        html = [
            f'<span class="column" aria-hidden="true">{escape(self.voice(head))}</span>' for head in form.grid.heads
        ]
        for row in form.grid.rows:
            part = problem.asked[str(row.fields[0].path[1])]
            steps = _Steps(form, part, 1, self.voice)
            label = f'<span class="label" aria-hidden="true">{escape(self.voice(row.captions[0]))}</span>'
            boxes = "".join(_control(steps, row, column) for column in range(len(row.fields)))
            html.append(f"<div>{label}{boxes}{''.join(steps.notes([row]))}</div>")
        matrix = f'<div class="triangle" style="--columns:{len(form.grid.heads)}"><span></span>{"".join(html)}</div>'
        return f'<fieldset class="part"><legend>{escape(form.title)}</legend>{matrix}</fieldset>'

    def _sketch(self, empty: Block) -> str:
        """Where paper has empty axes, sketch.js draws what the exercise's first part holds."""
        axes: dict[str, object]
        if isinstance(empty, Curve):
            axes, note = {"across": empty.x_name, "measure": self.voice(empty.y_name)}, "form.curve_help"
        elif isinstance(empty, Tree) and len(empty.labels) <= _MOST_SKETCHED:
            ends = {"base": float(empty.base), "top": float(empty.top)}
            axes, note = {"labels": empty.labels, "measure": self.voice(empty.measure), **ends}, "form.sketch_help"
        else:
            return ""
        inside = f'<figcaption>{escape(self.voice.say(note))}</figcaption><svg viewBox="0 0 360 214" role="img"></svg>'
        return f'<figure class="sketch" data-axes="{escape(json.dumps(axes))}">{inside}</figure>'


def _row(steps: _Steps, row: Row) -> str:
    grid, voice = steps.form.grid, steps.voice
    inner = zip(grid.stubs[1:], row.captions[1:])
    stubs = [f'<span class="stub">{escape(voice(stub))} {escape(voice(name))}</span>' for stub, name in inner]
    controls = [_control(steps, row, column) for column in range(len(row.fields))]
    return f'<div class="row">{"".join(stubs + controls)}</div>'


def _control(steps: _Steps, row: Row, column: int) -> str:
    field, voice = row.fields[column], steps.voice
    path, head = escape(json.dumps(field.path)), voice(steps.form.grid.heads[column])
    name = escape(caption(steps.form, row, column, voice))
    facts = f'data-path="{path}" data-step="{escape(step_id(steps.of(field)))}" aria-label="{name}"'
    shown = f'<span class="head">{escape(head)}</span>' if head and not steps.form.is_matrix else ""
    if field.control == "number":
        facts += " data-count" * field.is_count + (f' data-aside="{escape(field.aside)}"' if field.aside else "")
        return f'<label class="number">{shown}<input {facts} {_AS_TYPED}></label>'
    if field.control == "text":
        return f'<textarea class="prose" {facts} rows="{field.lines}" autocomplete="off"></textarea>'
    kind = f'type="radio" name="{path}"' if field.control == "choice" else 'type="checkbox"'
    kind += ' autocomplete="off"'  # or going back to the page would restore old ticks over newer ones
    options = [(value, voice(text)) for value, text in field.options]
    options += [("", voice.say("answers.none"))] if field.control == "set" and len(field.path) == 2 else []
    chips = "".join(
        f'<label><input {kind} value="{escape(value)}"><span>{escape(text)}</span></label>' for value, text in options
    )
    facts += f' data-rivals="{escape(json.dumps(field.rivals))}"' if field.rivals else ""
    facts += f' data-need="{field.need}"' if field.need != "filled" else ""
    role = "radiogroup" if field.control == "choice" else "group"
    return f'<div class="chips" role="{role}" {facts}>{shown}{chips}</div>'
