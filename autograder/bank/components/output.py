"""Lesson 15: reading scree plots, biplots and R's `prcomp`."""

import math
import random
from itertools import combinations

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, pca, shuffle_keys, steps, values
from autograder.bank.shared import wording as w
from autograder.bank.shared.pca import FEATURES
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.display import sketch
from riskclust.r_output import layout, prcomp

_TOPIC = Topic.READING_COMPONENTS
_COMPONENT_COUNTS = range(2, 7)
_FEATURE_PAIRS = list(combinations(range(4), 2))


def _draw_scree_plot(rng: random.Random) -> draws.Givens:
    count = rng.choice(_COMPONENT_COUNTS)
    while True:
        variances = pca.some_variances(rng, 8)
        lower_percent, upper_percent = 100 * variances.cumsum()[count - 2 : count] / 8
        targets = [x for x in range(50, 100, 5) if lower_percent + 0.6 < x < upper_percent - 0.6]
        if targets:
            return {"variances": variances, "target": rng.choice(targets)}


@exercise("read-scree", "Read a scree plot", _TOPIC, draw=_draw_scree_plot)
def read_scree(ask: Ask, variances: np.ndarray, target: sp.Integer) -> None:
    p, cumulative = len(variances), variances.cumsum()
    heights = ", ".join(f"{float(x):g}" for x in variances)
    alt = f"A scree plot. The variances of components 1 to {p} are {heights}."
    ask.prompt(
        f"The plot shows the variance of each principal component of {p} standardized features. "
        f"An actuary will keep the fewest components that explain at least {target}% of the "
        "variance."
    )
    ask.figure(lambda: sketch.scree(variances, ylabel="Variance", alt=alt), alt=alt)
    required_count = int((100 * cumulative < target * p).sum()) + 1
    reasons = {
        -1: "Together, these explain less than the actuary wants.",
        0: "These are the first to reach the target together.",
        1: "These reach the target, but so do fewer.",
    }
    retained_count = ask.choice(
        "kept",
        [
            Option(
                f"{m} components",
                reasons[np.sign(m - required_count)],
                right=m == required_count,
                value=m,
            )
            for m in _COMPONENT_COUNTS
        ],
        label="How many components does the actuary keep?",
        shuffle=False,
        hint=("What do the variances add up to?", "Keep a running total from the left."),
        working=f"The total variance is {p}, and {target}% of it is ${w.num(target * p / 100)}$. "
        f"The running totals are {w.listed(cumulative[:required_count])}.",
    )
    share = 100 * cumulative[retained_count - 1] / p
    steps.percentage(
        ask,
        "explained",
        cumulative[retained_count - 1],
        p,
        label="Percentage of the variance that the kept components explain",
        hint="Add their variances, and divide by the total.",
        rounding=lambda r: r(100 * variances[:retained_count] / p).sum(),
        slips={
            slips.ONE_FOR_CUMULATIVE: 100 * variances[retained_count - 1] / p,
            slips.LEFT_OVER: 100 - share,
            slips.COMPONENT_LEFT_OUT: 100 * cumulative[retained_count - 2] / p,
            slips.EQUAL_SHARES: sp.Rational(100 * retained_count, p),
        },
    )


def _format_summary_row(row: int, figures: np.ndarray) -> str:
    """Format one row of R's `prcomp` summary. The whole table is too wide for a phone."""
    names = prcomp.list_component_names(len(figures))
    lines = layout.format_named_vector(layout.format_numbers(figures.astype(float)), names)
    return w.printout(f"> summary(pca)$importance[{row}, ]", *lines)


def _draw_component_sds(rng: random.Random) -> draws.Givens:
    variances = pca.some_variances(rng, 4) * rng.uniform(1.6, 3.5)
    return {"sds": np.sqrt(variances).round(2)}


@exercise("read-prcomp", "Read prcomp's SDs", _TOPIC, draw=_draw_component_sds)
def read_prcomp(ask: Ask, sds: np.ndarray) -> None:
    ask.prompt(
        "Losses from four perils share a unit, so `prcomp` was run on them without scaling. This "
        "is the row *Standard deviation* of its summary.",
        _format_summary_row(1, sds),
    )
    variances = sds**2
    total = ask.numbers(
        "total",
        variances.sum(),
        label="The sum of the four perils' variances",
        hint=(
            "The components share out the same total variance that the features have.",
            "R prints SDs. Square them before you add.",
        ),
        working=w.paragraphs(
            f"Square each SD, to get the variances {w.listed(variances)}.",
            w.line(w.text("total"), w.text("their sum"), w.about(variances.sum())),
        ),
        rounding=lambda r: r(variances).sum(),
        slips={
            slips.SD_FOR_VARIANCE: sds.sum(),
            slips.TOTAL_TAKEN_AS_P: 4,
            slips.SQUARED_THE_SUM.worded("You squared the sum. Square each SD, then add."): (
                sds.sum() ** 2
            ),
        },
    )
    steps.percentage(
        ask,
        "explained",
        variances[1],
        total,
        label="Percentage of the variance that the second component explains",
        hint="Divide its variance by the total variance.",
        opening=w.line(r"\lambda_2", w.squares(sds[1:2]), w.num(variances[1])),
        # The variances may be rounded to two decimals, which is one more than this step has.
        rounding=lambda r: 100 * r(10 * variances[1]) / r(10 * total),
        slips={
            slips.SD_FOR_VARIANCE: 100 * sds[1] / sds.sum(),
            slips.CUMULATIVE_FOR_ONE: 100 * variances[:2].sum() / total,
            slips.WRONG_COMPONENT: 100 * variances[0] / total,
            slips.WRONG_BASE: 100 * variances[1] / variances[0],
        },
    )


def _draw_component_variances(rng: random.Random) -> draws.Givens:
    return {"variances": pca.some_variances(rng, 5), "asked": rng.randint(2, 4)}


@exercise("read-cumulative", "Read prcomp's proportions", _TOPIC, draw=_draw_component_variances)
def read_cumulative(ask: Ask, variances: np.ndarray, asked: sp.Integer) -> None:
    p = len(variances)
    previous_share, cumulative_share = variances.cumsum()[asked - 2 : asked] / p
    ask.prompt(
        f"The result of `prcomp(territories, scale. = TRUE)`, on {p} features, is saved as `pca`. "
        "This is the row *Cumulative Proportion* of its summary.",
        _format_summary_row(3, variances.cumsum() / p),
    )
    share = ask.numbers(
        "explained",
        100 * (cumulative_share - previous_share),
        label=f"Percentage of the variance that PC{asked} explains",
        percent=True,
        places=1,
        hint="Each cumulative proportion adds one component to the one before.",
        working=w.line(
            w.text("share"),
            w.minus(cumulative_share, previous_share),
            w.num(100 * (cumulative_share - previous_share)) + r"\%",
        ),
        slips={
            slips.CUMULATIVE_FOR_ONE: 100 * cumulative_share,
            slips.LEFT_OVER: 100 * (1 - cumulative_share),
            slips.WRONG_COMPONENT: 100 * variances[asked] / p,
            slips.EQUAL_SHARES: sp.Rational(100, p),
        },
    )
    variance = p * share / 100
    ask.numbers(
        "sd",
        sp.sqrt(variance),
        label=f"The standard deviation of PC{asked}",
        hint=(
            "With `scale. = TRUE`, each feature has variance 1.",
            "Multiply the proportion by the total variance, then take the root.",
        ),
        working=w.paragraphs(
            f"The features were standardized, so the total variance is {p}.",
            w.line(
                w.text("SD"),
                w.root(rf"{p} \times {w.num(share / 100)}"),
                w.about(sp.sqrt(variance)),
            ),
        ),
        slips={
            slips.VARIANCE_FOR_SD: variance,
            slips.TOTAL_LEFT_OUT: values.root(abs(share) / 100),
        },
    )


def _draw_rotation(rng: random.Random) -> draws.Givens:
    loadings = pca.some_loadings(rng, 4, 4, places=3)
    second_largest, largest = np.sort(abs(loadings[:, 2]))[-2:]
    if largest - second_largest < 0.03:
        return None
    return {"loadings": loadings, "z": pca.some_values(rng, 4)}


@exercise("read-rotation", "Read prcomp's rotation", _TOPIC, draw=_draw_rotation)
def read_rotation(ask: Ask, loadings: np.ndarray, z: np.ndarray) -> None:
    printed = prcomp.format_rotation(loadings.astype(float), FEATURES)
    ask.prompt(
        "The result of `prcomp(territories, scale. = TRUE)` is saved as `pca`.",
        w.printout("> round(pca$rotation, 3)", printed),
        f"In the same order of features, territory A's standardized values are {w.listed(z)}.",
    )
    third = loadings[:, 2]
    ask.choice(
        "feature",
        [
            Option(name.capitalize(), "Its loading is the largest in size.", right=True)
            if abs(loading) == max(abs(third))
            else Option(
                name.capitalize(),
                "Another loading in that column is farther from 0.",
                slip=slips.LARGEST_SIGNED if loading == max(third) else None,
            )
            for name, loading in zip(FEATURES, third, strict=True)
        ],
        label="Which feature has the most weight in the third component?",
        shuffle=False,
        hint="Read down the component's column. Does a minus sign make a weight smaller?",
        working=f"Down the column PC3, the sizes of the loadings are {w.listed(abs(third))}.",
    )
    extra = {
        slips.ROW_FOR_COLUMN: z @ loadings[1],
        slips.WRONG_COMPONENT: z @ loadings[:, 0],
        slips.SIGNS_DROPPED: z @ abs(loadings[:, 1]),
    }
    pca.score(ask, z, loadings[:, 1], "A's score on the second component", extra)


def _compute_arrow_angles(loadings: np.ndarray) -> np.ndarray:
    """Return the angle between the arrows of each of `_FEATURE_PAIRS`, in degrees."""
    arrows = loadings.astype(float) @ [1, 1j]
    return np.array([abs(np.angle(arrows[i] / arrows[j], deg=True)) for i, j in _FEATURE_PAIRS])


def _draw_biplot(rng: random.Random) -> draws.Givens:
    """Draw a biplot that can be read by eye, whose closest arrows are the most correlated."""
    while True:
        matrix = pca.correlations(rng, [rng.uniform(0, 2 * math.pi) for _ in FEATURES], 0.88)
        variances, loadings = pca.components_of(rng, matrix)
        loadings = loadings[:, :2].round(2)
        angles = _compute_arrow_angles(loadings)
        min_angle, second_angle = np.sort(angles)[:2]
        is_consistent = angles.argmin() == np.argmax([matrix[pair] for pair in _FEATURE_PAIRS])
        if is_consistent and 18 < min_angle < min(45, second_angle - 25) and variances[1] > 1:
            break
    asked = rng.randrange(4)
    while True:
        scores = np.transpose([pca.some_values(rng, 5, 26), pca.some_values(rng, 5, 20)])
        projections = np.sort(scores @ loadings[asked]) / math.hypot(*loadings[asked])
        min_distance = min(math.dist(*pair) for pair in combinations(scores, 2))
        if min_distance > 1 and projections[-1] > max(projections[-2] + 0.8, 1.2):
            return {"scores": scores, "loadings": loadings, "asked": asked}


def _format_points(names: list[str], points: np.ndarray) -> str:
    pairs = zip(names, points, strict=True)
    return "; ".join(f"{name} ({float(x):g}, {float(y):g})" for name, (x, y) in pairs)


@exercise("read-biplot", "Read a biplot", _TOPIC, draw=_draw_biplot)
def read_biplot(ask: Ask, scores: np.ndarray, loadings: np.ndarray, asked: sp.Integer) -> None:
    names, feature = w.late_letters(5), FEATURES[asked]
    rows, arrows = _format_points(names, scores), _format_points(FEATURES, loadings)
    alt = f"A biplot. The territories' scores are {rows}. The arrows' loadings are {arrows}."
    ask.prompt(
        "The biplot shows four standardized features and five of an insurer's territories. Its "
        "two components explain most of the variance."
    )
    ask.figure(
        lambda: sketch.biplot(scores, loadings, names=names, features=FEATURES, alt=alt), alt=alt
    )
    projections = scores @ loadings[asked]
    ask.choice(
        "territory",
        [
            Option(f"Territory {name}", "It lies farthest in the arrow's direction.", right=True)
            if value == max(projections)
            else Option(
                f"Territory {name}",
                "Another territory lies farther in the direction in which that arrow points.",
                slip=slips.ARROW_REVERSED if value == min(projections) else None,
            )
            for name, value in zip(names, projections, strict=True)
        ],
        label=f"Which territory appears to have the highest {feature}?",
        shuffle=False,
        hint="Extend the feature's arrow both ways, and drop each territory onto it at a right "
        "angle.",
        working=f"The dot product of a territory's scores with the arrow estimates its "
        f"standardized {feature}. For {w.listed(names)}, these come to about "
        f"{w.listed(values.rounded(projections, 1))}.",
    )
    angles = _compute_arrow_angles(loadings)
    order = np.argsort(angles, kind="stable").tolist()
    offered_pairs = order[:3] + order[4:]

    def make_option(pair: int) -> Option:
        text = " and ".join(FEATURES[j] for j in _FEATURE_PAIRS[pair]).capitalize()
        ending = ", the least of any pair." if pair == order[0] else ". Another pair is closer."
        why = f"Their arrows are about {5 * round(angles[pair] / 5)} degrees apart{ending}"
        slip = slips.ANGLE_MISREAD if pair == order[-1] else None
        return Option(text, why, right=pair == order[0], slip=slip)

    ask.choice(
        "pair",
        [make_option(pair) for pair in offered_pairs],
        shuffle_keys=shuffle_keys.select_keys(shuffle_keys.PAIRS, offered_pairs),
        label="Which two features appear to have the strongest positive correlation?",
        hint="Compare the angles between the arrows.",
        working="Long arrows that point nearly the same way suggest a strong positive correlation, "
        "and here one pair is much closer than any other. Angles that differ only a little cannot "
        "rank correlations: scale the arrows by the components' SDs first, and even then the "
        "ranking is approximate.",
    )
