"""The base class of the study screens, and template loading.

A screen renders HTML in Python, and `assets/screen.js` displays it over any transport. An element
with `data-action="x"` calls the screen's `on_x`, after which the screen is rendered again. The
browser replaces only the parts that changed, which preserves the cursor. All the state that a
screen needs to reopen is in the progress store.
"""

from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    Environment,
    ModuleLoader,
    PackageLoader,
    StrictUndefined,
)
from markupsafe import Markup

from autograder.markup import to_html
from autograder.study.progress_store import Fields, ProgressStore, get_default_store

COMPILED_TEMPLATES_DIRECTORY = "compiled_templates"
RUN_ALL_INSTRUCTION = "choose **Run All Cells**, in the toolbar or the Run menu"

View = dict[str, Any]
"""JSON for `screen.js`: `parts`, `page`, `typed` and `trouble`; or else `error` alone."""


class Screen:
    """An interactive view of the progress store, with an `on_<action>` method for each action."""

    def __init__(self, store: ProgressStore | None = None) -> None:
        self.store = store or get_default_store()

    @property
    def page(self) -> str:
        """The name of the draft that stores the displayed inputs."""
        return ""

    def render_parts(self) -> dict[str, str]:
        """Return HTML by part name: "page", then the content of each `data-part` element in it."""
        raise NotImplementedError

    def get_field_values(self) -> Fields:
        """Return the values of the screen's inputs."""
        return self.store.read_draft(self.page)

    def render_static(self) -> str:
        """Return Markdown for a reader with no kernel. It has no answer and no personal data."""
        raise NotImplementedError

    def render_view(self) -> View:
        view = {"parts": self.render_parts(), "page": self.page, "typed": self.get_field_values()}
        return view | {"trouble": self.store.error_message}

    def handle_message(self, message: dict[str, Any]) -> View:
        """Apply a `message` from `screen.js`, and return the next view or an error."""
        try:
            self.dispatch_action(**message)
            return self.render_view()
        except (Exception, KeyboardInterrupt) as error:  # otherwise only a log would have it
            return {"error": f"That did not work. {type(error).__name__}: {error}"}

    def dispatch_action(
        self, action: str, value: str = "", fields: Fields | None = None, page: str | None = None
    ) -> None:
        """Call `on_<action>`. `page` is the displayed page, which another tab may have left."""
        if self.prepare_action(action, fields or {}, self.page if page is None else page):
            getattr(self, f"on_{action}")(value, fields or {})

    def prepare_action(self, action: str, fields: Fields, page: str) -> bool:
        """Store typed `fields` and reload state. Return whether `action` is valid for `page`."""
        if action == "type":
            self.store.update_draft(page, fields)
        return True

    def on_refresh(self, _value: str, _fields: Fields) -> None:
        """Do nothing: every action is followed by a new view."""

    def on_type(self, _value: str, _fields: Fields) -> None:
        """Do nothing: `prepare_action` has stored the changed fields."""

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        from autograder.study.widget import ScreenWidget  # a browser has no widgets

        widget = ScreenWidget(self.render_view(), self.handle_message)
        return widget.get_mimebundle() | {"text/markdown": self.render_static()}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: it opens in JupyterLab>"


def load_macros(template: str, package: str = __package__) -> Any:
    """Return the macros of `template` in `package`, as functions that return HTML."""
    return _get_environment(package).get_template(f"{template}.html").module


def compile_templates(output_directory: Path) -> None:
    """Write the templates to `output_directory` as modules, so a browser need not compile them."""
    _get_environment(__package__).overlay(loader=PackageLoader(__package__)).compile_templates(
        output_directory, zip=None, ignore_errors=False
    )


def _render_markdown(markdown: str, inline: bool) -> Markup:
    return Markup(to_html(str(markdown), inline=inline))


@cache
def _get_environment(package: str) -> Environment:
    loaders: list[BaseLoader] = [PackageLoader(package)]
    if package == __package__:
        loaders.insert(0, ModuleLoader(Path(__file__).with_name(COMPILED_TEMPLATES_DIRECTORY)))
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "paragraphs": partial(_render_markdown, inline=False),
        "line": partial(_render_markdown, inline=True),
        "percent": lambda share: f"{int(100 * share + 1e-6)}%",  # floored: 80% is reached
    }
    return environment
