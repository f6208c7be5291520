"""The book's examples have the expected keys, and known wrong answers are diagnosed."""

import numpy as np
import pytest
import sympy as sp

from autograder.bank import BANK
from tests.autograder.bank.helpers import get_outcomes


def to_exact(value):
    return (
        [to_exact(part) for part in value]
        if isinstance(value, list)
        else sp.S(value, rational=True)
    )


def test_every_item_has_the_books_givens_and_key(examples):
    assert len(examples) == 16
    for id, item in examples.items():
        question = BANK[id].question()
        given = {name: np.asarray(value).tolist() for name, value in question.given.items()}
        assert given == {name: to_exact(value) for name, value in item["given"].items()}, id
        if item["key"]:
            assert list(question.key) == list(item["key"]), id
            assert question.check(**item["key"]).score == question.max_score, id
        for name, value in item["key"].items():
            gaps = np.ravel(np.subtract(question.key[name], to_exact(value), dtype=object))
            assert all(sp.expand(gap) == 0 for gap in gaps), (id, name)


@pytest.mark.parametrize(
    ("id", "step", "answer", "slip"),
    [
        ("first-check", "mean", "12", "sum-for-mean"),
        ("first-check", "mean", "3", "median-for-mean"),
        ("z-score", "z", "0.15", "divided-by-variance"),
        ("z-score", "z", "5.5", "not-centered"),
        ("z-score", "z", "-1.5", "reversed-sign"),
        ("z-score", "z", "15", "not-scaled"),
        ("standardize-profile", "z", "-1, 2498", "dollars-for-thousands"),
        ("standardize-profile", "z", "-0.5, 0.05", "divided-by-variance"),
        ("original-units", "centers_original", "-0.5, 1.5", "left-standardized"),
        ("original-units", "centers_original", "-2, 6", "mean-not-added"),
        ("original-units", "centers_original", "11.5, 13.5", "sd-not-restored"),
        ("original-units", "centers_original", "4, 36", "variance-for-sd"),
        ("scaling-matters", "d2", "23.2, 23.2", "raw-units"),
        ("scaling-matters", "nearest_raw", "1", "one-center-in-a-tie"),
        ("centroid", "center", "0, 3", "sum-for-mean"),
        ("centroid", "center", "0, 1.5", "wrong-count"),
        ("center-and-wcss", "wcss", "2/3", "wcss-averaged"),
        ("center-and-wcss", "wcss", "4", "extra-factor-2"),
        ("territories", "centers", "(-1, -1), (1, 1)", "median-for-mean"),
        ("territories", "centers", "(-2, -2), (4, 2)", "sum-for-mean"),
        ("territories", "clusters", "2 2 2 1 1 1", "farthest-center"),
        ("territories", "wcss", "4/3", "one-cluster-only"),
        ("territories", "wcss", "0.44", "wcss-averaged"),
        ("territories", "wcss", "16/3", "extra-factor-2"),
        ("new-profile", "d2", "116/9, 164/9", "raw-units"),
        ("new-profile", "d2", "0.94, 1.49", "distance-for-squared"),
        ("new-profile", "d2", "4/3, 2", "absolute-gaps"),
        ("nearer-center", "nearest", "2", "farthest-center"),
        ("assign-record", "d2", "3.61, 0.01", "squared-the-sum"),
        ("assign-record", "d2", "1.96, 0.36", "one-feature-only"),
        ("tie", "d2", "274, 281", "mixed-units"),
        ("tie", "nearest", "center 2", "one-center-in-a-tie"),
        ("unweighted-center", "center_original", "9.863, 29.706", "weighted-for-unweighted"),
        ("unweighted-center", "weighted", "5.333, 20", "unweighted-for-weighted"),
        ("unweighted-center", "weighted", "100600, 303000", "weighted-sum"),
        ("unweighted-center", "weighted", "33533.33, 101000", "rows-for-weights"),
        ("describe-clusters", "centers_original", "(-1, 0), (1, 2)", "left-standardized"),
        ("rmse", "rmse", "2", "mse-for-rmse"),
        ("rmse", "rmse", "1.3333", "mae-for-rmse"),
        ("rmse", "rmse", "0.8165", "root-before-mean"),
        ("rmse", "rmse", "2.4495", "root-of-sum"),
        ("compare-rmse", "reduction", "-0.3587", "reversed-sign"),
        (
            "cluster-codes",
            "cure",
            "Replace the code with 3 indicator (0 or 1) columns.",
            "k-indicators",
        ),
        ("best-center", "at_proposed", "74", "shift-counted-once"),
        ("median-center", "absolute", "10", "mean-for-median"),
    ],
)
def test_wrong_answer_is_diagnosed_as_named_slip(id, step, answer, slip):
    mark = BANK[id].question().check(**{step: answer}).steps[step]
    assert (mark.outcome, mark.score, mark.slip.id) == ("wrong", 0, slip)
    assert "lesson" in mark.message


def test_an_early_slip_costs_only_its_own_step():
    verdict = BANK["tie"].question().check(z="-1, 0.5", d2="1.25, 11.25", nearest="1")
    assert get_outcomes(verdict) == {"z": "wrong", "d2": "carried", "nearest": "carried"}
    assert (verdict.score, verdict.max_score) == (3, 4)


def test_working_from_rounded_centers_is_correct():
    verdict = (
        BANK["territories"]
        .question()
        .check(
            centers="(-0.67, -0.67), (1.33, 0.67)",
            d2="(.22, 8.22), (.56, 5.88), (.56, 4.56), (3.24, .56), (5.58, .22), (9.92, .56)",
            wcss_by_cluster="1.34, 1.34",
            wcss="2.68",
            centers_original="(2.66, 6.65), (6.66, 13.35)",
        )
    )
    assert set(get_outcomes(verdict).values()) == {"correct", "blank"}


def test_fraction_given_for_percentage_gets_units_message():
    question = BANK["sums-of-squares"].question()
    share = round(float(question.key["explained"]) / 100, 3)
    assert "which units" in question.check(explained=share).steps["explained"].message


def test_money_is_quoted_in_dollars_where_the_book_does():
    for id, amount in [("standardize-profile", "25"), ("tie", "15"), ("new-profile", "10")]:
        assert f"${amount}{{,}}000$ dollars" in BANK[id].question().prompt
