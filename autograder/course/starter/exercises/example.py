"""An exercise of your own. Change it or copy it, then list its id in an assignment.

Every .py file in this folder is read. Students never receive it.
"""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def three_fleets(rng: random.Random) -> dict[str, object]:
    return {"claims": rng.sample(range(2, 30), 3), "new": rng.randint(30, 45)}


@exercise(
    "fleet-center",
    "A cluster of three fleets",
    Topic.CENTERS,
    book={"claims": [4, 7, 16], "new": 31},
    draw=three_fleets,
)
def fleet_center(ask: Ask, claims: np.ndarray, new: sp.Integer) -> None:
    first, second, third = claims
    ask.prompt(
        f"Three fleets form one cluster. They had {first}, {second} and {third} claims last year. "
        f"A fourth fleet had {new}."
    )
    center = ask.numbers(
        "center",
        sum(claims) / 3,
        label="The cluster's center",
        hint="A center is a mean.",
        working=f"$({first} + {second} + {third})/3 = {sum(claims) / 3}$",
        slips={slips.SUM_FOR_MEAN: sum(claims)},
    )
    ask.numbers(
        "d2",
        (new - center) ** 2,
        label="The fourth fleet's squared distance from the center",
        hint="Subtract, then square.",
        working=f"$({new} - {center})^2 = {(new - center) ** 2}$",
    )
    ask.written(
        "caution",
        label="Why might these claim counts be a poor basis for grouping fleets?",
        hint="Are the fleets the same size?",
        rubric=["Notes that counts ignore exposure.", "Proposes claims per vehicle-year."],
        model="A larger fleet has more claims at the same risk. Use claims per vehicle-year.",
    )
