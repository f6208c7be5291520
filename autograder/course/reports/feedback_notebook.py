"""A student's feedback as a notebook, for Canvas, which gives it the submitted file's name.

It is all Markdown, so it displays without being run or trusted. It names no student, as Canvas
shows it to a whole group.
"""

import json
import re
from collections.abc import Iterator

from autograder.course.assignments.papers import Paper
from autograder.course.grading.record import QuestionResult, WorkCell
from autograder.course.reports import feedback
from autograder.course.reports.feedback import PageSection
from autograder.course.reports.pages import format_score
from autograder.course.scoring.results import Result
from autograder.marking.verdict import Outcome

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_ESCAPES = {ord(sign): f"&#{ord(sign)};" for sign in "\\`*_[]<>&$|#~"} | {ord("\n"): "<br>"}
# As in `student_markdown`, sums of money do not open a formula.
_FORMULA = re.compile(r"(\$\$[^$]+\$\$|(?<![\\\d$])\$(?!\s)[^$]+(?<![\s\\])\$(?!\d))")
# What could link, load, restyle the page or redefine a command, in TeX or in Markdown.
_ACTIVE_TEX = re.compile(
    r"`|\]\s*[(\[:]|://|www\.|\\(href|url|style|class|css|html|data|require|mml|unicode|bbox"
    r"|include|[gex]?def|let|(re)?new|Declare)"
)


def render_notebook(
    result: Result, *, title: str, paper: Paper | None = None, show_solutions: bool = False
) -> str:
    sections = feedback.build_sections(result, paper, show_solutions)
    texts = [_iter_overview_blocks(result, title, sections)]
    texts += [
        _iter_section_blocks(section_number, part, show_solutions)
        for section_number, part in enumerate(sections, 1)
    ]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(t)} for t in texts]
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": _KERNEL}, "nbformat": 4, "nbformat_minor": 4}
    )


def _iter_overview_blocks(result: Result, title: str, sections: list[PageSection]) -> Iterator[str]:
    yield f"# Feedback: {_escape_text(title)}"
    yield f"**Your mark: {_format_marks(result.score, result.max_score)}**"
    yield from map(_escape_text, feedback.list_notices(result))
    rows = []
    for number, section in enumerate(sections, 1):
        marks = _format_marks(section.score, section.max_score)
        rows.append(f"| {number}. {_escape_text(section.title)} | {marks} |")
    rows += [f"| Late | −{format_score(result.penalty)} |"] if result.penalty else []
    yield "\n".join(["| Question | Marks |", "|:--|--:|", *rows])
    if topics := feedback.find_topics_to_reread(result):
        yield "### What to reread"
        for topic, slips in topics.items():
            yield " ".join(
                [f"- **{_escape_text(topic.heading)}.**", *(f"{_escape_text(s)}." for s in slips)]
            )


def _iter_section_blocks(
    section_number: int, section: PageSection, show_solutions: bool
) -> Iterator[str]:
    marks = _format_marks(section.score, section.max_score)
    yield f"## {section_number}. {_escape_text(section.title)} ({marks})"
    yield section.prompt
    for question in section.questions:
        if task := section.tasks.get(question.cell):
            yield f"**{task}** ({_format_marks(question.score, question.max_score)})"
        if question.cause:
            yield f"> {_escape_text(question.cause)}"
        yield from _iter_step_blocks(question, section)
        if question.work and (section.has_code or question.cause or not question.steps):
            yield "Your work:"
            yield from (block for cell in question.work for block in _iter_work_blocks(cell))
        for line in section.list_rubric_lines(question):
            symbol = (Outcome.CORRECT if line.score else Outcome.WRONG).symbol
            yield f"{symbol} {line.text} ({_format_marks(line.score, line.max_score)})"
        if adjustment := feedback.format_adjustment(question):
            score = format_score(question.score or 0)
            yield f"Your instructor set this mark to {score} ({adjustment})."
        if question.comment:
            yield _format_comment(question.comment)
        if show_solutions and question.test:
            yield from ("### The test", _format_code_block(question.test, "python"))
    if section.solution:
        yield from ("### Worked solution", section.solution)


def _iter_step_blocks(question: QuestionResult, section: PageSection) -> Iterator[str]:
    for step, score, max_score, is_given in feedback.list_step_marks(question):
        marks = _format_marks(score, max_score)
        yield f"{Outcome(step.outcome).symbol} **{step.label}** ({marks})"
        yield from (f"- {option}" for option in section.options.get(step.name, ()))
        if step.outcome != Outcome.BLANK and step.answer is not None:
            answer = _format_inline_code(feedback.format_answer(step.answer))
            yield f"You gave {answer}. {step.message}"
        else:
            yield step.message
        if is_given:
            yield "You have the marks for this step all the same."
        if step.comment:
            yield _format_comment(step.comment)


def _iter_work_blocks(cell: WorkCell) -> Iterator[str]:
    if cell.kind == "code":
        yield _format_code_block(cell.source, "python")
    else:
        yield f"> {_escape_except_formulas(cell.source)}"
    if cell.printed:
        yield _format_code_block(cell.printed)
    for image in cell.images:
        yield f"![A picture that your code drew](data:image/png;base64,{image})"


def _format_marks(score: float | None, max_score: float) -> str:
    return f"{format_score(score or 0)} / {format_score(max_score)}"


def _format_comment(text: str) -> str:
    return f"> **From your instructor:** {_escape_text(text)}"


def _escape_text(text: str) -> str:
    return "\n".join(text.splitlines()).translate(_ESCAPES)


def _escape_except_formulas(markdown: str) -> str:
    """Escape a student's Markdown as `_escape_text` does, but leave inert formulas for MathJax."""
    pieces = _FORMULA.split("\n".join(markdown.splitlines()))
    return "".join(
        " ".join(piece.split()).replace("<", r"\lt ").replace(">", r"\gt ")
        if index % 2 and not _ACTIVE_TEX.search(piece)
        else piece.translate(_ESCAPES)
        for index, piece in enumerate(pieces)
    )


def _build_fence(code: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `code`, so `code` cannot close it."""
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", code))])


def _format_inline_code(code: str) -> str:
    return f"{_build_fence(code, 1)} {' '.join(code.split())} {_build_fence(code, 1)}"


def _format_code_block(code: str, language: str = "") -> str:
    return f"{_build_fence(code, 3)}{language}\n{code}\n{_build_fence(code, 3)}"
