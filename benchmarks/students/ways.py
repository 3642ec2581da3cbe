"""The ways in which a value can slip. Each function maps the name of a way to the value that it leaves."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

Group = list[str]
Partition = list[Group]
TENTH = Fraction(1, 10)


def transposed(value: Fraction) -> dict[str, Fraction]:
    text = f"{float(value):.2f}".rstrip("0").rstrip(".")
    places = [place for place, character in enumerate(text) if character.isdigit()]
    ways = {}
    for n, (left, right) in enumerate(pairwise(places), 1):
        digits = list(text)
        digits[left], digits[right] = digits[right], digits[left]
        if digits[left] != digits[right]:
            ways[f"digits {n} and {n + 1} transposed"] = Fraction("".join(digits))
    return ways


def of_signed(value: Fraction) -> dict[str, Fraction]:
    ways = {"one more": value + 1, "one less": value - 1, "sign": -value}
    if value.denominator > 1:
        ways |= {"a tenth more": value + TENTH, "a tenth less": value - TENTH}
    return ways | transposed(value)


def of_size(value: Fraction) -> dict[str, Fraction]:
    """For what nobody would write as negative, such as a distance or a sum of squares."""
    return {way: slipped for way, slipped in of_signed(value).items() if slipped >= 0}


def of_count(count: int) -> dict[str, int]:
    return {"one more": count + 1} | ({"one less": count - 1} if count > 1 else {})


def of_terms(terms: list[Fraction]) -> dict[str, list[Fraction]]:
    if len(terms) < 2:
        return {}
    return {f"term {n + 1} omitted": terms[:n] + terms[n + 1 :] for n in range(len(terms))}


def of_verdict(verdict: bool) -> dict[str, bool]:
    return {"misjudged": not verdict}


def without(group: Group, label: str) -> Group:
    return [other for other in group if other != label]


def of_group(group: Group, labels: Sequence[str]) -> dict[str, Group]:
    omitted = {f"{label} omitted": without(group, label) for label in group}
    added = {f"{label} added": [*group, label] for label in labels if label not in group}
    return omitted | added


def moves(clusters: Partition) -> dict[str, Partition]:
    ways = {}
    for home, cluster in enumerate(clusters):
        for label in cluster:
            for target in range(len(clusters)):
                moved = [without(each, label) for each in clusters]
                moved[target].append(label)
                if target != home:
                    ways[f"{label} moved to {target + 1}"] = moved
    return ways


def of_partition(clusters: Partition, labels: Sequence[str]) -> dict[str, Partition]:
    ways = moves(clusters)
    for n, cluster in enumerate(clusters):
        for way, slipped in of_group(cluster, labels).items():
            ways[f"{way} in {n + 1}"] = [*clusters[:n], slipped, *clusters[n + 1 :]]
    return ways


def of_datum(value: Fraction) -> dict[str, Fraction]:
    return {"one more": value + 1, "one less": value - 1, "another digit": value + (5 if value % 10 < 5 else -5)}
