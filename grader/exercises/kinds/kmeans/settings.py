"""Drawing k-means problems."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, model_validator

from grader.algorithms.geometry import Metric
from grader.core.messages import say
from grader.core.models import invalid
from grader.exercises.drawing import lettered, shuffled, span_for
from grader.exercises.problem import Settings

if TYPE_CHECKING:
    from grader.exercises.lloyd_search import Wanted

_BATCHES = 1500
_RESISTING_TRIES = 100
_FEWEST_TO_HIDE = 7
_SPARE_ROWS = 2
_LONGEST_OPEN_RUN = 3


class KMeansSettings(Settings):
    k: int = Field(default=2, ge=2, le=5)
    points: int = Field(default_factory=lambda given: 3 * given["k"] + 2, ge=5, le=20)
    dimensions: Literal[1, 2] = 2
    metric: Metric = "euclidean"
    start: Literal["points", "first", "partition"] = "points"
    iterations: int | None = Field(default=None, ge=1, le=5)
    max_iterations: int | None = Field(default=None, ge=1, le=10)
    shown: int = Field(default=0, ge=0, le=4)
    track_sse: bool = False

    @property
    def open_ended(self) -> bool:
        """Whether the run is cut short for about half the class, so that "has it converged?" is a real question."""
        return self.iterations is None and (self.max_iterations or _LONGEST_OPEN_RUN + 1) <= _LONGEST_OPEN_RUN

    @property
    def moving(self) -> int:
        """The iterations that every student works through, counting those shown."""
        if self.open_ended:
            return self.max_iterations or 1
        natural = self.iterations or max(2, self.shown + 1)
        return min(natural, self.max_iterations or natural)

    @model_validator(mode="after")
    def _check(self) -> "KMeansSettings":
        if self.points <= 2 * self.k:
            raise invalid("points", say("givens.too_few_points", found=self.points, least=2 * self.k + 1))
        if self.shown >= self.moving:
            raise invalid("shown", say("kmeans.nothing_left", count=self.moving))
        return self

    def cannot_show(self) -> set[str]:
        return ({"stopped-early"} if self.moving - self.shown == 1 else set()) | (
            {"wrong-metric"} if self.shown else set()
        )

    def candidates(self, rng: Random) -> Iterator[dict[str, Any]]:
        from grader.exercises import lloyd_search as search  # numpy is slow to import, and marking does without it

        fair = search.Wanted(
            self.moving,
            finishes=rng.random() < 0.5 if self.open_ended else (self.iterations or 0) <= self.moving,
            metric=self.metric,
            first_switches=1 if self.dimensions == 1 and self.start == "partition" else 2,
            margin=search.margin(self.decimals),
            metric_matters=self.dimensions > 1 and not self.shown,
            first_asked=self.shown,
        )
        homes = tuple(index * self.k // self.points for index in range(self.points))
        span = span_for(self.points, self.dimensions)
        runs = search.Runs(self.dimensions, span, homes, from_partition=self.start == "partition")
        generator = search.numpy_generator(rng)
        resisting = next(filter(runs.are_common, self._resisting(fair)), None)
        found = islice(runs.find(resisting, generator, _BATCHES), _RESISTING_TRIES) if resisting else ()
        for points in chain(found, runs.find(fair, generator, _BATCHES)):
            yield self._problem(points, homes, rng)

    def _resisting(self, fair: "Wanted") -> Iterator["Wanted"]:
        """Runs that halving the points by eye does not solve, the best first. One misplaced would pass for a slip."""
        if self.k > 2 or self.points < _FEWEST_TO_HIDE:
            return
        best = replace(fair, first_off_the_halves=2, off_the_halves=2 if self.moving - self.shown == 1 else 1)
        yield best
        yield replace(best, smallest_first=1)
        yield replace(best, off_the_halves=1)
        yield replace(fair, off_the_halves=1)

    def _problem(self, found: list[list[int]], homes: Sequence[int], rng: Random) -> dict[str, Any]:
        order = list(range(self.points)) if self.start == "first" else shuffled(range(self.points), rng)
        labelled = lettered(order)
        partition = [[label for label, index in labelled.items() if homes[index] == n] for n in range(self.k)]
        start: dict[str, dict[str, Any]] = {
            "points": {"centroids": found[: self.k]},
            "first": {"k": self.k},
            "partition": {"partition": partition},
        }
        return {
            "points": {label: found[index] for label, index in labelled.items()},
            **start[self.start],
            "metric": self.metric,
            "max_iterations": self.max_iterations,
            "shown": self.shown,
            "track_sse": self.track_sse,
            "rows": self.moving + _SPARE_ROWS,
        }
