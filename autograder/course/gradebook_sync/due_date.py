"""The due date of an assignment that has none in its settings, such as an ordinary nbgrader one.

It is copied between the gradebook and decisions/NAME/due.json, which git shares.
"""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct, field

from autograder.course.gradebook import DUE_DATE_TABLE, Gradebook, GradebookRow
from autograder.course.paths import AssignmentPaths
from autograder.course.storage import JsonFormat
from riskclust.errors import UserError

_FROM_SETTINGS, _FROM_FILE = "settings", "file"  # the source of the date at the last sync


class _DueDateFile(Struct):
    due: datetime | None = field(default=None, name="due")


_FORMAT = JsonFormat(_DueDateFile)


def read_due_date(
    paths: AssignmentPaths,
    gradebook: Gradebook,
    assignment: GradebookRow,
    configured: datetime | None,
) -> datetime | None:
    """Return `configured`, the date in the settings, or else whichever copy has changed.

    Raise UserError if the gradebook's `assignment` row and due.json have both changed.
    """
    if configured:
        return configured
    last_sync = next(iter(gradebook.select_rows(DUE_DATE_TABLE, id=assignment.id)), None)
    previous = datetime.fromisoformat(last_sync.due) if last_sync and last_sync.due else None
    path, local = _get_due_date_path(paths), _to_utc(assignment.duedate)
    if file := _FORMAT.read(path):
        shared = _to_utc(file.due)
    else:  # a lost file changes nothing, but a date that has left the settings no longer applies
        shared = previous if last_sync and last_sync.source == _FROM_FILE else None
    if local in (previous, shared):
        return shared
    if shared == previous or not file:
        return local
    raise UserError(
        f"The due date of {paths.name} is {local or 'unset'} in this gradebook, but "
        f"{shared or 'unset'} in decisions/{paths.name}/{path.name}. To keep the first, delete "
        "that file. To keep the second, set it in the formgrader."
    )


def sync_due_date(
    paths: AssignmentPaths,
    gradebook: Gradebook,
    assignment: GradebookRow,
    configured: datetime | None,
) -> None:
    """Write the result of `read_due_date` to due.json and to the gradebook."""
    due = _to_utc(read_due_date(paths, gradebook, assignment, configured))
    save_due_date(paths, None if configured else due)
    rows = gradebook.select_rows(DUE_DATE_TABLE, id=assignment.id)
    last_sync = rows[0] if rows else gradebook.add_row(DUE_DATE_TABLE, id=assignment.id)
    assignment.duedate = due and due.replace(tzinfo=None)
    last_sync.due = due and due.isoformat()
    last_sync.source = _FROM_SETTINGS if configured else _FROM_FILE
    gradebook.commit()


def save_due_date(paths: AssignmentPaths, due: datetime | None) -> None:
    """Write due.json, unless it has this date already. A naive `due` is in UTC."""
    path, due = _get_due_date_path(paths), _to_utc(due)
    if _to_utc((_FORMAT.read(path) or _DueDateFile()).due) != due:
        _FORMAT.write(path, _DueDateFile(due))


def _get_due_date_path(paths: AssignmentPaths) -> Path:
    return paths.decisions / "due.json"


def _to_utc(time: datetime | None) -> datetime | None:
    """Convert `time` to UTC. A naive value, as the gradebook stores, is in UTC already."""
    return time and time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
