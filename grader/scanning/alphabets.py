"""What each sort of box allows, and which of the recogniser's characters may stand for each of its symbols."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from grader.answers.fields import Field
from grader.core.messages import in_order

MARK = "."
_SEPARATORS = " ,，、;；.。·:'’`\"{}[]()（）+&"
_LOOKS = {  # each takes the chance of these, unless the box allows them too
    "0": "OoD°Qσ〇口",
    "1": "lI|i/\\丨!(){}[]Λ∧^",
    "2": "Zzλ",
    "3": "зЗ彡",
    "4": "yYчЧuHh",
    "5": "Ss$",
    "6": "bGб",
    "7": "TF>ㄱ子",
    "8": "B&",
    "9": "gq",
    "A": "ΔΛ△4",
    "B": "8β3ß",
    "C": "(（<匚",
    "D": "0O∆▷",
    "E": "€εΣ∈£",
    "G": "6",
    "I": "1l|/\\丨工エ",
    "J": "丁]",
    "L": "∠<乙",
    "O": "0",
    "S": "5",
    "Z": "2",
    "-": "−–—一_~ー",
    MARK: ",，。、·'’`",
}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(/[0-9]+)?")
_LOST_MARK = re.compile(r"(?:(?<=^0)|(?<=^-0))(?=[0-9]+$)")  # nobody writes 044
_COUNT = re.compile("[0-9]+")
_YES_AND_NO = {"YES": "yes", "SI": "yes", "TRUE": "yes", "NO": "no", "FALSE": "no"}


@dataclass(frozen=True, eq=False)
class Alphabet:
    symbols: str
    separators: str  # characters that may stand between symbols, and say nothing
    meaning: Callable[[str], str | None]  # the text that a string of symbols stands for, if the box allows it
    is_usual: Callable[[str], bool] = lambda symbols: True

    def readings_of(self, character: str) -> list[str]:
        """The symbols that it may be; the empty one for a separator."""
        own = plain(character)
        if own and own in self.symbols and (character == own or not self._others(character)):
            return [own]
        same_letter = [own] * bool(own and own in self.symbols)
        return same_letter + self._others(character) + [""] * (character in self.separators)

    def _others(self, character: str) -> list[str]:
        return [symbol for symbol in self.symbols if character in _LOOKS.get(symbol, "")]


def plain(text: str) -> str:
    """In capitals, without accents or anything else that is no letter, digit or sign of a number."""
    return re.sub(r"[^\w./-]|_", "", unicodedata.normalize("NFKD", text).upper())[: len(text)]


def alphabet_of(field: Field) -> Alphabet:
    options = tuple(value for value, _ in field.options)
    if field.control == "number":
        return _numbers(field.is_count)
    return _sets(options) if field.control == "set" else _choices(options)


@lru_cache(maxsize=2)
def _numbers(is_count: bool) -> Alphabet:
    def meaning(text: str) -> str | None:
        text = text if is_count else _LOST_MARK.sub(MARK, text)
        return text if (_COUNT if is_count else _NUMBER).fullmatch(text) else None

    return Alphabet("0123456789" if is_count else "0123456789.-/", " ", meaning)


def _spelt(label: str) -> str:
    return re.sub(r"[./-]", "", plain(label))


def _symbols(words: Sequence[str]) -> str:
    return "".join(sorted(set("".join(words))))


@lru_cache(maxsize=256)
def _choices(options: tuple[str, ...]) -> Alphabet:
    words = _YES_AND_NO if options == ("yes", "no") else {_spelt(option): option for option in options}
    return Alphabet(_symbols(list(words)), _SEPARATORS, words.get)


@lru_cache(maxsize=256)
def _sets(labels: tuple[str, ...]) -> Alphabet:
    """Labels that differ only in case or accents cannot be told apart, and so are never read."""
    spellings = [_spelt(label) for label in labels]
    words = {word: label for word, label in zip(spellings, labels) if word and spellings.count(word) == 1}

    def partings(text: str, used: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
        if not text:
            return [used]
        firsts = (word for word in words if text.startswith(word) and words[word] not in used)
        return [each for word in firsts for each in partings(text[len(word) :], (*used, words[word]))][:2]

    def meaning(text: str) -> str | None:
        found = partings(text) if text else []
        return ", ".join(in_order(found[0])) if len(found) == 1 else None

    def is_in_order(text: str) -> bool:
        return meaning(text) == ", ".join(partings(text)[0])

    return Alphabet(_symbols(list(words)), _SEPARATORS + "-", meaning, is_in_order)
