"""Sets of labels, and partitions into clusters."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from grader.algorithms.matching import best_pairing
from grader.answers.base import AnswerType, Replays, Verdict, is_blank
from grader.answers.fields import Field, Grid, PickQuestion, Question
from grader.answers.labels import NONE_WORDS, Labels, split_clusters
from grader.core.errors import Unreadable, excerpt
from grader.core.messages import Joined, Message, in_order, say
from grader.core.numbers import Group
from grader.core.paths import Path

Clusters = list[Group]
_NOISE = frozenset(["-1", "noise", "ruido"])
_LONGEST_TEXT = 40_000


def _options(labels: Labels) -> tuple[tuple[str, str], ...]:
    return tuple((name, name) for name in labels.names)


def _dump(labels: Labels, group: Group) -> list[str]:
    return [name for name in labels.names if name in group]


@dataclass(frozen=True)
class LabelSet(AnswerType[Group]):
    labels: Labels

    @property
    def hint(self) -> Message:
        return say("answers.hint_set")

    def parse(self, raw: Any) -> Group:
        return self.labels.group(raw)

    def compare(self, given: Group, expected: Group, replays: Replays[Group] = tuple) -> Verdict[Group]:
        if given == expected or given in replays():
            return Verdict(0, len(given), given)
        notes = [
            say(key, labels=in_order(labels))
            for key, labels in (("answers.lacks", expected - given), ("answers.surplus", given - expected))
            if labels
        ]
        detail = say("input.plain", what=Joined(" ", notes))
        return Verdict(len(given ^ expected), len(given & expected), given, detail)

    def dump(self, value: Group) -> object:
        return _dump(self.labels, value)

    def show(self, value: Group) -> object:
        return value or say("answers.none")

    def grid(self, path: Path) -> Grid:
        return Grid.of(Field(path, "set", _options(self.labels)))

    def questions(self, value: Group, replays: Replays[Group] = tuple) -> list[Question]:
        names = self.labels.names
        right = frozenset(index for index, name in enumerate(names) if name in value) or frozenset([len(names)])
        return [PickQuestion("", (*names, say("answers.none")), right, many=True)]


@dataclass(frozen=True)
class Partition(AnswerType[Clusters]):
    """Clusters in any order. In a replay, a label that is in several clusters may be put in any one of them."""

    labels: Labels
    boxes: int  # how many a form offers
    numbered: bool = False  # whether the problem itself numbers the clusters
    flat_is_one: bool = False  # whether ["A", "B"] is one cluster rather than two

    @property
    def hint(self) -> Message:
        return say("answers.hint_partition")

    def parse(self, raw: Any) -> Clusters | None:
        if isinstance(raw, list) and len(filled := [item for item in raw if not is_blank(item)]) == 1:
            several = isinstance(filled[0], str) and re.search(r"[|]|[}\]].*[{\[]", filled[0])
            raw = filled[0] if several else raw  # the whole answer in the first box
        if isinstance(raw, dict):
            raw = self._from_table(raw)
        elif isinstance(raw, str) and not self.labels.find(raw):
            raw = split_clusters(raw[:_LONGEST_TEXT])
        if not isinstance(raw, list) or (self.flat_is_one and all(map(self.labels.find, raw))):
            raw = [raw]
        if len(raw) > len(self.labels.names) + self.boxes:
            raise Unreadable(say("answers.too_many", found=excerpt(raw)))
        clusters = [self.labels.group(item) for item in raw]
        return None if self.numbered and not any(clusters) else clusters

    def _from_table(self, table: dict[str, Any]) -> list[Any]:
        """Either each cluster's members under its name, or each label's cluster."""
        names = [value for value in table.values() if not is_blank(value)]
        if not (all(map(self.labels.find, table)) and all(isinstance(name, str | Decimal | int) for name in names)):
            return list(table.values())
        if len(set(map(str, names))) == len(names) < len(self.labels.names):
            return list(table.values())
        homes = {label: str(name).strip().lower() for label, name in table.items() if not is_blank(name)}
        order = in_order(set(homes.values()) - NONE_WORDS - _NOISE)
        return [[label for label, home in homes.items() if home == name] for name in order]

    def compare(self, given: Clusters, expected: Clusters, replays: Replays[Clusters] = tuple) -> Verdict[Clusters]:
        filled = [cluster for cluster in given if cluster]
        if Counter(filled) == Counter(cluster for cluster in expected if cluster):
            return Verdict(0, sum(map(len, expected)), expected)
        allowed = [frozenset().union(*options) for options in zip(expected, *replays())]
        size = max(len(filled), len(allowed))
        empty: Group = frozenset()
        filled, allowed = (groups + [empty] * (size - len(groups)) for groups in (filled, allowed))
        carry = [filled[index] for index in best_pairing([[len(a & g) for g in filled] for a in allowed])]
        times = Counter(label for cluster in carry for label in cluster)
        everyone = empty.union(*allowed)
        wrong = empty.union(*(got - may for got, may in zip(carry, allowed)))
        wrong |= {label for label in everyone if times[label] != 1}
        detail = say("answers.misplaced", labels=in_order(wrong)) if wrong else None
        return Verdict(len(wrong), len(everyone - wrong), carry, detail)

    def dump(self, value: Clusters) -> object:
        return [_dump(self.labels, cluster) for cluster in value]

    def show(self, value: Clusters) -> object:
        return [cluster for cluster in value if cluster or self.numbered] or say("answers.none")

    def grid(self, path: Path) -> Grid:
        boxes = (Field((*path, n), "set", _options(self.labels), rivals=path) for n in range(self.boxes))
        grids = [(n + 1, Grid.of(box, say("answers.members"))) for n, box in enumerate(boxes)]
        return Grid.stack(say("answers.cluster"), grids)

    def questions(self, value: Clusters, replays: Replays[Clusters] = tuple) -> list[Question]:
        """Unnumbered clusters are named after their first member."""
        names = self.labels.names
        options: Sequence[object]
        if self.numbered:
            options = [say("answers.cluster_n", n=n + 1) for n in range(len(value))]
            home = {label: n for n, cluster in enumerate(value) for label in cluster}
        else:
            options = [*(say("answers.cluster_of", label=name) for name in names), say("answers.no_cluster")]
            home = {label: min(map(names.index, cluster)) for cluster in value for label in cluster}
        return [PickQuestion(name, tuple(options), frozenset([home.get(name, len(names))])) for name in names]
