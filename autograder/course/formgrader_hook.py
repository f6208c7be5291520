"""Detects changes that the formgrader commits to the gradebook. Runs in nbgrader's process."""

import logging
from pathlib import Path

from nbgrader import api
from sqlalchemy import event, inspect
from sqlalchemy.orm import Session
from traitlets.config import Config

from autograder.course.gradebook_sync.due_date import save_due_date
from autograder.course.paths import AssignmentPaths
from autograder.course.reports.revision import remove_outdated_outputs
from autograder.course.workspace import CourseDirectory

_CHANGED_ASSIGNMENTS_KEY = "riskclust_changed_assignments"  # a key of `Session.info`


def watch_gradebook() -> None:
    """Register listeners that remove outdated outputs when nbgrader commits marks or dates."""
    if not event.contains(Session, "before_flush", _record_changes):
        event.listen(Session, "before_flush", _record_changes)
        event.listen(Session, "after_commit", _remove_outputs)


def _record_changes(session: Session, *_: object) -> None:
    """Add the assignments with modified rows to `session.info`, and save changed due dates."""
    changed = [row for row in session.dirty if session.is_modified(row, include_collections=False)]
    assignment_types = (api.Assignment, api.SubmittedAssignment)
    child_types = (api.Grade, api.Comment, api.SubmittedNotebook)
    names = {row.name for row in changed if isinstance(row, assignment_types)}
    names |= {row.assignment.name for row in changed if isinstance(row, child_types)}
    assignments = (row for row in [*changed, *session.new] if isinstance(row, api.Assignment))
    rescheduled = [row for row in assignments if _has_new_due_date(row)]
    names |= {row.name for row in rescheduled}
    # One server can serve several courses, so the gradebook's directory identifies the course.
    if names and (url := session.get_bind().engine.url).get_backend_name() == "sqlite":
        course = CourseDirectory(Config(), root=str(Path(url.database or "").parent))
        for row in rescheduled:  # immediately, so that the next git commit includes it
            save_due_date(AssignmentPaths(course, row.name), row.duedate)
        changed_assignments = session.info.setdefault(_CHANGED_ASSIGNMENTS_KEY, {})
        changed_assignments |= {name: AssignmentPaths(course, name) for name in names}


def _remove_outputs(session: Session) -> None:
    for paths in session.info.pop(_CHANGED_ASSIGNMENTS_KEY, {}).values():
        for message in remove_outdated_outputs(paths):
            logging.getLogger(__name__).warning("%s", message)


def _has_new_due_date(assignment: api.Assignment) -> bool:
    """Return whether the due date changed.

    A row created without a date, as in a fresh clone, must not clear the shared due date.
    """
    history = inspect(assignment).attrs.duedate.history
    return any([*history.added, *history.deleted])
