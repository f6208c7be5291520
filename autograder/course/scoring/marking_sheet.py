"""A marker's view of a graded class: answers by question, groups of wrong answers, and reviews."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.assignments import notebook_text
from autograder.course.grading.record import QuestionResult, WorkCell
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.answer_groups import GroupKey, compute_step_points
from autograder.course.scoring.calculator import ScoreCalculator
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.results import PendingReview, Result, Status
from autograder.course.scoring.submission_state import SubmissionState
from autograder.marking.steps import WrittenStep
from autograder.parser.fields import Field


@dataclass(frozen=True)
class MarkingTask:
    """One student's question, rubric and model answer, in the instructor's Markdown."""

    prompt: str
    label: str
    rubric: tuple[str, ...]  # each line is worth an equal share; none in an ordinary notebook
    model: str


@dataclass(frozen=True)
class ManualAnswer:
    """One student's answer to a manually marked question."""

    student: str
    work: list[WorkCell]
    score: float | None  # None until it is marked
    ticks: tuple[int, ...] | None  # counting from 1; None unless it was marked by the rubric
    comments: list[str]  # their ids
    blank: bool  # nothing was written, so it has 0 unless it is marked
    unconfirmed: bool  # the answer has changed since it was marked, or two markers disagree
    needs_marking: bool


@dataclass
class AnswerGroup:
    """The answers that lost a step's marks in the same way."""

    key: GroupKey  # its value is plain text that a student chose
    name: str  # EXERCISE.STEP
    title: str
    label: str  # Markdown
    points: float  # what the step is worth
    outcome: str
    slip_name: str
    message: str  # what the first of them was told, in Markdown
    answers: dict[str, object] = field(default_factory=dict)  # as typed, by student
    is_listed: bool = False  # False if all of its students are listed under another group


@dataclass(frozen=True)
class Review:
    """One review reason for one student. The student's `Result` has the work."""

    student: str
    reason: ReviewReason
    pending: PendingReview | None  # None if only a manual mark or an excusal can resolve it
    questions: list[str]  # the keys of those that the reason names
    classmates: list[str]  # the ids that the reason names
    files: list[Path]  # as submitted

    @property
    def title(self) -> str:
        """The reason without its values, as a heading for all reviews with its code."""
        return ReviewReason(self.reason.code).summary


@dataclass(frozen=True)
class Comment:
    """A reusable comment, and where it is used."""

    id: str
    text: str
    uses: Counter[str]  # by the question's key
    students: set[str]  # those who have it, or had it


class MarkingSheet:
    """Lists what there is to decide. It does no I/O, and caches results until they change."""

    def __init__(self, calculator: ScoreCalculator, submissions: Iterable[SubmissionState]) -> None:
        self.calculator, self.log = calculator, calculator.decisions
        self.submissions = {submission.student: submission for submission in submissions}
        self.cells = {cell.key: cell for cell in calculator.cells}
        self._recorded: dict[str, dict[str, QuestionResult]] = defaultdict(dict)
        for student, submission in self.submissions.items():
            for question in submission.record.questions:
                self._recorded[question.key][student] = question
                question.statement = None  # only feedback uses it, and it is large
        self._scored = {
            student: calculator.score_submission(submission)
            for student, submission in self.submissions.items()
        }
        self._reviews: dict[str, list[Review]] = {}

    def get_result(self, student: str) -> Result:
        return self._scored[student].result

    def list_results(self) -> list[Result]:
        return [scored.result for scored in self._scored.values()]

    def get_title(self, question: str) -> str:
        recorded = next(iter(self._recorded[question].values()), None)
        return recorded.title if recorded else self.cells[question].column

    def get_points(self, question: str) -> float:
        return self.calculator.get_points(self.cells[question])

    def list_manual_students(self, question: str) -> list[str]:
        """Return the students whose answer is marked manually, or [] if it is dropped or given."""
        if not self.get_points(question) or self.log.find_latest(DecisionKind.DROP, "", question):
            return []
        written = self.cells[question].role in (CellRole.ANSWER, CellRole.TASK)
        return [
            student
            for student, recorded in self._recorded[question].items()
            if (written or recorded.score is None) and self._scored[student].cells
            if self.get_result(student).status is not Status.EXCUSED
        ]

    def get_manual_answer(self, student: str, question: str) -> ManualAnswer:
        recorded, mark = self._recorded[question][student], self._scored[student].cells[question]
        decision = self.log.find_latest(DecisionKind.MARK, student, question)
        attached = self.log.list_latest(DecisionKind.ATTACH, student)
        return ManualAnswer(
            student,
            recorded.work,
            mark.score,
            decision.ticks if decision else None,
            [
                d.comment
                for d in attached
                if d.kind is DecisionKind.ATTACH and d.question == question
            ],
            blank=recorded.score == 0,
            unconfirmed=mark.unconfirmed,
            needs_marking=self.needs_marking(student, question),
        )

    def needs_marking(self, student: str, question: str) -> bool:
        mark = self._scored[student].cells[question]
        return mark.base is None or mark.unconfirmed

    def get_task(self, student: str, question: str) -> MarkingTask:
        cell = self.cells[question]
        if not (cell.part and self.calculator.grouper):
            model = f"```python\n{cell.source}\n```" if cell.kind == "code" else cell.source
            return MarkingTask(self._find_preceding_prompt(cell), cell.column, (), model)
        paper = self.calculator.grouper.release.get_paper(student)
        paper_question, field = paper.get_question(cell.part.id), find_written_field(cell)
        for step in paper_question.steps:
            if isinstance(step, WrittenStep) and field and step.field.name == field.name:
                return MarkingTask(
                    notebook_text.format_prompt(paper_question),
                    step.field.label,
                    step.rubric,
                    step.value,
                )
        return MarkingTask(
            notebook_text.format_question(paper_question),
            paper_question.title,
            (),
            paper_question.solution(),
        )

    def _find_preceding_prompt(self, cell: InstructorCell) -> str:
        """Return the instructor's nearest Markdown at or above `cell` in an ordinary notebook."""
        cells = next(
            original.cells for original in self.calculator.originals if cell in original.cells
        )
        above = reversed(cells[: cells.index(cell) + 1])
        prose = (c for c in above if c.kind == "markdown" and c.role is not CellRole.ANSWER)
        return next((c.released for c in prose), "")

    def list_groups(self) -> list[AnswerGroup]:
        """Return the groups, decided or not, largest first. Per-student papers group by slip."""
        listed = (
            g for key, g in self.all_groups.items() if g.is_listed or self.find_acceptance(key)
        )
        return sorted(listed, key=lambda group: -len(group.answers))

    @cached_property
    def all_groups(self) -> dict[GroupKey, AnswerGroup]:
        """Every group by key. An answer with a known slip is also in the group for its value."""
        groups_by_key: dict[GroupKey, AnswerGroup] = {}
        for cell in self.cells.values():
            if not (cell.part and (grouper := self.calculator.grouper)):
                continue
            for student, question in self._recorded[cell.key].items():
                for step in question.steps:
                    keys = grouper.list_groups(student, cell.part.id, cell.key, step)
                    covering = grouper.list_covering_groups(student, cell.part.id, cell.key, step)
                    text_keys = [
                        key for key in covering if key not in keys and self.find_acceptance(key)
                    ]
                    for key in keys + text_keys:
                        if key not in groups_by_key:
                            names = f"{cell.part.id}.{step.name}", question.title, step.label
                            points = compute_step_points(cell, step.name)
                            verdict = step.outcome, step.slip_name, step.message
                            groups_by_key[key] = AnswerGroup(key, *names, points, *verdict)
                        groups_by_key[key].answers[student] = step.answer
                    if keys:
                        per_student = grouper.release.assignment.per_student
                        listed_key = (text_keys or keys)[-1 if per_student else 0]
                        groups_by_key[listed_key].is_listed = True
        return groups_by_key

    def find_acceptance(self, group: GroupKey) -> Decision | None:
        """Return the decision in force that accepts `group`, if any."""
        return self.log.find_latest(DecisionKind.ACCEPT, "", *group)

    def list_reviews(self) -> list[Review]:
        for student in self._scored.keys() - self._reviews.keys():
            self._reviews[student] = self._build_reviews(student)
        return [review for student in self._scored for review in self._reviews[student]]

    def _build_reviews(self, student: str) -> list[Review]:
        result, reviews = self.get_result(student), []
        files = list(self.submissions[student].files.values())
        for reason in result.reasons if result.status is not Status.MISSING else ():
            pending = next((p for p in result.pending_reviews if p.reason is reason), None)
            names = set(reason.questions)
            keys = [key for key, cell in self.cells.items() if {cell.column, cell.name} & names]
            classmates = [other for other in reason.students if other in self.submissions]
            reviews.append(Review(student, reason, pending, keys, classmates, files))
        return reviews

    def list_comments(self) -> list[Comment]:
        uses: dict[str, Counter[str]] = defaultdict(Counter)
        students: dict[str, set[str]] = defaultdict(set)
        kinds = DecisionKind.ATTACH, DecisionKind.ACCEPT
        attached = (
            d for s in self.submissions for kind in kinds for d in self.log.list_latest(kind, s)
        )
        for decision in (*self.log.list_latest(DecisionKind.ACCEPT), *attached):
            students[decision.comment].update(self._find_affected_students(decision))
            if decision.kind is not DecisionKind.DETACH:
                uses[decision.comment][decision.question] += 1
        texts = self.log.get_comment_texts()
        return [Comment(id_, text, uses[id_], students[id_]) for id_, text in texts.items()]

    def update_results(self, decisions: Collection[Decision]) -> None:
        """Recompute the results that `decisions`, made or undone, can change."""
        only_drops = all(
            decision.kind in (DecisionKind.DROP, DecisionKind.GIVE) for decision in decisions
        )
        questions = {decision.question for decision in decisions}
        students = {s for decision in decisions for s in self._find_affected_students(decision)}
        for student in students:
            previous = self._scored[student]
            self._scored[student] = (
                self.calculator.rescore_questions(previous, questions)
                if only_drops
                else self.calculator.score_submission(previous.submission)
            )
            old, new = previous.result, self.get_result(student)
            if (old.reasons, old.pending_reviews) != (new.reasons, new.pending_reviews):
                self._reviews.pop(student, None)

    def _find_affected_students(self, decision: Decision) -> Iterable[str]:
        if decision.student:
            return self.submissions.keys() & {decision.student}
        if decision.kind is DecisionKind.ACCEPT:
            group = self.all_groups.get(GroupKey.from_decision(decision))
            return group.answers if group else ()
        if decision.kind is DecisionKind.COMMENT:
            return (s for s, scored in self._scored.items() if decision.comment in scored.comments)
        return self.submissions


def find_written_field(cell: InstructorCell) -> Field | None:
    """Return the written step of an exercise that `cell` answers, if any."""
    if not (part := cell.part):
        return None
    return next(
        (field for field in part.written if part.get_written_cell_name(field) == cell.name), None
    )
