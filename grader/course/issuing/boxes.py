"""Where the answer boxes of a printed worksheet lie."""

import io
from collections.abc import Mapping
from typing import Any

from grader.answers.fields import Field
from grader.core import files
from grader.core.paths import field_name
from grader.course.manifest import Box, BoxMap, Manifest, Sheet
from grader.exercises.problem import Problem

AREAS_KEY = "/GraderAreas"  # of a page: places that are written in, and are no fields
_HIDDEN = 2


def boxes_of(worksheet: bytes) -> BoxMap | None:
    """Read from the form's fields, which lie on the boxes. None if the PDF is damaged."""
    import pikepdf

    try:
        with pikepdf.open(io.BytesIO(worksheet), inherit_page_attributes=False) as pdf:
            return _measured(list(pdf.Root.Pages.Kids))
    except (pikepdf.PdfError, pikepdf.PasswordError, LookupError, AttributeError):
        return None


def _measured(pages: list[Any]) -> BoxMap:
    width, height = (round(float(length), 1) for length in list(pages[0].MediaBox)[2:])
    boxes = []
    for number, page in enumerate(pages, 1):
        for widget in page.get("/Annots", []):
            if "/T" in widget and not widget.get("/F", 0) & _HIDDEN:
                boxes.append(_box(str(widget.T), widget.Rect, number, height))
        boxes += [_box(name[1:], area, number, height) for name, area in sorted(page.get(AREAS_KEY, {}).items())]
    name = files.digest(repr((len(pages), width, height, boxes)))[:12]
    return BoxMap(id=name, pages=len(pages), width=width, height=height, boxes=boxes)


def _box(field: str, rectangle: Any, page: int, page_height: float) -> Box:
    left, bottom, right, top = map(float, rectangle)
    x, y, width, height = (round(length, 1) for length in (left, page_height - top, right - left, top - bottom))
    return Box(field=field, page=page, x=x, y=y, width=width, height=height)


def fields_of(problems: Mapping[str, Problem]) -> dict[str, Field]:
    """By the names of their boxes."""
    grids = (part.shape.grid((name, key)) for name, problem in problems.items() for key, part in problem.asked.items())
    return {field_name(("answers", *field.path)): field for grid in grids for field in grid.fields()}


def with_boxes(manifest: Manifest, printed: Mapping[str, BoxMap | None]) -> Manifest:
    """`printed` has, by student, the boxes of a worksheet that has just been made."""
    box_maps = {boxes.id: boxes for boxes in (*manifest.box_maps, *printed.values()) if boxes}
    sheets = [
        _printed(sheet, boxes.id) if (boxes := printed.get(sheet.student)) else sheet for sheet in manifest.sheets
    ]
    return manifest.model_copy(update={"box_maps": list(box_maps.values()), "sheets": sheets})


def unprinted(sheet: Sheet) -> Sheet:
    """Its worksheet is about to be made again."""
    return _printed(sheet, None)


def _printed(sheet: Sheet, box_map: str | None) -> Sheet:
    earlier = [name for name in (*sheet.earlier_box_maps, sheet.box_map) if name and name != box_map]
    return sheet.model_copy(update={"box_map": box_map, "earlier_box_maps": earlier})
