"""Canonical text for answers. Decisions store it, so the format must not change."""

import hashlib
import json
import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

from autograder.parser.fields import ChoiceField, Field, NearestField, NumbersField, PartitionField
from autograder.parser.json_values import AnswerParseError

_MAX_VALUE_LENGTH = 200


def normalize_answer(field: Field, answer: Any) -> str:
    """Return the canonical text of the value of `answer`, or "" for a blank or a function."""
    if field.kind == "function":
        return ""
    try:
        parsed = field.parse_answer(answer)
        return "" if parsed is None else _truncate_value(_format_parsed(field, parsed))
    except AnswerParseError:
        return normalize_text(answer)


def normalize_text(answer: Any) -> str:
    """Return `answer` unparsed: in quotation marks, with case and whitespace normalized."""
    typed = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    return _truncate_value(f"“{' '.join(typed.casefold().split())}”")


def _truncate_value(text: str) -> str:
    """Truncate long `text`, and append a digest so that different values stay distinct."""
    if len(text) <= _MAX_VALUE_LENGTH:
        return text
    return f"{text[:_MAX_VALUE_LENGTH]}… {hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}"


def _format_parsed(field: Field, parsed: Any) -> str:
    if isinstance(field, NumbersField):
        return ", ".join(_format_rounded(number, field.places) for number in parsed)
    if isinstance(field, ChoiceField):
        return ", ".join(field.letters[index] for index in sorted(parsed))
    if isinstance(field, NearestField):
        return ", ".join(map(str, sorted(parsed))) or "tie"
    assert isinstance(field, PartitionField)
    names = range(field.count) if field.numbered else list(dict.fromkeys(parsed))
    return ", ".join(str(names.index(label) + 1) for label in parsed)


def _format_rounded(number: Fraction, decimals: int) -> str:
    """Round half away from zero to the `decimals` that marking uses.

    If `decimals` is 0, two are used, so that 2.4 clusters stays distinct from 2.
    """
    decimals = decimals or 2
    units = math.floor(abs(number) * 10**decimals + Fraction(1, 2))
    signed_units = units if number > 0 else -units
    rounded = Decimal(f"{signed_units}e-{decimals}")
    return f"{rounded:f}".rstrip("0").rstrip(".")
