"""Squared distances, nearest-center assignment, and the tie-breaking rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from riskclust.arithmetic import EPSILON, convert_like, expand_radicals, is_pandas
from riskclust.inputs import validate_centers, validate_points, validate_rows

# The rounding error allowed in a float difference z − c. STORED_ERROR is relative to the magnitude
# of the coordinates, and COMPUTED_ERROR, for the arithmetic that produced them, to the difference.
STORED_ERROR = 2 * EPSILON
COMPUTED_ERROR = 256 * EPSILON


@dataclass(frozen=True, eq=False)
class Nearest:
    """The assignment of rows to fixed centers, as returned by `nearest`.

    Attributes
    ----------
    labels : ndarray of shape (n,)
        The index of each row's nearest center. A tie goes to the lowest index.
    sq_distances : ndarray of shape (n, k)
        The squared distance from each row to each center.
    tied : ndarray of bool, of shape (n,)
        Whether the row has more than one nearest center.
    closest : ndarray of bool, of shape (n, k)
        True for every center at the row's minimum distance.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.nearest([[1, 0]], [[0, 0], [2, 0], [5, 0]]).closest
    array([[ True,  True, False]])
    """

    labels: np.ndarray
    sq_distances: np.ndarray
    tied: np.ndarray
    closest: np.ndarray


def sq_distances(Z: Any, centers: Any) -> Any:
    """Compute the squared Euclidean distance from each row to each center.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows. A flat list is one point, unless `centers` is a table of one feature.
    centers : array-like or DataFrame of shape (k, p)
        The centers. If both arguments have column names, they are matched by name.

    Returns
    -------
    ndarray of shape (n, k)
        The squared distances. One flat point gives shape (k,), and two give a number.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.sq_distances(Z, [[0, 1], [6, 2]]).tolist()
    [[1, 40], [1, 36], [37, 4], [45, 4]]
    >>> rc.sq_distances(rc.exact([0, 0]), [3, 4])
    25
    """
    points = validate_rows(Z, centers)
    if points.is_flat and validate_rows(centers, description="the centers").is_flat:
        row = points.values.T
        names = tuple(Z.index) if is_pandas(Z, "Series") else None
        other = validate_points(
            centers, row.shape[1], names, row, description="the second point"
        ).values
        return compute_sq_distances(row, convert_like(other, like=row))[0, 0]
    Z, centers = _validate_rows_and_centers(Z, centers)
    parts = [
        compute_sq_distances(Z[block], centers) for block in split_into_blocks(len(Z), len(centers))
    ]
    table = np.concatenate(parts)
    return table[0] if points.is_flat and len(table) == 1 else table


def nearest(Z: Any, centers: Any) -> Nearest:
    """Assign each row to the nearest of the given centers, and report ties.

    A tie goes to the center with the lowest index. Exact distances tie when they are equal, and
    floats when they differ by no more than their rounding error.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows. A flat list is one point, unless `centers` has only one feature.
    centers : array-like or DataFrame of shape (k, p)
        The centers, which are not refitted. Two flat lists are rows and centers of one feature.

    Returns
    -------
    Nearest
        With `labels`, `sq_distances`, `tied` and `closest`.

    Examples
    --------
    >>> import riskclust as rc
    >>> result = rc.nearest([[0, 1], [3, 0], [5, 2]], [[0, 0], [6, 0]])
    >>> result.labels.tolist(), result.tied.tolist()
    ([0, 0, 1], [False, True, False])
    """
    Z, centers = _validate_rows_and_centers(Z, centers)
    table = np.empty((len(Z), len(centers)), dtype=Z.dtype, order="F")
    is_closest = np.empty(table.shape, dtype=bool, order="F")
    for block in split_into_blocks(len(Z), len(centers)):
        table[block] = compute_sq_distances(Z[block], centers)
        is_closest[block] = mask_closest_centers(Z[block], centers, table[block])
    return Nearest(is_closest.argmax(axis=1), table, is_closest.sum(axis=1) > 1, is_closest)


def _validate_rows_and_centers(Z: Any, centers: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return rows and centers with matching features, as defined by whichever is a table."""
    center_rows = validate_rows(centers, description="the centers")
    if center_rows.is_flat or (center_rows.names is None and is_pandas(Z, "DataFrame")):
        rows = validate_rows(Z, centers)
        return rows.values, validate_centers(centers, rows)
    values = validate_points(Z, center_rows.values.shape[1], center_rows.names, centers).values
    center_values = np.asarray(centers) if values.dtype == object else center_rows.values
    return values, convert_like(center_values, values)


def split_into_blocks(n: int, width: int) -> list[slice]:
    """Split `n` rows into slices small enough that `width` columns fit in the CPU cache."""
    block_size = max(2**15 // width, 16)
    return [slice(start, start + block_size) for start in range(0, n, block_size)]


def compute_sq_distances(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the n × K squared distances, accumulated one feature at a time.

    Subtracting before squaring avoids the cancellation in z² − 2zc + c² far from the origin.
    """
    features = np.ascontiguousarray(Z.T)
    table = np.square(features[0] - centers[:, 0, None])
    for j in range(1, len(features)):
        table += np.square(features[j] - centers[:, j, None])
    return expand_radicals(table.T)


def compute_assigned_sq_distances(
    Z: np.ndarray, centers: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Return the squared distance from each row to the center that `labels` assigns it."""
    distances = np.empty(len(Z), dtype=np.result_type(Z, float))
    for block in split_into_blocks(*Z.shape):
        differences = Z[block] - centers.take(labels[block], axis=0)
        distances[block] = np.einsum("ij,ij->i", differences, differences)
    return expand_radicals(distances)


def compute_tie_tolerance(centers: np.ndarray) -> tuple[float, float]:
    """Return (a, b) such that unsquared float distances d₁ ≤ d₂ cannot tie if d₂ > a·d₁ + b."""
    max_norm = float(np.abs(centers).max()) * centers.shape[-1] ** 0.5
    return 1 + 4 * COMPUTED_ERROR, 2 * STORED_ERROR * max_norm


def mask_closest_centers(Z: np.ndarray, centers: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Return an n × K mask of the centers at each row's minimum distance.

    `table` holds the squared distances. Floats tie within their rounding error. `centers` is K × p,
    or n × K × p if each row has its own.
    """
    min_distances = table.min(axis=1, keepdims=True)
    if table.dtype == object:
        return table == min_distances
    factor, margin = compute_tie_tolerance(centers)
    is_closest = table <= (factor * np.sqrt(min_distances) + margin) ** 2
    if np.count_nonzero(is_closest) > len(is_closest):
        is_ambiguous = is_closest.sum(axis=1) > 1
        centers = centers[is_ambiguous] if centers.ndim == 3 else centers
        differences = np.abs(Z[is_ambiguous, None] - centers)
        coordinate_error = STORED_ERROR * np.abs(centers) + COMPUTED_ERROR * differences
        error = (differences * coordinate_error).sum(axis=2)
        upper_bound = (table[is_ambiguous] + error).min(axis=1, keepdims=True)
        is_closest[is_ambiguous] &= table[is_ambiguous] - error <= upper_bound
    return is_closest


def assign_labels(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the index of each row's nearest center. A tie goes to the lowest index."""
    labels = np.empty(len(Z), dtype=np.intp)
    for block in split_into_blocks(len(Z), len(centers)):
        table = compute_sq_distances(Z[block], centers)
        labels[block] = mask_closest_centers(Z[block], centers, table).argmax(axis=1)
    return labels
