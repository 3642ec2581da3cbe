"""What one box's ink may say."""

import re
from collections import defaultdict
from itertools import groupby

import numpy as np

from grader.answers.fields import Field
from grader.course.handin.pages import Guess
from grader.scanning.alphabets import MARK, Alphabet, alphabet_of
from grader.scanning.decoding import strings, within
from grader.scanning.ink import Writing
from grader.scanning.recogniser import Frames, Recogniser
from grader.scanning.shapes import Line, is_a_dash, line_of
from grader.scanning.strips import Strip, View, shown

_LEAST_CHANCE, _MOST_GUESSES = 0.01, 6
_SURE = 0.95  # and so no further view is needed
_SOFTNESS = 0.8  # the recogniser learnt mostly from print, and is too sure of handwriting
_UNUSUAL = 0.02  # how much rarer labels are out of their order
_LEAST_ALLOWED = 0.01  # below this chance in all, the ink is probably something that the box does not allow
_MARK_ODDS = 20  # by which the recogniser underrates a mark that touches a digit
_HINTED = 0.15  # the chance that a hint of a mark is one: too little to earn marks, and enough to doubt a whole number
_WHOLE = re.compile("-?[0-9]{2,}")
_SURELY_WHOLE = 0.99  # of the chance of its digits
_LEAST_SEEN = 0.15


_VIEWS = (View(32, 1, 0.2), View(32, 1.2, 0.2, 0.3, -0.2), View(40, 1.3, 0.1, 0.55), View(32, 1.2, 0.2, 0.3, 0.25))


def guesses(writing: Writing, line: Line, field: Field, recogniser: Recogniser) -> list[Guess]:
    if is_a_dash(writing.blots):
        return [Guess(text="-", chance=1)]
    alphabet = alphabet_of(field)
    chances: dict[str, float] = defaultdict(float)
    for count, view in enumerate(_VIEWS, 1):
        for text, chance in _texts(writing, line, alphabet, view, recogniser).items():
            chances[text] += chance
        if any(chance >= _SURE * count and not _may_have_a_mark(text, field) for text, chance in chances.items()):
            break
    likeliest = sorted(chances, key=lambda text: -chances[text])[:_MOST_GUESSES]
    found = []
    for text in (each for each in likeliest if chances[each] >= _LEAST_CHANCE * count):
        is_in_doubt = _may_have_a_mark(text, field) and not _is_surely_whole(text, chances, writing, line)
        found.append(Guess(text=text, chance=round(chances[text] / count, 3), is_in_doubt=is_in_doubt))
    return found


def _may_have_a_mark(text: str, field: Field) -> bool:
    return field.control == "number" and not field.is_count and bool(_WHOLE.fullmatch(text))


def _is_surely_whole(text: str, chances: dict[str, float], writing: Writing, line: Line) -> bool:
    """63 and not 6,3. A mark that touches a digit is easily lost, and in a longer number that cannot be ruled out."""
    of_its_digits = sum(chance for other, chance in chances.items() if other.replace(MARK, "") == text)
    stand_apart = len(line.letters) >= len(text) and not line.hints and writing.is_clear_of_the_foot
    return len(text.lstrip("-")) == 2 and stand_apart and chances[text] >= _SURELY_WHOLE * of_its_digits


def free_text(writing: Writing, recogniser: Recogniser) -> str:
    """For a name, which only helps to find it on a list."""
    line = line_of(writing)
    likeliest = recogniser.frames(shown(writing, line, _VIEWS[0]).picture).argmax(axis=1).tolist()
    return "".join(recogniser.characters[character] for character, _ in groupby(likeliest)).strip()


def _texts(writing: Writing, line: Line, alphabet: Alphabet, view: View, recogniser: Recogniser) -> dict[str, float]:
    strip = shown(writing, line, view)
    seen = recogniser.frames(strip.picture)
    if not all(_is_read(seen, span) for span in strip.spans):
        return {}
    frames = within(alphabet, seen, recogniser)
    for span in strip.symbols:
        _insist(frames[_frames_of(span, len(frames))])
    if MARK in alphabet.symbols:
        frames = _with_marks(frames, strip, 1 + alphabet.symbols.index(MARK))
    softened = frames**_SOFTNESS
    chances: dict[str, float] = defaultdict(float)
    for symbols, chance in strings(softened / softened.sum(axis=1, keepdims=True), alphabet.symbols).items():
        if text := alphabet.meaning(symbols):
            chances[text] += chance * (1 if alphabet.is_usual(symbols) else _UNUSUAL)
    allowed = max(sum(chances.values()), _LEAST_ALLOWED)
    return {text: chance / allowed for text, chance in chances.items()}


def _is_read(frames: Frames, span: tuple[float, float]) -> bool:
    """A recogniser passes over a scribble in silence, and that must not leave the rest looking right."""
    return bool((1 - frames[_frames_of(span, len(frames)), 0]).sum() > _LEAST_SEEN)


def _frames_of(span: tuple[float, float], count: int) -> slice:
    return slice(int(span[0] * count), max(round(span[1] * count), int(span[0] * count) + 1))


def _insist(frames: Frames) -> None:
    """On some symbol in these. Otherwise the box's grammar could explain a whole character away."""
    surest = frames[frames[:, 0].argmin()]
    surest += 1e-9
    surest[0] = 0
    surest /= surest.sum()


def _with_marks(frames: Frames, strip: Strip, column: int) -> Frames:
    """The marks that the ink has take the place of any that the recogniser saw. Where it has none, those gain."""
    mark, nothing = np.eye(frames.shape[1], dtype=np.float32)[[column, 0]]
    if strip.marks:
        frames[:, 0] += frames[:, column]
        frames[:, column] = 0
        return np.insert(frames, [round(place * len(frames)) for place in strip.marks], mark, axis=0)
    frames[:, column] *= _MARK_ODDS
    frames /= frames.sum(axis=1, keepdims=True)
    return np.insert(
        frames,
        sorted({round(place * len(frames)) for place in strip.hints}),
        _HINTED * mark + (1 - _HINTED) * nothing,
        axis=0,
    )
