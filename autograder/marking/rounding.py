"""Bounds on the error that rounding intermediate values can cause in an answer."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import sympy as sp

Round = Callable[[Any], Any]
"""Takes an intermediate value, and returns it as floats, rounded or not."""
Route = Callable[[Round], Any]
"""A calculation that passes each of its intermediate values through a `Round`."""

FLOAT_TOLERANCE = 1e-9
"""Larger than floating-point error, and smaller than any requested precision."""

_PERTURBATION = 1e-4  # its square is representable, so a center at the mean has an effect
_IntermediateKey = tuple[int, int]
"""One intermediate value of a route: the index of its `Round` call, and its flat index."""


def to_floats(value: Any) -> np.ndarray:
    """Convert exact numbers to a flat float array. Division is faster than sympy's `float`."""
    if isinstance(value, np.ndarray) and value.dtype == float:
        return value.flatten()
    entries = np.asarray(value, dtype=object).flat
    return np.array([x.p / x.q if isinstance(x, sp.Rational) else _to_float(x) for x in entries])


def _to_float(number: Any) -> float:
    if isinstance(number, sp.Expr) and number.args:
        return _evaluate_expression(number)
    return float(number)


@lru_cache(maxsize=1024)  # sympy does not cache the value of a root
def _evaluate_expression(expression: sp.Expr) -> float:
    return float(expression)


def round_floats(values: np.ndarray, places: int, *, half_up: bool = True) -> np.ndarray:
    """Round to `places` decimals. A half goes away from zero if `half_up`, else toward zero."""
    bias = FLOAT_TOLERANCE if half_up else -FLOAT_TOLERANCE
    units = np.floor(abs(values) * 10**places + 0.5 + bias)
    return np.sign(values) * units / 10**places


class RoundingBounds:
    """Bounds on how far rounding can move the result of `route` from `value`.

    Each intermediate value may independently be exact, or rounded to `places` or `places + 1`
    decimals. There are too many combinations to enumerate, so each value is rounded only if that
    moves the result in the requested direction.

    A route may recompute an earlier step, for a learner who left it blank. If the result is one of
    `pinned_values`, the learner answered that step, so the rounding inside it is discarded.
    """

    def __init__(
        self, route: Route, places: int, value: Any, pinned_values: Sequence[Any] = ()
    ) -> None:
        self._route, self._places = route, places
        self._pinned: dict[int, np.ndarray] = {}  # by the index of the call of `Round`
        pinned_arrays = [to_floats(pinned) for pinned in pinned_values]

        def pin_if_answered(call_index: int, values: np.ndarray) -> np.ndarray:
            if any(
                len(x) == len(values) and (abs(x - values) <= FLOAT_TOLERANCE).all()
                for x in pinned_arrays
            ):
                self._pinned[call_index] = values.copy()
            return values

        self._unrounded = self._evaluate_route(pin_if_answered)
        # Nonzero if `value` was computed from an earlier step that was rounded.
        self._earlier_deviation = to_floats(value) - self._unrounded
        self._sensitivities: dict[_IntermediateKey, np.ndarray] = {}
        self._limits: dict[tuple[int, int], float] = {}

    def compute_limit(self, index: int, sign: int) -> float:
        """Return the maximum increase (`sign` 1) or decrease (`sign` -1) of entry `index`."""
        if (index, sign) not in self._limits:
            is_rounded_up: dict[_IntermediateKey, bool] = {}
            max_deviation = self._compute_deviation(index, sign, is_rounded_up)
            # A number that is used many times, as a center is, also changes how later ones round.
            entries = [entry for entry in is_rounded_up if self._compute_sensitivity(entry)[index]]
            for entry in entries:
                other = is_rounded_up | {entry: not is_rounded_up[entry]}
                if (deviation := self._compute_deviation(index, sign, other)) > max_deviation:
                    max_deviation, is_rounded_up = deviation, other
            earlier_deviation = max(0, sign * self._earlier_deviation[index])
            self._limits[index, sign] = max(0, max_deviation - earlier_deviation)
        return self._limits[index, sign]

    def _compute_deviation(
        self, index: int, sign: int, is_rounded_up: dict[_IntermediateKey, bool]
    ) -> float:
        """Return the deviation of entry `index`, in the direction of `sign`, for one combination.

        Each intermediate value takes its highest form if `is_rounded_up` says so, and otherwise its
        lowest. A missing key is added to `is_rounded_up` by the sign of its sensitivity.
        """

        def choose_rounding(call_index: int, values: np.ndarray) -> np.ndarray:
            candidates = [
                values,
                round_floats(values, self._places),
                round_floats(values, self._places, half_up=False),
                round_floats(values, self._places + 1),
            ]
            low, high = np.min(candidates, axis=0), np.max(candidates, axis=0)
            for position in np.flatnonzero(high - low > FLOAT_TOLERANCE):
                entry = call_index, int(position)
                if entry not in is_rounded_up:
                    is_rounded_up[entry] = sign * self._compute_sensitivity(entry)[index] > 0
                values[position] = (high if is_rounded_up[entry] else low)[position]
            return values

        deviation = sign * (self._evaluate_route(choose_rounding)[index] - self._unrounded[index])
        return float(deviation) if np.isfinite(deviation) else 0

    def _compute_sensitivity(self, entry: _IntermediateKey) -> np.ndarray:
        """Return the change in the result when one intermediate value increases slightly."""

        def apply_perturbation(call_index: int, values: np.ndarray) -> np.ndarray:
            if call_index == entry[0]:
                values[entry[1]] += _PERTURBATION
            return values

        if entry not in self._sensitivities:
            self._sensitivities[entry] = self._evaluate_route(apply_perturbation) - self._unrounded
        return self._sensitivities[entry]

    def _evaluate_route(self, transform: Callable[[int, np.ndarray], np.ndarray]) -> np.ndarray:
        """Evaluate the route, applying `transform` to the values in each call of `Round`."""
        call_counter = count()

        def round_values(values: Any) -> np.ndarray:
            call_index = next(call_counter)
            if call_index in self._pinned:
                result = self._pinned[call_index]
            else:
                result = transform(call_index, to_floats(values))
            return result.reshape(np.shape(values)).copy()

        with np.errstate(all="ignore"):  # a divisor may round to 0
            return to_floats(self._route(round_values))
