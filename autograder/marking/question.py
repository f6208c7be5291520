"""`Question`: one version of an exercise, with its prompt, key, hints and marking."""

import contextlib
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from autograder.marking.follow_through import REWORK_ERRORS, Rework
from autograder.marking.marker import mark_answers
from autograder.marking.slips import Slip
from autograder.marking.steps import Step
from autograder.marking.verdict import Outcome, Verdict
from autograder.parser.fields import ChoiceField, Field, NumbersField, link_fields

if TYPE_CHECKING:
    from autograder.marking.exercise import Exercise

_SOLVED_OUTCOMES = (Outcome.CORRECT, Outcome.CARRIED)


class Markdown(str):
    """A string that a notebook renders as Markdown."""

    def _repr_markdown_(self) -> str:
        return str(self)


class Question:
    """One version of an exercise. `Exercise.question` and `autograder.practice` create it.

    Parameters
    ----------
    exercise : Exercise
        The exercise.
    givens : dict
        The arguments of the exercise's function, as JSON data.
    seed : int, optional
        The seed from which `givens` were drawn.

    Attributes
    ----------
    prompt : str
        The question's text, in Markdown.
    steps : list of Step
        The steps, in order.

    Examples
    --------
    >>> from autograder import practice
    >>> [step.field.name for step in practice("tie").steps]
    ['z', 'd2', 'nearest']
    """

    def __init__(
        self, exercise: Exercise, givens: Mapping[str, Any], seed: int | None = None
    ) -> None:
        self.exercise, self.givens, self.seed = exercise, givens, seed
        self.id, self.title, self.topic = exercise.id, exercise.title, exercise.topic
        record = exercise.record_steps(givens)
        self.prompt = Markdown(record.text)
        self.figure = record.picture
        steps = record.steps.values()
        fields = link_fields([step.field for step in steps])
        self.steps = [replace(s, field=field) for s, field in zip(steps, fields, strict=True)]
        self._steps_by_name = {step.field.name: step for step in self.steps}
        self._solved_names: set[str] = set()
        self._hinted_names: list[str] = []  # a step's name, once for each revealed hint

    @property
    def given(self) -> dict[str, Any]:
        """The givens as the exercise's function receives them, with exact numbers."""
        return self.exercise.build_arguments(self.givens)

    @property
    def key(self) -> dict[str, Any]:
        """The correct answers, in the form that `check` takes.

        Returns
        -------
        dict
            Each step's answer, by step name.

        Examples
        --------
        >>> from autograder import practice
        >>> practice("tie").key
        {'z': [1, -1/2], 'd2': [5/4, 5/4], 'nearest': [1, 2]}
        """
        return {name: step.key for name, step in self._steps_by_name.items()}

    @property
    def max_score(self) -> int:
        """The maximum automatic score, which excludes written steps."""
        return sum(step.max_score for step in self.steps)

    def set_released_fields(self, releases: Sequence[Sequence[Field]]) -> None:
        """Parse answers with these wordings of the steps' fields, one list for each release."""
        by_step = zip(self.steps, *map(link_fields, releases), strict=True)
        self.steps = [replace(step, released_fields=tuple(fields)) for step, *fields in by_step]
        self._steps_by_name = {step.field.name: step for step in self.steps}

    def check(self, /, **answers: object) -> Verdict:
        """Mark answers, with follow-through from the learner's earlier values.

        Parameters
        ----------
        **answers : object
            Each answer, by step name, as text or a Python value. An omitted step is blank.

        Returns
        -------
        Verdict
            The `score`, the `max_score`, and each step's outcome and message in `steps`.

        Raises
        ------
        ValueError
            If a keyword is not the name of a step.

        Examples
        --------
        >>> from autograder import practice
        >>> verdict = practice("tie").check(z=(1, "-1/2"), nearest="tie")
        >>> [str(mark.outcome) for mark in verdict.steps.values()]
        ['correct', 'blank', 'correct']
        """
        if unknown := [name for name in answers if name not in self._steps_by_name]:
            steps = ", ".join(self._steps_by_name)
            raise ValueError(f"{self.id} has no step {unknown[0]!r}. Its steps are: {steps}.")
        rework = partial(self.exercise.record_steps, self.givens)
        verdict = mark_answers(self._steps_by_name, answers, rework, self._get_other_versions)
        self._solved_names = {
            name for name, step in verdict.steps.items() if step.outcome in _SOLVED_OUTCOMES
        }
        return verdict

    def _get_other_versions(self) -> list[Rework]:
        exercise = self.exercise.original or self.exercise
        others = (givens for givens in exercise.other_givens if givens != self.givens)
        return [partial(exercise.record_steps, givens) for givens in others]

    def hint(self) -> Markdown:
        """Reveal the next hint of the first unsolved step that has one left.

        Returns
        -------
        str
            Markdown with every hint revealed so far for the steps that are not yet solved.

        Examples
        --------
        >>> from autograder import practice
        >>> question = practice("tie")
        >>> first_hint = question.hint()
        >>> question.hint().startswith(first_hint)
        True
        """
        unsolved_steps = [step for step in self.steps if step.field.name not in self._solved_names]
        count_hints = self._hinted_names.count
        names_with_hints = [
            s.field.name for s in unsolved_steps if s.hints[count_hints(s.field.name) :]
        ]
        self._hinted_names += names_with_hints[:1]
        lines = [
            f"**{step.field.label}** — {hint}"
            for step in unsolved_steps
            for hint in step.hints[: count_hints(step.field.name)]
        ]
        if not names_with_hints:
            lines.append("There are no more hints." if lines else "Every step is right already.")
        return Markdown("\n\n".join(lines))

    def solution(self) -> Markdown:
        """Return the worked solution, with this version's numbers.

        Returns
        -------
        str
            Markdown with each step's label and working.

        Examples
        --------
        >>> from autograder import practice
        >>> "this is a **tie**" in practice("tie").solution()
        True
        """
        return Markdown("\n\n".join(f"**{s.field.label}**\n\n{s.working}" for s in self.steps))

    def another(self) -> Self:
        """Draw another version of the same exercise from a random seed.

        Returns
        -------
        Question
            A version with other givens, unless 20 seeds in a row give the same ones.

        Examples
        --------
        >>> from autograder import practice
        >>> question = practice("tie")
        >>> question.another().givens == question.givens
        False
        """
        for seed in random.SystemRandom().sample(range(1, 1_000_000), 20):
            if (givens := self.exercise.draw_givens(seed)) != self.givens:
                break
        return type(self)(self.exercise, givens, seed)

    def build_slip_answers(self) -> dict[Slip, dict[str, Any]]:
        """Return, for each slip, the answers of a learner who makes only that mistake."""
        answers_by_slip: dict[Slip, dict[str, Any]] = {}
        for step in self.steps:
            for slip, value in step.slips.items():
                if slip not in answers_by_slip and not step.is_accepted_value(value):
                    with contextlib.suppress(*REWORK_ERRORS):
                        answers_by_slip[slip] = self._propagate_slip(step.field.name, value)
        return answers_by_slip

    def _propagate_slip(self, name: str, slip_value: Any) -> dict[str, Any]:
        """Return every step's answer when step `name` has `slip_value`."""
        answers = {}

        def adopt_value(step: Step) -> Any:
            value = slip_value if step.field.name == name else step.value
            if isinstance(step.field, ChoiceField) and not step.field.several:
                value = frozenset([min(value)])
            answers[step.field.name] = step.to_answer(value)
            return value

        self.exercise.record_steps(self.givens, adopt_value)
        return answers

    def __repr__(self) -> str:
        return f"<{self.title}: check({', '.join(f'{name}=...' for name in self._steps_by_name)})>"

    def _repr_markdown_(self) -> str:
        descriptions = (
            f"{n}. {describe_field(step.field)}" for n, step in enumerate(self.steps, 1)
        )
        return "\n\n".join([f"**{self.title}**", self.prompt, *descriptions])


def describe_field(field: Field) -> str:
    """Return what `field` asks for, as Markdown for an item of a numbered list."""
    order = ""
    if isinstance(field, NumbersField) and field.shape:
        rows = f"rows {', '.join(field.rows)}; columns " if field.rows else ""
        order = f" ({rows}{', '.join(field.columns)})"
    text = f"**{field.label}**{order} — give {field.expected_format}."
    if isinstance(field, ChoiceField):
        options = zip(field.letters, field.options, strict=True)
        text += "".join(f"\n   - **{letter}.** {option}" for letter, option in options)
    return text
