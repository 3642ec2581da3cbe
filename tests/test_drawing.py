"""Drawn problems are fair, checked with numpy and SciPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from grader import api
from grader.core.errors import GraderError
from tests.helpers import FOUR, Course, drawn, write


def roster(numbers):
    return "id\n" + "\n".join(f"s{n}" for n in numbers)


def test_500_students_get_different_problems_with_equal_work():
    sheets = Course(FOUR, roster(range(500))).sheets.values()
    assert len({sheet["sheet"] for sheet in sheets}) == 500
    for name in ("q1", "q2", "q3", "q4"):
        problems = [sheet["problems"][name] for sheet in sheets]
        assert len(set(map(json.dumps, problems))) == 500
        answers = (api.solve(problem).answer for problem in problems)
        assert len({tuple(len(v) for v in answer.values() if isinstance(v, list | dict)) for answer in answers}) == 1


def test_roster_order_and_newcomers_change_no_other_sheet():
    before = Course(FOUR, roster(range(6))).sheets
    api.generate("hw.toml", roster=write("other.csv", roster([9, 5, 4, 3, 2, 1, 0])), out="other", pdf=False)
    after = {
        sheet["student"]: sheet for sheet in json.loads(Path("other/instructor/manifest.json").read_bytes())["sheets"]
    }
    assert {student: after[student] for student in before} == before


@pytest.mark.parametrize("settings", [{}, {"k": 3, "iterations": 3}, {"dimensions": 1}, {"metric": "manhattan"}])
def test_kmeans_has_no_near_tie_or_lonely_cluster(settings):
    for seed in range(25):
        problem = drawn("kmeans", seed, **settings)
        data, rows = problem.stored(), problem.solution()["iterations"]
        assert len(rows) == settings.get("iterations", 2)
        assert min(len(cluster) for row in rows for cluster in row["clusters"]) >= 2
        for centroids in (data["centroids"], *(row["centroids"] for row in rows)):
            metric = "cityblock" if data["metric"] == "manhattan" else "euclidean"
            gaps = np.sort(cdist(list(data["points"].values()), centroids, metric))
            assert (gaps[:, 1] - gaps[:, 0]).min() > 0.05


@pytest.mark.parametrize(
    "settings", [{}, {"eps": 2}, {"eps": 1}, {"eps": 3, "min_pts": 5}, {"min_pts": 3, "dimensions": 1}]
)
def test_dbscan_has_no_pair_at_eps_and_every_role(settings):
    for seed in range(25):
        problem = drawn("dbscan", seed, **settings)
        data, key = problem.stored(), problem.solution()
        assert np.abs(pdist(list(data["points"].values())) - data["eps"]).min() > 0.01
        assert key["core"] and key["border"] and len(key["noise"]) == 2 and len(key["clusters"]) == 2


def test_whether_it_has_converged_varies_across_the_class():
    answers = [drawn("kmeans", seed, shown=1, max_iterations=2).solution() for seed in range(20)]
    assert {answer["converged"] for answer in answers} == {True, False}
    assert {len(answer["iterations"]) for answer in answers} == {1}


def test_scaling_and_restarts_end_differently():
    for seed in range(10):
        scaling, restarts = drawn("scaling", seed).solution(), drawn("restarts", seed).solution()
        assert sorted(scaling["raw_clusters"]) != sorted(scaling["scaled_clusters"])
        assert restarts[f"sse_{restarts['best']}"] < 0.9 * restarts[f"sse_{3 - restarts['best']}"]


def test_the_pictures_cover_all_four_outcomes():
    for seed in range(6):
        assert {question.right for question in drawn("concepts", seed, questions=0, pictures=4).questions} == {
            0,
            1,
            2,
            3,
        }


@pytest.mark.parametrize(
    ("kind", "settings", "named"),
    [("kmeans", {"points": 5, "iterations": 5}, "iterations"), ("dendrogram", {"cut": {"height": 500}}, "cut")],
)
def test_impossible_settings_name_the_one_to_loosen(kind, settings, named):
    with pytest.raises(GraderError, match=named):
        drawn(kind, **settings)


@pytest.mark.parametrize("settings", [{}, {"dimensions": 1, "points": 7}, {"shown": 1, "max_iterations": 2}])
def test_halving_the_points_by_eye_misplaces_two_in_the_first_iteration_asked(settings):
    for seed in range(6):
        problem = drawn("kmeans", seed, **settings)
        points, cluster = problem.stored()["points"], set(problem.solution()["iterations"][0]["clusters"][0])
        for axis in range(settings.get("dimensions", 2)):
            order = sorted(points, key=lambda label: points[label][axis])
            for half in {len(order) // 2, (len(order) + 1) // 2}:
                misplaced = len(cluster ^ set(order[:half]))
                assert min(misplaced, len(order) - misplaced) >= 2


@pytest.mark.parametrize("points", [5, 6, 7])
def test_the_later_merges_of_a_small_tree_are_no_entries_of_the_matrix(points):
    for seed in range(15):
        merges = drawn("dendrogram", seed, points=points).solution()["merges"]
        assert all(len(merge["members"]) > 2 for merge in merges[len(merges) // 2 :])


def test_a_tree_that_takes_work_is_only_preferred():
    settings = {"linkage": "complete", "data": "similarities", "cut": "none"}
    assert drawn("dendrogram", points=4, **settings)
    shapes = {
        len(drawn("dendrogram", seed, points=4, linkage="single").solution()["merges"][1]["members"])
        for seed in range(12)
    }
    assert shapes == {2, 3}
