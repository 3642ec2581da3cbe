"""Finding a student's sheet by any of their ids."""

from collections import defaultdict

from grader.core.errors import GraderError
from grader.core.messages import say
from grader.course.manifest import Sheet
from grader.course.people.roster import IDENTIFYING, Person
from grader.tabular.tables import words


def could_be_one_person(name: str, other: str) -> bool:
    """Names are written in many ways, so only two with no word in common are surely different people's."""
    one, two = set(words(name)), set(words(other))
    return not one or not two or bool(one & two)


def login(ids: dict[str, str]) -> str:
    return (ids.get("username") or ids.get("email", "")).partition("@")[0].lower()


def _key(role: str, value: str) -> tuple[str, str]:
    return role, value.lower() if role in ("email", "username") else value


class Directory:
    def __init__(self, sheets: list[Sheet]) -> None:
        self.by_student = {sheet.student: sheet for sheet in sheets}
        self.teams: dict[str, list[Sheet]] = defaultdict(list)  # those who share each sheet code
        self._by_role: dict[tuple[str, str], list[Sheet]] = defaultdict(list)
        self._by_alias: dict[str, dict[str, Sheet]] = defaultdict(dict)
        for sheet in sheets:
            self.teams[sheet.sheet].append(sheet)
            for role, value in (*sheet.ids.items(), ("login", login(sheet.ids))):
                self._by_role[_key(role, value)] += [sheet] if value else []
            for alias in sheet.aliases:
                self._by_alias[alias.lower()][sheet.student] = sheet

    def by_id(self, role: str, value: str) -> Sheet | None:
        found = self._by_role.get(_key(role, value), [])
        return found[0] if len(found) == 1 else None

    def find(self, text: str) -> Sheet | None:
        """The one student whom this id, username or email names."""
        found = list(self._by_alias.get(text.lower(), {}).values())
        return self.by_student.get(text) or (found[0] if len(found) == 1 else None)

    def match(self, person: Person) -> Sheet | None:
        """The sheet of someone on a roster, which may be another export than the one that sheets were issued from."""
        found = [self.by_student.get(person.student)]
        for role in person.ids.keys() & set(IDENTIFYING):
            value = person.ids[role]
            found.append(self.by_id(role, value) or (self.by_student.get(value) if role != "canvas" else None))
        sheets = {sheet.student: sheet for sheet in found if sheet}
        if len(sheets) > 1:
            raise GraderError(
                say("course.ids_disagree", name=person.name, students=sorted(s.who for s in sheets.values()))
            )
        # One export has usernames and another emails, which mostly start with them.
        likely = self.by_id("login", login(person.ids))
        if sheets or not likely or not could_be_one_person(likely.name, person.name):
            return next(iter(sheets.values()), None)
        return None if likely.ids.keys() & person.ids.keys() & set(IDENTIFYING) else likely
