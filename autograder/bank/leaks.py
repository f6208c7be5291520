"""Lesson 6: finding the flaw in a plan for testing clusters."""

import random
from collections.abc import Iterable

import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

# Stored papers hold indexes into these lists, so only append to them.
_VALID_STAGES = [
    [
        "Choose mileage, braking and vehicle age as the features for k-means.",
        "Choose mileage, braking and the previous year's claim count as the features for k-means.",
        "Cluster on the three rating variables most correlated with cost in the training rows.",
    ],
    [
        "Standardize every row with the means and SDs of the training rows.",
        "Find the means and SDs of the training rows, and use them to standardize all the rows.",
        "Standardize the training and validation rows, both by the training rows' means and SDs.",
    ],
    [
        "Fit k-means to the training rows, and assign each validation row to its nearest center.",
        "Keep the best of 25 starts on the training rows, and assign all the rows to its centers.",
    ],
    [
        "Fit the cost model, with and without cluster indicators, to the training rows.",
        "Fit two cost models to all the training rows: one with cluster indicators, one without.",
    ],
    [
        "Compare the two models' RMSE on the validation rows.",
        "Score both models on all the validation rows, and report the change in RMSE.",
        "Predict each validation row's cost with each of the two models, and compare their RMSE.",
    ],
]
"""The valid wordings of each stage of the test."""

_FLAWS = [
    (
        0,
        "Choose mileage, braking and the cost to be predicted as the features for k-means.",
        "Membership would carry the response, which is unknown for a new policy.",
    ),
    (
        1,
        "Standardize every row with the means and SDs of all the rows.",
        "The validation rows would help to set the scale, so they would no longer be unseen.",
    ),
    (
        2,
        "Fit k-means to the training and validation rows together, and keep every row's label.",
        "The validation rows would help to place the centers, so they would no longer be unseen.",
    ),
    (
        3,
        "Fit the cost model, with and without cluster indicators, to all the rows.",
        "The models would be fitted to the very costs that they are then asked to predict.",
    ),
    (
        4,
        "Compare the two models' RMSE on the training rows.",
        "Added predictors improve the fit to the training rows even when they are only noise.",
    ),
    (
        0,
        "Choose mileage, braking and the predicted year's claim count as the features for k-means.",
        "That count is part of the cost to be predicted, and is unknown for a new policy.",
    ),
    (
        0,
        "Cluster on the three rating variables most correlated with cost in the whole portfolio.",
        "The validation rows' costs would help to choose the features.",
    ),
    (
        1,
        "Standardize the training rows and the validation rows, each with their own means and SDs.",
        "The validation rows would be in other units than the centers that they are assigned to.",
    ),
    (
        2,
        "Fit k-means to the training rows, and again to the validation rows to label those.",
        "A second fit has its own centers and numbering, which the cost model knows nothing of.",
    ),
    (
        3,
        "Fit one cost model to the training rows, and one with indicators to the validation rows.",
        "Only the model with clusters would have seen the costs that it is scored on.",
    ),
    (
        4,
        "Score each model on its own half of the validation rows, and report the change in RMSE.",
        "With different rows, a gap in RMSE may come from the rows and not from the models.",
    ),
    (
        4,
        "Repeat for 30 values of $K$, and report the best validation RMSE as the one to expect.",
        "The validation rows would choose $K$, so the best of 30 scores would be partly luck.",
    ),
    (
        0,
        "Cluster on each territory's average cost over the training and validation rows together.",
        "Each validation policy's own cost would help to choose its label.",
    ),
]
"""Each entry is (stage index, flawed step, explanation)."""


def _draw_flawed_plan(rng: random.Random) -> draws.Givens:
    stage = rng.randrange(len(_VALID_STAGES))  # drawn first, so that letters are uniform
    return {
        "policies": 1000 * rng.randint(8, 60),
        "plan": rng.choice([plan for plan, flaw in enumerate(_FLAWS) if flaw[0] == stage]),
        "wordings": [rng.randrange(len(alternatives)) for alternatives in _VALID_STAGES],
    }


@exercise(
    "spot-leak",
    "Find the flaw in a test",
    Topic.PREDICTORS,
    book={"policies": 51000, "plan": 2},
    draw=_draw_flawed_plan,
)
def spot_leak(
    ask: Ask, policies: sp.Rational, plan: int, wordings: Iterable[int] = (0,) * len(_VALID_STAGES)
) -> None:
    ask.prompt(
        f"An analyst splits {int(policies):,} policies at random into training and validation "
        "rows, to test whether clusters help to predict claim cost. The plan has five steps."
    )
    options = [
        Option(
            alternatives[wording], "That step is sound. Look at the others.", slip=slips.MISSED_LEAK
        )
        for alternatives, wording in zip(_VALID_STAGES, wordings, strict=True)
    ]
    stage, flawed_step, reason = _FLAWS[plan]
    options[stage] = Option(flawed_step, reason, right=True)
    ask.choice(
        "flaw",
        options,
        label="Which step keeps this from being a clean test on unseen policies?",
        shuffle=False,
        hint="Validation rows stand for next year's policies. Does each step treat them that way?",
        working="Everything is learned from the training rows, the response stays out of the "
        "clusters, and both models are scored once, on the same validation rows.",
    )
