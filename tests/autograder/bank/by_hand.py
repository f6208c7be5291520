"""Solvers that work each exercise as a learner would on a calculator, without the bank's code.

`learner.answer(step, value)` records an answer, and returns the value that later steps use.
`learner.get_rounder(step)` returns a function that rounds to that step's decimal places.
"""

import math
import re
from itertools import combinations

import numpy as np

SOLVERS = {}


def register_solver(*ids):
    def register_function(function):
        SOLVERS.update(dict.fromkeys(ids, function))
        return function

    return register_function


def split_clusters(x, labels):
    return [x[labels == k] for k in range(int(max(labels)) + 1)]


def compute_means(x, labels):
    return np.array([rows.mean(axis=0) for rows in split_clusters(x, labels)])


def compute_d2(r, row, centers):
    return np.array([sum(r(gap**2) for gap in np.ravel(row - r(c))) for c in centers])


def compute_cluster_sums(r, x, labels, centers):
    pairs = zip(split_clusters(x, labels), centers, strict=True)
    return np.array([r(sum(compute_d2(r, row, [c])[0] for row in rows)) for rows, c in pairs])


def compute_wcss(r, x, labels):
    return compute_cluster_sums(r, x, labels, compute_means(x, labels)).sum()


def assign_rows(x, centers):
    return np.array([compute_d2(lambda v: v, row, centers).argmin() for row in x])


def record_nearest(learner, name, distances):
    learner.answer(name, list(np.flatnonzero(np.isclose(distances, min(distances))) + 1))


@register_solver("nearer-center", "assign-record", "new-profile", "tie")
def solve_new_profile(given, learner):
    if hasattr(given, "point"):
        z = learner.answer("z", (given.point - given.mean) / given.sd)
    else:
        z = given.z
    r = learner.get_rounder("d2")
    d2 = learner.answer("d2", compute_d2(r, z, given.centers))
    record_nearest(learner, "nearest", d2)


@register_solver("scaling-matters")
def solve_scaling_matters(given, learner):
    z = learner.answer("z", (given.point - given.mean) / given.sd)
    r = learner.get_rounder("d2")
    d2 = learner.answer("d2", compute_d2(r, z, given.centers))
    record_nearest(learner, "nearest", d2)
    centers = learner.answer("centers_original", given.mean + given.sd * given.centers)
    round_d2_raw = learner.get_rounder("d2_raw")
    d2_raw = learner.answer("d2_raw", compute_d2(round_d2_raw, given.point, centers))
    record_nearest(learner, "nearest_raw", d2_raw)


@register_solver("sample-sd")
def solve_sample_sd(given, learner):
    r = learner.get_rounder("sd")
    mean = learner.answer("mean", given.severities.mean())
    sd = learner.answer("sd", math.sqrt(r(r((given.severities - mean) ** 2).sum() / 4)))
    learner.answer("z", (given.severities[0] - mean) / sd)


@register_solver("two-distances")
def solve_two_distances(given, learner):
    r = learner.get_rounder("d2")
    d2 = learner.answer("d2", r(r((given.first - given.second) / given.sd) ** 2).sum())
    learner.answer("d", math.sqrt(d2))


@register_solver("counted-twice")
def solve_counted_twice(given, learner):
    r = learner.get_rounder("d2")
    miles, braking = r((given.z[0] - given.z[1]) ** 2)
    d2 = learner.answer("d2", 2 * miles + braking)
    learner.answer("share", 100 * braking / d2)


@register_solver("center-and-wcss")
def solve_center_and_wcss(given, learner):
    center = learner.answer("center", given.points.mean(axis=0))
    r = learner.get_rounder("wcss")
    learner.answer("wcss", sum(compute_d2(r, row, [center])[0] for row in given.points))


@register_solver("territories")
def solve_territories(given, learner):
    r = learner.get_rounder("d2")
    start = given.start.astype(int) - 1
    z = learner.answer("z", (given.points - given.mean) / given.sd)
    centers = learner.answer("centers", compute_means(z, start))
    table = learner.answer("d2", [compute_d2(r, row, centers) for row in z])
    labels = learner.answer("clusters", table.argmin(axis=1))
    if (labels == start).all():
        parts = [part.sum() for part in split_clusters(table[range(6), labels], labels)]
    else:
        centers = compute_means(z, labels)
        parts = compute_cluster_sums(r, z, labels, centers)
    wcss_by_cluster = learner.answer("wcss_by_cluster", parts)
    learner.answer("wcss", wcss_by_cluster.sum())
    learner.answer("centers_original", given.mean + r(given.sd * r(centers)))


@register_solver("one-iteration")
def solve_one_iteration(given, learner):
    r = learner.get_rounder("d2")
    table = learner.answer("d2", [compute_d2(r, row, given.centers) for row in given.z])
    labels = learner.answer("clusters", table.argmin(axis=1))
    learner.answer("centers", compute_means(given.z, labels))


@register_solver("from-partition")
def solve_from_partition(given, learner):
    start = given.start.astype(int) - 1
    centers = learner.answer("centers", compute_means(given.z, start))
    r = learner.get_rounder("wcss")
    learner.answer("wcss", compute_cluster_sums(r, given.z, start, centers).sum())
    learner.answer("clusters", assign_rows(given.z, centers))


@register_solver("run-to-the-end")
def solve_run_to_the_end(given, learner):
    x = given.severities
    centers = learner.answer("first_centers", compute_means(x, assign_rows(x, given.centers)))
    for _ in range(6):
        labels = assign_rows(x, centers)
        centers = compute_means(x, labels)
    labels = learner.answer("clusters", labels)
    centers = learner.answer("final_centers", compute_means(x, labels))
    r = learner.get_rounder("wcss")
    learner.answer("wcss", compute_cluster_sums(r, x, labels, centers).sum())


@register_solver("best-center")
def solve_best_center(given, learner):
    r = learner.get_rounder("least")
    best = learner.answer("best", given.severities.mean())
    min_value = learner.answer("least", r((given.severities - best) ** 2).sum())
    learner.answer("at_proposed", min_value + 4 * r((best - given.proposed) ** 2))


@register_solver("median-center")
def solve_median_center(given, learner):
    learner.answer("squared", given.claims.mean())
    absolute = learner.answer("absolute", np.median(given.claims))
    learner.answer("total", abs(given.claims - absolute).sum())


@register_solver("move-a-row")
def solve_move_a_row(given, learner):
    r = learner.get_rounder("squares")
    center = learner.answer("center", (given.m * given.center + given.newcomer) / (given.m + 1))
    learner.answer(
        "squares",
        given.squares
        + given.m * r((given.center - center) ** 2)
        + r((given.newcomer - center) ** 2),
    )


@register_solver("find-boundary")
def solve_find_boundary(given, learner):
    r = learner.get_rounder("boundary")
    z = learner.answer("z", (given.frequency - given.mean[0]) / given.sd[0])
    (a, b), (c, d) = given.centers
    t = learner.answer(
        "boundary", (r((z - c) ** 2) + d**2 - r((z - a) ** 2) - b**2) / (2 * (d - b))
    )
    learner.answer("severity", given.mean[1] + given.sd[1] * t)


@register_solver("unweighted-center")
def solve_unweighted_center(given, learner):
    z = learner.answer("z", (given.points - given.mean) / given.sd)
    center = learner.answer("center", z.mean(axis=0))
    learner.answer("center_original", given.mean + given.sd * center)
    learner.answer("weighted", given.exposure @ given.points / given.exposure.sum())


@register_solver("describe-clusters")
def solve_describe_clusters(given, learner):
    centers = learner.answer("centers", compute_means(given.z, given.clusters - 1))
    learner.answer("centers_original", given.mean + given.sd * centers)


@register_solver("portfolio-severity")
def solve_portfolio_severity(given, learner):
    claims = learner.answer("claims", given.points[:, 0] * given.exposure / 100)
    learner.answer("frequency", 100 * claims.sum() / given.exposure.sum())
    r = learner.get_rounder("severity")
    learner.answer("severity", r(claims * given.points[:, 1]).sum() / claims.sum())


@register_solver("cluster-spread")
def solve_cluster_spread(given, learner):
    r = learner.get_rounder("radius")
    radius = learner.answer("radius", np.sqrt(r(given.squares / given.sizes)))
    learner.answer("tightest", f"Cluster {radius.argmin() + 1}")


@register_solver("indicator-model")
def solve_indicator_model(given, learner):
    learner.answer("indicators", len(given.costs) - 1)
    intercept = learner.answer("intercept", given.costs[int(given.reference) - 1])
    learner.answer("coefficient", given.costs[int(given.asked) - 1] - intercept)


@register_solver("rmse")
def solve_rmse(given, learner):
    r = learner.get_rounder("rmse")
    learner.answer("rmse", math.sqrt(r((given.errors**2).mean())))


@register_solver("compare-rmse")
def solve_compare_rmse(given, learner):
    sse = learner.answer(
        "sse", [given.errors_baseline @ given.errors_baseline, sum(given.errors_with_clusters**2)]
    )
    mse = learner.answer("mse", sse / 4)
    before, after = learner.answer("rmse", np.sqrt(mse))
    learner.answer("reduction", before - after)


@register_solver("choose-model")
def solve_choose_model(given, learner):
    models = ["No clusters", *(f"{k:.0f} clusters" for k in given.ks)]
    model = learner.answer("model", models[given.validation.argmin()])
    chosen = models.index(model)
    after = given.validation[chosen] if chosen else given.validation[1:].min()
    learner.answer("reduction", 100 * (1 - after / given.validation[0]))


@register_solver("kmeans-plus-plus")
def solve_kmeans_plus_plus(given, learner):
    r = learner.get_rounder("d2")
    min_value = learner.answer("d2", [compute_d2(r, row, given.z[:2]).min() for row in given.z[2:]])
    learner.answer("chance", min_value["CDE".index(given.asked)] / min_value.sum())


@register_solver("explain-restarts")
def solve_explain_restarts(given, learner):
    missed = 1
    for _ in range(int(given.starts)):
        missed = learner.get_rounder("chance")(missed * (1 - given.percent / 100))
    learner.answer("chance", 1 - missed)


@register_solver("local-optimum")
def solve_local_optimum(given, learner):
    x, first = given.severities, given.first - 1
    r = learner.get_rounder("first")
    first_cluster = learner.answer("first", compute_wcss(r, x, first))
    round_second = learner.get_rounder("second")
    two = learner.answer("second", compute_wcss(round_second, x, given.second - 1))
    behavior = (
        "stops there" if (assign_rows(x, compute_means(x, first)) == first).all() else "moves a row"
    )
    better = "second" if two < first_cluster else "first"
    learner.answer(
        "verdict", f"It {behavior}, and the {better} partition is the better of the two."
    )


@register_solver("best-split")
def solve_best_split(given, learner):
    cuts = [(np.arange(5) > after).astype(int) for after in range(4)]
    r = learner.get_rounder("wcss")
    totals = learner.answer("wcss", [compute_wcss(r, given.severities, cut) for cut in cuts])
    learner.answer("clusters", cuts[totals.argmin()])


@register_solver("empty-cluster")
def solve_empty_cluster(given, learner):
    x = given.severities
    centers = learner.answer("centers", compute_means(x, given.start - 1))
    labels = assign_rows(x, centers)
    farthest = np.argsort(-abs(x - centers[labels]), kind="stable")
    for row, empty in zip(farthest, sorted({0, 1, 2} - set(labels)), strict=False):
        labels[row] = empty
    labels = learner.answer("clusters", labels)
    learner.answer("new_centers", compute_means(x, labels))


@register_solver("read-elbow")
def solve_read_elbow(given, learner):
    option = learner.answer("k", f"$K = {1 + (-np.diff(given.wcss) > 100).sum()}$")
    k = int(option[-2])
    learner.answer("explained", 100 * (given.wcss[0] - given.wcss[k - 1]) / given.wcss[0])


@register_solver("silhouette")
def solve_silhouette(given, learner):
    gaps = abs(given.severities - given.severities["ABCDE".index(given.asked)])
    a = learner.answer("a", gaps[2:5].sum() / 2)
    b = learner.answer("b", min(gaps[:2].mean(), gaps[5:].mean()))
    learner.answer("silhouette", (b - a) / max(a, b))


@register_solver("sums-of-squares")
def solve_sums_of_squares(given, learner):
    r = learner.get_rounder("total")
    total = learner.answer("total", compute_wcss(r, given.severities, np.zeros(5)))
    round_within = learner.get_rounder("within")
    within = learner.answer(
        "within", compute_wcss(round_within, given.severities, given.clusters - 1)
    )
    between = learner.answer("between", total - within)
    learner.answer("explained", 100 * between / total)


@register_solver("pairwise-variation")
def solve_pairwise_variation(given, learner):
    pairs = [(0, 1), (0, 2), (1, 2), (3, 4)]
    *first, second = learner.answer(
        "d2", [((given.z[i] - given.z[j]) ** 2).sum() for i, j in pairs]
    )
    r = learner.get_rounder("variation")
    variation = learner.answer("variation", 2 * r(sum(first) / 3) + second)
    learner.answer("wcss", variation / 2)


@register_solver("read-printout")
def solve_read_printout(given, learner):
    def parse_numbers_after(heading, count):
        return np.array(
            re.findall(r"-?[\d.]+", given.prompt.split(heading)[1])[:count], dtype=float
        )

    center = parse_numbers_after("braking", 9).reshape(3, 3)[
        parse_numbers_after("sizes", 3).argmax(), 1
    ]
    r = learner.get_rounder("mileage")
    learner.answer("mileage", given.mean + given.sd * r(center))
    round_within = learner.get_rounder("within")
    within = learner.answer("within", round_within(parse_numbers_after("by cluster:", 4)[1:]).sum())
    learner.answer("total", within / (1 - parse_numbers_after("total_SS =", 1)[0] / 100))


@register_solver("four-linkages")
def solve_four_linkages(given, learner):
    between = learner.answer(
        "distances", [[math.dist(a, b) for b in given.z[2:]] for a in given.z[:2]]
    )
    learner.answer("single", between.min())
    learner.answer("complete", between.max())
    learner.answer("average", between.mean())
    centers = compute_means(given.z, np.array([0, 0, 1, 1]))
    r = learner.get_rounder("centroid")
    learner.answer("centroid", math.sqrt(compute_d2(r, centers[0], centers[1:])[0]))


def build_tree(row_count, compute_distance, on_merge=lambda a, b, others: None):
    """Cluster agglomeratively, and return the height of each merge and the labels after it."""
    clusters, heights, cuts = [(row,) for row in range(row_count)], [], []
    while len(clusters) > 1:
        a, b = min(combinations(clusters, 2), key=lambda pair: compute_distance(*pair))
        heights.append(compute_distance(a, b))
        clusters = [cluster for cluster in clusters if cluster not in (a, b)]
        on_merge(a, b, clusters)
        clusters.append(a + b)
        cuts.append([[row in c for c in clusters].index(True) for row in range(row_count)])
    return heights, cuts


@register_solver("merge-heights")
def solve_merge_heights(given, learner):
    table = {((i,), (j,)): d for (i, j), d in np.ndenumerate(given.d)}

    def update_table(a, b, others):
        for c in others:
            mean = (len(a) * table[a, c] + len(b) * table[b, c]) / len(a + b)
            low, high = sorted([table[a, c], table[b, c]])
            rules = {
                "single": low,
                "complete": high,
                "average": learner.get_rounder("heights")(mean),
            }
            table[a + b, c] = table[c, a + b] = rules[given.linkage]

    heights, cuts = build_tree(5, lambda a, b: table[a, b], update_table)
    learner.answer("heights", heights)
    learner.answer("clusters", cuts[-2])


@register_solver("tree-from-points")
def solve_tree_from_points(given, learner):
    def compute_distance(a, b):
        distances = [
            learner.get_rounder("heights")(math.dist(given.points[i], given.points[j]))
            for i in a
            for j in b
        ]
        return {"single": min, "complete": max, "average": np.mean}[given.linkage](distances)

    heights, cuts = build_tree(5, compute_distance)
    learner.answer("heights", heights)
    learner.answer("clusters", cuts[-2])


@register_solver("read-hclust")
def solve_read_hclust(given, learner):
    merges = re.findall(r"\[\d,\] +(\S+) +(\S+)", given.prompt)
    heights = np.array(given.prompt.partition("hc$height")[2].split()[1:8], dtype=float)
    members = {str(-row): {row} for row in range(1, 9)}
    for number, (a, b) in enumerate(merges, 1):
        members[str(number)] = members[a] | members[b]
    learner.answer("count", 8 - sum(heights < given.cut))
    learner.answer(
        "height", min(h for j, h in enumerate(heights, 1) if set(given.pair) <= members[str(j)])
    )


@register_solver("correlation-distance")
def solve_correlation_distance(given, learner):
    r = learner.get_rounder("distance")
    a, b = (row - row.mean() for row in given.claims)
    learner.answer("distance", 1 - r(a @ b / r(math.sqrt((a @ a) * (b @ b)))))


@register_solver("random-start")
def solve_random_start(given, learner):
    centers = learner.answer("centers", compute_means(given.severities, given.start - 1))
    labels = learner.answer("clusters", assign_rows(given.severities, centers))
    r = learner.get_rounder("variation")
    learner.answer("variation", 2 * compute_wcss(r, given.severities, labels))


@register_solver("cut-the-tree")
def solve_cut_the_tree(given, learner):
    def compute_distance(a, b):
        r = learner.get_rounder("height")
        first_cluster = given.severities[list(a)]
        second_cluster = given.severities[list(b)]
        gaps, centroid = (
            abs(first_cluster[:, None] - second_cluster),
            abs(r(first_cluster.mean()) - r(second_cluster.mean())),
        )
        return {"single": gaps.min(), "complete": gaps.max(), "centroid": centroid}[given.linkage]

    heights, cuts = build_tree(6, compute_distance)
    learner.answer("height", heights[-1])
    learner.answer("clusters", cuts[-3])


@register_solver("cluster-frequency")
def solve_cluster_frequency(given, learner):
    frequency = learner.answer("frequency", given.claims / given.exposure)
    learner.answer("relativity", frequency[1] / frequency[0])
    r = learner.get_rounder("expected")
    learner.answer("expected", r(100 * given.months / 12) * frequency[2])


@register_solver("poisson-deviance")
def solve_poisson_deviance(given, learner):
    r = learner.get_rounder("deviances")
    expected = learner.answer("expected", given.frequency * given.exposure)
    deviances = [
        2 * ((y * r(math.log(r(y / mu))) if y else 0) - (y - mu))
        for y, mu in zip(given.claims, expected, strict=True)
    ]
    deviances = learner.answer("deviances", deviances)
    learner.answer("total", deviances.sum())


@register_solver("repeated-splits")
def solve_repeated_splits(given, learner):
    r = learner.get_rounder("sd")
    changes = given.with_clusters - given.without
    mean = learner.answer("mean", changes.mean())
    learner.answer("sd", math.sqrt(r(r((changes - mean) ** 2).sum() / 4)))


@register_solver("thin-territory")
def solve_thin_territory(given, learner):
    r = learner.get_rounder("sd")
    expected = learner.answer("expected", given.frequency * given.exposure)
    learner.answer("sd", r(np.sqrt(expected)) / given.exposure)


def compute_dot(r, left, right):
    return r(left * right).sum()


@register_solver("variance-along")
def solve_variance_along(given, learner):
    scores = learner.answer("scores", (given.points - given.points.mean(axis=0)) @ given.direction)
    r = learner.get_rounder("variance")
    learner.answer("variance", r(scores**2).sum() / 3)


@register_solver("first-component")
def solve_first_component(given, learner):
    r = learner.get_rounder("loadings")
    a, b = given.variances
    variance = learner.answer("variance", max(np.roots([1, -a - b, a * b - given.covariance**2])))
    direction = -np.array([variance - b, given.covariance])  # not the solution's equation
    loadings = learner.answer("loadings", direction / r(math.hypot(*direction)))
    round_score = learner.get_rounder("score")
    learner.answer("score", compute_dot(round_score, loadings, given.gaps))


@register_solver("second-component")
def solve_second_component(given, learner):
    learner.answer("explained", 100 * (1 - given.variance / given.total))
    r = learner.get_rounder("score")
    loadings = learner.answer("loadings", [given.first[1], -given.first[0]])
    learner.answer("score", compute_dot(r, loadings, given.z))


@register_solver("missing-loading")
def solve_missing_loading(given, learner):
    r = learner.get_rounder("loading")
    loading = learner.answer(
        "loading", given.sign * math.sqrt(1 - compute_dot(r, given.known, given.known))
    )
    round_score = learner.get_rounder("score")
    learner.answer("score", compute_dot(round_score, np.append(given.known, loading), given.z))


@register_solver("perpendicular-loading")
def solve_perpendicular_loading(given, learner):
    r = learner.get_rounder("loading")
    size = math.sqrt(1 - compute_dot(r, given.known, given.known))
    learner.answer(
        "loading", min(size, -size, key=lambda x: abs(np.append(given.known, x) @ given.first))
    )


@register_solver("component-score")
def solve_component_score(given, learner):
    r = learner.get_rounder("score")
    z = learner.answer("z", (given.point - given.mean) / given.sd)
    learner.answer("score", compute_dot(r, z, given.loadings[:, 0]))


@register_solver("closest-line")
def solve_closest_line(given, learner):
    r = learner.get_rounder("score")
    score = learner.answer("score", compute_dot(r, given.z, given.loadings))
    round_d2 = learner.get_rounder("d2")
    learner.answer("d2", given.z @ given.z - round_d2(score**2))


@register_solver("rebuild-a-row")
def solve_rebuild_a_row(given, learner):
    r = learner.get_rounder("z")
    z = learner.answer("z", [compute_dot(r, row, given.scores) for row in given.loadings])
    learner.answer("theft", given.mean + given.sd * z[2])


@register_solver("variance-explained")
def solve_variance_explained(given, learner):
    r = learner.get_rounder("cumulative")
    p = len(given.others) + 1
    variance = learner.answer("variance", p - given.others.sum())
    learner.answer("cumulative", r(100 * variance / p) + r(100 * given.others[0] / p))


@register_solver("scale-and-share")
def solve_scale_and_share(given, learner):
    learner.answer("unscaled", 100 * given.sds[1] ** 2 / (given.sds @ given.sds))
    learner.answer("scaled", 100 * (1 + abs(given.correlation)) / 2)


@register_solver("count-components")
def solve_count_components(given, learner):
    learner.answer("territories", given.tall[1])
    learner.answer("fleets", given.wide[0] - 1)


@register_solver("read-prcomp")
def solve_read_prcomp(given, learner):
    r = learner.get_rounder("total")
    variances = r(given.sds**2)
    total = learner.answer("total", variances.sum())
    learner.answer("explained", 100 * variances[1] / total)


@register_solver("read-cumulative")
def solve_read_cumulative(given, learner):
    explained = learner.answer("explained", 20 * given.variances[int(given.asked) - 1])
    learner.answer("sd", math.sqrt(5 * explained / 100))


@register_solver("component-regression")
def solve_component_regression(given, learner):
    r = learner.get_rounder("scores")
    scores = learner.answer(
        "scores", [compute_dot(r, given.z, column) for column in given.loadings.T]
    )
    round_prediction = learner.get_rounder("prediction")
    learner.answer(
        "prediction", given.intercept + compute_dot(round_prediction, given.slopes, scores)
    )
    round_effect = learner.get_rounder("effect")
    learner.answer("effect", compute_dot(round_effect, given.slopes, given.loadings[2]))


@register_solver("distance-on-components")
def solve_distance_on_components(given, learner):
    squares = (given.scores[0] - given.scores[1]) ** 2
    kept = learner.answer("kept", squares[:2].sum())
    learner.answer("whole", kept + squares[2:].sum())
