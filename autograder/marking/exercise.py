"""The `exercise` decorator, and the drawing and validation of an exercise's givens."""

import json
import random
import re
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, islice, starmap
from typing import Any

import numpy as np
import sympy as sp

from autograder.marking.ask import Ask, OrderOptions
from autograder.marking.function_step import FunctionStep
from autograder.marking.question import Question
from autograder.marking.rounding import to_floats
from autograder.marking.steps import ChoiceStep, NumbersStep, Step
from autograder.marking.topics import Topic
from autograder.parser.json_values import to_json_value

MAX_DRAWS = 500
OTHER_VERSION_COUNT = 8

Draw = Callable[[random.Random], Mapping[str, Any] | None]
"""Returns new givens, or None to be called again."""


@dataclass(frozen=True, eq=False)
class Exercise:
    """An exercise's function, with its default givens and the function that draws others.

    Create one with the `exercise` decorator, which describes the attributes.

    Examples
    --------
    >>> from autograder.marking.exercise import exercise
    >>> @exercise("mean-age", "A mean", "Means", book={"ages": [22, 30, 47]})
    ... def mean_age(ask, ages):
    ...     ask.numbers("mean", ages.mean(), label="Mean age", hint="Add.", working="99/3")
    >>> mean_age.id, mean_age.topic.title
    ('mean-age', 'Means')
    """

    id: str
    title: str
    topic: Topic
    declare: Callable[..., None]
    book: Mapping[str, Any] | None
    draw: Draw | None
    revision: int = 1
    order_options: OrderOptions | None = None  # fixes the letters of one released version
    original: Exercise | None = None  # the same exercise without `order_options`

    @property
    def is_built_in(self) -> bool:
        return (getattr(self.declare, "__module__", "") or "").startswith("autograder.bank.")

    def question(self, seed: int | None = None) -> Question:
        """Build one version of the exercise.

        Parameters
        ----------
        seed : int, optional
            Seed from which to draw the givens. By default, `book` is used, or seed 0 if there is
            no `book`. An exercise without `draw` always uses `book`.

        Returns
        -------
        Question
            The version. The same seed always gives the same one.

        Raises
        ------
        ValueError
            If `seed` is not an integer, if the givens are not numbers, text and lists of them, or
            if 500 consecutive draws are rejected.

        Examples
        --------
        >>> from autograder.marking.exercise import exercise
        >>> def draw_age(rng):
        ...     return {"age": rng.randint(18, 80)}
        >>> @exercise("months", "Months", "Units", book={"age": 30}, draw=draw_age)
        ... def months(ask, age):
        ...     ask.numbers("months", 12 * age, label="Months", hint="Multiply.", working="")
        >>> months.question().key
        {'months': 360}
        >>> months.question(seed=7).key == months.question(seed=7).key
        True
        """
        return Question(self, self.draw_givens(seed), seed)

    def draw_givens(self, seed: int | None = None) -> dict[str, Any]:
        """Return the givens for `seed` as JSON data, from which `Question` can be rebuilt."""
        if seed is not None and (isinstance(seed, bool) or not isinstance(seed, int | np.integer)):
            raise ValueError(f"The seed must be a whole number, not {seed!r}.")
        if self.draw is None or (seed is None and self.book is not None):
            return _serialize_givens(self.book or {})
        generator = random.Random(f"{self.id}:{seed or 0}")
        for _ in range(MAX_DRAWS):
            drawn = self.draw(generator)
            if drawn is None:
                continue
            givens = _serialize_givens(drawn)
            if _is_valid_draw(self.record_steps(givens)):
                return givens
        raise ValueError(
            f"Exercise {self.id!r}: draw returned no valid givens in {MAX_DRAWS} tries. Expected "
            "givens that meet each ask.require, and whose slips differ from the key and each other."
        )

    @cached_property
    def other_givens(self) -> list[dict[str, Any]]:
        """A fixed sample of unvalidated draws, which shows what depends on the givens."""
        if self.draw is None:
            return []
        generator = random.Random(f"{self.id}:others")
        draws = (self.draw(generator) for _ in range(MAX_DRAWS * OTHER_VERSION_COUNT))
        accepted = (_serialize_givens(drawn) for drawn in draws if drawn is not None)
        return list(islice(accepted, OTHER_VERSION_COUNT))

    def build_arguments(self, givens: Mapping[str, Any]) -> dict[str, Any]:
        """Convert `givens` to exact numbers, and each rectangular list of them to an array."""
        return {name: _to_exact(value) for name, value in givens.items()}

    def record_steps(
        self, givens: Mapping[str, Any], adopt: Callable[[Step], Any] | None = None
    ) -> Ask:
        """Run the exercise's function. `adopt` returns the value to use after each step."""
        if adopt is None:
            return _run_on_key(self, json.dumps(givens))
        return _run_declaration(self, givens, adopt)


def _run_declaration(
    exercise: Exercise, givens: Mapping[str, Any], adopt: Callable[[Step], Any] | None
) -> Ask:
    salt = exercise.id + json.dumps(givens, sort_keys=True)
    # An instructor's exercise has no `shuffle_keys`, so hashing the text preserves its letters.
    ask = Ask(salt, exercise.topic, adopt, exercise.order_options, not exercise.is_built_in)
    exercise.declare(ask, **exercise.build_arguments(givens))
    return ask


@lru_cache(maxsize=1)  # each draw is run to validate it, and again to build its question
def _run_on_key(exercise: Exercise, givens_json: str) -> Ask:
    return _run_declaration(exercise, json.loads(givens_json), None)


def exercise(
    id: str,
    title: str,
    topic: Topic | str,
    *,
    book: Mapping[str, Any] | None = None,
    draw: Draw | None = None,
    revision: int = 1,
) -> Callable[[Callable[..., None]], Exercise]:
    """Return a decorator that declares an exercise.

    The decorated function takes an `Ask`, and then the givens by name. Numbers arrive as exact
    sympy numbers, and rectangular lists of numbers as numpy arrays of them.

    Parameters
    ----------
    id : str
        Lowercase words or digits joined by hyphens. Papers and progress files store it, so it
        must not change.
    title : str
        The title that learners see.
    topic : Topic or str
        The lesson that teaches the exercise, or the title of a custom topic.
    book : dict, optional
        The default givens: numbers, text and lists of them. By default, the draw for seed 0.
    draw : callable, optional
        Takes a seeded `random.Random`, and returns new givens, or None to be called again.
    revision : int, default=1
        The version of a built-in exercise. Increase it when the meaning changes, but not when
        only the wording does.

    Returns
    -------
    callable
        A decorator that replaces the function with an `Exercise`.

    Raises
    ------
    ValueError
        If `id`, `topic` or `revision` is invalid.

    Examples
    --------
    >>> from autograder.marking.exercise import exercise
    >>> from autograder.marking.topics import Topic
    >>> @exercise("mean-age", "A center", Topic.KMEANS, book={"ages": [22, 30, 47]})
    ... def mean_age(ask, ages):
    ...     ask.prompt("Three drivers are {}, {} and {} years old.".format(*ages))
    ...     ask.numbers("center", ages.mean(), label="The center", hint="Add.", working="99/3")
    >>> mean_age.question().check(center=33)
    1 of 1 marks
    center: correct. Correct.
    """
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id):
        raise ValueError(f"id must be lowercase words joined by hyphens; got {id!r}.")
    if type(revision) is not int or revision < 1:
        raise ValueError(f"revision must be an integer of at least 1; got {revision!r}.")
    resolved_topic = Topic.of(topic)
    return lambda declare: Exercise(id, title, resolved_topic, declare, book, draw, revision)


def _is_valid_draw(ask: Ask) -> bool:
    """Return whether every requirement holds, no slip is accepted and no two slips coincide."""
    return ask.meets_requirements and not any(map(_is_ambiguous, ask.steps.values()))


def _is_ambiguous(step: Step) -> bool:
    if isinstance(step, ChoiceStep | FunctionStep):  # their slips do not depend on the givens
        return False
    if not isinstance(step, NumbersStep):
        return any(map(step.is_accepted_value, step.slips.values()))
    slip_values = list(map(to_floats, step.slips.values()))
    if any(map(step.is_accepted_value, slip_values)):
        return True
    return any(starmap(step.is_confusable, combinations(slip_values, 2)))


def _serialize_givens(givens: Mapping[str, Any]) -> dict[str, Any]:
    """Convert `givens` to JSON data, or raise `ValueError`."""
    data = to_json_value(givens, labels=False)
    if "unreadable" in data:
        raise ValueError(
            f"The givens from book or draw must be numbers and text: {data['unreadable']}; "
            f"got {reprlib.repr(givens)}."
        )
    return dict(data)


def _to_exact(data: Any) -> Any:
    if isinstance(data, list):
        items = [_to_exact(item) for item in data]
        is_numeric = all(isinstance(item, sp.Rational | np.ndarray) for item in items)
        is_rectangular = is_numeric and len({getattr(item, "shape", ()) for item in items}) == 1
        return np.array(items, dtype=object) if is_rectangular else items
    if type(data) is int:
        return sp.Integer(data)
    if isinstance(data, float) or re.fullmatch(r"-?\d+([./]\d+)?", str(data)):
        return sp.Rational(str(data))
    return data
