"""In-memory notebooks and marks, for testing a rule without a course or a subprocess."""

from dataclasses import replace
from datetime import UTC, datetime

from traitlets.config import Config

from autograder.course.answers.instructor_copy import CellRole, InstructorCell, InstructorNotebook
from autograder.course.answers.notebook_file import SubmittedCell
from autograder.course.assignments.settings import Assignment, LatePolicy
from autograder.course.decision_log import DecisionLog
from autograder.course.grading.late_plugin import get_late_plugin
from autograder.course.grading.record import GradingRecord, QuestionResult
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.paths import AssignmentPaths
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.scoring.calculator import ScoreCalculator
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.late_penalty import LatePenalties
from autograder.course.scoring.submission_state import SubmissionState
from autograder.course.workspace import CourseDirectory
from tests.autograder.course.helpers import write_file

DUE = datetime(2030, 3, 1, 17, tzinfo=UTC)
TEN_PERCENT_PER_DAY = LatePolicy(percent_per_day=10)
NO_PART_2 = make_reason(ReasonCode.NOTEBOOK_MISSING, "part2")
NO_PART_3 = make_reason(ReasonCode.NOTEBOOK_MISSING, "part3")


def make_instructor_cell(name, role=CellRole.LOCKED, source="", **overrides):
    """Return an instructor's cell: by default a code cell that is released unchanged."""
    default = InstructorCell(
        name=name,
        key=f"hw/{name}",
        column=name,
        part=None,
        id=f"id-{name}",
        kind="code",
        role=role,
        source=source,
        released=source,
        points=None,
        metadata={},
        attachments={},
    )
    return replace(default, **overrides)


def make_instructor_notebook(*cells, name="hw", parts=()):
    return InstructorNotebook(name, cells, {}, parts)


def make_code_cell(source, name="", **overrides):
    return SubmittedCell("code", source, name, **overrides)


def make_markdown_cell(source, name="", **overrides):
    return SubmittedCell("markdown", source, name, **overrides)


class StudentScenario:
    """Student `s`, in an assignment of two questions: `a` is worth 4, and `b` is worth 6."""

    def __init__(self, root, due=DUE, late=TEN_PERCENT_PER_DAY, config=None, gradebook_due=None):
        self.root = root
        self.paths = paths = AssignmentPaths(CourseDirectory(Config(config or {}), str(root)), "hw")
        settings = Assignment("hw", "Homework", due=due, late=late)
        due = settings.due or (gradebook_due and gradebook_due.replace(tzinfo=UTC))
        lateness = LatePenalties(due, settings.late, get_late_plugin(paths.config))
        self.log = DecisionLog(root / "decisions")
        cells = [
            make_instructor_cell("a", CellRole.TEST, points=4.0),
            make_instructor_cell("b", CellRole.ANSWER, points=6.0),
        ]
        comment_keys = {"hw/a": ["hw/code"], "hw/b": ["hw/b"]}
        self.calculator = ScoreCalculator(
            [make_instructor_notebook(*cells)], cells, comment_keys, self.log, lateness, None
        )
        self.submit_work()

    def submit_work(
        self, a=3, b=5, *, max_score=4, answer="first", submitted_at=None, receipt=None, **record
    ):
        """Set the automatic marks. `answer` is the digest of `b`, and `receipt` the LMS's data."""
        questions = [
            QuestionResult("hw", "a", "a", "a", max_score, a),
            QuestionResult("hw", "b", "b", "b", 6, b),
        ]
        record = {"questions": questions, "answers": {"hw/a": "first", "hw/b": answer}} | record
        files = {"hw.ipynb": write_file(self.root / "hw.ipynb", answer)}
        self.submission = SubmissionState(
            "s", "Sam", GradingRecord(**record), files, SubmissionMetadata(**receipt or {})
        )
        self.submission.files_digest = answer
        self.submission.record.submitted_at = submitted_at and submitted_at.replace(tzinfo=None)
        return self

    def record_decision(self, kind, question="", student="s", **fields):
        key = question and f"hw/{question}"
        scope = (
            ""
            if kind
            in (DecisionKind.DROP, DecisionKind.GIVE, DecisionKind.COMMENT, DecisionKind.ACCEPT)
            else student
        )
        return "".join(
            self.log.record([Decision(kind=kind, student=scope, question=key, **fields)])
        )

    def set_mark(self, question, score, **overrides):
        """Record a manual mark for the current answer."""
        defaults = {
            "work_digest": self.submission.get_answer_digest(f"hw/{question}"),
            "max_score": {"a": 4, "b": 6}[question],
        }
        return self.record_decision(
            DecisionKind.MARK, question, score=score, **defaults | overrides
        )

    def settle_reviews(self):
        self.log.record([review.make_settlement("s") for review in self.result.pending_reviews])

    @property
    def result(self):
        return self.calculator.score_submission(self.submission).result

    @property
    def messages(self):
        return [str(reason) for reason in self.result.reasons]

    @property
    def outcome(self):
        result = self.result
        return result.status, result.score
