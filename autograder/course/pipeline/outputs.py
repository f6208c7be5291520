"""Step 5: write the results to the gradebook, the feedback, the table and the files to upload."""

from collections.abc import Callable, Iterable
from itertools import batched

from msgspec.structs import replace

from autograder.course.gradebook_sync.marks import write_marks
from autograder.course.gradebook_sync.rows import BATCH_SIZE
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.session import GradingSession
from autograder.course.pipeline.submissions import ImportedExport
from autograder.course.reports import output_files, revision
from autograder.course.reports.writer import ReportWriter
from autograder.course.scoring.calculator import ScoredSubmission
from autograder.course.scoring.results import Result
from riskclust.files import remove_temporary_files

_GRADEBOOK_CHANGED = (
    "The gradebook was changed during this run, which may have missed that. Grade again."
)


def write_outputs(
    session: GradingSession,
    results: Iterable[ScoredSubmission],
    export: ImportedExport,
    show_solutions: bool | None,
) -> None:
    """Write the gradebook, feedback/ and grades/, and then the revision that they are current for.

    If `show_solutions` is None, its last value is used.
    """
    paths, summary = session.paths, session.summary
    if show_solutions is None:
        show_solutions = export.record.show_solutions
    _remove_temporary_files(paths)
    with ReportWriter(session.grader, show_solutions, summary) as writer:
        is_complete = write_gradebook(session, results, writer.write_feedback)  # feedback/ID/NAME/
        writer.write_feedback_zip()  # grades/NAME-feedback.zip
    writer.write_table()  # grades/NAME.csv
    summary.notes += revision.remove_outdated_totals(paths)
    summary.notes += output_files.list_totals_reminders(paths)
    upload = writer.write_upload(export.builder, session.roster)  # grades/NAME-upload.csv
    record = upload.record if upload else export.record
    replace(record, show_solutions=show_solutions).write_file(paths)  # grades/lms/NAME.json
    writer.write_report()  # grades/NAME-report.html
    current = session.compute_revision() if is_complete else []
    if not current:
        summary.notes.append(_GRADEBOOK_CHANGED)
    revision.record_outputs(paths, session.exercise_files, current)


def write_gradebook(
    session: GradingSession,
    results: Iterable[ScoredSubmission],
    on_result: Callable[[Result], None] = lambda _: None,
) -> bool:
    """Write `results` to the gradebook and pass each to `on_result`, then add it to the summary.

    Return False if any student's rows were skipped, as they were edited during this run.
    """
    summary, is_complete = session.summary, True
    for batch in batched(results, BATCH_SIZE, strict=False):
        is_complete &= write_marks(session.rows, session.calculator, batch)
        for result in (scored.result for scored in batch):
            on_result(result)
            summary.add_result(result)
    for decisions in session.log.list_disputes():
        ids, name = " and ".join(decision.id for decision in decisions), session.paths.name
        summary.notes.append(f"The decisions {ids} disagree: see `riskclust decisions {name}`.")
    return is_complete


def _remove_temporary_files(paths: AssignmentPaths) -> None:
    """Delete the temporary files of a killed run. The caller holds the course's lock."""
    directories = [paths.get_grades_path("").parent, paths.get_record_path("id").parent]
    for student in paths.list_submitters():
        directories += [
            paths.get_autograded_directory(student),
            paths.get_feedback_directory(student),
        ]
    for directory in directories:
        remove_temporary_files(directory)
