"""The step model.

A kind solves its problem by handing each `Step` to a `Work`, which hands back the value to go on with. That one
routine gives the key, follows a student's own answers, and runs under a misconception, depending on the `Work`.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import Any, Generic, TypeVar, cast

from grader.answers.base import AnswerType, Shape, T, Verdict
from grader.answers.tables import Rows
from grader.core.blocks import Block
from grader.core.errors import Unreadable
from grader.core.messages import Message
from grader.core.numbers import EXACT, Arithmetic, hand_arithmetics
from grader.core.paths import Path, nest

R = TypeVar("R")


@dataclass(frozen=True)
class Part:
    """One key of the answer. Its weight is shared equally among its steps in the key."""

    title: Message
    shape: Shape
    weight: int = 1


@dataclass(frozen=True)
class Misconception:
    """A wrong rule: the values that it gives to fields of the kind's `Rules`. Several may share an id."""

    id: str
    explanation: Message
    changes: Mapping[str, object]
    shows_in: tuple[str, ...] = ("",)  # how the names of the steps that it can spoil begin; this only saves time


@dataclass(eq=False)
class Step(Generic[T]):
    path: Path
    title: Message
    type: AnswerType[T]
    value: T  # exact, from the history so far; the first candidate if there is a tie
    given: T | Unreadable | None = None
    needs: Sequence["Step[Any]"] = ()  # the steps whose answers this one is worked out from
    working: Callable[[], Sequence[Block]] = tuple
    replay: Callable[[Arithmetic], T] | None = None  # the value under hand arithmetic
    also: Sequence[Callable[[Arithmetic], T]] = ()  # other values that follow from the history just as well
    judge: Callable[["Step[T]", T], Verdict[T]] | None = None  # in place of `compare`
    row: Hashable = None  # which of the student's rows this is, where that is not the path
    fault: Message | None = None  # one error that the value does not show, such as a wrong order
    mistake: Misconception | None = None  # why the step is missing, where that is plain
    tie: bool = False
    verdict: Verdict[T] | None = field(default=None, init=False)
    _arithmetics: Sequence[Arithmetic] = field(default=(), init=False)
    _replays: list[T] | None = field(default=None, init=False)

    @property
    def id(self) -> str:
        return ".".join(str(part + 1) if isinstance(part, int) else part for part in self.path)

    @property
    def source(self) -> Hashable:
        """What stays the same when another walk reads the same piece of the student's answer."""
        return self.path if self.row is None else (self.path[0], "row", self.row)

    @property
    def right(self) -> bool:
        return self.verdict is not None and not self.verdict.errors

    def replays(self) -> list[T]:
        if self._replays is None:
            self._replays = self._replayed(self.replay) if self.replay else []
        return self._replays

    def compare(self, given: T) -> Verdict[T]:
        verdict = self.type.compare(given, self.value, self.replays)
        if not verdict.errors:
            return verdict
        others = [self.type.compare(given, other(EXACT), partial(self._replayed, other)) for other in self.also]
        return min([verdict, *others], key=lambda option: option.errors)

    def _replayed(self, solve: Callable[[Arithmetic], T]) -> list[T]:
        return [solve(way) for way in self._arithmetics]


@dataclass(frozen=True)
class Answer:
    """What a student wrote under each marked key. Every walk of it shares what has been parsed so far."""

    raw: Mapping[str, object] = field(default_factory=dict)
    parsed: dict[str, Any] = field(default_factory=dict)


class Work:
    """One walk through a problem.

    Without an answer it is the key. With one, it takes the student's side of every tie; if `following`, it also goes
    on from their wrong answers. `script` settles the ties that the answer leaves open.
    """

    def __init__(
        self,
        parts: Mapping[str, Part],
        decimals: int,
        answer: Answer | None = None,
        *,
        following: bool = False,
        misconception: Misconception | None = None,
        script: Sequence[int] = (),
    ) -> None:
        self.parts, self.following, self.misconception = parts, following, misconception
        self.steps: list[Step[Any]] = []
        self.forks: list[int] = []  # the number of options at each open tie
        self._answer, self._script, self._arithmetics = answer or Answer(), script, hand_arithmetics(decimals)

    def under(self, rules: R) -> R:
        """The right rules, as this walk's misconception has them."""
        return replace(cast(Any, rules), **self.misconception.changes) if self.misconception else rules

    def choose(self, options: Sequence[R]) -> R:
        if len(options) == 1:
            return options[0]
        fork = len(self.forks)
        self.forks.append(len(options))
        return options[self._script[fork] % len(options) if fork < len(self._script) else 0]

    def given(self, key: str) -> Any:
        """The student's value for a key: None if blank, or an `Unreadable`."""
        if key not in self._answer.parsed:
            self._answer.parsed[key] = cast(AnswerType[Any], self.parts[key].shape).read(self._answer.raw.get(key))
        return self._answer.parsed[key]

    def rows(self, key: str, read: Callable[[list[object]], list[R]]) -> list[R]:
        """The student's rows for a key, as `read` makes them from the raw ones."""
        if key not in self._answer.parsed:
            self._answer.parsed[key] = read(cast(Rows, self.parts[key].shape).split(self._answer.raw.get(key)))
        rows: list[R] = self._answer.parsed[key]
        return rows

    def step(self, key: str, value: T, **details: Any) -> Step[T]:
        """The step that answers a whole key. `details` are fields of `Step`."""
        part = self.parts[key]
        details.setdefault("given", self.given(key))
        return Step((key,), part.title, cast(AnswerType[T], part.shape), value, **details)

    def take(self, step: Step[T]) -> T:
        """Record and judge a step, and return the value to go on with."""
        self.steps.append(step)
        step._arithmetics = self._arithmetics
        if step.given is None or isinstance(step.given, Unreadable):
            return step.value
        verdict = step.verdict = step.judge(step, step.given) if step.judge else step.compare(step.given)
        return verdict.carry if not verdict.errors or (self.following and not verdict.hollow) else step.value

    def solution(self, keys: Sequence[str]) -> dict[str, Any]:
        """The walk's own values as a JSON answer."""
        return nest((step.path, step.type.dump(step.value)) for step in self.steps if step.path[0] in keys)


def shares(parts: Mapping[str, Part], steps: Sequence[Step[Any]]) -> dict[Path, Decimal]:
    """Each marked step's share of the exercise."""
    paths = [step.path for step in steps if step.path[0] in parts]
    counts, whole = Counter(path[0] for path in paths), sum(part.weight for part in parts.values())
    return {path: Decimal(parts[str(path[0])].weight) / (whole * counts[path[0]]) for path in paths}
