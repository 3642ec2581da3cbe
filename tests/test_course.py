"""The typed API."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timezone
from pathlib import Path

import pytest

from grader import api
from grader.api import Decision
from grader.course.results import script
from tests.helpers import TWO, Course, pdf_text, snapshot, write
from tests.uploads import ANA_FILE, day, download, worth


def test_queries_give_the_evidence_and_write_nothing():
    folder = Course(options="due = 2026-03-01T12:00:00Z")
    course = api.Course(folder.root)
    course.import_files(download("all.zip", (ANA_FILE + "a.json", worth(folder, "001", 4), day(2))))
    course.import_files(write("b.json", folder.key("002") | {"student": "003"}))
    folder.override("001,q2,1,appeal")
    folder.edit("seed = 7", "seed = 7\nscale_to = 100")
    before = snapshot(folder.root)

    (attempt,) = course.attempts("ana@example.edu")
    (file,) = attempt.files
    assert (attempt.handed_in, attempt.time_evidence, attempt.days_late) == (
        day(2).replace(tzinfo=timezone.utc),
        "platform",
        1,
    )
    assert (file.platform, file.account, file.author_evidence, file.archive) == ("moodle", "11", "name", "all.zip")
    assert course.result("001") == course.results()[0] and course.result("001").total == 50
    assert [(each.kind, each.student) for each in course.attention()] == [("author", "003")]
    assert [student.email for student in course.students()] == ["ana@example.edu", "bo@example.edu", "cy@example.edu"]
    assert course.decisions() == [
        Decision(kind="marks", student="001", exercise="q2", marks=1, out_of=6, reason="appeal")
    ]
    assert snapshot(folder.root) == before


def test_one_student_is_marked_without_the_class(monkeypatch):
    folder = Course()
    folder.grade(*(write(f"{student}.json", folder.key(student)) for student in folder.sheets))
    marked, mark = [], script.mark
    monkeypatch.setattr(script, "mark", lambda *arguments: marked.append(1) or mark(*arguments))
    course = api.Course(folder.root)
    assert course.result("002").total == 10 and len(marked) == 2
    assert [result.total for result in course.results()] == [10, 10, 10] and len(marked) == 2


@pytest.mark.parametrize("language", ["en", "es"])
def test_decisions_are_rows_that_can_be_undone(language):
    folder = Course(options=f'language = "{language}"\ndue = 2026-03-01T12:00:00Z')
    course, path = api.Course(folder.root), folder.root / "instructor/overrides.csv"
    write(path, "My notes;;\nstudent;q1;q2;total\n001;1;2;3\n002;1;1;2\n".encode("cp1252"))
    decisions = [
        Decision(kind="marks", student="ana@example.edu", exercise="q1", marks="3.5", reason='=1+1; "said"\nso'),
        Decision(kind="due", student="001", due=datetime(2026, 3, 5, 10)),
        Decision(kind="absent", student="002"),
    ]
    for _ in range(2):
        course.decide(*decisions)
    assert [(each.status, each.total) for each in api.Course(folder.root).results()] == [
        ("graded", 5.5),
        ("absent", None),
        ("missing", None),
    ]
    assert course.result("001").exercises["q1"].override == '=1+1; "said" so' and len(course.decisions()) == 4
    assert "My notes" in path.read_text() and ";=1+1" not in path.read_text().replace('"', "")
    (result,) = course.undo(Decision(kind="absent", student="bo@example.edu"))
    assert (result.student, result.status) == ("002", "missing")
    course.undo(*course.decisions())
    assert course.decisions() == [] and folder.grade()


@pytest.mark.parametrize(
    ("decision", "cause"),
    [
        (Decision(kind="marks", student="001", exercise="q1", marks=5), "from 0 to 4"),
        (Decision(kind="marks", student="001", exercise="q1"), "allowed: a number"),
        (Decision(kind="marks", student="001", exercise="late", marks=1), "q1, q2, total"),
        (Decision(kind="absent", student="nobody"), "nobody"),
        (Decision(kind="due", student="001"), "not a date"),
        (Decision(kind="accept", student="001"), "does nothing"),
        (Decision(kind="ignore", file="x.json"), "does nothing"),
    ],
)
def test_a_wrong_decision_is_refused_with_the_others(decision, cause):
    folder = Course()
    before = snapshot(folder.root)
    with pytest.raises(api.GraderError, match=cause):
        api.Course(folder.root).decide(Decision(kind="exempt", student="003"), decision)
    assert snapshot(folder.root) == before


@pytest.mark.parametrize(("keep", "total"), [(True, 7), (False, 10)])
def test_a_concern_carries_the_decisions_that_settle_it(keep, total):
    folder = Course()
    course = api.Course(folder.root)
    course.import_files(write("a.json", worth(folder, "001", 4)))
    course.decide(Decision(kind="marks", student="001", exercise="q1", marks=1))
    (concern,) = course.import_files(write("b.json", folder.key("001"))).attention
    (result,) = course.decide(*concern.choices) if keep else course.undo(*concern.undo)
    assert result.total == total and course.attention() == []


def test_an_extension_to_a_date_lasts_all_that_day():
    assert Decision(kind="due", student="001", due=date(2026, 3, 5)).due == datetime(2026, 3, 5, 23, 59, 59)


def test_threads_take_turns_and_lose_nothing():
    write("hw.toml", "seed = 1\n" + TWO)
    course, others = api.Course("hw", jobs=2), [api.Course(name, jobs=1) for name in ("a", "b")]
    with ThreadPoolExecutor(8) as pool:
        issued = [pool.submit(each.issue, "hw.toml", count=count) for each, count in zip((course, *others), (40, 3, 3))]
        assert [job.result().sheets for job in issued] == [40, 3, 3]
        keys = sorted(Path("hw/instructor/keys").glob("*.json"))
        jobs = [pool.submit(course.import_files, keys[:36]), pool.submit(course.export, "class-page")]
        for n in (37, 38, 39):
            jobs.append(
                pool.submit(api.Course("hw").decide, Decision(kind="marks", student=f"0{n}", exercise="total", marks=1))
            )
            jobs += [pool.submit(course.result, "001"), pool.submit(course.attention)]
        assert [job.exception() for job in jobs] == [None] * len(jobs)
    assert [result.total for result in course.results()] == [10] * 36 + [1] * 3 + [None]
    assert pdf_text("a/instructor/keys.pdf") == pdf_text("b/instructor/keys.pdf")


def test_a_threaded_script_without_a_main_guard_is_not_forked_or_run_again():
    write("hw.toml", "seed = 1\n" + TWO)
    program = """
import os, threading
from grader import api
os.register_at_fork(before=lambda: print("forked"))
print("started")
thread = threading.Thread(target=lambda: print(api.generate("hw.toml", count=40, pdf=False, jobs=2).counts["new"]))
thread.start()
thread.join()
"""
    done = subprocess.run([sys.executable, write("server.py", program)], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["started", "40"], "")
