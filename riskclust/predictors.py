"""Cluster indicators for a regression model, and the root mean squared error."""

from typing import Any

import numpy as np

from riskclust.arithmetic import Number, compute_sqrt, is_pandas, sum_values
from riskclust.inputs import validate_integer, validate_labels, validate_rows, validate_weights


def indicators(labels: Any, k: int | None = None, reference: int = 0) -> Any:
    """Encode cluster labels as k − 1 indicator columns, for use as predictors in a model.

    Parameters
    ----------
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0.
    k : int, optional
        The number of clusters. Defaults to the largest label plus 1, so give it for new rows, which
        may not include every cluster.
    reference : int, default=0
        The cluster that gets no column.

    Returns
    -------
    ndarray or DataFrame of shape (n, k − 1)
        Columns of 0 and 1. A Series of labels gives a DataFrame whose column names number the
        clusters from 1: `cluster_2`, `cluster_3` and so on.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.indicators([0, 2, 1]).tolist()
    [[0, 0], [0, 1], [1, 0]]
    """
    codes = validate_labels(labels, k=None if k is None else validate_integer(k, "k"))
    k = k or int(codes.max()) + 1
    if validate_integer(reference, "reference", minimum=0) >= k:
        raise ValueError(f"reference must be from 0 to {k - 1}; got {reference}.")
    others = np.delete(np.arange(k), reference)
    columns = (codes[:, None] == others).astype(int)
    if not is_pandas(labels, "Series"):
        return columns

    import pandas as pd

    return pd.DataFrame(columns, labels.index, [f"cluster_{other + 1}" for other in others])


def rmse(errors: Any, weights: Any = None) -> Number:
    """Compute the root mean squared error.

    Parameters
    ----------
    errors : array-like of shape (n,)
        The observed values minus the predicted values.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row, such as exposure. By default, each is 1.

    Returns
    -------
    sympy number or float
        The square root of the weighted mean of the squared errors.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.rmse([1, -7])
    5.0
    >>> rc.rmse(rc.exact([1, -3]), weights=[3, 1])
    sqrt(3)
    """
    rows = validate_rows(errors, weights, description="the errors")
    if rows.values.shape[1] != 1:
        raise ValueError(f"errors must be a 1-D array; got shape {rows.values.shape}.")
    weights = validate_weights(weights, rows)
    root = compute_sqrt(sum_values(weights * rows.values[:, 0] ** 2) / sum_values(weights))
    return root if weights.dtype == object else float(root)
