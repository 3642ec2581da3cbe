"""No misreading may cost a student marks unseen, whatever else they got wrong."""

from decimal import Decimal
from random import Random

import pytest

from grader.core.messages import Voice
from grader.course.handin.pages import Guess, Ink
from grader.course.issuing.boxes import fields_of
from grader.course.manifest import Box
from grader.course.results.readings import answer_of, first_reading, weighed
from grader.exercises.registry import kind_names, parse_problem
from grader.marking.marker import mark
from grader.marking.marks import Policy
from grader.scanning.samples import texts_for
from tests.helpers import drawn

ROUNDS = 25


def altered(field, text, rng):
    options = [option for option, _ in field.options]
    if field.control == "number":
        at = rng.choice([n for n, character in enumerate(text) if character.isdigit()])
        return text[:at] + rng.choice("0123456789".replace(text[at], "")) + text[at + 1 :]
    if field.control == "choice":
        return rng.choice([option for option in options if option != text])
    labels, other = set(text.split(", ")) - {"-"}, rng.choice(options)
    dropped = {min(labels)} if labels and other not in labels and rng.random() < 0.5 else set()
    return ", ".join(sorted((labels ^ {other}) - dropped)) or "-"


def readings(fields, guesses, confirmed):
    def ink(name):
        box = Box(field=name, page=1, x=0, y=0, width=1, height=1)
        return Ink(box=box, extent=(0, 0, 0, 0), guesses=[Guess(text=t, chance=c) for t, c in guesses[name].items()])

    return [first_reading(None, ink(name), fields[name], confirmed.get(name), Voice()) for name in guesses]


def loss_unseen(problem, policy, written, guesses):
    """Once a person has corrected all that is shown to them."""
    fields, confirmed = fields_of({"q": problem}), {}
    while True:
        settled = weighed(problem, policy, readings(fields, guesses, confirmed), Voice())
        shown = {each.name: written[each.name] for each in settled if not each.is_settled}
        if not shown:
            break
        confirmed |= shown
    true, got = (mark(problem, answer_of(each), policy).score for each in (readings(fields, guesses, written), settled))
    return true - got


@pytest.mark.parametrize("kind", kind_names())
def test_a_misread_box_is_shown_if_it_costs_marks(kind):
    rng, problem = Random(kind), drawn(kind)
    fields = fields_of({"q": problem})
    key = texts_for({"q": problem.solution()}, fields)
    for _ in range(ROUNDS):
        policy = Policy(penalty=Decimal(rng.choice(["0", "0", "0.5"])))
        written = key | {
            name: altered(fields[name], key[name], rng) for name in rng.sample(list(key), rng.randint(0, 2))
        }
        misread = rng.choice(list(key))
        read = written | {misread: altered(fields[misread], written[misread], rng)}
        guesses = {name: {text: 1} for name, text in read.items()}
        assert loss_unseen(problem, policy, written, guesses) <= 0, (misread, read[misread], written, key)


def test_a_slip_that_might_be_the_keys_value_keeps_its_follow_through():
    points = {"A": [1, 2], "B": [2, 5], "C": [4, 3], "D": [9, 8], "E": [12, 7]}
    problem = parse_problem({"kind": "centroid", "points": points, "clusters": [["A", "B", "C"], ["D", "E"]]})
    slip = {"centroids/0/0": "4.33", "sse_by_cluster/0": "21.33", "sse": "26.33"}
    written = texts_for({"q": problem.solution()}, fields_of({"q": problem}))
    written |= {f"answers/q/{name}": text for name, text in slip.items()}
    guesses = {name: {text: 1} for name, text in written.items()} | {
        "answers/q/centroids/0/0": {"4.33": 0.6, "2.33": 0.4}
    }
    assert loss_unseen(problem, Policy(), written, guesses) == 0
