"""A wrong function is retried with the solution of the earlier function that it calls."""

import pytest

from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import Course, get_outcome, uses_any_sandbox
from tests.autograder.course.helpers import write_file

pytestmark = uses_any_sandbox

EXERCISES = """
from autograder.marking.exercise import exercise


def total(values):
    only_in_the_solution = 0
    return sum(values) + only_in_the_solution


def mean(values):
    return total(values) / len(values)


@exercise("both", "Both", "Means", book={})
def both(ask):
    ask.prompt("Write them.")
    for function in (total, mean):
        ask.function(function, cases=[([1, 2, 6],)], label="It", hint="Add up.", points=1)
"""
PRINTS_SOLUTION = """
import inspect, os
def total(values):
    return -1
def mean(values):
    text = inspect.getsource(total)
    print(text)
    open("found.txt", "a").write(text)
    if total(values) > 0:
        {}
"""
ENDINGS = {
    "right": ("return total(values) / len(values)", ("graded", 1)),
    "returns": ("return text", ("graded", 0)),
    "raises": ("raise ValueError(text)", ("graded", 0)),
    "stops": ("raise KeyboardInterrupt(text)", ("graded", 0)),
    "exits": ("os._exit(1)", ("graded", 0)),
    "borrows": ("import riskclust as rc; rc.rmse([1]); return 3", ("review", 1)),
}


@pytest.fixture(scope="module")
def course(new_course, tmp_path_factory):
    course = Course(new_course).copy_to(tmp_path_factory.mktemp("retrying"))
    write_file(course.root / "exercises/both.py", EXERCISES)
    write_file(course.root / "assignments/hw1.toml", 'title = "Homework"\nexercises = ["both"]')
    release_assignment(course.root, "hw1")
    for student, (ending, _) in ENDINGS.items():
        course.submit_file(
            student,
            course.load_released().set_source("both-answer", PRINTS_SOLUTION.format(ending)),
        )
    course.run_grade()
    return course


@pytest.mark.parametrize("student", ENDINGS)
def test_retry_decides_the_mark(course, student):
    assert get_outcome(course.read_table()[student]) == ENDINGS[student][1]


def test_solution_does_not_leak_into_output_files(course):
    files = (path for path in course.root.rglob("*") if path.is_file())
    matches = (path for path in files if b"only_in_the_solution" in path.read_bytes())
    assert {path.relative_to(course.root).parts[0] for path in matches} == {"exercises", "source"}
