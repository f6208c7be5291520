"""Cached questions and answer formatting for the tests of the exercise bank."""

from functools import cache
from types import SimpleNamespace

import numpy as np

from autograder.bank import BANK
from autograder.marking.topics import Topic

SEEDS = range(1, 7)

# The portfolio exercises use simulated data, and test_portfolio.py checks their keys.
CALCULATOR_IDS = [id for id, exercise in BANK.items() if exercise.topic != Topic.PORTFOLIOS]


@cache
def get_question(id, seed):
    return BANK[id].question(seed)


def list_questions(id):
    """Return the default version of exercise `id`, and one version for each of `SEEDS`."""
    return [get_question(id, seed) for seed in (None, *SEEDS)]


def get_step_kinds(id):
    return {step.field.kind for step in get_question(id, None).steps}


def to_floats(value):
    return np.asarray(value, dtype=object).astype(float)


def get_float_givens(question):
    """Return the question's givens as attributes, with numbers as floats, and its `prompt`."""
    attributes = {"prompt": question.prompt}
    for name, value in question.given.items():
        attributes[name] = value if isinstance(value, str | list) else to_floats(value)[()]
    return SimpleNamespace(**attributes)


def get_outcomes(verdict):
    return {name: str(mark.outcome) for name, mark in verdict.steps.items()}


def format_answers(question, answers):
    """Format `answers` as a learner types them, rounded to each step's decimal places."""

    def format_value(value, places):
        if np.ndim(value):
            return f"({', '.join(format_value(part, places) for part in value)})"
        return f"{float(value):.{places}f}".replace("-", "−")

    fields = {step.field.name: step.field for step in question.steps}
    return {
        name: format_value(value, getattr(fields[name], "places", 0))
        if fields[name].kind in ("numbers", "nearest", "partition")
        else value
        for name, value in answers.items()
    }
