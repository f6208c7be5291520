"""Scores ordinary nbgrader test cells, and validates them against the instructor's solution."""

import re
from dataclasses import dataclass, field

from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.answers.run_notebook import NotebookRun
from autograder.course.grading.environment import explain_environment_error
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.sandbox.session import KernelReply
from riskclust.errors import UserError


@dataclass
class ReferenceRun:
    """The results of the instructor's cells when run with the instructor's solution."""

    ignored_pattern: str = ""  # nbgrader's IgnorePattern: stderr text that a test may write
    replies: dict[InstructorCell, KernelReply] = field(default_factory=dict)
    broken_tests: dict[InstructorCell, str] = field(default_factory=dict)  # with the failure
    broken_setup: list[ReviewReason] = field(default_factory=list)
    environment_causes: dict[InstructorCell, str] = field(default_factory=dict)  # of broken tests
    suspect_classes: list[str] = field(default_factory=list)  # those that the solution also uses

    def score_test(self, cell: InstructorCell, reply: KernelReply) -> float | None:
        """Return the test's score, or None if its final value is outside the valid range.

        This is nbgrader's score, except where nbgrader would give full marks to any answer.
        """
        points = cell.points or 0.0
        if reply.failed or self.get_stderr(reply):
            return 0.0
        if reply.number is None or (self._is_display_only(cell) and not _is_score(reply, points)):
            return points
        return reply.number if 0 <= reply.number <= points else None

    def get_stderr(self, reply: KernelReply) -> str:
        """Return what the test wrote to stderr, or "" if it matches `ignored_pattern`."""
        stderr = reply.instructor_stderr
        return "" if self.ignored_pattern and re.search(self.ignored_pattern, stderr) else stderr

    def describe_failure(self, reply: KernelReply) -> str:
        """Return why the test lost marks, as a predicate that follows "It"."""
        if reply.failure_message:
            return reply.failure_message
        if stderr := self.get_stderr(reply):
            return f"wrote to stderr: {stderr}"
        return f"gave {reply.number:g} as the score"

    def format_warning(self, cell: InstructorCell) -> str:
        """Format the warning for a test in `broken_tests`."""
        if cause := self.environment_causes.get(cell):
            return (
                f"The test {cell.name} needs something that the grader's environment lacks. "
                f"{cause} Until then, students who fail it get no mark for it."
            )
        return (
            f"With the instructor's own solution, the test {cell.name} {self.broken_tests[cell]}. "
            "Students who fail it get no mark for it until it is corrected."
        )

    def _is_display_only(self, cell: InstructorCell) -> bool:
        """Return whether the solution shows that the test's final value is not a score."""
        reference_reply, points = self.replies[cell], cell.points or 0.0
        return (
            reference_reply.number is not None
            and reference_reply.number != points
            and not _is_score(reference_reply, points)
        )


def analyze_reference_run(run: NotebookRun, ignored_pattern: str) -> ReferenceRun:
    """Find the broken tests and setup cells in `run`, the run of the instructor's solution.

    Raise UserError if a setup cell fails in a way that would cost the students marks.
    """
    reference, is_fatal = ReferenceRun(ignored_pattern), bool(run.rebuilt.original.parts)
    reference.suspect_classes = run.probe.reply.suspect_classes
    is_unsolved, answer_cause = False, ""
    for rebuilt in run.rebuilt.cells:
        cell, reply = rebuilt.original, run.get_reply(rebuilt)
        assert cell
        reference.replies[cell] = reply
        advice = explain_environment_error(reply, run.rebuilt.original.assignment)
        cause = advice and f"The cell {cell.label} {reply.failure_message}. {advice}"
        if cell.role is CellRole.ANSWER:
            answer_cause = answer_cause or cause
            is_unsolved = is_unsolved or (
                cell.kind == "code" and rebuilt.is_blank and not run.rebuilt.original.parts
            )
        elif cell.role is CellRole.TEST:
            if not is_unsolved and not reference.score_test(cell, reply) and cell.points:
                reference.broken_tests[cell] = reference.describe_failure(reply)
                if not cause and reply.error == "NameError":
                    cause = answer_cause
                if cause:
                    reference.environment_causes[cell] = cause
        elif reply.failed and not is_unsolved and not _is_expected_to_fail(cell):
            reason = make_reason(
                ReasonCode.BROKEN_SETUP,
                *filter(None, [cell.name]),
                label=cell.label,
                problem=reply.failure_message,
                advice=advice,
            )
            reference.broken_setup.append(reason)
            is_fatal = is_fatal or bool(reply.stop_message)
    if reference.broken_setup and (is_fatal or reference.broken_tests or is_unsolved):
        raise UserError(
            f"{reference.broken_setup[0]} No student is at fault, so nobody was graded. Correct "
            f"the cell in the source notebook {run.rebuilt.original.name}.ipynb, and grade again."
        )
    return reference


def _is_score(reply: KernelReply, points: float) -> bool:
    return reply.is_builtin_number and reply.number is not None and 0 <= reply.number <= points


def _is_expected_to_fail(cell: InstructorCell) -> bool:
    return "raises-exception" in cell.metadata.get("tags", [])
