"""The desk's screen for scans, in a browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from grader import api
from grader.core.languages import LANGUAGES
from grader.core.messages import Voice
from grader.course.issuing.boxes import fields_of
from grader.exercises.registry import parse_problems
from grader.scanning import samples
from tests import platforms
from tests.helpers import serious_findings, write
from tests.paper import EXAM, TOTAL_SSE


@pytest.mark.parametrize("language", LANGUAGES)
def test_from_a_pile_of_anonymous_sheets_to_moodle_by_keyboard(desktop, link, language):
    page, say = desktop, Voice(language).say
    text = f'seed = 3\nlanguage = "{language}"\nhand_in = "paper"\n{EXAM}drawing = 2\n'
    text += '[[exercise]]\nkind = "open"\ntext = "Why?"'
    root = api.generate(write("exam.toml", text), count=2).path
    course, pile = api.Course(root), []
    own = [
        {"name": "SAMPLE OCY", TOTAL_SSE: "9~ 14,33", "answers/q3/text": "THE SCALE"},
        {TOTAL_SSE: "17,33", "answers/q1/sse_by_cluster/1": "3"},
    ]
    for sheet, changes in zip(course._folder.load_manifest().sheets, own):
        problems = parse_problems(sheet.problems)
        texts = samples.texts_for({name: each.solution() for name, each in problems.items()}, fields_of(problems))
        pile += samples.filled_in(root / "students" / sheet.folder / "worksheet.pdf", texts | changes, 1)

    def look(view):
        page.locator("#queue li", has_text=say(f"paper.waiting_{view}", count=2)).get_by_role("link").click()
        page.locator(".crop:focus-within").wait_for()
        assert serious_findings(page) == []
        assert page.evaluate("Promise.all([...document.images].map(image => image.decode())).then(all => all.length)")

    def finish():
        page.get_by_text(say("desk.nothing_waits")).wait_for()
        page.get_by_text(say("desk.back_to_queue")).click()

    page.goto(f"{link}language/{language}")
    page.locator(".list a.button").click()
    page.wait_for_load_state()
    page.set_input_files("[name=files]", samples.save_as_pdf(pile, Path("pile.pdf")))
    page.locator("#queue li").first.wait_for(timeout=90_000)
    page.wait_for_load_state()
    with page.expect_navigation():
        page.set_input_files("[name=roster]", platforms.worksheet())

    look("boxes")
    expect(page.locator(".crop")).to_have_count(3)
    page.keyboard.type("14,33\n8\n")  # the 3 was an 8, and then their total follows
    finish()
    look("drawings")
    page.keyboard.type("21")
    finish()
    look("names")
    expect(page.locator(":focus")).to_have_value(f"Sample O'Cy ({platforms.CY})")
    page.keyboard.press("Enter")
    page.keyboard.type(f"{platforms.ANA}\n")
    finish()
    page.get_by_text(say("desk.mark_them")).click()
    page.locator("[name=marks]:focus").wait_for()
    assert page.evaluate("document.images[0].decode().then(() => document.images[0].naturalWidth)") > 900
    page.keyboard.type("1\n")
    page.get_by_text(say("desk.nothing_waits")).wait_for()

    first, second = course.results()
    assert first.total == 11 and 8 < second.total < 9
    rows = platforms.rows(course.export("moodle-grades", roster=platforms.worksheet()).path)
    assert {row[2]: row[-1] for row in rows[1:]}.keys() == {platforms.ANA, platforms.CY}
