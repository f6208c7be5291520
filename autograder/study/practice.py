"""A question whose answers are recorded in the learner's progress store."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from autograder.bank import get_exercise
from autograder.marking.question import Markdown, Question
from autograder.marking.slips import Slip
from autograder.marking.verdict import Outcome, Verdict
from autograder.study.progress_store import (
    WHOLE_QUESTION,
    NamedSlip,
    ProgressStore,
    build_answer_insert,
    build_answer_update,
)

HINT_CREDIT_FACTOR = 0.5
"""The fraction of its credit that a step earns after a hint."""

_RECORDED_OUTCOMES = (Outcome.CORRECT, Outcome.CARRIED, Outcome.WRONG)


class Practice(Question):
    """A question whose answers count toward progress when a person gives them."""

    store: ProgressStore | None = None  # set when a person first uses its form

    @classmethod
    def from_id(cls, id: str, seed: int | None = None) -> Self:
        exercise = get_exercise(id)
        return cls(exercise, exercise.draw_givens(seed), seed if seed is None else int(seed))

    def check(self, /, **answers: object) -> Verdict:
        verdict = super().check(**answers)
        for name, mark in verdict.steps.items():
            if mark.outcome in _RECORDED_OUTCOMES:
                self.record_score(name, mark.score, mark.slip)
        return verdict

    def solution(self) -> Markdown:
        self.record_score(WHOLE_QUESTION, 0)
        return super().solution()

    @property
    def key(self) -> dict[str, Any]:
        self.record_score(WHOLE_QUESTION, 0)
        return super().key

    @property
    def points(self) -> int:
        """The maximum score, including written answers."""
        return sum(step.field.points for step in self.steps)

    @property
    def hinted_steps(self) -> list[str]:
        """The step name of each hint that was given."""
        return list(self._hinted_names)

    def restore_state(self, hinted_steps: list[str], settled_steps: Iterable[str]) -> None:
        """Restore the hints given and the steps answered correctly in an earlier visit."""
        self._hinted_names = list(hinted_steps)
        self._solved_names = set(settled_steps)

    def record_score(self, name: str, points: int, slip: Slip | None = None) -> None:
        """Record the `points` earned on the step `name`, if a store is active."""
        if store := self._get_active_store():
            field = self._steps_by_name[name].field if name != WHOLE_QUESTION else None
            worth = field.points / self.points if field else 1
            credit = points / self.points
            if field and name in self._hinted_names:
                credit *= HINT_CREDIT_FACTOR
            store.run_statements(
                build_answer_insert(
                    self.id, self.givens, name, credit, to_named_slip(slip), worth=worth
                )
            )
            if field and field.kind == "written":
                store.run_statements(build_answer_update(self.id, self.givens, name, credit))

    def _get_active_store(self) -> ProgressStore | None:
        return self.store

    @cached_property
    def image(self) -> dict[str, Any] | None:
        return render_image(self)


def render_image(question: Question) -> dict[str, Any] | None:
    """Return the `src`, `alt`, `width` and `height` of the question's figure, or None."""
    if question.figure is None:
        return None
    return question.figure.draw().image() | {"alt": question.figure.alt}


def to_named_slip(slip: Slip | None) -> NamedSlip | None:
    return (slip.id, slip.name, slip.topic.lesson) if slip else None
