"""Parses typed times and nbgrader's timestamp.txt."""

import re
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser, tz

from autograder.course.paths import AssignmentPaths

TIMESTAMP_FILE = "timestamp.txt"  # where nbgrader reads the time of a submission
EXCHANGE_FILES = (TIMESTAMP_FILE, "submission_secret.txt")  # nbgrader returns feedback by these

_TIME = re.compile(  # an unambiguous date, a time of day, and an optional offset or zone
    r"(?P<time>(\d{4}-\d\d?-\d\d?|.*[a-z]{3}.*\d{4}).*\d:\d\d[\d:.]*( ?[ap]m)?( ?[+-][\d:]+|Z)?)"
    r"( (?P<zone>[a-z][\w/]+))?",
    re.IGNORECASE,
)


def parse_time(text: str) -> datetime:
    """Parse `text`, in local time unless it has a zone. Raise `ValueError` if it is ambiguous."""
    if not (match := _TIME.fullmatch(text.strip())):
        raise ValueError(f"text must have an unambiguous date and a time of day; got {text!r}")
    time = parser.parse(match["time"])
    if name := match["zone"]:
        if not (zone := tz.gettz(name)):
            raise ValueError(f"text must end in a known time zone; got {name!r}")
        time = time.replace(tzinfo=zone)
    return time.astimezone(time.tzinfo and timezone(time.utcoffset() or timedelta()))


def read_submission_time(paths: AssignmentPaths, student: str) -> datetime | None:
    """Return the time in timestamp.txt as naive UTC, as the gradebook stores it, or None.

    Raise `ValueError` if the time cannot be parsed.
    """
    path = paths.get_submitted_directory(student) / TIMESTAMP_FILE
    text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
    return parse_time(text).astimezone(UTC).replace(tzinfo=None) if text else None
