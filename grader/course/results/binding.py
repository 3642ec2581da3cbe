"""Tying each new decision to the work that the instructor had before them when they made it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property

from grader.course.handin.attempts import Attempt
from grader.course.handin.log import PILED, Binding, Log
from grader.course.handin.pages import PAGE_SUFFIX
from grader.course.results.case import Case
from grader.course.results.counting import assess
from grader.course.results.decisions import ON_A_HOLD
from grader.course.results.rows import Entry
from grader.course.results.term import Term
from grader.tabular.tables import tidy

# Each stage can change which files count, so the next one looks again.
_STAGES = (("accept",), ("combine", "marks", "late", "absent", "exempt", "due", "name"), ("keep",))
_REWORDED = 0.75  # how alike two reasons are when one only corrects the other


def bind(term: Term, earlier: Log | None = None) -> Term:
    """The term with a binding for every row, and for no other.

    `earlier` is the log before this run's imports: a row was written before the command that first reads it.
    """
    term = term.with_bindings(_carried_over(term))
    term = _bind_names(term, earlier or term.log)
    for kinds in _STAGES:
        waiting = [entry for entry in term.overrides.entries if entry.decision.kind in kinds and _waits(entry, term)]
        if waiting:
            seen = term if earlier is None else replace(term, log=earlier).with_bindings(term.log.bindings)
            term = term.with_bindings(term.log.bindings | {each.key: _binding(each, seen, term) for each in waiting})
    return term


def _carried_over(term: Term) -> dict[str, Binding]:
    """Rows that settle a hold can be many and alike. Correcting a reason, or deleting one, renews none of them."""
    stored, carried = term.log.bindings, {}
    unmatched = defaultdict(list)
    for key, binding in stored.items():
        unmatched[key.rpartition("#")[0]].append(binding)
    for entry in term.overrides.entries:
        if entry.decision.kind not in ON_A_HOLD:
            if entry.key in stored:
                carried[entry.key] = stored[entry.key]
            continue
        reason, candidates = entry.decision.reason, unmatched[entry.key.rpartition("#")[0]]
        alike = [each for each in candidates if SequenceMatcher(None, each.reason or "", reason).ratio() >= _REWORDED]
        if alike:
            best = max(alike, key=lambda each: ((each.reason or "") == reason, not each.is_idle, each.seen or 0))
            candidates.remove(best)
            carried[entry.key] = best.model_copy(update={"reason": reason})
    return carried


def _waits(entry: Entry, term: Term) -> bool:
    return term.log.bindings.get(entry.key, Binding()).files is None


def _bind_names(term: Term, earlier: Log) -> Term:
    """A row is about the files that had its name when it was written or, if none had, that this run brings."""
    naming = [entry for entry in term.overrides.entries if entry.decision.file is not None]
    before, after = _Names(earlier), _Names(term.log)
    new = {
        entry.key: before.find(entry) or after.find(entry) or Binding(files=[])
        for entry in naming
        if entry.key not in term.log.bindings
    }
    return term.with_bindings(term.log.bindings | new)


class _Names:
    def __init__(self, log: Log) -> None:
        self.log = log

    def find(self, entry: Entry) -> Binding | None:
        wanted = _plain(entry.decision.file or "")
        by_name, by_last_part = self._indexes
        if names := self._pages_named(wanted):
            return Binding(named=names) if entry.decision.kind == "accept" else Binding(files=[], named=names)
        contents = by_name.get(wanted) or by_name.get(wanted.strip("[]"), {})
        if not contents and len(by_last_part.get(wanted, {})) == 1:
            contents = by_last_part[wanted]
        if entry.decision.kind == "accept":
            return Binding(named=list(contents)) if len(set(contents.values())) == 1 else None
        archives = [n for n, each in enumerate(self.log.imports) if each.archive and _plain(each.archive) == wanted]
        return Binding(files=[], named=list(contents), imports=archives) if contents or archives else None

    def _pages_named(self, wanted: str) -> list[str]:
        """Those of a pile, or of a whole scan."""
        by_name, files = self._indexes[0], wanted.split(PILED)
        if len(files) > 1 and all(file.endswith(PAGE_SUFFIX) and file in by_name for file in files):
            return [name for file in files for name in by_name[file]]
        return list(self._pages_by_scan.get(wanted, ()))

    @cached_property
    def _pages_by_scan(self) -> dict[str, list[str]]:
        """By the scan's full name, and by its last part."""
        by_scan: dict[str, list[str]] = defaultdict(list)
        pages = (each for batch in self.log.imports for each in batch.files if (each.file or "").endswith(PAGE_SUFFIX))
        for page in pages:
            if scan := _plain(page.origin.rpartition("#")[0]):
                for name in {scan, scan.rpartition("/")[2]}:
                    by_scan[name].append(page.name)
        return by_scan

    @cached_property
    def _indexes(self) -> tuple[dict[str, dict[str, str]], dict[str, dict[str, str]]]:
        """The content under each full name, by every way of naming it."""
        by_name: dict[str, dict[str, str]] = defaultdict(dict)
        by_last_part: dict[str, dict[str, str]] = defaultdict(dict)
        for each in self.log.imports:
            for stored in each.files:
                for name in (stored.name, stored.origin, stored.content):
                    by_name[_plain(name)][stored.name] = stored.content
                by_last_part[_plain(stored.origin.rpartition("/")[2])][stored.name] = stored.content
        return by_name, by_last_part


def _plain(name: str) -> str:
    return tidy(name).replace("\\", "/")


def _contents(attempts: Iterable[Attempt]) -> list[str]:
    return sorted({content for attempt in attempts for content in attempt.contents})


def _binding(entry: Entry, seen: Term, now: Term) -> Binding:
    decision = entry.decision
    case = seen.case(seen.sheet(entry.students[0]))
    if decision.kind in ON_A_HOLD:
        known = now.log.bindings.get(entry.key, Binding())
        found = _on_hold(entry, case, seen)
        return found.model_copy(update={"named": known.named, "reason": decision.reason, "seen": len(seen.log.imports)})
    if decision.kind != "absent" and not case.attempts:
        case = _first_work(seen, now.case(case.sheet)) or case
    counted = _counted(case) if decision.kind == "marks" else []
    return Binding(files=_contents(case.contenders), counted=counted, scale=decision.out_of, sheet=case.sheet.sheet)


def _on_hold(entry: Entry, case: Case, seen: Term) -> Binding:
    """Without files if nothing is held that the decision could settle."""
    last = _contents(case.attempts[-1:])
    if entry.decision.file:
        return Binding(files=last)
    if entry.decision.kind == "accept":
        doubted = sorted({file.content for file in case.doubted})
        return Binding(files=doubted, alone=last if case.is_partial and not doubted else [])
    if entry.decision.kind == "combine":
        return Binding(files=last if case.parts_elsewhere else [])
    team = map(seen.case, seen.authors.directory.teams[case.sheet.sheet])
    if any(assess(member).stale for member in team):
        return Binding(files=_contents(case.contenders), counted=_counted(case))
    return Binding(files=[])


def _counted(case: Case) -> list[str]:
    """Where several attempts compete, the one whose marks the instructor has seen."""
    attempt = assess(case).attempt if len(case.contenders) > 1 else None
    return _contents([attempt]) if attempt else []


def _first_work(seen: Term, case: Case) -> Case | None:
    """Marks that come with the first import of all, or with a file that only a person can mark, are for that work."""
    needs_a_person = not any(attempt.readable for attempt in case.attempts)
    return case if needs_a_person or not seen.log.imports else None
