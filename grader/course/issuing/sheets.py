"""Bringing the manifest up to date: new students get sheets, and issued sheets change only on purpose."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import lru_cache, partial
from itertools import count

from grader.core.errors import GraderError, about
from grader.core.messages import Joined, say
from grader.core.models import not_allowed, validate
from grader.core.parallel import Workers
from grader.course.assignment.changes import Change, changes_between
from grader.course.assignment.plan import Exercise, Plan
from grader.course.issuing.codes import make_code
from grader.course.manifest import Earlier, Manifest, Problems, Reissue, Sheet
from grader.course.people.directory import Directory
from grader.course.people.enrolment import enrol
from grader.course.people.roster import Person
from grader.exercises.drawing import draw, generator
from grader.exercises.problem import Problem, Settings
from grader.exercises.registry import find_kind, parse_problem

_REDRAWS = 30
_SHARED = ("sheet", "problems", "edition", "earlier")  # what the members of a group have in common


@dataclass(frozen=True)
class Intent:
    """What the instructor changes on purpose."""

    exercises: Sequence[str] = ()
    students: Sequence[str] = ()
    reprint: bool = False


@dataclass
class Issue:
    manifest: Manifest
    added: list[Sheet] = field(default_factory=list)
    outdated: list[Sheet] = field(default_factory=list)  # whose documents must be made again
    absent: list[Sheet] = field(default_factory=list)  # issued, but not on this roster
    changes: list[Change] = field(default_factory=list)


@dataclass(frozen=True)
class _Order:
    """The problems that one student or group still needs."""

    holder: tuple[str, str]
    edition: int
    exercises: tuple[str, ...]


@lru_cache(maxsize=128)
def _settings(kind: str, stored: str) -> Settings:
    return validate(find_kind(kind).settings, json.loads(stored))


def draw_problem(exercise: Exercise, *names: object) -> Problem:
    """The exercise's problem for whoever `names` stand for."""
    if exercise.problem:
        return parse_problem(exercise.problem)
    with about(say("course.exercise_n", n=exercise.id)):
        settings = _settings(exercise.kind, json.dumps(exercise.settings))
        return draw(find_kind(exercise.kind), settings, generator(*names))


def _fill(plan: Plan, editions: dict[str, int], order: _Order, attempt: int = 0) -> Problems:
    return {
        e.id: e.problem
        or draw_problem(
            e, "sheet", plan.seed, order.holder, e.id, order.edition, editions.get(e.id, 0), attempt
        ).stored()
        for e in plan.exercises
        if e.id in order.exercises
    }


def _holder(sheet: Sheet) -> tuple[str, str]:
    return ("group", sheet.group) if sheet.group else ("student", sheet.student)


def issue(plan: Plan, old: Manifest | None, people: Sequence[Person], intent: Intent, workers: Workers) -> Issue:
    old = old or Manifest(assignment=plan, sheets=[])
    changes = changes_between(old.assignment, plan)
    redrawn = _check_intent(old, plan, changes, intent)
    directory = Directory(old.sheets)
    named = {sheet.student: sheet for sheet in (_known(directory, student) for student in intent.students)}
    enrolment = enrol(old.sheets, people, groups=plan.groups, may_move=named)
    withdrawn = {_holder(sheet) for student, sheet in named.items() if student not in enrolment.moved}
    editions = old.editions | {name: old.editions.get(name, 0) + 1 for name in redrawn}

    sheets, held = enrolment.issued + enrolment.new, {_holder(sheet): sheet for sheet in old.sheets}
    orders = []
    for holder in sorted(set(map(_holder, sheets))):
        before, afresh = held.get(holder), holder in withdrawn
        if not before or afresh or redrawn:
            names = redrawn if before and not afresh else [exercise.id for exercise in plan.exercises]
            orders.append(_Order(holder, before.edition + afresh if before else 0, tuple(names)))
    codes = {code for sheet in old.sheets for code in sheet.codes}
    for order, problems in zip(orders, _draw_distinct(plan, editions, orders, old.sheets, workers)):
        held[order.holder] = _renewed(plan, held.get(order.holder), order, problems, order.holder in withdrawn, codes)
    sheets = [sheet.model_copy(update={key: getattr(held[_holder(sheet)], key) for key in _SHARED}) for sheet in sheets]

    reissues = list(old.reissues)
    if old.sheets and (redrawn or named or intent.reprint):
        time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        reissues.append(Reissue(time=time, exercises=redrawn, students=list(named), changes=list(map(str, changes))))
    manifest = old.model_copy(update={"assignment": plan, "editions": editions, "reissues": reissues, "sheets": sheets})
    outdated = [new for new, was in zip(sheets, old.sheets) if intent.reprint or new.sheet != was.sheet]
    return Issue(manifest, sheets[len(old.sheets) :], outdated, enrolment.absent, changes)


def _renewed(
    plan: Plan, before: Sheet | None, order: _Order, drawn: Problems, withdraw: bool, codes: set[str]
) -> Sheet:
    """The `_SHARED` fields of a holder's next sheet. Its code is added to `codes`."""
    problems = {e.id: ((before.problems if before else {}) | drawn)[e.id] for e in plan.exercises}
    options = (make_code(plan.seed, plan.title, order.holder, problems, n) for n in count())
    codes.add(code := next(option for option in options if option not in codes))
    earlier = (
        [*before.earlier, Earlier(sheet=before.sheet, problems=before.problems, withdrawn=False)] if before else []
    )
    earlier = [each.model_copy(update={"withdrawn": each.withdrawn or withdraw}) for each in earlier]
    return Sheet(student="", name="", folder="", sheet=code, problems=problems, edition=order.edition, earlier=earlier)


def _known(directory: Directory, student: str) -> Sheet:
    if sheet := directory.find(student):
        return sheet
    raise GraderError(say("course.unknown_student", student=student))


def _check_intent(old: Manifest, plan: Plan, changes: list[Change], intent: Intent) -> list[str]:
    """The exercises to draw again. Any change that the instructor has not asked for is refused."""
    names = list(dict.fromkeys(exercise.id for exercise in (*plan.exercises, *old.assignment.exercises)))
    redrawn = names if "all" in intent.exercises and "all" not in names else list(dict.fromkeys(intent.exercises))
    for name in set(redrawn) - set(names):
        raise GraderError(not_allowed("--reissue", name, [*names, "all"]).message)

    def option(change: Change) -> str | None:
        """The option that this change still needs."""
        if change.scope == "look":
            return None if intent.reprint or redrawn else "--reprint"
        if change.scope == "marking" or change.exercise in redrawn or set(redrawn) == set(names):
            return None
        return f"--reissue {change.exercise or 'all'}"

    if any(change.key == "groups" for change in changes):
        raise GraderError(say("course.groups_fixed"))
    if refused := [change for change in changes if option(change)]:
        options = Joined(" ", list(dict.fromkeys(map(option, refused))))
        raise GraderError(say("course.changed", changes=Joined("\n  ", refused[:30]), options=options))
    return redrawn if old.sheets else []


def _draw_distinct(
    plan: Plan, editions: dict[str, int], orders: list[_Order], issued: list[Sheet], workers: Workers
) -> list[Problems]:
    """Fill the orders. A problem that someone already has is drawn again."""
    drawn = workers.map(say("course.drawing"), partial(_fill, plan, editions), orders)
    for exercise in plan.exercises if orders else ():
        seen = {json.dumps(sheet.problems.get(exercise.id)) for sheet in issued}
        for order, problems in zip(orders, drawn) if not exercise.problem else ():
            attempt = 0
            while exercise.id in problems and (text := json.dumps(problems[exercise.id])) in seen:
                if (attempt := attempt + 1) > _REDRAWS:
                    raise GraderError(
                        say("course.too_few_problems", exercise=exercise.id, advice=say(f"{exercise.kind}.loosen"))
                    )
                problems |= _fill(plan, editions, _Order(order.holder, order.edition, (exercise.id,)), attempt)
            seen |= {text} if exercise.id in problems else set()
    return drawn
