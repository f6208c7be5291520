import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

import riskclust as rc
from tests.riskclust.helpers import (
    assert_numbers_equal,
    for_both_number_types,
    make_blobs,
    to_floats,
)

RAW = [[2, 5], [2, 10], [4, 5], [6, 10], [6, 15], [8, 15]]


@for_both_number_types
@pytest.mark.parametrize(("ddof", "wcss"), [(1, "85/33"), (0, "34/11")])
def test_fit_uses_the_sample_mean_and_sd(number_type, ddof, wcss):
    scale = rc.Scale.fit(number_type(RAW), ddof=ddof)
    Z = scale.standardize(number_type(RAW))
    assert_numbers_equal(number_type, scale.mean, ["14/3", 10])
    assert_numbers_equal(number_type, rc.kmeans(Z, 2).wcss, wcss)
    assert_numbers_equal(number_type, scale.restore(Z), RAW)


def test_agrees_with_pandas_and_scikit_learn():
    X = pd.DataFrame(make_blobs(200, 3, 2), columns=list("abc"))
    weights = np.arange(200) % 4
    pd.testing.assert_frame_equal(rc.Scale.fit(X).standardize(X), (X - X.mean()) / X.std())
    stated = rc.Scale(X.mean(), X.std()[::-1])
    pd.testing.assert_frame_equal(stated.standardize(X), (X - X.mean()) / X.std())
    reference = StandardScaler().fit(X, sample_weight=weights)
    np.testing.assert_allclose(rc.Scale.fit(X, ddof=0, weights=weights).sd, reference.scale_)


def test_large_offset_loses_no_precision():
    assert_numbers_equal(to_floats, rc.Scale.fit(1e14 + np.array([1.0, 2, 3])).sd, [1])


def test_row_dtype_selects_the_arithmetic_of_standardize():
    scale = rc.Scale(rc.exact([10, 5]), rc.exact([4, 2]))
    assert_numbers_equal(to_floats, scale.standardize([9.2, 6.6]), ["-1/5", "4/5"])
    assert_numbers_equal(rc.exact, scale.standardize([9, 6]), ["-1/4", "1/2"])
    assert_numbers_equal(rc.exact, rc.Scale(9.2, 0.1).standardize(rc.exact(10)), 8)


def test_a_series_is_a_feature_or_a_point():
    miles = pd.Series([1, 2, 3], index=list("xyz"), name="miles")
    pd.testing.assert_series_equal(rc.Scale.fit(miles).standardize(miles), miles - 2.0)
    scale = rc.Scale([4, 10], [2, 5], names=["a", "b"])
    assert scale.standardize(pd.Series({"b": 20, "a": 2})).to_dict() == {"a": -1, "b": 2}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.Scale.fit(pd.DataFrame({"a": [1, 2, 3], "b": 0.1})), "column 'b' is constant"),
        (lambda: rc.Scale.fit([0.3, 0.1 + 0.2, 0.3]), "column 1 is constant"),
        (lambda: rc.Scale.fit(rc.exact([[1, 2], [3, 2]])), "column 2 is constant"),
        (lambda: rc.Scale.fit([[1, 2]]), "X must have at least 2 rows.* got 1"),
        (lambda: rc.Scale([0, 0], [1, 0], ["a", "b"]), "positive; got 0 for column 'b'"),
        (
            lambda: rc.Scale(0, 1, "miles").standardize(pd.Series([1], name="age")),
            "'miles' is missing",
        ),
        (lambda: rc.Scale([0, 0], [1]), "mean has 2 and sd has 1"),
        (lambda: rc.Scale([0, np.nan], [1, 1]), "value 2 of the means is missing"),
        (lambda: rc.Scale([0, 0], [1, 1]).standardize([[1], [2]]), "must have 2 columns.* got 1"),
    ],
)
def test_invalid_scale_raises_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()
