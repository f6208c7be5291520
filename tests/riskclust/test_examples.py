"""The library reproduces every value in examples.json, with exact numbers and with floats."""

import numpy as np
import pytest

import riskclust as rc
from tests.riskclust.helpers import assert_numbers_equal, for_both_number_types


def make_scale(number_type, given):
    return rc.Scale(number_type(given["mean"]), number_type(given["sd"]))


def list_closest_centers(assignment):
    return (np.flatnonzero(assignment.closest[0]) + 1).tolist()


def solve_territories(number_type, given):
    scale = make_scale(number_type, given)
    Z = scale.standardize(number_type(given["points"]))
    fit = rc.kmeans(Z, labels=np.array(given["start"]) - 1)
    return {
        "z": Z,
        "centers": fit.centers,
        "d2": rc.sq_distances(Z, fit.centers),
        "clusters": (fit.labels + 1).tolist(),
        "wcss_by_cluster": fit.wcss_by_cluster,
        "wcss": fit.wcss,
        "centers_original": scale.restore(fit.centers),
    }


def solve_profile(number_type, given):
    actual = {"z": number_type(given["z"]) if "z" in given else None}
    if "mean" in given:
        point = number_type(given.get("point", given.get("value")))
        actual["z"] = make_scale(number_type, given).standardize(point)
    if "centers" in given:
        actual["d2"] = rc.sq_distances(actual["z"], number_type(given["centers"]))
        actual["nearest"] = list_closest_centers(
            rc.nearest(actual["z"], number_type(given["centers"]))
        )
    return actual


def solve_scaling_matters(number_type, given):
    point, centers = (
        number_type(given["point"]),
        make_scale(number_type, given).restore(number_type(given["centers"])),
    )
    return solve_profile(number_type, given) | {
        "centers_original": centers,
        "d2_raw": rc.sq_distances(point, centers),
        "nearest_raw": list_closest_centers(rc.nearest(point, centers)),
    }


def solve_single_cluster(number_type, given):
    points = number_type(given["points"])
    return {"center": rc.centroids(points, [0] * 3)[0], "wcss": rc.wcss(points, [0] * 3)}


def solve_unweighted_center(number_type, given):
    X, scale = number_type(given["points"]), make_scale(number_type, given)
    Z = scale.standardize(X)
    center = rc.centroids(Z, [0] * 3)[0]
    return {
        "z": Z,
        "center": center,
        "center_original": scale.restore(center),
        "weighted": rc.centroids(X, [0] * 3, weights=given["exposure"])[0],
    }


def solve_describe_clusters(number_type, given):
    actual = rc.profile(
        number_type(given["z"]), np.array(given["clusters"]) - 1, make_scale(number_type, given)
    )
    return {"centers": actual.centers, "centers_original": actual.centers_original}


def solve_compare_rmse(number_type, given):
    rmse = [rc.rmse(number_type(errors)) for errors in given.values()]
    return {
        "sse": [4 * value**2 for value in rmse],
        "mse": [value**2 for value in rmse],
        "rmse": rmse,
        "reduction": rmse[0] - rmse[1],
    }


SOLVERS = {
    "territories": solve_territories,
    "new-profile": solve_profile,
    "unweighted-center": solve_unweighted_center,
    "standardize-profile": solve_profile,
    "nearer-center": solve_profile,
    "centroid": solve_single_cluster,
    "center-and-wcss": solve_single_cluster,
    "tie": solve_profile,
    "scaling-matters": solve_scaling_matters,
    "describe-clusters": solve_describe_clusters,
    "compare-rmse": solve_compare_rmse,
    "z-score": solve_profile,
    "assign-record": solve_profile,
    "original-units": lambda number_type, given: {
        "centers_original": make_scale(number_type, given).restore(number_type(given["centers"]))
    },
    "rmse": lambda number_type, given: {"rmse": rc.rmse(number_type(given["errors"]))},
}


def test_every_example_with_a_key_is_covered(examples):
    assert {name for name, item in examples.items() if item["key"]} == set(SOLVERS)


@for_both_number_types
@pytest.mark.parametrize("name", SOLVERS)
def test_library_reproduces_the_example_key(examples, name, number_type):
    actual = SOLVERS[name](number_type, examples[name]["given"])
    for step, expected in examples[name]["key"].items():
        if step in ("clusters", "nearest", "nearest_raw"):
            assert actual[step] == expected
        else:
            assert_numbers_equal(number_type, actual[step], expected)


@for_both_number_types
def test_severity_weighted_by_claim_counts(number_type):
    assert_numbers_equal(
        number_type, rc.centroids(number_type([10, 20, 30]), [0] * 3, [2, 4, 1000]), [["15050/503"]]
    )
