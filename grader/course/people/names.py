"""Whether two spellings of a name are one person's."""

from difflib import SequenceMatcher

from grader.tabular.tables import words

_ALIKE = 0.75  # one slip in a word of four letters


def plain(name: str) -> tuple[str, ...]:
    """The name without case, accents or order."""
    return tuple(sorted(words(name)))


def could_be_one_person(name: str, other: str) -> bool:
    """Names are written in many ways, so only two with no word in common are surely different people's."""
    one, two = set(words(name)), set(words(other))
    return not one or not two or bool(one & two) or is_respelling(name, other)


def is_respelling(name: str, other: str) -> bool:
    """Whether each word of the shorter name is in the longer, give or take a slip or an initial."""
    if "".join(words(name)) == "".join(words(other)):
        return True
    shorter, longer = sorted((words(name), words(other)), key=len)
    for word in sorted(shorter, key=lambda word: word not in longer):
        twin = word if word in longer else next((each for each in longer if _alike(word, each)), None)
        if twin is None:
            return False
        longer.remove(twin)
    return True


def _alike(word: str, other: str) -> bool:
    if not (word + other).isalpha():  # Student 11 is not Student 12
        return False
    if {word.removesuffix("o") + "a", other.removesuffix("o") + "a"} & {word, other}:  # Mario is not María
        return False
    is_initial = min(len(word), len(other)) == 1 and word[0] == other[0]
    return is_initial or SequenceMatcher(None, word, other).ratio() >= _ALIKE


def is_other_layout(name: str, other: str) -> bool:
    """One platform writes "García, Ana" and another "Ana García"."""
    same_words = sorted(name.replace(",", " ").split()) == sorted(other.replace(",", " ").split())
    return same_words and name.count(",") != other.count(",")
