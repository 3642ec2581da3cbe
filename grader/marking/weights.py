"""What each step of an exercise is worth: round marks, the same for the key, the feedback and the marker."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import TypeVar

from grader.core.numbers import rounded

K = TypeVar("K")
_UNITS = tuple(map(Decimal, ("0.25", "0.1", "0.05", "0.01", "0.001")))
_STEP_MOVES, _ALL_MOVE = Decimal("0.3"), Decimal("0.1")  # at most: of the step's marks, and of the exercise's
_MOST_SIZES = 10
_PLACES = 9


def step_marks(shares: Mapping[K, Decimal], marks: Decimal) -> dict[K, Decimal]:
    """They add up, equal steps stay equal, and none overtakes another. Failing that, they are exact."""
    exact = {step: share * marks for step, share in shares.items()}
    sizes = Counter(rounded(each, _PLACES) for each in exact.values())
    found = _round_sizes(tuple(sorted(sizes.items())), marks)
    return {step: found[rounded(each, _PLACES)] for step, each in exact.items()} if found else exact


@lru_cache(maxsize=1024)
def _round_sizes(sizes: tuple[tuple[Decimal, int], ...], marks: Decimal) -> dict[Decimal, Decimal] | None:
    """The nearest in the largest unit that has any. `sizes` has exact marks, rising, and how many steps have them."""

    def moved(choice: tuple[Decimal, ...]) -> Decimal:
        return sum((count * abs(new - old) for new, (old, count) in zip(choice, sizes)), Decimal(0))

    def is_sound(choice: tuple[Decimal, ...]) -> bool:
        adds_up = sum(new * count for new, (_, count) in zip(choice, sizes)) == marks
        return adds_up and list(choice) == sorted(choice)

    for unit in _UNITS if len(sizes) <= _MOST_SIZES else ():
        choices = product(*(_near(size, unit) for size, _ in sizes))
        best = min(filter(is_sound, choices), key=moved, default=None)
        if best and moved(best) <= _ALL_MOVE * marks:
            return {old: new for new, (old, _) in zip(best, sizes)}
    return None


def _near(size: Decimal, unit: Decimal) -> list[Decimal]:
    nearest = rounded(size / unit, 0) * unit
    return [each for each in (nearest, nearest - unit, nearest + unit) if abs(each - size) <= _STEP_MOVES * size]
