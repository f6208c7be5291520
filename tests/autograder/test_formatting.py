import pytest

from autograder.formatting import format_number, join_with_and


@pytest.mark.parametrize(
    ("value", "expected"), [(0, "0"), (100, "100"), (1.5, "1.5"), (2 / 3, "0.67"), (9.999, "10")]
)
def test_number_has_at_most_two_places_and_no_trailing_zero(value, expected):
    assert format_number(value) == expected


def test_number_is_grouped_only_on_request():
    assert format_number(12000.25) == "12000.25"
    assert format_number(12000, grouped=True) == "12,000"


def test_last_item_follows_and():
    assert [join_with_and(items) for items in ("a", "ab", "abc")] == ["a", "a and b", "a, b and c"]
