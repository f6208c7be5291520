"""Lesson 5: describing a cluster in words, and recognizing unsupported claims."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, shuffle_keys, steps
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

# Each entry is (sentence, explanation). Stored papers hold the indexes, so only append.
_SUPPORTED_CLAIMS = [
    ("Its drivers average {mileage} thousand miles a year.", "A center is the members' mean."),
    (
        "On average, its drivers brake hard {braking_side} often than the portfolio's do.",
        "That compares two averages, and claims nothing about any one driver.",
    ),
    (
        "Its average mileage is {mileage_side} the average for the whole portfolio.",
        "That compares two averages, and claims nothing about any one driver.",
    ),
    ("It holds {size} of the drivers in this fit.", "That is a plain count."),
    (
        "Other features, or another scaling, could group these drivers differently.",
        "Clusters depend on the inputs, and it is right to say so.",
    ),
    (
        "Whether its drivers cost more to insure would need a separate test.",
        "Claim cost was not among the features, so this caution is sound.",
    ),
    (
        "Some of its drivers may lie far from its center.",
        "A center hides the spread, so this caution is sound.",
    ),
]
_OVERCLAIMS = [
    (
        "Each of its drivers covers about {mileage} thousand miles a year.",
        "A center is an average, and single drivers can lie far from it.",
    ),
    (
        "Their mileage is the reason for their rate of hard braking.",
        "A cluster shows which values occur together. It cannot show cause.",
    ),
    ("Its drivers should pay a different premium.", "The fit saw no losses, so it sets no price."),
    (
        "Its drivers are {safety} than the portfolio's average driver.",
        "The fit saw no accidents. A link between braking and safety needs its own evidence.",
    ),
    (
        "These drivers are a distinct type, and will stay in this cluster.",
        "K-means returns clusters whether or not types exist, and drivers change.",
    ),
    ("It is the most profitable part of the portfolio.", "The fit saw no premiums and no losses."),
    (
        "A new driver who lands in it will brake hard {braking} times next year.",
        "A cluster's past average does not tell one driver's future.",
    ),
    (
        "Any other choice of $K$ would have found this same group of drivers.",
        "The clusters depend on $K$, and only one value was tried.",
    ),
]


def _draw_cluster(rng: random.Random) -> dict[str, object]:
    z = [rng.choice([-1, 1]) * rng.randint(5, 16) * draws.TENTH for _ in range(2)]
    return {"z": z, **DRIVERS.draw_reference(rng), "size": 10 * rng.randint(12, 45)}


def _draw_report(rng: random.Random) -> draws.Givens:
    supported = sorted(rng.sample(range(len(_SUPPORTED_CLAIMS)), 4))
    return {**_draw_cluster(rng), "sentences": [*supported, rng.randrange(len(_OVERCLAIMS))]}


@exercise("spot-overclaim", "Spot the overclaim", Topic.CENTERS, draw=_draw_report)
def spot_overclaim(
    ask: Ask,
    z: np.ndarray,
    mean: np.ndarray,
    sd: np.ndarray,
    size: sp.Rational,
    sentences: np.ndarray,
) -> None:
    center = mean + sd * z
    ask.prompt(
        "An analyst ran k-means once, with $K = 4$, on drivers' standardized mileage and braking. "
        f"One cluster has {size} drivers. {DRIVERS.units}",
        w.table("", ["Cluster's center", "Portfolio mean"], DRIVERS.headings, [center, mean]),
    )
    placeholders = {
        "mileage": w.num(center[0]),
        "braking": w.num(center[1]),
        "size": size,
        "mileage_side": "above" if z[0] > 0 else "below",
        "braking_side": "more" if z[1] > 0 else "less",
        "safety": "less safe" if z[1] > 0 else "safer",
    }
    supported = [_SUPPORTED_CLAIMS[i] for i in sentences[:-1]]
    overclaim, overclaim_reason = _OVERCLAIMS[sentences[-1]]
    ask.choice(
        "overclaim",
        [
            Option(overclaim.format(**placeholders), overclaim_reason, right=True),
            *(
                Option(text.format(**placeholders), why, slip=slips.OVERCLAIM)
                for text, why in supported
            ),
        ],
        shuffle_keys=shuffle_keys.select_overclaim_keys(sentences, z, center, size),
        label="Which sentence about this cluster claims more than the analysis shows?",
        hint=(
            "The fit saw two features, and a center holds their averages.",
            "Look for a claim about cause, money, safety, the future, other fits or every member.",
        ),
    )


@exercise("explain-cluster", "Describe a cluster to a manager", Topic.CENTERS, draw=_draw_cluster)
def explain_cluster(
    ask: Ask, z: np.ndarray, mean: np.ndarray, sd: np.ndarray, size: sp.Rational
) -> None:
    ask.prompt(
        "Drivers were standardized with the portfolio's means and SDs, and put in four clusters. "
        + DRIVERS.units,
        DRIVERS.reference(mean, sd),
        f"One cluster has {size} drivers, and its standardized center is ${w.num(z)}$.",
    )
    steps.restore(ask, "center", DRIVERS, z, mean, sd, label="The center, in original units")
    mileage, braking = mean + sd * z
    ask.written(
        "description",
        label="Describe this cluster to an underwriting manager, in three or four sentences. Give "
        "its size, compare it with the portfolio in original units, and add a caution about what "
        "its center can tell us",
        hint="Say who is in it, how they compare with the portfolio, and what does not follow.",
        rubric=[
            "Gives both features in original units, as averages.",
            "Compares them with the portfolio's means, and gives the cluster's size.",
            "Says that single drivers vary, or that the grouping depends on the inputs and $K$.",
            "Makes no claim about cause, safety, price or profit.",
        ],
        model=f"These {size} drivers average {w.num(mileage)} thousand miles and "
        f"{w.num(braking)} hard-braking events a year, against {mean[0]} thousand and {mean[1]} "
        "for the portfolio. Those are averages, and single drivers may be far from them. The "
        "group comes from splitting the portfolio in four on these two features, and other "
        "choices would give other groups. We have not yet tested whether its claims differ.",
    )
