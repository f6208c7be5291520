import shutil

import pytest

from autograder.course.commands.init import create_course
from tests.autograder.course.grading.helpers import CAN_CONFINE, Course
from tests.autograder.course.helpers import CLASS_LIST, write_file


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """What `riskclust init` makes for three students. Tests change only copies of it."""
    directory = tmp_path_factory.mktemp("new")
    create_course(directory / "course", write_file(directory / "class.csv", CLASS_LIST))
    write_file(directory / "course" / "course.toml", 'secret = "the same papers in every run"\n')
    return directory / "course"


@pytest.fixture
def course_root(new_course, tmp_path):
    return shutil.copytree(new_course, tmp_path / "course")


@pytest.fixture(scope="module")
def any_sandbox():
    """Where code cannot be confined, make `Course.grade` pass --unconfined."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Course, "sandbox_options", () if CAN_CONFINE else ("--unconfined",))
        yield
