"""Lesson 14: the number of components, and the proportion of variance that each explains."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, pca, steps, values
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.r_output.prcomp import list_component_names


def _draw_known_variances(rng: random.Random) -> draws.Givens:
    return {"others": np.delete(pca.some_variances(rng, rng.randint(4, 6)), 1)}


@exercise("variance-explained", "Variance explained", Topic.COMPONENTS, draw=_draw_known_variances)
def variance_explained(ask: Ask, others: np.ndarray) -> None:
    p, first = sp.Integer(len(others) + 1), others[0]
    cells = [[x] for x in (first, "?", *others[1:])]
    ask.prompt(
        f"An analyst standardizes {p} features of 400 territories with their own means and SDs, "
        "and finds the principal components. One variance is missing from the report.",
        w.table("Component", list_component_names(p), ["Variance"], cells),
    )
    second = ask.numbers(
        "variance",
        p - others.sum(),
        label="The variance of the second component",
        hint=(
            "What is the variance of one standardized feature?",
            "The components' variances add up to the same total as the features' do.",
        ),
        working=w.paragraphs(
            f"Each standardized feature has variance 1, so the total is {p}. The known "
            f"variances add up to ${w.num(others.sum())}$.",
            w.line(r"\lambda_2", w.minus(p, others.sum()), w.num(p - others.sum())),
        ),
        slips={slips.KNOWN_PART: others.sum(), slips.TOTAL_FOR_COMPONENT: p},
    )
    cumulative, variances = first + second, np.array([first, second, *others[1:]])
    sds = values.root(abs(variances))
    steps.percentage(
        ask,
        "cumulative",
        cumulative,
        p,
        label="Percentage of the variance that the first two components explain together",
        hint="Add their variances, and divide by the total variance.",
        opening=w.line(r"\lambda_1 + \lambda_2", w.added([first, second]), w.num(cumulative)),
        also=[100 * cumulative / variances.sum()],  # differs only if `second` is wrong
        rounding=lambda r: r(100 * variances[:2] / p).sum(),
        slips={
            slips.ONE_FOR_CUMULATIVE: 100 * second / p,
            slips.LEFT_OVER: 100 - 100 * cumulative / p,
            slips.SQUARED_TWICE: 100 * (variances[:2] ** 2).sum() / (variances @ variances),
            slips.SD_FOR_VARIANCE: 100 * sds[:2].sum() / sds.sum(),
            slips.COMPONENT_LEFT_OUT: 100 * first / p,
        },
    )


def _draw_sds_and_correlation(rng: random.Random) -> draws.Givens:
    correlation = rng.choice((-1, 1)) * rng.randrange(12, 90, 2) / 100
    return {"sds": [rng.randint(2, 6), rng.randint(8, 18)], "correlation": correlation}


@exercise(
    "scale-and-share", "What scaling changes", Topic.COMPONENTS, draw=_draw_sds_and_correlation
)
def scale_and_share(ask: Ask, sds: np.ndarray, correlation: sp.Rational) -> None:
    ask.prompt(
        f"In a portfolio, the vehicle's age has SD {sds[0]} years and the driver's age has SD "
        f"{sds[1]} years. Their correlation is ${w.num(correlation)}$."
    )
    (small, large), size = sds**2, abs(correlation)
    steps.percentage(
        ask,
        "unscaled",
        large,
        small + large,
        label="Percentage of the total variance that the driver's age holds, before standardizing",
        hint="The total variance is the sum of the features' variances.",
        opening=w.line(w.text("total"), w.squares(sds), w.num(small + large)),
        remark="Unscaled, the first component explains at least this much, and is mostly the "
        "driver's age.",
        slips={slips.SD_FOR_VARIANCE: 100 * sds[1] / sds.sum()},
    )
    steps.percentage(
        ask,
        "scaled",
        1 + size,
        2,
        label="Percentage of the variance that the first component explains, after standardizing",
        hint=(
            "Both variances are now 1, and the covariance is the correlation, $r$.",
            r"Solve $(1 - \lambda)^2 = r^2$, and divide the larger root by the total variance.",
        ),
        opening=rf"The variances solve $(1 - \lambda)^2 = {w.squares([correlation])}$, so they are "
        f"{w.listed([1 + size, 1 - size])}.",
        slips={
            slips.WRONG_COMPONENT: 50 * (1 - size),
            slips.CORRELATION_FOR_SHARE: 100 * size,
            slips.EQUAL_SHARES: 50,
            slips.ROOT_LEFT_OUT.worded(
                r"It is $(1 - \lambda)^2$ that equals $r^2$. Take the root of both sides."
            ): 50 * (1 + size**2),
            slips.SQUARED_TWICE: 50 * (1 + size) ** 2 / (1 + size**2),
        },
    )


def _draw_table_shapes(rng: random.Random) -> draws.Givens:
    feature_count, row_count = rng.sample(range(5, 25), 2)
    return {"tall": [rng.randint(30, 90), feature_count], "wide": [row_count, rng.randint(30, 90)]}


@exercise("count-components", "How many components?", Topic.COMPONENTS, draw=_draw_table_shapes)
def count_components(ask: Ask, tall: np.ndarray, wide: np.ndarray) -> None:
    ask.prompt(
        f"A study of territories has {tall[0]} observations of {tall[1]} features. A study of "
        f"fleets has {wide[0]} observations of {wide[1]} features. In each, the features are "
        "centered and the principal components are found."
    )
    slips_by_step = {
        "territories": {slips.COUNTED_ROWS: tall[0] - 1, slips.ONE_OFF: tall[1] - 1},
        "fleets": {slips.COUNTED_FEATURES: wide[1], slips.ONE_OFF: wide[0]},
    }
    for (name, slip_values), (n, p) in zip(slips_by_step.items(), (tall, wide), strict=True):
        ask.numbers(
            name,
            min(n - 1, p),
            label=f"The most components that can have positive variance, for the {name}",
            places=0,
            hint="In how many directions can two rows spread? Three rows? Can features run out?",
            working=w.line(r"\min(n - 1,\ p)", rf"\min({n - 1},\ {p})", w.num(min(n - 1, p))),
            slips=slip_values,
        )
