"""Bringing the manifest up to date: new students get sheets, and issued sheets change only on purpose."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import lru_cache, partial

from grader.core import files
from grader.core.errors import GraderError, about
from grader.core.messages import Joined, say
from grader.core.models import not_allowed, validate
from grader.core.parallel import Workers
from grader.course.assignment import Exercise, Plan
from grader.course.changes import Change, changes_between
from grader.course.codes import make_code
from grader.course.manifest import Directory, Earlier, Manifest, Problems, Reissue, Sheet
from grader.course.roster import Person
from grader.exercises.drawing import draw, generator
from grader.exercises.problem import Problem, Settings
from grader.exercises.registry import find_kind, parse_problem

_REDRAWS = 30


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
    withdrawn = {_holder(_known(directory, student)) for student in intent.students}
    sheets, added, absent = _enrol(plan, old.sheets, directory, people)
    editions = old.editions | {name: old.editions.get(name, 0) + 1 for name in redrawn}

    issued = {_holder(sheet): sheet for sheet in old.sheets}
    orders = []
    for holder in sorted(set(map(_holder, sheets))):
        before, afresh = issued.get(holder), holder in withdrawn
        if not before or afresh or redrawn:
            names = redrawn if before and not afresh else [exercise.id for exercise in plan.exercises]
            orders.append(_Order(holder, before.edition + afresh if before else 0, tuple(names)))
    drawn = _draw_distinct(plan, editions, orders, old.sheets, workers)

    codes = {code for sheet in old.sheets for code in sheet.codes}
    contents = {
        holder: sheet.model_dump(include={"sheet", "problems", "edition"}) | {"earlier": sheet.earlier}
        for holder, sheet in issued.items()
    }
    for order, problems in zip(orders, drawn):
        before = issued.get(order.holder)
        problems = {e.id: ((before.problems if before else {}) | problems)[e.id] for e in plan.exercises}
        code = next(
            c for n in range(99) if (c := make_code(plan.seed, plan.title, order.holder, problems, n)) not in codes
        )
        codes.add(code)
        replaced = Earlier(sheet=before.sheet, problems=before.problems, withdrawn=False) if before else None
        earlier = [*before.earlier, replaced] if before and replaced else []
        if order.holder in withdrawn:
            earlier = [each.model_copy(update={"withdrawn": True}) for each in earlier]
        contents[order.holder] = {"sheet": code, "problems": problems, "edition": order.edition, "earlier": earlier}
    sheets = [sheet.model_copy(update=contents[_holder(sheet)]) for sheet in sheets]

    reissues = list(old.reissues)
    if old.sheets and (redrawn or withdrawn or intent.reprint):
        time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        reissues.append(
            Reissue(time=time, exercises=redrawn, students=list(intent.students), changes=list(map(str, changes)))
        )
    manifest = old.model_copy(update={"assignment": plan, "editions": editions, "reissues": reissues, "sheets": sheets})
    outdated = [new for new, was in zip(sheets, old.sheets) if intent.reprint or new.sheet != was.sheet]
    return Issue(manifest, sheets[len(sheets) - added :], outdated, absent, changes)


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


def _enrol(
    plan: Plan, issued: list[Sheet], directory: Directory, people: Sequence[Person]
) -> tuple[list[Sheet], int, list[Sheet]]:
    """Every sheet, with blank ones for new students at the end; how many are new; and who is no longer listed."""
    sheets, seen = {sheet.student: sheet for sheet in issued}, set()
    new = []
    for person in people:
        if known := directory.match(person):
            if known.student in seen:
                raise GraderError(say("course.two_rows_one_sheet", student=known.who))
            seen.add(known.student)
            sheets[known.student] = known.model_copy(update={"ids": known.ids | person.ids})
        else:
            new.append(person)
    taken = {sheet.folder.lower() for sheet in issued}
    # Lower case first, so that roster order does not decide which of ab1 and AB1 keeps its own name.
    folders = {student: files.safe_name(student, taken) for student in sorted((p.student for p in new), reverse=True)}
    groups = {person.group for person in people}
    for person in new:
        group = person.group if plan.groups else None
        if group and any(part.strip() in groups - {group} for part in group.split(",")):
            raise GraderError(say("course.several_groups", student=person.student, groups=group))
        sheets[person.student] = Sheet(
            student=person.student,
            name=person.name,
            sheet="",
            folder=folders[person.student],
            ids=person.ids,
            group=group,
            problems={},
        )
    absent = [sheet for sheet in issued if sheet.student not in seen] if people else []
    return list(sheets.values()), len(new), absent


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
