"""One student's result for one assignment: what the gradebook, the table and the pages show."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

import msgspec

from autograder.course.grading.record import QuestionResult
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.decisions import Decision, DecisionKind


class Status(StrEnum):
    """The status of one student's result."""

    GRADED = "graded"  # every question has its mark, and no review is pending
    REVIEW = "review"  # needs manual review, for the result's `reasons`
    UNREADABLE = "unreadable"
    MISSING = "missing"
    EXCUSED = "excused"


class PendingReview(msgspec.Struct, frozen=True):
    """A review reason that a person can settle. It reopens only if `work_digest` changes."""

    reason: ReviewReason = msgspec.field(name="reason")
    work_digest: str = msgspec.field(name="work")

    def make_settlement(self, student: str) -> Decision:
        reason = self.reason.remove_details()
        return Decision(
            kind=DecisionKind.SETTLE, student=student, reason=reason, work_digest=self.work_digest
        )


@dataclass
class Result:
    """One student's effective marks, after decisions and the late penalty."""

    student: str
    name: str  # empty if the roster gives none
    status: Status
    max_score: float
    reasons: list[ReviewReason] = field(default_factory=list)  # they may name classmates
    notes: list[str] = field(default_factory=list)  # for the student too: repairs, lateness
    questions: list[QuestionResult] = field(default_factory=list)  # empty if there is no score
    penalty: float = 0.0  # marks taken off for lateness
    extension: datetime | None = None  # the student's own due date, if they were given one
    pending_reviews: list[PendingReview] = field(default_factory=list)

    @property
    def score(self) -> float | None:
        """The marks so far, less the late penalty, or None if nothing could be marked."""
        if all(question.score is None for question in self.questions):
            return None
        earned = sum(question.score or 0.0 for question in self.questions)
        return round(max(earned - self.penalty, 0.0), 6)

    @property
    def is_complete(self) -> bool:
        """Whether every question has its mark."""
        return bool(self.questions) and all(q.score is not None for q in self.questions)
