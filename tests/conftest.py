import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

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


@contextmanager
def watched_page(browser, size):
    """A script's error, a request to another site or sideways scrolling fails the test."""
    context = browser.new_context(viewport=SIZES[size], has_touch=size == "phone")
    context.set_default_timeout(15_000)
    faults = []
    context.on(
        "console", lambda said: said.type == "error" and "load resource" not in said.text and faults.append(said)
    )
    context.on("weberror", lambda raised: faults.append(raised.error.stack))
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    page = context.new_page()
    yield page
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    context.close()
    assert faults == []


@pytest.fixture(params=list(SIZES))
def page(request, browser):
    with watched_page(browser, request.param) as page:
        yield page


@pytest.fixture
def desktop(browser):
    with watched_page(browser, "desktop") as page:
        yield page


@pytest.fixture
def phone(browser):
    with watched_page(browser, "phone") as page:
        yield page


@pytest.fixture(scope="session")
def site():
    command = [sys.executable, "-c", "from grader.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1].removesuffix("/simulator")
        server.terminate()


@pytest.fixture
def marked_class():
    """Ana has 4 out of 10, her namesake has 10, and Cy handed in nothing."""
    course = Course(roster=platforms.participants())
    course.grade(write("a.json", course.key(platforms.ANA, "q1")), write("b.json", course.key(platforms.NAMESAKE)))
    return course


@pytest.fixture
def link():
    """Of a desk that runs in the working directory."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    command = [sys.executable, "-c", "from grader.cli import main; main()", "desk", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as running:
        running.stdout.readline()
        yield running.stdout.readline().strip()
        running.terminate()
    expect.set_options(timeout=None)
