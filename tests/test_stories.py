"""The instructor's texts, names and data sets, and documents to edit."""

import io
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import arff
import pdfplumber
import pytest
from PIL import Image

from grader import api
from grader.core.languages import LANGUAGES
from grader.course.assignment.stories import STORIES
from grader.exercises.registry import parse_problem
from tests.helpers import UNIT_KMEANS, Course, customers, grader, pdf_text, score, serious_findings, write

TEXT = r"A **bank** <img src=x onerror=alert(1)> {1:SA:=x} [go](javascript:alert(1)) $J = \sum_i x_i^2$ ![Map](map.png)"
TOLD = f"[[exercise]]\nkind = 'kmeans'\ntext = '{TEXT}'\nvariables = ['Age', 'Pay <k€>']\n"


def told(**options):
    Image.new("RGB", (60, 30), "red").save("map.png")
    return Course(TOLD, options="title = 'Unit *7*'\ninstructions = '- Use $k=2$'", **options)


def test_a_story_is_on_paper_and_on_screen_and_its_html_is_text(desktop):
    course = told(pdf=True)
    assert course.summary.attention == []
    text = pdf_text(course.home("001") / "worksheet.pdf")
    assert "A bank <img src=x" in text and "Unit 7" in text and "**" not in text and "Pay <k€>" in text
    desktop.goto((course.home("001") / "answers.html").resolve().as_uri())
    assert desktop.locator(".own strong").inner_text() == "bank" and desktop.locator(".own a").count() == 0
    assert desktop.eval_on_selector_all(".own img", "all => all.map(each => each.naturalWidth > 0)") == [True] * 3
    assert desktop.title() == "Unit 7" and serious_findings(desktop) == []


def test_a_quiz_has_its_formula_and_its_picture():
    grader("export", told().root, "--to", "moodle-quiz", "--variants", 1, "--out", "m.xml")
    xml = Path("m.xml").read_text()
    assert r"\(J = \sum_i x_i^2\)" in xml and '"@@PLUGINFILE@@/figure1.png" alt="Map"' in xml and "{1:SA" not in xml


def test_a_changed_text_or_picture_needs_a_reprint_and_keeps_the_problems():
    course = told()
    before = course.sheets["001"]["problems"]
    Image.new("RGB", (60, 30), "blue").save("map.png")
    assert "--reprint" in course.generate(status=2).output
    course.edit("bank", "shop")
    course.generate("--reprint")
    assert "shop" in (course.home("001") / "answers.html").read_text() and course.sheets["001"]["problems"] == before


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("text = '![a](https://example.edu/a.png)'", "not a file"),
        ("text = '![a](a.toml)'", "PNG"),
        (r"text = '$\frac{1$'", "LaTeX"),
        (f"text = '${'x^{' * 20}2{'}' * 20}$'", "8"),
        ("variables = ['Age']", "each coordinate"),
        ("story = 'cats'", "customers"),
        ("sample = 8", "table of points"),
    ],
)
def test_what_cannot_be_printed_is_refused(keys, said):
    path = write("a.toml", f"seed = 1\n[[exercise]]\nkind = 'kmeans'\n{keys}")
    assert said in grader("preview", path, status=2).output


def test_named_coordinates_are_read_by_name_or_as_x_and_y():
    problem = {
        "kind": "centroid",
        "points": {"A": [1, 2], "B": [3, 8]},
        "variables": ["Age", "Pay"],
        "ask": "centroids",
    }
    answers = ([2, 5], {"pay": 5, "Age": 2}, {"y": 5, "x": 2}, "pay = 5, age = 2", {"pay": 2, "Age": 5})
    assert [score(problem, {"centroids": [each]}) for each in answers] == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("story", STORIES)
def test_a_built_in_story_gives_the_lab_named_variables_in_their_ranges(story, language):
    kinds = ("weka", "elbow", "dendrogram", "scaling")
    tables = "".join(f"[[exercise]]\nstory = '{story}'\nkind = '{kind}'\n" for kind in kinds)
    course = Course(tables.replace("'weka'", "'weka'\ndimensions = 6"), "id\n1", f"language = '{language}'")
    data, problems = arff.loads((course.home("1") / "q1.arff").read_text()), course.sheets["1"]["problems"]
    assert [name for name, _ in data["attributes"]] == problems["q1"]["variables"]
    assert all(low <= value <= high for row in data["data"] for value, (low, high) in zip(row, STORIES[story]))
    assert [len(each.get("variables", [])) for each in problems.values()] == [6, 1, 0, 2]


SAMPLED = {
    "kmeans": "sample = 8",
    "centroid": "sample = 6",
    "dendrogram": "sample = 6\ncut = { k = 3 }",
    "divisive": "sample = 5",
    "dbscan": "sample = 10\neps = 14.5\nmin_pts = 3",
    "silhouette": "sample = 6",
    "scaling": "sample = 6",
    "restarts": "sample = 8",
    "elbow": "sample = 8\nlargest_k = 4",
    "weka": "sample = 60",
    "kmedoids": "sample = 7",
    "linkages": "sample = 5",
    "proximity": "sample = 4\nmeasure = 'euclidean'",
}


@pytest.mark.parametrize("kind", SAMPLED)
def test_samples_are_rows_of_the_table_and_differ_and_take_the_same_steps(kind):
    rows = {row.split(",")[0]: row.split(",")[1:3] for row in customers().read_text().splitlines()}
    course = Course(f"[[exercise]]\nkind = '{kind}'\nproblem = 'customers.csv'\n{SAMPLED[kind]}")
    assert "Town" in str(course.summary)
    problems = [parse_problem(sheet["problems"]["q1"]) for sheet in course.sheets.values()]
    assert len({frozenset(each.points) for each in problems}) == 3
    assert len({tuple(step.id for step in each.key.steps) for each in problems}) == 1
    for problem in problems:
        assert problem.variables == ("Age", "Income") and api.solve(problem).ties == []
        assert problem.data_decimals == (4 if kind == "weka" else 0)
        for name, point in problem.points.items():
            assert list(map(float, point)) == pytest.approx(list(map(float, rows[name])), abs=0.5)


def test_data_that_give_no_fair_sample_are_refused():
    write("grid.csv", "x,y\n" + "\n".join(f"{n % 3},{n // 3}" for n in range(9)))
    text = "seed = 1\n[[exercise]]\nkind = 'dendrogram'\nlinkage = 'single'\nproblem = 'grid.csv'\nsample = 7"
    assert "too few give a clear problem" in grader("preview", write("a.toml", text), status=2).output


def test_a_solution_is_written_as_markdown_word_and_latex():
    problem = write("p.json", UNIT_KMEANS | {"variables": [r"*a*|\input{x}"]})
    for name in ("s.md", "s.docx", "s.tex"):
        grader("solve", problem, "--out", name)
    for name in ("s.md", "s.docx"):
        text = subprocess.check_output(["pandoc", name, "--to", "plain", "--wrap=none"], text=True)
        assert r"*a*|\input{x}" in text and "38/5" in text
    assert r"*a*\textbar\textbackslash input\{x\}" in Path("s.tex").read_text()
    assert Image.open("s-files/figure1.png").width > 300 and "<svg xmlns" in Path("s-files/figure1.svg").read_text()


def test_sheets_are_exported_to_edit(monkeypatch):
    course = told()
    grader("export", course.root, "--to", "word", "--out", "w.zip")
    with zipfile.ZipFile(io.BytesIO(zipfile.ZipFile("w.zip").read("001/key.docx"))) as document:
        assert b"<m:oMath>" in document.read("word/document.xml")
        assert sum("media/" in name for name in document.namelist()) > 2
    monkeypatch.setenv("PATH", "")
    assert "pandoc" in grader("export", course.root, "--to", "latex", status=2).output
    grader("export", course.root, "--to", "markdown", "--out", "m.zip")
    worksheet, key = (zipfile.ZipFile("m.zip").read(f"001/{name}.md") for name in ("worksheet", "key"))
    assert b"| Final SSE |" in worksheet and b"###" not in worksheet and b"### Final SSE" in key


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_exported_latex_compiles_with_its_symbols():
    grader("export", told().root, "--to", "latex", "--out", "t.zip")
    zipfile.ZipFile("t.zip").extractall()
    for name in ("worksheet", "key"):
        subprocess.run(["pdflatex", "-halt-on-error", f"{name}.tex"], cwd="001", check=True, capture_output=True)
    assert "≈" in subprocess.check_output(["pdftotext", "001/key.pdf", "-"], text=True)


def test_word_tables_and_figures_have_the_size_that_they_need():
    grader("export", told().root, "--to", "word", "--out", "w.zip")
    text = zipfile.ZipFile(zipfile.ZipFile("w.zip").extract("001/worksheet.docx")).read("word/document.xml").decode()
    names, first_point, *_ = map(int, re.findall(r'gridCol w:w="(\d+)"', text))
    assert names > 1.5 * first_point
    assert 50 < max(map(int, re.findall(r'extent cx="(\d+)"', text))) / 36_000 < 90  # millimetres


def test_the_instructors_text_reaches_word_whole():
    Image.new("RGB", (60, 30), "red").save("a(1).png")
    text = "If a<b and c>d, open <id>.arff\n\n<script>x</script>\n\n1. `List<T>`\n\n"
    text += "|p|q|\n|-|-|\n|3|4|\n\n![m][r]\n\n[r]: a(1).png"
    course = Course(f"[[exercise]]\nkind = 'open'\nmarks = 2\ntext = '''{text}'''", "id\n1")
    grader("export", course.root, "--to", "word", "--out", "w.zip")
    path = zipfile.ZipFile("w.zip").extract("1/worksheet.docx")
    said = " ".join(subprocess.check_output(["pandoc", path, "--to", "plain"], text=True).split())
    assert all(
        each in said for each in ("(2 marks) If a<b and c>d, open <id>.arff <script>x</script> 1. List<T>", "3 4")
    )
    assert any("media/" in name for name in zipfile.ZipFile(path).namelist())


def test_an_outlier_does_not_coarsen_the_other_values():
    write("customers.csv", customers().read_text() + "\nRich,50,50000.5,Sample")
    course = Course("[[exercise]]\nkind = 'centroid'\nproblem = 'customers.csv'\nsample = 6")
    assert len({income for _, income in course.manifest["assignment"]["exercises"][0]["sample"]["points"]}) > 40


def test_renamed_variables_are_reprinted_on_the_same_problems():
    course = told()
    before = course.sheets["001"]
    course.edit("Age", "Years")
    course.generate("--reprint")
    assert course.sheets["001"]["problems"]["q1"] == before["problems"]["q1"] | {"variables": ["Years", "Pay <k€>"]}


def test_bold_and_italic_are_printed():
    course = Course("[[exercise]]\nkind = 'open'\ntext = 'a **Ж** *Ф*'", "id\n1", pdf=True)
    with pdfplumber.open(course.home("1") / "worksheet.pdf") as pdf:
        fonts = {each["text"]: each["fontname"].lower() for each in pdf.pages[0].chars}
    assert "bold" in fonts["Ж"] and "italic" in fonts["Ф"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_exported_latex_compiles_with_a_letter_as_an_exponent():
    question = 'kind = "number"\ntext = "Subsets of {k}?"\nanswer = "2^(k-1)"\nparameters = { k = [3, 4] }'
    write("a.toml", f'title = "Sample"\nseed = 1\n[[exercise]]\n{question}')
    grader("generate", "a.toml", "--count", "1", "--out", "class")
    grader("export", "class", "--to", "latex", "--out", "t.zip")
    zipfile.ZipFile("t.zip").extractall()
    subprocess.run(["pdflatex", "-halt-on-error", "key.tex"], cwd="001", check=True, capture_output=True)
    assert r"2\textsuperscript{k" in Path("001/key.tex").read_text(encoding="utf-8")
