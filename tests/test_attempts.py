"""Whose a file is, and which of a student's files counts."""

import json
import os
from datetime import datetime
from itertools import permutations
from pathlib import Path

import pytest

from grader import api
from tests import platforms
from tests.helpers import FOUR, Course, grader, write
from tests.uploads import ANA_FILE, ANA_TEXT, BO_FILE, CANVAS, day, download, packed, worth

MISSING = "missing"
HELD = "needs_review"


def kinds(course):
    return [concern.kind for concern in api.Course(course.root).attention()]


@pytest.mark.parametrize(
    "forged",
    [
        "ánasample_103_9_answers.json",
        ANA_FILE + "answers.json",
        "Sample Ána_11_assignsubmission_file_answers.json",
        "HW_ana_attempt_2030-01-01-10-00-00_answers.json",
    ],
)
@pytest.mark.parametrize(
    "outer", ["cysample_105_20_", "Sample Cy_13_assignsubmission_file/", "HW_cy_attempt_2026-03-02-10-00-00_"]
)
@pytest.mark.parametrize("zipped", [True, False])
def test_the_name_that_a_student_chooses_never_names_the_author(outer, forged, zipped):
    course = Course(roster=CANVAS)
    course.grade(write("mine.json", worth(course, "001", 10)))
    content = worth(course, "001", 4)
    entry = (outer + "work.zip", packed([(forged, content)])) if zipped else (outer + forged, content)
    course.grade(download("all.zip", entry), status=1)
    assert course.totals == {"001": 10, "002": MISSING, "003": HELD}


def test_a_students_zip_named_on_the_command_line_is_still_theirs():
    course = Course(roster=CANVAS)
    course.grade(download("cysample_105_20_work.zip", ("ánasample_103_9_a.json", course.key("001"))), status=1)
    assert course.totals == {"001": MISSING, "002": MISSING, "003": HELD}


@pytest.mark.parametrize("name", ["शर्माराम", "रामशर्मा", "", "o’neill-ram"])
def test_a_canvas_name_in_any_script_names_its_uploader(name):
    course = Course(roster=CANVAS)
    course.grade(download("all.zip", (f"{name}_104_9_answers.json", course.key("001"))), status=1)
    assert course.totals == {"001": MISSING, "002": HELD, "003": MISSING}


def test_a_stranger_with_a_students_sheet_displaces_nothing():
    course = Course(roster=CANVAS)
    entries = [("ánasample_103_5_a.json", worth(course, "001", 10)), ("ज़ेड_999_9_a.json", worth(course, "001", 4))]
    assert "999" in course.grade(download("all.zip", *entries), status=1).stdout
    course.grade(write("b.json", worth(course, "001", 6, student="777")), status=1)
    assert course.totals["001"] == 10 and kinds(course) == ["unclaimed", "unclaimed"]


@pytest.mark.parametrize(
    "name",
    [
        "entregas_20270115_0930_final/answers.json",
        "entregas_48151_2342_final/answers.json",
        "in/answers_20270115_0930_v2.json",
        "in/answers_15012027_1030_v2.json",
        "in/hw_104_2_answers.json",
        "in/Tarea_12345_2_final.json",
        "in/answers_final_2027-01-15-09-30-00.json",
    ],
)
def test_a_name_that_only_resembles_a_platforms_is_a_loose_file(name):
    course = Course(roster=CANVAS)
    course.grade(write(name, course.key("001")).parent)
    assert course.totals == {"001": 10, "002": MISSING, "003": MISSING}


def test_a_dated_archive_of_dated_files_is_marked():
    course = Course(roster=CANVAS)
    course.grade(download("entregas_20270115_0930_final.zip", ("answers_20270115_0930_v2.json", course.key("001"))))
    assert course.totals["001"] == 10


VERSIONS = {
    "moodle": lambda n: (ANA_FILE + "answers.json", day(n)),
    "moodle text": lambda n: (ANA_TEXT, day(n)),
    "canvas": lambda n: (f"ánasample_103_{95 + 3 * n}_answers.json",),
    "canvas anonymous": lambda n: (f"anon_x7Qb_{95 + 3 * n}_answers.json",),
    "canvas text": lambda n: ("ánasample_103_text.html", day(n)),
    "blackboard": lambda n: (f"HW_1_ana_attempt_2026-03-0{n}-10-00-00_answers.json",),
}


@pytest.mark.parametrize("platform", VERSIONS)
@pytest.mark.parametrize("history", [(10, 4, 6), (6, 10, 6)], ids=["three versions", "the first again"])
def test_the_newest_attempt_counts_in_any_order_of_imports(platform, history):
    for number, order in enumerate(permutations(range(3))):
        course = Course(roster=CANVAS, name=f"hw{number}")
        archives = []
        for n, marks in enumerate(history, 1):
            name, *time = VERSIONS[platform](n)
            archives.append(download(f"{n}.zip", (name, worth(course, "001", marks), *time)))
        for n in (*order, order[0]):
            course.grade(archives[n])
        assert course.totals["001"] == 6


def test_two_archives_in_one_command_keep_their_own_order():
    course = Course()
    new = download("new.zip", (ANA_FILE + "a.json", worth(course, "001", 4), day(2)))
    old = download("old.zip", (ANA_FILE + "a.json", worth(course, "001", 10), day(1)))
    course.grade(new, old)
    assert (course.totals["001"], course.results["001"]["attempts"], course.results["001"]["attempt"]) == (4, 2, 2)


def test_a_folder_imported_again_does_not_bring_an_old_answer_back():
    course = Course()
    write("in/001/answers.json", worth(course, "001", 4))
    junk = write("in/001/notes.txt", "hello")
    course.grade("in")
    course.grade(write("again.json", worth(course, "001", 10)))
    junk.unlink()
    course.grade("in")
    assert course.totals["001"] == 10
    said = course.grade("in/001/answers.json", status=1).stdout
    assert course.totals["001"] == 10 and "has a later attempt" in said


@pytest.mark.parametrize("later", [4, 10])
def test_of_two_files_in_one_moodle_submission_the_later_counts(later):
    course = Course()
    first = (ANA_FILE + "answers.json", worth(course, "001", 6), day(1))
    course.grade(download("all.zip", (ANA_FILE + "answers (1).json", worth(course, "001", later), day(2)), first))
    assert course.totals["001"] == later


def test_the_same_file_under_a_later_time_does_not_displace_a_correction():
    course = Course()
    course.grade(download("1.zip", (ANA_FILE + "a.json", "{", day(1))), status=1)
    course.grade(write("fixed.json", course.key("001")))
    course.grade(download("2.zip", (ANA_FILE + "a.json", "{", datetime(2099, 1, 1))))
    assert course.totals["001"] == 10


def test_a_file_that_the_student_took_back_no_longer_counts():
    course = Course()
    first = (ANA_FILE + "a.json", worth(course, "001", 10), day(1))
    both = download("both.zip", first, (ANA_FILE + "b.json", worth(course, "001", 4), day(2)))
    course.grade(download("later.zip", first, (BO_FILE + "a.json", course.key("002"), day(3))), both)
    assert course.totals["001"] == 10


def test_a_deleted_file_is_known_by_a_classmates_upload_in_both_downloads():
    course = Course()
    kept = [(ANA_FILE + "a.json", course.key("001"), day(1)), (BO_FILE + "a.json", course.key("002"), day(3))]
    course.grade(download("1.zip", *kept, (ANA_FILE + "b.json", worth(course, "001", 4), day(2))))
    course.grade(download("2.zip", *kept))
    assert course.totals["001"] == 10


def test_a_loose_file_that_comes_back_under_the_same_name_is_held():
    course = Course()
    for n, marks in enumerate((10, 4, 10)):
        write("in/a.json", worth(course, "001", marks))
        write("in/b.json", course.key("002") | {"name": str(n)})
        course.grade("in", status=int(n == 2))
    assert kinds(course) == ["unordered"]


@pytest.mark.parametrize("name", ["in/002/answers.json", "in/Sample Bo.json", "in/bo@example.edu_hw3.json"])
def test_a_loose_file_under_a_classmates_name_displaces_nothing(name):
    course = Course()
    course.grade(write("a.json", course.key("001")))
    write(name, worth(course, "001", 4))
    assert "Sample Bo" in course.grade("in", status=1).stdout and course.totals["001"] == 10


def test_a_canvas_attempt_that_answers_only_the_rest_is_held():
    course = Course(roster=CANVAS)
    course.grade(download("1.zip", ("ánasample_103_5_q1.json", course.key("001", "q1"))))
    course.grade(download("2.zip", ("ánasample_103_9_q2.json", course.key("001", "q2"))), status=1)
    assert kinds(course) == ["partial"]


def test_a_provably_older_archive_holds_nobody_and_a_folder_without_times_does():
    course = Course()
    course.grade(download("2.zip", (ANA_FILE + "a.json", worth(course, "001", 6), day(2))))
    course.grade(write("mailed.json", course.key("001")))
    course.grade(download("1.zip", (ANA_FILE + "a.json", worth(course, "001", 4), day(1))))
    assert course.totals["001"] == 10
    course.grade(download("3.zip", (BO_FILE + "a.json", course.key("002"), day(2))))
    course.grade(write(f"old/{BO_FILE}a.json", worth(course, "002", 4)).parents[1], status=1)
    assert course.totals["002"] == HELD


def test_an_essay_from_another_moodle_assignment_displaces_nothing():
    course = Course()
    course.grade(download("1.zip", (ANA_FILE + "a.json", course.key("001"), day(1))))
    course.grade(download("2.zip", ("Sample Ána_77_assignsubmission_file/e.docx", b"PK\x03\x04", day(2))), status=1)
    assert course.totals["001"] == 10


def test_a_broken_file_added_later_is_held_and_a_photo_is_not():
    course = Course()
    first = (ANA_FILE + "a.json", course.key("001"), day(1))
    course.grade(download("1.zip", first, (ANA_FILE + "working.jpg", b"\xff\xd8\xff", day(2))))
    assert (course.totals["001"], course.results["001"]["attempts"]) == (10, 1)
    course.grade(download("2.zip", first, (ANA_FILE + "b.json", json.dumps(course.key("001"))[:-9], day(3))), status=1)
    assert "broken JSON" in course.reason("001")


def test_text_and_a_file_that_differ_are_held_until_a_download_orders_them():
    course = Course()
    file = (ANA_FILE + "a.json", worth(course, "001", 10), day(1))
    course.grade(download("both.zip", file, (ANA_TEXT, worth(course, "001", 4), day(5))), status=1)
    assert kinds(course) == ["unordered"]
    course.grade(download("before.zip", file))
    assert course.totals["001"] == 4


@pytest.mark.parametrize(("word", "total"), [("combine", 10), ("accept", 6), ("combinar", 10)])
@pytest.mark.parametrize("way", ["moodle", "folder", "loose"])
def test_a_file_that_may_add_to_another_is_held(way, word, total):
    course = Course()
    one, two = course.key("001", "q1"), course.key("001", "q2")
    if way == "moodle":
        course.grade(
            download("a.zip", (ANA_FILE + "a.json", one, day(1)), (ANA_FILE + "b.json", two, day(2))), status=1
        )
    else:
        course.grade(write("in/a.json", one))
        write("in/b.json", two)
        course.grade("in" if way == "folder" else "in/b.json", status=1)
    assert course.totals["001"] == HELD and "001,,combine" in course.reason("001")
    course.override(f"001,,{word},")
    course.grade()
    assert course.totals["001"] == total


def test_a_file_that_replaced_another_counts_with_a_note_on_what_it_lacks():
    course = Course()
    course.grade(download("1.zip", (ANA_FILE + "a.json", course.key("001", "q1"), day(1))))
    course.grade(download("2.zip", (ANA_FILE + "a.json", course.key("001", "q2"), day(2))))
    assert course.totals["001"] == 6 and "leaves q1 blank" in course.results["001"]["notes"][0]


def test_answering_only_the_reissued_exercise_does_not_lose_the_others():
    course = Course()
    course.grade(write("a.json", course.key("001")))
    course.generate("--reissue", "q2")
    course.grade(write("a.json", course.key("001", "q2")), status=1)
    course.override("001,,combine,")
    course.grade()
    assert course.totals["001"] == 10


def test_the_forms_time_orders_loose_files_unless_it_is_impossible():
    course = Course()
    course.grade(write("new/a.json", worth(course, "001", 4, saved="2026-03-02T10:00:00.000Z")).parent)
    course.grade(write("old/a.json", worth(course, "001", 10, saved="2026-03-01T10:00:00.000Z")).parent)
    assert course.totals["001"] == 4
    course.grade(write("ahead.json", worth(course, "002", 4, saved="2199-01-01T00:00:00Z")))
    course.grade(write("honest.json", worth(course, "002", 6, saved=datetime.now().astimezone().isoformat())))
    assert course.totals["002"] == 6


def test_an_archive_older_than_a_loose_files_import_is_held():
    course = Course()
    course.grade(write("mailed.json", worth(course, "001", 10)))
    course.grade(download("all.zip", (ANA_FILE + "a.json", worth(course, "001", 4), day(1))), status=1)
    (concern,) = api.Course(course.root).attention()
    assert sorted(api.Course(course.root).decide(choice)[0].total for choice in concern.choices) == [4, 10]


def test_unpacked_moodle_folders_use_the_times_that_they_kept():
    course = Course()

    def unpacked(name, marks, time):
        os.utime(write(name, worth(course, "001", marks)), (time.timestamp(),) * 2)

    unpacked(f"new/{ANA_FILE}b.json", 6, day(3))
    unpacked(f"new/{ANA_FILE}a.json", 10, day(2))
    unpacked(f"old/{ANA_FILE}a.json", 4, day(1))
    course.grade("new")
    assert course.totals["001"] == 6
    course.grade("old", status=1)
    assert course.totals["001"] == HELD


def test_two_hidden_uploaders_of_one_sheet_are_held():
    course = Course()
    entries = [(f"Participant_{n}_assignsubmission_file/a.json", worth(course, "001", n), day(n)) for n in (4, 6)]
    course.grade(download("blind.zip", *entries), status=1)
    assert course.totals["001"] == HELD and "(4, 6)" in course.reason("001")


def test_an_id_without_its_zeros_is_held_with_a_suggestion():
    course = Course(roster="id,name\n00429,Sample Ana\n00430,Sample Bo")
    course.grade(write("a.json", {"student": 429, "answers": course.key("00429")["answers"]}), status=1)
    assert "Is it Sample Ana (00429)?" in course.reason("00429")
    course.override("00429,,accept,")
    course.grade(write("b.json", course.key("00430") | {"student": "430"}))
    assert course.totals == {"00429": 10, "00430": 10}


def test_a_file_without_an_author_can_be_given_one():
    course = Course()
    said = course.grade(write("scan1.json", {"answers": course.key("002")["answers"]}), status=1).stdout
    assert "name its author" in said
    course.override("002,scan1.json,accept,")
    course.grade()
    assert (
        course.totals["002"] == 10 and api.Course(course.root).attempts("002")[0].files[0].author_evidence == "decision"
    )


def test_a_second_try_keeps_the_first_mark_until_there_is_a_new_one():
    course = Course()
    first, other = worth(course, "001", 4), worth(course, "001", 10)
    course.grade(write("a.json", first), write("b.json", {"student": "002", "answers": course.key("002")["answers"]}))
    course.generate("--reissue-student", "001", "--reissue-student", "002")
    course.grade()
    assert course.totals == {"001": 4, "002": 10, "003": MISSING}
    course.grade(write("from-the-feedback.json", other), status=1)
    assert "withdrawn" in course.reason("001")
    course.grade(write("c.json", worth(course, "001", 6)))
    assert course.totals["001"] == 6


def test_an_accepted_file_stays_with_the_sheet_that_it_answered():
    course = Course()
    course.grade(write("001.json", course.key("001") | {"sheet": "oops"}), status=1)
    course.override("001,,accept,")
    course.grade()
    course.generate("--reissue", "all")
    course.grade()
    assert course.totals["001"] == 10


def test_a_student_who_changes_group_leaves_their_upload_with_the_old_one():
    course = Course(
        roster="id,name,group\n1,Sample Ana,Red\n2,Sample Bo,Red\n3,Sample Cy,Blue", options="groups = true"
    )
    entries = [
        (BO_FILE + "a.json", worth(course, "2", 4), day(2)),
        ("Sample Cy_3_assignsubmission_file/a.json", course.key("3"), day(1)),
    ]
    course.grade(download("all.zip", *entries))
    write(course.roster, course.roster.read_text().replace("Bo,Red", "Bo,Blue"))
    course.generate("--reissue-student", "2")
    course.grade()
    assert course.totals == {"1": 4, "2": 10, "3": 10}


def test_an_anonymous_versions_name_reaches_the_gradebook():
    grader("generate", write("exam.toml", "seed = 1\n" + FOUR), "--count", 4, "--no-pdf")

    def key(number):
        return json.loads(Path(f"output/exam/instructor/keys/{number}.json").read_bytes())

    write("output/exam/instructor/overrides.csv", "version,name,total\n003,Sample Cy,5")
    archive = download("all.zip", (BO_FILE + "a.json", key("002"), day(1)))
    grader("grade", "output/exam", write("a.json", key("001") | {"name": "=Sample Ana"}), archive)
    rows = Path("output/exam/results/gradebook.csv").read_text().splitlines()
    assert [row.split(",")[1] for row in rows[1:]] == ["'=Sample Ana", "Sample Bo", "Sample Cy", ""]
    said = grader("grade", "output/exam", write("b.json", key("001") | {"name": "Sample Di"}), status=1).stdout
    assert "different names" in said


def test_a_file_dropped_into_the_folder_is_marked_before_an_export():
    course = Course(roster=platforms.worksheet())
    course.grade(write("a.json", course.key(platforms.ANA)))
    write(course.root / "instructor/submissions/late.json", course.key(platforms.CY, "q1"))
    path = api.export(course.root, "moodle-grades", roster=platforms.worksheet()).path
    assert course.totals[platforms.CY] == 4 and ",40.00" in path.read_text()
