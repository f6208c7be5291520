"""Among four papers, a match names another student only if it is rarer than 1 in 256."""

from fractions import Fraction

import pytest

from autograder.course.assignments.copying import NumericKeyIndex, SubmittedNumbers
from autograder.course.assignments.frozen_question import FrozenQuestion


def find_likeliest_source(*exercises, papers=4):
    """Each exercise is given as Ana's wrong answer, and the keys of Bo and of Cy."""
    versions, answers = {}, []
    for name, (given, bo, cy) in zip("abc", exercises, strict=False):
        keys = list({"ana": -1, "bo": bo, "cy": cy, "di": -2}.items())[:papers]
        versions[name] = {owner: FrozenQuestion({}, {}, "", {"x": [key]}) for owner, key in keys}
        answers.append(SubmittedNumbers(name, "x", [Fraction(given)], 2, False))
    return NumericKeyIndex(versions).find_matching_paper("ana", answers)


# The number n/d counts as 1 in (2n + 3)d.
@pytest.mark.parametrize(
    ("exercises", "found"),
    [
        ([("31/4", 7.75, 0)], ("bo", ["a"])),  # 1 in 260
        ([("29/4", 7.25, 0)], None),  # 1 in 244
        ([(7, 7, 0), (7, 7, 0)], ("bo", ["a", "b"])),  # 1 in 17 * 17
        ([(200, 200, 0), (7, 0, 0)], None),  # 1 in 403, but there were two chances
        ([(300, 300, 0), (7, 0, 0)], ("bo", ["a"])),
        ([(300, 300, 0), (400, 0, 400)], ("cy", ["b"])),  # the rarer match
        ([(200, 200.0045, 0)], ("bo", ["a"])),
    ],
)
def test_matches_add_up_and_more_wrong_answers_make_a_match_likelier(exercises, found):
    assert find_likeliest_source(*exercises) == found


def test_two_papers_are_enough():
    assert find_likeliest_source((200, 200, 0), papers=2) == ("bo", ["a"])
