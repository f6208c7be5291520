"""A sound notebook with this assignment's cell labels, which asked other questions."""

import shutil

import pytest

from autograder.course.commands.init import create_course
from autograder.course.commands.release import release_assignment
from autograder.course.commands.solve import write_solution
from tests.autograder.course.grading import helpers
from tests.autograder.course.grading.helpers import Course, get_outcome, uses_any_sandbox
from tests.autograder.course.helpers import write_zip

pytestmark = uses_any_sandbox

QUIZ = 'title = "Quiz"\nexercises = ["z-score", "centroid"]\nper_student = true\npoints = 10'


@pytest.fixture
def quiz(tmp_path):
    """A quiz and its retake, which differ only in name and numbers."""
    (tmp_path / "class.csv").write_text("id\n11\n12\n")
    create_course(root := tmp_path / "course", tmp_path / "class.csv")
    for name in ("quiz", "quiz-retake"):
        (root / f"assignments/{name}.toml").write_text(QUIZ)
        release_assignment(root, name)
    return Course(root, "quiz")


def read_solution(course, student, name="quiz"):
    return write_solution(course.root, name, student).read_bytes()


def test_the_retake_is_not_marked_as_the_quiz(quiz):
    quiz.submit_file("11", read_solution(quiz, "11", "quiz-retake"), "quiz-retake (1).ipynb")
    quiz.submit_file("12", read_solution(quiz, "12", "quiz-retake"), "quiz.ipynb")
    rows = quiz.run_grade()
    assert get_outcome(rows["11"]) == get_outcome(rows["12"]) == ("unreadable", None)
    assert all("the assignment quiz-retake" in row["reason"] for row in rows.values())


def test_the_retakes_download_leaves_the_quizs_marks(quiz, tmp_path):
    right = write_zip(tmp_path / "1.zip", {"a_11_100_quiz.ipynb": read_solution(quiz, "11")})
    retake = {"a_11_900_quiz-retake.ipynb": read_solution(quiz, "11", "quiz-retake")}
    assert get_outcome(quiz.run_grade(right)["11"]) == ("graded", 10)
    assert get_outcome(quiz.run_grade(write_zip(tmp_path / "2.zip", retake))["11"]) == (
        "review",
        10,
    )
    assert get_outcome(quiz.run_grade(right)["11"]) == ("graded", 10)


def test_a_notebook_from_before_a_redraw_is_for_review(quiz):
    stale = read_solution(quiz, "11")
    (quiz.root / "course.toml").write_text('secret = "another"')
    release_assignment(quiz.root, "quiz", redraw=True)
    quiz.submit_file("11", stale)
    quiz.submit_file("12", read_solution(quiz, "12"))
    rows = quiz.run_grade()
    assert rows["11"]["status"] == "review"
    assert "other numbers" in rows["11"]["reason"]
    assert get_outcome(rows["12"]) == ("graded", 10)


def test_a_notebook_from_before_a_new_title_and_a_new_student_still_counts(quiz):
    quiz.submit_file("11", read_solution(quiz, "11"), "my answers.ipynb")
    (quiz.root / "assignments/quiz.toml").write_text(QUIZ.replace("Quiz", "First quiz"))
    with quiz.open_gradebook() as gradebook:
        gradebook.add_student("13")
    release_assignment(quiz.root, "quiz")
    assert get_outcome(quiz.run_grade()["11"]) == ("graded", 10)


def test_ordinary_assignments_made_from_one_template(tmp_path):
    first, second = Course.create_ordinary(tmp_path), Course(tmp_path, "hw2")
    cells = helpers.make_homework_cells()
    for cell in cells[1:]:
        cell.source = f"# Week 2\n{cell.source}"
    second.write_source(cells, "hw1")  # nbgrader's own examples reuse a notebook's name
    second.generate_assignment()
    first.submit_file("right", first.make_correct_notebook())
    first.submit_file("mixed-up", second.load_released("hw1").set_source("a1", "mean = 0"))
    first.submit_file("both", first.make_correct_notebook(), "mine.ipynb", modified=1e9)
    first.submit_file("both", second.load_released("hw1").set_source("a1", "mean = 0"))
    rows = first.run_grade()
    assert {student: get_outcome(row) for student, row in rows.items()} == {
        "right": ("graded", 7),
        "mixed-up": ("unreadable", None),
        "both": ("graded", 7),
    }


def test_a_copy_of_the_assignment_takes_no_marks_away(tmp_path):
    course = Course.create_ordinary(tmp_path)
    course.submit_file("early", course.make_correct_notebook())
    shutil.copytree(tmp_path / "release/hw1", tmp_path / "release/hw1-evening")
    assert get_outcome(course.run_grade()["early"]) == ("graded", 7)
    cells = helpers.make_homework_cells()
    cells[1].source += " The list is never empty."
    course.write_source(cells)
    course.generate_assignment()
    assert get_outcome(course.run_grade()["early"]) == ("review", 7)
