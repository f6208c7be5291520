"""The History section, which lists every decision from any source and can undo it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from msgspec.structs import replace

from autograder.course.reports.decision_list import describe_state, describe_transaction
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.answer_groups import GroupKey
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.review.section import InputValues, ListRow, ScreenSection


class HistorySection(ScreenSection[list[Decision]]):
    """Lists the transactions, newest first. An undo appears as the state of its target."""

    name, title = "history", "History"

    def load_items(self) -> dict[str, list[Decision]]:
        return {
            id_: transaction
            for id_, transaction in reversed(self.sheet.log.transactions.items())
            if not transaction[0].undoes
        }

    def describe_transaction(self, transaction: Sequence[Decision]) -> str:
        """Return a one-line description of `transaction`, with names masked."""
        if undone := self.sheet.log.transactions.get(transaction[0].undoes):
            return f"Undone: {self.describe_transaction(undone)}"
        masker = self.masker
        masked = [
            replace(
                decision,
                student=decision.student and masker(decision.student),
                paper=decision.paper and masker(decision.paper),
                value=masker.mask_text(decision.value, self._find_author(decision)),
                reason=self._mask_reason(decision),
            )
            for decision in transaction
        ]
        first = transaction[0]
        recipient = first.student
        if first.comment and not recipient:
            recipient = self._recipients.get(first.comment, "")
        return masker.mask_names(describe_transaction(self.sheet, masked), recipient)

    @cached_property
    def _recipients(self) -> dict[str, str]:
        """The first student who was given each comment, by its id, even if that was undone."""
        decisions = chain.from_iterable(reversed(self.sheet.log.transactions.values()))
        uses = (d for d in decisions if d.comment and d.kind is not DecisionKind.COMMENT)
        return {
            decision.comment: decision.student or self._find_author(decision) for decision in uses
        }

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        self.clear_cached("items", "_recipients")

    def _find_author(self, decision: Decision) -> str:
        """Return a student who gave the answer that `decision` accepts, or an empty string."""
        if decision.kind is not DecisionKind.ACCEPT:
            return ""
        group = self.sheet.all_groups.get(GroupKey.from_decision(decision))
        return next(iter(group.answers), "") if group else ""

    def _mask_reason(self, decision: Decision) -> ReviewReason | None:
        if not (decision.reason and self.masker.is_enabled):
            return decision.reason
        summary = self.masker.mask_review(
            decision.reason, decision.student, decision.reason.summary
        )
        return replace(decision.reason, details={"text": summary})

    def build_row(self, item: list[Decision]) -> ListRow:
        first, status = item[0], describe_state(self.sheet, item[0].id)
        details = [f"{first.created_at:%Y-%m-%d %H:%M}", first.author, status]
        note = " · ".join(filter(None, details))
        return ListRow(self.describe_transaction(item), note)

    def get_state(self, item: list[Decision]) -> object:
        return describe_state(self.sheet, item[0].id)

    def build_context(self, item: list[Decision]) -> dict[str, Any]:
        return {
            "first": item[0],
            "description": self.describe_transaction(item),
            "state": describe_state(self.sheet, item[0].id),
        }

    def on_retract(self, item: list[Decision], _: str, inputs: InputValues) -> None:
        self.service.undo_decision(item[0].id, inputs["why"])
