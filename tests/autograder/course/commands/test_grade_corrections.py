"""An instructor's changes to keys, settings and marks between runs."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from nbgrader.converters import Autograde

from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.typed_course import SETTINGS, THIRD_EXERCISE, WRITTEN_CELL
from tests.autograder.course.helpers import CANVAS, run_riskclust, write_file


@pytest.fixture(scope="module")
def uploaded_course(typed_course_template, tmp_path_factory):
    course = typed_course_template.copy_to(tmp_path_factory.mktemp("uploaded"))
    course.open_service().set_mark("007", WRITTEN_CELL, 1)
    export = CANVAS.replace("Risk profiles", "Homework")
    course.run_grade("--fill", write_file(course.root / "e.csv", export))
    run_riskclust(course.root, "totals")
    return course


def check_outputs_exist(course):
    return [(course.root / "grades" / name).exists() for name in ("hw1-upload.csv", "totals.csv")]


def add_formgrader_comment(course):
    with course.open_formgrader("007") as (notebook, _):
        notebook.comments[0].manual_comment = "Good."


CHANGES = {
    "new points": lambda course: course.set_points(4),
    "nbgrader autograde": lambda course: course.run_converter(Autograde),
    "a decision": lambda course: course.open_service().excuse_student("s2"),
    "a formgrader mark": lambda course: course.mark_in_formgrader("007", WRITTEN_CELL, 3),
    "a formgrader flag": lambda course: course.toggle_flag("007"),
    "a formgrader comment": add_formgrader_comment,
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_of_marks_removes_upload_and_totals(uploaded_course, tmp_path, change):
    course = uploaded_course.copy_to(tmp_path)
    with course.open_formgrader("007"):  # looking changes nothing
        course.run_command("decisions")
    assert check_outputs_exist(course) == [True, True]
    course.submit_file("007", course.make_typed_notebook(x="5"))
    CHANGES[change](course)
    assert check_outputs_exist(course) == [False, False]


@pytest.mark.parametrize("command", ["totals", "decisions hw1"])
def test_direct_gradebook_edit_is_imported_by_next_command(uploaded_course, tmp_path, command):
    course = uploaded_course.copy_to(tmp_path)
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as database, database:
        database.execute("UPDATE grade SET manual_score = 0")
    assert "For new ones, run: riskclust grade hw1" in run_riskclust(tmp_path, *command.split())
    assert check_outputs_exist(course) == [False, command == "totals"]


def edit_key(course, third="1, 4"):
    write_file(course.root / "exercises/third.py", THIRD_EXERCISE.replace("1, 3", third))


def test_corrected_key_applies_to_retained_result(typed_course):
    students = ["early", "corrupt", "gone"]
    for student in students:
        typed_course.submit_file(
            student, typed_course.make_typed_notebook(x="1/4", twice="1/2", why="a < b & [c]")
        )
    typed_course.run_grade()
    service = typed_course.open_service()
    for student in students:
        service.set_mark(student, WRITTEN_CELL, 4)
    typed_course.submit_file("early", b"{")
    typed_course.run_command("settle", "--student", "words")
    assert typed_course.read_outcomes(*students) == [("review", 9), ("graded", 9), ("graded", 9)]

    typed_course.submit_file("corrupt", b"{")
    shutil.rmtree(typed_course.root / "submitted/gone")
    assert typed_course.open_service().needs_grading()
    typed_course.run_grade()
    assert not typed_course.open_service().needs_grading()
    edit_key(typed_course)
    typed_course.run_grade()
    assert typed_course.read_outcomes(*students) == [("review", 10)] * 3
    typed_course.run_command("settle", "--reason", "The earlier result stands")
    assert typed_course.read_outcomes(*students) == [("graded", 10)] * 3
    edit_key(typed_course, "1, 5")
    typed_course.run_grade()
    assert typed_course.read_outcomes(*students) == [("graded", 9)] * 3


def test_an_earlier_result_that_cannot_be_marked_again_is_reviewed_at_each_change(typed_course):
    typed_course.submit_file("s2", b"{")
    shutil.rmtree(typed_course.root / "autograded/s2")
    assert "could not be marked again" not in typed_course.run_grade()["s2"]["reason"]
    for third in ("1, 4", "1, 5"):
        edit_key(typed_course, third)
        row = typed_course.run_grade()["s2"]
        assert row["reason"].count("Check the marks for third, fleet-center.") == 1
        typed_course.run_command("settle", "--student", "s2")
        assert typed_course.read_outcomes("s2") == [("graded", 4)]


def test_manually_marked_unreadable_work_gets_late_penalty(typed_course):
    typed_course.submit_file("scan", b"%PDF", "hw1.pdf")
    typed_course.submit_file("scan", "2030-03-03 09:00:00 -0500", "timestamp.txt")
    typed_course.run_grade()
    service = typed_course.open_service()
    for question, points in (("third", 2), ("fleet-center", 4), (WRITTEN_CELL, 4)):
        service.set_mark("scan", question, points)
    typed_course.run_command("settle", "--student", "scan")
    assert typed_course.read_outcomes("scan") == [("graded", 8)]

    typed_course.submit_file("scan", "soon", "timestamp.txt")
    row = typed_course.run_grade()["scan"]
    assert (row["status"], "no readable time" in row["reason"]) == ("review", True)


def test_undoing_only_mark_removes_feedback_page(typed_course):
    run_riskclust(
        typed_course.root, "roster", write_file(typed_course.root / "more.csv", "id\nabsent\n")
    )
    service = typed_course.open_service()
    marked = service.set_mark("absent", "third", 2)
    service.publish_outputs()
    assert "<b>2</b>" in typed_course.read_feedback("absent")
    service.undo_decision(marked)
    service.publish_outputs()
    assert not list(typed_course.root.glob("feedback/absent/hw1/*.html"))


def test_extension_survives_release_without_due_date(typed_course_template, tmp_path):
    course = typed_course_template.copy_to(tmp_path)
    course.run_command("extend", "--student", "late", "--until", "2030-03-05")
    for settings in (SETTINGS.partition("due")[0], SETTINGS):
        write_file(tmp_path / "assignments/hw1.toml", settings)
        release_assignment(tmp_path, "hw1")
    course.run_grade()
    assert course.read_outcomes("late") == [("graded", 6)]
