"""Marking what the students hand in for one problem."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Literal

from benchmarks.students.base import Json
from benchmarks.students.scripts import Script, Sitting
from grader.core import typed_json
from grader.core.messages import Voice
from grader.course.results import copies
from grader.exercises.kinds.concepts import Concepts
from grader.exercises.problem import Problem
from grader.exercises.registry import parse_problem
from grader.marking.marker import mark
from grader.marking.marks import Marking, Policy

Group = Literal["honest", "slip", "decimals", "guess", "shortcut", "misconception", "copy"]


@dataclass(frozen=True)
class Job:
    number: int
    problem: Json
    neighbour: Json | None  # the problem of a sheet to copy from
    most_slips: int | None  # None for all
    groups: Sequence[Group]


@dataclass(frozen=True)
class Trial:
    group: Group
    student: str
    problem: Json
    answer: Json
    score: float
    chance: float  # what the choice questions give to a blind guess
    mistakes: frozenset[str]
    suspect: copies.Suspect | None


def as_submitted(answer: Json) -> object:
    return typed_json.loads(json.dumps(answer))


def marked(problem: Problem, answer: Json, policy: Policy | None = None) -> Marking:
    return mark(problem, as_submitted(answer), policy or Policy())


def _as_printed(data: Json, problem: Problem) -> Json:
    if not isinstance(problem, Concepts):
        return data
    voice = Voice()
    texts = [[voice(question.option(index)) for index in question.order] for question in problem.questions]
    return data | {"option_texts": texts}


def _chance(problem: Problem, sitting: Sitting) -> float:
    options = sitting.cohort.choices(sitting.problem)
    steps = marked(problem, sitting.honest[0].answer).steps
    return sum(float(each.share) / options[each.step.id] for each in steps if each.step.id in options)


def _on_the_boundary(data: Json, rng: Random) -> list[Trial]:
    """No drawn pair lies at exactly Eps, so `eps-boundary` is tried with an Eps at which pairs do."""
    altered = data | {"eps": 1}
    scripts = [script for script in Sitting(altered, rng).misconceptions() if script.student == "eps-boundary"]
    trials = []
    for script in scripts:
        marking = marked(parse_problem(altered), script.answer)
        score = float(marking.score)
        trials.append(Trial("misconception", script.student, altered, script.answer, score, 0, _named(marking), None))
    return trials


def _named(marking: Marking) -> frozenset[str]:
    return frozenset(step.mistake for step in marking.steps if step.mistake)


def run(job: Job) -> list[Trial]:
    rng = Random(job.number)
    problem = parse_problem(job.problem)
    sitting = Sitting(_as_printed(job.problem, problem), rng)
    chance = _chance(problem, sitting)

    @cache
    def marking_of(text: str) -> Marking:
        return mark(problem, typed_json.loads(text))

    def trial(group: Group, script: Script) -> Trial:
        marking = marking_of(json.dumps(script.answer))
        suspect = None
        if job.neighbour:
            suspect = copies.suspect(str(job.number), "q", marking, {"q": as_submitted(script.answer)})
        score = float(marking.score)
        return Trial(group, script.student, job.problem, script.answer, score, chance, _named(marking), suspect)

    students: dict[Group, Callable[[], Iterable[Script]]] = {
        "honest": lambda: sitting.honest,
        "slip": lambda: sitting.one_slip(job.most_slips) if job.most_slips != 0 else (),
        "decimals": sitting.too_few_decimals,
        "guess": sitting.guesses,
        "shortcut": sitting.shortcuts,
        "misconception": sitting.misconceptions,
    }
    trials = [trial(group, script) for group in students if group in job.groups for script in students[group]()]
    if job.problem["kind"] == "dbscan" and "misconception" in job.groups:
        trials += _on_the_boundary(job.problem, rng)
    if job.neighbour:
        trials.append(trial("copy", rng.choice(Sitting(job.neighbour, rng).honest)))
    return trials
