"""A course stored by release 0.3.0, with a settled review of each kind. It is never remade.

Each student's id says what was unusual about their work. hw1 came from Canvas, and hw2 is a
per-student paper from Moodle. hw3's exercise was reworded after its release. `code` asks for a
function, and `lab` is an ordinary nbgrader assignment of two notebooks.
"""

import json
import tarfile
from pathlib import Path

import pytest

from tests.autograder.course.grading.helpers import Course, get_outcome, needs_confinement
from tests.autograder.course.helpers import run_riskclust


@pytest.fixture
def course_directory(tmp_path):
    with tarfile.open(Path(__file__).with_name("course-2.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def read_decision_files(course_directory):
    return {path: path.read_bytes() for path in course_directory.glob("decisions/*/*.jsonl")}


@pytest.mark.parametrize(
    ("name", "graded_count"),
    [
        ("hw1", 28),
        ("hw2", 8),
        ("hw3", 2),
        pytest.param("code", 1, marks=needs_confinement),
        pytest.param("lab", 5, marks=needs_confinement),
    ],
)
def test_regrading_keeps_scores_and_settled_reviews(course_directory, name, graded_count):
    course = Course(course_directory, name)
    expected = {student: get_outcome(row) for student, row in course.read_table().items()}
    decision_files = read_decision_files(course_directory)

    rows = course.run_grade("--force")

    assert {student: get_outcome(row) for student, row in rows.items()} == expected
    assert [status for status, _ in expected.values()].count("graded") == graded_count
    assert "Nothing is under review." in run_riskclust(course_directory, "settle", name)
    assert read_decision_files(course_directory) == decision_files


def test_regrading_keeps_accepted_answer_extension_and_comment(course_directory):
    course = Course(course_directory)
    rows = course.run_grade()
    assert get_outcome(rows["accepted"]) == ("graded", 6)
    assert get_outcome(rows["extended"]) == (
        "graded",
        5.4,
    )  # one day late, where the class's is two
    assert get_outcome(rows["excused"]) == ("excused", None)
    assert "Name the units." in course.read_feedback("changed")


def test_upload_record_tells_uploaded_marks_from_edits_in_canvas(course_directory):
    record = json.loads((course_directory / "grades/lms/hw1.json").read_bytes())
    export = record["text"].replace("right-login,A,", "right-login,A,19.00")
    export = export.replace("disputed-login,A,", "disputed-login,A,16.00")  # an earlier upload's
    (course_directory / "export.csv").write_text(export, encoding="utf-8")

    Course(course_directory).run_grade("--fill", "export.csv")

    upload = (course_directory / "grades/hw1-upload.csv").read_text(encoding="utf-8")
    assert "disputed-login,A,18.00" in upload
    assert "right-login,A,12.00" not in upload
