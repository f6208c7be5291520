"""`riskclust grade`, as five steps. Each step's docstring names the files that it writes."""

from pathlib import Path

from autograder.course import course_files, workspace
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.autograde import autograde_changed
from autograder.course.pipeline.gradebook_edits import import_gradebook_edits
from autograder.course.pipeline.lms_files import LmsFiles
from autograder.course.pipeline.outputs import write_outputs
from autograder.course.pipeline.results import compute_results
from autograder.course.pipeline.session import open_grading_session
from autograder.course.pipeline.submissions import import_submissions
from autograder.course.reports.summary import GradingSummary
lazy from autograder.course.commands.release import generate_assignment  # it imports nbgrader


def grade_assignment(
    root: Path,
    name: str,
    download: Path | None = None,
    fill: Path | None = None,
    *,
    groups: Path | None = None,
    encoding: str | None = None,
    timeout: float | None = None,
    unconfined: bool = False,
    show_solutions: bool | None = None,
    force: bool = False,
    lms_unchanged: bool = False,
) -> GradingSummary:
    """Grade the whole class, and write the table, the pages and the files to upload.

    `fill` is the LMS export. Without `fill`, `groups` or `show_solutions`, the previous values are
    used. `lms_unchanged` confirms that the LMS still has the marks that the export shows.
    """
    paths = AssignmentPaths(workspace.load_course_directory(root), name.rstrip("/"))
    if download or paths.list_submitters():
        _complete_clone(paths)  # writes gradebook.db and release/, if a git clone lacks them
    files = LmsFiles(download, fill, groups, encoding)
    with open_grading_session(paths, timeout, unconfined) as session:
        import_gradebook_edits(session)  # writes decisions/
        export = import_submissions(session, files, lms_unchanged)  # writes submitted/
        session.freeze_inputs()
        students = session.list_included_students()
        autograde_changed(session, students, force)  # writes autograded/ and grades/records/
        results = compute_results(session, students)  # an iterator, which writes nothing
        write_outputs(session, results, export, show_solutions)  # gradebook, feedback/ and grades/
    return session.summary


def _complete_clone(paths: AssignmentPaths) -> None:
    """Create the gradebook and the assignment's rows in it, which a git clone lacks."""
    course = paths.course
    is_riskclust_course = (paths.root / course_files.SETTINGS_FILE).is_file()
    if not (is_riskclust_course and any(paths.source.glob("*.ipynb"))):
        return
    if workspace.is_gradebook_missing(course):
        workspace.make_gradebook(course)
    with workspace.open_locked_gradebook(course) as gradebook:
        ids = [row.id for row in gradebook.select_rows("assignment", name=paths.name)]
        notebooks = [row.id for row in gradebook.select_rows("notebook", assignment_id=ids)]
        if not gradebook.select_rows("source_cell", notebook_id=notebooks):
            generate_assignment(course, paths.name)
