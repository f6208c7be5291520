"""Detect a predictor that was computed from the response, from how well it alone predicts it."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtr, xlogy

from riskclust.portfolios.models import ResponseModel

# The largest plausible share of the deviance for one predictor to explain. A response that is zero
# in most rows is mostly chance: in the Belgian portfolio, the best predictor explains 2.4%.
MAX_EXPLAINED, MAX_EXPLAINED_IF_SPARSE = 0.5, 0.25
SPARSE_NONZERO_SHARE = 0.25
MIN_FIT_PROBABILITY = 1e-6
MAX_SAMPLE_ROWS = 50_000
MAX_BINS = 50


def check_leakage(
    predictors: pd.DataFrame, model: ResponseModel, rows: np.ndarray, trusted: Collection[Any]
) -> None:
    """Raise ValueError if, in `rows`, a predictor not in `trusted` predicts implausibly well."""
    rows = rows[model.weights[rows] > 0]
    totals, exposure = (model.weights * model.y)[rows], (model.weights * np.exp(model.offset))[rows]
    if np.count_nonzero(totals) < 10 or not np.ptp(model.y[rows]):
        return
    is_sparse = 30 <= np.count_nonzero(totals) <= SPARSE_NONZERO_SHARE * len(rows)
    limit = MAX_EXPLAINED_IF_SPARSE if is_sparse else MAX_EXPLAINED
    sample = np.random.default_rng(0).permutation(len(rows))[:MAX_SAMPLE_ROWS]
    for name, column in predictors.items():
        if name in trusted:
            continue
        values = column.iloc[rows]
        explained = compute_explained_share(values.iloc[sample], totals[sample], exposure[sample])
        if explained > limit:
            evidence = f"alone explains {explained:.0%} of the response's deviance"
        elif compute_fit_probability(values, totals, exposure) < MIN_FIT_PROBABILITY:
            evidence = "matches the mean response of its own rows more closely than chance allows"
        else:
            continue
        raise ValueError(
            f"column {name!r} {evidence}, so it may have been computed from the response, as a "
            "loss ratio is. The comparison would then show a false gain. Leave it out, or pass "
            "features as a function that computes it from the training rows. If it was known "
            f"before the response, give compare the option trusted={[*trusted, name]!r}."
        )


def compute_explained_share(values: pd.Series, totals: np.ndarray, exposure: np.ndarray) -> float:
    """Return the fraction of the Poisson deviance of `totals` that bins of `values` explain.

    Each row is predicted from the other rows of its bin, so noise explains about 0.
    """
    if values.dtype.kind in "iuf":
        bin_count = min(MAX_BINS, round((len(values) / 2) ** 0.5))
        bins = (values.rank().to_numpy(float) - 0.5) * bin_count // len(values)
    else:
        bins = pd.factorize(values)[0]

    def compute_deviance(bins: np.ndarray) -> float:
        # One average row is added to each bin, so that no prediction is 0.
        other_totals = np.bincount(bins, totals)[bins] - totals + totals.mean()
        other_exposure = np.bincount(bins, exposure)[bins] - exposure + exposure.mean()
        predicted = exposure * other_totals / other_exposure
        return float(np.sum(xlogy(totals, totals / predicted) - totals + predicted))

    if np.allclose(totals * exposure.sum(), exposure * totals.sum(), atol=0):
        return 0.0  # the exposure leaves no deviance to explain
    return 1 - compute_deviance(bins.astype(int)) / compute_deviance(np.zeros(len(bins), int))


def compute_fit_probability(values: pd.Series, totals: np.ndarray, exposure: np.ndarray) -> float:
    """Return the probability that the mean responses at the distinct `values` are this linear.

    This is the lower tail of a lack-of-fit test. Even the true rate differs from each group's
    observed rate by its sampling error. A rate computed from the same rows does not.
    """
    if values.dtype.kind not in "iuf":
        return 1.0
    groups, distinct = pd.factorize(values.to_numpy(float))
    # In a few small groups, whole numbers can lie on a line by chance.
    if not 4 <= len(distinct) <= len(values) / 2 or np.count_nonzero(totals) < 50:
        return 1.0
    group_exposure = np.bincount(groups, exposure)
    rates = np.bincount(groups, totals) / group_exposure
    if len(np.unique(rates.round(12))) < 4:
        return 1.0
    x = (distinct - distinct.min()) / np.ptp(distinct)
    line = np.polyval(np.polyfit(x, rates, 1, w=np.sqrt(group_exposure)), x)
    residuals = (totals - exposure * line[groups]) / totals.mean()
    variances = np.bincount(groups, residuals**2)
    varying = (variances > 1e-12) & ((rates > 0) | (x > 0))  # a computed rate of 0 has no error
    if varying.sum() < 4:
        return 1.0
    statistic = np.sum(np.bincount(groups, residuals)[varying] ** 2 / variances[varying])
    return float(chdtr(varying.sum() - 2, statistic))
