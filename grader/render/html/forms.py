"""Answer forms, built from the answer types' fields: their captions, and their boxes on paper."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from math import ceil

from markupsafe import Markup, escape

from grader.answers.fields import Field, Grid, Row
from grader.answers.matrices import MatrixRow
from grader.core.blocks import Block
from grader.core.messages import Message, Voice
from grader.core.paths import field_name
from grader.exercises.problem import Problem
from grader.exercises.steps import Part
from grader.render.html.tables import PAGE_WIDTH, caption_width

_WIDTHS = {"number": 6.4, "choice": 8, "set": 17.5}  # in ems
_ROWS_IN_A_TABLE = 20
_STUB, _STRIP_CELL, _HANDWRITTEN_CELL, _LONE_SET = 4.4, 4.2, 5.8, 16


@dataclass(frozen=True)
class FormPart:
    key: str  # of a matrix, its first row's
    title: str
    grid: Grid
    question: Sequence[Block] = ()
    is_matrix: bool = False


def form_parts(name: str, problem: Problem, voice: Voice) -> list[FormPart]:
    """One for each part that is asked, but the rows of a matrix share one."""
    forms = []
    for matrix, run in groupby(problem.asked.items(), key=lambda item: _matrix_of(item[1])):
        if matrix:
            rows = {key: part.shape for key, part in run if isinstance(part.shape, MatrixRow)}
            forms.append(FormPart(next(iter(rows)), voice(matrix), _triangle(name, rows), is_matrix=True))
        else:
            forms += [
                FormPart(key, voice(part.title), part.shape.grid((name, key)), part.question) for key, part in run
            ]
    return forms


def _matrix_of(part: Part) -> Message | None:
    return part.shape.matrix if isinstance(part.shape, MatrixRow) else None


def _triangle(name: str, rows: Mapping[str, MatrixRow]) -> Grid:
    grids = [(row.label, row.grid((name, key))) for key, row in rows.items()]
    _, longest = grids[-1]
    return replace(Grid.stack("", grids), heads=longest.heads)


def caption(part: FormPart, row: Row, column: int, voice: Voice) -> str:
    """A field's full name: "Iterations: Iteration 2, Cluster 1, Members"."""
    names = [*(f"{voice(stub)} {voice(each)}".strip() for stub, each in zip(part.grid.stubs, row.captions))]
    names += filter(None, [voice(part.grid.heads[column])])
    return f"{part.title}: {', '.join(names)}" if names else part.title


def captions_of(problems: Mapping[str, Problem], voice: Voice) -> dict[str, str]:
    """By the names of their boxes."""
    parts = (part for name, problem in problems.items() for part in form_parts(name, problem, voice))
    boxes = ((part, row, *each) for part in parts for row in part.grid.rows for each in enumerate(row.fields))
    return {field_name(("answers", *field.path)): caption(part, row, n, voice) for part, row, n, field in boxes}


def paper_form(part: FormPart, voice: Voice, box: Callable[[Field, str], str], *, by_hand: bool) -> Markup:
    """Tables of boxes, each small enough for a page. `box` gives the inside of one, from its field and its caption."""
    grid, fields = part.grid, part.grid.widest
    if fields[0].control == "text":
        inside = box(fields[0], part.title)
        return Markup(f'<div class="prose" style="--rows:{fields[0].lines}">{inside}</div>')
    is_a_strip = len(grid.rows) == 1 and len(fields) > 1
    if is_a_strip or part.is_matrix:
        cell = _HANDWRITTEN_CELL if by_hand and not fields[0].is_count else _STRIP_CELL
        widths = [caption_width(cell, map(voice, grid.heads))] * len(fields)
    else:
        widths = [_LONE_SET if not grid.stubs and f.control == "set" else _WIDTHS[f.control] for f in fields]
    widths = [caption_width(width, [voice(head)]) for width, head in zip(widths, grid.heads)]
    room = PAGE_WIDTH - sum(_stub_widths(grid, voice))
    across = len(fields) if sum(widths) <= room else max(int(room * len(widths) // sum(widths)), 1)
    across = ceil(len(fields) / ceil(len(fields) / across))  # so that no last strip has one box alone
    groups = [list(rows) for _, rows in groupby(grid.rows, key=lambda row: row.captions[:1])]
    down = len(groups) if len(grid.rows) <= _ROWS_IN_A_TABLE else max(_ROWS_IN_A_TABLE // 2 // len(groups[0]), 1)
    tables = [
        _boxes(part, groups[top : top + down], dict(list(enumerate(widths))[left : left + across]), voice, box)
        for left in range(0, len(fields), across)
        for top in range(0, len(groups), down)
    ]
    long = " long" * (len(grid.rows) * len(fields) > _ROWS_IN_A_TABLE * across)
    return Markup(f'<div class="part{long}"><h3>{escape(part.title)}</h3>{"".join(tables)}</div>')


def _stub_widths(grid: Grid, voice: Voice) -> list[float]:
    columns = zip(grid.stubs, *(row.captions for row in grid.rows))
    return [caption_width(_STUB, map(voice, column)) for column in columns]


def lone_box(part: FormPart, voice: Voice, box: Callable[[Field, str], str]) -> str:
    """For a choice whose question stands above it."""
    row = part.grid.rows[0]
    options = " / ".join(voice(shown) for _, shown in row.fields[0].options)
    cells = (
        f"<th>{escape(part.title)}: {escape(options)}</th><td>{box(row.fields[0], caption(part, row, 0, voice))}</td>"
    )
    return f'<table class="boxes lone"><col style="width:70%"><tbody><tr>{cells}</tr></tbody></table>'


def _boxes(
    part: FormPart, groups: list[list[Row]], widths: dict[int, float], voice: Voice, box: Callable[[Field, str], str]
) -> str:
    """One table: some groups of rows, and the columns that `widths` has."""
    grid, fields = part.grid, part.grid.widest
    sizes = _stub_widths(grid, voice) + list(widths.values())
    sort = "boxes triangle" if part.is_matrix else "boxes"
    html = [f'<div class="fit" style="width:{min(sum(sizes), PAGE_WIDTH):g}em"><table class="{sort}">']
    html += [f'<col style="width:{100 * size / sum(sizes):.1f}%">' for size in sizes]
    choices = {n: [voice(shown) for _, shown in fields[n].options] for n in widths if fields[n].control == "choice"}
    heads = [*map(voice, grid.stubs), *(" / ".join(choices.get(n, [voice(grid.heads[n])])) for n in widths)]
    html += ["<thead><tr>", *(f"<th>{escape(head)}</th>" for head in heads), "</tr></thead>"] if any(heads) else []
    for rows in groups if len(grid.stubs) > 1 else [list(chain(*groups))]:
        html.append("<tbody>")
        for row in rows:
            if part.is_matrix and len(row.fields) <= min(widths):  # it ends before these columns
                continue
            outer = row.captions[:-1] if row is rows[0] else ()
            html += ["<tr>", *(f'<th rowspan="{len(rows)}">{escape(voice(each))}</th>' for each in outer)]
            html += [f"<th>{escape(voice(each))}</th>" for each in row.captions[-1:]]
            for n in widths:
                is_the_groups = n >= len(rows[-1].fields)
                tall = f' rowspan="{len(rows)}" class="tall" style="--rows:{len(rows)}"' if is_the_groups else ""
                if n < len(row.fields):
                    html.append(f"<td{tall}>{box(row.fields[n], caption(part, row, n, voice))}</td>")
            html.append("</tr>")
        html.append("</tbody>")
    return "".join(html) + "</table></div>"
