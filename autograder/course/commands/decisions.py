"""Records decisions, for both the terminal and the marking screen.

A decision is stored immediately, and no submission is graded again for it. `publish_outputs` then
updates the gradebook, the table, the pages and the upload.
"""

import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from autograder.course import workspace
from autograder.course.answers.instructor_copy import CellRole
from autograder.course.commands.grade import grade_assignment
from autograder.course.grading.answer_values import normalize_answer
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.autograde import needs_grading
from autograder.course.pipeline.gradebook_edits import import_gradebook_edits
from autograder.course.pipeline.results import read_submission_state
from autograder.course.pipeline.session import open_grading_session
from autograder.course.reports.revision import remove_outdated_outputs
from autograder.course.reports.summary import GradingSummary
from autograder.course.scoring.answer_groups import GroupKey, compute_step_points
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.key_matches import Batch, KeyMatches
from autograder.course.scoring.marking_sheet import MarkingSheet, Review, find_written_field
from autograder.course.timestamps import parse_time
from autograder.formatting import format_number, format_truncated_list
from autograder.in_notebook.notebook_format import EXAMPLE_ID
from riskclust.errors import UserError, find_nearest_name, format_suggestion

_MAX_LISTED_NAMES = 12
_MAX_COMMENT_LENGTH = 10_000


def open_decision_service(
    root: Path, name: str, author: str = "", *, unconfined: bool = False
) -> DecisionService:
    """Return the service for the assignment `name`, with its state loaded."""
    paths = AssignmentPaths(workspace.load_course_directory(root), name.rstrip("/"))
    service = DecisionService(paths, author, unconfined)
    service.sync_state()
    return service


class DecisionService:
    """Records one marker's decisions about one assignment, as it was last graded.

    `sheet` lists what there is to decide. Each method that records a decision returns its id, or ""
    if it was already in force. Invalid input raises UserError and changes nothing. No lock is held
    between calls.
    """

    def __init__(self, paths: AssignmentPaths, author: str, unconfined: bool) -> None:
        self.paths, self.root, self.name = paths, paths.root, paths.name
        self._author, self._unconfined = author, unconfined

    def sync_state(self) -> None:
        """Import the formgrader's edits, and then read the class's records and decisions again."""
        with open_grading_session(self.paths, None, self._unconfined) as session:
            import_gradebook_edits(session)
            students = session.list_students()
            submissions = (read_submission_state(session, student) for student in students)
            self.sheet = MarkingSheet(session.calculator, submissions)
        self._session, self.roster, self.log = session, session.roster, session.log
        self.title, self.key_matches = session.assignment.title, KeyMatches(self.sheet)
        self.notes = session.summary.notes  # for a command that will not publish
        self.log.author = self._author

    def needs_grading(self) -> bool:
        return any(needs_grading(self._session, student) for student in self.sheet.submissions)

    def publish_outputs(self, lms_unchanged: bool = False) -> GradingSummary:
        """Run `riskclust grade`, which grades only changed work and writes all outputs."""
        return grade_assignment(
            self.root, self.name, unconfined=self._unconfined, lms_unchanged=lms_unchanged
        )

    def resolve_student(self, text: str) -> str:
        """Return the id of the student whose id, login or email address is `text`."""
        if text in self.sheet.submissions:
            return text
        if student := self.roster.find_student(text):
            return student.id
        ids_by_alias = {s.name: s.id for s in self.roster if s.name}
        ids_by_alias |= {login: student.id for login, student in self.roster.logins.items()}
        ids_by_alias |= {id_: id_ for id_ in self.sheet.submissions}
        nearest = find_nearest_name(text, ids_by_alias, min_similarity=0)  # ids are short
        suggestion = ""
        if nearest:
            student_id = ids_by_alias[nearest]
            name = self.sheet.submissions[student_id].name
            name_suffix = f" ({name})" if name else ""
            suggestion = f" Did you mean {student_id!r}{name_suffix}?"
        raise UserError(f"There is no student {text!r}.{suggestion} Nothing was changed.")

    def resolve_questions(self, text: str) -> list[str]:
        """Return the cell keys for `text`: a key, an exercise id, a cell name or EXERCISE.STEP."""
        if text in self.sheet.cells:
            return [text]
        keys_by_name: dict[str, list[str]] = {}
        for key, cell in self.sheet.cells.items():
            names = [cell.part.id, cell.name] if cell.part else [cell.column]
            if cell.part and (field := find_written_field(cell)):
                names.append(f"{cell.part.id}.{field.name}")
            for name in names:
                keys_by_name.setdefault(name, []).append(key)
        return _look_up_name("question", text, keys_by_name)

    def resolve_answer_group(self, step: str, answer: str, student: str = "") -> GroupKey:
        """Return the group that gave `answer` to EXERCISE.STEP, on the paper of `student`.

        `student` is needed only if that answer was given on several per-student papers.
        """
        key, name = self.resolve_step(step)
        part, grouper = self.sheet.cells[key].part, self.sheet.calculator.grouper
        assert part and grouper
        step_groups = [group for group in self.sheet.all_groups if group[:2] == (key, name)]

        def build_group_key(owner: str) -> GroupKey:
            listed_key = GroupKey(key, name, value=answer, paper=owner)
            if listed_key in self.sheet.all_groups:
                return listed_key  # `answer` is already in canonical form
            field = grouper.release.get_paper(owner).get_field(part.id, name)
            return GroupKey(key, name, value=normalize_answer(field, answer), paper=owner)

        if student or not grouper.release.assignment.per_student:
            student_id = self.resolve_student(student) if student else ""
            candidates = [build_group_key(grouper.find_first_owner(student_id, part.id))]
        else:
            papers = dict.fromkeys(group.paper for group in step_groups if group.value)
            candidates = [
                group for group in map(build_group_key, papers) if group in self.sheet.all_groups
            ]
        if len(candidates) != 1:
            owners = format_truncated_list([group.paper or EXAMPLE_ID for group in candidates])
            problem = f"Nobody lost marks in {step} for that answer."
            if candidates:
                problem = f"It was given on papers with different numbers: {owners}."
            raise UserError(
                f"{problem} A value is accepted for one set of numbers, so say whose with "
                "--student, or name a slip with --slip."
            )
        if (group := candidates[0]) not in self.sheet.all_groups:  # a later submission may have it
            paper = grouper.release.get_paper(group.paper)
            outcome = paper.mark_exercise(part.id, {name: answer}).verdict.steps[name].outcome
            if outcome == "correct":
                raise UserError(f"That answer earns the marks of {step} already.")
            has_marks = any(result.questions for result in self.sheet.list_results())
            if outcome != "wrong" or not has_marks:
                values = [other.value for other in step_groups if other.paper == group.paper]
                suggestion = format_suggestion(group.value, values)
                raise UserError(
                    f"Nobody has given that answer to {step}.{suggestion} "
                    f"`riskclust accept {self.name}` lists those that lost marks."
                )
        return group

    def resolve_slip_group(self, step: str, slip: str) -> GroupKey:
        """Return the group that made `slip` in EXERCISE.STEP."""
        key_and_step = self.resolve_step(step)
        groups_by_slip = {
            g.slip: g for g in self.sheet.all_groups if g[:2] == key_and_step and g.slip
        }
        return _look_up_name(f"slip in {step} called", slip, groups_by_slip)

    def resolve_step(self, text: str) -> tuple[str, str]:
        """Return the question's key and the step's name for `text`, which is EXERCISE.STEP."""
        steps = {
            f"{cell.part.id}.{field.name}": (key, field.name)
            for key, cell in self.sheet.cells.items()
            if cell.part and cell.name == cell.part.get_cell_name("check")
            for field in cell.part.fields
        }
        if not steps:
            raise UserError(
                f"{self.name} has no typed answers to accept. Correct its test and grade again, "
                "or use `riskclust mark` or `riskclust give`."
            )
        return _look_up_name("automatically marked step", text, steps)

    def mark_by_rubric(
        self, student: str, question: str, ticks: Iterable[int], rationale: str = ""
    ) -> str:
        """Mark a written answer. `ticks` are the rubric lines that it meets, counted from 1."""
        student, key = self.resolve_student(student), self._resolve_one_question(question)
        cell, ticked = self.sheet.cells[key], tuple(sorted(set(ticks)))
        line_count = field.points if (field := find_written_field(cell)) else 0
        if not line_count or not set(ticked) <= set(range(1, line_count + 1)):
            raise UserError(f"The rubric of {cell.column} has {line_count} lines.")
        return self._record_mark(
            student, key, rationale, score=len(ticked), max_score=line_count, ticks=ticked
        )

    def set_mark(
        self, student: str, question: str, points: float | None, rationale: str = ""
    ) -> str:
        """Set one student's score. If `points` is None, remove the manual mark."""
        student, key = self.resolve_student(student), self._resolve_one_question(question)
        max_points = self.sheet.get_points(key)
        score = points and validate_points(points, max_points)
        return self._record_mark(student, key, rationale, score=score, max_score=max_points)

    def _record_mark(self, student: str, key: str, rationale: str, **fields: Any) -> str:
        if override := self.log.find_latest(DecisionKind.DROP, "", key):
            raise UserError(
                f"That question is the same for everyone, by the decision {override.id}."
            )
        work_digest = self.sheet.submissions[student].get_answer_digest(key)
        mark = Decision(
            kind=DecisionKind.MARK, student=student, question=key, work_digest=work_digest, **fields
        )
        return self._record_transaction([mark], rationale)

    def save_comment(self, text: str, comment_id: str = "", rationale: str = "") -> str:
        """Create a comment or, given `comment_id`, edit it for all students. Return its id."""
        text = validate_comment(text)
        if not self._validate_comment_id(comment_id):
            texts = self.log.get_comment_texts()
            matching_ids = (known_id for known_id in texts if texts[known_id] == text)
            comment_id = next(matching_ids, secrets.token_hex(3))
        decision = Decision(kind=DecisionKind.COMMENT, comment=comment_id, text=text)
        self._record_transaction([decision], rationale)
        return comment_id

    def attach_comment(
        self, student: str, question: str, comment_id: str, attached: bool = True
    ) -> str:
        """Attach a comment to a student's answer or, if `attached` is false, detach it."""
        decision = Decision(
            kind=DecisionKind.ATTACH if attached else DecisionKind.DETACH,
            student=self.resolve_student(student),
            question=self._resolve_one_question(question),
            comment=self._validate_comment_id(comment_id),
        )
        return self._record_transaction([decision], "")

    def accept_group(
        self, group: GroupKey, points: float | None = None, comment: str = "", rationale: str = ""
    ) -> str:
        """Give `group` the step's full marks, or `points`, and any `comment` text."""
        max_points = compute_step_points(self.sheet.cells[group.question], group.step)
        decision = Decision(kind=DecisionKind.ACCEPT, score=1, max_score=1, **group._asdict())
        if points is not None and validate_points(points, max_points) < round(max_points, 2):
            decision.score, decision.max_score = points, max_points
        decision.comment = self.save_comment(comment) if comment.strip() else ""
        return self._record_transaction([decision], rationale)

    def accept_batch(self, batch: Batch, comment: str = "", rationale: str = "") -> str:
        """Give each answer in `batch` its step's marks, in one decision."""
        comment_id = self.save_comment(comment) if comment.strip() else ""
        outcome: dict[str, Any] = {"score": 1, "max_score": 1, "comment": comment_id}
        transaction = [
            Decision(kind=DecisionKind.ACCEPT, student=student, **group.key._asdict(), **outcome)
            for student, group in batch.matches
        ]
        return self._record_transaction(transaction, rationale)

    def settle_reviews(self, reviews: Iterable[Review], rationale: str = "") -> str:
        """Confirm the current marks for `reviews`. Those that need a manual mark are skipped."""
        transaction = [r.pending.make_settlement(r.student) for r in reviews if r.pending]
        return self._record_transaction(transaction, rationale)

    def drop_question(self, question: str, rationale: str = "") -> str:
        """Exclude `question` from every score and from the maximum."""
        keys = self.resolve_questions(question)
        if not any(self.sheet.get_points(key) for key in self.sheet.cells if key not in keys):
            raise UserError(f"Without {question}, {self.name} would be worth nothing.")
        transaction = [Decision(kind=DecisionKind.DROP, question=key) for key in keys]
        return self._record_transaction(transaction, rationale)

    def set_full_marks(self, question: str, rationale: str = "") -> str:
        """Give full marks for `question` to every student whose work has marks."""
        keys = self.resolve_questions(question)
        transaction = [Decision(kind=DecisionKind.GIVE, question=key) for key in keys]
        return self._record_transaction(transaction, rationale)

    def extend_due_date(self, student: str, until: str, rationale: str = "") -> str:
        """Set one student's due date. If `until` has no time, it means the end of that day."""
        student, due = self.resolve_student(student), self.sheet.calculator.lateness.due
        try:
            time = parse_time(until if ":" in until else f"{until} 23:59:59")
        except ValueError, OverflowError:
            raise UserError(
                f"{until!r} is not a clear time. Write 2030-03-08 for the end of that day, or "
                "2030-03-08 17:00, with an offset such as -05:00 if it is not on this clock."
            ) from None
        if due and time <= due:
            raise UserError(f"{self.name} is due at {due:%Y-%m-%d %H:%M%z}, which is no earlier.")
        decision = Decision(kind=DecisionKind.EXTEND, student=student, until=time)
        return self._record_transaction([decision], rationale)

    def excuse_student(self, student: str, rationale: str = "") -> str:
        decision = Decision(kind=DecisionKind.EXCUSE, student=self.resolve_student(student))
        return self._record_transaction([decision], rationale)

    def undo_decision(self, decision_id: str, rationale: str = "") -> str:
        undo_id = self.log.undo(decision_id, rationale)
        self._apply_transaction(self.log.transactions[decision_id])
        return undo_id

    def _record_transaction(self, transaction: list[Decision], rationale: str) -> str:
        ids = self.log.record(transaction, rationale=rationale)
        self._apply_transaction(transaction)
        return "".join(ids)

    def _apply_transaction(self, transaction: list[Decision]) -> None:
        self.notes += remove_outdated_outputs(self.paths)
        self.sheet.update_results(transaction)

    def _resolve_one_question(self, question: str) -> str:
        """Return one cell's key. For an exercise, prefer its automatically marked cell."""
        cells = [self.sheet.cells[key] for key in self.resolve_questions(question)]
        return max(cells, key=lambda cell: (bool(cell.points), cell.role is CellRole.CHECK)).key

    def _validate_comment_id(self, comment_id: str) -> str:
        """Return `comment_id`. Raise UserError if it is neither "" nor a comment's id."""
        if comment_id:
            _look_up_name("comment", comment_id, self.log.get_comment_texts())
        return comment_id


def validate_points(points: float, max_points: float) -> float:
    """Return `points` capped at `max_points`, which it may exceed by rounding to two decimals."""
    if not 0 <= points <= max(max_points, round(max_points, 2)):
        raise UserError(f"Give from 0 to {format_number(max_points)} points, not {points:g}.")
    return min(points, max_points)


def validate_comment(text: str) -> str:
    """Return `text` stripped. Raise UserError if it is empty or too long."""
    if not 0 < len(text := text.strip()) <= _MAX_COMMENT_LENGTH:
        raise UserError(f"A comment has from 1 to {_MAX_COMMENT_LENGTH:,} characters.")
    return text


def _look_up_name[T](noun: str, name: str, values_by_name: Mapping[str, T]) -> T:
    """Return `values_by_name[name]`, or raise a UserError that calls it a `noun`."""
    if name not in values_by_name:
        suggestion = format_suggestion(name, values_by_name, min_similarity=0)
        listing = ""
        if len(values_by_name) <= _MAX_LISTED_NAMES:
            listing = f" There are: {', '.join(values_by_name) or 'none'}."
        raise UserError(f"There is no {noun} {name!r}.{suggestion}{listing} Nothing was changed.")
    return values_by_name[name]
