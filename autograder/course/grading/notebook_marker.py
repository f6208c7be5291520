"""Marks a parsed or executed notebook, giving one result for each graded cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.course.answers import uncounted
from autograder.course.answers.fetch import AnswerFetcher, get_reply_value
from autograder.course.answers.instructor_copy import CellRole, InstructorCell
from autograder.course.answers.rebuild import RebuiltCell
from autograder.course.answers.run_notebook import NotebookRun
from autograder.course.answers.sections import GradedSection, split_sections
from autograder.course.assignments import notebook_text
from autograder.course.assignments.papers import ExerciseMark, Paper
from autograder.course.assignments.parts import Part
from autograder.course.grading.answer_values import normalize_answer
from autograder.course.grading.environment import EnvironmentAnalysis
from autograder.course.grading.record import ProblemStatement, QuestionResult, StepResult, WorkCell
from autograder.course.grading.reference_run import ReferenceRun
from autograder.course.grading.saved_check import find_disagreement
from autograder.course.grading.tampering import find_tampering
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.sandbox.session import KernelReply, replace_invalid_unicode
from autograder.in_notebook.notebook_format import STUDENT_ID
from autograder.marking.verdict import Outcome
from autograder.parser.answer_cell import is_unassigned_text
from autograder.parser.fields import ChoiceField
from autograder.parser.json_values import format_code_span, is_blank, to_json_value

MAX_SOURCE_LENGTH = 50_000  # characters of a cell that are stored; all of it is run


@dataclass
class NotebookMarker:
    """Marks each graded cell of one notebook according to its role."""

    run: NotebookRun
    reference: ReferenceRun
    paper: Paper | None
    sandbox_unavailable_reason: str = ""  # set if computed answers cannot be run
    reasons: list[ReviewReason] = field(default_factory=list)
    outputs: dict[str, list[str]] = field(default_factory=dict)  # Markdown, for cells not run
    has_blank: bool = False  # whether any question or step was not attempted
    _answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    _has_test_points: bool = False  # whether any ordinary test scored other than 0
    _carried: dict[str, QuestionResult] = field(default_factory=dict)  # with follow-through, by id

    def mark_questions(self) -> Iterator[tuple[QuestionResult, GradedSection]]:
        """Yield each graded cell's result and section, and then check the paper as a whole."""
        methods_by_role = {CellRole.CHECK: self._mark_exercise, CellRole.TEST: self._mark_test}
        for section in split_sections(self.run.rebuilt.cells):
            result = QuestionResult.from_cell(section.cell)
            result.work = [self._build_work_cell(cell) for cell in section.work]
            methods_by_role.get(section.cell.role, self._prepare_manual_marking)(result, section)
            yield result, section
        if self.paper:
            typed_id = to_json_value(get_reply_value(self.run.student_id_request, STUDENT_ID))
            self.reasons += self.paper.find_review_reasons(self._answers, typed_id)
            self._remove_copied_follow_through(self.paper)
        if self._has_test_points:
            self.reasons += find_tampering(self.run, self.reference)

    def compute_lost_points(self) -> list[float]:
        """Return the points that each question lost. One with no score yet has lost none."""
        results = (result for result, _ in self.mark_questions())
        return [0.0 if r.score is None else r.max_score - r.score for r in results]

    def _mark_exercise(self, result: QuestionResult, section: GradedSection) -> None:
        part = section.cell.part
        assert self.paper and part
        fetcher = self.run.fetchers[part.id]
        result.title, result.topic = part.title, self.paper.get_question(part.id).topic.name
        if self.paper.release.assignment.per_student:
            self.outputs[part.get_cell_name("show")] = [self.paper.format_question(part.id)]
            result.statement = build_statement(self.paper, part)
        is_computed = fetcher.needs_running()
        if is_computed and not self.run.has_run:
            self._mark_not_run(result, part)
            return
        replies = map(self.run.get_reply, section.answers if is_computed else ())
        failures = [reply for reply in replies if reply.failed]
        was_stopped = any(reply.stop_message for reply in failures)
        values = fetcher.get_literal_answers() if was_stopped else fetcher.get_answers()
        answers = {f.name: _to_storable(values.get(f.name), f.kind) for f in part.fields}
        self._answers[part.id] = answers
        mark = self.paper.mark_exercise(part.id, answers)
        self._record_mark(result, part, mark)
        if any(step.outcome == Outcome.CARRIED for step in result.steps):
            self._carried[part.id] = result
        if mark.score < mark.max_score:
            result.cause = _describe_first_failure([*failures, *fetcher.replies])
            if not was_stopped:
                self._check_reassigned_answers(fetcher, answers, mark.score)
            self._check_uncounted_answers(fetcher, answers, failed=bool(result.cause))
        self._check_environment(result, section, fetcher, answers)
        if mark.score:
            libraries = " and ".join(dict.fromkeys(fetcher.iter_disallowed_libraries()))
            if libraries:
                self._add_reason(ReasonCode.LIBRARY_CALL, part.id, libraries)

    def _add_reason(self, code: ReasonCode, question: str, *subjects: str, **details: str) -> None:
        self.reasons.append(make_reason(code, *subjects, questions=[question], **details))

    def _check_environment(
        self,
        result: QuestionResult,
        section: GradedSection,
        fetcher: AnswerFetcher,
        answers: dict[str, Any],
    ) -> None:
        """Add a review reason if the student's own run could have given other answers."""
        assert self.paper
        exercise_id, typed = fetcher.part.id, fetcher.get_literal_answers()
        computed = [
            field
            for field in self.paper.list_fields(exercise_id)
            if is_blank(typed.get(field.name))
        ]
        wrong = {step.name for step in result.steps if step.score < step.max_score}
        lost_names = [field.name for field in computed if field.name in wrong]
        is_lost = lost_names and self.run.has_run
        if is_lost and (cause := self._environment.explain_exercise(section, fetcher, lost_names)):
            self._add_reason(ReasonCode.ENVIRONMENT_DIFFERS, exercise_id, cause=cause)
        elif detail := find_disagreement(self._get_saved_check(fetcher.part), computed, answers):
            self._add_reason(ReasonCode.SAVED_CHECK_DIFFERS, exercise_id, difference=detail)

    @cached_property
    def _environment(self) -> EnvironmentAnalysis:
        return EnvironmentAnalysis(self.run, self.reference.replies)

    def _get_saved_check(self, part: Part) -> str:
        saved_cell = self.run.rebuilt.saved_cells.get(part.get_cell_name("check"))
        return saved_cell.saved_markdown if saved_cell else ""

    def _mark_not_run(self, result: QuestionResult, part: Part) -> None:
        """Leave a computed answer unmarked for review, as no sandbox is available to run it."""
        saved_text = " ".join(self._get_saved_check(part)[:1000].split())
        saved_note = (
            f"The student's saved check read: {saved_text}"
            if saved_text
            else "Its check was not saved."
        )
        result.cause = "This answer is computed by code, which was not run, so a person marks it."
        self.outputs[part.get_cell_name("check")] = [
            f"{result.cause} {format_code_span(saved_note, limit=1100)}"
        ]
        self._add_reason(
            ReasonCode.NOT_CONFINED,
            part.id,
            cause=self.sandbox_unavailable_reason,
            saved_check=saved_note,
        )

    def _check_reassigned_answers(
        self, fetcher: AnswerFetcher, answers: dict[str, Any], score: float
    ) -> None:
        """Add a review reason if an overwritten or later value would earn more than `score`."""
        assert self.paper
        exercise_id = fetcher.part.id
        for alternatives, code in (
            (fetcher.get_overwritten_values(), ReasonCode.OVERWRITTEN_ANSWER),
            (fetcher.get_later_values(), ReasonCode.LATER_ANSWER),
        ):
            if (
                alternatives
                and self.paper.mark_exercise(exercise_id, answers | alternatives).score > score
            ):
                self._add_reason(code, exercise_id, ", ".join(alternatives))

    def _check_uncounted_answers(
        self, fetcher: AnswerFetcher, answers: dict[str, Any], failed: bool
    ) -> None:
        """Add a review reason for a line that resembles an answer, but was not marked.

        Code that `failed` already has its cause reported, and is skipped.
        """
        part = fetcher.part
        blanks = [field for field in part.fields if is_blank(answers[field.name])]
        loose = [code.python for code in fetcher.code if is_unassigned_text(code) and not failed]
        line = ""
        if blanks:
            line = uncounted.find_line_for_blanks(self.run.rebuilt, part, blanks, failed)
        if not line and loose:
            line = loose[0]
        if line:
            self._add_reason(ReasonCode.UNCOUNTED_ANSWER, part.id, line=format_code_span(line, 80))

    def _record_mark(self, result: QuestionResult, part: Part, mark: ExerciseMark) -> None:
        assert self.paper
        result.score, result.steps = mark.score, []
        for step in part.fields:
            step_verdict, answer = mark.verdict.steps[step.name], self._answers[part.id][step.name]
            step_result = StepResult(
                step.name,
                step_verdict.label,
                step_verdict.outcome.value,
                step_verdict.score,
                step_verdict.max_score,
                replace_invalid_unicode(step_verdict.message),
                answer=None if step.kind == "function" else answer,
            )
            result.steps.append(step_result)
            self.has_blank |= step_verdict.outcome is Outcome.BLANK
            if step_verdict.score < step_verdict.max_score:
                step_result.value = normalize_answer(
                    self.paper.get_field(part.id, step.name), answer
                )
            if slip := step_verdict.slip:
                step_result.slip, step_result.slip_name = slip.id, slip.name
                step_result.slip_topic = slip.topic.name
        self.outputs[part.get_cell_name("check")] = self.paper.format_check_output(part.id, mark)

    def _remove_copied_follow_through(self, paper: Paper) -> None:
        """Mark copied exercises again without follow-through, updating results already yielded.

        Copying can be detected only once the whole paper has been marked.
        """
        copied_ids = paper.find_copied_exercises(self._answers) if self._carried else set()
        for exercise_id in copied_ids & self._carried.keys():
            mark = paper.mark_exercise(
                exercise_id, self._answers[exercise_id], follow_through=False
            )
            self._record_mark(self._carried[exercise_id], paper.release.get_part(exercise_id), mark)

    def _mark_test(self, result: QuestionResult, section: GradedSection) -> None:
        cell, reply = section.cell, self.run.get_reply(section.rebuilt)
        result.score, result.test = self.reference.score_test(cell, reply), cell.source
        self._has_test_points |= result.score != 0
        if result.score == cell.points:
            return
        result.test += f"\n# It {self.reference.describe_failure(reply)}"
        is_unanswered = section.answers and all(answer.is_blank for answer in section.answers)
        if is_unanswered and not result.score:
            self._mark_blank(result)
        elif result.score is None:
            self._add_reason(ReasonCode.INVALID_TEST_SCORE, cell.name, score=f"{reply.number:g}")
        elif cell in self.reference.broken_tests:
            result.score = None
            cause = self.reference.environment_causes.get(cell, "")
            self._add_reason(ReasonCode.BROKEN_TEST, cell.name, cause=cause)
        else:
            answer_failure = _describe_first_failure(
                [self.run.get_reply(answer) for answer in section.answers]
            )
            result.cause = answer_failure or self._explain_test_failure(cell, reply)
            self.reasons += self.reference.broken_setup
            if cause := self._environment.explain_test(section):
                self._add_reason(ReasonCode.ENVIRONMENT_DIFFERS, cell.name, cause=cause)

    def _explain_test_failure(self, cell: InstructorCell, reply: KernelReply) -> str:
        """Return the cause to show the student, which quotes no hidden test."""
        if reply.stop_message:
            return f"When it was tested, the answer {reply.stop_message}."
        if cell.source.strip() == cell.released.strip():
            lines = cell.source.strip("\n").splitlines()
            line = "".join(lines[reply.line - 1 : reply.line]).strip()
            location = f", at `{line}`" if line and not reply.code else ""
            return f"The test {self.reference.describe_failure(reply)}{location}."
        if reply.code:  # the message could reveal a hidden input
            return f"When it was tested, the answer raised {reply.error[:40]}, at `{reply.code}`."
        return "The answer did not pass the tests."

    def _prepare_manual_marking(self, result: QuestionResult, section: GradedSection) -> None:
        """Collect the work for a manually marked cell, or give it 0 if there is none."""
        if section.cell.role is CellRole.ANSWER and section.rebuilt.is_blank:
            candidate_cells = uncounted.find_misplaced_prose(
                self.run.rebuilt.cells, section.rebuilt
            )
            result.work += [
                self._build_work_cell(cell) for cell in candidate_cells if cell not in section.work
            ]
            section.answers.extend(candidate_cells)  # so that a manual mark's digest covers them
            if not candidate_cells:
                self._mark_blank(result)
        if part := section.cell.part:
            written = next(f for f in part.written if part.get_written_cell_name(f) == result.cell)
            result.title = f"{part.title}: {written.label}"

    def _mark_blank(self, result: QuestionResult) -> None:
        result.score, result.cause, self.has_blank = 0.0, "Not attempted.", True

    def _build_work_cell(self, cell: RebuiltCell) -> WorkCell:
        reply = self.run.get_reply(cell)
        printed = "".join(content for kind, content in reply.outputs if kind != "image")
        if reply.failed:
            printed += f"This cell {reply.failure_message}.\n"
        images = [content for kind, content in reply.outputs if kind == "image"]
        work = WorkCell(
            cell.kind, truncate_source(cell.source), cell.original is None, printed, images
        )
        work.attachments = cell.submitted.images if cell.submitted else {}
        return work


def build_statement(paper: Paper, part: Part) -> ProblemStatement:
    question = paper.get_question(part.id)
    fields = [step.field for step in question.steps]
    options = {
        field.name: [
            f"**{letter}.** {option}"
            for letter, option in zip(field.letters, field.options, strict=True)
        ]
        for field in fields
        if isinstance(field, ChoiceField)
    }
    tasks = {
        part.get_written_cell_name(field): field.label
        for field in fields
        if field.kind == "written"
    }
    return ProblemStatement(notebook_text.format_prompt(question), options, tasks)


def truncate_source(source: str) -> str:
    if len(source) <= MAX_SOURCE_LENGTH:
        return source
    return f"{source[:MAX_SOURCE_LENGTH]}\n[Cut short here.]"


def _describe_first_failure(replies: Sequence[KernelReply]) -> str:
    for reply in replies:
        if reply.failed and reply.error != "NotImplementedError":
            return f"The answer {reply.failure_message}."
    return ""


def _to_storable(value: Any, kind: str) -> Any:
    """Return `value` as bounded JSON data that can be encoded as UTF-8."""
    return _sanitize_value(value if kind == "function" else to_json_value(value), depth=16)


def _sanitize_value(value: Any, depth: int) -> Any:
    if isinstance(value, list | dict) and not depth:
        return None
    if isinstance(value, list):
        return [_sanitize_value(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {
            replace_invalid_unicode(key): _sanitize_value(item, depth - 1)
            for key, item in value.items()
        }
    return replace_invalid_unicode(value) if isinstance(value, str) else value
