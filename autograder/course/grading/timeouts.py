"""The time limit for a cell. One given on the command line is stored, and shared through git."""

from pathlib import Path

from msgspec import Struct, field

from autograder.course.paths import AssignmentPaths
from autograder.course.sandbox.limits import Limits
from autograder.course.storage import JsonFormat

_MAX_TIMEOUT_SECONDS = 3600


class _TimeoutFile(Struct):
    seconds: float = field(default=0.0, name="timeout")


_FORMAT = JsonFormat(_TimeoutFile)


def read_timeout(paths: AssignmentPaths) -> float:
    """Return the longer of nbgrader's limit and the stored one, so that no marks are taken away."""
    settings = {**paths.config.ExecutePreprocessor, **paths.config.Execute}
    configured = settings.get("timeout", Limits.seconds)
    if configured is None or configured <= 0:  # nbgrader's values for "no limit"
        configured = _MAX_TIMEOUT_SECONDS
    stored = _FORMAT.read(_get_path(paths)) or _FORMAT.read(_get_release_0_3_path(paths))
    return float(max(configured, stored.seconds if stored else 0))


def save_timeout(paths: AssignmentPaths, seconds: float | None) -> None:
    """Store `seconds` or, without it, move a limit that release 0.3.0 stored to the shared file."""
    current, old_path = _FORMAT.read(_get_path(paths)), _get_release_0_3_path(paths)
    new = _TimeoutFile(seconds) if seconds else current or _FORMAT.read(old_path)
    if new and new != current:
        _FORMAT.write(_get_path(paths), new)
        old_path.unlink(missing_ok=True)


def _get_path(paths: AssignmentPaths) -> Path:
    return paths.decisions / "timeout.json"


def _get_release_0_3_path(paths: AssignmentPaths) -> Path:
    return paths.root / "grades" / "records" / f"{paths.name}.json"
