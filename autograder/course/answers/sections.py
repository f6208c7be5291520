"""Assigns the student's cells to graded cells."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.answers.rebuild import RebuiltCell, find_defined_names
from autograder.in_notebook.notebook_format import ID_CELL


@dataclass(frozen=True)
class GradedSection:
    """A graded cell and the student's cells that belong to it."""

    cell: InstructorCell
    rebuilt: RebuiltCell
    work: list[RebuiltCell]
    answers: list[RebuiltCell]  # those that its mark depends on

    @property
    def digest(self) -> str:
        """A hash of the answer cells, and of the added cells that define a name used in them."""
        words = {word for cell in self.answers for word in re.findall(r"\w+", cell.source)}
        added = (
            c for c in self.work if c.original is None and find_defined_names([c.source]) & words
        )
        cells = dict.fromkeys([*self.answers, *added])
        content = [(c.source.strip(), c.submitted.images) for c in cells if c.submitted]
        return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def split_sections(cells: Sequence[RebuiltCell]) -> list[GradedSection]:
    """Return a section for each graded cell.

    A test gets the student's cells above it. A task or a written answer gets the cells added below.
    """
    sections: list[GradedSection] = []
    work: list[RebuiltCell] = []
    answers: list[RebuiltCell] = []
    is_after_test = False
    above: GradedSection | None = None
    for rebuilt in cells:
        cell = rebuilt.original
        if cell is None:
            task = above and above.cell.role is CellRole.TASK
            if above and (task or rebuilt.kind == above.cell.kind):
                above.work.append(rebuilt)
                above.answers.append(rebuilt)
            else:
                work.append(rebuilt)
            continue
        above = None
        if cell.role is CellRole.ANSWER and cell.kind == "code" and cell.name != ID_CELL:
            answers = [rebuilt] if is_after_test else [*answers, rebuilt]
            is_after_test = False
        if cell.role in (CellRole.TEST, CellRole.CHECK):
            sections.append(GradedSection(cell, rebuilt, work, answers))
            work, is_after_test = [], True
        elif cell.points is not None:
            answer_cells = [rebuilt] if cell.role is CellRole.ANSWER else []
            above = GradedSection(cell, rebuilt, answer_cells, answer_cells.copy())
            sections.append(above)
        elif cell.role is CellRole.ANSWER and cell.name != ID_CELL:
            work.append(rebuilt)
    if sections:
        sections[-1].work.extend(work)
    return sections
