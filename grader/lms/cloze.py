"""Moodle's Cloze fields: {weight:TYPE:answer~answer#feedback}."""

import html
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from grader.answers.fields import NumberQuestion, PickQuestion, Question
from grader.core.messages import Voice
from grader.core.numbers import rounded

Lure = tuple[Question, str]  # the question as a misconception answers it, and the feedback for that
_PLACES = 3  # beyond the sheet's decimals


@lru_cache(maxsize=1024)
def _escaped(text: str) -> str:
    """Moodle decodes entities once on import. A tilde cannot be escaped, and a backslash could hide a separator."""
    text = html.escape(html.escape(text, quote=False), quote=False).replace("~", "∼").replace("\\", "∖")
    return text.replace("}", r"\}").replace("#", r"\#")


def _span(value: Decimal, tolerance: Decimal, decimals: int) -> str:
    return ":".join(f"{rounded(number, decimals + _PLACES).normalize() + 0:f}" for number in (value, tolerance))


def _number(question: NumberQuestion, lures: Sequence[Lure], decimals: int) -> str:
    def whole_range(each: NumberQuestion) -> str:
        """A misconception's value is reached with the same rounding as the right one, so it gets as much room."""
        return _span((each.low + each.high) / 2, max(each.high - each.low, question.high - question.low) / 2, decimals)

    # The first answer is the one that Moodle shows as right. The second adds the rest of what honest rounding gives.
    value = rounded(question.value, decimals)
    answers = [
        f"={_span(value, min(value - question.low, question.high - value), decimals)}",
        f"={whole_range(question)}",
    ]
    wrong = {
        whole_range(lure): feedback
        for lure, feedback in reversed(lures)
        if isinstance(lure, NumberQuestion) and not question.low <= lure.value <= question.high
    }
    return "NUMERICAL:" + "~".join(
        [*dict.fromkeys(answers), *(f"%0%{span}#{_escaped(text)}" for span, text in reversed(wrong.items()))]
    )


def _pick(question: PickQuestion, lures: Sequence[Lure], voice: Voice) -> str:
    """With no percentages on the tick boxes, each wrong tick cancels a right one."""
    answers = []
    for index, option in enumerate(question.options):
        text = _escaped(voice(option))
        if index in question.right:
            answers.append(f"={text}")
            continue
        feedback = next((said for lure, said in lures if isinstance(lure, PickQuestion) and index in lure.right), None)
        answers.append("%0%" * text.startswith(("=", "%")) + text + (f"#{_escaped(feedback)}" if feedback else ""))
    return ("MULTIRESPONSE_H:" if question.many else "MULTICHOICE:") + "~".join(answers)


def cloze_field(question: Question, weight: int, lures: Sequence[Lure], voice: Voice, decimals: int) -> str:
    body = _number(question, lures, decimals) if isinstance(question, NumberQuestion) else _pick(question, lures, voice)
    return f"{{{weight}:{body}}}"
