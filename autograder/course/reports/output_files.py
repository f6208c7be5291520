"""Writing and deleting the files in grades/.

The instructor may have a file open, and Excel on Windows then locks it.
"""

import contextlib
import glob
import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from autograder.course.paths import AssignmentPaths
from riskclust.files import write_atomically

UPLOAD_SUFFIX, FEEDBACK_ZIP_SUFFIX = "-upload.csv", "-feedback.zip"
_MAX_FALLBACK_FILES = 9


def write_with_fallback(path: Path, write: Callable[[Path], object]) -> Path:
    """Call `write` on `path` or, if it is locked, on `NAME (new N)`. Return the path written."""
    fallbacks = [_get_fallback_path(path, n) for n in range(1, _MAX_FALLBACK_FILES + 1)]
    *preferred, last = path, *fallbacks
    for candidate in preferred:
        try:
            write(candidate)
        except PermissionError:
            continue
        return candidate
    write(last)
    return last


def remove_with_fallbacks(path: Path, excluded: Path | None = None) -> list[str]:
    """Delete `path` and its fallbacks, except `excluded`. Return a warning for each locked file."""
    warnings = []
    for old in (copy for copy in _list_existing_versions(path) if copy != excluded):
        try:
            old.unlink(missing_ok=True)
        except PermissionError:
            advice = f" Use grades/{excluded.name}." if excluded else ""
            warnings.append(
                f"grades/{old.name} is OUT OF DATE: another program, such as Excel, has it open. "
                f"Close it, and do not use or import it.{advice}"
            )
    return warnings


def has_uploads(paths: AssignmentPaths) -> bool:
    return any(map(_list_existing_versions, _list_upload_paths(paths)))


def remove_uploads(paths: AssignmentPaths) -> list[str]:
    """Delete the upload and the feedback zip. Return a warning for each file that is locked."""
    return [
        warning for path in _list_upload_paths(paths) for warning in remove_with_fallbacks(path)
    ]


def remove_totals(paths: AssignmentPaths) -> list[str]:
    """Delete the totals, after copying any that were edited. Return the messages."""
    path = get_totals_path(paths)
    if not _get_totals_command_path(paths).exists():  # earlier releases did not store it
        write_atomically(
            _get_totals_command_path(paths), "riskclust totals (with any weights that you gave)"
        )
    return _back_up_edited_totals(paths) + remove_with_fallbacks(path)


def is_in_totals(paths: AssignmentPaths) -> bool:
    """Return whether a totals file exists and the assignment has ever had any work."""
    return bool(
        _list_existing_versions(get_totals_path(paths))
        and (paths.get_grades_path(".csv").exists() or paths.list_submitters())
    )


def get_totals_path(paths: AssignmentPaths) -> Path:
    """Return the path of the term's totals, which differs from every assignment's table."""
    is_name_taken = "totals" in map(str.casefold, [paths.name, *paths.list_other_releases()])
    return paths.root / "grades" / ("totals of the term.csv" if is_name_taken else "totals.csv")


def save_totals(paths: AssignmentPaths, content: bytes, command: str) -> tuple[Path, list[str]]:
    """Write the totals and the `command` that made them. Return the path and any warnings."""
    path, notes = get_totals_path(paths), _back_up_edited_totals(paths)
    write_atomically(_get_totals_command_path(paths), command)
    written = write_with_fallback(path, partial(write_atomically, content=content))
    write_atomically(_get_totals_snapshot_path(paths), content)
    return written, notes + remove_with_fallbacks(path, excluded=written)


def _back_up_edited_totals(paths: AssignmentPaths) -> list[str]:
    """Copy any totals file that the instructor has edited to superseded/, and return the notes."""
    snapshot_path, notes = _get_totals_snapshot_path(paths), []
    for file in _list_existing_versions(get_totals_path(paths)):
        with contextlib.suppress(PermissionError):  # it is locked, so it cannot be removed either
            content = file.read_bytes()
            if not (snapshot_path.exists() and snapshot_path.read_bytes() == content):
                backup_name = f"superseded/totals-{hashlib.sha256(content).hexdigest()[:8]}.csv"
                write_atomically(paths.root / backup_name, content)
                notes.append(
                    f"grades/{file.name} may have been edited, so it is kept as {backup_name}."
                )
    return notes


def list_totals_reminders(paths: AssignmentPaths) -> list[str]:
    """Return a note with the command that rebuilds the totals, if they have been removed."""
    path, command_path = get_totals_path(paths), _get_totals_command_path(paths)
    if _list_existing_versions(path) or not command_path.exists():
        return []
    command = command_path.read_text(encoding="utf-8", errors="replace")
    has_backups = any(paths.root.glob("superseded/totals-*.csv"))
    state = "is gone (any that you edited is in superseded/)" if has_backups else "is gone"
    return [f"grades/{path.name} was out of date, and {state}. For a new one, run: {command}"]


def _get_totals_command_path(paths: AssignmentPaths) -> Path:
    return paths.root / "grades" / "records" / ".last" / "totals.txt"


def _get_totals_snapshot_path(paths: AssignmentPaths) -> Path:
    return _get_totals_command_path(paths).with_suffix(".csv")


def _list_upload_paths(paths: AssignmentPaths) -> list[Path]:
    return [paths.get_grades_path(UPLOAD_SUFFIX), paths.get_grades_path(FEEDBACK_ZIP_SUFFIX)]


def _list_existing_versions(path: Path) -> list[Path]:
    """Return those of `path` and its fallbacks that exist."""
    fallbacks = path.parent.glob(_get_fallback_path(Path(glob.escape(path.name)), "?").name)
    return [copy for copy in (path, *sorted(fallbacks)) if copy.exists()]


def _get_fallback_path(path: Path, number: object) -> Path:
    return path.with_stem(f"{path.stem} (new {number})")
