"""How simulated students are marked: python -m benchmarks.simulation [PROBLEMS_PER_KIND]."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from random import Random
from statistics import fmean

from benchmarks.students import Json, Student
from grader.core import typed_json
from grader.core.messages import say
from grader.core.parallel import Workers
from grader.course.manifest import Sheet
from grader.course.results import copies
from grader.exercises.drawing import draw, generator
from grader.exercises.registry import find_kind, parse_problem
from grader.marking.marker import mark

SUMS = ["median-centroid", "unsquared-sse", "mean-sse"]
MISCONCEPTIONS = {
    "kmeans": [
        *SUMS,
        "old-centroid-in-mean",
        "wrong-metric",
        "stopped-early",
        "centroids-before-update",
        "stale-centroids-sse",
    ],
    "centroid": SUMS,
    "dendrogram": ["wrong-linkage", "average-of-averages", "merged-farthest", "summed-heights"],
    "dbscan": [
        "self-count",
        "eps-boundary",
        "wrong-metric",
        "border-as-noise",
        "noise-as-border",
        "border-chaining",
        "noise-as-cluster",
    ],
}
GUESSES = {
    "kmeans": ["one cluster", "arbitrary partition", "random labels"],
    "centroid": ["one cluster", "arbitrary partition", "arbitrary centroids"],
    "dendrogram": ["one cluster", "arbitrary merges"],
    "dbscan": ["one cluster", "all core", "every role", "random labels"],
}
Trial = tuple[str, str, float, set[str], copies.Suspect | None]  # group, habit, score, mistakes named, copy evidence


@dataclass(frozen=True)
class Outcome:
    kind: str
    student: str
    measure: str
    value: float
    holds: bool


def _draw(kind: str, number: int) -> Json:
    found = find_kind(kind)
    return draw(found, found.settings(), generator("simulation", kind, number)).stored()


def _trials(kind: str, job: tuple[int, Json, Json]) -> tuple[list[int], list[Trial]]:
    number, data, other = job
    rng, problem = Random(number), parse_problem(data)
    styles = list(product(("round", "truncate"), (True, False), (True, False)))

    def trial(group: str, habit: str, style: tuple[str, bool, bool], seen: Json = data, asked: Json = data) -> Trial:
        answer = typed_json.loads(json.dumps(Student(rng, habit, *style).answer(seen)))
        marking = mark(problem if asked is data else parse_problem(asked), answer)
        evidence = copies.suspect(str(number), "q", marking, {"q": answer}) if asked is data else None
        return group, habit, float(marking.score), {step.mistake for step in marking.steps if step.mistake}, evidence

    trials = [trial("honest", "", style) for style in styles]
    trials.append(trial("slip", "slip", rng.choice(styles)))
    for habit in MISCONCEPTIONS[kind]:
        # No drawn pair lies at exactly Eps, so this one is tried with an Eps at which pairs do.
        shown = data | {"eps": 1} if habit == "eps-boundary" else data
        trials.append(trial("misconception", habit, rng.choice(styles), shown, shown))
    trials += [trial("guess", habit, styles[0]) for habit in GUESSES[kind]]
    trials.append(trial("copy", "", rng.choice(styles), seen=other))
    return copies.key_hashes(problem), trials


def simulate(kind: str, count: int, workers: Workers) -> Iterator[Outcome]:
    task = say("workflows.marking")
    problems = workers.map(task, partial(_draw, kind), range(count))
    done = workers.map(task, partial(_trials, kind), list(zip(range(count), problems, problems[1:] + problems[:1])))
    sheets = [
        Sheet(student=str(n), name="", sheet=str(n), folder="", problems={"q": p}) for n, p in enumerate(problems)
    ]
    index = copies.KeyIndex(sheets, ({"q": hashes} for hashes, _ in done))
    trials = [trial for _, each in done for trial in each]
    cases = [(evidence, index.candidates(evidence)) for *_, evidence in trials if evidence]
    flags = iter(workers.map(task, copies.verify, cases))
    scores, named, flagged = defaultdict(list), defaultdict(list), defaultdict(list)
    for group, habit, score, mistakes, evidence in trials:
        scores[group, habit].append(score)
        named[group, habit].append(mistakes == {habit})
        flagged[group == "copy"] += [bool(evidence and next(flags))]

    def outcome(student: str, measure: str, value: float, low: float = 0, high: float = 1) -> Outcome:
        return Outcome(kind, student, measure, value, low <= value <= high)

    yield outcome("right, rounding or truncating", "lowest score", min(scores["honest", ""]), low=1)
    yield outcome("one slip", "mean score", fmean(scores["slip", "slip"]), low=0.8)
    yield outcome("one slip", "highest score", max(scores["slip", "slip"]), high=0.999)
    for habit in MISCONCEPTIONS[kind]:
        yield outcome(habit, "named, and nothing else", fmean(named["misconception", habit]), low=0.95)
    for habit in GUESSES[kind]:
        yield outcome(f"guess: {habit}", "mean score", fmean(scores["guess", habit]), high=0.15)
    yield outcome("another sheet's answers", "mean score", fmean(scores["copy", ""]), high=0.05)
    yield outcome("another sheet's answers", "flagged", fmean(flagged[True]), low=0.95)
    yield outcome("all the others", "flagged (count)", sum(flagged[False]), high=0)


def main() -> int:
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    outcomes = [outcome for kind in MISCONCEPTIONS for outcome in simulate(kind, count, Workers())]
    print("| kind | student | measure | result |\n|---|---|---|---|")
    for each in outcomes:
        print(f"| {each.kind} | {each.student} | {each.measure} | {each.value:.3f}{'' if each.holds else ' MISSED'} |")
    return int(not all(each.holds for each in outcomes))


if __name__ == "__main__":
    sys.exit(main())
