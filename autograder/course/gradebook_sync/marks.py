"""Writing results to the gradebook, where the formgrader shows them."""

from collections.abc import Sequence

from autograder.course.gradebook_sync.edits import build_snapshot, find_edits
from autograder.course.gradebook_sync.rows import AssignmentRows, StudentRows
from autograder.course.gradebook_sync.snapshot import SyncSnapshot
from autograder.course.scoring.calculator import ScoreCalculator, ScoredSubmission
from autograder.course.scoring.decisions import DecisionKind
from autograder.course.scoring.results import PendingReview

NO_RESPONSE = "No response."  # nbgrader's own comment on a blank answer


def write_marks(
    assignment: AssignmentRows, calculator: ScoreCalculator, batch: Sequence[ScoredSubmission]
) -> bool:
    """Commit the results in `batch`. Return False if any rows were skipped.

    Rows are skipped if they were edited after the edits were imported, so that no edit is lost.
    """
    students, is_complete = [scored.submission.student for scored in batch], True
    assignment.add_students(students)
    assignment.set_points({cell.key: calculator.get_points(cell) for cell in calculator.cells})
    existing = assignment.read_student_rows(students)
    for student, scored in zip(students, batch, strict=True):
        needs_rows = scored.cells or scored.submission.record.has_grader_error
        if student not in existing and not needs_rows:
            continue
        rows = existing.get(student) or assignment.add_submission(student)
        assignment.add_missing_rows(rows)
        if student in existing and any(find_edits(rows, calculator)):
            is_complete = False
        else:
            fill_rows(rows, scored, calculator)
        assignment.save_snapshot(rows)
    assignment.commit()
    return is_complete


def fill_rows(rows: StudentRows, scored: ScoredSubmission, calculator: ScoreCalculator) -> None:
    """Set one student's rows, and their snapshot, to `scored`."""
    submission, result = scored.submission, scored.result
    remarks = {key: [NO_RESPONSE] for key in submission.record.blank_cells}
    for key, grade in rows.grades.items():
        mark = scored.cells.get(key)
        scores = (mark.auto, mark.manual, mark.extra) if mark else (None, None, None)
        grade.auto_score, grade.manual_score, grade.extra_credit = scores
        grade.needs_manual_grade = not mark or mark.base is None or mark.unconfirmed
        if mark and calculator.comment_keys[key]:
            remarks.setdefault(calculator.comment_keys[key][0], []).extend(mark.remarks)
    for key, row in rows.comments.items():
        row.auto_comment = "\n\n".join(remarks.get(key, ())) or None
        note = calculator.decisions.find_latest(DecisionKind.NOTE, submission.student, key)
        row.manual_comment = note.text if note and note.text else None
    for name, row in rows.notebooks.items():
        row.late_submission_penalty = scored.penalties.get(name)
        row.flagged = bool(result.pending_reviews)
    rows.submission.timestamp = submission.record.submitted_at
    if due := calculator.lateness.due:
        rows.submission.extension = result.extension and result.extension - due
    rows.snapshot = SyncSnapshot(
        answers={cell.key: submission.get_answer_digest(cell.key) for cell in calculator.cells},
        points={cell.key: calculator.get_points(cell) for cell in calculator.cells},
        reviews=[
            PendingReview(r.reason.remove_details(), r.work_digest) for r in result.pending_reviews
        ],
    )
    rows.snapshot = build_snapshot(rows, calculator.decisions)
