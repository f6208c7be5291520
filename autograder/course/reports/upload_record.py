"""grades/lms/NAME.json: the last export, and what earlier uploads may have put into the LMS."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, field

from autograder.course.lms import registry
from autograder.course.lms.export import LmsExport
from autograder.course.paths import AssignmentPaths
from autograder.course.storage import JsonFormat
from riskclust.tables import Sheet


class UploadRecord(Struct, frozen=True):
    """The upload state that is stored between runs. An account is the LMS's id for a student."""

    export_name: str = field(default="", name="name")
    export_text: str = field(default="", name="text")
    export_encoding: str = field(default="utf-8", name="encoding")
    # The time at which each export was first used, by its digest.
    seen: dict[str, str] = field(default_factory=dict, name="seen")
    # The marks in earlier uploads, in order, by account.
    offered: dict[str, list[str]] = field(default_factory=dict, name="offered")
    # The marks that the last upload would replace, by account.
    replaced: dict[str, str] = field(default_factory=dict, name="replaced")
    show_solutions: bool = field(default=False, name="show_solutions")

    @staticmethod
    def read_file(paths: AssignmentPaths) -> UploadRecord:
        return _FORMAT.read(_get_path(paths)) or UploadRecord()

    def write_file(self, paths: AssignmentPaths) -> None:
        _FORMAT.write(_get_path(paths), self)

    def parse_export(self) -> LmsExport | None:
        if not self.export_text:
            return None
        sheet = Sheet(self.export_name, self.export_text, encoding=self.export_encoding)
        return registry.parse_export(sheet)


_FORMAT = JsonFormat(UploadRecord)


def compute_digest(marks: Mapping[str, str]) -> str:
    """Return a digest of an export's `marks`, which copying, sorting or saving does not change."""
    return hashlib.sha256(ascii(sorted(marks.items())).encode()).hexdigest()[:16]


def _get_path(paths: AssignmentPaths) -> Path:
    return paths.root / "grades" / "lms" / f"{paths.name}.json"
