"""Late penalties, by the assignment's own policy or else by nbgrader's plug-in. No I/O."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime

from autograder.course.assignments.settings import LatePolicy
from autograder.course.grading.late_plugin import LatePlugin
from autograder.course.lms.registry import get_system
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.results import Result
from autograder.formatting import format_count


@dataclass(frozen=True)
class LateAssessment:
    """The effect of lateness on one result. If there is a `reason`, there are no `penalties`."""

    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook
    notes: tuple[str, ...] = ()  # for the student
    reason: ReviewReason | None = None

    @property
    def total(self) -> float:
        return sum(filter(None, self.penalties.values()))


def compute_penalty_fraction(policy: LatePolicy, seconds_late: float) -> float:
    """Return the fraction of the earned marks to deduct. Each started day counts in full."""
    days = math.ceil(max(seconds_late - 60 * policy.grace_minutes, 0) / 86_400)
    return min(days * policy.percent_per_day, policy.max_percent) / 100


@dataclass(frozen=True)
class LatePenalties:
    """The class's due date and penalty rule. `policy` takes precedence over `plugin`."""

    due: datetime | None
    policy: LatePolicy | None
    plugin: LatePlugin | None = None

    def get_extension(
        self, until: datetime | None, metadata: SubmissionMetadata
    ) -> datetime | None:
        """Return `until`, or else the LMS's date for the student, if it is after the class's."""
        until = until or (self.due and metadata.due)
        return until if until and not (self.due and until <= self.due) else None

    def assess_lateness(
        self,
        result: Result,
        metadata: SubmissionMetadata,
        time: datetime | None,
        received: datetime | None,
    ) -> LateAssessment:
        """Assess work submitted at `time`, naive in UTC, or else no later than `received`."""
        if not time:
            return self._assess_without_time(result, metadata, received)
        if not self.due:
            return LateAssessment()
        submitted_at = time.replace(tzinfo=UTC)
        is_after_due = submitted_at > self.due
        if metadata.due_reason and is_after_due and self._has_penalty and not result.extension:
            return LateAssessment(reason=metadata.due_reason)
        system = get_system(metadata.account)
        estimates, conflict = system.estimate_lateness(metadata, submitted_at, self.due)
        extension_seconds = ((result.extension or self.due) - self.due).total_seconds()
        estimates = [seconds - extension_seconds for seconds in estimates]
        if self._is_penalty_ambiguous(result, estimates):
            return LateAssessment(reason=conflict)
        if (seconds := estimates[0]) <= 0:
            return LateAssessment()
        penalties = {}
        if self._has_penalty:
            for name in dict.fromkeys(q.notebook for q in result.questions):
                earned = sum(q.score or 0.0 for q in result.questions if q.notebook == name)
                penalties[name] = self._compute_penalty(result.student, earned, seconds)
        return LateAssessment(penalties, (f"Handed in {_format_duration(seconds)} late.",))

    def _assess_without_time(
        self, result: Result, metadata: SubmissionMetadata, received: datetime | None
    ) -> LateAssessment:
        """Assess work with no submission time, by the LMS's late flag and the time of import."""
        if result.extension and received and received <= result.extension:
            return LateAssessment()
        system = get_system(metadata.account)
        is_noted = metadata.is_late and not result.extension
        notes = (f"{system.name} says that this was handed in late.",) if is_noted else ()
        reason = system.check_missing_time(metadata, self.due) if self._has_penalty else None
        return LateAssessment(notes=notes, reason=reason)

    def _is_penalty_ambiguous(self, result: Result, estimates: list[float]) -> bool:
        """Return whether the estimates of seconds late lead to different penalties."""
        if len(estimates) == 1 or not self._has_penalty:
            return False
        penalties = {
            self._compute_penalty(result.student, result.max_score, seconds) if seconds > 0 else 0
            for seconds in estimates
        }
        return len({penalty or 0 for penalty in penalties}) > 1

    @property
    def _has_penalty(self) -> bool:
        return bool(self.policy or self.plugin)

    def _compute_penalty(self, student: str, earned: float, seconds: float) -> float | None:
        """Return the marks to deduct from `earned` for work that is `seconds` late."""
        if self.policy:
            return round(earned * compute_penalty_fraction(self.policy, seconds), 4)
        penalty = self.plugin(student, earned, seconds) if self.plugin else None
        return None if penalty is None else min(max(penalty, 0.0), earned)


def _format_duration(seconds: float) -> str:
    """Format `seconds` in the largest unit, rounded up, as each started day is charged."""
    units = (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1))
    unit, size = next((pair for pair in units if seconds >= pair[1]), units[-1])
    return format_count(math.ceil(10 * seconds / size) / 10, unit)
