import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests import platforms
from tests.helpers import Course, write

os.environ["GRADER_LANGUAGE"] = "en"
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SIZES = {"phone": {"width": 390, "height": 800}, "desktop": {"width": 1280, "height": 800}}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture(params=list(SIZES))
def page(request, browser):
    """A page at each size. A console error, a request to another site or sideways scrolling fails the test."""
    context = browser.new_context(viewport=SIZES[request.param])
    page, faults = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    context.close()
    assert faults == []


@pytest.fixture
def marked_class():
    """Ana has 4 out of 10, her namesake has 10, and Cy handed in nothing."""
    course = Course(roster=platforms.participants())
    course.grade(write("a.json", course.key(platforms.ANA, "q1")), write("b.json", course.key(platforms.NAMESAKE)))
    return course
