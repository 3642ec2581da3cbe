"""Questions that the instructor writes."""

import json
import re
import zipfile
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from grader.core.markdown import Markdown
from grader.core.messages import Voice
from grader.exercises.registry import parse_problem
from grader.lms import autograder
from tests.helpers import Course, fill_form, fill_pdf, grader, pdf_text, score, serious_findings, write

CHOICE = '[[exercise]]\nkind = "choice"\ntext = "Which chains?"\n'
CHOICE += 'options = ["Single", "Complete", "Ward"]\nanswer = "single"\n'
NUMBER = (
    '[[exercise]]\nkind = "number"\ntext = "Pairs among {n}?"\nparameters = { n = [8, 30] }\nanswer = "n*(n-1)/2"\n'
)
OPEN = '[[exercise]]\nkind = "open"\nmarks = 2\ntext = "Why?"\nrubric = { "Names the scale" = 1, "Mends it" = 3 }\n'
ALL = CHOICE + NUMBER + OPEN
ESSAY = "<script>alert(1)</script> The scale.\n=1+1"


def answering(course, student, **answers):
    key = course.key(student)
    return write(f"{student}.json", key | {"answers": key["answers"] | answers})


def test_each_key_is_the_answer_to_what_its_sheet_prints():
    course = Course(CHOICE + NUMBER, "id\n" + "\n".join(map(str, range(1, 13))), pdf=True)
    seen = set()
    for student in course.sheets:
        text = pdf_text(course.home(student) / "worksheet.pdf")
        letter, n = re.search(r"(\w)\) Single", text)[1], int(re.search(r"among (\d+)\?", text)[1])
        assert course.key(student)["answers"] == {"q1": {"choice": letter}, "q2": {"value": sum(range(n))}}
        seen |= {letter, n}
    assert {"a", "b", "c"} < seen and len(seen) > 8


@pytest.mark.parametrize(
    ("picked", "earned"),
    [("a, c", 1), (["C", "a"], 1), ("a", 0.5), ("a b", 0), ("a b c", 0.5), ("a b c d", 0), ("b", 0)],
)
def test_a_wrong_pick_cancels_a_right_one(picked, earned):
    problem = {"kind": "choice", "options": list("wxyz"), "answer": ["w", "y"]}
    assert score(problem, {"choice": picked}) == earned


@pytest.mark.parametrize(
    ("formula", "more", "written", "earned"),
    [
        ("sqrt(n) / e", {}, "0,71", 1),
        ("sqrt(n) / e", {}, 0.73, 0),
        ("sqrt(n) / e", {"tolerance": 0.05}, 0.75, 1),
        ("sqrt(n) / e", {"tolerance": 0.05}, 0.76, 0),
        ("m^2 - n", {}, 7, 1),
        ("-m * 1e2", {}, 300, 1),
        ("n * 50", {}, 101, 0),
    ],
)
def test_a_number_is_right_within_its_rounding_or_tolerance(formula, more, written, earned):
    problem = {"kind": "number", "values": {"n": 2, "e": 2, "m": -3}, "answer": formula} | more
    assert score(problem, {"value": written}) == earned


@pytest.mark.parametrize(
    ("formula", "language", "shown"),
    [
        ("n * (n - 1) / 2", "en", "n × (n − 1) / 2 = 4 × (4 − 1) / 2 = 6"),
        ("x*1.2-0,5*2", "en", "x × 1.2 − 0.5 × 2 = 2.5 × 1.2 − 0.5 × 2 = 2"),
        ("x*1.2-0,5*2", "es", "x × 1,2 − 0,5 × 2 = 2,5 × 1,2 − 0,5 × 2 = 2"),
        ("sqrt(m^2 + n**2)", "en", "√(m² + n²) = √((−3)² + 4²) = 5"),
        ("-raíz(n) * -(m)", "es", "−√n × −(m) = −√4 × −(−3) = −6"),
        ("2^(n-1) - 1", "en", "2ⁿ⁻¹ − 1 = 2⁴⁻¹ − 1 = 7"),
        ("8 * 2^m", "en", "8 × 2ᵐ = 8 × 2⁻³ = 1"),
        ("n^0.5", "es", "n^0,5 = 4^0,5 = 2"),
        ("2^2^3", "en", "2^2³ = 256"),
        ("m", "en", "m = −3"),
        ("-1e2", "en", "−100"),
    ],
)
def test_the_key_writes_the_formula_as_mathematics_and_puts_the_values_in(formula, language, shown):
    problem = parse_problem({"kind": "number", "values": {"n": 4, "m": -3, "x": 2.5}, "answer": formula})
    (line,) = problem.key.steps[0].working()
    assert Voice(language)(line.content).split(";  ")[-1] == shown


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"single"', '"Average"', "Single, Complete, Ward"),
        ('"Ward"', '"Single"', "same"),
        ("n*(n-1)/2", "__import__('os')", "not a parameter"),
        ("n*(n-1)/2", "n/(n-n)", "gives no number"),
        ("n*(n-1)/2", "9^9^9", "gives no number"),
        ("n*(n-1)/2", "1/(n*100)", "more decimals"),
        ('"Ward"', '"![a](a.png)"', "picture"),
        ("{n}?", "n?", "{n}"),
        ('text = "Why?"', "", "text"),
        ("seed = 1", 'seed = 1\nattempts = "best"', "last"),
    ],
)
def test_a_question_that_cannot_work_is_refused(old, new, said):
    assert said in grader("preview", write("a.toml", f"seed = 1\n{ALL}".replace(old, new)), status=2).output


def test_an_open_answer_has_no_total_until_it_is_marked():
    course = Course(ALL)
    course.grade(answering(course, "001", q3={"text": ESSAY}), answering(course, "002"), status=1)
    assert course.totals == {"001": "needs_review", "002": 2, "003": "missing"}
    assert course.results["001"]["open_answers"] == {"q3": ESSAY}
    report = (course.root / "results/report.html").read_text()
    assert "&lt;script&gt;alert(1)" in report and "Mends it" in report and "75" in report
    course.override("001,q3,1.5,Good")
    course.grade()
    assert course.totals["001"] == 3.5
    feedback = (course.root / "results/feedback/001.html").read_text()
    assert "&lt;script&gt;alert(1)" in feedback and "<script>" not in feedback
    course.grade(answering(course, "001", q3="Second thoughts"), status=1)
    assert course.totals["001"] == "needs_review"


def test_a_corrected_answer_marks_the_issued_sheets_again():
    course = Course(NUMBER)
    course.grade(answering(course, "001"))
    course.edit("n*(n-1)/2", "n*(n-1)")
    course.grade()
    assert course.totals["001"] == 0
    doubled = 2 * course.key("001")["answers"]["q1"]["value"]
    course.generate("--reprint")
    assert course.key("001")["answers"]["q1"]["value"] == doubled


def test_they_are_answered_in_the_pdf_and_in_the_page(page):
    course = Course(ALL, pdf=True)
    key = course.key("001")
    key["answers"]["q3"]["text"] = "On paper"
    assert PdfReader(course.home("001") / "worksheet.pdf").get_fields()["answers/q3/text"]["/Ff"] == 1 << 12
    page.goto((course.home("002") / "answers.html").resolve().as_uri())
    page.locator("textarea.prose").press_sequentially("One\nTwo")
    page.reload()
    assert page.locator("textarea.prose").input_value() == "One\nTwo" and serious_findings(page) == []
    fill_form(page, course.key("002", "q1", "q2")["answers"])
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("page.json")
    course.grade(fill_pdf(course.home("001") / "worksheet.pdf", key, "filled.pdf"), "page.json", status=1)
    assert [course.results[each]["open_answers"]["q3"] for each in ("001", "002")] == ["On paper", "One\nTwo"]


def test_quizzes_have_an_essay_and_the_autograder_leaves_it_out():
    course = Course(ALL, options="scale_to = 10")
    grader("export", course.root, "--to", "moodle-quiz", "--variants", 5, "--out", "m.xml")
    sorts = [each.get("type") for each in ElementTree.parse("m.xml").getroot()]
    assert sorts.count("essay") == 1 and sorts.count("cloze") > 4
    grader("export", course.root, "--to", "canvas-quiz", "--out", "c.zip")
    with zipfile.ZipFile("c.zip") as package:
        assert sum(package.read(name).count(b"essay_question") for name in package.namelist()) == 1
    assert "other 5 points" in grader("export", course.root, "--to", "gradescope", "--out", "g.zip", status=1).output
    zipfile.ZipFile("g.zip").extractall("root/source")
    write("root/submission/a.json", answering(course, "001", q3="Words").read_bytes())
    write("root/submission_metadata.json", {})
    autograder.run(Path("root"))
    assert json.loads(Path("root/results/results.json").read_bytes())["score"] == 5


@pytest.mark.parametrize(
    ("options", "answer", "right", "wrong"),
    [
        (["Single", "Ward"], "Ward", ["ward", "b) Ward", "la b"], ["Single"]),
        (["U\u0301nico", "Ward"], "Único", ["unico", "ÚNICO"], ["Ward"]),
        (["2", "3", "1"], "3", ["3", 3, "b"], ["2", "c"]),
        (list("BCA"), "C", ["C", "c", 2, "2) C"], ["B", "b"]),
        (["L1", "L2", "Cos, sort of"], ["L1", "L2"], ["L1, L2", "l2 y l1", ["a", "L2"]], ["Cos, sort of"]),
    ],
)
def test_an_option_is_named_by_its_letter_or_its_words(options, answer, right, wrong):
    problem = {"kind": "choice", "options": options, "answer": answer}
    assert [score(problem, {"choice": each}) for each in right + wrong] == [1] * len(right) + [0] * len(wrong)


@pytest.mark.parametrize(
    ("answer", "written", "earned"),
    [("1326", "1326 distancias", 1), ("0.43", "43%", 1), ("43", "43 %", 1), ("0.43", 43, 0), ("4.5", "9/2 €", 1),
     ("4.5", 4, 0), ("0.0634", 0, 0), ("0.0634", 0.1, 0), ("3.1416", 3.1, 0.9), ("3", "3 or 4", 0),
     ("25", "5²", 1)],
)  # fmt: skip
def test_words_may_follow_a_number_and_a_coarse_one_earns_nothing(answer, written, earned):
    assert score({"kind": "number", "answer": answer}, {"value": written}) == earned


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("${a}^2 + {b}$ and {a}, 1 - {a}", r"${(-7)}^2 + {2\text{,}5}$ and −7, 1 - (−7)"),
        (r"$\bar{a} = \frac{{a}}{b}$", r"$\bar{a} = \frac{{-7}}{b}$"),
        (r"\${b} or \${b}; $5, {b} and $6", r"\$2,5 or \$2,5; $5, 2,5 and $6"),
    ],
)
def test_a_text_shows_the_values_that_are_marked(text, shown):
    assert Markdown(text, numbers={"a": Decimal(-7), "b": Decimal("2.5")}).spoken(Voice("es")).source == shown


def test_options_that_refer_to_others_keep_their_order_and_steps_are_kept():
    course = Course(CHOICE.replace("Ward", "None of the above") + NUMBER + "steps = { n = 11 }")
    for sheet in course.sheets.values():
        assert sheet["problems"]["q1"]["options"] == ["Single", "Complete", "None of the above"]
        assert sheet["problems"]["q2"]["values"]["n"] in (8, 19, 30)


def test_a_correction_reaches_earlier_sheets_and_a_broken_one_changes_nothing():
    course = Course(NUMBER)
    doubled = answering(course, "001", q1=2 * course.key("001")["answers"]["q1"]["value"])
    course.generate("--reissue", "q1")
    course.grade(doubled)
    course.edit("n*(n-1)/2", "m*(n-1)")
    assert "not a parameter" in course.grade(status=1).output and "m*" not in json.dumps(course.manifest)
    course.edit("m*", "n*")
    course.grade()
    assert course.totals["001"] == 1


def test_a_second_right_option_is_accepted_and_a_typo_is_reprinted():
    course = Course(CHOICE)
    course.grade(answering(course, "001"), answering(course, "002", q1="Ward"), answering(course, "003", q1="Complete"))
    course.edit('"single"', '["Single", "Ward"]')
    course.grade()
    assert course.totals == {"001": 1, "002": 1, "003": 0}
    before = course.sheets["001"]["problems"]["q1"]["options"]
    course.edit("Complete", "Furthest")
    course.generate("--reprint")
    assert course.sheets["001"]["problems"]["q1"]["options"] == [
        each.replace("Complete", "Furthest") for each in before
    ]


def test_ticking_every_option_earns_nothing_in_moodle_either():
    course = Course(CHOICE.replace('"single"', '["Single", "Ward"]') + "shuffle = false")
    grader("export", course.root, "--to", "moodle-quiz", "--out", "m.xml")
    assert "MULTIRESPONSE_H:=a~%-100%b~=c}" in Path("m.xml").read_text()
