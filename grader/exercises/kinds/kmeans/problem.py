"""What a k-means problem gives and asks."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Annotated, Any

from pydantic import Field

from grader.algorithms import kmeans
from grader.algorithms.geometry import Metric, other_metric
from grader.algorithms.kmeans import Iteration, Rules
from grader.answers.base import AnswerType
from grader.answers.choice import YesNo
from grader.answers.groups import Partition
from grader.answers.numeric import Number
from grader.answers.tables import PerCluster, Record, Rows
from grader.core import limits
from grader.core.blocks import Block, Line, Table, Text
from grader.core.errors import Unreadable
from grader.core.messages import Message, say
from grader.core.models import invalid
from grader.core.numbers import Point
from grader.exercises import centres
from grader.exercises.givens import (
    Coords,
    GivenClusters,
    PointsProblem,
    check_dimensions,
    check_partition,
    clusters_table,
    metric_rule,
    points_blocks,
    spare_rows,
)
from grader.exercises.kinds.kmeans.walk import Walk
from grader.exercises.steps import Misconception, Part, Work

MOST_CLUSTERS = 20


class KMeans(PointsProblem):
    centroids: Annotated[list[Coords], Field(min_length=1, max_length=MOST_CLUSTERS)] | None = None
    partition: Annotated[GivenClusters, Field(max_length=MOST_CLUSTERS)] | None = None
    k: int | None = Field(default=None, ge=1, le=MOST_CLUSTERS)
    metric: Metric = "euclidean"
    max_iterations: int | None = Field(default=None, ge=1, le=limits.ITERATIONS)
    shown: int = Field(default=0, ge=0, le=limits.ITERATIONS)
    track_sse: bool = False
    rows: int | None = Field(default=None, ge=1, le=limits.ITERATIONS)

    def check(self) -> None:
        starts = [key for key in ("centroids", "partition") if getattr(self, key)]
        if len(starts) > 1 or not (starts or self.k):
            raise Unreadable(say("givens.one_source", keys=["centroids", "partition", "k"], found=starts))
        check_dimensions("centroids", self.centroids or [], self.points)
        if self.partition:
            check_partition("partition", self.partition, self.points)
        if self.k and self.k != len(self.start):
            raise invalid("k", say("kmeans.k_differs", k=self.k, count=len(self.start)))
        if self.rows is None and len(self.trace) == limits.ITERATIONS and not self.max_iterations:
            raise invalid("max_iterations", say("kmeans.never_settles", limit=limits.ITERATIONS))
        if self.shown and self.shown >= len(self.trace):
            raise invalid("shown", say("kmeans.nothing_left", count=len(self.trace)))

    def data(self) -> Iterable[Decimal]:
        return chain(super().data(), *self.centroids or ())

    @cached_property
    def start(self) -> list[Point]:
        if self.partition:
            return centres.about_means(self.points, [frozenset(cluster) for cluster in self.partition]).centroids
        return self.centroids or list(self.points.values())[: self.k]

    @property
    def rules(self) -> Rules:
        return Rules(self.metric, max_iterations=self.max_iterations or limits.ITERATIONS)

    @cached_property
    def trace(self) -> list[Iteration]:
        return kmeans.run(self.points, self.start, self.rules)

    def make_parts(self) -> dict[str, Part]:
        k, number = len(self.start), Number(self.precision)
        clusters, centroids = Partition(self.names, k, numbered=True), PerCluster(self.point_type, k)
        columns: dict[str, tuple[Message, AnswerType[Any]]] = {
            "clusters": (say("answers.members"), clusters),
            "centroids": (say("centres.centroid"), centroids),
        }
        if self.track_sse:
            columns["sse"] = (say("centres.sse"), number)
        rows = min(self.rows or spare_rows(len(self.trace)), self.rules.max_iterations) - self.shown
        iterations = Rows(Record(columns), max(rows, 1), say("centres.iteration"), first=self.shown + 1)
        parts = {"start": Part(say("kmeans.start"), centroids, 2)} if self.partition and not self.shown else {}
        parts["iterations"] = Part(say("kmeans.iterations"), iterations, 8)
        if self.max_iterations:
            parts["converged"] = Part(say("kmeans.converged"), YesNo(), 1)
        if self.max_iterations and self.shown:
            parts["solution"] = Part(say("kmeans.solution"), clusters, 2)
        return parts | {"sse": Part(say("kmeans.final_sse"), number, 2)}

    def statement(self) -> Sequence[Block]:
        task = "kmeans.task_limited" if self.max_iterations else "kmeans.task"
        blocks: list[Block] = [Text(say(task, k=len(self.start), limit=self.max_iterations))]
        blocks += [Text(say("kmeans.task_track"))] if self.track_sse else []
        notes: list[Text | Line | Table]
        if self.partition:
            notes = [Text(say("kmeans.from_partition")), clusters_table([frozenset(c) for c in self.partition])]
        elif self.centroids:
            notes = [Text(say("kmeans.from_centroids")), Line(centres.named_centroids(self.start))]
        else:
            notes = [Text(say("kmeans.from_first", k=self.k))]
        blocks.append(points_blocks(self.points, notes, centroids=self.centroids or ()))
        if self.shown:
            blocks += [Text(say("kmeans.shown", next=self.shown + 1)), centres.run_table(self.trace[: self.shown])]
        return blocks

    def conventions(self) -> Sequence[Message]:
        stop = "kmeans.rule_converged" if self.max_iterations else "kmeans.rule_stop"
        return [metric_rule(self.metric), say("kmeans.rule_iteration"), say(stop), say("centres.rule_sse")]

    def misconceptions(self) -> Sequence[Misconception]:
        other = other_metric(self.metric)
        wrong_metric = Misconception("wrong-metric", say(f"givens.used_{other}"), {"metric": other})
        return [
            *([wrong_metric] if self.dimensions > 1 else []),
            centres.MEDIAN,
            centres.mistake("old-centroid-in-mean", centre="mean-with-old"),
            centres.mistake("centroids-before-update", lists_old_centroids=True),
            centres.mistake("stopped-early", max_iterations=self.shown + 1),
            *centres.SSE_MISTAKES,
            centres.mistake("stale-centroids-sse", sse_from_old_centroids=True),
        ]

    def work(self, work: Work) -> None:
        Walk(self, work).run()
