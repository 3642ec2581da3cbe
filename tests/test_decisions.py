"""overrides.csv, and the attempt that each decision belongs to."""

import openpyxl
import pytest

from grader import api
from tests import platforms
from tests.helpers import Course, grader, snapshot, write
from tests.uploads import ANA_FILE, BO_FILE, day, download, worth

HELD = "needs_review"


def table(course, content):
    write(course.root / "instructor/overrides.csv", content)


@pytest.mark.parametrize("graded_between", [True, False])
@pytest.mark.parametrize("row", ["001,q1,1,", "001,total,1,", "001,,absent,", "001,,exempt,", "001,late,2,"])
def test_a_newer_attempt_holds_a_decision_until_it_is_kept_or_dropped(row, graded_between):
    course = Course()
    course.grade(write("a.json", worth(course, "001", 4)))
    course.override(row)
    if graded_between:
        course.grade()
    course.grade(write("b.json", worth(course, "001", 10)), status=1)
    assert course.totals["001"] == HELD and row.strip(",") in course.reason("001")
    course.grade(status=1)
    course.override(row, "001,,keep,")
    course.grade()
    kept = {"q1": 7, "total": 1, "late": 10}.get(row.split(",")[1]) or row.split(",")[2]
    assert course.totals["001"] == kept
    course.grade(write("c.json", worth(course, "001", 6)), status=1)
    course.override()
    course.grade()
    assert course.totals["001"] == 6


def test_an_override_is_held_when_a_new_sheet_leaves_its_exercise_blank():
    course = Course()
    course.grade(write("a.json", course.key("001")))
    course.override("001,q1,3,")
    course.generate("--reissue-student", "001")
    course.grade()
    assert course.totals["001"] == 9
    course.grade(write("b.json", course.key("001", "q2")), status=1)
    assert course.totals["001"] == HELD


def test_an_override_outlives_old_archives_repeats_and_a_reworded_reason():
    course = Course()
    course.grade(download("2.zip", (ANA_FILE + "a.json", worth(course, "001", 6), day(2))))
    course.override("001,q1,1,apeal")
    course.grade(download("1.zip", (ANA_FILE + "a.json", worth(course, "001", 4), day(1))))
    course.grade(
        download("3.zip", (ANA_FILE + "again.json", worth(course, "001", 6, saved="2026-03-03T10:00"), day(3)))
    )
    assert course.totals["001"] == 7
    course.grade(download("4.zip", (ANA_FILE + "a.json", course.key("001"), day(4))), status=1)
    course.override("1,q1,1.0,appeal")
    course.grade(status=1)
    course.override("001,q1,2,appeal")
    course.grade()
    assert course.totals["001"] == 8


def test_marks_for_a_missing_student_are_held_when_their_work_arrives():
    course = Course()
    course.override("001,q1,1,", "002,total,0,")
    course.grade(write("a.json", course.key("001")))
    assert course.totals == {"001": 7, "002": 0, "003": "missing"}
    course.override("001,q1,1,", "002,total,0,", "003,total,5,from the photo")
    course.grade(write("b.json", course.key("002")), write("003.jpg", b"\xff\xd8\xff"), status=1)
    assert course.totals == {"001": 7, "002": HELD, "003": 5}


@pytest.mark.parametrize("graded_between", [True, False])
def test_accepting_when_nothing_is_held_warns_and_accepts_nothing_later(graded_between):
    course = Course()
    course.override("001,,accept,")
    if graded_between:
        assert "row 2: “accept” does nothing" in course.grade(status=1).stdout
    said = course.grade(write("a.json", course.key("002") | {"student": "001"}), status=1).stdout
    assert course.totals["001"] == HELD and "does nothing" in said
    course.override("001,,accept,", "001,,accept,")
    course.grade(status=1)
    assert course.results["001"]["status"] == "graded"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("001,q1,,3", "row 2 (001,q1,,3)"),
        ("001,q1,,,3", "wrong column"),
        ("001,,,accept", "wrong column"),
        ("001,accept", "wrong column"),
        ("001,7", "wrong column"),
        ("nothing.json,,ignore,", "“nothing.json” did not name"),
        (",,ignore,", "did not name"),
        ("001,nothing.json,accept,", "did not name"),
        ("001,,keep,", "“keep” does nothing"),
        ("001,,combine,", "“combine” does nothing"),
        ("001,due,2025-03-02,", "before the deadline"),
    ],
)
def test_a_row_that_does_nothing_is_a_warning_in_grade_and_export(row, cause):
    course = Course(options="due = 2026-03-01")
    course.grade(write("a.json", course.key("001")))
    course.override(row, "002,q1,,")
    assert cause in course.grade(status=1).stdout and course.totals["001"] == 10
    assert len(api.Course(course.root).attention()) == 1
    assert cause in grader("export", course.root, "--to", "moodle-grades", "--roster", course.roster, status=1).stdout


def test_ignoring_a_name_does_not_ignore_a_later_file_of_that_name():
    course = Course()
    course.grade(download("1.zip", (ANA_FILE + "a.json", "{", day(1))), status=1)
    course.override(f"{ANA_FILE}a.json,,ignore,")
    course.grade()
    course.grade(download("2.zip", (ANA_FILE + "a.json", course.key("001"), day(2))))
    assert course.totals["001"] == 10


def test_ignoring_a_copy_spares_the_original():
    course = Course()
    same = course.key("001")
    course.grade(download("1.zip", (ANA_FILE + "a.json", same, day(1)), (BO_FILE + "a.json", same, day(2))), status=1)
    (concern,) = api.Course(course.root).attention()
    api.Course(course.root).decide(concern.choices[-1])
    course.grade()
    assert course.totals == {"001": 10, "002": "missing", "003": "missing"}
    course.override(f"{course.results['001']['file']},,ignore,")
    assert "names several files" in course.grade(status=1).stdout


def test_ignoring_an_archive_does_not_ignore_a_fresh_download_of_that_name():
    course = Course()
    course.grade(download("all.zip", (ANA_FILE + "a.json", "{", day(1))), status=1)
    course.override("all.zip,,ignore,")
    course.grade(download("all.zip", (ANA_FILE + "a.json", course.key("001"), day(2))))
    assert course.totals["001"] == 10


def test_a_picked_file_gives_way_to_one_that_arrives_in_the_same_run():
    course = Course()
    both = [(f"{ANA_FILE}{marks}.json", worth(course, "001", marks), day(1)) for marks in (4, 6)]
    course.grade(download("1.zip", *both), status=1)
    course.override("001,4.json,accept,")
    course.grade(download("2.zip", (ANA_FILE + "a.json", course.key("001"), day(2))))
    assert course.totals["001"] == 10
    course.grade(download("3.zip", (ANA_FILE + "6.json", worth(course, "001", 6), day(3))))
    assert course.totals["001"] == 6


@pytest.mark.parametrize("reason", ["email", "Grupo", "id"])
def test_a_reason_is_never_taken_for_a_heading(reason):
    course = Course()
    course.override(f"001,q1,1,{reason}", f"001,q2,1,{reason}", f"002,total,9,{reason}")
    course.grade()
    assert course.totals == {"001": 2, "002": 9, "003": "missing"}
    course.override(f"999,q1,1,{reason}")
    course.grade(status=2)


def test_correcting_or_deleting_a_keep_row_renews_nothing():
    course = Course()
    course.grade(write("a.json", worth(course, "001", 4)))
    course.override("001,q1,1,", "001,,keep,")
    course.grade(write("b.json", worth(course, "001", 6)), status=1)
    course.override("001,q1,1,", "001,,keep,", "001,,keep,stil copied")
    course.grade(status=1)
    course.override("001,q1,1,", "001,,keep,stil copied")
    course.grade()
    course.grade(write("c.json", course.key("001")), status=1)
    course.override("001,q1,1,", "001,,keep,still copied")
    course.grade(status=1)
    assert course.totals["001"] == HELD


def test_an_override_does_not_pass_to_another_attempt_that_becomes_the_best():
    course = Course(options='due = 2026-03-01T23:59:00Z\nlate_penalty = 0.2\nattempts = "best"')
    for n, marks in ((1, 6), (5, 10)):
        course.grade(download("a.zip", (ANA_FILE + "a.json", worth(course, "001", marks), day(n))))
    course.override("001,q1,1,")
    course.grade()
    course.override("001,q1,1,", "001,due,2026-03-09,")
    course.grade(status=1)
    course.override("001,q1,1,", "001,late,0,", "001,,keep,")
    course.grade()
    assert course.totals["001"] == 7


def test_a_table_given_again_undoes_no_appeal_and_no_reweighting():
    course, rows = Course(), "student,q1,q2\n001,2,5\n002,2,5\n"
    course.grade("--marks", write("m.csv", rows))
    api.Course(course.root).decide(api.Decision(kind="marks", student="001", exercise="q1", marks=4, reason="5"))
    course.edit("marks = 4", "marks = 8")
    course.grade("--marks", write("m.csv", rows + "003,1,1"))
    assert course.totals == {"001": 13, "002": 9, "003": 2}
    said = course.grade("--marks", write("m.csv", "student,q1\n001,3\n003,7"), status=1).stdout
    assert "001 already has" in said and course.totals == {"001": 13, "002": 9, "003": 8}


def test_a_table_is_about_the_work_before_the_import_that_it_comes_with():
    course = Course()
    course.grade(write("a.json", worth(course, "001", 4)))
    course.grade(write("b.json", course.key("001")), "--marks", write("m.csv", "student,q1\n001,1"), status=1)
    assert course.totals["001"] == HELD


def test_overrides_saved_during_a_run_reach_the_next_export():
    course = Course(roster=platforms.worksheet())
    file = write("a.json", course.key(platforms.ANA))
    api.grade(course.root, [file], progress=lambda *_: course.override(f"{platforms.ANA},total,1,"))
    assert ",10.00\n" in api.export(course.root, "moodle-grades", roster=course.roster).path.read_text()


def test_a_row_stays_with_the_group_that_it_was_for():
    course = Course(roster="id,group\na,Red\nb,Red\nc,Blue", options="groups = true")
    course.grade(write("a.json", course.key("a")), write("c.json", worth(course, "c", 6)))
    course.override("b,total,9,")
    assert "also set the mark of their group: 2" in course.grade().stdout
    write(course.roster, "id,group\na,Red\nb,Blue\nc,Blue")
    course.generate("--reissue-student", "b")
    course.grade(status=1)
    assert course.totals == {"a": 9, "b": HELD, "c": 6}


def test_a_whole_archive_can_be_ignored():
    course = Course()
    course.grade(write("a.json", course.key("001")))
    course.grade(download("Essay.zip", (ANA_FILE + "essay.docx", b"PK\x03\x04"), ("x.txt", "hello")), status=1)
    course.override("Essay.zip,,ignore,")
    course.grade()
    assert course.totals["001"] == 10


@pytest.mark.parametrize(
    "content",
    [
        "student,q1,q2\n001,2.5,6\n002,absent,\n003,,exempt\nMean,2.5,6",
        "Notas del examen;;\r\n\r\nDNI;Nombre;Q1 (4);Q2 /6;Total\r\n"
        "1;Sample Ána;2,5;6;8,5\r\n2;Sample Bo;NP;NP;0\r\n3;Sample Cy;;;exento".encode("cp1252"),
        "email\tCentroids and SSE\tq2\tcomments\nana@example.edu\t2.5\t6/6\tgood\n"
        "BO@example.edu\tn.p.\ncy@example.edu\tEX",
        'Alumno,Nota\nÁna Sample,"8,5"\nSample Bo,No presentado\nSample Cy,Exenta',
        "student,name,status,q1,q2,total,max\n001,Sample Ána,graded,2.5,6,8.5,10\n"
        "002,,absent,,,,10\n003,,exempt,-,-,,10",
        "student;exercise;marks;reason\n001,total,8.5\n002;;NP;\n003,,exempt",
        "student,q1,q2\n001,1,6\n002,NP\n003,EX\n001;total;8,5;appeal",
        "student,exercise,marks,reason\n002,,NP,\nstudent,q1,q2\n001,2.5,6\nstudent,exercise,marks\n003,total,exento",
    ],
)
@pytest.mark.parametrize("as_option", [True, False])
def test_marks_as_an_ordinary_table(content, as_option):
    course = Course()
    table(course, b"" if as_option else content)
    course.grade(*(["--marks", write("marks.csv", content)] if as_option else []))
    assert course.totals == {"001": 8.5, "002": "absent", "003": "exempt"}
    assert [course.results[student]["total"] for student in ("002", "003")] == [None, None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("student,q1,q2\n001,2,5,6", "“6” lies beyond"),
        ("student,q1,q2,reason\n001,2,5,6", "decimal comma"),
        ("student,q1,q2,total\n001,2,5,9", "add up to 7"),
        ("student,q1,q2\n001,NP,5", "both marks and an absence"),
        ("student,q1,q2\n001,5,5", "row 2: q1: marks: found “5”"),
        ("student,q1,q2\n001,good,5", "absent, exempt"),
        ("student,name,q1,q2\n001,Sample Bo,2,5", "sorted without the others"),
        ("student,q1,q2\n001,1,1\n1,2,2", "row 2 already"),
        ("student,q1 /10,q2\n001,4,5", "out of 10, and q1 is worth 4"),
        ("student,total (out of 20)\n001,10", "out of 20"),
        ("student,q1,Q1\n001,1,2", "two columns"),
        ("student,q1\n001,+1", "a number"),
        ("student,one,two\n001,1,1", "q1, q2, total"),
        ("student,exercise,marks\n001,q1,exempt", "whole assignment"),
        ("student,exercise,marks\n001,due,05/03/2026 10:00", "2026-03-05T10:00 or 2026-05-03T10:00"),
        ("student,exercise,marks\n001,due,Friday", "not a date"),
        ("student,exercise,marks\n001,late,-1", "whole days"),
        ("student,exercise,marks\n001,name,Sample Zed", "in the roster"),
    ],
)
def test_a_table_with_two_readings_is_refused(content, cause):
    course = Course()
    table(course, content)
    before = snapshot(course.root)
    assert cause in course.grade(write("a.json", course.key("001")), status=2).stderr
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [("student,q1,q2,total\n001,,,0", "empty row's sum"), ("student,q1,q 2b\n001,,5", "“q 2b” has marks")],
)
def test_a_doubtful_cell_gives_no_mark(content, cause):
    course = Course()
    table(course, content)
    assert cause in course.grade(status=1).stdout and course.totals["001"] == "missing"


def test_a_workbook_handed_in_again_does_not_confirm_stale_marks():
    course, book = Course(), openpyxl.Workbook()
    for row in (["id", "q1", "q2"], [1, 4, 1]):
        book.active.append(row)
    book.save("marks.xlsx")
    course.grade("--marks", "marks.xlsx")
    course.grade(write("a.json", course.key("001")), status=1)
    book.active.append([2, 1, 1])
    book.save("marks.xlsx")
    course.grade("--marks", "marks.xlsx", status=1)
    assert course.totals == {"001": HELD, "002": 2, "003": "missing"}


def test_a_students_file_is_never_taken_for_a_table_of_marks():
    course = Course()
    course.grade(write("001.csv", "student,q1,q2\n001,4,6"), status=1)
    assert course.totals["001"] == HELD


def test_rows_for_a_group_and_for_its_members():
    course = Course(roster="id,group\na,Red\nb,Red\nc,Red\nd,Red", options="groups = true")
    course.grade(write("a.json", course.key("a")))
    course.override("Red,q1,1,", "a,q1,2,", "b,,absent,")
    course.grade()
    assert course.totals == {"a": 8, "b": "absent", "c": 7, "d": 7}
    course.override("a,q1,2,", "b,q1,3,")
    assert "each other member: c, d" in course.grade(status=1).stdout


@pytest.mark.parametrize("target", ["moodle-grades", "moodle-feedback", "gradescope"])
def test_nothing_is_exported_while_the_assignment_file_differs(target):
    course = Course(roster=platforms.worksheet())
    course.grade(write("a.json", course.key(platforms.ANA, "q1")))
    course.edit("marks = 6", "marks = 6\nvoid = true")
    course.edit("seed = 7", 'seed = 7\ntitle = "Renamed"')
    said = grader("export", course.root, "--to", target, "--roster", course.roster, status=2).stderr
    assert "title: Clustering → Renamed" in said and not (course.root / "exports").exists()
    course.generate("--reprint")
    assert ",100.00\n" in api.export(course.root, "moodle-grades", roster=course.roster).path.read_text()


def test_taking_back_an_absence_brings_back_the_marks_that_it_replaced():
    course = api.Course(Course().root)
    course.decide(*(api.Decision(kind="marks", student="001", exercise=name, marks=2) for name in ("q1", "q2")))
    absent = api.Decision(kind="absent", student="001")
    assert course.decide(absent)[0].status == "absent" and course.revert(absent)[0].total == 4
