"""`rc.compare` refuses a predictor that was computed from the response."""

import numpy as np
import pandas as pd
import pytest

import riskclust as rc
from riskclust.portfolios.leakage import check_leakage
from riskclust.portfolios.models import choose_model

OPTIONS = {"exposure": "exposure", "splits": 2}


@pytest.fixture(scope="module")
def policies():
    table, rng = rc.datasets.simulated(3000), np.random.default_rng(0)
    territory = table.groupby(rng.integers(60, size=len(table)))
    claims, exposure = territory.claims.transform("sum"), territory.exposure.transform("sum")
    region = table.groupby("region")[["claims", "exposure"]].transform("sum")
    return table.assign(
        claimed=np.where(table.claims > 0, "yes", "no"),
        loss_ratio=(table.cost + 50) / (0.03 * table.vehicle_value),
        profit=0.03 * table.vehicle_value - table.cost,
        new_level=rng.integers(10, size=len(table)) + 5 * table.claims,
        three_years=table.claims + rng.poisson(0.35, len(table)),
        renewal=np.where(table.claims + (rng.random(len(table)) < 0.1), "review", "automatic"),
        local_frequency=claims / exposure,
        rounded_frequency=(100 * claims / exposure).round(1),
        credibility_frequency=(claims + 5) / (exposure + 30),
        regional_frequency=region.claims / region.exposure,
    )


@pytest.mark.parametrize("response", ["claims", "cost", "claimed"])
@pytest.mark.parametrize("feature", ["loss_ratio", "profit", "new_level", "three_years"])
def test_a_feature_computed_from_the_rows_response_is_refused(policies, feature, response):
    with pytest.raises(ValueError, match=rf"'{feature}' alone explains .* trusted=\['{feature}'\]"):
        rc.compare(policies, ["driver_age", feature], response, 3, **OPTIONS)


@pytest.mark.parametrize("kind", ["local", "rounded", "credibility", "regional"])
def test_a_group_frequency_computed_from_the_same_rows_is_refused(policies, kind):
    with pytest.raises(ValueError, match=f"'{kind}_frequency' matches the mean response"):
        rc.compare(policies, [f"{kind}_frequency"], "claims", 3, **OPTIONS)


def test_the_baseline_and_a_features_function_are_checked(policies):
    with pytest.raises(ValueError, match="'renewal' alone explains"):
        rc.compare(policies, ["driver_age"], "claims", 3, baseline=["renewal"], **OPTIONS)
    with pytest.raises(ValueError, match="'loss_ratio' alone explains"):
        rc.compare(policies, lambda _: policies.loss_ratio, "claims", 3, **OPTIONS)


def test_trusted_exempts_only_the_columns_that_it_names(policies):
    study = rc.Portfolio(policies, ["new_level"], response="claims", exposure="exposure")
    assert study.compare(3, splits=2, baseline=[], trusted="New level").improved.deviance == 2
    with pytest.raises(ValueError, match=r"trusted=\['new_level', 'profit'\]"):
        study.compare(3, baseline=["profit"], trusted=["new_level"])


def test_a_territorys_loss_ratio_is_refused():
    rng = np.random.default_rng(0)
    exposure = rng.uniform(200, 900, 120)
    claims = rng.poisson(0.1 * exposure * rng.lognormal(0, 0.2, 120))
    table = pd.DataFrame({"claims": claims, "exposure": exposure})
    table["loss_ratio"] = rng.gamma(claims, 3000) / (400 * exposure)
    with pytest.raises(ValueError, match="'loss_ratio' alone explains"):
        rc.compare(table, ["loss_ratio"], "claims", 3, kind="count", **OPTIONS)


@pytest.mark.parametrize("row_count", [30, 300, 5000])
def test_the_true_rate_passes_with_relativities_of_one_to_eight(row_count):
    rng, rejected_count = np.random.default_rng(0), 0
    for _ in range(40):
        rate = rng.choice([0.05, 0.1, 0.15, 0.25, 0.4], row_count)
        model = choose_model(pd.Series(rng.poisson(rate)), "count", None, np.ones(row_count))
        try:
            check_leakage(pd.DataFrame({"rate": rate}), model, np.arange(row_count), [])
        except ValueError:
            rejected_count += 1
    assert rejected_count == 0
