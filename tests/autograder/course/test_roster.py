import shutil

import openpyxl
import pytest

from autograder.course.commands.roster import load_roster, update_roster
from autograder.course.lms import classlist
from autograder.course.roster import Roster, Student
from tests.autograder.course.helpers import (
    CANVAS,
    CLASS_LIST,
    MOODLE,
    VERSION_1,
    run_riskclust,
    write_file,
)

ONE = Student("007", "Student", "One", "one@example.edu")


def parse_students(tmp_path, text):
    return classlist.read_class_list(write_file(tmp_path / "class.csv", text))[0]


def import_class_list(root, text):
    return update_roster(root, write_file(root / "new.csv", text))[0]


@pytest.mark.parametrize(
    "text",
    [
        "id,first_name,last_name,email\n007,Student,One,one@example.edu\n",
        "\ufeffSurname;Given Name;Student ID;E-mail\r\nOne;Student; 007 ;one@example.edu\r\n",
        "Spring class\n\nName\tID\tEmail Address\nStudent One\t007\tone@example.edu\n\n",
        "id,name,email\n007,Student One,one@example.edu\n007,Student One,one@example.edu\n",
    ],
)
def test_class_list_layouts_give_the_same_students(tmp_path, text):
    assert parse_students(tmp_path, text) == [ONE]


def test_id_only_list_is_accepted_and_ids_stay_strings(tmp_path):
    assert [s.id for s in parse_students(tmp_path, "id\n007\n7\n1e5\nNA\n")] == [
        "007",
        "7",
        "1e5",
        "NA",
    ]


def test_class_list_can_be_a_workbook(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [("ID", "Name"), ("007", "Smith, Jr."), (12, "Student Two")]:
        workbook.active.append(row)
    workbook.save(tmp_path / "class.xlsx")
    students, _ = classlist.read_class_list(tmp_path / "class.xlsx")
    assert [(s.id, s.name) for s in students] == [("007", "Smith, Jr."), ("12", "Student Two")]


def test_guessed_encoding_is_reported_and_can_be_overridden(course_root):
    (course_root / "new.csv").write_bytes("id,name\ns4,Student Černý\n".encode("cp1250"))
    assert "was read as" in run_riskclust(course_root, "roster", "new.csv")
    assert "was read as" not in run_riskclust(
        course_root, "roster", "new.csv", "--encoding", "cp1250"
    )
    assert load_roster(course_root).find_student("s4").last_name == "Černý"


def test_lms_exports_are_read_as_class_lists(tmp_path):
    canvas = parse_students(tmp_path, CANVAS)
    assert canvas[0] == Student("901", "Student", "One", lms_id="901", aliases=("007", "login1"))
    assert [student.id for student in canvas] == ["901", "902", "903"]
    assert parse_students(tmp_path, MOODLE)[0] == Student(
        "one@example.edu", "Student", "One", ONE.email
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,year\nStudent One,2\n", "no id column: its columns are name, year"),
        ("id,name\na,Student One\n,Student Two\nb,Student Three\n", "line 3: Student Two has no"),
        ("id,name\na,Student One\nCON,Student Two\n", "line 3: the id 'CON' .* Windows"),
        ("id,name\nnul.x,Student One\n", "line 2: the id 'nul.x' cannot name"),
        (f"id,name\n{'a' * 300},Student One\n", "at most 128"),
        (f"id,name\n{'学' * 100},Student One\n", "cannot name a folder"),
        ("Identifier,Grade,Maximum Grade\nParticipant 41,,10.00\n", "blind marking"),
        ("id,name\na,Student One\nA,Student Two\n", "line 3: the id A is on line 2 too"),
        ("id,name\n../up,Student One\n", "cannot name a folder"),
        ("id,name\n1.23457E+11,Student One\n", "a spreadsheet has rounded"),
        ("id,ID\na,b\n", "two columns named"),
        ("id,name\n", "lists no students"),
    ],
)
def test_invalid_class_list_is_rejected_with_the_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_students(tmp_path, text)


def test_lookup_requires_a_unique_id_or_name():
    namesakes = [Student(id_, "Student", "Two", aliases=("shared", "007")) for id_ in "ab"]
    roster = Roster([ONE, *namesakes])
    assert roster.find_student(" ONE@example.edu") == roster.find_student("007") == ONE
    assert roster.find_by_name("onestudent") == roster.find_by_name("Student One") == ONE
    assert (
        roster.find_student("7")
        is roster.find_student("shared")
        is roster.find_by_name("Student Two")
        is None
    )


def test_update_adds_and_modifies_students_but_removes_none(course_root):
    change = import_class_list(
        course_root, "id,name\nS2,Student Second\n007,Student One\ns4,Student Four\n"
    )
    assert (change.added, change.updated, change.absent) == (["s4"], ["s2"], ["s3"])
    roster = load_roster(course_root)
    assert roster.find_student("s2") == Student("s2", "Student", "Second", "two@example.edu")
    assert len(roster) == 4


@pytest.mark.parametrize("export", [CANVAS, MOODLE, CANVAS.replace(",s3,", ",,")])
def test_export_merges_with_existing_students(course_root, export):
    assert import_class_list(course_root, export).added == []
    assert [student.id for student in load_roster(course_root)] == ["007", "s2", "s3"]
    repeats = import_class_list(course_root, export), import_class_list(course_root, CLASS_LIST)
    assert [(change.added, change.updated) for change in repeats] == [([], []), ([], [])]


def test_version_1_roster_retains_aliases(course_root):
    shutil.copy(VERSION_1 / "roster.json", course_root)
    assert load_roster(course_root).find_student("login1").id == "007"


def test_same_name_with_another_id_is_a_new_student(course_root):
    assert import_class_list(course_root, "id,name\ns9,Student Three\n").added == ["s9"]


def test_canvas_id_does_not_match_an_equal_registrar_id(course_root):
    import_class_list(course_root, "id,name\n901,Student Nine\n")
    import_class_list(course_root, CANVAS)
    roster = load_roster(course_root)
    assert roster.find_by_lms_id("901").id == "007"
    assert roster.find_student("901").name == "Student Nine"
