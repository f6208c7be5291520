"""Attribution of values to questions that share variables, when cells run in any order."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple


class TrackedAnswer(NamedTuple):
    """One answer, with the names that its cell assigned."""

    value: Any
    cell_names: frozenset[str] | None  # None if that was the question's own answer cell


class AnswerTracker:
    """Attributes an answer cell's values to its question, and other cells' to the next check."""

    def __init__(self, namespace: dict[str, Any], names: Mapping[str, Collection[str]]) -> None:
        self._namespace = namespace
        self._names_by_exercise = {
            exercise: set(step_names) for exercise, step_names in names.items()
        }
        self.names: set[str] = set().union(*self._names_by_exercise.values())
        self._answers: dict[str, dict[str, TrackedAnswer]] = {exercise: {} for exercise in names}
        self._unclaimed: dict[str, TrackedAnswer] = {}
        self._last_values: dict[str, Any] = {}
        self.executed_exercises: set[str] = set()  # those whose answer cell has been run

    def ignore_present_values(self) -> None:
        self._collect_changes(())

    def clear_variables(self, exercise: str) -> None:
        """Delete the exercise's variables, as the grader does at the exercise's heading."""
        for name in self._names_by_exercise[exercise]:
            self._namespace.pop(name, None)
            self._last_values.pop(name, None)

    def reset_cell_answers(self, exercise: str) -> None:
        """Discard the values from the answer cell's last run, which may since have been deleted."""
        self.executed_exercises.add(exercise)
        answers = self._answers[exercise]
        self._answers[exercise] = {
            name: answer for name, answer in answers.items() if answer.cell_names is not None
        }

    def record_answer_cell(self, exercise: str, assigned: Collection[str]) -> None:
        for name, value in self._collect_changes(assigned).items():
            self._unclaimed.pop(name, None)
            if name in self._names_by_exercise[exercise]:
                self._answers[exercise][name] = TrackedAnswer(value, None)

    def record_other_cell(
        self, assigned: Collection[str] = (), blank: Collection[str] = ()
    ) -> None:
        changes = self._collect_changes(assigned)
        cell_names = frozenset([*changes, *blank])
        self._unclaimed |= {name: TrackedAnswer(None, cell_names) for name in blank}
        self._unclaimed |= {
            name: TrackedAnswer(value, cell_names) for name, value in changes.items()
        }

    def collect_answers(self, exercise: str) -> dict[str, Any]:
        """Attribute the unclaimed values to `exercise`, and return all of its answers."""
        self.record_other_cell()
        answers = self._answers[exercise]
        step_names = self._names_by_exercise[exercise]
        answers |= {name: answer for name, answer in self._unclaimed.items() if name in step_names}
        self._unclaimed = {}
        return {name: answer.value for name, answer in answers.items()}

    def list_ambiguous_names(self, exercise: str) -> list[str]:
        """Return the names of answers whose cell may belong to another question."""
        step_names = self._names_by_exercise[exercise]
        others = [names for other, names in self._names_by_exercise.items() if other != exercise]
        was_executed = exercise in self.executed_exercises

        def is_ambiguous(cell_names: frozenset[str]) -> bool:
            return was_executed or any(cell_names & step_names <= names for names in others)

        answers = self._answers[exercise].items()
        return [
            name for name, (_, cell_names) in answers if cell_names and is_ambiguous(cell_names)
        ]

    def _collect_changes(self, assigned: Collection[str]) -> dict[str, Any]:
        """Return the variables that are in `assigned`, or were rebound since the last call."""
        current = {name: self._namespace[name] for name in self.names if name in self._namespace}
        previous, self._last_values = self._last_values, current
        return {n: v for n, v in current.items() if n in assigned or previous.get(n) is not v}
