"""From hand-out to grades in Moodle, for individual, group and anonymous work."""

import json
import re
import zipfile
from datetime import timedelta

import pytest

from grader import api
from tests.helpers import Course, grader, pdf_text, write
from tests.moodle import ANA, BO, CY, DI, EMAILS, LIST, Assignment
from tests.platforms import export, rows
from tests.uploads import worth

both_languages = pytest.mark.parametrize("language", ["en", "es"])


def run(course, target, roster=None, status=0):
    result = grader("export", course.root, "--to", target, *(["--roster", roster] if roster else []), status=status)
    return " ".join(result.output.split())


def marked(moodle, options="", **more):
    """Ana has 4 out of 10, and Cy 10."""
    course = Course(roster=LIST, options=options, **more)
    moodle.submit(ANA, worth(course, ANA, 4))
    moodle.submit(CY, worth(course, CY, 10))
    course.grade(moodle.submissions())
    return course


def send_grades(course, moodle, worksheet=None, **options):
    moodle.upload_worksheet(export(course, "moodle-grades", worksheet or moodle.worksheet()), **options)


def code_in(page):
    return re.search("[0-9A-Z]{4}-[0-9A-Z]{4}", page.decode())[0]


@both_languages
def test_each_student_gets_their_own_files(language):
    moodle, course = Assignment(language), Course('[[exercise]]\nkind = "weka"', LIST, pdf=True)
    moodle.upload_files(export(course, "moodle-handout", moodle.worksheet()))
    for email, person in moodle.people.items():
        names = ("worksheet.pdf", "answers.html", "q1.arff")
        assert person.files == {name: (course.home(email) / name).read_bytes() for name in names}


@both_languages
def test_only_the_graded_get_feedback(language):
    moodle = Assignment(language)
    moodle.upload_files(export(marked(moodle), "moodle-feedback", moodle.worksheet()))
    assert [list(person.files) for person in moodle.people.values()] == [["feedback.html"], [], ["feedback.html"], []]
    assert b"4 / 10" in moodle.people[ANA].files["feedback.html"]


@both_languages
def test_an_old_worksheet_undoes_no_grade_or_comment_even_with_the_box_ticked(language):
    moodle = Assignment(language)
    course = marked(moodle)
    moodle.edit(BO, grade=50, comment="First thoughts")
    old = moodle.worksheet()
    moodle.edit(BO, grade=70, comment="On paper")
    moodle.edit(ANA, comment="<b>See me</b>")
    course.override(f"{DI},total,5,")
    send_grades(course, moodle, old, allow_updating=True)
    assert moodle.grades == [40, 70, 100, 50]
    assert [person.comment for person in moodle.people.values()] == ["<b>See me</b>", "On paper", "", ""]


@both_languages
def test_unticked_the_grades_go_in_after_a_hand_out_and_a_later_change_stays(language):
    moodle = Assignment(language)
    course = marked(moodle)
    before = moodle.worksheet("before.csv")
    moodle.upload_files(export(course, "moodle-handout", before))
    assert "Download it again" in run(course, "moodle-grades", before)
    worksheet = moodle.worksheet()
    assert "Download it again" not in run(course, "moodle-grades", worksheet)
    send_grades(course, moodle, worksheet)
    moodle.edit(ANA, grade=55)
    send_grades(course, moodle, worksheet)
    assert moodle.grades == [55, None, 100, None]


def test_a_grade_changed_by_hand_stays_until_ours_changes():
    moodle = Assignment()
    course = marked(moodle)
    send_grades(course, moodle)
    moodle.edit(ANA, grade=55)
    said = run(course, "moodle-grades", moodle.worksheet(), status=1)
    assert "this file shows 55" in said and "nothing to upload" in said
    assert len(rows(course.root / "exports/moodle-grades.csv")) == 1
    course.override(f"{ANA},total,6,")
    assert "replaces the platform's 55.00 with 60" in run(course, "moodle-grades", moodle.worksheet(), status=1)
    send_grades(course, moodle)
    assert moodle.grades[0] == 60
    moodle.edit(ANA, grade=55)
    send_grades(course, moodle)
    assert moodle.grades[0] == 55


def test_a_cleared_grade_is_sent_again_only_for_a_new_attempt():
    moodle = Assignment()
    course = marked(moodle)
    send_grades(course, moodle)
    send_grades(course, moodle)
    moodle.edit(ANA, grade=None)
    assert ANA in run(course, "moodle-grades", moodle.worksheet(), status=1)
    again = worth(course, ANA, 4)
    again["answers"]["q2"] = {"merges": [{"height": -2}]}
    moodle.uploads.pop(0)
    moodle.submit(ANA, again)
    course.grade(moodle.submissions())
    send_grades(course, moodle)
    assert moodle.grades[0] == 40


def test_a_download_of_the_gradebook_protects_its_grades_too():
    course = marked(Assignment())
    heads = "First name,Last name,Email address,Assignment: Other (Real),Assignment: Clustering (Real)\n"
    export(course, "moodle-grades", write("g.csv", f"{heads}Sample,Ana,{ANA},1.00,-"))
    assert len(rows(export(course, "moodle-grades", write("g.csv", f"{heads}Sample,Ana,{ANA},1.00,9.00")))) == 1


def test_an_instructors_own_column_of_groups_is_no_group_submission():
    moodle = Assignment()
    lines = moodle.worksheet().read_text().splitlines()
    edited = write("own.csv", "\n".join(map(",".join, zip(lines, ["Group", "X", "X", "Y", "Y"]))))
    moodle.upload_files(export(Course(roster=edited, options="groups = true"), "moodle-handout", edited))
    assert all(person.files for person in moodle.people.values())


def test_exporting_twice_before_uploading_loses_nothing():
    moodle = Assignment()
    moodle.edit(ANA, grade=0)
    course = marked(moodle)
    export(course, "moodle-grades", moodle.worksheet())
    send_grades(course, moodle)
    assert moodle.grades == [40, None, 100, None]


def test_a_mark_that_goes_back_is_sent_although_an_old_worksheet_shows_it():
    moodle = Assignment()
    course = marked(moodle)
    send_grades(course, moodle)
    old = moodle.worksheet("old.csv")
    for decisions, grade in (([f"{ANA},total,6,"], 60), ([], 40)):
        course.override(*decisions)
        send_grades(course, moodle, old, allow_updating=True)
        assert moodle.grades[0] == grade


def test_a_locked_grade_is_left_out():
    moodle = Assignment()
    moodle.edit(ANA, locked=True)
    course = marked(moodle)
    assert "locked" in run(course, "moodle-grades", moodle.worksheet(), status=1)
    assert [row[0] for row in rows(course.root / "exports/moodle-grades.csv")[1:]] == ["Participant 3"]


def test_the_gradebook_import_has_identity_and_grades_alone():
    course = marked(Assignment())
    table = rows(export(course, "moodle-grades", course.roster))
    assert table == [["Email address", "Clustering"], [ANA, "4.00"], [CY, "10.00"]]


@pytest.mark.parametrize(
    ("language", "target", "labels"),
    [
        ("en", "handout", ["Actions", "Upload feedback files in a zip", "Previous attempts"]),
        ("es", "handout", ["Acciones", "Subir archivos de retroalimentación en un ZIP", "Intentos previos"]),
        ("en", "grades", ["Upload grading worksheet", "modified more recently in Moodle than in the spreadsheet"]),
        ("es", "grades", ["Subir la hoja de calificaciones", "registros que se han modificado recientemente en"]),
    ],
)
def test_the_steps_use_moodles_labels(language, target, labels):
    moodle = Assignment(language)
    said = run(marked(moodle, f'language = "{language}"'), f"moodle-{target}", moodle.worksheet())
    assert all(label in said for label in labels)


@both_languages
@pytest.mark.parametrize("blind", [False, True])
def test_a_groups_files_and_grade_reach_every_member(language, blind):
    moodle = Assignment(language, in_groups=True, blind=blind)
    course = marked(moodle, "groups = true")
    send_grades(course, moodle)
    for target in ("moodle-handout", "moodle-feedback"):
        moodle.upload_files(export(course, target, moodle.worksheet()))
    assert moodle.grades == [40, 40, 100, 100]
    for email, person in moodle.people.items():
        assert set(person.files) == {"answers.html", "feedback.html"}
        for page in person.files.values():
            assert code_in(page) == course.sheets[email]["sheet"]
            assert person.group in page.decode() and "example.edu" not in page.decode()


def test_a_groups_own_worksheet_bears_its_name_and_can_be_handed_in():
    moodle = Assignment(in_groups=True)
    course = marked(moodle, "groups = true", pdf=True)
    moodle.upload_files(export(course, "moodle-handout", moodle.worksheet()))
    text = pdf_text(write("group.pdf", moodle.people[DI].files["worksheet.pdf"]))
    assert "Lab_3" in text and "Sample" not in text
    other = Course(roster=LIST, options="groups = true", name="other")
    other.grade(write("loose.json", other.key(DI) | {"student": "Lab_3"}))
    assert other.totals[DI] == 10


def test_before_any_submission_a_group_hand_out_is_refused_and_a_second_assignment_works():
    moodle, other = Assignment(in_groups=True), Assignment(first_number=11)
    course = Course(roster=moodle.worksheet(), options="groups = true")
    said = run(course, "moodle-handout", moodle.worksheet(), status=2)
    assert "class-page" in said and "second assignment" in said
    assert "grading worksheet" in run(course, "moodle-handout", status=2)
    other.upload_files(export(course, "moodle-handout", other.worksheet()))
    assert [code_in(each.files["answers.html"]) for each in other.people.values()] == [
        course.sheets[email]["sheet"] for email in EMAILS
    ]


def test_a_group_never_gets_one_members_own_sheet_or_mark():
    moodle = Assignment(in_groups=True)
    assert "groups = true" in run(Course(roster=LIST, name="own"), "moodle-handout", moodle.worksheet(), status=2)
    course = marked(moodle, "groups = true")
    course.override(f"{ANA},total,9,A private reason", f"{BO},total,4,")
    assert "Equipo Ñ was left out" in run(course, "moodle-feedback", moodle.worksheet(), status=1)
    moodle.upload_files(course.root / "exports/moodle-feedback.zip")
    assert [bool(person.files) for person in moodle.people.values()] == [False, False, True, True]


@both_languages
def test_under_anonymous_marking_grades_and_feedback_go_back_by_number(language):
    moodle = Assignment(language, blind=True)
    course = marked(moodle)
    send_grades(course, moodle)
    moodle.upload_files(export(course, "moodle-feedback", moodle.worksheet()))
    assert moodle.grades == [40, None, 100, None]
    assert code_in(moodle.people[CY].files["feedback.html"]) == course.sheets[CY]["sheet"]
    assert "would lock it" in run(course, "moodle-grades", course.roster, status=2)


def test_two_hidden_uploaders_of_one_sheet_get_no_grade_until_a_file_is_picked():
    moodle = Assignment(blind=True)
    course = marked(moodle)
    moodle.submit(BO, worth(course, CY, 6))
    course.grade(moodle.submissions(), status=1)
    course.override(f"{CY},total,10,", f"{DI},total,5,On paper")
    said = run(course, "moodle-grades", moodle.worksheet(), status=1)
    assert CY in said and f"their sheet: Sample Di ({DI})" in said
    send_grades(course, moodle)
    assert moodle.grades == [40, None, None, None]
    course.override(f"{CY},Participant_3_assignsubmission_file/answers.json,accept,")
    send_grades(course, moodle)
    assert moodle.grades == [40, None, 100, None]


def test_a_hidden_teammate_who_uploaded_nothing_is_reported():
    moodle = Assignment(blind=True)
    course = marked(moodle, "groups = true")
    assert "a member of Lab_3" in run(course, "moodle-grades", moodle.worksheet(), status=1)


def test_a_hidden_teams_feedback_names_no_member_and_one_uploader_too_many_holds_it():
    moodle = Assignment(blind=True)
    course = marked(moodle, "groups = true")
    moodle.submit(DI, worth(course, DI, 10))
    course.grade(moodle.submissions())
    moodle.upload_files(export(course, "moodle-feedback", moodle.worksheet()))
    assert b"example.edu" not in moodle.people[DI].files["feedback.html"]
    moodle.submit(BO, worth(course, CY, 10))
    course.grade(moodle.submissions())
    send_grades(course, moodle)
    assert moodle.grades == [40, None, None, None]


def test_sheets_can_be_issued_to_hidden_participants_who_get_their_names_later():
    moodle = Assignment(blind=True)
    course = Course(roster=moodle.worksheet())
    moodle.upload_files(export(course, "moodle-handout", moodle.worksheet()))
    assert code_in(moodle.people[BO].files["answers.html"]) == course.sheets["participant-2"]["sheet"]
    assert "moodle-handout" in run(course, "class-page", status=2)
    moodle.submit(BO, worth(course, "participant-2", 6))
    course.grade(moodle.submissions())
    send_grades(course, moodle)
    assert moodle.grades == [None, 60, None, None]
    with pytest.raises(api.GraderError, match="participant numbers"):
        api.generate(course.file, roster=write("list.csv", LIST), pdf=False)
    moodle.blind = False
    api.generate(course.file, roster=moodle.worksheet(), pdf=False)
    assert len(course.sheets) == 4 and course.sheets["participant-2"]["name"] == "Sample Bo"
    passes = json.loads(re.search('id="data">(.*?)</script>', export(course, "class-page").read_text())[1])["passes"]
    assert len(passes) == len(EMAILS)


def test_named_sheets_are_neither_handed_out_nor_issued_again_by_hidden_numbers():
    worksheet, course = Assignment(blind=True).worksheet(), Course(roster=LIST)
    assert "class-page" in run(course, "moodle-handout", worksheet, status=2)
    with pytest.raises(api.GraderError, match="new folder"):
        api.generate(course.file, roster=worksheet, pdf=False)


def test_anonymous_versions_go_back_to_whoever_uploaded_them():
    moodle, course = Assignment(), Course(name="named")
    course.root = api.generate(course.file, count=4, out="versions", pdf=False).path
    moodle.submit(DI, worth(course, "002", 6))
    course.grade(moodle.submissions())
    send_grades(course, moodle)
    assert moodle.grades == [None, None, None, 60]


@pytest.mark.parametrize("hours", [-7, 5.5])
def test_a_teacher_in_another_time_zone_neither_loses_grades_nor_undoes_a_later_one(hours):
    moodle = Assignment(teacher_ahead=timedelta(hours=hours))
    course = marked(moodle)
    moodle.upload_files(export(course, "moodle-handout", moodle.worksheet()))
    worksheet = moodle.worksheet()
    moodle.edit(CY, grade=90)
    send_grades(course, moodle, worksheet)
    assert moodle.grades == [40, None, 90, None]


def test_a_reopened_attempt_gets_no_grade():
    moodle = Assignment()
    course = marked(moodle)
    worksheet = write("w.csv", moodle.worksheet().read_text().replace(f"{ANA},Status", f"{ANA},Reopened"))
    assert "has been reopened" in run(course, "moodle-grades", worksheet, status=1)
    assert ANA not in (course.root / "exports/moodle-grades.csv").read_text()


def test_another_assignments_worksheet_and_dates_saved_by_a_spreadsheet_are_named():
    moodle = Assignment()
    course = marked(moodle)
    assert "another assignment's" in run(course, "moodle-grades", Assignment(first_number=50).worksheet(), status=1)
    moodle.edit(BO, grade=5)
    saved = re.sub('"Monday[^"]*"', "04/01/2027 14:05", moodle.worksheet().read_text())
    assert "dates cannot be read" in run(course, "moodle-grades", write("w.csv", saved), status=1)


def test_a_grade_that_was_exported_and_is_now_gone_is_named():
    moodle = Assignment()
    course = marked(moodle)
    send_grades(course, moodle)
    assert "marked again" not in run(course, "moodle-grades", moodle.worksheet())
    course.override(f"{ANA},total,exempt,")
    assert "no grade now, but 40" in run(course, "moodle-grades", moodle.worksheet(), status=1)


def test_feedback_shows_an_anonymous_marker_no_name():
    moodle = Assignment(blind=True)
    moodle.upload_files(export(marked(moodle), "moodle-feedback", moodle.worksheet()))
    page = moodle.people[ANA].files["feedback.html"].decode()
    assert "4 / 10" in page and "Sample" not in page and ANA not in page


@pytest.mark.parametrize(("group", "in_archive"), [("R&D", "Ramp;D"), (".NET", ".NET")])
def test_a_group_whose_name_moodle_alters_or_looks_hidden(group, in_archive):
    moodle = Assignment(in_groups=True)
    course = Course(roster=LIST.replace("Equipo Ñ", group), options="groups = true")
    moodle.people[ANA].group = moodle.people[BO].group = group
    moodle.people[DI].group = "Default group"
    moodle.uploads.append((f"{in_archive}_9_assignsubmission_file/a.json", worth(course, ANA, 4), moodle.now))
    course.grade(moodle.submissions())
    assert "they are in no group" in run(course, "moodle-feedback", moodle.worksheet(), status=1)
    with zipfile.ZipFile(course.root / "exports/moodle-feedback.zip") as file:
        assert [name.split("_")[1] for name in file.namelist()] == ["9"]


def test_a_regrade_that_moodle_skipped_goes_in_from_a_fresh_worksheet():
    moodle = Assignment()
    course, old = marked(moodle), moodle.worksheet("old.csv")
    send_grades(course, moodle, old)
    course.override(f"{ANA},total,7,")
    send_grades(course, moodle, old)
    assert moodle.people[ANA].grade == 40
    for _ in range(2):
        assert "replaces the platform's 40.00 with 70" in run(course, "moodle-grades", moodle.worksheet(), status=1)
    moodle.upload_worksheet(course.root / "exports/moodle-grades.csv")
    assert moodle.people[ANA].grade == 70


def test_a_grade_of_ours_that_a_teacher_put_back_is_theirs_from_then_on():
    moodle = Assignment()
    course = marked(moodle)
    send_grades(course, moodle)
    course.override(f"{ANA},total,7,")
    send_grades(course, moodle)
    moodle.edit(ANA, grade=40)
    run(course, "moodle-grades", moodle.worksheet(), status=1)
    course.override(f"{ANA},total,8,")
    assert "replaces the platform's 40.00 with 80" in run(course, "moodle-grades", moodle.worksheet(), status=1)


def test_rows_that_a_spreadsheet_added_leave_it_a_worksheet():
    moodle = Assignment()
    course = marked(moodle)
    head, *lines = moodle.worksheet().read_text().splitlines()
    send_grades(course, moodle, write("w.csv", "\n".join([head, ",,,,-,-", *lines, "Total,,,,,400"])))
    assert moodle.grades == [40, None, 100, None]


@pytest.mark.parametrize(
    ("language", "advice"),
    [("en", "“Previous attempts”. Upload this file again"), ("es", "«Intentos previos». Sube de nuevo este archivo")],
)
def test_the_hand_outs_steps_say_how_a_reopened_attempt_gets_its_sheet_back(language, advice):
    course = Course(roster=LIST, options=f'language = "{language}"')
    assert advice in run(course, "moodle-handout", Assignment(language).worksheet())
