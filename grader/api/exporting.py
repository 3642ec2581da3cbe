"""Files for learning platforms."""

from collections.abc import Callable, Mapping
from pathlib import Path

from grader.api.grading import grade
from grader.api.summary import Location, Summary
from grader.core import files, limits
from grader.core.errors import GraderError, speaking
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.core.parallel import Progress, Workers
from grader.course.handin import store
from grader.course.manifest import Folder
from grader.course.people.directory import Directory
from grader.course.people.roster import load_roster
from grader.course.results.gradebook import is_stale
from grader.lms import class_page, gradebooks, gradescope, moodle, moodle_quiz
from grader.lms.request import Product, Request

TARGETS: dict[str, Callable[[Request], Product]] = {
    "moodle-handout": moodle.handout,
    "moodle-feedback": moodle.feedback,
    "moodle-grades": moodle.grades,
    "moodle-quiz": moodle_quiz.quiz,
    "canvas-grades": gradebooks.canvas,
    "blackboard-grades": gradebooks.blackboard,
    "class-page": class_page.class_page,
    "gradescope": gradescope.autograder,
}


def export(
    folder: Location,
    to: str,
    *,
    roster: Location | None = None,
    out: Location | None = None,
    column: str | None = None,
    variants: int = 50,
    columns: Mapping[str, str] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Summary:
    """Write the file for one of `TARGETS`. `roster` is the platform's own download, where the target needs it."""
    home = Folder(Path(folder))
    if to not in TARGETS:
        raise GraderError(not_allowed("--to", to, list(TARGETS)).message)
    if not 1 <= variants <= limits.VARIANTS:
        raise GraderError(not_allowed("--variants", variants, f"1 … {limits.VARIANTS}").message)
    home.require()
    with speaking(home.load().assignment.language):
        listed = load_roster(Path(roster), columns) if roster else None
        stale = to.endswith(("-grades", "-feedback")) and is_stale(home)
        regraded = [say("workflows.regraded"), *grade(folder, jobs=jobs, progress=progress).done] if stale else []
        with home.locked():
            manifest, log = home.load(), store.load_log(home)
            request = Request(home, manifest, listed, column, variants, Workers(jobs, progress))
            product = TARGETS[to](request)
            path = _destination(home, product, out, roster)
            files.write(path, product.data)
            if listed and to == "moodle-handout":  # its participant numbers will name the uploaders later
                directory = Directory(manifest.sheets)
                store.save_log(home, store.learn_ids(log, [(each, directory.match(each)) for each in listed.people]))
    done = [*regraded, say("workflows.wrote", path=path), *request.notes]
    return Summary(manifest.assignment.language, path, done=done, attention=request.attention, next=[product.steps])


def _destination(home: Folder, product: Product, out: Location | None, roster: Location | None) -> Path:
    path = Path(out) if out else home.root / "exports"
    path = path / product.name if path.is_dir() or not path.suffix else path
    students, *records, _ = (path.resolve().is_relative_to(each.resolve()) for each in home.own)
    if (roster and path.resolve() == Path(roster).resolve()) or (any(records) and path.exists()):
        raise GraderError(say("workflows.exists", path=path))
    if students and not product.public:
        raise GraderError(say("platforms.not_for_students", path=path))
    return path
