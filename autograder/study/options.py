"""Multiple-choice options, as values or ranges, for a step that asks for numbers or a partition.

A distractor is the result of a named slip, or a filler derived from other versions of the question.
Slips tend to lie on both sides of the correct answer, to be less round, and to share part of it or
double it. So the correct option's rank by each of those traits is drawn at random, and the
distractors are selected to give it that rank.
"""

import contextlib
import math
import operator
import random
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, lru_cache
from itertools import combinations, islice, pairwise, permutations, product
from typing import Any, NamedTuple

import numpy as np

from autograder.marking.exercise import Exercise
from autograder.marking.follow_through import REWORK_ERRORS
from autograder.marking.question import Question
from autograder.marking.rounding import to_floats
from autograder.marking.slips import Slip
from autograder.marking.steps import NumbersStep, PartitionStep, Step
from autograder.parser.fields import NumbersField
from autograder.study.items import ExamOption
from autograder.study.practice import to_named_slip

OPTION_COUNT = 5
NONE_OF_THESE = "None of these"

_RANGES_PROBABILITY = 0.25  # for a numeric question
_NONE_OF_THESE_PROBABILITY = 0.25  # for a question that does not use ranges
_MAX_NUMBERS_PER_OPTION = 4
_OTHER_VERSION_COUNT = 7  # drawn for each question, from the first `_CACHED_VERSION_COUNT`
_CACHED_VERSION_COUNT = 40
_MAX_CANDIDATE_SETS = 150  # of distractors, whose costs are compared
_FILLER_COST = 0.3  # of a distractor that no slip gives; missing a rank by one costs 1
_MIN_GAP_UNITS = 3  # of the last decimal place, so that rounding cannot confuse two values
_NO_SLIP_MESSAGE = "No common slip gives this. Compare your working with the solution."

Rounded = tuple[Decimal, ...]
"""An option's numbers, rounded for display."""


class OptionSet(NamedTuple):
    """A question's label, its options, and the index of the correct one."""

    label: str
    options: list[ExamOption]
    correct_index: int


def build_numeric_options(
    question: Question, step: NumbersStep | PartitionStep, rng: random.Random
) -> OptionSet | None:
    """Return five options for `step`, or None if this version has too few distractors."""
    if isinstance(step, PartitionStep):
        return _build_value_options(_PartitionPool(question, step, rng), rng)
    if rng.random() < _RANGES_PROBABILITY and (
        option_set := _build_range_options(_NumberPool(question, step, rng, single_entry=True), rng)
    ):
        return option_set
    return _build_value_options(_NumberPool(question, step, rng, single_entry=False), rng)


@cache
def _compute_step_values(exercise: Exercise, seed: int) -> dict[str, Any]:
    """Return each step's key, by name, in the version of `exercise` drawn from `seed`."""
    return {step.field.name: step.value for step in exercise.question(seed).steps}


@lru_cache(maxsize=1)  # consecutive calls are for the same question
def _compute_slip_answers(question: Question) -> dict[Slip, dict[str, Any]]:
    return question.build_slip_answers()


class _AnswerPool:
    """The possible answers to a step: correct, after a slip, or from another version."""

    def __init__(self, question: Question, step: Step, rng: random.Random) -> None:
        self.question, self.step, self.label = question, step, step.field.label
        name, shape = step.field.name, np.shape(step.value)
        seeds = rng.sample(range(1, _CACHED_VERSION_COUNT + 1), _OTHER_VERSION_COUNT)
        others = (_compute_step_values(question.exercise, seed).get(name) for seed in seeds)
        self.other_version_values = [
            value for value in others if value is not None and np.shape(value) == shape
        ]
        slipped = (
            (slip, answers.get(name)) for slip, answers in _compute_slip_answers(question).items()
        )
        self.slip_values = {s: v for s, v in slipped if v is not None and np.shape(v) == shape}
        self.correct = self.round_value(step.value)
        self.alternatives = {
            self.round_value(value) for value in self._list_alternative_values()
        } - {self.correct}

    def _list_alternative_values(self) -> list[Any]:
        """Return the step's other accepted values, and those that follow from an earlier step's."""
        question, name = self.question, self.step.field.name
        values = list(self.step.also)
        for earlier in question.steps[: question.steps.index(self.step)]:
            for value in earlier.also:
                with contextlib.suppress(*REWORK_ERRORS):
                    record = question.exercise.record_steps(
                        question.givens, _make_substitution(earlier, value)
                    )
                    values.append(record.steps[name].value)
        return values

    def round_value(self, value: Any) -> Rounded:
        raise NotImplementedError

    def format_option(self, rounded: Rounded) -> str:
        raise NotImplementedError

    def is_wrong(self, rounded: Rounded) -> bool:
        """Return whether `rounded` is clearly incorrect, but a plausible answer."""
        return rounded != self.correct and rounded not in self.alternatives

    def can_be_offered(self) -> bool:
        """Return whether the correct answer is plausible. A negative percentage would stand out."""
        raise NotImplementedError

    def map_values_to_slips(self) -> dict[Rounded, Slip]:
        return {self.round_value(value): slip for slip, value in reversed(self.slip_values.items())}

    def list_fillers(self) -> list[Rounded]:
        return list(map(self.round_value, self.other_version_values))

    def list_extra_fillers(self) -> list[Rounded]:
        """Return more distractors, for use when too few lie on one side of the correct value."""
        return []

    def explain_slip(self, slip: Slip) -> str:
        """Return the message of `slip`, naming its step if that is an earlier one."""
        if slip.step == self.step.field.name:
            return slip.message
        label = next(s.field.label for s in self.question.steps if s.field.name == slip.step)
        return f"This comes of a slip in an earlier step, **{label}**. {slip.message}"


def _make_substitution(changed: Step, value: Any) -> Callable[[Step], Any]:
    """Return a callback for `Exercise.run` that replaces the key of `changed` with `value`."""
    return lambda step: value if step.field.name == changed.field.name else step.value


class _PartitionPool(_AnswerPool):
    """Answers that give each row's cluster. Unnumbered clusters are ordered by their first rows."""

    step: PartitionStep

    def round_value(self, value: Any) -> Rounded:
        labels = list(map(int, value))
        order = sorted(set(labels)) if self.step.field.numbered else list(dict.fromkeys(labels))
        return tuple(Decimal(order.index(label)) for label in labels)

    def is_wrong(self, rounded: Rounded) -> bool:
        return super().is_wrong(rounded) and set(rounded) == set(self.correct)

    def can_be_offered(self) -> bool:
        return len(set(self.correct)) == len(set(self.step.value))

    def format_option(self, rounded: Rounded) -> str:
        field, groups = self.step.field, []
        for cluster in sorted(set(rounded)):
            rows = ", ".join(
                row for row, label in zip(field.rows, rounded, strict=True) if label == cluster
            )
            groups.append(f"Cluster {cluster + 1}: {rows}." if field.numbered else f"{{{rows}}}")
        return " ".join(groups)


class _NumberPool(_AnswerPool):
    """Answers that give a number, a vector or a table's row; with `single_entry`, one entry."""

    step: NumbersStep

    def __init__(
        self, question: Question, step: NumbersStep, rng: random.Random, single_entry: bool
    ) -> None:
        field = step.field
        self.unit = Decimal(1).scaleb(-field.places)
        width = len(field.columns) or 1
        row = rng.randrange(len(field.rows) or 1)
        columns = (
            [rng.randrange(width)]
            if single_entry or width > _MAX_NUMBERS_PER_OPTION
            else range(width)
        )
        self.entries = [row * width + column for column in columns]
        super().__init__(question, step, rng)
        names = ", ".join(field.columns[column] for column in columns) if field.shape else ""
        self.label += f", for {field.rows[row]}" if field.rows else ""
        self.label += f" ({names})" if names else ""
        self.bounds = _infer_bounds(
            field, np.concatenate(list(map(to_floats, [step.value, *self.other_version_values])))
        )

    def round_value(self, value: Any) -> Rounded:
        numbers = np.nan_to_num(to_floats(value)[self.entries], nan=1e15).clip(-1e15, 1e15)
        return tuple(Decimal(str(x)).quantize(self.unit, ROUND_HALF_UP) + 0 for x in numbers)

    def format_option(self, rounded: Rounded) -> str:
        row = r",\ ".join(f"{x:,f}".replace(",", "{,}") for x in rounded)
        if len(rounded) > 1:
            return f"$({row})$"
        return f"${row}$%" if self.step.field.percent else f"${row}$"

    def can_be_offered(self) -> bool:
        return self.is_possible(self.correct)

    def is_possible(self, rounded: Rounded) -> bool:
        low, high = self.bounds
        return all(low <= x <= high and abs(x) < 1e12 for x in rounded)

    def is_wrong(self, rounded: Rounded) -> bool:
        min_gap = min(Decimal(1), _MIN_GAP_UNITS * self.unit)
        for correct in (self.correct, *self.alternatives):
            if all(abs(x - y) < min_gap for x, y in zip(rounded, correct, strict=True)):
                return False
        full_answer = to_floats(self.step.value)
        full_answer[self.entries] = list(map(float, rounded))
        return self.is_possible(rounded) and not self.step.is_accepted_value(full_answer)

    def list_extra_fillers(self) -> list[Rounded]:
        """Return the correct value shifted by each difference between two other versions' keys."""
        others = self.list_fillers()
        gaps = [tuple(map(operator.sub, *pair)) for pair in permutations(others, 2)]
        if self.unit == 1:  # a count has few values
            gaps += [(Decimal(gap),) * len(self.correct) for gap in range(-4, 5)]
        return [tuple(map(operator.add, self.correct, gap)) for gap in gaps]


def _infer_bounds(field: NumbersField, answers: np.ndarray) -> tuple[float, float]:
    """Return the plausible range of `field`. A bound that all `answers` satisfy is assumed."""
    if field.percent:
        return 0, 100 if answers.max() <= 100 else math.inf
    if not field.places and answers.min() >= 1:  # a count, as of clusters
        return 1, max(OPTION_COUNT, round(answers.max()))
    # A chance, a loading or a silhouette is at most 1, and a correlation distance at most 2.
    upper_bound = next((bound for bound in (1, 2) if abs(answers).max() <= bound), math.inf)
    return 0 if answers.min() >= 0 else -upper_bound, upper_bound


def _build_value_options(answers: _AnswerPool, rng: random.Random) -> OptionSet | None:
    """Return five value options, or None if there are too few distractors."""
    slips = answers.map_values_to_slips()
    pool = list(filter(answers.is_wrong, dict.fromkeys([*slips, *answers.list_fillers()])))
    extra_fillers = [
        value for value in dict.fromkeys(answers.list_extra_fillers()) if value not in pool
    ]
    for side in (answers.correct.__lt__, answers.correct.__gt__):
        missing_count = max(0, OPTION_COUNT - 1 - sum(map(side, pool)))
        pool += islice(filter(answers.is_wrong, filter(side, extra_fillers)), missing_count)
    if len(pool) < OPTION_COUNT - 1 or not answers.can_be_offered():
        return None
    # A candidate with another correct answer, such as the other sign, would not find it listed.
    has_none_option = not answers.alternatives and rng.random() < _NONE_OF_THESE_PROBABILITY
    correct_index = rng.randrange(OPTION_COUNT)
    distractors = _select_distractors(
        answers.correct, pool, slips, OPTION_COUNT - 1 - has_none_option, rng
    )
    if has_none_option and correct_index == OPTION_COUNT - 1:  # a distractor replaces it
        distractors.append(rng.choice([value for value in pool if value not in distractors]))
    options = [
        ExamOption(
            answers.format_option(value),
            answers.explain_slip(slips[value]),
            to_named_slip(slips[value]),
        )
        if value in slips
        else ExamOption(answers.format_option(value), _NO_SLIP_MESSAGE)
        for value in rng.sample(distractors, len(distractors))
    ]
    if len(options) < OPTION_COUNT - has_none_option:
        options.insert(correct_index, ExamOption(answers.format_option(answers.correct)))
    if has_none_option:
        options.append(
            ExamOption(
                NONE_OF_THESE,
                "" if correct_index == OPTION_COUNT - 1 else "The right value is listed.",
            )
        )
    note = (
        ". More than one answer is right, and only one is listed." if answers.alternatives else ""
    )
    return OptionSet(answers.label + note, options, correct_index)


def _select_distractors(
    correct: Rounded,
    pool: list[Rounded],
    slips: dict[Rounded, Slip],
    count: int,
    rng: random.Random,
) -> list[Rounded]:
    """Select `count` values from `pool` that put `correct` nearest to randomly drawn ranks.

    Values in `slips` are preferred to fillers.
    """
    below, above = [x for x in pool if x < correct], [x for x in pool if x > correct]
    below_count, *target_ranks = (rng.randrange(count + 1) for _ in range(3))
    below_count = max(count - len(above), min(below_count, len(below)))
    target_ranks.append(below_count if correct[0] >= 0 else count - below_count)  # magnitude

    def compute_cost(distractors: Sequence[Rounded]) -> float:
        total = _FILLER_COST * sum(value not in slips for value in distractors)
        for rank, (correct_trait, *others) in zip(
            target_ranks, _compute_traits([correct, *distractors]), strict=True
        ):
            smaller_count = sum(other < correct_trait for other in others)
            total += (
                max(smaller_count - rank, rank - smaller_count - others.count(correct_trait), 0)
                ** 2
            )
        return total

    sides = product(combinations(below, below_count), combinations(above, count - below_count))
    sets = [[*lower, *higher] for lower, higher in sides]
    return min(rng.sample(sets, min(_MAX_CANDIDATE_SETS, len(sets))), key=compute_cost)


def _compute_traits(options: Sequence[Rounded]) -> list[list[Any]]:
    """Return each option's roundness, similarity and magnitude, which a guesser could rank by."""
    sizes = Counter(abs(x) for option in options for x in set(option))
    shared = Counter(entry for option in options for entry in enumerate(option))
    return [
        [sum(len(x.normalize().as_tuple().digits) for x in option) for option in options],
        [
            sum(
                shared[index, x] + sizes[abs(x)] + sizes[2 * abs(x)]
                for index, x in enumerate(option)
            )
            for option in options
        ],
        [sum(map(abs, option)) for option in options],
    ]


def _build_range_options(answers: _NumberPool, rng: random.Random) -> OptionSet | None:
    """Return five equal-width ranges, narrow enough that any could hold the answer, or None."""
    if answers.alternatives or answers.unit == 1:
        return None
    (value,), (low, high) = answers.correct, answers.bounds
    slips = {
        x: slip for (x,), slip in answers.map_values_to_slips().items() if answers.is_wrong((x,))
    }
    max_width = min(abs(value), value - Decimal(low), Decimal(high) - value) / OPTION_COUNT
    widths = (digit * answers.unit * 10**power for power in range(12, 0, -1) for digit in (5, 2, 1))
    for width in (width for width in widths if width <= max_width):
        for shift in (0, width / 2):
            start = (value - shift) // width * width + shift
            start -= width * (start > value)
            are_edges_wrong = all(answers.is_wrong((edge,)) for edge in (start, start + width))
            if are_edges_wrong and not any(start <= x < start + width for x in slips):
                correct_index = rng.randrange(OPTION_COUNT)
                edges = [
                    start + (index - correct_index) * width for index in range(1, OPTION_COUNT)
                ]
                return OptionSet(
                    answers.label,
                    _build_options_from_edges(answers, edges, slips, correct_index),
                    correct_index,
                )
    return None


def _build_options_from_edges(
    answers: _NumberPool, edges: list[Decimal], slips: dict[Decimal, Slip], correct_index: int
) -> list[ExamOption]:
    """Return an option for each of the ranges that `edges` separate."""
    decimal_places = max(-min(0, int(edge.normalize().as_tuple().exponent)) for edge in edges)
    texts = [answers.format_option((round(edge, decimal_places),)) for edge in edges]
    middle = (f"At least {low} but less than {high}" for low, high in pairwise(texts))
    options = []
    for index, text in enumerate([f"Less than {texts[0]}", *middle, f"At least {texts[-1]}"]):
        inside = (slip for x, slip in slips.items() if sum(x >= edge for edge in edges) == index)
        slip = next(inside, None)  # not recorded, since many other values lie in the range
        explanation = (
            f"One slip would put it here. {answers.explain_slip(slip)}"
            if slip
            else _NO_SLIP_MESSAGE
        )
        options.append(ExamOption(text, "" if index == correct_index else explanation))
    return options
