"""Where things lie on the printed page."""

import re
from decimal import Decimal
from functools import partial
from itertools import combinations

import numpy as np
import pdfplumber
import pytest
from pypdf import PdfReader

from grader import api
from grader.api.starting import starter_text
from grader.course.folder import Folder
from grader.exercises.registry import kind_names
from grader.render.html.documents import SheetDocuments
from grader.render.pdf.stamping import make_pdf
from tests.helpers import FOUR, UNIT_MATRIX, Course, drawn, pdf_text, write
from tests.pictures import words_of

ONE = "id,name\n1,Sample Ána"


def exercise(kind, more=""):
    return f'[[exercise]]\nkind = "{kind}"\n{more}\n'


def assert_is_as_laid_out_alone(course, template, printed):
    manifest = Folder(course.root).load_manifest()
    document = partial(SheetDocuments(manifest.assignment, manifest.sheets[-1]).html, template)
    alone, _ = make_pdf(document, manifest.assignment.voice, {}, shared=False)
    ours, plain = words_of(printed), words_of(write("alone.pdf", alone))
    assert [word[:2] for word in ours] == [word[:2] for word in plain]
    assert np.allclose([word[2:] for word in ours], [word[2:] for word in plain], atol=0.4)


@pytest.mark.parametrize("kind", kind_names())
def test_a_stamped_page_is_the_page_laid_out_alone_word_for_word_in_order_and_in_place(kind):
    course = Course(exercise(kind), ONE, 'language = "es"', pdf=True)
    assert_is_as_laid_out_alone(course, "worksheet.html", course.home("1") / "worksheet.pdf")
    assert_is_as_laid_out_alone(course, "key.html", course.root / "instructor/keys/1.pdf")


@pytest.mark.parametrize(
    "css",
    [
        "td div, th div { display: inline }",
        ".grid, .identity { transform: translate(20pt, 9pt) scale(0.8) }",
        "td { letter-spacing: 1pt }",
        "table { table-layout: auto; width: auto !important }",
    ],
)
def test_css_neither_blanks_nor_moves_a_students_data(css):
    write("own.css", css)
    course = Course(exercise("centroid"), ONE, 'css = "own.css"', pdf=True)
    path = course.home("1") / "worksheet.pdf"
    assert_is_as_laid_out_alone(course, "worksheet.html", path)
    text, sheet = "".join(word[0] for word in words_of(path)), course.sheets["1"]
    xs = "".join(str(x) for x, _ in sheet["problems"]["q1"]["points"].values())
    assert all(part in text for part in ("SampleÁna", sheet["sheet"], xs))


def test_each_field_lies_on_an_empty_box_of_its_own():
    course = Course(FOUR + exercise("concepts") + exercise("silhouette"), ONE, pdf=True)
    count = 0
    with pdfplumber.open(course.home("1") / "worksheet.pdf") as pdf:
        for page in pdf.pages:
            fields = [note for note in page.annots if note["title"].startswith("answers/")]
            count += len(fields)
            for field in fields:
                x, y = (field["x0"] + field["x1"]) / 2, (field["top"] + field["bottom"]) / 2
                across = [edge["top"] for edge in page.horizontal_edges if edge["x0"] < x < edge["x1"]]
                upright = [edge["x0"] for edge in page.vertical_edges if edge["top"] < y < edge["bottom"]]
                for rules, sides in ((across, ("top", "bottom")), (upright, ("x0", "x1"))):
                    assert all(min(abs(rule - field[side]) for rule in rules) < 1 for side in sides), field["title"]
                assert not page.within_bbox([field[side] for side in ("x0", "top", "x1", "bottom")]).chars
            assert all(abs(a["x0"] - b["x0"]) + abs(a["top"] - b["top"]) > 10 for a, b in combinations(fields, 2))
    assert count > 60


def test_a_choice_has_its_box_between_its_options_and_the_next_question():
    course = Course(exercise("concepts", "questions = 9\npictures = 2"), ONE, pdf=True)
    for text in (pdf_text(course.home("1") / "worksheet.pdf"), (course.home("1") / "answers.html").read_text()):
        order = re.findall(r"(?m)((?:^ *|\f|>)d\) )|Question \d+: a / b|role=\"radiogroup\"", text.replace("\xa0", " "))
        assert [bool(option) for option in order] == [True, False] * 11


def test_a_matrix_keeps_its_zeros_and_its_decimal_marks_in_line():
    problem = UNIT_MATRIX | {"distances": [*UNIT_MATRIX["distances"][:-1], [14.2, 1.5, 1, 0.8, 0.5, 0.4]]}
    with pdfplumber.open(api.solve(problem | {"linkage": "single"}, language="es").save("a.pdf")) as pdf:
        words = pdf.pages[0].extract_words(return_chars=True)
    column = [next(w for w in words if w["text"] == text) for text in ("0,3606", "0,5000", "0,9220", "14,2000")]
    commas = [char["x0"] for word in column for char in word["chars"] if char["text"] == ","]
    assert np.ptp(commas) < 0.1


def test_the_answers_of_thirteen_exercises_take_one_page():
    kinds = (kind for kind in kind_names() if kind not in ("linkages", "proximity", "validation", "kmedoids"))
    many = "".join(map(exercise, kinds)) + exercise("concepts", "questions = 17\npictures = 4")
    course = Course(many + exercise("dendrogram", "points = 12"), ONE, 'language = "es"\npaper = "letter"', pdf=True)
    assert len(PdfReader(course.root / "instructor/answers.pdf").pages) == 1


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_answers_of_the_whole_unit_take_a_page_for_each_student(paper):
    write("unit.toml", starter_text("unit", "es", 5).replace('paper = "a4"', f'paper = "{paper}"'))
    api.generate("unit.toml", count=2)
    pages = [page.extract_text() for page in PdfReader("output/unit/instructor/answers.pdf").pages]
    assert [("Weka" in page, "Aplica" in page) for page in pages] == [(True, False)] * 2


def test_long_labels_get_a_row_each_and_no_word_is_broken():
    labels = [f"Santa Cruz de Tenerife (provincia{n})" for n in range(4)]
    points = dict(zip(labels, [[1, 0.5], [2, 0.25], [10, 3], [11, 4]]))
    write("p.json", {"kind": "kmeans", "points": points, "centroids": [[1, 1], [2, 2]]})
    course = Course(exercise("kmeans", 'problem = "p.json"'), ONE, pdf=True)
    words = [word[0] for word in words_of(course.home("1") / "worksheet.pdf")]
    assert (
        words.count("Santa") - 4
        == words.count("Tenerife")
        == sum(word.startswith("(provincia") and word.endswith(")") for word in words)
    )
    assert re.search(r"\(provincia2\) +10 +3\.00", pdf_text(course.home("1") / "worksheet.pdf"))
    assert re.search("to c1 +to c2 +Cluster", pdf_text(course.root / "instructor/keys.pdf"))


def test_a_tiny_sum_is_not_printed_as_zero():
    assert "0.000000005" in str(api.solve({"kind": "centroid", "points": {"A": [0.0001], "B": [0.0002]}}))


def test_a_key_prints_its_marks_whole_whatever_the_exercises_decimals():
    course = Course(exercise("dendrogram", "decimals = 1"), ONE, pdf=True)
    marks = re.findall(r"(?m)^ *(?:Merge|Clusters).* ([\d.]+)$", pdf_text(course.root / "instructor/answers.pdf"))
    assert len(marks) == 6 and sum(map(Decimal, marks)) == 1


def test_room_follows_the_work():
    course = Course(exercise("kmeans") + exercise("dendrogram"), ONE, pdf=True)
    text = pdf_text(course.home("1") / "worksheet.pdf")
    assert re.search(r"Iter\. 1 +A +B +C", text) and re.findall(r"merge (\d)", text) == list("1234")
    short = exercise("centroid", "k = 1\ndimensions = 1\npoints = 3") + exercise(
        "concepts", "questions = 1\npictures = 0"
    )
    assert len(PdfReader(Course(short, ONE, pdf=True, name="short").home("1") / "worksheet.pdf").pages) == 1


@pytest.mark.parametrize("settings", [{}, {"k": 4, "points": 20}, {"k": 3, "dimensions": 1}])
def test_in_a_centroid_exercise_each_point_is_nearest_its_own_mean(settings):
    for seed in range(25):
        problem = drawn("centroid", seed, **settings)
        clusters = [np.array([problem.points[label] for label in each], float) for each in problem.clusters]
        means = np.array([cluster.mean(axis=0) for cluster in clusters])
        for n, cluster in enumerate(clusters):
            assert all(np.linalg.norm(means - point, axis=1).argmin() == n for point in cluster)


def test_a_sheet_for_paper_asks_for_no_file_and_a_subtitle_keeps_its_lines():
    course = Course(roster=ONE, options='hand_in = "paper"\nsubtitle = "Data mining\\nGroup B"', pdf=True)
    text = pdf_text(course.home("1") / "worksheet.pdf")
    assert "answers.html" not in text and "hand in every page" in text and re.search("Data mining\n *Group B", text)


@pytest.mark.parametrize(
    ("table", "printed"),
    [
        ("id;x;y\nA;1,50;2\nB;2,10;3\nC;7,00;9", r"x +1\.50 +2\.10 +7\.00\s[^$]*?y +2 +3 +9\b"),
        ("id,x,y\nA,1.500000,2\nB,2.100000,3\nC,7.000000,9", r"x +1\.5 +2\.1 +7\.0\b"),
        (",A,B,C\nA,0,0.50,0.70\nB,0.50,0,0.90\nC,0.70,0.90,0", r"C +0\.70 +0\.90"),
    ],
)
def test_own_data_keep_the_zeros_that_a_person_wrote(table, printed):
    write("own.csv", table)
    course = Course(exercise("dendrogram", 'problem = "own.csv"\nlinkage = "single"'), ONE, pdf=True)
    assert re.search(printed, pdf_text(course.home("1") / "worksheet.pdf"))


def test_one_cluster_has_its_sse_asked_once():
    assert list(drawn("centroid", k=1).asked) == ["centroids", "sse"]


def below_the_codes(page):
    return page.within_bbox((0, 46, page.width, page.height - 46))


def test_wide_margins_keep_every_box_on_the_page():
    write("own.css", "@page { margin: 40mm }")
    course = Course(exercise("dbscan") + exercise("kmeans"), ONE, 'css = "own.css"', pdf=True)
    for path in (course.home("1") / "worksheet.pdf", course.root / "instructor/keys.pdf"):
        with pdfplumber.open(path) as pdf:
            assert all(edge["x1"] < page.width - 112 for page in pdf.pages for edge in below_the_codes(page).edges)


def test_a_long_number_stays_whole():
    points = {"A": [120000000, -300000000], "B": [950000001, 340000000], "C": [7, 3]}
    words = [word[0] for word in words_of(api.solve({"kind": "centroid", "points": points}).save("a.pdf"))]
    sse = sum(np.var(list(points.values()), axis=0)) * 3
    sums = [word for word in words if re.fullmatch(f"{str(int(sse))[:6]}[0-9.]*", word)]
    assert len(sums) >= 3 and len(set(sums)) == 1


def test_a_key_has_each_question_with_its_answer():
    course = Course(exercise("concepts", "questions = 3\npictures = 0"), ONE, pdf=True)
    worked = pdf_text(course.root / "instructor/keys.pdf").partition("\f")[2]
    assert re.findall(r"(?m)^ *([a-d])\) ", worked.replace("\xa0", " "))[5:9] == list(
        "abcd"
    )  # after four options and an answer
