"""Recomputation of an exercise's steps from a learner's own answers.

A learner may continue from the submitted value, from the exact value that it rounds, or from a
rounded value that was not submitted. Most use one precision throughout, but some mix them.
"""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import Enum, auto
from fractions import Fraction
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from autograder.marking.rounding import to_floats
from autograder.marking.steps import NumbersStep, PartitionStep, Step

Rework = Callable[[Callable[[Step], Any]], object]
"""Reruns an exercise, continuing from the value that the callback returns for each step."""
_EntryKey = tuple[str, int]
"""One number of an answer: its step's name, and its flat index."""

REWORK_ERRORS = (ArithmeticError, LookupError, TypeError, ValueError)
"""Raised when a wrong answer makes the rest impossible, as an empty cluster or a zero SD does."""


class _Precision(Enum):
    """The form of an earlier value from which a learner continues."""

    SUBMITTED = auto()
    EXACT = auto()
    ROUNDED = auto()


class _StopReworkError(Exception):
    """Stops the exercise's function after the last step that must be recomputed."""


class FollowThrough:
    """The steps up to `last_name`, recomputed from `parsed_answers` at each precision."""

    def __init__(
        self,
        steps: Mapping[str, Step],
        parsed_answers: Mapping[str, Any],
        rework: Rework,
        last_name: str,
    ) -> None:
        self._steps, self._parsed_answers, self._rework = steps, parsed_answers, rework
        # The precisions to try. `_select_value` adds each one that would change a value.
        self._precisions = {_Precision.SUBMITTED} if last_name in list(steps)[1:] else set()
        self._offsets: dict[str, list[np.ndarray]] = {}  # of candidate values from submitted ones
        self._reworked: dict[_Precision, dict[str, Step]] = {}
        for precision in _Precision:
            if precision in self._precisions:
                select_value = partial(self._select_value, precision)
                self._reworked[precision] = self._rework_steps(last_name, select_value)

    def list_reworked_steps(self, name: str) -> list[Step]:
        """Return step `name` at each precision that changes a value, `SUBMITTED` first."""
        return [reworked[name] for reworked in self._reworked.values() if name in reworked]

    def is_allowed_rounding(self, step: Step, parsed: Any) -> bool:
        """Return whether rounding the key's working, outside answered steps, gives `parsed`."""
        if not step.is_within_rounding(parsed):  # the wider test, whose limits are cached
            return False
        values = []
        for earlier in takewhile(lambda earlier: earlier is not step, self._steps.values()):
            numbers = self._get_numbers(earlier)
            if numbers and earlier.is_match(numbers, earlier.value):
                values.append(earlier.value)
        return not values or _pin_values(step, values).is_within_rounding(parsed)

    def _get_numbers(self, step: Step) -> Any:
        return self._parsed_answers.get(step.field.name) if isinstance(step, NumbersStep) else None

    def find_mixed_step(self, name: str) -> Step | None:
        """Return step `name` for the mix of earlier values that best fits its answer, or None.

        Each earlier entry may take any value between its rounded, submitted and unrounded forms.
        Those differ so little that the step's value is treated as linear in them.
        """
        step, parsed = self._steps[name], self._parsed_answers[name]
        precisions = [
            precision for precision, reworked in self._reworked.items() if name in reworked
        ]
        if not isinstance(step, NumbersStep) or not precisions:
            return None

        def compute_residual(reworked: dict[str, Step]) -> np.ndarray:
            return to_floats(parsed) - to_floats(reworked.get(name, step).value)

        base_precision = min(
            precisions, key=lambda precision: abs(compute_residual(self._reworked[precision])).sum()
        )
        # Each entry costs one rerun, so stop if the residual is too large for rounding to explain.
        max_residual = abs(to_floats(parsed)) / 50 + 10 * 10.0**-step.field.places
        if (abs(compute_residual(self._reworked[base_precision])) > max_residual).any():
            return None

        def rework_shifted(shifts: Mapping[_EntryKey, float]) -> dict[str, Step]:
            return self._rework_steps(name, partial(self._shift_value, base_precision, shifts))

        if not (ranges := self._compute_offset_ranges(self._reworked[base_precision], name)):
            return None
        min_shifts = {entry: low for entry, (low, _) in ranges.items()}
        initial_residual = compute_residual(rework_shifted(min_shifts))
        effects = [
            initial_residual - compute_residual(rework_shifted(min_shifts | {entry: high}))
            for entry, (_, high) in ranges.items()
        ]
        weights = zip(ranges.items(), _fit_weights(effects, initial_residual), strict=True)
        best_shifts = {
            entry: low + weight * (high - low) for (entry, (low, high)), weight in weights
        }
        return rework_shifted(best_shifts).get(name)

    def _compute_offset_ranges(
        self, reworked: Mapping[str, Step], last_name: str
    ) -> dict[_EntryKey, tuple[float, float]]:
        """Return the minimum and maximum offset of each earlier entry from its submitted value."""
        ranges = {}
        for name in takewhile(lambda name: name != last_name, reworked):
            if isinstance(step := reworked[name], NumbersStep):
                candidate_offsets = self._offsets[name].copy()
                if name in self._parsed_answers:
                    candidate_offsets.extend(
                        step.compute_hidden_offsets(self._get_submitted_value(step))
                    )
                for index, offsets in enumerate(np.transpose(candidate_offsets)):
                    if offsets.any():
                        ranges[name, index] = offsets.min(), offsets.max()
        return ranges

    def _rework_steps(self, last_name: str, select_value: Callable[[Step], Any]) -> dict[str, Step]:
        """Recompute the steps up to `last_name`, or up to the first of `REWORK_ERRORS`.

        `select_value` returns the value with which to continue from each step.
        """
        reworked: dict[str, Step] = {}
        pinned_values: list[Any] = []

        def adopt_value(step: Step) -> Any:
            name = step.field.name
            if name not in self._steps or step.field != self._steps[name].field:
                return step.value  # a wrong answer has led to a step that was never asked
            reworked[name] = _pin_values(require_finite(step), pinned_values)
            if name == last_name:
                raise _StopReworkError
            adopted = select_value(reworked[name])
            if self._get_numbers(step):
                pinned_values.extend([step.value, adopted])
            return adopted

        with contextlib.suppress(_StopReworkError, *REWORK_ERRORS):
            self._rework(adopt_value)
        return reworked

    def _get_submitted_value(self, step: Step) -> Any:
        """Return the submitted value of `step`, or its key if it has no parsed answer."""
        if step.field.name in self._parsed_answers:
            return step.to_value(self._parsed_answers[step.field.name])
        return step.value

    def _select_value(self, precision: _Precision, step: Step) -> Any:
        """Return the step's value at `precision`, and record what other precisions would change."""
        name, submitted = step.field.name, self._get_submitted_value(step)
        values = dict.fromkeys(_Precision, submitted)
        if isinstance(step, PartitionStep) and name in self._parsed_answers:
            values[_Precision.EXACT] = step.renumber_labels(self._parsed_answers[name])
        if isinstance(step, NumbersStep):
            sources = [step.value, *step.also, self._steps[name].value, *step.slips.values()]
            sources += [reworked.value for reworked in self.list_reworked_steps(name)[:1]]
            values[_Precision.EXACT] = step.restore_exact_values(submitted, sources)
            is_answered = name in self._parsed_answers
            round_value = step.round_inexact if is_answered else step.round_value
            values[_Precision.ROUNDED] = round_value(submitted)
            offsets = [to_floats(value) - to_floats(submitted) for value in values.values()]
            self._offsets.setdefault(name, []).extend(offsets)
        self._precisions |= {other for other in _Precision if np.any(values[other] != submitted)}
        return values[precision]

    def _shift_value(
        self, base_precision: _Precision, shifts: Mapping[_EntryKey, float], step: Step
    ) -> Any:
        """Return the step's submitted value, with `shifts` added to its entries."""
        if not isinstance(step, NumbersStep):
            return self._select_value(base_precision, step)
        offsets = (shifts.get((step.field.name, index), 0) for index in range(np.size(step.value)))
        exact_offsets = [Fraction(f"{offset:.9f}") for offset in offsets]
        return self._get_submitted_value(step) + step.to_value(exact_offsets)


def _fit_weights(effects: list[np.ndarray], target: np.ndarray) -> np.ndarray:
    """Return the weights in [0, 1] whose weighted sum of `effects` is closest to `target`."""
    weights, residual = np.zeros(len(effects)), target
    for index, effect in [*enumerate(effects)] * 20:  # least squares by coordinate descent
        if effect.any():
            weight = np.clip(weights[index] + effect @ residual / (effect @ effect), 0, 1)
            residual, weights[index] = residual - (weight - weights[index]) * effect, weight
    return weights


def _pin_values(step: Step, values: list[Any]) -> Step:
    return replace(step, pinned_values=tuple(values)) if isinstance(step, NumbersStep) else step


def require_finite(step: Step) -> Step:
    """Return `step` without its non-finite slips. Raise ArithmeticError if its value is one."""
    if not isinstance(step, NumbersStep):
        return step
    if not _is_finite(step.value):
        raise ArithmeticError
    return replace(step, slips={slip: x for slip, x in step.slips.items() if _is_finite(x)})


def _is_finite(value: Any) -> bool:
    try:
        return bool(np.isfinite(to_floats(value)).all())
    except TypeError:  # a complex number, or sympy's result of dividing by 0
        return False
