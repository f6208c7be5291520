from tests.autograder.course.grading.conftest import (
    ordinary_course,
    ordinary_course_template,
    typed_course,
    typed_course_template,
)

__all__ = ["ordinary_course", "ordinary_course_template", "typed_course", "typed_course_template"]
