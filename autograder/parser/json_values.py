"""Conversion of a learner's values to bounded JSON data.

Marking receives only this data, so it never calls a submitted object's `__eq__`, and it can run in
a different process from the learner's code.
"""

import contextlib
import math
import numbers
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

MAX_VALUES = 20_000
MAX_DEPTH = 8
MAX_CHARACTERS = 20_000
MAX_BITS = 1_000


class AnswerParseError(ValueError):
    """An answer cannot be parsed. The message, in Markdown, names the cause."""


def to_json_value(value: object, *, labels: bool = True) -> Any:
    """Convert `value` to JSON data, or to `{"unreadable": reason}`.

    A fraction becomes text such as "8/3". A pandas object becomes a dict keyed by its labels, or a
    list if `labels` is false. JSON data is returned unchanged.
    """
    try:
        return _convert_value(value, MAX_DEPTH, count(), labels)
    except AnswerParseError as error:
        return {"unreadable": str(error)}
    except Exception:  # the learner's own methods ran, and may raise anything
        return {"unreadable": "it is not made of numbers or text"}


def record_calls(function: object, cases: Sequence[Sequence[Any]]) -> Any:
    """Call `function` on each case, with lists as arrays, and return the results as JSON data."""
    if not callable(function):
        return to_json_value(function)
    with warnings.catch_warnings(), contextlib.redirect_stderr(sys.stdout):
        warnings.simplefilter("ignore")
        return {"calls": [_record_call(function, case) for case in cases]}


def is_blank(answer: Any) -> bool:
    """Return whether the JSON value `answer` is empty or a placeholder, such as "..."."""
    if isinstance(answer, list):
        return all(map(is_blank, answer))
    return answer is None or (isinstance(answer, str) and answer.strip() in ("", "...", "…", "?"))


def format_code_span(text: object, limit: int = 40) -> str:
    """Format `text`, truncated to `limit`, as a Markdown code span, which disables markup."""
    line = " ".join(str(text).replace("`", "'").split()) or " "
    return f"`{line[:limit]}…`" if len(line) > limit else f"`{line}`"


def _record_call(function: Callable[..., object], case: Sequence[Any]) -> dict[str, Any]:
    import numpy as np  # only here, so that parsing an answer needs only the standard library

    try:
        result = function(*(np.array(x) if isinstance(x, list) else x for x in case))
    except (Exception, SystemExit) as error:
        return {"raised": f"{type(error).__name__}: {error}"[:200]}
    return {"returned": to_json_value(result, labels=False)}


def _convert_value(value: Any, depth: int, value_counter: Iterator[int], labels: bool) -> Any:
    is_array = hasattr(value, "tolist") or hasattr(value, "to_numpy")
    if next(value_counter) > MAX_VALUES or (
        is_array and math.prod(getattr(value, "shape", ())) > MAX_VALUES
    ):
        raise AnswerParseError(f"it has more than {MAX_VALUES:,} values")
    if depth < 0:
        raise AnswerParseError(f"it is nested more than {MAX_DEPTH} deep")
    if value is None or value is ...:
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, str):
        if len(text := str.__str__(value)) > MAX_CHARACTERS:
            raise AnswerParseError(f"it is longer than {MAX_CHARACTERS:,} characters")
        return text
    if isinstance(value, Mapping):
        named = {
            str(k)[:80]: _convert_value(item, depth - 1, value_counter, labels)
            for k, item in value.items()
        }
        if len(named) < len(value):
            raise AnswerParseError("it uses a label twice")
        return named
    if hasattr(value, "to_numpy"):
        axes = getattr(value, "axes", []) if labels else []
        return _convert_value(
            _apply_labels(value.to_numpy().tolist(), axes), depth, value_counter, labels
        )
    if is_array and not isinstance(value, numbers.Number):
        return _convert_value(value.tolist(), depth, value_counter, labels)
    if isinstance(value, Iterable):
        items = [_convert_value(item, depth - 1, value_counter, labels) for item in value]
        is_unordered = labels and isinstance(value, set | frozenset) and len(items) > 1
        return {"set": items} if is_unordered else items  # a set must not parse as a row
    return _convert_number(value)


def _apply_labels(values: Any, axes: Sequence[Any]) -> Any:
    """Key a Series' or DataFrame's `values` by label. Integer labels only determine order."""
    if not axes:
        return values
    names, values = axes[0].tolist(), [_apply_labels(value, axes[1:]) for value in values]
    if all(isinstance(name, int) for name in names):
        order = sorted(range(len(names)), key=names.__getitem__)
        is_numbered = sorted(names) in ([*range(len(names))], [*range(1, len(names) + 1)])
        return [values[index] for index in order] if is_numbered else values
    if len(set(names)) < len(names):
        raise AnswerParseError("it uses a label twice")
    return dict(zip(names, values, strict=True))


def _convert_number(value: Any) -> int | float | str:
    if isinstance(value, numbers.Rational):
        numerator, denominator = (
            int.__int__(int(part)) for part in (value.numerator, value.denominator)
        )
        if max(numerator.bit_length(), denominator.bit_length()) > MAX_BITS:
            raise AnswerParseError("it holds a number with too many digits")
        return numerator if denominator == 1 else f"{numerator}/{denominator}"
    if not hasattr(value, "__float__"):
        raise AnswerParseError(
            f"it holds a {format_code_span(type(value).__name__)}, not a number or text"
        )
    if not math.isfinite(number := float(value)):
        raise AnswerParseError("it holds a missing or infinite number")
    return number
