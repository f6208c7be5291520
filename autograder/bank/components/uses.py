"""Lesson 15: components as predictors and before k-means, and explaining them."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, pca, values
from autograder.bank.shared import wording as w
from autograder.bank.shared.pca import FEATURES
from autograder.bank.shared.settings import SEVERITY
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from riskclust.r_output import prcomp

_TOPIC = Topic.READING_COMPONENTS
_VEHICLE_FEATURES = ["power", "weight", "price", "age", "odometer"]


def _draw_regression(rng: random.Random) -> draws.Givens:
    return {
        "loadings": pca.some_loadings(rng, 3, 2),
        "intercept": rng.randint(12, 20),
        "slopes": pca.some_values(rng, 2),
        "z": pca.some_values(rng, 3),
    }


@exercise("component-regression", "Components as predictors", _TOPIC, draw=_draw_regression)
def component_regression(
    ask: Ask, loadings: np.ndarray, intercept: sp.Integer, slopes: np.ndarray, z: np.ndarray
) -> None:
    terms = [f"{w.num(slope)}\\,t_{m}" for m, slope in enumerate(slopes, 1)]
    ask.prompt(
        "A territory's severity, in thousands of dollars, is regressed on its scores $t_1$ and "
        "$t_2$ on the first two principal components of three standardized features:",
        w.line(r"\hat{y}", w.added([intercept, *terms])),
        "The table gives the loadings, and the standardized values of territory A.",
        pca.loadings_table(loadings, A=z),
    )
    scores = ask.numbers(
        "scores",
        z @ loadings,
        label="A's scores",
        columns=prcomp.list_component_names(2),
        hint=pca.SCORE_HINTS,
        working=w.paragraphs(*(pca.dot_line(f"t_{m + 1}", loadings[:, m], z) for m in (0, 1))),
        rounding=lambda r: r(loadings.T * z).sum(axis=1),
        slips={slips.LOADINGS_SQUARED: z @ loadings**2, slips.SIGNS_DROPPED: z @ abs(loadings)},
        topic=Topic.COMPONENTS,
    )
    predicted = intercept + slopes @ scores
    ask.numbers(
        "prediction",
        predicted,
        label="A's predicted severity, in thousands of dollars",
        units=SEVERITY,
        hint="Put the two scores into the fitted equation.",
        working=w.paragraphs(
            pca.dot_line(w.text("so far"), slopes, scores),
            w.line(r"\hat{y}", w.added([intercept, float(slopes @ scores)]), w.about(predicted)),
        ),
        rounding=lambda r: (
            int(intercept) + r(r(slopes) * r(scores + pca.rounding_error(r, loadings.T * z))).sum()
        ),
        slips={
            slips.INTERCEPT_LEFT_OUT: slopes @ scores,
            slips.COMPONENT_LEFT_OUT: intercept + slopes[0] * scores[0],
            slips.SCORES_FOR_FEATURES: intercept + slopes @ z[:2],
        },
    )
    theft = loadings[2]
    ask.numbers(
        "effect",
        slopes @ theft,
        label=f"Change in the prediction when {FEATURES[2]} alone rises by one SD, in thousands "
        "of dollars",
        hint=(
            "By how much does each score move?",
            "Multiply each slope by the feature's loading on that component, and add.",
        ),
        working=w.paragraphs(
            f"Each score moves by its loading of {FEATURES[2]}.",
            pca.dot_line(w.text("change"), slopes, theft),
        ),
        rounding=lambda r: r(slopes * theft).sum(),
        slips={
            slips.COMPONENT_LEFT_OUT: slopes[0] * theft[0],
            slips.LOADINGS_LEFT_OUT: slopes.sum(),
            slips.LOADINGS_SQUARED: slopes @ theft**2,
            slips.WRONG_COMPONENT.worded(
                "You paired each slope with the other component's loading."
            ): slopes @ theft[::-1],
        },
    )


def _draw_score_rows(rng: random.Random) -> draws.Givens:
    columns = [pca.some_values(rng, 2, reach) for reach in (25, 15, 9, 6)]
    return {"scores": np.transpose(columns)}


@exercise("distance-on-components", "Components before k-means", _TOPIC, draw=_draw_score_rows)
def distance_on_components(ask: Ask, scores: np.ndarray) -> None:
    ask.prompt(
        "Four standardized features have four principal components. These are two territories' "
        "scores. K-means will be run on the first two components only.",
        w.table("Territory", "AB", prcomp.list_component_names(4), scores),
    )
    gaps = scores[0] - scores[1]
    retained_gaps, dropped_gaps = gaps[:2], gaps[2:]
    retained_d2 = ask.numbers(
        "kept",
        retained_gaps @ retained_gaps,
        label="The squared distance from A to B that k-means will see",
        hint="Treat the kept scores as two features. Square each gap, and add.",
        working=w.line("d^2", w.squares(retained_gaps), w.num(retained_gaps @ retained_gaps)),
        slips={
            slips.DISTANCE_FOR_SQUARED: values.root(retained_gaps @ retained_gaps),
            slips.ABSOLUTE_GAPS: abs(retained_gaps).sum(),
            slips.SQUARED_THE_SUM: retained_gaps.sum() ** 2,
            slips.COMPONENT_LEFT_OUT: retained_gaps[0] ** 2,
        },
    )
    total_d2 = retained_d2 + dropped_gaps @ dropped_gaps
    ask.numbers(
        "whole",
        total_d2,
        label="The squared distance from A to B in the four standardized features",
        hint=(
            "Taken together, the components only turn the axes.",
            "Turning changes no distance, so use every score.",
        ),
        working=w.paragraphs(
            "All the components together keep every distance. The first two give "
            f"${w.num(retained_d2)}$, so add the other two.",
            w.line("d^2", f"{w.num(retained_d2)} + {w.squares(dropped_gaps)}", w.num(total_d2)),
        ),
        slips={
            slips.COMPONENT_LEFT_OUT.worded(
                "That is the part that lies in the kept components. The dropped ones hold the rest."
            ): retained_d2,
            slips.DISTANCE_FOR_SQUARED: values.root(abs(total_d2)),
        },
    )


def _draw_vehicle_components(rng: random.Random) -> draws.Givens:
    """Draw the components of three features of vehicle size and two of vehicle wear."""
    angles = [rng.uniform(-0.1, 0.1) + center for center in (0, 0, 0, 1.57, 1.57)]
    variances, loadings = pca.components_of(rng, pca.correlations(rng, angles, 0.85))
    if abs(loadings[3:, 0]).max() > 0.2:
        return None
    return {"sds": np.sqrt(variances).round(4), "loadings": loadings[:, :2].round(2)}


@exercise("explain-components", "Explain two components", _TOPIC, draw=_draw_vehicle_components)
def explain_components(ask: Ask, sds: np.ndarray, loadings: np.ndarray) -> None:
    ask.prompt(
        "You are building a model of claim cost. Your five vehicle features overlap, "
        "so your assistant ran `prcomp` with `scale. = TRUE`.",
        w.printout("> summary(pca)", prcomp.format_summary(sds.astype(float))),
        w.printout(
            "> round(pca$rotation[, 1:2], 2)",
            prcomp.format_rotation(loadings.astype(float), _VEHICLE_FEATURES),
        ),
    )
    first, second, third = (100 * sds**2 / (sds @ sds))[:3].astype(float)
    size = "powerful, heavy and costly" if loadings[0, 0] > 0 else "low-powered, light and cheap"
    wear = "old and much driven" if loadings[3, 1] > 0 else "new and little driven"
    ask.written(
        "meaning",
        label="Tell an underwriter, who knows no statistics, what a component is, what the first "
        "two measure, and which vehicles score high on each",
        hint="Which loadings are far from 0? What kind of vehicle gets a high score?",
        rubric=[
            "Says in plain words that each component combines several features into one score.",
            "Describes the first by power, weight and price, and the second by age and odometer.",
            "Says which vehicles score high on each, in line with the signs shown.",
        ],
        model="Several of our five measurements say nearly the same thing, so we have blended "
        "them into two scores for each vehicle. The first is about size: it is high for a "
        f"vehicle that is {size}, and low for the opposite. The second is about wear: it is "
        f"high for one that is {wear}. A high score does not in itself mean a high risk.",
    )
    ask.written(
        "advice",
        label="Use the output to recommend how many components to put in the model. Give one "
        "drawback, and say how you would test whether they predict cost as well as the features do",
        hint="Use the proportions. Then ask what the components were never shown.",
        rubric=[
            "Recommends a number, and supports it with proportions from the output.",
            "Gives a drawback: the components ignore claim cost, or are harder to explain.",
            "Proposes to compare the model with one on the original features, on validation rows.",
        ],
        model=f"I recommend two. Together they hold {first + second:.0f}% of the variance of the "
        f"five features, and a third would add only {third:.0f}%. But they were chosen without "
        "looking at claims, so a dropped component, such as high power for the weight, might "
        "still predict cost. We should compare this model with one on all five features, and with "
        "one on the best two, using policies that none of them was fitted to.",
    )


def _draw_model_gains(rng: random.Random) -> draws.Givens:
    baseline, best = rng.randrange(8200, 9600, 10), rng.randint(70, 120)
    gains = [best - rng.randint(0, 4), rng.randint(8, 25)]
    rng.shuffle(gains)
    return {
        "baseline": baseline,
        "gains": [best - rng.randint(0, 4), *gains],
        "explained": rng.randint(78, 91),
    }


@exercise("components-or-clusters", "Components or clusters?", _TOPIC, draw=_draw_model_gains)
def components_or_clusters(
    ask: Ask, baseline: sp.Integer, gains: np.ndarray, explained: sp.Integer
) -> None:
    coefficient_counts = {"Nothing": 0, "All 20 features": 20, "3 components": 3, "5 clusters": 4}
    cells = zip(coefficient_counts.values(), baseline - np.array([0, *gains]), strict=True)
    ask.prompt(
        "An insurer has 20 correlated census features for each territory. Three principal "
        f"components explain {explained}% of their variance. An analyst adds them to a model of "
        "claim counts in three ways, and fits everything on training rows. The table gives the "
        "mean validation deviance over ten splits. Differences under 10 are within the noise.",
        w.table("Added", coefficient_counts, ["Coefficients", "Deviance"], cells),
    )
    all_features_gain, components, clusters = gains
    if components > clusters:
        advice = (
            f"I recommend the three scores. On policies that the model had not seen, they cut "
            f"our measure of error by {components}, about as much as all 20 features do, while "
            f"the groups cut it by only {clusters}. Their drawback is that a blend of 20 features "
            "is harder to explain to a regulator than a list of groups."
        )
    else:
        advice = (
            f"I recommend the five groups. On policies that the model had not seen, they cut our "
            f"measure of error by {clusters}, about as much as all 20 features do, while the "
            f"scores cut it by only {components}. Their drawback is that two similar territories "
            "can fall in different groups, and get different prices."
        )
    ask.written(
        "memo",
        label="Advise a pricing manager, who knows no statistics, in six or seven sentences. Say "
        "what each method gives a territory, recommend a model with figures, give one drawback of "
        f"it, and say what the {explained}% measures",
        hint="Say what each method gives a territory. Which column measures prediction?",
        rubric=[
            "Says that components give each territory a few scores, and clusters give it a group.",
            "Recommends the simple model that does as well as all 20 features, with figures.",
            "Says that the variance explained is about the features, and not about claims.",
            "Gives a drawback of the recommended model.",
        ],
        model="We tried two ways to condense the census data: giving each territory three "
        f"summary scores, or putting it in one of five groups. {advice} Using all 20 features "
        f"cuts the error by {all_features_gain}, which is no real gain for so much more to "
        f"maintain. The {explained}% says how much of the census data the scores keep, and not how "
        "well they predict claims. Before we change the model, I would check that the few best "
        "census features alone do not do as well.",
    )
