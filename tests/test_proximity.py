"""Building a matrix of distances or similarities."""

import copy
import json
from random import Random

import pytest
from pypdf import PdfReader
from scipy.spatial.distance import pdist, squareform

from benchmarks.simulation import report
from benchmarks.simulation.running import simulate
from benchmarks.simulation.settings import Setting
from grader import api
from grader.core.errors import GraderError
from grader.core.languages import LANGUAGES, catalogue
from grader.core.messages import Voice
from grader.core.parallel import Workers
from grader.exercises.registry import parse_problem
from tests.helpers import (
    Course,
    drawn,
    fill_form,
    fill_pdf,
    marked,
    mistakes,
    pdf_text,
    score,
    serious_findings,
    statuses,
)

IN_SCIPY = {
    "euclidean": "euclidean",
    "manhattan": "cityblock",
    "cosine": "cosine",
    "jaccard": "jaccard",
    "matching": "hamming",
}
EXERCISE = '[[exercise]]\nkind = "proximity"\n'
every_measure = pytest.mark.parametrize("measure", IN_SCIPY)


def given(measure, **points):
    return {"kind": "proximity", "measure": measure, "points": points}


def entries(data):
    key = api.solve(data).answer
    return [value for name, row in key.items() if name.startswith("row") for value in row.values()]


def feedback(problem, answer):
    return " ".join(step["message"] for step in marked(problem, answer)["steps"])


@every_measure
def test_keys_are_scipys(measure):
    rng = Random(0)
    problems = [drawn("proximity", seed, measure=measure).stored() for seed in range(4)]
    if measure not in ("jaccard", "matching"):
        problems.append(given(measure, **{x: [rng.randint(-90, 90) / 10 for _ in range(5)] for x in "PQRSTUV"}))
    for data in problems:
        distances = squareform(pdist(list(data["points"].values()), IN_SCIPY[measure]))
        below = {(i, j): distances[i, j] for i in range(len(distances)) for j in range(i)}
        is_a_distance = measure in ("euclidean", "manhattan")
        assert entries(data) == pytest.approx([gap if is_a_distance else 1 - gap for gap in below.values()])
        labels = list(data["points"])
        assert set(api.solve(data).answer["closest"]) == {labels[n] for n in min(below, key=below.get)}


def test_the_published_example_of_jaccard():
    """From sjackson-ds25.github.io/MachineLearning/Jaccard_coefficient.html, which gives the distances, 1 − s."""
    data = given("jaccard", Jack=[1, 0, 1, 0, 0, 0], Mary=[1, 0, 1, 0, 1, 0], Jim=[1, 1, 0, 0, 0, 0])
    assert [round(1 - entry, 2) for entry in entries(data)] == [0.33, 0.67, 0.75]
    distances = {"row_2": [0.33], "row_3": [0.67, 0.75], "closest": "Jack, Mary"}
    assert mistakes(data, distances) == {"one-minus"} and statuses(data, distances)[-1] == "correct"


@pytest.mark.parametrize(
    ("measure", "published"),
    [("manhattan", [5, 3, 6, 6, 1, 7]), ("euclidean", [3.61, 2.24, 5.10, 4.24, 1.00, 5.39])],
)
def test_the_published_example_of_distances(measure, published):
    """From raitsemester6.vercel.app/docs/core/curated/BDA/IA2-Topic-4."""
    data = given(measure, X1=[1, 2], X2=[3, 5], X3=[2, 0], X4=[4, 5])
    answer = {"row_2": published[:1], "row_3": published[1:3], "row_4": published[3:], "closest": "x2, x4"}
    assert [round(entry, 2) for entry in entries(data)] == published and score(data, answer) == 1


def test_the_published_example_of_a_cosine():
    """From the same page. Two objects leave no pair to choose."""
    data = given("cosine", A=[1, 2, 0], B=[2, 1, 1])
    assert score(data, {"lengths": ["√5", "√6"], "row_2": [0.73]}) == 1


def test_cosines_follow_from_a_wrong_length():
    data = given("cosine", A=[3, 4], B=[1, 0], C=[0, 2])
    answer = {"lengths": [6, 1, 2], "row_2": [0.5], "row_3": [0.67, 0], "closest": "A, C"}
    assert statuses(data, answer) == ["partial", "follow_through", "follow_through", "correct"]


def test_the_closest_pair_follows_from_a_slip_and_may_be_any_of_a_tie():
    data = given("manhattan", A=[0, 0], B=[1, 2], C=[2, 4], D=[9, 9])
    key = api.solve(data).answer
    assert [score(data, key | {"closest": pair}) == 1 for pair in ("AB", "BC", "AC", "ABC")] == [1, 1, 0, 0]
    slipped = key | {"row_4": [18, 15, 2], "closest": "C-D"}
    assert statuses(data, slipped)[-2:] == ["partial", "follow_through"]


@pytest.mark.parametrize(
    ("measure", "mistake", "rows"),
    [
        ("jaccard", "one-minus", [[0.33], [0.75, 0.8]]),
        ("matching", "one-minus", [[0.2], [0.6, 0.8]]),
        ("matching", "undivided-matches", [[4], [2, 1]]),
    ],
)
def test_a_wrong_rule_is_named_and_earns_only_the_pair_that_follows(measure, mistake, rows):
    """Of 7 parts, the pair has 1 and each entry 2."""
    data = given(measure, A=[1, 1, 0, 0, 0], B=[1, 1, 1, 0, 0], C=[1, 0, 0, 1, 1])
    answer = {"row_2": rows[0], "row_3": rows[1], "closest": "A, B"}
    assert mistakes(data, answer) == {mistake}
    assert score(data, answer) == pytest.approx(1 / 7, abs=1e-3)


def assert_a_triangle(corners):
    """Of the boxes of five objects, by their row's key and their column's label."""
    lefts = [{round(x) for (_, column), (x, _) in corners.items() if column == label} for label in "ABCD"]
    tops = [{round(y) for (row, _), (_, y) in corners.items() if row == f"row_{n}"} for n in range(2, 6)]
    assert len(corners) == 10
    for lines in (lefts, tops):
        assert [len(line) for line in lines] == [1, 1, 1, 1]
        places = [min(line) for line in lines]
        assert places == sorted(set(places))


def test_the_fields_of_the_pdf_are_one_triangle_and_are_marked():
    course = Course(EXERCISE, pdf=True)
    worksheet = course.home("001") / "worksheet.pdf"
    widgets = [each.get_object() for each in PdfReader(worksheet).pages[0]["/Annots"]]
    boxes = [each for each in widgets if "/row_" in each["/T"]]
    assert_a_triangle({tuple(each["/T"].split("/")[2:]): (each["/Rect"][0], -each["/Rect"][1]) for each in boxes})
    assert "Distances" in pdf_text(worksheet) and "Row B" not in pdf_text(worksheet)
    course.grade(fill_pdf(worksheet, course.key("001"), "filled.pdf"))
    assert course.totals["001"] == 1


def test_the_boxes_of_the_page_are_one_triangle_and_are_marked(page):
    course = Course(EXERCISE)
    page.goto((course.home("001") / "answers.html").resolve().as_uri())
    boxes = {box.get_attribute("data-path"): box.bounding_box() for box in page.locator("[data-step^=row_]").all()}
    assert_a_triangle({tuple(json.loads(path)[1:]): (box["x"], box["y"]) for path, box in boxes.items()})
    assert max(box["x"] + box["width"] for box in boxes.values()) <= page.viewport_size["width"]
    assert page.locator("[data-note=row_4]").get_attribute("data-title") == "Row D"
    assert serious_findings(page) == []
    fill_form(page, course.key("001")["answers"])
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("page.json")
    course.grade("page.json")
    assert course.totals["001"] == 1


@every_measure
def test_one_miscopied_value_is_one_slip(measure):
    data = drawn("proximity", measure=measure).stored()
    misread = copy.deepcopy(data)
    misread["points"]["C"][1] = int(not data["points"]["C"][1])
    answer = api.solve(misread).answer
    assert 0.875 <= score(data, answer) < 1 and "of C as" in feedback(data, answer)


@every_measure
def test_every_step_has_a_hint_and_every_misconception_a_name(measure):
    problem = drawn("proximity", measure=measure)
    for voice in map(Voice, LANGUAGES):
        assert all(voice(step.hint().idea) and voice(list(step.hint().numbers)) for step in problem.key.steps)
    for each in problem.misconceptions():
        assert each.id in catalogue("mistakes") or f"name_{each.id}" in catalogue("proximity")


@every_measure
def test_simulated_students_meet_the_targets(measure):
    setting = Setting("proximity", {"measure": measure})
    outcomes = simulate(setting, 10, Workers(jobs=1), slipping=1, most_slips=20)
    assert [line for outcome in outcomes if not outcome.holds for line in report.cases(setting, outcome)] == []


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (given("jaccard", A=[1, 2], B=[0, 1]), "binary"),
        (given("jaccard", A=[0, 0], B=[0, 0]), "not defined"),
        (given("cosine", A=[0, 0], B=[0, 1]), "not defined"),
        (given("euclidean", A=[0, 0]), "from 2 to 20"),
    ],
)
def test_what_has_no_matrix_is_refused(data, reason):
    with pytest.raises(GraderError, match=reason):
        parse_problem(data)
