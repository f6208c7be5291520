"""Decisions about an assignment's marks, and the index of those in force.

A decision names those that it replaces. Two that differ, and of which neither replaces the other,
were made independently: they are in dispute.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import field

from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.review_reasons.version_1 import matches_unconverted

type Subject = tuple[Hashable, ...]
AwareDatetime = Annotated[datetime, msgspec.Meta(tz=True)]


class DecisionKind(StrEnum):
    """The action that a decision records."""

    MARK = "mark"  # one student's score for a question
    NOTE = "note"  # what was typed in one of the formgrader's comment boxes
    COMMENT = "comment"  # the text of a comment that many can have
    ATTACH = "attach"
    DETACH = "detach"
    ACCEPT = "accept"  # marks for all who gave one value, or made one slip; or for one `student`
    DROP = "drop"
    GIVE = "give"
    EXTEND = "extend"
    EXCUSE = "excuse"
    FLAG = "flag"  # raised in the formgrader
    SETTLE = "settle"
    UNDO = "undo"


_OPPOSITES = {DecisionKind.DETACH: DecisionKind.ATTACH, DecisionKind.GIVE: DecisionKind.DROP}


class Decision(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """One line of a decision file. The lines of one transaction share an id."""

    id: str = field(default="", name="id")
    author: str = field(default="", name="who")
    created_at: AwareDatetime | None = field(default=None, name="when")
    kind: DecisionKind = field(name="kind")

    # The subject.
    student: str = field(default="", name="student")
    question: str = field(default="", name="question")  # a cell's key
    step: str = field(default="", name="step")
    slip: str = field(default="", name="slip")
    value: str = field(default="", name="value")  # as `normalize_answer` writes it
    paper: str = field(default="", name="paper")  # the first student with the same numbers
    reason: ReviewReason | None = field(default=None, name="reason")
    comment: str = field(default="", name="comment")  # a comment's id

    # The outcome.
    work_digest: str = field(default="", name="work")  # of the work that was reviewed
    score: Annotated[float, msgspec.Meta(ge=0)] | None = field(default=None, name="score")
    extra: float | None = field(default=None, name="extra")  # the formgrader's extra credit
    max_score: float = field(default=0.0, name="out_of")  # the maximum score at the time
    ticks: tuple[int, ...] | None = field(default=None, name="ticks")  # rubric lines, from 1
    text: str = field(default="", name="text")
    until: AwareDatetime | None = field(default=None, name="until")
    undoes: str = field(default="", name="undoes")

    rationale: str = field(default="", name="why")
    # The ids that it replaces. If None when it is recorded, all that are in force.
    replaces: tuple[str, ...] | None = field(default=None, name="replaces")

    @property
    def subject(self) -> Subject:
        """The key shared by decisions that replace or contradict each other."""
        details: Iterable[Hashable]
        match self.kind:
            case DecisionKind.ACCEPT:
                details = self.question, self.step, self.slip, self.value, self.paper
            case DecisionKind.SETTLE:
                details = self.reason and self.reason.key, self.work_digest
            case DecisionKind.UNDO:
                details = (self.undoes,)
            case _:
                details = filter(None, (self.question, self.comment))
        return (_OPPOSITES.get(self.kind, self.kind), self.student, *details)

    def scale_score(self, amount: float | None, points: float) -> float | None:
        """Rescale `amount`, a score or extra credit, from `max_score` to the current `points`."""
        if amount is None or not self.max_score:
            return amount
        return round(amount * points / self.max_score, 4)

    def has_same_outcome(self, other: Decision) -> bool:
        return self._get_outcome() == other._get_outcome()

    def _get_outcome(self) -> tuple[object, ...]:
        percentages = self.scale_score(self.score, 100), self.scale_score(self.extra, 100)
        return self.kind, self.work_digest, self.comment, self.text, self.until, percentages


class DecisionIndex:
    """All of one assignment's decisions, by subject."""

    def __init__(self) -> None:
        self.transactions: dict[str, list[Decision]] = {}  # by id, oldest first
        self.undone: set[str] = set()
        self._history: dict[Subject, list[Decision]] = defaultdict(list)
        self._in_force: dict[Subject, list[Decision]] = {}
        self._subjects: dict[Subject, dict[Subject, None]] = defaultdict(dict)

    def list_in_force(self, *subject: Hashable) -> Sequence[Decision]:
        """Return the decisions in force, oldest first. Several mean independent decisions."""
        return self._in_force.get(subject, ())

    def find_latest(self, *subject: Hashable) -> Decision | None:
        in_force = self._in_force.get(subject)
        return in_force[-1] if in_force else None

    def list_subjects(self, kind: DecisionKind, student: str = "") -> Iterable[Subject]:
        """Return the subjects of `kind` for `student` or, if that is "", for the whole class."""
        return self._subjects.get((kind, student), ())

    def list_latest(self, kind: DecisionKind, student: str = "") -> list[Decision]:
        """Return the latest decision in force for each of `list_subjects`."""
        return [
            decision
            for subject in self.list_subjects(kind, student)
            if (decision := self.find_latest(*subject))
        ]

    def get_comment_texts(self) -> dict[str, str]:
        """Return the text of each comment, by its id."""
        return {
            decision.comment: decision.text for decision in self.list_latest(DecisionKind.COMMENT)
        }

    def list_disputes(self) -> list[list[Decision]]:
        return sorted(filter(is_disputed, self._in_force.values()), key=lambda sides: sides[0].id)

    def is_settled(self, student: str, reason: ReviewReason, work_digest: str) -> bool:
        if self.find_latest(DecisionKind.SETTLE, student, reason.key, work_digest):
            return True
        settled = (
            d.reason
            for d in self.list_latest(DecisionKind.SETTLE, student)
            if d.work_digest == work_digest
        )
        sentences = (r.subjects for r in settled if r and r.code is ReasonCode.UNCONVERTED)
        return any(matches_unconverted(reason, "".join(sentence)) for sentence in sentences)

    def has_decisions(self, subject: Subject, ids: Iterable[str]) -> bool:
        """Return whether all of `ids` are in the history of `subject`, in force or not."""
        return {decision.id for decision in self._history.get(subject, ())}.issuperset(ids)

    def add_decisions(self, decisions: Iterable[Decision]) -> None:
        changed_subjects = set()
        for decision in decisions:
            subject = decision.subject
            if decision in self._history[subject]:  # as from a second copy of its file
                continue
            self.transactions.setdefault(decision.id, []).append(decision)
            self._history[subject].append(decision)
            self._subjects[subject[:2]][subject] = None
            changed_subjects.add(subject)
            if decision.kind is DecisionKind.UNDO:
                self.undone.add(decision.undoes)
                changed_subjects.update(
                    undone.subject for undone in self.transactions.get(decision.undoes, ())
                )
        for subject in changed_subjects:
            self._in_force[subject] = self._compute_in_force(self._history[subject])

    def _compute_in_force(self, history: list[Decision]) -> list[Decision]:
        """Return the decisions that are neither undone nor replaced by an active one.

        Replacement is transitive, even through a decision that has been undone.
        """
        active = [decision for decision in history if decision.id not in self.undone]
        replaced_ids_by_id = {decision.id: decision.replaces or () for decision in history}
        stack = [id_ for decision in active for id_ in replaced_ids_by_id[decision.id]]
        replaced = set()
        while stack:
            id_ = stack.pop()
            replaced.add(id_)
            stack += replaced_ids_by_id.pop(id_, ())
        return [decision for decision in active if decision.id not in replaced]


def is_disputed(in_force: Sequence[Decision]) -> bool:
    return len(in_force) > 1 and not all(map(in_force[0].has_same_outcome, in_force))
