"""Finds work that looks like an answer but was not counted, so that a zero can be reviewed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.rebuild import RebuiltCell, RebuiltNotebook, find_defined_names
from autograder.course.answers.sections import split_sections
from autograder.course.assignments.parts import Part
from autograder.in_notebook.notebook_format import ID_CELL, STUDENT_ID
from autograder.parser.answer_cell import can_parse
from autograder.parser.fields import Field

_SENTENCE = re.compile(r"([^\W\d]+,? ){4}[^\W\d]")
_DOCUMENT_SUFFIXES = (".pdf", ".doc", ".docx", ".xlsx", ".jpg", ".jpeg", ".png", ".heic")


def find_line_for_blanks(
    notebook: RebuiltNotebook, part: Part, blanks: Sequence[Field], failed: bool
) -> str:
    """Return a line that could answer one of `blanks`, or an empty string.

    The line is under the exercise's heading, or names a step elsewhere. If the code `failed`, a
    line of it counts only if it has a number beside a step's name.
    """
    cells, names = notebook.cells, {field.name.casefold() for field in blanks}
    exercise_cells = _list_exercise_cells(cells, part)
    for line in _iter_student_lines(exercise_cells, skipped_fields=part.fields):
        words = set(re.findall(r"\w+", line.casefold()))
        named, number = names & words, re.search(r"\d", line)
        if failed:
            if named and number and not re.search(r"\w[(\[]|=", line):
                return line
        elif named or number or any(can_parse(f, line.strip("#>*_ ")) for f in blanks):
            return line
    markdown_cells = [cell for cell in exercise_cells if cell.kind == "markdown"]
    if prose := next(_iter_student_lines(markdown_cells), ""):
        return prose
    # Several exercises may use one name, so a misplaced answer needs a manual review.
    stray_cells = [
        *_take_added_cells(reversed(cells)),
        *(c for c in _take_until_heading(cells) if not c.original),
    ]
    lines = list(
        _iter_student_lines(c for c in stray_cells if not (failed and c in exercise_cells))
    )
    for other in notebook.original.parts:
        if other is not part:
            lines += _iter_student_lines(
                _list_exercise_cells(cells, other), other.fields, everywhere=True
            )
    for line in lines:
        if names & {name.casefold() for name in find_defined_names([line.replace(":", "=")])}:
            return line
    return ""


def find_misplaced_prose(cells: Sequence[RebuiltCell], answer: RebuiltCell) -> list[RebuiltCell]:
    """Return the adjacent cells and the later prose that could be the blank written `answer`."""
    counted_cells = {
        cell for other in split_sections(cells) if other.rebuilt != answer for cell in other.answers
    }
    cells = [cell for cell in cells if cell.original or cell not in counted_cells]
    index = cells.index(answer)
    above, below = cells[:index], cells[index + 1 :]
    part = answer.original and answer.original.part
    exercise_cells = _list_exercise_cells(cells, part) if part else []
    candidates = {*_take_added_cells(reversed(above)), *_take_added_cells(below)}
    candidates |= {
        c for c in (*below, *exercise_cells) if c.original is None and c.kind == "markdown"
    }
    for cell in exercise_cells:
        if any("#" in line or _SENTENCE.search(line) for line in _iter_student_lines([cell])):
            candidates.add(cell)
    return [cell for cell in cells if cell in candidates]


def list_documents(files: Iterable[str]) -> list[str]:
    """Return the names of the documents and images, which could contain answers."""
    return [name for name in files if name.lower().endswith(_DOCUMENT_SUFFIXES)]


def extract_id_cell_note(cells: Sequence[RebuiltCell]) -> str:
    """Return the text that the student wrote in the id cell, apart from the id."""
    lines = _iter_student_lines(cell for cell in cells if cell.name == ID_CELL)
    return " ".join(
        re.sub(rf"(?i)^{STUDENT_ID}\s*=[^#]*", "", line).strip("# ") for line in lines
    ).strip()


def _iter_student_lines(
    cells: Iterable[RebuiltCell], skipped_fields: Sequence[Field] = (), everywhere: bool = False
) -> Iterator[str]:
    """Yield the lines that the student wrote.

    Assignments to `skipped_fields` are omitted in answer cells, and with `everywhere` in all cells.
    """
    names = "|".join(field.name for field in skipped_fields) or "$"
    for cell in cells:
        released_lines = cell.original.released.splitlines() if cell.original else []
        if cell.submitted and not (cell.original and cell.kind == "markdown"):
            for line in cell.source.splitlines()[:1000]:
                counted = cell.original or everywhere
                rest = re.sub(rf"(?i)^\s*({names})\s*=[^#]*", "", line) if counted else line
                if rest.strip() and line not in released_lines:
                    yield rest.strip()[:200]


def _list_exercise_cells(cells: Sequence[RebuiltCell], part: Part) -> list[RebuiltCell]:
    start = [cell.name for cell in cells].index(part.get_cell_name("question"))
    return _take_until_heading(cells[start + 1 :])


def _take_until_heading(cells: Sequence[RebuiltCell]) -> list[RebuiltCell]:
    return list(
        takewhile(lambda c: not (c.role is CellRole.LOCKED and c.name.endswith("-question")), cells)
    )


def _take_added_cells(cells: Iterable[RebuiltCell]) -> list[RebuiltCell]:
    """Return the leading added cells, up to the first of the instructor's."""
    return list(takewhile(lambda cell: cell.original is None, cells))
