"""What is printed of a marked step, in feedback and in the terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise

from grader.answers.base import written
from grader.core.blocks import Beside, Block, Figure, Line, Text, unfolded
from grader.core.messages import AsWritten, Message, say
from grader.core.numbers import ZERO, closed_form, rounded, same
from grader.marking.marks import Marking, StepMark

_MOST_PLACES = 3
_BARE = (say("marking.correct"), say("marking.blank"))


def as_marks(marks: Decimal) -> object:
    """Whatever the exercise's decimals. Marks that are not round are a fraction, so that they still add up."""
    is_round = same(marks, rounded(marks, _MOST_PLACES))
    fraction = None if is_round else closed_form(marks)
    return fraction if fraction and "√" not in fraction else AsWritten(rounded(marks, _MOST_PLACES))


def _adding_up(values: Iterable[Decimal]) -> list[Decimal]:
    """In hundredths, with the same sum."""
    sums = [rounded(rounded(each, 5), 2) for each in accumulate(values, initial=ZERO)]
    return [after - before for before, after in pairwise(sums)]


def out_of(marking: Marking, marks: Decimal) -> list[Message]:
    """What each step has earned, and its most."""
    earned = _adding_up(mark.credit * mark.share * marks for mark in marking.steps)
    maxima = _adding_up(mark.share * marks for mark in marking.steps)
    return [
        say("course.out_of", marks=AsWritten(most if mark.credit == 1 else min(own, most)), max=AsWritten(most))
        for mark, own, most in zip(marking.steps, earned, maxima)
    ]


def figures_in(blocks: Sequence[Block]) -> list[Figure]:
    return [block for block in unfolded(blocks) if isinstance(block, Figure)]


@dataclass(frozen=True)
class Row:
    mark: StepMark

    @property
    def written(self) -> object:
        return written(self.mark.step.type, self.mark.step.given)

    @property
    def expected(self) -> object:
        """None for a row of a longer run, which the key has no answer to."""
        step, key = self.mark.step, self.mark.key
        is_beyond_the_key = key.path != step.path and step.about is None
        return None if is_beyond_the_key else key.type.spell(key.value)

    @property
    def has_remark(self) -> bool:
        """Whether the message says more than the status does."""
        return self.mark.message not in _BARE

    @property
    def question(self) -> list[Block]:
        """The step's own question with its figure, and without its options."""
        blocks = self.mark.step.question
        passages = [block for block in unfolded(blocks) if isinstance(block, Text | Line)]
        figure = next(iter(figures_in(blocks)), None)
        return [Beside(passages[:1], figure)] if blocks else []


def rows_of(marking: Marking) -> list[Row]:
    return [Row(mark) for mark in marking.steps]
