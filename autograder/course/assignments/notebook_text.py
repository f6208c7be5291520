"""Formats the Markdown text of a released notebook."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence

from autograder.course.assignments.catalog import report_exercise_errors
from autograder.course.assignments.parts import Part
from autograder.course.assignments.settings import Assignment
from autograder.formatting import format_count, join_with_and
from autograder.in_notebook.notebook_format import RUBRIC_PREFIX
from autograder.marking.question import Question, describe_field
from autograder.marking.steps import WrittenStep
from autograder.marking.verdict import Verdict
from autograder.parser.fields import Field

WRITTEN_ANSWER_PROMPT = "✍ *Double-click this line, and type your answer in place of the capitals.*"
"""This is in the answer cell itself, so that following it puts the answer in the marked cell."""

_IMPORTS_LIBRARY = re.compile(r"\b(import|from) riskclust\b")
_figure_cache: dict[str, str] = {}  # drawing is slow, and a class shares a few figures


def format_points(number: float) -> str:
    return format_count(number, "point")


def format_introduction(
    assignment: Assignment, parts: tuple[Part, ...], questions: Sequence[Question]
) -> str:
    kinds = {field.kind for part in parts for field in (*part.fields, *part.written)}
    total = sum(sum(part.cell_points) for part in parts)
    facts = [f"{format_count(len(parts), 'question')}, {format_points(total)}."]
    if due := assignment.due:
        zone = due.strftime("%z")
        facts.append(f"Due {due:%A} {due.day} {due:%B %Y at %H:%M} (UTC{zone[:3]}:{zone[3:]}).")
    if late := assignment.late:
        limit_text = f", up to {late.max_percent:g}%" if late.max_percent < 100 else ""
        facts.append(f"Late work loses {late.percent_per_day:g}% for each day begun{limit_text}.")

    steps = [
        "**Choose Run all** each time you open this notebook. In Colab and VS Code it is a button "
        "at the top, and in JupyterLab it is in the Run menu. If asked for a kernel, choose Python."
    ]
    if assignment.per_student:
        steps[0] += " Your questions then appear, with your own numbers."
        steps.insert(0, "**Type your student id** below, between the quotation marks.")
    if kinds - {"function", "written"}:
        steps.append(
            "**Type each answer between the quotation marks** under its question, as you would "
            'write it: `"7/9"`, `"(0.78, -6)"` or `"B"`. A table can take a line for each row. '
            "If you know Python, you may put code in place of the quotation marks."
        )
    if "function" in kinds:
        steps.append(
            "**Write each function** in place of the line `raise NotImplementedError()`. It will "
            "be tried on inputs that you have not seen. Add cells of your own to try it first."
        )
    if "written" in kinds:
        steps.append("**An answer in words** has a cell of its own under its question.")
    steps += [
        "**Choose Run all again, and read the check** under each answer. It shows how the answer "
        "is read, or that it is blank. It does not say whether it is right.",
        "**Save, and hand in this `.ipynb` file.** In Colab, get it with File > Download > "
        "Download .ipynb.",
    ]
    listed = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    return "\n\n".join(
        [f"# {assignment.title}", " ".join(facts), _format_requirements(questions), listed]
    )


def _format_requirements(questions: Sequence[Question]) -> str:
    """Say which questions need riskclust. No install command is given: the name may be squatted."""
    numbers = [str(n) for n, q in enumerate(questions, 1) if _IMPORTS_LIBRARY.search(q.prompt)]
    if not numbers:
        return "This notebook works as it is in Colab, VS Code or Jupyter."
    question_list = f"{'questions' if numbers[1:] else 'question'} {join_with_and(numbers)}"
    return (
        f"**You need the riskclust library for {question_list}.** "
        "It does not come with Colab, VS Code or Jupyter. "
        "Install it from the folder or address that your instructor gives you."
    )


def format_heading(number: int, part: Part) -> str:
    return f"## {number}. {part.title} ({format_points(sum(part.cell_points))})"


def format_prompt(question: Question) -> str:
    """Return the question's prompt, with its figure embedded if it has one."""
    if not (figure := question.figure):
        return question.prompt
    key = json.dumps([question.id, figure.alt, question.givens])
    if key not in _figure_cache:
        with report_exercise_errors(f"The picture of {question.id} failed"):
            # Colab and VS Code show no SVG in Markdown, and a PNG at its size in pixels.
            _figure_cache[key] = b64encode(figure.draw().png(dpi=100)).decode()
    alt = figure.alt.replace("[", "(").replace("]", ")")
    return f"{question.prompt}\n\n![{alt}](data:image/png;base64,{_figure_cache[key]})"


def format_question(question: Question) -> str:
    """Return the prompt and the steps, each with the variable that holds its answer."""
    fields = [step.field for step in question.steps]
    steps = [f"{_format_variable(field)}{describe_field(field)}" for field in fields]
    if len(steps) > 1:
        steps = [f"{number}. {step}" for number, step in enumerate(steps, 1)]
    return "\n\n".join([format_prompt(question), *steps])


def format_marks(verdict: Verdict, part: Part) -> str:
    """Return each step's outcome. The score is omitted, since a decision may change it."""
    steps = (verdict.steps[field.name] for field in part.fields)
    points_per_mark = part.points / (verdict.max_score or 1)
    return "\n\n".join(
        f"{m.outcome.symbol} **{m.label}** "
        f"({format_points(points_per_mark * m.max_score)}) — {m.message}"
        for m in steps
    )


def format_rubric(question: Question, part: Part) -> str:
    points_per_mark = {
        f.name: n / f.points for f, n in zip(part.written, part.cell_points[1:], strict=True)
    }
    sections = []
    for step in question.steps:
        if isinstance(step, WrittenStep):
            points = format_points(points_per_mark[step.field.name])
            criteria = "\n".join(f"- {criterion}" for criterion in step.rubric)
            sections.append(f"{RUBRIC_PREFIX} {step.field.label}** ({points} a line)\n\n{criteria}")
    return "\n\n".join(sections)


def _format_variable(field: Field) -> str:
    return "" if field.kind in ("function", "written") else f"`{field.name}`: "
