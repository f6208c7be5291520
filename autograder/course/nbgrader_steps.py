"""The preprocessors and the export plugin that riskclust adds to nbgrader's commands."""

import csv
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, GenerateFeedback
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from nbgrader.preprocessors.base import NbGraderPreprocessor
from traitlets.config import Config

from autograder.course.formgrader_hook import watch_gradebook
from autograder.course.paths import AssignmentPaths
from autograder.course.workspace import build_sqlite_url
from autograder.in_notebook.notebook_format import ASSIGNMENT_KEY, RUBRIC_PREFIX
from riskclust.errors import UserError
from riskclust.tables import escape_formula
lazy from autograder.course.pipeline.sync import sync_gradebook

_ASSIGNMENT_COLUMNS = ("assignment", "duedate", "timestamp")
_NAME_COLUMNS = ("last_name", "first_name", "email")
_SCORE_COLUMNS = ("raw_score", "late_submission_penalty", "score")
_STUB = "\n# YOUR CODE HERE\nraise NotImplementedError()"


def install_steps(c: Config) -> None:
    """Add riskclust's grader, export plugin and preprocessors to the configuration `c`."""
    watch_gradebook()
    database = Path(c.CourseDirectory.get("root", "."), "gradebook.db").absolute()
    if (url := build_sqlite_url(database)) != f"sqlite:///{database}":  # nbgrader's default
        c.CourseDirectory.setdefault("db_url", url)
    c.Autograde.exporter_class = "autograder.course.grading.plugin.Grader"
    c.ExportApp.plugin_class = CsvExport
    release_steps = insert_drop_stub(GenerateAssignment.preprocessors.default())
    c.GenerateAssignment.preprocessors = [*release_steps, NameAssignment]
    c.GenerateFeedback.preprocessors = [HideKeys, *GenerateFeedback.preprocessors.default()]


def insert_drop_stub(preprocessors: list[Any]) -> list[Any]:
    """Return `preprocessors` with `DropStub` directly after `ClearSolutions`."""
    steps = [step for step in preprocessors if step is not DropStub]
    if ClearSolutions in steps:
        steps.insert(steps.index(ClearSolutions) + 1, DropStub)
    return steps


class DropStub(NbGraderPreprocessor):
    """Removes nbgrader's `raise` stub from riskclust's answer cells, which already have blanks."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if "riskclust" in nb.metadata:
            for cell in nb.cells:
                cell.source = cell.source.removesuffix(_STUB)
        return nb, resources


class NameAssignment(NbGraderPreprocessor):
    """Labels a notebook with its assignment, to distinguish it from a retake with the same text.

    The label is in a cell's metadata, because an editor may drop the notebook's metadata.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if nb.cells:
            for cell in nb.cells:  # the source may have been made from a released notebook
                cell.metadata.pop(ASSIGNMENT_KEY, None)
            nb.cells[0].metadata[ASSIGNMENT_KEY] = resources["nbgrader"]["assignment"]
        return nb, resources


class HideKeys(NbGraderPreprocessor):
    """Removes rubrics, mark schemes and hidden tests from nbgrader's feedback pages."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, index: int
    ) -> tuple[NotebookNode, Any]:
        original_source = cell.source
        if not utils.is_solution(cell) and (utils.is_grade(cell) or utils.is_task(cell)):
            for clear in (ClearHiddenTests, ClearMarkScheme):
                settings = {**self.config[clear.__name__], "enforce_metadata": False}
                clear(**settings).preprocess_cell(cell, resources, index)
        if cell.cell_type == "code":
            has_hidden_text = cell.source != original_source  # a traceback would quote it
            cell.outputs = [out for out in cell.outputs if not (has_hidden_text or _is_rubric(out))]
        return cell, resources


class CsvExport(CsvExportPlugin):
    """Writes nbgrader's CSV with every decision applied, and no score for an excused student.

    nbgrader's plugin does not quote fields, so `Smith, Jr.` would shift the scores by a column.
    """

    def export(self, gradebook: Gradebook) -> None:
        names, ids = [*map(str, self.assignment)], [*map(str, self.student)]
        rows: list[list[Any]] = [
            [*_ASSIGNMENT_COLUMNS, "student_id", *_NAME_COLUMNS, *_SCORE_COLUMNS, "max_score"]
        ]
        for assignment in (row for row in gradebook.assignments if not names or row.name in names):
            excused = self._sync_assignment(assignment.name)
            gradebook.db.commit()  # expires the cached rows
            max_score = assignment.max_score
            submissions = {row.student_id: row for row in assignment.submissions}
            for student in (row for row in gradebook.students if not ids or row.id in ids):
                submission = submissions.get(student.id)
                raw = min(submission.score, max_score) if submission else 0.0
                penalty = submission.late_submission_penalty if submission else 0.0
                scores = (
                    ("",) * 3 if student.id in excused else (raw, penalty, max(raw - penalty, 0.0))
                )
                student_cells = (
                    escape_formula(getattr(student, name) or "") for name in ("id", *_NAME_COLUMNS)
                )
                times = assignment.duedate, submission and submission.timestamp
                rows.append([assignment.name, *times, *student_cells, *scores, max_score])
        target = self.to or "grades.csv"
        self.log.info("Exporting grades to %s", target)
        with Path(target).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)

    def _sync_assignment(self, name: str) -> set[str]:
        """Write new decisions to the gradebook, and return the ids of the excused students."""
        course = getattr(self.parent, "coursedir", None)
        try:
            results = sync_gradebook(AssignmentPaths(course, name)).results if course else []
        except UserError as error:
            self.log.warning("The marks of %s are as they were last graded: %s", name, error)
            return set()
        return {result.student for result in results if result.status == "excused"}


def _is_rubric(output: NotebookNode) -> bool:
    return bool(output.get("data", {}).get("text/markdown", "").startswith(RUBRIC_PREFIX))
