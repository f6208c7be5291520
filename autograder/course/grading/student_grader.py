"""Grades one student's files into a record. It writes nothing, so it can run in parallel."""

import contextlib
import logging
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from autograder.course.answers.instructor_copy import (
    CellRole,
    ReleasedNotebook,
    read_instructor_copy,
)
from autograder.course.answers.notebook_file import InvalidNotebookError, read_cells
from autograder.course.answers.rebuild import rebuild_notebook
from autograder.course.answers.requests import count_skipped_cells
from autograder.course.answers.run_notebook import NotebookRun, NotebookRunner
from autograder.course.answers.sections import split_sections
from autograder.course.answers.submission import (
    compute_fingerprint,
    extract_zipped_notebooks,
    filter_student_files,
    read_submission,
)
from autograder.course.answers.uncounted import extract_id_cell_note, list_documents
from autograder.course.answers.working_directory import (
    prepare_working_directory,
    select_working_files,
)
from autograder.course.answers.wrong_notebook import read_other_notebooks
from autograder.course.assignments.data_files import load_release_with_files
from autograder.course.assignments.papers import Paper
from autograder.course.assignments.settings import Assignment
from autograder.course.grading.code_digest import compute_code_digest
from autograder.course.grading.formgrader_copy import serialize_run
from autograder.course.grading.notebook_marker import NotebookMarker
from autograder.course.grading.record import GradingRecord, read_grading_record
from autograder.course.grading.reference_run import ReferenceRun, analyze_reference_run
from autograder.course.paths import AssignmentPaths
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.sandbox.limits import Limits
from autograder.course.sandbox.sandboxes import Sandbox
from autograder.course.sandbox.session import replace_invalid_unicode
from autograder.formatting import format_truncated_list
from riskclust.files import hash_file

_NOT_RUN_SUFFIX = "-not-run"  # appended to the fingerprint if an answer could not be run


@dataclass
class AutogradeOutput:
    """The output of grading one student, before it is stored."""

    student: str
    record: GradingRecord
    notebooks: dict[str, str] = field(default_factory=dict)  # for autograded/, as JSON
    files: dict[str, Path] = field(default_factory=dict)  # to copy beside the notebooks
    has_blank: bool = False  # whether any question or step was not attempted
    unreadable: ReviewReason | None = None  # if any file that might count could not be read
    deferred: bool = False  # it needs a sandbox, so nothing was marked yet


class StudentGrader:
    """Grades submissions against one assignment's notebooks, files and limits."""

    def __init__(
        self, paths: AssignmentPaths, released: Sequence[ReleasedNotebook], limits: Limits
    ) -> None:
        self.paths, self.limits = paths, limits
        release, self.exercise_files = load_release_with_files(paths.root, paths.name)
        self.release = release
        parts = {paths.name: release.parts} if release else {}
        originals = [read_instructor_copy(paths, nb, parts.get(nb.name, ())) for nb in released]
        self.originals = originals
        self.sandbox: Sandbox | None = None  # set by `run_reference`
        self.sandbox_unavailable_reason = ""  # set once confinement is known to be impossible
        self.assignment = release.assignment if release else Assignment(paths.name, paths.name)
        self.graded_cells = [
            cell for nb in originals for cell in nb.cells if cell.points is not None
        ]
        self._runners = [NotebookRunner(original) for original in originals]
        self.always_runs = any(runner.always_runs for runner in self._runners)
        self._other_notebooks = read_other_notebooks(paths)
        self._reference_runs: dict[str, ReferenceRun] = {}  # by notebook
        files = paths.list_files(paths.source, follow_links=True)
        self._instructor_files = {
            name: path for name, path in files.items() if not name.endswith(".ipynb")
        }
        editable_by_assignment = paths.config.Autograde.get("exclude_overwriting", {})
        self._editable_names = editable_by_assignment.get(paths.name, [])
        cells = [(c.name, c.source, c.released, c.points) for nb in originals for c in nb.cells]
        exercise_digests = [hash_file(path) for path in self.exercise_files if path.is_file()]
        self._assignment_digest = compute_fingerprint(
            self._instructor_files, ascii([cells, self._editable_names, exercise_digests])
        )
        setup = ascii([self._assignment_digest, limits, compute_code_digest()])
        self._setup_digest = compute_fingerprint({}, setup)[:32]

    def is_current(self, record: GradingRecord, files: Mapping[str, Path]) -> bool:
        """Return whether grading `files` on this computer would leave `record` unchanged."""
        stored_fingerprint = record.fingerprint.removesuffix(_NOT_RUN_SUFFIX)
        same_files = stored_fingerprint == self._compute_fingerprint(files)
        return same_files and not self.has_outdated_key(record)

    def has_outdated_key(self, record: GradingRecord) -> bool:
        """Return whether the same answers could now earn other marks than those in `record`."""
        can_now_run = (
            record.fingerprint.endswith(_NOT_RUN_SUFFIX) and not self.sandbox_unavailable_reason
        )
        return can_now_run or not record.fingerprint.startswith(self._setup_digest)

    def _compute_fingerprint(self, files: Mapping[str, Path]) -> str:
        """Return the digest of the grading setup, followed by a digest of the student's `files`."""
        return self._setup_digest + compute_fingerprint(files)[:32]

    def run_reference(self, sandbox: Sandbox) -> list[str]:
        """Run the instructor's solution in `sandbox`, and return any warnings about it."""
        sandbox.prepare_kernels()
        self.sandbox = sandbox
        ignored_pattern = self.paths.config.IgnorePattern.get("pattern", "")
        warnings: list[str] = []
        for runner in self._runners:
            run = runner.run_reference(sandbox, self._instructor_files)
            reference = analyze_reference_run(run, ignored_pattern)
            self._reference_runs[runner.original.name] = reference
            warnings += map(str, reference.broken_setup)
            warnings += map(reference.format_warning, reference.broken_tests)
        return warnings

    def grade_student(self, student: str) -> AutogradeOutput:
        """Grade the submitted files. If they are unusable, retain the earlier files' marks."""
        output = self._grade_directory(student, self.paths.get_submitted_directory(student))
        new = output.record
        if output.deferred or (new.questions and not output.unreadable):
            return output
        old = read_grading_record(self.paths.get_record_path(student))
        if not old.questions or new.answers == old.answers:
            return output
        retained = replace(
            old, fingerprint=new.fingerprint, failure=new.failure or output.unreadable
        )
        if self.has_outdated_key(old):
            regraded = self._grade_directory(student, self.paths.get_autograded_directory(student))
            if regraded.deferred:
                return regraded
            self._merge_regraded_marks(retained, regraded.record)
        return AutogradeOutput(student, retained)

    def read_answer_digests(self, directory: Path) -> dict[str, str]:
        """Return the answers' digests by key, from the notebooks that nbgrader would read."""
        digests = {}
        for original in self.originals:
            with contextlib.suppress(OSError, InvalidNotebookError):
                cells = read_cells(directory / f"{original.name}.ipynb")
                for section in split_sections(rebuild_notebook(original, cells).cells):
                    digests[section.cell.key] = section.digest
        return digests

    def _merge_regraded_marks(self, retained: GradingRecord, regraded: GradingRecord) -> None:
        """Update `retained` with the marks of `regraded`, where the answers are the same.

        `regraded` is the record of the formgrader's copy under the current key.
        """
        automatic_keys = {
            cell.key for cell in self.graded_cells if cell.role in (CellRole.TEST, CellRole.CHECK)
        }
        same_answers = {key for key, _ in regraded.answers.items() & retained.answers.items()}
        regraded_questions = {q.key: q for q in regraded.questions if q.key in same_answers}
        unchecked = ReasonCode.EARLIER_WORK_UNCHECKED
        reasons = [reason for reason in retained.reasons if reason.code is not unchecked]
        unverified_ids = []
        for old in (question for question in retained.questions if question.key in automatic_keys):
            new = regraded_questions.get(old.key)
            # Code that fails now, or did last time, may only lack another submitted file.
            if not new or (new.cause and (new.score != old.score or reasons != retained.reasons)):
                unverified_ids.append(old.id)
        retained.questions = [
            regraded_questions.get(question.key, question) for question in retained.questions
        ]
        if unverified_ids:  # each change of the assignment or of a score opens a new review
            scores = [question.score for question in retained.questions]
            change_digest = compute_fingerprint({}, ascii([self._assignment_digest, scores]))[:6]
            reasons.append(make_reason(unchecked, change_digest, questions=unverified_ids))
        retained.reasons = _remove_duplicates(reasons + regraded.reasons)
        retained.fingerprint = retained.fingerprint.removesuffix(_NOT_RUN_SUFFIX)
        if regraded.fingerprint.endswith(_NOT_RUN_SUFFIX):
            retained.fingerprint += _NOT_RUN_SUFFIX

    def _grade_directory(self, student: str, directory: Path) -> AutogradeOutput:
        """Grade the files in `directory`. Any exception becomes the record's `failure`."""
        try:
            return self._grade_files(student, self.paths.list_files(directory))
        except Exception as error:  # one student's error must not stop the other students' grading
            logging.getLogger(__name__).debug("Grading %s failed", student, exc_info=True)
            failure = make_reason(ReasonCode.GRADER_ERROR, error=str(error) or repr(error))
            return AutogradeOutput(student, GradingRecord(self._setup_digest, failure=failure))

    def _grade_files(self, student: str, files: Mapping[str, Path]) -> AutogradeOutput:
        record = GradingRecord(self._compute_fingerprint(files))
        output = AutogradeOutput(student, record)
        with extract_zipped_notebooks(files) as extracted_files:
            submission = read_submission(extracted_files, self.originals, self._other_notebooks)
        if errors := " ".join([*submission.file_errors.values()][:3]):
            output.unreadable = make_reason(ReasonCode.UNREADABLE_FILES, text=errors)
        if not submission.notebooks:
            record.failure = output.unreadable
            return output
        student_files = filter_student_files(files)
        instructor_files = {
            n: p
            for n, p in self._instructor_files.items()
            if not (n in self._editable_names and n in student_files)
        }
        output.files = select_working_files(student_files, instructor_files)
        record.reasons, record.notes = submission.review_reasons, submission.notes
        for runner in self._runners:
            name = runner.original.name
            paper = (
                self.release.get_paper(student) if self.release and runner.original.parts else None
            )
            if name not in submission.notebooks:
                record.reasons.append(make_reason(ReasonCode.NOTEBOOK_MISSING, name))
            rebuilt = submission.notebooks.get(name) or rebuild_notebook(runner.original, [])
            run = runner.plan_run(rebuilt, paper)
            if runner.always_runs or run.needs_running():
                if self.sandbox:
                    with prepare_working_directory(
                        rebuilt, student_files, instructor_files, self._editable_names
                    ) as directory:
                        run = self._run_notebook(runner, run, paper, directory)
                elif self.sandbox_unavailable_reason:
                    record.fingerprint += _NOT_RUN_SUFFIX
                else:
                    return AutogradeOutput(student, record, deferred=True)
            self._mark_notebook(output, run, paper, is_submitted=name in submission.notebooks)
        added_names = (name for name in student_files if name not in self._instructor_files)
        if output.has_blank and (document_names := list_documents(added_names)):
            names = ", ".join(document_names[:3])
            record.reasons.append(make_reason(ReasonCode.ANSWER_IN_OTHER_FILE, files=names))
        if errors:
            code = ReasonCode.OTHER_FILE_UNREADABLE
            name = replace_invalid_unicode(next(iter(submission.file_errors)))
            record.reasons.append(make_reason(code, name, errors=errors.removeprefix(f"{name} ")))
        record.reasons = _remove_duplicates(record.reasons)
        return output

    def _run_notebook(
        self, runner: NotebookRunner, run: NotebookRun, paper: Paper | None, files: dict[str, Path]
    ) -> NotebookRun:
        """Execute `run`. If the student's own paths failed, return a run that redirects them.

        Redirection changes what `os.path.exists` returns, so it never replaces a better score.
        """
        assert self.sandbox
        reference = self._reference_runs[runner.original.name]
        runner.execute_run(run, self.sandbox, files)
        self._check_setup(run, reference)
        if not run.can_use_path_fallback():
            return run
        losses = NotebookMarker(run, reference, paper).compute_lost_points()
        if not any(losses) and not any(run.get_reply(cell).failed for cell in run.cells):
            return run
        retry = runner.plan_run(run.rebuilt, paper)
        runner.execute_run(retry, self.sandbox, files, redirect_paths=True)
        new_losses = NotebookMarker(retry, reference, paper).compute_lost_points()
        if any(map(operator.gt, new_losses, losses)):
            return run
        fallback_paths = {
            path for cell in retry.cells for path in retry.get_reply(cell).fallback_paths
        }
        if names := sorted(fallback_paths & files.keys()):
            run.rebuilt.notes.append(
                f"A path that is not on this computer opened {format_truncated_list(names)}."
            )
        return retry

    def _mark_notebook(
        self, output: AutogradeOutput, run: NotebookRun, paper: Paper | None, is_submitted: bool
    ) -> None:
        """Mark `run`, and add its results and the formgrader's copy to `output`."""
        record, name = output.record, run.rebuilt.original.name
        reference = self._reference_runs.get(name, ReferenceRun())
        marker = NotebookMarker(run, reference, paper, self.sandbox_unavailable_reason)
        for question, section in marker.mark_questions():
            if not is_submitted:
                question.score = 0.0
            record.questions.append(question)
            record.answers[question.key] = section.digest
        output.notebooks[name] = serialize_run(run, marker.outputs)
        answers = (
            cell for cell in run.rebuilt.cells if cell.role is CellRole.ANSWER and cell.is_blank
        )
        record.blank_cells += [cell.original.key for cell in answers if cell.original]
        output.has_blank |= marker.has_blank
        if is_submitted:
            record.notes += run.rebuilt.notes
            if note := extract_id_cell_note(run.rebuilt.cells):
                record.notes.append(f"Written beside the student id: {note[:500]}")
            record.reasons += run.rebuilt.review_reasons + marker.reasons
        if run.has_run and (skipped := count_skipped_cells(run.requests)):
            record.reasons.append(make_reason(ReasonCode.CELLS_SKIPPED, count=skipped))

    def _check_setup(self, run: NotebookRun, reference: ReferenceRun) -> None:
        """Raise OSError if a setup cell fails before any student code, but not in `reference`."""
        for cell, request in run.cells.items():
            if cell.submitted or cell.role in (CellRole.TEST, CellRole.CHECK):
                return
            assert cell.original
            if request.reply.failed and not reference.replies[cell.original].failed:
                label, problem = cell.original.label, request.reply.failure_message
                raise OSError(f"the instructor's cell {label} {problem}")


def _remove_duplicates(reasons: list[ReviewReason]) -> list[ReviewReason]:
    return list({(reason.key, str(reason)): reason for reason in reasons}.values())
