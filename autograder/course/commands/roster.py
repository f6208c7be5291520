"""`riskclust roster`: listing the class, and adding to it."""

from pathlib import Path

from autograder.course import workspace
from autograder.course.lms import classlist
from autograder.course.roster import Enrollment, Roster, enroll_students, read_roster


def update_roster(
    root: Path, class_list: Path, encoding: str | None = None
) -> tuple[Enrollment, list[str]]:
    """Import `class_list`, and return the changes and any notes on parsing it."""
    students, notes = classlist.read_class_list(class_list, encoding)
    directory = workspace.load_course_directory(root)
    if workspace.is_gradebook_missing(directory):  # as in a git clone
        workspace.make_gradebook(directory)
    with workspace.open_locked_gradebook(directory) as gradebook:
        return enroll_students(gradebook, root, students), notes


def load_roster(root: Path) -> Roster:
    directory = workspace.load_course_directory(root)
    if workspace.is_gradebook_missing(directory):
        return read_roster(None, root)
    with workspace.open_gradebook(directory) as gradebook:
        return read_roster(gradebook, root)
