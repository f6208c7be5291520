"""`rc.compare`, given a function, keeps each row's own claims out of its features."""

import numpy as np
import pandas as pd
import pytest

import riskclust as rc
from riskclust.portfolios.folds import compute_out_of_fold_features


def simulate_portfolio(territories, risks):
    rng = np.random.default_rng(0)
    territory = rng.integers(territories, size=3000)
    return pd.DataFrame(
        {"territory": territory, "claims": rng.poisson(np.resize(risks, territories)[territory])}
    )


def make_frequency_function(table):
    """Return the manual's features function, which gives NaN for a territory with no rows."""
    return lambda rows: table.territory.map(rows.groupby("territory").claims.mean())


def compute_deviance_change(table, function, **options):
    return rc.compare(table, function, "claims", 3, splits=2, **options).change.deviance


def test_fold_features_use_other_folds_and_validation_features_use_all():
    table = pd.DataFrame({"territory": list("aaabbca"), "claims": [1, 2, 6, 0, 4, 9, 100]})
    actual = compute_out_of_fold_features(
        make_frequency_function(table), table, np.arange(6), np.array([0, 1, 2, 0, 1, 2]), k=2
    )
    fallback_mean = (
        1 + 2 + 0 + 4
    ) / 4  # c has no other row, so it gets the average of the other folds
    assert actual.territory.tolist() == [4, 3.5, 1.5, 4, 0, fallback_mean, 3]


def make_rank_function(table):
    return lambda rows: table.territory.map(
        rows.groupby("territory").claims.mean().rank(method="first")
    )


@pytest.mark.parametrize("make_function", [make_frequency_function, make_rank_function])
def test_noise_territories_raise_deviance_only_without_out_of_fold(make_function):
    table = simulate_portfolio(150, [0.5])
    assert abs(compute_deviance_change(table, make_function(table)).mean()) < 10
    assert compute_deviance_change(table, make_function(table), out_of_fold=False).mean() > 25


def test_labels_are_aligned_when_a_fold_has_a_missing_value():
    table = pd.DataFrame({"territory": list("aabbc"), "claims": [0, 0, 5, 5, 5]})

    def compute_labels(rows):  # numbered the other way round when a fold is left out
        high = rows.groupby("territory").claims.mean() > 2
        return table.territory.map(1 + (high if len(rows) == 5 else ~high))

    actual = compute_out_of_fold_features(
        compute_labels, table, np.arange(5), np.array([0, 1, 0, 1, 1]), k=2
    )
    assert actual.territory.tolist() == [1, 1, 2, 2, 1.5]


@pytest.mark.parametrize("coding", [lambda x: x, lambda x: x + 1, rc.indicators])
def test_labels_may_be_numbered_differently_on_every_call(coding):
    table, rng = simulate_portfolio(30, [0.1, 1, 3]), np.random.default_rng(0)

    def compute_labels(rows):
        return rc.kmeans(rows.groupby("territory").claims.mean(), 3).labels[table.territory]

    expected = compute_deviance_change(table, compute_labels)
    assert expected.max() < -500
    shuffled = compute_deviance_change(
        table, lambda rows: coding(rng.permutation(3)[compute_labels(rows)])
    )
    assert shuffled.tolist() == pytest.approx(expected.tolist())


def test_features_are_aligned_by_index():
    table = simulate_portfolio(30, [0.1, 1, 3])
    frequency = make_frequency_function(table)
    assert compute_deviance_change(table, lambda rows: frequency(rows).sort_values()).equals(
        compute_deviance_change(table, frequency)
    )


def test_missing_feature_from_all_training_rows_is_rejected():
    table = simulate_portfolio(3000, [0.5])
    with pytest.raises(ValueError, match=r"'territory' in the features is missing"):
        compute_deviance_change(table, make_frequency_function(table))


def test_error_raised_in_a_fold_gets_an_explanatory_note():
    table = pd.DataFrame({"territory": list("aab"), "claims": [1, 2, 3]})

    def compute_strict_frequency(rows):
        return rows.groupby("territory").claims.mean()[table.territory].to_numpy()

    with pytest.raises(KeyError, match="a group that has no rows"):
        compute_out_of_fold_features(
            compute_strict_frequency, table, np.arange(3), np.arange(3), k=2
        )
