"""Lesson 0: an introductory exercise that shows how answers are checked."""

import random

import numpy as np

from autograder.bank import slips
from autograder.bank.shared import draws, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import SEVERITY
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _draw_claims(rng: random.Random) -> draws.Givens:
    return {"claims": draws.whole_mean(rng, 3, 1, 30)}


@exercise(
    "first-check", "An average claim", Topic.START, book={"claims": [2, 3, 7]}, draw=_draw_claims
)
def first_check(ask: Ask, claims: np.ndarray) -> None:
    ask.prompt(f"Three claims cost {w.listed(claims)} thousand dollars.")
    ask.numbers(
        "mean",
        claims.mean(),
        label="Mean cost of a claim, in thousands of dollars",
        units=SEVERITY,
        hint=(
            "The mean is what each claim would cost if the total were shared equally.",
            "Add the three costs, then divide by the number of claims.",
        ),
        working=w.paragraphs(
            "Add the costs, and divide by the number of claims:",
            working.center_line(w.text("mean"), claims),
        ),
        slips={
            slips.SUM_FOR_MEAN: claims.sum(),
            slips.MEDIAN_FOR_MEAN: np.median(claims),
            slips.WRONG_COUNT: claims.sum() / 2,
            slips.MIDRANGE_FOR_MEAN: (claims.min() + claims.max()) / 2,
        },
    )
