"""Bootstrap stability of a clustering, and the adjusted Rand index."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskclust.inputs import (
    align_to_index,
    count_distinct_rows,
    get_indexed_attribute,
    make_cluster_table,
    make_generator,
    resolve_weights,
    validate_integer,
    validate_labels,
    validate_rows,
    validate_weights,
)
from riskclust.k_means.fitting import Fit, kmeans
from riskclust.progress import track_progress

RESTARTS = 10  # in each resample or split


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """The agreement of bootstrap clusterings with the original, as returned by `stability`.

    Attributes
    ----------
    agreement : ndarray of shape (resamples,)
        The adjusted Rand index of each resample.
    overlap : ndarray of shape (resamples, k)
        Each original cluster's Jaccard overlap with its closest match in each resample.
    sizes : ndarray of shape (k,)
        The number of rows in each original cluster.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.stability([0, 1, 10, 11] * 10, 2, resamples=3).agreement.tolist()
    [1.0, 1.0, 1.0]
    """

    agreement: np.ndarray
    overlap: np.ndarray
    sizes: np.ndarray

    @property
    def mean(self) -> float:
        """The average adjusted Rand index."""
        return float(self.agreement.mean())

    def table(self) -> Any:
        """Summarize the overlap of each cluster over the resamples.

        Returns
        -------
        DataFrame
            One row per cluster, indexed from 1, with its size and its mean and minimum overlap.

        Examples
        --------
        >>> import riskclust as rc
        >>> rc.stability([0, 1, 10, 11] * 10, 2, resamples=3).table()["least overlap"].to_dict()
        {1: 1.0, 2: 1.0}
        """
        return make_cluster_table(
            {
                "rows": self.sizes,
                "mean overlap": self.overlap.mean(axis=0),
                "least overlap": self.overlap.min(axis=0),
            }
        )

    def __repr__(self) -> str:
        return f"{self._format_headline()}\n{self._format_table().to_string()}"

    def _repr_html_(self) -> str:
        return f"<p>{self._format_headline()}</p>{self._format_table().to_html()}"

    def _format_table(self) -> Any:
        table = self.table().map("{:.2f}".format).assign(rows=list(map("{:,}".format, self.sizes)))
        return table.rename(index="Cluster {}".format, columns=str.capitalize).rename_axis(None)

    def _format_headline(self) -> str:
        return (
            f"Adjusted Rand index over {len(self.agreement)} resamples: mean {self.mean:.2f}, "
            f"from {self.agreement.min():.2f} to {self.agreement.max():.2f}."
        )


def stability(
    Z: Any, k: int | Fit, weights: Any = None, resamples: int = 20, seed: int | None = 0
) -> Stability:
    """Measure how much the clusters change when the rows are resampled.

    Each resample draws n rows with replacement, clusters them, and labels all n original rows from
    the new centers.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The standardized rows.
    k : int or Fit
        The number of clusters, or the fit of `Z` to compare with.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `k` if that is a weighted
        Fit, and otherwise to 1.
    resamples : int, default=20
        The number of bootstrap samples.
    seed : int or None, default=0
        The random seed. None gives different draws on each call.

    Returns
    -------
    Stability
        The adjusted Rand index of each resample, and the overlap of each cluster.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.stability([0, 1, 10, 11] * 10, 2, resamples=3).mean
    1.0
    """
    rows, weights = validate_rows(Z), resolve_weights(k, weights)
    values, weights = rows.values.astype(float), validate_weights(weights, rows).astype(float)
    resamples, rng = validate_integer(resamples, "resamples"), make_generator(seed)
    fit = k if isinstance(k, Fit) else kmeans(values, k, weights=weights, seed=seed)
    labels, n = validate_labels(fit, rows), len(values)
    agreement, overlap = [], []
    for _ in track_progress(range(resamples), "Resamples"):
        sample_weights = weights * np.bincount(rng.integers(n, size=n), minlength=n)
        sample, sample_weights = values[sample_weights > 0], sample_weights[sample_weights > 0]
        sample_labels = np.zeros(n, dtype=int)
        # A small sample may have fewer than K distinct rows.
        if distinct_count := count_distinct_rows(sample, sample_weights, fit.k):
            sample_fit = fit_resample(sample, distinct_count, sample_weights, rng)
            sample_labels = sample_fit.predict(values)
        contingency = _build_contingency_table(labels, sample_labels)
        agreement.append(_compute_adjusted_rand(contingency))
        union_sizes = contingency.sum(axis=1, keepdims=True) + contingency.sum(axis=0) - contingency
        overlap.append((contingency / union_sizes).max(axis=1))
    return Stability(np.array(agreement), np.array(overlap), fit.sizes)


def fit_resample(Z: np.ndarray, k: int, weights: np.ndarray, rng: np.random.Generator) -> Fit:
    """Fit k-means with RESTARTS restarts and a seed drawn from `rng`."""
    return kmeans(Z, k, weights=weights, restarts=RESTARTS, seed=int(rng.integers(2**32)))


def adjusted_rand(first: Any, second: Any) -> float:
    """Compute the adjusted Rand index of two partitions of the same rows.

    Parameters
    ----------
    first, second : array-like of shape (n,) or Fit
        One label per row. Labels may be numbers or names. If both have an index, they are aligned
        by it.

    Returns
    -------
    float
        1 if the partitions are equal, and near 0 if they agree only by chance.

    Raises
    ------
    ValueError
        If the lengths differ.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.adjusted_rand([0, 0, 1, 1], ["b", "b", "a", "a"])
    1.0
    """
    first, second = (
        get_indexed_attribute(x, "labels") if isinstance(x, Fit) else x for x in (first, second)
    )
    if isinstance(first, pd.Series):
        second = align_to_index(second, first.index, "the second labels")
    first_labels, second_labels = np.asarray(first), np.asarray(second)
    if first_labels.shape != second_labels.shape or first_labels.ndim != 1 or not first_labels.size:
        raise ValueError(
            "first and second must be non-empty 1-D arrays of equal length; "
            f"got shapes {first_labels.shape} and {second_labels.shape}."
        )
    first_codes = np.unique(first_labels, return_inverse=True)[1]
    second_codes = np.unique(second_labels, return_inverse=True)[1]
    return _compute_adjusted_rand(_build_contingency_table(first_codes, second_codes))


def _build_contingency_table(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Count the rows that have each pair of labels."""
    height, width = int(first.max()) + 1, int(second.max()) + 1
    if height * width > 10**7:
        raise ValueError(
            "first and second must have at most 10,000,000 pairs of distinct labels; "
            f"got {height:,} × {width:,}."
        )
    return np.bincount(first * width + second, minlength=height * width).reshape(height, width)


def _count_pairs(sizes: np.ndarray) -> float:
    """Count the pairs of rows that share a group, given the groups' `sizes`."""
    return float(np.sum(sizes * (sizes - 1.0) / 2))


def _compute_adjusted_rand(contingency: np.ndarray) -> float:
    joint_pairs, all_pairs = _count_pairs(contingency), _count_pairs(contingency.sum())
    first_pairs = _count_pairs(contingency.sum(axis=1))
    second_pairs = _count_pairs(contingency.sum(axis=0))
    if first_pairs == second_pairs == joint_pairs:
        return 1.0
    expected_pairs = first_pairs * second_pairs / all_pairs
    return (joint_pairs - expected_pairs) / ((first_pairs + second_pairs) / 2 - expected_pairs)
