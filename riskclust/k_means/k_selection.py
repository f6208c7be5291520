"""The elbow curve and the silhouette, for choosing the number of clusters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from riskclust.arithmetic import Number, compute_sqrt, convert_like
from riskclust.centers import sum_by_cluster, sum_cluster_weights, wcss
from riskclust.distance import compute_sq_distances, split_into_blocks
from riskclust.inputs import (
    count_distinct_rows,
    make_generator,
    validate_integer,
    validate_k,
    validate_labels,
    validate_rows,
    validate_weights,
)
from riskclust.k_means.fitting import Fit, kmeans
from riskclust.progress import track_progress

DEFAULT_MAX_K = 8  # for `elbow`


@dataclass(frozen=True, eq=False, repr=False)
class Elbow:
    """The best k-means fit found for each k, as returned by `elbow`.

    Attributes
    ----------
    ks : ndarray of int
        The numbers of clusters, in increasing order.
    wcss : ndarray
        The within-cluster sum of squares for each value in `ks`.
    explained : ndarray
        The between-cluster sum of squares divided by the total, for each value in `ks`.
    fits : dict of int to Fit
        The fit for each k.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.elbow(Z, 3).fits[2]
    Fit(k=2, sizes=[2, 2], wcss=10)
    """

    ks: np.ndarray
    wcss: np.ndarray
    explained: np.ndarray
    fits: dict[int, Fit]

    def table(self) -> Any:
        """Tabulate the WCSS and the explained proportion.

        Returns
        -------
        DataFrame
            One row per k.

        Examples
        --------
        >>> import riskclust as rc
        >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
        >>> rc.elbow(Z, 3).table()["WCSS"].to_dict()
        {1: 47, 2: 10, 3: 2}
        """
        import pandas as pd

        columns = {"WCSS": self.wcss, "between / total": self.explained}
        return pd.DataFrame(columns, index=pd.Index(self.ks, name="K"))

    def __repr__(self) -> str:
        return self.table().to_string()

    def _repr_html_(self) -> str:
        return self.table().to_html()


def elbow(
    Z: Any, ks: Any = None, weights: Any = None, restarts: int = 25, seed: int | None = 0
) -> Elbow:
    """Fit k-means for several values of k, to show where the WCSS stops falling quickly.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    ks : int or iterable of int, optional
        The numbers of clusters. An integer m means 1 to m. The default is 1 to 8, or to the number
        of distinct rows if that is smaller.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row, such as exposure. By default, each is 1.
    restarts : int, default=25
        The number of k-means++ initializations for each k.
    seed : int or None, default=0
        The random seed. None gives different draws on each call.

    Returns
    -------
    Elbow
        With `ks`, `wcss`, `explained` and `fits`.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.elbow(Z).wcss.tolist()
    [47, 10, 2, 0]
    """
    rows = validate_rows(Z, weights)
    input_weights, weights = weights, validate_weights(weights, rows)
    if ks is None:
        ks = count_distinct_rows(rows.values, weights, limit=DEFAULT_MAX_K)
    if not np.iterable(ks):
        ks = range(1, validate_k(ks, rows.values, weights) + 1)
    ks = sorted({validate_k(k, rows.values, weights) for k in ks})
    if not ks:
        raise ValueError("ks must contain at least one value of k; got an empty iterable.")
    fits = {
        k: kmeans(Z, k, weights=input_weights, restarts=restarts, seed=seed)
        for k in track_progress(ks, "Values of K")
    }
    within = np.array([fit.wcss for fit in fits.values()])
    total_squares = wcss(rows.values, np.zeros(len(weights), dtype=int), weights=weights)
    explained = (total_squares - within) / total_squares if total_squares != 0 else within
    return Elbow(
        np.array(ks), within, np.where(np.array(ks) == 1, 0 * total_squares, explained), fits
    )


@dataclass(frozen=True, eq=False)
class Silhouette:
    """The silhouette values of a clustering, as returned by `silhouette`.

    Attributes
    ----------
    mean : number
        The mean silhouette value, from −1 to 1. Higher means better separated clusters.
    values : ndarray
        (b − a) / max(a, b) for each scored row, or 0 for a row that is alone in its cluster.
    own : ndarray
        a: each scored row's mean distance to the other rows of its cluster.
    neighbor : ndarray
        b: each scored row's minimum mean distance to the rows of another cluster.
    by_cluster : ndarray of shape (k,)
        The mean of `values` in each cluster.
    rows : ndarray of int
        The indices of the scored rows.
    labels : ndarray of int
        The labels of the scored rows.
    sampled : bool
        Whether only a sample of the rows was scored.

    Examples
    --------
    >>> import riskclust as rc
    >>> result = rc.silhouette(rc.exact([0, 2, 5, 7]), [0, 0, 1, 1])
    >>> result.own.tolist(), result.neighbor.tolist()
    ([2, 2, 2, 2], [6, 4, 4, 6])
    """

    mean: Number
    values: np.ndarray
    own: np.ndarray
    neighbor: np.ndarray
    by_cluster: np.ndarray
    rows: np.ndarray
    labels: np.ndarray
    sampled: bool

    def __repr__(self) -> str:
        scope = "a random sample of" if self.sampled else "all"
        return f"Silhouette(mean={float(self.mean):.4f}, from {scope} {len(self.rows):,} rows)"


def silhouette(Z: Any, labels: Any, sample: int | None = 5000, seed: int | None = 0) -> Silhouette:
    """Measure how much nearer each row is to its own cluster than to the next nearest.

    Distances are Euclidean, and weights are ignored.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows, exact or float. A flat list or a Series is one feature.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    sample : int or None, default=5000
        The work grows with n², so above this many rows a stratified sample of about this size is
        scored, with at least 10 rows of each cluster that has them. None scores every row.
    seed : int or None, default=0
        The random seed. None gives different draws on each call.

    Returns
    -------
    Silhouette
        The value of each scored row, and the means by cluster and overall.

    Raises
    ------
    ValueError
        If there are fewer than 2 clusters, or one is empty.

    Examples
    --------
    >>> import riskclust as rc
    >>> result = rc.silhouette(rc.exact([0, 2, 5, 7]), [0, 0, 1, 1])
    >>> result.values.tolist(), result.mean
    ([2/3, 1/2, 1/2, 2/3], 7/12)
    """
    data = validate_rows(Z)
    labels = validate_labels(labels, data)
    all_sizes = sum_cluster_weights(np.ones(len(labels)), labels, labels.max() + 1)
    k = len(all_sizes)
    if k < 2:
        raise ValueError(f"labels must contain at least 2 clusters for a silhouette; got {k}.")
    rows = np.arange(len(labels))
    if sample is not None and len(labels) > validate_integer(sample, "sample"):
        rows = _draw_stratified_sample(labels, sample / len(labels), make_generator(seed))
    Z, labels = data.values[rows], labels[rows]
    sizes = np.bincount(labels)
    grouped, starts = Z[labels.argsort()], sizes.cumsum() - sizes
    own, neighbor = np.empty((2, len(Z)), dtype=Z.dtype)
    for block in track_progress(split_into_blocks(len(Z), len(Z)), "Silhouette"):
        sums = np.add.reduceat(compute_sqrt(compute_sq_distances(grouped, Z[block])), starts)
        own_cells = labels[block], np.arange(sums.shape[1])
        own[block] = sums[own_cells] / np.maximum(sizes[labels[block]] - 1, 1)
        averages = sums / sizes[:, None]
        float_averages = averages.astype(float)
        float_averages[own_cells] = np.inf
        neighbor[block] = averages[float_averages.argmin(axis=0), own_cells[1]]
    larger = np.where(own.astype(float) > neighbor.astype(float), own, neighbor)
    is_scored = (sizes[labels] > 1) & (larger != 0)
    values = np.full(len(Z), convert_like(0, like=Z))
    values[is_scored] = (neighbor - own)[is_scored] / larger[is_scored]
    by_cluster = sum_by_cluster(values, labels, k) / sizes
    mean = (by_cluster * all_sizes.astype(int)).sum() / len(data.values)
    return Silhouette(
        mean, values, own, neighbor, by_cluster, rows, labels, len(rows) < len(data.values)
    )


def _draw_stratified_sample(
    labels: np.ndarray, fraction: float, rng: np.random.Generator
) -> np.ndarray:
    """Return the indices of `fraction` of each cluster's rows, and at least 10 where possible."""
    clusters = np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1])
    samples = [
        rng.choice(rows, min(len(rows), max(round(fraction * len(rows)), 10)), replace=False)
        for rows in clusters
    ]
    return np.sort(np.concatenate(samples))
