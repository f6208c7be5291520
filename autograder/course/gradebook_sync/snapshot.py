"""The values that riskclust last wrote to a student's rows. Any difference is a manual edit.

The snapshot is stored beside the rows, in the same database transaction.
"""

from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from autograder.course.course_files import CorruptFileError
from autograder.course.review_reasons.version_1 import convert_version_1_text
from autograder.course.scoring.results import PendingReview
from autograder.course.storage import JsonFormat


class BoxSnapshot(Struct, omit_defaults=True):
    """The content of one of the formgrader's input boxes."""

    content: tuple[float | str | None, ...] = field(default=(), name="content")
    unconfirmed: bool = field(default=False, name="unconfirmed")
    decision_ids: list[str] = field(default_factory=list, name="decisions")  # those displayed


class SyncSnapshot(Struct, omit_defaults=True):
    """The snapshot of one student's rows. `points` is empty until riskclust writes to them."""

    answers: dict[str, str] = field(default_factory=dict, name="answers")  # digests, by key
    points: dict[str, float] = field(default_factory=dict, name="points")
    boxes: dict[str, BoxSnapshot] = field(default_factory=dict, name="boxes")
    flagged: list[str] = field(default_factory=list, name="flagged")  # notebooks
    reviews: list[PendingReview] = field(default_factory=list, name="reviews")  # causes of the flag
    submitted_at: datetime | None = field(default=None, name="submitted_at")
    has_time: bool = field(default=False, name="has_time")  # version 1 lacks `submitted_at`


def _migrate_snapshot(document: dict[str, Any], version: int) -> None:
    """Convert version 1, which stored each review as its message and its work digest."""
    pairs = document.get("doubts", [])
    document["reviews"] = [
        PendingReview(convert_version_1_text(text), work) for text, work in pairs
    ]


SNAPSHOT_FORMAT = JsonFormat(SyncSnapshot, version=2, migrate=_migrate_snapshot)


def decode_snapshot(text: str | None) -> SyncSnapshot:
    """Return an empty snapshot if `text` is corrupt, so that all of the rows count as edits."""
    try:
        return SNAPSHOT_FORMAT.decode(text or "{}", Path("gradebook.db"))
    except CorruptFileError:
        return SyncSnapshot()
