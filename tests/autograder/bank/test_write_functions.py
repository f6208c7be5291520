"""Correct implementations pass, and feedback on a wrong one shows a small failing input."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from autograder.bank import BANK

SEEDS = [None, *range(1, 13)]


def assign_in_loops(Z, centers):
    return [min(range(len(centers)), key=lambda k: math.dist(row, centers[k])) for row in Z]


def assign_by_dot_products(Z, centers):
    return ((Z**2).sum(1)[:, None] - 2 * Z @ centers.T + (centers**2).sum(1)).argmin(1)


def compute_centroids_in_loops(Z, labels):
    groups = [
        [z for z, label in zip(Z, labels, strict=True) if label == k] for k in sorted({*labels})
    ]
    return [sum(rows) / len(rows) for rows in groups]


def run_kmeans_in_place(Z, centers):
    for _ in range(100):
        labels = assign_by_dot_products(Z, centers)
        centers[:] = compute_centroids_in_loops(Z, labels)
    return labels


def run_sklearn_kmeans(Z, centers):
    # Scikit-learn centers the data, which may split a tie, so the first assignment is made here.
    start = compute_centroids_in_loops(Z, assign_in_loops(Z, centers))
    return KMeans(len(centers), init=np.array(start), tol=0).fit(Z).labels_


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("standardize", lambda X, mean, sd: [row * (1 / sd) - mean / sd for row in X]),
        ("assign", assign_in_loops),
        ("assign", assign_by_dot_products),
        ("assign", lambda Z, centers: cdist(Z, centers).argmin(axis=1)),
        ("centroids", compute_centroids_in_loops),
        ("wcss", lambda Z, y: sum(Z[y == k].var(axis=0).sum() * (y == k).sum() for k in {*y})),
        ("kmeans", run_kmeans_in_place),
        ("kmeans", run_sklearn_kmeans),
    ],
)
def test_correct_function_earns_full_marks(name, function):
    for seed in SEEDS:
        verdict = BANK[f"write-{name}"].question(seed).check(**{name: function})
        assert verdict.score == verdict.max_score, verdict


def assign_ties_last(Z, centers):
    return [max(np.flatnonzero(row == row.min())) for row in cdist(Z, centers)]


@pytest.mark.parametrize(
    ("name", "function", "slip"),
    [
        ("standardize", lambda X, mean, sd: (X - mean) / sd / sd, "divided-by-variance"),
        ("assign", assign_ties_last, "tie-rule-ignored"),
        ("assign", lambda Z, c: cdist(Z, c, "cityblock").argmin(axis=1), "absolute-gaps"),
        ("centroids", lambda Z, y: [np.median(Z[y == k], 0) for k in {*y}], "median-for-mean"),
        ("kmeans", assign_in_loops, "stopped-early"),
    ],
)
def test_a_wrong_function_is_diagnosed(name, function, slip):
    for seed in SEEDS:
        mark = BANK[f"write-{name}"].question(seed).check(**{name: function}).steps[name]
        assert (mark.score, mark.slip.id) == (0, slip)
        assert f"`{name}([[" in mark.message
        assert "…" not in mark.message


@pytest.mark.parametrize(
    ("iterations", "metric", "summary"),
    [(5, "euclidean", np.mean), (50, "cityblock", np.mean), (50, "euclidean", np.median)],
)
def test_kmeans_with_wrong_metric_center_or_iteration_limit_scores_zero(
    iterations, metric, summary
):
    def kmeans(Z, centers):
        for _ in range(iterations):
            labels = cdist(Z, centers, metric).argmin(axis=1)
            centers = [summary(Z[labels == k], axis=0) for k in np.unique(labels)]
        return labels

    for seed in SEEDS:
        assert BANK["write-kmeans"].question(seed).check(kmeans=kmeans).score == 0


def test_tie_failure_is_reported_on_three_row_input():
    message = BANK["write-assign"].question().check(assign=assign_ties_last).steps["assign"].message
    assert message.split("]],")[0].count("[") == 1 + 3


def test_a_right_loop_around_a_wrong_assign_is_carried():
    assign = assign_ties_last

    def kmeans(Z, centers):
        for _ in range(50):
            labels = assign(Z, centers)
            centers = np.array(compute_centroids_in_loops(Z, labels))
        return labels

    mark = BANK["write-kmeans"].question().check(kmeans=kmeans).steps["kmeans"]
    assert (mark.outcome, mark.score) == ("carried", 4)
