"""Lesson 3: why the mean minimizes the sum of squares."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, working
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _draw_proposed_center(rng: random.Random) -> draws.Givens:
    severities = sorted(draws.whole_mean(rng, 4, 3, 24))
    return {
        "severities": severities,
        "proposed": sum(severities) // 4 + rng.choice([-3, -2, 2, 3, 4]),
    }


@exercise(
    "best-center",
    "The cost of another center",
    Topic.MEAN,
    book={"severities": [4, 6, 7, 15], "proposed": 10},
    draw=_draw_proposed_center,
)
def best_center(ask: Ask, severities: np.ndarray, proposed: sp.Rational) -> None:
    m = len(severities)
    ask.prompt(
        f"The territories in a cluster have severities of {w.listed(severities)} thousand dollars. "
        f"A colleague proposes $c = {proposed}$ as their center. A center is judged by the sum of "
        "the squared distances from the values to it."
    )
    best = ask.numbers(
        "best",
        severities.mean(),
        label="The center with the least sum of squares, in thousands of dollars",
        hint="At the best center, the gaps above and below it cancel exactly.",
        working=w.paragraphs(
            "A sum of squared distances is least at the mean:",
            working.center_line(r"\bar{x}", severities),
        ),
        slips={
            slips.MEDIAN_FOR_MEAN: np.median(severities),
            slips.SUM_FOR_MEAN: severities.sum(),
        },
    )
    gaps = severities - best
    total = (gaps**2).sum()
    min_sum = ask.numbers(
        "least",
        total,
        label="The least possible sum of squares",
        hint="Find each value's gap from the best center. Square the gaps, and add.",
        working=w.paragraphs(
            f"The gaps from the mean are {w.listed(gaps)}.",
            w.line(w.text("least"), w.squares(gaps), w.num(total)),
        ),
        slips={slips.ABSOLUTE_GAPS: abs(gaps).sum(), slips.WCSS_AVERAGED: total / m},
        rounding=lambda r: r(gaps**2).sum(),
    )
    shift = (best - proposed) ** 2
    ask.numbers(
        "at_proposed",
        min_sum + m * shift,
        label="The sum of squares about the proposed center",
        hint=(
            "You can square the new gaps, or add the cost of the shift to the least sum.",
            r"Moving the center from $\bar{x}$ to $c$ adds $m(\bar{x} - c)^2$, for $m$ rows.",
        ),
        working=w.paragraphs(
            r"Moving the center from $\bar{x}$ to $c$ adds $m(\bar{x} - c)^2$ to the least sum:",
            w.line(
                w.text("sum"),
                rf"{w.num(min_sum)} + {m} \times {w.squared_gaps([best], [proposed])}",
                w.num(min_sum + m * shift),
            ),
            "The added term is never negative, so no center beats the mean.",
        ),
        slips={
            slips.SHIFT_COUNTED_ONCE: min_sum + shift,
            slips.ONE_TERM_ONLY: m * shift,
            slips.ABSOLUTE_GAPS: abs(severities - proposed).sum(),
            slips.WCSS_AVERAGED: min_sum / m + shift,
        },
        rounding=lambda r: min_sum + m * r(shift),
    )


def _draw_claims_with_outlier(rng: random.Random) -> draws.Givens:
    claims = [*rng.sample(range(1, 16), 4), rng.randint(25, 60)]
    rng.shuffle(claims)
    return {"claims": claims}


@exercise(
    "median-center",
    "Two ways to measure a miss",
    Topic.MEAN,
    book={"claims": [5, 2, 30, 9, 4]},
    draw=_draw_claims_with_outlier,
)
def median_center(ask: Ask, claims: np.ndarray) -> None:
    ask.prompt(
        f"Five claims cost {w.listed(claims)} thousand dollars. One number $c$ is to stand for "
        "them all. It misses a claim $x$ by the absolute distance $|x - c|$, or by the squared "
        "distance $(x - c)^2$."
    )
    mean, median, midrange = claims.mean(), np.median(claims), (min(claims) + max(claims)) / 2
    ask.numbers(
        "squared",
        mean,
        label="The $c$ with the least total squared distance, in thousands of dollars",
        hint="This is the center that k-means uses.",
        working=w.paragraphs(
            "Total squared distance is least at the mean:", working.center_line("c", claims)
        ),
        slips={slips.MEDIAN_FOR_MEAN: median, slips.SUM_FOR_MEAN: claims.sum()},
    )
    center = ask.numbers(
        "absolute",
        median,
        label="The $c$ with the least total absolute distance, in thousands of dollars",
        hint=(
            "Move $c$ up a little. It gets closer to each claim above it, and farther from each "
            "claim below it, by the same amount.",
            "No move helps once as many claims lie above $c$ as below it.",
        ),
        working=f"Total absolute distance is least at the median. In order, the claims are "
        f"{w.listed(sorted(claims))}, so $c = {w.num(median)}$.",
        slips={slips.MEAN_FOR_MEDIAN: mean, slips.MIDRANGE_FOR_MEAN: midrange},
    )
    deviations, total_from_mean = abs(claims - center), abs(claims - mean).sum()
    ask.numbers(
        "total",
        deviations.sum(),
        label="The least total absolute distance, in thousands of dollars",
        hint="Add the sizes of the five gaps from that center, ignoring their signs.",
        working=w.paragraphs(
            w.line(w.text("total"), w.added(deviations), w.num(deviations.sum())),
            f"From the mean the total is ${w.num(total_from_mean)}$. The large claim pulls the "
            "mean toward it, and leaves the median alone.",
        ),
        slips={
            slips.MEAN_FOR_MEDIAN: total_from_mean,
            slips.GAPS_CANCELED: abs((claims - center).sum()),
            slips.SQUARED_FOR_DISTANCE: (deviations**2).sum(),
            slips.WCSS_AVERAGED: deviations.mean(),
        },
    )


_MISSING_SHIFT_SLIP = slips.ONE_TERM_ONLY.worded(
    "You left the old rows' sum as it was. The center has moved off their mean, which adds to it."
)


def _draw_cluster_and_new_row(rng: random.Random) -> draws.Givens:
    m, center = rng.choice([3, 4, 9]), rng.randint(12, 30)
    newcomer = center + rng.choice([-1, 1]) * rng.randint(4, 10)
    return {"m": m, "center": center, "squares": m * rng.randint(3, 12), "newcomer": newcomer}


@exercise("move-a-row", "A row joins a cluster", Topic.MEAN, draw=_draw_cluster_and_new_row)
def move_a_row(
    ask: Ask, m: sp.Rational, center: sp.Rational, squares: sp.Rational, newcomer: sp.Rational
) -> None:
    ask.prompt(
        f"A cluster of {m} territories has a mean severity of {center} thousand dollars, and a "
        f"sum of squares about that mean of {squares}. During k-means, a territory with a "
        f"severity of {newcomer} thousand dollars joins it, and the cluster is recentered."
    )
    total = m * center + newcomer
    new_center = ask.numbers(
        "center",
        total / (m + 1),
        label="The new center, in thousands of dollars",
        hint="The old mean and the old size tell you the old total.",
        working=w.line(
            "c", w.over(rf"{m} \times {center} + {newcomer}", f"{m} + 1"), w.result(total / (m + 1))
        ),
        slips={
            slips.CENTER_AS_ONE_ROW: (center + newcomer) / 2,
            slips.WRONG_COUNT: total / m,
            slips.SUM_FOR_MEAN: total,
        },
    )
    shift, new_row_d2 = (center - new_center) ** 2, (newcomer - new_center) ** 2
    old_rows_sum = squares + m * shift
    ask.numbers(
        "squares",
        old_rows_sum + new_row_d2,
        label="The cluster's sum of squares about the new center",
        hint=(
            "Treat the old rows and the newcomer separately.",
            r"The center has left the old rows' mean, which adds $m(\bar{x} - c)^2$ to their sum.",
        ),
        working=w.paragraphs(
            r"The center has left the old rows' mean, which adds $m(\bar{x} - c)^2$ to their sum:",
            w.line(
                w.text("old rows"),
                rf"{squares} + {m} \times {w.squared_gaps([center], [new_center])}",
                w.num(old_rows_sum),
            ),
            w.line(w.text("newcomer"), w.squared_gaps([newcomer], [new_center]), w.num(new_row_d2)),
            w.line(
                w.text("sum"),
                w.added([old_rows_sum, new_row_d2]),
                w.result(old_rows_sum + new_row_d2),
            ),
        ),
        slips={
            slips.OLD_CENTERS: squares + (newcomer - center) ** 2,
            slips.SHIFT_COUNTED_ONCE: squares + shift + new_row_d2,
            _MISSING_SHIFT_SLIP: squares + new_row_d2,
            slips.WCSS_AVERAGED: (old_rows_sum + new_row_d2) / (m + 1),
        },
        rounding=lambda r: r(squares + m * r(shift)) + r(new_row_d2),
        points=2,
    )
