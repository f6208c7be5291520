"""Agglomerative hierarchical clustering, and correlation distances for it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskclust.arithmetic import (
    TOTAL_RELATIVE_TOLERANCE,
    Number,
    compute_sqrt,
    convert_like,
    expand_radicals,
    is_close,
    is_pandas,
)
from riskclust.distance import compute_sq_distances
from riskclust.inputs import align_to_index, validate_integer, validate_numbers, validate_rows

MAX_EXACT_ROWS = 60  # floats go to scipy above this
MAX_ROWS = 20_000  # scipy holds the distances between this many rows twice, in 3.2 GB

Cluster = tuple[int, ...]


def _compute_centroid_distances(
    a: np.ndarray, b: np.ndarray, fraction: Number, height: Number
) -> np.ndarray:
    """Return the distances to a merged cluster's mean, by Stewart's theorem."""
    squares = fraction * a**2 + (1 - fraction) * b**2 - fraction * (1 - fraction) * height**2
    return compute_sqrt(abs(expand_radicals(squares)))


# When two clusters merge at a height, the distance from every other cluster to the new one follows
# from its distances a and b to those two, and from the first one's fraction of their rows.
LINKAGES: dict[str, Callable[[np.ndarray, np.ndarray, Number, Number], np.ndarray]] = {
    "single": lambda a, b, *_: np.where(a.astype(float) <= b.astype(float), a, b),
    "complete": lambda a, b, *_: np.where(a.astype(float) >= b.astype(float), a, b),
    "average": lambda a, b, fraction, _: expand_radicals(fraction * a + (1 - fraction) * b),
    "centroid": _compute_centroid_distances,
}


@dataclass(frozen=True, eq=False)
class Tree:
    """The n − 1 merges of a hierarchical clustering in order, as returned by `linkage`.

    Attributes
    ----------
    heights : ndarray of shape (n − 1,)
        The distance between the two clusters of each merge.
    matrix : ndarray of shape (n − 1, 4)
        The float linkage matrix that `scipy.cluster.hierarchy` takes.
    tied : ndarray of bool, of shape (n − 1,), or None
        Whether another pair was equally close. None above 60 rows, where scipy builds the tree.
    method : str
        The linkage method.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.linkage([0, 1, 5]).merges
    [((0,), (1,)), ((0, 1), (2,))]
    """

    heights: np.ndarray
    matrix: np.ndarray
    tied: np.ndarray | None
    method: str

    @property
    def merges(self) -> list[tuple[Cluster, Cluster]]:
        """The row indices of the two clusters in each merge."""
        clusters: list[Cluster] = [(row,) for row in range(len(self.heights) + 1)]
        merges = []
        for left, right in self.matrix[:, :2].astype(int):
            a, b = sorted([clusters[left], clusters[right]])
            merges.append((a, b))
            clusters.append(tuple(sorted(a + b)))
        return merges

    def cut(self, k: int | None = None, height: Any = None) -> np.ndarray:
        """Cut the tree into `k` clusters, or at a height.

        Parameters
        ----------
        k : int, optional
            The number of clusters, from 1 to n.
        height : number, optional
            Stop before the first merge above this height. A merge exactly at it is made.

        Returns
        -------
        ndarray of shape (n,)
            The labels. Clusters are numbered from 0 in the order of their first rows.

        Raises
        ------
        ValueError
            Unless exactly one of `k` and `height` is given.

        Examples
        --------
        >>> import riskclust as rc
        >>> tree = rc.linkage([0, 1, 5, 7])
        >>> tree.cut(2).tolist(), tree.cut(height=1).tolist()
        ([0, 0, 1, 1], [0, 0, 1, 2])
        """
        n = len(self.heights) + 1
        if (k is None) == (height is None):
            raise ValueError(
                f"cut() requires exactly one of k and height; got k={k!r}, height={height!r}."
            )
        if k is None:
            height = convert_like(validate_numbers(height, "the height"), like=self.heights).item()
            is_above = (self.heights > height) & ~is_close(self.heights, height)
            k = n - int(np.append(is_above, True).argmax())
        if validate_integer(k, "k") > n:
            raise ValueError(f"k must be at most the number of rows, {n}; got {k}.")
        ancestors = np.arange(2 * n - 1)  # each node's parent, and then its highest ancestor
        ancestors[self.matrix[: n - k, :2].astype(int)] = np.arange(n, 2 * n - k)[:, None]
        for _ in range(n.bit_length()):  # pointer jumping: each pass doubles the distance
            ancestors = ancestors[ancestors]
        _, first_rows, labels = np.unique(ancestors[:n], return_index=True, return_inverse=True)
        return first_rows.argsort().argsort()[labels]


def linkage(Z: Any = None, method: str = "complete", distances: Any = None) -> Tree:
    """Cluster rows hierarchically, by repeatedly merging the two closest clusters.

    Of equally close pairs, the one with the lowest row indices merges first. Above 60 float rows,
    scipy builds the tree and breaks ties by its own rule.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p), optional
        From 2 to 60 exact rows, or to 20,000 float rows, compared by Euclidean distance.
    method : {"single", "complete", "average", "centroid"}, default="complete"
        The distance between two clusters: the minimum, maximum or mean over pairs of their rows, or
        the distance between their means.
    distances : array-like or DataFrame of shape (n, n), optional
        Precomputed distances, instead of `Z`: symmetric, non-negative and 0 on the diagonal.

    Returns
    -------
    Tree
        The merges and their heights.

    Raises
    ------
    ValueError
        Unless exactly one of `Z` and `distances` is given, with a supported number of rows.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.linkage(Z, "complete").heights.tolist()
    [2, 4, 2*sqrt(13)]
    """
    if method not in LINKAGES:
        raise ValueError(f"method must be one of {', '.join(LINKAGES)}; got {method!r}.")
    if (Z is None) == (distances is None):
        received = "neither" if Z is None else "both"
        raise ValueError(f"linkage() requires exactly one of Z and distances; got {received}.")
    values = validate_rows(Z).values if distances is None else _validate_distances(distances)
    _check_row_count(values, "Z" if distances is None else "distances")
    if len(values) <= MAX_EXACT_ROWS:
        if distances is None:
            values = compute_sqrt(compute_sq_distances(values, values))
        return _build_tree(values, method)

    from scipy.cluster import hierarchy
    from scipy.spatial.distance import pdist, squareform

    condensed = pdist(values) if distances is None else squareform(values, checks=False)
    matrix = hierarchy.linkage(condensed, method)
    return Tree(matrix[:, 2].copy(), matrix, None, method)


def correlation_distances(X: Any) -> np.ndarray:
    """Compute 1 − r for each pair of rows, where r is their correlation across the features.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n, p)
        From 2 to 60 exact rows, or to 20,000 float rows. Pass `X.T` to compare features.

    Returns
    -------
    ndarray of shape (n, n)
        Distances from 0 to 2, for `linkage(distances=...)`.

    Raises
    ------
    ValueError
        If `X` has only one feature, or a row is constant.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.correlation_distances(rc.exact([[1, 2, 3], [10, 20, 30], [3, 2, 1]])).tolist()
    [[0, 0, 2], [0, 0, 2], [2, 2, 0]]
    """
    values = validate_rows(X).values
    _check_row_count(values, "X")
    if values.shape[1] < 2:
        raise ValueError(
            f"X must have at least 2 features to correlate rows; got {values.shape[1]}."
        )
    is_constant = (values == values[:, :1]).all(axis=1)
    if is_constant.any():
        raise ValueError(
            f"row {is_constant.argmax() + 1} (counting from 1) has the same value for every "
            "feature, so it has no correlation with another row"
        )
    centered = values - values.mean(axis=1, keepdims=True)
    if values.dtype == object:
        products = expand_radicals(centered @ centered.T)
        return expand_radicals(
            1 - products / compute_sqrt(np.outer(products.diagonal(), products.diagonal()))
        )

    from scipy.spatial.distance import pdist, squareform

    return squareform(pdist(centered, "cosine"))


def _check_row_count(values: np.ndarray, parameter: str) -> None:
    number_type = "exact" if values.dtype == object else "float"
    max_rows = MAX_EXACT_ROWS if values.dtype == object else MAX_ROWS
    if not 2 <= len(values) <= max_rows:
        raise ValueError(
            f"{parameter} must have from 2 to {max_rows:,} {number_type} rows; got {len(values):,}."
        )


def _validate_distances(distances: Any) -> np.ndarray:
    if is_pandas(distances, "DataFrame") and set(distances) == set(distances.index):
        distances = align_to_index(distances.T, distances.index, "the columns").T
    d = validate_rows(distances, description="the distances").values
    if d.shape[0] != d.shape[1]:
        raise ValueError(f"distances must be a square matrix; got shape {d.shape}.")
    float_distances = d.astype(float, copy=False)
    if float_distances.min() < 0:
        raise ValueError(f"distances must be non-negative; got {float_distances.min():g}.")
    if float_distances.diagonal().any():
        largest = float_distances.diagonal().max()
        raise ValueError(f"distances must be 0 on the diagonal; got {largest:g}.")
    if not np.allclose(float_distances, float_distances.T, atol=0):
        i, j = np.argwhere(~np.isclose(float_distances, float_distances.T, atol=0))[0]
        raise ValueError(
            f"distances must be symmetric; got {d[i, j]} at [{i}, {j}] and {d[j, i]} at [{j}, {i}]."
        )
    return d


def _build_tree(d: np.ndarray, method: str) -> Tree:
    """Build the tree from the square distance matrix `d`.

    Each cluster's distances are stored in the row and column of its lowest-numbered member.
    """
    n = len(d)
    upper = np.triu(np.ones((n, n), dtype=bool), 1)
    d = np.where(upper, d, d.T)
    # Comparing sums of roots is slow, so floats select the candidate pairs first.
    float_distances = np.where(np.eye(n), np.inf, d.astype(float))
    nodes = {row: row for row in range(n)}  # scipy's number for each cluster
    sizes = convert_like(np.ones(n, dtype=int), like=d)
    heights, matrix, tied = [], [], []
    for node in range(n, 2 * n - 1):
        threshold = float_distances.min() * (1 + 2 * TOTAL_RELATIVE_TOLERANCE)
        pairs = np.flatnonzero(upper & (float_distances <= threshold))
        candidate_distances = d.take(pairs)
        ties = pairs[is_close(candidate_distances, min(set(candidate_distances)))]
        i, j = divmod(int(ties[0]), n)
        fraction = sizes[i] / (sizes[i] + sizes[j])
        sizes[i] += sizes[j]
        heights.append(d[i, j])
        matrix.append([*sorted([nodes.pop(i), nodes.pop(j)]), float_distances[i, j], sizes[i]])
        tied.append(len(ties) > 1)
        others = np.fromiter(nodes, dtype=np.intp)
        merged_distances = LINKAGES[method](d[i, others], d[j, others], fraction, d[i, j])
        d[i, others] = d[others, i] = merged_distances
        float_distances[i, others] = float_distances[others, i] = merged_distances.astype(float)
        float_distances[j] = float_distances[:, j] = np.inf
        nodes[i] = node
    return Tree(np.array(heights), np.array(matrix, dtype=float), np.array(tied), method)
