"""From the recogniser's frames to the likeliest strings of an alphabet's symbols."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from grader.scanning.alphabets import Alphabet
from grader.scanning.recogniser import Frames, Recogniser

_BEAM, _NEGLIGIBLE = 24, 0.0005


@lru_cache(maxsize=256)
def _folding(alphabet: Alphabet, recogniser: Recogniser) -> tuple[list[int], Frames]:
    """Those of the recogniser's characters that mean something, and their share for nothing and for each symbol."""
    columns = {symbol: n for n, symbol in enumerate(["", *alphabet.symbols])}
    meanings = {0: [""]} | {n: alphabet.readings_of(each) for n, each in enumerate(recogniser.characters) if n}
    known = [n for n, symbols in meanings.items() if symbols]
    shares = np.zeros((len(known), len(columns)), np.float32)
    for row, n in enumerate(known):
        shares[row, [columns[symbol] for symbol in meanings[n]]] = 1 / len(meanings[n])
    return known, shares


def within(alphabet: Alphabet, frames: Frames, recogniser: Recogniser) -> Frames:
    """With a column for nothing, and one for each symbol. A foreign character is some symbol, and never nothing."""
    known, shares = _folding(alphabet, recogniser)
    folded = frames[:, known] @ shares
    symbols = folded[:, 1:] + 1e-7
    foreign = np.maximum(1 - folded.sum(axis=1, keepdims=True), 0)
    folded[:, 1:] += foreign * symbols / symbols.sum(axis=1, keepdims=True)
    return np.asarray(folded, np.float32)


def strings(frames: Frames, symbols: str) -> dict[str, float]:
    """With their chances. A symbol may last for several frames, so one that is written twice has a gap between."""
    beam = {"": (1.0, 0.0)}  # each string's chance of ending in a gap, and of ending in its last symbol
    for nothing, *chances in frames.tolist():
        likely = [(symbol, chance) for symbol, chance in zip(symbols, chances) if chance > _NEGLIGIBLE]
        grown: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for text, (closed, running) in beam.items():
            grown[text][0] += (closed + running) * nothing
            for symbol, chance in likely:
                if text.endswith(symbol):
                    grown[text][1] += running * chance
                    grown[text + symbol][1] += closed * chance
                else:
                    grown[text + symbol][1] += (closed + running) * chance
        best = sorted(grown.items(), key=lambda item: -sum(item[1]))[:_BEAM]
        beam = {text: (closed, running) for text, (closed, running) in best}
    return {text: sum(ends) for text, ends in beam.items()}
