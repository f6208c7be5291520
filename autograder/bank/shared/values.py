"""Small exact calculations, and the values that common slips give.

The shared steps use `np.square`, which is much faster than `**` on sympy's fractions.
"""

import math
from typing import Any

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.marking.rounding import Round
from autograder.marking.slips import Slip


def root(value: Any) -> Any:
    """Compute square roots to six decimals, for slip values: exact roots are slow to compare.

    Parameters
    ----------
    value : number or ndarray
        Nonnegative numbers.

    Returns
    -------
    sympy.Rational or ndarray
        The roots, in the shape of `value`.

    Examples
    --------
    >>> from autograder.bank.shared import values
    >>> float(values.root(2))
    1.414214
    """
    return np.frompyfunc(lambda x: sp.Rational(round(math.sqrt(x) * 10**6), 10**6), 1, 1)(value)


def split(points: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Split rows by cluster.

    Parameters
    ----------
    points : ndarray of shape (n,) or (n, p)
        The rows.
    labels : ndarray of int
        Each row's cluster, counted from 0.

    Returns
    -------
    list of ndarray
        The rows of each cluster, in order of label.

    Examples
    --------
    >>> import numpy as np
    >>> from autograder.bank.shared import values
    >>> values.split(np.array([1, 8, 3]), np.array([0, 1, 0]))
    [array([1, 3]), array([8])]
    """
    return [points[labels == k] for k in range(max(labels) + 1)]


def means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Compute the mean of each cluster.

    Parameters
    ----------
    points : ndarray of shape (n,) or (n, p)
        The rows.
    labels : ndarray of int
        Each row's cluster, counted from 0.

    Returns
    -------
    ndarray of shape (k,) or (k, p)
        The centers, which are scalars if the rows are.

    Examples
    --------
    >>> import numpy as np
    >>> import riskclust as rc
    >>> from autograder.bank.shared import values
    >>> print(values.means(rc.exact([1, 8, 4]), np.array([0, 1, 0])))
    [5/2 8]
    """
    return rc.centroids(points, labels).reshape(-1, *points.shape[1:])


def distances_by_hand(r: Round, rows: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Compute squared distances, passing the rows, centers, differences and squares through `r`.

    Parameters
    ----------
    r : callable
        The rounding function that a step's `rounding` receives.
    rows : ndarray of shape (p,) or (n, p)
        One row, or several.
    centers : ndarray of shape (k, p)
        The cluster centers.

    Returns
    -------
    ndarray of shape (k,) or (n, k)
        The squared distances, for a step's `rounding`.

    Examples
    --------
    >>> import numpy as np
    >>> from autograder.bank.shared import values
    >>> values.distances_by_hand(np.round, np.array([1.2, 0]), np.array([[0, 0], [2.9, 1]]))
    array([1., 5.])
    """
    return r(r(r(rows)[..., np.newaxis, :] - r(centers)) ** 2).sum(axis=-1)


def squares_by_hand(r: Round, points: np.ndarray, labels: np.ndarray, centers: Any) -> np.ndarray:
    """Compute each cluster's sum of squares, passing every intermediate value through `r`.

    Parameters
    ----------
    r : callable
        The rounding function that a step's `rounding` receives.
    points : ndarray of shape (n,) or (n, p)
        The rows.
    labels : ndarray of int
        Each row's cluster, counted from 0.
    centers : array_like of shape (k,) or (k, p)
        The cluster centers.

    Returns
    -------
    ndarray of shape (k,)
        The sums, for a step's `rounding`.

    Examples
    --------
    >>> import numpy as np
    >>> from autograder.bank.shared import values
    >>> values.squares_by_hand(np.round, np.array([1, 3, 8]), np.array([0, 0, 1]), [2, 8])
    array([2., 0.])
    """
    squares = r((r(points) - r(centers)[labels]) ** 2).reshape(len(points), -1)
    return r(np.bincount(labels, r(squares.sum(axis=1))))


def standardizing_slips(x: Any, mean: Any, sd: Any) -> dict[Slip, Any]:
    """Build the slips of standardizing `x`.

    Parameters
    ----------
    x : number or ndarray
        The values in original units.
    mean, sd : number or ndarray
        The reference mean and SD of each feature.

    Returns
    -------
    dict
        Each slip, mapped to the value that it gives.

    Examples
    --------
    >>> from autograder.bank import slips
    >>> from autograder.bank.shared import values
    >>> values.standardizing_slips(55, 40, 10)[slips.DIVIDED_BY_VARIANCE]
    0.15
    """
    return {
        slips.REVERSED_SIGN: (mean - x) / sd,
        slips.NOT_SCALED: x - mean,
        slips.DIVIDED_BY_VARIANCE: (x - mean) / sd**2,
        slips.NOT_CENTERED: x / sd,
    }


def restoring_slips(z: Any, mean: Any, sd: Any) -> dict[Slip, Any]:
    """Build the slips of converting `z` to original units.

    Parameters
    ----------
    z : number or ndarray
        The standardized values.
    mean, sd : number or ndarray
        The reference mean and SD of each feature.

    Returns
    -------
    dict
        Each slip, mapped to the value that it gives.

    Examples
    --------
    >>> from autograder.bank import slips
    >>> from autograder.bank.shared import values
    >>> values.restoring_slips(1.5, 40, 10)[slips.MEAN_NOT_ADDED]
    15.0
    """
    return {
        slips.LEFT_STANDARDIZED: z,
        slips.MEAN_NOT_ADDED: sd * z,
        slips.SD_NOT_RESTORED: mean + z,
        slips.VARIANCE_FOR_SD: mean + sd**2 * z,
    }


def distance_slips(rows: np.ndarray, centers: np.ndarray) -> dict[Slip, Any]:
    """Build the slips of computing the squared distance from each row to each center.

    Parameters
    ----------
    rows : ndarray of shape (p,) or (n, p)
        One row, or several.
    centers : ndarray of shape (k, p)
        The cluster centers.

    Returns
    -------
    dict
        Each slip, mapped to the distances that it gives.

    Examples
    --------
    >>> import numpy as np
    >>> from autograder.bank import slips
    >>> from autograder.bank.shared import values
    >>> values.distance_slips(np.array([3, 4]), np.array([[0, 0], [1, 1]]))[slips.ABSOLUTE_GAPS]
    array([7, 5])
    """
    gaps = rows[..., np.newaxis, :] - centers
    return {
        slips.DISTANCE_FOR_SQUARED: root(np.square(gaps).sum(axis=-1)),
        slips.ABSOLUTE_GAPS: abs(gaps).sum(axis=-1),
        slips.SQUARED_THE_SUM: np.square(gaps.sum(axis=-1)),
        slips.ONE_FEATURE_ONLY: np.square(gaps[..., 0]),
    }


def unit_slips(x: np.ndarray, mean: Any, sd: Any, centers: np.ndarray) -> dict[Slip, Any]:
    """Build the slips of measuring squared distances from a row that was not standardized.

    Parameters
    ----------
    x : ndarray of shape (p,)
        The row in original units.
    mean, sd : ndarray
        The reference mean and SD of each feature.
    centers : ndarray of shape (k, p)
        The standardized centers.

    Returns
    -------
    dict
        Each slip, mapped to the distances that it gives.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank import slips
    >>> from autograder.bank.shared import values
    >>> x, mean, sd = rc.exact([[14, 4], [10, 5], [4, 2]])
    >>> print(values.unit_slips(x, mean, sd, rc.exact([[0, 0], [1, 1]]))[slips.RAW_UNITS])
    [17 9]
    """
    return {
        slips.RAW_UNITS: rc.sq_distances(x, mean + sd * centers),
        slips.MIXED_UNITS: rc.sq_distances(x, centers),
    }


def rounded(value: Any, places: int = 2) -> Any:
    """Round numbers as a report would print them, and return exact values.

    Parameters
    ----------
    value : number or ndarray
        The numbers.
    places : int, default 2
        The number of decimal places.

    Returns
    -------
    sympy.Rational or ndarray
        The rounded numbers, in the shape of `value`.

    Examples
    --------
    >>> from autograder.bank.shared import values
    >>> values.rounded(2 / 3)
    67/100
    """
    return np.frompyfunc(lambda x: sp.Rational(f"{float(x):.{places}f}"), 1, 1)(value)
