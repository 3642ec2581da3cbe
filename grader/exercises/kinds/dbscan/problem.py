"""What a DBSCAN problem asks."""

from collections.abc import Sequence

from grader.algorithms import dbscan
from grader.algorithms.geometry import other_metric
from grader.answers.groups import LabelSet, Partition
from grader.answers.numeric import Number
from grader.answers.tables import PerLabel
from grader.core import limits
from grader.core.blocks import Block, Line, Scratch, Text
from grader.core.messages import Message, as_given, say
from grader.core.numbers import places
from grader.exercises.givens import DETAILED, spare_rows
from grader.exercises.kinds.dbscan.givens import DbscanGivens
from grader.exercises.kinds.dbscan.walk import ROLES, Walk
from grader.exercises.steps import Misconception, Part, Work


class Dbscan(DbscanGivens):
    def make_parts(self) -> dict[str, Part]:
        _, neighbours = self.geometry(self.rules)
        core = dbscan.core_points(dbscan.densities(neighbours, counts_self=self.counts_self), self.min_pts)
        boxes = self.rows or spare_rows(len(dbscan.components(neighbours, core)))
        clusters = Partition(self.names, boxes, flat_is_one=self.min_pts > self.counts_self, covers_all=False)
        return {
            "density": Part(say("dbscan.density"), PerLabel(Number(0, whole=True), self.names), 8),
            **{role: Part(say(f"dbscan.{role}"), LabelSet(self.names), w) for role, w in zip(ROLES, (4, 4, 1))},
            "clusters": Part(say("centres.clusters"), clusters, 3),
        }

    def statement(self) -> Sequence[Block]:
        parameters = Line(say("dbscan.parameters", eps=as_given(self.eps), min_pts=self.min_pts))
        return [Text(say("dbscan.task")), *self.given_blocks([parameters])]

    @property
    def printed_decimals(self) -> int:
        return max(super().printed_decimals, min(places(self.eps), limits.DECIMALS))

    def scratch(self) -> Sequence[Scratch]:
        """Neighbours are counted on the plot, so no matrix is needed."""
        return ()

    def conventions(self) -> Sequence[Message]:
        counting = "dbscan.rule_self" if self.counts_self else "dbscan.rule_others"
        return [*self.metric_rules(), say(f"dbscan.rule_{self.boundary}"), say(counting), say("dbscan.rule_roles")]

    def misconceptions(self) -> Sequence[Misconception]:
        def mistake(id: str, text: str = "", **changes: object) -> Misconception:
            late = changes.keys() & {"border", "noise", "around_each_core"}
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
            mistake("cluster-per-core", around_each_core="neighbours"),
            mistake("cluster-per-core", around_each_core="nearest"),
        ]

    def one_slip(self, walk: Work) -> Message | None:
        """One pair misjudged changes its two counts, or only one if each point was measured from anew."""
        density = walk.steps[0].verdict
        wrong = [str(miss.at[0]) for miss in density.misses] if density else []
        if len(wrong) not in (1, 2) or len(self.names.names) > 2 * DETAILED:
            return None
        for other in wrong[1:] or set(self.names.names) - set(wrong):
            again = self.walk(walk.answer, changes={"misjudged": (wrong[0], other)})
            left = [(step.id, [miss.at for miss in step.verdict.misses]) for step in again.faulty if step.verdict]
            if left == ([] if wrong[1:] else [("density", [(other,)])]):
                return say("givens.distance_slipped")
        return None

    def work(self, work: Work) -> None:
        Walk(self, work).run()
