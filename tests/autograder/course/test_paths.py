"""A course works under a path with characters that URLs, globs and format strings interpret."""

import os
import subprocess
import sys

import pytest

from tests.autograder.course.grading.helpers import Course, get_outcome
from tests.autograder.course.helpers import CLASS_LIST, run_riskclust, write_file

DIRECTORY_NAME = "Risk [2027] a%20b #1 {x} é" + ("" if os.name == "nt" else "? *")


@pytest.fixture
def course(tmp_path):
    roster = write_file(tmp_path / "class.csv", CLASS_LIST)
    run_riskclust(tmp_path, "init", DIRECTORY_NAME, "--roster", roster)
    return Course(tmp_path / DIRECTORY_NAME, "risk-profiles")


def test_release_grade_and_totals_stay_inside_course(course, tmp_path):
    write_file(course.root / "source/risk-profiles/.ipynb_checkpoints/key.ipynb", "The key.")
    run_riskclust(course.root, "release", course.name)
    released = [path.name for path in (course.root / "release").rglob("*.*")]
    assert released == ["risk-profiles.ipynb"]

    run_riskclust(course.root, "solve", course.name, "--student", "007")
    course.submit_file("007", (course.root / "solutions/007/risk-profiles.ipynb").read_bytes())
    row = course.run_grade()["007"]
    assert get_outcome(row) == ("graded", float(row["max_score"]))
    assert "Wrote grades" in run_riskclust(course.root, "totals")
    assert {path.name for path in tmp_path.iterdir()} == {"class.csv", DIRECTORY_NAME}


@pytest.mark.thorough
def test_nbgrader_command_uses_course_gradebook(course, tmp_path):
    command = [sys.executable, "-m", "nbgrader", "db", "student", "add", "s9"]
    subprocess.run(command, cwd=course.root, check=True, capture_output=True)
    assert "s9" in run_riskclust(course.root, "roster")
    assert {path.name for path in tmp_path.iterdir()} == {"class.csv", DIRECTORY_NAME}
