"""A match must be 64 times as rare as one in the size of the class: here, 1 in 256."""

from fractions import Fraction

import pytest

from autograder.course.assignments.copying import NumericKeyIndex, SubmittedNumbers
from autograder.course.assignments.frozen_question import FrozenQuestion


def find_matching_owner(key, *, given=None, explained=False, first=None, others=3):
    """Return the owner of the paper that Ana's answer matches, when Bo's paper has `key`."""
    keys = {"ana": -1, "bo": key} | {f"s{n}": -2 - n for n in range(others - 1)}
    versions = {
        owner: FrozenQuestion({}, {}, "", {"first": [index], "x": [value]})
        for index, (owner, value) in enumerate(keys.items())
    }
    answers = (
        [] if first is None else [SubmittedNumbers("e", "first", [Fraction(first)], 2, first == 0)]
    )
    answers.append(SubmittedNumbers("e", "x", [Fraction(given or key)], 2, explained))
    match = NumericKeyIndex({"e": versions}).find_matching_paper("ana", answers)
    return match and match[0]


@pytest.mark.parametrize(
    ("key", "options", "owner"),
    [
        (127, {}, "bo"),  # a whole number n counts as 1 in 2n + 3
        (126, {}, None),
        (127, {"others": 4}, None),
        (10**6, {"others": 15}, "bo"),  # but no one number as rarer than 1 in 1,024
        (10**6, {"others": 16}, None),
        (127, {"explained": True}, None),
        (127, {"first": 0}, None),  # the step before it is from Ana's own paper
        (126, {"first": 1}, "bo"),
        (127.004, {"given": "127"}, "bo"),
        (127.006, {"given": "127"}, None),
    ],
)
def test_only_an_improbable_match_names_another_paper(key, options, owner):
    assert find_matching_owner(key, **options) == owner
