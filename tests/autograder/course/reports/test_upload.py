import csv
import io
import random
from dataclasses import replace

import pytest

from autograder.course.assignments.settings import Assignment
from autograder.course.grading.record import QuestionResult
from autograder.course.reports.upload import UploadBuilder, UploadContext
from autograder.course.reports.upload_record import UploadRecord
from autograder.course.roster import Roster
from autograder.course.scoring.results import Result, Status
from tests.autograder.course.helpers import CANVAS, CLASS_LIST, MOODLE, parse_export_text

HOMEWORK = Assignment("hw1", "Risk profiles", ("centroid",))
UNMARKED = CANVAS.replace(",EX,", ",,").replace("7.00,70", ",70")
GERMAN = """\
ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;\
Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung);Feedback als Kommentar
Teilnehmer/in41;Student One;one@example.edu;Zur Bewertung abgegeben;;10,00;Ja;\
Freitag, 1. März 2030, 17:30;-;
"""


def make_result(student, score, status="graded"):
    questions = [QuestionResult("hw1", "q", "q", "q", 12, score)]
    return Result(student, "", Status(status), 12, questions=questions)


@pytest.fixture
def build_upload(tmp_path):
    """The upload for scores out of 12, with the export as the roster. Each call is a later run."""
    record = UploadRecord()

    def build_upload(text, scores, assignment=HOMEWORK, **context):
        nonlocal record
        path = tmp_path / "upload.csv"
        context = UploadContext(**{"export_path": tmp_path / "export.csv"} | context)
        builder = UploadBuilder(parse_export_text(text), assignment, record, context)
        results = [make_result(s, *(n if isinstance(n, tuple) else [n])) for s, n in scores.items()]
        upload = builder.build_upload(results, Roster(builder.export.students), {})
        record = upload.record
        if sheet := upload.sheet:
            sheet.write(path)
        return path.read_bytes().decode() if sheet else "", " ".join(upload.notes)

    return build_upload


def parse_canvas_marks(upload):
    return {row[1]: row[-1] for row in csv.reader(upload.splitlines()) if row[1].isdigit()}


def get_moodle_grades(upload):
    return {row["Identifier"]: row["Grade"] for row in csv.DictReader(upload.splitlines())}


def build_canvas_export(cells):
    lines = ["Student,ID,SIS Login ID,Section,Risk profiles (12)", "Points Possible,,,,12.00"]
    return "\n".join(
        lines + [f"Name{id_},{id_},login{id_},A,{mark}" for id_, mark in cells.items()]
    )


def make_export_with_mark(mark):
    return UNMARKED.replace("4.00,,", f"4.00,{mark},")


def test_canvas_upload_has_only_identity_and_assignment_columns(build_upload):
    upload, notes = build_upload(UNMARKED, {"901": 10, "903": 0, "904": 3})
    assert upload.splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Risk profiles (12)",
        ",,,,,Manual Posting",
        "    Points Possible,,,,,20.00",
        '"One, Student",901,007,login1,A,16.67',
        '"Three, Student",903,s3,login3,A,0.00',
    ]
    assert notes.startswith("Not uploaded, as they are not in the export: 904. Import")


@pytest.mark.parametrize("status", ["review", "unreadable", "missing"])
def test_only_final_marks_are_uploaded(build_upload, status):
    assert parse_canvas_marks(build_upload(UNMARKED, {"901": (12, status), "902": 6})[0]) == {
        "902": "10.00"
    }


def test_an_excusal_reaches_canvas_and_is_listed_for_moodle(build_upload):
    assert parse_canvas_marks(build_upload(UNMARKED, {"901": (None, "excused")})[0])["901"] == "EX"
    assert (
        parse_canvas_marks(build_upload(make_export_with_mark("EX"), {"901": 6})[0])["901"]
        == "10.00"
    )
    upload, notes = build_upload(MOODLE, {"one@example.edu": (None, "excused")})
    assert upload == ""
    assert "set in Moodle yourself: one@example.edu" in notes
    build_upload(MOODLE, {"one@example.edu": 6})
    assert (
        "set in Moodle yourself" in build_upload(MOODLE, {"one@example.edu": (None, "excused")})[1]
    )


@pytest.mark.parametrize("lms_mark", ["18.00", "0", "EX", "B+"])
def test_a_mark_changed_in_the_lms_is_left_and_listed(build_upload, lms_mark):
    build_upload(UNMARKED, {"901": 6})
    upload, notes = build_upload(make_export_with_mark(lms_mark), {"901": 9})
    assert upload == ""
    assert f"901 ({lms_mark} there, 15.00 here)" in notes


def test_uploaded_mark_is_updated_unless_reverted_in_lms(build_upload):
    for score in (3, 6):
        build_upload(UNMARKED, {"901": score}, lms_unchanged=True)
    assert (
        parse_canvas_marks(build_upload(make_export_with_mark("5"), {"901": 9})[0])["901"]
        == "15.00"
    )
    assert build_upload(make_export_with_mark("15.00"), {"901": 9}) == (
        "",
        "There are no new marks to upload to Canvas.",
    )
    assert (
        "901 (10.00 there, 15.00 here)"
        in build_upload(make_export_with_mark("10.00"), {"901": 9})[1]
    )


def test_mark_now_under_review_is_not_sent_again(build_upload):
    build_upload(UNMARKED, {"901": 6})
    upload, notes = build_upload(make_export_with_mark("10.00"), {"901": (6, "review")})
    assert "901" not in parse_canvas_marks(upload)
    assert "Canvas may have an earlier one: 901" in notes


def test_imported_marks_are_not_sent_again(build_upload):
    build_upload(
        build_canvas_export(dict.fromkeys("123", "")), {"1": 5, "2": 6, "3": (7, "review")}
    )
    new_export = build_canvas_export({"1": "5.00", "2": "9.00", "3": ""})
    upload, notes = build_upload(new_export, {"1": 5, "2": 6, "3": 7})
    assert parse_canvas_marks(upload) == {"3": "7.00"}
    assert "2 (9.00 there, 6.00 here)" in notes


@pytest.mark.parametrize(
    "text",
    [
        CANVAS,
        CANVAS.replace("7.00,70", "7,70").replace("\n", "\r\n"),
        CANVAS.replace("4.00", "5.00") + '"Four, Student",904,s4,login4,A,,,\n',
        UNMARKED,
    ],
    ids=["copied", "saved by a spreadsheet", "other cells differ", "older and never used"],
)
def test_export_that_predates_the_last_upload_needs_confirmation(build_upload, text):
    build_upload(CANVAS, {"901": 6})
    upload, notes = build_upload(text, {"901": 9})
    assert upload == ""
    assert "riskclust grade hw1 --lms-unchanged" in notes
    assert parse_canvas_marks(build_upload(text, {"901": 9}, lms_unchanged=True)[0]) == {
        "901": "15.00"
    }


def test_export_that_shows_the_import_is_evidence_only_once(build_upload):
    build_upload(UNMARKED, {"901": 6})
    build_upload(make_export_with_mark("10.00"), {"901": 6})
    assert (
        "same marks as an earlier export"
        in build_upload(make_export_with_mark("10.00"), {"901": 9})[1]
    )


def test_first_upload_needs_no_confirmation(build_upload):
    build_upload(UNMARKED, {"901": (6, "review")})
    assert parse_canvas_marks(build_upload(UNMARKED, {"901": 6}, export_path=None)[0]) == {
        "901": "10.00"
    }


@pytest.mark.parametrize(("upload_exists", "expected"), [(True, {"901": "10.00"}), (False, {})])
def test_identical_upload_is_rewritten_only_while_it_exists(build_upload, upload_exists, expected):
    build_upload(UNMARKED, {"901": 6})
    assert (
        parse_canvas_marks(build_upload(UNMARKED, {"901": 6}, upload_exists=upload_exists)[0])
        == expected
    )


def test_undone_mark_is_withheld_if_its_replacement_may_be_imported(build_upload):
    build_upload(UNMARKED, {"901": 6})
    build_upload(make_export_with_mark("10.00"), {"901": 9})
    assert "no upload yet" in build_upload(make_export_with_mark("10.00"), {"901": 6})[1]
    assert parse_canvas_marks(build_upload(make_export_with_mark("15.00"), {"901": 6})[0]) == {
        "901": "10.00"
    }


@pytest.mark.parametrize("seed", range(20))
def test_random_workflow_never_resends_a_mark_or_overwrites_an_edit(build_upload, seed):
    """The model instructor imports an upload at once or never, and confirms only what is true."""
    rng, canvas, edited = random.Random(seed), dict.fromkeys("12345", ""), set()
    scores, exports = {"1": 3}, [build_canvas_export(canvas)]

    def upload_marks(text, is_imported, **context):
        cells = parse_canvas_marks(build_upload(text, scores, **context)[0])
        assert not edited & cells.keys()
        assert all(canvas[student] != mark for student, mark in cells.items())
        canvas.update(cells if is_imported else {})

    upload_marks(exports[0], rng.random() < 0.5)
    for _ in range(25):
        scores[rng.choice("12345")] = rng.randrange(13)
        if rng.random() < 0.1:
            edited.add(student := rng.choice("2345"))
            canvas[student] = f"{rng.randrange(12)}.50"
        current = build_canvas_export(canvas)
        exports.append(text := current if rng.random() < 0.4 else rng.choice(exports))
        is_confirmed = text == current and rng.random() < 0.5
        upload_marks(text, rng.random() < 0.5, lms_unchanged=is_confirmed)
    upload_marks(build_canvas_export(canvas), is_imported=True, lms_unchanged=True)
    assert all(canvas[s] == f"{score}.00" for s, score in scores.items() if s not in edited)


def test_a_worksheet_used_again_asks_for_a_new_one(build_upload):
    assert build_upload(MOODLE, {"one@example.edu": 6})[1] == ""
    assert "download a new worksheet" in build_upload(MOODLE, {"one@example.edu": 9})[1]


@pytest.mark.parametrize(
    ("maximum", "cell", "is_recognized"),
    [
        ("10.0", "8.8", True),
        ("10", "9", True),
        ("10.000", "8.750", True),
        ("10.00", "8.80", False),
        ("10.0", "8.7", False),
        ("10", "8.5", False),
    ],
)
def test_mark_rounded_by_moodle_is_recognized(build_upload, maximum, cell, is_recognized):
    blank = MOODLE.replace("10.00", maximum)
    assert get_moodle_grades(build_upload(blank, {"one@example.edu": 10.5})[0]) == {
        "Participant 41": "8.75"
    }
    graded = blank.replace("Submitted,,", f"Submitted,{cell},", 1)
    upload, notes = build_upload(graded, {"one@example.edu": 10.5})
    assert (upload, "Left as changed" not in notes) == ("", is_recognized)
    corrected = get_moodle_grades(build_upload(graded, {"one@example.edu": 12})[0])
    assert corrected == ({"Participant 41": "10.00"} if is_recognized else {})


def test_correction_smaller_than_moodles_rounding_is_uploaded(build_upload):
    blank = MOODLE.replace("10.00", "10.0")
    build_upload(blank, {"one@example.edu": 10.5})
    upload, _ = build_upload(
        blank.replace("Submitted,,", "Submitted,8.8,", 1), {"one@example.edu": 10.6}
    )
    assert get_moodle_grades(upload) == {"Participant 41": "8.83"}


@pytest.mark.parametrize(
    ("graded_at", "needs_option"),
    [
        ("Freitag, 8. März 2030, 09:00", True),
        ("Montag, 8. April 2030, 09:00", True),
        ("vendredi 8 mars 2030, 09:00", True),
        ("viernes, 8 de marzo de 2030, 09:00", True),
        ("Friday, 8 March 2030, 9:00 AM", False),
    ],
)
def test_second_moodle_import_names_the_option_that_it_needs(build_upload, graded_at, needs_option):
    assert "Allow updating" not in build_upload(GERMAN, {"one@example.edu": 6})[1]
    graded = GERMAN.replace(";;10,00", ";5,00;10,00").replace(";-;", f";{graded_at};")
    upload, notes = build_upload(graded, {"one@example.edu": 9})
    assert ";7,50;" in upload
    assert ("Allow updating records that have been modified more recently" in notes) == needs_option
    # With that option, Moodle no longer protects later changes.
    assert ("no upload yet" in build_upload(graded, {"one@example.edu": 12})[1]) == needs_option


@pytest.mark.parametrize(
    ("title", "header"),
    [
        ("Final Score 1", "final score 1 (12)"),
        ("Quiz: Current Points", "Quiz: current points (12)"),
        ("Override Status and Final Grade", "override status and final grade (12)"),
    ],
)
def test_title_that_canvas_would_ignore_is_lowercased(build_upload, title, header):
    text, assignment = UNMARKED.replace("Risk profiles", title), replace(HOMEWORK, title=title)
    upload, notes = build_upload(text, {"901": 6}, assignment)
    assert upload.splitlines()[0].endswith(f",Section,{header}")
    assert "Canvas's import ignores a column" in notes


@pytest.mark.parametrize(
    ("maximum", "score", "mark"),
    [
        ("100,000", 6, "50,00"),
        ("100.000", 6, "50.00"),
        ("1,000.00", 6, "500.00"),
        ("1.000,00", 6, "500,00"),
        ("7.125", 12, "7.12"),
        ("20.00", 15, "20.00"),
    ],
)
def test_marks_are_scaled_to_the_maximum_and_never_pass_it(build_upload, maximum, score, mark):
    text = UNMARKED.replace("20.00", f'"{maximum}"')
    assert parse_canvas_marks(build_upload(text, {"901": score})[0])["901"] == mark


def test_canvas_keeps_its_semicolons_and_decimal_commas(build_upload):
    text = (
        "LastName;FirstName;ID;SIS Login ID;Section;RISK-PROFILES (12)\r\n"
        "    Points Possible;;;;;7,50\r\nOne;Student;901;login1;A;\r\n"
    )
    assert parse_export_text(text).students[0].name == "Student One"
    assert build_upload(text, {"901": 3})[0] == text.replace(";A;", ";A;1,88")


@pytest.mark.parametrize(
    ("heading", "settings"),
    [
        ("HW 1", {"title": "Other"}),
        ("Quiz", {"canvas_column": "quiz"}),
        ("Risk profiles", {"canvas_column": "Risk profiles (11)"}),
    ],
)
def test_column_is_found_by_assignment_name_or_setting(build_upload, heading, settings):
    upload, _ = build_upload(
        CANVAS.replace("Quiz", heading), {"902": 6}, replace(HOMEWORK, **settings)
    )
    assert parse_canvas_marks(upload)["902"] == "2.50"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CANVAS.replace("Risk profiles", "Risk 2"), "no column .* 'Quiz', 'Risk 2'.*canvas_column"),
        (CANVAS.replace("Quiz", "Risk profiles"), "2 columns for 'Risk profiles'"),
        (CANVAS.replace("20.00", "0.00"), "gives 0.00 as the maximum"),
        (MOODLE.replace("Maximum Grade", "Scale").replace("10.00", "Pass"), "no maximum grade"),
        (CLASS_LIST, "neither a Canvas gradebook export"),
    ],
)
def test_invalid_export_error_names_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_export_text(text).find_mark_column(HOMEWORK)


def test_a_grade_that_is_locked_or_not_assigned_is_listed(build_upload):
    upload, notes = build_upload(MOODLE, {"one@example.edu": 9, "two@example.edu": 12})
    assert get_moodle_grades(upload) == {"Participant 41": "7.50"}
    assert notes == "Not uploaded, as the grade is locked in Moodle: two@example.edu."
    assert "grades it anonymously: 901" in build_upload(make_export_with_mark("N/A"), {"901": 6})[1]


def test_german_moodle_worksheet_is_filled(build_upload):
    without_comments = GERMAN.replace(";Feedback als Kommentar", "").replace(";-;", ";-")
    assert build_upload(GERMAN, {"one@example.edu": 9})[0] == without_comments.replace(
        ";;", ";7,50;"
    )
    assert "locked" in build_upload(GERMAN.replace(";Ja;", ";Nein;"), {"one@example.edu": 9})[1]
    assert parse_export_text(GERMAN).students[0].name == "Student One"


@pytest.mark.parametrize("text", [CANVAS, MOODLE])
def test_columns_may_come_in_any_order(text):
    reordered = io.StringIO()
    csv.writer(reordered).writerows(row[::-1] for row in csv.reader(text.splitlines()))
    assert parse_export_text(reordered.getvalue()).students == parse_export_text(text).students


def test_id_number_is_read_without_a_name_column():
    text = "Identifier,ID number,Email address,Status,Grade,Maximum Grade\n"
    (student,) = parse_export_text(
        text + "Participant 41,007,one@example.edu,Submitted,,10\n"
    ).students
    assert (student.id, student.name) == ("007", "")


def test_blind_marking_matches_participant_and_enrolls_no_student(build_upload):
    text = "Identifier,Status,Grade,Maximum Grade\nParticipant 41,Submitted,,100.00\n"
    assert build_upload(text, {"participant-41": 6})[0] == text.replace(",,", ",50.00,")
    assert parse_export_text(text).students == []
    seen_through = MOODLE.replace("Student One", "Participant 41 (Student One)")
    assert parse_export_text(seen_through).students == parse_export_text(MOODLE).students
