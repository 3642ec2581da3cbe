"""Problems and solutions as Markdown with figures, and through pandoc as Word or LaTeX."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal
from unicodedata import normalize
from urllib.parse import quote

from grader.answers.fields import Field
from grader.core.blocks import Block, Line, Table, Text, unfolded
from grader.core.errors import GraderError
from grader.core.languages import TEMPLATES
from grader.core.markdown import Markdown, picture_file
from grader.core.messages import Voice, say
from grader.render.figures.drawing import PAGE
from grader.render.figures.png import to_png
from grader.render.figures.svg import to_svg
from grader.render.html.documents import Section
from grader.render.html.forms import form_parts
from grader.render.html.tables import columns_of
from grader.render.html.writer import Writer
from grader.render.plain_markdown import escaped, rewritten, table_row

Format = Literal["md", "docx", "tex"]
_READ_AS = "commonmark+pipe_tables+tex_math_dollars"
_BLANKS = {"number": 5, "choice": 8, "set": 18, "text": 60}  # the length of the line to write on
_WIDTHS = TEMPLATES / "pandoc" / "widths.lua"
_RAISED = re.compile("[¹²³ʰ-ʸˡ-ˣᵃ-ᵛᶜᶠᶻ⁰ⁱ⁴-ⁿ]+")
_BEYOND_LATIN = re.compile(r"[^\0-\u017f]")


class Document:
    """Its figures go in a folder that is named after it."""

    def __init__(self, name: str, voice: Voice) -> None:
        self.name, self._writer = name, Writer(voice)
        self._writer.widest_figure = PAGE
        self._paragraphs: list[str] = []
        self._attached: dict[str, bytes] = {}

    def heading(self, level: int, text: object) -> None:
        self._paragraphs.append(f"{'#' * level} {escaped(self._writer.voice(text))}")

    def add(self, blocks: Sequence[Block]) -> None:
        self._paragraphs += map(self._block, unfolded(blocks))

    def statement(self, section: Section) -> None:
        problem = section.problem
        self._writer.about(problem)
        self.add([*section.story(self._writer.voice), *problem.statement()])
        self.add([Text(rule) for rule in (*problem.conventions(), *problem.rounding_rule())])
        self._attached |= {f"{self.name}-files/{name}": text.encode() for name, text in section.files().items()}

    def boxes(self, section: Section) -> None:
        voice = self._writer.voice
        for part in form_parts(section.exercise.id, section.problem, voice):
            grid, first = part.grid, part.grid.rows[0].fields[0]
            heads = [*map(voice, grid.stubs), *(voice(head) or part.title for head in grid.heads)]
            rows = [[*map(voice, row.captions), *map(_blank, row.fields)] for row in grid.rows] * first.lines
            self.add([Line(part.title, strong=True)] if heads != [part.title] else [])
            lines = [list(map(escaped, heads)), ["--"] * len(heads), *(list(map(escaped, row)) for row in rows)]
            self._paragraphs.append("\n".join(map(table_row, lines)))

    def solution(self, section: Section, level: int) -> None:
        self._writer.about(section.problem)
        for worked in section.worked():
            self.heading(level, worked.step.title)
            self.add([*worked.blocks, Line(worked.step.type.spell(worked.step.value), strong=True)])

    def _attach(self, extension: str, data: bytes, number: int) -> str:
        path = f"{self.name}-files/figure{number}.{extension}"
        self._attached[path] = data
        return quote(path)

    def _next_number(self) -> int:
        return 1 + len({path.rpartition(".")[0] for path in self._attached})

    def _block(self, block: Block) -> str:
        voice = self._writer.voice
        if isinstance(block, Markdown):
            return rewritten(block.spoken(voice), self._own_picture)
        if isinstance(block, Text | Line):
            text = escaped(voice(block.content)).strip()
            return f"**{text}**" if isinstance(block, Line) and block.strong and text else text
        if isinstance(block, Table):
            return "\n".join(self._rows(block))
        drawing, number = self._writer.draw(block), self._next_number()  # type: ignore[arg-type]
        self._attach(
            "svg", to_svg(drawing).replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ', 1).encode(), number
        )
        return f"![{escaped(drawing.description)}]({self._attach('png', to_png(drawing), number)})"

    def _own_picture(self, data_url: str) -> str:
        return self._attach(*picture_file(data_url), self._next_number())

    def _rows(self, table: Table) -> Iterator[str]:
        columns = columns_of(table, self._writer.voice) if table.rows else []
        rules = ["--:" if column.alignment == "number" else ":--" for column in columns]
        lines = [[escaped(column.head) for column in columns], rules]
        for y in range(len(table.rows)):
            cells = (escaped(column.cells[y]) for column in columns)
            lines.append([f"**{cell}**" if (y, x) in table.marked else cell for x, cell in enumerate(cells)])
        return (table_row(cells) for cells in lines if cells)

    def files(self, form: Format) -> dict[str, bytes]:
        """By their paths. The document itself comes first."""
        markdown = ("\n\n".join(filter(None, self._paragraphs)) + "\n").encode("utf-8", "replace")
        if form == "md":
            return {f"{self.name}.md": markdown, **self._attached}
        converted = {f"{self.name}.{form}": self._converted(markdown, form)}
        return converted | {
            path: data for path, data in self._attached.items() if form == "tex" or path.endswith(".arff")
        }

    def _converted(self, markdown: bytes, form: Format) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            for path, data in self._attached.items():
                Path(folder, path).parent.mkdir(exist_ok=True)
                Path(folder, path).write_bytes(data)
            language = f"lang={self._writer.voice.language}"
            command = [pandoc(), "--standalone", "--from", _READ_AS, "--metadata", language, "--output", f"out.{form}"]
            command += ["--lua-filter", str(_WIDTHS), "--variable", "geometry:margin=2cm"]
            run = subprocess.run(command, input=markdown, cwd=folder, capture_output=True, check=False)
            if run.returncode:
                raise GraderError(say("workflows.pandoc_failed", what=run.stderr.decode(errors="replace")[:300]))
            converted = Path(folder, f"out.{form}").read_bytes()
        return _with_macros(converted.decode()).encode() if form == "tex" else converted


def _blank(field: Field) -> str:
    return "_" * _BLANKS[field.control]


def _with_macros(latex: str) -> str:
    """pdfLaTeX stops at a symbol such as ≈, and the other engines' default font leaves it out."""
    from pylatexenc.latexencode import unicode_to_latex

    latex = _RAISED.sub(lambda run: rf"\textsuperscript{{{normalize('NFKC', run[0])}}}", latex)
    return _BEYOND_LATIN.sub(lambda symbol: unicode_to_latex(symbol[0], unknown_char_warning=False), latex)


def pandoc() -> str:
    if path := shutil.which("pandoc"):
        return path
    raise GraderError(say("workflows.no_pandoc"))
