"""Tying each new decision to the work that the instructor had before them when they made it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from grader.course.handin.attempts import Attempt
from grader.course.handin.log import Binding, Log
from grader.course.results.case import Case
from grader.course.results.rows import Entry
from grader.course.results.term import Term
from grader.tabular.tables import tidy


def bind(term: Term, earlier: Log | None = None) -> Term:
    """The term with a binding for every row, and for no other.

    `earlier` is the log before this run's imports: a row was written before the command that first reads it. Each stage
    can change which files count, so the next one looks again.
    """
    keys = {entry.key for entry in term.overrides.entries}
    term = term.with_bindings({key: binding for key, binding in term.log.bindings.items() if key in keys})
    term = _bind_names(term)
    for kinds in (("accept",), ("combine", "marks", "late", "absent", "exempt", "due", "name"), ("keep",)):
        waiting = [entry for entry in term.overrides.entries if entry.decision.kind in kinds and _waits(entry, term)]
        if waiting:
            seen = term if earlier is None else replace(term, log=earlier).with_bindings(term.log.bindings)
            term = term.with_bindings(term.log.bindings | {e.key: _binding(e, seen, term) for e in waiting})
    return term


def _waits(entry: Entry, term: Term) -> bool:
    return term.log.bindings.get(entry.key, Binding()).files is None


def _bind_names(term: Term) -> Term:
    """A row that names a file is about the files that have that name now, and never about later ones."""
    new = [
        entry
        for entry in term.overrides.entries
        if entry.decision.file is not None and entry.key not in term.log.bindings
    ]
    if not new:
        return term
    find = _finder(term.log)
    return term.with_bindings(term.log.bindings | {entry.key: find(entry) for entry in new})


def _finder(log: Log) -> Callable[[Entry], Binding]:
    by_name: dict[str, dict[str, str]] = defaultdict(dict)
    by_last_part: dict[str, dict[str, str]] = defaultdict(dict)
    for each in log.imports:
        for stored in each.files:
            for name in (stored.name, stored.origin, stored.content):
                by_name[_tidy(name)][stored.name] = stored.content
            by_last_part[_tidy(stored.origin.rpartition("/")[2])][stored.name] = stored.content

    def find(entry: Entry) -> Binding:
        wanted = _tidy(entry.decision.file or "")
        found = by_name.get(wanted) or by_name.get(wanted.strip("[]"), {})
        if not found and len(by_last_part.get(wanted, {})) == 1:
            found = by_last_part[wanted]
        if entry.decision.kind == "accept":
            return Binding(named=list(found) if len(set(found.values())) == 1 else [])
        archives = [n for n, each in enumerate(log.imports) if each.archive and _tidy(each.archive) == wanted]
        return Binding(files=sorted(set(found.values())), named=list(found), imports=archives)

    return find


def _tidy(name: str) -> str:
    return tidy(name).replace("\\", "/")


def _contents(attempts: Iterable[Attempt]) -> list[str]:
    return sorted({content for attempt in attempts for content in attempt.contents})


def _binding(entry: Entry, seen: Term, now: Term) -> Binding:
    decision, known = entry.decision, now.log.bindings.get(entry.key, Binding())
    case = seen.case(seen.sheet(entry.students[0]))
    if decision.kind == "accept" and decision.file:
        attempts = now.case(case.sheet).attempts
        return known.model_copy(update={"files": _contents(attempts)})
    if decision.kind == "accept":
        doubted = sorted({file.content for file in case.doubted})
        return Binding(files=doubted, alone=_contents(case.attempts[-1:]) if case.is_partial and not doubted else [])
    if decision.kind == "combine":
        return Binding(files=_contents(case.attempts[-1:]) if case.parts_elsewhere else [])
    if decision.kind == "keep":
        team = seen.authors.directory.teams[case.sheet.sheet]
        return Binding(files=_contents(case.contenders) if any(seen.case(each).stale for each in team) else [])
    if decision.kind != "absent" and not case.attempts:
        case = _first_work(seen, now.case(case.sheet)) or case
    return Binding(files=_contents(case.contenders), scale=decision.out_of)


def _first_work(seen: Term, case: Case) -> Case | None:
    """Marks that come with the first import of all, or with a file that only a person can mark, are for that work."""
    needs_a_person = not any(attempt.readable for attempt in case.attempts)
    return case if needs_a_person or not seen.log.imports else None
