"""The step that asks for a Python function, and marks its results on hidden test cases."""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import FunctionType
from typing import Any

from autograder.marking.steps import Step
from autograder.parser.fields import FunctionField
from autograder.parser.json_values import (
    AnswerParseError,
    format_code_span,
    record_calls,
    to_json_value,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class FunctionStep(Step):
    """A step whose value is the reference function. Each slip's value is a faulty function."""

    field: FunctionField
    cases: list[list[Any]]  # arguments as JSON data, smallest case first
    helpers: Mapping[str, Callable[..., Any]]  # reference versions of earlier functions, by name
    allows: tuple[str, ...] = ()  # libraries that an answer may call without review

    def parse_answer(self, answer: object) -> Any:
        record = self.field.parse_answer(record_calls(answer, self.cases))
        if record is not None and len(record) != len(self.cases):
            raise AnswerParseError(
                f"The function did not finish. Give {self.field.expected_format}."
            )
        return record

    def is_passing(self, answer: object) -> bool:
        try:
            parsed = self.parse_answer(answer)
            return parsed is not None and self.is_correct(parsed)
        except AnswerParseError:
            return False

    def is_passing_with_reference_helpers(self, answer: object) -> bool:
        """Return whether `answer` passes once `helpers` replace the learner's earlier functions.

        If `answer` is a record of calls from another process, its `retried` entry holds that run.
        """
        if isinstance(answer, dict):
            return self.is_passing(answer.get("retried"))
        with _patch_helpers(answer, self.helpers) as is_patched:
            return is_patched and self.is_passing(answer)

    def to_value(self, parsed: Any) -> Any:
        return self.value

    def is_match(self, parsed: Any, value: Any) -> bool:
        return self._find_first_difference(parsed, value) is None

    def describe_error(self, parsed: Any) -> str:
        difference = self._find_first_difference(parsed, self.value)
        assert difference is not None
        case, actual, reference = difference
        arguments = ", ".join(map(_format_value, case))
        call = format_code_span(f"{self.field.name}({arguments})", limit=1000)
        if "raised" in actual:
            return f"{call} raised {format_code_span(actual['raised'], limit=200)}."
        if actual.get("returned") is None:
            return f"{call} returned nothing. End the function with `return`."
        returned = format_code_span(_format_value(actual["returned"]), limit=200)
        expected = format_code_span(_format_value(reference["returned"]), limit=200)
        return f"{call} returned {returned}, and should return {expected}."

    def _find_first_difference(self, parsed: Any, function: Any) -> tuple[Any, Any, Any] | None:
        """Return the first case where `parsed` and `function` differ, with both calls' records."""
        for case, actual in zip(self.cases, parsed, strict=True):
            (reference,) = record_calls(function, [case])["calls"]
            if not _is_close(actual.get("returned"), reference.get("returned")):
                return case, actual, reference
        return None


@contextlib.contextmanager
def _patch_helpers(function: object, helpers: Mapping[str, Any]) -> Iterator[bool]:
    """Temporarily bind `helpers` in the function's globals and closure. Yield whether any was."""
    with contextlib.ExitStack() as stack:
        is_patched = False
        if isinstance(function, FunctionType):
            namespace = function.__globals__
            for name in helpers.keys() & namespace.keys():
                stack.callback(namespace.update, {name: namespace[name]})
                namespace[name], is_patched = helpers[name], True
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            for name, cell in cells:
                if name in helpers:
                    stack.callback(setattr, cell, "cell_contents", cell.cell_contents)
                    cell.cell_contents, is_patched = helpers[name], True
        yield is_patched


def _is_close(actual: Any, reference: Any) -> bool:
    if isinstance(reference, list):
        same_length = isinstance(actual, list) and len(actual) == len(reference)
        return same_length and all(map(_is_close, actual, reference))
    return math.isclose(_to_float(actual), _to_float(reference), rel_tol=1e-6, abs_tol=1e-8)


def _to_float(data: Any) -> float:
    """Convert a JSON number or fraction to a float, and any other value to NaN."""
    try:
        return float(Fraction(*map(int, data.split("/"))) if isinstance(data, str) else data)
    except TypeError, ValueError, ArithmeticError:
        return math.nan


def _format_value(data: Any) -> str:
    if isinstance(data, list):
        return f"[{', '.join(map(_format_value, data))}]"
    if isinstance(data, dict) and "unreadable" in data:
        return f"a value that cannot be used: {data['unreadable']}"
    return f"{data:.7g}" if isinstance(data, float) else str(to_json_value(data))
