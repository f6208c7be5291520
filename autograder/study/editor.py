"""Execution of the code that a learner types into a form's editor, with a timeout."""

import contextlib
import re
import sys
import time
from collections.abc import Iterator
from functools import partial
from io import StringIO
from types import FrameType
from typing import Any

import numpy as np
import sympy as sp

from autograder.parser.fields import FunctionField
from autograder.parser.json_values import AnswerParseError, format_code_span

TIMEOUT_SECONDS = 5
_CODE_FILENAME = "<your code>"
_MAX_OUTPUT_LENGTH = 2_000


class CodeTimeoutError(BaseException):
    """The code timed out. The marker would treat an `Exception` as the function's result."""


def get_starter_code(field: FunctionField) -> str:
    """Return the initial content of the editor for `field`."""
    return f"def {field.signature}:\n    "


class CodeNamespace:
    """The globals shared by one check's code, so that a later step can call an earlier one."""

    def __init__(self) -> None:
        self.printed = ""
        self._names: dict[str, Any] = {"np": np, "sp": sp, "print": self._capture_print}

    def load_function(self, field: FunctionField, code: str) -> Any:
        """Return the function that `code` defines or names, or None if `code` is blank.

        Raise AnswerParseError if the code fails or does not define the function.
        """
        if code.strip() in ("", get_starter_code(field).strip()):
            return None
        if reference := re.fullmatch(
            r"(\w+)(\([\w, ]*\))?", code.strip()
        ):  # names a cell's function
            names, name = vars(sys.modules["__main__"]), reference[1]
        else:
            names, name = self._names, field.name
            self._execute_code(code)
        if not callable(names.get(name)):
            raise AnswerParseError(
                f"No function {format_code_span(name)} is defined. Write `def {field.signature}:`."
            )
        return names[name]

    def _execute_code(self, code: str) -> None:
        try:
            exec(compile(code, _CODE_FILENAME, "exec"), self._names)
        except SyntaxError as error:
            cause = format_code_span(error.msg, limit=200)
            raise AnswerParseError(
                f"Python cannot read line {error.lineno or 1}: {cause}."
            ) from None
        except (Exception, SystemExit) as error:
            cause = format_code_span(f"{type(error).__name__}: {error}", limit=200)
            raise AnswerParseError(
                f"Your code stopped before the function was called: {cause}."
            ) from None

    def _capture_print(self, *values: object, **options: Any) -> None:
        if len(self.printed) < _MAX_OUTPUT_LENGTH:
            options["file"] = buffer = StringIO()
            print(*values, **options)
            self.printed = (self.printed + buffer.getvalue())[:_MAX_OUTPUT_LENGTH]


@contextlib.contextmanager
def enforce_timeout() -> Iterator[None]:
    """Raise CodeTimeoutError in the learner's code after `TIMEOUT_SECONDS`.

    It uses a trace function, which needs no signal, thread or process.
    """
    previous_tracer = sys.gettrace()
    sys.settrace(partial(_check_deadline, time.monotonic() + TIMEOUT_SECONDS))
    try:
        yield
    finally:
        sys.settrace(previous_tracer)


def _check_deadline(deadline: float, frame: FrameType, _event: str, _argument: object) -> Any:
    """Raise CodeTimeoutError after `deadline`. This trace function ignores other code's frames."""
    if frame.f_code.co_filename != _CODE_FILENAME:
        return None
    if time.monotonic() > deadline:
        raise CodeTimeoutError
    return frame.f_trace or partial(_check_deadline, deadline)
