"""The best pairing of two lists, so that the order in which clusters are written never matters."""

from collections.abc import Sequence
from math import inf


def best_pairing(score: Sequence[Sequence[int]]) -> list[int]:
    """For each row of a square table, its column in the pairing with the highest total (the Hungarian method)."""
    size = len(score)
    if all(row[index] == max(row) for index, row in enumerate(score)):
        return list(range(size))
    # Column `size` is a virtual one that holds the row being placed.
    row_price, column_price = [0.0] * size, [0.0] * (size + 1)
    owner = [-1] * (size + 1)
    for new_row in range(size):
        owner[size], column = new_row, size
        slack, came_from, free, visited = [inf] * size, [size] * size, list(range(size)), [size]
        while (row := owner[column]) >= 0:
            for other in free:
                cost = -score[row][other] - row_price[row] - column_price[other]
                if cost < slack[other]:
                    slack[other], came_from[other] = cost, column
            column = min(free, key=lambda other: (slack[other], owner[other] >= 0))
            step = slack[column]
            for other in visited:
                row_price[owner[other]] += step
                column_price[other] -= step
            for other in free:
                slack[other] -= step
            free.remove(column)
            visited.append(column)
        while column != size:
            owner[column] = owner[came_from[column]]
            column = came_from[column]
    return sorted(range(size), key=owner.__getitem__)
