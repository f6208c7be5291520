"""Arithmetic on fractions of bounded size. Inexact results have 15 significant digits."""

import contextlib
import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from autograder.parser.json_values import MAX_BITS, AnswerParseError

FUNCTIONS = ("sqrt", "ln", "exp")

_OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "min": min,
    "max": max,
}
_TOO_LONG_MESSAGE = "it holds a number with too many digits"


class Number(NamedTuple):
    """A value, with its maximum error if the typed decimals were rounded."""

    value: Fraction
    error: float = 0.0
    is_calculated: bool = False


def parse_number(text: str) -> Number:
    """Parse a number's token. In "2.66..." the doubled digit repeats; "1.41..." is 1.41."""
    if re.search(r"e[-+]?\d{3}", text):
        raise AnswerParseError(_TOO_LONG_MESSAGE)
    value = Fraction(text.rstrip("."))
    if repeating := re.search(r"\.(\d*(\d)\2)\.\.", text):
        value += Fraction(int(repeating[2]), 9 * 10 ** len(repeating[1]))
    decimals = re.search(r"\.(\d+)(?:e(.*))?", text)
    error = 0.5 * 10.0 ** (int(decimals[2] or 0) - len(decimals[1])) if decimals else 0.0
    return Number(_require_bounded(value), error)


def apply_operator(symbol: str, left: Number, right: Number) -> Number:
    """Return `left symbol right`. An exponent is treated as exact."""
    if symbol == "^":
        return _apply_with_error(lambda base: _compute_power(base, right.value), left)
    return _apply_with_error(_OPERATORS[symbol], left, right)


def call_function(function: str, argument: Number) -> Number:
    return _apply_with_error(partial(_evaluate_function, function), argument)


def _apply_with_error(function: Callable[..., Fraction], *arguments: Number) -> Number:
    """Apply `function`, and sum the effect of each argument's error on the result."""
    values = [argument.value for argument in arguments]
    try:
        result = _require_bounded(function(*values))
    except ZeroDivisionError:
        raise AnswerParseError("it divides by zero") from None
    error = 0.0
    for index, argument in enumerate(arguments):
        with contextlib.suppress(AnswerParseError, ArithmeticError):
            if argument.error:
                perturbed = argument.value + Fraction(argument.error)
                error += abs(
                    float(function(*values[:index], perturbed, *values[index + 1 :]) - result)
                )
    return Number(result, error, is_calculated=True)


def _evaluate_function(function: str, value: Fraction) -> Fraction:
    if function == "sqrt":
        return _compute_power(value, Fraction(1, 2))
    if function == "ln" and value <= 0:
        raise AnswerParseError("it takes the logarithm of a number that is not positive")
    if function == "exp" and abs(value) > 200:
        raise AnswerParseError(_TOO_LONG_MESSAGE)
    return _require_bounded(Fraction(math.log(value) if function == "ln" else math.exp(value)))


def _compute_power(base: Fraction, exponent: Fraction) -> Fraction:
    if abs(exponent) > 100:
        raise AnswerParseError("its power is too large")
    if exponent.denominator > 1 and base < 0:
        raise AnswerParseError("it takes a root of a negative number")
    if exponent.denominator > 2 and base:
        return _evaluate_function("exp", exponent * _evaluate_function("ln", base))
    if exponent.denominator == 2:
        scale = 10**15  # exact for a perfect square
        root = math.isqrt(base.numerator * base.denominator * scale**2)
        base = Fraction(root, base.denominator * scale)
    return base**exponent.numerator


def _require_bounded(value: Fraction) -> Fraction:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS:
        raise AnswerParseError(_TOO_LONG_MESSAGE)
    return value
