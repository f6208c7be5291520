"""Unreadable answers on per-student papers whose last number equals their own paper's key.

Each is in a group of its own, so they are offered together as one batch. The batch's decision has
one line per student and typed text, and so covers no answer that arrives later.
"""

import contextlib
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.course.scoring.answer_groups import GroupKey
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.marking_sheet import AnswerGroup, MarkingSheet
from autograder.course.scoring.results import Status
from autograder.marking.steps import NumbersStep, Step
from autograder.marking.verdict import Outcome
from autograder.parser.json_values import AnswerParseError

_MAX_ANSWER_LENGTH = 200  # a longer answer is shown truncated, possibly without its last number
_NUMBER = re.compile(r"(?:[-−–] ?)?\.?\d+(?:(?:[.,]| ?/ ?)\d+)*(?:[eE][-+]?\d+)?%?")


class KeyMatch(NamedTuple):
    """One student's answer to one step."""

    student: str
    group: AnswerGroup


@dataclass
class Batch:
    """The answers that one decision accepts, or would accept if `decision_id` is empty."""

    matches: list[KeyMatch]
    decision_id: str = ""

    @property
    def digest(self) -> str:
        """A hash of the students and their answers, by which a command names what was listed."""
        identities = sorted((student, *group.key) for student, group in self.matches)
        return hashlib.sha256(ascii(identities).encode()).hexdigest()[:8]


class KeyMatches:
    """Finds the batches of one `MarkingSheet`."""

    def __init__(self, sheet: MarkingSheet) -> None:
        self._sheet = sheet

    def get_pending_batch(self, step_name: str | None = None) -> Batch | None:
        """Return the undecided matches, in all steps or in the EXERCISE.STEP `step_name`."""
        matches = [
            match
            for match in self._matches
            if step_name in (None, match.group.name) and self._is_undecided(*match)
        ]
        return Batch(matches) if matches else None

    def list_accepted_batches(self) -> list[Batch]:
        batches: dict[str, Batch] = {}
        for group in self._sheet.all_groups.values():
            for student in group.answers:
                if decision_id := self._get_decision_id(student, group.key):
                    batch = batches.setdefault(decision_id, Batch([], decision_id))
                    batch.matches.append(KeyMatch(student, group))
        return list(batches.values())

    def find_acceptance(self, group: AnswerGroup) -> Decision | None:
        """Return the group's own decision or, if batches cover all its students, one of those."""
        batched = [
            self._sheet.log.find_latest(DecisionKind.ACCEPT, s, *group.key) for s in group.answers
        ]
        return self._sheet.find_acceptance(group.key) or (batched[0] if all(batched) else None)

    def _get_decision_id(self, student: str, key: GroupKey) -> str:
        """Return the id of the batch decision in force for the student's answer, or ""."""
        decision = self._sheet.log.find_latest(DecisionKind.ACCEPT, student, *key)
        return decision.id if decision else ""

    def _is_undecided(self, student: str, group: AnswerGroup) -> bool:
        sheet, question = self._sheet, group.key.question
        result = sheet.get_result(student)
        return not (
            sheet.find_acceptance(group.key)
            or self._get_decision_id(student, group.key)
            or sheet.log.find_latest(DecisionKind.DROP, "", question)
            or result.status is Status.EXCUSED
            or any(q.is_manual for q in result.questions if q.key == question)
        )

    @cached_property
    def _matches(self) -> list[KeyMatch]:
        grouper = self._sheet.calculator.grouper
        if not (grouper and grouper.release.assignment.per_student):
            return []
        matches = []
        for group in self._sheet.all_groups.values():
            part = self._sheet.cells[group.key.question].part
            if not part or group.outcome != Outcome.UNREADABLE:
                continue
            question = grouper.release.get_paper(group.key.paper).get_question(part.id)
            step = next(step for step in question.steps if step.field.name == group.key.step)
            students = (s for s, answer in group.answers.items() if has_trailing_key(step, answer))
            matches += [KeyMatch(student, group) for student in students]
        return matches


def has_trailing_key(step: Step, answer: object) -> bool:
    """Return whether the text `answer` ends with the key: its last N numbers, for a key of N."""
    if not (isinstance(step, NumbersStep) and isinstance(answer, str)):
        return False
    numbers = _NUMBER.findall(answer.replace("$", "")) if len(answer) <= _MAX_ANSWER_LENGTH else []
    for count in range(1, len(numbers) + 1):
        with contextlib.suppress(AnswerParseError):
            return step.is_correct(step.parse_answer(", ".join(numbers[-count:])))
        if not step.field.shape:
            break
    return False
