"""Which row of a platform's list took each anonymous version, by the names that the instructor gave them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from grader.core.messages import Message, say
from grader.course.manifest import Sheet, who
from grader.course.people.names import plain
from grader.course.people.roster import IDENTIFYING, Person
from grader.course.results.term import Term


@dataclass(frozen=True)
class Takers:
    sheets: dict[str, Sheet]  # by the row's id
    named: set[str]  # every version that has a name
    doubts: list[Message]


def takers(term: Term, people: Sequence[Person]) -> Takers:
    """A name that a student typed is not enough: it could be a classmate's."""
    rows: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for person in people:
        for identifier in (person.student, *(person.ids[role] for role in IDENTIFYING if role in person.ids)):
            rows[(identifier.lower(),)].add(person.student)
            rows[plain(who(person.name, identifier))].add(person.student)
        rows[plain(person.name)].add(person.student)

    decided = ((sheet, term.case(sheet).decided("name")) for sheet in term.manifest.enrolled)
    names = [(sheet, decision.name) for sheet, decision in decided if decision and decision.name]
    claims: dict[str, list[Sheet]] = defaultdict(list)
    doubts = []
    for sheet, name in names:
        found = rows.get((name.lower(),)) or rows.get(plain(name), set())
        if len(found) == 1:
            claims[min(found)].append(sheet)
        else:
            doubts.append(say("platforms.version_name", version=sheet.student, name=name, count=len(found)))
    shared = ([sheet.student for sheet in sheets] for sheets in claims.values() if len(sheets) > 1)
    doubts += [say("platforms.versions_alike", versions=versions) for versions in shared]
    sure = {row: sheets[0] for row, sheets in claims.items() if len(sheets) == 1}
    return Takers(sure, {sheet.student for sheet, _ in names}, doubts)
