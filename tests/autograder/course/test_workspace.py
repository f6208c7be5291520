from dataclasses import fields

import pytest
from nbgrader.coursedir import CourseDirectory

from autograder.course import workspace
from tests.autograder.course.helpers import run_riskclust, write_file

CUSTOM_CONFIG = """\
c.CourseDirectory.submitted_directory = "in"
c.CourseDirectory.directory_structure = "{student_id}/{nbgrader_step}/{assignment_id}"
c.CourseDirectory.ignore.append("*.log")
"""


@pytest.mark.parametrize("settings", ["", CUSTOM_CONFIG])
def test_course_directory_matches_nbgrader(tmp_path, settings):
    write_file(tmp_path / "nbgrader_config.py", settings)
    actual = workspace.load_course_directory(tmp_path)
    expected = CourseDirectory(
        config=workspace.load_course_directory(tmp_path).config, root=str(tmp_path)
    )
    for name in {field.name for field in fields(actual)} - {"config", "ignore"}:
        assert getattr(actual, name) == getattr(expected, name)
    assert list(actual.ignore) == expected.ignore
    assert actual.format_path("in", "s1", "hw") == expected.format_path("in", "s1", "hw")


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_corrupt_gradebook_is_reported_and_not_modified(course_root, content):
    (course_root / "gradebook.db").write_bytes(content)
    assert "gradebook.db" in run_riskclust(course_root, "grade", "risk-profiles", fails=True)
    assert (course_root / "gradebook.db").read_bytes() == content
