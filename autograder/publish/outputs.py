"""Validates cell outputs for committing: they must be static and machine-independent."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from nbformat import NotebookNode

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_REQUIRED_PICTURE_METADATA = {"alt", "width", "height"}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}")
_INLINE_PICTURE = re.compile(r"base64,[\w+/=]+")
_TERMINAL_COLOR = re.compile(r"\x1b\[[0-9;]*m")


def extract_text(output: NotebookNode) -> str:
    """Return the text and metadata of `output`, without image data."""
    data = output.get("data", {"text/plain": output.get("text", "")})
    parts = [
        media_type if media_type.startswith("image/") else f"{media_type} {data[media_type]}"
        for media_type in sorted(data)
    ]
    parts.append(json.dumps(output.get("metadata", {}), sort_keys=True))
    return _INLINE_PICTURE.sub("", "\n".join(parts))


def sanitize_outputs(
    outputs: list[NotebookNode], private_paths: Iterable[Path]
) -> list[NotebookNode]:
    """Remove the widget views from `outputs` in place, and return `outputs`.

    Raise ValueError for an error, stderr text, a widget with no static form, a picture with no alt
    text or size, a memory address, or any of `private_paths`.
    """
    for output in outputs:
        if output.output_type == "error":
            raise ValueError(_TERMINAL_COLOR.sub("", "\n".join(output.traceback)))
        if output.get("name") == "stderr":
            raise ValueError(f"It gave a warning:\n{output.text}")
        data = output.get("data", {})
        if data.pop(WIDGET_VIEW, None):
            if set(data) <= {"text/plain"}:
                raise ValueError("It shows a widget with no picture or text for readers of a page.")
            output.metadata["interactive"] = True
        if "image/png" in data and not _REQUIRED_PICTURE_METADATA.issubset(
            output.metadata.get("image/png", ())
        ):
            raise ValueError(
                "It shows a picture with no alt text or size. Draw it on `plot.canvas`."
            )
        text = extract_text(output)
        if _ADDRESS.search(text) or any(str(path) in text for path in private_paths):
            raise ValueError(f"It shows a path or a memory address:\n{text[:500]}")
    return outputs
