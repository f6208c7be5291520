"""The request handler of one page. It runs in the page's worker, called by `static/worker.js`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.study import home, transfer
from autograder.study.drill import Drill
from autograder.study.exam import MockExam
from autograder.study.form import Form
from autograder.study.practice import Practice
from autograder.study.progress import Progress
from autograder.study.progress_store import ProgressStore
from autograder.study.screen import Screen
from riskclust.errors import UserError

SCREENS = {"drill": Drill, "mock_exam": MockExam, "progress": Progress}

_BUTTON_LABELS = {"start": "Start reading", "exam": "Back to the exam"}
_UNUSABLE_STORAGE_MESSAGE = (
    "Your progress is not being saved, because the copy in this browser is damaged, or is from a "
    "newer version of this site. It is left as it is. Reload the page with a network. If this "
    "message stays, clear this site's data in the browser's settings, and load a saved file."
)


def open_screen(spec: Mapping[str, Any], store: ProgressStore) -> Screen:
    """Return the screen for `spec`, the parsed value of a `data-screen` attribute."""
    match spec["kind"]:
        case "check":
            return Form(Practice.from_id(spec["exercise"], spec["seed"]), store)
        case "link":  # a whole class must see the version that the link names
            seed = int(spec["seed"]) if spec["seed"] else None
            return Form(Practice.from_id(spec["exercise"], seed), store, resume=False)
        case "home":
            return home.HomeScreen(spec["lessons"], store)
        case kind:
            return SCREENS[kind](store)


class BrowserSession:
    """A page's screens, over a working copy of the progress file that the browser stores."""

    def __init__(self, path: str) -> None:
        self._path = Path(path)
        self._store = ProgressStore(self._path)
        self._screens: dict[str, Screen] = {}
        self._stored_bytes = b""
        self._has_merge_failed = False

    def sync_from_storage(self, stored: bytes, has_unsaved_changes: bool) -> None:
        """Replace the working copy with `stored`, which another tab may have changed.

        If `has_unsaved_changes`, merge `stored` into the working copy instead.
        """
        previous, self._stored_bytes = self._stored_bytes, bytes(stored)
        if self._stored_bytes and not has_unsaved_changes:
            self._path.write_bytes(self._stored_bytes)
        elif self._stored_bytes not in (b"", previous):
            try:
                transfer.merge_progress(self._store, self._stored_bytes)
            except UserError:
                self._has_merge_failed = True

    def export_changes(self) -> bytes | None:
        """Return the working copy if it differs from the stored file and can safely replace it."""
        if self._has_merge_failed or self._store.error_message or not self._path.exists():
            return None
        content = self._path.read_bytes()
        return None if content == self._stored_bytes else content

    def can_run_code(self, request: str) -> bool:
        """Return whether `request` may execute the learner's code, which might never return."""
        parsed = json.loads(request)
        if parsed.get("message", {}).get("action") != "check":
            return False
        screen = self._get_screen(parsed["screen"])
        return isinstance(screen, Form) and bool(screen.function_steps)

    def handle_request(self, request: str) -> str:
        """Return the JSON reply to `{"visit": lesson}`, or to a `screen` with a `message`."""
        parsed = json.loads(request)
        if "visit" in parsed:
            home.record_visit(self._store, parsed["visit"])
            return "{}"
        try:
            screen = self._get_screen(parsed["screen"])
        except ValueError as error:  # the link names an unknown exercise
            return json.dumps({"error": str(error)})
        view = screen.handle_message(parsed["message"])
        if self._has_merge_failed or view.get("trouble"):  # the store's message names a path
            view["trouble"] = _UNUSABLE_STORAGE_MESSAGE
        return json.dumps(view | build_links(screen))

    def _get_screen(self, spec: Mapping[str, Any]) -> Screen:
        if (key := json.dumps(spec)) not in self._screens:
            self._screens[key] = open_screen(spec, self._store)
        return self._screens[key]


def build_links(screen: Screen) -> dict[str, Any]:
    """Return the view entries for links: a question's `address`, or the home page's `button`."""
    if isinstance(screen, Form):
        question = screen.question
        seed = "" if question.seed is None else f"&seed={question.seed}"
        return {"address": f"question.html?exercise={question.id}{seed}"}
    if isinstance(screen, home.HomeScreen):
        summary = home.build_summary(screen.store, screen.lessons)
        href = "exam.html" if summary.reason == "exam" else f"{summary.next_lesson.lesson}.html"
        href += "#resume" if summary.reason == "resume" else ""  # see publish/static/position.js
        return {
            "button": {"href": href, "textContent": _BUTTON_LABELS.get(summary.reason, "Go on")}
        }
    return {}
