"""Compares the values in a student's saved check with the values from the grader's run.

A notebook keeps the wording of the release that made it, so only the structure of a check is
parsed: a paragraph that starts with ●, the step's name and its label, and has its values in bold.
"""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from autograder.in_notebook.readback import describe_answer
from autograder.parser.fields import ChoiceField, Field, FunctionField, NearestField
from autograder.parser.json_values import format_code_span

_BOLD_TEXT = re.compile(r"\*\*(.+?)\*\*")
_TOLERANCE = 2e-6  # a check shows six decimal places, and libraries differ in the last digits


def find_disagreement(saved_text: str, fields: Iterable[Field], answers: Mapping[str, Any]) -> str:
    """Describe the first of `fields` whose value in `saved_text` differs from its answer, or "".

    A field that the saved check shows as blank or unreadable has no value to compare.
    """
    for field in fields if saved_text else ():
        answer = answers[field.name]
        if isinstance(field, FunctionField):
            if answer is None and re.search(rf"● `{field.name}\(", saved_text):
                return f"It showed `{field.name}` as defined, and the run does not define it."
        elif saved := _extract_values(saved_text, field):
            new = _extract_values(describe_answer(field, answer)[1], field)
            if not _has_same_values(field, saved, new):
                new_text = format_code_span(", ".join(new), 200) if new else "no value"
                saved_text = format_code_span(", ".join(saved), 200)
                return f"It read `{field.name}` as {saved_text}, and the run gives {new_text}."
    return ""


def _extract_values(text: str, field: Field) -> list[str]:
    """Return the bold values in the paragraph of `describe_answer` for `field`, and its table."""
    match = re.search(rf"● `{field.name}`(.*?)(?:\n\n(?!\|)|\Z)", text, re.DOTALL)
    return _BOLD_TEXT.findall(_remove_label(match[1], field.label)) if match else []


def _remove_label(paragraph: str, label: str) -> str:
    """Remove `label`, or else an earlier wording of it, which is the first parenthesized text."""
    if paragraph.startswith(f" ({label})") or not paragraph.startswith(" ("):
        return paragraph.removeprefix(f" ({label})")
    depths = accumulate((character == "(") - (character == ")") for character in paragraph[1:])
    label_end = next((end for end, depth in enumerate(depths, 2) if not depth), 0)
    return paragraph[label_end:]


def _has_same_values(field: Field, saved: list[str], new: list[str]) -> bool:
    if isinstance(field, NearestField | ChoiceField):  # their bold text can also hold words
        pattern = r"\d+" if isinstance(field, NearestField) else r"^[A-Z]\.$"
        first, second = (re.findall(pattern, "\n".join(v), re.MULTILINE) for v in (saved, new))
        return bool(new) and first == second
    return len(new) == len(saved) and all(map(_is_same_value, saved, new))


def _is_same_value(first: str, second: str) -> bool:
    try:
        numbers = [float(text.rpartition("≈")[2].rstrip("%")) for text in (first, second)]
    except ValueError:
        return first == second
    return math.isclose(*numbers, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
