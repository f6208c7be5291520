"""The grader for `nbgrader autograde` and the formgrader's button.

c.Autograde.exporter_class = "autograder.course.grading.plugin.Grader"
"""

import fnmatch
import logging
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, NbGraderException
from traitlets import Bool

from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.autograde import autograde_changed
from autograder.course.pipeline.gradebook_edits import import_gradebook_edits
from autograder.course.pipeline.outputs import write_gradebook
from autograder.course.pipeline.results import compute_results
from autograder.course.pipeline.session import open_grading_session
from autograder.course.sandbox.availability import SandboxUnavailableError
from autograder.course.scoring.results import Result, Status
from riskclust.errors import UserError


class Grader(NotebookExporter):
    """Replaces the conversion loop of the `Autograde` converter that creates it.

    A preprocessor would run too late: by then nbgrader has skipped a resubmission, or deleted the
    earlier result and failed on a corrupt file.
    """

    parent: Autograde
    unconfined = Bool(False, help="Run student code without confinement.").tag(config=True)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.parent.convert_notebooks = self._grade_students

    def _grade_students(self) -> None:
        converter, course = self.parent, self.parent.coursedir
        paths = AssignmentPaths(course, course.assignment_id)
        matching = fnmatch.filter(paths.list_submitters(), course.student_id)
        students = sorted(set(matching).difference(course.student_id_exclude.split(",")))
        try:
            converter.run_pre_convert_hook()
            self._run_steps(paths, students)
            converter.run_post_convert_hook()
        except (UserError, OSError) as error:
            advice = " For nbgrader, that is `c.Grader.unconfined = True` in nbgrader_config.py."
            converter.log.error(
                "%s%s", error, advice if isinstance(error, SandboxUnavailableError) else ""
            )
            raise NbGraderException(str(error)) from error

    def _run_steps(self, paths: AssignmentPaths, students: list[str]) -> None:
        """Run the steps of `riskclust grade`, with no download and only the gradebook as output."""
        with open_grading_session(paths, None, self.unconfined) as session:
            unknown_students = sorted(set(students) - {student.id for student in session.roster})
            if unknown_students and not self.parent.create_student:
                raise UserError(f"The gradebook has no student {unknown_students[0]!r}.")
            import_gradebook_edits(session)
            autograde_changed(session, students, self.parent.force)
            write_gradebook(session, compute_results(session, students), self._log_result)
        for note in session.summary.notes:
            self.parent.log.warning("%s", note)
        if error_count := session.summary.error_count:
            raise OSError(f"{error_count} could not be graded. Try again.")

    def _log_result(self, result: Result) -> None:
        score = "" if result.score is None else f", {result.score:g}/{result.max_score:g}"
        level = logging.INFO if result.status is Status.GRADED else logging.WARNING
        reasons = " ".join(map(str, result.reasons))
        self.parent.log.log(level, "%s: %s%s. %s", result.student, result.status, score, reasons)
