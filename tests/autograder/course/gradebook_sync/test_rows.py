"""No mark is lost or settled because a row of the gradebook was (docs/decisions.md)."""

import sqlite3
from contextlib import closing

import pytest

from autograder.course import workspace
from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.grade import grade_assignment
from autograder.course.commands.release import release_assignment
from autograder.course.gradebook_sync.rows import AssignmentRows
from tests.autograder.course.grading.helpers import Course, get_outcome
from tests.autograder.course.helpers import write_file

WRITTEN_CELL = "fleet-center-written-caution"


@pytest.fixture(scope="module")
def graded_course(new_course, tmp_path_factory):
    """s2 has a mark and a comment by hand, and a review that is still open."""
    course = Course(new_course).copy_to(tmp_path_factory.mktemp("rows"))
    write_file(
        course.root / "assignments/hw1.toml", 'title = "Fleets"\nexercises = ["fleet-center"]'
    )
    release_assignment(course.root, "hw1")
    for student in ("s2", "s3"):
        course.submit_file(student, course.load_released().set_source(WRITTEN_CELL, "Exposure."))
    course.submit_file("s2", "soon", "timestamp.txt")
    grade_assignment(course.root, "hw1")
    execute_sql(course, "UPDATE comment SET manual_comment = 'Say more.'")
    open_decision_service(course.root, "hw1").set_mark("s2", WRITTEN_CELL, 1.5)
    grade_assignment(course.root, "hw1")
    return course


def execute_sql(course, statement):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        return database.execute(statement).fetchall()


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM comment",
        "DELETE FROM submitted_notebook",
        "UPDATE riskclust_shown_1 SET shown = '{'",
    ],
)
def test_deleted_row_is_restored(graded_course, tmp_path, damage):
    course = graded_course.copy_to(tmp_path)
    execute_sql(course, damage)
    grade_assignment(course.root, "hw1")
    assert get_outcome(course.read_table()["s2"]) == ("review", 1.5)
    assert "Say more." in course.read_feedback("s2")


def test_reassignment_and_removal_never_discard_marks(graded_course, tmp_path):
    course = graded_course.copy_to(tmp_path)
    with workspace.open_gradebook(workspace.load_course_directory(tmp_path)) as gradebook:
        rows = AssignmentRows(gradebook, "hw1")
        assert not rows.reassign_submission("s2", "s3")
        assert rows.reassign_submission("s2", "owner")
        assert rows.reassign_submission("007", "other")  # there was nothing to move
        for student in ("s2", "s3"):
            rows.remove_student(student)
    assert sorted(execute_sql(course, "SELECT id FROM student")) == [("007",), ("owner",), ("s3",)]
    with_rows = execute_sql(course, "SELECT student_id FROM submitted_assignment")
    assert sorted(with_rows) == [("owner",), ("s3",)]
