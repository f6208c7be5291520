"""Steps 1 and 4 without the others, for the commands that grade nobody."""

from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.gradebook_edits import import_gradebook_edits
from autograder.course.pipeline.outputs import write_gradebook
from autograder.course.pipeline.results import compute_results
from autograder.course.pipeline.session import open_grading_session
from autograder.course.reports.revision import remove_outdated_outputs
from autograder.course.reports.summary import GradingSummary


def sync_gradebook(paths: AssignmentPaths) -> GradingSummary:
    """Bring the gradebook up to date with the points and the decisions, if anything is graded."""
    if not paths.get_record_path("id").parent.is_dir():
        return GradingSummary(notes=remove_outdated_outputs(paths))
    with open_grading_session(paths) as session:
        import_gradebook_edits(session)
        write_gradebook(session, compute_results(session, session.list_students()))
    return session.summary
