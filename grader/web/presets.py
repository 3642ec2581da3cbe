"""The simulator's ready scenes: the unit's examples, and one for each pitfall."""

from functools import cache
from random import Random
from typing import Any

from grader.exercises.shapes import draw_shape

# Points whose distances are the unit's matrix of seven objects.
_SEVEN = [(0.8, 1.8), (1.1, 1.6), (0.8, 1.3), (1.0, 0.9), (1.4, 0.6), (1.5, 0.1), (1.1, 0.1)]
_SQUARE = [0, 12, 0, 12]


@cache
def presets() -> dict[str, dict[str, Any]]:
    rng = Random(1)

    def blobs(*middles: tuple[float, float], count: int = 14) -> list[tuple[float, float]]:
        return [(round(rng.gauss(x, 0.7), 1), round(rng.gauss(y, 0.7), 1)) for x, y in middles for _ in range(count)]

    def shape(name: str, method: str, **settings: Any) -> dict[str, Any]:
        one, other = draw_shape(name, rng)
        return {"method": method, "points": one + other, "view": _SQUARE, **settings}

    def on_a_line(values: list[int], centroids: list[int]) -> dict[str, Any]:
        placed = {"points": [(x, 0) for x in values], "centroids": [(x, 0) for x in centroids], "k": len(centroids)}
        return {"method": "kmeans", "view": [0, 14, -7, 7], "start": "placed", **placed}

    three = {"method": "kmeans", "points": blobs((2.5, 3), (9.5, 3.5), (6.5, 9.5)), "view": _SQUARE, "k": 3}
    people = [(round(rng.gauss(age, 2.5)), 500 * rng.randint(40, 160)) for age in (28, 56) for _ in range(20)]
    return {
        "blobs": three | {"start": "partition"},
        "unit_kmeans": on_a_line([1, 2, 3, 10, 11, 12], [1, 2]),
        "unit_centroid": on_a_line([4, 6, 8], [4]),
        "unit_matrix": {"method": "hierarchical", "points": _SEVEN, "view": [0, 2, 0, 2], "prefix": "D", "cut": 0.48},
        "bad_start": three | {"start": "placed", "centroids": [(1.5, 4), (3.5, 2), (8, 6.5)]},
        "elongated": shape("elongated", "kmeans", k=2, start="placed", centroids=[(5.2, 5), (6.8, 7.1)]),
        "unequal": shape("unequal", "kmeans", k=2, start="placed", centroids=[(4.6, 6), (10.3, 6)]),
        "unscaled": {
            "method": "kmeans",
            "points": people,
            "view": [10, 70, 0, 100_000],
            "k": 2,
            "start": "placed",
            "centroids": [(28, 45_000), (56, 55_000)],
        },
        "rings": shape("rings", "dbscan", eps=1.2),
        "moons": shape("moons", "dbscan", eps=1.2),
        "uneven": shape("uneven", "dbscan", eps=1),
    }
