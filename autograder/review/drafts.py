"""Text that a marker has typed and not yet submitted, stored by browser window and on disk."""

import contextlib
from pathlib import Path

import msgspec

from autograder.course.storage import JsonFormat
from autograder.review.names import make_token
from autograder.review.section import InputValues, ItemRef
from riskclust.errors import UserError

AUXILIARY_INPUTS = {"why", "find", "until"}  # read only by their own actions; never saved alone


class Draft(msgspec.Struct):
    """The edited inputs of one item in one window."""

    window_id: str = msgspec.field(name="window_id")
    item_ref: ItemRef = msgspec.field(name="place")
    inputs: InputValues = msgspec.field(default_factory=dict, name="boxes")
    # Inputs inherited from a closed window. Navigation does not submit them until they are edited.
    restored: set[str] = msgspec.field(default_factory=set, name="restored")

    @property
    def decision_inputs(self) -> set[str]:
        """The names of the inputs whose text would become a decision."""
        return self.inputs.keys() - AUXILIARY_INPUTS


_FORMAT = JsonFormat(Draft)


class DraftStore:
    """One JSON file per draft in `directory`, so that drafts survive the process."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._drafts: dict[tuple[str, ItemRef], Draft] = {}
        self.open_windows: set[str] = set()
        for path in sorted(directory.glob("[!.]*.json")):
            with contextlib.suppress(OSError, UserError):  # a corrupt or newer file stays on disk
                draft = _FORMAT.decode(path.read_bytes(), path)
                self._drafts[draft.window_id, draft.item_ref] = draft

    def get_draft(self, window_id: str, item_ref: ItemRef) -> Draft:
        """Return the window's draft for `item_ref`, which is empty if it has none."""
        return self._drafts.get((window_id, item_ref)) or Draft(window_id, item_ref)

    def list_drafts(self, window_id: str) -> list[Draft]:
        """Return the drafts of this window and of closed windows that could become decisions."""
        other_windows = self.open_windows - {window_id}
        drafts = self._drafts.values()
        return [d for d in drafts if d.decision_inputs and d.window_id not in other_windows]

    def restore_draft(self, window_id: str, item_ref: ItemRef) -> Draft:
        """Return the window's draft for `item_ref`. If it has none, adopt a closed window's."""
        draft = self.get_draft(window_id, item_ref)
        orphan = next((d for d in self.list_drafts(window_id) if d.item_ref == item_ref), None)
        if orphan and not draft.decision_inputs:
            draft.inputs |= {name: text for name, text in orphan.inputs.items() if name != "find"}
            draft.restored = draft.decision_inputs
            self.save_draft(draft)
            self.clear_inputs(orphan, set(orphan.inputs))
        return draft

    def clear_inputs(self, draft: Draft, names: set[str]) -> None:
        if names & draft.inputs.keys():
            draft.inputs = {name: text for name, text in draft.inputs.items() if name not in names}
            draft.restored -= names
            self.save_draft(draft)

    def save_draft(self, draft: Draft) -> None:
        """Store `draft`, or delete it if it is empty. On a write error it stays in memory."""
        path = self._directory / f"{make_token(draft.window_id, *draft.item_ref)}.json"
        with contextlib.suppress(OSError):
            if draft.inputs:
                self._drafts[draft.window_id, draft.item_ref] = draft
                _FORMAT.write(path, draft)
            else:
                self._drafts.pop((draft.window_id, draft.item_ref), None)
                path.unlink(missing_ok=True)
