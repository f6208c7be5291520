"""Each committed notebook and deck is what its source builds."""

import pytest

from autograder.publish.build import build_lesson
from autograder.publish.compare import find_first_difference
from autograder.publish.lessons import find_lessons


def make_lesson_param(lesson):
    marks = (
        [pytest.mark.thorough] if lesson.name in ("12_case_study", "15_reading_components") else []
    )
    return pytest.param(lesson, id=lesson.name, marks=marks)


@pytest.mark.parametrize("lesson", [make_lesson_param(lesson) for lesson in find_lessons()])
def test_the_lesson_runs_cleanly_and_is_up_to_date(lesson):
    if reason := lesson.get_unavailable_reason():
        pytest.skip(reason)
    difference = find_first_difference(lesson.load_build(), build_lesson(lesson, all_frames=False))
    assert difference is None, f"{difference}. Run: riskclust build {lesson.name}"
