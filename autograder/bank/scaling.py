"""Lesson 1: scale and distance."""

import random

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS, SEVERITY, TERRITORIES
from autograder.marking.ask import Ask
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _draw_age(rng: random.Random) -> draws.Givens:
    mean, sd = rng.randint(38, 55), rng.choice([8, 10, 12, 14, 15, 16])
    return {"value": rng.randint(18, 80), "mean": mean, "sd": sd}


@exercise(
    "z-score",
    "Standardize one value",
    Topic.SCALING,
    book={"value": 55, "mean": 40, "sd": 10},
    draw=_draw_age,
)
def z_score(ask: Ask, value: sp.Rational, mean: sp.Rational, sd: sp.Rational) -> None:
    ask.prompt(
        f"The drivers in a portfolio have a mean age of {mean} years, with an SD of {sd} years. "
        f"One driver is {value} years old."
    )
    ask.numbers(
        "z",
        (value - mean) / sd,
        label="That driver's standardized age",
        hint=steps.STANDARDIZING_HINTS,
        working=w.paragraphs(
            "Subtract the mean, then divide by the SD:",
            working.standardized_line("z", value, mean, sd),
            f"The driver is that many SDs {'above' if value > mean else 'below'} the mean age.",
        ),
        slips=values.standardizing_slips(value, mean, sd),
    )


def _draw_territory(rng: random.Random) -> draws.Givens:
    reference = TERRITORIES.draw_reference(rng)
    (z,) = draws.profiles(rng, 1, draws.HALF)
    return {"point": reference["mean"] + reference["sd"] * z, **reference}


@exercise(
    "standardize-profile",
    "Standardize a territory",
    Topic.SCALING,
    book={"point": [3, 25], "mean": [5, 20], "sd": [2, 10]},
    draw=_draw_territory,
)
def standardize_profile(ask: Ask, point: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> None:
    ask.prompt(
        f"Territories are standardized with these reference values. {TERRITORIES.units}",
        TERRITORIES.reference(mean, sd),
    )
    steps.standardize_territory(ask, point, mean, sd)


def _draw_mileage_centers(rng: random.Random) -> draws.Givens:
    centers = [-rng.randint(2, 16) * draws.TENTH, rng.randint(2, 20) * draws.TENTH]
    return {"centers": centers, "mean": rng.randint(10, 16), "sd": rng.randint(2, 5)}


@exercise(
    "original-units",
    "Back to original units",
    Topic.SCALING,
    book={"centers": ["-0.5", "1.5"], "mean": 12, "sd": 4},
    draw=_draw_mileage_centers,
)
def original_units(ask: Ask, centers: np.ndarray, mean: sp.Rational, sd: sp.Rational) -> None:
    ask.prompt(
        f"Annual mileage was standardized with a mean of {mean} and an SD of {sd}, both in "
        f"thousands of miles. The centers of two clusters of drivers have standardized mileages "
        f"of {w.listed(centers)}."
    )
    lines = [
        working.restored_line(w.text(f"center {k}"), z, mean, sd) for k, z in enumerate(centers, 1)
    ]
    ask.numbers(
        "centers_original",
        mean + sd * centers,
        label="Each center's mileage, in thousands of miles",
        columns=w.numbered("center", 2),
        hint=steps.RESTORING_HINTS,
        working=w.paragraphs("Multiply by the SD, then add the mean:", *lines),
        slips=values.restoring_slips(centers, mean, sd),
    )


def _draw_driver_near_boundary(rng: random.Random) -> draws.Givens:
    """Draw a driver whose nearest center changes with the scale, stays, or ties on one scale."""
    reference, centers = DRIVERS.draw_reference(rng), draws.two_centers(rng)
    scaled_margin = draws.lead(centers, draws.FIFTH)
    raw_margin = draws.lead(centers, draws.FIFTH, reference["sd"])
    outcomes = [
        scaled_margin * raw_margin < 0,
        scaled_margin * raw_margin > 0,
        (scaled_margin == 0) != (raw_margin == 0),
    ]
    (is_suitable,) = rng.choices(outcomes, weights=[5, 3, 2])
    is_suitable &= abs(scaled_margin) <= 4
    if len(set(reference["sd"])) == 1 or not is_suitable.any():
        return None
    z = rng.choice(list(draws.grid(draws.FIFTH)[is_suitable]))
    return {"point": reference["mean"] + reference["sd"] * z, **reference, "centers": centers}


@exercise(
    "scaling-matters",
    "One driver, two scales",
    Topic.SCALING,
    book={"point": ["9.2", "6.6"], "mean": [10, 5], "sd": [4, 2], "centers": [[-1, -1], [1, 1]]},
    draw=_draw_driver_near_boundary,
)
def scaling_matters(
    ask: Ask, point: np.ndarray, mean: np.ndarray, sd: np.ndarray, centers: np.ndarray
) -> None:
    ask.prompt(
        f"Drivers were standardized with these reference values. {DRIVERS.units}",
        DRIVERS.reference(mean, sd),
        f"The centers of two clusters, in standardized units, are {w.named_centers(centers)}. "
        f"A driver has mileage ${w.num(point[0])}$ and braking ${w.num(point[1])}$. Find the "
        "nearest center twice: in standardized units, and then in original units.",
    )
    z = steps.standardize(ask, DRIVERS, point, mean, sd)
    d2 = steps.distances(ask, z, centers, extra=values.unit_slips(point, mean, sd, centers))
    ask.nearest("nearest", d2, label="Nearest center in standardized units")
    original_centers = steps.restore(
        ask,
        "centers_original",
        DRIVERS,
        centers,
        mean,
        sd,
        label="The centers in original units",
        rows=w.numbered("center", 2),
    )
    raw_d2 = steps.distances(
        ask,
        point,
        original_centers,
        name="d2_raw",
        label="Squared distance to each center, in original units",
        extra={slips.MIXED_UNITS: ((point - centers) ** 2).sum(axis=1)},
    )
    ask.nearest("nearest_raw", raw_d2, label="Nearest center in original units")


def _draw_severities(rng: random.Random) -> draws.Givens:
    return {"severities": draws.whole_mean(rng, 5, 4, 22)}


@exercise("sample-sd", "Standardize from the data", Topic.SCALING, draw=_draw_severities)
def sample_sd(ask: Ask, severities: np.ndarray) -> None:
    n = len(severities)
    ask.prompt(
        "Five territories have these severities, in thousands of dollars. Standardize with their "
        "own mean and SD, using the divisor $n - 1$ for the SD.",
        w.on_a_line("Severity", severities),
    )
    mean = ask.numbers(
        "mean",
        severities.mean(),
        label="Mean severity, in thousands of dollars",
        units=SEVERITY,
        hint="Add the five values, and divide by their number.",
        working=working.center_line(r"\bar{x}", severities),
        slips={slips.SUM_FOR_MEAN: severities.sum(), slips.WRONG_COUNT: severities.sum() / (n - 1)},
    )
    gaps = severities - mean
    total = (gaps**2).sum()
    exact_sd = sp.sqrt(total / (n - 1))
    sd = ask.numbers(
        "sd",
        exact_sd,
        label="SD of severity, in thousands of dollars",
        units=SEVERITY,
        hint=(
            "Start with each value's gap from the mean.",
            "Add the squared gaps, divide by $n - 1$, and take the square root.",
        ),
        working=w.paragraphs(
            f"The gaps from the mean are {w.listed(gaps)}. Square them and add:",
            w.line(w.text("sum"), w.added(gaps**2), w.num(total)),
            w.line("s", w.root(f"{w.num(total)}/({n} - 1)"), w.about(exact_sd, 4)),
        ),
        slips={
            slips.N_FOR_N_MINUS_1: values.root(total / n),
            slips.VARIANCE_FOR_SD: total / (n - 1),
        },
        rounding=lambda r: np.sqrt(r(r(gaps**2).sum() / (n - 1))),
    )
    x, divisor = severities[0], w.root(sd**2) if sd.is_irrational else w.num(sd)
    ask.numbers(
        "z",
        (x - mean) / sd,
        label="Territory A's standardized severity",
        hint=steps.STANDARDIZING_HINTS,
        working=w.line("z", w.over(w.minus(x, mean), divisor), w.about((x - mean) / sd)),
        slips=values.standardizing_slips(x, mean, sd),
    )
