"""Out-of-fold computation of features, so that no row's own claims affect its features."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from riskclust.inputs import align_to_index, validate_numbers

FeatureFunction = Callable[[pd.DataFrame], Any]

FOLD_COUNT = 5


def compute_features(
    function: FeatureFunction, table: pd.DataFrame, rows: np.ndarray
) -> pd.DataFrame:
    """Call `function` on the `rows` of `table`, and return every row's features in table order."""
    result = function(table.iloc[rows])
    features = pd.DataFrame(align_to_index(result, table.index, "the features"))
    if len(features) != len(table):
        raise ValueError(
            f"The features function must return all {len(table):,} rows of table; "
            f"got {len(features):,}."
        )
    return features


def find_fixed_features(
    function: FeatureFunction, table: pd.DataFrame, train: np.ndarray, response: Any
) -> pd.DataFrame:
    """Return the columns of `function`'s result that are unchanged by shuffling `response`."""
    shuffled = table.copy(deep=False)
    shuffled[response] = table[response].sample(frac=1, random_state=0).array
    actual, other = (compute_features(function, x, train) for x in (table, shuffled))
    return actual[[name for name in actual if actual[name].equals(other.get(name))]]


def compute_out_of_fold_features(
    function: FeatureFunction, table: pd.DataFrame, train: np.ndarray, folds: np.ndarray, k: int
) -> pd.DataFrame:
    """Compute each training fold's features from the other folds, and the rest from all of them.

    `folds` holds the fold of each row in `train`, and `k` is the number of clusters.
    """
    reference_frame = compute_features(function, table, train)
    reference = validate_numbers(reference_frame, "the features").astype(float)
    values = reference.copy()
    for fold in np.unique(folds):
        fitted_rows, held_out_rows = train[folds != fold], train[folds == fold]
        try:
            fold_frame = compute_features(function, table, fitted_rows)[reference_frame.columns]
        except Exception as error:
            error.add_note(
                "The features function worked on all the training rows, but not with a fold of "
                "them left out. It must allow for a group that has no rows."
            )
            raise
        fold_features = _align_cluster_labels(
            fold_frame.to_numpy(float, copy=True, na_value=np.nan), reference, fitted_rows, k
        )
        # A group whose rows are all in this fold has no claims data left, so impute the mean.
        is_missing = ~np.isfinite(fold_features[held_out_rows])
        values[held_out_rows] = np.where(
            is_missing, fold_features[fitted_rows].mean(axis=0), fold_features[held_out_rows]
        )
    return pd.DataFrame(values, columns=reference_frame.columns)


def _align_cluster_labels(
    fold_features: np.ndarray, reference: np.ndarray, rows: np.ndarray, k: int
) -> np.ndarray:
    """Renumber any cluster labels in `fold_features`, in place, to agree with `reference`.

    A function that clusters may number the same groups differently on each call. A column, or the
    set of indicator columns, is treated as labels if it takes the same values, at most `k`, in
    `rows` of both arrays. More values are measurements, such as ranks, and aligning those would
    reintroduce the leakage.
    """
    is_indicator = ((reference == 0) | (reference == 1)).all(axis=0)
    for columns in [np.flatnonzero(is_indicator), *np.flatnonzero(~is_indicator)[:, None]]:
        fold_values, reference_values = fold_features[:, columns], reference[:, columns]
        if np.array_equal(fold_values, reference_values) or (reference_values % 1).any():
            continue
        combined = pd.DataFrame(np.vstack([fold_values, reference_values]))
        fold_codes, reference_codes = (
            combined.groupby(list(combined), dropna=False).ngroup().to_numpy().reshape(2, -1)
        )
        labels, first_rows = np.unique(reference_codes[rows], return_index=True)
        if len(labels) <= k and np.array_equal(labels, np.unique(fold_codes[rows])):
            contingency = pd.crosstab(fold_codes[rows], reference_codes[rows])
            matches = linear_sum_assignment(contingency, maximize=True)[1]
            for label, example in zip(labels, rows[first_rows[matches]], strict=True):
                fold_features[np.ix_(fold_codes == label, columns)] = reference_values[example]
    return fold_features
