"""The paths of a lesson's source, notebook, deck and frames, and how a build is stored."""

import json
import lzma
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from autograder.paths import NOTEBOOKS
from riskclust.errors import UserError

type StoredSlide = list[NotebookNode]
"""A slide's Markdown and what it embeds, in order, each in the form of a cell's output."""

type Recording = dict[str, Any]
"""An explorer's controls and frames; see `riskclust.display.explore.recording`."""

_REAL_DATA = re.compile(r'^# %%.*"real-data"', re.MULTILINE)


@dataclass(frozen=True)
class BuiltLesson:
    """The result of executing a lesson's source."""

    notebook: NotebookNode
    slides: list[StoredSlide]
    explorers: dict[str, Recording] = field(default_factory=dict)  # by the id of the cell


@dataclass(frozen=True)
class Lesson:
    """The files of one lesson. `name` is their stem, such as `02_kmeans_by_hand`."""

    name: str
    directory: Path = NOTEBOOKS

    @property
    def source_path(self) -> Path:
        return self.directory / "src" / f"{self.name}.py"

    @property
    def notebook_path(self) -> Path:
        return self.directory / f"{self.name}.ipynb"

    @property
    def deck_path(self) -> Path:
        return self.directory / "decks" / f"{self.name}.json"

    @property
    def frames_path(self) -> Path:
        return self.directory / "frames" / f"{self.name}.json.xz"

    def get_unavailable_reason(self) -> str | None:
        """Return why this lesson cannot be executed in this environment, or None if it can."""
        needs_data = _REAL_DATA.search(self.source_path.read_text(encoding="utf-8"))
        if needs_data and not os.environ.get("RISKCLUST_DATA"):
            return "it needs the real data, and RISKCLUST_DATA names no folder"
        return None

    def load_build(self) -> BuiltLesson:
        if not self.notebook_path.exists():
            raise UserError(f"{self.name} is not built. Run: riskclust build {self.name}")
        slides = json.loads(self.deck_path.read_bytes()) if self.deck_path.exists() else []
        compressed = self.frames_path.read_bytes() if self.frames_path.exists() else None
        explorers = json.loads(lzma.decompress(compressed)) if compressed else {}
        notebook = nbformat.read(self.notebook_path, as_version=4)
        return BuiltLesson(notebook, nbformat.from_dict(slides), explorers)

    def save_build(self, built: BuiltLesson) -> None:
        _write_text(self.notebook_path, nbformat.writes(built.notebook))
        if built.slides:
            _write_text(self.deck_path, json.dumps(built.slides, indent=1, ensure_ascii=False))
        else:
            self.deck_path.unlink(missing_ok=True)
        if built.explorers:
            self.frames_path.parent.mkdir(exist_ok=True)
            self.frames_path.write_bytes(lzma.compress(json.dumps(built.explorers).encode()))
        else:
            self.frames_path.unlink(missing_ok=True)


def _write_text(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def find_lessons(*names: str, directory: Path = NOTEBOOKS) -> list[Lesson]:
    """Return the lessons whose names start with any of `names`, sorted. With no names, all."""
    all_names = sorted(path.stem for path in (directory / "src").glob("*.py"))
    prefixes = tuple(Path(name).stem for name in names)
    for prefix in prefixes:
        if not any(name.startswith(prefix) for name in all_names):
            raise UserError(f"No lesson starts with {prefix!r}. There are: {', '.join(all_names)}.")
    return [Lesson(name, directory) for name in all_names if name.startswith(prefixes or "")]
