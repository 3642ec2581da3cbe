"""Bringing the manifest up to date: new students get sheets, and issued sheets change only on purpose."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache, partial
from itertools import count
from typing import Any

from grader.core.errors import GraderError, about
from grader.core.messages import Joined, say
from grader.core.models import not_allowed, validate
from grader.core.parallel import Workers
from grader.core.times import now
from grader.course.assignment.changes import Change, changes_between
from grader.course.assignment.exercises import Exercise
from grader.course.assignment.plan import Plan
from grader.course.issuing.boxes import unprinted
from grader.course.issuing.codes import make_code
from grader.course.issuing.corrections import corrected
from grader.course.issuing.versions import dealt
from grader.course.issuing.wording import entries_on, entries_used, with_wording
from grader.course.manifest import Earlier, Manifest, Problems, Reissue, Sheet
from grader.course.people.directory import Directory
from grader.course.people.enrolment import Enrolment, enrol
from grader.course.people.roster import Person
from grader.exercises.drawing import draw, generator
from grader.exercises.problem import Problem, Settings
from grader.exercises.registry import find_kind, parse_problem

_Holder = tuple[str, str]  # a student or a group
_REDRAWS = 30
# What the members of a group have in common.
_SHARED = ("sheet", "problems", "edition", "earlier", "program", "version")


@dataclass(frozen=True)
class Intent:
    """What the instructor changes on purpose."""

    exercises: Sequence[str] = ()
    students: Sequence[str] = ()
    reprint: bool = False
    same_people: Sequence[str] = ()  # whose changed name or email is a correction
    versions: int | None = None  # for a first issue


@dataclass(frozen=True)
class Issue:
    manifest: Manifest
    added: list[Sheet]
    outdated: list[Sheet]  # as they were; their documents must be made again
    changes: list[Change]
    enrolment: Enrolment


@dataclass(frozen=True)
class _Order:
    """The problems that one student or group still needs."""

    holder: _Holder
    edition: int
    exercises: tuple[str, ...]
    version: int | None = None

    @property
    def shared(self) -> "_Order":
        """The same for all who get the same problems."""
        return _Order(("version", str(self.version)), 0, self.exercises) if self.version else self


@lru_cache(maxsize=128)
def _settings(kind: str, stored: str) -> Settings:
    return validate(find_kind(kind).settings, json.loads(stored))


def draw_problem(exercise: Exercise, *names: object) -> Problem:
    """The exercise's problem for whoever `names` stand for."""
    if exercise.problem:
        return parse_problem(exercise.problem)
    with about(say("course.exercise_n", n=exercise.id)):
        if exercise.sample:
            return exercise.sampler.draw(generator(*names))
        settings = _settings(exercise.kind, json.dumps(exercise.settings))
        return draw(find_kind(exercise.kind), settings, generator(*names), exercise.variables)


@dataclass(frozen=True)
class _Drawn:
    problem: dict[str, Any]
    entries: set[str]  # of the wording that asks it


def _fill(plan: Plan, editions: dict[str, int], order: _Order, redraw: int = 0) -> dict[str, _Drawn]:
    drawn = {}
    for exercise in plan.exercises:
        if exercise.id in order.exercises:
            names = (plan.seed, order.holder, exercise.id, order.edition, editions.get(exercise.id, 0), redraw)
            problem = draw_problem(exercise, "sheet", *names)
            drawn[exercise.id] = _Drawn(exercise.problem or problem.stored(), entries_used(problem))
    return drawn


def _holder(sheet: Sheet) -> _Holder:
    return ("group", sheet.group) if sheet.group else ("student", sheet.student)


def issue(plan: Plan, old: Manifest | None, people: Sequence[Person], intent: Intent, workers: Workers) -> Issue:
    old, moment = old or Manifest(assignment=plan, versions=intent.versions, sheets=[]), now()
    changes = changes_between(old.assignment, plan)
    redrawn = _check_intent(old, plan, changes, intent)
    old = old.model_copy(
        update={"sheets": corrected(old.sheets, old.assignment, plan, changes, reprint=intent.reprint)}
    )
    directory = Directory(old.sheets)
    named = {sheet.student: sheet for sheet in map(directory.require, intent.students)}
    vouched = {directory.require(student).student for student in intent.same_people}
    enrolment = enrol(old.sheets, people, groups=plan.groups, may_move=named, vouched=vouched)
    afresh = {_holder(sheet) for student, sheet in named.items() if student not in enrolment.moved}
    editions = old.editions | {name: old.editions.get(name, 0) + 1 for name in redrawn}

    sheets, held = enrolment.issued + enrolment.new, {_holder(sheet): sheet for sheet in old.sheets}
    versions = dealt(sheets, old.versions, _holder)
    orders = _orders(plan, sheets, held, afresh, redrawn, versions)
    drawn = _draw_shared(plan, editions, orders, old.sheets, redrawn, workers)
    codes = {code for sheet in old.sheets for code in sheet.codes}
    for order, problems in zip(orders, drawn):
        before = held.get(order.holder)
        earlier = _retired(before, moment, withdraw=order.holder in afresh) if before else []
        held[order.holder] = _renewed(plan, order, earlier, problems, codes)
    sheets = [_sharing(sheet, held[_holder(sheet)], moment) for sheet in sheets]
    outdated = []
    for position, was in enumerate(old.sheets):
        if intent.reprint or (sheets[position].sheet, sheets[position].name) != (was.sheet, was.name):
            sheets[position] = unprinted(sheets[position])
            outdated.append(was)

    reissues = list(old.reissues)
    if old.sheets and (redrawn or named or intent.reprint):
        reissue = Reissue(
            time=moment.isoformat(timespec="seconds"),
            exercises=redrawn,
            students=list(named),
            changes=list(map(str, changes)),
            replaced={held[holder].sheet: held[holder].earlier[-1].sheet for holder in sorted(afresh)},
        )
        reissues.append(reissue)
    plan = plan.model_copy(update={"issued_wording": old.assignment.issued_wording})
    plan = with_wording(plan, (key for problems in drawn for each in problems.values() for key in each.entries))
    if intent.reprint:  # a later release may print sentences that the first did not
        plan = with_wording(plan, entries_on(sheets))
    manifest = old.model_copy(update={"assignment": plan, "editions": editions, "reissues": reissues, "sheets": sheets})
    return Issue(manifest, sheets[len(old.sheets) :], outdated, changes, enrolment)


def _orders(
    plan: Plan,
    sheets: list[Sheet],
    held: dict[_Holder, Sheet],
    afresh: set[_Holder],
    redrawn: list[str],
    versions: dict[_Holder, int],
) -> list[_Order]:
    everything = tuple(exercise.id for exercise in plan.exercises)
    orders = []
    for holder in sorted(set(map(_holder, sheets))):
        if holder not in held:
            orders.append(_Order(holder, 0, everything, versions.get(holder)))
        elif holder in afresh:
            orders.append(_Order(holder, held[holder].edition + 1, everything))
        elif redrawn:
            orders.append(_Order(holder, held[holder].edition, tuple(redrawn), held[holder].version))
    return orders


def _retired(sheet: Sheet, moment: datetime, *, withdraw: bool) -> list[Earlier]:
    """All the sheet's editions so far, as earlier ones."""
    last = Earlier(**sheet.as_edition, replaced=moment)
    if not withdraw:
        return [*sheet.earlier, last]
    return [each.model_copy(update={"withdrawn": each.withdrawn or moment}) for each in (*sheet.earlier, last)]


def _renewed(plan: Plan, order: _Order, earlier: list[Earlier], drawn: dict[str, _Drawn], codes: set[str]) -> Sheet:
    """The `_SHARED` fields of a holder's next sheet. Its code is added to `codes`."""
    problems: Problems = {
        exercise.id: drawn[exercise.id].problem if exercise.id in drawn else earlier[-1].problems[exercise.id]
        for exercise in plan.exercises
    }
    options = (make_code(plan.seed, plan.title, order.holder, problems, n) for n in count())
    code = next(option for option in options if option not in codes)
    codes.add(code)
    own = {"problems": problems, "edition": order.edition, "earlier": earlier, "version": order.version}
    return Sheet.model_validate({"student": "", "name": "", "folder": "", "sheet": code} | own)


def _sharing(sheet: Sheet, holders: Sheet, moment: datetime) -> Sheet:
    """The student with their holder's present sheet."""
    if sheet.sheet == holders.sheet:
        return sheet
    shared = {key: getattr(holders, key) for key in _SHARED}
    left = {code: moment for code in sheet.codes if code and code not in holders.codes}
    return sheet.model_copy(update=shared | {"box_map": None, "earlier_box_maps": [], "left": sheet.left | left})


def intent_for(changes: list[Change]) -> Intent:
    """The least that allows these changes."""
    exercises = dict.fromkeys(change.exercise or "all" for change in changes if change.scope == "problems")
    return Intent(list(exercises), reprint=not exercises and any(change.scope == "look" for change in changes))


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


def _draw_shared(
    plan: Plan,
    editions: dict[str, int],
    orders: list[_Order],
    issued: list[Sheet],
    redrawn: list[str],
    workers: Workers,
) -> list[dict[str, _Drawn]]:
    """A version's problems are drawn once. Someone who joins it later gets those that it has."""
    kept = {sheet.version: sheet.problems for sheet in issued if sheet.version}
    needs = [replace(order, exercises=tuple(redrawn)) if order.version in kept else order for order in orders]
    distinct = list(dict.fromkeys(need.shared for need in needs))
    drawn = dict(zip(distinct, _draw_distinct(plan, editions, distinct, issued, workers)))
    olds = ({name: _Drawn(old, set()) for name, old in kept.get(order.version or 0, {}).items()} for order in orders)
    return [old | drawn[need.shared] for old, need in zip(olds, needs)]


def _draw_distinct(
    plan: Plan, editions: dict[str, int], orders: list[_Order], issued: list[Sheet], workers: Workers
) -> list[dict[str, _Drawn]]:
    """Fill the orders. A problem that someone already has is drawn again."""
    drawn = workers.map(say("course.drawing"), partial(_fill, plan, editions), orders)
    for exercise in plan.exercises:
        waiting = [(order, problems) for order, problems in zip(orders, drawn) if exercise.id in problems]
        if not exercise.differs_for_everyone or not waiting:
            continue
        seen = {json.dumps(sheet.problems.get(exercise.id)) for sheet in issued}
        for order, problems in waiting:
            redraw = 0
            while (text := json.dumps(problems[exercise.id].problem)) in seen:
                redraw += 1
                if redraw > _REDRAWS:
                    advice = say("course.loosen_sample" if exercise.sample else f"{exercise.kind}.loosen")
                    raise GraderError(say("course.too_few_problems", exercise=exercise.id, advice=advice))
                problems |= _fill(plan, editions, _Order(order.holder, order.edition, (exercise.id,)), redraw)
            seen.add(text)
    return drawn
