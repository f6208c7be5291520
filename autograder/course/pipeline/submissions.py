"""Step 2: enroll the export's students, and import the download."""

import shutil
from dataclasses import dataclass

from autograder.course import roster
from autograder.course.gradebook_sync.edits import build_snapshot
from autograder.course.grading.record import read_grading_record
from autograder.course.pipeline.lms_files import (
    NO_EXPORT_NOTE,
    LmsFiles,
    import_download,
    prepare_upload,
)
from autograder.course.pipeline.session import GradingSession
from autograder.course.reports import output_files
from autograder.course.reports.upload import UploadBuilder, UploadContext
from autograder.course.reports.upload_record import UploadRecord


@dataclass
class ImportedExport:
    """What `write_outputs` builds the upload from."""

    record: UploadRecord
    builder: UploadBuilder | None  # None if there is no export


def import_submissions(
    session: GradingSession, files: LmsFiles, lms_unchanged: bool
) -> ImportedExport:
    """Write the export's students to roster.json and the gradebook, and the work to submitted/.

    Replaced work goes to superseded/, files with no owner to unmatched/, and a list of groups to
    grades/lms/groups/. If work moves to its owner, so do its record, decisions and gradebook rows.
    The last upload is then deleted, so that it cannot outlive a run that is killed while grading.
    """
    paths, summary, assignment = session.paths, session.summary, session.assignment
    has_upload = paths.get_grades_path(output_files.UPLOAD_SUFFIX).exists()
    context = UploadContext(files.export, lms_unchanged, has_upload)
    record, builder, export_notes = prepare_upload(paths, assignment, context, files.encoding)

    def is_unreadable(student: str) -> bool:
        return read_grading_record(paths.get_record_path(student)).is_unreadable

    export = builder.export if builder else None
    imported = import_download(
        paths, assignment, session.due, session.gradebook, files, export, is_unreadable
    )
    output_files.remove_uploads(paths)
    summary.notes += export_notes + imported.notes
    if not builder and (has_upload or files.download):
        summary.notes.append(NO_EXPORT_NOTE)
    summary.is_repeatable &= imported.is_repeatable
    session.roster = roster.read_roster(session.gradebook, paths.root)
    for holder, owner in imported.reassigned.items():
        _reassign_marks(session, holder, owner)
    if imported.reassigned:
        session.roster = roster.read_roster(session.gradebook, paths.root)
    return ImportedExport(record, builder)


def _reassign_marks(session: GradingSession, holder: str, owner: str) -> None:
    """Move the marks and decisions of misfiled work from `holder` to `owner`."""
    paths = session.paths
    if not session.rows.reassign_submission(holder, owner):
        return
    is_listed = any(student.id == holder and student.listed for student in session.roster)
    session.log.reassign(holder, owner, same_person=not is_listed)
    for rows in session.rows.read_student_rows([owner]).values():  # they show the new decisions
        rows.snapshot = build_snapshot(rows, session.log)
        session.rows.save_snapshot(rows)
    session.rows.commit()
    if (record := paths.get_record_path(holder)).is_file():
        record.replace(paths.get_record_path(owner))
    for directory in (paths.get_autograded_directory(holder), paths.get_feedback_directory(holder)):
        shutil.rmtree(directory, ignore_errors=True)
    if not is_listed:
        session.rows.remove_student(holder)
