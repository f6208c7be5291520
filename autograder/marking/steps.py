"""The kinds of step, and how each compares an answer with its key and its slips.

An answer has three forms. `answer` is what a learner submits, `parsed` is the result of
`Field.parse_answer`, and `value` is the form with which the exercise's function computes.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import compress, product
from typing import Any, Self

import numpy as np
import sympy as sp

from autograder.formatting import format_truncated_list
from autograder.marking.rounding import (
    FLOAT_TOLERANCE,
    RoundingBounds,
    Route,
    round_floats,
    to_floats,
)
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic
from autograder.parser.fields import TIE, ChoiceField, Field, NumbersField, PartitionField
from autograder.parser.json_values import AnswerParseError
from autograder.parser.partitions import UnnumberedLabels

_MAX_TYPED_PLACES = 6


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """Base class of the steps: a field with its key, hints, solution and slips."""

    field: Field
    value: Any
    hints: tuple[str, ...]  # Markdown, least revealing first
    working: str  # Markdown, with the numbers substituted
    slips: dict[Slip, Any]  # the value that each slip gives
    topic: Topic  # the lesson that teaches it
    also: tuple[Any, ...] = ()  # other values that earn its marks
    released_fields: tuple[Field, ...] = ()  # `field` as worded in each release, oldest first

    @property
    def key(self) -> Any:
        return self.to_answer(self.value)

    @property
    def max_score(self) -> int:
        """The maximum automatic score."""
        return self.field.points

    def parse_answer(self, answer: object) -> Any:
        """Parse `answer` with the first released wording that can, as it may quote that wording."""
        *earlier, latest = self.released_fields or (self.field,)
        for field in earlier:
            with contextlib.suppress(AnswerParseError):
                return field.parse_answer(answer)
        return latest.parse_answer(answer)

    def to_answer(self, value: Any) -> Any:
        """Convert `value` to the form that a learner submits."""
        return value

    def to_value(self, parsed: Any) -> Any:
        """Convert a parsed answer to a value with which later steps can compute."""
        return parsed

    def is_match(self, parsed: Any, value: Any) -> bool:
        return bool(parsed == value)

    def is_correct(self, parsed: Any) -> bool:
        return any(self.is_match(parsed, value) for value in (self.value, *self.also))

    def is_within_rounding(self, parsed: Any) -> bool:
        """Return whether correct working with rounded intermediate values can give `parsed`."""
        return False

    def is_accepted_value(self, value: Any) -> bool:
        """Return whether a learner who computed `value` would earn the marks."""
        return any(self.is_confusable(value, accepted) for accepted in (self.value, *self.also))

    def is_confusable(self, first: Any, second: Any) -> bool:
        """Return whether one answer could match both values."""
        return self.is_match(self.parse_answer(self.to_answer(first)), second)

    def find_slip(self, parsed: Any) -> Slip | None:
        return next((s for s, value in self.slips.items() if self.is_match(parsed, value)), None)

    def describe_error(self, parsed: Any) -> str:
        """Return feedback on a wrong answer that names no slip and does not reveal the key."""
        return f"That is not right. Check each part of your working. {self.lesson_reference}"

    @property
    def lesson_reference(self) -> str:
        return f"See {self.topic.reference}."


@dataclass(frozen=True, kw_only=True, eq=False)
class NumbersStep(Step):
    """A step whose value is an exact number, or an array of them."""

    field: NumbersField
    tolerance: float = 0  # the relative error that is accepted
    routes: tuple[Route, ...] = ()  # the hand calculations whose rounding is accepted
    rounding_places: int | None = None  # of the values in `routes`, if not the field's places
    pinned_values: tuple[Any, ...] = ()  # earlier answers, which `routes` must take as they are
    either_sign: bool = False  # true for a direction, such as a component's loadings

    def to_opposite_sign(self) -> Self:
        """Return a copy with the value, slips and routes negated."""

        def negate_route(route: Route) -> Route:
            return lambda r: -route(r)

        return replace(
            self,
            value=-self.value,
            slips={slip: -value for slip, value in self.slips.items()},
            routes=tuple(map(negate_route, self.routes)),
        )

    def to_answer(self, value: Any) -> Any:
        return np.asarray(value, dtype=object).tolist()

    def to_value(self, parsed: Any) -> Any:
        exact = [sp.Rational(x.numerator, x.denominator) for x in parsed]
        return np.array(exact, dtype=object).reshape(self.field.shape)[()]

    def round_value(self, value: Any) -> Any:
        """Round `value` to the field's decimal places, as exact numbers."""
        scale = 10**self.field.places
        units = round_floats(to_floats(value) * scale, 0)
        return self.to_value([Fraction(int(count), scale) for count in units])

    def round_inexact(self, submitted: Any) -> Any:
        """Round `submitted`, except for entries that equal the key exactly as a decimal."""
        numbers = to_floats(submitted)
        is_exact = self._match_exactly(numbers) & (numbers == numbers.round(_MAX_TYPED_PLACES))
        entries = np.where(is_exact, np.ravel(submitted), np.ravel(self.round_value(submitted)))
        return entries.reshape(self.field.shape)[()]

    def _match_exactly(self, numbers: np.ndarray) -> np.ndarray:
        return abs(numbers - to_floats(self.value)) <= FLOAT_TOLERANCE

    def restore_exact_values(self, submitted: Any, sources: list[Any]) -> Any:
        """Replace each entry of `submitted` with the exact value that it rounds, if any.

        The value comes from the first of `sources` that matches every entry, or else from the first
        that matches that entry.
        """
        ranked = sorted(sources, key=lambda source: not self.is_match(submitted, source))
        fits = [self.match_entries(submitted, source) for source in ranked]
        entries = np.select(fits, list(map(np.ravel, ranked)), np.ravel(submitted))
        return entries.reshape(self.field.shape)[()]

    def compute_hidden_offsets(self, submitted: Any) -> np.ndarray:
        """Return the minimum and maximum offset of each submitted entry's unrounded value.

        For a correct entry, the range is what the routes can give. For a wrong decimal, it is every
        value that rounds to it. An exact entry with more decimals than requested has none.
        """
        half_unit, typed = 0.5 * 10.0**-self.field.places, to_floats(submitted)
        limits = [
            [sign * self.compute_rounding_limit(index, sign) for index in range(len(typed))]
            for sign in (-1, 1)
        ]
        offsets_if_correct = np.clip(to_floats(self.value) - typed + limits, -half_unit, half_unit)
        is_exact = self._match_exactly(typed) & (typed != typed.round(self.field.places))
        offsets_if_correct[:, is_exact] = 0
        offsets_if_wrong = np.outer([-half_unit, half_unit], typed % 1 != 0)
        is_correct = list(self._iter_entry_correctness(submitted))
        return np.where(is_correct, offsets_if_correct, offsets_if_wrong)

    def _compute_tolerance(self, target: np.ndarray, units: float) -> np.ndarray:
        """Return `units` of the last decimal place, or the relative tolerance if it is larger."""
        absolute_tolerance = units * 10.0**-self.field.places
        return np.maximum(absolute_tolerance, self.tolerance * abs(target)) + FLOAT_TOLERANCE

    def _match_within(self, first: Any, second: Any, units: float) -> np.ndarray:
        target = to_floats(second)
        return abs(to_floats(first) - target) <= self._compute_tolerance(target, units)

    def is_match(self, parsed: Any, value: Any) -> bool:
        return bool(self.match_entries(parsed, value).all())

    def match_entries(self, parsed: Any, value: Any) -> np.ndarray:
        is_count = self.field.places == 0 and all(x.is_integer for x in np.ravel(value))
        return self._match_within(parsed, value, 0 if is_count else 0.5)  # 2.4 indicators is not 2

    def is_within_rounding(self, parsed: Any) -> bool:
        return all(self._iter_entry_correctness(parsed)) if self.routes else False

    def _iter_entry_correctness(self, parsed: Any) -> Iterator[bool]:
        """Yield whether each entry matches the key or lies within its rounding bounds."""
        key = to_floats(self.value)
        residuals = to_floats(parsed) - key
        for index, excess in enumerate(abs(residuals) - self._compute_tolerance(key, 0.5)):
            sign = 1 if residuals[index] > 0 else -1
            yield excess <= 0 or excess <= self.compute_rounding_limit(index, sign)

    def compute_rounding_limit(self, index: int, sign: int) -> float:
        """Return the maximum rounding error of entry `index` in the direction of `sign`."""
        return max(
            (bounds.compute_limit(index, sign) for bounds in self._rounding_bounds), default=0
        )

    @cached_property
    def _rounding_bounds(self) -> list[RoundingBounds]:
        places = self.field.places if self.rounding_places is None else self.rounding_places
        return [
            RoundingBounds(route, places, self.value, self.pinned_values) for route in self.routes
        ]

    def is_confusable(self, first: Any, second: Any) -> bool:
        return any(
            self._match_within(typed, second, 0.5).all() for typed in self._list_typed_forms(first)
        )

    def is_accepted_value(self, value: Any) -> bool:
        if super().is_accepted_value(value):
            return True
        return any(map(self.is_within_rounding, self._list_typed_forms(value)))

    def _list_typed_forms(self, value: Any) -> list[np.ndarray]:
        exact = to_floats(value)
        return [exact, exact.round(self.field.places), round_floats(exact, self.field.places)]

    def describe_error(self, parsed: Any) -> str:
        is_correct = np.array(list(self._iter_entry_correctness(parsed)))
        if (is_correct | self._match_coarse_rounding(parsed)).all() and not is_correct.all():
            return f"That is rounded too far. Give {self.field.expected_format}."
        if (is_correct | self._match_within(parsed, self.value, 1.5)).all() and self.field.places:
            return "That is close, but off in the last place. Check how you rounded."
        if self._has_wrong_scale(parsed):
            return (
                "The digits are right, but not the size. Check the decimal point, and which "
                "units are asked for."
            )
        is_negated = self._iter_entry_correctness(-to_floats(parsed))  # evaluated only if needed
        if not is_correct.all() and (is_correct | list(is_negated)).all():
            entries = f" of {self._format_entry_names(~is_correct)}" if is_correct.any() else ""
            message = f"Only the sign{entries} is wrong. Check the sign of each term."
        elif is_correct.all() or not is_correct.any():
            return super().describe_error(parsed)
        else:
            message = f"Part of it is right. Look again at {self._format_entry_names(~is_correct)}."
        return f"{message} {self.lesson_reference}"

    def _format_entry_names(self, mask: np.ndarray) -> str:
        rows, columns = self.field.rows, self.field.columns
        names = [f"{row} ({column})" for row in rows for column in columns] or columns
        return format_truncated_list(list(compress(names, mask)), limit=3)

    def _has_wrong_scale(self, parsed: Any) -> bool:
        """Return whether `parsed` is in units for thousands, or a proportion for a percentage."""
        factor = 100 if self.field.percent else 1 / 1000
        if self._match_within(0, self.value, 1).all():  # any small answer would scale to near 0
            return False
        return bool(self._match_within(to_floats(parsed) * factor, self.value, 0.5).all())

    def _match_coarse_rounding(self, parsed: Any) -> np.ndarray:
        """Return a mask of the entries that equal the key rounded to too few decimals."""
        typed, key = to_floats(parsed), to_floats(self.value)
        matches = np.zeros(len(key), dtype=bool)
        for places in range(self.field.places):
            is_near = np.abs(typed - key) <= 0.5 * 10.0**-places + FLOAT_TOLERANCE
            # Calling 0 a rounding of 2/9 would mislead, so it must keep most of its size.
            matches |= is_near & (typed == typed.round(places)) & (abs(typed - key) <= abs(key) / 4)
        return matches


@dataclass(frozen=True, kw_only=True, eq=False)
class NearestStep(Step):
    """A step whose value is the set of nearest centers, numbered from 1."""

    def to_answer(self, value: Any) -> list[int]:
        return sorted(value)

    def to_value(self, parsed: Any) -> Any:
        return parsed or self.value

    def is_match(self, parsed: Any, value: Any) -> bool:
        return len(value) > 1 if parsed == TIE else bool(parsed == value)

    def find_slip(self, parsed: Any) -> Slip | None:
        matches = (s for s, value in self.slips.items() if parsed == value)
        if len(parsed) == 1 and parsed < self.value:  # any one of the tied centers
            matches = (s for s, value in self.slips.items() if value < self.value)
        return next(matches, None)

    def describe_error(self, parsed: Any) -> str:
        if len(parsed) == 1:
            return super().describe_error(parsed)
        if len(self.value) > 1:
            message = "Those are not the centers that share the smallest distance."
        else:
            message = "A tie needs the smallest squared distances to be exactly equal."
        return f"{message} {self.lesson_reference}"


@dataclass(frozen=True, kw_only=True, eq=False)
class PartitionStep(Step):
    """A step whose value is an array of cluster labels, numbered from 0."""

    field: PartitionField

    def to_answer(self, value: Any) -> list[int]:
        return [int(label) + 1 for label in value]

    def to_value(self, parsed: Any) -> np.ndarray:
        return np.array(parsed)

    def renumber_labels(self, parsed: Any) -> np.ndarray:
        """Return the labels, giving each unnumbered group the cluster that it overlaps most."""
        if not isinstance(parsed, UnnumberedLabels):
            return self.to_value(parsed)
        overlap_counts = Counter(zip(parsed, self.value, strict=True))
        cluster_by_group: dict[int, int] = {}
        pairs = product(set(parsed), range(self.field.count))
        for group, cluster in sorted(pairs, key=lambda pair: -overlap_counts[pair]):
            if group not in cluster_by_group and cluster not in cluster_by_group.values():
                cluster_by_group[group] = cluster
        return np.array([cluster_by_group[group] for group in parsed])

    def is_match(self, parsed: Any, value: Any) -> bool:
        if self.field.numbered and not isinstance(parsed, UnnumberedLabels):
            return np.array_equal(parsed, value)
        return _has_same_groups(parsed, value)

    def describe_error(self, parsed: Any) -> str:
        if not self.field.numbered:
            return super().describe_error(parsed)
        if _has_same_groups(parsed, self.value):
            return f"The groups are right, but not their numbers. {self.lesson_reference}"
        wrong_row_count = (self.renumber_labels(parsed) != self.value).sum()
        message = f"{wrong_row_count} of the {len(parsed)} rows went to the wrong cluster."
        return f"{message} {self.lesson_reference}"


def _has_same_groups(first: Any, second: Any) -> bool:
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@dataclass(frozen=True, kw_only=True, eq=False)
class ChoiceStep(Step):
    """A step whose value is the set of the right options' indexes."""

    field: ChoiceField
    reasons: tuple[str, ...]  # why each option is right or wrong
    accepted: frozenset[int] = frozenset()  # the other options that lose no marks
    order: tuple[int, ...] = ()  # for each letter, its option's index in the declaration

    def is_correct(self, parsed: Any) -> bool:
        if self.field.several:
            return bool(parsed - self.accepted == self.value)
        return bool(parsed and parsed <= self.value | self.accepted)

    def to_answer(self, value: Any) -> str:
        return ", ".join(self.field.letters[position] for position in sorted(value))

    def is_confusable(self, first: Any, second: Any) -> bool:
        return bool(first == second)

    def find_slip(self, parsed: Any) -> Slip | None:
        wrong_selections = parsed - self.value - self.accepted
        return next((s for s, value in self.slips.items() if value & wrong_selections), None)

    def describe_error(self, parsed: Any) -> str:
        if wrong_selections := sorted(parsed - self.value - self.accepted):
            topic = (self.find_slip(parsed) or self).topic
            return f"{self.reasons[wrong_selections[0]]} See {topic.reference}."
        return f"What you picked is right, but it is not all that applies. {self.lesson_reference}"


@dataclass(frozen=True, kw_only=True, eq=False)
class WrittenStep(Step):
    """A step that a person marks. Its value is a model answer."""

    rubric: tuple[str, ...]  # one point for each

    @property
    def max_score(self) -> int:
        return 0
