"""The desk, through a browser and through its addresses."""

import io
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

import pytest
import tomli
from playwright.sync_api import expect

from grader import api
from grader.core.languages import LANGUAGES
from grader.core.messages import Voice
from grader.exercises.registry import OWN_KINDS, kind_names
from grader.web import server
from grader.web.desk.app import create_app
from grader.web.desk.context import Desk
from grader.web.desk.shelf import Shelf
from tests import platforms
from tests.helpers import TWO, Course, archive, serious_findings, snapshot, write

OPEN = '[[exercise]]\nkind = "open"\ntext = "Why?"\n'


class Client:
    """Each request has a context of its own, as it has a thread of its own in the server."""

    def __init__(self, scratch):
        self.desk = Desk(Shelf(Path.cwd()), scratch, "secret", "en")
        self.raw = create_app(self.desk).test_client()

    def ask(self, page, data=None, *, at=None, **options):
        address = at or f"/secret/{self.desk.shelf.assignments()[0].key}/{page}"
        method = "GET" if data is None else "POST"
        reply = copy_context().run(self.raw.open, address, method=method, data=data, **options)
        while any(job.is_running for job in self.desk.jobs.latest.values()):
            time.sleep(0.02)
        is_waiting = data is None and b'id="job"' in reply.data
        return self.ask(page, at=at, **options) if is_waiting else reply

    def edit(self, action, **data):
        version = re.search(r'data-version="(\w+)"', self.ask("compose").text)[1]
        return self.ask(f"compose/{action}", {"version": version} | data)


@pytest.fixture
def client(tmp_path_factory):
    return Client(tmp_path_factory.mktemp("scratch"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_from_an_empty_folder_to_moodles_grades(desktop, link, language, tmp_path_factory):
    page, say, outside = desktop, Voice(language).say, tmp_path_factory.mktemp("downloads")
    worksheet = write(outside / "worksheet.csv", platforms.MOODLE_WORKSHEET[language])

    def settle():
        """A page that waits for the desk reloads itself, and no page hears a key before its script has run."""
        page.wait_for_function("() => document.readyState === 'complete' && !document.getElementById('job')")

    def press(key):
        settle()
        assert serious_findings(page) == []
        with page.expect_navigation():
            page.locator("button, a").get_by_text(say(f"desk.{key}"), exact=True).first.click()
        settle()

    page.goto(f"{link}language/{language}")
    page.fill("[name=title]", "Unit 7")
    press("create")
    page.select_option("[name=kind]", "open")
    press("add")
    page.fill("#f4-text", "Why <b>scale</b>?")
    page.fill("#f4-rubric", "Names it = 1\nMends it = 3")
    page.fill("#f4-marks", "many")
    expect(page.locator("#f4-marks-fault")).to_contain_text("many")
    page.fill("#f4-marks", "10,0")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Why <b>scale</b>?")
    press("next_issue")
    page.set_input_files("[name=file]", worksheet)
    expect(page.locator(".people")).to_contain_text("Sample O'Cy")
    assert not Path("output").exists()
    page.dblclick("#issue")
    page.get_by_text(say("desk.book_print")).wait_for(timeout=60_000)

    key = json.loads(Path(f"output/unit-7/instructor/keys/{platforms.ANA}.json").read_bytes())
    key["answers"]["q5"] = {"text": "<i>Units</i>"}
    work = {platforms.moodle_entry("Sample Ána", 51): key, "stray.json": "{"}
    press("tab_mark")
    page.set_input_files("[name=files]", archive(outside / "all.zip", work))
    page.get_by_text(say("desk.choose_ignore")).wait_for()
    settle()
    page.get_by_text(say("desk.choose_ignore")).click()
    expect(page.locator("#queue li")).to_have_count(1)
    press("mark_them")
    expect(page.locator("blockquote")).to_have_text("<i>Units</i>")
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    page.get_by_text(say("desk.nothing_waits")).wait_for()

    press("tab_students")
    page.get_by_text(platforms.ANA).first.click()
    expect(page.locator("#total")).to_contain_text(re.compile("17[.,]5"))
    settle()
    page.fill("[name=marks]", "1")
    page.get_by_label(say("desk.reason_seen")).fill("Appeal")
    press("save")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Appeal")
    press("tab_decisions")
    press("undo")
    expect(page.get_by_text("Appeal")).to_have_count(0)
    press("tab_report")
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("Unit 7")
    press("tab_return")
    page.set_input_files("[name=file]", worksheet)
    press("make_file")
    with page.expect_download() as download:
        page.click("#product")
    assert [row[-1] for row in platforms.rows(Path(download.value.path()))[1:]] in (["87.50"], ["87,50"])
    assert Path("unit-7.toml").read_text().count("#") > 30


def test_the_sample_class_has_cases_to_settle(page, link):
    page.goto(link)
    page.get_by_text("Make the sample class").click()
    page.get_by_text("Mark the work").click(timeout=90_000)
    expect(page.locator("#queue li")).to_have_count(7)
    page.wait_for_load_state()
    page.get_by_text("Give 0 for it").first.click()
    expect(page.locator("#queue li")).to_have_count(6)


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("/", {}),
        ("/secre/", {}),
        ("/secret/", {"Host": "example.edu"}),
        ("/secret/", {"Host": "127.0.0.1.example.edu"}),
        ("/secret/", {"Origin": "http://localhost:1"}),
        ("/secret/", {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_it_answers_nothing_without_its_token_or_to_another_site(client, address, headers):
    assert client.ask("", at="/secret/").status_code == 200
    for data in (None, {"starter": "basic"}):
        reply = client.ask("", data, at=address + "new" * bool(data), headers=headers)
        assert reply.status_code == 403 and "secret" not in reply.text
    assert snapshot(".") == {}


def test_the_public_server_has_none_of_it(client):
    views = server.create_app().view_functions.values()
    assert not any("desk" in view.__module__ for view in views)
    assert any("desk" in view.__module__ for view in client.raw.application.view_functions.values())


def test_it_reaches_no_file_outside_its_folder(client, tmp_path_factory):
    secret = write(tmp_path_factory.mktemp("outside") / "secret.toml", "seed = 1\nx,y\n1,2")
    course = Course()
    (course.root / "instructor/link.pdf").symlink_to(secret), Path("link.toml").symlink_to(secret)
    assert len(client.desk.shelf.assignments()) == 1
    for name in ("instructor/link.pdf", "../../hw.toml", f"%2e%2e/%2e%2e/../{secret.parent.name}/secret.toml"):
        assert client.ask(f"files/{name}").status_code == 404
    client.edit("set", key="css", value=str(secret))
    (mistake,) = client.ask("compose/worksheet").json["mistakes"]
    assert mistake["key"] == "css" and "outside" in mistake["text"]


@pytest.mark.parametrize("kind", [*kind_names(), *OWN_KINDS])
def test_every_kind_is_added_with_named_controls_and_previews(client, kind):
    write("a.toml", "seed = 1 # mine")
    client.edit("add", kind=kind)
    assert not re.findall(r'<label for="[^"]+">([a-z_]{2,})<', client.ask("compose").text)
    assert client.ask("compose/key").json["mistakes"] == []


def test_edits_keep_comments_and_ids_and_never_overwrite_another_tabs(client):
    path = write("a.toml", "# top\nseed = 1\n" + TWO.replace("marks = 4", "marks = 4  # four") + OPEN)
    client.edit("set", index=0, key="marks", value="4,5")
    client.edit("set", index=1, key="cut", value="{ k = 2 }")
    client.edit("set", key="due", value="2027-03-01T23:59:00+01:00")
    client.edit("set", key="title", value='A "b"\\')
    client.edit("move", index=2, to=0)
    client.edit("move", index=1, to=2)
    text = path.read_text()
    data = tomli.loads(text)
    assert "# top" in text and "4.5  # four" in text and data["title"] == 'A "b"\\' and data["due"].hour == 23
    assert [(each["id"], each.get("cut")) for each in data["exercise"]] == [
        ("q3", None),
        ("q2", {"k": 2}),
        ("q1", None),
    ]
    assert "another tab" in client.ask("compose/move", {"version": "old", "index": 0}).text
    assert path.read_text() == text


def test_a_form_sent_twice_acts_once(client):
    course = Course()
    for _ in range(2):
        client.ask("reissue", {"once": "a", "student": "001"})
    assert course.sheets["001"]["edition"] == 1


def test_a_decision_does_not_fall_on_work_that_a_command_brought_in_since(client):
    course = Course()
    course.grade(write("a.json", course.key("001", "q1")))
    seen = re.search(r'name="seen" value="([^"]*)"', client.ask("student?id=001").text)[1]
    decision = {"about": "001", "seen": seen, "kind": "marks", "student": "001", "exercise": "q2", "marks": "1"}
    course.grade(write("b.json", course.key("001")))
    assert "nothing was decided" in client.ask("decide", decision).text
    assert api.Course(course.root).decisions() == [] and "10 / 10" in client.ask("student?id=001").text


def test_a_change_to_issued_sheets_is_shown_and_needs_agreement(client):
    course = Course()
    client.edit("set", index=1, key="points", value="5")
    assert "Draw q2 again" in client.ask("issue").text
    client.ask("issue", {})
    assert len(course.sheets["001"]["problems"]["q2"]["labels"]) == 6
    client.ask("issue", {"reissue": "q2"})
    assert len(course.sheets["001"]["problems"]["q2"]["labels"]) == 5


def test_an_uploaded_table_replaces_no_file(client):
    write("a.toml", "seed = 1\n" + TWO), write("d.csv", "mine")
    client.edit("set", index=0, key="problem", file=(io.BytesIO(b"x,y\n1,2\n3,5"), "../d.csv"))
    assert Path("d.csv").read_text() == "mine" and "d-2.csv: read as 2 points" in client.ask("compose/key").text


def marking(client, marks):
    seen = re.search(r'name="seen" value="([^"]*)"', client.ask("student?id=001").text)[1]
    return {"about": "001", "seen": seen, "kind": "marks", "student": "001", "exercise": "q2", "marks": marks}


def test_a_second_tab_or_an_absence_erases_no_mark(client):
    course = Course()
    course.grade(write("a.json", course.key("001")))
    first, second = marking(client, "1"), marking(client, "5")
    assert [client.ask("decide", each).status_code for each in (first, second)] == [200, 400]
    assert client.ask("decide", marking(client, "") | {"kind": "absent"}).status_code == 400
    (old,) = api.Course(course.root).decisions()
    client.ask("decide", marking(client, "2"))
    assert client.ask("decide", {"undo": old.model_dump_json(exclude_none=True)}).status_code == 400
    assert api.Course(course.root).result("001").total == 6


def test_a_decision_waits_for_an_import_and_is_then_refused(client):
    course = Course()
    course.grade(write("a.json", course.key("001", "q1")))
    decision, beside = marking(client, "1"), api.Course(course.root)
    with ThreadPoolExecutor(1) as pool:
        with beside.locked():
            reply = pool.submit(client.ask, "decide", decision)
            time.sleep(0.3)
            beside.import_files(write("b.json", course.key("001")))
        assert reply.result().status_code == 400
    assert "10 / 10" in client.ask("student?id=001").text


def test_nothing_out_of_date_is_offered(client):
    course = Course(roster=platforms.participants())
    for _ in range(2):
        client.ask("mark", {"files": (io.BytesIO(json.dumps(course.key(platforms.ANA, "q1")).encode()), "a.json")})
    assert "New files: 0" in client.ask("mark").text
    client.ask("return", {"to": "moodle-grades", "file": (io.BytesIO(platforms.worksheet().read_bytes()), "w.csv")})
    assert 'id="product"' in client.ask("return").text
    client.edit("set", index=0, key="marks", value="40")
    os.utime(course.file, (0, 0))
    assert 'id="product"' not in client.ask("return").text
    assert "<iframe" in client.ask("report").text and course.totals[platforms.ANA] == 40


def test_a_failed_upload_is_reported_on_the_next_page(client):
    Course()
    client.ask("mark", {"files": (io.BytesIO(b"PK\x03\x04 broken"), "all.zip")})
    client.ask("decide", {"kind": "exempt", "student": "001"})
    said = client.ask("students").text
    assert "all.zip" in said and str(client.desk.scratch) not in said


def test_it_does_not_mark_by_older_rules_where_it_may_not_read_the_present_ones(client, tmp_path_factory):
    Course(options=f"css = '{write(tmp_path_factory.mktemp('outside') / 'a.css', 'p {}')}'")
    assert "outside the folder" in client.ask("students").text


def test_a_comment_above_an_exercise_goes_with_it(client):
    tables = (f"\n# about {name}\n[[exercise]]\nkind = 'centroid'\n# below {name}\n" for name in "abc")
    path = write("x/y/z/a.toml", "seed = 1\n" + "".join(tables))
    client.edit("move", index=0, to=2)
    client.edit("move", index=0)
    assert re.findall(r"about .|below .|q[0-9]", path.read_text()) == [
        "about c",
        "below c",
        "q3",
        "about a",
        "below a",
        "q1",
    ]
    client.ask("issue", {"count": 1})
    assert [each.is_issued for each in client.desk.shelf.assignments()] == [True]


def test_undo_brings_back_the_earlier_mark_and_a_fixed_total_is_not_changed_in_vain(client):
    course = Course()
    course.grade(write("a.json", course.key("001")))
    totals, beside = [], api.Course(course.root)
    for marks in "12":
        client.ask("decide", marking(client, marks))
    for _ in range(2):
        client = Client(client.desk.scratch)  # the desk is started again
        client.ask("decide", {"undo": beside.decisions()[0].model_dump_json(exclude_none=True)})
        totals.append(beside.result("001").total)
    assert totals == [5, 10]
    client.ask("decide", marking(client, "3") | {"exercise": "total"})
    assert "Undo the total" in client.ask("decide", marking(client, "1")).text


def test_quick_keys_mark_each_answer_in_turn_and_a_refused_field_blocks_no_other(desktop, link):
    course = Course(OPEN + "marks = 3\nrubric = { One = 1, Two = 2 }")
    course.grade(*(write(f"{n}.json", course.key(n) | {"answers": {"q1": "So."}}) for n in course.sheets), status=1)
    desktop.goto(link)
    desktop.get_by_text("Mark the work").click()
    desktop.get_by_text("Mark them").click()
    desktop.locator("[type=checkbox]:focus").wait_for()
    desktop.keyboard.type("1\n2\n12\n")
    desktop.get_by_text("Nothing needs a person").wait_for()
    assert [each.total for each in api.Course(course.root).results()] == [1, 2, 3]
    desktop.goto(desktop.url.replace("/mark", "/compose?open=0"))
    desktop.fill("#f0-rubric", "No weight")
    desktop.fill("#f0-text", "How?")
    expect(desktop.frame_locator("iframe").locator("body")).to_contain_text("How?")
    expect(desktop.locator("#f0-rubric-fault")).to_contain_text("name = value")


def test_every_page_of_marks_says_that_edits_wait_and_a_version_is_named(client):
    api.generate(write("hw.toml", "seed = 1\n" + TWO), count=2, pdf=False)
    client.edit("set", index=1, key="cut", value="2")
    assert all("none of its edits counts yet" in client.ask(page).text for page in ("mark", "students"))
    client.ask("decide", {"kind": "name", "student": "001", "name": "Sample Bo"})
    assert 'name="name" value="Sample Bo"' in client.ask("student?id=001").text


def test_new_sheets_and_withdrawals_are_listed_and_undone(client):
    course = Course()
    first, answers = course.sheets["001"], write("a.json", course.key("001"))
    client.ask("reissue", {"student": "001"})
    to_the_new_sheet = write("b.json", course.key("001"))
    client.ask("reissue", {"student": "001"})
    client.ask("withdraw", {"student": "002"})
    listed = client.ask("decisions").text
    assert [listed.count(each) for each in ("New sheet", '/restore"', '/reinstate"')] == [2, 1, 1]

    for _ in range(2):
        client.ask("restore", {"student": "001"})
    assert [course.sheets["001"][key] for key in ("sheet", "problems")] == [first["sheet"], first["problems"]]
    assert course.key("001")["sheet"] == first["sheet"] and "New sheet" not in client.ask("decisions").text
    course.grade(answers)
    assert course.totals["001"] == 10
    course.grade(to_the_new_sheet, status=1)
    assert course.totals["001"] == "needs_review"


def test_a_new_sheet_stays_once_the_class_has_new_problems(client):
    course = Course()
    client.ask("reissue", {"student": "001"})
    course.generate("--reissue", "q1")
    assert "Replaced since" in client.ask("decisions").text
    with pytest.raises(api.GraderError, match="problems have changed"):
        api.Course(course.root).restore_sheet("001")


@pytest.mark.parametrize("name", ["o'cy sample", "CY@example.edu"])
def test_a_named_version_reaches_moodle(client, name):
    root = api.generate(write("hw.toml", "seed = 1\n" + TWO), count=3, pdf=False).path
    api.grade(root, [root / "instructor/keys/001.json", root / "instructor/keys/002.json"])
    client.ask("decide", {"kind": "name", "student": "002", "name": name})
    course = api.Course(root)
    exported = course.export("moodle-grades", roster=platforms.worksheet())
    ((_, who, *_, grade),) = platforms.rows(exported.path)[1:]
    assert (who, grade) == ("Sample O'Cy", "100.00") and "001" in exported.attention[0].message

    course.decide(api.Decision(kind="name", student="001", name=platforms.CY))
    exported = course.export("moodle-grades", roster=platforms.worksheet())
    assert "name the same student" in exported.attention[0].message
    course.decide(api.Decision(kind="name", student="001", name="Sample Ána"))
    assert "fits 2 rows" in course.export("moodle-grades", roster=platforms.worksheet()).attention[0].message


def test_stopping_the_desk_during_an_import_loses_nothing(tmp_path_factory):
    course = Course(roster="id\n" + "\n".join(f"s{n}" for n in range(150)))
    work = archive(tmp_path_factory.mktemp("work") / "all.zip", {f"{n}.json": course.key(n) for n in course.sheets})
    script = "import sys; from tests.test_desk import *; work = Path(sys.argv[1])\n"
    script += "Client(work.parent).ask('mark', {'files': (work.open('rb'), work.name)})"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-c", script, work], env=environment) as running:
        while not any(course.root.glob("instructor/submissions/[0-9a-f]*")) and running.poll() is None:
            time.sleep(0.001)
        running.kill()
    assert not (course.root / "results/results.json").exists()
    again = Client(work.parent)
    assert again.ask("mark").status_code == 200
    again.ask("mark", {"files": (io.BytesIO(work.read_bytes()), "all.zip")})
    assert set(course.totals.values()) == {10} and {each["attempts"] for each in course.results.values()} == {1}
