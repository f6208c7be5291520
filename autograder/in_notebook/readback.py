"""Markdown descriptions of how an answer was parsed. Correctness is not known here."""

import inspect
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograder.parser.fields import (
    ChoiceField,
    Field,
    FunctionField,
    NearestField,
    NumbersField,
    PartitionField,
)
from autograder.parser.json_values import AnswerParseError

_MAX_DENOMINATOR = 10_000  # past this, a decimal is easier to read than the fraction


def describe_answer(field: Field, answer: object) -> tuple[bool, str]:
    """Return whether `answer` is ready to submit, and a paragraph on how it was parsed."""
    if isinstance(field, FunctionField) and callable(answer):
        return _describe_function(field, answer)
    try:
        parsed = field.parse_answer(answer)
    except AnswerParseError as error:
        return False, f"⚠ `{field.name}`: {error}"
    if parsed is None:
        return False, f"○ `{field.name}` is blank."
    return True, f"● `{field.name}` ({field.label}) is read as{_format_parsed(field, parsed)}"


def _format_parsed(field: Field, parsed: Any) -> str:
    if isinstance(field, NumbersField):
        return _format_numbers(field, parsed)
    if isinstance(field, NearestField):
        centers = " and ".join(map(str, sorted(parsed)))
        if len(parsed) == 1:
            return f" **center {centers}**"
        return f" **a tie between centers {centers}**" if parsed else " **a tie**"
    if isinstance(field, PartitionField):
        clusters: dict[int, list[str]] = {label: [] for label in sorted(parsed)}
        for row, label in zip(field.rows, parsed, strict=True):
            clusters[label].append(row)
        listed = (f"cluster {index + 1}: **{', '.join(rows)}**" for index, rows in clusters.items())
        return " " + "; ".join(listed)
    assert isinstance(field, ChoiceField)
    selected = [f"**{field.letters[index]}.** {field.options[index]}" for index in sorted(parsed)]
    return (
        f" {selected[0]}" if len(selected) == 1 else "".join(f"\n- {option}" for option in selected)
    )


def _format_numbers(field: NumbersField, values: Sequence[Fraction]) -> str:
    columns = field.columns or ("",)
    unit_names = field.units if len(field.units) == len(columns) else field.units * len(columns)
    units = unit_names or ("",) * len(columns)
    percent_sign = "%" if field.percent else ""
    cells = [f"**{_format_number(value)}{percent_sign}**" for value in values]
    if not field.rows:
        entries = zip(columns, cells, units, strict=True)
        return " " + "; ".join(
            f"{name}{': ' if name else ''}{cell} {unit}".strip() for name, cell, unit in entries
        )
    headers = [f"{c}, in {unit}" if unit else c for c, unit in zip(columns, units, strict=True)]
    width = len(columns)
    rows = [[name, *cells[index * width :][:width]] for index, name in enumerate(field.rows)]
    table = [["", *headers], [":--", *["--:"] * width], *rows]
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in table)
    return "\n\n" + "\n".join(f"| {line} |" for line in lines)


def _format_number(value: Fraction) -> str:
    """Format `value` exactly if it is short, and otherwise with a decimal approximation."""
    decimal = f"{float(value):.12g}"
    if Fraction(decimal) == value:
        return decimal
    fraction = f"{value} " if value.denominator <= _MAX_DENOMINATOR else ""
    return f"{fraction}≈ {round(float(value), 6) or float(value):.12g}"


def _describe_function(field: FunctionField, function: Any) -> tuple[bool, str]:
    try:
        inspect.signature(function).bind(*field.parameters)
    except (TypeError, ValueError):
        return False, f"⚠ `{field.name}` must take these arguments: `{field.signature}`."
    if getattr(getattr(function, "__code__", None), "co_names", ()) == ("NotImplementedError",):
        return False, f"○ `{field.name}` is not written yet."
    return True, f"● `{field.signature}` is defined."
