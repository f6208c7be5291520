import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn import metrics

import riskclust as rc
from riskclust.display import portfolio
from riskclust.simulation import FEATURES


@pytest.fixture(scope="module")
def policies():
    table = rc.datasets.simulated(6000)
    return table.assign(claimed=np.where(table.claims > 0, "Yes", "no"))


def make_recording_function(table, columns, training_indices):
    """Return a features function that records the training rows of each call."""

    def compute_features(training):
        training_indices.append(training.index)
        return table[columns]

    return compute_features


@pytest.mark.parametrize(
    ("response", "exposure", "model"),
    [
        ("claims", "exposure", "Poisson"),
        ("cost", "exposure", "Tweedie"),
        ("claimed", None, "Logistic"),
        ("claimed", "exposure", "Complementary"),
    ],
)
def test_scores_match_a_direct_statsmodels_fit(policies, response, exposure, model):
    training_indices, table = [], policies.assign(far=100.0 * (policies.segment == "family"))
    baseline = ["driver_age", "region"]
    features = make_recording_function(
        table, ["far"], training_indices
    )  # two values, so its clusters are known
    result = rc.compare(
        table, features, response, 2, exposure=exposure, baseline=baseline, splits=2
    )
    assert result.model.startswith(model)

    train, test = training_indices[0], table.index.difference(training_indices[0])
    assert (len(train), len(test)) == (4200, 1800)
    y = (table.claims > 0).astype(float) if response == "claimed" else table[response]
    years = table.exposure if exposure else pd.Series(1.0, table.index)
    for columns, scores in [(baseline, result.without), ([*baseline, "far"], result.with_clusters)]:
        X = sm.add_constant(pd.get_dummies(table[columns], drop_first=True).astype(float))
        if response == "claimed":
            family = sm.families.Binomial(sm.families.links.CLogLog() if exposure else None)
            fit = sm.GLM(y[train], X.loc[train], family, offset=np.log(years[train])).fit()
            predicted = fit.predict(X.loc[test], offset=np.log(years[test]))
            deviance = 2 * metrics.log_loss(y[test], predicted, normalize=False)
        else:  # the other usual form: a rate, weighted by exposure
            power, rate = (1 if response == "claims" else 1.5), y / years
            family = sm.families.Poisson() if power == 1 else sm.families.Tweedie(var_power=power)
            fit = sm.GLM(rate[train], X.loc[train], family, var_weights=years[train]).fit()
            predicted = fit.predict(X.loc[test]) * years[test]
            deviance = years[test].sum() * metrics.mean_tweedie_deviance(
                rate[test], predicted / years[test], sample_weight=years[test], power=power
            )
        assert scores.deviance[1] == pytest.approx(deviance, rel=1e-5)
        if response != "cost":
            rmse = metrics.root_mean_squared_error(y[test], predicted)
            assert scores.RMSE[1] == pytest.approx(rmse, rel=1e-5)


def test_validation_rows_affect_neither_the_scale_nor_the_clusters(policies):
    """One validation row is sent far off in the direction that keeps it in its cluster."""
    table = policies.assign(x=policies.driver_age, y=policies.annual_miles)

    def make_feature_function(distance):
        def add_outlier(training):
            inputs = table[["x", "y"]].astype(float)
            inputs.loc[table.index.difference(training.index)[0], "x"] = distance
            return inputs

        return add_outlier

    options = {"splits": 2, "out_of_fold": False}  # so that the outlier is always a validation row
    near, far = (
        rc.compare(table, make_feature_function(d), "claims", 3, **options) for d in (1e3, 1e9)
    )
    pd.testing.assert_frame_equal(near.with_clusters, far.with_clusters)


def test_true_segments_help_and_noise_does_not(policies):
    table = policies.assign(noise=np.random.default_rng(0).normal(size=len(policies)))
    options = {"exposure": "exposure", "baseline": FEATURES, "splits": 5}
    real = rc.compare(table, FEATURES, "claims", 4, **options)
    noise = rc.compare(table, ["noise"], "claims", 8, **options)
    assert real.improved.deviance == 5
    assert noise.change.deviance.mean() > 0
    pd.testing.assert_frame_equal(real.without, noise.without)  # the same splits
    assert real.table().loc["deviance", "SD of change"] == pytest.approx(
        np.std(real.with_clusters.deviance - real.without.deviance, ddof=1)
    )
    assert "5 of 5" in repr(real)
    assert "better in 5 of 5" in portfolio.changes({"Segments": real}).alt


def test_clusters_that_repeat_the_baseline_change_nothing(policies):
    table = policies.assign(young=policies.driver_age < 30)
    result = rc.compare(table, ["young"], "claims", 2, splits=2)
    assert (result.change == 0).all(axis=None)
    assert "0 of 2" in result._repr_html_()


def test_a_cluster_with_no_claims_still_gives_scores(policies):
    table = policies.assign(claims=policies.claims.where(policies.segment != "retired", 0))
    result = rc.compare(table, FEATURES, "claims", 4, exposure="exposure", splits=2)
    assert (result.change.deviance < 0).all()


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"exposure": 0.0}, {"exposure": "exposure"}, "'exposure', must be above zero"),
        ({"claims": lambda t: t.claims.where(t.index != 4)}, {}, "'claims' is missing.*row 5"),
        ({"claims": lambda t: t.claims - 1}, {}, "negative"),
        ({"claims": 0}, {}, "the same in every training row"),
        ({"claims": lambda t: t.claims * 100}, {}, "a count or a cost"),
        ({}, {"kind": "yes/no"}, "only yes and no"),
        ({}, {"baseline": ["claims"]}, "'claims' is the response"),
        ({}, {"baseline": ["claimed"]}, "'claimed' gives away"),
        ({}, {"baseline": ["policy_id"]}, "'policy_id' has 6,000 categories"),
        ({"w": -1}, {"weight": "w"}, "'w'.*negative"),
        ({}, {"validation": 30}, "between 0 and 1"),
        ({}, {"validation": 0.999}, "too few"),
    ],
)
def test_compare_error_names_the_cause(policies, changes, options, cause):
    with pytest.raises(ValueError, match=cause):
        rc.compare(policies.assign(**changes), FEATURES, "claims", 4, **options)


@pytest.mark.parametrize(
    ("name", "factor", "model"),
    [
        ("loss_count", 1, "Poisson"),
        ("loss_count", 100, "Poisson"),
        ("NumberOfLosses", 1, "Poisson"),
        ("n_paid", 1, "Poisson"),
        ("losses", 100, "Tweedie"),
        ("amount_n", 100, "Tweedie"),
        ("y", 0.7, "Tweedie"),
        ("losses", 1, None),
        ("claim_count", 0.7, None),
        ("frequency", 0.7, None),
    ],
)
def test_response_kind_is_inferred_from_name_and_values(policies, name, factor, model):
    table = policies[:500].assign(**{name: policies.claims * factor})
    if model is None:
        with pytest.raises(ValueError, match="Give kind="):
            rc.compare(table, ["driver_age"], name, 2, splits=2)
    else:
        assert rc.compare(table, ["driver_age"], name, 2, splits=2).model.startswith(model)


def test_binary_column_named_count_is_modeled_as_poisson(policies):
    table = policies[:500].assign(claim_count=policies.claims.clip(upper=1))
    assert rc.compare(table, ["driver_age"], "claim_count", 2, splits=2).model == "Poisson GLM"


def test_standardize_false_keeps_the_common_unit():
    """Risk changes from west to east. Standardized, the map splits into its two streets."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"east": rng.uniform(0, 100, 800), "north": np.arange(800) % 2 / 100})
    table["claims"] = rng.poisson(np.where(table.east > 50, 2, 0.2))
    unscaled, scaled = (
        rc.compare(table, ["east", "north"], "claims", 2, baseline=[], splits=2, standardize=choice)
        for choice in (False, True)
    )
    assert unscaled.change.deviance.max() < -100 < -10 < scaled.change.deviance.min()
