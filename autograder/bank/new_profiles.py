"""Lesson 4: assigning new profiles. No title or prompt reveals whether a version is a tie."""

import random
from fractions import Fraction
from functools import partial

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import SEVERITY, TERRITORIES
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _draw_profile(rng: random.Random, step: Fraction = draws.HALF) -> draws.Givens:
    z, centers = draws.profile_and_centers(rng, step)
    return {"z": z, "centers": centers}


def _record_nearest_steps(ask: Ask, z: np.ndarray, centers: np.ndarray) -> None:
    """Record the steps `d2` and `nearest` for the standardized profile `z`."""
    nearest = ask.nearest("nearest", steps.distances(ask, z, centers))
    # If a slip gave a tie, a constant answer would earn that slip's follow-through mark.
    slip_values = ask.steps["d2"].slips.values()
    ask.require(len(nearest) > 1 or all(a != b for a, b in slip_values))


@exercise(
    "nearer-center",
    "Which center is nearer?",
    Topic.NEW_PROFILES,
    book={"z": [1, 0], "centers": [[0, 0], [2, 1]]},
    draw=_draw_profile,
)
def nearer_center(ask: Ask, z: np.ndarray, centers: np.ndarray) -> None:
    ask.prompt(
        f"A territory's standardized profile is $z = {w.num(z)}$. In the same units, the centers "
        f"of two clusters are {w.named_centers(centers)}."
    )
    _record_nearest_steps(ask, z, centers)


@exercise(
    "assign-record",
    "Assign a new driver",
    Topic.NEW_PROFILES,
    book={"z": ["1.4", "0.5"], "centers": [[0, 0], [2, 0]]},
    draw=partial(_draw_profile, step=draws.TENTH),
)
def assign_record(ask: Ask, z: np.ndarray, centers: np.ndarray) -> None:
    ask.prompt(
        f"A k-means fit to standardized driving records has centers {w.named_centers(centers)}. "
        f"A new driver's record, standardized in the same way, is $z = {w.num(z)}$. The centers "
        "stay where they are."
    )
    _record_nearest_steps(ask, z, centers)


def _draw_new_territory(rng: random.Random, tie_probability: float = 0.12) -> draws.Givens:
    reference = TERRITORIES.draw_reference(rng)
    z, centers = draws.profile_and_centers(rng, draws.HALF, tie_probability)
    return {"point": reference["mean"] + reference["sd"] * z, **reference, "centers": centers}


def _describe_fit(ask: Ask, mean: np.ndarray, sd: np.ndarray, centers: np.ndarray) -> None:
    """Add the reference values and the fitted centers to the prompt."""
    ask.prompt(
        "Territories were standardized with these reference values, and then clustered. "
        + TERRITORIES.units,
        TERRITORIES.reference(mean, sd),
        f"The fitted centers are {w.named_centers(centers)}, and they stay fixed.",
    )


def _place_territory(
    ask: Ask, point: np.ndarray, mean: np.ndarray, sd: np.ndarray, centers: np.ndarray
) -> None:
    """Record the steps that the exercises `new-profile` and `tie` share."""
    _describe_fit(ask, mean, sd, centers)
    z = steps.standardize_territory(ask, point, mean, sd)
    d2 = steps.distances(ask, z, centers, extra=values.unit_slips(point, mean, sd, centers))
    ask.nearest("nearest", d2)


new_profile = exercise(
    "new-profile",
    "Place a new territory",
    Topic.NEW_PROFILES,
    book={
        "point": [4, 10],
        "mean": [4, 10],
        "sd": [2, 5],
        "centers": [["-2/3", "-2/3"], ["4/3", "2/3"]],
    },
    draw=_draw_new_territory,
)(_place_territory)

tie = exercise(
    "tie",
    "Which cluster takes this territory?",
    Topic.NEW_PROFILES,
    book={"point": [7, 15], "mean": [5, 20], "sd": [2, 10], "centers": [[0, 0], [2, -1]]},
    draw=partial(_draw_new_territory, tie_probability=0.3),
)(_place_territory)


def _draw_boundary_point(rng: random.Random) -> draws.Givens:
    reference = TERRITORIES.draw_reference(rng)
    z, centers = draws.profile_and_centers(rng, draws.HALF, ties=1)
    frequency = reference["mean"][0] + reference["sd"][0] * z[0]
    is_oblique = (centers[0] != centers[1]).all()
    return {"frequency": frequency, **reference, "centers": centers} if is_oblique else None


@exercise("find-boundary", "Find the boundary", Topic.NEW_PROFILES, draw=_draw_boundary_point)
def find_boundary(
    ask: Ask, frequency: sp.Rational, mean: np.ndarray, sd: np.ndarray, centers: np.ndarray
) -> None:
    _describe_fit(ask, mean, sd, centers)
    ask.prompt(
        f"A new territory has a frequency of ${w.num(frequency)}$. Its severity is not known yet. "
        "At one severity, the boundary, it would be equally near both centers."
    )
    z = ask.numbers(
        "z",
        (frequency - mean[0]) / sd[0],
        label="The territory's standardized frequency",
        hint=steps.STANDARDIZING_HINTS,
        working=working.standardized_line("z", frequency, mean[0], sd[0]),
        slips=values.standardizing_slips(frequency, mean[0], sd[0]),
        topic=Topic.SCALING,
    )
    frequency_terms, heights = (z - centers[:, 0]) ** 2, centers[:, 1]
    constants = frequency_terms + heights**2
    slope, level = 2 * (heights[1] - heights[0]), constants[1] - constants[0]
    distance_lines = [
        w.line(f"d_{k}^2", w.added([w.squared_gaps([z], [c]), f"({w.minus('t', height)})^2"]))
        for k, (c, height) in enumerate(centers, 1)
    ]
    left, right = (
        w.added([constant, sp.latex(-2 * height * sp.Symbol("t"))])
        for constant, height in zip(constants, heights, strict=True)
    )
    boundary = ask.numbers(
        "boundary",
        level / slope,
        label="The boundary severity, in standardized units",
        hint=(
            "Call the standardized severity $t$, and write both squared distances in terms of it.",
            "Set the two equal and expand. The $t^2$ terms cancel, which leaves a linear equation.",
        ),
        working=w.paragraphs(
            "Call the standardized severity $t$. Then",
            *distance_lines,
            "Set these equal and expand. The $t^2$ terms cancel:",
            w.line(left, right),
            w.line("t", w.over(level, slope), w.result(level / slope)),
        ),
        slips={slips.ONE_FEATURE_ONLY: heights.mean()},
        rounding=lambda r: np.diff(r(frequency_terms) + r(heights**2))[0] / slope,
        points=2,
    )
    ask.numbers(
        "severity",
        mean[1] + sd[1] * boundary,
        label="The boundary severity, in thousands of dollars",
        units=SEVERITY,
        hint=steps.RESTORING_HINTS,
        working=w.paragraphs(
            working.restored_line(w.text("severity"), boundary, mean[1], sd[1]),
            f"Above that severity the territory joins cluster {heights.argmax() + 1}, and below "
            f"it cluster {heights.argmin() + 1}. Exactly there, a tie rule must decide.",
        ),
        slips=values.restoring_slips(boundary, mean[1], sd[1]),
        topic=Topic.SCALING,
    )
