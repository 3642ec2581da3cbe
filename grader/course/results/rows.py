"""Reading one row of overrides.csv (student, exercise, marks, reason) as a decision."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from grader.core import limits
from grader.core.errors import Unreadable, excerpt
from grader.core.expressions import parse_number
from grader.core.messages import say
from grader.core.models import not_allowed
from grader.core.times import in_zone, parse_time
from grader.course.handin.log import Binding
from grader.course.issuing.codes import tidy_code
from grader.course.manifest import Manifest, Sheet
from grader.course.people.directory import Directory
from grader.course.results.decisions import ABSENCES, ON_A_HOLD, TOTAL, Decision, Kind
from grader.tabular.tables import squashed


def _spellings(words: Mapping[Kind, str]) -> dict[str, Kind]:
    return {word: kind for kind, spellings in words.items() for word in spellings.split()}


# What may stand as the marks, and as the exercise.
VERDICTS = _spellings(
    {
        "accept": "accept aceptar",
        "ignore": "ignore ignorar",
        "keep": "keep mantener",
        "combine": "combine combinar",
        "absent": "absent ausente np nopresentado nopresentada",
        "exempt": "exempt exento exenta excused ex",
    }
)
SUBJECTS = _spellings({"due": "due plazo extension prorroga", "late": "late retraso", "name": "name nombre"})
_MOST_DAYS = 9999


@dataclass(frozen=True)
class Entry:
    """A decision that stands in the file."""

    decision: Decision
    students: tuple[str, ...]  # one, or all the members of the group that it names
    key: str  # the same from run to run while the row says the same, so that the log can bind it
    row: int = 0
    cells: tuple[int, ...] = ()  # in a wide table, those to clear when it is taken back: its own, and any sum

    @property
    def slot(self) -> tuple[str, ...]:
        """A new decision replaces the one that has its slot."""
        decision = self.decision
        if decision.kind in (*ON_A_HOLD, "ignore"):
            return (decision.student, decision.kind, decision.file or "")
        return (decision.student, "absence" if decision.kind in ABSENCES else decision.kind, decision.exercise or "")


def unquoted(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    return cell[1:] if re.match(r"'[=+\-@#]", cell) else cell


class RowReader:
    def __init__(self, manifest: Manifest, bindings: Mapping[str, Binding]) -> None:
        self.manifest, self.plan, self.bindings = manifest, manifest.assignment, bindings
        self.maxima = {exercise.id: exercise.marks for exercise in self.plan.exercises} | {TOTAL: self.plan.maximum}

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.manifest.sheets)

    def exercise(self, text: str) -> str | None:
        return next((name for name in self.maxima if name.lower() == text.lower()), None)

    def read(self, student: str, exercise: str, marks: str, reason: str) -> Entry:
        student, exercise, marks, reason = map(unquoted, (student, exercise, marks, reason))
        verdict, subject = VERDICTS.get(squashed(marks)), SUBJECTS.get(squashed(exercise))
        if verdict == "ignore":
            file = student if self.exercise(exercise) or not exercise else exercise
            return Entry(Decision(kind="ignore", file=file, reason=reason), (), f"ignore|{file}")
        name, sheets = self.whom(student)
        students = tuple(sheet.student for sheet in sheets)
        first = students[0]
        if subject and not (self.exercise(exercise) and _is_number(marks)):
            decision = self._about(subject, name, marks, reason)
            return Entry(decision, students, f"{subject}|{first}|{decision.days}")
        if verdict in ABSENCES:
            if exercise and self.exercise(exercise) != TOTAL:
                raise Unreadable(say("decisions.absent_from_part", word=marks))
            return Entry(Decision(kind=verdict, student=name, reason=reason), students, f"{verdict}|{first}")
        if verdict:
            file = exercise if verdict == "accept" and not self.exercise(exercise) else ""
            decision = Decision(kind=verdict, student=name, file=file or None, reason=reason)
            return Entry(decision, students, f"{verdict}|{first}|{file}")
        return self._marks(name, students, exercise, marks, reason)

    def whom(self, text: str) -> tuple[str, list[Sheet]]:
        """By id, email, sheet code, group or name. Excel drops an id's leading zeros, which is forgiven if safe."""
        directory = self.directory
        if sheet := directory.find(text) or directory.find(text.removeprefix("'")):
            return sheet.student, [sheet]
        found = self._by_code_or_group.get(tidy_code(text)) or self._by_code_or_group.get(text)
        if found and found[0].group:
            return found[0].group if not directory.find(found[0].group) else found[0].sheet, found
        unpadded = directory.despite_zeros(text) if not text.startswith("0") else None
        found = found or ([unpadded] if unpadded else directory.named(text))
        if len(found) != 1:
            raise Unreadable(say("course.unknown_student", student=excerpt(text)))
        return found[0].student, found

    @cached_property
    def _by_code_or_group(self) -> dict[str, list[Sheet]]:
        teams = self.directory.teams.values()
        return {name: team for team in teams for name in (*team[0].codes, team[0].group) if name}

    def _about(self, kind: Kind, student: str, value: str, reason: str) -> Decision:
        if kind == "due":
            due = in_zone(parse_time(value), self.plan.due.tzinfo if self.plan.due else None)
            return Decision(kind=kind, student=student, due=due, reason=reason)
        if kind == "late":
            if not re.fullmatch("[0-9]{1,4}", value):
                raise not_allowed("late", value, say("decisions.whole_days", limit=_MOST_DAYS))
            return Decision(kind=kind, student=student, days=int(value), reason=reason)
        if not self.manifest.anonymous:
            raise Unreadable(say("decisions.name_on_roster"))
        return Decision(kind=kind, student=student, name=excerpt(value, limits.NAME_LENGTH), reason=reason)

    def _marks(self, name: str, students: tuple[str, ...], exercise: str, marks: str, reason: str) -> Entry:
        """3/4 is three marks only where the exercise is worth four. Otherwise it could as well be 0.75 marks."""
        known = self.exercise(exercise)
        if known is None:
            raise not_allowed("exercise", exercise, [*self.maxima, "due", "late"])
        if not re.search("[0-9]", marks) or marks.startswith("+"):  # "+1" may mean one more
            raise not_allowed("marks", marks, say("decisions.allowed_marks"))
        value, *out_of = (+parse_number(number) for number in marks.split("/", 1))
        key = "|".join(["marks", students[0], known, *(f"{number.normalize():f}" for number in (value, *out_of))])
        scale = self.bindings.get(key, Binding()).scale or self.maxima[known]
        if out_of not in ([], [scale]):
            raise Unreadable(say("decisions.other_maximum", found=out_of[0], exercise=known, max=scale))
        if not 0 <= value <= scale:
            raise not_allowed("marks", marks, say("course.range", limit=scale))
        decision = Decision(kind="marks", student=name, exercise=known, marks=value, out_of=scale, reason=reason)
        return Entry(decision, students, key)


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9.,]+(/[0-9.,]+)?", text))


def looks_like_a_decision(cell: str) -> bool:
    return _is_number(cell) or squashed(cell) in VERDICTS


def share_of(decision: Decision) -> Decimal:
    """Of the maximum, so that it keeps its meaning when the exercise is reweighted."""
    marks = decision.marks or Decimal(0)
    return marks / decision.out_of if decision.out_of else marks
