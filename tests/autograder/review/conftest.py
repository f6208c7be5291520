import pytest

from tests.autograder.course.conftest import new_course
from tests.autograder.course.grading.conftest import typed_course, typed_course_template

__all__ = ["new_course", "typed_course", "typed_course_template"]


@pytest.fixture
def page(browser):
    """A window. `page.context.new_page()` opens a second one that shares its storage."""
    context, errors = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert not errors
