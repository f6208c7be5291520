"""Evaluates a lesson's `{{ expressions }}` and deck-only code, inside the build's kernel."""

from typing import Any

from IPython.display import display

from riskclust.display import show
lazy from autograder.publish.panels import Picture, stack_panels
lazy from riskclust.display.explore.recording import record_explorer


class LessonScope:
    """A copy of the lesson's namespace, so that no lesson cell can depend on deck-only code.

    `build.py` calls the public methods by name, and reads what they display.
    """

    def __init__(self, lesson_namespace: dict[str, Any]) -> None:
        self._lesson_namespace = lesson_namespace
        self._synced_values: dict[str, Any] = {}
        self._namespace: dict[str, Any] = {}

    def _sync_namespace(self) -> dict[str, Any]:
        """Copy in the names that the lesson has bound since the last call. Return the namespace."""
        for name, value in self._lesson_namespace.items():
            if name not in self._synced_values or self._synced_values[name] is not value:
                self._namespace[name] = self._synced_values[name] = value
        return self._namespace

    def run_code(self, code: str) -> None:
        exec(code, self._sync_namespace())

    def display_inline(self, expression: str) -> None:
        """Display the value of `expression` as Markdown to insert into the surrounding text."""
        value = eval(expression, self._sync_namespace())
        display(value if isinstance(value, show.Text) else show.Text(show.tex(value)))

    def display_recording(self, all_frames: bool) -> None:
        """Display, as JSON, the recording of the explorer that was the last cell's result."""
        recording = record_explorer(self._lesson_namespace["_"], all_frames=all_frames)
        display({"application/json": recording}, raw=True)

    def display_stacked_picture(self) -> None:
        """Display, as JSON, a one-column version of the last cell's picture, if it needs one."""
        result = self._lesson_namespace["_"]
        if isinstance(result, Picture) and (narrow := stack_panels(result)):
            display({"application/json": narrow.image()}, raw=True)

    def display_embedded(self, expression: str) -> None:
        """Display the value of `expression`, or each item if it is a list, as slide outputs."""
        value = eval(expression, self._sync_namespace())
        for item in value if isinstance(value, list) else [value]:
            # A subclass of str, such as R's printout, has its own rich representation.
            display(show.Text(item) if type(item) is str else item)
