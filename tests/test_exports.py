"""What all exports share, and the autograder."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests import platforms
from tests.helpers import FOUR, Course, grader, write
from tests.platforms import ANA, CY, export, rows


def test_an_export_never_carries_grades_from_before_a_correction(marked_class):
    course = marked_class
    course.override(f"{ANA},q2,3,appeal")
    said = grader("export", course.root, "--to", "moodle-grades", "--roster", platforms.worksheet()).stdout
    assert rows(course.root / "exports/moodle-grades.csv")[1][-1] == "70.00"
    assert CY in said and "Allow updating records" in said


@pytest.mark.parametrize(
    ("target", "roster", "advice"),
    [
        ("moodle-handout", platforms.participants, "Download grading worksheet"),
        ("canvas-grades", platforms.worksheet, "Canvas's gradebook"),
        ("blackboard-grades", platforms.canvas, "Blackboard's gradebook"),
        ("canvas-grades", lambda: write("c.csv", platforms.CANVAS["en"].replace("Clustering", "Lab")), "--column"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(marked_class, target, roster, advice):
    assert advice in grader("export", marked_class.root, "--to", target, "--roster", roster(), status=2).stderr


@pytest.mark.parametrize("out", ["students/quiz.xml", "instructor/overrides.csv"])
def test_an_export_neither_leaks_nor_overwrites_records(marked_class, out):
    course = marked_class
    assert (
        out
        in grader(
            "export", course.root, "--to", "moodle-quiz", "--variants", 1, "--out", course.root / out, status=2
        ).stderr
    )


def test_the_autograder_runs_for_real():
    course, root = Course(FOUR, write("roster.csv", platforms.GRADESCOPE)), Path("autograder").absolute()
    with zipfile.ZipFile(export(course, "gradescope")) as file:
        file.extractall(root / "source")
        assert file.getinfo("run_autograder").external_attr >> 16 & 0o111
    shutil.copy(root / "source/run_autograder", root)
    subprocess.run(["bash", root / "source/setup.sh"], check=True)

    def run(submission, email=ANA):
        write(root / "submission/answers.json", submission)
        write(root / "submission_metadata.json", {"users": [{"email": email.upper(), "name": "Sample", "id": 1}]})
        subprocess.run(["bash", "run_autograder"], cwd=root, check=True)
        return json.loads((root / "results/results.json").read_bytes())

    right, wrong = run(course.key("0041")), run(course.key("0041", "q1"))
    assert (right["score"], wrong["score"]) == (10, 2.5)
    assert sum(test["score"] for test in wrong["tests"]) == pytest.approx(2.5, abs=0.01)
    assert {test["visibility"] for test in wrong["tests"]} == {"after_due_date"} and wrong["output"] == right["output"]
    for results, cause in (
        (run('{"answers": {'), "line 1"),
        (run(course.key("0042")), "not yours"),
        (run("{}", "x@example.edu"), "No sheet"),
        (run(course.key("0041") | {"answers": {"q1": {"sse": "many"}}}), "NOT be marked"),
    ):
        assert (
            results["score"] == 0
            and "tests" not in results
            and cause in results["output"]
            and "0042" not in results["output"]
            and "overrides" not in results["output"]
        )


def test_the_autograder_has_no_seed_even_after_a_new_one():
    course = Course(FOUR, write("roster.csv", platforms.GRADESCOPE))
    for old, new in (("seed = 7", "seed = 918273645"), ("seed = 918273645", "seed = 546372819")):
        course.edit(old, new)
        course.generate("--reissue", "all")
    shipped = zipfile.ZipFile(export(course, "gradescope")).read("manifest.json").decode()
    assert "918273645" not in shipped and "546372819" not in shipped
