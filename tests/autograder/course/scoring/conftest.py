import pytest

from tests.autograder.course.scoring.helpers import StudentScenario


@pytest.fixture
def student(tmp_path):
    return StudentScenario(tmp_path)
