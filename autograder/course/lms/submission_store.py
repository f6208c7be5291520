"""Writes a matched download into submitted/, without overwriting or losing any submitted file."""

import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from autograder.course.course_files import (
    DIRECTORY_NAME_RULE,
    WINDOWS_RESERVED_NAME,
    is_valid_directory_name,
)
from autograder.course.lms.download import DownloadEntry
from autograder.course.lms.interface import SubmissionStatus
from autograder.course.lms.matching import (
    MatchedDownload,
    StudentFiles,
    build_metadata,
    compute_digest,
)
from autograder.course.lms.registry import get_system
from autograder.course.lms.submission_metadata import METADATA_FILE, SubmissionMetadata
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.timestamps import TIMESTAMP_FILE
from autograder.formatting import format_truncated_list
from riskclust.files import find_unused_path


@dataclass
class StoredDownload:
    """What `SubmissionStore.write_download` did."""

    students: set[str] = field(default_factory=set)  # all who have work in the download
    outdated: set[str] = field(default_factory=set)  # those whose stored work is newer
    moved: dict[str, str] = field(default_factory=dict)  # the owner of misfiled work, by holder
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SubmissionStore:
    """One assignment's directories in submitted/, superseded/ and unmatched/."""

    root: Path
    submitted: Path
    name: str

    def get_directory(self, student: str) -> Path:
        return self.submitted / student / self.name

    def is_resubmitted(self, student: str, status: SubmissionStatus | None) -> bool:
        """Return whether `status` has a later time than the student's stored work."""
        if not (status and status.submitted_at):
            return False
        stored = _read_timestamp(self.get_directory(student))
        return b"" < stored < _format_timestamp(status.submitted_at)

    def write_download(
        self, download: MatchedDownload, is_replaceable: Callable[[str], bool] = lambda _: False
    ) -> StoredDownload:
        """Store each student's files. Older work counts again only if `is_replaceable(student)`."""
        stored = StoredDownload(set(download.files), notes=list(download.notes))
        for match in download.test_accounts:  # it may have been stored before it was recognized
            if SubmissionMetadata.read(self.get_directory(match.student)).account == match.account:
                self._archive_submission(match.student)
        metadata_by_student = {
            student: build_metadata(files) for student, files in download.files.items()
        }
        self.submitted.mkdir(parents=True, exist_ok=True)
        # Extract all new work before moving any of it in, in case the zip is damaged.
        with tempfile.TemporaryDirectory(
            prefix=".unpacking-", dir=self.submitted.parent
        ) as staging_directory:
            for student, new in metadata_by_student.items():
                files, directory = download.files[student], self.get_directory(student)
                old = SubmissionMetadata.read(directory)
                # Metadata from release 0.3 and earlier can have a digest of decomposed names.
                if old.digest in (new.digest, compute_digest(files, "NFD")):
                    _update_metadata(directory, old, _copy_status(old, new))
                elif self._is_older(student, new, old) and not is_replaceable(student):
                    if not self._is_superseded(student, new):
                        _extract_files(files, new, self._allocate_superseded(student))
                    stored.outdated.add(student)
                    stored.notes.append(
                        f"This download holds an earlier submission from {student}. The later one "
                        f"still counts; the earlier one is in superseded/{student}/{self.name}/."
                    )
                else:
                    _extract_files(files, new, Path(staging_directory, student))
            staged = sorted(Path(staging_directory).iterdir())
            stored.moved = self._archive_misfiled(
                metadata_by_student, {path.name for path in staged}
            )
            for path in staged:
                if (directory := self.get_directory(path.name)).exists():
                    self._archive_submission(path.name)
                directory.parent.mkdir(exist_ok=True)
                shutil.move(path, directory)
        if moves := [f"{holder} to {owner}" for holder, owner in stored.moved.items()]:
            stored.notes.append(f"Work has moved to its owner: {format_truncated_list(moves)}.")
        stored.notes += [self._write_unmatched(entry) for entry in download.unmatched]
        return stored

    def write_statuses(
        self, statuses: Mapping[str, SubmissionStatus], download: StoredDownload
    ) -> None:
        """Add an export's statuses to the stored work, from `download` or from an earlier one."""
        for student, status in statuses.items():
            directory = self.get_directory(student)
            old = SubmissionMetadata.read(directory)
            system = get_system(status.account)
            is_group_work = old.group and get_system(old.account) is system
            if not (old.account == status.account or is_group_work) or student in download.outdated:
                continue
            conflict = None
            if status.submitted_at:
                timestamp = _format_timestamp(status.submitted_at)
                stored = _read_timestamp(directory)
                earlier = (
                    path for path, r in self._read_superseded(student) if r.digest != old.digest
                )
                if timestamp in map(_read_timestamp, earlier):
                    conflict = ReviewReason(system.outdated_export_code)
                elif student in download.students or not stored:
                    (directory / TIMESTAMP_FILE).write_bytes(timestamp)
                elif stored != timestamp:
                    conflict = ReviewReason(system.outdated_work_code)
            new = replace(_copy_status(status, old), status_reason=status.status_reason or conflict)
            _update_metadata(directory, old, new)

    def _write_unmatched(self, entry: DownloadEntry) -> str:
        """Copy `entry` into unmatched/, and return the note about it."""
        target = self.root.joinpath("unmatched", self.name, *map(_sanitize_name, entry.parts))
        if target.exists():
            with entry.open() as source:
                if source.read() != target.read_bytes():
                    target = target.with_stem(f"{target.stem}-{entry.checksum:08x}")
        entry.copy_to(target)
        is_invalid_id = len(entry.parts) > 1 and not is_valid_directory_name(entry.parts[0])
        rule = f"{DIRECTORY_NAME_RULE} " if is_invalid_id else ""
        return (
            f"{entry.path!r} names no student, and was not graded. {rule}It is kept as "
            f"{target.relative_to(self.root).as_posix()}: if it is someone's work, move it to "
            f"{self.submitted.name}/ID/{self.name}/."
        )

    def _get_superseded_root(self, student: str) -> Path:
        return self.root / "superseded" / student / self.name

    def _read_superseded(self, student: str) -> Iterator[tuple[Path, SubmissionMetadata]]:
        return (
            (path, SubmissionMetadata.read(path))
            for path in self._get_superseded_root(student).glob("*")
        )

    def _allocate_superseded(self, student: str) -> Path:
        """Return an unused path for a submission that no longer counts, and create its parent."""
        parent = self._get_superseded_root(student)
        parent.mkdir(parents=True, exist_ok=True)
        return find_unused_path(lambda n: parent / str(n))

    def _archive_submission(self, student: str) -> None:
        shutil.move(self.get_directory(student), self._allocate_superseded(student))

    def _is_superseded(self, student: str, new: SubmissionMetadata) -> bool:
        return any(old.digest == new.digest for _, old in self._read_superseded(student))

    def _is_older(self, student: str, new: SubmissionMetadata, old: SubmissionMetadata) -> bool:
        if new.sequence_number and old.sequence_number:
            return new.sequence_number < old.sequence_number
        return bool(old.digest) and self._is_superseded(student, new)

    def _archive_misfiled(
        self, metadata_by_student: dict[str, SubmissionMetadata], staged: set[str]
    ) -> dict[str, str]:
        """Supersede work that now belongs to another student. Return its owner, by holder."""
        owners: dict[str | int, list[str]] = defaultdict(list)
        for student, new in metadata_by_student.items():
            owners[new.account].append(student)
            owners[new.sequence_number].append(student)
        moved = {}
        for directory in list(self.submitted.glob(f"*/{self.name}")):
            if (holder := directory.parent.name) in metadata_by_student and holder not in staged:
                continue
            old = SubmissionMetadata.read(directory)
            is_temporary = get_system(old.account).has_temporary_account(old)
            key = old.sequence_number if is_temporary else old.account
            if key and (students := owners.get(key)) and holder not in students:
                self._archive_submission(holder)
                moved[holder] = students[0]
        return moved


def _copy_status(
    source: SubmissionMetadata | SubmissionStatus, target: SubmissionMetadata
) -> SubmissionMetadata:
    """Return `target` with the fields that come from an export taken from `source`."""
    return replace(
        target,
        due=source.due,
        due_reason=source.due_reason,
        lateness=source.lateness,
        status_reason=source.status_reason,
    )


def _update_metadata(directory: Path, old: SubmissionMetadata, new: SubmissionMetadata) -> None:
    """Write `new` only if it differs from `old`: the file's mtime is the time received."""
    if not new.is_equivalent(old):
        new.write(directory)


def _extract_files(files: StudentFiles, metadata: SubmissionMetadata, directory: Path) -> None:
    """Write one student's files, with modification times that rise in the order of upload."""
    modified = 0.0
    for match, entry in sorted(files, key=lambda file: (file[0].sequence_number, file[1].modified)):
        path = directory.joinpath(*map(_sanitize_name, match.parts))
        # Through an LMS, a student must not be able to submit a timestamp.
        reserved = [METADATA_FILE, TIMESTAMP_FILE] if match.account else [METADATA_FILE]
        is_taken = path.name.lower() in reserved or path.exists()
        target = _find_numbered_path(path) if is_taken else path
        entry.copy_to(target)
        modified = max(entry.modified, modified + 2) if match.sequence_number else entry.modified
        os.utime(target, (modified, modified))
    if times := [match.submitted_at for match, _ in files if match.submitted_at]:
        (directory / TIMESTAMP_FILE).write_bytes(_format_timestamp(max(times)))
    metadata.write(directory)


def _sanitize_name(part: str) -> str:
    """Return a file name that every operating system accepts, with the same extension."""
    name = re.sub(r'[\x00-\x1f\\:*?"<>|]|[. ]$', "_", part)
    name = name.encode(errors="replace")[-100:].decode(errors="ignore")  # Windows has short paths
    return f"_{name}" if WINDOWS_RESERVED_NAME.match(name) else name


def _format_timestamp(time: datetime) -> bytes:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC".encode()


def _read_timestamp(directory: Path) -> bytes:
    path = directory / TIMESTAMP_FILE
    return path.read_bytes() if path.is_file() else b""


def _find_numbered_path(path: Path) -> Path:
    return find_unused_path(lambda n: path.with_stem(f"{path.stem}-{n}"))
