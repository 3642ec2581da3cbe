"""Everything that one student's result depends on, and what follows from it before any marking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from grader.answers.base import entry, is_blank
from grader.course.assignment.plan import Plan
from grader.course.handin.attempts import Attempt
from grader.course.handin.handed import Handed
from grader.course.handin.log import Binding
from grader.course.handin.order import are_side_by_side, was_chosen_over
from grader.course.manifest import Sheet
from grader.course.results.decisions import ON_AN_ATTEMPT, Decision, Kind


@dataclass(frozen=True)
class Ruling:
    """A decision, and what it was made on."""

    decision: Decision
    binding: Binding
    row: int = field(default=0, compare=False)

    @property
    def files(self) -> list[str]:
        return self.binding.files or []


@dataclass(frozen=True)
class Case:
    plan: Plan
    sheet: Sheet
    attempts: Sequence[Attempt] = ()
    rulings: Sequence[Ruling] = ()  # the one that prevails comes first
    modified: Sequence[datetime] = ()  # when Moodle's worksheets say that the submission changed
    anonymous: bool = False
    separator: str = ","  # of overrides.csv, for the rows that a message proposes
    confirmed: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # on their scanned pages

    def of_kind(self, *kinds: Kind) -> list[Ruling]:
        return [ruling for ruling in self.rulings if ruling.decision.kind in kinds]

    def decided(self, *kinds: Kind) -> Decision | None:
        return next((ruling.decision for ruling in self.of_kind(*kinds)), None)

    @cached_property
    def overrides(self) -> dict[str, Decision]:
        """By exercise, or `TOTAL`."""
        return {each.decision.exercise or "": each.decision for each in reversed(self.of_kind("marks"))}

    @cached_property
    def chosen(self) -> Handed | None:
        """The file that the instructor picked, unless an attempt has come since."""
        picks = [ruling for ruling in self.of_kind("accept") if ruling.binding.named]
        if not picks or not self.attempts:
            return None
        pick = max(picks, key=lambda ruling: ruling.row)
        files = (file for attempt in reversed(self.attempts) for file in (*attempt.files, *attempt.extras))
        file = next((f for f in files if any(each.stored.name in pick.binding.named for each in f.seen)), None)
        last = self.attempts[-1]
        was_known = file in last.files or any(each.first.number < (pick.binding.seen or 0) for each in last.work)
        return file if file and was_known and last.is_among([*pick.files, file.content]) else None

    @cached_property
    def contenders(self) -> list[Attempt]:
        """The attempts that could count."""
        if self.chosen:
            return [Attempt([self.chosen])]
        return list(self.attempts if self.plan.attempts == "best" else self.attempts[-1:])

    @property
    def doubted(self) -> list[Handed]:
        return [file for attempt in self.contenders for file in attempt.readable if file.attribution.doubt]

    def stale(self, counted: Attempt | None) -> list[Decision]:
        """The decisions that were made on other work than the present, and have not been kept since."""

        def covers(ruling: Ruling) -> bool:
            if counted and ruling.binding.counted and not counted.is_among(ruling.binding.counted):
                return False
            return all(attempt.is_among(ruling.files) for attempt in self.contenders)

        if any(map(covers, self.of_kind("keep"))):
            return []
        void = [exercise.id for exercise in self.plan.exercises if exercise.void]
        prevailing = {(each.decision.kind, each.decision.exercise): each for each in reversed(self.rulings)}
        return [
            ruling.decision
            for ruling in reversed(prevailing.values())
            if ruling.decision.kind in ON_AN_ATTEMPT and ruling.decision.exercise not in void and not covers(ruling)
        ]

    def answered(self, file: Handed) -> set[str]:
        problems = self.sheet.problems_of(file.attribution.answered)
        names = [exercise.id for exercise in self.plan.counted if exercise.id in problems]
        return {name for name in names if not is_blank(entry(file.submission.answers, name))}

    def left_out(self, file: Handed, earlier: Handed) -> set[str]:
        """The problems that the earlier file answers, and that this one has too and leaves blank."""
        new, old = (self.sheet.problems_of(each.attribution.answered) for each in (file, earlier))
        return {name for name in self.answered(earlier) - self.answered(file) if new.get(name) == old[name]}

    @cached_property
    def earlier_work(self) -> list[Handed]:
        """Latest first."""
        files = (file for attempt in reversed(self.attempts[:-1]) for file in attempt.readable)
        return [file for file in files if not file.attribution.doubt]

    @cached_property
    def parts_elsewhere(self) -> dict[str, Handed]:
        """By exercise, the earlier file that the last attempt may have been meant to add to, and not to replace."""
        if self.chosen or not self.attempts or not self.attempts[-1].readable:
            return {}
        last = self.attempts[-1].readable
        found: dict[str, Handed] = {}
        for earlier in self.earlier_work:
            if any(self._may_add_to(file, earlier) for file in last):
                found = dict.fromkeys(sorted(self.left_out(last[0], earlier)), earlier) | found
        return found

    def _may_add_to(self, file: Handed, earlier: Handed) -> bool:
        if was_chosen_over(file, earlier):
            return False
        overwrote = file.own_name == earlier.own_name
        answers_only_the_rest = not overwrote and not self.answered(file) & self.answered(earlier)
        after_a_reissue = file.attribution.answered != earlier.attribution.answered
        from_a_teammate = bool(self.sheet.group) and file.main.account != earlier.main.account
        return answers_only_the_rest or after_a_reissue or from_a_teammate or are_side_by_side(file, earlier)

    @property
    def combines(self) -> bool:
        return any(self.attempts[-1].is_among(ruling.files) for ruling in self.of_kind("combine"))

    @property
    def is_partial(self) -> bool:
        """Whether the instructor has yet to say if the last attempt stands alone."""
        if not self.parts_elsewhere or self.combines:
            return False
        return not any(self.attempts[-1].is_among(ruling.binding.alone) for ruling in self.of_kind("accept"))
