"""Formatting of a typed answer and its key, for comparison side by side."""

from typing import Any, NamedTuple

from autograder.course.reports import feedback
from autograder.course.scoring.marking_sheet import MarkingSheet
from autograder.parser.fields import ChoiceField
from autograder.parser.json_values import AnswerParseError
from autograder.review.names import NameMasker
lazy from autograder.course.assignments import answer_code  # an ordinary course does without sympy
lazy from autograder.marking.steps import Step


class DisplayValue(NamedTuple):
    """A value in plain text, and the Markdown of any options that its letters denote."""

    text: str
    options: list[str]


def has_per_student_keys(sheet: MarkingSheet) -> bool:
    grouper = sheet.calculator.grouper
    return bool(grouper and grouper.release.assignment.per_student)


def get_steps(sheet: MarkingSheet, student: str, question: str) -> dict[str, Step]:
    """Return the steps of a riskclust `question` on the paper of `student`, by name."""
    part, grouper = sheet.cells[question].part, sheet.calculator.grouper
    assert part and grouper
    steps = grouper.release.get_paper(student).get_question(part.id).steps
    return {step.field.name: step for step in steps}


def format_answer(step: Step, answer: Any, masker: NameMasker, student: str) -> DisplayValue:
    """Format the `answer` that `student` gave to `step`, with names masked."""
    if step.field.kind == "function":
        return DisplayValue("a function", [])
    text = "" if answer is None else masker.mask_text(feedback.format_answer(answer), student)
    return DisplayValue(text, _list_selected_options(step, answer))


def format_key(step: Step) -> DisplayValue:
    """Format the key of `step`. A fraction is followed by its decimal value."""
    if step.field.kind == "function":
        return DisplayValue("a function", [])
    exact = answer_code.format_answer(step.field, step.key)
    rounded = answer_code.format_answer(step.field, step.key, decimals=True)
    text = f"{exact} ≈ {rounded}" if "/" in exact else exact
    return DisplayValue(text, _list_selected_options(step, step.key))


def _list_selected_options(step: Step, answer: Any) -> list[str]:
    if not isinstance(step.field, ChoiceField):
        return []
    try:
        return [step.field.options[index] for index in sorted(step.parse_answer(answer) or ())]
    except AnswerParseError:
        return []
