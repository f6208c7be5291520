"""At any magnitude, a function gives the result for ordinary units, rescaled, or refuses."""

import numpy as np
import pytest
import sympy as sp

import riskclust as rc
from riskclust.transformer import ClusterIndicators
from tests.riskclust.helpers import make_blobs

ROWS = make_blobs(9, 2, 3).round(2)
MANY_ROWS = make_blobs(2100, 2, 3)
WEIGHTS = np.arange(1.0, 10)
LABELS = np.arange(9) % 3

# Each call of (Z, weights), with the powers of their units in its result.
CALLS = {
    "kmeans": (lambda Z, w: rc.kmeans(Z, 3, weights=w).wcss_by_cluster, 2, 1),
    "lloyd": (lambda Z, w: [x.wcss for x in rc.lloyd(Z, labels=LABELS, weights=w)], 2, 1),
    "kmeans_plus_plus": (lambda Z, w: rc.kmeans_plus_plus(Z, 3, w), 0, 0),
    "predict": (lambda Z, w: rc.kmeans(Z, centers=Z[:3], weights=w).predict(Z), 0, 0),
    "optimum": (lambda Z, w: rc.optimum(Z, 3, w).wcss, 2, 1),
    "elbow": (lambda Z, w: rc.elbow(Z, 2, w).explained, 0, 0),
    "centroids": (lambda Z, w: rc.centroids(Z, LABELS, w), 1, 0),
    "sums_of_squares": (lambda Z, w: rc.sums_of_squares(Z, LABELS, w).between, 2, 1),
    "pairwise_variation": (lambda Z, w: rc.pairwise_variation(Z, LABELS, w), 2, 1),
    "profile": (lambda Z, w: rc.profile(Z, LABELS, weights=w).spread, 1, 0),
    "scale": (lambda Z, w: rc.Scale.fit(Z, weights=w).standardize(Z), 0, 0),
    "rmse": (lambda Z, w: rc.rmse(Z[:, 0], w), 1, 0),
    "stability": (lambda Z, w: rc.stability(Z, 3, w, resamples=2).agreement, 0, 0),
    "transformer": (lambda Z, w: ClusterIndicators().fit(Z, None, w).transform(Z)[:, 2:], 0, 0),
    "nearest": (lambda Z, _: rc.nearest(Z, Z[:3]).labels, 0, 0),
    "sq_distances": (lambda Z, _: rc.sq_distances(Z, Z[:3]), 2, 0),
    "silhouette": (lambda Z, _: rc.silhouette(Z, LABELS).values, 0, 0),
    "linkage": (lambda Z, _: rc.linkage(Z, "centroid").heights, 1, 0),
    "distances": (lambda Z, _: rc.linkage(distances=abs(Z[:, :1] - Z[:, 0])).heights, 1, 0),
    "correlation": (lambda Z, _: rc.correlation_distances(Z.T), 0, 0),
    "pca": (lambda Z, _: rc.pca(Z).variances, 2, 0),
    "scores": (lambda Z, _: rc.pca(Z).transform(Z), 1, 0),
}


@pytest.mark.parametrize("name", CALLS)
def test_results_scale_with_their_units_up_to_the_limits(name):
    call, power, weight_power = CALLS[name]
    expected = call(ROWS, WEIGHTS)
    for unit in (1e-97, 1e98):
        for weight_unit in (1e-30, 1e28):
            actual = np.asarray(call(ROWS * unit, WEIGHTS * weight_unit))
            np.testing.assert_allclose(actual / unit**power / weight_unit**weight_power, expected)


@pytest.mark.parametrize(("unit", "weight"), [(1e-90, 1e-30), (1e-25, 1), (1e25, 1), (1e98, 1e29)])
def test_many_rows_give_the_same_clusters_in_any_unit(unit, weight):
    expected = rc.kmeans(MANY_ROWS, 3, restarts=2)
    fit = rc.kmeans(MANY_ROWS * unit, 3, weights=np.full(2100, weight), restarts=2)
    assert fit.labels.tolist() == fit.predict(MANY_ROWS * unit).tolist() == expected.labels.tolist()
    assert fit.wcss / unit**2 / weight == pytest.approx(expected.wcss)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("unit", [1e-320, 1e-170, 1e139, 1e300])
def test_values_beyond_the_limits_are_refused(name, unit):
    with pytest.raises(ValueError, match="rescale it"):
        CALLS[name][0](ROWS * unit, WEIGHTS)


@pytest.mark.parametrize("unit", [sp.Rational(1, 10**170), 10**400, sp.sqrt(2) / 10**170])
def test_exact_values_have_the_same_limits(unit):
    with pytest.raises(ValueError, match=r"value 2 of the data is too .* rescale it"):
        rc.linkage([0, unit, 3 * unit])


@pytest.mark.parametrize("weight", [1e-99, 1e99])
def test_weights_beyond_the_limits_are_refused(weight):
    with pytest.raises(ValueError, match=r"weights must be 0 or from .* row 9"):
        rc.kmeans(ROWS, 2, weights=[1] * 8 + [weight])


def test_new_rows_and_a_few_tiny_rows_among_ordinary_ones_are_refused():
    with pytest.raises(ValueError, match="value 2 of the data is too near 0"):
        rc.kmeans([0, 1e-170, 5e-170, 1], 3)
    for fit in (rc.kmeans(ROWS, 2).predict, ClusterIndicators(2).fit(ROWS).transform):
        with pytest.raises(ValueError, match="too large"):
            fit(ROWS * 1e200)


@pytest.mark.parametrize("column", ["driver_age", "annual_miles", "exposure", "cost"])
def test_a_comparison_does_not_depend_on_a_columns_unit(column):
    policies = rc.datasets.simulated(600)

    def compute_ratio(unit):
        table = policies.assign(**{column: policies[column] * unit})
        options = {
            "exposure": "exposure",
            "baseline": ["annual_miles"],
            "kind": "cost",
            "splits": 2,
        }
        result = rc.compare(table, ["driver_age"], "cost", 3, **options)
        return result.with_clusters / result.without

    is_predictor = column in ("driver_age", "annual_miles")
    for unit in (1e-90, 1e90) if is_predictor else (1e-5, 1e12):
        np.testing.assert_allclose(compute_ratio(unit), compute_ratio(1), rtol=1e-4)
    with pytest.raises(ValueError, match=f"column '{column}' is too near 0"):
        compute_ratio(1e-170)
    if not is_predictor:
        with pytest.raises(ValueError, match="must be from 1e-06 to"):
            compute_ratio(1e-20)
