"""What each learning management system implements. No method reads or writes a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from autograder.course.lms.export import LmsExport
from autograder.course.lms.submission_metadata import Interval, SubmissionMetadata
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.roster import Roster
from riskclust.tables import Sheet


@dataclass(frozen=True)
class ImportContext:
    """What is known about an assignment, apart from its download."""

    assignment_name: str
    roster: Roster
    export: LmsExport | None = None  # of any system
    groups: Mapping[str, str] = field(default_factory=dict)  # group name, by student id
    due: datetime | None = None
    time_zone: tzinfo | None = None  # for times that name none; None is this computer's


@dataclass(frozen=True)
class FileMatch:
    """One owner of one downloaded file. `SubmissionMetadata` documents the shared fields."""

    student: str
    parts: tuple[str, ...]  # the file's path, as the student named it
    account: str = ""
    sequence_number: int = 0
    is_late: bool = False
    submitted_at: datetime | None = None  # if the path gives a time
    owner_reason: ReviewReason | None = None
    group: str = ""
    feedback_name: str = ""
    is_anonymous: bool = False
    is_test_account: bool = False  # so the work is not graded
    note: str = ""  # for the instructor, displayed once for all the files that share it


@dataclass(frozen=True)
class SubmissionStatus:
    """An export's data on one submission. `SubmissionMetadata` stores the last four fields."""

    account: str
    submitted_at: datetime | None = None
    status_reason: ReviewReason | None = None
    due: datetime | None = None
    due_reason: ReviewReason | None = None
    lateness: tuple[Interval, ...] = ()


class Lms:
    """One system. A subclass overrides `match_path`, and whichever defaults do not fit it."""

    name = ""  # one word, which starts each of its accounts and so must never change
    export_class: type[LmsExport]
    feedback_instructions = ""  # where to upload the feedback zip
    has_notebook_feedback = False  # otherwise each feedback file is an HTML page
    has_group_marks = False  # whether importing one member's mark sets the whole group's
    group_list_description = ""  # of the file for --groups, if a download names only one member
    # Required if `match_path` reports anonymous work: the feature's name, and how to end it.
    anonymity_name: str
    anonymity_remedy: str
    # Required if `read_statuses` gives times: for an export that is older, or newer, than the work.
    outdated_export_code: ReasonCode
    outdated_work_code: ReasonCode

    def match_path(
        self, part: str, rest: tuple[str, ...], context: ImportContext
    ) -> list[FileMatch]:
        """Return the owners that the path component `part` names. `rest` is the path below it."""
        return []

    def has_temporary_account(self, metadata: SubmissionMetadata) -> bool:
        """Return whether a later download can give the same upload under another account."""
        return False

    def parse_groups(self, sheet: Sheet, roster: Roster) -> dict[str, str] | None:
        """Return group names by student id, or None if `sheet` is not this system's group list."""
        return None

    def read_statuses(self, context: ImportContext) -> dict[str, SubmissionStatus]:
        """Return what `context.export` says about each submission, by student id."""
        return {}

    def estimate_lateness(
        self, metadata: SubmissionMetadata, submitted_at: datetime, due: datetime
    ) -> tuple[list[float], ReviewReason | None]:
        """Return the possible seconds after `due`, most likely first.

        The reason applies if they lead to different penalties.
        """
        return [(submitted_at - due).total_seconds()], None

    def check_missing_time(
        self, metadata: SubmissionMetadata, due: datetime | None
    ) -> ReviewReason | None:
        """Return the reason to review work with no submission time, if lateness has a penalty."""
        return None

    def get_feedback_key(self, metadata: SubmissionMetadata) -> str:
        """Return a value that is equal for all students who receive the same feedback file."""
        return metadata.feedback_name
