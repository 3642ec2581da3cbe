"""What is printed of a marked step, in feedback and in the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.answers.base import written
from grader.core.blocks import Beside, Block, Figure, Line, Text, unfolded
from grader.core.messages import say
from grader.marking.marks import Marking, StepMark

_BARE = (say("marking.correct"), say("marking.blank"))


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
