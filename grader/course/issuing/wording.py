"""Keeping the sentences that students were asked in, so that no later release can reword a question."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass

from grader.core.languages import catalogue
from grader.core.messages import Message
from grader.course.assignment.plan import Plan
from grader.course.manifest import Edition
from grader.exercises.problem import Problem
from grader.exercises.registry import parse_problem


def entries_used(problem: Problem) -> set[str]:
    return set(_entries_in(problem.questions_asked()))


def entries_on(editions: Iterable[Edition]) -> set[str]:
    problems = (parse_problem(problem) for edition in editions for problem in edition.problems.values())
    return set().union(*map(entries_used, problems))


def _entries_in(value: object) -> Iterator[str]:
    if isinstance(value, Message):
        yield value.key
        yield from _entries_in(value.values)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _entries_in(item)
    elif is_dataclass(value):
        yield from _entries_in(list(vars(value).values()))


def with_wording(plan: Plan, entries: Iterable[str]) -> Plan:
    """The first wording of an entry stays, so that late students are asked in the same words as the rest."""
    texts = dict(plan.issued_wording)
    for key in sorted(set(entries) - texts.keys()):
        namespace, _, entry = key.partition(".")
        texts[key] = catalogue(namespace)[entry]
    return plan.model_copy(update={"issued_wording": texts})
