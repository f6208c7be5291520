"""Deciding whether a learner's answers were worked from this version's numbers.

Invented numbers and another version's key are self-consistent too, so consistency alone earns no
follow-through marks. The evidence is a rough log-likelihood ratio, in bits. A number that agrees
with this version adds the bits that it takes to write it. A wrong number subtracts some, and fewer
if it is a near miss. The constants were fitted to the sheets of tests/autograder/bank/sheets.py.
"""

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from autograder.marking.follow_through import REWORK_ERRORS, Rework, require_finite
from autograder.marking.rounding import to_floats
from autograder.marking.steps import NumbersStep, Step
from autograder.marking.verdict import Mark, Outcome

_MIN_TOTAL_BITS = 1
_MAX_BITS_PER_NUMBER = 8
_ERROR_BITS = 5  # subtracted for a wrong number, or for a named slip
_MIN_STEP_BITS = -7  # one faulty method can make every number of a step wrong
_ONE_DIGIT_BITS = 3  # also subtracted for one wrong digit, which chance gives more often


class NumericAnswer(NamedTuple):
    """A numeric step, with its parsed answer and its mark."""

    step: NumbersStep  # recomputed from the learner's earlier answers
    parsed: Any
    mark: Mark
    follows_error: bool


class Evidence:
    """Compares a learner's answers with this version and, if necessary, with other versions."""

    def __init__(
        self, parsed_answers: Mapping[str, Any], get_other_versions: Callable[[], Sequence[Rework]]
    ) -> None:
        self._parsed_answers, self._get_other_versions = parsed_answers, get_other_versions

    def is_sufficient(self, answers: Sequence[NumericAnswer]) -> bool:
        """Return whether `answers` show that the work used this version's givens."""

        def has_enough_bits(get_limit: Callable[[NumericAnswer], Any]) -> bool:
            limits = (get_limit(answer) if answer.follows_error else np.inf for answer in answers)
            return sum(map(_count_step_bits, answers, limits)) >= _MIN_TOTAL_BITS

        # The limits lie between 0 and infinity, and computing them reworks the other versions.
        return has_enough_bits(lambda _: 0) or (
            has_enough_bits(lambda _: np.inf) and has_enough_bits(self._get_bit_limits)
        )

    def _get_bit_limits(self, answer: NumericAnswer) -> Any:
        """Return the maximum bits for each entry, given how many other versions also yield it.

        A value that is the same in every version, such as the square root of a wrong number, adds
        no bits. Nor does a second wrong step.
        """
        step = answer.step
        if answer.mark.outcome == Outcome.WRONG:
            return 0
        if not self._other_steps:
            return np.inf if answer.mark.outcome == Outcome.CORRECT else 0
        match_counts = np.zeros(np.size(step.value))
        for other in (steps.get(step.field.name) for steps in self._other_steps):
            if isinstance(other, NumbersStep) and other.field.shape == step.field.shape:
                matches = (step.match_entries(other.value, x) for x in (step.value, answer.parsed))
                match_counts += np.logical_or(*matches)
        with np.errstate(divide="ignore"):
            return np.log2(len(self._other_steps) / match_counts)

    @cached_property
    def _other_steps(self) -> list[dict[str, Step]]:
        return [self._rework_steps(rework) for rework in self._get_other_versions()]

    def _rework_steps(self, rework: Rework) -> dict[str, Step]:
        """Return another version's steps, recomputed from the learner's answers."""
        steps: dict[str, Step] = {}

        def adopt_value(step: Step) -> Any:
            name = step.field.name
            steps[name] = require_finite(step)
            if name in self._parsed_answers:
                return step.to_value(self._parsed_answers[name])
            return step.value

        with contextlib.suppress(*REWORK_ERRORS):
            rework(adopt_value)
        return steps


def _count_step_bits(answer: NumericAnswer, limits: Any) -> float:
    """Return the bits of one answer. `limits` bounds what each of its entries can add."""
    step, submitted, slip = answer.step, to_floats(answer.parsed), answer.mark.slip
    is_slip = slip is not None and slip in step.slips
    expected = to_floats(step.slips[slip] if slip and is_slip else step.value)
    bits = np.minimum([_count_number_bits(number) for number in expected], limits)
    if answer.mark.outcome == Outcome.WRONG:
        keys = to_floats(step.round_value(expected))
        for index in np.flatnonzero(~step.match_entries(submitted, expected)):
            cost = _get_near_miss_cost(submitted[index], keys[index], step.field.places)
            bits[index] = max(bits[index] - cost, 0) - _ERROR_BITS
    return max(float(bits.sum()) - is_slip * _ERROR_BITS, _MIN_STEP_BITS)


def _count_number_bits(number: float) -> float:
    """Return the bits that it takes to write `number` as a fraction, or as a fraction's root."""
    if not abs(number) < 2**_MAX_BITS_PER_NUMBER:
        return _MAX_BITS_PER_NUMBER
    lengths: list[float] = [_MAX_BITS_PER_NUMBER]
    for value in (number, number**2):
        fraction = Fraction(value).limit_denominator(2**_MAX_BITS_PER_NUMBER)
        if math.isclose(fraction, value):
            lengths.append(math.log2((2 * abs(fraction.numerator) + 3) * fraction.denominator))
    return min(lengths)


def _get_near_miss_cost(number: float, key: float, places: int) -> float:
    """Return how many of `key`'s bits are lost in `number`: all, unless one error explains it.

    The errors are a sign, a factor of ten, two transposed digits and one wrong digit.
    """
    if any(math.isclose(number, factor * key) for factor in (-1, 10, 0.1)):
        return 0
    submitted, expected = (f"{x:.{places}f}" for x in (number, key))
    if len(submitted) != len(expected):
        return math.inf
    changes = [pair for pair in zip(submitted, expected, strict=True) if pair[0] != pair[1]]
    if len(changes) == 2 and changes[0] == changes[1][::-1]:
        return 0
    return _ONE_DIGIT_BITS if len(changes) <= 1 else math.inf
