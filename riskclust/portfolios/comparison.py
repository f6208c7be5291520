"""Comparison of a model with and without cluster indicators, on held-out rows."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from riskclust.inputs import make_generator, validate_integer, validate_numbers
from riskclust.portfolios.features import (
    check_features,
    check_not_response,
    describe_row,
    find_column,
    get_row_weights,
    to_floats,
    to_name_list,
)
from riskclust.portfolios.folds import (
    FOLD_COUNT,
    FeatureFunction,
    compute_features,
    compute_out_of_fold_features,
    find_fixed_features,
)
from riskclust.portfolios.leakage import check_leakage
from riskclust.portfolios.models import build_design_matrix, choose_model
from riskclust.portfolios.stability import fit_resample
from riskclust.predictors import indicators
from riskclust.progress import track_progress
from riskclust.scaling import Scale

METRICS = ("deviance", "RMSE")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The validation scores of a model without and with clusters, as returned by `compare`.

    Lower scores are better. The splits share rows, so the SD of `change` is not a standard error.

    Attributes
    ----------
    without : DataFrame
        The scores of the baseline model: one row per split, with columns `deviance` and `RMSE`.
    with_clusters : DataFrame
        The same scores with the cluster indicators added.
    model : str
        The name of the generalized linear model.
    k : int
        The number of clusters.

    Examples
    --------
    >>> import riskclust as rc
    >>> policies = rc.datasets.simulated(500)
    >>> features = ["driver_age", "annual_miles"]
    >>> rc.compare(policies, features, "claims", 3, splits=2).change.columns.tolist()
    ['deviance', 'RMSE']
    """

    without: pd.DataFrame
    with_clusters: pd.DataFrame
    model: str
    k: int

    @property
    def change(self) -> pd.DataFrame:
        """`with_clusters` minus `without`. A negative change is an improvement."""
        change = self.with_clusters - self.without
        return change.mask(change.abs() <= 1e-9 * self.without, 0.0)  # rounding error is no change

    @property
    def improved(self) -> pd.Series:
        """For each metric, the number of splits in which the clusters lowered it."""
        return (self.change < 0).sum()

    def table(self) -> pd.DataFrame:
        """Summarize the scores over the splits.

        Returns
        -------
        DataFrame
            One row per metric, with the mean scores, the mean and SD of the change, and the number
            of splits that improved.

        Examples
        --------
        >>> import riskclust as rc
        >>> policies = rc.datasets.simulated(500)
        >>> features = ["driver_age", "annual_miles"]
        >>> rc.compare(policies, features, "claims", 3, splits=2).table().columns.tolist()
        ['without clusters', 'with clusters', 'mean change', 'SD of change', 'splits improved']
        """
        return pd.DataFrame(
            {
                "without clusters": self.without.mean(),
                "with clusters": self.with_clusters.mean(),
                "mean change": self.change.mean(),
                "SD of change": self.change.std(),
                "splits improved": self.improved,
            }
        )

    def __repr__(self) -> str:
        return f"{self._format_headline()}\n{self._format_table().to_string()}"

    def _repr_html_(self) -> str:
        return f"<p>{html.escape(self._format_headline())}</p>{self._format_table().to_html()}"

    def _format_headline(self) -> str:
        return f"{self.model}, K = {self.k}: means over {len(self.without)} splits."

    def _format_table(self) -> pd.DataFrame:
        """Format the table with one column per metric, to fit a phone, rounded to suit its SD."""
        columns = {}
        for metric, (without, clustered, change, sd, improved) in self.table().iterrows():
            decimals = int(np.clip(1 - np.floor(np.log10(sd or 0.1)), 0, 8))
            columns[_capitalize_first(metric)] = [
                *(f"{value:,.{decimals}f}" for value in (without, clustered)),
                f"{change:+z,.{decimals}f}".replace("-", "−"),
                f"{sd:,.{decimals}f}",
                f"{improved:.0f} of {len(self.without)}",
            ]
        return pd.DataFrame(columns, index=self.table().columns.map(_capitalize_first))


def _capitalize_first(text: Any) -> str:
    return f"{text[0].upper()}{text[1:]}"


def compare(
    table: pd.DataFrame,
    features: Iterable[Any] | FeatureFunction,
    response: Any,
    k: int,
    *,
    exposure: Any = None,
    baseline: Iterable[Any] | None = None,
    weight: Any = None,
    kind: str | None = None,
    splits: int = 10,
    validation: float = 0.3,
    seed: int | None = 0,
    allow: Iterable[Any] = (),
    trusted: Iterable[Any] = (),
    standardize: bool = True,
    out_of_fold: bool = True,
) -> Comparison:
    """Test whether cluster indicators improve a generalized linear model on held-out rows.

    In each random split, the scale, the clusters and both models are fitted on the training rows
    and scored on the validation rows.

    Parameters
    ----------
    table : DataFrame
        One row per policy. Column names match regardless of case, spaces and underscores.
    features : list of str or callable
        The columns to cluster on. For features that are computed from claims, pass a function that
        takes some rows and returns the features of every row of `table`.
    response : str
        The column to predict.
    k : int
        The number of clusters, at least 2.
    exposure : str, optional
        The column of time at risk. Its logarithm is the model's offset.
    baseline : list of str, optional
        The predictors of both models. Defaults to `features`, or to none if that is a function.
    weight : str, optional
        The column of row weights for the scale and the clusters, and for the model if there is no
        `exposure`.
    kind : {"count", "cost", "yes/no"}, optional
        Selects a Poisson, Tweedie or binomial model. By default, it is inferred from the name and
        values of `response`.
    splits : int, default=10
        The number of random splits, at least 2.
    validation : float, default=0.3
        The fraction of the rows that each split holds out.
    seed : int or None, default=0
        The random seed. One seed gives the same splits for any `features` and `k`.
    allow : list of str, default=()
        Features that are measurements although they look like identifiers or category codes.
    trusted : list of str, default=()
        Columns that skip the leakage check, because they were known before the response.
    standardize : bool, default=True
        False keeps a unit that the features share, such as kilometers on a map.
    out_of_fold : bool, default=True
        Applies if `features` is a function. Validation rows get their features from all the
        training rows. If True, each of five folds of the training rows gets its features from the
        other four. False lets a row's own claims leak into its features.

    Returns
    -------
    Comparison
        The deviance and the RMSE of both models in each split.

    Raises
    ------
    ValueError
        If `check_features` rejects a feature, or one feature or predictor alone predicts the
        response implausibly well.

    Examples
    --------
    >>> import riskclust as rc
    >>> policies = rc.datasets.simulated(500)
    >>> features = ["driver_age", "annual_miles"]
    >>> result = rc.compare(policies, features, "claims", 3, exposure="exposure", splits=2)
    >>> result.model
    'Poisson GLM with an exposure offset'
    >>> result.change.shape
    (2, 2)
    """
    response = find_column(table, response)
    if not callable(features):
        features = check_features(table, features, response, allow)
        baseline = features if baseline is None else baseline
    predictors = [
        find_column(table, name) for name in to_name_list([] if baseline is None else baseline)
    ]
    for name in predictors:
        check_not_response(table, name, response)
    weights = get_row_weights(table, weight)
    model = choose_model(table[response], kind, _validate_exposure(table, exposure), weights)
    X = build_design_matrix(table[predictors])
    k = validate_integer(k, "k", minimum=2)
    validation_count = _count_validation_rows(len(table), validation, X.shape[1], k)
    trusted = to_name_list(trusted)
    if not callable(features):
        trusted = [find_column(table, name) for name in trusted]
        inputs = pd.DataFrame({name: to_floats(table[name]) for name in features})
        check_leakage(inputs, model, np.arange(len(table)), trusted)
    unchecked = [name for name in predictors if callable(features) or name not in features]
    check_leakage(table[unchecked], model, np.arange(len(table)), trusted)

    thread_controller = ThreadpoolController()
    scores: list[list[list[float]]] = []
    generators = make_generator(seed).spawn(validate_integer(splits, "splits", minimum=2))
    for rng in track_progress(generators, "Splits"):
        order = rng.permutation(len(table))
        train = np.flatnonzero(order >= validation_count)
        test = np.flatnonzero(order < validation_count)
        if not callable(features):
            inputs = pd.DataFrame({name: to_floats(table[name]) for name in features})
        elif out_of_fold:
            inputs = compute_out_of_fold_features(
                features, table, train, order[train] % FOLD_COUNT, k
            )
        else:
            inputs = compute_features(features, table, train)
        if standardize:
            inputs = Scale.fit(inputs.iloc[train], weights=weights[train]).standardize(inputs)
        Z = validate_numbers(inputs, "the features").astype(float, copy=False)
        if callable(features) and not scores:
            check_leakage(
                find_fixed_features(features, table, train, response), model, test, trusted
            )
        fit = fit_resample(Z[train], k, weights[train], rng)
        extended = np.vstack([X.T, indicators(fit.predict(Z), k).T]).T
        # BLAS threads gain little on such narrow matrices, and contend on a busy machine.
        with thread_controller.limit(limits=1, user_api="blas"):
            scores.append(
                [
                    model.compute_scores(x, model.fit_coefficients(x, train), test)
                    for x in (X, extended)
                ]
            )
    index = pd.RangeIndex(1, len(scores) + 1, name="split")
    without, clustered = (pd.DataFrame(part, index, METRICS) for part in np.swapaxes(scores, 0, 1))
    return Comparison(without, clustered, model.name, k)


def _validate_exposure(table: pd.DataFrame, exposure: Any) -> np.ndarray | None:
    if exposure is None:
        return None
    name = find_column(table, exposure)
    values = to_floats(table[name])
    if len(invalid_rows := np.flatnonzero(values <= 0)):
        raise ValueError(
            f"the exposure, {name!r}, must be above zero, but is not in {len(invalid_rows):,} of "
            f"{len(values):,} rows, first in {describe_row(table[name], invalid_rows[0])}"
        )
    return values


def _count_validation_rows(
    row_count: int, validation: float, coefficient_count: int, k: int
) -> int:
    if not 0 < validation < 1:
        raise ValueError(f"validation must be a fraction between 0 and 1; got {validation!r}.")
    validation_count = round(validation * row_count)
    if validation_count < 2 or row_count - validation_count < 2 * (coefficient_count + k):
        raise ValueError(
            f"{row_count} rows are too few to fit {coefficient_count + k - 1} coefficients on some "
            "of them and score the model on the rest"
        )
    return validation_count
