"""Reads a submitted file as a notebook, treating all its content as untrusted."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from autograder.course.sandbox.limits import MB
from autograder.course.sandbox.session import normalize_base64, replace_invalid_unicode
from autograder.in_notebook.notebook_format import ASSIGNMENT_KEY

MAX_BYTES = 150 * MB
MAX_CELLS = 2000
_MAX_IMAGE_LENGTH = 4 * MB  # characters of base64 retained in one notebook
_MAX_SAVED_TEXT_LENGTH = 10_000  # characters read from one saved output
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif")
_NOTEBOOK_START = re.compile(rb'\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"')
_FILE_SIGNATURES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip file or an Office document",
    b"<": "a web page",
    b"\x89PNG": "a picture",
    b"\xff\xd8": "a picture",
}


class InvalidNotebookError(ValueError):
    """The file is not a usable notebook. The message is written to follow the file's name."""


class CorruptNotebookError(InvalidNotebookError):
    """The file is not valid JSON."""


@dataclass(frozen=True, eq=False)
class SubmittedCell:
    """One cell of a submitted notebook."""

    kind: str
    source: str
    name: str = ""  # nbgrader's grade_id
    id: str = ""
    images: dict[str, dict[str, str]] = field(default_factory=dict)
    has_omitted_images: bool = False
    saved_markdown: str = ""  # the start of the Markdown that its saved outputs show
    assignment: str = ""  # from the label added at release, if any
    was_executed: bool = False  # whether it was saved with an execution count or any output
    saved_errors: tuple[str, ...] = ()  # the names of the exceptions in its saved outputs


def read_cells(path: Path) -> list[SubmittedCell]:
    """Return the notebook's cells. Raise `InvalidNotebookError` if it is invalid or too large."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InvalidNotebookError(f"is {size // MB} MB, and the limit is {MAX_BYTES // MB} MB")
    try:
        notebook = json.loads(path.read_bytes(), strict=False)
    except ValueError, RecursionError:
        raise CorruptNotebookError(describe_file(path)) from None
    sheets = _get_typed(notebook, "worksheets", list)  # as format 3 has them
    cells = [cell for part in (notebook, *sheets) for cell in _get_typed(part, "cells", list)]
    if not cells:
        raise InvalidNotebookError("holds no notebook cells")
    if len(cells) > MAX_CELLS:
        raise InvalidNotebookError(f"has {len(cells):,} cells, and the limit is {MAX_CELLS:,}")
    submitted, remaining_length = [], _MAX_IMAGE_LENGTH
    for cell in cells:
        attachments = _get_typed(cell, "attachments", dict)
        images = _extract_images(attachments, remaining_length)
        remaining_length -= sum(len(data) for image in images.values() for data in image.values())
        metadata = _get_typed(cell, "metadata", dict)
        kind = "code" if _get_typed(cell, "cell_type", str) == "code" else "markdown"
        grade_id = _get_typed(_get_typed(metadata, "nbgrader", dict), "grade_id", str)
        source = (_get_text(cell, "source") or _get_text(cell, "input")).replace("\r\n", "\n")
        outputs = _get_typed(cell, "outputs", list)
        output_data = (_get_typed(output, "data", dict) for output in outputs[:3])
        saved_markdown = " ".join(
            _get_text(data, "text/markdown")[:_MAX_SAVED_TEXT_LENGTH] for data in output_data
        ).strip()
        executed = (
            outputs or _get_typed(cell, "execution_count", int) or "executionInfo" in metadata
        )
        errors = tuple(filter(None, (_get_typed(output, "ename", str) for output in outputs)))
        has_omitted_images = len(images) < len(attachments)
        assignment = _get_typed(metadata, ASSIGNMENT_KEY, str)
        submitted.append(
            SubmittedCell(
                kind,
                source,
                grade_id,
                _get_typed(cell, "id", str),
                images,
                has_omitted_images,
                saved_markdown,
                assignment,
                bool(executed),
                errors,
            )
        )
    return submitted


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def has_notebook_content(open_file: Callable[[], IO[Any]]) -> bool:
    """Return whether the file starts as a JSON object with one of nbformat's top-level keys."""
    with open_file() as file:
        return bool(_NOTEBOOK_START.match(_read_start(file)))


def _read_start(file: IO[bytes]) -> bytes:
    """Read the first bytes, without a byte-order mark, leading whitespace or UTF-16's zeros."""
    start = file.read(512).removeprefix(b"\xff\xfe").removeprefix(b"\xfe\xff")
    return start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf \t\r\n")


def describe_file(path: Path) -> str:
    """Describe a file that is not a notebook, as a phrase to follow its name."""
    with path.open("rb") as file:
        start = _read_start(file)
    if not start:
        return "is empty"
    if _NOTEBOOK_START.match(start) or (start.startswith(b"{") and is_notebook(path.name)):
        return "is cut short or damaged"
    kinds = (kind for magic, kind in _FILE_SIGNATURES.items() if start.startswith(magic))
    script = "a script" if path.suffix.lower() in (".py", ".r") else "a script or some other file"
    return f"is {next(kinds, script)}, not a notebook"


def _get_typed(data: object, key: str, kind: type) -> Any:
    """Return `data[key]` if it has the type `kind`, and otherwise that type's empty value."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, kind) else kind()


def _get_text(data: object, key: str) -> str:
    """Return `data[key]`, which nbformat stores as a string or as a list of lines."""
    return replace_invalid_unicode(
        _get_typed(data, key, str) or "".join(map(str, _get_typed(data, key, list)))
    )


def _extract_images(
    attachments: dict[str, Any], remaining_length: int
) -> dict[str, dict[str, str]]:
    """Return the valid image attachments that fit in `remaining_length` base64 characters."""
    images = {}
    for name, mime_bundle in attachments.items():
        for kind in _IMAGE_TYPES:
            if 0 < len(data := _get_text(mime_bundle, kind)) <= remaining_length:
                try:
                    images[replace_invalid_unicode(name)] = {kind: normalize_base64(data)}
                except ValueError:
                    continue
                remaining_length -= len(data)
    return images
