"""`SubmissionState`, the input for scoring one student."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from autograder.course.grading.record import GradingRecord
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason


@dataclass
class SubmissionState:
    """One student's files and automatic marks, before any decision."""

    student: str
    name: str
    record: GradingRecord
    files: dict[str, Path]  # the student's own, without metadata files
    metadata: SubmissionMetadata
    received_at: datetime | None = None  # when it was imported from a download
    files_digest: str = ""  # needed only if the record lacks an answer of the current files

    @property
    def failure(self) -> ReviewReason | None:
        """The reason that the record has no marks for the current files, or None."""
        has_marks = bool(self.record.questions)
        if not self.files:
            reason = ReviewReason(
                ReasonCode.FILES_REMOVED if has_marks else ReasonCode.NOT_SUBMITTED
            )
        elif self.record.failure:
            reason = self.record.failure
        elif has_marks:
            return None
        else:
            reason = ReviewReason(ReasonCode.NOT_GRADED)
        return replace(reason, has_earlier_result=has_marks)

    def get_answer_digest(self, key: str) -> str:
        """Return the digest of the answer to one question or, if none was found, of the files."""
        return self.record.answers.get(key) or self.files_digest

    @cached_property
    def work_digest(self) -> str:
        """A digest of all that was written, which running or saving it again leaves unchanged.

        Settled reviews store it, so its definition must not change.
        """
        cells = [work.source.strip() for q in self.record.questions for work in q.work]
        files = self.files_digest if self.failure else ""
        text = ascii([self.record.answers, [*filter(None, cells)], files])
        return hashlib.sha256(text.encode()).hexdigest()[:16]
