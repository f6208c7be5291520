"""submitted/ID/NAME/.download.json: what the download and the export say about one submission."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.review_reasons.version_1 import convert_version_1_text
from autograder.course.storage import JsonFormat

METADATA_FILE = ".download.json"

Interval = tuple[int, int]
"""The minimum and the maximum number of seconds, inclusive."""


class SubmissionMetadata(Struct, frozen=True, forbid_unknown_fields=True):
    """One submission's metadata. The file's modification time is the time it was received."""

    digest: str = field(default="", name="contents")  # of the files' names and checksums
    account: str = field(default="", name="account")  # the system's name, a space, and its own id
    sequence_number: int = field(default=0, name="upload")  # rises with time; 0 if unknown
    is_late: bool = field(default=False, name="late")  # by an unknown amount
    owner_reason: ReviewReason | None = field(default=None, name="doubt")
    group: str = field(default="", name="group")
    feedback_name: str = field(default="", name="reply")  # its path in the feedback zip
    # The remaining fields come from the export.
    due: Annotated[datetime, Meta(tz=True)] | None = field(default=None, name="due")
    due_reason: ReviewReason | None = field(default=None, name="due_doubt")
    lateness: tuple[Interval, ...] = field(default=(), name="lateness")  # each interpretation
    status_reason: ReviewReason | None = field(default=None, name="status_doubt")

    @property
    def review_reasons(self) -> list[ReviewReason]:
        """The unconditional reasons. `due_reason` applies only if a penalty depends on it."""
        return list(filter(None, (self.owner_reason, self.status_reason)))

    @staticmethod
    def read(directory: Path) -> SubmissionMetadata:
        """Read the metadata in `directory`. An invalid file gives a review reason, not an error.

        A student can submit such a file through nbgrader's exchange.
        """
        try:
            return _FORMAT.read(directory / METADATA_FILE) or SubmissionMetadata()
        except ValueError, OSError:
            return SubmissionMetadata(owner_reason=ReviewReason(ReasonCode.DAMAGED_RECEIPT))

    def write(self, directory: Path) -> None:
        _FORMAT.write(directory / METADATA_FILE, self)

    def is_equivalent(self, other: SubmissionMetadata) -> bool:
        """Compare reasons by key, so that neither migration nor rewording counts as a change."""

        def normalize(metadata: SubmissionMetadata) -> object:
            values = msgspec.structs.astuple(metadata)
            return msgspec.to_builtins(
                [v.key if isinstance(v, ReviewReason) else v for v in values]
            )

        return normalize(self) == normalize(other)


def _migrate(document: dict[str, Any], _version: int) -> None:
    """Convert version 1, which has a sentence for each reason and "" for each absent value."""
    if document.get("due") == "":
        del document["due"]
    for key in ("doubt", "due_doubt", "status_doubt"):
        if not (text := msgspec.convert(document.pop(key, ""), str)):
            continue
        if key == "due_doubt":  # stored without the end of its message
            text += (
                " Nothing was taken off for lateness. To count it, use `riskclust extend`, or set "
                "the due date in Moodle and grade with a new worksheet."
            )
        document[key] = msgspec.to_builtins(convert_version_1_text(text))


_FORMAT = JsonFormat(SubmissionMetadata, version=2, migrate=_migrate)
