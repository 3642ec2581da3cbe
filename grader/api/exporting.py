"""Files for learning platforms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

from grader.api.records import Exported
from grader.api.state import Current, Reader, learning
from grader.api.summary import Location
from grader.core import files, limits
from grader.core.errors import GraderError
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.course.folder import Folder
from grader.course.manifest import Manifest
from grader.course.people.roster import Roster, load_roster
from grader.course.results.records import Concern, Results
from grader.lms import blackboard, canvas, class_page, editable, gradescope
from grader.lms.marks_tables import marks_tables
from grader.lms.moodle import files as moodle_files
from grader.lms.moodle import grades as moodle_grades
from grader.lms.quiz import canvas as canvas_quiz
from grader.lms.quiz import moodle as moodle_quiz
from grader.lms.request import Product, Request


@dataclass(frozen=True)
class Target:
    make: Callable[[Request], Product]
    carries: Literal["sheets", "rules", "results"]  # "rules" are those that marking follows


TARGETS = {
    "moodle-handout": Target(moodle_files.handout, "sheets"),
    "moodle-feedback": Target(moodle_files.feedback, "results"),
    "moodle-grades": Target(moodle_grades.grades, "results"),
    "moodle-quiz": Target(moodle_quiz.quiz, "sheets"),
    "canvas-grades": Target(canvas.grades, "results"),
    "canvas-quiz": Target(canvas_quiz.quiz, "sheets"),
    "blackboard-grades": Target(blackboard.grades, "results"),
    "class-page": Target(class_page.class_page, "sheets"),
    "gradescope": Target(gradescope.autograder, "rules"),
    "marks-tables": Target(marks_tables, "sheets"),
    "markdown": Target(partial(editable.documents, "md"), "sheets"),
    "word": Target(partial(editable.documents, "docx"), "sheets"),
    "latex": Target(partial(editable.documents, "tex"), "sheets"),
}


@dataclass(frozen=True)
class Order:
    to: str
    roster: Location | None
    out: Location | None
    column: str | None
    variants: int

    def __post_init__(self) -> None:
        if self.to not in TARGETS:
            raise GraderError(not_allowed("--to", self.to, list(TARGETS)).message)
        if not 1 <= self.variants <= limits.VARIANTS:
            raise GraderError(not_allowed("--variants", self.variants, f"1 … {limits.VARIANTS}").message)

    @property
    def target(self) -> Target:
        return TARGETS[self.to]

    def checked_roster(self, current: Current, columns: Mapping[str, str] | None) -> Roster | None:
        """Refuses whatever can be refused before the class is marked."""
        if current.trouble and self.target.carries != "sheets":
            raise GraderError(say("workflows.not_exported", cause=current.trouble))
        return load_roster(Path(self.roster), columns) if self.roster else None


def write_export(
    reader: Reader, manifest: Manifest, results: Results | None, roster: Roster | None, order: Order
) -> Exported:
    folder, term = reader.folder, cache(partial(reader.stored_term, manifest))
    request = Request(folder, manifest, results, roster, order.column, order.variants, reader.workers, term)
    product = order.target.make(request)
    path = _destination(folder, product, order.out, order.roster)
    if roster and not results:  # its participant numbers will name the uploaders later
        folder.save_log(learning(manifest, folder.load_log(), roster.people))
    files.write(path, product.data)
    request.save_exported()
    voice = manifest.assignment.voice
    attention = [Concern(kind="export", message=text) for text in dict.fromkeys(map(voice, request.attention))]
    return Exported(
        language=voice.language,
        path=path,
        notes=list(dict.fromkeys(map(voice, request.notes))),
        attention=attention + (results.concerns if results else []),
        marked=None,
        steps=voice(say("platforms.nothing_to_upload") if request.has_nothing_new else product.steps),
    )


def _destination(folder: Folder, product: Product, out: Location | None, roster: Location | None) -> Path:
    path = Path(out) if out else folder.exports
    path = path / product.name if path.is_dir() or not path.suffix else path

    def is_in(place: Path) -> bool:
        return path.resolve().is_relative_to(place.resolve())

    is_a_record = is_in(folder.exported) or (path.exists() and (is_in(folder.instructor) or is_in(folder.results)))
    if is_a_record or (roster and is_in(Path(roster))):
        raise GraderError(say("workflows.exists", path=path))
    if is_in(folder.students) and not product.public:
        raise GraderError(say("platforms.not_for_students", path=path))
    return path
