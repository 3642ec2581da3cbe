"""Blocks as HTML. Subclasses decide what becomes of the values and figures that differ between students."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape

from grader.answers.choice import Choice
from grader.core.blocks import Beside, Block, Curve, Figure, Line, Plot, Table, Text, Tree, unfolded
from grader.core.messages import LINE_BREAK, Voice, abridged
from grader.exercises.problem import Problem
from grader.exercises.steps import Step
from grader.render.figures.charts import draw_curve, draw_tree
from grader.render.figures.drawing import Drawing
from grader.render.figures.plots import draw_plot
from grader.render.figures.svg import to_svg

# In ems of table text, which is 9.5 points on paper.
PAGE_WIDTH, EM = 51, 9.5
_CHARACTER, _PADDING = 0.5, 0.7
_ROWS_ON_A_PAGE = 36
_PHONE_WIDTH = 20


@lru_cache(maxsize=8192)
def _escaped(text: str) -> str:
    return str(escape(text)).replace(LINE_BREAK, "<br>")


class Writer:
    table_attributes = 'class="grid{long}" style="width:{width:g}em"'
    scroller_attributes = 'class="scroll"'
    largest_table: int | None = None  # in cells; larger ones are left out

    def __init__(self, voice: Voice) -> None:
        self.voice = voice

    def value(self, text: str, marked: bool = False) -> str:
        """Text of the student's own."""
        html = _escaped(text)
        return f'<b class="marked">{html}</b>' if marked else html

    def passage(self, text: str, room: int, narrow: bool) -> str:
        """Text with some lines of room, across the page or beside a figure."""
        return self.value(text)

    def drawing(self, drawing: Drawing) -> str:
        return to_svg(drawing)

    def show(self, value: object) -> Markup:
        return Markup(self.value(self.voice(value)))

    def about(self, problem: Problem) -> str:
        """Print numbers as this problem needs from here on."""
        self.voice = self.voice.at(problem.printed_decimals)
        return ""

    def statement(self, problem: Problem) -> Markup:
        """The conventions go in the space beside the figure, where there is one."""
        blocks, conventions = list(problem.statement()), [*problem.conventions(), *problem.rounding_rule()]
        note = f'<p class="conventions">{escape(" ".join(map(self.voice, conventions)))}</p>' if conventions else ""
        if isinstance(last := blocks[-1], Beside):
            return Markup(f"{self.blocks(blocks[:-1])}{self._beside(last, note)}")
        return Markup(f"{self.blocks(blocks)}{note}")

    def working(self, step: Step[Any], blocks: Sequence[Block]) -> Markup:
        """A step's working, ending in its result."""
        stated = isinstance(blocks[-1], Line) and not isinstance(step.type, Choice)
        if stated or (step.type.tabular and any(isinstance(each, Table) for each in unfolded(blocks))):
            return self.blocks(blocks)
        result = f'<div class="result">{self.value(self.voice(abridged(step.type.show(step.value))))}</div>'
        if isinstance(last := blocks[-1], Beside) and not any(isinstance(block, Table) for block in last.blocks):
            return Markup(f"{self.blocks(blocks[:-1])}{self._beside(last, result)}")
        return Markup(f"{self.blocks(blocks)}{result}")

    def blocks(self, blocks: Sequence[Block]) -> Markup:
        return Markup("".join(map(self._block, blocks)))

    def _block(self, block: Block, narrow: bool = False) -> str:
        match block:
            case Text(content):
                return f"<p>{escape(self.voice(content))}</p>"
            case Line(content, room, strong):
                return f'<div class="line{" strong" * strong}">{self.passage(self.voice(content), room, narrow)}</div>'
            case Table():
                return self._table(block)[0]
            case Beside():
                return self._beside(block)
        return f'<div class="alone">{self.drawing(self.draw(block))}</div>'

    def draw(self, figure: Figure) -> Drawing:
        match figure:
            case Plot():
                return draw_plot(figure, self.voice)
            case Tree():
                return draw_tree(figure, self.voice)
            case Curve():
                return draw_curve(figure, self.voice)

    def _beside(self, block: Beside, more: str = "") -> str:
        pieces = [
            self._table(each) if isinstance(each, Table) else (self._block(each, narrow=bool(block.figure)), 0)
            for each in block.blocks
        ]
        text = "".join(html for html, _ in pieces)
        if block.figure is None:
            return f'<div class="keep">{text}</div>{more}'
        drawing = self.draw(block.figure)
        figure, room = self.drawing(drawing), PAGE_WIDTH - drawing.width / EM - 1
        if room < max([_PHONE_WIDTH, *(width for _, width in pieces)]):
            return f'{text}<div class="alone">{figure}</div>{more}'
        return f'<div class="beside"><div>{text}{more}</div><div style="width:{drawing.width:g}pt">{figure}</div></div>'

    def _table(self, table: Table) -> tuple[str, float]:
        """The table, cut into several where it is wider than the page, and its width."""
        voice = self.voice
        if not table.rows:
            return "", 0
        if self.largest_table and len(table.rows) * len(table.rows[0]) > self.largest_table:
            return f'<p class="conventions">{voice.say("documents.table_left_out")}</p>', 0
        head, rows = [voice(cell) for cell in table.head], [[voice(cell) for cell in row] for row in table.rows]
        asked = [table.widths[min(n, len(table.widths) - 1)] for n in range(len(rows[0]))]
        widths = [
            width if width > Table.NARROW else max(width, min(round(_CHARACTER * max(map(len, column)) + _PADDING), 22))
            for width, column in zip(asked, zip(*([head] if head else []), *rows))
        ]
        alike = len(table.widths) - 1  # the columns that share the last width stay alike
        widths[alike:] = [max(widths[alike:], default=0)] * len(widths[alike:])
        kinds = ['class="wide"' if width > Table.NARROW else "" for width in asked]
        pieces, widest = [], 0.0
        for columns in _column_runs(widths):
            width = sum(widths[n] for n in columns)
            html = [
                f"<table {self.table_attributes.format(width=width, long=' long' * (len(rows) > _ROWS_ON_A_PAGE))}>"
            ]
            html += [f'<col style="width:{widths[n]:g}em">' for n in columns]
            if head:
                cells = (
                    f'<th scope="col" {kinds[n]}>{self.value(head[n])}</th>' if head[n] else "<td></td>"
                    for n in columns
                )
                html.append(f"<thead><tr>{''.join(cells)}</tr></thead>")
            for y, row in enumerate(rows):
                if any(row[n] for n in columns[1:]):
                    cells = (f"<td {kinds[n]}>{self.value(row[n], (y, n) in table.marked)}</td>" for n in columns[1:])
                    html.append(f'<tr><th scope="row" {kinds[0]}>{self.value(row[0])}</th>{"".join(cells)}</tr>')
            focus = ' tabindex="0"' * (width > _PHONE_WIDTH)  # so that it can be scrolled by keyboard
            pieces.append(f"<div {self.scroller_attributes}{focus}>{''.join(html)}</table></div>")
            widest = max(widest, width)
        return "".join(pieces), widest


def _column_runs(widths: Sequence[float]) -> Iterator[list[int]]:
    """The columns of each piece of a table. Every piece repeats the first."""
    run = [0]
    for column in range(1, len(widths)):
        if len(run) > 1 and sum(widths[n] for n in run) + widths[column] > PAGE_WIDTH:
            yield run
            run = [0]
        run.append(column)
    yield run
