"""Written exercises on the portfolio study."""

import random
from collections.abc import Iterable

import sympy as sp

from autograder.bank.shared import draws, shuffle_keys, steps
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

# Stored papers hold indexes into these lists, so only append to them.
_LEAK_FIXES = [
    "Work out the frequencies in each split, out of fold in its training rows.",
    "Take each territory's frequency from an earlier year.",
    "Set aside some policies to supply the frequencies, and neither fit nor score on them.",
    "Leave the validation rows, and a policy's own fold, out of its frequency.",
    "Use other insurers' claim frequency for each territory.",
    "Rebuild the feature every time, using only other folds of the training rows.",
    "Measure the frequencies on a separate sample, which the test does not use.",
    "Estimate the frequencies from policies outside this portfolio.",
]
_FALSE_FIXES = [
    (
        "Use 100 splits in place of ten, and average the change over them all.",
        "Every new split would have the same flaw.",
    ),
    (
        "Use fewer clusters, so that each one holds more exposure.",
        "The clusters would still be built on the same numbers.",
    ),
    (
        "Score both models by RMSE on the validation rows, in place of deviance.",
        "The flaw is in what the model was given, so it flatters any measure.",
    ),
    (
        "Standardize the frequencies in each split, with its training rows' mean and SD.",
        "A new scale leaves the same information in the feature.",
    ),
    (
        "Cluster on the frequencies' ranks, and not their values.",
        "The ranks come from the same claims as the values.",
    ),
    (
        "Run k-means from 25 starts, and keep only the best.",
        "A better fit to the same feature holds the same information.",
    ),
    (
        "Set aside a larger share of the policies for validation, and fit to the rest.",
        "Their claims would still be in the frequencies.",
    ),
    (
        "Drop the clusters, and give the model each territory's frequency directly.",
        "The flaw is in the frequencies, with or without clusters.",
    ),
]


def _draw_leaked_gain(rng: random.Random) -> draws.Givens:
    return {
        "territories": rng.randrange(150, 600, 10),
        "gain": rng.randrange(120, 320, 5),
        "repair": rng.randrange(len(_LEAK_FIXES)),
        "others": sorted(rng.sample(range(len(_FALSE_FIXES)), 4)),
    }


@exercise(
    "territory-leak",
    "Too good to be true",
    Topic.PORTFOLIOS,
    book={"territories": 380, "gain": 200},
    draw=_draw_leaked_gain,
    revision=2,
)
def territory_leak(
    ask: Ask,
    territories: sp.Integer,
    gain: sp.Integer,
    repair: int = 0,
    others: Iterable[int] = range(4),
) -> None:
    ask.prompt(
        f"An analyst works out the claim frequency of each of {territories} territories from the "
        "whole portfolio. The policies are then split ten times. In each split, the analyst "
        "clusters the training policies on their territory's frequency and adds membership to a "
        f"model of claim counts. Validation deviance falls in all ten splits, by {gain} on average."
    )
    ask.choice(
        "repair",
        [
            Option(
                _LEAK_FIXES[repair],
                "Then no policy's own claims can reach its frequency.",
                right=True,
            ),
            *(Option(*_FALSE_FIXES[i]) for i in others),
        ],
        shuffle_keys=shuffle_keys.select_keys(shuffle_keys.REPAIRS, [repair])
        + shuffle_keys.select_keys(shuffle_keys.FALSE_REPAIRS, others),
        label="Which change would make the test fair?",
        hint="Follow one validation policy's claim. Where does it go before it is predicted?",
    )
    ask.written(
        "explanation",
        label="Explain, in three or four sentences, why the gain is not evidence, and in which "
        "territories the flaw matters most",
        hint="Say what went into the feature, where that matters most, and what to expect later.",
        rubric=[
            "Says that the frequencies include the validation policies' own claims.",
            "Says that the effect is strongest in territories with little exposure.",
            "Says that the gain is overstated, or will not carry over to new policies.",
        ],
        model="Each territory's frequency includes the claims of the validation policies, so the "
        "clusters already hold part of the answer. This matters most in thin territories, where "
        "one claim can move a territory into a higher cluster. Next year's claims will not be in "
        "the frequencies, so the model will not do as well on new business. Rebuild the "
        "frequencies in each split, out of fold in its training rows, and test again.",
    )


def _draw_study_results(rng: random.Random) -> draws.Givens:
    return {
        "baseline": rng.randrange(780, 850),
        "gain": rng.randrange(16, 27),
        "spread": rng.randrange(5, 9),
        "agreement": rng.randrange(94, 100) / 100,
    }


@exercise("manager-memo", "Advise the manager", Topic.PORTFOLIOS, draw=_draw_study_results)
def manager_memo(
    ask: Ask, baseline: sp.Integer, gain: sp.Integer, spread: sp.Integer, agreement: sp.Rational
) -> None:
    results = {
        "Mean validation deviance without clusters": baseline,
        "Mean validation deviance with clusters": baseline - gain,
        "SD of the change over the splits": spread,
        "Splits improved": "10 of 10",
        "Adjusted Rand index under resampling": agreement,
    }
    ask.prompt(
        "A simulated motor portfolio is put into four clusters by driver age, vehicle age, annual "
        "miles and vehicle value. Membership is added to a model of claim counts on those four "
        "features. In each of ten splits, everything is fitted on the training rows.",
        w.table("Measure", results, ["Result"], [[value] for value in results.values()]),
    )
    steps.percentage(
        ask,
        "percent",
        gain,
        baseline,
        label="Percentage fall in the mean validation deviance",
        places=2,
        hint="Divide the fall by the deviance without clusters.",
        opening=w.line(w.text("fall"), w.minus(baseline, baseline - gain), w.num(gain)),
    )
    ask.written(
        "memo",
        label="Advise a pricing manager, who knows no statistics, in five or six sentences. Say "
        "what the tests and the resampling show, and give a limit or a next step",
        hint="Lead with what to do. Then say how you know, and what you do not know.",
        rubric=[
            "Gives a clear recommendation.",
            "Says in plain words that the model did better on unseen policies in every test.",
            "Says that the groups are stable, and claims neither cause nor profit for them.",
            "Names a limit or a next step, such as a simpler rival, claim cost, a later year, or "
            "fairness.",
        ],
        model="I recommend taking the four customer groups forward to a pricing trial. They bring "
        "together policies with similar drivers, vehicles and mileage. In all ten tests on "
        "policies that the model had not seen, knowing the group gave a modestly better forecast "
        "of claims, and nearly the same groups appear when the data are resampled. We tested the "
        "number of claims, not their cost, and the groups do not tell us why claims differ. "
        "We have not yet tried a simpler change, such as one factor for young drivers, or checked "
        "that the gain survives without the few policies that affect it most. Before changing "
        "prices we should do both, test on a later year, and confirm that rating on age is "
        "allowed.",
    )
