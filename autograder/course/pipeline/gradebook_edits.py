"""Step 1: copy what exists only in the gradebook to the course's files."""

from itertools import batched

from autograder.course import roster
from autograder.course.assignments.settings import pin_due_offset
from autograder.course.course_files import CorruptFileError
from autograder.course.gradebook_sync.due_date import sync_due_date
from autograder.course.gradebook_sync.edits import (
    build_initial_snapshot,
    build_snapshot,
    find_edits,
)
from autograder.course.gradebook_sync.marks import NO_RESPONSE
from autograder.course.gradebook_sync.rows import BATCH_SIZE, StudentRows
from autograder.course.grading.record import RECORD_FORMAT, GradingRecord, QuestionResult
from autograder.course.grading.timeouts import save_timeout
from autograder.course.pipeline.results import read_submission_state
from autograder.course.pipeline.session import GradingSession


def import_gradebook_edits(session: GradingSession) -> None:
    """Write the formgrader's edits, the due date, its offset and the timeout to decisions/NAME/.

    Marks that nbgrader or an earlier release left in the gradebook go to grades/records/NAME/.
    A due date or a roster.json that came by git is written to the gradebook.
    The gradebook's snapshots are committed last, so a run that is killed repeats the import.
    """
    paths, assignment = session.paths, session.rows
    roster.sync_roster(session.gradebook, paths.root)
    save_timeout(paths, session.timeout)
    pin_due_offset(paths.root, session.assignment)
    sync_due_date(paths, session.gradebook, assignment.row, session.assignment.due)
    for students in batched(session.list_students(), BATCH_SIZE, strict=False):
        student_rows = assignment.read_student_rows(students)
        transactions, edited = [], set()
        for student in students:
            record = _read_record(session, student)
            if rows := student_rows.get(student):
                assignment.add_missing_rows(rows)
                _import_record(session, record, rows)
                if not rows.snapshot.points:
                    submission = read_submission_state(session, student)
                    rows.snapshot = build_initial_snapshot(submission, rows, assignment.points)
                if edits := list(find_edits(rows, session.calculator)):
                    transactions += edits
                    edited.add(student)
        session.log.record(*transactions, rationale="In the formgrader.")
        for rows in student_rows.values():
            if rows.student in edited or not rows.snapshot.has_time:
                rows.snapshot = build_snapshot(rows, session.log)
            rows.snapshot.submitted_at = rows.submission.timestamp
            assignment.save_snapshot(rows)
        assignment.commit()


def _read_record(session: GradingSession, student: str) -> GradingRecord:
    """Return the student's record or, with a note, an empty one if it is corrupt."""
    try:
        return RECORD_FORMAT.read(session.paths.get_record_path(student)) or GradingRecord()
    except CorruptFileError as error:
        session.summary.notes.append(
            f"{error.description} It was made again, and no decision was lost."
        )
        return GradingRecord()


def _import_record(session: GradingSession, record: GradingRecord, rows: StudentRows) -> None:
    """Write to `record` whatever only `rows` have: its marks, its time and its blank cells."""
    snapshot, submitted_at = rows.snapshot, rows.submission.timestamp
    scores = {key: grade.auto_score for key, grade in rows.grades.items()}
    was_graded = not snapshot.answers or set(scores.values()) != {None}
    lacks_marks = was_graded and not (record.questions or (snapshot.points and record.fingerprint))
    is_time_edited = snapshot.has_time and snapshot.submitted_at != submitted_at
    if not (lacks_marks or record.needs_import or is_time_edited):
        return
    if lacks_marks:
        autograded = session.paths.get_autograded_directory(rows.student)
        record.answers = snapshot.answers or session.grader.read_answer_digests(autograded)
        points = session.rows.points | snapshot.points
        for cell in session.grader.graded_cells:
            question = QuestionResult.from_cell(cell)
            record.questions.append(question)
            question.max_score, score = points[cell.key], scores[cell.key]
            question.score = score and min(max(score, 0.0), question.max_score)
    record.submitted_at, record.needs_import = submitted_at, False
    comments = {key: row.auto_comment or "" for key, row in rows.comments.items()}
    record.blank_cells = [key for key, text in comments.items() if text.startswith(NO_RESPONSE)]
    RECORD_FORMAT.write(session.paths.get_record_path(rows.student), record)
