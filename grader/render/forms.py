"""Answer forms, built from the answer types' fields: boxes for paper, controls for the browser, and blank JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from markupsafe import Markup, escape

from grader.answers.fields import Field, Grid, Row
from grader.core.messages import Voice
from grader.core.paths import nest
from grader.exercises.problem import Problem
from grader.render.writer import PAGE_WIDTH

_WIDTHS = {"number": 6.4, "choice": 8, "set": 17.5}  # in ems
_AS_TYPED = 'autocomplete="off" autocapitalize="off" spellcheck="false"'
_STUB, _STRIP_CELL, _LONE_SET = 4.4, 4.2, 16


@dataclass(frozen=True)
class FormPart:
    key: str
    title: str
    grid: Grid


def form_parts(name: str, problem: Problem, voice: Voice) -> list[FormPart]:
    return [FormPart(key, voice(part.title), part.shape.grid((name, key))) for key, part in problem.asked.items()]


def caption(part: FormPart, row: Row, column: int, voice: Voice) -> str:
    """A field's full name: "Iterations: Iteration 2, Cluster 1, Members"."""
    names = [*(f"{voice(stub)} {voice(each)}".strip() for stub, each in zip(part.grid.stubs, row.captions))]
    names += filter(None, [voice(part.grid.heads[column])])
    return f"{part.title}: {', '.join(names)}" if names else part.title


def paper_form(part: FormPart, voice: Voice, box: Callable[[Field, str], str]) -> Markup:
    """A table of boxes. `box` gives the inside of each, from its field and its caption."""
    grid, first = part.grid, part.grid.rows[0].fields
    strip = len(grid.rows) == 1 and len(first) > 1
    widths = [
        _STRIP_CELL if strip else _LONE_SET if not grid.stubs and f.control == "set" else _WIDTHS[f.control]
        for f in first
    ]
    heads = [
        voice(head) or " / ".join(voice(shown) for _, shown in f.options if f.control == "choice")
        for head, f in zip(grid.heads, first)
    ]
    across = (
        max(int((PAGE_WIDTH - _STUB * len(grid.stubs)) // min(widths)), 1)
        if sum(widths) > PAGE_WIDTH - _STUB * len(grid.stubs)
        else len(first)
    )
    tables = []
    for start in range(0, len(first), across):
        columns = range(start, min(start + across, len(first)))
        sizes = [_STUB] * len(grid.stubs) + [widths[n] for n in columns]
        html = [
            f'<table class="boxes{" long" * (len(grid.rows) > 30)}" style="width:{min(sum(sizes), PAGE_WIDTH):g}em">'
        ]
        html += [f'<col style="width:{100 * size / sum(sizes):.1f}%">' for size in sizes]
        if any(heads):
            titles = [*map(voice, grid.stubs), *(heads[n] for n in columns)]
            html.append(f"<thead><tr>{''.join(f'<th>{escape(title)}</th>' for title in titles)}</tr></thead>")
        for _, group in groupby(grid.rows, key=lambda row: row.captions[:1] if len(row.captions) > 1 else ()):
            rows = list(group)
            html.append("<tbody>")
            for row in rows:
                outer = [
                    f'<th rowspan="{len(rows)}">{escape(voice(each))}</th>'
                    for each in row.captions[:-1]
                    if row is rows[0]
                ]
                cells = [f"<th>{escape(voice(each))}</th>" for each in row.captions[-1:]]
                for n in columns:
                    inside = box(row.fields[n], caption(part, row, n, voice)) if n < len(row.fields) else None
                    cells.append('<td class="unused"></td>' if inside is None else f"<td>{inside}</td>")
                html.append(f"<tr>{''.join(outer + cells)}</tr>")
            html.append("</tbody>")
        tables.append("".join(html) + "</table>")
    long = " long" * (len(grid.rows) * len(tables) > 30)
    return Markup(f'<div class="part{long}"><h3>{escape(part.title)}</h3>{"".join(tables)}</div>')


def web_form(part: FormPart, voice: Voice) -> Markup:
    """Controls that form.js reads. Each `data-step` names the steps whose marks belong under that group."""
    grid, groups = part.grid, []
    for number, (outer, rows) in enumerate(groupby(grid.rows, key=lambda row: row.captions[:1]), 1):
        html = "".join(_web_row(part, row, voice) for row in rows)
        legend = f"<legend>{escape(voice(grid.stubs[0]))} {escape(voice(outer[0]))}</legend>" if outer else ""
        groups.append(
            f'<fieldset class="group" data-step="{part.key}.{number}">{legend}{html}</fieldset>' if outer else html
        )
    legend = f"<legend>{escape(part.title)}</legend>"
    return Markup(f'<fieldset class="part" data-step="{part.key}">{legend}{"".join(groups)}</fieldset>')


def _web_row(part: FormPart, row: Row, voice: Voice) -> str:
    grid = part.grid
    inner = "".join(
        f'<span class="stub">{escape(voice(s))} {escape(voice(c))}</span>'
        for s, c in zip(grid.stubs[1:], row.captions[1:])
    )
    controls = (
        _control(field, voice(grid.heads[n]), caption(part, row, n, voice), voice) for n, field in enumerate(row.fields)
    )
    return f'<div class="row">{inner}{"".join(controls)}</div>'


def _control(field: Field, head: str, name: str, voice: Voice) -> str:
    path = escape(json.dumps(field.path))
    shown = f'<span class="head">{escape(head)}</span>' if head else ""
    if field.control == "number":
        box = f'<input data-path="{path}" aria-label="{escape(name)}" {_AS_TYPED}>'
        return f'<label class="number">{shown}{box}</label>'
    kind = f'type="radio" name="{path}"' if field.control == "choice" else 'type="checkbox"'
    options = [(value, voice(text)) for value, text in field.options]
    options += [("", voice.say("answers.none"))] if field.control == "set" and len(field.path) == 2 else []
    chips = "".join(
        f'<label><input {kind} value="{escape(value)}"><span>{escape(text)}</span></label>' for value, text in options
    )
    rivals = f' data-rivals="{escape(json.dumps(field.rivals))}"' if field.rivals else ""
    role = "radiogroup" if field.control == "choice" else "group"
    return (
        f'<div class="chips" role="{role}" aria-label="{escape(name)}" data-path="{path}"{rivals}>{shown}{chips}</div>'
    )


def blank_submission(code: str, student: str, problems: Mapping[str, Problem], voice: Voice, *, anonymous: bool) -> str:
    grids = [part.grid for name, problem in problems.items() for part in form_parts(name, problem, voice)]
    hints = {
        f"{name}.{key}": f"{voice(part.title)}: {voice(part.shape.hint)}"
        for name, problem in problems.items()
        for key, part in problem.asked.items()
    }
    content = {"help": {"how": voice.say("documents.json_help"), **hints}, "sheet": code, "student": student}
    content |= {"name": ""} if anonymous else {}
    return tidy_json(content | {"answers": nest((field.path, "") for grid in grids for field in grid.fields())})


def tidy_json(value: Any) -> str:
    """JSON with one row of a form to a line."""
    return "".join(_json_pieces(value, "")) + "\n"


def _json_pieces(value: Any, indent: str) -> Iterator[str]:
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or (
        len(indent) + len(flat) <= 90 and (len(indent) > 4 or isinstance(value, list))
    ):
        yield flat
        return
    items = (
        [(f"{json.dumps(k, ensure_ascii=False)}: ", v) for k, v in value.items()]
        if isinstance(value, dict)
        else [("", v) for v in value]
    )
    yield flat[0]
    for number, (key, item) in enumerate(items):
        yield f"{',' * bool(number)}\n{indent}  {key}"
        yield from _json_pieces(item, indent + "  ")
    yield f"\n{indent}{flat[-1]}"
