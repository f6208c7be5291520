from tests.autograder.course.scoring.conftest import student

__all__ = ["student"]
