"""Lesson 14: computing a row's scores, and reconstructing the row from them."""

import random

import numpy as np

from autograder.bank import slips
from autograder.bank.shared import draws, pca, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.pca import FEATURES
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

_THEFT_UNIT = "thefts per 10,000 vehicles"


def _draw_new_territory(rng: random.Random) -> draws.Givens:
    sd = np.array([rng.choice((4, 6, 8, 10, 20)) for _ in range(3)])
    mean = np.array([rng.randint(3 * s, 5 * s) for s in sd.tolist()])
    half_sd_steps = [rng.choice((-4, -3, -2, -1, 1, 2, 3, 4)) for _ in sd]
    point = mean + sd // 2 * half_sd_steps
    return {"point": point, "mean": mean, "sd": sd, "loadings": pca.some_loadings(rng, 3, 2)}


@exercise("component-score", "Score a new territory", Topic.COMPONENTS, draw=_draw_new_territory)
def component_score(
    ask: Ask, point: np.ndarray, mean: np.ndarray, sd: np.ndarray, loadings: np.ndarray
) -> None:
    ask.prompt(
        "Three features of an insurer's territories were standardized with the means and SDs "
        "below, and their principal components were found. A new territory has "
        f"{w.listed(f'{name} {x}' for name, x in zip(FEATURES, point, strict=False))}.",
        pca.loadings_table(loadings, Mean=mean, SD=sd),
    )
    z = ask.numbers(
        "z",
        (point - mean) / sd,
        label="Standardized profile",
        columns=FEATURES[:3],
        hint=steps.STANDARDIZING_HINTS,
        working=w.paragraphs(*working.standardized_lines(FEATURES[:3], point, mean, sd)),
        slips=values.standardizing_slips(point, mean, sd),
        topic=Topic.SCALING,
    )
    first, second = loadings.T
    raw_units_slip = slips.RAW_UNITS.worded(
        "You applied the loadings to original units. They were found for standardized values."
    )
    extra = {slips.WRONG_COMPONENT: z @ second, raw_units_slip: point @ first}
    pca.score(ask, z, first, "The new territory's score on the first component", extra)


def _draw_row_and_loadings(rng: random.Random) -> draws.Givens:
    loadings = np.array(rng.sample(rng.choice([(36, 48, 80), (48, 60, 64)]), 3)) / 100
    signs = [rng.choice((-1, 1)) for _ in loadings]
    return {"loadings": loadings * signs, "z": pca.some_values(rng, 3)}


@exercise("closest-line", "How far from the line?", Topic.COMPONENTS, draw=_draw_row_and_loadings)
def closest_line(ask: Ask, loadings: np.ndarray, z: np.ndarray) -> None:
    ask.prompt(
        "The table gives the first principal component of three standardized features, and the "
        "standardized values of territory A. The component's line passes through the mean.",
        pca.loadings_table(loadings[:, np.newaxis], A=z),
    )
    score = pca.score(ask, z, loadings, "A's score on the first component")
    d2_to_mean = z @ z
    ask.numbers(
        "d2",
        d2_to_mean - score**2,
        label="A's squared distance from the first component's line",
        hint=(
            "The mean, the territory and its nearest point on the line form a right triangle.",
            "Subtract the squared score from the squared distance to the mean.",
        ),
        working=w.paragraphs(
            "The mean is at 0, so the squared distance to it is",
            w.line(w.squares(z), w.num(d2_to_mean)),
            "By Pythagoras' theorem, the squared distance to the line is",
            w.line(
                "d^2", f"{w.num(d2_to_mean)} - {w.squares([score])}", w.about(d2_to_mean - score**2)
            ),
        ),
        also=[((z - score * loadings) ** 2).sum()],  # differs only if `score` is wrong
        rounding=[
            lambda r: float(d2_to_mean) - r(r(score + pca.rounding_error(r, z * loadings)) ** 2),
            lambda r: r((r(z) - r(r(score) * r(loadings))) ** 2).sum(),
        ],
        slips={
            slips.ALONG_FOR_ACROSS: score**2,
            slips.DISTANCE_TO_MEAN: d2_to_mean,
            slips.SCORE_NOT_SQUARED: d2_to_mean - abs(score),
            slips.DISTANCE_FOR_SQUARED: values.root(abs(d2_to_mean - score**2)),
        },
    )


def _draw_scores(rng: random.Random) -> draws.Givens:
    sd = rng.choice((4, 5, 6, 8))
    return {
        "loadings": pca.some_loadings(rng, 3, 2),
        "scores": [*pca.some_values(rng, 1, 25), *pca.some_values(rng, 1, 15)],
        "mean": rng.randint(4 * sd, 6 * sd),
        "sd": sd,
    }


@exercise("rebuild-a-row", "Rebuild a row", Topic.COMPONENTS, draw=_draw_scores)
def rebuild_a_row(
    ask: Ask, loadings: np.ndarray, scores: np.ndarray, mean: np.ndarray, sd: np.ndarray
) -> None:
    ask.prompt(
        "Three standardized features were replaced by their first two principal components. "
        f"Territory A's scores on them are {w.listed(scores)}. Before standardizing, theft had "
        f"mean {mean} and SD {sd}, in {_THEFT_UNIT}.",
        pca.loadings_table(loadings),
    )
    z = ask.numbers(
        "z",
        loadings @ scores,
        label="A's standardized profile, rebuilt from the two components",
        columns=FEATURES[:3],
        hint=(
            "Start at the mean, and move along each component by its score.",
            "For each feature, multiply each score by that component's loading, and add.",
        ),
        working=w.paragraphs(
            *(
                pca.dot_line(rf"\hat{{z}}_{{{w.text(name)}}}", scores, row)
                for name, row in zip(FEATURES, loadings, strict=False)
            )
        ),
        rounding=lambda r: r(loadings * scores).sum(axis=1),
        slips={
            slips.COMPONENT_LEFT_OUT: loadings[:, 0] * scores[0],
            slips.WRONG_COMPONENT.worded(
                "You paired each score with the other component's loadings."
            ): loadings @ scores[::-1],
            slips.LOADINGS_SQUARED: loadings**2 @ scores,
            slips.SIGNS_DROPPED: abs(loadings) @ scores,
        },
    )
    theft = z[2]
    ask.numbers(
        "theft",
        mean + sd * theft,
        label="A's theft rate as the two components estimate it, in original units",
        units=_THEFT_UNIT,
        places=1,
        hint=steps.RESTORING_HINTS,
        working=working.restored_line(w.text("theft"), theft, mean, sd),
        rounding=lambda r: mean + sd * r(z + pca.rounding_error(r, loadings * scores))[2],
        rounding_places=2,
        slips=values.restoring_slips(theft, mean, sd),
    )
