"""A second run replays its output only while nothing has changed."""

import os
import sqlite3
from contextlib import closing

import pytest

from autograder.course.commands import grade as command
from autograder.course.commands.release import release_assignment
from autograder.course.reports.writer import ReportWriter
from tests.autograder.course.grading.helpers import Course, get_outcome
from tests.autograder.course.helpers import write_file

SETTINGS = 'title = "Homework"\nexercises = ["center-and-wcss"]\n'


def submit_answer(course, wcss):
    paper = course.load_released().set_source(
        "center-and-wcss-answer", f"center = 1, 0\nwcss = {wcss}"
    )
    return course.submit_file("007", paper, modified=1_900_000_000)


def mark_in_the_formgrader(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        database.execute("UPDATE grade SET manual_score = 2")


@pytest.fixture(scope="module")
def released_course(new_course, tmp_path_factory):
    course = Course(new_course).copy_to(tmp_path_factory.mktemp("unchanged"))
    write_file(course.root / "assignments/hw1.toml", SETTINGS)
    release_assignment(course.root, "hw1")
    return course


@pytest.fixture
def graded_course(released_course, tmp_path):
    course = released_course.copy_to(tmp_path)
    submit_answer(course, 7)
    write_file(course.root / "submitted/007/hw1/timestamp.txt", "2030-01-03 00:00 UTC")
    assert get_outcome(course.run_grade()["007"]) == ("graded", 1)
    return course


def test_unchanged_run_replays_output_without_grader(graded_course, monkeypatch):
    output = graded_course.last_result.output
    monkeypatch.delattr(command, "grade_assignment")
    assert graded_course.invoke_grade().output == output.replace(
        "1 new or changed", "0 new or changed"
    )


LATE = f"{SETTINGS}due = 2030-01-02 12:00:00Z\nlate = {{ percent_per_day = 50 }}"


@pytest.mark.parametrize(
    ("change", "score"),
    [
        pytest.param(
            lambda course: submit_answer(course, 2),
            3,
            marks=pytest.mark.skipif(os.name == "nt", reason="Windows keeps no time of change"),
            id="work of the same size and date",
        ),
        pytest.param(mark_in_the_formgrader, 2, id="a mark"),
        pytest.param(
            lambda c: write_file(c.root / "assignments/hw1.toml", LATE), 0.5, id="a policy"
        ),
        pytest.param(lambda c: (c.root / "grades/hw1.csv").unlink(), 1, id="the table"),
    ],
)
def test_any_change_invalidates_replay(graded_course, change, score):
    change(graded_course)
    assert get_outcome(graded_course.run_grade()["007"]) == ("graded", score)


def test_mark_edited_during_run_is_imported_by_next_run(graded_course, monkeypatch):
    finish = ReportWriter.write_report
    with monkeypatch.context() as patch:
        marked = lambda *arguments: (finish(*arguments), mark_in_the_formgrader(graded_course))  # noqa: E731
        patch.setattr(ReportWriter, "write_report", marked)
        graded_course.run_grade("--force")
    assert "was changed during this run" in graded_course.last_result.output
    assert get_outcome(graded_course.run_grade()["007"]) == ("graded", 2)


@pytest.mark.skipif(os.name == "nt", reason="a link needs a privilege")
def test_change_in_symlinked_directory_invalidates_replay(graded_course, tmp_path_factory):
    data = write_file(tmp_path_factory.mktemp("data") / "claims.csv", "1")
    (graded_course.root / "source/hw1/data").symlink_to(data.parent)
    graded_course.run_grade()
    write_file(data, "1, 2")
    assert "1 new or changed" in graded_course.invoke_grade().output
