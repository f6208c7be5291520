"""Column lookup by name, and checks that columns are suitable for clustering."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from riskclust.errors import format_suggestion
from riskclust.inputs import describe_magnitude_error, is_in_range
from riskclust.tables.numbers import parse_column

# The last word of a name says what a column is: `region` is a code, `region_size` is not.
_ID_WORDS = {"id", "uuid", "identifier", "policyid", "idpol"}
_SERIAL_WORDS = {"policy", "number", "no", "nr", "num", "key", "ref", "index", "row", "customer"}
_CODE_WORDS = {
    *("code", "cd", "zip", "zipcode", "postcode", "postalcode", "category", "type", "class"),
    *("region", "territory", "zone", "state", "county", "province", "district", "segment"),
    *("cluster", "sex", "gender", "make", "brand", "model", "occupation", "fuel", "status"),
}
_YES_NO = [("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t"), ("0", "1")]


def to_name_list(names: Any) -> list[Any]:
    """Return one column name, or an iterable of them, as a list."""
    return [names] if isinstance(names, str) else list(names)


def find_column(table: pd.DataFrame, name: Any) -> Any:
    """Return the column name that matches `name`, ignoring case, spaces and underscores."""
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"table must be a DataFrame; got {type(table).__name__}.")
    if not isinstance(name, str | int):
        raise ValueError(f"A column name must be a str or an int; got {type(name).__name__}.")
    matches = [column for column in table if column == name]
    if not matches:
        matches = [column for column in table if _normalize_name(column) == _normalize_name(name)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ValueError(f"more than one column is named like {name!r}: {matches}")
    names = [str(column) for column in table]
    suggestion = format_suggestion(name, names)
    raise ValueError(f"there is no column {name!r}.{suggestion} The columns are {names}")


def check_features(
    table: pd.DataFrame, features: Any, response: Any = None, allow: Iterable[Any] = ()
) -> list[Any]:
    """Check that columns are suitable for clustering, and return their exact names.

    Parameters
    ----------
    table : DataFrame
        The table. Column names match regardless of case, spaces and underscores.
    features : str or list of str
        The columns to check.
    response : str, optional
        The column to predict, which no feature may equal or reveal.
    allow : list of str, default=()
        Features that are measurements although they look like identifiers or category codes. Those
        are detected from names and values.

    Returns
    -------
    list
        The feature names as `table` spells them.

    Raises
    ------
    ValueError
        If a feature is absent, repeated, incomplete, not numeric, an identifier, a category code,
        or the response or a copy of it. The message names the column.

    Examples
    --------
    >>> import riskclust as rc
    >>> policies = rc.datasets.simulated(100)
    >>> rc.check_features(policies, ["Driver Age", "annual_miles"], response="claims")
    ['driver_age', 'annual_miles']
    """
    names = [find_column(table, name) for name in to_name_list(features)]
    if not names:
        raise ValueError("features must name at least one column; got none.")
    allowed = [find_column(table, name) for name in to_name_list(allow)]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"column {name!r} is listed twice, so it would count twice")
        if response is not None:
            check_not_response(table, name, response)
        label_type = None if name in allowed else _classify_label_column(table[name])
        if label_type:
            is_numeric = table[name].dtype.kind in "iuf"
            advice = f" If it is a measurement, give allow=[{name!r}]." if is_numeric else ""
            raise ValueError(
                f"column {name!r} looks like {label_type}: the distance between two of its values "
                f"means nothing. Leave it out of the features.{advice}"
            )
        to_floats(table[name])
    return names


def check_not_response(table: pd.DataFrame, name: Any, response: Any) -> None:
    """Raise ValueError if column `name` is `response`, is linear in it, or has the same zeros."""
    response = find_column(table, response)
    if name == response:
        raise ValueError(
            f"column {name!r} is the response. It is not known when a policy is priced, so a "
            "model that used it would only seem to predict. Leave it out."
        )
    x, y = _to_comparable_floats(table[name]), _to_comparable_floats(table[response])
    if x is None or y is None or not np.ptp(x) or not np.ptp(y):
        return
    x, y = x / abs(x).max(), y / abs(y).max()  # so that no square overflows or underflows
    same_zeros = 5 <= np.count_nonzero(y) <= len(y) - 5 and np.array_equal(x != 0, y != 0)
    if same_zeros or (len(y) >= 10 and abs(np.corrcoef(x, y)[0, 1]) > 1 - 1e-9):
        raise ValueError(
            f"column {name!r} gives away the response, {response!r}: one can be read from the "
            "other. Leave it out."
        )


def describe_row(column: pd.Series, index: Any) -> str:
    """Return the phrase for a row in a message, from an index named "row" or counting from 1."""
    return f"row {column.index[index] if column.index.name == 'row' else index + 1}"


def get_row_weights(table: pd.DataFrame, weight: Any) -> np.ndarray:
    """Return the column named `weight` as floats, or ones if `weight` is None."""
    if weight is None:
        return np.ones(len(table))
    return to_nonnegative_floats(table[find_column(table, weight)], "weight")


def to_nonnegative_floats(column: pd.Series, role: str) -> np.ndarray:
    """Convert `column` to floats. Raise ValueError, naming its `role`, if one is negative."""
    values = to_floats(column)
    for row in np.flatnonzero(values < 0)[:1]:
        raise ValueError(f"the {role}, {column.name!r}, is negative in {describe_row(column, row)}")
    return values


def to_floats(column: pd.Series) -> np.ndarray:
    """Convert `column` to finite floats, or raise ValueError naming the first invalid row."""
    check_complete(column)
    if column.dtype.kind in "iufb":
        values = column.to_numpy(dtype=float)
    else:
        values = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(dtype=float)
        # One word makes the whole column text. Report that word, not an earlier number such as 0,5.
        if words := [x for x in column[np.isnan(values)].unique() if not parse_column([str(x)])]:
            values = np.where(column.isin(words), np.nan, 0)
    for row in np.flatnonzero(~np.isfinite(values))[:1]:
        raise ValueError(
            f"{describe_row(column, row)} of column {column.name!r} holds "
            f"{str(column.iloc[row])!r:.40}, which cannot be used as a number"
        )
    if not is_in_range(values):
        for row, magnitude in enumerate(abs(values)):
            if error := describe_magnitude_error(magnitude):
                raise ValueError(f"{describe_row(column, row)} of column {column.name!r} {error}")
    return values


def check_complete(column: pd.Series) -> None:
    """Raise ValueError if `column` has missing values."""
    missing_rows = np.flatnonzero(column.isna())
    if len(missing_rows):
        raise ValueError(
            f"column {column.name!r} is missing in {len(missing_rows):,} of {len(column):,} rows, "
            f"first in {describe_row(column, missing_rows[0])}. Fill the gaps, leave the column "
            "out, or set those rows aside (rc.Portfolio does with skip_incomplete=True)."
        )


def parse_binary_column(column: pd.Series) -> np.ndarray | None:
    """Return 1 for yes and 0 for no, or None if `column` holds any other value."""
    codes, distinct = pd.factorize(column)
    if len(distinct) > 10 or (codes < 0).any():
        return None
    words = np.array([str(value).strip().lower().removesuffix(".0") for value in distinct])
    for pair in _YES_NO:
        if set(words) <= set(pair):
            return (words == pair[1]).astype(float)[codes]
    return None


def split_name(name: Any) -> list[str]:
    """Split a name such as PolicyID or zip_code into lowercase words."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def _normalize_name(name: Any) -> str:
    return re.sub(r"[\s_]", "", str(name)).casefold()


def _to_comparable_floats(column: pd.Series) -> np.ndarray | None:
    if column.dtype.kind not in "iufb":
        return parse_binary_column(column)
    return np.nan_to_num(column.to_numpy(dtype=float, na_value=0), posinf=0, neginf=0)


def _classify_label_column(column: pd.Series) -> str | None:
    """Return "an identifier" or "a category code" if `column` looks like one, or else None."""
    values, words = column.dropna(), split_name(column.name) or [""]
    if values.empty or values.dtype.kind == "b":
        return None
    if values.dtype.kind not in "iuf":
        sample = values.head(1000)
        is_numeric = np.mean([bool(parse_column([str(cell)])) for cell in sample]) >= 0.5
        has_leading_zeros = sample.astype(str).str.fullmatch(r"0\d+").any()
        if has_leading_zeros or not is_numeric or values.dtype.name == "category":
            return "an identifier" if values.is_unique else "a category code"
        # Numbers stored as text. `to_floats` reports any word among them.
        values = pd.to_numeric(values, errors="coerce").dropna()
    if not np.array_equal(values, values.round()):
        return None
    if words[-1] in _CODE_WORDS:
        return "a category code"
    is_consecutive = len(values) >= 20 and values.max() - values.min() < 1.2 * len(values)
    is_serial = (words[-1] in _SERIAL_WORDS or is_consecutive) and values.is_unique
    is_policy_number = words[0] == "policy" and words[-1] in _SERIAL_WORDS
    return "an identifier" if is_serial or is_policy_number or words[-1] in _ID_WORDS else None
