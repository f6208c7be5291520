"""Lesson 5: interpreting centers, weighted averages and cluster spread."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, steps, values
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS, TERRITORIES
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _format_weighted_mean(subject: str, column: np.ndarray, weights: np.ndarray) -> str:
    total = column @ weights
    return w.line(
        subject,
        w.over(w.added(column * weights), w.added(weights)),
        w.over(total, weights.sum()),
        w.about(total / weights.sum()),
    )


def _draw_unequal_exposures(rng: random.Random) -> draws.Givens:
    reference = TERRITORIES.draw_reference(rng)
    exposure = [100 * rng.randint(1, 5), 100 * rng.randint(1, 9), 1000 * rng.randint(2, 9)]
    rng.shuffle(exposure)
    points = reference["mean"] + reference["sd"] * draws.profiles(rng, 3)
    return {"points": points, **reference, "exposure": exposure}


@exercise(
    "unweighted-center",
    "A center and a weighted average",
    Topic.CENTERS,
    book={
        "points": [[2, 10], [4, 20], [10, 30]],
        "mean": [4, 20],
        "sd": [2, 10],
        "exposure": [100, 100, 10000],
    },
    draw=_draw_unequal_exposures,
)
def unweighted_center(
    ask: Ask, points: np.ndarray, mean: np.ndarray, sd: np.ndarray, exposure: np.ndarray
) -> None:
    rows = ["R", "S", "T"]
    ask.prompt(
        f"Ordinary k-means put these three territories in one cluster. {TERRITORIES.units} "
        "Exposure is in policy-years.",
        TERRITORIES.table(points, rows, Exposure=exposure),
        "The fit standardized both features with these reference values.",
        TERRITORIES.reference(mean, sd),
    )
    z = steps.standardize(ask, TERRITORIES, points, mean, sd, rows)
    weighted, weighted_z = exposure @ points / exposure.sum(), exposure @ z / exposure.sum()
    center = steps.center(
        ask,
        z,
        TERRITORIES,
        label="The k-means center, in standardized units",
        extra={slips.WEIGHTED_FOR_UNWEIGHTED: weighted_z},
    )
    steps.restore(
        ask,
        "center_original",
        TERRITORIES,
        center,
        mean,
        sd,
        label="The k-means center, in original units",
        extra={slips.WEIGHTED_FOR_UNWEIGHTED: weighted},
    )
    features = zip(TERRITORIES.names, points.T, strict=True)
    ask.numbers(
        "weighted",
        weighted,
        label="Each feature's average weighted by exposure, in original units",
        units=TERRITORIES.feature_units,
        columns=TERRITORIES.names,
        hint=(
            "Here a territory counts once for each of its policy-years.",
            "Multiply each value by its exposure, add, and divide by the total exposure.",
        ),
        working=w.paragraphs(
            "Multiply each value by its exposure, add, and divide by the total exposure:",
            *(_format_weighted_mean(w.text(name), column, exposure) for name, column in features),
            f"Territory {rows[exposure.argmax()]} has most of the exposure, so it dominates these "
            "averages. In the center it is one row of three.",
            "The first is the cluster's overall frequency. The second is not its average claim, "
            "which weights the severities by their numbers of claims.",
        ),
        slips={
            slips.UNWEIGHTED_FOR_WEIGHTED: points.mean(axis=0),
            slips.LEFT_STANDARDIZED: weighted_z,
            slips.ROWS_FOR_WEIGHTS: exposure @ points / 3,
            slips.WEIGHTED_SUM: exposure @ points,
        },
    )


def _draw_driver_pairs(rng: random.Random) -> draws.Givens:
    z, clusters = draws.profiles(rng, 4), np.array([1, 1, 2, 2])
    if len(draws.clean_run(z, labels=clusters - 1)) != 1:
        return None
    return {"z": z, "clusters": clusters, **DRIVERS.draw_reference(rng)}


def _describe_center(center: np.ndarray) -> str:
    """Describe each standardized value of `center` as above, below or at the mean."""
    sides = ["above" if z > 0 else "below" if z < 0 else "at" for z in center]
    pairs = zip(sides, DRIVERS.names, strict=True)
    return w.listed(f"{side} the reference mean in {name}" for side, name in pairs)


@exercise(
    "describe-clusters",
    "Describe two clusters of drivers",
    Topic.CENTERS,
    book={
        "z": [[-1, -1], [-1, 1], [1, 1], [1, 3]],
        "clusters": [1, 1, 2, 2],
        "mean": [10, 5],
        "sd": [4, 2],
    },
    draw=_draw_driver_pairs,
)
def describe_clusters(
    ask: Ask, z: np.ndarray, clusters: np.ndarray, mean: np.ndarray, sd: np.ndarray
) -> None:
    labels = clusters.astype(int) - 1
    ask.prompt(
        "Four drivers, shown in standardized units, fall in clusters A and B.",
        DRIVERS.table(z, "1234", Cluster=["AB"[k] for k in labels]),
        f"They were standardized with these reference values. {DRIVERS.units}",
        DRIVERS.reference(mean, sd),
    )
    centers = steps.centers(
        ask, z, labels, DRIVERS, label="The centers, in standardized units", clusters="AB"
    )
    steps.restore(
        ask,
        "centers_original",
        DRIVERS,
        centers,
        mean,
        sd,
        label="The centers, in original units",
        rows=["cluster A", "cluster B"],
        remark=f"On average, A is {_describe_center(centers[0])}. "
        f"B is {_describe_center(centers[1])}. "
        "That says nothing of any one driver, of causes, or of whether the clusters will last.",
    )


def _draw_territory_experience(rng: random.Random) -> draws.Givens:
    points = zip(rng.sample(range(2, 13), 3), rng.sample(range(6, 31), 3), strict=True)
    return {"points": list(points), "exposure": [100 * n for n in rng.sample(range(1, 21), 3)]}


@exercise(
    "portfolio-severity",
    "A cluster's average claim",
    Topic.CENTERS,
    draw=_draw_territory_experience,
)
def portfolio_severity(ask: Ask, points: np.ndarray, exposure: np.ndarray) -> None:
    ask.prompt(
        f"These territories form one cluster. {TERRITORIES.units} Exposure is in policy-years.",
        TERRITORIES.table(points, Exposure=exposure),
        "A manager wants the figures for the three territories taken together.",
    )
    frequency, severity = points.T
    counts, names = frequency * exposure / 100, w.letters(3)
    claims = ask.numbers(
        "claims",
        counts,
        label="Number of claims in each territory",
        columns=names,
        hint="Frequency counts the claims in each 100 policy-years. How many hundreds are there?",
        working=w.paragraphs(
            *(
                w.line(w.text(name), rf"{rate} \times {w.over(years, 100)}", w.num(count))
                for name, rate, years, count in zip(names, frequency, exposure, counts, strict=True)
            )
        ),
        slips={slips.RATE_PER_ONE: frequency * exposure},
    )
    overall_frequency = 100 * claims.sum() / exposure.sum()
    ask.numbers(
        "frequency",
        overall_frequency,
        label="Overall frequency, in claims per 100 policy-years",
        hint="Compare all the claims with all the exposure.",
        working=w.line(
            w.text("frequency"),
            rf"100 \times {w.over(w.added(claims), w.added(exposure))}",
            w.about(overall_frequency),
        ),
        slips={
            slips.UNWEIGHTED_FOR_WEIGHTED: frequency.mean(),
            slips.WRONG_WEIGHTS: frequency @ claims / claims.sum(),
            slips.RATE_PER_ONE: overall_frequency / 100,
        },
    )
    ask.numbers(
        "severity",
        severity @ claims / claims.sum(),
        label="Overall severity, in thousands of dollars a claim",
        hint=(
            "Overall severity is the cost of all the claims, divided by their number.",
            "A territory's total cost is its severity times its number of claims.",
        ),
        working=w.paragraphs(
            "Each territory's cost is its severity times its number of claims. Divide the total "
            "cost by the total number of claims:",
            _format_weighted_mean(w.text("severity"), severity, claims),
            f"The k-means center has the unweighted mean, ${w.result(severity.mean())}$.",
        ),
        slips={
            slips.WRONG_WEIGHTS: severity @ exposure / exposure.sum(),
            slips.UNWEIGHTED_FOR_WEIGHTED: severity.mean(),
            slips.ROWS_FOR_WEIGHTS: severity @ claims / 3,
            slips.WEIGHTED_SUM: severity @ claims,
        },
    )


def _draw_cluster_sums(rng: random.Random) -> draws.Givens:
    sizes = np.array(rng.sample(range(8, 90), 3))
    mean_squares = np.array(rng.sample(range(15, 200, 15), 3)) / 100
    squares = (sizes * mean_squares).round(1)
    # The cluster with the smallest radius must not also have the smallest sum of squares.
    is_discriminating = squares[mean_squares.argmin()] > squares.min()
    return {"sizes": sizes, "squares": squares} if is_discriminating else None


@exercise("cluster-spread", "What the centers hide", Topic.CENTERS, draw=_draw_cluster_sums)
def cluster_spread(ask: Ask, sizes: np.ndarray, squares: np.ndarray) -> None:
    clusters = w.numbered("cluster", 3)
    ask.prompt(
        "A fit to standardized territories has three clusters. Each sum of squares adds up the "
        "squared distances from a cluster's territories to its center.",
        w.table("Cluster", "123", ["Territories", "Sum of squares"], np.array([sizes, squares]).T),
        "A cluster's *radius* is the square root of the mean of those squared distances.",
    )
    roots = [sp.sqrt(value) for value in squares / sizes]
    radius = ask.numbers(
        "radius",
        roots,
        label="Each cluster's radius",
        columns=clusters,
        hint="Divide each sum of squares by its number of territories, then take the root.",
        working=w.paragraphs(
            *(
                w.line(w.text(name), w.root(f"{w.num(total)}/{size}"), w.about(root))
                for name, total, size, root in zip(clusters, squares, sizes, roots, strict=True)
            )
        ),
        slips={
            slips.MSE_FOR_RMSE: squares / sizes,
            slips.ROOT_OF_SUM: values.root(squares),
            slips.ROOT_BEFORE_MEAN: values.root(squares) / sizes,
        },
        rounding=lambda r: np.sqrt(r(squares / sizes)),
    )
    tightest = radius.astype(float).argmin()
    ask.choice(
        "tightest",
        [
            Option(
                name.capitalize(),
                "It has the smallest radius. A sum of squares grows with the number of rows, so "
                "it cannot be compared between clusters of different sizes."
                if k == tightest
                else "Another cluster's territories lie closer to their center, on average.",
                right=k == tightest,
                accepted=radius[k] == radius[tightest],  # only a learner's own values can tie
            )
            for k, name in enumerate(clusters)
        ],
        label="Which cluster is best described by its center alone?",
        shuffle=False,
        hint="A center represents its rows well when they lie close to it, however many they are.",
        working="Compare the radii.",
    )
