"""The silhouette of each object and their mean; optionally, choosing between two clusterings by it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from grader.algorithms.geometry import Metric
from grader.algorithms.silhouette import Rules, widths
from grader.answers.base import Verdict
from grader.answers.choice import Choice
from grader.answers.numeric import MISSING, Number
from grader.answers.tables import PerLabel
from grader.core.blocks import Block, Line, Table, Text
from grader.core.messages import Message, say
from grader.core.models import invalid
from grader.core.numbers import EXACT, Arithmetic, Group, least, total
from grader.exercises.drawing import even_groups, grid_points, lettered, shuffled, span_for
from grader.exercises.givens import (
    DETAILED,
    DistanceProblem,
    GivenClusters,
    check_partition,
    clusters_table,
    rounded_matrix,
    shortened,
)
from grader.exercises.problem import Kind, Settings
from grader.exercises.steps import Misconception, Part, Step, Work

Clustering = Annotated[GivenClusters, Field(min_length=2)]
_CLEARLY_BETTER = Decimal("0.08")


def _judge_scores(step: Step[dict[str, Decimal]], given: dict[str, Decimal]) -> Verdict[dict[str, Decimal]]:
    """One wrong distance spoils the scores of both its objects, and is one slip."""
    verdict = step.compare(given)
    return (
        replace(verdict, errors=1)
        if verdict.errors == 2 <= verdict.right and len(given) == len(step.value)
        else verdict
    )


class Silhouette(DistanceProblem):
    clusters: Clustering
    alternative: Clustering | None = None

    def check(self) -> None:
        super().check()
        for key, clusters in (("clusters", self.clusters), ("alternative", self.alternative)):
            if clusters:
                check_partition(key, clusters, self.names.names)

    @property
    def clusterings(self) -> dict[str, list[Group]]:
        """Each clustering, by the prefix of its answer keys."""
        both = {"": self.clusters, "alternative_": self.alternative}
        return {prefix: [frozenset(cluster) for cluster in clusters] for prefix, clusters in both.items() if clusters}

    def make_parts(self) -> dict[str, Part]:
        number, parts = Number(self.precision, fractions=False), {}
        for n, prefix in enumerate(self.clusterings):
            which = say("silhouette.of_clustering", n=n + 1) if self.alternative else ""
            parts[f"{prefix}scores"] = Part(say("silhouette.scores", which=which), PerLabel(number, self.names), 3)
            parts[f"{prefix}mean"] = Part(say("silhouette.mean", which=which), number, 2)
        return parts | ({"better": Part(say("silhouette.better"), Choice(("1", "2")), 1)} if self.alternative else {})

    def statement(self) -> Sequence[Block]:
        first, *others = self.clusterings.values()
        if not others:
            return [Text(say("silhouette.task")), *self.given_blocks([clusters_table(first)], groups=first)]
        lines = [Line(say("silhouette.clustering", n=n + 1, clusters=each)) for n, each in enumerate([first, *others])]
        return [Text(say("silhouette.task_compare")), *self.given_blocks(lines)]

    def conventions(self) -> Sequence[Message]:
        return [*self.metric_rules(), say("silhouette.rule")]

    def misconceptions(self) -> Sequence[Misconception]:
        return [
            Misconception("self-in-mean", say("silhouette.self-in-mean"), {"counts_self": True}),
            Misconception("nearest-point", say("silhouette.nearest-point"), {"nearest_point": True}),
            Misconception("swapped-a-b", say("silhouette.swapped-a-b"), {"sign": -1}),
        ]

    def work(self, work: Work) -> None:
        found = [self._mean(work, prefix, clusters) for prefix, clusters in self.clusterings.items()]
        if self.alternative:
            best = [str(index + 1) for index in least([-mean for _, mean in found])]
            step = work.step(
                "better",
                best[0],
                needs=[step for step, _ in found],
                also=[lambda _: best[-1]],
                tie=len(best) > 1,
                working=lambda: [Text(say("silhouette.how_better"))],
            )
            work.take(step)

    def _mean(self, work: Work, prefix: str, clusters: list[Group]) -> tuple[Step[Decimal], Decimal]:
        rules = work.under(Rules())
        exact = widths(self.matrix, clusters, rules)

        def scores(way: Arithmetic) -> dict[str, Decimal]:
            found = exact if way is EXACT else widths(self.matrix, clusters, rules, way)
            return {label: width.score for label, width in found.items()}

        def working() -> list[Block]:
            rows = [[label, width.a, width.b, width.score] for label, width in exact.items()]
            matrix = [self.matrix_table()] if self.points and not prefix and len(rows) <= DETAILED else []
            return [Text(say("silhouette.how")), *matrix, Table(["", "a", "b", "s"], shortened(rows), (2.5, 4.5))]

        each = work.step(f"{prefix}scores", scores(EXACT), replay=scores, judge=_judge_scores, working=working)
        own = work.take(each)

        def mean(way: Arithmetic) -> Decimal:
            values = [new if own[label] == each.value[label] else own[label] for label, new in scores(way).items()]
            return total([way.terms(value) for value in values]) / len(values)

        given = each.given if isinstance(each.given, dict) and (each.right or work.following) else {}
        written = own | {label: score for label, score in given.items() if score is not MISSING}
        step = work.step(
            f"{prefix}mean",
            mean(EXACT),
            needs=[each],
            replay=mean,
            also=[lambda _: total(list(written.values())) / len(own)],
            working=lambda: [
                Text(say("silhouette.how_mean")),
                Line(say("silhouette.mean_is", sum=total(list(own.values())), count=len(own), mean=mean(EXACT))),
            ],
        )
        return step, work.take(step)


class SilhouetteSettings(Settings):
    points: int = Field(default=6, ge=4, le=12)
    k: int = Field(default=2, ge=2, le=4)
    data: Literal["points", "distances"] = "points"
    dimensions: Literal[1, 2] = 1
    metric: Metric = "euclidean"
    compare: bool = False

    @model_validator(mode="after")
    def _check(self) -> "SilhouetteSettings":
        needed = 2 * (self.k + self.compare)
        if self.points < needed:
            raise invalid("points", say("givens.too_few_points", found=self.points, least=needed))
        return self

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        """With `compare`, the rival has one cluster more. Either may be the better one, and either may come first."""
        winner = rng.randrange(2)
        for _ in range(2000):
            found = grid_points(self.points, self.dimensions, span_for(self.points, self.dimensions), rng)
            points = lettered(found)
            data: dict[str, Any] = {"points": points, "metric": self.metric}
            if self.data == "distances":
                data = {"labels": list(points), "distances": rounded_matrix(found, self.metric)}
            ranked = sorted(points, key=points.__getitem__)
            options = shuffled([even_groups(ranked, k) for k in range(self.k, self.k + 1 + self.compare)], rng)
            data |= dict(zip(("clusters", "alternative"), options))
            means = [step.value for step in Silhouette(kind="silhouette", **data).key.steps if "mean" in step.id]
            if min(means) > 0 and (not self.compare or means[winner] - means[1 - winner] >= _CLEARLY_BETTER):
                yield data


KIND = Kind("silhouette", Silhouette, SilhouetteSettings, easy={"points": 4}, hard={"compare": True})
