"""Lesson 6: putting cluster membership into a model."""

import random
from collections.abc import Iterable

import numpy as np

from autograder.bank import slips
from autograder.bank.shared import draws, shuffle_keys
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

# Stored papers hold indexes into these lists, so only append to them.
_CONCERNS = [
    "The model must treat the clusters as ordered and equally spaced.",
    "The predictions depend on which number each cluster was given.",
    "Cluster 2's effect is forced halfway between those of 1 and 3.",
    "Renumbering the same clusters can change the model's predictions.",
    "Each step up in the code changes the prediction by the same amount.",
    "The codes are only names, but the model reads them as amounts.",
    "The model is not free to give each of the clusters a level of its own.",
    "One slope has to describe the differences between all of the clusters.",
]
_FALSE_CONCERNS = [
    Option(
        "The codes are on a smaller scale than the other predictors.",
        "A linear model's coefficient absorbs a predictor's scale.",
        slip=slips.CODE_AS_NUMBER,
    ),
    Option(
        "The model gives more weight to policies that have higher codes.",
        "A predictor's value is not a weight. Each policy still counts once in the fit.",
    ),
    Option(
        "The model cannot be fitted unless the clusters are of equal size.",
        "A linear model can be fitted to groups of any sizes.",
    ),
    Option(
        "There is none, because k-means numbers its clusters in order of risk.",
        "K-means knows nothing of risk. Another start can number the same clusters differently.",
        slip=slips.CODE_AS_NUMBER,
    ),
    Option(
        "The code repeats the intercept, so the fit has no unique solution.",
        "The code varies from policy to policy, and the intercept's column does not.",
    ),
    Option(
        "A linear model needs predictors that are normally distributed.",
        "Least squares assumes nothing about how a predictor is distributed.",
    ),
    Option(
        "The model must give the highest prediction to the highest code.",
        "The slope can be negative, and the other predictors count too.",
    ),
]
_FALSE_FIXES = [
    (
        "Standardize the code to a mean of 0 and an SD of 1.",
        "The standardized codes have the same order and are still equally spaced.",
    ),
    (
        "Renumber the clusters from the smallest to the largest.",
        "That picks another order, and still forces equal steps.",
    ),
    (
        "Replace the code with its logarithm.",
        "That changes the spacing, but both the order and the spacing stay arbitrary.",
    ),
    (
        "Keep the code, and remove the model's intercept.",
        "One slope would still force an order and equal steps.",
    ),
    (
        "Subtract 1 from each code, so that the first is 0.",
        "That moves the intercept, and leaves every prediction as it was.",
    ),
    (
        "Replace the code with 1 column: 0 if odd, 1 if even.",
        "That pools clusters which share nothing but the kind of number that they were given.",
    ),
]


def _draw_cluster_codes(rng: random.Random) -> draws.Givens:
    return {
        "codes": range(1, rng.randint(3, 12) + 1),
        "wording": rng.randrange(len(_CONCERNS)),
        "concerns": sorted(rng.sample(range(len(_FALSE_CONCERNS)), 4)),
        "cures": sorted(rng.sample(range(len(_FALSE_FIXES)), 3)),
    }


@exercise(
    "cluster-codes",
    "Cluster codes in a model",
    Topic.PREDICTORS,
    book={"codes": [1, 2, 3]},
    draw=_draw_cluster_codes,
)
def cluster_codes(
    ask: Ask,
    codes: np.ndarray,
    wording: int = 0,
    concerns: Iterable[int] = range(4),
    cures: Iterable[int] = range(3),
) -> None:
    k = len(codes)
    ask.prompt(
        f"K-means gives each policy a cluster code from 1 to {k}. An analyst adds the code, as one "
        "numeric predictor, to a linear model with an intercept."
    )
    ask.choice(
        "concern",
        [
            Option(
                _CONCERNS[wording],
                "One slope makes each step in the code change the prediction by the same amount, "
                "though the codes are only names.",
                right=True,
            ),
            *(_FALSE_CONCERNS[i] for i in concerns),
        ],
        shuffle_keys=shuffle_keys.select_keys(shuffle_keys.CONCERNS, [wording])
        + shuffle_keys.select_keys(shuffle_keys.FALSE_CONCERNS, concerns),
        label="What is the main concern?",
        hint="With one slope, what does each step up in the code do to the prediction?",
    )
    ask.choice(
        "cure",
        [
            Option(
                f"Replace the code with {k - 1} indicator (0 or 1) columns.",
                f"One cluster is the reference, and each of the other {k - 1} gets a coefficient "
                "of its own. No order is assumed.",
                right=True,
            ),
            Option(
                f"Replace the code with {k} indicator (0 or 1) columns.",
                "They add up to 1 in every row, which repeats the intercept, so the coefficients "
                "have no unique values.",
                slip=slips.K_INDICATORS,
            ),
            *(Option(*_FALSE_FIXES[i], slip=slips.CODE_AS_NUMBER) for i in cures),
        ],
        shuffle_keys=shuffle_keys.select_keys(shuffle_keys.INDICATORS, [0, 1], fewer=k - 1, k=k)
        + shuffle_keys.select_keys(shuffle_keys.FALSE_CURES, cures),
        label="How should membership enter this model, fitted by ordinary least squares?",
        hint="How does a model take any other category, such as a region?",
    )


_SINGLE_COLUMN_SLIP = slips.CODE_AS_NUMBER.worded(
    "One column could hold the clusters' numbers, but those are only names. An indicator is 0 or "
    "1, so it picks out one cluster."
)


def _draw_cluster_costs(rng: random.Random) -> draws.Givens:
    costs = rng.sample(range(300, 1000, 10), rng.randint(3, 6))
    reference, asked = rng.sample(range(1, len(costs) + 1), 2)
    return {"costs": costs, "reference": reference, "asked": asked}


@exercise(
    "indicator-model", "Indicators and a reference", Topic.PREDICTORS, draw=_draw_cluster_costs
)
def indicator_model(ask: Ask, costs: np.ndarray, reference: int, asked: int) -> None:
    k = len(costs)
    ask.prompt(
        "These are the mean claim costs of the training policies in each cluster, in dollars.",
        w.table("Cluster", ["Mean cost"], [str(n + 1) for n in range(k)], [costs]),
        "A linear model has an intercept, indicators for cluster membership, and nothing else. "
        f"Cluster {reference} is the reference. Fitted by least squares, the model predicts each "
        "cluster's mean cost.",
    )
    ask.numbers(
        "indicators",
        k - 1,
        label="Number of indicators",
        places=0,
        hint="Which cluster is described by the intercept alone?",
        working=f"Every cluster but the reference has one: ${k} - 1 = {k - 1}$.",
        slips={slips.K_INDICATORS: k, _SINGLE_COLUMN_SLIP: 1},
    )
    intercept = ask.numbers(
        "intercept",
        costs[reference - 1],
        label="The intercept, in dollars",
        hint="For which policies is every indicator 0?",
        working=f"In cluster {reference} every indicator is 0, so the intercept is its mean cost, "
        f"${costs[reference - 1]}$.",
        slips={slips.REFERENCE_IGNORED: costs.mean()},
    )
    cost = costs[asked - 1]
    ask.numbers(
        "coefficient",
        cost - intercept,
        label=f"The coefficient of cluster {asked}'s indicator, in dollars",
        hint="The intercept plus this coefficient must give the cluster's prediction.",
        working=w.paragraphs(
            f"The intercept plus the coefficient must give cluster {asked}'s mean cost:",
            w.line(w.text("coefficient"), w.minus(cost, intercept), w.num(cost - intercept)),
        ),
        slips={
            slips.LEVEL_FOR_DIFFERENCE: cost,
            slips.REVERSED_SIGN: intercept - cost,
            slips.REFERENCE_IGNORED: cost - costs.mean(),
        },
    )
