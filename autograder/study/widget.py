"""The Jupyter widget that transports a screen's views and actions."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

_ASSETS_DIRECTORY = Path(__file__).parent / "assets"


def _read_assets(*names: str) -> str:
    return "\n".join((_ASSETS_DIRECTORY / name).read_text(encoding="utf-8") for name in names)


class ScreenWidget(anywidget.AnyWidget):
    """Sends the initial `view`, and replies to each message with `respond(message)`."""

    _esm = _read_assets("screen.js", "widget.js")  # a widget module cannot import files
    _css = _read_assets("screen.css")

    view: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, view: dict[str, Any], respond: Callable[[Any], dict[str, Any]]) -> None:
        super().__init__(view=view)
        self._respond = respond
        self.on_msg(self._handle_request)

    def get_mimebundle(self) -> dict[str, Any]:
        data, _ = self._repr_mimebundle_() or ({}, {})
        return {
            mime_type: content for mime_type, content in data.items() if mime_type != "text/plain"
        }

    def _handle_request(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        self.send({"id": request["id"], "view": self._respond(request["message"])})
