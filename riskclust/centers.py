"""Cluster means, and the sums of squares around them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from riskclust.arithmetic import Number, exact, expand_radicals, sum_values
from riskclust.distance import compute_assigned_sq_distances, split_into_blocks
from riskclust.inputs import (
    resolve_weights,
    validate_centers,
    validate_labels,
    validate_rows,
    validate_weights,
)

MAX_MATMUL_CLUSTERS = 8  # up to this K, a product with a 0/1 membership matrix sums fastest


@dataclass(frozen=True, eq=False)
class SumsOfSquares:
    """The decomposition total = within + between, as returned by `sums_of_squares`.

    Attributes
    ----------
    total : number
        The sum of squared distances from the rows to their overall mean.
    within : number
        The within-cluster sum of squares (WCSS).
    between : number
        The sum of squares of the centers about the overall mean, weighted by cluster size.
    explained : number
        between / total, which R prints as a percentage. It is 0 if `total` is 0.
    within_by_cluster : ndarray of shape (k,)
        Each cluster's part of `within`.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.sums_of_squares(Z, [0, 0, 1, 1]).explained
    37/47
    """

    total: Number
    within: Number
    between: Number
    explained: Number
    within_by_cluster: np.ndarray


def sum_by_cluster(values: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the sum of `values`, which has one number per row, in each of `k` clusters."""
    if values.dtype != object:
        return np.bincount(labels, values, minlength=k)
    sums = exact([0] * k)
    np.add.at(sums, labels, values)
    return sums


def sum_cluster_weights(weights: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the total weight of each cluster. Raise ValueError if one is 0."""
    total_weights = sum_by_cluster(weights, labels, k)
    for empty_label in np.flatnonzero(total_weights == 0):
        if (labels == empty_label).any():
            raise ValueError(
                "weights must have a positive sum in each cluster; "
                f"got all zeros for label {empty_label}."
            )
        raise ValueError(
            f"labels must include every cluster from 0 to {k - 1}; got no row with label "
            f"{empty_label}. Clusters are numbered from 0."
        )
    return total_weights


def compute_means(Z: np.ndarray, labels: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """Return the weighted mean of each cluster."""
    total_weights = sum_cluster_weights(weights, labels, k)[:, None]
    if Z.dtype == object:
        sums = np.array([sum_by_cluster(weights * z, labels, k) for z in Z.T]).T
        return expand_radicals(sums / total_weights)
    # A direct float sum loses precision, so sum the deviations from the means of a sample.
    sample = np.arange(0, len(Z), len(Z) // 500 + 1)
    is_unsampled = sum_by_cluster(weights[sample], labels[sample], k) == 0
    if is_unsampled.any():
        sample = np.append(sample, np.flatnonzero(is_unsampled[labels]))
    sample_means = _sum_deviations(
        Z[sample], labels[sample], weights[sample], np.zeros((k, Z.shape[1]))
    )
    sample_means /= sum_by_cluster(weights[sample], labels[sample], k)[:, None]
    return sample_means + _sum_deviations(Z, labels, weights, sample_means) / total_weights


def _sum_deviations(
    Z: np.ndarray, labels: np.ndarray, weights: np.ndarray, centers: np.ndarray
) -> np.ndarray:
    """Return each cluster's weighted sum of row − center, for float rows."""
    k, sums = len(centers), np.zeros_like(centers)
    for block in split_into_blocks(len(Z), max(Z.shape[1], k) if k <= MAX_MATMUL_CLUSTERS else 2):
        rows, block_labels, block_weights = Z[block].T, labels[block], weights[block]
        if k <= MAX_MATMUL_CLUSTERS:
            membership = (block_labels == np.arange(k)[:, None]).astype(float)
            deviations = centers.T @ membership
            np.subtract(rows, deviations, out=deviations)
            membership *= block_weights
            sums += membership @ deviations.T
        else:
            for j, feature in enumerate(rows):
                deviations = feature - centers[:, j].take(block_labels)
                sums[:, j] += sum_by_cluster(block_weights * deviations, block_labels, k)
    return sums


def compute_cluster_wcss(
    Z: np.ndarray, labels: np.ndarray, weights: np.ndarray, centers: np.ndarray
) -> np.ndarray:
    """Return each cluster's weighted sum of squared distances to its center."""
    distances = compute_assigned_sq_distances(Z, centers, labels)
    return expand_radicals(sum_by_cluster(weights * distances, labels, len(centers)))


def argsort_centers(centers: np.ndarray) -> np.ndarray:
    """Return the indices that sort `centers` lexicographically by feature."""
    if centers.dtype == object:
        return np.array(sorted(range(len(centers)), key=lambda k: tuple(centers[k])))
    offsets = centers - centers.min(axis=0)
    # Rounding lets the next feature decide between coordinates that differ by rounding error.
    keys = np.round(offsets / (offsets.max() or 1), 12)
    return np.lexsort([*offsets.T[::-1], *keys.T[::-1]])


def centroids(Z: Any, labels: Any, weights: Any = None) -> Any:
    """Compute the mean of each cluster.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `labels` if that is a
        weighted Fit, and otherwise to 1.

    Returns
    -------
    ndarray or DataFrame of shape (k, p)
        One row per cluster. If the features have names, it is a DataFrame indexed from 1.

    Raises
    ------
    ValueError
        If a cluster has no rows, or its weights are all 0.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.centroids(Z, [0, 0, 1, 1]).tolist()
    [[0, 1], [6, 2]]
    >>> rc.centroids(Z, [0, 0, 1, 1], weights=[3, 1, 1, 1]).tolist()
    [[0, 1/2], [6, 2]]
    """
    weights = resolve_weights(labels, weights)
    rows = validate_rows(Z, weights, keep_float32=True)
    labels = validate_labels(labels, rows)
    centers = compute_means(rows.values, labels, validate_weights(weights, rows), labels.max() + 1)
    return rows.attach_names(centers)


def wcss_by_cluster(Z: Any, labels: Any, centers: Any = None, weights: Any = None) -> np.ndarray:
    """Compute each cluster's sum of squared distances to its center.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    centers : array-like or DataFrame of shape (k, p), optional
        The centers to measure from. Defaults to the cluster means.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `labels` if that is a
        weighted Fit, and otherwise to 1.

    Returns
    -------
    ndarray of shape (k,)
        The weighted sum of squares of each cluster.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.wcss_by_cluster(Z, [0, 0, 1, 1]).tolist()
    [2, 8]
    """
    weights = resolve_weights(labels, weights)
    rows = validate_rows(Z, centers, weights)
    weights = validate_weights(weights, rows)
    if centers is None:
        labels = validate_labels(labels, rows)
        centers = compute_means(rows.values, labels, weights, labels.max() + 1)
    else:
        centers = validate_centers(centers, rows)
        labels = validate_labels(labels, rows, len(centers))
    return compute_cluster_wcss(rows.values, labels, weights, centers)


def wcss(Z: Any, labels: Any, centers: Any = None, weights: Any = None) -> Number:
    """Compute the within-cluster sum of squares (WCSS), the objective of k-means.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    centers : array-like or DataFrame of shape (k, p), optional
        The centers to measure from. Defaults to the cluster means.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `labels` if that is a
        weighted Fit, and otherwise to 1.

    Returns
    -------
    sympy number or float
        The weighted sum of squared distances from each row to the center of its cluster.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.wcss(Z, [0, 0, 1, 1])
    10
    >>> rc.wcss(Z, [0, 0, 1, 1], centers=[[0, 0], [6, 0]])
    20
    """
    return sum_values(wcss_by_cluster(Z, labels, centers, weights))


def pairwise_variation(Z: Any, labels: Any, weights: Any = None) -> np.ndarray:
    """Compute each cluster's sum of pairwise squared distances, divided by its size.

    The sum is over all ordered pairs of the cluster's rows. The result equals twice
    `wcss_by_cluster`, so no pairs are formed.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `labels` if that is a
        weighted Fit, and otherwise to 1.

    Returns
    -------
    ndarray of shape (k,)
        The within-cluster variation of each cluster.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.pairwise_variation(Z, [0, 0, 1, 1]).tolist()
    [4, 16]
    """
    return 2 * wcss_by_cluster(Z, labels, weights=weights)


def sums_of_squares(Z: Any, labels: Any, weights: Any = None) -> SumsOfSquares:
    """Split the total sum of squares into its within-cluster and between-cluster parts.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `labels` if that is a
        weighted Fit, and otherwise to 1.

    Returns
    -------
    SumsOfSquares
        With `total`, `within`, `between`, `explained` and `within_by_cluster`.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> sums = rc.sums_of_squares(Z, [0, 0, 1, 1])
    >>> sums.total, sums.within, sums.between
    (47, 10, 37)
    """
    weights = resolve_weights(labels, weights)
    rows = validate_rows(Z, weights)
    labels, weights = validate_labels(labels, rows), validate_weights(weights, rows)
    centers = compute_means(rows.values, labels, weights, labels.max() + 1)
    by_cluster = compute_cluster_wcss(rows.values, labels, weights, centers)
    # The between part is the sum of squares of the centers, weighted by their clusters' weights.
    total_weights = sum_by_cluster(weights, labels, len(centers))
    single_cluster = np.zeros(len(centers), dtype=np.intp)
    overall_mean = compute_means(centers, single_cluster, total_weights, 1)
    between = sum_values(compute_cluster_wcss(centers, single_cluster, total_weights, overall_mean))
    total_squares = sum_values(by_cluster) + between
    explained = between / total_squares if total_squares != 0 else between
    return SumsOfSquares(total_squares, sum_values(by_cluster), between, explained, by_cluster)
