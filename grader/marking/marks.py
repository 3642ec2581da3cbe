"""The result of marking one answer."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from grader.answers.base import Verdict
from grader.core.messages import Message, Voice, say
from grader.core.numbers import rounded, to_json, total
from grader.exercises.steps import Step

Status = Literal["correct", "follow_through", "partial", "wrong", "blank", "unreadable", "open"]
TOO_FEW_DECIMALS = "too-few-decimals"  # named like a misconception, in every kind


@dataclass(frozen=True)
class Policy:
    follow_through: bool = True
    penalty: Decimal = Decimal(0)  # the share of a step's marks that following through forfeits
    diagnose: bool = True
    marks: Decimal | None = None  # the exercise's, if its steps are to have round marks


@dataclass(frozen=True)
class StepMark:
    step: Step[Any]  # as it follows from the student's own answers
    key: Step[Any]  # as the key has it
    status: Status
    credit: Decimal  # from 0 to 1
    share: Decimal  # of the exercise's marks
    message: Message
    mistake: str | None = None
    diagnosis: Message | None = None  # the sentence of `message` that names it
    verdict: Verdict[Any] | None = None  # the comparison that counted: with the student's own answers, or with the key


@dataclass(frozen=True)
class Marking:
    steps: list[StepMark]
    settled: bool = True  # if not, an untried side of some tie might mark it higher

    @property
    def score(self) -> Decimal:
        return rounded(total([mark.credit * mark.share for mark in self.steps]), 6).normalize()

    def earned(self, marks: Decimal) -> Decimal:
        """Not from `score`, whose rounding could take 2.125 down to 2.12."""
        return rounded(rounded(total([mark.credit * mark.share * marks for mark in self.steps]), 9), 2)

    @property
    def attempted(self) -> bool:
        return any(mark.status != "blank" for mark in self.steps)

    @property
    def is_open(self) -> bool:
        """Whether it has words for a person to judge."""
        return any(mark.status == "open" for mark in self.steps)

    @property
    def doubt(self) -> Message | None:
        """Why the score is only a lower bound."""
        return say("open.waits") if self.is_open else None if self.settled else say("marking.open_ties")

    @property
    def first_fault(self) -> StepMark | None:
        """Too few decimals are it only if nothing else went wrong."""
        faults = [mark for mark in self.steps if mark.status not in ("correct", "follow_through", "open")]
        errors = (mark for mark in faults if mark.mistake != TOO_FEW_DECIMALS and mark.status != "blank")
        is_harmless = bool(faults) and faults[0].mistake == TOO_FEW_DECIMALS
        return next(errors, faults[0]) if is_harmless else next(iter(faults), None)

    def to_json(self, voice: Voice, marks: Decimal = Decimal(1)) -> dict[str, Any]:
        """`marks` is what the whole exercise is worth."""
        steps = [
            {
                "id": mark.step.id,
                "status": mark.status,
                "marks": round(float(mark.credit * mark.share * marks), 8),
                "max_marks": round(float(mark.share * marks), 8),
                "mistake": mark.mistake,
                "message": voice.at(max(voice.decimals, mark.step.decimals))(mark.message),
            }
            for mark in self.steps
        ]
        found: dict[str, Any] = {"score": to_json(self.score), "steps": steps}
        return found | {"needs_review": voice(self.doubt)} if self.doubt else found
