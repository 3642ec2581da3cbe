"""The answer form loses nothing, and says what is missing."""

import json

import pytest
from playwright.sync_api import expect

from grader import api
from grader.exercises.registry import kind_names
from tests.browsing import BLOCK_STORAGE, answer, box, chip, download, is_on_screen, middle, note, visit
from tests.helpers import Course, fill_form, grader, serious_findings, write

X, SSE = ("q1", "centroids", 0, 0), ("q1", "sse")


def exercise(kind, more=""):
    return f'[[exercise]]\nkind = "{kind}"\n{more}\n'


def sheet(page, course, student="001"):
    visit(page, course.home(student) / "answers.html")
    return page


@pytest.mark.parametrize("typo", ["8,,75", "1o5,25", "2, 2", "e"])
def test_an_unreadable_box_is_pointed_out_as_it_is_typed_and_before_the_download(desktop, typo):
    course = Course()
    page = sheet(desktop, course)
    fill_form(page, course.key("001")["answers"])
    box(page, *X).fill(typo)
    expect(note(page, "centroids")).to_contain_text(f"“{typo}” is not a number")
    expect(box(page, *X)).to_have_attribute("aria-invalid", "true")
    page.click("#download")
    expect(page.locator("dialog li")).to_have_count(1)
    page.click("dialog li button")
    expect(box(page, *X)).to_be_focused()
    box(page, *X).fill("38/5")
    expect(note(page, "centroids")).to_be_empty()
    assert json.loads(download(page).read_bytes())["answers"]["q1"]["centroids"][0][0] == "38/5"


def test_half_empty_exercises_are_listed_and_spare_rows_are_not(page):
    course = Course(exercise("kmeans") + exercise("centroid") + exercise("dbscan"))
    key = course.key("001")["answers"]
    del key["q1"]["iterations"][1:]
    lost = key["q1"]["iterations"][0]["clusters"][0].pop()
    key["q2"]["centroids"][1][1] = None
    fill_form(sheet(page, course), {name: key[name] for name in ("q1", "q2")})
    expect(note(page, "iterations.1.clusters")).to_have_text(f"Not in any cluster: {lost}.")
    expect(page.locator("#progress")).to_have_text("Exercises filled in: 0 of 3")
    page.click("#download")
    said = [
        f"Iteration 1 · Members: Not in any cluster: {lost}.",
        "Centroids: One box is empty.",
        "DBSCAN: Not answered",
    ]
    expect(page.locator("dialog li")).to_contain_text(said)
    assert page.locator("dialog li").count() == 3 and serious_findings(page) == []


def test_the_key_of_every_kind_leaves_no_gap(desktop):
    more = exercise("dendrogram", "update = true") + exercise("kmeans", "track_sse = true\nstart = 'partition'")
    course = Course("".join(map(exercise, kind_names())) + more, "id\n001")
    sheet(desktop, course).set_input_files("#file", write("key.json", course.key("001")))
    expect(desktop.locator("#progress")).to_have_text("Exercises filled in: {0} of {0}".format(len(kind_names()) + 2))
    course.grade(download(desktop))
    assert course.totals == {"001": len(kind_names()) + 2}


def test_an_older_tab_erases_nothing_and_catches_up(desktop):
    course = Course()
    desktop.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")  # as if asleep
    older = sheet(desktop, course)
    newer = sheet(desktop.context.new_page(), course)
    box(newer, *X).fill("1,5")
    chip(newer, "A", "q2", "merges", 0, "members").check()
    assert box(older, *X).input_value() == ""
    box(older, *SSE).fill("4")
    expect(box(older, *X)).to_have_value("1,5")
    expect(box(newer, *SSE)).to_have_value("4")
    older.reload()
    expect(chip(older, "A", "q2", "merges", 0, "members")).to_be_checked()


def test_a_file_replaces_nothing_unasked(desktop):
    course = Course()
    page = sheet(desktop, course)
    box(page, *X).fill("77")
    page.set_input_files("#file", course.home("001") / "answers.json")
    expect(page.locator("#status")).to_contain_text("has no answers")
    page.set_input_files("#file", write("key.json", course.key("001")))
    expect(page.locator("dialog")).to_contain_text("differ in: 1. Centroids and SSE.")
    page.keyboard.press("Escape")
    expect(page.locator("#status")).to_have_text("Nothing was changed.")
    page.set_input_files("#file", "key.json")
    answer(page, "keep")
    expect(page.locator("#status")).to_have_text("Your saved answers are back: 2. Agglomerative clustering.")
    page.set_input_files("#file", write("only.json", course.key("001", "q2")))
    page.reload()
    expect(box(page, *X)).to_have_value("77")
    expect(page.locator("#progress")).to_contain_text("1 of 2")


def test_a_reissue_and_another_language_keep_the_other_exercises_answers(desktop):
    course = Course(options='language = "en"')
    page = sheet(desktop, course)
    fill_form(page, course.key("001")["answers"])
    saved = download(page).rename("before.json")
    course.edit('"en"', '"es"')
    course.generate("--reissue", "q2")
    expect(sheet(page, course).locator("#status")).to_contain_text("Conservas tus respuestas de: 1. Centroides")
    assert page.locator("input:checked").count() == 0 and box(page, *X).input_value()
    page.evaluate("localStorage.clear()")
    page.reload()
    page.set_input_files("#file", saved)
    expect(page.locator("#status")).to_contain_text("tienen un problema nuevo: 2. Agrupamiento")
    course.grade(download(page, anyway=True))
    assert course.totals["001"] == 4


def test_what_the_first_releases_page_stored_is_opened(desktop):
    course = Course()
    stored = json.dumps(course.key("001") | {"saved": "2027-01-01T10:00:00Z"})
    sheet(desktop, course).evaluate(
        "([k, v]) => localStorage.setItem(k, v)", [f"grader:{course.key('001')['sheet']}", stored]
    )
    desktop.reload()
    expect(desktop.locator("#progress")).to_contain_text("2 of 2")


def test_blocked_storage_is_said_at_the_top_and_beside_the_download(phone):
    phone.add_init_script(BLOCK_STORAGE)
    page = sheet(phone, Course())
    warnings = page.locator(".if-unsaved:visible")
    assert warnings.count() == 2 and all(map(is_on_screen, warnings.all()))
    expect(page.get_by_text("are saved in this browser")).to_be_hidden()
    box(page, *X).tap()
    page.keyboard.type("5")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    assert asked == ["beforeunload"]
    assert json.loads(download(page, anyway=True).read_bytes())["answers"]["q1"]["centroids"][0][0] == "5"


def test_a_store_that_fills_up_loses_no_typing(desktop):
    page = sheet(desktop, Course())
    box(page, *X).fill("1")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }; }")
    box(page, *X).fill("2")
    box(page, *SSE).fill("3")
    expect(page.locator(".dock .if-unsaved")).to_be_visible()
    assert box(page, *X).input_value() == "2"


def test_a_choice_can_be_cleared_and_stands_by_its_question(phone):
    page = sheet(phone, Course(exercise("concepts")))
    option = chip(page, "b", "q1", "question_3")
    for is_checked in (True, False, True):
        option.tap()
        expect(option).to_be_checked(checked=is_checked)
    assert is_on_screen(page.locator(".part").nth(2).locator(".line").last)
    option.press("Delete")
    page.reload()
    assert page.locator("input:checked").count() == 0


@pytest.mark.parametrize("more", ["", "dimensions = 1"])
def test_points_are_assigned_by_tapping_the_plot(phone, more):
    course = Course(exercise("kmeans", more))
    page, clusters = sheet(phone, course), course.key("001")["answers"]["q1"]["iterations"][0]["clusters"]
    picker = page.locator(".picker").first
    picker.locator("summary").tap()
    picker.locator("svg").scroll_into_view_if_needed()
    labels = sorted(course.sheets["001"]["problems"]["q1"]["points"])
    dots = picker.locator("svg > g:not(.rings) > circle[r='2.4']")  # drawn in the order of their labels
    for number, cluster in enumerate([labels, clusters[1]]):
        picker.get_by_role("button").nth(number).tap()
        for label in cluster:
            page.touchscreen.tap(*middle(dots.nth(labels.index(label))))
    expect(picker.locator(".rings circle")).to_have_count(len(labels))
    assert (
        json.loads(download(page, anyway=True).read_bytes())["answers"]["q1"]["iterations"][0]["clusters"] == clusters
    )
    assert page.locator("svg").first.get_by_text("A", exact=True).bounding_box()["height"] >= 11


def test_the_dendrogram_and_the_curve_draw_themselves_from_the_students_own_rows(desktop):
    page = sheet(desktop, Course(exercise("dendrogram") + exercise("divisive") + exercise("elbow")))
    merges = [{"members": ["A", "F"], "height": 2}, {"members": ["A", "F", "C"], "height": 6}]
    splits = [{"parts": [["A", "E"], ["B", "C", "D", "F"]], "height": 9}, {"parts": [["A"], ["E"]], "height": 3}]
    fill_form(page, {"q1": {"merges": merges}, "q2": {"splits": splits}, "q3": {"sse": {"1": 50, "2": 10}}})
    up, down, curve = page.locator(".sketch svg").all()
    expect(up).to_have_attribute("aria-label", "Your dendrogram. A, F: 2. A, F, C: 6")
    low, high = (up.locator(".join").nth(n).evaluate("path => path.getBBox().height") for n in (0, 1))
    assert high == pytest.approx(3 * low)
    assert "".join(down.locator("text").all_text_contents()[-6:]) == "AEBCDF"
    assert curve.locator("circle").count() == 2


def class_page(page, course):
    visit(page, api.export(course.root, "class-page").path)
    return page


def open_as(page, student):
    page.fill("#id", student)
    page.keyboard.press("Enter")


def test_the_class_page_names_the_holder_first_and_can_be_cleared(page):
    class_page(page, Course())
    open_as(page, "002")
    expect(page.locator("dialog")).to_contain_text("Sample Bo (002)")
    answer(page, "no")
    expect(page.locator("dialog")).to_have_count(0)  # it closes a frame later, and no id is taken until then
    expect(page.locator("#sheet")).to_be_hidden()
    open_as(page, "001")
    answer(page, "yes")
    box(page, *X).fill("5")
    page.click("#erase")
    answer(page, "keep")
    expect(box(page, *X)).to_have_value("5")
    page.click("#erase")
    answer(page, "erase")
    expect(box(page, *X)).to_have_value("")
    assert '"5"' not in page.evaluate("JSON.stringify({...localStorage})").replace("\\", "")


def test_double_clicks_on_a_slow_device_give_one_sheet_and_one_download(desktop):
    course = Course()
    page = class_page(desktop, course)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 6})
    page.fill("#id", "001")
    page.dblclick("#finder button")
    answer(page, "yes")
    page.set_input_files("#file", write("key.json", course.key("001")))
    expect(page.locator("#progress")).to_contain_text("2 of 2")
    started = []
    page.on("download", lambda each: started.append(each))
    page.dblclick("#download")
    page.wait_for_timeout(700)
    assert page.locator("dialog").count() == 0 and len(started) == 1


def test_version_2_is_002(desktop):
    write("hw.toml", "seed = 7\n" + exercise("centroid"))
    grader("generate", "hw.toml", "--count", "3", "--no-pdf")
    visit(desktop, api.export("output/hw", "class-page").path)
    open_as(desktop, "2")
    answer(desktop, "yes")
    box(desktop, *X).fill("5")
    desktop.click("#download")
    expect(desktop.locator("dialog li").first).to_have_text("Your name is missing.")
    desktop.keyboard.press("Escape")
    assert json.loads(download(desktop, anyway=True).read_bytes())["student"] == "002"


def test_going_back_restores_no_old_ticks(desktop):
    course, core = Course(exercise("dbscan")), ("q1", "core")
    chip(sheet(desktop, course), "A", *core).check()
    desktop.goto("about:blank")
    other = sheet(desktop.context.new_page(), course)
    chip(other, "A", *core).uncheck()
    chip(other, "B", *core).check()
    desktop.go_back()
    desktop.wait_for_timeout(200)
    for page in (desktop, other):
        assert page.locator("input:checked").evaluate_all("all => all.map((each) => each.value)") == ["B"]


def test_none_is_an_answer_that_a_file_does_not_replace_unasked(desktop):
    course = Course(exercise("dbscan"))
    chip(sheet(desktop, course), "", "q1", "noise").check()
    desktop.set_input_files("#file", write("a.json", course.key("001") | {"answers": {"q1": {"core": ["A"]}}}))
    expect(desktop.locator("dialog")).to_be_visible()


def test_work_done_on_the_old_page_after_a_reissue_is_offered_once(desktop):
    course = Course()
    old = write("old.html", (course.home("001") / "answers.html").read_bytes())
    course.generate("--reissue", "q2")
    box(sheet(desktop, course), *SSE).fill("1")
    visit(desktop, old)
    box(desktop, *SSE).fill("777")
    answer(sheet(desktop, course), "replace")
    expect(box(desktop, *SSE)).to_have_value("777")
    box(desktop, *SSE).fill("5")
    desktop.reload()
    assert desktop.locator("dialog").count() == 0 and box(desktop, *SSE).input_value() == "5"
