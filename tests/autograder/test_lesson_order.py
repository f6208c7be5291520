import pytest

from autograder.lesson_order import get_part_title, sort_lessons


def test_lessons_are_sorted_by_part():
    names = ["10_practice", "14_components", "09_trees", "00_start", "12_case"]
    assert [name[:2] for name in sort_lessons(names)] == ["00", "09", "14", "10", "12"]
    assert (
        get_part_title("14_components")
        == get_part_title("09_trees")
        != get_part_title("10_practice")
    )


def test_lesson_in_no_part_raises_error():
    with pytest.raises(ValueError, match="77_new is in no part"):
        sort_lessons(["00_start", "77_new"])
