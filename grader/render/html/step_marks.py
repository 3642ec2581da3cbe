"""The marks that a key prints for each step: round, and adding up to the exercise's."""

from collections.abc import Sequence
from decimal import Decimal

_UNITS = tuple(map(Decimal, ("0.25", "0.1", "0.05", "0.01", "0.001")))
_CLOSE_ENOUGH = Decimal("0.1")  # of a step's own marks
_FINEST_ROUND = Decimal("0.05")


def round_marks(shares: Sequence[Decimal], marks: Decimal) -> list[Decimal]:
    """In the largest unit that keeps every step near its share, and leaves none with nothing."""
    exact = [share * marks for share in shares]
    for unit in _UNITS:
        found = _apportioned(exact, marks, unit)
        is_near = all(abs(one - other) <= _CLOSE_ENOUGH * other for one, other in zip(found, exact))
        if all(found) and (is_near or unit <= _FINEST_ROUND):
            break
    return found


def _apportioned(exact: Sequence[Decimal], marks: Decimal, unit: Decimal) -> list[Decimal]:
    """Each step has its whole units, and what is left goes to those that lack the most."""
    found = [round(each / unit, 9) // 1 * unit for each in exact]
    neediest = sorted(range(len(exact)), key=lambda n: (bool(found[n]), round(found[n] - exact[n], 9)))
    for n in neediest:
        found[n] += min(unit, marks - sum(found))
    return found
