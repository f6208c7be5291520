"""Validation of arguments, and their conversion to arrays.

A `description` parameter is the noun phrase for the argument in an error message, such as "the
centers". Messages about a cell count rows and columns from 1.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
import sympy as sp

from riskclust.arithmetic import convert_like, exact, is_exact, is_pandas

Names = tuple[Any, ...] | None

# Within these magnitudes, a squared difference times two weights neither overflows nor underflows.
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-100, 1e100
MIN_WEIGHT, MAX_WEIGHT = 1e-30, 1e30
_PLAIN_TYPES = {bool, float}
_BLOCK_SIZE = 2**15  # floats that fit in the CPU cache


@dataclass(frozen=True, eq=False)
class Rows:
    """An n × p array of floats or sympy numbers, with the column names and index of the input."""

    values: np.ndarray
    names: Names = None
    index: Any = None
    is_flat: bool = False  # the input was 1-D: a single point or a single feature

    def attach_names(self, centers: np.ndarray) -> Any:
        """Return `centers` as a DataFrame if the features have names, and otherwise unchanged."""
        return centers if self.names is None else make_cluster_table(centers, self.names)


def make_cluster_table(data: Any, columns: Any = None) -> Any:
    """Return a DataFrame with one row per cluster, indexed from 1."""
    import pandas as pd

    table = pd.DataFrame(data, columns=None if columns is None else list(columns))
    table.index = pd.RangeIndex(1, len(table) + 1, name="cluster")
    return table


def describe_column(names: Names, j: int) -> str:
    """Return the phrase for column `j` in a message: its name, or its number from 1."""
    return f"column {j + 1}" if names is None else f"column {names[j]!r}"


def validate_numbers(data: Any, description: str, keep_float32: bool = False) -> np.ndarray:
    """Return `data` as an array of finite ints, floats or sympy numbers, of at most 2 dimensions.

    Floats become float64. With `keep_float32`, float32 is preserved, which saves a copy.
    """
    names = tuple(data.columns) if is_pandas(data, "DataFrame") else None
    if is_pandas(data, "Series") and data.name is not None:
        description = f"{description} (column {data.name!r})"
    array = _to_array(data, description)
    if array.ndim > 2:
        raise ValueError(f"{description} must have at most 2 dimensions; got shape {array.shape}.")
    if array.size == 0:
        raise ValueError(f"{description} must not be empty; got shape {array.shape}.")
    if array.dtype.kind in "biu":
        return array
    if array.dtype.kind != "f" and not {*map(type, array.flat)} <= _PLAIN_TYPES:
        cells = array if array.dtype == object else np.array(data, dtype=object)
        for position, value in np.ndenumerate(cells):
            if error_message := _describe_invalid_value(value):
                raise ValueError(f"{_describe_cell(description, names, position)} {error_message}")
        if array.dtype != object:
            raise ValueError(f"{description} must be numeric; got dtype {array.dtype}.")
        if is_exact(array):
            return np.asarray(exact(array), dtype=object)
    if array.dtype == object and isinstance(data, np.ndarray) and {*map(type, array.flat)} == {int}:
        return exact(array)  # numpy would average these to floats
    if not (keep_float32 and array.dtype == np.float32):
        array = array.astype(float, copy=False)
    if not is_in_range(array):
        magnitudes = np.abs(array, dtype=float)
        is_too_small = (magnitudes < MIN_MAGNITUDE) & (magnitudes > 0)
        index = tuple(np.argwhere(~(magnitudes <= MAX_MAGNITUDE) | is_too_small)[0])
        raise ValueError(
            f"{_describe_cell(description, names, index)} {_describe_invalid_value(array[index])}"
        )
    return array


def is_in_range(values: np.ndarray) -> bool:
    """Return whether every float is 0, or has a magnitude from MIN_MAGNITUDE to MAX_MAGNITUDE."""
    flat = values.ravel(order="K")
    for start in range(0, len(flat), _BLOCK_SIZE):
        magnitudes = np.abs(flat[start : start + _BLOCK_SIZE])
        if not float(magnitudes.max()) <= MAX_MAGNITUDE:  # also true of NaN
            return False
        has_small = magnitudes.dtype == float and magnitudes.min() < MIN_MAGNITUDE
        if has_small and ((magnitudes < MIN_MAGNITUDE) & (magnitudes > 0)).any():
            return False
    return True


def _to_array(data: Any, description: str) -> np.ndarray:
    if is_pandas(data, "DataFrame") or is_pandas(data, "Series"):
        types = list(data.dtypes) if data.ndim == 2 else [data.dtype]
        kinds = {dtype.kind for dtype in types}
        if kinds <= {*"iub"}:
            with contextlib.suppress(ValueError, TypeError):  # a missing value is named below
                return data.to_numpy(dtype=np.int64)
        if kinds <= {*"iubf"}:
            return data.to_numpy(dtype=_choose_float_type(types), na_value=np.nan)
        for name, dtype in zip(data.columns if data.ndim == 2 else [data.name], types, strict=True):
            if dtype.name == "category":
                raise ValueError(
                    f"column {name!r} of {description} holds categories, so is not numeric"
                )
        return data.to_numpy(dtype=object)
    if np.ma.is_masked(data):
        return data.astype(float).filled(np.nan)
    try:
        return np.asarray(data)
    except ValueError:
        raise ValueError(f"the rows of {description} are not all the same length") from None


def _choose_float_type(column_types: Any) -> type:
    return np.float32 if all(dtype == np.float32 for dtype in column_types) else float


def _describe_invalid_value(value: Any) -> str:
    """Return why `value` is not a number of a supported magnitude, or "" if it is one."""
    if isinstance(value, sp.Rational | Rational):
        # Exact rows are searched and ranked in floats, so they have the same limits.
        bits = int(value.numerator).bit_length() - int(value.denominator).bit_length()
        return "" if abs(bits) < 300 else describe_magnitude_error(abs(value))
    if isinstance(value, np.bool_):
        return ""
    if value is None or type(value).__name__ == "NAType" or value is sp.nan:
        return "is missing"
    if isinstance(value, Real | Decimal) or (
        isinstance(value, sp.Expr) and value.is_number and value.is_extended_real
    ):
        number = float(value)
        if not np.isfinite(number):
            return "is missing (NaN)" if np.isnan(number) else "is infinite"
        return describe_magnitude_error(abs(number))
    advice = "; rc.exact reads fractions" if isinstance(value, str) and "/" in value else ""
    return f"is not numeric: {value!r:.40}{advice}"


def describe_magnitude_error(magnitude: Any) -> str:
    """Return the end of a message about an unsupported `magnitude`, or "" if it is supported."""
    if magnitude > MAX_MAGNITUDE:
        return f"is too large (above {MAX_MAGNITUDE:g}); rescale it"
    if 0 < magnitude < MIN_MAGNITUDE:
        return f"is too near 0 (below {MIN_MAGNITUDE:g}); rescale it, or round it to 0"
    return ""


def _describe_cell(description: str, names: Names, position: tuple[int, ...]) -> str:
    if len(position) == 2:
        return f"row {position[0] + 1} of {describe_column(names, position[1])} in {description}"
    if position:
        return f"value {position[0] + 1} of {description}"
    return f"what was given as {description}"


def _is_exact_argument(other: Any) -> bool:
    try:
        return other is not None and is_exact(other)
    except ValueError:  # ragged rows, which are reported when that argument is validated
        return False


def validate_rows(
    data: Any, *others: Any, description: str = "the data", keep_float32: bool = False
) -> Rows:
    """Convert `data` to Rows. A flat list or a Series is one feature.

    Integers become exact if any argument in `others` is exact, and otherwise floats.
    """
    values = validate_numbers(data, description, keep_float32)
    if values.dtype.kind in "biu":  # integers take the number type of `others`
        any_exact = any(map(_is_exact_argument, others))
        values = np.asarray(exact(values), dtype=object) if any_exact else values.astype(float)
    names: Names = None
    index = None
    if is_pandas(data, "DataFrame"):
        names, index = tuple(data.columns), data.index
        if data.columns.has_duplicates:
            repeated = data.columns[data.columns.duplicated()][0]
            raise ValueError(f"column {repeated!r} appears twice in {description}")
    elif is_pandas(data, "Series"):
        names, index = (None if data.name is None else (data.name,)), data.index
    return Rows(
        values if values.ndim == 2 else values.reshape(-1, 1), names, index, values.ndim < 2
    )


def validate_points(
    data: Any,
    p: int,
    names: Names,
    *others: Any,
    description: str = "the data",
    keep_float32: bool = False,
) -> Rows:
    """Convert `data` to Rows of `p` features, selected by `names` if both sides have names.

    A flat list is one point, unless `p` is 1.
    """
    is_point = is_pandas(data, "Series") and p > 1
    if is_pandas(data, "Series") and p == 1 and names and isinstance(data.name, str):
        _require_columns([data.name], names, description)
    elif names and (is_point or is_pandas(data, "DataFrame")):
        columns = list(data.index if is_point else data.columns)
        # The default labels 0, 1, ... are not names.
        has_names = columns != list(range(p)) or set(names) == set(columns)
        if has_names and columns != list(names):
            _require_columns(columns, names, description)
            data = data.loc[list(names)] if is_point else data[list(names)]
    rows = validate_rows(data, *others, description=description, keep_float32=keep_float32)
    if rows.is_flat and p > 1:
        point_names = tuple(data.index) if is_point else None
        rows = replace(rows, values=rows.values.T, names=point_names, index=None)
    if rows.values.shape[1] != p:
        expected = "1 column" if p == 1 else f"{p} columns"
        raise ValueError(
            f"{description} must have {expected}, one per feature; got {rows.values.shape[1]}."
        )
    return rows


def _require_columns(columns: list[Any], names: tuple[Any, ...], description: str) -> None:
    present = set(columns)
    for name in names:
        if name not in present:
            raise ValueError(
                f"column {name!r} is missing from {description}; the features are {list(names)}"
            )


def validate_centers(centers: Any, rows: Rows) -> np.ndarray:
    """Return `centers` as an array with the number type and feature order of `rows`."""
    points = validate_points(
        centers, rows.values.shape[1], rows.names, rows.values, description="the centers"
    )
    return convert_like(points.values, like=rows.values)


def align_to_index(data: Any, index: Any, description: str) -> Any:
    """Reorder a Series or a DataFrame to match `index`. Return any other `data` unchanged.

    Raise ValueError if the two indexes do not name the same rows.
    """
    if index is None or not (is_pandas(data, "Series") or is_pandas(data, "DataFrame")):
        return data
    data_index = data.index
    if len(data_index) != len(index) or data_index.equals(index):
        return data  # the caller reports a wrong length
    is_shared = (
        data_index.isin(index)
        if data_index.nlevels == index.nlevels
        else np.zeros(len(data_index), dtype=bool)
    )
    if is_shared.all() and data_index.is_unique:
        return data.reindex(index)
    unmatched = data_index[~is_shared].tolist()
    cause = f"has {unmatched[0]!r}, which the rows lack" if unmatched else "repeats a name"
    raise ValueError(
        f"{description} cannot be paired with the rows, as their index {cause}. "
        "Give both the same index, or pass a plain array, such as series.to_numpy() or "
        "fit.labels, to pair them by position."
    )


def get_indexed_attribute(fit: Any, attribute: str) -> Any:
    """Return the "labels" or "weights" of `fit`, as a Series if its rows had an index."""
    values, index = getattr(fit, attribute), getattr(fit, "row_index", None)
    if values is None or index is None:
        return values

    import pandas as pd

    return pd.Series(values, index, copy=False)


def _validate_row_vector(data: Any, rows: Rows, parameter: str) -> np.ndarray:
    """Return `data` as a flat array with one number per row, aligned with `rows` by index."""
    values = validate_numbers(
        align_to_index(data, rows.index, f"the {parameter}"), f"the {parameter}"
    )
    n = len(rows.values)
    if values.shape not in [(n,), (n, 1)]:
        raise ValueError(
            f"{parameter} must have {n} values, one per row; got shape {values.shape}."
        )
    return values.ravel()


def validate_weights(weights: Any, rows: Rows) -> np.ndarray:
    """Return one weight per row, in the number type of `rows`. None gives weights of 1."""
    if weights is None:
        return np.full(len(rows.values), convert_like(1, like=rows.values))
    values = convert_like(_validate_row_vector(weights, rows, "weights"), like=rows.values)
    name = getattr(weights, "name", None)
    description = "the weights" if name is None else f"the weights (column {name!r})"
    if values.min() < 0:
        raise ValueError(
            f"{description} must not be negative, but row {(values < 0).argmax() + 1} is"
        )
    if values.max() == 0:
        raise ValueError(f"{description} are all zero")
    check_weight_range(values, description)
    return values


def check_weight_range(weights: np.ndarray, description: str) -> None:
    """Raise ValueError if a positive weight is outside MIN_WEIGHT to MAX_WEIGHT."""
    magnitudes = weights.astype(float, copy=False)
    is_out_of_range = (magnitudes > MAX_WEIGHT) | ((magnitudes < MIN_WEIGHT) & (magnitudes > 0))
    if is_out_of_range.any():
        row = is_out_of_range.argmax()
        raise ValueError(
            f"{description} must be 0 or from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}, but row {row + 1} "
            f"is {magnitudes[row]:g}; rescale them"
        )


def validate_labels(labels: Any, rows: Rows | None = None, k: int | None = None) -> np.ndarray:
    """Return `labels`, or a fit's labels, as integers from 0, and below `k` if it is given."""
    if _is_fit(labels):
        labels = get_indexed_attribute(labels, "labels")
    values = (
        _validate_row_vector(labels, rows, "labels")
        if rows
        else validate_numbers(labels, "the labels")
    )
    if values.dtype.kind not in "biu" and (values % 1 != 0).any():
        fractional = values[values % 1 != 0][0]
        raise ValueError(f"labels must be integers from 0; got {fractional}.")
    if values.min() < 0:
        raise ValueError(f"labels must be integers from 0; got {values.min()}.")
    if k is not None and values.max() >= k:
        raise ValueError(f"labels must be from 0 to {k - 1} for k={k}; got {values.max()}.")
    if values.max() >= max(values.size, 10**5):
        raise ValueError(f"labels must be consecutive integers from 0; got {values.max()}.")
    return values.astype(np.intp, copy=False).ravel()


def resolve_weights(labels: Any, weights: Any) -> Any:
    """Return `weights`, or the weights of `labels` if `weights` is None and `labels` is a fit."""
    if weights is None and _is_fit(labels) and hasattr(labels, "weights"):
        return get_indexed_attribute(labels, "weights")
    return weights


def _is_fit(labels: Any) -> bool:
    return hasattr(labels, "labels") and not is_pandas(labels, "Series")


def to_row_major(data: Any) -> Any:
    """Convert a large numeric DataFrame to C-ordered floats with one copy instead of two."""
    chunk_rows = 50_000
    if not is_pandas(data, "DataFrame") or len(data) <= chunk_rows:
        return data
    if any(dtype.kind not in "iubf" for dtype in data.dtypes):
        return data
    values: np.ndarray = np.empty(data.shape, _choose_float_type(data.dtypes))
    for start in range(0, len(data), chunk_rows):
        chunk = slice(start, start + chunk_rows)
        values[chunk] = data.iloc[chunk].to_numpy(values.dtype, na_value=np.nan)
    return type(data)(values, index=data.index, columns=data.columns, copy=False)


def validate_integer(value: Any, parameter: str, minimum: int = 1) -> int:
    """Return `value` as an int of at least `minimum`, or raise ValueError naming `parameter`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(
            f"{parameter} must be an integer of at least {minimum}; got {value!r:.40}."
        )
    return int(value)


def make_generator(seed: Any) -> np.random.Generator:
    """Return a random generator for `seed`. None gives different draws on each call."""
    if seed is not None:
        seed = validate_integer(seed, "seed", minimum=0)
    return np.random.default_rng(seed)


def count_distinct_rows(Z: np.ndarray, weights: np.ndarray, limit: int) -> int:
    """Count the distinct rows with positive weight, stopping at `limit`."""
    seen: set[Sequence[Any]] = set()
    start = 0
    while start < len(Z) and len(seen) < limit:
        block = slice(start, start + min(limit + start, 10_000))
        seen.update(map(tuple, Z[block][weights[block] != 0].tolist()))
        start = block.stop
    return min(len(seen), limit)


def validate_k(k: Any, Z: np.ndarray, weights: np.ndarray) -> int:
    """Return `k` as an int, which must not exceed the distinct rows with positive weight."""
    k = validate_integer(k, "k")
    distinct_count = count_distinct_rows(Z, weights, limit=k)
    if distinct_count < k:
        row_description = "rows" if weights.all() else "rows with a positive weight"
        raise ValueError(
            f"k must be at most the number of distinct {row_description}, {distinct_count}; "
            f"got {k}."
        )
    return k
