"""A box's writing as a strip for the recogniser."""

from dataclasses import dataclass

import cv2
import numpy as np

from grader.scanning.aligning import Darkness
from grader.scanning.ink import Blot, Writing, bounds
from grader.scanning.recogniser import HEIGHT
from grader.scanning.shapes import Line

_WIDE = 0.55  # of the writing's height
_MARGIN, _FRAME, _WIDEST = 8, 8, 1600  # pixels


@dataclass(frozen=True)
class View:
    """One way to show a line to the recogniser. Its mistakes differ from one to another."""

    height: int  # of the writing, in pixels
    stretch: float
    gap: float  # between characters, as a share of that height
    thinning: float = 0  # the share of the ink's darkness that is taken off
    slant: float = 0


@dataclass(frozen=True)
class Strip:
    """The characters, evenly spaced and without their marks. Places are shares of its width."""

    picture: Darkness
    marks: list[float]
    hints: list[float]
    spans: list[tuple[float, float]]  # of the characters that are no specks
    symbols: list[tuple[float, float]]  # those of them that are of full height, and no brackets


def shown(writing: Writing, line: Line, view: View) -> Strip:
    _, top, _, bottom = bounds(line.letters)
    characters, gap = _characters(line.letters), round(view.gap * line.height)
    pieces = [np.pad(_strokes(writing, each, top, bottom), ((0, 0), (gap // 2, gap // 2))) for each in characters]
    picture, width = _scaled(np.hstack(pieces), line, view)
    edges = np.cumsum([0, *(piece.shape[1] for piece in pieces)])
    places = ((_MARGIN + edges * width / edges[-1]) / picture.shape[1]).tolist()

    def place_of(mark: Blot) -> float:
        """Between two characters, or under several that touch."""
        before = sum((bounds(each)[0] + bounds(each)[2]) / 2 < mark.middle for each in characters)
        for n, (left, _, right, _) in enumerate(map(bounds, characters)):
            if right - left > line.height and left + 0.3 * line.height < mark.middle < right - 0.3 * line.height:
                return float(
                    places[n] + (places[n + 1] - places[n]) * (mark.middle - left + gap / 2) / (right - left + gap)
                )
        return float(places[before])

    sizes = [(right - left, low - high) for left, high, right, low in map(bounds, characters)]
    ends = {0, len(sizes) - 1}
    brackets = ends if len(sizes) > 2 and all(sizes[n][0] <= _WIDE * line.height for n in ends) else set()
    large = (n for n, (wide, tall) in enumerate(sizes) if tall > 0.6 * line.height or wide > 0.5 * line.height)
    whole = (n for n, (wide, tall) in enumerate(sizes) if tall > 0.6 * line.height and n not in brackets)
    spans, symbols = ([(places[n], places[n + 1]) for n in each] for each in (large, whole))
    return Strip(
        picture,
        list(map(place_of, line.marks)),
        list(map(place_of, line.hints)),
        spans,
        symbols,
    )


def _characters(blots: list[Blot]) -> list[list[Blot]]:
    """Blots that lie over each other are one character."""
    groups: list[list[Blot]] = []
    for blot in sorted(blots, key=lambda blot: blot.left):
        if groups and bounds(groups[-1])[2] - blot.left > 0.3 * min(blot.width, groups[-1][-1].width):
            groups[-1].append(blot)
        else:
            groups.append([blot])
    return groups


def _strokes(writing: Writing, blots: list[Blot], top: int, bottom: int) -> Darkness:
    left, _, right, _ = bounds(blots)
    mask = np.zeros((bottom - top, right - left), np.uint8)
    for blot in blots:
        mask[blot.top - top : blot.bottom - top, blot.left - left : blot.right - left] |= blot.mask
    darkness = np.maximum(writing.darkness[top:bottom, left:right], 0.2 * mask)  # also where it crossed a line
    return np.asarray(darkness * cv2.dilate(mask, np.ones((3, 3), np.uint8)), np.float32)


def _scaled(strokes: Darkness, line: Line, view: View) -> tuple[Darkness, int]:
    """With the width of the writing in it."""
    scale = min(view.height / line.height, (HEIGHT - 2) / len(strokes))
    width = min(max(round(strokes.shape[1] * scale * view.stretch), 1), _WIDEST)
    height = max(round(len(strokes) * scale), 1)
    sized = cv2.resize(strokes, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    dark = sized / np.percentile(strokes[strokes > 0], 90)
    thinned = np.clip((dark - view.thinning) / (1 - view.thinning), 0, 1)
    above = (HEIGHT - height) // 2
    padded = np.pad(thinned, ((above, HEIGHT - height - above), (_MARGIN, _MARGIN + -width % _FRAME)))
    shear = np.array([[1, view.slant, -view.slant * HEIGHT / 2], [0, 1, 0]])
    return np.asarray(cv2.warpAffine(padded, shear, padded.shape[::-1]), np.float32), width
