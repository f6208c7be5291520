"""grades/NAME-feedback.zip: one feedback file a submission, named as its LMS requires."""

import io
import shutil
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

from autograder.course.lms.registry import get_system
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.scoring.results import Result, Status
from autograder.formatting import format_truncated_list
from riskclust.files import replace_atomically


class FeedbackZip(ExitStack):
    """Builds the archive incrementally. It holds only final marks, each for its own student."""

    def __init__(
        self,
        metadata_by_student: Mapping[str, SubmissionMetadata],
        render_group_page: Callable[[Result, str], str],
        render_notebook: Callable[[Result], str],
    ) -> None:
        super().__init__()
        self._metadata_by_student = metadata_by_student
        self._render_group_page, self._render_notebook = render_group_page, render_notebook
        self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._archive = self.enter_context(zipfile.ZipFile(self._file, "w"))
        self._recipient_counts = Counter(
            _get_feedback_key(metadata)
            for metadata in metadata_by_student.values()
            if metadata.feedback_name
        )
        self._group_texts: dict[str, dict[str, str]] = defaultdict(dict)  # each member's feedback
        self._unaddressed: list[str] = []
        self.upload_instructions = ""  # set when the first file is added

    def add_feedback(self, result: Result, page: str) -> None:
        metadata = self._metadata_by_student.get(result.student)
        if not (metadata and metadata.account and result.status is Status.GRADED):
            return
        if not metadata.feedback_name:
            self._unaddressed.append(result.student)
            return
        is_shared = self._recipient_counts[_get_feedback_key(metadata)] > 1
        if get_system(metadata.account).has_notebook_feedback:
            text = self._render_notebook(result)
        elif is_shared:
            text = self._render_group_page(result, metadata.group)
        else:
            text = page
        if is_shared:
            self._group_texts[_get_feedback_key(metadata)][result.student] = text
        else:
            self._add_file(metadata, text)

    def finish_archive(self) -> list[str]:
        """Add the groups' files, and return notes on the feedback that cannot be uploaded."""
        differing: list[str] = []
        for key, texts in self._group_texts.items():
            if len(texts) == self._recipient_counts[key] and len(set(texts.values())) == 1:
                student, text = texts.popitem()
                self._add_file(self._metadata_by_student[student], text)
            else:
                differing += texts
        self._archive.close()
        causes = {
            "a group gets one file, and its members' results differ": differing,
            "no upload of theirs is known (try grading the download again)": self._unaddressed,
        }
        return [
            f"Send these their pages in feedback/ yourself, as {cause}: "
            f"{format_truncated_list(sorted(students))}."
            for cause, students in causes.items()
            if students
        ]

    def __len__(self) -> int:
        return len(self._archive.infolist())

    def write_archive(self, path: Path) -> None:
        self._file.seek(0)
        with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            shutil.copyfileobj(self._file, file)

    def _add_file(self, metadata: SubmissionMetadata, text: str) -> None:
        content = text.encode(errors="replace")
        if metadata.feedback_name.endswith(".zip"):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as inner:
                inner.writestr("feedback.ipynb", content)
            content = buffer.getvalue()
        self._archive.writestr(metadata.feedback_name, content)
        self.upload_instructions = get_system(metadata.account).feedback_instructions


def _get_feedback_key(metadata: SubmissionMetadata) -> str:
    return get_system(metadata.account).get_feedback_key(metadata)
