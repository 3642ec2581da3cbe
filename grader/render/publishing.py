"""Documents as the contents of their files. Nothing here writes one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from grader.course.assignment.plan import Plan
from grader.course.manifest import BoxMap
from grader.course.results.assessment import Assessment
from grader.render.html.documents import PaperWriter, Section, SheetDocuments, sections_of
from grader.render.html.feedback import feedback_html
from grader.render.html.templates import render
from grader.render.html.web_forms import FormWriter

Form = Literal["pdf", "html"]
_LARGEST_SOLUTION_TABLE = 330  # cells


@dataclass(frozen=True)
class Printed:
    data: bytes
    warnings: list[str] = field(default_factory=list)  # of the layout
    boxes: BoxMap | None = None


def answer_files(documents: SheetDocuments) -> dict[str, bytes]:
    """The answer page and any data files, by name."""
    texts = {"answers.html": documents.html("answers.html", FormWriter(documents.plan.voice))}
    texts |= {name: text for section in documents.sections for name, text in section.files().items()}
    return {name: text.encode("utf-8", "replace") for name, text in texts.items()}


def worksheet(documents: SheetDocuments, form: Form) -> Printed:
    identity = {"sheet": documents.sheet.sheet, "student": documents.sheet.student}
    return _printed(partial(documents.html, "worksheet.html"), documents.plan, form, identity)


def key(documents: SheetDocuments, form: Form) -> Printed:
    return _printed(partial(documents.html, "key.html"), documents.plan, form)


def solution(plan: Plan, section: Section, form: Form) -> Printed:
    def document(out: PaperWriter) -> str:
        out.largest_table = _LARGEST_SOLUTION_TABLE
        return render("solution.html", out, plan=plan, section=section)

    return _printed(document, plan, form, shared=False)


def feedback_pdf(result: Assessment) -> bytes:
    from grader.render.pdf.binding import concatenate

    plan, sections = result.plan, sections_of(result.plan, result.problems)
    solutions = partial(render, "feedback_solutions.html", plan=plan, sheet=result.case.sheet, sections=sections)
    marked = _printed(partial(feedback_html, result), plan, "pdf", shared=False)
    return concatenate(marked.data, _printed(solutions, plan, "pdf").data)


def _printed(
    document: Callable[[PaperWriter], str],
    plan: Plan,
    form: Form,
    identity: Mapping[str, str] | None = None,
    *,
    shared: bool = True,
) -> Printed:
    if form == "html":
        return Printed(document(PaperWriter(plan.voice)).encode("utf-8", "replace"))
    from grader.render.pdf.stamping import make_pdf  # pikepdf is slow to import

    data, blank = make_pdf(document, plan.voice, identity or {}, shared=shared, restyled=bool(plan.css))
    lacks_codes = bool(identity) and plan.hand_in == "paper" and not blank.has_room_for_codes
    warnings = [plan.voice.say("paper.no_room_for_codes")] if lacks_codes else []
    return Printed(data, blank.layout.warnings + warnings, blank.boxes)
