"""The keys of drawn versions, against scikit-learn, scipy and plain arithmetic."""

import re
from itertools import combinations, product
from statistics import stdev

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error, silhouette_samples

from tests.autograder.bank.component_oracles import COMPONENT_ORACLES
from tests.autograder.bank.helpers import (
    CALCULATOR_IDS,
    get_float_givens,
    get_question,
    get_step_kinds,
    list_questions,
    to_floats,
)


def to_matrix(x):
    return np.reshape(x, (len(x), -1))


def compute_d2(rows, centers):
    return cdist(to_matrix(rows), to_matrix(centers), "sqeuclidean")


def compute_means(x, clusters):
    return np.array([x[clusters == k].mean(axis=0) for k in np.unique(clusters)])


def compute_cluster_sums(x, clusters):
    groups = [to_matrix(x[clusters == k]) for k in np.unique(clusters)]
    return np.array([pdist(rows, "sqeuclidean").sum() / len(rows) for rows in groups])


def solve_nearest(row, centers):
    distances = compute_d2([row], centers)[0]
    return {"d2": distances, "nearest": np.flatnonzero(np.isclose(distances, distances.min())) + 1}


def fit_kmeans(x, centers, iterations=300):
    return KMeans(len(centers), init=to_matrix(centers), max_iter=iterations, tol=0).fit(
        to_matrix(x)
    )


def solve_new_profile(given):
    z = (given.point - given.mean) / given.sd
    return {"z": z, **solve_nearest(z, given.centers)}


def solve_scaling_matters(given):
    raw = solve_nearest(given.point, given.mean + given.sd * given.centers)
    return {**solve_new_profile(given), "d2_raw": raw["d2"], "nearest_raw": raw["nearest"]}


def solve_territories(given):
    z = (given.points - given.mean) / given.sd
    fit = fit_kmeans(z, compute_means(z, given.start))
    return {
        "d2": compute_d2(z, compute_means(z, given.start)),
        "clusters": fit.labels_ + 1,
        "wcss_by_cluster": compute_cluster_sums(z, fit.labels_),
        "wcss": fit.inertia_,
        "centers_original": compute_means(given.points, fit.labels_),
    }


def solve_run_to_the_end(given):
    fit = fit_kmeans(given.severities, given.centers)
    return {
        "first_centers": fit_kmeans(given.severities, given.centers, 1).cluster_centers_.ravel(),
        "clusters": fit.labels_ + 1,
        "final_centers": fit.cluster_centers_.ravel(),
        "wcss": fit.inertia_,
    }


def solve_read_scatter(given):
    moved_rows = np.flatnonzero(
        compute_d2(given.z, compute_means(given.z, given.clusters)).argmin(axis=1) + 1
        != given.clusters
    )
    return {"moves": ", ".join(f"Driver {'PQRSTUV'[row]}" for row in moved_rows) or "No driver"}


def solve_move_a_row(given):
    old = (
        np.full(int(given.m), given.center)
        + np.sqrt(given.squares / 2) * np.r_[1, -1, [0] * int(given.m - 2)]
    )
    rows = np.append(old, given.newcomer)
    return {"center": rows.mean(), "squares": len(rows) * rows.var()}


def solve_find_boundary(given):
    def compute_margin(severity):
        return np.diff(
            compute_d2([([given.frequency, severity] - given.mean) / given.sd], given.centers)
        ).item()

    return {"severity": optimize.brentq(compute_margin, 0, 100)}


def solve_indicator_model(given):
    others = [k for k in range(len(given.costs)) if k != given.reference - 1]
    model = LinearRegression().fit(np.eye(len(given.costs))[:, others], given.costs)
    coefficient = model.coef_[others.index(given.asked - 1)]
    return {"indicators": len(others), "intercept": model.intercept_, "coefficient": coefficient}


def compute_rmse(errors):
    return root_mean_squared_error(errors, 0 * errors)


def solve_local_optimum(given):
    first, second = (
        compute_cluster_sums(given.severities, labels).sum()
        for labels in (given.first, given.second)
    )
    is_converged = (
        fit_kmeans(given.severities, compute_means(given.severities, given.first)).labels_ + 1
        == given.first
    ).all()
    verdict = f"It {'stops there' if is_converged else 'moves a row'}, and the "
    verdict += f"{'first' if first < second else 'second'} partition is the better of the two."
    return {"first": first, "second": second, "verdict": verdict}


def solve_best_split(given):
    partitions = [np.array([1, *rest]) for rest in product([1, 2], repeat=4) if 2 in rest]
    cuts = [
        compute_cluster_sums(given.severities, np.arange(5) > after).sum() for after in range(4)
    ]
    best = min(partitions, key=lambda labels: compute_cluster_sums(given.severities, labels).sum())
    return {"wcss": cuts, "clusters": best}


def solve_empty_cluster(given):
    distances = compute_d2(given.severities, compute_means(given.severities, given.start))
    labels = distances.argmin(axis=1) + 1
    (labels[distances.min(axis=1).argmax()],) = {1, 2, 3} - set(labels)
    return {"clusters": labels, "new_centers": compute_means(given.severities, labels)}


def solve_kmeans_plus_plus(given):
    min_d2 = compute_d2(given.z, given.z[:2]).min(axis=1)
    return {"d2": min_d2[2:], "chance": min_d2["ABCDE".index(given.asked)] / min_d2.sum()}


def solve_read_elbow(given):
    k = 1 + (-np.diff(given.wcss) > 100).sum()
    return {"k": f"$K = {k}$", "explained": 100 - 100 * given.wcss[k - 1] / given.wcss[0]}


def solve_sums_of_squares(given):
    total, within = (
        5 * given.severities.var(),
        compute_cluster_sums(given.severities, given.clusters).sum(),
    )
    explained = 100 * stats.pearsonr(given.severities, given.clusters).statistic ** 2
    return {"total": total, "within": within, "between": total - within, "explained": explained}


def solve_read_printout(given):
    """Compute the key from the printed text alone."""

    def parse_numbers_after(heading, count):
        return np.array(
            re.findall(r"-?[\d.]+", given.prompt.split(heading)[1])[:count], dtype=float
        )

    center = parse_numbers_after("braking", 9).reshape(3, 3)[
        parse_numbers_after("sizes", 3).argmax(), 1
    ]
    within = parse_numbers_after("by cluster:", 4)[1:].sum()
    total = within / (1 - parse_numbers_after("total_SS =", 1)[0] / 100)
    return {"mileage": given.mean + given.sd * center, "within": within, "total": total}


def solve_four_linkages(given):
    between = cdist(given.z[:2], given.z[2:])
    centroid = np.linalg.norm(given.z[:2].mean(axis=0) - given.z[2:].mean(axis=0))
    summaries = {"single": between.min(), "complete": between.max(), "average": between.mean()}
    return {"distances": between, "centroid": centroid, **summaries}


def cut_tree(tree, k):
    labels = list(hierarchy.fcluster(tree, k, "maxclust"))
    return [list(dict.fromkeys(labels)).index(label) + 1 for label in labels]


def solve_merge_heights(given):
    tree = hierarchy.linkage(squareform(given.d), given.linkage)
    return {"heights": tree[:, 2], "clusters": cut_tree(tree, 2)}


def solve_cut_the_tree(given):
    tree = hierarchy.linkage(to_matrix(given.severities), given.linkage)
    return {"height": tree[-1, 2], "clusters": cut_tree(tree, 3)}


def solve_read_dendrogram(given):
    tree = hierarchy.linkage(to_matrix(np.cumsum([0, *given.joins])), "single")
    join_heights = squareform(hierarchy.cophenet(tree))
    closest = min(given.offered.astype(int), key=lambda leaf: join_heights[int(given.leaf), leaf])
    return {
        "clusters": hierarchy.fcluster(tree, given.cut, "distance").max(),
        "height": join_heights[tuple(given.pair.astype(int))],
        "closest": f"Territory {given.names[closest]}",
    }


PAIRWISE_LABELS = np.array([0, 0, 0, 1, 1])


def solve_heights(condensed, linkage):
    return {"heights": hierarchy.linkage(condensed, linkage)[:, 2]}


def solve_read_hclust(given):
    tree = hierarchy.linkage(given.z, "complete")
    return {
        "count": hierarchy.fcluster(tree, given.cut, "distance").max(),
        "height": squareform(hierarchy.cophenet(tree))[tuple(given.pair.astype(int) - 1)],
        "clusters": hierarchy.cut_tree(tree, 3)[:, 0] + 1,
    }


def solve_random_start(given):
    centers = compute_means(given.severities, given.start)
    labels = compute_d2(given.severities, centers).argmin(axis=1)
    groups = [given.severities[labels == k] for k in range(2)]
    variation = sum(compute_d2(rows, rows).sum() / len(rows) for rows in groups)
    return {"centers": centers, "clusters": labels + 1, "variation": variation}


def solve_advise_segments(given):
    stops = (np.diff([0, *given.explained]) < 5) | (given.smallest < given.least)
    return {"segments": f"{stops.argmax() + 1} segments"}


def solve_advise_tree(given):
    matches = re.findall(r"cutree\((\w+), k = (\d)\)\)\n.*\n(.*)", given.prompt)
    allowed = [
        (k, name) for name, k, sizes in matches if min(map(int, sizes.split())) >= given.least
    ]
    [(k, name)] = [tree for tree in allowed if tree[0] == max(allowed)[0]]
    return {"grouping": f"{name.title()} linkage, {k} groups"}


def solve_advise_stability(given):
    stable_clusters = np.flatnonzero((given.counts > 20).sum(axis=1) == 1) + 1
    plans = {
        0: "none of the clusters",
        1: f"cluster {stable_clusters.sum()} alone",
        3: "all three clusters",
    }
    return {"plan": f"Go ahead with {plans[len(stable_clusters)]}"}


def solve_advise_inputs(given):
    median, mean = given.summary[2, :2]
    repairs = []
    if given.r[0] > 0.5:
        repairs.append("drop hours")
    if mean > 1.2 * median:
        repairs.append("take the logarithm of value")
    plan = ", ".join([*repairs, "then standardize"]).capitalize()
    return {"preparation": plan if repairs else "Standardize all three as they are"}


ORACLES = {
    **COMPONENT_ORACLES,
    "random-start": solve_random_start,
    "tree-from-points": lambda given: solve_heights(pdist(given.points), given.linkage),
    "read-hclust": solve_read_hclust,
    "correlation-distance": lambda given: {"distance": pdist(given.claims, "correlation")[0]},
    "cluster-features": lambda given: solve_heights(squareform(1 - given.r), given.linkage),
    "advise-segments": solve_advise_segments,
    "advise-tree": solve_advise_tree,
    "advise-stability": solve_advise_stability,
    "advise-inputs": solve_advise_inputs,
    "advise-scaling": lambda given: {
        "share": 100 * given.sds[0] ** 2 / np.sum(given.sds**2),
        "scaling": "Keep the original units"
        if "dollar" in given.prompt
        else "Standardize each feature",
    },
    "first-check": lambda given: {"mean": given.claims.mean()},
    "z-score": lambda given: {"z": (given.value - given.mean) / given.sd},
    "standardize-profile": lambda given: {"z": (given.point - given.mean) / given.sd},
    "original-units": lambda given: {"centers_original": given.mean + given.sd * given.centers},
    "scaling-matters": solve_scaling_matters,
    "sample-sd": lambda given: {
        "sd": stdev(given.severities),
        "z": stats.zscore(given.severities, ddof=1)[0],
    },
    "two-distances": lambda given: {
        "d": pdist([given.first, given.second], "seuclidean", V=given.sd**2)[0]
    },
    "counted-twice": lambda given: {
        "share": 100 * pdist(given.z[:, 1:])[0] ** 2 / pdist(given.z[:, [0, 0, 1]])[0] ** 2
    },
    "centroid": lambda given: {"center": given.points.mean(axis=0)},
    "center-and-wcss": lambda given: {"wcss": fit_kmeans(given.points, given.points[:1]).inertia_},
    "territories": solve_territories,
    "one-iteration": lambda given: {
        "d2": compute_d2(given.z, given.centers),
        "centers": fit_kmeans(given.z, given.centers, 1).cluster_centers_,
    },
    "from-partition": lambda given: {
        "wcss": compute_cluster_sums(given.z, given.start).sum(),
        "clusters": compute_d2(given.z, compute_means(given.z, given.start)).argmin(axis=1) + 1,
    },
    "run-to-the-end": solve_run_to_the_end,
    "read-scatter": solve_read_scatter,
    "best-center": lambda given: {
        "least": 4 * given.severities.var(),
        "at_proposed": ((given.severities - given.proposed) ** 2).sum(),
    },
    "median-center": lambda given: {
        "squared": given.claims.mean(),
        "absolute": np.median(given.claims),
        "total": min(abs(given.claims - c).sum() for c in range(61)),
    },
    "move-a-row": solve_move_a_row,
    "nearer-center": lambda given: solve_nearest(given.z, given.centers),
    "assign-record": lambda given: solve_nearest(given.z, given.centers),
    "new-profile": solve_new_profile,
    "tie": solve_new_profile,
    "find-boundary": solve_find_boundary,
    "unweighted-center": lambda given: {
        "center_original": given.points.mean(axis=0),
        "weighted": np.average(given.points, axis=0, weights=given.exposure),
    },
    "describe-clusters": lambda given: {
        "centers_original": compute_means(given.mean + given.sd * given.z, given.clusters)
    },
    "portfolio-severity": lambda given: {
        "frequency": np.average(given.points[:, 0], weights=given.exposure),
        "severity": np.average(given.points[:, 1], weights=given.exposure * given.points[:, 0]),
    },
    "cluster-spread": lambda given: {
        "radius": np.sqrt(given.squares / given.sizes),
        "tightest": f"Cluster {np.argmin(given.squares / given.sizes) + 1}",
    },
    "explain-cluster": lambda given: {"center": given.mean + given.sd * given.z},
    "indicator-model": solve_indicator_model,
    "rmse": lambda given: {"rmse": compute_rmse(given.errors)},
    "compare-rmse": lambda given: {
        "reduction": compute_rmse(given.errors_baseline) - compute_rmse(given.errors_with_clusters)
    },
    "choose-model": lambda given: {
        "model": f"{['No', *given.ks.astype(int)][given.validation.argmin()]} clusters",
        "reduction": 100 - 100 * given.validation[1:].min() / given.validation[0],
    },
    "explain-validation": lambda given: {"reduction": 100 - 100 * given.after / given.before},
    "best-start": lambda given: {"wcss": min(map(sum, given.squares))},
    "kmeans-plus-plus": solve_kmeans_plus_plus,
    "explain-restarts": lambda given: {
        "chance": stats.binom.sf(0, int(given.starts), given.percent / 100)
    },
    "local-optimum": solve_local_optimum,
    "best-split": solve_best_split,
    "empty-cluster": solve_empty_cluster,
    "read-elbow": solve_read_elbow,
    "silhouette": lambda given: {
        "silhouette": silhouette_samples(to_matrix(given.severities), [0, 0, 1, 1, 1, 2, 2])[
            "ABCDE".index(given.asked)
        ]
    },
    "sums-of-squares": solve_sums_of_squares,
    "pairwise-variation": lambda given: {
        "d2": [compute_d2(given.z, given.z)[pair] for pair in [*combinations(range(3), 2), (3, 4)]],
        "wcss": ((given.z - compute_means(given.z, PAIRWISE_LABELS)[PAIRWISE_LABELS]) ** 2).sum(),
        "variation": 2 * compute_cluster_sums(given.z, PAIRWISE_LABELS).sum(),
    },
    "read-printout": solve_read_printout,
    "four-linkages": solve_four_linkages,
    "merge-heights": solve_merge_heights,
    "cut-the-tree": solve_cut_the_tree,
    "read-dendrogram": solve_read_dendrogram,
    "explain-methods": lambda given: {"pairs": sum(range(int(given.n))) / 1e9},
}


@pytest.mark.parametrize("id", ORACLES)
def test_the_key_agrees_with_an_independent_calculation(id):
    for question in list_questions(id):
        steps = {step.field.name: step for step in question.steps}
        for name, expected in ORACLES[id](get_float_givens(question)).items():
            step, context = steps[name], f"seed {question.seed}, step {name}"
            if isinstance(expected, str):
                assert [step.field.options[i] for i in step.value] == [expected], context
            else:
                np.testing.assert_allclose(
                    to_floats(step.key), expected, 1e-6, 1e-6, err_msg=context
                )


def test_every_numeric_exercise_has_an_oracle():
    assert {id for id in CALCULATOR_IDS if "numbers" in get_step_kinds(id)} <= set(ORACLES)


@pytest.mark.parametrize(
    ("id", "least", "most"),
    [("tie", 15, 40), ("new-profile", 2, 15), ("nearer-center", 2, 15), ("assign-record", 2, 15)],
)
def test_ties_occur_at_expected_rate_and_text_does_not_reveal_them(id, least, most):
    questions = [get_question(id, seed) for seed in range(60)]
    assert least <= sum(len(question.key["nearest"]) == 2 for question in questions) <= most
    for question in questions:
        hints = [hint for step in question.steps for hint in step.hints]
        assert not re.search(r"\btie|equal", " ".join([question.title, question.prompt, *hints]))


@pytest.mark.parametrize("id", CALCULATOR_IDS)
def test_quantities_in_original_units_are_positive(id):
    for question in list_questions(id):
        quantities = question.given | question.key
        original = ["point", "severities", "frequency", "severity", "mileage", "centers_original"]
        if "mean" in question.given:
            original.append("points")
        assert all(
            (to_floats(quantities[name]) > 0).all() for name in original if name in quantities
        )
