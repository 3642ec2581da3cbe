"""Files for learning platforms."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.api.summary import Location
from grader.core.errors import GraderError
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.course.folder import Folder
from grader.lms import class_page, gradebooks, gradescope, moodle, moodle_quiz
from grader.lms.request import Product, Request


@dataclass(frozen=True)
class Target:
    make: Callable[[Request], Product]
    carries: Literal["sheets", "rules", "results"]  # "rules" are those that marking follows


TARGETS = {
    "moodle-handout": Target(moodle.handout, "sheets"),
    "moodle-feedback": Target(moodle.feedback, "results"),
    "moodle-grades": Target(moodle.grades, "results"),
    "moodle-quiz": Target(moodle_quiz.quiz, "sheets"),
    "canvas-grades": Target(gradebooks.canvas, "results"),
    "blackboard-grades": Target(gradebooks.blackboard, "results"),
    "class-page": Target(class_page.class_page, "sheets"),
    "gradescope": Target(gradescope.autograder, "rules"),
}


def target_named(name: str) -> Target:
    if name not in TARGETS:
        raise GraderError(not_allowed("--to", name, list(TARGETS)).message)
    return TARGETS[name]


def destination(folder: Folder, product: Product, out: Location | None, roster: Location | None) -> Path:
    path = Path(out) if out else folder.exports
    path = path / product.name if path.is_dir() or not path.suffix else path

    def is_in(place: Path) -> bool:
        return path.resolve().is_relative_to(place.resolve())

    is_a_record = path.exists() and (is_in(folder.instructor) or is_in(folder.results))
    if is_a_record or (roster and is_in(Path(roster))):
        raise GraderError(say("workflows.exists", path=path))
    if is_in(folder.students) and not product.public:
        raise GraderError(say("platforms.not_for_students", path=path))
    return path
