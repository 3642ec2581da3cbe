"""Finding, among thousands of random sets at once, those whose first split DIANA makes unlike its shortcut."""

import numpy as np

from grader.algorithms.geometry import Metric
from grader.exercises.lloyd_search import Floats, Ints


def unlike_the_shortcut(points: Floats, metric: Metric, strays: int) -> Ints:
    """The draws whose first split is even, with so many objects away from the nearer end of the largest distance."""
    offsets = points[:, :, None] - points[:, None]
    gaps = np.sqrt((offsets * offsets).sum(axis=0)) if metric == "euclidean" else np.abs(offsets).sum(axis=0)
    size, draws = len(gaps), np.arange(points.shape[2])
    sums = gaps.sum(axis=1)
    left = np.zeros(sums.shape, bool)
    to_splinter = np.zeros_like(sums)
    is_even = np.ones(len(draws), bool)
    for moved in range(size // 2 + 1):
        scores = np.where(left, -np.inf, (sums - to_splinter) / (size - moved - 1) - to_splinter / max(moved, 1))
        is_even &= (scores.max(axis=0) > 0) == (moved < size // 2)
        if moved < size // 2:
            best = scores.argmax(axis=0)
            left[best, draws] = True
            to_splinter += gaps[:, best, draws]
    one, other = np.divmod(gaps.reshape(size * size, -1).argmax(axis=0), size)
    differ = ((gaps[:, one, draws] <= gaps[:, other, draws]) != left).sum(axis=0)
    return np.flatnonzero(is_even & (np.minimum(differ, size - differ) >= strays))
