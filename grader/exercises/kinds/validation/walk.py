"""The steps: each measure's parts, and then its overall value."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from grader.algorithms.validation import pairs_within
from grader.answers.base import MISSING, Verdict
from grader.core.numbers import EXACT, Arithmetic, total
from grader.exercises.kinds.validation import working
from grader.exercises.kinds.validation.numbers import without_shorts
from grader.exercises.kinds.validation.rules import Rules, Values
from grader.exercises.steps import Step, Work

_ALIKE_TO_ONE_DECIMAL = Decimal("0.1")
_SMALL_COUNT = 10


def _judge_by_cluster(step: Step[Values], given: Values) -> Verdict[Values]:
    """One number for clusters that plainly differ is no rounding, and leaves no mean to work out."""
    verdict = step.compare(given)
    is_one_for_all = len(given) == len(step.value) and len(set(given.values())) == 1
    plainly_differ = max(step.value.values()) - min(step.value.values()) > _ALIKE_TO_ONE_DECIMAL
    is_made_up = is_one_for_all and plainly_differ and verdict.errors > 1
    return replace(without_shorts(verdict), degenerate=True) if is_made_up else verdict


def _judge_each_count(step: Step[Values], given: Values) -> Verdict[Values]:
    """A wrong count cancels no right one, unless that is small enough to have been hit by chance."""
    verdict = step.compare(given)
    are_exchanged = Counter(given.values()) == Counter(step.value.values())
    has_a_small_hit = any(given.get(name) == count < _SMALL_COUNT for name, count in step.value.items())
    if has_a_small_hit and not are_exchanged:
        return verdict
    return replace(verdict, share_right=Decimal(verdict.right) / len(step.value), remarks=())


class Walk:
    def __init__(self, rules: Rules, classes: Sequence[str], last_place: Decimal, work: Work) -> None:
        self.rules, self.classes, self.last_place, self.work = work.under(rules), classes, last_place, work
        self.table = self.rules.table

    def run(self) -> None:
        self._overall("purity", self._purities(), self.rules.purities)
        self._overall("entropy", self._entropies(), self.rules.entropies)
        self._rand(self._pairs())

    def _purities(self) -> Step[Values]:
        values = self.rules.purities()
        return self.work.step(
            "purities",
            values,
            judge=_judge_by_cluster,
            working=lambda: working.purities(self.table, values),
            hint=lambda: working.purities_hint(self.table),
        )

    def _entropies(self) -> Step[Values]:
        values = self.rules.entropies()
        return self.work.step(
            "entropies",
            values,
            judge=_judge_by_cluster,
            replay=self.rules.entropies,
            formulas=self.rules.entropies_otherwise,
            working=lambda: working.entropies(self.table, self.classes, values),
            hint=lambda: working.entropies_hint(self.table),
        )

    def _overall(self, measure: str, parts: Step[Values], replay: Callable[[Arithmetic], Values]) -> None:
        own = self.work.take(parts)
        given = parts.given if isinstance(parts.given, dict) else {}
        written = {name: value for name, value in given.items() if value != MISSING}
        wrong = {miss.at[0] for miss in parts.verdict.misses if miss.written != MISSING} if parts.verdict else set()
        weights = self.rules.weights(measure)

        def mean(values: Values, way: Arithmetic) -> Decimal:
            return total([way.terms(weight * value) for weight, value in zip(weights, values.values())])

        def as_written(way: Arithmetic) -> Values:
            """What has no box, or an empty one, was worked in the margin."""
            return {name: written.get(name, way.inputs(value)) for name, value in replay(way).items()}

        def from_exact_parts(way: Arithmetic) -> Decimal:
            return mean(own if written else replay(way), way)

        def with_unwritten_digits(way: Arithmetic) -> Decimal:
            """A wrong value may have been carried on with more decimals than its box shows."""
            shift = self.last_place if way.roots else -self.last_place / 2
            return mean({name: value + shift * (name in wrong) for name, value in own.items()}, EXACT)

        def by_other_formulas(way: Arithmetic) -> Iterator[Decimal]:
            values = list(as_written(way).values())
            yield total([way.terms(way.squares(weight) * value) for weight, value in zip(weights, values)])
            yield total([way.squares(weight) * value for weight, value in zip(weights, values)])
            if measure not in self.rules.unweighted:
                sums = [way.terms(size * value) for size, value in zip(self.table.sizes, values)]
                yield total(sums) / self.table.objects

        also = [lambda way: mean(as_written(way), way), *([with_unwritten_digits] if wrong else [])]
        step = self.work.step(
            measure,
            mean(own, EXACT),
            needs=[parts],
            replay=from_exact_parts,
            also=also,
            formulas=by_other_formulas,
            working=lambda: working.overall(measure, self.table, own, mean(own, EXACT)),
            hint=lambda: working.overall_hint(self.table, own),
        )
        self.work.take(step)

    def _pairs(self) -> Step[Values]:
        counts = self.rules.pairs()
        return self.work.step(
            "pairs",
            counts,
            judge=_judge_each_count,
            working=lambda: working.pairs(self.table, counts),
            hint=lambda: working.pairs_hint(self.table),
        )

    def _rand(self, pairs: Step[Values]) -> None:
        """After a wrong count, the four may not add up to all the pairs, and either total follows."""
        own = self.work.take(pairs)
        everything = Decimal(pairs_within([self.table.objects]))
        disagreeing = own["FP"] + own["FN"]
        value = self.rules.rand_index(own, total(list(own.values())))
        is_as_defined = self.rules.rand == "agreeing" and everything > 0
        step = self.work.step(
            "rand",
            value,
            needs=[pairs],
            also=[lambda _: self.rules.rand_index(own, everything)] if pairs.verdict and pairs.verdict.errors else (),
            formulas=lambda way: [1 - way.terms(disagreeing / everything)] if is_as_defined else [],
            working=lambda: working.rand(own, value),
            hint=lambda: working.rand_hint(own),
        )
        self.work.take(step)
