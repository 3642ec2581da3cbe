"""Each export, read back the way that its platform reads it."""

import base64
import csv
import html
import io
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from grader import api
from grader.course.folder import Folder
from grader.course.issuing.sheets import draw_problem
from grader.exercises.registry import kind_names
from tests import platforms
from tests.helpers import FOUR, Course, grader, write
from tests.platforms import ANA, CY, NAMESAKE

both_languages = pytest.mark.parametrize("language", ["en", "es"])


@pytest.fixture
def course():
    """Ana has 4 out of 10, her namesake has 10, and Cy handed in nothing."""
    course = Course(roster=platforms.participants())
    course.grade(write("a.json", course.key(ANA, "q1")), write("b.json", course.key(NAMESAKE)))
    return course


def export(course, target, roster=None, **options):
    return api.export(course.root, target, roster=roster, **options).path


def rows(path, encoding="utf-8-sig", **dialect):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(encoding), newline=""), **dialect))


def feedback_files(path):
    """As Moodle reads the zip: five parts, split at underscores."""
    with zipfile.ZipFile(path) as file:
        parts = {name: name.split("_", 4) for name in file.namelist()}
        assert all(each[2:4] == ["assignsubmission", "file"] for each in parts.values())
        return {(each[1], each[4]): file.read(name) for name, each in parts.items()}


@both_languages
def test_moodle_handout(language):
    course = Course('[[exercise]]\nkind = "weka"', platforms.participants(), pdf=True)
    assert feedback_files(export(course, "moodle-handout", platforms.worksheet(language))) == {
        (number, name): (course.home(email) / name).read_bytes()
        for number, email in zip(("51", "52", "53"), platforms.EMAILS)
        for name in ("worksheet.pdf", "answers.html", "q1.arff")
    }


@both_languages
def test_moodle_feedback(course, language):
    files = feedback_files(export(course, "moodle-feedback", platforms.worksheet(language)))
    assert list(files) == [("51", "feedback.html"), ("52", "feedback.html")]
    assert b"4 / 10" in files["51", "feedback.html"] and NAMESAKE.encode() in files["52", "feedback.html"]


@both_languages
def test_moodle_grades_change_only_grades_and_comments(course, language):
    source = platforms.worksheet(language)
    before, after = rows(source), rows(export(course, "moodle-grades", source))
    assert [row[4] for row in after[1:3]] == ["40.00", "100.00"]
    assert [row[:4] + row[5:-1] for row in after] == [row[:4] + row[5:-1] for row in before]
    assert (after[0], after[3]) == (before[0], before[3]) and after[1][-1].startswith("See me, please [")
    again = export(
        course, "moodle-grades", write("again.csv", (course.root / "exports/moodle-grades.csv").read_bytes())
    )
    assert rows(again) == after


@both_languages
def test_moodle_gradebook_import_has_only_graded_students(course, language):
    table = rows(export(course, "moodle-grades", platforms.participants(language)))
    assert [row[:2] for row in table[1:]] == [[ANA, "4.00"], [NAMESAKE, "10.00"]]


@both_languages
def test_canvas_grades(course, language):
    source, separator = platforms.canvas(language), ",;"[language == "es"]
    before, after = (
        rows(source, delimiter=separator),
        rows(export(course, "canvas-grades", source), delimiter=separator),
    )
    assert [row[:5] for row in after] == [row[:5] for row in before]
    assert after[0][5] == "Clustering (90817)" and "Essay (7)" not in after[0]
    assert [row[5].replace("8,5", "8.5") for row in after[-4:]] == ["8.00", "20.00", "8.50", ""]


def test_blackboard_grades(course):
    source = platforms.blackboard()
    before, after = (
        rows(path, "utf-16", delimiter="\t") for path in (source, export(course, "blackboard-grades", source))
    )
    assert [row[:5] for row in after] == [row[:5] for row in before]
    assert [row[5] for row in after] == [before[0][5], "8.00", "20.00", "8.50"]


def test_an_export_never_carries_grades_from_before_a_correction(course):
    course.override(f"{ANA},q2,3,appeal")
    said = grader("export", course.root, "--to", "moodle-grades", "--roster", platforms.worksheet()).stdout
    assert rows(course.root / "exports/moodle-grades.csv")[1][4] == "70.00"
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
def test_a_file_that_cannot_serve_is_refused(course, target, roster, advice):
    assert advice in grader("export", course.root, "--to", target, "--roster", roster(), status=2).stderr


@pytest.mark.parametrize("out", ["students/quiz.xml", "instructor/overrides.csv"])
def test_an_export_neither_leaks_nor_overwrites_records(course, out):
    assert (
        out
        in grader(
            "export", course.root, "--to", "moodle-quiz", "--variants", 1, "--out", course.root / out, status=2
        ).stderr
    )


def cloze_fields(text):
    """Moodle's documented grammar: {weight:TYPE:answer~answer}, each answer being [= or %n%]text[#feedback]."""
    for weight, kind, body in re.findall(r"\{(\d*):([A-Z_]+):(.*?)(?<!\\)\}", text):
        answers = []
        for answer in body.split("~"):
            credit, value, feedback = re.fullmatch(r"(=|%-?\d+%|)(.*?)(?:(?<!\\)#(.*))?", answer).groups()
            answers.append((100 if credit == "=" else int(credit.strip("%") or 0), html.unescape(value), feedback))
        yield int(weight), kind, answers


def numerical(answers, response):
    """The first match wins."""
    spans = ((credit, *map(float, text.split(":")), feedback) for credit, text, feedback in answers)
    return next(
        ((credit, said) for credit, value, margin, said in spans if abs(response - value) <= margin + 1e-12), (0, None)
    )


def responses(value, key, names):
    """What a student types or picks for a JSON answer, field by field."""
    if isinstance(value, dict):
        return [each for name, item in value.items() for each in responses(item, name, names)]
    if key in ("core", "border", "noise", "members"):
        return [set(value)]
    if isinstance(value, list) and isinstance(value[0], list) and isinstance(value[0][0], str):
        return [
            next(((n + 1, cluster[0]) for n, cluster in enumerate(value) if name in cluster), None) for name in names
        ]
    if isinstance(value, list):
        return [each for item in value for each in responses(item, "", names)]
    return [{True: "yes", False: "no"}[value] if isinstance(value, bool) else value]


def test_the_key_earns_full_marks_from_the_quiz():
    course = Course(
        "".join(f'[[exercise]]\nkind = "{kind}"\n' for kind in kind_names()), "id\n1", 'title = "A/B ]]> {1:NM:=1}"'
    )
    root, plan = (
        ElementTree.parse(export(course, "moodle-quiz", variants=3)).getroot(),
        Folder(course.root).load_manifest().assignment,
    )
    assert [question.get("type") for question in root] == ["category", "cloze", "cloze", "cloze"] * len(plan.exercises)
    assert root[0].find("category/text").text.startswith("A//B ]]> {1:NM:=1}/q1 ")
    questions = iter(root.findall("question[@type='cloze']"))
    for exercise, variant in ((exercise, n) for exercise in plan.exercises for n in (1, 2, 3)):
        problem, question = draw_problem(exercise, "quiz", plan.seed, exercise.id, variant), next(questions)
        text, data = question.find("questiontext/text").text, problem.stored()
        fields = list(cloze_fields(text))
        assert text.count("{") == len(fields) and question.find("generalfeedback/text").text
        files = {file.get("name"): base64.b64decode(file.text) for file in question.iter("file")}
        assert set(re.findall(r'@@PLUGINFILE@@/([^"]+)', text)) == set(files)
        assert all(
            Image.open(io.BytesIO(content)).getextrema()[0] < 100 for name, content in files.items() if "png" in name
        )
        given = responses(problem.solution(), "", data.get("labels") or list(data.get("points", ())))
        for (weight, kind, answers), response in zip(fields, given, strict=True):
            right = {option for credit, option, _ in answers if credit == 100}
            assert weight > 0
            if kind == "NUMERICAL":
                assert [numerical(answers, typed)[0] for typed in (response, round(response, 2), response + 5)] == [
                    100,
                    100,
                    0,
                ]
            elif kind == "MULTIRESPONSE_H":
                assert right == response
            elif isinstance(response, tuple):
                assert right in ({f"cluster {response[0]}"}, {f"cluster whose first label is {response[1]}"})
            else:
                assert right == {str(response or "in none")}


def test_the_quiz_has_feedback_for_a_misconceptions_value_and_leaves_ties_out():
    given = '[[exercise]]\nkind = "centroid"\nproblem = {points = {A = 4, B = 6, C = 8}, ask = ["sse"]}\n'
    tied = '[[exercise]]\nkind = "dendrogram"\nproblem = {points = {A = 0, B = 1, C = 2}, linkage = "single"}\n'
    summary = api.export(Course(given + tied, options='language = "es"').root, "moodle-quiz")
    ((_, _, answers),) = cloze_fields(ElementTree.parse(summary.path).find(".//questiontext/text").text)
    assert numerical(answers, 8)[0] == 100 and "sin elevarlas al cuadrado" in numerical(answers, 4)[1]
    assert "q2" in str(summary) and "no arrastra los errores" in str(summary)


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
    ):
        assert (
            results["score"] == 0
            and "tests" not in results
            and cause in results["output"]
            and "0042" not in results["output"]
        )
