"""The marking screen's backend for `study/assets/screen.js`: it maps each message to a view.

Each message names its window, the displayed item, and the version of that item. So an action
applies only to the displayed item, and only if its decisions have not changed since.
"""

from dataclasses import replace
from itertools import islice
from typing import Any

from markupsafe import escape

from autograder.course.commands.decisions import DecisionService
from autograder.course.reports.revision import are_outputs_current
from autograder.course.reports.summary import GradingSummary, format_summary
from autograder.course.scoring.decisions import Decision
from autograder.review.comments import CommentsSection
from autograder.review.drafts import Draft, DraftStore
from autograder.review.history import HistorySection
from autograder.review.names import NameMasker
from autograder.review.questions import QuestionsSection
from autograder.review.reviews import ReviewsSection
from autograder.review.section import InputError, InputValues, ItemRef, ScreenSection
from autograder.review.students import StudentsSection
from autograder.review.typed import TypedSection
from autograder.review.window import UndoEntry, WindowState
from autograder.review.written import WrittenSection
from autograder.study.screen import View, load_macros
from riskclust.errors import UserError

_SECTION_CLASSES = (
    WrittenSection,
    TypedSection,
    ReviewsSection,
    QuestionsSection,
    StudentsSection,
    CommentsSection,
)  # HistorySection follows them
_GLOBAL_ACTIONS = ("go", "names", "publish", "finish")  # valid even if the item is gone
_SEARCH_ACTIONS = ("find", "question")  # a section's own handlers that decide nothing


class StaleViewError(UserError):
    """The item has changed since the window displayed it."""

    def __init__(self) -> None:
        super().__init__("That has changed since it was shown, so nothing was decided. Look again.")


class MarkingScreen:
    """One marking session for an assignment. `summary` is from the last `write_outputs`."""

    def __init__(self, service: DecisionService) -> None:
        self.service, self.summary, self.is_finished = service, GradingSummary(), False
        self._paths = service.paths
        self._drafts = DraftStore(self._paths.root / "grades/records/.drafts" / service.name)
        self._windows: dict[str, WindowState] = {}
        self._window = WindowState("")  # the sender of the current message
        self._status_message = ""
        self._make_sections()

    def _make_sections(self) -> None:
        self.masker = NameMasker(self.service, self._window.hides_names)
        self.sections: dict[str, ScreenSection[Any]] = {
            section_class.name: section_class(self.service, self.masker)
            for section_class in _SECTION_CLASSES
        }
        self._history = HistorySection(self.service, self.masker)
        self.sections[HistorySection.name] = self._history
        self._file_stats = self._read_file_stats()

    def _read_file_stats(self) -> set[tuple[object, ...]]:
        """Return file stats that change after any decision, merge, grading or formgrader edit."""
        paths = [*self._paths.decisions.glob("*.jsonl"), *self._paths.root.glob("gradebook.db")]
        stats = {path.name: path.stat() for path in paths}
        return {(name, stat.st_mtime_ns, stat.st_size) for name, stat in stats.items()}

    def reload_sections(self) -> None:
        self.service.sync_state()
        self._make_sections()

    @property
    def has_stale_outputs(self) -> bool:
        """Whether the outputs lack a change, or have not been written by this screen."""
        return not (self.summary.written_paths and are_outputs_current(self._paths))

    def write_outputs(self, lms_unchanged: bool = False) -> None:
        self.summary = GradingSummary()  # if it fails, some files are missing
        self.summary = self.service.publish_outputs(lms_unchanged)

    def describe_summary(self) -> list[str]:
        """Return the messages of the last `write_outputs`, with codes if names are hidden."""
        notes = list(map(self.masker.mask_message, self.summary.notes))
        if notes != self.summary.notes:
            notes.append(f"grades/{self.service.name}-report.html has the students' names.")
        return format_summary(
            self.service.name, replace(self.summary, notes=notes), list_students=False
        )

    def handle_message(self, message: dict[str, Any]) -> View:
        """Handle `message` and return the next view, which is empty for `type` and `close`.

        A view also has `said`, which describes the decision just made. After an error it has
        `trouble`, `is_stale` and `invalid_box`.
        """
        action, value, window_id = message["action"], message.get("value", ""), message["window"]
        inputs = {name: "".join(texts) for name, texts in message.get("fields", {}).items()}
        item_ref, self._status_message = ItemRef.from_text(message.get("page", "")), ""
        if action == "type":
            self._update_draft(self._drafts.get_draft(window_id, item_ref), inputs)
            return {}
        if action == "close":
            self._drafts.open_windows.discard(window_id)
            return {}
        self._drafts.open_windows.add(window_id)
        self._window = self._windows.setdefault(window_id, WindowState(window_id))
        self.masker.is_enabled = self._window.hides_names
        try:
            if self._read_file_stats() != self._file_stats:
                self.reload_sections()
            if action != "refresh":
                self._window.shows_summary &= action == "names"
                inputs = {name: text.strip() for name, text in inputs.items()}
                item_ref = (
                    self._undo_last_action(item_ref)
                    if action == "undo"
                    else self._dispatch_action(item_ref, action, value, inputs)
                )
        except (UserError, OSError) as error:
            return self._render_view(item_ref, error)
        return self._render_view(item_ref)

    def _update_draft(self, draft: Draft, inputs: InputValues) -> None:
        section = self.sections[draft.item_ref.section]
        item = section.items.get(draft.item_ref.item)
        initial = {} if item is None else section.get_initial_inputs(item)
        draft.inputs = {
            name: text
            for name, text in (draft.inputs | inputs).items()
            if text.strip() != initial.get(name, "")
        }
        draft.restored -= inputs.keys()
        self._drafts.save_draft(draft)

    def _dispatch_action(
        self, item_ref: ItemRef, action: str, value: str, inputs: InputValues
    ) -> ItemRef:
        """Apply `action` to the item, then call `_on_<action>`. Return the item to display."""
        section = self.sections[item_ref.section]
        tokens, target = list(section.items), None
        if item_ref.item in section.items:
            target = self._apply_item_action(item_ref, action, value, inputs)
            if item_ref.item not in section.items:  # it is settled, so the next item replaces it
                index = tokens.index(item_ref.item)
                nearest = tokens[index:] + tokens[:index][::-1]
                remaining = (token for token in nearest if token in section.items)
                item_ref = section.resolve_token(next(remaining, ""))
                if action in ("onward", "step"):
                    return item_ref
        elif action not in _GLOBAL_ACTIONS:
            raise StaleViewError
        if handler := getattr(self, f"_on_{action}", None):
            target = handler(item_ref, value)
        return target or item_ref

    def _apply_item_action(
        self, item_ref: ItemRef, action: str, value: str, inputs: InputValues
    ) -> ItemRef | None:
        """Submit the window's draft, then call the section's handler for `action` if it has one."""
        section, log = self.sections[item_ref.section], self.service.log
        item, handler = section.items[item_ref.item], getattr(section, f"on_{action}", None)
        draft = self._drafts.get_draft(self._window.id, item_ref)
        withheld = set() if action == "save" else set(draft.restored)
        submitted = draft.decision_inputs - withheld
        is_decision = submitted or (handler and action not in _SEARCH_ACTIONS)
        if is_decision and inputs.get("version") != section.get_version(item_ref.item):
            raise StaleViewError
        initial = section.get_initial_inputs(item)
        inputs |= {name: text for name, text in initial.items() if name in withheld}
        transaction_count, target = len(log.transactions), None
        try:
            if submitted and action not in section.actions_without_save:
                section.submit_inputs(item, inputs)
                self._drafts.clear_inputs(draft, submitted)
            if handler:
                target = handler(item, value, inputs)
                self._drafts.clear_inputs(draft, draft.inputs.keys() - withheld)
        finally:
            if ids := list(islice(log.transactions, transaction_count, None)):
                self._window.undo_stack.append(UndoEntry(item_ref, ids))
                self._notify_sections(ids)
        return target

    def _notify_sections(self, ids: list[str]) -> None:
        """Invalidate the sections' caches for the new transactions `ids`, and describe the last."""
        transactions = self.service.log.transactions
        recorded = [decision for id_ in ids for decision in transactions[id_]]
        affected: list[Decision] = []
        for decision in recorded:
            affected += transactions[decision.undoes] if decision.undoes else [decision]
        for section in self.sections.values():
            section.invalidate_caches(affected)
        self._status_message = self._history.describe_transaction(transactions[ids[-1]])
        self._file_stats = self._read_file_stats()

    def _undo_last_action(self, item_ref: ItemRef) -> ItemRef:
        """Undo this window's last action that is still in force, and return the item to display."""
        log, stack = self.service.log, self._window.undo_stack
        while stack:
            entry = stack.pop()
            ids = entry.select_undoable(log)
            if any(log.transactions[id_][0].undoes for id_ in ids):
                self._status_message = (
                    "You took a decision back here. To restore it, make it again."
                )
                return entry.item_ref
            if ids:
                stack.append(entry)  # so that it can be retried after a write error
                self._notify_sections([self.service.undo_decision(id_) for id_ in ids])
                return stack.pop().item_ref
        self._status_message = (
            "Nothing is left to undo in this window. History has earlier decisions."
        )
        return item_ref

    def _on_save(self, item_ref: ItemRef, next_action: str) -> ItemRef:
        """Advance if `next_action` is "onward". `_apply_item_action` has submitted the inputs."""
        return self._on_onward(item_ref, "") if next_action == "onward" else item_ref

    def _on_go(self, _: ItemRef, value: str) -> ItemRef:
        section, item = ItemRef.from_text(value)
        return ItemRef(section, item or self._window.last_items.get(section, ""))

    def _on_step(self, item_ref: ItemRef, offset: str) -> ItemRef:
        return self.sections[item_ref.section].move_by(item_ref.item, int(offset))

    def _on_onward(self, item_ref: ItemRef, _: str) -> ItemRef:
        return self.sections[item_ref.section].find_next_pending(item_ref.item)

    def _on_names(self, *_: object) -> None:
        self.masker.is_enabled = self._window.hides_names = not self._window.hides_names

    def _on_publish(self, _: ItemRef, value: str) -> None:
        self.write_outputs(lms_unchanged=value == "lms-unchanged")
        self.reload_sections()
        self._status_message, self._window.shows_summary = "The files are written.", True

    def _on_finish(self, *_: object) -> None:
        self.write_outputs()
        self.is_finished = True

    def _render_view(self, item_ref: ItemRef, error: Exception | None = None) -> View:
        frame, window = load_macros("frame", __package__), self._window
        if self.is_finished:
            parts = {"page": frame.render_finished(self, len(self._drafts.list_drafts(window.id)))}
            return {"parts": parts, "page": "", "typed": {}, "trouble": "", "finished": True}
        errors = [str(error)] if error else []
        if not isinstance(error, InputError):
            errors = list(map(self.masker.mask_message, errors))
        errors += self._discard_obsolete_drafts()
        draft_refs = [draft.item_ref for draft in self._drafts.list_drafts(window.id)]
        if item_ref.section not in self.sections:
            item_ref = draft_refs[0] if draft_refs else ItemRef(self._select_initial_section().name)
        section = self.sections[item_ref.section]
        item_ref = section.resolve_token(item_ref.item)
        window.last_items[section.name] = item_ref.item
        draft = self._drafts.restore_draft(window.id, item_ref)
        inputs = section.get_initial_inputs(section.items[item_ref.item]) if item_ref.item else {}
        inputs |= draft.inputs | {"version": section.get_version(item_ref.item)}
        summary = self.describe_summary() if window.shows_summary else []
        parts = {
            "page": frame.render_page(),
            "head": frame.render_head(self, section, summary),
            "drafts": frame.render_drafts(
                draft.restored, [draft_ref for draft_ref in draft_refs if draft_ref != item_ref]
            ),
            "said": escape(self._status_message),
        }
        return {
            "parts": parts | section.render_parts(item_ref.item),
            "page": str(item_ref),
            "typed": {name: [text] for name, text in inputs.items()},
            "said": self._status_message,
            "trouble": " ".join(errors),
            "is_stale": isinstance(error, StaleViewError),
            "invalid_box": error.input_name if isinstance(error, InputError) else "",
        }

    def _discard_obsolete_drafts(self) -> list[str]:
        """Delete the drafts whose item is gone. Return a message that quotes each one's text."""
        messages = []
        for draft in self._drafts.list_drafts(self._window.id):
            section = self.sections.get(draft.item_ref.section)
            if not (section and draft.item_ref.item in section.items):
                texts = ", ".join(
                    f"“{draft.inputs[name]}”" for name in sorted(draft.decision_inputs)
                )
                messages.append(
                    f"This was typed for work that has since changed, and was not given: "
                    f"{self.masker.mask_text(texts)}"
                )
                self._drafts.clear_inputs(draft, set(draft.inputs))
        return messages

    def _select_initial_section(self) -> ScreenSection[Any]:
        """Return the first section with pending items, or else the first with any item."""
        sections = list(self.sections.values())
        with_pending = (section for section in sections if section.list_pending())
        return next(with_pending, None) or next((s for s in sections if s.items), sections[0])
