"""Simulating one setting."""

from collections.abc import Sequence
from typing import get_args

from benchmarks.simulation.settings import Setting
from benchmarks.simulation.targets import Outcome, judge, judge_flags
from benchmarks.simulation.trials import Group, Job, Trial, run
from benchmarks.students.base import Json
from grader.core.messages import say
from grader.core.parallel import Workers
from grader.course.manifest import Sheet
from grader.course.results import copies
from grader.exercises.registry import parse_problem

COPIED_KINDS = ("kmeans", "centroid", "dendrogram", "dbscan")
LEAST_CONCEPT_SHEETS = 60  # a few choice questions say little about chance
TASK = say("workflows.marking")


def _flagged(problems: Sequence[Json], trials: Sequence[Trial], workers: Workers) -> list[Trial]:
    sheets = [
        Sheet(student=str(n), name="", sheet=str(n), folder="", problems={"q": problem})
        for n, problem in enumerate(problems)
    ]
    index = copies.KeyIndex(sheets, ({"q": copies.key_hashes(parse_problem(problem))} for problem in problems))
    suspected = [trial for trial in trials if trial.suspect]
    cases = [(trial.suspect, index.candidates(trial.suspect)) for trial in trials if trial.suspect]
    matches = workers.map(TASK, copies.verify, cases)
    return [trial for trial, match in zip(suspected, matches) if match]


def simulate(
    setting: Setting,
    count: int,
    workers: Workers,
    slipping: int | None = None,
    most_slips: int | None = None,
    groups: Sequence[Group] = get_args(Group),
) -> list[Outcome]:
    """Slips are tried on the first `slipping` of the `count` problems, at most `most_slips` on each; all, if None."""
    if setting.kind == "concepts":
        count = max(count, LEAST_CONCEPT_SHEETS)
    problems = workers.map(TASK, setting.draw, range(count))
    is_copied = setting.kind in COPIED_KINDS and not setting.options and count > 1 and "copy" in groups
    jobs = []
    for n, problem in enumerate(problems):
        has_slips = slipping is None or n < slipping
        jobs.append(Job(n, problem, problems[n - 1] if is_copied else None, most_slips if has_slips else 0, groups))
    trials = [trial for each in workers.map(TASK, run, jobs) for trial in each]
    outcomes = list(judge(trials))
    if is_copied:
        outcomes += judge_flags(trials, _flagged(problems, trials, workers))
    return outcomes
