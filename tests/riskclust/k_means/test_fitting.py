import sys
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import riskclust as rc
from tests.riskclust.helpers import (
    TERRITORIES,
    assert_numbers_equal,
    for_both_number_types,
    make_blobs,
    parse_partition,
    to_floats,
)


@pytest.fixture(autouse=True, scope="module")
def limit_to_one_thread():
    """Limit scikit-learn to one thread, because its threads contend with parallel tests."""
    with threadpool_limits(1):
        yield


@for_both_number_types
def test_each_state_of_a_run_from_centers(number_type):
    first, second, third, last = rc.lloyd(number_type([0, 2, 4, 10]), centers=[0, 2])
    assert_numbers_equal(number_type, first.sq_distances, [[0, 4], [4, 0], [16, 4], [100, 64]])
    assert_numbers_equal(number_type, first.centers, [[0], ["16/3"]])
    assert_numbers_equal(number_type, [first.assigned_wcss, first.wcss], [68, "104/3"])
    assert first.moved.tolist() == [0, 1, 2, 3]
    assert (second.labels.tolist(), second.moved.tolist()) == ([0, 0, 1, 1], [1])
    # 4 is midway between the centers 1 and 7, and goes to the first.
    assert_numbers_equal(number_type, third.old_centers, [[1], [7]])
    assert (third.tied.tolist(), third.moved.tolist()) == ([False, False, True, False], [2])
    assert (last.iteration, last.converged, third.converged, len(last.moved)) == (4, True, False, 0)
    assert_numbers_equal(number_type, last.wcss, 8)


@for_both_number_types
def test_local_optimum_is_a_fixed_point(number_type):
    (state,) = rc.lloyd(number_type(TERRITORIES), labels=parse_partition("ACDF|BE"))
    assert_numbers_equal(number_type, state.wcss, "41/4")
    assert state.converged


@for_both_number_types
def test_every_start_from_two_territories_reaches_the_best(number_type):
    Z = number_type(TERRITORIES)
    for pair in combinations(range(6), 2):
        assert_numbers_equal(number_type, rc.kmeans(Z, centers=Z[list(pair)]).wcss, "8/3")


@for_both_number_types
def test_three_clusters_have_eight_fixed_points(number_type):
    def is_fixed_point(labels):
        assignment = rc.nearest(
            number_type(TERRITORIES), rc.centroids(number_type(TERRITORIES), labels)
        )
        return assignment.closest[range(6), labels].all()

    assert sum(map(is_fixed_point, rc.partitions(6, 3))) == 8


@for_both_number_types
def test_an_emptied_cluster_takes_the_farthest_row(number_type):
    first, *_, last = rc.lloyd(number_type(TERRITORIES), labels=parse_partition("ADE|BCF"))
    assert_numbers_equal(number_type, first.old_centers, [["1/3", 0], ["1/3", 0]])
    assert first.tied.all()
    assert (first.emptied, first.labels.tolist()) == ((1,), parse_partition("ABCDE|F"))
    assert_numbers_equal(number_type, last.wcss, "8/3")


@for_both_number_types
def test_refill_skips_singleton_clusters_and_zero_weight_rows(number_type):
    Z, weights = number_type([0, 1, 2, 9, 100]), [1, 1, 1, 0, 1]
    first = next(rc.lloyd(Z, centers=[0, 60, -50, -60], weights=weights))
    assert (first.emptied, first.labels.tolist()) == ((2, 3), [0, 3, 2, 0, 1])


def test_rows_that_differ_only_by_rounding_do_not_cycle():
    fit = rc.kmeans([0.3, 0.1 + 0.2, 5], 3)
    assert fit.converged and fit.sizes.tolist() == [1, 1, 1]


@for_both_number_types
def test_initial_centers_keep_their_order_and_restarts_sort_clusters(number_type):
    Z = number_type(TERRITORIES)
    assert rc.kmeans(Z, centers=Z[[5, 0]]).labels.tolist() == parse_partition("DEF|ABC")
    for seed in range(8):
        assert rc.kmeans(Z, 2, restarts=1, seed=seed).labels.tolist() == parse_partition("ABC|DEF")
        assert rc.kmeans(Z[::-1], 2, seed=seed).labels.tolist() == parse_partition("DEF|ABC")


@for_both_number_types
def test_max_iter_stops_a_run(number_type):
    fit = rc.kmeans(number_type([0, 2, 4, 10]), centers=[0, 2], max_iter=2)
    assert (fit.iterations, fit.converged) == (2, False)
    assert_numbers_equal(number_type, fit.centers, [[1], [7]])
    assert not rc.kmeans(number_type(TERRITORIES), 2, max_iter=1).converged


@for_both_number_types
def test_predict_does_not_move_centers(number_type):
    fit = rc.kmeans(number_type(TERRITORIES), 2)
    assert fit.predict([[0, 0], [50, 50], [0.5, 0.5]]).tolist() == [0, 1, 1]
    assert fit.predict(rc.exact(["1/3", 0])).tolist() == [0]  # on the boundary
    assert_numbers_equal(number_type, fit.centers, [["-2/3", "-2/3"], ["4/3", "2/3"]])


grids = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=4, max_size=9)


@given(grids, st.integers(2, 3), st.integers(0, 99), st.data())
def test_float_run_matches_exact_run_with_ties_and_empty_clusters(rows, k, seed, data):
    weights = data.draw(st.lists(st.integers(0, 3), min_size=len(rows), max_size=len(rows)))
    assume(len({row for row, weight in zip(rows, weights, strict=True) if weight}) >= k)
    Z, start = rc.exact(rows) / 10, rc.exact(data.draw(grids)[:k]) / 10
    exact, float_states = (
        list(rc.lloyd(number_type(Z), k, start, None, weights))
        for number_type in (rc.exact, to_floats)
    )
    for a, b in zip(exact, float_states, strict=True):
        assert (a.labels.tolist(), a.emptied) == (b.labels.tolist(), b.emptied)
        assert np.array_equal(a.tied, b.tied)
    totals = [total for state in exact for total in (state.assigned_wcss, state.wcss)]
    assert all(later <= earlier for earlier, later in pairwise(totals))

    fit = rc.kmeans(Z, k, weights=weights, restarts=3, seed=seed)
    assert np.array_equal(fit.predict(Z), fit.labels)
    assert fit.centers.tolist() == sorted(fit.centers.tolist())


@pytest.mark.parametrize(("n", "p", "k"), [(300, 1, 3), (800, 4, 6), (45_000, 6, 5)])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_scikit_learn_from_the_same_start(n, p, k, weighted):
    Z = make_blobs(n, p, k, spread=1)
    weights = np.random.default_rng(1).random(n) if weighted else None
    fit = rc.kmeans(Z, centers=Z[:k], weights=weights)
    reference = KMeans(k, init=Z[:k], n_init=1, tol=0, max_iter=10_000).fit(
        Z, sample_weight=weights
    )
    assert np.array_equal(fit.labels, reference.labels_)
    assert fit.iterations == reference.n_iter_
    assert fit.wcss == pytest.approx(reference.inertia_, rel=1e-10)
    np.testing.assert_allclose(fit.centers, reference.cluster_centers_, atol=1e-10)
    assert np.array_equal(fit.predict(Z + 0.5), reference.predict(Z + 0.5))


@pytest.mark.parametrize("n", [5_000, 45_000])
def test_restarts_do_as_well_as_scikit_learns(n):
    Z = make_blobs(n, 3, 6)
    fit = rc.kmeans(Z, 6)
    assert fit.wcss <= KMeans(6, n_init=25, random_state=0).fit(Z).inertia_ * (1 + 1e-9)
    assert fit.converged and np.array_equal(rc.nearest(Z, fit.centers).labels, fit.labels)
    assert (np.diff(fit.centers[:, 0]) > 0).all()


def test_large_input_works_without_numba(monkeypatch):
    for name in ("numba", "riskclust.k_means.fast.compiled"):
        monkeypatch.setitem(sys.modules, name, None)
    Z = make_blobs(110_000, 4, 3, spread=5).astype(np.float32)
    fit = rc.kmeans(Z, 3, restarts=2)
    reference = KMeans(3, init=fit.centers, n_init=1, tol=0).fit(Z.astype(float))
    assert np.array_equal(fit.predict(Z), reference.labels_)
    np.testing.assert_allclose(rc.centroids(Z, fit), reference.cluster_centers_, atol=1e-10)


def test_predictions_and_means_of_many_rows_need_no_numba(monkeypatch):
    Z = make_blobs(120_000, 3, 12)
    fit = rc.kmeans(Z[:500], 12)
    monkeypatch.setitem(sys.modules, "riskclust.k_means.fast.kernels", None)
    labels = fit.predict(Z)
    assert np.array_equal(labels, cdist(Z, fit.centers).argmin(axis=1))
    for partition in (labels, labels % 3):  # many clusters and few are added up differently
        expected = [Z[partition == k].mean(axis=0) for k in range(partition.max() + 1)]
        np.testing.assert_allclose(rc.centroids(Z, partition), expected, atol=1e-12)


def test_restarts_on_a_sample_find_a_tiny_remote_group():
    Z = make_blobs(100_000, 2, 1)
    Z[[7, 70_000]] += 5000
    assert rc.kmeans(Z, 3, restarts=2).sizes[-1] == 2


def test_restarts_find_a_distinct_row_that_the_sample_misses():
    Z = np.append(np.tile([-1.0, 1.0], 50_000), 0)
    assert rc.kmeans(Z, 3, restarts=2).sizes.tolist() == [50_000, 1, 50_000]


@for_both_number_types
def test_integer_weight_equals_repeated_rows(number_type):
    Z, weights = number_type(TERRITORIES), [3, 0, 1, 2, 1, 4]
    fit = rc.kmeans(Z, centers=Z[:2], weights=weights)
    repeated = rc.kmeans(np.repeat(rc.exact(TERRITORIES), weights, axis=0), centers=TERRITORIES[:2])
    assert_numbers_equal(number_type, fit.centers, repeated.centers)
    assert_numbers_equal(number_type, [fit.wcss, rc.wcss(Z, fit)], [repeated.wcss] * 2)
    assert_numbers_equal(number_type, rc.profile(Z, fit).centers, repeated.centers)


def test_kmeans_plus_plus_draws_by_weight_and_squared_distance():
    # Row 0 nearly always comes first. Rows 1 and 2 then have chances 4 to 1, and row 1 is the
    # better, so row 2 is kept only when both draws are row 2: 1 time in 25.
    Z, weights = [0, 1, -2, 50], [1e9, 16, 1, 0]
    starts = Counter(tuple(rc.kmeans_plus_plus(Z, 2, weights, seed)) for seed in range(1000))
    assert set(starts) == {(0, 1), (0, 2)}
    assert 20 < starts[0, 2] < 60


def test_single_restart_matches_lloyd_with_the_same_seed():
    Z = make_blobs(60, 2, 5)
    for seed in range(5):
        *_, last = rc.lloyd(Z, 5, seed=seed)
        assert rc.kmeans(Z, 5, restarts=1, seed=seed).wcss == pytest.approx(last.wcss)
