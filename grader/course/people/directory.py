"""Finding a student's sheet by any of their ids."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from grader.core.errors import GraderError, excerpt
from grader.core.messages import Joined, Message, say
from grader.course.manifest import Sheet
from grader.course.people.names import could_be_one_person, plain
from grader.course.people.roster import IDENTIFYING, Person, is_anonymous

_PERSONAL = ("email", "canvas")  # ids that no other class's list could give to someone else


def login(ids: dict[str, str]) -> str:
    return (ids.get("username") or ids.get("email", "")).partition("@")[0].lower()


def _key(role: str, value: str) -> tuple[str, str]:
    return role, value.lower() if role in ("email", "username") else value


def agreeing_ids(person: Person, sheet: Sheet) -> dict[str, bool]:
    """For each kind of id that both have, whether it is the same."""
    roles = [role for role in IDENTIFYING if role in person.ids and role in sheet.ids]
    return {role: _key(role, person.ids[role]) == _key(role, sheet.ids[role]) for role in roles}


def is_proven(person: Person, sheet: Sheet) -> bool:
    """Whether the ids alone show that the row is this student's, whatever its name."""
    agreeing = agreeing_ids(person, sheet)
    return any(agreeing.get(role) for role in _PERSONAL) or sum(agreeing.values()) > 1


class Directory:
    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.by_student = {sheet.student: sheet for sheet in sheets}
        self.teams: dict[str, list[Sheet]] = defaultdict(list)  # those who share each sheet code
        self._by_role: dict[tuple[str, str], list[Sheet]] = defaultdict(list)
        self._by_alias: dict[str, dict[str, Sheet]] = defaultdict(dict)
        for sheet in sheets:
            self.teams[sheet.sheet].append(sheet)
            for role, value in (*sheet.ids.items(), ("login", login(sheet.ids))):
                if value:
                    self._by_role[_key(role, value)].append(sheet)
            for alias in sheet.aliases:
                self._by_alias[alias.lower()][sheet.student] = sheet

    def by_id(self, role: str, value: str) -> Sheet | None:
        found = self._by_role.get(_key(role, value), [])
        return found[0] if len(found) == 1 else None

    def find(self, text: str) -> Sheet | None:
        """The one student whom this id, username or email names."""
        found = list(self._by_alias.get(text.lower(), {}).values())
        return self.by_student.get(text) or (found[0] if len(found) == 1 else None)

    def require(self, text: str) -> Sheet:
        """By id, email or full name."""
        named = self.named(str(text))
        if sheet := self.find(str(text)) or (named[0] if len(named) == 1 else None):
            return sheet
        raise GraderError(say("course.unknown_student", student=excerpt(text)))

    def despite_zeros(self, text: str) -> Sheet | None:
        """The one student whose id this is, but for leading zeros."""
        found = self._by_bare_id.get(text.lstrip("0"), [])
        return found[0] if len(found) == 1 else None

    def named(self, name: str) -> list[Sheet]:
        return self._by_name.get(plain(name), [])

    def match(self, person: Person) -> Sheet | None:
        """The sheet with the ids of a row, which may be from another export than the one that sheets came from."""
        found = [self.by_student.get(person.student), self._by_participant_number(person)]
        for role in person.ids.keys() & set(IDENTIFYING):
            value = person.ids[role]
            found.append(self.by_id(role, value) or (self.by_student.get(value) if role != "canvas" else None))
        sheets = {sheet.student: sheet for sheet in found if sheet}
        if len(sheets) > 1:
            students = sorted(sheet.who for sheet in sheets.values())
            raise GraderError(say("course.ids_disagree", name=person.name, students=students))
        if sheets:
            return next(iter(sheets.values()))
        # One export has usernames and another emails, which mostly start with them.
        likely = self.by_id("login", login(person.ids))
        if likely and could_be_one_person(likely.name, person.name) and not agreeing_ids(person, likely):
            return likely
        return None

    def _by_participant_number(self, person: Person) -> Sheet | None:
        """Where the row or the sheet has nothing else. No two assignments of a site share a number."""
        sheet = self.by_id("moodle", person.ids.get("moodle", ""))
        return sheet if sheet and (person.is_anonymous or is_anonymous(sheet.name, sheet.ids)) else None

    def is_classmates_name(self, person: Person, sheet: Sheet) -> bool:
        return plain(person.name) != plain(sheet.name) and bool(self.named(person.name))

    def matches(self, people: Sequence[Person]) -> list[tuple[Person, Sheet | None]]:
        """Each row of a platform's list with its sheet. A list that gives our ids to other people is refused."""
        pairs = [(person, self.match(person)) for person in people]
        clashes = [(person, sheet) for person, sheet in pairs if sheet and self._is_someone_else(person, sheet)]
        if clashes:
            raise other_people(clashes)
        return pairs

    def _is_someone_else(self, person: Person, sheet: Sheet) -> bool:
        if is_proven(person, sheet):
            return False
        if not person.name or not sheet.name:
            return not all(agreeing_ids(person, sheet).values())
        return self.is_classmates_name(person, sheet) or not could_be_one_person(person.name, sheet.name)

    @cached_property
    def _by_bare_id(self) -> dict[str, list[Sheet]]:
        index = defaultdict(list)
        for sheet in self.by_student.values():
            for bare in {alias.lstrip("0") for alias in (sheet.student, sheet.ids.get("id", ""))} - {""}:
                index[bare].append(sheet)
        return index

    @cached_property
    def _by_name(self) -> dict[tuple[str, ...], list[Sheet]]:
        index = defaultdict(list)
        for sheet in self.by_student.values():
            if plain(sheet.name):
                index[plain(sheet.name)].append(sheet)
        return index


def other_people(clashes: Sequence[tuple[Person, Sheet]]) -> GraderError:
    def described(name: str, ids: dict[str, str]) -> str:
        return " ".join(filter(None, (name, ids.get("email")))) or "—"

    changes: list[Message] = [
        say("course.id_now", id=sheet.student, old=described(sheet.name, sheet.ids), new=described(row.name, row.ids))
        for row, sheet in clashes[:10]
    ]
    first = clashes[0][1].student
    return GraderError(say("course.other_people", count=len(clashes), changes=Joined("\n  ", changes), student=first))
