"""Summary statistics of each cluster: its size, center, spread and borderline rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskclust.arithmetic import compute_sqrt, convert_like, expand_radicals, is_close
from riskclust.centers import compute_means, sum_by_cluster
from riskclust.distance import (
    compute_assigned_sq_distances,
    compute_sq_distances,
    split_into_blocks,
)
from riskclust.inputs import (
    Names,
    make_cluster_table,
    resolve_weights,
    validate_labels,
    validate_numbers,
    validate_points,
    validate_rows,
    validate_weights,
)
from riskclust.scaling import Scale


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Summary statistics of each cluster, as returned by `profile`.

    Attributes
    ----------
    sizes : ndarray of shape (k,)
        The number of rows in each cluster.
    weights : ndarray of shape (k,)
        The total weight of each cluster.
    centers : ndarray or DataFrame of shape (k, p)
        The cluster means, in the units of `Z`.
    centers_original : ndarray or DataFrame of shape (k, p)
        The cluster means in original units.
    spread : ndarray or DataFrame of shape (k, p)
        Each feature's SD about the center, in original units, with the cluster's size as divisor.
    radius : ndarray of shape (k,)
        The root mean squared distance to the center.
    farthest : ndarray of shape (k,)
        The index of the cluster's row that is farthest from its center.
    margins : ndarray of shape (n,)
        1 − (distance to the row's center) / (distance to the nearest other center).
    borderline : ndarray of int
        The indices of the rows whose margin is below the `margin` given to `profile`.
    labels : ndarray of shape (n,)
        The cluster of each row.
    names : tuple or None
        The feature names, if the rows or the scale had any.
    scaled : bool
        Whether a `scale` was given.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> rc.profile(Z, [0, 0, 1, 1]).radius.tolist()
    [1, 2]
    """

    sizes: np.ndarray
    weights: np.ndarray
    centers: Any
    centers_original: Any
    spread: Any
    radius: np.ndarray
    farthest: np.ndarray
    margins: np.ndarray
    borderline: np.ndarray
    labels: np.ndarray
    names: Names
    scaled: bool

    def table(self) -> Any:
        """Tabulate the size, center, spread, radius and borderline count of each cluster.

        Returns
        -------
        DataFrame
            One row per cluster, indexed from 1.

        Examples
        --------
        >>> import riskclust as rc
        >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
        >>> rc.profile(Z, [0, 0, 1, 1]).table()["SD of feature 2"].to_dict()
        {1: 1, 2: 2}
        """
        centers = np.asarray(self.centers)
        names = self.names or [f"feature {j + 1}" for j in range(centers.shape[1])]
        columns = [("rows", self.sizes)]
        if (self.weights != self.sizes).any():
            columns.append(("weight", self.weights))
        parts = [("{}", self.centers_original), ("SD of {}", self.spread)]
        if self.scaled:
            parts.append(("z of {}", centers))
        for heading, values in parts:
            columns += zip(map(heading.format, names), np.asarray(values).T, strict=True)
        borderline = np.bincount(self.labels[self.borderline], minlength=len(centers))
        columns += [("radius", self.radius), ("borderline rows", borderline)]
        headings, values = zip(*columns, strict=True)
        return make_cluster_table(dict(enumerate(values))).set_axis(headings, axis="columns")

    def __repr__(self) -> str:
        return self.table().to_string()

    def _repr_html_(self) -> str:
        return self.table().to_html()


def profile(
    Z: Any, labels: Any, scale: Scale | None = None, weights: Any = None, margin: Any = 0.1
) -> Profile:
    """Describe each cluster by its size, center, spread and borderline rows.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The standardized rows.
    labels : array-like of shape (n,) or Fit
        The cluster of each row, from 0. A Series or a Fit is aligned with `Z` by index.
    scale : Scale, optional
        The scale that produced `Z`, to report centers and spreads in original units.
    weights : array-like of shape (n,), optional
        A non-negative weight for each row. Defaults to the weights of `labels` if that is a
        weighted Fit, and otherwise to 1.
    margin : number, default=0.1
        A row is borderline if its center is less than this fraction nearer than the next one.

    Returns
    -------
    Profile
        The statistics. It displays as a table.

    Examples
    --------
    >>> import riskclust as rc
    >>> Z = rc.exact([[0, 0], [0, 2], [6, 0], [6, 4]])
    >>> scale = rc.Scale(mean=[40, 10], sd=[5, 2])
    >>> rc.profile(Z, [0, 0, 1, 1], scale).centers_original.tolist()
    [[40, 12], [70, 14]]
    """
    weights = resolve_weights(labels, weights)
    if scale is None:
        rows = validate_rows(Z, weights)
        p = rows.values.shape[1]
        units = Scale([0] * p, [1] * p)
    else:
        rows = validate_points(Z, len(scale.mean), scale.names, weights, scale.mean, scale.sd)
        units = scale
    rows = replace(rows, names=rows.names or units.names)
    Z, labels, weights = rows.values, validate_labels(labels, rows), validate_weights(weights, rows)
    k = labels.max() + 1
    centers, total_weights = (
        compute_means(Z, labels, weights, k),
        sum_by_cluster(weights, labels, k),
    )
    squares = (weights * (z - c[labels]) ** 2 for z, c in zip(Z.T, centers.T, strict=True))
    variances = np.array(
        [sum_by_cluster(square, labels, k) / total_weights for square in squares]
    ).T
    assigned_distances = compute_assigned_sq_distances(Z, centers, labels)
    margins = _compute_margins(Z, labels, centers, assigned_distances)
    return Profile(
        sizes=np.bincount(labels),
        weights=total_weights,
        centers=rows.attach_names(centers),
        centers_original=rows.attach_names(units.restore(centers)),
        spread=rows.attach_names(
            expand_radicals(compute_sqrt(variances) * convert_like(units.sd, like=Z))
        ),
        radius=compute_sqrt(variances.sum(axis=1)),
        farthest=_find_farthest_rows(assigned_distances, labels, k),
        margins=margins,
        borderline=np.flatnonzero(
            margins < convert_like(validate_numbers(margin, "the margin"), like=Z)
        ),
        labels=labels,
        names=rows.names,
        scaled=scale is not None,
    )


def _find_farthest_rows(assigned_distances: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    max_distances = np.zeros(k, dtype=assigned_distances.dtype)
    np.maximum.at(max_distances, labels, assigned_distances)
    rows = np.flatnonzero(is_close(assigned_distances, max_distances[labels]))
    return rows[np.unique(labels[rows], return_index=True)[1]]


def _compute_margins(
    Z: np.ndarray, labels: np.ndarray, centers: np.ndarray, assigned_distances: np.ndarray
) -> np.ndarray:
    """Return each row's margin: 1 at its center, 0 on a boundary, and negative beyond one."""
    if len(centers) == 1:
        return convert_like(np.ones(len(Z)), like=Z)
    other_distances = np.empty_like(assigned_distances)
    for block in split_into_blocks(len(Z), len(centers)):
        table = compute_sq_distances(Z[block], centers)
        table[np.arange(len(table)), labels[block]] = np.inf
        other_distances[block] = table.min(axis=1)
    # A row that sits on another center has no ratio, and is as borderline as can be.
    is_on_other_center = other_distances == 0
    ratios = assigned_distances / np.where(is_on_other_center, 1, other_distances)
    return 1 - compute_sqrt(np.where(is_on_other_center, 1, ratios))
