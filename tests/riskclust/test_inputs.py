import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import riskclust as rc
from tests.riskclust.helpers import (
    TERRITORIES,
    assert_numbers_equal,
    for_both_number_types,
    to_floats,
)

TABLE = pd.DataFrame({"frequency": [2, 2, 4, 6, 6, 8], "severity": [5.0, 10, 5, 10, 15, 15]})
HALVES = [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (9.2, "46/5"),
        (np.float32(9.2), "46/5"),
        (sp.Float(9.2), "46/5"),
        (Decimal("9.2"), "46/5"),
        (1e-7, "1/10000000"),
        (" −8/3 ", "-8/3"),
        ("8 / 3", "8/3"),
        (Fraction(1, 3), "1/3"),
        (True, "1"),
        (10**30 + 1, str(10**30 + 1)),
        (sp.sqrt(2), "sqrt(2)"),
    ],
)
def test_exact_converts_decimals_by_their_text(typed, expected):
    assert_numbers_equal(rc.exact, rc.exact(typed), expected)
    assert_numbers_equal(rc.exact, rc.exact([[typed, 1]]), [[expected, 1]])


@pytest.mark.parametrize(
    "value", [np.nan, np.inf, None, "1/0", "abs(1)", "1e999999999", sp.Symbol("x"), sp.oo, 1j]
)
def test_exact_rejects_non_numbers(value):
    with pytest.raises(ValueError, match="not a number"):
        rc.exact([1, value])


def test_exact_keeps_a_dataframes_names_and_names_a_bad_column():
    assert rc.exact(TABLE / 10).loc[0, "severity"] == sp.Rational(1, 2)
    with pytest.raises(ValueError, match="column 'region'"):
        rc.exact(TABLE.assign(region="north"))


@pytest.mark.parametrize(
    ("rows", "others", "number_type"),
    [
        ([1, 2], {}, to_floats),
        ([True, False], {}, to_floats),
        ([Fraction(1), 2], {}, rc.exact),
        (sp.Matrix([1, 2]), {}, rc.exact),
        (np.array([1, 2], dtype=object), {}, rc.exact),
        (np.array([1, 2], dtype=np.uint8), {}, to_floats),
        (np.array([1, 2], dtype=np.float32), {}, to_floats),
        (pd.Series([1, 2], dtype="Int64"), {}, to_floats),
        (pd.DataFrame({"a": [Decimal(1), Decimal(2)]}), {}, to_floats),
        ([1, 2], {"weights": rc.exact([1, 1])}, rc.exact),
        ([1.0, 2.0], {"weights": rc.exact([1, 1])}, to_floats),
        (rc.exact([1, 2]), {"weights": [1.0, 1.0]}, rc.exact),
    ],
)
def test_row_dtype_selects_exact_or_float_arithmetic(rows, others, number_type):
    assert_numbers_equal(number_type, rc.wcss(rows, [0, 0], **others), "1/2")


CALLS = {
    "Scale.fit": rc.Scale.fit,
    "standardize": rc.Scale([0, 0], [1, 1]).standardize,
    "nearest": lambda Z: rc.nearest(Z, [[0, 0]]),
    "kmeans": lambda Z: rc.kmeans(Z, 2),
    "lloyd": lambda Z: rc.lloyd(Z, 2),
    "predict": rc.kmeans(TABLE, 2).predict,
    "wcss": lambda Z: rc.wcss(Z, HALVES),
    "profile": lambda Z: rc.profile(Z, HALVES),
    "optimum": lambda Z: rc.optimum(Z, 2),
    "linkage": rc.linkage,
    "elbow": rc.elbow,
    "silhouette": lambda Z: rc.silhouette(Z, HALVES),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_error_names_the_invalid_column_and_the_cause(call):
    for column, message in [
        ([1, 2, np.nan, 4, 5, 6], "row 3 of column 'severity' .* missing"),
        (pd.array([1, None, 3, 4, 5, 6], dtype="Int64"), "row 2 of column 'severity' .* missing"),
        ([1, 2, 3, -np.inf, 5, 6], "row 4 of column 'severity' .* infinite"),
        ([1, 2, 3, 4, 5, 1e200], "row 6 of column 'severity' .* too large"),
        (list("123456"), "column 'severity' .* not numeric"),
        (pd.Categorical([1, 2, 3, 1, 2, 3]), "column 'severity' .* not numeric"),
        (pd.date_range("2024-01-01", periods=6), "column 'severity' .* not numeric"),
    ]:
        with pytest.raises(ValueError, match=message):
            call(TABLE.assign(severity=column))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.kmeans([[1, 2], [3, None]], 1), "row 2 of column 2 .* missing"),
        (lambda: rc.kmeans([[1, "a"], [3, 4]], 1), "row 1 of column 2 .* not numeric"),
        (lambda: rc.kmeans([[1, "8/3"]], 1), "rc.exact reads fractions"),
        (lambda: rc.kmeans([[sp.S(1), sp.oo]], 1), "column 2 .* infinite"),
        (lambda: rc.kmeans(np.ma.masked_equal([1, 2], 2), 1), "value 2 .* missing"),
        (lambda: rc.kmeans([[1, 2], [3]], 1), "not all the same length"),
        (lambda: rc.exact([[1, 2], [3]]), "not all the same length"),
        (lambda: rc.kmeans([], 1), "the data must not be empty"),
        (lambda: rc.kmeans(np.ones((2, 2, 2)), 1), r"2 dimensions; got shape \(2, 2, 2\)"),
        (lambda: rc.kmeans(TABLE[["severity"] * 2], 1), "'severity' appears twice"),
        (lambda: rc.kmeans(TABLE), "k, centers or labels is required"),
        (lambda: rc.kmeans(TABLE, 0), "k must be an integer of at least 1; got 0"),
        (lambda: rc.kmeans(TABLE, 2.5), "k must be an integer .* got 2.5"),
        (lambda: rc.kmeans(TABLE, 2, restarts=0), "restarts must be"),
        (lambda: rc.kmeans([1, 1, 2, 2], 3), "k must be .* distinct rows, 2; got 3"),
        (lambda: rc.kmeans([1, 2, 3], 3, weights=[1, 0, 1]), "with a positive weight, 2"),
        (lambda: rc.kmeans(TABLE, 3, centers=[[0, 0], [1, 1]]), "must have k=3 rows; got 2"),
        (lambda: rc.kmeans(TABLE, centers=[[0, 0, 0]]), "centers must have 2 columns.* got 3"),
        (lambda: rc.kmeans(TABLE, centers=[[0, 0]], labels=HALVES), "exclusive; got both"),
        (
            lambda: rc.kmeans(TABLE, labels=[1, 1, 1, 2, 2, 2]),
            "no row with label 0.* numbered from 0",
        ),
        (lambda: rc.kmeans(TABLE, 2, labels=[1, 1, 1, 2, 2, 2]), "from 0 to 1 for k=2; got 2"),
        (lambda: rc.kmeans(TABLE, 2, weights=[1, 1]), "weights must have 6 values"),
        (lambda: rc.kmeans(TABLE, 2, weights=[0] * 6), "all zero"),
        (lambda: rc.kmeans(TABLE, 2, weights=5 - TABLE.frequency), "'frequency'.* negative.* 4"),
        (lambda: rc.centroids(TABLE, HALVES, [0, 0, 0, 1, 1, 1]), "all zeros for label 0"),
        (lambda: rc.wcss(TABLE, [0, 1]), "labels must have 6 values"),
        (lambda: rc.wcss([1, 2], [0, 0.5]), "integers from 0; got 0.5"),
        (lambda: rc.wcss([1, 2], [0, -1]), "from 0; got -1"),
        (lambda: rc.wcss([1, 2], [0, 10**12]), "from 0; got 1000000000000"),
        (lambda: rc.nearest([1, 2, 3], [[0, 0]]), "the data must have 2 columns.* got 3"),
    ],
)
def test_invalid_argument_error_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@for_both_number_types
def test_dataframes_keep_names_and_are_matched_by_them(number_type):
    X = rc.exact(TABLE) if number_type is rc.exact else TABLE
    scale = rc.Scale(mean=[4, 10], sd=[2, 5], names=X.columns)
    Z = scale.standardize(X.set_axis(list("ABCDEF")))
    fit = rc.kmeans(Z, 2)
    assert list(Z.index) == list("ABCDEF")
    assert_numbers_equal(number_type, fit.centers["frequency"], ["-2/3", "4/3"])
    assert_numbers_equal(number_type, scale.restore(fit.centers).loc[2, "severity"], "40/3")

    # In the wrong order by position, this point would go to the other cluster.
    new = pd.DataFrame({"note": ["x"], "severity": [-4], "frequency": [4]})
    assert fit.predict(new).tolist() == [1]
    assert fit.predict(new.iloc[0]).tolist() == [1]
    assert fit.predict([-4, 4]).tolist() == [0]
    assert rc.nearest(new, fit.centers).labels.tolist() == [1]
    assert_numbers_equal(number_type, scale.standardize(X.iloc[:, ::-1]), TERRITORIES)
    assert_numbers_equal(number_type, rc.wcss(Z, fit, centers=fit.centers.iloc[:, ::-1]), "8/3")
    with pytest.raises(ValueError, match="column 'severity' is missing"):
        fit.predict(new.rename(columns={"severity": "cost"}))


def test_inputs_are_not_modified():
    Z, weights, labels = to_floats(TERRITORIES), np.ones(6), np.array([0, 1, 1, 0, 0, 1])
    for array in (Z, weights, labels):
        array.flags.writeable = False
    assert rc.kmeans(Z, labels=labels, weights=weights).sizes.tolist() == [3, 3]
    assert rc.Scale.fit(Z).standardize(Z).shape == (6, 2)


def test_small_input_imports_no_heavy_library():
    code = """
import sys, numpy as np, riskclust as rc
Z = np.random.default_rng(0).normal(size=(1000, 2))
rc.profile(Z, rc.kmeans(Z, 3, restarts=2)), rc.linkage(Z[:6])
print([name for name in ("numba", "pandas", "matplotlib", "scipy") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
