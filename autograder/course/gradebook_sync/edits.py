"""Converts edits made in the formgrader into decisions. Nothing here writes."""

from collections.abc import Iterator

from msgspec.structs import replace

from autograder.course.gradebook_sync.rows import StudentRows
from autograder.course.gradebook_sync.snapshot import BoxSnapshot, SyncSnapshot
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.calculator import ScoreCalculator
from autograder.course.scoring.decisions import Decision, DecisionIndex, DecisionKind, Subject
from autograder.course.scoring.results import PendingReview
from autograder.course.scoring.submission_state import SubmissionState


def find_edits(rows: StudentRows, calculator: ScoreCalculator) -> Iterator[list[Decision]]:
    """Yield one transaction for each difference between `rows` and their snapshot."""
    student, snapshot, due = rows.student, rows.snapshot, calculator.lateness.due
    for kind, key, box in _read_boxes(rows):
        previous = snapshot.boxes.get(f"{kind} {key}") or BoxSnapshot()
        # The gradebook may have been copied without the decisions that it shows.
        subject = _get_subject(kind, student, key)
        is_lost = box.content and not calculator.decisions.has_decisions(
            subject, previous.decision_ids
        )
        is_confirmed = previous.unconfirmed and not box.unconfirmed
        if box.content == previous.content and not (is_lost or is_confirmed):
            continue
        edit = Decision(
            kind=kind, student=student, question=key, replaces=(*previous.decision_ids,)
        )
        if kind is DecisionKind.NOTE:
            edit.text = rows.comments[key].manual_comment or ""
        elif kind is DecisionKind.EXTEND:
            if not due:  # an extension is a span from the due date
                continue
            duration = rows.submission.extension
            edit.until = due + duration if duration else None
        else:
            grade = rows.grades[key]
            edit.score = grade.manual_score and max(grade.manual_score, 0.0)
            edit.extra, edit.max_score = grade.extra_credit, snapshot.points.get(key, 0.0)
            is_stale = previous.unconfirmed and box.unconfirmed
            edit.work_digest = "earlier" if is_stale else snapshot.answers.get(key, "")
            if not (edit.max_score or edit.score or edit.extra) and previous.decision_ids:
                continue  # 0 of 0 means nothing, and the previous mark may be needed again
        yield [edit]
    yield from _find_flag_edits(rows, calculator.decisions)


def _find_flag_edits(rows: StudentRows, decisions: DecisionIndex) -> Iterator[list[Decision]]:
    """Yield settlements if a flag was cleared, or a flag decision if one was set."""
    student, flagged = rows.student, set(_list_flagged(rows))
    if not flagged.issuperset(rows.snapshot.flagged):
        yield [review.make_settlement(student) for review in rows.snapshot.reviews]
    elif flagged and not rows.snapshot.flagged:
        # Each flag names the previous one, so that it differs from one that was settled.
        last = decisions.find_latest(DecisionKind.FLAG, student)
        if not last or decisions.is_settled(student, ReviewReason(ReasonCode.FLAGGED), last.id):
            previous_id = last.id if last else ""
            yield [Decision(kind=DecisionKind.FLAG, student=student, work_digest=previous_id)]


def build_snapshot(rows: StudentRows, decisions: DecisionIndex) -> SyncSnapshot:
    """Return the rows' snapshot with their current boxes, flags and time."""
    boxes = {}
    for kind, key, box in _read_boxes(rows):
        in_force = decisions.list_in_force(*_get_subject(kind, rows.student, key))
        box.decision_ids = [decision.id for decision in in_force]
        if box.content or box.decision_ids:
            boxes[f"{kind} {key}"] = box
    return replace(
        rows.snapshot,
        boxes=boxes,
        flagged=_list_flagged(rows),
        submitted_at=rows.submission.timestamp,
        has_time=True,
    )


def build_initial_snapshot(
    submission: SubmissionState, rows: StudentRows, points: dict[str, float]
) -> SyncSnapshot:
    """Return a snapshot for rows that have none. `points` are the gradebook's own."""
    record = submission.record
    points = points | {question.key: question.max_score for question in record.questions}
    boxes = {
        f"{DecisionKind.MARK} {key}": BoxSnapshot(unconfirmed=True)
        for key, score in record.outdated.items()
        if key in rows.grades and rows.grades[key].manual_score == score
    }
    snapshot = SyncSnapshot(
        {key: submission.get_answer_digest(key) for key in points}, points, boxes
    )
    if record.reasons or record.outdated:
        snapshot.flagged = list(rows.notebooks)
        snapshot.reviews = [PendingReview(r, submission.work_digest) for r in record.reasons]
    return snapshot


def _read_boxes(rows: StudentRows) -> Iterator[tuple[DecisionKind, str, BoxSnapshot]]:
    """Yield everything that a person can edit, except the flag, with its kind and cell key."""
    for key, grade in rows.grades.items():
        scores = (grade.manual_score, grade.extra_credit)
        if scores == (None, None):
            yield DecisionKind.MARK, key, BoxSnapshot()
        else:
            yield DecisionKind.MARK, key, BoxSnapshot(scores, bool(grade.needs_manual_grade))
    for key, row in rows.comments.items():
        content = (row.manual_comment,) if row.manual_comment else ()
        yield DecisionKind.NOTE, key, BoxSnapshot(content)
    duration = rows.submission.extension
    yield DecisionKind.EXTEND, "", BoxSnapshot((duration.total_seconds(),) if duration else ())


def _list_flagged(rows: StudentRows) -> list[str]:
    return [name for name, row in rows.notebooks.items() if row.flagged]


def _get_subject(kind: DecisionKind, student: str, key: str) -> Subject:
    return (kind, student, key) if key else (kind, student)
