"""Exhaustive search for the optimal partition of a few rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from operator import length_hint
from typing import Any

import numpy as np
from sympy.functions.combinatorial.numbers import stirling

from riskclust.arithmetic import Number, expand_radicals, is_close, sum_values
from riskclust.centers import argsort_centers, compute_cluster_wcss, compute_means
from riskclust.distance import assign_labels, compute_sq_distances
from riskclust.inputs import validate_integer, validate_k, validate_rows, validate_weights

MAX_ROWS = 15


@dataclass(frozen=True, eq=False)
class Optimum:
    """A partition with the minimum WCSS, as returned by `optimum`.

    Attributes
    ----------
    wcss : number
        The minimum within-cluster sum of squares.
    labels : ndarray of shape (n,)
        One partition that attains it.
    centers : ndarray or DataFrame of shape (k, p)
        The means of that partition.
    count : int
        The number of partitions that attain it.
    searched : int
        The number of partitions of the rows with positive weight into k clusters.
    weights : ndarray of shape (n,) or None
        The row weights, if any were given.

    Examples
    --------
    >>> import riskclust as rc
    >>> best = rc.optimum([0, 1, 2], 2)
    >>> best.count, best.searched
    (2, 3)
    """

    wcss: Number
    labels: np.ndarray
    centers: Any
    count: int
    searched: int
    weights: np.ndarray | None


def partitions(n: int, k: int) -> Iterator[np.ndarray]:
    """Generate every partition of `n` rows into `k` non-empty clusters, once each.

    Parameters
    ----------
    n : int
        The number of rows.
    k : int
        The number of clusters.

    Yields
    ------
    ndarray of shape (n,)
        Labels, with the clusters numbered in the order of their first rows.

    Examples
    --------
    >>> import riskclust as rc
    >>> [labels.tolist() for labels in rc.partitions(3, 2)]
    [[0, 0, 1], [0, 1, 0], [0, 1, 1]]
    """
    n, k = validate_integer(n, "n"), validate_integer(k, "k")

    def extend_labels(labels: list[int], used_count: int) -> Iterator[np.ndarray]:
        if k - used_count > n - len(labels):
            return
        if len(labels) == n:
            yield np.array(labels)
            return
        for label in range(min(used_count + 1, k)):
            yield from extend_labels([*labels, label], max(used_count, label + 1))

    return extend_labels([], 0)


def optimum(Z: Any, k: int, weights: Any = None) -> Optimum:
    """Find the partition with the minimum WCSS by exhaustive search.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        At most 15 rows, exact or float. A flat list or a Series is one feature.
    k : int
        The number of clusters, at most the number of distinct rows with positive weight.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row, such as exposure. By default, each is 1.

    Returns
    -------
    Optimum
        The minimum WCSS, one partition that attains it, and the number that do.

    Raises
    ------
    ValueError
        If `Z` has more than 15 rows.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> best = rc.optimum(Z, 2)
    >>> best.wcss, best.labels.tolist()
    (10, [0, 0, 1, 1])
    """
    if (n := length_hint(Z)) > MAX_ROWS:
        raise ValueError(
            f"Z must have at most {MAX_ROWS} rows for an exhaustive search; got {n:,}. "
            "Use kmeans() with restarts."
        )
    rows = validate_rows(Z, weights)
    has_weights = weights is not None
    Z, weights = rows.values, validate_weights(weights, rows)
    k = validate_k(k, Z, weights)
    weighted_rows = np.flatnonzero(weights != 0)
    count, clusters = _search_partitions(Z[weighted_rows], weights[weighted_rows], k)
    search_labels = _unpack_masks(np.array(clusters), len(weighted_rows)).argmax(axis=0)
    centers = compute_means(Z[weighted_rows], search_labels, weights[weighted_rows], k)
    order = argsort_centers(centers)
    centers = centers[order]
    labels = assign_labels(Z, centers)  # for any rows of zero weight
    labels[weighted_rows] = order.argsort()[search_labels]
    wcss = sum_values(compute_cluster_wcss(Z, labels, weights, centers))
    searched = int(stirling(len(weighted_rows), k))
    return Optimum(
        wcss, labels, rows.attach_names(centers), count, searched, weights if has_weights else None
    )


def _search_partitions(Z: np.ndarray, weights: np.ndarray, k: int) -> tuple[int, tuple[int, ...]]:
    """Return the number of optimal partitions, and the clusters of one as bit masks of rows.

    This is dynamic programming over subsets: the best partition of a set is a cluster that contains
    its first row, plus the best partition of the remainder. Floats prune the clearly worse choices,
    and the rows' own arithmetic decides among the others.
    """
    n = len(Z)
    # A cluster's sum of squares is the sum of these terms over its pairs, divided by its weight.
    pairs = expand_radicals(compute_sq_distances(Z, Z) * np.outer(weights, weights) / 2)
    members = _unpack_masks(np.arange(1, 2**n), n).astype(float)
    float_cost = np.zeros(2**n)
    float_cost[1:] = np.einsum("si,ij,sj->s", members, pairs.astype(float), members)
    float_cost[1:] /= members @ weights.astype(float)
    # float_best[rows, j] is the minimum WCSS of those rows in j clusters. Row 0 is in the first
    # cluster, so only the full set and the sets without row 0 are needed.
    float_best = np.full((2**n, k + 1), np.inf)
    float_best[0, 0] = 0
    for rows in [*range(2, 2**n, 2), 2**n - 1]:
        first = _list_first_clusters(rows)
        float_best[rows, 1:] = (float_cost[first, None] + float_best[rows ^ first, :-1]).min(axis=0)

    @cache
    def compute_cost(cluster: int) -> Number:
        inside = _unpack_masks(np.array([cluster]), n)[0]
        return expand_radicals(pairs[inside][:, inside].sum() / weights[inside].sum())

    @cache
    def find_best_split(rows: int, k: int) -> tuple[Number, int, tuple[int, ...]]:
        if k == 1:
            return compute_cost(rows), 1, (rows,)
        first = _list_first_clusters(rows)
        float_totals = float_cost[first] + float_best[rows ^ first, k - 1]
        is_candidate = float_totals <= float_best[rows, k] * (1 + 1e-9)
        choices = [
            (cluster, *find_best_split(rows ^ cluster, k - 1))
            for cluster in first[is_candidate].tolist()
        ]
        totals = np.array([compute_cost(cluster) + rest for cluster, rest, _, _ in choices])
        min_total = min(set(totals))
        ties = [choices[i] for i in np.flatnonzero(is_close(totals, min_total))]
        return min_total, sum(count for _, _, count, _ in ties), (ties[0][0], *ties[0][3])

    return find_best_split(2**n - 1, k)[1:]


def _unpack_masks(masks: np.ndarray, n: int) -> np.ndarray:
    """Return a Boolean matrix with one row per bit mask and `n` columns."""
    return (masks[:, None] >> np.arange(n)) & 1 == 1


def _list_first_clusters(rows: int) -> np.ndarray:
    """Return every subset of the bit mask `rows` that contains its lowest row."""
    first, *others = (1 << i for i in range(rows.bit_length()) if rows >> i & 1)
    subsets = np.array([first])
    for row in others:
        subsets = np.concatenate([subsets, subsets | row])
    return subsets
