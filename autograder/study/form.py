"""A question as a form: inputs for each step, and Check, Hint, Solution and Another buttons.

Each version of a question has a draft in the progress store. It holds the input values under the
step names, and the rest of the form's state under names that begin with a dot.
"""

import json
import math
from contextlib import nullcontext
from dataclasses import dataclass
from html import escape
from typing import Any

from autograder.bank import BANK
from autograder.marking.follow_through import REWORK_ERRORS
from autograder.marking.question import Question, describe_field
from autograder.marking.verdict import Outcome
from autograder.parser.fields import ChoiceField, Field, FunctionField, NumbersField, PartitionField
from autograder.parser.json_values import AnswerParseError
from autograder.study import editor
from autograder.study.practice import Practice
from autograder.study.progress_store import Fields, ProgressStore, hash_givens
from autograder.study.screen import RUN_ALL_INSTRUCTION, Screen, load_macros

ANSWERED_KEY = ".answered"
"""The key, in a bookmark's draft, of the page last checked with every step answered."""

_UNANSWERED_OUTCOMES = (Outcome.BLANK, Outcome.UNREADABLE)
_ACCEPTED_OUTCOMES = (Outcome.CORRECT, Outcome.CARRIED)
_SELF_MARK_MESSAGE = "Mark it yourself: tick each point that you made."
_RUBRIC_WITHHELD_MESSAGE = (
    "This is kept, and not yet marked. Its model answer would give the other steps away, so answer "
    "those first, and check again."
)


@dataclass(frozen=True)
class StepFeedback:
    """The result of the last check of one step."""

    outcome: Outcome
    message: str
    score: int = 0
    is_stale: bool = False  # whether the answer has changed since


class Form(Screen):
    """The screen for one exercise. It opens on the version that the learner last worked on."""

    def __init__(
        self, question: Practice, store: ProgressStore | None = None, resume: bool = True
    ) -> None:
        """If `resume` is false, open on `question` instead of the last version worked on."""
        super().__init__(store)
        self.initial_question = self.question = question
        self._resume = resume
        self._load_page(self._get_current_page())

    @property
    def page(self) -> str:
        return get_page_name(self.question)

    @property
    def bookmark(self) -> str:
        """The page whose draft stores which question this form is on."""
        return get_page_name(self.initial_question)

    @property
    def _fields(self) -> dict[str, Field]:
        return {step.field.name: step.field for step in self.question.steps}

    @property
    def function_steps(self) -> list[str]:
        """The names of the steps whose answers are code, which a check executes."""
        return [name for name, field in self._fields.items() if isinstance(field, FunctionField)]

    def prepare_action(self, action: str, fields: Fields, page: str) -> bool:
        self._load_page(self._get_current_page() if action == "refresh" else page)
        if action == "refresh":
            return True
        if page != self.page:  # its question cannot be rebuilt, so store its answers unmarked
            super().prepare_action(action, fields, page)
            return False
        self.open_question(self.question)
        input_names = (name for name in fields if name.removesuffix("-rubric") in self._fields)
        self._update_draft(
            {name: fields[name] for name in input_names if any(fields[name]) or name in self.draft}
        )
        return True

    def open_question(self, question: Practice) -> None:
        """Display `question`, and store it as the one to resume."""
        self._set_question(question)
        question.store = self.store
        self._update_draft(
            {".question": [json.dumps([question.id, question.givens, question.seed])]}
        )
        if self._get_current_page() != self.page:
            self.store.update_draft(self.bookmark, {".at": [self.page]})

    def _get_current_page(self) -> str:
        if not self._resume:
            return self.page
        return self.store.read_draft_text(self.bookmark, ".at") or self.bookmark

    def _load_page(self, page: str) -> None:
        """Display the question of `page`, or keep the current one if it cannot be rebuilt."""
        loaded = {
            get_page_name(question): question for question in (self.initial_question, self.question)
        }
        self._set_question(loaded.get(page) or self._find_stored_question(page) or self.question)

    def _find_stored_question(self, page: str) -> Practice | None:
        try:
            id, givens, seed = json.loads(self.store.read_draft(page)[".question"][0])
            exercise = (
                self.initial_question.exercise if id == self.initial_question.id else BANK[id]
            )
            return Practice(exercise, givens, seed)
        except REWORK_ERRORS:  # none is stored, or another release's exercise differs
            return None

    def _set_question(self, question: Practice) -> None:
        self.question = question
        self.draft = self.store.read_draft(self.page)
        settled = (name for name, mark in self.marks.items() if mark.outcome in _ACCEPTED_OUTCOMES)
        question.restore_state(self._get_hinted_steps(), settled)

    def _get_hinted_steps(self) -> list[str]:
        """Return the step name of each hint that was given.

        Releases up to 0.4.0 stored pairs of a label and a hint under `.hinted`. A label that has
        been reworded since is mapped to the first step, which is where hints start.
        """
        names = {field.label: name for name, field in self._fields.items()}
        labels = self.draft.get(".hinted", [])[::2]
        converted = [names.get(label) or next(iter(self._fields)) for label in labels]
        return self.draft.get(".hinted-steps", converted or self.question.hinted_steps)

    def _update_draft(self, fields: Fields) -> None:
        """Store the entries of `fields` that differ from the current draft."""
        changed = {
            name: texts for name, texts in fields.items() if texts != self.draft.get(name, [])
        }
        self.store.update_draft(self.page, changed)
        self.draft |= changed

    def get_field_values(self) -> Fields:
        return {name: texts for name, texts in self.draft.items() if not name.startswith(".")}

    @property
    def marks(self) -> dict[str, StepFeedback]:
        """The feedback by step name. It is read from the draft, so opening a form runs no code."""
        marks = {}
        for name in self._fields:
            match self.draft.get(f".mark-{name}"):
                case [outcome, message, score, *checked_texts] if outcome in list(Outcome):
                    stale = checked_texts != self.draft.get(name, []) and outcome != Outcome.WRITTEN
                    marks[name] = StepFeedback(
                        Outcome(outcome), message, int(score) if score.isdecimal() else 0, stale
                    )
        return marks

    @property
    def self_scores(self) -> dict[str, int]:
        """The points that the learner gave each written answer that they have marked."""
        counted = (name for name in self._fields if self.draft.get(f".counted-{name}"))
        return {name: len(self.draft.get(f"{name}-rubric", [])) for name in counted}

    def on_type(self, _value: str, fields: Fields) -> None:
        for name, points in self.self_scores.items():
            if f"{name}-rubric" in fields:
                self.question.record_score(name, points)

    def on_check(self, _value: str, _fields: Fields) -> None:
        namespace = editor.CodeNamespace()
        try:
            with editor.enforce_timeout() if self.function_steps else nullcontext():
                marks = self._mark_answers(namespace)
        except editor.CodeTimeoutError:
            seconds = editor.TIMEOUT_SECONDS
            message = f"Your code was stopped after {seconds} seconds. Does every loop end?"
            marks = dict.fromkeys(self.function_steps, StepFeedback(Outcome.UNREADABLE, message))
        state = {".printed": [namespace.printed] if namespace.printed else []}
        for name, mark in marks.items():
            checked_texts = self.draft.get(name, [])
            state[f".mark-{name}"] = [mark.outcome, mark.message, str(mark.score), *checked_texts]
        self._update_draft(state)
        if all(mark.outcome not in _UNANSWERED_OUTCOMES for mark in marks.values()):
            self.store.update_draft(self.bookmark, {ANSWERED_KEY: [self.page]})

    def _mark_answers(self, namespace: editor.CodeNamespace) -> dict[str, StepFeedback]:
        """Mark the draft's answers, and reveal the rubrics once every other step is answered."""
        fields, answers, marks = self._fields, {}, {}
        for name, field in fields.items():
            try:
                answers[name] = _build_answer(field, self.draft.get(name, []), namespace)
            except AnswerParseError as error:
                marks[name] = StepFeedback(Outcome.UNREADABLE, str(error))
        for name, mark in self.question.check(**answers).steps.items():
            message = mark.message.replace(
                fields[name].expected_format, describe_expected_input(fields[name])
            )
            marks.setdefault(name, StepFeedback(mark.outcome, message, mark.score))
        automatic_marks = (marks[name] for name, field in fields.items() if field.kind != "written")
        has_unanswered = any(mark.outcome in _UNANSWERED_OUTCOMES for mark in automatic_marks)
        for name in fields:
            if marks[name].outcome == Outcome.WRITTEN:
                if not has_unanswered:
                    self._update_draft({f".rubric-{name}": ["shown"]})
                message = _SELF_MARK_MESSAGE if self._has_rubric(name) else _RUBRIC_WITHHELD_MESSAGE
                marks[name] = StepFeedback(Outcome.WRITTEN, message)
        return marks

    def _has_rubric(self, name: str) -> bool:
        return bool(self.draft.get(f".rubric-{name}"))

    def on_rubric(self, name: str, _fields: Fields) -> None:
        if self._has_rubric(name):
            self._update_draft({f".counted-{name}": ["yes"]})
            self.question.record_score(name, self.self_scores[name])

    def on_hint(self, _value: str, _fields: Fields) -> None:
        self._update_draft(
            {".hints": [self.question.hint()], ".hinted-steps": self.question.hinted_steps}
        )

    def on_solution(self, _value: str, _fields: Fields) -> None:
        for name in self._fields:
            if self._has_rubric(name) and name not in self.self_scores:
                self.question.record_score(name, 0)  # before the solution, so it can be revised
        self._update_draft(
            {".solution": [] if self.draft.get(".solution") else [self.question.solution()]}
        )

    def on_another(self, _value: str, _fields: Fields) -> None:
        self.open_question(self.question.another())

    def on_first(self, _value: str, _fields: Fields) -> None:
        self.open_question(self.initial_question)

    def render_parts(self) -> dict[str, str]:
        html, render_aside = load_macros("form"), load_macros("common").render_aside
        marks, self_scores = self.marks, self.self_scores
        parts = {
            "page": html.render_page(self, describe_expected_input, editor.get_starter_code),
            "score": self._render_score(),
            "printed": html.render_output("".join(self.draft.get(".printed", []))),
            "hints": render_aside("Hints", "".join(self.draft.get(".hints", []))),
            "solution": render_aside("Worked solution", "".join(self.draft.get(".solution", []))),
        }
        for step in self.question.steps:
            name = step.field.name
            parts[f"mark-{name}"] = html.render_mark(marks.get(name))
            if step.field.kind == "written":
                has_rubric = self._has_rubric(name)
                parts[f"rubric-{name}"] = html.render_rubric(step) if has_rubric else ""
                parts[f"count-{name}"] = (
                    html.render_self_score(step, self_scores.get(name)) if has_rubric else ""
                )
        return parts

    def _render_score(self) -> str:
        question, marks, self_scores = self.question, self.marks, self.self_scores
        score = sum(mark.score for mark in marks.values()) + sum(self_scores.values())
        max_score = sum(
            s.field.points if s.field.name in self_scores else s.max_score for s in question.steps
        )
        if not max_score or all(mark.outcome in _UNANSWERED_OUTCOMES for mark in marks.values()):
            return ""
        attempt = self.store.find_attempt(question.id, question.givens)
        recorded_score = attempt.credit * question.points if attempt else 0
        return load_macros("form").render_score(
            score, max_score, None if math.isclose(recorded_score, score) else recorded_score
        )

    def render_static(self) -> str:
        question = self.initial_question
        blocks = [f"**Check: {question.title}**", question.prompt]
        if image := question.image:
            attributes = (f'{name}="{escape(str(value))}"' for name, value in image.items())
            blocks.append(f"<img {' '.join(attributes)}>")
        blocks += [f"{n}. {describe_field(step.field)}" for n, step in enumerate(question.steps, 1)]
        return "\n\n".join([*blocks, f"*To answer this in JupyterLab, {RUN_ALL_INSTRUCTION}.*"])


def describe_expected_input(field: Field) -> str:
    """Describe what to enter in the inputs of `field`, which need no commas or parentheses."""
    if isinstance(field, NumbersField) and field.shape:
        return f"one {field.noun} in each box, {field.precision}"
    if isinstance(field, PartitionField):
        return f"a cluster number from 1 to {field.count} in each box"
    if isinstance(field, ChoiceField) and field.several:
        return "a tick to every option that applies"
    return field.expected_format


def get_page_name(question: Question) -> str:
    """Return the name of the draft that belongs to this version of the exercise."""
    return f"{question.id}/{hash_givens(question.givens)}"


def _build_answer(field: Field, texts: list[str], namespace: editor.CodeNamespace) -> Any:
    """Convert the `texts` of the inputs of `field` to the value that `Question.check` expects."""
    if isinstance(field, NumbersField) and field.rows:
        width = len(field.columns)
        return [texts[start : start + width] for start in range(0, len(texts), width)]
    if isinstance(field, FunctionField):
        return namespace.load_function(field, "".join(texts))
    return texts[0] if len(texts) == 1 else texts
