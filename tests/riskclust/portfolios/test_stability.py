import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import riskclust as rc


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abc")), min_size=1, max_size=30))
def test_adjusted_rand_matches_scikit_learn(pairs):
    first, second = zip(*pairs, strict=True)
    expected = metrics.adjusted_rand_score(first, second)
    assert rc.adjusted_rand(first, second) == pytest.approx(expected, abs=1e-12)


def test_separate_groups_are_stable_and_slices_of_one_cloud_are_not():
    cloud = np.random.default_rng(0).normal(size=(300, 4))
    groups = rc.stability(cloud + 20 * (np.arange(300) % 3)[:, None], 3, resamples=5)
    assert groups.mean == 1
    assert groups.table()["least overlap"].tolist() == [1, 1, 1]
    slices = rc.stability(cloud, rc.kmeans(cloud, 3), resamples=5)
    assert slices.mean < 0.85
    assert slices.overlap.min() < 0.75


def test_stability_uses_the_weights():
    """Unweighted, the rows split top from bottom. Weighted, they split left from right."""
    Z = np.repeat([[0, 0], [1, 0], [0, 50], [1, 50]], 25, axis=0)
    result = rc.stability(Z, rc.kmeans(Z, 2), weights=np.where(Z[:, 1], 1e-9, 1), resamples=2)
    assert abs(result.mean) < 0.05
    assert result.overlap == pytest.approx(np.full((2, 2), 1 / 3))


def test_stability_defaults_to_the_weights_of_the_fit():
    Z = np.repeat([[0, 0], [1, 0], [0, 50], [1, 50]], 25, axis=0)
    fit = rc.kmeans(Z, 2, weights=np.where(Z[:, 1], 1e-9, 1))
    assert rc.stability(Z, fit, resamples=2).mean == 1


def test_a_resample_may_miss_a_cluster_of_a_tiny_set():
    assert rc.stability([0, 1, 10], 3).agreement.min() < 1
