"""The `paper` object in a student's own Jupyter, which marks no answers."""

import ast
import os
from typing import Any

from IPython.core.getipython import get_ipython

from autograder.in_notebook.answer_tracker import AnswerTracker
from autograder.in_notebook.cell_runner import (
    HOOK_NAME,
    CellRunner,
    display_markdown,
    find_assigned_names,
)
from autograder.in_notebook.notebook_format import (
    ID_FIELD,
    STUDENT_ID,
    format_answer_marker,
    hash_student_id,
    make_cell_id,
    unpack_paper,
)
from autograder.in_notebook.readback import describe_answer
from autograder.parser.answer_cell import CellStatement, can_parse, parse_cell
from autograder.parser.fields import Field
from autograder.parser.json_values import format_code_span


class UnansweredError(Exception):
    """Fails a check under nbgrader's Validate, with a message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class StudentView:
    """Displays the student's questions, and how each answer is parsed."""

    def __init__(self, namespace: dict[str, Any], packed: str) -> None:
        self._namespace, self._contents = namespace, unpack_paper(packed)
        self._exercise_ids = list(self._contents["exercises"])
        # nbgrader runs each cell once, from the top, so a cell's position gives its question.
        self._is_sequential = "NBGRADER_EXECUTION" in os.environ
        self._next_index = 0  # the index of the question after the last check
        self._names_by_exercise = {
            exercise: {field["name"] for field in versions[0]["fields"]}
            for exercise, versions in self._contents["exercises"].items()
        }
        self._tracker = AnswerTracker(namespace, self._names_by_exercise)
        self._is_ready: dict[str, bool] = {}  # by exercise, at its last check
        self._has_failed: dict[str, bool] = {}  # whether its answer cell last raised an error
        if HOOK_NAME in namespace:  # the setup cell is being run again
            self._tracker.ignore_present_values()
        if (shell := get_ipython()) and shell.user_ns is namespace:
            self._runner = CellRunner(shell, self._has_answers, self._run_cell)

    def show(self, exercise: str) -> None:
        """Show the question with this student's numbers."""
        try:
            display_markdown(self._get_version(exercise)["text"])
        except UnansweredError as error:
            display_markdown(str(error))

    def check(self, exercise: str) -> float | None:
        """Say how each answer is read. It does not say whether it is right."""
        answers = self._collect_answers(exercise)
        try:
            self._get_version(exercise)
            reports = [
                describe_answer(field, answers.get(field.name))
                for field in self._get_fields(exercise)
            ]
        except UnansweredError as error:
            reports = [(False, str(error))]
        error_messages = [line for ready, line in reports if not ready]
        if error_messages and self._is_sequential:
            raise UnansweredError("\n".join(error_messages).replace("**", ""))
        self._is_ready[exercise] = not error_messages
        lines = [line for _, line in reports]
        lines.append(self._format_advice(exercise, not error_messages))
        # Run all ends at the last check, so the summary is displayed there.
        if exercise == self._exercise_ids[-1] and not self._is_sequential:
            lines += self._format_unfinished()
        display_markdown("\n\n".join(lines))
        return None

    def _format_unfinished(self) -> list[str]:
        numbers = [
            str(n) for n, e in enumerate(self._exercise_ids[:-1], 1) if not self._is_ready.get(e)
        ]
        which = f"question{'s' if len(numbers) > 1 else ''} {', '.join(numbers)}"
        return ["---", f"**Before you hand in, see the check of {which}.**"] if numbers else []

    def _format_advice(self, exercise: str, is_all_parsed: bool) -> str:
        number = self._exercise_ids.index(exercise) + 1
        line = f"`{format_answer_marker(number)}`"
        if not is_all_parsed:
            was_executed = exercise in self._tracker.executed_exercises
            clause = "" if was_executed else f", which should start {line},"
            has_failed = self._has_failed.get(exercise)
            cause = "The line that failed above gave no answer. " if has_failed else ""
            return f"*{cause}After a change, run the answer cell{clause} and then this one.*"
        if not self._is_sequential and (names := self._tracker.list_ambiguous_names(exercise)):
            return (
                f"**The cell that gave `{'`, `'.join(sorted(names))}` may be another question's.** "
                "It counts here only if it is under this question's heading. To be sure, answer in "
                f"a cell there whose first line is {line}. Run that cell, and then this one."
            )
        if exercise in self._contents.get("written", ()) or not self._names_by_exercise[exercise]:
            return (
                "*This check cannot see a written answer, so make sure that yours is above. "
                "Your instructor will read and mark it.*"
            )
        return f"*Question {number} is ready, if that is what you meant. It has not been marked.*"

    def _collect_answers(self, exercise: str) -> dict[str, Any]:
        self._next_index = self._exercise_ids.index(exercise) + 1
        answers = self._tracker.collect_answers(exercise)
        if self._is_sequential and self._next_index < len(self._exercise_ids):
            self._tracker.clear_variables(self._exercise_ids[self._next_index])
        return answers

    def _get_version(self, exercise: str) -> dict[str, Any]:
        versions = self._contents["exercises"][exercise]
        if not self._contents["papers"]:
            return dict(versions[0])
        student_id = str(self._namespace.get(STUDENT_ID, "")).strip()
        id_hash = hash_student_id(self._contents["assignment"], student_id)
        version_indexes = self._contents["papers"].get(id_hash)
        if not student_id:
            raise UnansweredError("**Type your student id** at the top, then choose **Run all**.")
        if version_indexes is None:
            raise UnansweredError(
                f"**There is no paper for the id {format_code_span(student_id)}.** Check it, with "
                "any zeros at its start, or try your email address. If you joined the class "
                "recently, ask your instructor for a new copy of this notebook."
            )
        return dict(versions[version_indexes[self._exercise_ids.index(exercise)]])

    def _get_fields(self, exercise: str) -> list[Field]:
        """Return the fields of the student's version, or the example's until the id is valid."""
        try:
            version = self._get_version(exercise)
        except UnansweredError:
            version = self._contents["exercises"][exercise][0]
        return [Field.from_json(field) for field in version["fields"]]

    def _has_answers(self, source: str) -> bool:
        return bool(
            self._find_owner(source)
            or find_assigned_names(source, [STUDENT_ID, *self._tracker.names])
        )

    def _find_owner(self, source: str) -> str | None:
        """Return the exercise whose answer cell is running, by cell id or else by first line."""
        by_id = {make_cell_id(f"{exercise}-answer"): exercise for exercise in self._exercise_ids}
        by_number = dict(enumerate(self._exercise_ids, 1))
        by_line = next((e for n, e in by_number.items() if format_answer_marker(n) in source), None)
        if by_line and self._is_sequential:  # the line may have been pasted from another question
            return by_number.get(self._next_index + 1)
        return by_id.get(self._runner.cell_id, by_line)

    def _run_cell(self, source: str) -> Any:
        self._tracker.record_other_cell()
        owner = self._find_owner(source)
        assigned_names = find_assigned_names(source, [STUDENT_ID, *self._tracker.names])
        exercise = owner or self._infer_exercise(assigned_names)
        fields = self._get_fields(exercise)
        if STUDENT_ID in assigned_names:
            self._namespace.pop(STUDENT_ID, None)
            fields.append(ID_FIELD)
        known_names = self._runner.variables
        statements = parse_cell(source, fields, known_names)
        has_working = "==" in source or not _has_only_answers(statements, fields)
        if has_working and not owner:  # in working, case matters and == is a comparison
            statements = parse_cell(source, fields, known_names, any_case=False)
        if owner and not self._is_sequential:
            self._tracker.reset_cell_answers(owner)
        assigned, value = self._runner.run_statements(source, statements)
        if owner:
            self._tracker.record_answer_cell(owner, assigned)
            self._has_failed[owner] = self._runner.has_failed
        elif self._is_sequential:
            self._tracker.record_other_cell(assigned)
        else:  # it may be an answer cell whose first line and answers were deleted
            exact_names = {
                name
                for name in assigned_names & self._names_by_exercise[exercise]
                if name in source
            }
            self._tracker.record_other_cell(assigned, blank=exact_names - assigned)
        return value

    def _infer_exercise(self, assigned_names: set[str]) -> str:
        """Return the exercise whose fields should parse a cell that is not an answer cell."""
        candidates = self._exercise_ids[self._next_index :] + self._exercise_ids[: self._next_index]
        if self._is_sequential:
            return candidates[0]
        return max(candidates, key=lambda e: len(assigned_names & self._names_by_exercise[e]))


def _has_only_answers(statements: list[CellStatement], fields: list[Field]) -> bool:
    """Return whether `statements` are only imports and answers that parse."""
    by_name = {field.name: field for field in fields}

    def is_answer_or_import(statement: CellStatement) -> bool:
        if statement.name:
            return can_parse(by_name[statement.name], statement.value)
        if not statement.tree:
            return False
        return all(isinstance(node, ast.Import | ast.ImportFrom) for node in statement.tree.body)

    return all(map(is_answer_or_import, statements))
