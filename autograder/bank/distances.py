"""Lesson 1: distances, and the choice of features."""

import random
from fractions import Fraction

import numpy as np
import sympy as sp

from autograder.bank import slips
from autograder.bank.shared import draws, shuffle_keys, steps, values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import DRIVERS
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def _draw_two_drivers(rng: random.Random) -> draws.Givens:
    sd = np.array([rng.choice([8, 10, 12]), rng.choice([2, 4, 6]), rng.choice([2, 4])])
    first = np.array([rng.randint(43, 55), rng.randint(13, 18), rng.randint(9, 12)])
    half_sd_steps = [rng.choice([-4, -3, -2, -1, 1, 2, 3]) for _ in sd]
    return {"first": first, "second": first + sd * half_sd_steps // 2, "sd": sd}


@exercise("two-distances", "How far apart are two drivers?", Topic.SCALING, draw=_draw_two_drivers)
def two_distances(ask: Ask, first: np.ndarray, second: np.ndarray, sd: np.ndarray) -> None:
    features = ["Age", *DRIVERS.headings]
    ask.prompt(
        "Two drivers are compared on three features, each standardized with the portfolio's mean "
        f"and SD. Age is in years. {DRIVERS.units}",
        w.table("", ["Driver A", "Driver B", "SD"], features, [first, second, sd]),
    )
    gaps = (first - second) / sd
    total = (gaps**2).sum()
    by_feature = zip(features, first, second, sd, strict=True)
    d2 = ask.numbers(
        "d2",
        total,
        label="Squared distance between the drivers, in standardized units",
        hint=(
            "You do not need the means: they cancel when you subtract one $z$ from another.",
            "Divide each gap by its SD. Then square the three results, and add.",
        ),
        working=w.paragraphs(
            "The means cancel, so each standardized gap is the original gap over the SD:",
            *(working.standardized_line(w.text(name), *numbers) for name, *numbers in by_feature),
            w.line("d^2", w.squares(gaps), w.result(total)),
        ),
        slips={
            slips.NOT_SCALED_GAPS: ((first - second) ** 2).sum(),
            slips.DISTANCE_FOR_SQUARED: values.root(total),
            slips.ABSOLUTE_GAPS: abs(gaps).sum(),
            slips.DIVIDED_BY_VARIANCE: ((gaps / sd) ** 2).sum(),
        },
        points=2,
    )
    ask.numbers(
        "d",
        sp.sqrt(d2),
        label="Euclidean distance between the drivers, in standardized units",
        hint="This is the straight-line distance, whose square you have found.",
        working=w.line("d", w.root(d2), w.about(sp.sqrt(d2))),
        slips={slips.SQUARED_FOR_DISTANCE: d2, slips.ABSOLUTE_GAPS: abs(gaps).sum()},
    )


def _draw_standardized_drivers(rng: random.Random) -> draws.Givens:
    z = draws.profiles(rng, 2, draws.HALF)
    return {"z": z} if (z[0] != z[1]).all() else None


@exercise("counted-twice", "Miles and kilometers", Topic.SCALING, draw=_draw_standardized_drivers)
def counted_twice(ask: Ask, z: np.ndarray) -> None:
    ask.prompt(
        "Two drivers have these standardized profiles.",
        DRIVERS.table(z),
        "An analyst adds a third feature: the same mileage in kilometers, at 1.6 kilometers to "
        "the mile. It is standardized with its own mean and SD.",
    )
    gaps = z[0] - z[1]
    mileage, braking = gaps**2
    d2 = ask.numbers(
        "d2",
        2 * mileage + braking,
        label="Squared distance between the drivers on all three standardized features",
        hint=(
            "What does a change of units do to a value, to the mean and to the SD?",
            "Standardized kilometers are the same numbers as standardized miles.",
        ),
        working=w.paragraphs(
            "The factor 1.6 multiplies the value, the mean and the SD alike, so it cancels. The "
            "new feature repeats standardized mileage, so that gap is counted twice:",
            w.line("d^2", w.squares(gaps[[0, 1, 0]]), w.num(2 * mileage + braking)),
        ),
        slips={
            slips.ONE_FEATURE_ONLY: mileage + braking,
            slips.UNITS_AFTER_SCALING: (1 + Fraction("1.6") ** 2) * mileage + braking,
            slips.ABSOLUTE_GAPS: abs(gaps) @ [2, 1],
            slips.DISTANCE_FOR_SQUARED: values.root(2 * mileage + braking),
        },
    )
    steps.percentage(
        ask,
        "share",
        braking,
        d2,
        label="Percentage of the three-feature squared distance that comes from braking",
        hint="Divide the squared gap in braking by the whole squared distance.",
        remark="Mileage now counts twice, so braking counts for less, though nothing new is known.",
        slips={slips.ONE_FEATURE_ONLY: 100 * braking / (mileage + braking)},
    )


_COLUMN_OPTIONS = [
    Option("Annual mileage", "A gap in miles is a real difference in driving.", right=True),
    Option("Policy number", "Close numbers do not mean similar drivers.", slip=slips.UNFIT_FEATURE),
    Option("Hard-braking events a year", "It is a count, so its gaps have meaning.", right=True),
    Option("Postal code", "Its digits name a place and measure nothing.", slip=slips.UNFIT_FEATURE),
    Option("Share of miles driven at night", "It is a measured quantity.", right=True),
    Option(
        "Claim cost in the coming year",
        "That is the response. It is unknown when the prediction is needed.",
        slip=slips.UNFIT_FEATURE,
    ),
    Option("Years since the driver was licensed", "A gap in years has meaning.", right=True),
    Option(
        "Vehicle color, coded 1 to 8",
        "Color 2 is no closer to color 3 than to color 8.",
        slip=slips.UNFIT_FEATURE,
    ),
    Option("Average trip length", "It is a measured quantity.", right=True),
    Option(
        "Occupation, coded 1 to 40 alphabetically",
        "The gap between two codes says nothing about the occupations.",
        slip=slips.UNFIT_FEATURE,
    ),
    Option("Age of the vehicle", "A gap in years has meaning.", right=True),
    Option("Agent's ID number", "It only names the agent.", slip=slips.UNFIT_FEATURE),
]


def _draw_columns(rng: random.Random) -> draws.Givens:
    columns = sorted(rng.sample(range(len(_COLUMN_OPTIONS)), 6))
    return (
        {"columns": columns} if 2 <= sum(_COLUMN_OPTIONS[i].right for i in columns) <= 4 else None
    )


@exercise("choose-features", "Choose the features", Topic.SCALING, draw=_draw_columns)
def choose_features(ask: Ask, columns: np.ndarray) -> None:
    ask.prompt(
        "You will cluster drivers with k-means, and use the clusters to help predict each "
        "driver's claim cost in the coming year. Every column in your file is stored as a number."
    )
    ask.choice(
        "features",
        [_COLUMN_OPTIONS[i] for i in columns],
        shuffle_keys=shuffle_keys.select_keys(shuffle_keys.COLUMNS, columns),
        label="Which of these columns are reasonable features, once standardized?",
        several=True,
        hint=(
            "For each column, ask whether the gap between two values means anything.",
            "Ask too whether the value is known when the prediction is made.",
        ),
    )
