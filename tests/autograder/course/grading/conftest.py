import pytest

from tests.autograder.course.grading.helpers import Course
from tests.autograder.course.grading.typed_course import TypedCourse


@pytest.fixture(scope="session")
def typed_course_template(new_course, tmp_path_factory):
    return TypedCourse.create_graded(new_course, tmp_path_factory.mktemp("typed"))


@pytest.fixture(scope="session")
def ordinary_course_template(tmp_path_factory):
    return Course.create_ordinary(tmp_path_factory.mktemp("homework"))


@pytest.fixture
def ordinary_course(ordinary_course_template, tmp_path):
    """A course made by nbgrader alone, with no submissions."""
    return ordinary_course_template.copy_to(tmp_path)


@pytest.fixture
def typed_course(typed_course_template, tmp_path):
    return typed_course_template.copy_to(tmp_path / "course")
