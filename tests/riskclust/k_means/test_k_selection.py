import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples, silhouette_score

import riskclust as rc
from tests.riskclust.helpers import (
    TERRITORIES,
    assert_numbers_equal,
    for_both_number_types,
    make_blobs,
    parse_partition,
)


@for_both_number_types
def test_sums_of_squares(number_type):
    sums = rc.sums_of_squares(number_type(TERRITORIES), parse_partition("ABC|DEF"))
    actual = [sums.total, sums.within, sums.between, sums.explained]
    assert_numbers_equal(number_type, actual, ["34/3", "8/3", "26/3", "13/17"])


def test_the_total_and_the_pairwise_form_match_their_definitions():
    Z, labels, weights = make_blobs(40, 3, 2), np.arange(40) % 3, np.arange(40.0)
    total = weights @ ((Z - np.average(Z, axis=0, weights=weights)) ** 2).sum(axis=1)
    assert rc.sums_of_squares(Z, labels, weights).total == pytest.approx(total)
    clusters = [Z[labels == k] for k in range(3)]
    pairs = [cdist(rows, rows, "sqeuclidean").sum() / len(rows) for rows in clusters]
    np.testing.assert_allclose(rc.pairwise_variation(Z, labels), pairs)


@for_both_number_types
def test_elbow(number_type):
    curve = rc.elbow(number_type(TERRITORIES))
    assert_numbers_equal(number_type, curve.wcss, ["34/3", "8/3", "11/6", 1, "1/2", 0])
    assert_numbers_equal(number_type, curve.explained[:2], [0, "13/17"])
    assert curve.fits[2].labels.tolist() == parse_partition("ABC|DEF")
    assert_numbers_equal(
        number_type, rc.elbow(number_type(TERRITORIES), [3, 2]).table().loc[2], ["8/3", "13/17"]
    )
    assert rc.elbow(number_type(TERRITORIES), 2).ks.tolist() == [1, 2]
    with pytest.raises(ValueError, match=r"k must be at most .* distinct rows, 6; got 7"):
        rc.elbow(number_type(TERRITORIES), range(1, 10**9))


@for_both_number_types
def test_silhouette_by_hand(number_type):
    score = rc.silhouette(number_type([0, 2, 5, 7, 20]), [0, 0, 1, 1, 2])
    assert_numbers_equal(number_type, score.own, [2, 2, 2, 2, 0])
    assert_numbers_equal(number_type, score.neighbor, [6, 4, 4, 6, 14])
    assert_numbers_equal(number_type, score.values, ["2/3", "1/2", "1/2", "2/3", 0])
    assert_numbers_equal(number_type, score.by_cluster, ["7/12", "7/12", 0])
    assert_numbers_equal(number_type, score.mean, "7/15")
    assert "all 5 rows" in repr(score)


@pytest.mark.parametrize("Z", [make_blobs(400, 3, 4), rc.exact(TERRITORIES), np.ones((6, 1))])
def test_silhouette_agrees_with_scikit_learn(Z):
    labels = np.arange(len(Z)) % 3
    expected = silhouette_samples(Z.astype(float), labels)
    np.testing.assert_allclose(rc.silhouette(Z, labels).values.astype(float), expected, atol=1e-9)


def test_large_silhouette_is_sampled_and_repr_reports_it():
    Z = np.vstack([make_blobs(2000, 2, 3), [[50, 50], [50, 51]]])
    labels = rc.kmeans(Z, centers=Z[[0, 1, -1]]).labels
    score = rc.silhouette(Z, labels, sample=400)
    assert score.sampled and "random sample" in repr(score)
    assert score.mean == pytest.approx(silhouette_score(Z, labels), abs=0.03)
    assert score.by_cluster[2] > 0.9  # the two remote rows are both drawn


def test_a_silhouette_needs_two_clusters():
    with pytest.raises(ValueError, match=r"labels must contain at least 2 clusters.* got 1"):
        rc.silhouette([1, 2], [0, 0])
