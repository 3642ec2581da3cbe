"""What is stored: format 2, the migration from format 1, and records that go missing."""

import json
import shutil
from decimal import Decimal
from pathlib import Path
from typing import get_args

import pytest
from pypdf import PdfReader

import grader as package
from grader import api
from grader.core import files
from grader.core.languages import catalogue
from grader.core.messages import Voice
from grader.exercises.kinds.concepts import Topic
from tests.helpers import DATA, UNIT_KMEANS, Course, grader, snapshot, write
from tests.interruptions import Interrupted, stopping_at


def copy_of(name, target="stored"):
    return Path(shutil.copytree(DATA / name, target))


def grades(folder):
    students = json.loads((folder / "results/results.json").read_bytes())["students"]
    return {each["student"]: (each["status"], each["total"], each["file"]) for each in students}


def marks(folder):
    """Each student's total, and the marks of each of their exercises."""
    students = json.loads((folder / "results/results.json").read_bytes())["students"]
    return {
        each["student"]: {name: exercise["marks"] for name, exercise in each["exercises"].items()} | {"": each["total"]}
        for each in students
    }


def test_a_stored_term_marks_as_it_did():
    folder = copy_of("format-2")
    expected, before = grades(folder), snapshot(folder)
    assert {r.student: (r.status, r.total, r.file) for r in api.Course(folder).results()} == expected
    assert snapshot(folder) == before
    assert api.grade(folder).counts["changed"] == 0 and grades(folder) == expected


@pytest.mark.parametrize("name", ["format-1", "format-1-term"])
def test_format_1_marks_the_same_files_and_lists_each_mark_that_moves(name):
    """Never regenerate these folders: they stand for what users have stored."""
    folder = copy_of(name)
    expected = {student: (status, file) for student, (status, _, file) in grades(folder).items()}
    old, before = marks(folder), snapshot(folder)
    assert {r.student: (r.status, r.file) for r in api.Course(folder).results()} == expected
    assert snapshot(folder) == before

    summary, voice = api.grade(folder), Voice("es")
    new, report = marks(folder), (folder / "results/report.html").read_text()
    moved = [student for student in old if old[student] != new[student]]
    assert summary.counts["changed"] == len(moved)
    for student in moved:
        (line,) = (line.strip() for line in str(summary).splitlines() if f"({student})" in line and "→" in line)
        assert line in report
        for exercise in old[student]:
            was, now = (voice(Decimal(str(each[student][exercise]))) for each in (old, new))
            if exercise:
                assert (f"{exercise}: {was} → {now}" in line) == (was != now)
            else:
                assert f": {was} / " in line and f"→ {now} / " in line
    assert api.grade(folder).counts["changed"] == 0


def test_marks_that_move_are_listed_although_the_total_stays():
    course = Course()
    course.override("001,q1,4,", "001,q2,1,")
    course.grade()
    course.override("001,q1,3,", "001,q2,2,")
    assert "5 / 10 → 5 / 10 (q1: 4 → 3; q2: 1 → 2)" in course.grade().stdout


def test_the_migration_keeps_everything_and_adds_texts_and_boxes():
    folder = copy_of("format-1-term")
    old = {name: (folder / "instructor" / name).read_bytes() for name in ("manifest.json", "submissions/log.json")}
    api.grade(folder)
    assert {name: (folder / "instructor/format-1" / Path(name).name).read_bytes() for name in old} == old
    before, after = json.loads(old["manifest.json"]), json.loads((folder / "instructor/manifest.json").read_bytes())
    for was, now in zip(before["sheets"], after["sheets"], strict=True):
        assert {key: now[key] for key in was if key != "earlier"} == {key: was[key] for key in was if key != "earlier"}
        assert [each["problems"] for each in now["earlier"]] == [each["problems"] for each in was["earlier"]]
    assert (after["format"], after["program"], after["sheets"][0]["program"]) == (2, package.__version__, "1.0.0")
    assert after["sheets"][0]["box_map"] == after["box_maps"][0]["id"]


def test_format_1_is_migrated_with_the_words_that_its_students_read():
    """If this fails, a question was reworded: add its old words to exercise_templates/migration."""
    folder = copy_of("format-1")
    api.grade(folder)
    texts = json.loads((folder / "instructor/manifest.json").read_bytes())["assignment"]["issued_wording"]
    assert (texts.pop("terms.cluster")["es"], texts.pop("terms.sse")["es"]) == ("grupo", "SSE")
    assert files.digest(json.dumps(texts, sort_keys=True))[:12] == "07882f22e40a"


def test_format_1_keeps_the_words_of_every_concept_and_of_the_activity():
    folder = copy_of("format-1")
    manifest = folder / "instructor/manifest.json"
    data = json.loads(manifest.read_bytes())
    replacements = {
        "concepts": {"kind": "concepts", "questions": [{"topic": topic} for topic in get_args(Topic)]},
        "kmeans": UNIT_KMEANS | {"shown": 1, "max_iterations": 2},
    }
    problems = data["sheets"][0]["problems"]
    problems |= {name: replacements.get(problem["kind"], problem) for name, problem in problems.items()}
    write(manifest, data)
    api.grade(folder)
    texts = json.loads(manifest.read_bytes())["assignment"]["issued_wording"]
    assert (texts["kmeans.converged"]["en"], texts["kmeans.last_sse"]["en"]) == ("Has it converged?", "Final SSE")
    del texts["terms.cluster"], texts["terms.sse"]
    del texts["kmeans.task_solution"]  # 1.0.0 had the box, and did not ask for it
    assert files.digest(json.dumps(texts, sort_keys=True))[:12] == "c78b7cf802ee"


def test_a_reprint_keeps_the_issued_words_and_stores_those_that_it_adds():
    course = Course('[[exercise]]\nkind = "kmeans"\nshown = 1\nmax_iterations = 2', "id\n1")
    data = course.manifest
    texts = data["assignment"]["issued_wording"]
    added = texts.pop("kmeans.task_solution")
    texts["kmeans.converged"]["en"] = "Has it converged?"
    write(course.root / "instructor/manifest.json", data)
    course.generate("--reprint")
    page = (course.home("1") / "answers.html").read_text()
    assert "Has it converged?" in page and Voice().say("kmeans.task_solution") in page
    assert course.manifest["assignment"]["issued_wording"] == texts | {"kmeans.task_solution": added}


@pytest.mark.parametrize("step", range(1, 7))
def test_an_interrupted_migration_finishes_later(step):
    whole, folder = copy_of("format-1-term", "whole"), copy_of("format-1-term")
    api.grade(whole)
    with pytest.raises(Interrupted), stopping_at(step):
        api.grade(folder)
    api.grade(folder)
    assert grades(folder) == grades(whole)
    assert list(snapshot(folder / "instructor").values()) == list(snapshot(whole / "instructor").values())


def test_an_override_from_format_1_belongs_to_the_attempt_that_it_was_applied_to():
    folder = copy_of("format-1")
    sheet = api.Course(folder).students()[1].sheet
    api.grade(folder, [write("new.json", {"sheet": sheet, "answers": {"q1": {"sse": 1}}})])
    assert [concern.kind for concern in api.Course(folder).result("002").concerns] == ["stale"]


def test_format_1_keeps_a_file_that_came_back_and_a_group_whose_member_moved():
    folder = copy_of("format-1-term")
    manifest, log = (folder / "instructor" / name for name in ("manifest.json", "submissions/log.json"))
    data = json.loads(log.read_bytes())
    first, second = data["imports"][:2]
    data["imports"].append(first | {"files": [first["files"][0], *second["files"][1:]]})
    write(log, data)
    data = json.loads(manifest.read_bytes())
    data["sheets"][6]["group"], data["reissues"][0]["students"] = "Red", ["008"]
    write(manifest, data)
    said = str(api.grade(folder))
    assert (grades(folder)["001"][1], grades(folder)["007"][1]) == (8, 6) and "1.0.0" in said


def test_an_upgrade_cannot_reword_what_was_asked(monkeypatch):
    course = Course('[[exercise]]\nkind = "concepts"\ntopics = ["stop"]\nquestions = 1\npictures = 0', "id\n1")
    asked = {key: Voice("es").say(f"concepts.{key}") for key in ("stop", "stop_0", "stop_3", "stop_why", "task")}
    for key in asked:
        monkeypatch.setitem(catalogue("concepts"), key, {"en": "Reworded", "es": "Reworded"})
    course.edit("seed = 7", 'seed = 7\nlanguage = "es"')
    course.generate("--reprint")
    course.grade(write("a.json", course.key("1")))
    page = (course.root / "results/feedback/1.html").read_text()
    assert all(text in page for text in asked.values())
    assert "Reworded" not in page + (course.home("1") / "answers.html").read_text()


def test_the_manifest_says_where_each_box_lies():
    course = Course(pdf=True)
    first = course.sheets["001"]["box_map"]
    course.edit("seed = 7", 'seed = 7\npaper = "letter"')
    grader("generate", course.file, "--reprint")
    sheet = course.sheets["001"]
    (boxes,) = (each for each in course.manifest["box_maps"] if each["id"] == sheet["box_map"])
    assert sheet["earlier_box_maps"] == [first] and (boxes["width"], boxes["height"]) == (612, 792)
    pages = enumerate(PdfReader(course.home("001") / "worksheet.pdf").pages, 1)
    fields = [(n, note.get_object()) for n, page in pages for note in page.get("/Annots", [])]
    assert {
        box["field"]: [box["page"], box["x"], 792 - box["y"] - box["height"], box["x"] + box["width"], 792 - box["y"]]
        for box in boxes["boxes"]
    } == {f["/T"]: pytest.approx([n, *f["/Rect"]], abs=0.11) for n, f in fields if f["/T"].startswith("answers/")}


@pytest.mark.parametrize("step", [2, 4, 7])
def test_an_interrupted_first_run_is_finished_with_its_boxes(step):
    with pytest.raises(Interrupted), stopping_at(step + 6):
        Course(pdf=True)
    assert all(sheet["box_map"] for sheet in Course(pdf=True).sheets.values())


@pytest.mark.parametrize("lost", ["instructor/manifest.json", "instructor"])
def test_a_lost_manifest_is_refused(lost):
    course = Course()
    (course.root / lost).rename("elsewhere")
    before = snapshot(course.root)
    assert "restore it" in course.generate(status=2).stderr and "restore it" in course.grade(status=2).stderr
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "is missing"),
        ("[]", "damaged"),
        ('{"format": 1, "imports": [3]}', "damaged"),
        ('{"format": 3}', "Upgrade"),
    ],
)
def test_a_lost_or_damaged_log_blanks_nobodys_mark(content, cause):
    course = Course()
    course.grade(write("a.json", course.key("001")))
    log = course.root / "instructor/submissions/log.json"
    log.unlink() if content is None else write(log, content)
    assert cause in course.grade(status=2).stderr and course.totals["001"] == 10


@pytest.mark.parametrize("name", ["q1.arff", "answers.json", "answers.html"])
def test_a_deleted_file_is_written_again(name):
    course = Course('[[exercise]]\nkind = "weka"')
    before = snapshot(course.root)
    (course.home("002") / name).unlink()
    course.generate()
    assert snapshot(course.root) == before
