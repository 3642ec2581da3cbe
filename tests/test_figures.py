"""What the figures show, read back by their printed axes and compared with the problem."""

from decimal import Decimal
from random import Random

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from grader import api
from tests.helpers import UNIT_MATRIX, Course
from tests.pictures import TOLERANCE, in_html, in_pdf

SCALES = [("1", 0), ("0.001", 0), ("0.037", -1), ("13", -200), ("2500", 0), ("1", 5000), ("0.1", -3)]
both_forms = pytest.mark.parametrize("form", ["pdf", "html"])
every_scale = pytest.mark.parametrize(("unit", "origin"), SCALES)


def scattered(count, unit, origin, dimensions=2):
    rng = Random(f"{unit} {origin}")
    columns = [rng.sample(range(40), count) for _ in range(dimensions)]
    return {chr(65 + n): [float(Decimal(unit) * x + origin) for x in point] for n, point in enumerate(zip(*columns))}


def pictures_of(problem, form, language="en"):
    path = api.solve(problem, language=language).save(f"solution.{form}")
    return in_pdf(path) if form == "pdf" else in_html(path)


def assert_shows_points(picture, points):
    assert all(pytest.approx(2.4, abs=0.1) in picture.circles_at(point) for point in points.values())
    for label, point in points.items():
        (text,) = (text for text in picture.texts if text.text == label)
        assert abs(text.x - picture.x(point[0])) < 30
        assert picture.left + 5 < picture.x(point[0])
        assert picture.is_line or picture.top + 5 < picture.y(point[1]) < picture.bottom - 5


def assert_shows_tree(picture, labels, merges):
    """Each bracket joins the right two tips, at its height. `merges` is SciPy's."""
    tips = [(next(text.x for text in picture.texts if text.text == label), picture.bottom) for label in labels]
    assert len(picture.brackets) == len(merges)
    for one, other, height, _ in merges:
        (left, right), level = sorted([tips[int(one)], tips[int(other)]]), picture.y(height)
        expected = [left, (left[0], level), (right[0], level), right]
        either_way = (points for each in picture.brackets for points in (each.points, each.points[::-1]))
        assert any(np.allclose(points, expected, atol=TOLERANCE) for points in either_way)
        tips.append(((left[0] + right[0]) / 2, level))


@both_forms
@every_scale
@pytest.mark.parametrize("dimensions", [1, 2])
def test_points_and_centroids(form, unit, origin, dimensions):
    points = scattered(6, unit, origin, dimensions)
    problem = {"kind": "kmeans", "points": points, "centroids": [points["A"], points["B"]], "max_iterations": 1}
    given, *_ = pictures_of(problem, form, "es")
    assert_shows_points(given, points)
    ringed = [label for label, point in points.items() if max(given.circles_at(point)) > 5]
    assert ringed == ["A", "B"]


@both_forms
@every_scale
def test_the_circles_have_the_radius_eps(form, unit, origin):
    points, eps = scattered(7, unit, origin), float(Decimal(unit) * Decimal("11.5"))
    pictures = pictures_of({"kind": "dbscan", "points": points, "eps": eps, "min_pts": 2}, form)
    assert_shows_points(pictures[0], points)
    circled = [(picture, r) for picture in pictures for p in points.values() for r in picture.circles_at(p) if r > 6]
    assert circled
    for picture, radius in circled:
        across, up = picture.x(origin + eps) - picture.x(origin), picture.y(origin) - picture.y(origin + eps)
        assert [across, up] == pytest.approx([radius, radius], abs=TOLERANCE)


@both_forms
@every_scale
def test_heights_and_the_cut(form, unit, origin):
    points = scattered(6, unit, origin)
    merges = linkage(pdist(list(points.values())), "average")
    cut = float(f"{(merges[2][2] + merges[3][2]) / 2:.3g}")
    problem = {"kind": "dendrogram", "points": points, "linkage": "average", "cut": {"height": cut}}
    tree = pictures_of(problem, form)[-1]
    assert_shows_tree(tree, list(points), merges)
    (line,) = (path for path in tree.paths if path.is_dashed)
    assert line.centre[1] == pytest.approx(tree.y(cut), abs=TOLERANCE)


@both_forms
@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_the_units_dendrogram(form, method):
    rows = UNIT_MATRIX["distances"]
    merges = linkage([rows[j - 1][i] for i in range(7) for j in range(i + 1, 7)], method)
    assert_shows_tree(pictures_of(UNIT_MATRIX | {"linkage": method}, form)[-1], UNIT_MATRIX["labels"], merges)


def test_each_students_own_points_and_means_are_on_their_sheet_page_and_key():
    course = Course('[[exercise]]\nkind = "kmeans"', pdf=True)
    for student, sheet in course.sheets.items():
        points = sheet["problems"]["q1"]["points"]
        assert_shows_points(in_pdf(course.home(student) / "worksheet.pdf")[0], points)
        assert_shows_points(in_html(course.home(student) / "answers.html")[0], points)
        second_iteration = in_pdf(course.root / f"instructor/keys/{student}.pdf")[2]
        for cluster in course.key(student)["answers"]["q1"]["iterations"][0]["clusters"]:
            mean = np.mean([points[label] for label in cluster], axis=0)
            assert pytest.approx(5.4, abs=0.1) in second_iteration.circles_at(mean)


@both_forms
def test_the_elbows_curve(form):
    points = dict(zip("ABCDEF", [[0], [2], [10], [14], [40], [46]]))
    best = [["ABCDEF"], ["ABCD", "EF"], ["AB", "CD", "EF"], ["AB", "CD", "E", "F"]]
    curve = pictures_of({"kind": "elbow", "points": points, "clusterings": [list(map(list, p)) for p in best]}, form)[
        -1
    ]
    assert all(curve.circles_at(point) for point in enumerate([5776 / 3, 149, 28, 10], 1))
