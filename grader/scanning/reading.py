"""What one box's ink may say."""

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
_MARK_ODDS = 400  # by which the recogniser underrates a mark that touches a digit
_LEAST_SEEN = 0.15


_VIEWS = (View(32, 1, 0.2), View(32, 1.2, 0.2, 0.3, -0.2), View(40, 1.3, 0.1, 0.55), View(32, 1.2, 0.2, 0.3, 0.25))


def guesses(writing: Writing, field: Field, recogniser: Recogniser) -> list[Guess]:
    if is_a_dash(writing.blots):
        return [Guess(text="-", chance=1)]
    line, alphabet = line_of(writing), alphabet_of(field)
    chances: dict[str, float] = defaultdict(float)
    for count, view in enumerate(_VIEWS, 1):
        for text, chance in _texts(writing, line, alphabet, view, recogniser).items():
            chances[text] += chance
        if max(chances.values(), default=0) >= _SURE * count:
            break
    likeliest = sorted(chances, key=lambda text: -chances[text])[:_MOST_GUESSES]
    found = (Guess(text=text, chance=round(chances[text] / count, 3)) for text in likeliest)
    return [guess for guess in found if guess.chance >= _LEAST_CHANCE]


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
    first, last = (share * len(frames) for share in span)
    return bool((1 - frames[max(int(first - 0.3), 0) : int(last + 0.3) + 1, 0]).sum() > _LEAST_SEEN)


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
        frames, sorted({round(place * len(frames)) for place in strip.hints}), (mark + nothing) / 2, axis=0
    )
