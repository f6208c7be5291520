"""Reads the export, enrolls its students, and imports the download into submitted/."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course import roster
from autograder.course.assignments.settings import Assignment
from autograder.course.gradebook import Gradebook
from autograder.course.lms import registry
from autograder.course.lms.download import open_download
from autograder.course.lms.export import LmsExport
from autograder.course.lms.groups import read_groups, write_groups
from autograder.course.lms.interface import ImportContext
from autograder.course.lms.matching import match_download
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.lms.submission_store import StoredDownload, SubmissionStore
from autograder.course.paths import AssignmentPaths
from autograder.course.reports.upload import UploadBuilder, UploadContext
from autograder.course.reports.upload_record import UploadRecord
from riskclust.errors import UserError
from riskclust.tables import read_sheet

_EXPORTS = " or ".join(f"{cls.system_name} {cls.noun}" for cls in registry.get_export_classes())
NO_EXPORT_NOTE = (
    f"There is no upload of marks. For one, grade again with a new {_EXPORTS} after --fill."
)


@dataclass(frozen=True)
class LmsFiles:
    """The files that the instructor passed to `grade`."""

    download: Path | None = None
    export: Path | None = None
    groups: Path | None = None
    encoding: str | None = None  # of `export` and `groups`


@dataclass(frozen=True)
class ImportedDownload:
    """The result of `import_download`."""

    notes: list[str]
    reassigned: dict[str, str]  # owner of misfiled work, by holder
    is_repeatable: bool  # whether the same call again would give the same notes


def prepare_upload(
    paths: AssignmentPaths, assignment: Assignment, context: UploadContext, encoding: str | None
) -> tuple[UploadRecord, UploadBuilder | None, list[str]]:
    """Read the record and the export. An error in a new export raises; a stored one's is a note."""
    record = UploadRecord()
    notes: list[str] = []
    try:
        record = UploadRecord.read_file(paths)
        if not context.export_path and (export := record.parse_export()):
            return record, UploadBuilder(export, assignment, record, context), notes
    except UserError as error:
        notes.append(str(error))
    if not context.export_path:
        return record, None, notes
    export = registry.parse_export(read_sheet(context.export_path, encoding=encoding))
    return record, UploadBuilder(export, assignment, record, context), notes + export.sheet.notes


def has_unlisted_group_members(paths: AssignmentPaths) -> bool:
    """Return whether a student's work may be filed under another member of their group."""
    all_metadata = (
        SubmissionMetadata.read(paths.get_submitted_directory(student))
        for student in paths.list_submitters()
    )
    systems = (registry.get_system(item.account) for item in all_metadata if item.group)
    return any(system.group_list_description for system in systems) and not read_groups(paths)


def import_download(
    paths: AssignmentPaths,
    assignment: Assignment,
    due: datetime | None,
    gradebook: Gradebook,
    files: LmsFiles,
    export: LmsExport | None,
    is_unreadable: Callable[[str], bool],
) -> ImportedDownload:
    """Enroll the export's students, and write the download and its statuses to submitted/.

    `is_unreadable(student)` is true if an earlier submission may replace the student's current one.
    """
    if export and files.export:
        roster.enroll_students(gradebook, paths.root, export.students)
    students = roster.read_roster(gradebook, paths.root)
    if files.groups:
        sheet = read_sheet(files.groups, encoding=files.encoding)
        write_groups(paths, registry.parse_groups(sheet, students))
    groups = read_groups(paths) if files.download else {}
    time_zone = assignment.due.tzinfo if assignment.due else None
    context = ImportContext(paths.name, students, export, groups, due, time_zone)
    statuses = {}
    if export and (files.export or files.download):
        statuses = registry.get_system(export.system_name).read_statuses(context)

    store = SubmissionStore(paths.root, paths.root / paths.course.submitted_directory, paths.name)
    stored = StoredDownload()
    if files.download and _is_external(files.download, paths, store):
        with open_download(files.download) as listed:
            download = match_download(listed, context, requires_names=assignment.per_student)
            stored = store.write_download(
                download, lambda s: store.is_resubmitted(s, statuses.get(s)) or is_unreadable(s)
            )
    store.write_statuses(statuses, stored)
    reassigned = {holder: o for holder, o in stored.moved.items() if holder not in stored.students}
    return ImportedDownload(stored.notes, reassigned, is_repeatable=not statuses)


def _is_external(download: Path, paths: AssignmentPaths, store: SubmissionStore) -> bool:
    """Return False if `download` is submitted/ itself. Raise if it cannot be imported there."""
    if paths.get_submitted_directory("id") != store.get_directory("id"):
        raise UserError("A download needs nbgrader's default directory_structure.")
    if download.resolve() in store.submitted.resolve().parents:
        raise UserError(f"{download} holds the course itself. Name the download's own folder.")
    return download.resolve() != store.submitted.resolve()
