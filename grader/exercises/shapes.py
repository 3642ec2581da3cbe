"""Two-group data sets in the shapes that methods differ on, within about 0..12. Neighbours lie under 1.2 apart."""

import math
from collections.abc import Callable
from random import Random

Cloud = list[tuple[float, float]]


def _disc(x: float, y: float, count: int, spacing: float = 0.8) -> Cloud:
    """Evenly spread points, on a sunflower spiral."""
    turns = ((0.56 * spacing * math.sqrt(n + 0.5), 2.39996 * n) for n in range(count))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for radius, angle in turns]


def _arc(x: float, y: float, radius: float, count: int, start: float = 0, turn: float = 2 * math.pi) -> Cloud:
    angles = (start + turn * (n + 0.5) / count for n in range(count))
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def _bar(x: float, y: float, count: int) -> Cloud:
    return [(x + 0.55 * n, y + 0.3 * (n % 2)) for n in range(count)]


SHAPES: dict[str, Callable[[], tuple[Cloud, Cloud]]] = {
    "apart": lambda: (_disc(3, 4, 18), _disc(9, 8, 18)),
    "touching": lambda: (_disc(3.9, 6, 20), _disc(8.1, 6, 20)),
    "rings": lambda: (_arc(6, 6, 4.4, 34), _disc(6, 6, 10)),
    "moons": lambda: (_arc(4.3, 5.4, 3.4, 16, turn=math.pi), _arc(7.7, 6.6, 3.4, 16, math.pi, math.pi)),
    "elongated": lambda: (_bar(0.8, 4.8, 17), _bar(2.4, 7, 17)),
    "unequal": lambda: (_disc(4.6, 6, 44, 0.92), _disc(10.3, 6, 5, 0.6)),
    "uneven": lambda: (_disc(2, 6, 16, 0.55), _disc(8.6, 6, 9, 1.9)),
    "halo": lambda: (_arc(6, 6, 4.6, 13), _disc(6, 6, 20, 0.7)),
}


def draw_shape(name: str, rng: Random, *, turned: bool = False) -> tuple[Cloud, Cloud]:
    """The shape with a little noise, to one decimal, and if asked turned about its middle."""
    angle = rng.uniform(0, 2 * math.pi) if turned else 0
    cos, sin = math.cos(angle), math.sin(angle)

    def place(x: float, y: float) -> tuple[float, float]:
        x, y = x - 6 + rng.uniform(-0.1, 0.1), y - 6 + rng.uniform(-0.1, 0.1)
        return round(6 + x * cos - y * sin, 1), round(6 + x * sin + y * cos, 1)

    one, other = SHAPES[name]()
    return [place(*point) for point in one], [place(*point) for point in other]
