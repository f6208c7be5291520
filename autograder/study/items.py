"""Mock exam questions. Each stores its full text, so later releases display it unchanged."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self

from autograder.bank import get_exercise
from autograder.marking.follow_through import REWORK_ERRORS
from autograder.marking.question import Question
from autograder.study.practice import render_image
from autograder.study.progress_store import NamedSlip


@dataclass(frozen=True)
class ExamOption:
    """One of the five options of a multiple-choice question."""

    text: str
    explanation: str = ""  # of why it is wrong
    slip: NamedSlip | None = None


@dataclass(frozen=True)
class ExamTask:
    """A part of a written question. Each line of its rubric is worth one mark."""

    label: str
    rubric: list[str]
    model_answer: str


@dataclass(frozen=True)
class ExamItem:
    """One exam question. It has either `options` or `tasks`, never both."""

    exercise: str
    givens: dict[str, Any]
    title: str
    lesson: str
    topic: str
    prompt: str
    alt_text: str | None  # of its figure
    label: str = ""
    options: list[ExamOption] = field(default_factory=list)
    correct_index: int = 0
    solution: str = ""
    tasks: list[ExamTask] = field(default_factory=list)

    @classmethod
    def from_question(cls, question: Question, **fields: Any) -> Self:
        """Build an item from `question`. `fields` sets its options or tasks and related fields."""
        alt_text = question.figure.alt if question.figure else None
        topic, givens, prompt = question.topic, dict(question.givens), str(question.prompt)
        return cls(
            question.id,
            givens,
            question.title,
            topic.lesson,
            topic.title,
            prompt,
            alt_text,
            **fields,
        )

    def to_json(self) -> dict[str, Any]:
        """Return the stored form. A merge compares the serialized text, so keep the key order."""
        return {
            "exercise": self.exercise,
            "givens": self.givens,
            "title": self.title,
            "lesson": self.lesson,
            "topic": self.topic,
            "prompt": self.prompt,
            "alt": self.alt_text,
            "ask": self.label,
            "options": [
                {"text": o.text, "why": o.explanation, "slip": o.slip} for o in self.options
            ],
            "right": self.correct_index,
            "solution": self.solution,
            "tasks": [
                {"ask": t.label, "rubric": t.rubric, "model": t.model_answer} for t in self.tasks
            ],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            exercise=data["exercise"],
            givens=data["givens"],
            title=data["title"],
            lesson=data["lesson"],
            topic=data["topic"],
            prompt=data["prompt"],
            alt_text=data["alt"],
            label=data.get("ask", ""),
            options=[
                ExamOption(o["text"], o.get("why", ""), o.get("slip")) for o in data["options"]
            ],
            correct_index=data.get("right", 0),
            solution=data.get("solution", ""),
            tasks=[ExamTask(t["ask"], t["rubric"], t["model"]) for t in data.get("tasks", [])],
        )

    @property
    def max_score(self) -> int:
        return sum(len(task.rubric) for task in self.tasks) or 1

    @property
    def image(self) -> dict[str, Any] | None:
        if self.alt_text is None:
            return None
        try:
            return _render_image(self.exercise, json.dumps(self.givens))
        except REWORK_ERRORS:  # the exercise has changed since the paper was built
            return {"src": "data:,", "alt": self.alt_text, "width": 640}


@lru_cache(maxsize=32)
def _render_image(exercise: str, givens: str) -> dict[str, Any] | None:
    return render_image(Question(get_exercise(exercise), json.loads(givens)))
