"""Step 4: compute each student's result from their record and the decisions. It writes nothing."""

import contextlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from autograder.course.answers.submission import compute_fingerprint, filter_student_files
from autograder.course.grading.record import GradingRecord, read_grading_record
from autograder.course.lms.submission_metadata import METADATA_FILE, SubmissionMetadata
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.session import GradingSession
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.calculator import ScoredSubmission
from autograder.course.scoring.submission_state import SubmissionState
from autograder.course.timestamps import read_submission_time


def compute_results(session: GradingSession, students: Iterable[str]) -> Iterator[ScoredSubmission]:
    """Yield the results one at a time, so that memory does not grow with the class's work."""
    for student in students:
        yield session.calculator.score_submission(read_submission_state(session, student))


def read_submission_state(session: GradingSession, student: str) -> SubmissionState:
    paths, directory = session.paths, session.paths.get_submitted_directory(student)
    record, files = read_grading_record(paths.get_record_path(student)), paths.list_files(directory)
    if not record.questions:  # work that cannot be read, and is marked by hand, can be late too
        apply_timestamp(paths, student, record)
    name = session.roster.get_name(student)
    state = SubmissionState(
        student, name, record, filter_student_files(files), SubmissionMetadata()
    )
    if METADATA_FILE in files:
        state.metadata = SubmissionMetadata.read(directory)
        state.received_at = datetime.fromtimestamp(files[METADATA_FILE].stat().st_mtime, UTC)
    if state.failure or any(cell.key not in record.answers for cell in session.grader.graded_cells):
        with contextlib.suppress(OSError):  # grading reports it
            state.files_digest = compute_fingerprint(state.files)[:16]
    return state


def apply_timestamp(
    paths: AssignmentPaths, student: str, record: GradingRecord, is_new_work: bool = True
) -> None:
    """Set `record.submitted_at` from timestamp.txt, or add a review reason if it is unreadable."""
    try:
        submitted_at = read_submission_time(paths, student)
    except ValueError, OverflowError:
        record.reasons.append(ReviewReason(ReasonCode.UNREADABLE_TIMESTAMP))
        return
    # A download without a time does not inherit that of the work that it replaces.
    directory = paths.get_submitted_directory(student)
    if submitted_at or (is_new_work and SubmissionMetadata.read(directory).account):
        record.submitted_at = submitted_at
