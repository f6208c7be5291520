"""A correction to a data file that an exercise reads makes the next `grade` regrade."""

import pytest

from autograder.course.assignments.data_files import load_release_with_files
from autograder.course.commands import grade as command
from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import Course, get_outcome
from tests.autograder.course.helpers import write_file

EXERCISE = """
from pathlib import Path
from autograder.marking.exercise import exercise

ROOT = Path(__file__).parents[1]
{at_import}

@exercise("rate", "Rate", "Data", book={{"region": 0}}, draw=lambda rng: {{"region": 1}})
def rate(ask, region):
    ask.prompt("What is the rate?")
    ask.numbers("x", int({expression}), label="Rate", hint="Look.", working=".")
"""


@pytest.fixture
def release_exercise(new_course, tmp_path):
    def release_with(expression, at_import="", per_student="false"):
        course = Course(new_course).copy_to(tmp_path / "course")
        source = EXERCISE.format(expression=expression, at_import=at_import)
        write_file(course.root / "exercises/rate.py", source)
        settings = f'title = "Homework"\nexercises = ["rate"]\nper_student = {per_student}'
        write_file(course.root / "assignments/hw1.toml", settings)
        release_assignment(course.root, "hw1")
        return course

    return release_with


def test_corrected_data_file_regrades_and_other_files_do_not(
    release_exercise, tmp_path, monkeypatch
):
    data_file = write_file(tmp_path / "course/data/rates.csv", "4")
    course = release_exercise("(ROOT / 'data/rates.csv').read_text()")
    course.submit_file("007", course.load_released().set_source("rate-answer", "x = 5"))
    assert get_outcome(course.run_grade()["007"]) == ("graded", 0)
    write_file(course.root / "data/notes.txt", "No exercise reads this file.")
    assert "0 new or changed" in course.invoke_grade().output
    with monkeypatch.context() as patch:
        patch.delattr(command, "grade_assignment")  # the shortcut is in use
        assert "0 new or changed" in course.invoke_grade().output
    write_file(data_file, "5")
    assert get_outcome(course.run_grade()["007"]) == ("graded", 1)


@pytest.mark.parametrize(
    ("expression", "at_import", "per_student", "expected"),
    [
        (
            "RATE",
            "RATE = open(ROOT / 'exercises/r.txt').read()",
            "false",
            ["course/exercises/r.txt"],
        ),
        ("np.loadtxt(ROOT / 'r0.csv')", "import numpy as np", "false", ["course/r0.csv"]),
        ("open(ROOT.parent / 'shared.csv').read()", "", "false", ["shared.csv"]),
        ("open(ROOT / f'r{region}.csv').read()", "", "true", ["course/r0.csv", "course/r1.csv"]),
        ("len(list(ROOT.glob('data/*.csv')))", "", "false", ["course/data"]),
    ],
)
def test_data_files_are_found_however_they_are_read(
    release_exercise, tmp_path, expression, at_import, per_student, expected
):
    for name in ("exercises/r.txt", "r0.csv", "r1.csv", "../shared.csv", "data/a.csv"):
        write_file(tmp_path / "course" / name, "4")
    course = release_exercise(expression, at_import, per_student)
    _, files = load_release_with_files(course.root, "hw1")
    names = [path.relative_to(tmp_path).as_posix() for path in files]
    assert names == ["course/papers/hw1.json", "course/exercises/rate.py", *expected]
