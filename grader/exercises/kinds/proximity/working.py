"""How each value is worked out: for the key, with its result, and for a hint, without."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from grader.algorithms import geometry
from grader.algorithms.proximity import Agreement, dot
from grader.core.blocks import Block, Table, Text
from grader.core.messages import Joined, say
from grader.core.numbers import ZERO, Group, Point
from grader.exercises import hints
from grader.exercises.givens import triangle
from grader.exercises.hints import spelt
from grader.exercises.kinds.proximity.givens import ProximityGivens
from grader.exercises.steps import Hint

Values = Mapping[str, Decimal]  # by label
Entries = Mapping[Group, Decimal]  # by pair
_SUM_WIDTH = 24  # ems


def _symbol(problem: ProximityGivens) -> str:
    return "d" if problem.quantity == "distance" else "s"


def _entry_name(problem: ProximityGivens, label: str, other: str) -> str:
    return f"{_symbol(problem)}({label}, {other})"


def _factor(value: Decimal) -> object:
    return spelt("(", value, ")") if value < 0 else value


def _products(p: Point, q: Point) -> Joined:
    return Joined(" + ", [spelt(_factor(a), " × ", _factor(b)) for a, b in zip(p, q)])


def _squares(p: Point) -> Joined:
    return Joined(" + ", [spelt(_factor(value), "²") for value in p])


def lengths_working(problem: ProximityGivens, lengths: Values) -> list[Block]:
    rows = [[label, _squares(p), dot(p, p), lengths[label]] for label, p in problem.points.items()]
    head = ["", say("proximity.squares"), say("proximity.sum"), say("proximity.length")]
    return [Text(say("proximity.how_lengths")), Table(head, rows, (2.5, _SUM_WIDTH, 4, 4.5))]


def lengths_hint(problem: ProximityGivens) -> Hint:
    formulas = [spelt(label, ": √(", _squares(p), ")") for label, p in problem.points.items()]
    return Hint(say("proximity.hint_lengths"), formulas)


def row_working(problem: ProximityGivens, label: str, row: Values, lengths: Values) -> list[Block]:
    heads, widths = _columns(problem)
    rows = [[f"{label}, {other}", *_terms(problem, label, other, lengths), value] for other, value in row.items()]
    table = Table([say("proximity.pair"), *heads, _symbol(problem)], rows, (4, *widths, 4.5))
    is_first = len(row) == 1
    return [Text(say(f"proximity.how_{problem.measure}")), table] if is_first else [table]


def _columns(problem: ProximityGivens) -> tuple[Sequence[object], Sequence[float]]:
    """The heading and the width of each column of `_terms`."""
    match problem.measure:
        case "euclidean":
            return [say("proximity.squared_differences"), say("proximity.sum")], [_SUM_WIDTH, 4]
        case "manhattan":
            return [say("proximity.absolute_differences")], [_SUM_WIDTH]
        case "cosine":
            return [say("proximity.products"), say("proximity.sum"), say("proximity.lengths")], [20, 4, 7]
    return [say("proximity.both"), say("proximity.one"), say("proximity.neither"), say("proximity.ratio")], [7] * 4


def _terms(problem: ProximityGivens, label: str, other: str, lengths: Values) -> list[object]:
    p, q = problem.points[label], problem.points[other]
    match problem.measure:
        case "euclidean":
            return [hints.squares(p, q), geometry.squared(p, q)]
        case "manhattan":
            return [hints.absolutes(p, q)]
        case "cosine":
            return [_products(p, q), dot(p, q), spelt(lengths[label], " × ", lengths[other])]
    counts = Agreement.between(p, q)
    left_out = counts.neither if problem.measure == "jaccard" else 0
    return [
        counts.both,
        counts.one,
        counts.neither,
        f"{counts.size - counts.one - left_out} / {counts.size - left_out}",
    ]


def row_hint(problem: ProximityGivens, label: str, others: Sequence[str], lengths: Values) -> Hint:
    formulas = [_formula(problem, label, other, lengths) for other in others]
    return Hint(say(f"proximity.hint_{problem.measure}"), formulas)


def _formula(problem: ProximityGivens, label: str, other: str, lengths: Values) -> object:
    p, q = problem.points[label], problem.points[other]
    name = _entry_name(problem, label, other)
    match problem.measure:
        case "euclidean" | "manhattan":
            return spelt(name, " = ", hints.distance(p, q, problem.measure))
        case "cosine":
            return spelt(name, " = (", _products(p, q), ") / (", lengths[label], " × ", lengths[other], ")")
    counts = Agreement.between(p, q)
    return say("proximity.hint_counts", a=label, b=other, both=counts.both, one=counts.one, neither=counts.neither)


def closest_working(problem: ProximityGivens, entries: Entries, closest: Sequence[Group]) -> list[Block]:
    """`closest` has all the pairs that tie."""
    labels = list(problem.points)
    cells = [[entries.get(frozenset((a, b)), ZERO) for b in labels] for a in labels]
    column, row = sorted(map(labels.index, closest[0]))
    matrix = triangle(labels, cells, widths=(2.2, 3.4), marked=[(row - 1, column + 1)])
    tie = [Text(say("hierarchy.tie"))] if len(closest) > 1 else []
    return [Text(say(f"proximity.how_closest_{problem.quantity}")), matrix, *tie]


def closest_hint(problem: ProximityGivens, entries: Entries) -> Hint:
    best = min if problem.quantity == "distance" else max
    by_row = [
        spelt(label, ": ", best(entries[frozenset((label, other))] for other in others))
        for label, others in problem.rows.values()
    ]
    return Hint(
        say(f"proximity.hint_closest_{problem.quantity}"), [say("hints.first_merge_numbers"), Joined(";  ", by_row)]
    )
