"""Finds the data files that a course's own exercises read, by watching them as they load."""

import contextlib
import os
import sys
import traceback
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from autograder.bank import BANK
from autograder.course.assignments import papers, settings
from autograder.course.assignments.papers import SHARED, Release
from riskclust.errors import UserError

_EVENTS = frozenset(["open", "os.listdir", "os.scandir", "sqlite3.connect"])
_PACKAGE = Path(__file__).parents[2]
_INSTALLED = (sys.prefix, sys.base_prefix, _PACKAGE, _PACKAGE.with_name("riskclust"))


@dataclass
class PathRecording:
    """The paths opened or listed by code in `exercise_directory`, or by code that it calls."""

    exercise_directory: str
    paths: set[Path] = field(default_factory=set)
    read_by_question: bool = False  # and not only when a file was imported


_recording: ContextVar[PathRecording | None] = ContextVar("recording", default=None)
# By course and assignment. A module outside exercises/ is imported only once in a process.
_known_paths: dict[tuple[Path, str], set[Path]] = {}


def load_release_with_files(root: Path, name: str) -> tuple[Release | None, list[Path]]:
    """Return the release `name`, and the files and directories that its keys depend on."""
    with record_paths(root, name) as recording:
        release = papers.load_release(root, name)
        if release and recording.read_by_question:  # each version can read another file
            for exercise in release.exercises.keys() - BANK.keys():
                for owner in release.versions[exercise].keys() - {SHARED}:
                    with contextlib.suppress(UserError):  # it is reported for that student
                        release.get_question(exercise, owner)
    return release, list_files(release, recording.paths) if release else []


def list_files(release: Release, recorded_paths: set[Path]) -> list[Path]:
    """Return `release.files`, and then the data among `recorded_paths`."""
    root, source_files = release.root, release.files
    source_text = b"".join(map(Path.read_bytes, source_files[1:]))
    known = _known_paths.setdefault((root, release.assignment.name), set())
    known |= {path for path in recorded_paths if _is_data(path, root, source_text)}
    return [*source_files, *sorted(known.difference(source_files))]


def _is_data(path: Path, root: Path, source_text: bytes) -> bool:
    """Return whether `path` is a data file of the course.

    Outside `root`, libraries read their own settings and caches, so `source_text` must name it.
    """
    installed = [directory for directory in _INSTALLED if not root.is_relative_to(directory)]
    if root.resolve().is_relative_to(path.resolve()) or any(map(path.is_relative_to, installed)):
        return False
    return any(map(path.is_relative_to, (root, root.resolve()))) or any(
        os.fsencode(name) in source_text for name in (path.name, f"/{path.parent.name}")
    )


@contextlib.contextmanager
def record_paths(root: Path, name: str) -> Iterator[PathRecording]:
    with contextlib.suppress(UserError, OSError):  # `papers.load_release` reports it
        if not BANK.keys() >= set(settings.read_assignment(root, name).exercises):
            _install_audit_hook()
    recording = PathRecording(f"{root / 'exercises'}{os.sep}")
    token = _recording.set(recording)
    try:
        yield recording
    finally:
        _recording.reset(token)


@cache
def _install_audit_hook() -> None:
    """Install the audit hook once. It cannot be removed, so only custom exercises add it."""
    sys.addaudithook(_handle_audit_event)


def _handle_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not (recording := _recording.get()):
        return
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or not isinstance(arguments[0], str | os.PathLike):
        return
    path = Path(os.path.abspath(arguments[0]))  # noqa: PTH100 (`resolve` would follow links)
    frames = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe(1))]
    if frames[0].co_filename.startswith("<frozen importlib"):
        if event != "open":  # a search of the import path
            return
        if path.parent.name == "__pycache__":
            path = path.parents[1] / f"{path.name.partition('.')[0]}.py"
    exercise_frames = [
        code for code in frames if code.co_filename.startswith(recording.exercise_directory)
    ]
    if exercise_frames:
        recording.paths.add(path)
        callers = frames[: frames.index(exercise_frames[-1]) + 1]
        is_import = path.suffix == ".py" or any(code.co_name == "<module>" for code in callers)
        recording.read_by_question |= not is_import
