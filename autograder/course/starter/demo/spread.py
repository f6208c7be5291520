"""An exercise with a flaw: it does not say whether to divide by n or by n - 1."""

import numpy as np
import sympy as sp

from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


@exercise("fleet-spread", "The spread of three fleets", Topic.SCALING, book={"claims": [2, 8, 14]})
def fleet_spread(ask: Ask, claims: np.ndarray) -> None:
    first, second, third = claims
    ask.prompt(f"Three fleets had {first}, {second} and {third} claims last year.")
    squares = sum((claims - claims.mean()) ** 2)
    ask.numbers(
        "sd",
        sp.sqrt(squares / 2),
        label="The standard deviation",
        hint="Start from the gaps from the mean.",
        working=rf"$\sqrt{{{squares}/2}} = {sp.latex(sp.sqrt(squares / 2))}$",
    )
