"""What Moodle's worksheet says of each submission: its state, time, due date and lateness."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import filterfalse

from autograder.course.lms.interface import SubmissionStatus
from autograder.course.lms.submission_metadata import Interval
from autograder.course.lms.systems.moodle import text as moodle_text
from autograder.course.lms.systems.moodle.worksheet import Worksheet
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason

_MAX_ZONE_DIFFERENCE_SECONDS = 26 * 3600


class StatusParser:
    """Reads a worksheet's times in `zone`, or else in this computer's zone."""

    def __init__(self, worksheet: Worksheet, due: datetime | None, zone: tzinfo | None) -> None:
        self._worksheet, self._zone = worksheet, zone
        statuses = [self._get_status(row) for row in worksheet.rows]
        self._locale = next(filter(None, map(moodle_text.get_submitted_locale, statuses)), "en")
        self._is_any_late = any(
            _find_lateness(status)
            for row, status in zip(worksheet.rows, statuses, strict=True)
            if self._get_submission_time(row)
        )
        self._class_due = self._find_class_due(due)

    def parse_row(self, row: int) -> SubmissionStatus:
        time = self._get_submission_time(row)
        status = SubmissionStatus(self._worksheet.accounts[row], time, self._check_submitted(row))
        return self._add_lateness(status, row) if time else status

    def _check_submitted(self, row: int) -> ReviewReason | None:
        """Return a review reason, unless the status is known to mean that the work is submitted."""
        status = self._get_status(row)
        if moodle_text.get_submitted_locale(status):
            return None
        if moodle_text.is_draft(status):
            return ReviewReason(ReasonCode.MOODLE_DRAFT)
        if self._worksheet.get_cell(row, self._worksheet.columns.submitted) == "-":
            return ReviewReason(ReasonCode.MOODLE_OLD_WORKSHEET)  # it has no submission
        if not status:
            return ReviewReason(ReasonCode.MOODLE_NO_STATUS)
        state = moodle_text.split_status(status)[0]
        return make_reason(ReasonCode.MOODLE_UNKNOWN_STATUS, repr(state))

    def _add_lateness(self, base: SubmissionStatus, row: int) -> SubmissionStatus:
        """Add the student's own due date and Moodle's count of lateness, or why they are unknown.

        Only an extension or an override gives a student a due date. A count of lateness never
        does, since the time zone of the worksheet is not known.
        """
        if not (status := self._get_status(row)):
            return base
        reason = make_reason(ReasonCode.MOODLE_UNREADABLE_EXTENSION, repr(status))
        unreadable = replace(base, due_reason=reason)
        if not (moodle_text.get_submitted_locale(status) or moodle_text.is_draft(status)):
            return unreadable
        due = listed_due = self._get_listed_due(row)
        if extension := _find_extension(status):
            if not (due := self._parse_time(extension)):
                return unreadable
        elif due == self._class_due:
            due = None
        base = replace(base, due=due)
        if duration := _find_lateness(status):
            lateness = moodle_text.parse_duration(duration)
            return replace(base, lateness=lateness) if lateness else unreadable
        if due or listed_due or self._is_any_late:  # so Moodle has a due date, and this met it
            return replace(base, lateness=((0, 0),))
        return replace(base, due_reason=ReviewReason(ReasonCode.MOODLE_NOT_LATE))

    def _find_class_due(self, due: datetime | None) -> datetime | None:
        """Return the most frequent listed due date that could be `due` in another time zone."""
        dates = Counter(
            date
            for date in map(self._get_listed_due, self._worksheet.rows)
            if date and due and abs(date - due).total_seconds() <= _MAX_ZONE_DIFFERENCE_SECONDS
        )
        return max(sorted(dates), key=dates.__getitem__, default=None)

    def _get_status(self, row: int) -> str:
        return self._worksheet.get_cell(row, self._worksheet.columns.status)

    def _get_submission_time(self, row: int) -> datetime | None:
        return self._parse_time(self._worksheet.get_cell(row, self._worksheet.columns.submitted))

    def _get_listed_due(self, row: int) -> datetime | None:
        """Return the row's due date. The column exists only if the assignment has overrides."""
        return self._parse_time(self._worksheet.get_cell(row, self._worksheet.columns.due))

    def _parse_time(self, text: str) -> datetime | None:
        time = moodle_text.parse_timestamp(text, self._locale)
        return time and time.replace(tzinfo=time.tzinfo or self._zone).astimezone(self._zone)


def _is_extension(detail: str) -> bool:
    return moodle_text.has_time_of_day(detail) or detail.startswith("Extension")


def _find_extension(status: str) -> str:
    """Return the status's detail that has a timestamp, without any label that ends in a colon."""
    extensions = filter(_is_extension, moodle_text.split_status(status)[1:])
    return re.sub(r"^\D*[:：](?=.)", "", next(extensions, ""))


def _find_lateness(status: str) -> str:
    """Return the status's detail that has a number and no timestamp."""
    details = filterfalse(_is_extension, moodle_text.split_status(status)[1:])
    return next((detail for detail in details if re.search(r"\d| late$", detail)), "")


def reconcile_lateness(clock_seconds: float, intervals: Sequence[Interval]) -> list[float]:
    """Return the possible seconds late, given the worksheet's time and Moodle's own count.

    The count holds in any time zone and across a clock change; the time, which is truncated to
    the minute, is more precise. Where they conflict, Moodle's due date may also differ from the
    course's: a later one counts, and an earlier one does not.
    """
    for low, high in intervals:
        if high == 0:
            return [min(clock_seconds, 0)]
        if low - 60 < clock_seconds <= high:
            return [max(clock_seconds, low)]
    nearest = sorted(intervals, key=lambda interval: abs(interval[0] - clock_seconds))
    if all(low - clock_seconds > _MAX_ZONE_DIFFERENCE_SECONDS for low, _ in nearest):
        return [clock_seconds]
    in_range = [i for i in nearest if abs(i[0] - clock_seconds) <= _MAX_ZONE_DIFFERENCE_SECONDS]
    estimates: list[float] = [s for low, high in in_range or nearest for s in (low + 1, high)]
    is_count_decisive = len(intervals) == 1 and clock_seconds > estimates[0]
    return estimates if is_count_decisive else [*estimates, clock_seconds]
