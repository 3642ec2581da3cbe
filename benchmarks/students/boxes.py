"""An answer as a flat table of boxes, so that answers can be compared without the marker."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.students.base import Json

Path = tuple[str | int, ...]
Labels = frozenset[str]
Value = float | str | Labels | frozenset[Labels]
Boxes = dict[Path, Value]
MIXED_ROUNDING = 0.25  # of the range, for those who round some terms and not others
FLOAT_NOISE = 1e-9


def _is_group(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _walk(path: Path, value: object) -> Iterator[tuple[Path, Value]]:
    if isinstance(value, int | float | str):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _walk((*path, key), item)
    elif isinstance(value, list) and _is_group(value):
        yield path, frozenset(value)
    elif isinstance(value, list) and all(map(_is_group, value)):
        yield path, frozenset(frozenset(group) for group in value if group)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk((*path, index), item)


def boxes_of(answer: Json) -> Boxes:
    """A list of labels, or of clusters, is one box whose order does not count."""
    return dict(_walk((), answer))


@dataclass(frozen=True)
class HonestRange:
    """What honest students write in each box, give or take `slack`."""

    answers: Sequence[Boxes]
    slack: float

    def allows(self, path: Path, value: Value) -> bool:
        seen = [answer[path] for answer in self.answers if path in answer]
        numbers = [each for each in seen if isinstance(each, int | float)]
        if numbers and isinstance(value, int | float):
            margin = self.slack + (max(numbers) - min(numbers)) * MIXED_ROUNDING + FLOAT_NOISE
            return min(numbers) - margin <= value <= max(numbers) + margin
        return value in seen

    def covers(self, answer: Json) -> bool:
        boxes = boxes_of(answer)
        has_honest_shape = any(boxes.keys() == honest.keys() for honest in self.answers)
        return has_honest_shape and all(self.allows(path, value) for path, value in boxes.items())
