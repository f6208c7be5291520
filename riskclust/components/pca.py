"""Principal component analysis: orthogonal unit directions of maximum remaining variance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from riskclust.arithmetic import EPSILON, compute_sqrt, convert_like, expand_radicals, is_pandas
from riskclust.components import exact
from riskclust.inputs import Names, Rows, describe_column, validate_points, validate_rows
from riskclust.r_output import prcomp
from riskclust.r_output.layout import Printout
from riskclust.r_output.prcomp import list_component_names

_LOADING_TIE_TOLERANCE = 1e-9  # float loadings that are this close tie under the sign rule
_MIN_EIGENVALUE_RATIO = 1e-7  # below this, the covariance matrix is too ill-conditioned to use


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """Principal components in order of decreasing variance, as returned by `pca`.

    There are m = min(n − 1, p) components. If the rows were a DataFrame, so are `loadings` and
    `scores`, with columns PC1, PC2 and so on.

    Attributes
    ----------
    variances : ndarray of shape (m,)
        The variance of each component's scores, with divisor n − 1.
    loadings : ndarray or DataFrame of shape (p, m)
        One unit vector per column.
    scores : ndarray or DataFrame of shape (n, m)
        The coordinates of each row on each component.
    mean : ndarray of shape (p,)
        The feature means, which are the origin of the scores.
    names : tuple or None
        The feature names, if the rows had any.

    Examples
    --------
    >>> import riskclust as rc
    >>> components = rc.pca(rc.exact([[0, 0], [3, 4], [6, 8]]))
    >>> components.variances.tolist(), components.explained.tolist()
    ([25, 0], [1, 0])
    """

    variances: np.ndarray
    loadings: Any
    scores: Any
    mean: np.ndarray
    names: Names = None

    @property
    def exact(self) -> bool:
        """Whether the results are sympy numbers rather than floats."""
        return bool(self.variances.dtype == object)

    @property
    def sds(self) -> np.ndarray:
        """The standard deviation of each component's scores."""
        return compute_sqrt(self.variances)

    @property
    def explained(self) -> np.ndarray:
        """Each component's proportion of the total variance."""
        return expand_radicals(self.variances / self.variances.sum())

    @property
    def cumulative(self) -> np.ndarray:
        """The cumulative sum of `explained`."""
        return self.explained.cumsum()

    def transform(self, Z: Any) -> Any:
        """Compute the scores of new rows from the fitted mean and loadings.

        Parameters
        ----------
        Z : array-like or DataFrame of shape (n, p)
            Rows in the units of the fitted rows. A flat list is one row.

        Returns
        -------
        ndarray or DataFrame of shape (n, m)
            The scores. One flat row gives a flat array.

        Examples
        --------
        >>> import riskclust as rc
        >>> components = rc.pca(rc.exact([[0, 0], [3, 4], [6, 8]]))
        >>> components.transform([9, 12]).tolist()
        [10, 0]
        """
        rows = validate_points(Z, len(self.mean), self.names, self.mean)
        values, mean, loadings = self._convert_operands(rows)
        scores = (loadings.T @ values.T).T  # column-major, which is faster
        scores -= mean @ loadings  # in place, to avoid a centered copy of the rows
        return _wrap_like_input(
            expand_radicals(scores), rows, list_component_names(loadings.shape[1])
        )

    def rebuild(self, scores: Any) -> Any:
        """Reconstruct rows from their scores on the leading components.

        Parameters
        ----------
        scores : array-like or DataFrame of shape (n, q)
            Scores on the first q components. A flat list is the scores of one row.

        Returns
        -------
        ndarray or DataFrame of shape (n, p)
            mean + scores × loadingsᵀ. One flat row gives a flat array.

        Raises
        ------
        ValueError
            If q exceeds the number of components.

        Examples
        --------
        >>> import riskclust as rc
        >>> components = rc.pca(rc.exact([[0, 0], [3, 4], [6, 8]]))
        >>> components.rebuild([5]).tolist()
        [6, 8]
        """
        if is_pandas(scores, "Series") and scores.name == "PC1":
            scores = scores.to_frame()
        score_count, component_count = (np.shape(scores) or (1,))[-1], len(self.variances)
        if score_count > component_count:
            raise ValueError(
                f"scores must have at most {component_count} columns, one per component; got "
                f"{score_count}. Pass several rows as a 2-D array, such as scores[:, :1]."
            )
        names = tuple(list_component_names(score_count))
        rows = validate_points(scores, score_count, names, self.mean, description="the scores")
        values, mean, loadings = self._convert_operands(rows)
        rebuilt = (loadings[:, :score_count] @ values.T).T
        rebuilt += mean
        return _wrap_like_input(expand_radicals(rebuilt), rows, self.names)

    def printout(self) -> Printout:
        """Format the components as R prints the result of `prcomp`.

        Returns
        -------
        str
            The standard deviations and the loadings. R may reverse the sign of a component.

        Examples
        --------
        >>> import riskclust as rc
        >>> rc.pca([[0, 0], [3, 4]]).printout()
        Standard deviations (1, .., p=1):
        [1] 3.535534
        <BLANKLINE>
        Rotation (n x k) = (2 x 1):
             PC1
        [1,] 0.6
        [2,] 0.8
        """
        loadings = np.asarray(self.loadings, dtype=float)
        return prcomp.format_prcomp(self.sds.astype(float), loadings, self.names)

    def summary(self) -> Printout:
        """Format the components as R prints `summary(prcomp(x))`.

        Returns
        -------
        str
            Each component's standard deviation and proportion of the variance.

        Examples
        --------
        >>> import riskclust as rc
        >>> components = rc.pca(rc.exact([[0, 0], [3, 4], [6, 8]]))
        >>> components.summary()
        Importance of components:
                               PC1 PC2
        Standard deviation       5   0
        Proportion of Variance   1   0
        Cumulative Proportion    1   1
        """
        return prcomp.format_summary(self.sds.astype(float))

    def _convert_operands(self, rows: Rows) -> list[np.ndarray]:
        """Return the rows, the mean and the loadings, as floats unless all three are exact."""
        like = rows.values if self.exact else self.mean
        return [convert_like(np.asarray(x), like) for x in (rows.values, self.mean, self.loadings)]

    def __repr__(self) -> str:
        number_type = "exact" if self.exact else "floats"
        return f"Components({number_type}, variances={self.variances.tolist()})"


def pca(Z: Any) -> Components:
    """Compute the min(n − 1, p) principal components of the rows.

    The rows are centered but not scaled, so standardize them first if their units differ. In each
    component, the loading of largest magnitude is positive; of tied loadings, the first is.

    Parameters
    ----------
    Z : array-like or DataFrame of shape (n, p)
        The rows. Exact rows give exact results if there are at most 100 rows and 6 features, their
        fractions are short, and every variance can be written with fractions and square roots.
        Otherwise the results are floats, and `.exact` is False.

    Returns
    -------
    Components
        The variances, loadings and scores, in order of decreasing variance.

    Raises
    ------
    ValueError
        If `Z` has only one row, or a constant column.

    Examples
    --------
    >>> import riskclust as rc
    >>> components = rc.pca(rc.exact([[0, 0], [3, 4], [6, 8]]))
    >>> components.loadings[:, 0].tolist()
    [3/5, 4/5]
    >>> components.scores[:, 0].tolist()
    [-5, 0, 5]
    """
    rows = validate_rows(Z)
    n, p = rows.values.shape
    if n < 2:
        raise ValueError(f"Z must have at least 2 rows, to have a variance; got {n}.")
    exact_result = _decompose_exact(rows) if rows.values.dtype == object else None
    mean, centered, variances, loadings = exact_result or _decompose_floats(rows)
    component_count = min(n - 1, p)
    variances, loadings = variances[:component_count], loadings[:, :component_count]
    scores = expand_radicals(centered @ loadings)
    if rows.index is not None:
        component_names = list_component_names(component_count)
        feature_names = list(rows.names) if rows.names else None
        scores = _make_dataframe(scores, rows.index, component_names)
        loadings = _make_dataframe(loadings, feature_names, component_names)
    return Components(variances, loadings, scores, mean, rows.names)


def _decompose_exact(rows: Rows) -> tuple[np.ndarray, ...] | None:
    """Return the mean, centered rows, variances and loadings, or None with no exact form."""
    values = rows.values
    _reject_constant_columns(rows, (values == values[0]).all(axis=0))
    if not exact.is_tractable(values):
        return None
    mean = values.sum(axis=0) / len(values)
    centered = values - mean
    pairs = exact.compute_eigenpairs(centered.T @ centered / (len(values) - 1))
    return None if pairs is None else (mean, centered, *pairs)


def _decompose_floats(rows: Rows) -> tuple[np.ndarray, ...]:
    """Return the mean, centered rows, variances and loadings, as floats."""
    values = rows.values.astype(float, copy=False)
    n, p = values.shape
    mean = np.einsum("ij->j", values) / n
    centered = values - mean
    products = centered.T @ centered if n > p else None
    sums = np.einsum("ij,ij->j", centered, centered) if products is None else products.diagonal()
    sds = np.sqrt(sums / n)
    # An SD this small may be only the rounding error of the mean, so check the column's range.
    is_constant = sds <= n * EPSILON * abs(mean)
    ranges = np.ptp(values[:, is_constant], axis=0)
    is_constant[is_constant] = ranges <= 4 * EPSILON * abs(mean[is_constant])
    _reject_constant_columns(rows, is_constant | (sds == 0))

    squares, directions = _compute_eigenpairs(centered, products)
    magnitudes = abs(directions)
    largest = (magnitudes >= magnitudes.max(axis=0) - _LOADING_TIE_TOLERANCE).argmax(axis=0)
    signs = np.sign(directions[largest, np.arange(len(squares))])
    return mean, centered, squares / (n - 1), directions * signs + 0.0


def _compute_eigenpairs(
    centered: np.ndarray, products: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each component's sum of squares and direction.

    Use the cross-product matrix `products` if it is well conditioned, and otherwise the SVD of
    `centered`.
    """
    if products is None:
        directions, singular_values, _ = np.linalg.svd(centered.T, full_matrices=False)
        return singular_values**2, directions
    squares, directions = np.linalg.eigh(products)
    if squares[0] > _MIN_EIGENVALUE_RATIO * squares[-1]:
        return squares[::-1], directions[:, ::-1]
    return _compute_eigenpairs(np.asarray(np.linalg.qr(centered, mode="r")), None)


def _reject_constant_columns(rows: Rows, is_constant: np.ndarray) -> None:
    for j in np.flatnonzero(is_constant).tolist():
        raise ValueError(
            f"{describe_column(rows.names, j)} is constant, so it has no variance for a component "
            "to explain; leave it out"
        )


def _wrap_like_input(values: np.ndarray, input_rows: Rows, columns: Any) -> Any:
    """Return `values` in the form of `input_rows`: a flat row, an array or a DataFrame."""
    if input_rows.index is not None:
        return _make_dataframe(values, input_rows.index, columns and list(columns))
    return values[0] if input_rows.is_flat and len(values) == 1 else values


def _make_dataframe(values: np.ndarray, index: Any, columns: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(values, index, columns, copy=False)
