"""Exercises that ask for a Python function.

The source of each public reference function is shown as the worked solution, so it has no
docstring. Inputs are multiples of 1/2, which floats represent exactly, and two centers tie only
if their absolute differences from the row are equal. Rounding therefore cannot decide a tie in any
implementation.
"""

import random
from collections.abc import Callable
from functools import cache, partial

import numpy as np

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.slips import FARTHEST_CENTER
from autograder.marking.topics import Topic

_CASE_SHAPES = [(3, 1, 2), (4, 2, 2), (6, 2, 3), (7, 3, 2), (10, 3, 4)]
"""The row, feature and cluster counts of each hidden test case."""

_ARRAYS_PROMPT = (
    "The arguments are numpy arrays, with a row for each risk and a column for each feature. The "
    "function is checked on inputs of several sizes that you have not seen."
)
_TIE_RULE_PROMPT = (
    "Labels count from 0, and a row that is equally near several centers takes the lowest."
)
_LABELS_PROMPT = "`labels` holds each row's cluster, from 0 to $K - 1$. No cluster is empty."

Case = tuple[np.ndarray, ...]


def _draw_variant(rng: random.Random) -> draws.Givens:
    return {"variant": rng.randrange(10**6)}


@cache
def _generate_cases(draw_case: Callable[..., Case | None], variant: int) -> list[Case]:
    """Return a test case for each of `_CASE_SHAPES`, retrying while `draw_case` gives None."""
    rng, cases = random.Random(variant), []
    for shape in _CASE_SHAPES:
        while (case := draw_case(rng, *shape)) is None:
            pass
        cases.append(case)
    return cases


def _draw_half_integers(rng: random.Random, row_count: int, feature_count: int) -> np.ndarray:
    integers = rng.choices(range(-8, 9), k=row_count * feature_count)
    return np.reshape(integers, (row_count, feature_count)) / 2


def _draw_scaling_case(rng: random.Random, n: int, p: int, k: int) -> Case:
    sd = np.array(rng.sample([2.0, 4.0, 5.0, 10.0], p))
    mean = 4 * sd + rng.randint(1, 9)
    return mean + sd * _draw_half_integers(rng, n, p), mean, sd


def _draw_labeled_case(rng: random.Random, n: int, p: int, k: int) -> Case:
    labels = [*range(k), *rng.choices(range(k), k=n - k)]
    rng.shuffle(labels)
    return _draw_half_integers(rng, n, p), np.array(labels)


def _draw_tied_case(rng: random.Random, n: int, p: int, k: int) -> Case | None:
    """Draw rows and centers in which only the last row ties, halfway between two centers."""
    rows, centers = _draw_half_integers(rng, n, p), _draw_half_integers(rng, k, p).round()
    rows[-1] = centers[rng.sample(range(k), 2)].mean(axis=0)
    d2 = ((rows[:, np.newaxis] - centers) ** 2).sum(axis=2)
    first, second = np.argsort(d2[-1])[:2]
    is_suitable = (
        (d2[-1] == d2[-1, first]).sum() == 2
        and (centers[first] + centers[second] == 2 * rows[-1]).all()
        and len(set(d2.argmin(axis=1))) == k
        and draws.is_clear(d2[:-1])
    )
    return (rows, centers) if is_suitable else None


def standardize(X: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    return (X - mean) / sd


@exercise("write-standardize", "Write standardize", Topic.SCALING, draw=_draw_variant)
def write_standardize(ask: Ask, variant: int) -> None:
    ask.prompt(
        "Write `standardize(X, mean, sd)`. It returns the table `X` in standardized units, in the "
        "same shape. `mean` and `sd` hold the reference values, one for each feature.",
        _ARRAYS_PROMPT,
    )
    ask.function(
        standardize,
        cases=_generate_cases(_draw_scaling_case, int(variant)),
        label="Your `standardize`",
        hint=(
            r"Each entry becomes $z = (x - \bar{x})/s$, with its own column's mean and SD.",
            "When you subtract a row from a table, numpy subtracts it from every row. Dividing "
            "works in the same way.",
        ),
        working="Numpy lines `mean` and `sd` up with the columns, so no loop is needed.",
        slips={
            slips.DIVIDED_BY_VARIANCE: lambda X, mean, sd: (X - mean) / sd**2,
            slips.NOT_CENTERED: lambda X, mean, sd: X / sd,
            slips.NOT_SCALED: lambda X, mean, sd: X - mean,
            slips.REVERSED_SIGN: lambda X, mean, sd: (mean - X) / sd,
            slips.REFITTED_SCALE: lambda X, mean, sd: (X - X.mean(axis=0)) / X.std(axis=0),
        },
        points=2,
    )


def assign(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    gaps = Z[:, np.newaxis] - centers  # rows by centers by features
    return (gaps**2).sum(axis=2).argmin(axis=1)


def _assign_ties_last(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return len(centers) - 1 - assign(Z, centers[::-1])


def _assign_by_absolute_gaps(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return abs(Z[:, np.newaxis] - centers).sum(axis=2).argmin(axis=1)


def _draw_assignment_case(rng: random.Random, n: int, p: int, k: int) -> Case | None:
    """Draw a tied case. In the largest, Manhattan distance assigns some row differently."""
    case = _draw_tied_case(rng, n, p, k)
    if case and (n, p, k) == _CASE_SHAPES[-1]:
        return case if (assign(*case) != _assign_by_absolute_gaps(*case)).any() else None
    return case


@exercise("write-assign", "Write assign", Topic.NEW_PROFILES, draw=_draw_variant)
def write_assign(ask: Ask, variant: int) -> None:
    ask.prompt(
        "Write `assign(Z, centers)`. It returns one label for each row of `Z`: the position in "
        f"`centers` of the center at the least squared distance. {_TIE_RULE_PROMPT}",
        _ARRAYS_PROMPT,
    )
    ask.function(
        assign,
        cases=_generate_cases(_draw_assignment_case, int(variant)),
        label="Your `assign`",
        hint=(
            "For one row, `((row - centers) ** 2).sum(axis=1)` holds its squared distances.",
            "`argmin` gives the position of the least value, and the first if it is shared.",
        ),
        working="`argmin` takes the first of equal values, which is the stated rule for ties.",
        slips={
            slips.TIE_RULE_IGNORED: _assign_ties_last,
            slips.LABELS_FROM_ONE: lambda Z, centers: assign(Z, centers) + 1,
            slips.ABSOLUTE_GAPS: _assign_by_absolute_gaps,
            FARTHEST_CENTER: lambda Z, centers: rc.sq_distances(Z, centers).argmax(axis=1),
        },
        points=2,
    )


def centroids(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([Z[labels == k].mean(axis=0) for k in range(labels.max() + 1)])


def _make_cluster_aggregator(aggregate: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    """Return a function of `Z` and `labels` that applies `aggregate` to each cluster's rows."""
    return lambda Z, labels: np.array(
        [aggregate(Z[labels == k], axis=0) for k in np.unique(labels)]
    )


@exercise("write-centroids", "Write centroids", Topic.KMEANS, draw=_draw_variant)
def write_centroids(ask: Ask, variant: int) -> None:
    ask.prompt(
        "Write `centroids(Z, labels)`. It returns a table with one row for each cluster, in order "
        f"of label, holding that cluster's center. {_LABELS_PROMPT}",
        _ARRAYS_PROMPT,
    )
    ask.function(
        centroids,
        cases=_generate_cases(_draw_labeled_case, int(variant)),
        label="Your `centroids`",
        hint=(
            "`Z[labels == k]` picks the rows of cluster `k`.",
            "`.mean(axis=0)` averages each column. Do that for each `k` in turn.",
        ),
        working="Pick out each cluster's rows, and average down the columns.",
        slips={
            slips.SUM_FOR_MEAN: _make_cluster_aggregator(np.sum),
            slips.MEDIAN_FOR_MEAN: _make_cluster_aggregator(np.median),
            slips.WRONG_COUNT: lambda Z, labels: (
                _make_cluster_aggregator(np.sum)(Z, labels) / len(Z)
            ),
        },
        points=2,
    )


def wcss(Z: np.ndarray, labels: np.ndarray) -> float:
    clusters = [Z[labels == k] for k in range(labels.max() + 1)]
    return sum(((rows - rows.mean(axis=0)) ** 2).sum() for rows in clusters)


def _compute_residuals(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return Z - centroids(Z, labels)[labels]


def _sum_first_cluster_squares(Z: np.ndarray, labels: np.ndarray) -> float:
    return (_compute_residuals(Z, labels)[labels == 0] ** 2).sum()


def _sum_distances(Z: np.ndarray, labels: np.ndarray) -> float:
    return np.linalg.norm(_compute_residuals(Z, labels), axis=1).sum()


@exercise("write-wcss", "Write wcss", Topic.KMEANS, draw=_draw_variant)
def write_wcss(ask: Ask, variant: int) -> None:
    ask.prompt(
        "Write `wcss(Z, labels)`. It returns one number, the within-cluster sum of squares: the "
        f"total of the squared distances from each row to its own cluster's mean. {_LABELS_PROMPT}",
        _ARRAYS_PROMPT,
    )
    ask.function(
        wcss,
        cases=_generate_cases(_draw_labeled_case, int(variant)),
        label="Your `wcss`",
        hint=(
            "Take one cluster at a time: `rows = Z[labels == k]`.",
            "Subtract `rows.mean(axis=0)`, square, and add everything up.",
        ),
        working="Within each cluster, square every gap from the mean. Then add all the squares.",
        slips={
            slips.WCSS_AVERAGED: lambda Z, labels: wcss(Z, labels) / len(Z),
            slips.ONE_CLUSTER_ONLY: _sum_first_cluster_squares,
            slips.EXTRA_FACTOR_2: lambda Z, labels: 2 * wcss(Z, labels),
            slips.ABSOLUTE_GAPS: lambda Z, labels: abs(_compute_residuals(Z, labels)).sum(),
            slips.DISTANCE_FOR_SQUARED: _sum_distances,
        },
        points=2,
        builds_on=[centroids],
    )


def kmeans(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    labels = np.full(len(Z), -1)  # no row has a cluster yet
    while True:
        gaps = Z[:, np.newaxis] - centers
        nearest = (gaps**2).sum(axis=2).argmin(axis=1)
        if (nearest == labels).all():
            return labels
        labels = nearest
        clusters = [Z[labels == k] for k in range(len(centers))]
        centers = np.array([rows.mean(axis=0) for rows in clusters])


def _run_kmeans_ties_last(Z: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return len(centers) - 1 - rc.kmeans(Z, centers=centers[::-1]).labels


def _run_kmeans_variant(
    Z: np.ndarray,
    centers: np.ndarray,
    assign_rows: Callable[..., np.ndarray],
    aggregate: Callable[..., np.ndarray],
) -> np.ndarray:
    """Run k-means with other assignment and update rules, and return the labels.

    Such rules need not converge, so the run stops after 10 iterations or when a cluster empties.
    """
    for _ in range(10):
        labels = assign_rows(Z, centers)
        if len(set(labels)) < len(centers):
            break
        centers = _make_cluster_aggregator(aggregate)(Z, labels)
    return labels


_KMEANS_VARIANTS = {
    slips.MEDIAN_FOR_MEAN: partial(_run_kmeans_variant, assign_rows=assign, aggregate=np.median),
    slips.ABSOLUTE_GAPS: partial(
        _run_kmeans_variant, assign_rows=_assign_by_absolute_gaps, aggregate=np.mean
    ),
}


@cache
def _generate_long_case(variant: int) -> Case:
    """Return a case that needs over 7 iterations, and on which every variant gives other labels."""
    rng = random.Random(variant)
    while True:
        rows = np.reshape(rng.choices(range(-40, 41), k=80), (40, 2)) / 2
        centers = rows[np.argsort(rows.sum(axis=1))[:4]]
        states = draws.clean_run(rows, centers=centers)
        if len(states) > 7 and all(
            (run(rows, centers) != states[-1].labels).any() for run in _KMEANS_VARIANTS.values()
        ):
            return rows, centers


def _draw_kmeans_case(rng: random.Random, n: int, p: int, k: int) -> Case | None:
    """Draw a case in which only the first assignment has a tie.

    The tie decides the result of the smallest case. The larger cases need several iterations.
    """
    case = _draw_tied_case(rng, n, p, k)
    if case is None:
        return None
    rows, centers = case
    later_states = draws.clean_run(rows, labels=assign(rows, centers))
    min_iterations = {7: 2, 10: 3}.get(n, 1)
    if len(later_states) < min_iterations:
        return None
    if n == 3 and (later_states[-1].labels == _run_kmeans_ties_last(*case)).all():
        return None
    return case


@exercise("write-kmeans", "Write kmeans", Topic.KMEANS, draw=_draw_variant)
def write_kmeans(ask: Ask, variant: int) -> None:
    ask.prompt(
        "Write `kmeans(Z, centers)`. From the starting `centers`, it assigns each row of `Z` to "
        "the nearest center, moves each center to the mean of its rows, and repeats until no row "
        "changes cluster. It returns the final labels, one for each row.",
        f"A label is a position in `centers`. {_TIE_RULE_PROMPT} No cluster becomes empty.",
        _ARRAYS_PROMPT,
    )
    ask.function(
        kmeans,
        cases=[
            *_generate_cases(_draw_kmeans_case, int(variant)),
            _generate_long_case(int(variant)),
        ],
        label="Your `kmeans`",
        hint=(
            "The loop has two moves: assign the rows, then recenter the clusters.",
            "Keep the previous labels, and return when a new assignment is the same.",
        ),
        working="Assign and recenter in turn, and stop when an assignment changes nothing.",
        slips={
            slips.STOPPED_EARLY: assign,
            slips.TIE_RULE_IGNORED: _run_kmeans_ties_last,
            slips.LABELS_FROM_ONE: lambda Z, centers: kmeans(Z, centers) + 1,
            **_KMEANS_VARIANTS,
        },
        points=4,
        builds_on=[assign, centroids, wcss],
    )
