"""Writes the feedback, the table, the class report and the files for the LMS."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.course.grading.autograded import copy_exchange_files
from autograder.course.grading.student_grader import StudentGrader
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.reports import class_report, feedback, feedback_notebook, output_files
from autograder.course.reports.feedback_zip import FeedbackZip
from autograder.course.reports.summary import GradingSummary
from autograder.course.reports.table import format_table, list_changed_scores
from autograder.course.reports.upload import Upload, UploadBuilder
from autograder.course.roster import Roster
from autograder.course.scoring.results import Result, Status
from autograder.formatting import format_count, format_truncated_list
from riskclust.files import write_atomically


class ReportWriter(contextlib.ExitStack):
    """Writes each student's feedback, and then the class's files from `summary.results`.

    It adds to the summary's notes, and ends them with what to upload where.
    """

    def __init__(
        self, grader: StudentGrader, show_solutions: bool, summary: GradingSummary
    ) -> None:
        super().__init__()
        self._paths, self._release = grader.paths, grader.release
        self._grader, self._summary, self._notes = grader, summary, summary.notes
        self._title = grader.assignment.title
        self._show_solutions = show_solutions or grader.assignment.show_solutions
        self._metadata_by_student = {
            s: SubmissionMetadata.read(self._paths.get_submitted_directory(s))
            for s in self._paths.list_submitters()
        }
        self._links: dict[str, str] = {}
        self._upload_steps: list[str] = []
        render_notebook = partial(self._render_feedback, feedback_notebook.render_notebook)
        self._zip = self.enter_context(
            FeedbackZip(self._metadata_by_student, self._render_group_page, render_notebook)
        )

    def write_feedback(self, result: Result) -> None:
        if result.status is Status.MISSING:  # an excusal or a mark may have been undone
            for page in self._list_page_paths(result.student):
                page.unlink(missing_ok=True)
        else:
            self._zip.add_feedback(result, self._write_page(result))

    def write_feedback_zip(self) -> None:
        self._notes += self._zip.finish_archive()
        write = self._zip.write_archive if len(self._zip) else None
        if path := self._replace_output(output_files.FEEDBACK_ZIP_SUFFIX, write):
            files = format_count(len(self._zip), "file")
            self._upload_steps.append(
                f"{self._zip.upload_instructions}: grades/{path.name} ({files})."
            )

    def write_table(self) -> None:
        results, previous = self._summary.results, ""
        with contextlib.suppress(OSError):
            previous = self._paths.get_grades_path(".csv").read_bytes().decode(errors="replace")
        if self._summary.graded_count and (changes := list_changed_scores(previous, results)):
            self._notes.append(f"Final scores that have changed: {format_truncated_list(changes)}.")
        table = format_table(results, self._grader.graded_cells)
        self._replace_output(".csv", partial(write_atomically, content=table))

    def write_upload(self, builder: UploadBuilder | None, roster: Roster) -> Upload | None:
        """Write the upload of marks, and add the upload instructions to the notes.

        The marks are listed first: Moodle counts feedback as grading, and then skips those rows.
        """
        results = self._summary.results
        upload = (
            builder.build_upload(results, roster, self._metadata_by_student) if builder else None
        )
        self._summary.upload_question = upload.question if upload else ""
        path = self._replace_output(
            output_files.UPLOAD_SUFFIX, upload.sheet.write if upload and upload.sheet else None
        )
        if upload and path:
            marks = format_count(upload.mark_count, "mark")
            self._upload_steps.insert(0, f"{upload.instructions}: grades/{path.name} ({marks}).")
        name, advice = self._paths.name, []
        pending_count = sum(r.status in (Status.REVIEW, Status.UNREADABLE) for r in results)
        if pending_count and (upload or self._upload_steps):
            advice.append(
                f"Marks and feedback are held back for {format_count(pending_count, 'student')} "
                "(review or unreadable)."
            )
        if any(result.status is Status.REVIEW for result in results):
            advice.append(f"To mark and settle what is left: riskclust review {name}")
        self._notes += [" ".join(advice)] if advice else []
        self._notes += upload.notes if upload else []
        if not (upload and upload.question):  # feedback must not be uploaded before the marks
            self._notes += [f"Upload {n}. {step}" for n, step in enumerate(self._upload_steps, 1)]
        return upload

    def write_report(self) -> None:
        results = self._summary.results
        page = class_report.render_page(
            results, title=self._title, notes=self._notes, links=self._links
        )
        self._replace_output("-report.html", partial(write_atomically, content=page))

    def _replace_output(self, suffix: str, write: Callable[[Path], object] | None) -> Path | None:
        """Write the output with `suffix`, unless `write` is None, and delete older versions."""
        preferred_path = self._paths.get_grades_path(suffix)
        path = output_files.write_with_fallback(preferred_path, write) if write else None
        self._notes += output_files.remove_with_fallbacks(preferred_path, excluded=path)
        self._summary.written_paths += [path] if path else []
        return path

    def _render_feedback(
        self, renderer: Callable[..., str], result: Result, owner: str = ""
    ) -> str:
        paper = self._release.get_paper(owner or result.student) if self._release else None
        return renderer(result, title=self._title, paper=paper, show_solutions=self._show_solutions)

    def _render_group_page(self, result: Result, group: str) -> str:
        return self._render_feedback(
            feedback.render_page, replace(result, student=group, name=""), result.student
        )

    def _list_page_paths(self, student: str) -> list[Path]:
        """Return a path named after each notebook, as nbgrader's exchange requires."""
        directory = self._paths.get_feedback_directory(student)
        return [directory / f"{original.name}.html" for original in self._grader.originals]

    def _write_page(self, result: Result) -> str:
        page, student = self._render_feedback(feedback.render_page, result), result.student
        for path in self._list_page_paths(student):
            write_atomically(path, page)
        self._links[student] = Path(os.path.relpath(path, self._paths.root / "grades")).as_posix()
        copy_exchange_files(self._paths.get_autograded_directory(student), path.parent)
        return page
