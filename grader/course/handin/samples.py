"""Simulated students, for the demo and the benchmark."""

from random import Random
from typing import Any

from grader.answers.choice import Choice
from grader.core.paths import nest
from grader.exercises.problem import Problem


def by_hand(answer: Any, decimals: int) -> Any:
    """The answer with its numbers rounded."""
    if isinstance(answer, dict):
        return {key: by_hand(value, decimals) for key, value in answer.items()}
    if isinstance(answer, list):
        return [by_hand(value, decimals) for value in answer]
    return round(answer, decimals) if isinstance(answer, float) else answer


def mistaken(problem: Problem, rng: Random) -> dict[str, Any]:
    """The answer of a student who holds one of the kind's misconceptions."""
    walks = [walk for _, walk in problem.mistaken] or [problem.key]
    return rng.choice(walks).solution(list(problem.asked))


def slipped(problem: Problem, rng: Random) -> dict[str, Any]:
    """The answer of a student who gets one number wrong by one, and carries on correctly from it."""
    steps = [(step.path, step.type.dump(step.value)) for step in problem.key.steps]
    slips = ((n, _off_by_one(value)) for n, (_, value) in enumerate(steps))
    spoilt = [
        (n, slip) for n, slip in slips if slip != steps[n][1] and not isinstance(problem.key.steps[n].type, Choice)
    ]
    if not spoilt:
        return problem.solution()
    at, slip = rng.choice(spoilt)
    written = [*steps[:at], (steps[at][0], slip)]
    while True:
        later = problem.walk(problem.read(nest(written))).steps[len(written) :]
        if not later:
            return nest(written)
        written.append((later[0].path, later[0].type.dump(later[0].value)))


def _off_by_one(value: Any) -> Any:
    """The value with its last number raised."""
    if isinstance(value, dict) and value:
        return value | {(key := list(value)[-1]): _off_by_one(value[key])}
    if isinstance(value, list) and value:
        return [*value[:-1], _off_by_one(value[-1])]
    return value + 1 if type(value) in (int, float) else value


def sample_answers(problems: dict[str, Problem], rng: Random) -> dict[str, Any]:
    """A plausible student's answers: the abler the student, the more of them are right."""
    ability, answers = rng.uniform(0.15, 1.05), {}
    for name, problem in problems.items():
        luck = rng.random()
        if luck < ability:
            answer = problem.solution()
        elif luck < ability + 0.65:
            answer = rng.choice([slipped, mistaken, mistaken])(problem, rng)
        else:
            answer = dict(list(mistaken(problem, rng).items())[:1])
        answers[name] = by_hand(answer, problem.precision)
    return answers
