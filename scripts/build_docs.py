"""Write the generated docs: the page of kinds, the schemas of the models, and with --pictures the images."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageOps

from grader import api
from grader.api.starting import starter_text
from grader.course.assignment.plan import Options
from grader.course.assignment.stories import STORIES
from grader.course.manifest import Manifest
from grader.course.results.records import Results
from grader.exercises.drawing import draw, generator
from grader.exercises.registry import OWN_KINDS, find_kind, kind_names

DOCS = Path(__file__).parents[1] / "docs"
DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
INTRO = """# Kinds and settings

<!-- Written by scripts/build_docs.py. -->

Put these settings in an `[[exercise]]` table. `grader kinds` prints the same list. Every kind also takes `decimals`
(1–6; 2 unless set) and `ask`, the answer keys to mark. Some defaults follow other settings: `points` grows with `k`,
and DBSCAN's `eps` with `min_pts`. Problem and answer shapes are in [formats](formats.md).
"""


def kinds_page() -> str:
    lines = [INTRO]
    for info in api.kinds():
        kind = find_kind(info.name)
        problem = draw(kind, kind.settings(), generator("docs"))
        mistakes = dict.fromkeys(f"`{each.id}`" for each in problem.misconceptions())
        lines += [
            f"## `{info.name}`: {info.title}\n",
            info.summary + "\n",
            f"![A {info.name} exercise](images/{info.name}.png)\n",
        ]
        lines += ["| setting | default | allowed | meaning |", "|---|---|---|---|"]
        lines += [f"| `{s.name}` | {s.default} | {s.allowed} | {s.description} |" for s in info.settings[:-2]]
        lines += [f"\nMisconceptions named: {', '.join(mistakes)}.\n" if mistakes else ""]
    return "\n".join(lines)


def _by_kind(model: str, **more: Any) -> dict[str, Any]:
    """One alternative for each kind, with their shared definitions gathered at the top."""
    options, definitions = [], {}
    for name in (*kind_names(), *OWN_KINDS):
        schema = getattr(find_kind(name), model).model_json_schema()
        definitions |= schema.pop("$defs", {})
        schema["properties"] |= {"kind": {"const": name}, **more}
        options.append(schema | {"required": sorted({"kind", *schema.get("required", [])})})
    return {"anyOf": options, "$defs": definitions}


def generated() -> dict[str, str]:
    own = {
        "id": {"type": "string"},
        "title": {"type": "string"},
        "text": {"type": "string"},
        "story": {"enum": list(STORIES)},
        "variables": {"type": "array", "items": {"type": "string"}},
        "marks": {"type": "number"},
        "void": {"type": "boolean"},
    }
    drawn, assignment = _by_kind("settings", **own), Options.model_json_schema()
    drawn["anyOf"].append({"type": "object", "required": ["kind", "problem"]})
    assignment["properties"]["exercise"] = {"type": "array", "items": {"anyOf": drawn["anyOf"]}}
    schemas = {
        "assignment": assignment | {"title": "Assignment", "$defs": assignment["$defs"] | drawn["$defs"]},
        "problem": _by_kind("problem"),
        "manifest": Manifest.model_json_schema(),
        "results": Results.model_json_schema(mode="serialization"),
    }
    texts = {f"schemas/{name}.json": json.dumps(DIALECT | schema, indent=1) + "\n" for name, schema in schemas.items()}
    return texts | {"kinds.md": kinds_page()}


def _page(pdf: Path, number: int, resolution: int) -> Image.Image:
    stem = pdf.with_suffix("")
    subprocess.run(["pdftoppm", "-png", "-singlefile", "-f", str(number), "-r", str(resolution), pdf, stem], check=True)
    return Image.open(stem.with_suffix(".png")).convert("RGB")


def _save(image: Image.Image, name: str) -> None:
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(DOCS / "images" / f"{name}.png", optimize=True)


def desk_picture(folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    folder.mkdir()
    (folder / "homework.toml").write_text(starter_text("basic", "en", 1), encoding="utf-8")
    command = [Path(sys.executable).with_name("grader"), "desk", "--no-browser", "--language", "en"]
    with (
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as desk,
        sync_playwright() as browsers,
    ):
        try:
            assert desk.stdout
            desk.stdout.readline()
            browser = browsers.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(desk.stdout.readline().strip())
            page.click("h2 a")
            page.click("#card0 > summary")
            page.frame_locator("iframe").locator("h1").wait_for()
            _save(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), "desk")
        finally:
            desk.terminate()


def pictures(scratch: Path) -> None:
    desk_picture(scratch / "desk")
    hidden = "h1, .identity, .hand-in, .room, .running { display: none } @page { @bottom-right { content: none } }"
    (scratch / "bare.css").write_text(hidden)
    for name in kind_names():
        (scratch / "a.toml").write_text(f'seed = 1\ncss = "bare.css"\n[[exercise]]\nkind = "{name}"')
        api.preview(scratch / "a.toml", out=scratch)
        page = ImageOps.crop(_page(scratch / "worksheet.pdf", 1, 100), (67, 0))  # without the corners' codes
        _save(ImageOps.expand(page.crop(ImageChops.invert(page).getbbox()), 12, "white"), name)
    demo = api.demo(scratch / "demo").path
    api.grade(demo, feedback_pdf=True)
    results = json.loads((demo / "results/results.json").read_bytes())["students"]
    graded = (each for each in results if each["status"] == "graded")
    student = next(s["student"] for s in graded if any(step["mistake"] for step in s["exercises"]["q1"]["steps"][:2]))
    sources = [
        (f"students/{student}/worksheet.pdf", 1),
        (f"instructor/keys/{student}.pdf", 2),
        (f"results/feedback/{student}.pdf", 1),
    ]
    pages = [ImageOps.expand(_page(demo / path, number, 80), 1, "#9aa3ad") for path, number in sources]
    strip = Image.new("RGB", (3 * pages[0].width + 32, pages[0].height), "white")
    for n, page in enumerate(pages):
        strip.paste(page, (n * (page.width + 16), 0))
    _save(strip, "overview")


if __name__ == "__main__":
    for path, text in generated().items():
        (DOCS / path).write_text(text, encoding="utf-8")
    if "--pictures" in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            pictures(Path(folder))
