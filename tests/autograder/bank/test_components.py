"""Either sign of a component is right, and later steps follow the learner's."""

import pytest

from autograder.bank import BANK, slips
from autograder.marking.question import Question
from tests.autograder.bank.helpers import get_outcomes

# The six territories' covariances, times 15. The component is (3, 2) / √13, and A's score 0.5547.
GIVENS = {"variances": [22, 12], "covariance": 12, "gaps": [2, -2]}


def check_first_component(**answers):
    return Question(BANK["first-component"], GIVENS).check(variance=30, **answers)


@pytest.mark.parametrize(
    ("loadings", "score", "expected"),
    [
        ("0.83, 0.55", "0.55", ["correct", "correct"]),
        ("-0.83, -0.55", "-0.55", ["correct", "correct"]),
        ("-0.83, -0.55", "-0.56", ["correct", "correct"]),
        ("-3/sqrt(13), -2/sqrt(13)", "-2/sqrt(13)", ["correct", "correct"]),
        (None, "0.55", ["blank", "correct"]),
        (None, "-0.55", ["blank", "correct"]),
        ("0.83, 0.55", "-0.55", ["correct", "wrong"]),
        ("-0.83, -0.55", "0.55", ["correct", "wrong"]),
        ("0.83, -0.55", "2.76", ["wrong", "carried"]),
        ("-12, -8", "-8", ["wrong", "carried"]),
    ],
)
def test_score_must_match_sign_of_loadings(loadings, score, expected):
    assert (
        list(get_outcomes(check_first_component(loadings=loadings, score=score)).values())[1:]
        == expected
    )


def test_score_with_opposite_sign_gets_sign_message():
    question = Question(BANK["first-component"], GIVENS | {"gaps": [3, 1]})
    verdict = question.check(loadings="-0.83, -0.55", score="3.05")
    assert "keep to one" in verdict.steps["score"].message


@pytest.mark.parametrize("loadings", ["0.6, 0.4", "-0.6, -0.4"])
def test_slip_is_diagnosed_with_either_sign(loadings):
    assert (
        check_first_component(loadings=loadings).steps["loadings"].slip == slips.LOADINGS_SUM_TO_ONE
    )


def test_total_distance_feedback_mentions_dropped_components():
    scores = [[2, 1, 1, 0.5], [0, 0, 0, 0]]
    verdict = Question(BANK["distance-on-components"], {"scores": scores}).check(kept=5, whole=5)
    assert "dropped" in verdict.steps["whole"].message
