"""The simulator and practice: their requests, and their pages in Chromium."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist, pdist

from grader import api
from grader.exercises.registry import kind_names
from grader.web.practice import Round
from grader.web.presets import presets
from grader.web.server import create_app
from tests.helpers import UNIT_KMEANS, UNIT_TRIANGLE, fill_form, serious_findings

client = create_app().test_client()


def simulate(name, **changes):
    return client.post("/api/simulate", json=presets()[name] | changes).json


def halves(name, **changes):
    """Whether a two-group preset ends as its two groups, which are listed one after the other."""
    homes = simulate(name, **changes)["frames"][-1]["homes"]
    return None not in homes and np.count_nonzero(np.diff(homes)) == 1


def test_each_preset_shows_what_it_is_for():
    assert simulate("unit_kmeans")["frames"][-1]["sse"] == 4 and simulate("unit_centroid")["frames"][-1]["sse"] == 8
    triangle = [UNIT_TRIANGLE[j - 1][i] for i in range(7) for j in range(i + 1, 7)]
    assert pdist(presets()["unit_matrix"]["points"]).round(4).tolist() == triangle
    assert simulate("bad_start")["frames"][-1]["sse"] > 3 * simulate("blobs")["frames"][-1]["sse"]
    assert [halves(name) for name in ("elongated", "unequal", "unscaled", "uneven")] == [False] * 4
    assert [halves("rings"), halves("moons"), halves("unscaled", scale=True), halves("elongated", method="dbscan")] == [
        True
    ] * 4


def test_j_never_rises_and_boundaries_lie_midway():
    frames = simulate("blobs", k=5, start="points")["frames"][1:]
    assert (np.diff([frame["sse"] for frame in frames]) <= 1e-9).all()
    gaps = np.sort(cdist([np.mean(segment, axis=0) for segment in frames[-1]["boundaries"]], frames[-1]["centroids"]))
    assert len(gaps) >= 4 and np.allclose(gaps[:, 0], gaps[:, 1])
    assert (np.diff(client.post("/api/compare", json=presets()["blobs"]).json["elbow"]) < 0).all()


@pytest.mark.parametrize("name", presets())
@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_any_scene_runs_and_saves_as_a_problem(name, count):
    scene = presets()[name] | {"points": presets()[name]["points"][:count]}
    assert [client.post(f"/api/{action}", json=scene).status_code for action in ("simulate", "compare")] == [200, 200]
    saved = client.post("/api/problem", json=scene)
    assert api.solve(saved.json).answer if saved.status_code == 200 else (saved.status_code == 400 and count < 2)


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/simulate", "{", 400),
        ("/api/simulate", "[]", 400),
        ("/api/simulate", b"\xff" + b"[" * 9000, 400),
        ("/api/simulate", '{"method": "kmeans", "points": [[NaN, 1]]}', 400),
        ("/api/simulate", '{"method": "kmeans", "points": [[1, 1]], "k": 1e999999}', 400),
        ("/api/simulate", json.dumps({"method": "dbscan", "points": [[1, 1]] * 301}), 400),
        ("/api/simulate", " " * 70_000, 413),
        ("/api/check", '{"kind": "../x", "seed": 1}', 400),
        ("/api/nothing", "{}", 404),
        ("/practice", "", 405),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_clear_refusal(path, body, status):
    response = client.post(path, data=body)
    assert response.status_code == status and (not path.startswith("/api") or response.json["error"])


@pytest.mark.parametrize("kind", kind_names())
def test_a_link_reproduces_a_problem(kind):
    link = client.get(f"/practice?kind={kind}&level=hard&language=es").location
    assert (
        client.get(f"/{link}").text
        == client.get(f"/{link}").text
        != client.get(f"/{link}".replace("seed=", "seed=1")).text
    )
    assert client.get(f"/practice?kind={kind}&seed=<b>").status_code == 400


@pytest.fixture(scope="module")
def site():
    command = [sys.executable, "-c", "from grader.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1].removesuffix("/simulator")
        server.terminate()


def open_preset(page, site, name, language="en"):
    page.goto(f"{site}/simulator?language={language}")
    page.locator(".mark").first.wait_for()
    page.select_option("#preset", name)
    expect(page.locator("[data-kind=points]")).to_have_count(len(presets()[name]["points"]))


def drag(page, target, dx, dy):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=4)
    page.mouse.up()
    expect(page.locator("#plot")).to_have_attribute("aria-busy", "false")


def test_the_kmeans_simulator(page, site):
    open_preset(page, site, "unit_kmeans")
    status, points = page.locator("#status"), page.locator("[data-kind=points]")
    with page.expect_download() as saved:
        page.click("#save")
    assert json.loads(Path(saved.value.path()).read_bytes()) == UNIT_KMEANS
    for button, said in (
        ("#next", "joins"),
        ("#next", "SSE = 89.2"),
        ("#back", "joins"),
        ("#play", "stops after iteration 2"),
    ):
        page.click(button)
        expect(status).to_contain_text(said, timeout=10_000)
    assert page.locator(".boundary").count() == 1 and page.locator("#curve circle").count() == 4
    page.click("#compare")
    expect(page.locator("#restarts button")).to_have_count(10)
    assert serious_findings(page) == []

    drag(page, points.nth(5).locator(".halo"), 0, -60)
    expect(points.nth(5)).not_to_have_attribute("aria-label", "Point F at (12; 0), cluster 2")
    page.locator("#plot").click(position={"x": 150, "y": 40})
    expect(points).to_have_count(7)
    points.nth(2).focus()
    page.keyboard.press("ArrowUp")
    expect(points.nth(2)).to_have_attribute("aria-label", "Point C at (3; 0.1), cluster 1")
    page.keyboard.press("Delete")
    expect(points).to_have_count(6)
    drag(page, page.locator("[data-kind=centroids] .halo").last, 0, 50)
    expect(status).to_contain_text("starting centroids")
    page.check("[name=tool][value=centroid]")
    page.locator("#plot").click(position={"x": 250, "y": 60})
    expect(page.locator("[data-kind=centroids]")).to_have_count(3)
    page.click("#next")
    page.wait_for_url("**step=1")
    said = status.text_content()
    page.reload()
    expect(status).to_have_text(said)


def test_the_hierarchical_simulator(page, site):
    open_preset(page, site, "unit_matrix", "es")
    expect(page.locator("#matrix .marked")).to_have_text("0,3606")
    page.select_option("#linkage", "complete")
    for _ in range(4):
        page.click("#next")
    expect(page.locator("#status")).to_have_text("{D5} y {D6, D7} se unen a la altura 0,5831.")
    assert page.locator("#tree .join").count() == 4 and page.locator("#matrix tbody tr").count() == 2
    drag(page, page.locator("#tree"), 0, -20)
    expect(page.locator("#status")).to_contain_text(": 2. Arrastra")
    assert serious_findings(page) == []


def test_the_dbscan_simulator(page, site):
    open_preset(page, site, "rings")
    expect(page.locator("#status")).to_contain_text("Clusters: 2.")
    page.locator("[data-kind=points]").first.focus()
    expect(page.locator("#neighbourhood")).to_contain_text("core, with density 3")
    assert page.locator("#reach line").count() == 2
    page.locator("#min_pts").fill("6")
    page.locator("#eps").fill("1.3")
    expect(page.locator("#status")).to_contain_text(re.compile(r"Clusters: 1\..*border: [1-9]"))
    assert (
        len(set(page.eval_on_selector_all("[data-kind=points] path", "paths => paths.map(p => p.getAttribute('d'))")))
        == 3
    )
    assert serious_findings(page) == []


def test_a_round_of_practice(page, site):
    page.goto(f"{site}/practice?language=en")
    page.select_option("[name=kind]", "centroid")
    page.get_by_text("New problem").click()
    page.wait_for_url("**kind=centroid**seed=**")
    page.goto(f"{site}/practice?kind=centroid&level=standard&seed=3&language=en")
    problem = Round(kind="centroid", seed=3).problem
    page.click("#hint")
    expect(page.locator("#status")).to_contain_text("Each centroid is the mean")
    median = next(walk for each, walk in problem.mistaken if each.id == "median-centroid").solution(["centroids"])
    fill_form(page, {"q1": median})
    page.locator("[data-step=sse] input").click()
    expect(page.locator("[data-step=centroids] .verdict")).to_contain_text("the median")
    fill_form(page, {"q1": problem.solution()})
    page.click("#check")
    expect(page.locator("#status")).to_have_text("Everything is right.")
    page.click("#solve")
    expect(page.locator("#solution .step")).to_have_count(3)
    assert serious_findings(page) == []
    page.click("#again")
    page.wait_for_url(lambda url: "seed=" in url and "seed=3&" not in url)
