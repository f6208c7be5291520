"""Lesson 14: finding a component's loadings."""

import math
import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, pca, steps, values
from autograder.bank.shared import wording as w
from autograder.bank.shared.pca import FEATURES
from autograder.bank.shared.settings import TERRITORIES
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.rounding import Round, to_floats
from autograder.marking.topics import Topic

_EITHER_SIGN_NOTE = "Reversing every sign is just as right, and reverses the scores too."
_UNIT_PAIRS = [(0.6, 0.8), (0.8, 0.6), (0.28, 0.96), (0.96, 0.28)]


def _draw_rows_and_direction(rng: random.Random) -> draws.Givens:
    first_loading, second_loading = rng.sample((0.6, 0.8), 2)
    points = np.transpose([draws.whole_mean(rng, 4, 2, 12), draws.whole_mean(rng, 4, 4, 16)])
    return {"points": points, "direction": [first_loading, rng.choice((-1, 1)) * second_loading]}


@exercise(
    "variance-along", "The variance along a line", Topic.COMPONENTS, draw=_draw_rows_and_direction
)
def variance_along(ask: Ask, points: np.ndarray, direction: np.ndarray) -> None:
    names, mean = w.letters(4), points.mean(axis=0)
    ask.prompt(
        "Four territories have these losses from wind and from hail, in the same unit. A line "
        f"passes through their mean in the direction ${w.num(direction)}$, with wind first. "
        "Variances use the divisor $n - 1$.",
        w.table("Territory", ["Wind", "Hail"], names, points.T),
    )
    gaps = points - mean
    scores = ask.numbers(
        "scores",
        gaps @ direction,
        label="Each territory's score along the line",
        columns=names,
        hint=("Subtract each feature's mean first.", *pca.SCORE_HINTS[1:]),
        working=w.paragraphs(
            f"The mean is ${w.num(mean)}$. Subtract it, and take the dot product with the "
            "direction.",
            *(
                pca.dot_line(f"t_{w.text(name)}", direction, gap)
                for name, gap in zip(names, gaps, strict=True)
            ),
        ),
        slips={
            slips.SCORE_NOT_CENTERED: points @ direction,
            slips.LOADINGS_SWAPPED: gaps @ direction[::-1],
            slips.LOADINGS_SQUARED: gaps @ direction**2,
            slips.LOADINGS_LEFT_OUT: gaps.sum(axis=1),
        },
    )
    squares = scores @ scores
    ask.numbers(
        "variance",
        squares / 3,
        label="The variance of the territories along the line",
        hint=("Scores have mean 0.", "Square the scores, add, and divide by $n - 1$."),
        working=w.paragraphs(
            f"The squared scores are {w.listed(scores**2)}. Add them, and divide by $n - 1$.",
            w.line(w.text("variance"), w.over(squares, 3), w.about(squares / 3)),
        ),
        rounding=lambda r: r(scores**2).sum() / 3,
        also=[((scores - scores.mean()) ** 2).sum() / 3],  # differs only if `scores` is wrong
        slips={
            slips.N_FOR_N_MINUS_1: squares / 4,
            slips.SQUARES_NOT_DIVIDED: squares,
            slips.SD_FOR_VARIANCE.worded("That is the SD of the scores. Take no root."): (
                values.root(squares / 3)
            ),
        },
    )


def _draw_covariance(rng: random.Random) -> draws.Givens:
    """Draw a 2-by-2 covariance matrix with integer eigenvalues, and a centered row."""
    a, b = rng.sample(range(1, 5), 2)
    if math.gcd(a, b) > 1:
        return None
    b, extra, min_variance = b * rng.choice((-1, 1)), rng.randint(1, 3), rng.randint(1, 12)
    return {
        "variances": [min_variance + extra * a * a, min_variance + extra * b * b],
        "covariance": extra * a * b,
        "gaps": [rng.choice((-1, 1)) * size for size in rng.sample(range(1, 5), 2)],
    }


def _normalize_vector(direction: np.ndarray) -> np.ndarray:
    return direction / sp.sqrt(direction @ direction)


@exercise("first-component", "Find the first component", Topic.COMPONENTS, draw=_draw_covariance)
def first_component(
    ask: Ask, variances: np.ndarray, covariance: sp.Integer, gaps: np.ndarray
) -> None:
    (first, second), total = variances, variances.sum()
    ask.prompt(
        f"Over many territories, losses from wind have variance {first}, and losses from hail "
        f"have variance {second}. Their covariance is ${covariance}$. They share a unit, so they "
        f"are centered but not scaled. After centering, territory A is at ${w.num(gaps)}$, with "
        "wind first. Either sign of a component is right."
    )
    largest = (total + sp.sqrt((first - second) ** 2 + 4 * covariance**2)) / 2
    variance = ask.numbers(
        "variance",
        largest,
        label="The variance of the first component",
        hint=(
            r"The two components' variances solve $(s_1^2 - \lambda)(s_2^2 - \lambda) = s_{12}^2$.",
            "Multiply out, solve the quadratic, and take the larger root.",
        ),
        working=w.paragraphs(
            w.line(rf"({first} - \lambda)({second} - \lambda)", w.squares([covariance])),
            w.line(rf"\lambda^2 - {total}\lambda + {first * second - covariance**2}", "0"),
            f"The roots are {total - largest} and {largest}. The first component has the larger.",
        ),
        slips={
            slips.WRONG_COMPONENT: total - largest,
            slips.FEATURE_FOR_COMPONENT: max(variances),
            slips.TOTAL_FOR_COMPONENT: total,
            slips.SD_FOR_VARIANCE.worded("That is the component's SD. Take no root."): (
                values.root(largest)
            ),
        },
    )
    direction = np.array([covariance, variance - first])
    unit, length = _normalize_vector(direction), math.hypot(*direction)
    factor = sp.gcd(covariance, largest - first)
    loadings = ask.numbers(
        "loadings",
        unit,
        label="The loadings of the first component",
        columns=["wind", "hail"],
        either_sign=True,
        # The other eigenvector equation gives another direction if `variance` is wrong.
        also=[_normalize_vector(np.array([variance - second, covariance]))],
        hint=(
            r"The component points along $(s_{12},\ \lambda - s_1^2)$.",
            "Divide that direction by its length, so that the squares add up to 1.",
        ),
        working=w.paragraphs(
            rf"The direction is $(s_{{12}},\ \lambda - s_1^2) = {w.num(direction)}$. Divide it by "
            "its length.",
            w.line(
                r"\phi",
                w.over(w.num(direction), w.root(direction @ direction)),
                rf"\approx {w.num(values.rounded(unit))}",
            ),
            _EITHER_SIGN_NOTE,
        ),
        rounding=lambda r: r(direction) / r(length),
        slips={
            slips.NOT_UNIT_LENGTH: direction,
            slips.LOADINGS_SUM_TO_ONE: direction / abs(direction).sum(),
            slips.LOADINGS_SWAPPED: unit[::-1],
            slips.WRONG_COMPONENT: unit[::-1] * [-1, 1],
        }
        | ({slips.LOWEST_TERMS: direction / factor} if factor > 1 else {}),
    )
    extra_slips = {slips.LOADINGS_SWAPPED: gaps @ loadings[::-1]}
    pca.score(
        ask,
        gaps,
        loadings,
        "A's score on the first component",
        extra_slips,
        error=lambda r: to_floats(direction) * (1 / r(length) - 1 / length),
    )


def _draw_first_component(rng: random.Random) -> draws.Givens:
    first_loading, second_loading = rng.choice(_UNIT_PAIRS)
    first = np.array([first_loading, rng.choice((-1, 1)) * second_loading])
    min_variance = rng.randint(1, 9) / 10
    variance = round(min_variance + rng.randint(6, 24) / 10, 1)
    return {
        "first": first,
        "variance": variance,
        "total": round(variance + min_variance, 1),
        "z": pca.some_values(rng, 2),
    }


@exercise("second-component", "The second component", Topic.COMPONENTS, draw=_draw_first_component)
def second_component(
    ask: Ask, first: np.ndarray, variance: sp.Rational, total: sp.Rational, z: np.ndarray
) -> None:
    ask.prompt(
        "Frequency and severity are measured against a benchmark, and then centered. Their "
        f"variances add up to ${w.num(total)}$. The first principal component has variance "
        f"${w.num(variance)}$ and loadings ${w.num(first)}$, with frequency first. After "
        f"centering, territory A is at ${w.num(z)}$. Either sign of a component is right."
    )
    remainder = total - variance
    steps.percentage(
        ask,
        "explained",
        remainder,
        total,
        label="Percentage of the variance that the second component explains",
        hint="The components' variances add up to the same total as the features' do.",
        opening=w.line(r"\lambda_2", w.minus(total, variance), w.num(remainder)),
        slips={
            slips.WRONG_COMPONENT: 100 * variance / total,
            slips.WRONG_BASE: 100 * remainder / variance,
            slips.TOTAL_TAKEN_AS_P: 100 * remainder / 2,
            slips.SQUARED_TWICE: 100 * remainder**2 / (remainder**2 + variance**2),
        },
    )
    perpendicular = first[::-1] * [-1, 1]
    loadings = ask.numbers(
        "loadings",
        perpendicular,
        label="The loadings of the second component",
        columns=TERRITORIES.names,
        either_sign=True,
        hint=(
            "They have length 1, and their dot product with the first component's loadings is 0.",
            "Swap the two loadings, and change the sign of one.",
        ),
        working=w.paragraphs(
            f"Swap the loadings and change one sign, to get ${w.num(perpendicular)}$. As a check,",
            w.line(pca.products(first, perpendicular), "0"),
            _EITHER_SIGN_NOTE,
        ),
        slips={
            slips.NOT_PERPENDICULAR: first[::-1],
            slips.WRONG_COMPONENT.worded(
                "That lies along the first component. Reversing both signs keeps the same line."
            ): -first,
            slips.LOADINGS_SWAPPED: first * [1, -1],
        },
    )
    extra_slips = {slips.WRONG_COMPONENT: z @ first}
    pca.score(ask, z, loadings, "A's score on the second component", extra_slips)


def _draw_missing_loading(rng: random.Random) -> draws.Givens:
    loadings = pca.some_loadings(rng, 4, 1)[:, 0]
    return {
        "known": loadings[:3],
        "sign": int(np.sign(loadings[3])),
        "z": pca.some_values(rng, 4),
    }


@exercise("missing-loading", "A missing loading", Topic.COMPONENTS, draw=_draw_missing_loading)
def missing_loading(ask: Ask, known: np.ndarray, sign: sp.Integer, z: np.ndarray) -> None:
    sign_name, remainder = "positive" if sign > 0 else "negative", 1 - known @ known
    ask.prompt(
        "The table gives the first principal component of four standardized features, and the "
        f"standardized values of territory A. The loading of income is missing, "
        f"but is {sign_name}.",
        pca.loadings_table([[x] for x in (*known, "?")], A=z),
    )

    def compute_with_rounding(r: Round) -> float:
        return int(sign) * math.sqrt(r(1 - r(known**2).sum()))

    loading = ask.numbers(
        "loading",
        sign * sp.sqrt(remainder),
        label="The loading of income",
        hint=(
            "A component's loadings form a direction of length 1.",
            "Subtract the known squares from 1, take the root, and give it the stated sign.",
        ),
        working=w.paragraphs(
            f"The squares add up to 1, and the known ones come to ${w.num(known @ known)}$.",
            w.line(r"\phi^2", w.minus(1, known @ known), w.num(remainder)),
            f"The loading is {sign_name}, so",
            w.line(r"\phi", w.about(sign * sp.sqrt(remainder))),
        ),
        rounding=compute_with_rounding,
        slips={
            slips.ROOT_LEFT_OUT: sign * remainder,
            slips.OTHER_ROOT: -sign * values.root(remainder),
            slips.LOADINGS_SUM_TO_ONE: 1 - known.sum(),
            slips.KNOWN_PART: sign * values.root(known @ known),
        },
    )
    pca.score(
        ask,
        z,
        np.array([*known, loading]),
        "A's score on the first component",
        error=lambda r: np.array(
            [0, 0, 0, r(compute_with_rounding(r)) - int(sign) * math.sqrt(remainder)]
        ),
    )


def _draw_two_components(rng: random.Random) -> draws.Givens:
    first, second = pca.some_loadings(rng, 4, 2, places=3).T
    if abs(first[3]) < 0.4 or abs(second[3]) < 0.2:
        return None
    return {"first": first, "known": second[:3]}


@exercise(
    "perpendicular-loading", "A loading and its sign", Topic.COMPONENTS, draw=_draw_two_components
)
def perpendicular_loading(ask: Ask, first: np.ndarray, known: np.ndarray) -> None:
    ask.prompt(
        "These are the loadings of the first two principal components of four standardized "
        "features. One is missing, and so is its sign.",
        pca.loadings_table(list(zip(first, [*known, "?"], strict=True))),
    )
    partial_sum, remainder = first[:3] @ known, 1 - known @ known
    value = -partial_sum / first[3]
    sign = 1 if value > 0 else -1
    ask.numbers(
        "loading",
        value,
        label=f"The loading of {FEATURES[3]} on the second component",
        hint=(
            "Length 1 gives its size, but not its sign. What else is true of two components?",
            "The dot product of the two columns is 0.",
        ),
        working=w.paragraphs(
            "The components are perpendicular, so their dot product is 0. The known terms are",
            pca.dot_line(w.text("so far"), first[:3], known),
            "The last term must cancel that sum:",
            w.line(r"\phi", w.over(w.num(float(-partial_sum)), first[3]), w.about(value)),
            "As a check, the squares of the second column then add up to 1.",
        ),
        rounding=[
            lambda r: -r(r(first[:3] * known).sum()) / float(first[3]),
            # The size can also come from the unit length. Only the table's rounding differs.
            lambda r: (
                sign * np.sqrt(r(1 - r(known**2).sum())) + float(value - sign * sp.sqrt(remainder))
            ),
        ],
        slips={
            slips.OTHER_ROOT: -value,
            slips.LOADING_NOT_DIVIDED: -partial_sum,
            slips.ROOT_LEFT_OUT: sign * remainder,
            slips.LOADINGS_SUM_TO_ONE: 1 - known.sum(),
        },
    )
    ask.require(values.rounded(value) == values.rounded(sign * values.root(remainder)))
