"""Comparing a roster with the students who already have sheets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from grader.core import files
from grader.core.errors import GraderError
from grader.core.messages import say
from grader.course.manifest import Sheet
from grader.course.people.directory import Directory
from grader.course.people.roster import Person
from grader.tabular.tables import words


@dataclass(frozen=True)
class Enrolment:
    issued: list[Sheet]  # with any ids that the roster adds, and any change of group
    new: list[Sheet]  # still without a code or problems
    absent: list[Sheet]
    moved: set[str]


def enrol(issued: list[Sheet], people: Sequence[Person], *, groups: bool, may_move: Collection[str]) -> Enrolment:
    """With `groups`, a group shares a sheet, and only the students in `may_move` may have changed group."""
    directory, names = Directory(issued), {person.group for person in people}
    listed: dict[str, Sheet] = {}
    newcomers, moved = [], set()
    for person in people:
        group, known = person.group if groups else None, directory.match(person)
        if group and any(part.strip() in names for part in group.split(",") if part != group):
            raise GraderError(say("course.several_groups", student=person.student, groups=group))
        if known is None:
            newcomers.append(person)
            continue
        if known.student in listed:
            raise GraderError(say("course.two_rows_one_sheet", student=known.who))
        if group != known.group:
            if known.student not in may_move:
                raise GraderError(say("course.group_changed", student=known.student, old=known.group, new=group))
            moved.add(known.student)
        listed[known.student] = known.model_copy(update={"ids": known.ids | person.ids, "group": group})
    absent = [sheet for sheet in issued if sheet.student not in listed] if people else []
    _refuse_second_sheets(newcomers, absent)
    return Enrolment(
        [listed.get(s.student, s) for s in issued], _blank_sheets(newcomers, issued, groups), absent, moved
    )


def _refuse_second_sheets(newcomers: Sequence[Person], absent: Sequence[Sheet]) -> None:
    """A newcomer with the name of someone who has just vanished is that student under another id."""
    vanished = {tuple(sorted(words(sheet.name))): sheet for sheet in absent if sheet.name}
    for person in newcomers:
        if twin := vanished.get(tuple(sorted(words(person.name)))):
            raise GraderError(say("course.second_sheet", id=person.student, who=twin.who))


def _blank_sheets(people: Sequence[Person], issued: list[Sheet], groups: bool) -> list[Sheet]:
    taken = {sheet.folder.lower() for sheet in issued}
    # Lower case first, so that roster order does not decide which of ab1 and AB1 keeps its own name.
    folders = {
        student: files.safe_name(student, taken) for student in sorted((p.student for p in people), reverse=True)
    }
    return [
        Sheet(
            student=p.student,
            name=p.name,
            sheet="",
            folder=folders[p.student],
            ids=p.ids,
            group=p.group if groups else None,
            problems={},
        )
        for p in people
    ]
