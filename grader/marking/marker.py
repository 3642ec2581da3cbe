"""Marking an answer by the key and, where that fails, by the student's own earlier answers."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from grader.core.errors import Unreadable
from grader.core.messages import Joined, Message, say
from grader.core.numbers import ZERO
from grader.exercises.problem import Problem
from grader.exercises.steps import Answer, Step, shares
from grader.marking.diagnosis import Diagnosis
from grader.marking.marks import Marking, Policy, Status, StepMark

ONE, HALF = Decimal(1), Decimal("0.5")
_TIE_BUDGET = 1500  # steps that may be spent on trying other branches of ties


def mark(problem: Problem, answer: object, policy: Policy | None = None) -> Marking:
    """Mark any JSON value. Where ties leave the key open, the branch that suits the student best counts."""
    raw, policy = problem.read(answer), policy or Policy()
    branch = _Branch(problem, raw, policy, [])
    best = branch.marking()
    for _ in range(_TIE_BUDGET // len(branch.own.steps) if len(branch.own.steps) < 40 else 0):
        script = _next_script(branch.script, branch.key.forks)
        if best.score == 1 or script is None or not best.attempted:
            break
        branch = _Branch(problem, raw, policy, script)
        best = max(best, branch.marking(), key=lambda marking: marking.score)
    return best


def _next_script(script: Sequence[int], forks: Sequence[int]) -> list[int] | None:
    """The choices that come after these, depth first."""
    choices = [*script, *[0] * len(forks)][: len(forks)]
    while choices and choices[-1] + 1 >= forks[len(choices) - 1]:
        choices.pop()
    return [*choices[:-1], choices[-1] + 1] if choices else None


class _Branch:
    def __init__(self, problem: Problem, answer: Answer, policy: Policy, script: list[int]) -> None:
        self.parts, self.policy, self.script = problem.asked, policy, script
        self.own = problem.walk(answer, following=True, script=script)
        flawless = all(step.right and not step.fault for step in self.own.steps if step.path[0] in self.parts)
        self.key = self.own if flawless else problem.walk(answer, script=script)
        self.diagnosis = Diagnosis(problem, answer, self.own, script)
        self.by_source = {step.source: step for step in self.key.steps}
        self.by_path = {step.path: step for step in self.key.steps}
        self.sound: set[Step[Any]] = set()  # later steps may follow from these
        self.clean: set[Step[Any]] = set()  # nothing went wrong in these, or in what they were worked out from

    def marking(self) -> Marking:
        marks = [mark for mark in map(self._mark, self.own.steps) if mark.step.path[0] in self.parts]
        self._add_missing(marks)
        self._share(marks)
        return Marking(marks)

    def _mark(self, step: Step[Any]) -> StepMark:
        clean = self.clean.issuperset(step.needs)
        follows = self.sound.issuperset(step.needs) if self.policy.follow_through else clean
        keyed, verdict = self.by_source.get(step.source), step.verdict

        def result(status: Status, credit: Decimal, message: Message | None = None, *, sound: bool) -> StepMark:
            if sound:
                self.sound.add(step)
            if status == "correct" or (clean and not verdict):
                self.clean.add(step)
            key = keyed or self.by_path.get(step.path)
            return StepMark(step, key, status, credit, message or say(f"marking.{status}"))

        if isinstance(step.given, Unreadable):
            return result("unreadable", ZERO, step.given.message, sound=follows)
        if not verdict:
            return (
                self._diagnosed(result("blank", ZERO, sound=follows)) if follows else result("blank", ZERO, sound=False)
            )
        by_key = bool(keyed and keyed.right)
        if not step.fault and (by_key or (clean and step.right and not (keyed and keyed.verdict))):
            return result("correct", ONE, sound=True)
        if not step.fault and follows and step.right and self.policy.follow_through:
            return result("follow_through", ONE - self.policy.penalty, sound=True)
        near_key = bool(keyed and keyed.verdict and keyed.verdict.slip) and (follows or not self.policy.follow_through)
        half = by_key or near_key or (follows and (verdict.slip or (step.right and bool(step.fault))))
        reason = step.fault or verdict.detail if follows or by_key else say("marking.nothing_follows")
        status: Status = "partial" if half else "wrong"
        message = _sentences(say(f"marking.{status}") if half or not reason else None, reason)
        mark = result(status, HALF if half else ZERO, message, sound=follows and (verdict.errors <= 1 or near_key))
        return self._diagnosed(mark) if follows or not self.policy.follow_through else mark

    def _diagnosed(self, mark: StepMark) -> StepMark:
        finding = (
            self.diagnosis.explain(mark.step) if self.policy.diagnose and mark.step.path[0] in self.parts else None
        )
        if finding:
            self.sound.add(mark.step)
            mark.mistake = finding.misconception.id
            mark.message = say(
                f"marking.{'named' if finding.certain else 'perhaps'}", what=finding.misconception.explanation
            )
        return mark

    def _add_missing(self, marks: list[StepMark]) -> None:
        """Steps of the key that the student's own run, being shorter, does not have."""
        own = {step.path for step in self.own.steps}
        excused: set[Step[Any]] = set()
        for step in self.key.steps:
            if step.path in own or step.path[0] not in self.parts:
                continue
            at = max(n for n, mark in enumerate(marks) if mark.step.path[0] == step.path[0])
            last = marks[at]
            ended_soundly = (last.step in self.sound and last.step.verdict) or last.step in excused
            if self.policy.follow_through and ended_soundly:
                missing = StepMark(step, step, "follow_through", ONE - self.policy.penalty, say("marking.run_shorter"))
                excused.add(step)
            else:
                status: Status = "correct" if step.right else "wrong" if step.verdict else "blank"
                missing = StepMark(step, step, status, ONE if step.right else ZERO, say(f"marking.{status}"))
            marks.insert(at + 1, missing)

    def _share(self, marks: list[StepMark]) -> None:
        """Weights come from the key. Rows beyond the key's last one share that row's weight."""
        weights = shares(self.parts, self.key.steps)
        last = {(path[0], path[2:]): path for path in weights}
        paths = [mark.step.path for mark in marks]
        slots = [path if path in weights else last[path[0], path[2:]] for path in paths]
        sharers = Counter(slots)
        for mark, slot in zip(marks, slots):
            mark.share = weights[slot] / sharers[slot]


def _sentences(*messages: Message | None) -> Message:
    return say("input.plain", what=Joined(" ", [message for message in messages if message]))
