"""Lesson 8: sums of squares, by hand and in R's output."""

import random

import numpy as np
import sympy as sp

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import draws, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS, TERRITORIES
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _draw_two_groups(rng: random.Random) -> draws.Givens:
    size, cut = rng.choice([2, 3]), rng.randint(9, 18)
    low = draws.whole_mean(rng, size, cut - 8, cut)
    high = draws.whole_mean(rng, 5 - size, cut + 2, cut + 13)
    clusters = [1] * size + [2] * (5 - size)
    return {"severities": sorted(low + high), "clusters": clusters}


@exercise("sums-of-squares", "Total, within and between", Topic.CHOOSING_K, draw=_draw_two_groups)
def sums_of_squares(ask: Ask, severities: np.ndarray, clusters: np.ndarray) -> None:
    labels = clusters.astype(int) - 1
    ask.prompt(
        "Five territories are put in two clusters by severity, in thousands of dollars.",
        w.on_a_line("Severity", severities, Cluster=clusters),
    )
    mean, centers = severities.mean(), values.means(severities, labels)
    gaps = severities - mean
    squares = (gaps**2).sum()
    total = ask.numbers(
        "total",
        squares,
        label="Total sum of squares (TSS)",
        hint="Ignore the clusters, and measure every territory from the mean of all five.",
        working=w.paragraphs(
            working.center_line(r"\bar{x}", severities),
            f"The gaps from that mean are {w.listed(gaps)}. Square them and add:",
            w.line(w.text("TSS"), w.added(gaps**2), w.num(squares)),
        ),
        slips={slips.WCSS_AVERAGED: squares / 5, slips.ABSOLUTE_GAPS: abs(gaps).sum()},
    )
    within = steps.wcss(ask, severities, labels, name="within", label="WCSS")
    sizes_and_gaps = zip(np.bincount(labels), centers - mean, strict=True)
    between = ask.numbers(
        "between",
        total - within,
        label="Between-cluster sum of squares (BCSS)",
        hint="The total splits into the part within clusters and the part between them.",
        working=w.paragraphs(
            w.line(w.text("BCSS"), w.minus(total, within), w.num(total - within)),
            "As a check, weight each center's squared gap from the overall mean by its size:",
            w.line(
                w.added(rf"{size} \times {w.squares([gap])}" for size, gap in sizes_and_gaps),
                w.num(((centers[labels] - mean) ** 2).sum()),
            ),
        ),
        slips={
            slips.SIZES_LEFT_OUT: ((centers - mean) ** 2).sum(),
            slips.WITHIN_FOR_BETWEEN: within,
        },
    )
    steps.percentage(
        ask,
        "explained",
        between,
        total,
        label="Percentage of the total sum of squares that the clusters account for",
        hint="R prints this as `between_SS / total_SS`.",
        slips={
            slips.WITHIN_FOR_BETWEEN: 100 * within / total,
            slips.WRONG_BASE: 100 * between / within,
        },
    )


_PAIRWISE_LABELS = np.array([0, 0, 0, 1, 1])


def _draw_small_clusters(rng: random.Random) -> draws.Givens:
    z = draws.profiles(rng, 5)
    return {"z": z} if len(draws.clean_run(z, labels=_PAIRWISE_LABELS)) == 1 else None


@exercise("pairwise-variation", "The pairwise form", Topic.CHOOSING_K, draw=_draw_small_clusters)
def pairwise_variation(ask: Ask, z: np.ndarray) -> None:
    ask.prompt(
        "Five standardized territories are in two clusters.",
        TERRITORIES.table(z, Cluster=_PAIRWISE_LABELS + 1),
        "The *within-cluster variation* of a cluster with $n_k$ rows is",
        r"$$W(C_k) = \frac{1}{n_k} \sum_{i \in C_k} \sum_{j \in C_k} d^2(z_i, z_j).$$",
    )
    pairs, left, right = ["AB", "AC", "BC", "DE"], z[[0, 0, 1, 3]], z[[1, 2, 2, 4]]
    squares = ((left - right) ** 2).sum(axis=1)
    d2 = ask.numbers(
        "d2",
        squares,
        label="Squared distance between each pair in a cluster",
        columns=pairs,
        hint="Square the gap in each feature, and add.",
        working=w.paragraphs(
            *map(working.distance_line, [f"d_{{{pair}}}^2" for pair in pairs], left, right)
        ),
        slips={
            slips.DISTANCE_FOR_SQUARED: values.root(squares),
            slips.ABSOLUTE_GAPS: abs(left - right).sum(axis=1),
        },
        topic=Topic.SCALING,
    )
    first, second = 2 * d2[:3].sum() / 3, d2[3]
    variation = ask.numbers(
        "variation",
        first + second,
        label="Total within-cluster variation, $W(C_1) + W(C_2)$",
        hint=(
            "The double sum meets each pair twice: once as A and B, and once as B and A.",
            "Divide each cluster's double sum by its own size before you add the clusters.",
        ),
        working=w.paragraphs(
            "The double sum takes each pair in both orders:",
            w.line("W(C_1)", w.over(f"2({w.added(d2[:3])})", 3), w.num(first)),
            w.line("W(C_2)", w.over(rf"2 \times {w.num(second)}", 2), w.num(second)),
            w.line(w.text("total"), w.added([first, second]), w.result(first + second)),
        ),
        slips={
            slips.MISSING_FACTOR_2: (first + second) / 2,
            slips.SIZES_LEFT_OUT: 2 * d2.sum(),
            slips.ONE_CLUSTER_ONLY: first,
            slips.SIZES_POOLED: 2 * d2.sum() / 5,
        },
        rounding=lambda r: r(2 * r(first / 2)) + second,
        points=2,
    )
    centers = rc.centroids(z, _PAIRWISE_LABELS)
    ask.numbers(
        "wcss",
        variation / 2,
        label="WCSS, measured from the centers",
        hint="You need no centers. The pairwise form is a fixed multiple of WCSS.",
        working=w.paragraphs(
            "The pairwise form is always twice the WCSS:",
            w.line(
                w.text("WCSS"),
                rf"\frac{{1}}{{2}} \times {w.num(variation)}",
                w.result(variation / 2),
            ),
        ),
        slips={slips.EXTRA_FACTOR_2: variation, slips.WCSS_AVERAGED: variation / 10},
        rounding=lambda r: values.squares_by_hand(r, z, _PAIRWISE_LABELS, centers).sum(),
    )


def _draw_small_fit(rng: random.Random) -> draws.Givens:
    labels = np.repeat(range(3), rng.sample(range(3, 8), 3))
    labels = np.array(rng.sample(list(labels), len(labels)))
    tenths = draws.profiles(rng, 3, reach=1)[labels] * 12
    tenths += np.reshape(rng.choices(range(-6, 7), k=tenths.size), tenths.shape)
    if len(draws.clean_run(tenths, labels=labels)) != 1:
        return None
    reference = DRIVERS.draw_reference(rng)
    mean, sd = reference["mean"][0], reference["sd"][0]
    return {"z": tenths * draws.TENTH, "clusters": labels + 1, "mean": mean, "sd": sd}


@exercise("read-printout", "Read R's printout", Topic.CHOOSING_K, draw=_draw_small_fit)
def read_printout(
    ask: Ask, z: np.ndarray, clusters: np.ndarray, mean: sp.Rational, sd: sp.Rational
) -> None:
    labels = clusters.astype(int) - 1
    printout = rc.printout(z, labels, names=DRIVERS.names).partition("\n\nAvailable")[0]
    ask.prompt(
        "A sample of drivers was standardized with the whole portfolio's means and SDs. For "
        f"mileage, in thousands of miles, the mean is {mean} and the SD is {sd}. R's `kmeans` then "
        "printed this.",
        w.printout(printout),
    )
    largest, sums = np.bincount(labels).argmax(), rc.sums_of_squares(z, labels)
    center = z[labels == largest, 0].mean()
    ask.numbers(
        "mileage",
        mean + sd * center,
        label="Mean mileage in the cluster with the most drivers, in thousands of miles",
        hint=(
            "The first line gives the sizes, in the order of the clusters.",
            *steps.RESTORING_HINTS,
        ),
        working=w.paragraphs(
            f"Cluster {largest + 1} has the most drivers. Its mean is in standardized units:",
            w.line(
                w.text("mileage"),
                rf"{mean} + {sd} \times {w.factor(values.rounded(center, 4))}",
                w.about(mean + sd * center),
            ),
        ),
        slips=values.restoring_slips(center, mean, sd),
        rounding=lambda r: mean + sd * r(center),
        topic=Topic.SCALING,
    )
    parts = sums.within_by_cluster
    within = ask.numbers(
        "within",
        parts.sum(),
        label="WCSS, which R calls `tot.withinss`",
        hint="The printout gives each cluster's share.",
        working=w.line(w.text("WCSS"), w.added(values.rounded(parts, 4)), w.about(parts.sum())),
        slips={
            slips.WCSS_AVERAGED: parts.mean(),
            slips.ONE_CLUSTER_ONLY: parts[0],
            slips.EXTRA_FACTOR_2: 2 * parts.sum(),
        },
        rounding=lambda r: r(parts).sum(),
    )
    explained = values.rounded(100 * float(sums.explained), 1) / 100  # as printed
    ask.numbers(
        "total",
        within / (1 - explained),
        label="The total sum of squares (TSS) that the printed percentage implies",
        places=1,
        hint="Between and within make up the total. What share of it is within?",
        working=w.paragraphs(
            "Between and within make up the total, so WCSS is the share that is not explained:",
            w.line(
                w.text("TSS"),
                w.over(values.rounded(within, 4), w.minus(1, explained)),
                w.about(within / (1 - explained), 1),
            ),
        ),
        slips={slips.WITHIN_FOR_BETWEEN: within / explained},
        rounding=lambda r: r(r(parts).sum()) / (1 - explained),
        rounding_places=2,
    )
