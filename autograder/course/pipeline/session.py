"""The state that the steps share while one command works on one assignment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.course import roster, workspace
from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.rebuild import build_reference_notebook
from autograder.course.answers.sections import split_sections
from autograder.course.decision_log import DecisionLog
from autograder.course.gradebook import Gradebook
from autograder.course.gradebook_sync.due_date import read_due_date
from autograder.course.gradebook_sync.rows import AssignmentRows
from autograder.course.grading.late_plugin import get_late_plugin
from autograder.course.grading.student_grader import StudentGrader
from autograder.course.grading.timeouts import read_timeout
from autograder.course.paths import AssignmentPaths
from autograder.course.reports import revision
from autograder.course.reports.summary import GradingSummary
from autograder.course.sandbox.availability import get_unavailable_reason
from autograder.course.sandbox.limits import Limits
from autograder.course.scoring.answer_groups import AnswerGrouper
from autograder.course.scoring.calculator import ScoreCalculator
from autograder.course.scoring.late_penalty import LatePenalties


@contextmanager
def open_grading_session(
    paths: AssignmentPaths, timeout: float | None = None, unconfined: bool = False
) -> Iterator[GradingSession]:
    """Hold the course's .riskclust.lock. At the end, remove the assignment's outdated outputs."""
    with workspace.open_locked_gradebook(paths.course) as gradebook:
        session = GradingSession(paths, gradebook, timeout, unconfined)
        yield session
        session.summary.notes += revision.remove_outdated_outputs(paths)


class GradingSession:
    """The assignment, its class and its decisions. Constructing it writes nothing."""

    def __init__(
        self, paths: AssignmentPaths, gradebook: Gradebook, timeout: float | None, unconfined: bool
    ) -> None:
        self.paths, self.gradebook = paths, gradebook
        self.timeout, self.unconfined = timeout, unconfined
        self.summary = GradingSummary()
        self._gradebook_version = gradebook.get_data_version()
        self.rows = AssignmentRows(gradebook, paths.name)
        limits = Limits(float(timeout or read_timeout(paths)))
        self.grader = grader = StudentGrader(paths, self.rows.list_notebooks(), limits)
        if not (unconfined or grader.always_runs):  # else checked only when a sandbox starts
            grader.sandbox_unavailable_reason = get_unavailable_reason()
        self.assignment = grader.assignment
        self.exercise_files = [os.path.relpath(path, paths.root) for path in grader.exercise_files]
        self.due = read_due_date(paths, gradebook, self.rows.row, self.assignment.due)
        self.roster = roster.read_roster(gradebook, paths.root)
        self.log = DecisionLog(paths.decisions)
        self.calculator = ScoreCalculator(
            grader.originals,
            grader.graded_cells,
            _map_comment_keys(grader),
            self.log,
            LatePenalties(self.due, self.assignment.late, get_late_plugin(paths.config)),
            AnswerGrouper(grader.release) if grader.release else None,
        )
        self._input_digests: list[str] = []

    def list_students(self) -> list[str]:
        """Return everyone on the roster, and anyone else who has submitted work."""
        return sorted({student.id for student in self.roster} | self.paths.list_submitters())

    def list_included_students(self) -> list[str]:
        """Return those who are not in nbgrader's `student_id_exclude`."""
        excluded = self.paths.course.student_id_exclude.split(",")
        return [student for student in self.list_students() if student not in excluded]

    def freeze_inputs(self) -> None:
        """Hash the inputs and reload the decisions. A later change makes the results outdated."""
        self._input_digests = list(revision.hash_inputs(self.paths, self.exercise_files))
        self.log = self.calculator.decisions = DecisionLog(self.paths.decisions)

    def compute_revision(self) -> list[str]:
        """Return the results' revision, or [] if another program has changed the gradebook."""
        digests = [*self._input_digests, *revision.hash_marks(self.paths)]
        return digests if self.gradebook.get_data_version() == self._gradebook_version else []


def _map_comment_keys(grader: StudentGrader) -> dict[str, list[str]]:
    """Return, for each graded cell, the keys of the cells whose comment box is about it."""
    return {
        section.cell.key: [
            cell.original.key
            for cell in dict.fromkeys([*section.work, section.rebuilt])
            if cell.original and cell.original.role in (CellRole.ANSWER, CellRole.TASK)
        ]
        for original in grader.originals
        for section in split_sections(build_reference_notebook(original).cells)
    }
