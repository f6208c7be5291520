"""Stacked restarts match the reference backend, run from one start at a time."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import riskclust as rc
from riskclust.inputs import count_distinct_rows
from riskclust.k_means import initialization
from riskclust.k_means.algorithm import LloydBackend, iterate_lloyd
from riskclust.k_means.fast.stacked import StackedBackend
from tests.riskclust.helpers import SHAPES, WEIGHTS, make_blobs

given_random_cases = given(
    st.sampled_from(list(SHAPES)), st.sampled_from(list(WEIGHTS)), st.integers(0, 10**6)
)


def make_backends(shape, weighting, seed):
    rng = np.random.default_rng(seed)
    n, p, k = rng.integers([10, 1, 1], [200, 7, 9]).tolist()
    Z, weights = SHAPES[shape](rng, (n, p)), WEIGHTS[weighting](rng, n)
    assume(count_distinct_rows(Z, weights, k) == k)
    return LloydBackend(Z, weights, k), StackedBackend(Z, weights, k, 4)


@settings(max_examples=100)
@given_random_cases
def test_every_start_matches_the_reference(shape, weighting, seed):
    expected, actual = (
        initialization.choose_initial_rows(backend, np.random.default_rng(seed).spawn(4))
        for backend in make_backends(shape, weighting, seed)
    )
    assert np.array_equal(actual, expected)


@settings(max_examples=150)
@given_random_cases
def test_every_run_matches_the_reference_or_is_dropped(shape, weighting, seed):
    backend, stack = make_backends(shape, weighting, seed)
    centers = backend.Z[np.random.default_rng(seed).integers(len(backend.Z), size=(4, backend.k))]
    list(iterate_lloyd(stack, centers, 8))
    wcss = {}
    for i in np.flatnonzero(~stack.dropped):
        reference = backend.clone_unassigned()
        iterations = list(iterate_lloyd(reference, centers[i], 8))
        assert not any(iteration.emptied for iteration in iterations)
        assert np.array_equal(stack.labels[i], reference.labels)
        assert (stack.iterations[i], i not in stack.running) == (
            len(iterations),
            iterations[-1].converged,
        )
        wcss[i] = reference.compute_wcss()
    assert not wcss or min(wcss, key=wcss.get) in stack.find_candidate_runs()


def test_only_a_run_with_an_emptied_cluster_is_dropped():
    Z = make_blobs(200, 2, 3)
    stack = StackedBackend(Z, np.ones(200), 3, 3)
    list(iterate_lloyd(stack, Z[[[0, 1, 2], [0, 0, 1], [3, 4, 5]]], 100))
    assert stack.dropped.tolist() == [False, True, False]


@pytest.mark.parametrize(("k", "size"), [(7, 1), (7, 10_000), (7, 10**7), (260, 10**7)])
def test_fit_is_the_best_start_for_any_stack_size(monkeypatch, k, size):
    monkeypatch.setattr(initialization, "MAX_STACK_SIZE", size)
    Z = make_blobs(400, 2, 1)
    chosen = initialization.choose_initial_rows(
        LloydBackend(Z, np.ones(400), k), np.random.default_rng(0).spawn(6)
    )
    best = min((rc.kmeans(Z, centers=Z[rows]) for rows in chosen), key=lambda fit: fit.wcss)
    fit = rc.kmeans(Z, k, restarts=6)
    assert (fit.wcss, fit.iterations) == (pytest.approx(best.wcss), best.iterations)
