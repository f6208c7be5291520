"""Matches a download's files to students by their paths, without writing anything."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal
from unicodedata import normalize

from autograder.course.course_files import is_valid_directory_name
from autograder.course.lms.download import DownloadEntry
from autograder.course.lms.interface import FileMatch, ImportContext
from autograder.course.lms.registry import SYSTEMS, get_system
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.roster import Roster
from riskclust.errors import UserError

type StudentFiles = list[tuple[FileMatch, DownloadEntry]]


@dataclass
class MatchedDownload:
    """A download's files, by owner."""

    files: dict[str, StudentFiles] = field(default_factory=dict)  # by student id
    unmatched: list[DownloadEntry] = field(default_factory=list)
    test_accounts: list[FileMatch] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def match_download(
    entries: Iterable[DownloadEntry], context: ImportContext, *, requires_names: bool = False
) -> MatchedDownload:
    """Group `entries` by owner. Raise `UserError` if `requires_names` and any is anonymous."""
    download = MatchedDownload()
    for entry in entries:
        if not (matches := _match_path(entry.parts, context)):
            download.unmatched.append(entry)
        for match in matches:
            if match.is_anonymous and requires_names:
                system = get_system(match.account)
                raise UserError(
                    f"This download is anonymous ({system.anonymity_name}), and each student has "
                    f"their own paper. {system.anonymity_remedy}, then download the work and the "
                    "export again. Nothing was taken from it."
                )
            if match.note and match.note not in download.notes:
                download.notes.append(match.note)
            if match.is_test_account:
                download.test_accounts.append(match)
            else:
                download.files.setdefault(match.student, []).append((match, entry))
    return download


def build_metadata(files: StudentFiles) -> SubmissionMetadata:
    matches = [match for match, _ in files]
    latest = max(matches, key=lambda match: match.sequence_number)
    reason = next(filter(None, (match.owner_reason for match in matches)), None)
    if (account_count := len({match.account for match in matches})) > 1:
        reason = make_reason(ReasonCode.SEVERAL_SENDERS, str(account_count))
    return SubmissionMetadata(
        digest=compute_digest(files),
        account=latest.account,
        sequence_number=latest.sequence_number,
        is_late=latest.is_late,
        owner_reason=reason,
        group=latest.group,
        feedback_name=max(matches, key=_rank_for_feedback).feedback_name,
    )


def compute_digest(files: StudentFiles, form: Literal["NFC", "NFD"] = "NFC") -> str:
    """Hash the files' checksums, and their names in the Unicode normalization `form`."""
    values = sorted(
        (tuple(normalize(form, p) for p in match.parts), match.sequence_number, e.size, e.checksum)
        for match, e in files
    )
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def _rank_for_feedback(match: FileMatch) -> tuple[bool, bool, int]:
    """Return a sort key that prefers the latest notebook to the files that came with it."""
    name = match.parts[-1].lower()
    return ".ipynb" in name, name.endswith(".zip"), match.sequence_number


def _match_path(parts: tuple[str, ...], context: ImportContext) -> list[FileMatch]:
    """Match the outermost component that names a student: students choose the inner ones."""
    for depth, part in enumerate(parts):
        rest = parts[depth + 1 :]
        for system in SYSTEMS:
            if matches := system.match_path(part, rest, context):
                return matches
        if rest and (student := context.roster.find_student(part)):
            return [_match_directory(student.id, rest, context)]
    match = _match_file_name(parts[-1], context.roster) or _match_unknown_directory(parts, context)
    return [match] if match else []


def _match_file_name(name: str, roster: Roster) -> FileMatch | None:
    """Match ID.ipynb or ID_anything.ipynb, by the longest id that fits."""
    for separator in reversed(list(re.finditer(r"[-_ .]", name))):
        if student := roster.find_student(name[: separator.start()]):
            return _match_id(student.id, (name,), roster)
    return None


def _match_unknown_directory(parts: tuple[str, ...], context: ImportContext) -> FileMatch | None:
    """Match nbgrader's layout, ID/ASSIGNMENT/file; with no roster, also ID/file."""
    if context.assignment_name in parts[1:-1]:
        depth = parts.index(context.assignment_name, 1) - 1
    elif len(parts) > 1 and not context.roster.has_list:
        depth = 0
    else:
        return None
    id_ = parts[depth]
    return (
        _match_directory(id_, parts[depth + 1 :], context) if is_valid_directory_name(id_) else None
    )


def _match_directory(id_: str, rest: tuple[str, ...], context: ImportContext) -> FileMatch:
    is_nested = len(rest) > 1 and rest[0] == context.assignment_name
    return _match_id(id_, rest[1:] if is_nested else rest, context.roster)


def _match_id(id_: str, parts: tuple[str, ...], roster: Roster) -> FileMatch:
    student = roster.find_student(id_)
    is_known = (student and student.listed) or not roster.has_list
    reason = None if is_known else make_reason(ReasonCode.NOT_ON_ROSTER, id_)
    return FileMatch(id_, parts, owner_reason=reason)
