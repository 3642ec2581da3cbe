"""Endless practice. A problem comes from its link alone, in a stream of its own that no assignment draws from."""

from functools import lru_cache
from typing import Any, Literal

from pydantic import Field

from grader.core.blocks import Text, unfolded
from grader.core.messages import Voice
from grader.core.models import KnownLanguage, Model, validate
from grader.exercises.drawing import draw, generator
from grader.exercises.problem import Problem
from grader.exercises.registry import find_kind
from grader.marking.marker import mark
from grader.render.html.documents import Section, lone_section

LEVELS = ("easy", "standard", "hard")
EXERCISE = "q1"


class Round(Model):
    kind: str = "kmeans"
    level: Literal["easy", "standard", "hard"] = "standard"
    seed: int = Field(ge=0, le=10**12)
    language: KnownLanguage = "en"
    answers: dict[str, Any] = Field(default_factory=dict)

    @property
    def problem(self) -> Problem:
        return _problem(find_kind(self.kind).name, self.level, self.seed)

    @property
    def section(self) -> Section:
        return lone_section(self.problem, EXERCISE)

    @property
    def voice(self) -> Voice:
        return Voice(self.language, self.problem.printed_decimals)


@lru_cache(maxsize=512)
def _problem(name: str, level: str, seed: int) -> Problem:
    kind = find_kind(name)
    settings = validate(kind.settings, dict({"easy": kind.easy, "hard": kind.hard}.get(level, {})))
    return draw(kind, settings, generator("practice", name, level, seed))


def check(attempt: Round) -> dict[str, Any]:
    """Each step's verdict, with `anchor` naming the part of the form that it belongs under."""
    marking, voice = mark(attempt.problem, attempt.answers.get(EXERCISE)), attempt.voice
    result = marking.to_json(voice)
    for step, each in zip(result["steps"], marking.steps):
        path, row = each.step.path, each.step.row
        anchor = f"{path[0]}.{row + 1}" if isinstance(row, int) else ".".join(each.step.id.split(".")[:2])
        step |= {"anchor": anchor, "title": voice(each.step.title), "label": voice.say(f"marking.status_{each.status}")}
    return result | {
        "text": voice.say("web.all_right" if marking.score == 1 else "web.score", score=round(100 * marking.score))
    }


def hint(attempt: Round) -> str:
    """The rule for the first step that is not right yet, without its numbers."""
    fault, voice = mark(attempt.problem, attempt.answers.get(EXERCISE)).first_fault, attempt.voice
    if fault is None:
        return voice.say("web.all_right")
    alike = [step for step in attempt.problem.key.steps if step.path[::2] == fault.step.path[::2]]
    workings = [*(step.working() for step in (fault.step, *alike)), attempt.problem.statement()]
    rules = [block for blocks in workings for block in unfolded(blocks) if isinstance(block, Text)]
    return f"{voice(fault.step.title)}: {voice(rules[0].content)}"
