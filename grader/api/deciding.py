"""Writing decisions into overrides.csv, and taking them out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.core.errors import GraderError, Unreadable, about
from grader.core.messages import Message, say
from grader.course.manifest import Manifest, Sheet
from grader.course.results.binding import bind
from grader.course.results.concerns import why_idle
from grader.course.results.decisions import Decision
from grader.course.results.overrides import edited, read_overrides
from grader.course.results.rows import Entry, RowReader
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


def from_table(manifest: Manifest, path: Path) -> tuple[list[Entry], list[Message]]:
    """The decisions in a table of marks, and what else the instructor should look at in it."""
    with about(path):
        table = read_table(path)
        found = read_overrides(table, RowReader(manifest, {}))
    unread = [say("course.unread_sheet", name=name) for name in table.unread_sheets]
    return found.entries, [say("input.at", place=path, what=warning) for warning in (*found.warnings, *unread)]


def entered(term: Term, entries: Sequence[Entry]) -> Term:
    """A table is often handed in again with a few cells more. The rest are not decided again, so they can go stale."""
    standing = {(entry.key, entry.decision) for entry in term.overrides.entries}
    return decided(term, [entry for entry in entries if (entry.key, entry.decision) not in standing])


def decided(term: Term, entries: Sequence[Entry]) -> Term:
    """Each takes the place of any that says otherwise. Marks replace an absence, as an absence does marks."""
    new = {entry.slot: entry for entry in entries}
    marked = {entry.decision.student for entry in new.values() if entry.decision.kind == "marks"}
    absent = {entry.decision.student for entry in new.values() if entry.decision.kind == "absent"}

    def is_replaced(old: Entry) -> bool:
        contradicted = {"absent": marked, "marks": absent}.get(old.decision.kind, ())
        return old.slot in new or old.decision.student in contradicted

    added = [entry.decision.model_copy(update={"out_of": None}) for entry in new.values()]
    replaced = list(filter(is_replaced, term.overrides.entries))
    return _rewritten(term, edited(term.overrides, term.plan, without=replaced, added=added), replaced)


def refuse_idle(term: Term, entries: Sequence[Entry]) -> None:
    """In the file, a row that does nothing is a warning. Here there is someone to tell at once."""
    keys = {entry.key for entry in entries}
    for entry, binding in term.bound:
        if entry.key in keys and (cause := why_idle(entry, binding)):
            raise GraderError(cause)


def undone(term: Term, decisions: Sequence[Decision]) -> Term:
    reader = RowReader(term.manifest, {})

    def subject(decision: Decision) -> tuple[str, str, str, str | None]:
        student = reader.whom(decision.student)[0] if decision.student else ""
        return decision.kind, student, (decision.exercise or "").lower(), decision.file

    with about("undo"):
        wanted = set(map(subject, decisions))
    removed = [entry for entry in term.overrides.entries if subject(entry.decision) in wanted]
    for kind, student, exercise, file in wanted - {subject(entry.decision) for entry in removed}:
        raise GraderError(say("decisions.not_decided", what=" ".join(filter(None, (kind, student, exercise, file)))))
    return _rewritten(term, edited(term.overrides, term.plan, without=removed, added=()), removed)


def _rewritten(term: Term, table: Table, removed: Sequence[Entry]) -> Term:
    """A decision that is made again is bound again."""
    keys = {entry.key for entry in removed}
    bindings = {key: binding for key, binding in term.log.bindings.items() if key not in keys}
    with about("overrides.csv"):
        overrides = read_overrides(table, RowReader(term.manifest, bindings))
    return bind(replace(term.with_bindings(bindings), overrides=overrides))


def concerned(before: Term, after: Term) -> list[Sheet]:
    """The students whose decisions or files differ."""

    def standing(term: Term, sheet: Sheet) -> object:
        case = term.case(sheet)
        return case.rulings, [[(file.name, file.attribution) for file in attempt.files] for attempt in case.attempts]

    return [sheet for sheet in after.manifest.enrolled if standing(before, sheet) != standing(after, sheet)]
