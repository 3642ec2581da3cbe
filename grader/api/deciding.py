"""Writing decisions into overrides.csv, and taking them out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import GraderError, Unreadable, about
from grader.core.messages import Message, say
from grader.core.numbers import rounded
from grader.course.handin.log import Log
from grader.course.manifest import Manifest, Sheet
from grader.course.results.binding import bind
from grader.course.results.concerns import why_idle
from grader.course.results.decisions import ON_A_HOLD, Decision
from grader.course.results.holds import as_row
from grader.course.results.overrides import Overrides, edited, read_overrides
from grader.course.results.rows import Entry, RowReader, share_of
from grader.course.results.term import Term
from grader.course.results.wide import wide_header
from grader.tabular.tables import Table, read_table, tidy

_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".csv")
_ROWS_SEARCHED = 30


def checked(manifest: Manifest, decisions: Sequence[Decision]) -> list[Entry]:
    """Each decision as it would be read back from its row, which is also what refuses a wrong one."""
    reader, voice = RowReader(manifest, {}), manifest.assignment.voice
    entries = []
    for decision in decisions:
        with about(decision.student or decision.file or decision.kind):
            entry = reader.read(*map(tidy, decision.cells(voice)))
            if entry.decision.kind != decision.kind:
                raise Unreadable(say("input.not_allowed", found=decision.exercise, allowed=list(reader.maxima)))
        entries.append(entry)
    return entries


@dataclass(frozen=True)
class Merged:
    """A table of marks, taken into overrides.csv."""

    table: Table
    cells: dict[str, str]
    warnings: list[Message]


def is_table_of_marks(manifest: Manifest, path: Path) -> bool:
    """Whether a file that was named among the submissions is headed as one."""
    if path.suffix.lower() not in _SPREADSHEETS:
        return False
    with suppress(Unreadable):
        headers = (wide_header(row, RowReader(manifest, {})) for row in read_table(path).rows[:_ROWS_SEARCHED])
        return any(header and header.exercises for header in headers)
    return False


def merge_table(manifest: Manifest, log: Log, overrides: Overrides, path: Path) -> Merged:
    """Only the cells that have changed since the last table decide anything, and they replace no row of one's own."""
    with about(path):
        table = read_table(path)
        found = read_overrides(table, RowReader(manifest, log.bindings))
    warnings = [*found.warnings, *(say("course.unread_sheet", name=name) for name in table.unread_sheets)]
    standing = {entry.slot: entry for entry in overrides.entries}
    cells, entries = dict(log.table_cells), []
    for entry in found.entries:
        slot, old = "|".join(entry.slot), standing.get(entry.slot)
        if cells.get(slot) == _value(entry):
            continue
        if old and _value(old) not in (_value(entry), cells.get(slot)):
            row = as_row(
                old.decision.model_copy(update={"out_of": None}), manifest.assignment.voice, overrides.table.separator
            )
            warnings.append(say("decisions.table_conflict", student=entry.decision.student, row=row))
            continue
        cells[slot] = _value(entry)
        if not old or _value(old) != _value(entry):
            entries.append(entry)
    merged, _ = with_entries(manifest, overrides, entries)
    return Merged(merged, cells, [say("input.at", place=path, what=warning) for warning in warnings])


def _value(entry: Entry) -> str:
    decision = entry.decision
    marks = None if decision.marks is None else f"{decision.marks.normalize():f}"
    return str(
        next((each for each in (marks, decision.due, decision.days, decision.name) if each is not None), decision.kind)
    )


def with_entries(manifest: Manifest, overrides: Overrides, entries: Sequence[Entry]) -> tuple[Table, list[Entry]]:
    """The table with the entries, and the old ones that they replace. Marks and an absence replace each other."""
    new = {entry.slot: entry for entry in entries}
    marked = {entry.decision.student for entry in new.values() if entry.decision.kind == "marks"}
    absent = {entry.decision.student for entry in new.values() if entry.decision.kind == "absent"}

    def is_replaced(old: Entry) -> bool:
        contradicted = {"absent": marked, "marks": absent}.get(old.decision.kind, ())
        return old.slot in new or old.decision.student in contradicted

    added = [entry.decision.model_copy(update={"out_of": None}) for entry in new.values()]
    replaced = list(filter(is_replaced, overrides.entries))
    return edited(overrides, manifest.assignment, without=replaced, added=added), replaced


def decided(term: Term, entries: Sequence[Entry]) -> Term:
    """Each remembers those that it replaced."""
    table, removed = with_entries(term.manifest, term.overrides, entries)
    after, olds = _rewritten(term, table, removed), {old.slot: old for old in removed}
    bindings = dict(after.log.bindings)
    for new, binding in after.bound:
        old = olds.get(new.slot)
        was = term.log.bindings.get(old.key) if old else None
        if old and was and was.files == binding.files and new.decision.kind not in (*ON_A_HOLD, "ignore"):
            differs = old.decision.gist != new.decision.gist
            replaced = [*(was.replaced or []), *[old.decision] * differs]
            bindings[new.key] = binding.model_copy(update={"replaced": replaced or None})
    return after.with_bindings(bindings)


def reverted(term: Term, decision: Decision) -> Term:
    after = undone(term, [decision])
    left = {entry.key for entry in after.overrides.entries}
    removed, binding = next(each for each in term.bound if each[0].key not in left)
    case = term.case(term.sheet(removed.students[0])) if binding.replaced else None
    if not case or not binding.replaced or not all(each.is_among(binding.files or []) for each in case.contenders):
        return after
    *rest, last = binding.replaced
    if last.marks is not None:  # the exercise may have been reweighted since
        maximum = RowReader(term.manifest, {}).maxima[last.exercise or ""]
        last = last.model_copy(update={"marks": rounded(share_of(last) * maximum, 4).normalize(), "out_of": None})
    (entry,) = checked(term.manifest, [last])
    after = decided(after, [entry])
    binding = after.log.bindings[entry.key].model_copy(update={"replaced": rest or None})
    return after.with_bindings(after.log.bindings | {entry.key: binding})


def refuse_idle(term: Term, entries: Sequence[Entry]) -> None:
    """In the file, a row that does nothing is a warning. Here there is someone to tell at once."""
    slots = {entry.slot for entry in entries}
    for entry, binding in term.bound:
        if entry.slot in slots and (cause := why_idle(entry, binding)):
            raise GraderError(cause)


def undone(term: Term, decisions: Sequence[Decision]) -> Term:
    reader = RowReader(term.manifest, {})

    def subject(decision: Decision) -> tuple[str, str, str, str | None]:
        student = reader.whom(decision.student)[0] if decision.student else ""
        return decision.kind, student, (decision.exercise or "").lower(), decision.file

    with about("undo"):
        wanted = set(map(subject, decisions))
    removed = [entry for entry in term.overrides.entries if subject(entry.decision) in wanted]
    if unknown := wanted - {subject(entry.decision) for entry in removed}:
        raise GraderError(say("decisions.not_decided", what=" ".join(filter(None, unknown.pop()))))
    return _rewritten(term, edited(term.overrides, term.plan, without=removed, added=()), removed)


def _rewritten(term: Term, table: Table, removed: Sequence[Entry]) -> Term:
    """A decision that is made again is bound again."""
    keys = {entry.key for entry in removed}
    bindings = {key: binding for key, binding in term.log.bindings.items() if key not in keys}
    with about("overrides.csv"):
        overrides = read_overrides(table, RowReader(term.manifest, bindings))
    return bind(term.with_bindings(bindings).with_overrides(overrides))


def concerned(before: Term, after: Term) -> list[Sheet]:
    """The students whose decisions or files differ."""

    def standing(term: Term, sheet: Sheet) -> object:
        case = term.case(sheet)
        return case.rulings, [
            [(file.name, file.content, file.attribution) for file in attempt.files] for attempt in case.attempts
        ]

    return [sheet for sheet in after.manifest.enrolled if standing(before, sheet) != standing(after, sheet)]
