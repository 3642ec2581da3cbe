"""The same data clustered by k-means as it is and scaled, with different results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from grader.algorithms import kmeans, scaling
from grader.algorithms.geometry import Points
from grader.answers.groups import Partition
from grader.answers.numeric import axis_names
from grader.answers.tables import PerLabel
from grader.core.blocks import Beside, Block, Line, Table, Text
from grader.core.errors import excerpt
from grader.core.messages import Message, say
from grader.core.models import invalid
from grader.exercises import centres
from grader.exercises.drawing import lettered, shuffled
from grader.exercises.givens import Label, PointsProblem, metric_rule, plot, points_blocks, shortened
from grader.exercises.problem import Kind, Settings
from grader.exercises.steps import Misconception, Part, Work

Method = Literal["min-max", "z-score"]
_SPAN = 10


@dataclass(frozen=True)
class Rules:
    method: scaling.Method


class Scaling(PointsProblem):
    start: Annotated[list[Label], Field(min_length=2, max_length=20)]
    method: Method = "min-max"

    def check(self) -> None:
        for label in self.start:
            if label not in self.points:
                raise invalid("start", say("givens.unknown_label", label=excerpt(label)))

    def make_parts(self) -> dict[str, Part]:
        clusters = Partition(self.names, len(self.start), numbered=True)
        return {
            "raw_clusters": Part(say("scaling.raw_clusters"), clusters),
            "scaled": Part(say("scaling.scaled"), PerLabel(self.point_type, self.names, say("givens.point"))),
            "scaled_clusters": Part(say("scaling.scaled_clusters"), clusters),
        }

    def statement(self) -> Sequence[Block]:
        task = Text(say("scaling.task", k=len(self.start), method=say(f"scaling.{self.method}")))
        return [task, points_blocks(self.points, [Line(say("scaling.start", labels=self.start))])]

    def conventions(self) -> Sequence[Message]:
        return [metric_rule("euclidean"), say("centres.rule_run"), say(f"scaling.rule_{self.method}")]

    def misconceptions(self) -> Sequence[Misconception]:
        name = "over-max" if self.method == "min-max" else "sample-z-score"
        return [Misconception(name, say(f"scaling.{name}"), {"method": name})]

    def _clusters(self, work: Work, key: str, points: Points, **details: Any) -> None:
        work.take(
            centres.run_step(work, key, points, [points[label] for label in self.start], kmeans.Rules(), **details)
        )

    def work(self, work: Work) -> None:
        method = work.under(Rules(self.method)).method
        self._clusters(work, "raw_clusters", self.points)
        exact = scaling.scale(self.points, method)

        def working() -> list[Block]:
            axes = axis_names(self.dimensions)
            lines = [
                Line(say("scaling.formula", axis=axis, origin=origin, unit=unit))
                for axis, (origin, unit) in zip(
                    axes, (scaling.origin_and_unit(c, method) for c in zip(*self.points.values()))
                )
            ]
            table = Table(["", *axes], shortened([[label, *point] for label, point in exact.items()]), (2.5, 4.5))
            return [Text(say("scaling.how")), Beside([*lines, table], plot(exact))]

        scaled = work.step("scaled", exact, replay=lambda way: scaling.scale(self.points, method, way), working=working)
        self._clusters(work, "scaled_clusters", work.take(scaled), needs=[scaled])


class ScalingSettings(Settings):
    points: int = Field(default=6, ge=5, le=12)
    method: Method = "min-max"

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        """Both runs settle after one iteration, and at least two points end in another cluster."""
        from grader.exercises import lloyd_search as search  # numpy is slow to import, and marking does without it

        generator, wanted = search.numpy_generator(rng), search.Wanted(1, margin=search.margin(self.decimals) * 1.5)
        for _ in range(500):
            units = search.random_points(generator, 2, self.points, _SPAN)
            units = units[..., ((units.min(axis=1) == 0) & (units.max(axis=1) == _SPAN)).all(axis=0)]
            raw = units * [[[2]], [[100]]] + [[[10 * rng.randint(2, 4)]], [[500 * rng.randint(1, 4)]]]
            scaled = units / (_SPAN if self.method == "min-max" else units.std(axis=1, keepdims=True))
            ends = [
                dict(zip(draws, homes.T))
                for draws, homes in (search.fair_runs(p, p[:, :2], wanted) for p in (raw, scaled))
            ]
            for draw in sorted(ends[0].keys() & ends[1].keys()):
                found = search.as_lists(raw, draw)
                if (ends[0][draw] != ends[1][draw]).sum() >= 2 and search.all_distinct(found):
                    points = lettered(shuffled(found, rng))
                    start = sorted(label for label, point in points.items() if point in found[:2])
                    yield {"points": points, "start": start, "method": self.method}


KIND = Kind("scaling", Scaling, ScalingSettings, easy={"points": 5}, hard={"method": "z-score", "points": 7})
