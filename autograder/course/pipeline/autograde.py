"""Step 3: grade each submission that has changed, or whose assignment has."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing

from autograder.course.answers.submission import filter_student_files
from autograder.course.grading.autograded import write_autograded
from autograder.course.grading.formgrader_copy import serialize_placeholder
from autograder.course.grading.record import RECORD_FORMAT, read_grading_record
from autograder.course.grading.student_grader import AutogradeOutput
from autograder.course.grading.workers import grade_in_parallel
from autograder.course.pipeline.results import apply_timestamp
from autograder.course.pipeline.session import GradingSession
from autograder.course.sandbox.availability import SandboxUnavailableError
from autograder.course.sandbox.sandboxes import LandlockSandbox, UnconfinedSandbox


def autograde_changed(session: GradingSession, students: Sequence[str], force: bool) -> None:
    """Write autograded/ID/NAME/ and then grades/records/NAME/ID.json, for whoever needs it."""
    changed = [student for student in students if needs_grading(session, student, force)]
    with ExitStack() as sandboxes:
        for output in _grade_students(session, changed, sandboxes):
            _write_output(session, output)
            session.summary.graded_count += 1
            session.summary.error_count += output.record.has_grader_error


def needs_grading(session: GradingSession, student: str, force: bool = False) -> bool:
    """Return whether grading could change the student's record or the formgrader's copy."""
    paths, grader = session.paths, session.grader
    record = read_grading_record(paths.get_record_path(student))
    files = paths.list_files(paths.get_submitted_directory(student))
    if not filter_student_files(files):
        # An earlier result is graded again for a new key, unless nbgrader produced it.
        return bool(record.questions and record.fingerprint) and grader.has_outdated_key(record)
    try:
        if force or not record.fingerprint or not grader.is_current(record, files):
            return True
    except OSError:  # grading reports it, for this student alone
        return True
    return not (record.is_unreadable or _has_autograded_copy(session, student))


def _grade_students(
    session: GradingSession, students: Sequence[str], sandboxes: ExitStack
) -> Iterator[AutogradeOutput]:
    """Yield first those whose answers can be parsed, and then those whose code must be run."""
    to_run = []
    for student in students:
        if session.grader.always_runs or (output := session.grader.grade_student(student)).deferred:
            to_run.append(student)
        else:
            yield output
    if to_run:
        _start_sandbox(session, sandboxes)
        yield from grade_in_parallel(session.grader, to_run)


def _start_sandbox(session: GradingSession, sandboxes: ExitStack) -> None:
    """Start the sandbox, and run the instructor's solution in it.

    Without a sandbox, raise `SandboxUnavailableError` if `grader.always_runs`. Otherwise grade
    only the literal answers.
    """
    grader = session.grader
    sandbox_type = UnconfinedSandbox if session.unconfined else LandlockSandbox
    try:
        sandbox = sandboxes.enter_context(
            closing(sandbox_type(grader.limits, session.paths.private_paths))
        )
        session.summary.notes += grader.run_reference(sandbox)
    except SandboxUnavailableError as error:
        if grader.always_runs:
            raise
        grader.sandbox_unavailable_reason = error.reason


def _write_output(session: GradingSession, output: AutogradeOutput) -> None:
    paths, student, record = session.paths, output.student, output.record
    previous = read_grading_record(paths.get_record_path(student))
    record.submitted_at = previous.submitted_at
    if output.notebooks or not record.questions:  # an earlier result retains its time
        apply_timestamp(paths, student, record, record.files_digest != previous.files_digest)
    if record.has_grader_error and not _has_autograded_copy(session, student):
        # The questions alone, so that the work can be marked in the formgrader.
        output.notebooks = {
            notebook.name: serialize_placeholder(notebook) for notebook in session.grader.originals
        }
    if output.notebooks:
        write_autograded(paths, output)
    RECORD_FORMAT.write(paths.get_record_path(student), record)


def _has_autograded_copy(session: GradingSession, student: str) -> bool:
    directory = session.paths.get_autograded_directory(student)
    return all((directory / f"{nb.name}.ipynb").is_file() for nb in session.grader.originals)
