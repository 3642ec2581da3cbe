"""Writing decisions into overrides.csv, and taking them out."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import GraderError, Unreadable, about
from grader.core.messages import Message, say
from grader.core.numbers import rounded
from grader.course.handin.log import Binding, Log
from grader.course.manifest import Manifest, Sheet
from grader.course.results.binding import bind
from grader.course.results.concerns import why_idle
from grader.course.results.decisions import ON_A_HOLD, Decision
from grader.course.results.holds import as_row
from grader.course.results.overrides import Overrides, edited, read_overrides
from grader.course.results.rows import Entry, RowReader, share_of
from grader.course.results.term import Term
from grader.tabular.tables import Table, read_table, tidy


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
    after, slots = _rewritten(term, table, removed), {entry.slot for entry in entries}
    olds = defaultdict(list)
    for old in removed:
        olds[old.decision.student].append((old, term.log.bindings.get(old.key, Binding())))
    news = (
        each for each in after.bound if each[0].slot in slots and each[0].decision.kind not in (*ON_A_HOLD, "ignore")
    )
    remembering = {new.key: _remembering(new, binding, olds[new.decision.student], slots) for new, binding in news}
    return after.with_bindings(after.log.bindings | remembering)


def _remembering(new: Entry, binding: Binding, olds: list[tuple[Entry, Binding]], slots: Container[object]) -> Binding:
    replaced: list[Decision] = []
    displaced: list[Decision] = []
    for old, was in (each for each in olds if each[1].files == binding.files):
        if old.slot == new.slot:
            replaced += was.replaced or []
            replaced += [] if old.decision.gist == new.decision.gist else [old.decision]
            displaced += was.displaced or []
        elif old.slot not in slots:
            displaced.append(old.decision)
    return binding.model_copy(update={"replaced": replaced or None, "displaced": displaced or None})


def reverted(term: Term, decision: Decision) -> Term:
    after = undone(term, [decision])
    left = {entry.key for entry in after.overrides.entries}
    removed, binding = next(each for each in term.bound if each[0].key not in left)
    if not binding.replaced and not binding.displaced:
        return after
    case = term.case(term.sheet(removed.students[0]))
    if not all(attempt.is_among(binding.files or []) for attempt in case.contenders):
        return after  # they were made on earlier work
    if not binding.replaced:
        still_marked = after.case(case.sheet).overrides
        return after if still_marked else decided(after, _again(term, binding.displaced or []))
    (entry,) = _again(term, binding.replaced[-1:])
    after = decided(after, [entry])
    history = {"replaced": binding.replaced[:-1] or None, "displaced": binding.displaced}
    return after.with_bindings(
        after.log.bindings | {entry.key: after.log.bindings[entry.key].model_copy(update=history)}
    )


def _again(term: Term, decisions: Sequence[Decision]) -> list[Entry]:
    """An exercise may have been reweighted since."""
    maxima = RowReader(term.manifest, {}).maxima

    def rescaled(old: Decision) -> Decision:
        if old.exercise not in maxima:
            return old
        marks = rounded(share_of(old) * maxima[old.exercise], 4).normalize()
        return old.model_copy(update={"marks": marks, "out_of": None})

    return checked(term.manifest, list(map(rescaled, decisions)))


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
