from tests.autograder.course.grading.conftest import typed_course, typed_course_template

__all__ = ["typed_course", "typed_course_template"]
