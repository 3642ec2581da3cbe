"""Tables to type marks into, one for each section. `grade` takes them back."""

import io
from collections.abc import Sequence
from itertools import groupby

from grader.core import files
from grader.core.messages import say
from grader.course.manifest import Manifest, Sheet, section_order
from grader.lms.request import Product, Request, zipped


def marks_tables(request: Request) -> Product:
    manifest, taken = request.manifest, set[str]()
    sections = [
        list(sheets) for _, sheets in groupby(manifest.in_print_order, lambda each: section_order(each.section))
    ]
    steps = say("paper.steps_marks_tables")
    if len(sections) == 1:
        return Product("marks.xlsx", _workbook(manifest, sections[0]), steps)
    names = (files.safe_name((sheets[0].section or "-").replace(" ", "-"), taken) for sheets in sections)
    tables = ((f"marks-{name}.xlsx", _workbook(manifest, sheets)) for name, sheets in zip(names, sections))
    return Product("marks-tables.zip", zipped(tables), steps)


def _workbook(manifest: Manifest, sheets: Sequence[Sheet]) -> bytes:
    import xlsxwriter

    plan, voice, data = manifest.assignment, manifest.assignment.voice, io.BytesIO()
    heads = ["id", voice.say("documents.name"), voice.say("documents.sheet"), voice.say("documents.version")]
    people = [[sheet.student, sheet.name, sheet.sheet, sheet.version_name] for sheet in sheets]
    first = len(heads) - (not manifest.versions)  # column of marks
    marks = [f"{exercise.id} ({voice(exercise.marks)})" for exercise in plan.counted]
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        page = book.add_worksheet()
        heading, text = book.add_format({"bold": True, "bottom": 1}), book.add_format({"num_format": "@"})
        for column, head in enumerate([*heads[:first], *marks, voice.say("paper.comment")]):
            page.write_string(0, column, head, heading)
        for row, cells in enumerate(people, 1):
            for column, cell in enumerate(cells[:first]):
                page.write_string(row, column, cell, text)
        for column, width in enumerate([14, 34, 12, 9][:first] + [10] * len(marks) + [40]):
            page.set_column(column, column, width)
        page.freeze_panes(1, 2)
    return data.getvalue()
