"""The compiled backend matches the reference, also after a fork and without threads or a cache."""

import math
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import riskclust as rc
from riskclust.centers import compute_means
from riskclust.distance import assign_labels
from riskclust.inputs import count_distinct_rows
from riskclust.k_means.algorithm import LloydBackend, iterate_lloyd
from riskclust.k_means.fast import MAX_NUMPY_ROWS, threads
from riskclust.k_means.fast.float32_assignment import Float32Assigner, predict_labels
from tests.riskclust.helpers import SHAPES, WEIGHTS, make_blobs

pytest.importorskip("numba")
from riskclust.k_means.fast import compiled


@settings(max_examples=250)
@given(
    st.sampled_from(list(SHAPES)),
    st.sampled_from(list(WEIGHTS)),
    st.sampled_from(["rows", "partition", "coinciding", "remote"]),
    st.integers(0, 10**6),
)
def test_every_iteration_matches_the_reference(shape, weighting, start, seed):
    rng = np.random.default_rng(seed)
    n, p, k = rng.integers([20, 1, 1], [400, 11, 9]).tolist()
    Z, weights = SHAPES[shape](rng, (n, p)), WEIGHTS[weighting](rng, n)
    labels = np.arange(n) % k
    assume(count_distinct_rows(Z, weights, k) == k and np.bincount(labels, weights).all())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "MIN_BLOCK_ROWS", 50)
        reference, backend = LloydBackend(Z, weights, k), compiled.CompiledBackend(Z, weights, k)
    centers = {
        "rows": Z[:k],
        "partition": compute_means(Z, labels, weights, k),
        "coinciding": Z[[0] * k],
        "remote": Z[:k] + 1e7 * np.ptp(Z) * (rng.random((k, 1)) < 0.7),
    }[start]
    if start == "partition":
        reference.set_partition(labels, centers)
        backend.set_partition(labels, centers)
    for a, b in zip(
        iterate_lloyd(reference, centers, 100), iterate_lloyd(backend, centers, 100), strict=True
    ):
        assert np.array_equal(reference.labels, backend.labels)
        assert (a.emptied, a.converged) == (b.emptied, b.converged)
    assert backend.compute_wcss() == pytest.approx(
        reference.compute_wcss(), rel=1e-9, abs=1e-20 * np.ptp(Z) ** 2
    )
    np.testing.assert_allclose(
        backend.summarize_clusters()[0], reference.compute_centers(), 1e-12, 1e-14 * np.ptp(Z)
    )


@settings(max_examples=100)
@given(st.sampled_from(list(SHAPES)), st.sampled_from([0, 1e7, 1e20]), st.integers(0, 10**6))
def test_matmul_assignment_matches_the_reference(shape, remoteness, seed):
    rng = np.random.default_rng(seed)
    n, p, k = rng.integers([20, 1, 1], [400, 11, 9]).tolist()
    Z = np.asarray(SHAPES[shape](rng, (n, p)), order=rng.choice(["C", "F"]))
    centers = Z[:k] + remoteness * np.ptp(Z) * (rng.random((k, 1)) < 0.5)
    expected = assign_labels(Z, centers)
    assert np.array_equal(Float32Assigner(Z).assign_labels_per_run(centers[None])[0], expected)
    assert np.array_equal(predict_labels(Z, centers), expected)


def test_centroids_of_many_rows_keep_full_precision():
    rng = np.random.default_rng(0)
    n = 120_000
    Z = np.column_stack([np.full(n, 0.1), 1e9 + rng.random(n)])
    labels, weights = rng.integers(2, size=n), rng.integers(3, size=n)
    labels[[7, 11]], weights[[7, 11]] = 2, 1  # a cluster that a sample misses
    expected = [
        [
            0.1,
            1e9
            + math.fsum((Z[is_member, 1] - 1e9) * weights[is_member]) / weights[is_member].sum(),
        ]
        for is_member in (labels == k for k in range(3))
    ]
    assert rc.centroids(Z, labels, weights).tolist() == expected
    with pytest.raises(ValueError, match="got no row with label 2"):
        rc.centroids(Z, np.where(labels == 2, 3, labels))


@pytest.mark.parametrize(
    "n", [300, MAX_NUMPY_ROWS + 1, pytest.param(110_000, marks=pytest.mark.thorough)]
)
def test_float32_rows_give_float64_results(n, monkeypatch):
    compiled_dtypes, kernel = set(), compiled.kernels.reassign_rows

    def record_dtype(rows, *arguments):
        compiled_dtypes.add(rows.dtype.name)
        return kernel(rows, *arguments)

    monkeypatch.setattr(compiled.kernels, "reassign_rows", record_dtype)
    single = (100 + make_blobs(n, 20, 4, spread=0.5)).astype(np.float32)
    double = single.astype(float)
    for start in (None, double[[0, 0, 1, 2]]):
        expected = rc.kmeans(double, 4, centers=start, restarts=10)
        fit = rc.kmeans(single, 4, centers=start, restarts=10)
        assert np.array_equal(fit.labels, expected.labels)
        np.testing.assert_allclose(fit.centers, expected.centers, rtol=1e-14)
    assert compiled_dtypes == ({"float32", "float64"} if n > MAX_NUMPY_ROWS else set())
    assert np.array_equal(fit.predict(single), fit.labels)
    np.testing.assert_allclose(rc.centroids(single, fit), fit.centers, rtol=1e-14)
    single[5, 1] = np.inf
    with pytest.raises(ValueError, match="row 6 of column 2 in the data is infinite"):
        rc.kmeans(single, 4)


@pytest.mark.thorough
def test_float32_rows_are_not_copied():
    Z = make_blobs(200_000, 20, 4).astype(np.float32)
    rc.kmeans(Z[:5000], centers=Z[:4])  # compiles
    tracemalloc.start()
    rc.kmeans(Z, centers=Z[:4])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < Z.nbytes / 2


def test_removed_outlier_leaves_no_rounding_error_in_cluster_totals():
    Z = np.append(np.arange(3000.0), 2.0**90)
    first = next(rc.lloyd(Z, centers=[0, -(2.0**91)]))
    assert first.emptied == (1,)
    assert first.centers.ravel().tolist() == [1499.5, 2.0**90]


def test_result_is_independent_of_thread_count(monkeypatch):
    Z = make_blobs(90_000, 3, 5, spread=1)
    results = set()
    for count in (1, 2, 5):
        monkeypatch.setattr(threads, "get_thread_count", lambda count=count: count)
        threads._get_pool.cache_clear()
        fit = rc.kmeans(Z, 5, restarts=10)
        results.add((fit.labels.tobytes(), fit.centers.tobytes(), fit.wcss))
    threads._get_pool.cache_clear()
    assert len(results) == 1


def test_kmeans_runs_when_threads_cannot_start(monkeypatch):
    def fail_to_start(thread):
        raise RuntimeError("can't start new thread")

    Z = make_blobs(90_000, 3, 5)
    expected = rc.kmeans(Z, centers=Z[:5]).wcss
    threads._get_pool.cache_clear()
    monkeypatch.setattr(threads, "get_thread_count", lambda: 2)
    monkeypatch.setattr("threading.Thread.start", fail_to_start)
    assert rc.kmeans(Z, centers=Z[:5]).wcss == expected
    threads._get_pool.cache_clear()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_kmeans_runs_after_fork_and_without_writable_cache():
    code = """
import os, tempfile, numpy as np, riskclust as rc

refused = []
def read_only(*args, **kwargs):
    refused.append(kwargs)
    raise PermissionError
tempfile.TemporaryFile = read_only  # how numba tries each directory that might hold its cache

Z = np.random.default_rng(0).normal(size=(90_000, 3))
wcss = rc.kmeans(Z, 4, restarts=2).wcss
assert refused
if os.fork() == 0:
    os._exit(0 if rc.kmeans(Z, 4, restarts=2).wcss == wcss else 1)
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


@pytest.mark.parametrize("restarts", [False, True])
def test_peak_memory_is_at_most_one_copy_and_eight_floats_per_row(restarts):
    Z = make_blobs(400_000, 10, 4, spread=1)
    table = pd.DataFrame(Z).astype({0: "float32"})
    for data, copies in [(Z, 0), (table, 1)]:
        tracemalloc.start()
        rc.kmeans(data, 4, centers=None if restarts else Z[:4], restarts=5)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < copies * Z.nbytes + 8 * 8 * len(Z)
