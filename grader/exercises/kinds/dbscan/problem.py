"""What a DBSCAN problem gives and asks."""

from collections.abc import Sequence
from functools import cached_property

from pydantic import Field

from grader.algorithms import dbscan
from grader.algorithms.dbscan import Boundary, Neighbours, Rules
from grader.algorithms.geometry import Matrix, Metric, other_metric
from grader.answers.groups import LabelSet, Partition
from grader.answers.numeric import Number
from grader.answers.tables import PerLabel
from grader.core import limits
from grader.core.blocks import Block, Line, Text
from grader.core.messages import Message, as_given, say
from grader.core.models import Num, not_allowed
from grader.core.numbers import places
from grader.exercises.givens import DistanceProblem, spare_rows
from grader.exercises.kinds.dbscan.walk import ROLES, Walk
from grader.exercises.steps import Misconception, Part, Work


class Dbscan(DistanceProblem):
    eps: Num
    min_pts: int = Field(ge=1, le=limits.POINTS)
    boundary: Boundary = "inclusive"
    counts_self: bool = True
    rows: int | None = Field(default=None, ge=1, le=100)

    def check(self) -> None:
        super().check()
        if self.eps <= 0:
            raise not_allowed("eps", self.eps, say("input.allowed_gt", limit=0))

    @property
    def rules(self) -> Rules:
        return Rules(self.min_pts, self.metric, self.boundary, self.counts_self)

    @cached_property
    def _geometries(self) -> dict[tuple[Metric, Boundary], tuple[Matrix, Neighbours]]:
        return {}

    def geometry(self, rules: Rules) -> tuple[Matrix, Neighbours]:
        """Numbers that order the pairs by distance, and each point's neighbours."""
        key = rules.metric, rules.boundary
        if key not in self._geometries:
            points, eps = self.points, self.eps
            matrix, eps = dbscan.remoteness_matrix(points, eps, rules.metric) if points else (self.matrix, eps)
            self._geometries[key] = matrix, dbscan.neighbourhoods(matrix, eps, rules.boundary)
        return self._geometries[key]

    def make_parts(self) -> dict[str, Part]:
        _, neighbours = self.geometry(self.rules)
        core = dbscan.core_points(dbscan.densities(neighbours, self.rules), self.rules)
        boxes = self.rows or spare_rows(len(dbscan.components(neighbours, core)))
        clusters = Partition(self.names, boxes, flat_is_one=self.min_pts > self.counts_self)
        return {
            "density": Part(say("dbscan.density"), PerLabel(Number(0, whole=True), self.names), 5),
            **{role: Part(say(f"dbscan.{role}"), LabelSet(self.names), w) for role, w in zip(ROLES, (4, 4, 2))},
            "clusters": Part(say("centres.clusters"), clusters, 5),
        }

    def statement(self) -> Sequence[Block]:
        parameters = Line(say("dbscan.parameters", eps=as_given(self.eps), min_pts=self.min_pts))
        return [Text(say("dbscan.task")), *self.given_blocks([parameters])]

    @property
    def printed_decimals(self) -> int:
        return max(super().printed_decimals, min(places(self.eps), limits.DECIMALS))

    def conventions(self) -> Sequence[Message]:
        counting = "dbscan.rule_self" if self.counts_self else "dbscan.rule_others"
        return [*self.metric_rules(), say(f"dbscan.rule_{self.boundary}"), say(counting), say("dbscan.rule_roles")]

    def misconceptions(self) -> Sequence[Misconception]:
        def mistake(id: str, text: str = "", **changes: object) -> Misconception:
            late = changes.keys() & {"border", "noise"}
            return Misconception(
                id, say(text or f"dbscan.{id}"), changes, ("border", "noise", "clusters") if late else ("",)
            )

        metric, boundary = other_metric(self.metric), "strict" if self.boundary == "inclusive" else "inclusive"
        planar = self.points and len(next(iter(self.points.values()))) > 1
        counting = "dbscan.left_self_out" if self.counts_self else "dbscan.counted_self"
        return [
            mistake("self-count", counting, counts_self=not self.counts_self),
            mistake("eps-boundary", f"dbscan.read_as_{boundary}", boundary=boundary),
            *([mistake("wrong-metric", f"givens.used_{metric}", metric=metric)] if planar else []),
            mistake("more-than-min-pts", min_pts=self.min_pts + 1),
            mistake("border-as-noise", border="none"),
            mistake("border-chaining", border="chained"),
            mistake("noise-as-border", border="all"),
            mistake("noise-as-border", border="near-anything"),
            mistake("noise-as-cluster", noise="one-cluster"),
            mistake("noise-as-cluster", noise="own-clusters"),
        ]

    def work(self, work: Work) -> None:
        Walk(self, work).run()
