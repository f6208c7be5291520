"""Operations on the two number types: sympy numbers in object arrays, and floats.

Addition, multiplication and division are the same numpy code for both. This module holds the
operations that differ.
"""

import re
import sys
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np
import sympy as sp

type Number = Any  # a sympy number or a float

EPSILON = float(np.finfo(float).eps)
# Float totals that agree to this relative tolerance are equal.
TOTAL_RELATIVE_TOLERANCE = 1e-12


def exact(values: Any) -> Any:
    """Convert values to sympy numbers, so that calculations on them are exact.

    Parameters
    ----------
    values : number, str, array-like, Series or DataFrame
        A decimal is converted by its digits, so 9.2 becomes 46/5. Text such as "8/3" is parsed as a
        fraction and never evaluated.

    Returns
    -------
    sympy number, ndarray of dtype object, Series or DataFrame
        The values in their original shape, with any index and column names.

    Raises
    ------
    ValueError
        If a value is missing, infinite or not a number, or the rows differ in length.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.exact(9.2)
    46/5
    >>> rc.exact([1, 0.5, "8/3"])
    array([1, 1/2, 8/3], dtype=object)
    """
    if is_pandas(values, "DataFrame"):
        return values.apply(exact)
    if is_pandas(values, "Series"):
        try:
            numbers = exact(values.to_numpy())
        except ValueError as error:
            raise ValueError(f"column {values.name!r}: {error}") from None
        return type(values)(numbers, index=values.index, name=values.name)
    array = values if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    numbers = np.fromiter(map(to_exact_number, array.flat), dtype=object, count=array.size)
    return numbers.reshape(array.shape)[()]


def to_exact_number(value: Any) -> sp.Expr:
    """Convert one value to a sympy number. Text is parsed as a fraction and never evaluated."""
    if isinstance(value, sp.Rational):
        return value
    if isinstance(value, int | np.integer | np.bool_):
        return sp.Integer(int(value))
    if isinstance(value, Fraction):
        return sp.Rational(value.numerator, value.denominator)
    if isinstance(value, list | tuple | np.ndarray):
        raise ValueError("the rows are not all the same length")
    if isinstance(value, str | Real | Decimal):
        text = str(value).replace("−", "-").replace(" / ", "/")
        if not re.search(r"[eE][-+]?[\d_]{4}", text):  # 1e999999999 would exhaust memory
            try:
                return to_exact_number(Fraction(text))
            except ValueError, ZeroDivisionError:
                pass
    elif isinstance(value, sp.Expr) and value.is_number and value.is_real:
        return value
    raise ValueError(f"{value!r} is missing, infinite or not a number such as 9.2 or '8/3'")


def is_exact(values: Any) -> bool:
    """Return whether any value is a sympy number or a Fraction.

    Parameters
    ----------
    values : number, array-like, Series or DataFrame
        The values to test.

    Returns
    -------
    bool
        True if the values select exact arithmetic.

    Examples
    --------
    >>> import riskclust as rc
    >>> rc.is_exact([0.5, 2]), rc.is_exact(rc.exact([0.5, 2]))
    (False, True)
    """
    array = np.asarray(values)
    return array.dtype == object and any(isinstance(x, sp.Basic | Fraction) for x in array.flat)


def is_pandas(value: Any, class_name: str) -> bool:
    """Return whether `value` is a pandas "DataFrame" or "Series", without importing pandas."""
    return isinstance(value, getattr(sys.modules.get("pandas"), class_name, ()))


def convert_like(values: Any, like: np.ndarray) -> np.ndarray:
    """Convert `values` to the number type of `like`."""
    if like.dtype == object:
        return np.asarray(exact(values), dtype=object)
    return np.asarray(values, dtype=float)


_expand = np.frompyfunc(lambda x: x if isinstance(x, sp.Rational) else sp.expand(x), 1, 1)
_exact_sqrt = np.frompyfunc(sp.sqrt, 1, 1)


def expand_radicals(values: Any) -> Any:
    """Expand exact expressions with roots, so that equal values compare equal. Skip floats."""
    return _expand(values) if np.asarray(values).dtype == object else values


def compute_sqrt(values: Any) -> Any:
    """Return element-wise square roots, which are symbolic if `values` is exact."""
    if np.asarray(values).dtype == object:
        return _exact_sqrt(expand_radicals(values))
    return np.sqrt(values)


def sum_values(values: np.ndarray) -> Number:
    """Return the sum of an array as a sympy number or a Python float."""
    return expand_radicals(sp.Add(*values.flat)) if values.dtype == object else float(values.sum())


def is_close(values: np.ndarray, target: Number) -> np.ndarray:
    """Return a mask of the values equal to `target`: exactly, or within rounding for floats."""
    if values.dtype == object:
        return values == target
    return np.abs(values - target) <= TOTAL_RELATIVE_TOLERANCE * abs(target)


def find_first_minimum(values: np.ndarray) -> int:
    """Return the index of the first value that ties for the minimum."""
    return int(is_close(values, values.min()).argmax())
