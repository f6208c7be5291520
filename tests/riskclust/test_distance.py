import numpy as np
import pandas as pd
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import riskclust as rc
from tests.riskclust.helpers import (
    assert_numbers_equal,
    for_both_number_types,
    make_blobs,
    to_floats,
)


def test_agrees_with_scipy():
    Z = make_blobs(20_000, 3, 4)
    table = cdist(Z, Z[:7], "sqeuclidean")
    result = rc.nearest(Z, Z[:7])
    np.testing.assert_allclose(rc.sq_distances(Z, Z[:7]), table)
    np.testing.assert_allclose(result.sq_distances, table)
    assert np.array_equal(result.labels, table.argmin(axis=1))
    assert not result.tied.any()


@for_both_number_types
def test_flat_list_is_a_point_or_a_single_feature(number_type):
    assert_numbers_equal(number_type, rc.sq_distances(number_type([1, 0]), [2, 1]), 2)
    assert_numbers_equal(
        number_type, rc.sq_distances(number_type([1, 0]), [[0, 0], [2, 1]]), [1, 2]
    )
    assert_numbers_equal(
        number_type, rc.sq_distances(number_type([[1, 0], [0, 0]]), [2, 1]), [[2], [5]]
    )
    assert_numbers_equal(
        number_type, rc.sq_distances(number_type([1, 5]), [[0], [2]]), [[1, 1], [25, 9]]
    )
    result = rc.nearest(number_type([1, 5, -1]), [0, 2])
    assert result.labels.tolist() == [0, 1, 0]
    assert result.tied.tolist() == [True, False, False]


def test_two_series_are_matched_by_name():
    assert rc.sq_distances(pd.Series({"a": 1, "b": 0}), pd.Series({"b": 1, "a": 3})) == 5


def test_subtracts_before_squaring():
    result = rc.nearest([[1e8 + 0.6]], [[1e8], [1e8 + 1]])
    np.testing.assert_allclose(result.sq_distances, [[0.36, 0.16]], rtol=1e-6)
    assert (result.labels[0], result.tied[0]) == (1, False)


def test_difference_above_rounding_error_is_not_a_tie():
    assert rc.nearest([1 + 1e-12], [0, 2]).labels[0] == 1
    assert rc.nearest([1.1e-20], [0, 2e-20]).labels[0] == 1
    assert rc.nearest([[1e16, 0.6]], [[1e16, 0], [1e16, 1]]).labels[0] == 1
    assert rc.nearest(rc.exact([1 + sp.Rational(1, 10**40)]), [0, 2]).labels[0] == 1


def test_ties_between_roots_are_found():
    root = sp.sqrt(2)
    assert rc.nearest(rc.exact([[1, 0]]), [[1 + root, 1], [1, sp.sqrt(3)]]).tied[0]
    assert rc.nearest(rc.exact([[root, 0]]), [[1, 0], [root, root - 1]]).tied[0]


tenths = st.lists(st.tuples(st.integers(-4, 4), st.integers(-4, 4)), min_size=2, max_size=12)


@given(tenths, tenths, st.sampled_from([0, 7, 1000, 10**8]))
def test_float_ties_match_exact_ties(points, centers, offset):
    expected = cdist(points, centers, "sqeuclidean")  # whole numbers, so free of rounding
    for number_type in (rc.exact, to_floats):
        result = rc.nearest(
            *(number_type(rc.exact(each) / 10 + offset) for each in (points, centers))
        )
        assert np.array_equal(result.closest, expected == expected.min(axis=1, keepdims=True))
        assert np.array_equal(result.labels, expected.argmin(axis=1))
