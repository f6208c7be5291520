"""Computes a submission's result from its automatic marks, the decisions and the late policy."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

from autograder.course.answers.instructor_copy import InstructorCell, InstructorNotebook
from autograder.course.grading.record import QuestionResult, StepResult
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.scoring.answer_groups import (
    AnswerGrouper,
    apply_acceptances,
    compute_step_points,
)
from autograder.course.scoring.decisions import Decision, DecisionIndex, DecisionKind, is_disputed
from autograder.course.scoring.late_penalty import LatePenalties
from autograder.course.scoring.results import PendingReview, Result, Status
from autograder.course.scoring.submission_state import SubmissionState
from autograder.formatting import format_number
from autograder.marking.verdict import Outcome
from autograder.parser.json_values import format_code_span

_FULL_MARKS_REMARK = "This question earns everyone its full marks."
_DROPPED_REMARK = "This question was dropped, and does not count."


@dataclass
class CellScore:
    """The components of one question's score, as the gradebook stores them."""

    auto: float | None
    manual: float | None = None
    extra: float | None = None
    unconfirmed: bool = False  # the manual score needs to be confirmed
    remarks: list[str] = field(default_factory=list)  # comments, except formgrader notes

    @property
    def base(self) -> float | None:
        return self.auto if self.manual is None else self.manual

    @property
    def score(self) -> float | None:
        return None if self.base is None else round(self.base + (self.extra or 0.0), 6)


@dataclass
class ScoredSubmission:
    """A result, with the values that are written to the gradebook for it."""

    submission: SubmissionState
    result: Result
    cells: dict[str, CellScore] = field(default_factory=dict)  # by key
    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook
    comments: set[str] = field(default_factory=set)  # the ids of the comments that it uses


@dataclass
class ScoreCalculator:
    """Scores submissions against one assignment's cells, decisions and late policy."""

    originals: Sequence[InstructorNotebook]
    cells: Sequence[InstructorCell]  # the graded ones
    comment_keys: dict[str, list[str]]  # for each, the cells that can have a comment on it
    decisions: DecisionIndex
    lateness: LatePenalties
    grouper: AnswerGrouper | None

    @property
    def max_score(self) -> float:
        return round(sum(map(self.get_points, self.cells)), 6)

    def get_points(self, cell: InstructorCell) -> float:
        """Return the cell's maximum score, which is 0 if it is dropped."""
        decision = self.decisions.find_latest(DecisionKind.DROP, "", cell.key)
        return 0.0 if decision and decision.kind is DecisionKind.DROP else cell.points or 0.0

    def score_submission(self, submission: SubmissionState) -> ScoredSubmission:
        return _StudentScorer(self, submission).compute_result()

    def rescore_questions(
        self, previous: ScoredSubmission, keys: Collection[str]
    ) -> ScoredSubmission:
        """Score a submission again, given that only the questions in `keys` have changed."""
        scorer = _StudentScorer(self, previous.submission)
        if not previous.result.pending_reviews:  # a review is found only by scoring its question
            scorer.reuse_unchanged(previous, keys)
        return scorer.compute_result()


class _StudentScorer:
    """Computes one student's result and collects its pending reviews."""

    def __init__(self, calculator: ScoreCalculator, submission: SubmissionState) -> None:
        self._calculator, self._decisions = calculator, calculator.decisions
        self._submission, self._student = submission, submission.student
        self._result = Result(self._student, submission.name, Status.REVIEW, calculator.max_score)
        self._result.notes = list(submission.record.notes)
        self._scored = ScoredSubmission(submission, self._result)
        self._attached: dict[str, list[str]] = defaultdict(list)  # comments' ids, by question
        self._reused: dict[str, QuestionResult] = {}

    def reuse_unchanged(self, previous: ScoredSubmission, changed_keys: Collection[str]) -> None:
        self._reused = {q.key: q for q in previous.result.questions if q.key not in changed_keys}
        self._scored.cells |= previous.cells
        self._scored.comments |= previous.comments

    def compute_result(self) -> ScoredSubmission:
        submission, result = self._submission, self._result
        extension = self._resolve_decision(
            (DecisionKind.EXTEND, self._student), ReasonCode.DISPUTED_EXTENSION
        )
        until = extension.until if extension else None
        result.extension = self._calculator.lateness.get_extension(until, submission.metadata)
        if result.extension:
            result.notes.append(f"Extension until {result.extension:%Y-%m-%d %H:%M (UTC%z)}.")
        manual_marks = self._decisions.list_latest(DecisionKind.MARK, self._student)
        if submission.record.questions or any(mark.score is not None for mark in manual_marks):
            self._score_questions()
        else:
            assert submission.failure
            result.reasons, result.pending_reviews = [submission.failure], []
            if not submission.files or submission.record.is_unreadable:
                result.status = Status.UNREADABLE if submission.files else Status.MISSING
        if self._decisions.find_latest(DecisionKind.EXCUSE, self._student):
            excused = Result(result.student, result.name, Status.EXCUSED, result.max_score)
            self._scored.result = replace(excused, notes=["Excused from this assignment."])
        return self._scored

    def _score_questions(self) -> None:
        submission, result, record = self._submission, self._result, self._submission.record
        metadata = submission.metadata
        for reason in filter(None, [submission.failure, *record.reasons, *metadata.review_reasons]):
            self._add_review(reason)
        if flag := self._decisions.find_latest(DecisionKind.FLAG, self._student):
            self._add_review(ReviewReason(ReasonCode.FLAGGED), flag.id)
        for subject in self._decisions.list_subjects(DecisionKind.ATTACH, self._student):
            attached = self._resolve_decision(subject, ReasonCode.DISPUTED_COMMENT)
            if attached and attached.kind is DecisionKind.ATTACH:
                self._attached[attached.question].append(attached.comment)
        recorded = {question.key: question for question in record.questions}
        for cell in self._calculator.cells:
            reused = self._reused.get(cell.key)
            result.questions.append(reused or self._score_question(cell, recorded.get(cell.key)))
        times = record.submitted_at, submission.received_at
        late = self._calculator.lateness.assess_lateness(result, metadata, *times)
        result.notes += late.notes
        result.penalty, self._scored.penalties = late.total, late.penalties
        if late.reason:
            self._add_review(late.reason)
        result.reasons = [review.reason for review in result.pending_reviews]
        if unmarked := [question.id for question in result.questions if question.score is None]:
            result.reasons.append(make_reason(ReasonCode.UNMARKED, questions=unmarked))
        result.status = Status.REVIEW if result.reasons else Status.GRADED

    def _score_question(
        self, cell: InstructorCell, recorded: QuestionResult | None
    ) -> QuestionResult:
        question = copy(recorded) if recorded else QuestionResult.from_cell(cell)
        question.max_score = points = self._calculator.get_points(cell)
        auto = question.score
        if auto is not None and recorded and recorded.max_score != points:
            auto = round(auto * points / recorded.max_score, 4) if recorded.max_score else None
        mark = self._scored.cells[cell.key] = CellScore(auto if points else 0.0)
        subject = DecisionKind.DROP, "", cell.key
        if decision := self._resolve_decision(subject, ReasonCode.DISPUTED_QUESTION, question.id):
            mark.auto, question.cause = points, ""
            mark.remarks.append(
                _FULL_MARKS_REMARK if decision.kind is DecisionKind.GIVE else _DROPPED_REMARK
            )
        else:
            self._apply_accepted(cell, question, mark)
            self._apply_manual_mark(question, mark)
            if points and mark.manual is None:
                self._check_unreadable_steps(cell, question)
                self._check_withheld_steps(cell, question)
        question.is_manual = mark.manual is not None
        question.score = mark.score
        mark.remarks += filter(None, map(self._get_comment, self._attached.get(cell.key, ())))
        notes = (
            self._resolve_decision(
                (DecisionKind.NOTE, self._student, key), ReasonCode.DISPUTED_COMMENT
            )
            for key in self._calculator.comment_keys[cell.key]
        )
        question.comment = "\n\n".join([*mark.remarks, *(n.text for n in notes if n and n.text)])
        recorded_steps = recorded.steps if recorded else ()
        for step, recorded_step in zip(question.steps, recorded_steps, strict=True):
            if step.comment or step.score != recorded_step.score:
                step_points = compute_step_points(cell, step.name)
                earned = f"{step_points * step.score / step.max_score:.4g} of {step_points:.4g}"
                mark.remarks.append(f"{step.label}: given {earned}. {step.comment}".strip())
        return question

    def _apply_accepted(
        self, cell: InstructorCell, question: QuestionResult, mark: CellScore
    ) -> None:
        subjects = (
            self._decisions.list_subjects(DecisionKind.ACCEPT, scope)
            for scope in ("", self._student)
        )
        if not (cell.part and any(subjects)):
            return
        previous_score = sum(step.score for step in question.steps)
        if previous_score == (max_marks := sum(step.max_score for step in question.steps)):
            return
        find_acceptance = partial(self._find_acceptance, cell)
        question.steps = apply_acceptances(question.steps, find_acceptance, self._get_comment)
        if (earned := sum(step.score for step in question.steps)) != previous_score:
            mark.auto = round(question.max_score * earned / max_marks, 4)

    def _find_acceptance(self, cell: InstructorCell, step: StepResult) -> Decision | None:
        assert self._calculator.grouper and cell.part
        groups = self._calculator.grouper.list_covering_groups(
            self._student, cell.part.id, cell.key, step
        )
        step_name = f"{cell.column}.{step.name}"
        decisions = (
            self._resolve_decision(
                (DecisionKind.ACCEPT, scope, *group), ReasonCode.DISPUTED_QUESTION, step_name
            )
            for scope in ("", self._student)  # a group's own decision overrides a batch
            for group in groups
        )
        return next(filter(None, decisions), None)

    def _apply_manual_mark(self, question: QuestionResult, mark: CellScore) -> None:
        """Apply any manual mark and extra credit to `mark`, clamped to the question's range."""
        points, review_count = question.max_score, len(self._result.pending_reviews)
        subject, columns = (DecisionKind.MARK, self._student, question.key), [question.id]
        decision = self._resolve_decision(subject, ReasonCode.DISPUTED_MARK, question.id)
        if decision is None or (decision.score is None and not decision.extra):
            return
        answer = self._submission.get_answer_digest(question.key)
        if points and decision.work_digest != answer:
            self._add_review(
                make_reason(ReasonCode.CHANGED_SINCE_MARKED, questions=columns), answer
            )
        mark.unconfirmed = len(self._result.pending_reviews) > review_count
        manual = decision.scale_score(decision.score, points)
        extra = decision.scale_score(decision.extra, points)
        base = (mark.auto if manual is None else manual) or 0.0
        if base + (extra or 0.0) > points + 1e-3:
            self._add_review(
                make_reason(ReasonCode.MARK_OVER_MAXIMUM, questions=columns), decision.id
            )
        base = min(base, points)
        mark.manual = None if manual is None else base
        question.ticks = decision.ticks
        mark.extra = None if extra is None else round(min(max(extra, -base), points - base), 6)

    def _check_unreadable_steps(self, cell: InstructorCell, question: QuestionResult) -> None:
        """Add a review for each undecided answer that failed to parse, but may be right."""
        step_fields = cell.part.fields if cell.part else ()
        kinds = {step_field.name: step_field.kind for step_field in step_fields}
        for step in question.steps:
            is_plausible = _is_plausible_answer(step, kinds.get(step.name, ""))
            if is_plausible and not self._find_acceptance(cell, step):
                code, answer = ReasonCode.UNREADABLE_ANSWER, format_code_span(step.answer, 80)
                reason = make_reason(code, step.name, questions=[question.id], answer=answer)
                self._add_review(reason, self._submission.get_answer_digest(question.key))

    def _check_withheld_steps(self, cell: InstructorCell, question: QuestionResult) -> None:
        """Add a review if carried steps scored 0 and nobody has decided on them."""
        carried = (step for step in question.steps if step.outcome == Outcome.CARRIED)
        if withheld := [s for s in carried if not s.score and not self._find_acceptance(cell, s)]:
            marks = sum(s.max_score if s in withheld else s.score for s in question.steps)
            points = question.max_score * marks / sum(step.max_score for step in question.steps)
            code = ReasonCode.FOLLOW_THROUGH_WITHHELD
            reason = make_reason(code, questions=[question.id], points=format_number(points))
            self._add_review(reason, self._submission.get_answer_digest(question.key))

    def _get_comment(self, comment_id: str) -> str:
        self._scored.comments.add(comment_id)
        comment = comment_id and self._resolve_decision(
            (DecisionKind.COMMENT, "", comment_id), ReasonCode.DISPUTED_COMMENT_TEXT
        )
        return comment.text if comment else ""

    def _resolve_decision(
        self, subject: Sequence[Hashable], dispute_code: ReasonCode, *questions: str
    ) -> Decision | None:
        """Return the decision that counts for `subject`, and add a review if it is in dispute."""
        in_force = self._decisions.list_in_force(*subject)
        if is_disputed(in_force):
            decision_labels = " and ".join(
                f"{decision.id} (by {decision.author})" for decision in in_force
            )
            reason = make_reason(
                dispute_code, in_force[0].id, questions=questions, decisions=decision_labels
            )
            self._add_review(reason, in_force[-1].id)
        return in_force[-1] if in_force else None

    def _add_review(self, reason: ReviewReason, work_digest: str = "") -> None:
        """Add a pending review, unless it is a duplicate or is settled for the same work."""
        review = PendingReview(reason, work_digest or self._submission.work_digest)
        is_settled = self._decisions.is_settled(self._student, reason, review.work_digest)
        if not is_settled and review not in self._result.pending_reviews:
            self._result.pending_reviews.append(review)


def _is_plausible_answer(step: StepResult, kind: str) -> bool:
    """Return whether the answer failed to parse, but has text that a marker could interpret."""
    if step.outcome != Outcome.UNREADABLE or not any(map(str.isalnum, step.value)):
        return False
    if isinstance(step.answer, dict):
        return "unreadable" not in step.answer  # as for an object that holds no data
    items = step.answer if isinstance(step.answer, list) else [step.answer]
    if kind == "numbers" and all(type(item) in (int, float) for item in items):
        # There are too many or too few, unless Python has split a number such as 2,667.
        return any(100 <= item < 1000 for item in items[1:])
    return True
