"""Lesson 2: k-means by hand."""

import random

import numpy as np

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import TERRITORIES
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.rounding import Round
from autograder.marking.topics import Topic


def _draw_cluster(rng: random.Random) -> draws.Givens:
    return {"points": draws.profiles(rng, rng.choice([3, 4]), draws.HALF)}


@exercise(
    "centroid",
    "The center of a cluster",
    Topic.KMEANS,
    book={"points": [[-1, 0], [1, 2], [0, 1]]},
    draw=_draw_cluster,
)
def centroid(ask: Ask, points: np.ndarray) -> None:
    ask.prompt("These standardized territories form one cluster.", TERRITORIES.table(points))
    midrange = {slips.MIDRANGE_FOR_MEAN: (points.min(axis=0) + points.max(axis=0)) / 2}
    steps.center(ask, points, TERRITORIES, label="The cluster's center", extra=midrange)


def _draw_cluster_with_short_center(rng: random.Random) -> draws.Givens:
    """Draw four rows whose mean is a multiple of 1/2 in each feature."""
    points = draws.profiles(rng, 4, reach=3)
    return None if (points.sum(axis=0) % 2).any() else {"points": points}


@exercise(
    "center-and-wcss",
    "A center and its WCSS",
    Topic.KMEANS,
    book={"points": [[0, 0], [2, 0], [1, 0]]},
    draw=_draw_cluster_with_short_center,
)
def center_and_wcss(ask: Ask, points: np.ndarray) -> None:
    ask.prompt("These standardized territories form one cluster.", TERRITORIES.table(points))
    center = steps.center(ask, points, TERRITORIES, label="The cluster's center")
    d2 = ((points - center) ** 2).sum(axis=1)
    rows = zip(w.letters(len(points)), points, strict=True)
    ask.numbers(
        "wcss",
        d2.sum(),
        label="The cluster's within-cluster sum of squares (WCSS)",
        hint=steps.WCSS_HINTS,
        working=w.paragraphs(
            "Find each row's squared distance to the center, and add them:",
            *(working.distance_line(f"d_{name}^2", row, center) for name, row in rows),
            w.line(w.text("WCSS"), w.added(d2), w.result(d2.sum())),
        ),
        slips={
            slips.WCSS_AVERAGED: d2.mean(),
            slips.EXTRA_FACTOR_2: 2 * d2.sum(),
            slips.DISTANCE_FOR_SQUARED: values.root(d2).sum(),
            slips.ABSOLUTE_GAPS: abs(points - center).sum(),
        },
        rounding=lambda r: r(values.distances_by_hand(r, points, center[np.newaxis])).sum(),
        points=2,
    )


def _draw_territories(rng: random.Random) -> draws.Givens:
    z, start = draws.nearly_settled(rng, 6, moves=rng.choice([0, 1]))
    if start.sum() not in (2, 3, 4):
        return None
    reference = TERRITORIES.draw_reference(rng)
    return {"points": reference["mean"] + reference["sd"] * z, **reference, "start": start + 1}


@exercise(
    "territories",
    "Cluster six territories",
    Topic.KMEANS,
    book={
        "points": [[2, 5], [2, 10], [4, 5], [6, 10], [6, 15], [8, 15]],
        "mean": [4, 10],
        "sd": [2, 5],
        "start": [1, 1, 1, 2, 2, 2],
    },
    draw=_draw_territories,
)
def territories(
    ask: Ask, points: np.ndarray, mean: np.ndarray, sd: np.ndarray, start: np.ndarray
) -> None:
    ask.prompt(
        f"Six territories start in the two clusters shown. {TERRITORIES.units}",
        TERRITORIES.table(points, Cluster=start),
        "Standardize them with the reference values below. Then run one iteration of k-means: "
        "find the starting clusters' centers, assign each territory to the nearest, and recenter.",
        TERRITORIES.reference(mean, sd),
    )
    start_labels = start.astype(int) - 1
    z = steps.standardize(ask, TERRITORIES, points, mean, sd, rows=w.letters(6))
    centers = steps.centers(
        ask,
        z,
        start_labels,
        TERRITORIES,
        label="Centers of the starting clusters, in standardized units",
    )
    d2 = steps.distances(
        ask, z, centers, label="Squared distances to the starting centers, in standardized units"
    )
    new_labels = steps.assign(ask, d2, label="Each territory's cluster after the iteration")

    means, assigned_d2 = rc.centroids(z, new_labels), d2[range(6), new_labels]
    old_center_slips = {}
    opening = ["No territory moved, so the centers stay and the run has converged."]
    if (new_labels != start_labels).any():
        old_center_slips = {
            slips.OLD_CENTERS: [part.sum() for part in values.split(assigned_d2, new_labels)]
        }
        centers = means
        assigned_d2 = np.square(z - centers[new_labels]).sum(axis=1)
        opening = ["The clusters changed, so recenter them first:"]
        opening += working.center_lines(z, new_labels)
    parts = values.split(assigned_d2, new_labels)

    def compute_with_rounding(r: Round) -> np.ndarray:
        return values.squares_by_hand(r, z, new_labels, means)

    cluster_sums = ask.numbers(
        "wcss_by_cluster",
        [part.sum() for part in parts],
        label="Each cluster's sum of squares after the iteration, in standardized units",
        columns=w.numbered("cluster", 2),
        hint=steps.WCSS_HINTS,
        working=w.paragraphs(
            *opening,
            "Add the squared distances from each cluster's rows to its own center:",
            *(
                w.line(w.text(f"cluster {k}"), w.added(part), w.result(part.sum()))
                for k, part in enumerate(parts, 1)
            ),
        ),
        slips={
            slips.WCSS_AVERAGED: [part.mean() for part in parts],
            slips.DISTANCE_FOR_SQUARED: [values.root(part).sum() for part in parts],
            **old_center_slips,
        },
        rounding=compute_with_rounding,
    )
    ask.numbers(
        "wcss",
        cluster_sums.sum(),
        label="WCSS after the iteration, in standardized units",
        hint="WCSS is the total over all the clusters.",
        working=w.line(w.text("WCSS"), w.added(cluster_sums), w.result(cluster_sums.sum())),
        slips={
            slips.ONE_CLUSTER_ONLY: cluster_sums[0],
            slips.WCSS_AVERAGED: cluster_sums.sum() / 6,
            slips.EXTRA_FACTOR_2: 2 * cluster_sums.sum(),
        },
        rounding=lambda r: compute_with_rounding(r).sum(),
    )
    steps.restore(
        ask,
        "centers_original",
        TERRITORIES,
        centers,
        mean,
        sd,
        label="The centers after the iteration, in original units",
        rows=w.numbered("cluster", 2),
        remark="These describe the clusters. They do not make them validated risk classes.",
    )
