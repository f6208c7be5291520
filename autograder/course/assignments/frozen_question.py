"""One version of an exercise, frozen as it was released.

The numbers are stored rather than the seed, so a riskclust that draws differently still marks the
same paper. The key is worked out again from the numbers, so a corrected exercise takes effect.
"""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import product
from typing import Any, Self

import msgspec

from autograder.bank import BANK
from autograder.course.assignments import papers_v1
from autograder.course.assignments.catalog import report_exercise_errors
from autograder.marking.exercise import Exercise
from autograder.marking.question import Question
from autograder.marking.rounding import to_floats
from autograder.marking.steps import ChoiceStep, NumbersStep
from autograder.parser.fields import ChoiceField, Field, NumbersField, PartitionField
from riskclust.errors import UserError

_MIN_SIMILARITY = 0.6  # below this, a reworded option is not taken for the one that it replaced
_DIGESTED_KEYS = ("label", "rows", "columns", "options", "places", "percent", "several", "count")


class StepWording(msgspec.Struct, frozen=True, omit_defaults=True):
    """The text of a field that an answer may quote, and that the parser therefore needs."""

    name: str = msgspec.field(name="name")
    label: str = msgspec.field(name="label")
    rows: tuple[str, ...] = msgspec.field(default=(), name="rows")
    columns: tuple[str, ...] = msgspec.field(default=(), name="columns")
    options: tuple[str, ...] = msgspec.field(default=(), name="options")

    @classmethod
    def from_field(cls, field: Field) -> Self:
        rows = field.rows if isinstance(field, NumbersField | PartitionField) else ()
        columns = field.columns if isinstance(field, NumbersField) else ()
        options = field.options if isinstance(field, ChoiceField) else ()
        texts = (tuple(map(str, names)) for names in (rows, columns, options))
        return cls(field.name, str(field.label), *texts)

    def apply_to(self, field: Field) -> Field:
        texts = {"rows": self.rows, "columns": self.columns, "options": self.options}
        changes: dict[str, Any] = {name: value for name, value in texts.items() if value}
        return replace(field, label=self.label, **changes)


type Wording = tuple[StepWording, ...]


def remove_options(wording: Wording) -> Wording:
    """Remove the options, which `FrozenQuestion` stores, so that papers can share a wording."""
    return tuple(msgspec.structs.replace(step, options=()) for step in wording)


def apply_wording(fields: Sequence[Field], wording: Wording) -> list[Field]:
    by_name = {step.name: step for step in wording}
    return [by_name[f.name].apply_to(f) if f.name in by_name else f for f in fields]


class FrozenQuestion(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is stored of one exercise on one paper."""

    givens: dict[str, Any] = msgspec.field(name="givens")
    # Each choice's option texts, in the order of their letters.
    options: dict[str, list[str]] = msgspec.field(name="options")
    text_digest: str = msgspec.field(name="wording")  # only the course's own exercises need it
    # The numeric keys, used to detect another paper's answers.
    numbers: dict[str, list[float]] = msgspec.field(name="numbers")
    revision: int = msgspec.field(default=1, name="revision")
    # Each choice's `ChoiceStep.order`. Format 1 did not store it.
    order: dict[str, tuple[int, ...]] = msgspec.field(default_factory=dict, name="order")
    # Indexes in `StoredPapers.wordings`, for each wording that it was released with, oldest first.
    wording_indexes: tuple[int, ...] = msgspec.field(default=(), name="wordings")

    @classmethod
    def from_question(cls, question: Question, wording_indexes: tuple[int, ...] = ()) -> Self:
        choices = {s.field.name: s for s in question.steps if isinstance(s, ChoiceStep)}
        return cls(
            dict(question.givens),
            {name: list(map(str, step.field.options)) for name, step in choices.items()},
            "" if question.id in BANK else _digest_text(question),
            _get_numeric_keys(question),
            question.exercise.revision,
            {name: step.order for name, step in choices.items()},
            wording_indexes,
        )

    def get_wordings(self, table: Sequence[Wording]) -> list[Wording]:
        """Return each released wording from `table`. A choice with no options gets `options`."""

        def add_options(step: StepWording) -> StepWording:
            options = step.options or tuple(self.options.get(step.name, ()))
            return msgspec.structs.replace(step, options=options)

        return [tuple(map(add_options, table[index])) for index in self.wording_indexes]

    def build_question(self, exercise: Exercise, is_edited: Callable[[], bool]) -> Question:
        """Return the question in its current wording, with each option at its released letter.

        `is_edited` tells whether the course's own exercise files have changed since the release.
        """

        def order_options(name: str, texts: Sequence[str], keys: Sequence[str]) -> list[int] | None:
            if not (released := self.options.get(name)):
                return None
            is_built_in = exercise.id in BANK
            if set(texts) == set(released):
                order: Sequence[int] = [texts.index(text) for text in released]
            elif name in self.order and (is_built_in or not is_edited()):
                order = self.order[name]
            elif is_built_in:  # format 1: the released texts are the shuffle keys, if it shuffles
                order = _match_texts(keys, released) if keys else range(len(released))
            else:  # the instructor may have reordered or inserted options too
                order = _match_texts(texts, released)
            if max(order) >= len(texts):
                raise UserError(f"students were offered {len(released)} options in {name}")
            return [*order, *(index for index in range(len(texts)) if index not in order)]

        error_prefix = (
            f"The exercise {exercise.id} no longer works on the numbers that were released"
        )
        with report_exercise_errors(error_prefix, exercise):
            fixed = replace(exercise, order_options=order_options, original=exercise)
            return Question(fixed, self.givens)

    def has_changed(self, question: Question, is_edited: Callable[[], bool]) -> bool:
        """Return whether `question`, from `build_question`, may differ in meaning from the release.

        A built-in exercise says so by its revision. For the course's own, other text counts too,
        unless its files and keys are the same: riskclust's wording helpers then made the change.
        """
        if question.exercise.revision != self.revision:
            return True
        if question.id in BANK or _digest_text(question) == self.text_digest:
            return False
        if papers_v1.compute_text_digest(question) == self.text_digest:
            return False
        return is_edited() or _get_numeric_keys(question) != self.numbers


def get_outline(question: Question) -> list[tuple[str, str, int]]:
    """Return each step's name, kind and points, which every version of an exercise must share."""
    return [(step.field.name, step.field.kind, int(step.field.points)) for step in question.steps]


def _digest_text(question: Question) -> str:
    """Digest what the exercise's author wrote, without riskclust's format instructions."""
    fields = [list(map(step.field.to_json().get, _DIGESTED_KEYS)) for step in question.steps]
    text = json.dumps([question.prompt, fields])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _get_numeric_keys(question: Question) -> dict[str, list[float]]:
    steps = (step for step in question.steps if isinstance(step, NumbersStep))
    return {step.field.name: to_floats(step.value).round(8).tolist() for step in steps}


def _match_texts(texts: Sequence[str], released: list[str]) -> list[int]:
    """Return, for each of `released`, the index of the equal or most similar one of `texts`."""
    unmatched = {text: index for index, text in enumerate(texts)}
    matched = {text: unmatched.pop(text) for text in released if text in unmatched}
    removed = [text for text in released if text not in matched]
    pairs = [(SequenceMatcher(None, *pair).ratio(), *pair) for pair in product(removed, unmatched)]
    for similarity, old, new in sorted(pairs, reverse=True):
        is_similar = similarity >= _MIN_SIMILARITY or len(pairs) == 1
        if is_similar and old not in matched and new in unmatched:
            matched[old] = unmatched.pop(new)
    if missing := [text for text in released if text not in matched]:
        raise UserError(f"students were offered the option {missing[0]!r}, which it now lacks")
    return [matched[text] for text in released]
