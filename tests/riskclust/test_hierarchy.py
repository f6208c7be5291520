import numpy as np
import pytest
import sympy as sp
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

import riskclust as rc
from tests.riskclust.helpers import (
    TERRITORIES,
    assert_numbers_equal,
    for_both_number_types,
    make_blobs,
)

METHODS = ["single", "complete", "average", "centroid"]


@for_both_number_types
@pytest.mark.parametrize(
    ("method", "last"),
    [
        ("single", "sqrt(5)"),
        ("complete", "2*sqrt(2)"),
        ("average", "sqrt(5)/2 + sqrt(2)"),
        ("centroid", "5/2"),
    ],
)
def test_linkage_matches_hand_calculation(number_type, method, last):
    tree = rc.linkage(number_type([[0, 0], [2, 2], [1, 0]]), method)
    assert_numbers_equal(number_type, tree.heights, [1, last])
    assert tree.merges == [((0,), (2,)), ((0, 2), (1,))]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n", "number_type"), [(9, rc.exact), (30, np.asarray), (200, np.asarray)])
def test_agrees_with_scipy(method, n, number_type):
    Z = make_blobs(n, 3, 3).round(2 if number_type is rc.exact else 12)
    expected = hierarchy.linkage(Z, method)
    tree = rc.linkage(number_type(Z), method)
    np.testing.assert_allclose(tree.matrix, expected)
    np.testing.assert_allclose(tree.heights.astype(float), expected[:, 2])
    from_table = rc.linkage(distances=squareform(pdist(Z)), method=method)
    np.testing.assert_allclose(from_table.matrix, expected)
    assert adjusted_rand_score(tree.cut(3), hierarchy.fcluster(expected, 3, "maxclust")) == 1


@for_both_number_types
def test_ties_go_to_the_lowest_rows_and_are_reported(number_type):
    tree = rc.linkage(number_type(TERRITORIES), "complete")
    assert tree.merges[:3] == [((0,), (1,)), ((3,), (4,)), ((0, 1), (2,))]
    assert tree.tied.tolist() == [True, True, True, False, False]
    assert_numbers_equal(number_type, tree.heights, [1, 1, "sqrt(2)", "sqrt(2)", "sqrt(13)"])


@for_both_number_types
def test_cut_by_k_and_by_height(number_type):
    tree = rc.linkage(number_type(["1", "0.1", "0.4", "1.1"]), "single")
    assert tree.cut(1).tolist() == [0, 0, 0, 0]
    assert tree.cut(4).tolist() == tree.cut(height=0).tolist() == [0, 1, 2, 3]
    assert tree.cut(height=0.29).tolist() == [0, 1, 2, 0]
    assert tree.cut(height=0.3).tolist() == tree.cut(2).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.linkage([1, 2], "ward"), "one of single, complete, average, centroid"),
        (lambda: rc.linkage([1]), "Z must have from 2 to .* got 1"),
        (lambda: rc.linkage(rc.exact(range(61))), "60 exact rows; got 61"),
        (lambda: rc.linkage(np.arange(20_001)), "20,000 float rows"),
        (lambda: rc.linkage(), "exactly one of Z and distances; got neither"),
        (lambda: rc.linkage(distances=[1, 2, 3]), r"square matrix; got shape \(3, 1\)"),
        (lambda: rc.linkage(distances=[[0, -1], [-1, 0]]), "non-negative; got -1"),
        (lambda: rc.linkage(distances=[[0, 1], [1, 3]]), "0 on the diagonal; got 3"),
        (lambda: rc.linkage(distances=[[0, 1], [2, 0]]), r"symmetric; got 1.0 at \[0, 1\]"),
        (lambda: rc.linkage([1, 2]).cut(3), "at most the number of rows, 2; got 3"),
        (lambda: rc.linkage([1, 2]).cut(), "exactly one of k and height; got k=None"),
    ],
)
def test_invalid_arguments_raise_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("unit", [1e-95, 1, 1e95])
def test_correlation_distances_agree_with_numpy_in_any_unit(unit):
    X = make_blobs(70, 5, 3)
    d = rc.correlation_distances(X * unit)
    np.testing.assert_allclose(d, 1 - np.corrcoef(X), atol=1e-12)
    expected = hierarchy.linkage(X, "average", "correlation")[:, 2]
    np.testing.assert_allclose(rc.linkage(distances=d, method="average").heights, expected, 1e-6)


def test_exact_correlation_distances_ignore_offset_and_scale():
    d = rc.correlation_distances(rc.exact([[1, 2, 3], [15, 25, 35], [3, 2, 1], [0, 0, 1]]))
    assert d[0].tolist() == [0, 0, 2, 1 - sp.sqrt(3) / 2]
    assert rc.linkage(distances=d).heights.tolist() == [0, 1 - sp.sqrt(3) / 2, 2]


@for_both_number_types
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 2, 3], [0.1, 0.1, 0.1]], "row 2 .* the same value"),
        ([1, 2, 3], "at least 2 features"),
        ([[1, 2, 3]], "X must have from 2 to .* got 1"),
    ],
)
def test_rows_with_no_correlation_are_refused(number_type, rows, message):
    with pytest.raises(ValueError, match=message):
        rc.correlation_distances(number_type(rows))
