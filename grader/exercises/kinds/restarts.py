"""k-means from two starts that end differently; the run with the lower SSE is kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, combinations
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from grader.algorithms import kmeans
from grader.algorithms.kmeans import Rules
from grader.answers.choice import Choice
from grader.answers.groups import Partition
from grader.answers.numeric import Number
from grader.core.blocks import Beside, Block, Line, Text
from grader.core.messages import Message, say
from grader.core.numbers import Point, least
from grader.exercises import centres
from grader.exercises.drawing import lettered, shuffled, span_for
from grader.exercises.givens import Coords, PointsProblem, check_dimensions, metric_rule, plot, points_blocks
from grader.exercises.problem import Kind, Settings
from grader.exercises.steps import Misconception, Part, Step, Work

Start = Annotated[list[Coords], Field(min_length=2, max_length=20)]
_STARTS_PER_SET = 32
_CLEARLY_LOWER = Decimal("0.9")


class Restarts(PointsProblem):
    starts: Annotated[list[Start], Field(min_length=2, max_length=5)]

    def check(self) -> None:
        for n, start in enumerate(self.starts, 1):
            check_dimensions(f"starts.{n}", start, self.points)

    def data(self) -> Iterable[Decimal]:
        return chain(super().data(), *chain(*self.starts))

    def make_parts(self) -> dict[str, Part]:
        parts = {}
        for n, start in enumerate(self.starts, 1):
            clusters = Partition(self.names, len(start), numbered=True)
            parts[f"clusters_{n}"] = Part(say("restarts.clusters", n=n), clusters, 3)
            parts[f"sse_{n}"] = Part(say("restarts.sse", n=n), Number(self.precision), 2)
        return parts | {"best": Part(say("restarts.best"), Choice(tuple(str(n + 1) for n in range(len(self.starts)))))}

    def statement(self) -> Sequence[Block]:
        starts = [
            Line(say("restarts.start", n=n, centroids=centres.named_centroids(s))) for n, s in enumerate(self.starts, 1)
        ]
        return [Text(say("restarts.task")), points_blocks(self.points, starts)]

    def conventions(self) -> Sequence[Message]:
        return [metric_rule("euclidean"), say("centres.rule_run"), say("centres.rule_sse")]

    def misconceptions(self) -> Sequence[Misconception]:
        return [centres.STOPPED_EARLY, *centres.SSE_MISTAKES, centres.mistake("highest-sse", prefers="highest")]

    def work(self, work: Work) -> None:
        runs = [self._run(work, n, start) for n, start in enumerate(self.starts, 1)]
        sign = -1 if work.under(Rules()).prefers == "highest" else 1
        best = [str(index + 1) for index in least([sign * sse for _, sse in runs])]
        step = work.step(
            "best",
            best[0],
            needs=[step for step, _ in runs],
            judge=lambda step, given: step.type.compare(given, step.value, lambda: best),
            tie=len(best) > 1,
            working=lambda: [Text(say("restarts.how_best"))],
        )
        work.take(step)

    def _run(self, work: Work, n: int, start: list[Point]) -> tuple[Step[Decimal], Decimal]:
        rules = work.under(Rules())
        ending = centres.run_step(work, f"clusters_{n}", self.points, start, rules)
        state = centres.about_means(self.points, work.take(ending))
        value = kmeans.sse(self.points, state, rules)
        step = work.step(
            f"sse_{n}",
            value,
            needs=[ending],
            replay=lambda way: kmeans.sse(self.points, state, rules, way),
            working=lambda: [
                centres.sse_table(self.points, state),
                Beside(
                    [Text(say("centres.how_sse"))], plot(self.points, groups=state.clusters, centroids=state.centroids)
                ),
            ],
        )
        return step, work.take(step)


class RestartsSettings(Settings):
    k: int = Field(default=2, ge=2, le=3)
    points: int = Field(default_factory=lambda given: 3 * given["k"] + 2, ge=7, le=12)
    dimensions: Literal[1, 2] = 2

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        """Both runs take two iterations."""
        from grader.exercises import lloyd_search as search  # numpy is slow to import, and marking does without it

        size, generator = self.points, search.numpy_generator(rng)
        wanted = search.Wanted(2, margin=search.margin(self.decimals))
        for _ in range(1000):
            sets = search.random_points(generator, self.dimensions, size, span_for(size, self.dimensions), 128)
            points = search.reshuffled(generator, sets, _STARTS_PER_SET)
            found = defaultdict(list)
            for draw in search.fair_runs(points, points[:, : self.k], wanted)[0]:
                found[draw // _STARTS_PER_SET].append(search.as_lists(points, draw))
            for one, other in chain.from_iterable(combinations(orders[:4], 2) for orders in found.values()):
                data: dict[str, Any] = {
                    "points": lettered(shuffled(one, rng)),
                    "starts": shuffled([one[: self.k], other[: self.k]], rng),
                }
                sums = sorted(s.value for s in Restarts(kind="restarts", **data).key.steps if s.id.startswith("sse"))
                if search.all_distinct(one) and sums[0] < _CLEARLY_LOWER * sums[1]:
                    yield data


KIND = Kind("restarts", Restarts, RestartsSettings, easy={"points": 7}, hard={"k": 3})
