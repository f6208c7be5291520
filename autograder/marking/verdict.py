"""The result of marking: an outcome, a score and a message for each step."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from autograder.marking.slips import Slip

_OTHER_PAPER_MESSAGE = (
    "It follows from an earlier answer that does not fit the numbers on your paper."
)


class Outcome(StrEnum):
    """The outcome of one step. Marks and progress files store these values."""

    CORRECT = "correct"
    CARRIED = "carried"  # right, given the learner's own earlier wrong value; may score 0
    WRONG = "wrong"
    UNREADABLE = "unreadable"
    BLANK = "blank"
    WRITTEN = "written"  # text for a person to mark

    @property
    def symbol(self) -> str:
        return dict(zip(Outcome, "✓→✗?○✎", strict=True))[self]


@dataclass(frozen=True)
class Mark:
    """The result for one step."""

    label: str
    outcome: Outcome
    message: str  # Markdown that never gives the key
    score: int
    max_score: int
    slip: Slip | None = None


@dataclass(frozen=True)
class Verdict:
    """The result for a question: a mark for each step, by name."""

    steps: dict[str, Mark]

    @property
    def score(self) -> int:
        return sum(mark.score for mark in self.steps.values())

    @property
    def max_score(self) -> int:
        return sum(mark.max_score for mark in self.steps.values())

    @property
    def carried_score(self) -> int:
        return sum(mark.score for mark in self.steps.values() if mark.outcome == Outcome.CARRIED)

    def remove_follow_through(self) -> Self:
        """Return a copy in which each carried step is wrong, and scores 0."""
        removed = {
            name: replace(mark, outcome=Outcome.WRONG, message=_OTHER_PAPER_MESSAGE, score=0)
            for name, mark in self.steps.items()
            if mark.outcome == Outcome.CARRIED
        }
        return replace(self, steps=self.steps | removed)

    def __repr__(self) -> str:
        lines = [f"{name}: {mark.outcome}. {mark.message}" for name, mark in self.steps.items()]
        return "\n".join([f"{self.score} of {self.max_score} marks", *lines])

    def _repr_markdown_(self) -> str:
        total = [f"**{self.score} of {self.max_score} marks**"] if self.max_score else []
        steps = [f"{m.outcome.symbol} **{m.label}** — {m.message}" for m in self.steps.values()]
        return "\n\n".join(total + steps)
