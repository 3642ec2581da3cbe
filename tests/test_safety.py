"""Hostile text, limits, and runs that go wrong."""

import errno
import os
import resource
import signal
import subprocess
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import openpyxl
import pytest
from pypdf import PdfReader

from grader.core import limits
from grader.course.folder import Folder
from grader.course.results import script as results
from tests.helpers import TWO, Course, archive, grader, pdf_text, snapshot, write

COMMAND = [sys.executable, "-c", "from grader.cli import main; main()"]
AWKWARD = "id,name\n../up,Ada <b>Bold</b>\nab1,=1+1\nAB1,Zoë {{ 7*7 }}\nCON,</style><script>alert(1)</script>\n"


def test_names_ids_and_answers_stay_text():
    course = Course(roster=AWKWARD, pdf=True)
    folders = [sheet["folder"].lower() for sheet in course.sheets.values()]
    assert len(set(folders)) == 4 and not {"con", "../up"} & set(folders)
    for student, sheet in course.sheets.items():
        assert sheet["name"] in pdf_text(course.home(student) / "worksheet.pdf")
        submission = course.key(student)
        submission["answers"]["q1"]["sse"] = "<img src=x onerror=alert(1)>"
        write(f"in/{sheet['folder']}.json", submission)
    course.grade("in", archive("evil.zip", {"../../escape.json": "{}", "/tmp/escape.json": "{}"}), status=1)
    pages = [data.decode() for path, data in snapshot(course.root).items() if path.suffix == ".html"]
    assert not any(bad in page for page in pages for bad in ("<b>Bold", "<script>alert", "<img src=x"))
    assert "'=1+1" in (course.root / "results/gradebook.csv").read_text()
    assert openpyxl.load_workbook(course.root / "results/gradebook.xlsx").active["B3"].data_type == "s"
    assert sorted(path.name for path in Path().iterdir()) == ["class.csv", "evil.zip", "hw.toml", "in", "output"]
    assert not list(Path().rglob("escape*"))


def test_rendering_fetches_nothing():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        write(
            "style.css",
            f"h1 {{ background: url({address}/a.png) }} @font-face {{ font-family: x; src: url({address}/f) }}",
        )
        course = Course(options='css = "style.css"', pdf=True)
        server.shutdown()
    assert asked == [] and course.summary.attention


def bomb():
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as file, file.open("a.json", "w") as entry:
        for _ in range(250):
            entry.write(bytes(limits.MEGABYTE))
    return ["grade", "output/hw", "bomb.zip"]


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "id"
    book.save("far.xlsx")
    return ["generate", "hw.toml", "--roster", "far.xlsx"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bomb, "unpacks to 250 MB"),
        (
            lambda: ["grade", "output/hw", archive("many.zip", dict.fromkeys(map(str, range(50_001)), ""))],
            "limit is 50000",
        ),
        (lambda: ["solve", write("p.json", " " * (limits.PROBLEM_BYTES + 1))], "limit of 5 MB"),
        (
            lambda: ["solve", write("p.json", {"kind": "centroid", "points": dict.fromkeys(range(501), 1)})],
            "at most 500",
        ),
        (lambda: ["generate", write("deep.toml", "a = " + "[" * 9000), "--count", "1"], "nested"),
        (far_cell, "cells"),
    ],
)
def test_input_past_a_limit_is_refused_within_a_gigabyte(make, cause):
    Course()
    before = snapshot("output")
    done = subprocess.run(
        [*COMMAND, *make()],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert snapshot("output") == before


def test_an_oversized_or_deep_submission_holds_only_its_student():
    course = Course()
    write("in/001.json", b"{" + b" " * limits.FILE_BYTES)
    write("in/002.json", '{"answers": ' + "[" * 50_000)
    write("in/003.json", course.key("003"))
    course.grade("in", status=1)
    assert "20 MB" in course.reason("001") and "nested" in course.reason("002") and course.totals["003"] == 10


def test_a_killed_run_leaves_whole_files_and_the_next_one_finishes():
    arguments = ["generate", str(write("hw.toml", "seed = 1\n" + TWO)), "--count", "120"]
    with subprocess.Popen([*COMMAND, *arguments]) as process:
        while len(list(Path("output/hw/instructor/keys").glob("*.pdf"))) < 5:
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(process.pid, signal.SIGKILL)
    time.sleep(1)  # for its workers to notice
    assert all(PdfReader(path, strict=True).pages for path in Path("output").rglob("*.pdf"))
    grader(*arguments)
    assert len(PdfReader("output/hw/instructor/keys.pdf").outline) == 120
    assert not list(Path("output").rglob("*.partial"))


def test_two_runs_at_once():
    course = Course()
    with Folder(course.root).locked():
        done = subprocess.run([*COMMAND, "grade", course.root], capture_output=True, text=True)
    assert done.returncode == 2 and "Another grader run" in done.stderr


@pytest.mark.parametrize(
    ("error", "advice"),
    [(PermissionError(), "such as Excel"), (OSError(errno.ENOSPC, "No space left"), "No space left")],
)
def test_a_locked_gradebook_or_a_full_disk_loses_nothing(error, advice, monkeypatch):
    course, replace = Course(), Path.replace
    course.grade(write("a.json", course.key("001", "q1")))
    gradebook = (course.root / "results/gradebook.csv").read_bytes()

    def failing(path, target):
        if target.name == "gradebook.csv":
            raise error
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        assert advice in course.grade(write("b.json", course.key("001")), status=2).stderr
    assert (course.root / "results/gradebook.csv").read_bytes() == gradebook
    assert "4 / 10 → 10 / 10" in course.grade().stdout


def test_init_and_demo_replace_nothing_of_the_users():
    write("hw.toml", "mine")
    write("output/demo/notes.txt", "mine")
    grader("init", "hw.toml", status=2)
    grader("demo", status=2)
    assert set(snapshot(".").values()) == {b"mine"}


def test_a_fault_of_our_own_holds_one_student_and_spares_the_rest(monkeypatch):
    course, mark = Course(), results.mark
    monkeypatch.setattr(results, "mark", lambda problem, answer, policy: mark(problem, answer or 1 / 0, policy))
    course.grade(write("a.json", course.key("001", "q1")), write("b.json", course.key("002")), status=1)
    assert course.totals == {"001": "needs_review", "002": 10, "003": "missing"}
    assert "ZeroDivisionError" in course.reason("001")
