"""Exams on paper: printing, scanning, and what a person has to see."""

import io
import json
import sys
import zipfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import openpyxl
import pytest
import yaml
import zxingcpp
from PIL import Image, ImageDraw
from pypdf import PdfWriter
from pypdf.annotations import FreeText

from grader import api
from grader.core import limits
from grader.scanning import intake, model, recogniser, samples
from tests import platforms
from tests.helpers import TWO, archive, fill_pdf, grader, pdf_text, write
from tests.paper import EXAM, GIVEN, TOTAL_SSE, Exam, encoded, photographed, saved

SECTIONS = "id,name,section\n" + "\n".join(f"0{n},Sample {n},Lab {n % 2}" for n in range(10, 18))
FIRST_X = "answers/q1/centroids/0/0"


def test_every_page_of_homework_carries_its_own_code_twice():
    exam = Exam(options="")
    codes = [[each.text for each in zxingcpp.read_barcodes(page)] for page in exam.pages("002")]
    sheet = exam.sheets["002"]["sheet"].replace("-", "")
    assert [[text[:12] for text in page] for page in codes] == [[f"G{sheet}{n + 1:03}"] * 2 for n in range(len(codes))]


@pytest.mark.parametrize(
    ("language", "words"), [("en", "Signature|For the marker"), ("es", "Firma|Para quien corrige")]
)
def test_an_exam_has_its_header_and_room_to_write(language, words):
    exam = Exam(options=f'hand_in = "paper"\nlanguage = "{language}"')
    text = pdf_text(exam.home("001") / "worksheet.pdf")
    assert all(each in text for each in words.split("|")) and "answers.html" not in text
    assert min(box["height"] for box in exam.manifest["box_maps"][0]["boxes"]) > 8 / 25.4 * 72


def test_margins_too_narrow_for_the_codes_are_reported():
    write("own.css", "@page { margin: 8mm }")
    assert "no codes" in str(Exam(options='hand_in = "paper"\ncss = "own.css"').summary)


def test_versions_share_problems_and_not_codes():
    def sheets():
        return json.loads(Path("output/e/instructor/manifest.json").read_bytes())["sheets"]

    def sizes():
        return sorted(Counter(json.dumps(each["problems"]) for each in sheets()).values())

    command = ("generate", write("e.toml", "seed = 1\n" + TWO), "--roster", "class.csv")
    write("class.csv", SECTIONS)
    grader(*command, "--versions", 3)
    assert sizes() == [2, 3, 3] and len({each["sheet"] for each in sheets()}) == 8
    assert pdf_text("output/e/instructor/answers.pdf").count("Final answers") == 3
    write("class.csv", SECTIONS + "\n099,Sample Late,Lab 0")
    grader(*command, "--reissue", "q1", "--no-pdf")
    assert sizes() == [3, 3, 3]
    grader(*command, "--reissue-student", "099", "--no-pdf")
    assert sizes() == [1, 2, 3, 3]
    assert "cannot change" in grader(*command, "--versions", 2, status=2).output
    assert "--roster" in grader("generate", "e.toml", "--count", 4, "--versions", 2, "--out", "x", status=2).output


def test_a_shuffled_pile_is_marked_without_a_person():
    exam = Exam()
    pages = [*exam.pages("001"), *exam.pages("003", seed=2)]
    pages[0] = pages[0].rotate(180)
    pages[1] = pages[1].rotate(90, expand=True)
    shrunk = Image.new("L", pages[2].size, 255)
    shrunk.paste(pages[2].resize([round(0.9 * side) for side in shrunk.size], Image.Resampling.LANCZOS), (40, 150))
    said = exam.scan([*pages[:2:-1], shrunk, Image.new("L", shrunk.size, 250), *pages[:2]]).output
    assert exam.totals == {"001": 10, "002": "missing", "003": 10} and "empty sides among them: 1" in said
    readings = exam.results["001"]["readings"]
    assert {each["field"] for each in readings} == exam.texts("001").keys()
    assert {"field": TOTAL_SSE, "text": "14.33", "settled": True} in readings


@pytest.mark.parametrize(("form", "suffix"), [("JPEG", "jpg"), ("PNG", "png"), ("HEIF", "HEIC")])
def test_photos_in_a_platforms_archive(form, suffix):
    exam = Exam(GIVEN, platforms.participants(), options="")
    folder = "Sample O'Cy_53_assignsubmission_file"
    photos = {
        f"{folder}/IMG_{n}.{suffix}": encoded(photographed(page), form)
        for n, page in enumerate(exam.pages(platforms.CY))
    }
    exam.grade(archive("all.zip", photos))
    assert exam.totals[platforms.CY] == 4


def test_a_tiff_and_a_page_with_one_code_torn_off():
    exam = Exam()
    first, *rest = exam.pages("001")
    ImageDraw.Draw(first).rectangle((1480, 0, 1700, 150), 255)
    first.point(lambda level: 255 * (level > 190), "1").save("a.tif", save_all=True, append_images=rest)
    exam.grade("a.tif")
    assert exam.totals["001"] == 10


def test_a_reading_that_would_lose_marks_waits_and_a_correction_settles_what_follows():
    exam = Exam(GIVEN)
    slipped = {FIRST_X: "4.33", "answers/q1/sse_by_cluster/0": "21.33", TOTAL_SSE: "26.33"}
    exam.scan(exam.pages("001", slipped), status=1)
    assert exam.totals["001"] == "needs_review" and exam.unsettled("001") == {FIRST_X: "4.33"}
    assert exam.confirm("001", {FIRST_X: "5.33"}).status == "needs_review"
    assert "answers/q1/sse_by_cluster/0" in exam.unsettled("001")
    result = exam.confirm("001", {FIRST_X: "4,33"})
    typed = api.check(
        exam.sheets["001"]["problems"]["q1"],
        {"centroids": [[4.33, 3.33], [10.5, 7.5]], "sse_by_cluster": [21.33, 5], "sse": 26.33},
    )
    assert (
        result.status == "graded"
        and result.total == pytest.approx(4 * float(typed.score), abs=0.1)
        and result.total < 4
    )
    assert exam.confirm("001", {FIRST_X: None}).status == "needs_review"
    with pytest.raises(api.GraderError, match="3x"):
        exam.confirm("001", {FIRST_X: "3x"})


@pytest.mark.parametrize("text", ["1433", "1.433", "143,3", "-14.33", "14.83", "9~ 14.33", "14.33~", "-", "X"])
def test_what_is_not_plainly_right_is_never_settled(text):
    exam = Exam(GIVEN, "id\n001")
    exam.scan(exam.pages("001", {TOTAL_SSE: text}), status=1)
    assert list(exam.unsettled("001")) == [TOTAL_SSE]


def test_a_decimal_is_not_taken_for_a_whole_number():
    exam = Exam('[[exercise]]\nkind = "number"\ntext = "How many?"\nanswer = "63"')
    pages = [
        exam.pages(student, {"answers/q1/value": text})[0] for student, text in zip(exam.sheets, ("6,3", "6.3", "63"))
    ]
    exam.scan(pages, status=1)
    assert list(exam.totals.values()) == ["needs_review", "needs_review", 1]


def test_faint_pencil_is_not_a_blank_and_a_blank_needs_nobody():
    exam = Exam(GIVEN)
    blank = exam.pages("001", {TOTAL_SSE: ""})[0]
    pencil = Image.blend(blank, exam.pages("001", {TOTAL_SSE: "7"})[0], 0.3)
    exam.scan([pencil, *exam.pages("002", {TOTAL_SSE: ""})], status=1)
    assert TOTAL_SSE in exam.unsettled("001") and 3 < exam.totals["002"] < 4


def test_a_missing_page_is_named_and_never_blank_and_may_come_later():
    exam = Exam()
    first, *rest = exam.pages("001")
    exam.scan(rest, status=1)
    assert exam.totals["001"] == "needs_review" and "missing (p. 1)" in exam.reason("001")
    exam.grade(exam.root / "instructor/print.pdf", status=1)
    assert "missing (p. 1)" in exam.reason("001")
    exam.api.decide(api.Decision(kind="ignore", file="print.pdf"))
    exam.scan([first], "late.pdf")
    assert exam.totals["001"] == 10 and exam.results["001"]["attempts"] == 1


def test_a_page_scanned_twice_counts_once_and_one_filled_in_twice_is_held():
    exam = Exam(GIVEN)
    pages = exam.pages("001", {TOTAL_SSE: "20"})
    exam.scan(pages, status=1)
    total = exam.confirm("001", {TOTAL_SSE: "20"}).total
    exam.scan([page.rotate(180) for page in pages], "again.pdf")
    assert exam.totals["001"] == total < 4 and "came twice" in exam.results["001"]["notes"][0]
    exam.scan(exam.pages("001", seed=5)[:1], "other.pdf", status=1)
    (concern,) = exam.api.attention()
    assert "filled in twice" in concern.message and exam.api.decide(concern.choices[0])[0].total == 4


def test_foreign_pages_are_named_and_can_be_left_out():
    other = Exam(GIVEN + GIVEN, "id\n9").pages("9")
    Path("output").rename("other")
    exam, notes = Exam(GIVEN), Image.new("L", other[0].size, 255)
    ImageDraw.Draw(notes).text((200, 300), "Rough work\n1 + 2", 0, font_size=150)
    said = exam.scan([*exam.pages("001"), *other, notes], status=1).output
    assert "not printed from this assignment" in said and "no code" in said and exam.totals["001"] == 4
    exam.api.decide(*(each.choices[0] for each in exam.api.attention()))
    assert exam.api.attention() == []


def test_a_classmates_pages_are_held_and_photos_beside_typed_answers_are_not_marked():
    exam = Exam(GIVEN, platforms.participants(), options="")
    cy, ana = "Sample O'Cy_53_assignsubmission_file", "Sample Ána_51_assignsubmission_file"
    photo = encoded(exam.pages(platforms.ANA, {TOTAL_SSE: "1"})[0], "JPEG")
    exam.grade(
        archive("all.zip", {f"{cy}/a.jpg": photo, f"{ana}/b.jpg": photo, f"{ana}/a.json": exam.key(platforms.ANA)}),
        status=1,
    )
    assert exam.totals[platforms.ANA] == 4 and exam.results[platforms.CY]["concerns"][0]["kind"] == "author"


def test_an_import_that_is_repeated_reads_nothing_again():
    exam = Exam(GIVEN)
    assert "pages read" in exam.scan(exam.pages("001")).output
    said = exam.grade("pile.pdf").output
    assert "pages read" not in said and "New files: 0" in said


def test_marks_by_hand_settle_the_boxes_that_they_cover():
    exam = Exam(GIVEN)
    exam.scan(exam.pages("001", {TOTAL_SSE: "2"}), status=1)
    exam.override("001,q1,3,")
    exam.grade()
    assert exam.totals["001"] == 3 and all(each["settled"] for each in exam.results["001"]["readings"])


def test_words_and_drawings_wait_for_a_person():
    exam = Exam(EXAM + 'drawing = 2\n[[exercise]]\nkind = "open"\ntext = "Why?"\n')
    exam.scan(exam.pages("001", {"answers/q3/text": "THE SCALE"}), status=1)
    assert exam.unsettled("001").keys() == {"drawings/q2", "answers/q3/text"}
    assert exam.confirm("001", {"drawings/q2": "0.5"}).open_answers.keys() == {"q3"}
    (result,) = exam.api.decide(api.Decision(kind="marks", student="001", exercise="q3", marks=1))
    assert (result.exercises["q2"].marks, result.total) == (5, 10)
    assert sum(step.max_marks for step in result.exercises["q2"].steps) == pytest.approx(4)


def test_feedback_has_the_ink_beside_its_reading_and_the_pages(page):
    exam = Exam(GIVEN, options='hand_in = "paper"\nlanguage = "es"')
    pages = exam.pages("001")
    exam.grade(samples.save_as_pdf(pages, Path("a.pdf")), "--feedback-pdf")
    page.goto((exam.root / "results/feedback/001.html").resolve().as_uri())
    assert page.locator(".crops b").all_inner_texts() == ["2,33", "3,33", "10,5", "7,5", "9,33", "5", "14,33"]
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == 7 + len(pages) and min(widths) > 100
    assert "Tus páginas" in pdf_text(exam.root / "results/feedback/001.pdf")


def test_tables_of_marks_go_out_by_section_and_come_back():
    exam = Exam(TWO, SECTIONS, options='hand_in = "paper"\nlanguage = "es"')
    tables = zipfile.ZipFile(exam.api.export("marks-tables").path)
    assert tables.namelist() == ["marks-Lab-0.xlsx", "marks-Lab-1.xlsx"]
    for name in tables.namelist():
        book = openpyxl.load_workbook(io.BytesIO(tables.read(name)))
        book.active["D2"], book.active["E2"], book.active["D3"] = 3.5, 6, "NP"
        book.save(name)
    exam.grade(*(f"--marks={name}" for name in tables.namelist()))
    assert list(exam.totals.values()) == [9.5, 9.5, "absent", "absent", *["missing"] * 4]


def test_without_the_extra_it_says_how_and_the_same_file_is_read_later(monkeypatch):
    exam = Exam(GIVEN)
    with monkeypatch.context() as patch:
        patch.setattr(intake, "_LIBRARIES", ("no_such_library",))
        assert '".[scan]"' in exam.scan(exam.pages("001"), status=1).output
    exam.grade("pile.pdf")
    assert exam.totals["001"] == 4


def test_the_model_may_be_in_a_folder_and_its_absence_is_explained(monkeypatch):
    exam, copy = Exam(GIVEN), model.weights()
    characters = recogniser.recogniser(copy).characters[1:-1]
    monkeypatch.setenv(model.FOLDER_VARIABLE, str(Path("model").resolve()))
    assert model.FOLDER_VARIABLE in exam.scan(exam.pages("001"), status=1).output
    # As its makers publish it: without the list of characters, which is beside it.
    write("model/inference.onnx", copy.read_bytes().replace(b"\tcharacter", b"\tsomething"))
    write("model/inference.yml", yaml.safe_dump({"PostProcess": {"character_dict": characters}}))
    exam.grade("pile.pdf")
    assert exam.totals["001"] == 4


def test_the_model_is_fetched_from_its_makers_at_one_revision(monkeypatch):
    asked = []
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *names, revision: asked.append(names) or names[1])
    assert model.weights() == Path("inference.onnx") and {name.partition("/")[0] for name, _ in asked} == {
        "PaddlePaddle"
    }


def test_damaged_and_oversized_scans(monkeypatch):
    exam = Exam(GIVEN)
    (page, *_) = exam.pages("001")
    cut = write("cut.jpg", encoded(page, "JPEG")[:5000])
    forged = write("a.scanned", {"sheet": exam.sheets["001"]["sheet"], "picture": "../manifest.json"})
    assert "cut.jpg" in exam.grade(cut, forged, status=1).output and not exam.results["001"]["readings"]
    monkeypatch.setattr(limits, "SCAN_PAGES", 1)
    assert "in parts" in exam.scan([page, page], status=2).output
    monkeypatch.setattr(limits, "SCAN_PIXELS", 10**6)
    assert "megapixels" in exam.grade(saved(page, "big.png", "PNG"), status=1).output


def test_a_pile_is_shared_among_processes_after_opencv_has_started_its_threads():
    exam = Exam(GIVEN, "id\n001")
    (page, *_) = exam.pages("001")
    cv2.setNumThreads(4)
    photographed(page)
    pile = samples.save_as_pdf([page] * 32, Path("pile.pdf"))
    assert api.Course(exam.root, jobs=2).import_files(pile).results[0].total == 4


def test_ink_beside_typed_answers_is_not_marked_as_blank():
    exam, cy = Exam(roster=platforms.participants(), options=""), "Sample O'Cy_53_assignsubmission_file"
    photos = {f"{cy}/{n}.jpg": encoded(page, "JPEG") for n, page in enumerate(exam.pages(platforms.CY))}
    typed = PdfWriter(
        clone_from=fill_pdf(exam.home(platforms.ANA) / "worksheet.pdf", exam.key(platforms.ANA, "q1"), "a.pdf")
    )
    typed.add_annotation(0, FreeText(text="A, B", rect=(50, 50, 90, 70)))
    typed.write("a.pdf")
    exam.grade(archive("all.zip", photos | {f"{cy}/a.json": exam.key(platforms.CY, "q1")}), "a.pdf", status=1)
    assert exam.totals[platforms.CY] == exam.totals[platforms.ANA] == "needs_review"


def test_a_script_stays_with_the_student_it_was_given_to_when_a_page_comes_late():
    exam = Exam()
    first, *rest = exam.pages("001")
    exam.scan([first], "a.pdf", status=1)
    exam.api.decide(api.Decision(kind="accept", student="002", file="a.pdf"))
    exam.api.import_files(samples.save_as_pdf(rest, Path("b.pdf")))
    assert exam.totals["001"] == "missing" and exam.results["002"]["attempts"] == 1


def test_an_amended_page_is_no_repeat_and_a_whole_scan_is_ignored_by_its_name():
    exam = Exam()
    exam.scan(exam.pages("001", {TOTAL_SSE: "14.83"}), status=1)
    exam.scan(exam.pages("001"), "again.pdf", status=1)
    assert "filled in twice" in exam.reason("001")
    assert exam.api.decide(api.Decision(kind="ignore", file="pile.pdf"))[0].total == 10


def written_beside(exam, page, field):
    box = next(each for each in exam.manifest["box_maps"][0]["boxes"] if each["field"] == field)
    corner = [length * samples.DPI / 72 for length in (box["x"] + box["width"] + 14, box["y"] + 4)]
    ImageDraw.Draw(page).text(corner, "14.33", 40, font_size=40)
    return page


def test_an_answer_beside_its_box_is_shown_and_any_blank_can_be_corrected():
    exam = Exam(GIVEN)
    pages = [exam.pages(student, {TOTAL_SSE: text})[0] for student, text in zip(exam.sheets, ("", "14.33", ""))]
    exam.scan(
        [written_beside(exam, pages[0], TOTAL_SSE), written_beside(exam, pages[1], TOTAL_SSE), pages[2]], status=1
    )
    assert [list(exam.unsettled(student)) for student in exam.sheets] == [[TOTAL_SSE], [TOTAL_SSE], []]
    assert [exam.confirm(student, {TOTAL_SSE: "14.33"}).total for student in exam.sheets] == [4, 4, 4]


def test_a_blank_on_a_scan_in_black_and_white_is_shown_if_it_costs_marks():
    exam = Exam(GIVEN)
    page = exam.pages("001", {TOTAL_SSE: ""})[0].point(lambda level: 255 * (level > 200), "1")
    page.save("a.pdf", resolution=samples.DPI)
    exam.grade("a.pdf", status=1)
    assert list(exam.unsettled("001")) == [TOTAL_SSE]


def test_a_bowed_page_keeps_its_rows():
    exam = Exam(GIVEN)
    page = np.asarray(exam.pages("001")[0])
    x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in page.shape[::-1]))
    bowed = cv2.remap(page, x, y + 50 * np.sin(np.pi * y / len(page)) ** 2, cv2.INTER_LINEAR)
    exam.scan([Image.fromarray(bowed)])
    assert exam.totals["001"] == 4


@pytest.mark.parametrize("rise", [0, 14])
def test_one_stroke_through_a_lone_digit_is_crossing_out(rise):
    exam, field = Exam(GIVEN), "answers/q1/sse_by_cluster/1"
    blank, *_ = exam.pages("001", {field: ""})
    box = next(each for each in exam.manifest["box_maps"][0]["boxes"] if each["field"] == field)
    x, y, width, height = (round(box[key] * samples.DPI / 72) for key in ("x", "y", "width", "height"))
    pen, middle = ImageDraw.Draw(blank), (x + width // 2, y + height // 2)
    pen.text(middle, "5", 40, font_size=44, anchor="mm")
    exam.scan([blank], "clean.pdf")
    pen.line([middle[0] - 22, middle[1] + rise, middle[0] + 22, middle[1] - rise], 40, 3)
    exam.api.decide(api.Decision(kind="ignore", file="clean.pdf"))
    exam.scan([blank], status=1)
    assert [box.doubt for box in exam.api.boxes("001") if not box.settled] == ["crossed_out"]
