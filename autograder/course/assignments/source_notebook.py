"""Builds an assignment's source notebook, which is the same for the whole class.

No locked cell contains a key or a hidden test, so no page that nbgrader generates can leak one.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.course.assignments import answer_code, notebook_text, setup_cell
from autograder.course.assignments.papers import SHARED, Release
from autograder.course.assignments.parts import Part, list_automatic_fields
from autograder.in_notebook import notebook_format
from autograder.in_notebook.notebook_format import (
    ASSIGNMENT_KEY,
    EXAMPLE_ID,
    ID_CELL,
    INTRO_CELL,
    PAPER_CELL,
    STUDENT_ID,
)
from autograder.marking.question import Question
from autograder.parser.fields import Field, FunctionField

Questions = Mapping[str, Mapping[str, Question]]
"""By exercise, then by the owner of the paper."""

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def build_source_notebook(release: Release, questions: Questions, edition: str) -> NotebookNode:
    """Return the instructor's notebook, from which nbgrader generates the released one."""
    shared = [questions[part.id][SHARED] for part in release.parts]
    introduction = notebook_text.format_introduction(release.assignment, release.parts, shared)
    cells = [
        _build_cell(new_markdown_cell, INTRO_CELL, introduction),
        _build_cell(new_code_cell, "setup", "import numpy as np  # for those who work in Python"),
        _build_paper_cell(release, questions, edition),
    ]
    cells[0].metadata[ASSIGNMENT_KEY] = release.assignment.name
    if release.assignment.per_student:
        blank = f'# Type your student id between the quotation marks.\n{STUDENT_ID} = ""'
        filled = _wrap_solution(f'{STUDENT_ID} = "{EXAMPLE_ID}"')
        cells.append(_build_cell(new_code_cell, ID_CELL, f"{blank}\n{filled}", solution=True))
    for number, part in enumerate(release.parts, 1):
        cells += _iter_exercise_cells(
            number, part, questions[part.id], release.assignment.per_student
        )
    riskclust_metadata = {"version": notebook_format.VERSION, "assignment": release.assignment.name}
    metadata = {
        "kernelspec": _KERNEL,
        "language_info": {"name": "python"},
        "riskclust": riskclust_metadata,
    }
    return new_notebook(cells=cells, metadata=metadata)


def fill_answers(
    notebook: Mapping[str, Any],
    parts: tuple[Part, ...],
    student_id: str,
    answers: Mapping[str, Mapping[str, Any]],
) -> NotebookNode:
    """Return a copy of `notebook` with `student_id` and `answers`, keyed by exercise, filled in."""
    sources = {ID_CELL: f"{STUDENT_ID} = {student_id!r}"}
    for number, part in enumerate(parts, 1):
        exercise_answers = answers.get(part.id, {})
        code = answer_code.format_cell(part.fields, exercise_answers)
        sources[part.get_cell_name("answer")] = _add_question_header(number, code)
        sources |= {
            part.get_written_cell_name(f): exercise_answers[f.name]
            for f in part.written
            if f.name in exercise_answers
        }
    copy = nbformat.from_dict(notebook)
    for cell in copy.cells:
        cell.source = sources.get(get_grade_id(cell), cell.source)
    return copy


def get_grade_id(cell: Mapping[str, Any]) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def _build_paper_cell(release: Release, questions: Questions, edition: str) -> NotebookNode:
    """Return the setup cell, with each distinct version once and each id's version indexes."""
    assignment = release.assignment
    exercises: dict[str, list[dict[str, Any]]] = {}
    indexes_by_owner: dict[str, list[int]] = {}
    for part in release.parts:
        versions = exercises[part.id] = []
        indexes_by_text: dict[str, int] = {}
        for owner, question in questions[part.id].items():
            text = notebook_text.format_question(question) if assignment.per_student else ""
            fields = [field.to_json() for field in list_automatic_fields(question)]
            if indexes_by_text.setdefault(text, len(versions)) == len(versions):
                versions.append({"text": text, "fields": fields})
            indexes_by_owner.setdefault(owner, []).append(indexes_by_text[text])
    logins = {EXAMPLE_ID: SHARED} | release.logins if assignment.per_student else {}
    papers = {
        notebook_format.hash_student_id(assignment.name, id_): indexes_by_owner[owner]
        for id_, owner in logins.items()
    }
    written_ids = [part.id for part in release.parts if part.written]
    version_indexes = dict(sorted(papers.items()))
    packed = notebook_format.pack_paper(assignment.name, exercises, version_indexes, written_ids)
    cell = _build_cell(new_code_cell, PAPER_CELL, setup_cell.build_source(edition, packed))
    cell.metadata.jupyter = {"source_hidden": True}
    cell.metadata.cellView = "form"  # Colab then shows only the cell's @title
    return cell


def _iter_exercise_cells(
    number: int, part: Part, questions: Mapping[str, Question], per_student: bool
) -> Iterator[NotebookNode]:
    key = questions[SHARED].key
    text = [notebook_text.format_heading(number, part)]
    text += [] if per_student else [notebook_text.format_question(questions[SHARED])]
    yield _build_cell(new_markdown_cell, part.get_cell_name("question"), "\n\n".join(text))
    if per_student:
        yield _build_cell(new_code_cell, part.get_cell_name("show"), f'paper.show("{part.id}")')

    labels = {}
    for index, step in enumerate(questions[SHARED].steps):
        spellings = {question.steps[index].field.label for question in questions.values()}
        labels[step.field.name] = step.field.label if len(spellings) == 1 else f"Step {index + 1}"
    if part.fields:
        code = _add_question_header(number, _format_answer_code(part.fields, labels, key))
        yield _build_cell(new_code_cell, part.get_cell_name("answer"), code, solution=True)
    for field, points in zip(part.written, part.cell_points[1:], strict=True):
        name = part.get_written_cell_name(field)
        task = f"**{labels[field.name]}** ({notebook_text.format_points(points)})"
        yield _build_cell(new_markdown_cell, f"{name}-task", task)
        answer = f"{notebook_text.WRITTEN_ANSWER_PROMPT}\n\n{_wrap_solution(key[field.name])}"
        yield _build_cell(new_markdown_cell, name, answer, solution=True, points=points)
    check = f'paper.check("{part.id}")'
    yield _build_cell(new_code_cell, part.get_cell_name("check"), check, points=part.points)


def _add_question_header(number: int, code: str) -> str:
    return f"{notebook_format.format_answer_marker(number)}\n\n{code}"


def _format_answer_code(
    fields: tuple[Field, ...], labels: Mapping[str, str], key: dict[str, Any]
) -> str:
    """Return the blanks followed by the key, so that clearing the solution leaves the blanks."""
    blanks, keys = [], []
    for field in fields:
        if isinstance(field, FunctionField):
            body = answer_code.format_function_body(key[field.name])
            solution = textwrap.indent(_wrap_solution(body), "    ")
            blanks.append(f"def {field.signature}:\n{solution}")
        else:
            comment = _strip_markdown(labels[field.name])
            blanks.append(f"# {comment}\n{answer_code.format_statement(field, None)}")
            keys.append(answer_code.format_statement(field, key[field.name]))
    code = "\n\n".join(blanks)
    if keys:
        code += "\n" + _wrap_solution("\n".join(keys))
    return code


def _strip_markdown(markdown: str) -> str:
    return " ".join(re.sub(r"\\(text|mathrm)\b|[$\\{}`]|\*\*", "", markdown).split())


def _wrap_solution(code: str) -> str:
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def _build_cell(
    make_cell: Any, name: str, text: str, *, solution: bool = False, points: float | None = None
) -> NotebookNode:
    """Return an nbgrader cell, which is locked unless `solution` is set."""
    nbgrader = {
        "grade_id": name,
        "schema_version": 3,
        "solution": solution,
        "locked": not solution,
        "task": False,
        "grade": points is not None,
    } | ({} if points is None else {"points": points})
    return make_cell(text, id=notebook_format.make_cell_id(name), metadata={"nbgrader": nbgrader})
