from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import riskclust as rc
from tests.riskclust.helpers import (
    TERRITORIES,
    assert_numbers_equal,
    for_both_number_types,
    make_blobs,
    parse_partition,
    to_floats,
)


@for_both_number_types
@pytest.mark.parametrize(
    ("k", "wcss", "count", "searched"),
    [
        (1, "34/3", 1, 1),
        (2, "8/3", 1, 31),
        (3, "11/6", 4, 90),
        (4, 1, 4, 65),
        (5, "1/2", 4, 15),
        (6, 0, 1, 1),
    ],
)
def test_optimum_of_the_territories_for_each_k(number_type, k, wcss, count, searched):
    best = rc.optimum(number_type(TERRITORIES), k)
    assert_numbers_equal(
        number_type, [best.wcss, rc.kmeans(number_type(TERRITORIES), k).wcss], [wcss, wcss]
    )
    assert (best.count, best.searched) == (count, searched)
    assert len({tuple(labels) for labels in rc.partitions(6, k)}) == searched


@for_both_number_types
def test_raw_units_split_the_territories_differently(number_type):
    X = number_type([[2, 5], [2, 10], [4, 5], [6, 10], [6, 15], [8, 15]])
    best = rc.optimum(X, 2)
    assert best.labels.tolist() == parse_partition("ABCD|EF")
    assert_numbers_equal(
        number_type, [best.wcss, rc.wcss(X, parse_partition("ABC|DEF"))], [38, "116/3"]
    )


def compute_wcss_by_definition(rows, weights, labels):
    total = Fraction(0)
    for cluster, j in product(set(labels), range(2)):
        members = [(r[j], w) for r, w, c in zip(rows, weights, labels, strict=True) if c == cluster]
        mean = Fraction(sum(x * w for x, w in members), sum(w for _, w in members))
        total += sum(w * (x - mean) ** 2 for x, w in members)
    return total


small_integers = st.integers(1, 4)


@given(
    st.lists(st.tuples(small_integers, small_integers, small_integers), min_size=3, max_size=7),
    st.integers(2, 3),
)
def test_optimum_matches_brute_force(table, k):
    rows, weights = [row[:2] for row in table], [row[2] for row in table]
    assume(len(set(rows)) >= k)
    totals = [
        compute_wcss_by_definition(rows, weights, labels) for labels in rc.partitions(len(rows), k)
    ]
    for number_type in (rc.exact, to_floats):
        best = rc.optimum(number_type(rows), k, weights)
        assert_numbers_equal(number_type, best.wcss, min(totals))
        assert best.count == totals.count(min(totals))


def test_exact_input_resolves_a_difference_below_float_precision():
    best = rc.optimum(rc.exact([0, 1 + Fraction(1, 10**30), 2]), 2)
    assert (best.labels.tolist(), best.count) == ([0, 1, 1], 1)


def test_a_row_without_weight_joins_its_nearest_center():
    assert rc.optimum([0, 1, 10, 99], 2, weights=[1, 1, 1, 0]).labels.tolist() == [0, 0, 1, 1]


def test_optimum_accepts_at_most_15_rows():
    Z = make_blobs(15, 2, 3)
    assert rc.optimum(Z, 3).wcss == pytest.approx(rc.kmeans(Z, 3).wcss)
    with pytest.raises(ValueError, match=r"Z must have at most 15 rows.* got 16"):
        rc.optimum(np.arange(16), 2)
