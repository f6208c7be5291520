"""Seeded answer sheets for any exercise: with one error, or unrelated to the question."""

import contextlib
from fractions import Fraction

import numpy as np

from autograder.bank import BANK
from autograder.marking.follow_through import REWORK_ERRORS
from tests.autograder.bank.helpers import get_question, to_floats

CONSTANTS = [0, 1, 2, 3, 4, 5, 7, 10, 12, 25, 50, 100, -1, -2, 0.1, 0.25, 0.5, 1.5]


def get_marked_steps(question):
    return [step for step in question.steps if step.max_score and step.field.kind != "function"]


MULTI_STEP_IDS = [id for id in BANK if len(get_marked_steps(get_question(id, None))) > 1]


def fill_sheet(question, change_value):
    """Return the answers of a learner who writes `change_value(step)` and continues from it.

    Numbers are written to the places asked for. Return None if a value makes the rest impossible.
    """
    answers = {}

    def record_answer(step):
        if step.field.kind in ("written", "function"):
            return step.value
        value = change_value(step)
        if step.field.kind == "numbers":
            if not np.isfinite(to_floats(value)).all():
                raise ArithmeticError(step.field.name)
            value = step.round_value(value)
        elif step.field.kind == "choice" and not step.field.several:
            value = frozenset([min(value)])
        answers[step.field.name] = step.to_answer(value)
        return value

    with contextlib.suppress(*REWORK_ERRORS):
        question.exercise.record_steps(question.givens, record_answer)
        return answers
    return None


def replace_digit(text, rng):
    index = rng.choice([i for i, character in enumerate(text) if character.isdigit()])
    return text[:index] + rng.choice("0123456789".replace(text[index], "")) + text[index + 1 :]


def swap_digits(text, rng):
    indexes = [i for i, character in enumerate(text) if character.isdigit()]
    if len(indexes) < 2:
        return text
    characters, start = list(text), rng.randrange(len(indexes) - 1)
    left, right = indexes[start : start + 2]
    characters[left], characters[right] = text[right], text[left]
    return "".join(characters)


def drop_term(text, rng):
    """Lose 10% to 60% of the value, keeping its number of decimal places."""
    return f"{float(text) * rng.uniform(0.4, 0.9):.{len(text.partition('.')[2])}f}"


ERRORS = {
    "digit": replace_digit,
    "transposition": swap_digits,
    "dropped term": drop_term,
    "sign": lambda text, rng: -Fraction(text),
    "factor of ten": lambda text, rng: Fraction(text) * Fraction(10) ** rng.choice([-1, 1]),
}


def make_error_sheet(question, name, error, rng):
    """Return a sheet with `error` in one entry of step `name`, or None if that changes nothing."""
    step = next(step for step in question.steps if step.field.name == name)
    entries = to_floats(step.round_value(step.value)).flatten()
    index = rng.randrange(entries.size)
    text = np.format_float_positional(entries[index], trim="-")
    entries[index] = Fraction(error(text, rng))
    if step.is_accepted_value(step.round_value(entries)):
        return None
    return fill_sheet(question, lambda step: entries if step.field.name == name else step.value)


def make_error_sheets(question, rng):
    """Yield (step name, error name, sheet) for each error in each numeric step but the last."""
    for step in get_marked_steps(question)[:-1]:
        for label, error in ERRORS.items() if step.field.kind == "numbers" else ():
            if sheet := make_error_sheet(question, step.field.name, error, rng):
                yield step.field.name, label, sheet


def make_slip_sheets(question):
    """Yield (step name, slip id, sheet) for each named slip in each step but the last."""
    for step in get_marked_steps(question)[:-1]:
        name = step.field.name
        for slip, value in step.slips.items():
            sheet = fill_sheet(
                question, lambda s, n=name, v=value: v if s.field.name == n else s.value
            )
            if sheet and not step.is_accepted_value(value):
                yield name, slip.id, sheet


def make_constant_sheet(question, constant, rng):
    """Put `constant` in every numeric box, and guess every other step."""
    sheet = {}
    for field in (step.field for step in get_marked_steps(question)):
        if field.kind == "numbers":
            sheet[field.name] = np.full(field.shape, constant).tolist()
        elif field.kind == "partition":
            sheet[field.name] = [1 + row % field.count for row in range(len(field.rows))]
        else:
            sheet[field.name] = rng.choice(["tie", 1, 2] if field.kind == "nearest" else "AB")
    return sheet


def make_fixed_sheet(other, rng):
    """Invent easy numbers for one step of the version `other`, and work the rest from them."""
    numeric = [step for step in get_marked_steps(other)[:-1] if step.field.kind == "numbers"]
    if not numeric:
        return None
    chosen = rng.choice(numeric)
    invented = rng.choices([1, 2, 3, 4, 5, 8, 9, 10, 16, 20, 25, 100], k=np.size(chosen.value))
    name = chosen.field.name
    return fill_sheet(other, lambda step: invented if step.field.name == name else step.value)


def make_key_sheet(other):
    return fill_sheet(other, lambda step: step.value)
