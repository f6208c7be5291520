"""Repeating the last `grade`'s messages, without loading the grader, if it would change nothing.

This is a cache, and can be deleted at any time. `reports/revision.py` decides what is current.
"""

import contextlib
import glob
import hashlib
import sys
import time
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from msgspec import Struct, field

from autograder.course import workspace
from autograder.course.course_files import CorruptFileError
from autograder.course.paths import AssignmentPaths
from autograder.course.reports import revision
from autograder.course.sandbox.availability import get_unavailable_reason
from autograder.course.storage import JsonFormat
from riskclust.files import hash_file


class _LastRun(Struct):
    key: str = field(name="key")
    messages: list[str] = field(name="messages")


_FORMAT = JsonFormat(_LastRun)


def hash_arguments(*arguments: object) -> str:
    """Return a digest of a run's options, and of the files that they name."""
    return _hash_files((a for a in arguments if isinstance(a, Path)), [Path.cwd(), *arguments])


def read_messages(paths: AssignmentPaths, arguments_digest: str) -> list[str]:
    """Return the last run's messages, or [] if another run could do anything else."""
    with contextlib.suppress(OSError, CorruptFileError):
        last_run = _FORMAT.read(_get_path(paths))
        is_same = last_run and last_run.key == _compute_key(paths, arguments_digest)
        if last_run and is_same and revision.are_outputs_current(paths):
            return last_run.messages
    return []


def write_messages(paths: AssignmentPaths, arguments_digest: str, messages: list[str]) -> None:
    if workspace.get_database_path(paths.course):  # a gradebook on a server can change unnoticed
        _FORMAT.write(_get_path(paths), _LastRun(_compute_key(paths, arguments_digest), messages))


def _compute_key(paths: AssignmentPaths, arguments_digest: str) -> str:
    """Return a digest of the outputs, the environment, and the inputs with their change times."""
    root, students = paths.root, sorted(paths.list_submitters())
    patterns = [f"grades/{d}{glob.escape(paths.name)}*" for d in ("", "lms/")]
    patterns += ["grades/totals*.csv", "*.json", "*.toml", "exercises"]
    locations = [
        *chain(*revision.list_inputs(paths, revision.read_revisions(paths).exercise_files)),
        *sorted(path for pattern in patterns for path in root.glob(pattern)),
        *map(paths.get_autograded_directory, students),
        *map(paths.get_feedback_directory, students),
    ]
    database = workspace.get_database_path(paths.course)
    gradebook = database and hash_file(database)
    config = sorted((name, repr(section)) for name, section in paths.config.items() if section)
    environment = config, sys.prefix, time.tzname, get_unavailable_reason()
    return _hash_files(locations, [arguments_digest, gradebook, environment])


def _hash_files(locations: Iterable[Path], values: list[object]) -> str:
    digest = hashlib.sha256(ascii(values).encode())
    for name, status in revision.stat_files(locations):
        digest.update(
            ascii((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
        )
    return digest.hexdigest()


def _get_path(paths: AssignmentPaths) -> Path:
    return paths.root / "grades" / "records" / ".last" / f"{paths.name}.json"
