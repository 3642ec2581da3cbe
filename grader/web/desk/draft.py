"""An assignment's file, edited in place so that its comments stay."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from grader.core import files, limits
from grader.core.errors import GraderError, SpokenError
from grader.core.messages import Joined, Message, Voice, say
from grader.course.assignment.exercises import Exercise
from grader.course.assignment.plan import Options
from grader.course.assignment.stories import STORIES
from grader.exercises.problem import Problem
from grader.exercises.registry import OWN_KINDS, find_kind
from grader.tabular.reading import Choices
from grader.web.desk.controls import Control, controls_of

_EXERCISE = re.compile(r"(?m)(?:(?<=\n\n)(?:#.*\n)+)?^[ \t]*\[\[ *exercise *\]\]")
_FROM_THE_FILE = ("kind", "points", "labels", "distances", "similarities", "table_decimals", "rows")
_EXAMPLES: dict[str, dict[str, Any]] = {"choice": {"options": ["A", "B"], "answer": "A"}, "number": {"answer": "1"}}


@cache
def header_controls() -> list[Control]:
    return controls_of(Options, leaving=["wording"])


@cache
def exercise_controls(name: str, *, has_a_file: bool) -> list[Control]:
    kind = find_kind(name)
    own = controls_of(Exercise, leaving=["kind", "package", "settings", "variables", "problem", "sample"])
    own = [each for each in own if each.key != "drawing" or kind.problem.axes is not Problem.axes]
    if has_a_file:
        reading = [Control("problem", "file"), Control("sample", "number"), *controls_of(Choices)]
        return [*own, *reading, *controls_of(kind.problem, leaving=_FROM_THE_FILE)]
    data = [Control("story", "pick", tuple(STORIES)), Control("variables", "lines"), Control("problem", "file")]
    return [*own, *controls_of(kind.settings), *(data if "variables" in kind.problem.model_fields else [])]


@dataclass(frozen=True)
class Card:
    """The header, or one exercise."""

    index: int | None
    kind: str | None  # None also where the file names none that is known
    values: dict[str, Any]
    controls: list[Control]

    @property
    def id(self) -> str:
        return str(self.values.get("id", f"q{(self.index or 0) + 1}"))


@dataclass(frozen=True)
class Mistake:
    index: int | None
    key: str | None
    message: Message


class Draft:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, files.decode(files.read_bytes(path, limits.ANSWER_BYTES))
        self._document: Any = None
        with suppress(TOMLKitError, RecursionError):
            self._document = tomlkit.parse(self.text.replace("\r\n", "\n"))

    @property
    def version(self) -> str:
        return files.digest(self.text)[:12]

    @property
    def has_forms(self) -> bool:
        """If not, it can be mended only as text."""
        return self._document is not None and isinstance(
            self._document.get("exercise", tomlkit.aot()), tomlkit.items.AoT
        )

    @property
    def _tables(self) -> Any:
        return self._document.get("exercise", [])

    def cards(self) -> list[Card]:
        if not self.has_forms:
            return []
        header = Card(None, None, _lowered(self._document.unwrap()), header_controls())
        return [header, *(_card(index, _lowered(table.unwrap())) for index, table in enumerate(self._tables))]

    def card(self, index: int | None) -> Card:
        return self.cards()[0 if index is None else index + 1]

    def set(self, index: int | None, key: str, typed: str) -> None:
        control = next(each for each in self.card(index).controls if each.key == key)
        if index is None:
            _put(self._document, key, control.value(typed))
            return
        head, *blocks = self._blocks()
        blocks[index] = _with(blocks[index], key, control.value(typed))
        self._join([head, *blocks])

    def add(self, kind: str, voice: Voice) -> None:
        taken = {card.id for card in self.cards()[1:]}
        keys = {"id": next(f"q{n}" for n in count(1) if f"q{n}" not in taken), "kind": find_kind(kind).name}
        keys |= {"text": voice.say("desk.your_question"), **_EXAMPLES.get(kind, {})} if kind in OWN_KINDS else {}
        self._join([*self._blocks(), f"[[exercise]]\n{tomlkit.dumps(keys)}"])

    def move(self, index: int, to: int | None) -> None:
        """To None is away. Ids that were implied by the order are written down first, so that none changes."""
        head, *blocks = self._blocks()
        pairs = zip(blocks, self.cards()[1:])
        blocks = [block if "id" in card.values else _with(block, "id", card.id) for block, card in pairs]
        block = blocks.pop(index)
        if to is not None:
            blocks.insert(max(to, 0), block)
        self._join([head, *blocks])

    def _blocks(self) -> list[str]:
        """The header's text, and each exercise's with the comments just above it."""
        text = "\n" + self._document.as_string()
        cuts = [1, *(match.start() for match in _EXERCISE.finditer(text)), len(text)]
        if len(cuts) - 2 != len(self._tables):  # a text holds what looks like an exercise
            raise GraderError(say("desk.only_as_text"))
        return [text[start:end] for start, end in pairwise(cuts)]

    def _join(self, blocks: list[str]) -> None:
        self._document = tomlkit.parse("\n\n".join(block.strip("\n") for block in blocks) + "\n")

    def save(self, text: str | None = None) -> None:
        text = self._document.as_string() if text is None else text
        if len(text.encode("utf-8", "replace")) > limits.ANSWER_BYTES:
            raise GraderError(files.too_large(limits.ANSWER_BYTES).message)
        files.write(self.path, text, durable=True)
        self.text = text

    def placed(self, error: SpokenError) -> list[Mistake]:
        """Each cause at its own exercise and control, as far as it names them."""
        return list(self._placed(error.message, None, self.cards()))

    def _placed(self, message: Message, index: int | None, cards: list[Card]) -> Iterator[Mistake]:
        values = dict(message.values)
        place, what = values.get("place"), values.get("what")
        card = next((each for each in cards if each.index == index), None)
        keys = [control.key for control in card.controls] if card else []
        if message.key == "input.plain" and isinstance(what, Joined):
            yield from (
                each for item in what.items if isinstance(item, Message) for each in self._placed(item, index, cards)
            )
        elif message.key != "input.at" or not isinstance(what, Message):
            yield Mistake(index, None, message)
        elif isinstance(place, Message) and place.key == "course.exercise_n":
            n = dict(place.values)["n"]
            yield from self._placed(
                what, n - 1 if isinstance(n, int) else next(c.index for c in cards[1:] if c.id == n), cards
            )
        elif place == self.path:
            yield from self._placed(what, index, cards)
        elif isinstance(place, Path):
            named = (key for key in keys if card and self.path.parent / str(card.values.get(key)) == place)
            yield Mistake(index, next(named, None), say("input.at", place=place.name, what=what))
        else:
            key = str(place).partition(".")[0]
            yield Mistake(index, key, what) if key in keys else Mistake(index, None, message)


def _put(table: Any, key: str, value: Any) -> None:
    spelt = next((each for each in table if each.strip().lower() == key), key)
    if value is None:
        table.pop(spelt, None)
    else:
        table[spelt] = value


def _with(block: str, key: str, value: Any) -> str:
    document: Any = tomlkit.parse(block.strip("\n") + "\n")
    _put(document["exercise"][0], key, value)
    return str(document.as_string())


def _lowered(values: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in values.items()}


def _card(index: int, values: dict[str, Any]) -> Card:
    """A key that no control has, such as a misspelt one, gets a plain one so that it can be emptied."""
    kind, controls = None, list[Control]()
    with suppress(SpokenError):
        kind = find_kind(values.get("kind")).name
        controls = exercise_controls(kind, has_a_file="problem" in values)
    known = {control.key for control in controls} | ({"kind"} if kind else set())
    return Card(index, kind, values, [*controls, *(Control(key, "value") for key in values if key not in known)])
