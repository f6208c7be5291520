"""Renders an exercise as a step-by-step deck, or as a worksheet with an answer key."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from nbformat import NotebookNode

from autograder.marking.question import Question
from autograder.marking.steps import Step
from autograder.parser.fields import ChoiceField
from autograder.publish.render import build_figure_outputs, render_template
from autograder.publish.slides import Slide, render_deck

MAX_SHORT_OPTION_LENGTH = 20  # characters


def render_exercise_deck(question: Question) -> str:
    label = f"Exercise · {_format_version(question.seed)}"
    slides = list(iter_exercise_slides(question))
    return render_deck(question.title, label, slides, allow_continuation=True)


def render_worksheet(
    questions: Sequence[Question], seed: int | None, title: str, *, key: bool
) -> str:
    """Return the HTML of a worksheet, or of its answer key if `key` is true."""
    return render_template(
        "worksheet.html", questions=questions, title=title, version=_format_version(seed), key=key
    )


def _format_version(seed: int | None) -> str:
    return "Course numbers" if seed is None else f"Version {seed}"


def iter_exercise_slides(question: Question) -> Iterator[Slide]:
    """Yield the problem's slide, then a question slide and a solution slide for each step.

    An exercise with only one step has no question slide, unless the step is multiple choice.
    """
    figure = build_figure_outputs(question)
    notes = f"Read the problem out. It comes from {question.topic.reference}."
    yield _fill_slide(Slide("The problem", notes, minutes=2), question.prompt, figure)
    numeric_blocks = "\n\n".join(
        part for part in _split_blocks(question.prompt) if re.search(r"\d", part)
    )
    for step_number, step in enumerate(question.steps, 1):
        field = step.field
        subtitle = (
            f"Step {step_number} of {len(question.steps)}" if question.steps[1:] else "Solution"
        )
        hints = (f"**Hint.** {hint}" for hint in step.hints)
        notes = "\n\n".join(["Let the room try it.", *hints])
        question_slide = Slide(field.label, notes, minutes=field.points, subtitle="Your turn")
        if isinstance(field, ChoiceField):
            yield _fill_slide(question_slide, _format_choice(field, question.prompt), figure)
        elif len(question.steps) > 1:
            yield _fill_slide(question_slide, numeric_blocks, figure)
        yield _build_solution_slide(step, subtitle)


def _fill_slide(slide: Slide, text: str, figure: list[NotebookNode]) -> Slide:
    slide.add_markdown(text)
    for output in figure:
        slide.add_output(output)
    return slide


def _build_solution_slide(step: Step, subtitle: str) -> Slide:
    slips = (f"**A slip to watch for.** {slip.explanation}" for slip in step.slips)
    notes = "\n\n".join(["Each click shows one more line.", *slips])
    slide = Slide(step.field.label, notes, minutes=1, subtitle=subtitle)
    lines = _split_blocks(step.working)
    if isinstance(step.field, ChoiceField):  # the final bullets refer to options only by letter
        answer = "\n>\n".join(
            f"> {_format_options(step.field)[index]}" for index in sorted(step.value)
        )
        leading_lines = list(takewhile(lambda line: not line.startswith("- "), lines))
        lines.insert(len(leading_lines), answer)
    for line in lines:
        slide.add_click()
        slide.add_markdown(line)
    return slide


def _format_choice(field: ChoiceField, prompt: str) -> str:
    """Return Markdown for the options. Short ones, such as "I and II only", follow `prompt`."""
    if max(map(len, field.options)) <= MAX_SHORT_OPTION_LENGTH:
        return f"{prompt}\n" + "".join(f"\n> - {option}" for option in _format_options(field))
    return "\n\n".join([f"> Choose {field.expected_format}.", *_format_options(field)])


def _format_options(field: ChoiceField) -> list[str]:
    return [
        f"**{letter}.** {option}"
        for letter, option in zip(field.letters, field.options, strict=True)
    ]


def _split_blocks(markdown: str) -> list[str]:
    """Split `markdown` into paragraphs, tables, formulas, bullets and whole code blocks."""
    return re.findall(r"```.*?```|\S.*?(?=\n\n|\n- |\Z)", markdown, re.DOTALL)
