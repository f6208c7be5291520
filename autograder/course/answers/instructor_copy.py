"""Reads the instructor's source notebook, from which every submission is rebuilt."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from autograder.course.assignments.parts import Part
from autograder.course.gradebook import GradebookRow
from autograder.course.paths import AssignmentPaths
from autograder.in_notebook.notebook_format import PAPER_CELL
from riskclust.errors import UserError

_AUTOTEST = re.compile(r"^\s*#+ *(HASHED )?AUTOTEST", re.MULTILINE)
_HIDDEN_REGIONS = {  # by nbgrader preprocessor: the word in its settings, and the delimiter
    "ClearHiddenTests": ("test", "HIDDEN TESTS"),
    "ClearMarkScheme": ("mark_scheme", "MARK SCHEME"),
}

Json = dict[str, Any]


@dataclass(frozen=True)
class ReleasedNotebook:
    """The gradebook's record of a notebook, written when it was released."""

    name: str
    sources: dict[str, GradebookRow]  # by the cell's name
    graded_cell_names: set[str]  # the names of its answers, tests and tasks
    is_only_notebook: bool  # whether it is the assignment's only notebook


class CellRole(Enum):
    """The purpose of a cell in grading."""

    ANSWER = auto()  # the student's; any points are awarded manually
    TEST = auto()  # an ordinary nbgrader test, which runs beside the student's code
    CHECK = auto()  # of a riskclust exercise, which is marked from plain values
    DISPLAY = auto()  # displays the questions to the student, and is not run in grading
    TASK = auto()  # a person marks the cells that the student adds below it
    LOCKED = auto()
    OPEN = auto()  # not marked for nbgrader, so the student may edit it


@dataclass(frozen=True, eq=False)
class InstructorCell:
    """One cell of the source notebook."""

    name: str  # nbgrader's grade_id, or "" for an open cell
    key: str  # "notebook/name", by which its marks are stored
    column: str  # its heading in the table
    part: Part | None  # the exercise that a check or a written answer belongs to
    id: str  # the notebook's own, or ""
    kind: str  # "code" or "markdown"
    role: CellRole
    source: str  # with the solution or the hidden tests
    released: str  # as in the released notebook
    points: float | None
    metadata: dict[str, Any]
    attachments: dict[str, Any]

    @property
    def label(self) -> str:
        """The cell's name in a message."""
        first_line = self.source.strip().partition("\n")[0]
        return self.name or f"that begins `{first_line[:40]}`"


@dataclass(frozen=True)
class InstructorNotebook:
    """One source notebook."""

    name: str
    cells: tuple[InstructorCell, ...]
    metadata: dict[str, Any]
    parts: Sequence[Part]  # none in an ordinary nbgrader notebook
    assignment: str = ""


def read_instructor_copy(
    paths: AssignmentPaths, row: ReleasedNotebook, parts: Sequence[Part]
) -> InstructorNotebook:
    """Read the source notebook, so that corrections apply at once, with the gradebook's stubs.

    Raise `UserError` if it is not Python, or its graded cells differ from the gradebook's.
    """
    path = paths.source / f"{row.name}.ipynb"
    notebook = _read_with_header_and_footer(path, paths)
    language = notebook["metadata"].get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise UserError(f"{path.name} is in {language}, and only Python can be graded.")
    cells = tuple(_iter_cells(notebook, row, parts, paths))
    original = InstructorNotebook(row.name, cells, notebook["metadata"], parts, paths.name)
    source_names = sorted(
        c.name for c in cells if c.points is not None or c.role is CellRole.ANSWER
    )
    gradebook_names = sorted(row.graded_cell_names)
    if source_names != gradebook_names:
        mismatched_name = next(
            name
            for name in source_names + gradebook_names
            if source_names.count(name) != gradebook_names.count(name)
        )
        raise UserError(
            f"{path.name} and the gradebook disagree about the cell {mismatched_name!r}. "
            f"Undo that change, or run `nbgrader generate_assignment {paths.name} --force`."
        )
    return original


def _read_notebook(path: Path) -> Json:
    try:
        notebook = json.loads(path.read_bytes())
        cells = [cell | {"source": "".join(cell["source"])} for cell in notebook["cells"]]
        return {"cells": cells, "metadata": notebook["metadata"]}
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UserError(f"The instructor's notebook {path} cannot be read: {error}") from error


def _read_with_header_and_footer(path: Path, paths: AssignmentPaths) -> Json:
    notebook, added = _read_notebook(path), paths.config.IncludeHeaderFooter
    files = [added.get("header"), path, added.get("footer")]
    parts = [
        notebook if part is path else _read_notebook(paths.root / part) for part in files if part
    ]
    return notebook | {"cells": [cell for part in parts for cell in part["cells"]]}


def _strip_hidden_regions(source: str, paths: AssignmentPaths) -> str:
    """Return `source` without its hidden tests and mark scheme."""
    for step, (word, text) in _HIDDEN_REGIONS.items():
        begin, end = (
            re.escape(paths.config[step].get(f"{side}_{word}_delimeter", f"{side.upper()} {text}"))
            for side in ("begin", "end")
        )
        source = re.sub(rf"\n.*{begin}(?s:.*?)({end}.*|\Z)", "", f"\n{source}")[1:]
    return source


def _iter_cells(
    notebook: Json, row: ReleasedNotebook, parts: Sequence[Part], paths: AssignmentPaths
) -> Iterator[InstructorCell]:
    parts_by_cell = {name: part for part in parts for name in part.graded_cells}
    roles = {part.get_cell_name("check"): CellRole.CHECK for part in parts}
    roles |= {
        name: CellRole.DISPLAY
        for part in parts
        for name in (PAPER_CELL, part.get_cell_name("show"))
    }
    prefix = "" if row.is_only_notebook else f"{row.name}/"
    for cell in notebook["cells"]:
        metadata, kind, source = cell["metadata"], cell["cell_type"], cell["source"]
        nbgrader_metadata = metadata.get("nbgrader", {})
        role = _get_role(nbgrader_metadata, kind)
        has_points = nbgrader_metadata.get("grade") or nbgrader_metadata.get("task")
        name = "" if role is CellRole.OPEN else nbgrader_metadata.get("grade_id", "")
        role, stub = roles.get(name, role), row.sources.get(name)
        if stub and role is not CellRole.ANSWER and _AUTOTEST.search(source):
            source = stub.source  # generate_assignment has written these tests out
        if stub:
            metadata["nbgrader"] = nbgrader_metadata | {
                "checksum": stub.checksum,
                "cell_type": kind,
            }
        yield InstructorCell(
            name=name,
            key=f"{row.name}/{name}",
            column=prefix + (parts_by_cell[name].id if role is CellRole.CHECK else name),
            part=parts_by_cell.get(name),
            id=cell.get("id", ""),
            kind="code" if kind == "code" else "markdown",
            role=role,
            source=source,
            released=_strip_hidden_regions(stub.source if stub else source, paths),
            points=float(nbgrader_metadata["points"]) if has_points else None,
            metadata=metadata,
            attachments=cell.get("attachments", {}),
        )


def _get_role(nbgrader_metadata: Json, kind: str) -> CellRole:
    if nbgrader_metadata.get("solution"):
        return CellRole.ANSWER
    if nbgrader_metadata.get("task"):
        return CellRole.TASK
    if nbgrader_metadata.get("grade"):
        return CellRole.TEST if kind == "code" else CellRole.TASK
    return CellRole.LOCKED if nbgrader_metadata.get("locked") else CellRole.OPEN
