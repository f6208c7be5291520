"""Follow-through marks in an assignment: final, withheld for review, or removed as copied."""

import shutil

import pytest

from autograder.course.assignments import answer_code, papers
from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import Course, get_outcome
from tests.autograder.course.helpers import run_riskclust, write_file

# The key of compare-rmse is an SSE of 6 and 3. Each of its four steps is worth 1.
SHEETS = {
    "invented": 'sse = "16, 4"\nmse = "4, 1"\nrmse = "2, 1"\nreduction = "1"',
    "slip": 'sse = "4, 3"\nmse = "1, 0.75"\nrmse = "1, 0.8660"\nreduction = "0.1340"',
    "error": 'sse = "60, 3"\nmse = "15, 0.75"\nrmse = "3.8730, 0.8660"\nreduction = "3.0070"',
}
CUSTOM_EXERCISES = """
from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip


def declare(ask, x):
    # Every other student's key is a named slip on this paper.
    slips = {Slip(f"s{n}", f"Slip {n}", "No."): n for n in range(1000, 1040) if n != x}
    ask.numbers("y", 2 * ask.numbers("x", x, slips=slips, **TEXT), **TEXT)


def declare_plain(ask, x):
    ask.numbers("y", 2 * ask.numbers("x", x, **TEXT), **TEXT)


TEXT = {"label": "It", "hint": "Think.", "working": "Worked."}
one = exercise("one", "One", "Own", draw=lambda rng: {"x": rng.randrange(1000, 1040)})(declare)
two = exercise("two", "Two", "Own", draw=lambda rng: {"x": rng.randrange(10**8)})(declare_plain)
"""


@pytest.fixture(scope="module")
def graded_course(new_course, tmp_path_factory):
    course = Course(shutil.copytree(new_course, tmp_path_factory.mktemp("withheld") / "course"))
    write_file(
        course.root / "assignments/hw1.toml", 'title = "Homework"\nexercises = ["compare-rmse"]'
    )
    release_assignment(course.root, "hw1")
    for student, sheet in zip(["007", "s2", "s3"], SHEETS.values(), strict=True):
        course.submit_file(student, course.load_released().set_source("compare-rmse-answer", sheet))
    course.run_grade()
    return course


def test_invented_numbers_are_review_and_ordinary_errors_are_not(graded_course):
    rows = graded_course.read_table()
    expected = [("review", 0), ("graded", 3), ("graded", 3)]
    assert [get_outcome(rows[student]) for student in ("007", "s2", "s3")] == expected
    assert "In compare-rmse, follow-through marks were withheld" in rows["007"]["reason"]
    assert "give the question 3." in rows["007"]["reason"]
    assert "earns no automatic marks" in graded_course.read_feedback("007")


@pytest.mark.parametrize(
    ("command", "score"),
    [
        (["settle", "hw1", "--student", "007"], 0),
        (["mark", "hw1", "compare-rmse", "3", "--student", "007"], 3),
        (["accept", "hw1", "compare-rmse.sse", "16, 4"], 4),
        (["give", "hw1", "compare-rmse"], 4),
    ],
)
def test_one_decision_ends_the_review(graded_course, tmp_path, command, score):
    course = graded_course.copy_to(tmp_path)
    run_riskclust(course.root, *command)
    assert get_outcome(course.run_grade()["007"]) == ("graded", score)


def test_classmates_answers_earn_no_follow_through_marks(new_course, tmp_path):
    course = Course(shutil.copytree(new_course, tmp_path / "course"))
    write_file(course.root / "exercises/own.py", CUSTOM_EXERCISES)
    settings = 'title = "Homework"\nexercises = ["one", "two"]\nper_student = true'
    write_file(course.root / "assignments/hw1.toml", settings)
    release_assignment(course.root, "hw1")
    classmate = papers.load_release(course.root, "hw1").get_paper("s2")
    cells = {
        f"{id}-answer": answer_code.format_cell(
            classmate.list_fields(id), classmate.get_question(id).key
        )
        for id in ("one", "two")
    }
    course.submit_file("007", course.load_released().fill_cells(cells))
    course.submit_file("s3", course.load_released().set_source("one-answer", cells["one-answer"]))

    rows = course.run_grade()

    assert get_outcome(rows["007"]) == ("review", 0)
    assert "match the paper of s2" in rows["007"]["reason"]
    assert "withheld" not in rows["007"]["reason"]
    assert "does not fit the numbers on your paper" in course.read_feedback("007")
    assert get_outcome(rows["s3"]) == ("graded", 1)  # alone, it is a named slip
