"""Canvas and Blackboard: their submissions, and the grades that go back."""

import html
import json
import re

import pytest

from tests import platforms
from tests.helpers import Course, grader, write
from tests.platforms import export, rows
from tests.uploads import download

TITLES = ['Homework [3] "k-means"', "Sets {A, B}: part 2", 'Task "A": 3 points]']


@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("es", ";")])
def test_canvas_gets_identity_and_new_grades_alone(marked_class, language, separator):
    source = platforms.canvas(language)
    before = rows(source, delimiter=separator)
    after = rows(export(marked_class, "canvas-grades", source), delimiter=separator)
    assert [row[:5] for row in after] == [before[0][:5], before[-4][:5], before[-3][:5]]
    assert [row[5:] for row in after] == [["Clustering (90817)"], ["8.00"], ["20.00"]]


def test_canvass_overrides_notes_and_excuses_are_left_alone(marked_class):
    table = [
        "Student,ID,SIS Login ID,Section,Notes,Clustering (90817),Override Score",
        "    Points Possible,,,,,20.00,",
        '"=""=Ána, Sample""",70001,ana,One,Old note,,91',
        '"Ána, Sample",70002,a_na2,One,,EX,',
        '"O\'Cy, Sample",70003,cy,One,,,',
    ]
    said = grader(
        "export", marked_class.root, "--to", "canvas-grades", "--roster", write("c.csv", "\n".join(table)), status=1
    )
    assert "“EX”" in said.stdout
    assert rows(marked_class.root / "exports/canvas-grades.csv") == [
        ["Student", "ID", "SIS Login ID", "Section", "Clustering (90817)"],
        ["'=Ána, Sample", "70001", "ana", "One", "8.00"],
    ]


def test_a_new_canvas_assignment_gets_its_points(marked_class):
    source = write("c.csv", 'Student,ID,SIS Login ID,Section\n"Ána, Sample",70001,ana,One')
    assert [row[-1] for row in rows(export(marked_class, "canvas-grades", source))] == ["Clustering", "10.00", "4.00"]


def test_canvass_list_of_groups_is_no_gradebook(marked_class):
    source = write("g.csv", "name,canvas_user_id,login_id,group_name\nSample Ána,70001,ana,Red")
    assert (
        "gradebook" in grader("export", marked_class.root, "--to", "canvas-grades", "--roster", source, status=2).stderr
    )


def blackboard_with(*headings):
    cells = "".join(f'\t"{heading}"' for heading in headings)
    text = platforms.BLACKBOARD.replace('\t"Homework [Total Pts: 20 Score] |4815"', cells)
    return write("blackboard.xls", text.encode("utf-16"))


def test_blackboard_gets_identity_and_new_grades_alone(marked_class):
    source = blackboard_with(
        "HW [Total Pts: 20 Score] |4", "Feedback to Learner", "Total [Total Pts: up to 55 Score] |5"
    )
    assert rows(export(marked_class, "blackboard-grades", source), "utf-16", delimiter="\t") == [
        ["Last Name", "First Name", "Username", "Student ID", "HW [Total Pts: 20 Score] |4"],
        ["Ána", "Sample", "ana", "0041", "8.00"],
        ["Ána", "Sample", "a_na2", "0042", "20.00"],
    ]


@pytest.mark.parametrize(
    ("points", "full_marks"),
    [
        ("Total Pts: 1,000 Score", "1000.00"),
        ("Total Pts: 1,125 Score", "1125.00"),
        ("Total Pts: 1,000.5 Score", "1000.50"),
        ("Total Pts: 2.125 Score", "2.13"),
        ("Total Pts: 12.5", "12.50"),
        ("Total Pts: 40 Percentage", "100.00"),
        ("Puntos totales: 1.000 Puntuación", "1000.00"),
        ("Puntos totales: 1,000 Puntuación", "1000.00"),
        ("Puntos totales: 7,5 Puntuación", "7.50"),
    ],
)
def test_blackboards_maximum(marked_class, points, full_marks):
    path = export(marked_class, "blackboard-grades", blackboard_with(f"HW [3] [{points}] |11"))
    grade = rows(path, "utf-16", delimiter="\t")[-1][-1]
    assert float(grade) == pytest.approx(float(full_marks), abs=0.011)


@pytest.mark.parametrize("points", ["Total Pts: up to 55 Score", "Puntos totales: hasta 55 Puntuación"])
@pytest.mark.parametrize("options", [[], ["--column", "Total"]])
def test_a_calculated_column_is_refused(marked_class, points, options):
    source = blackboard_with(f"Total [{points}] |5")
    said = grader("export", marked_class.root, "--to", "blackboard-grades", "--roster", source, *options, status=2)
    assert "calculates" in said.stderr


@pytest.mark.parametrize("title", TITLES)
def test_a_canvas_text_entry_is_marked_whatever_the_title(title):
    course = Course(roster=platforms.canvas())
    typed = html.escape(json.dumps(course.key("0041"), indent=1)).replace("\n", "<br>")
    heading = html.escape(f"{title}: Sample Ána")
    page = f"<html><head><title>{heading}</title></head><body><h1>{heading}</h1><div><p>{typed}</p></div></body></html>"
    course.grade(download("s.zip", ("ánasample_70001_text.html", page)))
    assert course.totals["0041"] == 10


@pytest.mark.parametrize("title", TITLES)
def test_a_blackboard_receipt_is_marked_whatever_the_title(title):
    course = Course(roster=platforms.blackboard())

    def receipt(typed, file):
        return f"Assignment: {title}\n\nSubmission Field:\n{typed}\n\nComments:\n[ok] :-}}\n\nFiles:\n{file}\n"

    stem = "HW_{}_attempt_2026-10-05-09-05-11"
    course.grade(
        download(
            "s.zip",
            (stem.format("ana") + ".txt", receipt(f"<p>{json.dumps(course.key('0041'))}</p>", "None")),
            (stem.format("cy") + ".txt", receipt("None", "Original filename: answers.json\nFilename: answers.json")),
            (stem.format("cy") + "_answers.json", course.key("cy")),
        )
    )
    assert (course.totals["0041"], course.totals["cy"]) == (10, 10)


def test_answers_that_close_too_early_are_not_marked_in_part():
    course = Course(roster=platforms.canvas())
    course.grade(write("a.txt", "Hello " + json.dumps(course.key("0041")).replace(', "q2"', '}}, "q2"')), status=1)
    assert course.totals["0041"] == "needs_review"


@pytest.mark.parametrize(
    "name",
    [
        "ana_sample70001_question_7001_9001_answers.json",
        "ánasample_70001_9001_Screenshot_at_2026-10-05-09-05-11.json",
        "ánasample_70001_9001_x70002_question_1_2_answers.json",
    ],
)
def test_canvas_names_the_uploader_of_a_quiz_file_and_of_one_with_an_odd_name(name):
    course = Course(roster=platforms.canvas())
    course.grade(download("s.zip", (name, {"answers": course.key("0041")["answers"]})))
    assert course.totals["0041"] == 10


@pytest.mark.parametrize("entered", ["11.00", "B+"])
def test_a_teachers_change_survives_a_new_title_and_an_old_download(marked_class, entered):
    def graded(title, cell):
        source = write("c.csv", f'Student,ID,SIS Login ID,Section,{title} (9)\n"Ána, Sample",70001,ana,One,{cell}')
        return [row[-1] for row in rows(export(marked_class, "canvas-grades", source, column="9"))[1:]]

    assert [graded("Clustering", ""), graded("Renamed", entered), graded("Clustering", "")] == [["4.00"], [], []]


def test_a_text_entry_whose_quotes_an_editor_curled():
    course = Course(roster=platforms.blackboard())
    curled = re.sub(r'"([^"]*)"', r"“\1”", json.dumps(course.key("0041")))
    receipt = f"Assignment: HW\n\nSubmission Field:\n{curled}\n\nComments:\n\nFiles:\nNo files\n"
    course.grade(
        download("s.zip", (f"HW_{course.sheets['0041']['ids']['username']}_attempt_2026-10-05-09-05-11.txt", receipt))
    )
    assert course.totals["0041"] == 10
