"""The Typed answers section: answers that lost marks, grouped to share one decision."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from autograder.course.commands.decisions import validate_comment
from autograder.course.scoring.answer_groups import GroupKey
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.key_matches import Batch
from autograder.course.scoring.marking_sheet import AnswerGroup
from autograder.formatting import format_number
from autograder.marking.verdict import Outcome
from autograder.review import answer_keys
from autograder.review.names import make_token
from autograder.review.section import (
    InputError,
    InputValues,
    ListRow,
    ScreenSection,
    attach_errors_to_input,
    parse_points,
)

_MAX_SPELLINGS = 4  # displayed for one group
_MAX_LISTED_STUDENTS = 30


class TypedSection(ScreenSection[AnswerGroup | Batch]):
    """Lists any batches of `key_matches`, then the answer groups, most frequent first."""

    name, title = "typed", "Typed answers"
    actions_without_save = ("accept", "retract")

    @cached_property
    def _tokens(self) -> dict[GroupKey, str]:
        return {key: make_token(*key) for key in self.sheet.all_groups}

    def load_items(self) -> dict[str, AnswerGroup | Batch]:
        """Return the batches and groups. A batch's token is the digest of its answers."""
        matches = self.service.key_matches
        batches = filter(None, [matches.get_pending_batch(), *matches.list_accepted_batches()])
        items: dict[str, AnswerGroup | Batch] = {batch.digest: batch for batch in batches}
        return items | {self._tokens[group.key]: group for group in self.sheet.list_groups()}

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        is_per_student = answer_keys.has_per_student_keys(self.sheet)  # a mark can change the batch
        if is_per_student or any(decision.kind is DecisionKind.ACCEPT for decision in decisions):
            super().invalidate_caches(decisions)

    def build_row(self, item: AnswerGroup | Batch) -> ListRow:
        if isinstance(item, Batch):
            note = "accepted" if item.decision_id else "accept them in one decision"
            count = str(len(item.matches))
            return ListRow(
                "Unreadable, but ending with their key", note, count, bool(item.decision_id)
            )
        awarded = self._get_awarded_points(item)
        status: str = item.outcome
        if awarded is not None:
            status = f"given {format_number(awarded)} of {format_number(item.points)}"
        value = (
            self.masker.mask_text(item.key.value, next(iter(item.answers), "")) or item.slip_name
        )
        return ListRow(
            value, f"{item.name} · {status}", str(len(item.answers)), awarded is not None
        )

    def _get_awarded_points(self, group: AnswerGroup) -> float | None:
        decision = self.service.key_matches.find_acceptance(group)
        return decision.scale_score(decision.score, group.points) if decision else None

    def _get_comment(self, group: AnswerGroup) -> str:
        decision = self.service.key_matches.find_acceptance(group)
        comment = decision and self.sheet.log.find_latest(
            DecisionKind.COMMENT, "", decision.comment
        )
        return comment.text if comment else ""

    def _mask_comment(self, group: AnswerGroup) -> str:
        recipient = next(iter(group.answers)) if len(group.answers) == 1 else ""
        return self.masker.mask_names(self._get_comment(group), recipient)

    def get_state(self, item: AnswerGroup | Batch) -> object:
        if isinstance(item, Batch):
            return item.decision_id
        return self._get_awarded_points(item), self._get_comment(item)

    def get_initial_inputs(self, item: AnswerGroup | Batch) -> InputValues:
        if isinstance(item, Batch):
            return {"why": ""}
        awarded = self._get_awarded_points(item)
        points = "" if awarded is None else format_number(awarded)
        return {"points": points, "comment": self._mask_comment(item), "why": ""}

    def build_context(self, item: AnswerGroup | Batch) -> dict[str, Any]:
        if isinstance(item, AnswerGroup):
            return self._build_group_context(item)
        matches = sorted(
            item.matches, key=lambda m: (m.group.name, self.masker.get_sort_key(m.student))
        )
        rows = [
            (g, self._tokens[g.key], *self._format_answer_and_key(g, student))
            for student, g in matches
        ]
        return {"batch": item, "rows": rows}

    def _build_group_context(self, item: AnswerGroup) -> dict[str, Any]:
        question, students = item.key.question, sorted(item.answers, key=self.masker.get_sort_key)
        has_per_student_keys = answer_keys.has_per_student_keys(self.sheet) and not item.key.value
        if has_per_student_keys:
            counts = [(student, 1) for student in students[:_MAX_SPELLINGS]]
        else:
            spellings = list(map(repr, item.answers.values()))
            student_by_spelling = dict(zip(spellings, item.answers, strict=True))
            most_common = Counter(spellings).most_common(_MAX_SPELLINGS)
            counts = [(student_by_spelling[spelling], count) for spelling, count in most_common]
        example_student, awarded = counts[0][0], self._get_awarded_points(item)
        results = (self.sheet.get_result(student).questions for student in students)
        return {
            "group": item,
            "awarded": awarded,
            "is_batched": awarded is not None and not self.sheet.find_acceptance(item.key),
            "comment": self._mask_comment(item),
            "has_per_student_keys": has_per_student_keys,
            "spellings": [
                (count, self._format_answer_and_key(item, student)) for student, count in counts
            ],
            "other_count": len(students) - sum(count for _, count in counts),
            "task": self.sheet.get_task(example_student, question),
            "students": students[:_MAX_LISTED_STUDENTS],
            "manual_mark_count": sum(
                q.is_manual for questions in results for q in questions if q.key == question
            ),
            "question_decision": self.sheet.log.find_latest(DecisionKind.DROP, "", question),
        }

    def _format_answer_and_key(
        self, group: AnswerGroup, student: str
    ) -> list[answer_keys.DisplayValue]:
        step = answer_keys.get_steps(self.sheet, student, group.key.question)[group.key.step]
        return [
            answer_keys.format_answer(step, group.answers[student], self.masker, student),
            answer_keys.format_key(step),
        ]

    def on_accept(self, item: AnswerGroup | Batch, _: str, inputs: InputValues) -> None:
        if isinstance(item, Batch):
            self.service.accept_batch(item, rationale=inputs["why"])
        else:
            self._accept_group(item, None, inputs)

    def submit_inputs(self, item: AnswerGroup | Batch, inputs: InputValues) -> None:
        """Record the typed points and comment for the group.

        A comment alone leaves a wrong answer at 0. For an unreadable answer the points are
        required, since the decision ends its review.
        """
        assert isinstance(item, AnswerGroup)  # a batch has no decision inputs
        if not inputs["points"] and (
            item.outcome == Outcome.UNREADABLE or self._get_awarded_points(item)
        ):
            raise InputError("Type its points, even if they are 0.", "points")
        with attach_errors_to_input("points"):
            points = parse_points(inputs["points"] or "0", item.points)
        self._accept_group(item, points, inputs)

    def _accept_group(self, group: AnswerGroup, points: float | None, inputs: InputValues) -> None:
        comment = inputs["comment"]
        if comment == self._mask_comment(group):  # unedited, so the student keeps the real names
            comment = self._get_comment(group)
        elif self._mask_comment(group) != self._get_comment(group) and "Student " in comment:
            raise InputError("Take the student's code out of the comment.", "comment")
        if comment:
            with attach_errors_to_input("comment"):
                validate_comment(comment)
        self.service.accept_group(group.key, points, comment, inputs["why"])

    def on_retract(self, item: AnswerGroup | Batch, _: str, inputs: InputValues) -> None:
        if isinstance(item, Batch):
            self.service.undo_decision(item.decision_id, inputs["why"])
            return
        while decision := self.sheet.find_acceptance(item.key):
            self.service.undo_decision(decision.id, inputs["why"])
