"""The screen on which a person looks at scanned boxes, names and drawings."""

from collections.abc import Callable, Sequence

from flask import Blueprint, Response, abort, jsonify, request
from flask.typing import ResponseReturnValue

from grader.api import Confirmation, Result, ScannedBox
from grader.web.desk.context import standing, the_class
from grader.web.desk.mark import class_page

pages = Blueprint("scans", __name__)
_STUDENTS_ON_A_PAGE = 12

_Shown = list[tuple[Result, list[ScannedBox]]]


def _first(results: Sequence[Result], is_wanted: Callable[[ScannedBox], bool]) -> _Shown:
    first = results[:_STUDENTS_ON_A_PAGE]
    wanted = list(filter(is_wanted, the_class().course.boxes(*(each.student for each in first))))
    return [(result, [box for box in wanted if box.student == result.student]) for result in first]


def _is_read(box: ScannedBox) -> bool:
    return bool(box.exercise) and box.doubt not in ("words", "drawing")


@pages.get("/scans")
def boxes() -> ResponseReturnValue:
    known = standing()
    shown = _first(known.unseen["boxes"], lambda box: _is_read(box) and not box.settled)
    return class_page("scans", known, view="boxes", shown=shown)


@pages.get("/scans/drawings")
def drawings() -> ResponseReturnValue:
    known = standing()
    shown = _first(known.unseen["drawings"], lambda box: box.doubt == "drawing" and not box.settled)
    return class_page("scans", known, view="drawings", shown=shown)


@pages.get("/scans/names")
def names() -> ResponseReturnValue:
    known, course = standing(), the_class().course
    shown = _first(known.unseen["names"], lambda box: not box.exercise)
    taken = {each.name for each in known.results.values()}
    free = [name for name in course.candidates() if name not in taken]
    return class_page("scans", known, view="names", shown=shown, candidates=free)


@pages.get("/scans/student")
def of_one_student() -> ResponseReturnValue:
    """All of their boxes, so that any reading can be changed or taken back."""
    known = standing()
    result = known.results.get(request.args.get("id", "")) or abort(404)
    shown = [box for box in the_class().course.boxes(result.student) if _is_read(box) or box.doubt == "drawing"]
    return class_page("scans", known, view="student", shown=[(result, shown)])


@pages.post("/confirm")
def confirm() -> ResponseReturnValue:
    form = request.form
    given = Confirmation(student=form["student"], page=form["page"], field=form["field"], text=form.get("text"))
    result = the_class().confirm(given).results.get(given.student)
    return jsonify(unsettled=[each.field for each in result.readings if not each.settled] if result else [])


@pages.get("/picture")
def picture() -> ResponseReturnValue:
    """Of a page or one of its boxes. A student and a box stand for the page that has it."""
    course, page, field = the_class().course, request.args.get("page"), request.args.get("field")
    if page is None:
        found = (box.page for box in course.boxes(request.args.get("student", "")) if box.field == field)
        page = next(found, None) or abort(404)
    return Response(course.picture(page, field), mimetype="image/jpeg")
