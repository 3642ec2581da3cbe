"""What needs the instructor and holds no one student: files that count for nobody, and rows that do nothing."""

from collections import defaultdict
from collections.abc import Iterator

from grader.core.messages import Message, say
from grader.course.handin.log import Binding
from grader.course.results import holds
from grader.course.results.decisions import ON_A_HOLD
from grader.course.results.holds import Hold
from grader.course.results.records import Concern
from grader.course.results.rows import Entry
from grader.course.results.term import Term


def class_concerns(term: Term) -> list[Concern]:
    warnings = [*term.overrides.warnings, *_idle_rows(term), *_split_groups(term)]
    found = [
        *map(holds.unclaimed, term.inbox.unclaimed),
        *_from_withdrawn(term),
        *(Hold("row", say("input.at", place="overrides.csv", what=warning)) for warning in warnings),
    ]
    voice = term.plan.voice
    return [hold.concern(voice, term.overrides.table.separator) for hold in found]


def _from_withdrawn(term: Term) -> Iterator[Hold]:
    for code, team in term.authors.directory.teams.items():
        withdrawals = [sheet.withdrawn for sheet in team if sheet.withdrawn]
        attempts = term.inbox.attempts.get(code)
        if attempts and len(withdrawals) == len(team):
            cause = say("attempts.from_withdrawn", who=team[0].who)
            yield from (holds.unclaimed(f, cause) for f in attempts[-1].work if f.first.time > max(withdrawals))


def _idle_rows(term: Term) -> Iterator[Message]:
    for entry, binding in term.bound:
        idle = why_idle(entry, binding)
        if cause := say("decisions.delete_idle", cause=idle) if idle else _why_in_doubt(term, entry, binding):
            yield say("input.at", place=say("course.row_n", n=entry.row), what=cause)


def why_idle(entry: Entry, binding: Binding) -> Message | None:
    decision = entry.decision
    if decision.file is not None and not (binding.named or binding.imports):
        return say("decisions.names_no_file", file=decision.file)
    if decision.kind in ON_A_HOLD and binding.is_idle:
        return say("decisions.nothing_held", word=say(f"decisions.word_{decision.kind}"), student=decision.student)
    return None


def _why_in_doubt(term: Term, entry: Entry, binding: Binding) -> Message | None:
    decision, due = entry.decision, term.plan.due
    if decision.kind == "ignore":
        return _names_several(term, entry, binding)
    if decision.kind == "due" and due and decision.due and decision.due < due:
        return say("decisions.earlier_due", time=decision.due, due=due)
    if decision.kind == "absent" and any(
        each.student == decision.student for each in term.case(term.sheet(entry.students[0])).overrides.values()
    ):
        return say("decisions.absent_has_marks", student=decision.student)
    return None


def _names_several(term: Term, entry: Entry, binding: Binding) -> Message | None:
    """Two versions can have one name, and two students can hand in the same bytes."""
    if len(binding.named) < 2:
        return None
    named = set(binding.named)
    files = [file for file in term.inbox.files if any(each.stored.name in named for each in file.seen)]
    if len({(file.attribution.student, file.content) for file in files}) < 2:
        return None
    return say("decisions.names_several", file=entry.decision.file, files=binding.named[:5])


def _split_groups(term: Term) -> Iterator[Message]:
    """Teammates' rows disagree, and a member has none of their own."""
    by_subject: dict[tuple[str, str | None], list[Entry]] = defaultdict(list)
    for entry, _ in term.bound:
        if entry.decision.kind == "marks" and term.sheet(entry.students[0]).group:
            by_subject[term.sheet(entry.students[0]).sheet, entry.decision.exercise].append(entry)
    for (code, exercise), entries in by_subject.items():
        named = {student for entry in entries for student in entry.students}
        others = [s for s in term.authors.directory.teams[code] if s.student not in named and not s.withdrawn]
        if others and len({entry.decision.marks for entry in entries}) > 1:
            rows = [entry.row for entry in entries]
            yield say("decisions.split_group", rows=rows, exercise=exercise, who=[sheet.who for sheet in others])
