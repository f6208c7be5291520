"""Builds the notebook that the formgrader and `nbgrader generate_feedback` display.

Both embed a notebook's HTML unescaped, so all of the student's Markdown is sanitized.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from autograder.course.answers.instructor_copy import CellRole, InstructorNotebook
from autograder.course.answers.rebuild import RebuiltCell
from autograder.course.answers.run_notebook import NotebookRun
from autograder.course.grading.notebook_marker import truncate_source
from autograder.course.grading.student_markdown import Attachments, render_student_markdown
from autograder.course.sandbox.session import KernelReply
from autograder.in_notebook.notebook_format import PAPER_CELL, RUBRIC_PREFIX

# Without any of these, Markdown can hold no tag, link, diagram or TeX command.
_ACTIVE_MARKUP = ("<", "[", "\\", "&", "://", "```", "~~~")


def serialize_run(run: NotebookRun, outputs: Mapping[str, list[str]]) -> str:
    """Return the notebook as JSON. `outputs` is Markdown for cells that were not run, by name."""
    cells = []
    for cell in run.rebuilt.cells:
        original = cell.original
        stored = _build_cell(
            cell.kind, original.metadata if original else {}, _get_displayed_source(cell)
        )
        cells.append(stored)
        if cell.kind == "code":
            texts = outputs.get(cell.name, [])
            texts = [*map(_sanitize_check_output, texts)] if cell.role is CellRole.CHECK else texts
            markdown_outputs = [_build_display_output("text/markdown", text) for text in texts]
            stored["outputs"] = markdown_outputs or _build_outputs(cell, run.get_reply(cell))
        elif original and (not cell.submitted or stored["source"] == original.released):
            stored["attachments"] = original.attachments
        else:
            attachments = cell.submitted.images if cell.submitted else {}
            stored["source"] = sanitize_markdown(stored["source"], attachments)
    return _serialize_notebook(cells, run.rebuilt.original)


def serialize_placeholder(original: InstructorNotebook) -> str:
    """Return the unanswered notebook as JSON, for work that must be read in submitted/."""
    note = "**This work could not be graded.** Read it in `submitted/`, and give its marks here."
    cells = [_build_cell("markdown", {}, note)]
    cells += [
        _build_cell(c.kind, c.metadata, c.released) for c in original.cells if c.name != PAPER_CELL
    ]
    return _serialize_notebook(cells, original)


def _build_cell(kind: str, metadata: dict[str, Any], source: str) -> dict[str, Any]:
    code_fields: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **code_fields}


def _serialize_notebook(cells: list[dict[str, Any]], original: InstructorNotebook) -> str:
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)]
    version = {"nbformat": 4, "nbformat_minor": 5}
    return json.dumps({"cells": cells, "metadata": original.metadata, **version})


def sanitize_markdown(markdown: str, attachments: Attachments | None = None) -> str:
    """Return Markdown with the same text, mathematics and attachments, and no active content."""
    if any(token in markdown for token in _ACTIVE_MARKUP):
        return render_student_markdown(markdown, attachments)
    return markdown


@lru_cache(maxsize=1024)
def _sanitize_check_output(markdown: str) -> str:
    """Sanitize a step's message, which can quote the student. Return a rubric unchanged."""
    return markdown if markdown.startswith(RUBRIC_PREFIX) else sanitize_markdown(markdown)


def _get_displayed_source(cell: RebuiltCell) -> str:
    if cell.role is CellRole.DISPLAY and cell.name == PAPER_CELL:  # it packs every paper
        return cell.source.partition("\n")[0]
    return truncate_source(cell.source) if cell.submitted else cell.source


def _build_display_output(kind: str, content: str) -> dict[str, Any]:
    return {"output_type": "display_data", "data": {kind: content}, "metadata": {}}


def _build_outputs(cell: RebuiltCell, reply: KernelReply) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = [
        _build_display_output("image/png", content)
        if kind == "image"
        else {"output_type": "stream", "name": kind, "text": content}
        for kind, content in reply.outputs
    ]
    if reply.failed:
        location = (
            f" (line {reply.line})" if reply.line and cell.role is not CellRole.ANSWER else ""
        )
        outputs.append(
            {
                "output_type": "error",
                "ename": re.sub(r"\W", "", reply.error) or "Stopped",
                "evalue": reply.message,
                "traceback": [f"This cell{location} {reply.failure_message}."],
            }
        )
    return outputs
