"""Trying the other sides of the ties that an answer leaves open."""

from collections.abc import Callable, Iterator
from itertools import islice

from grader.core.numbers import ONE
from grader.exercises.problem import Problem
from grader.exercises.steps import Work
from grader.marking.marks import Marking

_MOST_WALKS = 300
_MOST_STEPS = 6000

Marker = Callable[[Work, Work], Marking]  # of the student's walk, against a walk of the key


def best_branch(problem: Problem, own: Work, marker: Marker) -> tuple[Work, Work, bool]:
    """The student's walk and the key that mark highest, and whether no untried one could do better."""
    own, all_own = _best(problem, own, lambda walk: marker(walk, problem.key))
    marking = marker(own, problem.key)
    lost = [own.steps.index(mark.step) for mark in marking.steps if mark.credit < 1 and mark.step.verdict]
    settled = all_own or not any(position >= (own.before_forks or 0) for position in lost)
    if len(lost) < 2:  # the key's side matters only to the steps after an error
        return own, problem.key, settled
    key, all_keys = _best(problem, problem.key, lambda walk: marker(own, walk))
    return own, key, settled and all_keys


def _best(problem: Problem, first: Work, marking: Callable[[Work], Marking]) -> tuple[Work, bool]:
    """With whether the search was complete."""
    branches = _branches(problem, first)
    best, best_score = first, -ONE
    for walk in islice(branches, min(_MOST_WALKS, _MOST_STEPS // len(first.steps) + 1)):
        found = marking(walk)
        if found.score > best_score:
            best, best_score = walk, found.score
        if best_score == 1:
            return best, True
    return best, next(branches, None) is None


def _branches(problem: Problem, walk: Work) -> Iterator[Work]:
    """Depth first."""
    while True:
        yield walk
        choices = [*walk.script, *[0] * len(walk.forks)][: len(walk.forks)]
        while choices and choices[-1] + 1 >= walk.forks[len(choices) - 1]:
            choices.pop()
        if not choices:
            return
        walk = problem.walk(walk.answer, script=[*choices[:-1], choices[-1] + 1])
