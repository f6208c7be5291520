"""Answers outside their answer cells, and scratch cells around them."""

import pytest
from nbformat.v4 import new_markdown_cell

from tests.autograder.course.grading.helpers import (
    CORRECT_ANSWERS,
    Course,
    get_outcome,
    make_essay_cell,
    make_homework_cells,
    make_prose_cell,
    uses_any_sandbox,
)

pytestmark = uses_any_sandbox

# The questions are worth 1 (a function), 2 and 4 (both `x`).
MEAN, ROOT, PAIR = CORRECT_ANSWERS["a1"], "x = 2**0.5", "x = [2, 7]"
HELPED = "def mean(values):\n    return total(values) / len(values)"
HELPER = "def total(values):\n    return sum(values)"
BORROWED = "import riskclust as rc\ndef mean(v):\n    return rc.kmeans(v[:, None], 1).centers[0, 0]"
ANSWERS = {"one-answer": MEAN, "two-answer": ROOT, "three-answer": PAIR}

# For each student: what differs from the right answers (None leaves the stub), and added cells.
FULL_MARKS = {
    "above-the-stub": ({"three-answer": None}, {"three-question": PAIR}),
    "below-the-check": ({"two-answer": None}, {"two-check": ROOT}),
    "in-the-check": ({"two-answer": None, "two-check": f"{ROOT}\npaper.check('two')"}, {}),
    "function-above-the-stub": ({"one-answer": None}, {"one-question": MEAN}),
    "function-at-the-end": ({"one-answer": None}, {"three-check": MEAN}),
    "helper-at-the-end": ({"one-answer": HELPED}, {"three-check": HELPER}),
    "import-in-the-setup": ({"setup": "import math", "two-answer": "x = math.sqrt(2)"}, {}),
    "corrected-below": ({"two-answer": "x = 1"}, {"two-answer": ROOT}),
    "name-reused-in-a-loop": ({}, {"three-answer": "for x in range(3): pass"}),
    "scratch-below-the-check": ({}, {"two-check": "x = 9"}),
    "builtin-reused": ({}, {"one-answer": "sum = 5"}),
    "builtin-reused-on-purpose": ({"one-answer": "max = 1\n" + MEAN + " * max"}, {}),
    "compared-with-the-library": ({}, {"one-answer": "import riskclust as rc\nrc.rmse([1])"}),
    "failed-import-above": ({"one-answer": f"import absent\n{MEAN}"}, {}),
    "function-name-reused": ({}, {"one-answer": "mean = mean([1, 2])"}),
}
OTHERS = {
    "overwritten": ({}, {"two-answer": "x = 9"}),
    "at-the-end": ({"two-answer": None}, {"three-check": ROOT}),
    "second-guess": ({"two-answer": "x = 9"}, {"two-check": ROOT}),
    "borrowed": ({"one-answer": BORROWED}, {}),
    "left-over": ({"two-answer": PAIR, "three-answer": None}, {"two-check": "print(x)"}),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    course = Course.create_with_exercises(tmp_path_factory.mktemp("course"))
    for student, (changes, added) in (FULL_MARKS | OTHERS).items():
        paper = course.load_released().fill_cells(
            {c: text for c, text in (ANSWERS | changes).items() if text}
        )
        for after, source in added.items():
            paper.add_cell(after, source)
        course.submit_file(student, paper)
    return course.run_grade()


@pytest.mark.parametrize("student", FULL_MARKS)
def test_correct_work_earns_full_marks(rows, student):
    assert get_outcome(rows[student]) == ("graded", 7)


def test_overwritten_correct_answer_is_review(rows):
    assert get_outcome(rows["overwritten"]) == ("review", 5)
    assert "an added cell changed x" in rows["overwritten"]["reason"]


def test_an_answer_at_the_end_is_for_review(rows):
    assert get_outcome(rows["at-the-end"]) == ("review", 5)


def test_written_answer_in_another_cell_needs_manual_mark(tmp_path):
    course = Course.create_ordinary(
        tmp_path,
        {
            "hw1": [
                make_prose_cell("ask", "Why?"),
                make_essay_cell("why", 2),
                *make_homework_cells(),
            ]
        },
    )
    course.submit_file(
        "above", course.make_correct_notebook().add_cell("ask", "Because.", new_markdown_cell)
    )
    course.submit_file("as-code", course.make_correct_notebook().add_cell("why", "# Because."))
    course.submit_file(
        "at-the-end", course.make_correct_notebook().add_cell("t3", "Because.", new_markdown_cell)
    )
    course.submit_file("nowhere", course.make_correct_notebook().add_cell("t3", "print(x)"))
    marks = {student: row["why"] for student, row in course.run_grade().items()}
    assert marks == {"above": "", "as-code": "", "at-the-end": "", "nowhere": "0"}


def test_function_that_calls_library_is_review(rows):
    assert get_outcome(rows["borrowed"]) == ("review", 7)
    assert "calls riskclust" in rows["borrowed"]["reason"]


def test_second_answer_below_check_is_review(rows):
    assert get_outcome(rows["second-guess"]) == ("review", 5)


def test_a_value_left_from_one_question_does_not_answer_the_next(rows):
    assert get_outcome(rows["left-over"]) == ("graded", 1)


def test_a_manual_mark_is_for_review_when_an_added_cell_changes_the_answer(tmp_path):
    course = Course.create_ordinary(tmp_path)
    for student in ("changed", "scratch"):
        course.submit_file(student, course.make_correct_notebook())
    course.run_grade()
    with course.open_gradebook() as gradebook:
        for student in ("changed", "scratch"):
            gradebook.find_grade("t2", "hw1", "hw1", student).manual_score = 1
        gradebook.db.commit()
    course.submit_file("changed", course.make_correct_notebook().add_cell("a2", "x = 9"))
    course.submit_file("scratch", course.make_correct_notebook().add_cell("a2", "y = 9"))
    rows = course.run_grade()
    assert (get_outcome(rows["changed"]), get_outcome(rows["scratch"])) == (
        ("review", 6),
        ("graded", 6),
    )
