"""The state that belongs to one browser window of the marking screen."""

from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.course.decision_log import DecisionLog
from autograder.course.scoring.decisions import DecisionKind
from autograder.review.section import ItemRef
from riskclust.errors import UserError


class UndoEntry(NamedTuple):
    """The decisions that one action recorded, and the item on which it did so."""

    item_ref: ItemRef
    decision_ids: list[str]

    def select_undoable(self, log: DecisionLog) -> list[str]:
        """Return the ids to undo. Raise UserError if a decision made elsewhere has replaced one.

        A comment that has since been given to another answer is left out, so it keeps its text.
        """
        live_ids = [
            id_ for id_ in self.decision_ids if id_ in log.transactions and id_ not in log.undone
        ]
        subjects = {decision.subject for id_ in live_ids for decision in log.transactions[id_]}
        for subject in subjects:
            if not any(decision.id in live_ids for decision in log.list_in_force(*subject)):
                raise UserError(
                    "Your last decision has since been changed elsewhere, so nothing was undone. "
                    "History lists both."
                )
        return [id_ for id_ in live_ids if not self._is_shared_comment_creation(log, id_)]

    def _is_shared_comment_creation(self, log: DecisionLog, decision_id: str) -> bool:
        created = log.transactions[decision_id][0]
        if created.kind is not DecisionKind.COMMENT or created.replaces:
            return False
        return any(
            decision.comment == created.comment
            for id_, transaction in log.transactions.items()
            if id_ not in self.decision_ids and id_ not in log.undone
            for decision in transaction
        )


@dataclass
class WindowState:
    """One window's undo stack and display settings. Its drafts are in `DraftStore`."""

    id: str
    hides_names: bool = True
    shows_summary: bool = False  # from writing the outputs until the next action
    last_items: dict[str, str] = field(default_factory=dict)  # the last token, by section
    undo_stack: list[UndoEntry] = field(default_factory=list)
