"""DIANA (Kaufman and Rousseeuw, 1990): split the widest cluster by growing a splinter group."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from grader.algorithms.geometry import Matrix
from grader.core.numbers import EXACT, ZERO, Arithmetic, Group, ceiling, least, total


@dataclass(frozen=True)
class Round:
    """Each remaining object's mean distance to the rest, less its mean distance to the splinter group."""

    scores: dict[str, Decimal]
    moved: str | None
    tie: bool


def diameter(matrix: Matrix, cluster: Group) -> Decimal:
    return max(max(map(matrix[label].__getitem__, cluster)) for label in cluster)


def splinter(
    matrix: Matrix,
    cluster: Group,
    choose: Callable[[Sequence[str]], str] = lambda tied: tied[0],
    arithmetic: Arithmetic = EXACT,
    forced: Sequence[str] = (),
) -> list[Round]:
    """The rounds of one split. The object with the highest score leaves, until no score is positive.

    The `forced` objects leave first, whatever their scores.
    """
    rest = [label for label in matrix if label in cluster]
    cut = arithmetic.inputs
    to_rest = {a: total([cut(matrix[a][b]) for b in rest]) for a in rest}
    to_splinter = dict.fromkeys(rest, ZERO)
    rounds: list[Round] = []
    while len(rest) > 1:
        inside = {a: arithmetic.terms(to_rest[a] / (len(rest) - 1)) for a in rest}
        outside = {a: arithmetic.terms(to_splinter[a] / max(len(rounds), 1)) for a in rest}
        scores = {a: inside[a] - outside[a] for a in rest}
        best = [rest[index] for index in least([-score for score in scores.values()])]
        if len(rounds) < len(forced):
            best = [forced[len(rounds)]]
        elif rounds and inside[best[0]] <= ceiling(outside[best[0]]):
            return [*rounds, Round(scores, None, tie=False)]
        tie = len(best) > 1 and len(cluster) > 2
        moved = choose(best) if tie else best[0]
        rounds.append(Round(scores, moved, tie))
        rest.remove(moved)
        for a in rest:
            to_rest[a] -= cut(matrix[a][moved])
            to_splinter[a] += cut(matrix[a][moved])
    return rounds


def parts(cluster: Group, rounds: Sequence[Round]) -> tuple[Group, Group]:
    left = frozenset(each.moved for each in rounds if each.moved is not None)
    return left, cluster - left
