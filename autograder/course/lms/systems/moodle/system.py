"""Moodle's implementation of `Lms`, with the names of the directories in its download."""

import re
from dataclasses import replace
from datetime import datetime

from autograder.course.lms.interface import FileMatch, ImportContext, Lms, SubmissionStatus
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.lms.systems.moodle.status import StatusParser, reconcile_lateness
from autograder.course.lms.systems.moodle.worksheet import Worksheet, normalize_group_name
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.course.roster import Roster

_DIRECTORY = re.compile(
    r"(?P<name>.*?)(?:_(?P<number>\d{1,20}))?_assignsubmission_[a-z]+_?(?P<file>.*)"
)
# Another system's prefix, before a student's own file name that looks like one of Moodle's.
_FOREIGN_PREFIX = re.compile(r"_\d+(_|$)|^(LATE_)?anon_")
_DEFAULT_GROUP = "0"  # its directory has no number

_BLIND_NOTE = (
    "Moodle's blind marking (anonymous submissions) hides whose work this is, so it is graded as "
    "participant-N and the roster shows as missing. Once you have revealed identities there, "
    "grade the download with a new worksheet: the marks move to the names."
)


class Moodle(Lms):
    """The download identifies participants. The worksheet gives their times and groups."""

    name = Worksheet.system_name
    export_class = Worksheet
    feedback_instructions = (
        "In Moodle's grading actions, choose Upload multiple feedback files in a zip"
    )
    anonymity_name = "Moodle's blind marking"
    anonymity_remedy = "Reveal identities in Moodle"
    outdated_export_code = ReasonCode.MOODLE_OLD_WORKSHEET
    outdated_work_code = ReasonCode.MOODLE_OLD_WORK

    def match_path(
        self, part: str, rest: tuple[str, ...], context: ImportContext
    ) -> list[FileMatch]:
        """Match NAME_NUMBER_assignsubmission_file, which names a student or a whole group."""
        parsed = _DIRECTORY.fullmatch(part)
        if not parsed or _FOREIGN_PREFIX.search(parsed["name"]):
            return []
        name, number, roster = parsed["name"], parsed["number"] or _DEFAULT_GROUP, context.roster
        parts = (*filter(None, [parsed["file"]]), *rest) or (part,)
        account, feedback_name = f"Moodle {number}", _get_feedback_name(number)
        match = FileMatch(f"participant-{number}", parts, account, feedback_name=feedback_name)
        worksheet = context.export if isinstance(context.export, Worksheet) else None
        if worksheet and (matches := _match_rows(match, name, number, roster, worksheet)):
            return matches
        if student := roster.find_by_name(name):
            reason = make_reason(ReasonCode.MOODLE_OTHER_PARTICIPANT, name, number)
            return [replace(match, student=student.id, owner_reason=reason if worksheet else None)]
        if name == "Participant":
            reason = make_reason(ReasonCode.MOODLE_BLIND_MARKING, number)
            return [replace(match, owner_reason=reason, is_anonymous=True)]
        if not roster.has_list and not worksheet:
            return [replace(match, student=number)]
        reason = make_reason(ReasonCode.MOODLE_UNKNOWN_PARTICIPANT, name, number)
        return [replace(match, owner_reason=reason, feedback_name="")]

    def read_statuses(self, context: ImportContext) -> dict[str, SubmissionStatus]:
        if not isinstance(worksheet := context.export, Worksheet):
            return {}
        parser = StatusParser(worksheet, context.due, context.time_zone)
        return {
            worksheet.get_student_id(row, context.roster): parser.parse_row(row)
            for row in worksheet.rows
        }

    def estimate_lateness(
        self, metadata: SubmissionMetadata, submitted_at: datetime, due: datetime
    ) -> tuple[list[float], ReviewReason | None]:
        if not metadata.lateness:
            return super().estimate_lateness(metadata, submitted_at, due)
        # Moodle counts from its own due date for the student, which is a whole minute.
        start = max(due, metadata.due or due).replace(second=0, microsecond=0)
        estimates = reconcile_lateness((submitted_at - start).total_seconds(), metadata.lateness)
        offset = (start - due).total_seconds()
        reason = ReviewReason(ReasonCode.MOODLE_LATENESS_CONFLICT)
        return [seconds + offset for seconds in estimates], reason

    def check_missing_time(
        self, metadata: SubmissionMetadata, due: datetime | None
    ) -> ReviewReason | None:
        return ReviewReason(ReasonCode.MOODLE_NO_TIME) if due else None


def _match_rows(
    match: FileMatch, name: str, number: str, roster: Roster, worksheet: Worksheet
) -> list[FileMatch]:
    """Return a match for each participant whom the directory's `name` and `number` identify."""

    def assign_row(match: FileMatch, row: int) -> FileMatch:
        student, is_blind = worksheet.get_student_id(row, roster), not worksheet.rows[row].listed
        note = _BLIND_NOTE if is_blind else ""
        return replace(match, student=student, is_anonymous=is_blind, note=note)

    if members := worksheet.get_members(name):
        reason = ReviewReason(ReasonCode.MOODLE_DEFAULT_GROUP) if number == _DEFAULT_GROUP else None
        return [assign_row(replace(match, group=name, owner_reason=reason), row) for row in members]
    if (row := worksheet.find_individual(name, number)) is not None:
        return [assign_row(match, row)]
    # Before Moodle 4.1, a group's directory was GROUP-NAME_NUMBER, after one of its members.
    group = (
        worksheet.get_group(worksheet.rows_by_number[number])
        if number in worksheet.rows_by_number
        else ""
    )
    if not normalize_group_name(name).startswith(f"{normalize_group_name(group)}-"):
        return []
    names = {
        row: _get_feedback_name(worksheet.numbers[row]) for row in worksheet.get_members(group)
    }
    return [assign_row(replace(match, group=group, feedback_name=names[row]), row) for row in names]


def _get_feedback_name(number: str) -> str:
    if number == _DEFAULT_GROUP:
        return ""
    return f"student_{number}_assignsubmission_file_/feedback.html"
