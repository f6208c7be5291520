"""Standardization, z = (x − mean) / SD, and its inverse."""

from collections.abc import Callable
from typing import Any

import numpy as np

from riskclust.arithmetic import EPSILON, compute_sqrt, convert_like, expand_radicals, is_pandas
from riskclust.inputs import (
    Names,
    describe_column,
    validate_integer,
    validate_numbers,
    validate_points,
    validate_rows,
    validate_weights,
)


class Scale:
    """A mean and a standard deviation for each feature, to standardize fitted and new rows alike.

    Parameters
    ----------
    mean : number or array-like of shape (p,)
        The mean of each feature.
    sd : number or array-like of shape (p,)
        The standard deviation of each feature.
    names : str or sequence of length p, optional
        The feature names, by which the columns of a DataFrame are matched. Defaults to the index of
        `mean` if that is a Series.

    Attributes
    ----------
    mean, sd : ndarray of shape (p,)
        The means and the standard deviations.
    names : tuple or None
        The feature names.

    Raises
    ------
    ValueError
        If the lengths differ, or a standard deviation is not positive.

    Examples
    --------
    >>> import riskclust as rc
    >>> scale = rc.Scale(mean=[4, 10], sd=[2, 5])
    >>> scale.standardize([[2, 5], [8, 15]]).tolist()
    [[-1.0, -1.0], [2.0, 1.0]]
    """

    def __init__(self, mean: Any, sd: Any, names: Any = None) -> None:
        if names is None and is_pandas(mean, "Series"):
            names = mean.index
        if isinstance(names, str):
            names = [names]
        self.names: Names = None if names is None else tuple(names)
        self.mean = self._validate_feature_vector(mean, "the means")
        self.sd = self._validate_feature_vector(sd, "the SDs")
        if len({len(self.mean), len(self.sd), len(self.names or self.mean)}) > 1:
            lengths = f"mean has {len(self.mean)} and sd has {len(self.sd)}"
            if self.names is not None:
                lengths += f", for {len(self.names)} names"
            raise ValueError(f"mean and sd must each have one value per feature; {lengths}.")
        for j in np.flatnonzero(self.sd <= 0).tolist():
            raise ValueError(
                f"sd must be positive; got {self.sd[j]} for {describe_column(self.names, j)}. "
                "A constant column cannot be standardized."
            )

    def _validate_feature_vector(self, values: Any, description: str) -> np.ndarray:
        if is_pandas(values, "Series") and self.names:
            if set(self.names) <= set(values.index):
                values = values.loc[list(self.names)]
            elif list(values.index) != list(range(len(values))):  # 0, 1, ... are not names
                raise ValueError(
                    f"{description} must be indexed by the feature names {list(self.names)}; "
                    f"got {list(values.index)}."
                )
        return validate_numbers(values, description).flatten()

    @classmethod
    def fit(cls, X: Any, ddof: int = 1, weights: Any = None) -> Scale:
        """Create a scale from the means and standard deviations of the rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n, p)
            The rows in original units. A flat list or a Series is one feature.
        ddof : int, default=1
            The variance's divisor is n − ddof: 1 matches R, and 0 matches scikit-learn.
        weights : array-like of shape (n,), optional
            A non-negative weight for each row. The variance is then the weighted mean squared
            deviation times n / (n − ddof), where n counts the rows with positive weight.

        Returns
        -------
        Scale
            With the column names of `X`, if it has any.

        Raises
        ------
        ValueError
            If a column is constant, or there are too few rows.

        Examples
        --------
        >>> import riskclust as rc
        >>> rc.Scale.fit(rc.exact([[1, 10], [2, 30], [3, 50]]))
        Scale(mean=[2, 30], sd=[1, 20])
        """
        rows = validate_rows(X, weights)
        w = validate_weights(weights, rows)
        values, w = (rows.values, w) if w.all() else (rows.values[w != 0], w[w != 0])
        n = len(values)
        min_rows = max(validate_integer(ddof, "ddof", minimum=0), 1) + 1
        if n < min_rows:
            raise ValueError(
                f"X must have at least {min_rows} rows with positive weight for ddof={ddof}; "
                f"got {n}."
            )
        proportions = w / w.sum()
        # Subtracting the first row preserves the precision of a column that is far from zero.
        deviations = values - values[0]
        shift = np.einsum("i,ij->j", proportions, deviations)
        deviations -= shift
        mean = expand_radicals(values[0] + shift)
        sd = compute_sqrt(
            np.einsum("i,ij,ij->j", proportions, deviations, deviations) * n / (n - ddof)
        )
        rounding = 0 if values.dtype == object else EPSILON * np.abs(mean)
        for j in np.flatnonzero(sd <= rounding).tolist():
            raise ValueError(
                f"{describe_column(rows.names, j)} is constant, so it has no SD to divide by; "
                "leave it out"
            )
        return cls(mean, sd, rows.names)

    def standardize(self, X: Any) -> Any:
        """Convert rows from original units to z-scores: z = (x − mean) / sd.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n, p)
            The rows. A flat list is one row, unless there is only one feature.

        Returns
        -------
        ndarray, Series or DataFrame
            The z-scores, in the shape of `X` and with its index.

        Examples
        --------
        >>> import riskclust as rc
        >>> rc.Scale([4, 10], [2, 5]).standardize(rc.exact([5, 6])).tolist()
        [1/2, -4/5]
        """
        return self._apply_formula(X, lambda x, mean, sd: (x - mean) / sd)

    def restore(self, Z: Any) -> Any:
        """Convert z-scores back to original units: x = mean + z × sd.

        Parameters
        ----------
        Z : array-like or DataFrame of shape (n, p)
            Standardized rows or centers. A flat list is one row, unless there is only one feature.

        Returns
        -------
        ndarray, Series or DataFrame
            The values in original units, in the shape of `Z` and with its index.

        Examples
        --------
        >>> import riskclust as rc
        >>> rc.Scale([4, 10], [2, 5]).restore([0.5, -1]).tolist()
        [5.0, 5.0]
        """
        return self._apply_formula(Z, lambda z, mean, sd: z * sd + mean)

    def _apply_formula(self, data: Any, formula: Callable[..., np.ndarray]) -> Any:
        """Apply `formula(rows, mean, sd)`, and return the result in the form of `data`."""
        rows = validate_points(data, len(self.mean), self.names, self.mean, self.sd)
        mean = convert_like(self.mean, like=rows.values)
        sd = convert_like(self.sd, like=rows.values)
        result = expand_radicals(formula(rows.values, mean, sd))
        if is_pandas(data, "DataFrame"):
            return type(data)(result, index=data.index, columns=list(rows.names or ()), copy=False)
        if is_pandas(data, "Series"):
            index = data.index if len(self.mean) == 1 else list(rows.names or ())
            return type(data)(result.ravel(), index=index, name=data.name)
        return result.reshape(np.shape(data))[()] if rows.is_flat else result

    def __repr__(self) -> str:
        names = "" if self.names is None else f", names={list(self.names)}"
        return f"Scale(mean={self.mean.tolist()}, sd={self.sd.tolist()}{names})"
