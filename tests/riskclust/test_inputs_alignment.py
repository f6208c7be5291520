"""A Series, a DataFrame or a fit of the same rows in another order is paired by index."""

import numpy as np
import pandas as pd
import pytest

import riskclust as rc
from riskclust.display import portfolio
from riskclust.transformer import ClusterIndicators

Z = pd.DataFrame({"x": [0.0, 1, 3, 10, 11, 15], "y": [1.0, 0, 2, 5, 9, 7]}, list("abcdef"))
LABELS = pd.Series([0, 0, 0, 1, 1, 1], Z.index)
WEIGHTS = pd.Series([1.0, 2, 3, 4, 5, 60], Z.index)
ORDER = list("dafbce")

CALLS = {
    "kmeans": lambda labels, weights: rc.kmeans(Z, labels=labels, weights=weights).centers,
    "centroids": lambda labels, weights: rc.centroids(Z, labels, weights),
    "wcss": lambda labels, weights: rc.wcss(Z, labels, weights=weights),
    "sums": lambda labels, weights: rc.sums_of_squares(Z, labels, weights).between,
    "profile": lambda labels, weights: rc.profile(Z, labels, weights=weights).radius,
    "silhouette": lambda labels, _: rc.silhouette(Z, labels).values,
    "adjusted_rand": lambda labels, _: rc.adjusted_rand(LABELS, labels),
    "scale": lambda _, weights: rc.Scale.fit(Z, weights=weights).mean,
    "elbow": lambda _, weights: rc.elbow(Z, 2, weights).wcss,
    "optimum": lambda _, weights: rc.optimum(Z, 2, weights).wcss,
    "rmse": lambda _, weights: rc.rmse(Z.x, weights),
    "one column": lambda _, weights: rc.rmse(Z.x, pd.DataFrame(weights, weights.index)),
    "transformer": lambda _, weights: ClusterIndicators(2).fit(Z, None, weights).scale_.mean,
    "funnel": lambda _, weights: (
        portfolio.funnel(Z.x, weights).axes[0].collections[1].get_offsets()
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_order_of_labels_and_weights_does_not_matter(call):
    np.testing.assert_allclose(call(LABELS[ORDER], WEIGHTS[ORDER]), call(LABELS, WEIGHTS))


def test_labels_and_weights_of_a_fit_are_aligned_by_its_row_index():
    fit = rc.kmeans(Z.loc[ORDER], 2, weights=WEIGHTS)
    assert rc.adjusted_rand(fit, LABELS) == rc.adjusted_rand(rc.kmeans(Z, 2), fit) == 1
    assert rc.centroids(Z, fit).x.tolist() == pytest.approx([11 / 6, 995 / 69])
    assert "2 14.420290 7.028986" in rc.printout(Z, fit)  # 995 / 69 and 485 / 69


def test_a_table_of_distances_may_list_its_columns_in_another_order():
    distances = pd.DataFrame(abs(Z.x.to_numpy() - Z.x.to_numpy()[:, None]), Z.index, Z.index)
    assert rc.linkage(distances=distances[ORDER], method="single").heights.tolist() == [
        1,
        1,
        2,
        4,
        7,
    ]


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    "index", [range(6), list("uvwxyz"), pd.MultiIndex.from_product([[1, 2], [3, 4, 5]])]
)
def test_an_index_that_matches_no_row_is_refused(call, index):
    with pytest.raises(ValueError, match="cannot be paired with the rows"):
        call(LABELS.set_axis(index), WEIGHTS.set_axis(index))


def test_shifted_index_is_rejected_and_an_array_is_aligned_by_position():
    rows = Z.reset_index(drop=True)
    with pytest.raises(ValueError, match="has 6, which the rows lack"):
        rc.centroids(rows, LABELS.set_axis(range(1, 7)))
    assert rc.centroids(rows, LABELS.to_numpy()).x.tolist() == [4 / 3, 12]


def test_sds_must_name_the_same_features_as_the_means():
    with pytest.raises(ValueError, match=r"the SDs must be indexed by .* got \['Y', 'X'\]"):
        rc.Scale(Z.mean(), pd.Series({"Y": 2, "X": 1}))


@pytest.mark.parametrize(("index", "cause"), [("bcdefg", "has 'g'"), ("aabcde", "repeats")])
def test_indexes_that_match_in_part_are_refused(index, cause):
    with pytest.raises(ValueError, match=cause):
        rc.kmeans(Z, 2, weights=WEIGHTS.set_axis(list(index)))
