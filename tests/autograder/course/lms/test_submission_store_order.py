"""Whatever the order of the downloads, the latest work counts and none is lost (docs/lms.md)."""

import zipfile
from datetime import UTC, datetime
from itertools import permutations

import pytest
from msgspec.structs import replace

from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.roster import Student
from tests.autograder.course.helpers import write_zip
from tests.autograder.course.lms.helpers import store_download

STUDENTS = [Student("007", "Student", "One", lms_id="901")]


def import_files(root, files):
    store_download(root / "course", write_zip(root / "download.zip", files), STUDENTS)
    return root / "course/submitted/007/hw"


def read_notebook_texts(directory):
    return sorted(path.read_text(encoding="utf-8") for path in directory.rglob("*.ipynb"))


@pytest.mark.parametrize("order", list(permutations("123")), ids="".join)
def test_latest_canvas_upload_counts_and_others_are_archived_once(tmp_path, order):
    for upload in (*order, *order):
        directory = import_files(tmp_path, {f"onestudent_901_500{upload}_hw.ipynb": upload})
    assert (
        read_notebook_texts(directory),
        read_notebook_texts(tmp_path / "course/superseded"),
    ) == (["3"], ["1", "2"])


@pytest.mark.parametrize("later", ["007/hw.ipynb", "onestudent_901_5001_hw-1.ipynb"])
def test_work_not_known_to_be_older_replaces_stored_work(tmp_path, later):
    import_files(tmp_path, {"onestudent_901_5001_hw.ipynb": "first"})
    assert read_notebook_texts(import_files(tmp_path, {later: "second"})) == ["second"]


def test_files_with_no_upload_number_keep_their_own_times(tmp_path):
    files = {zipfile.ZipInfo(f"007/{name}.ipynb", (2030, 3, 1, 9, 0, 0)): name for name in "ab"}
    directory = import_files(tmp_path, files)
    assert (directory / "a.ipynb").stat().st_mtime == (directory / "b.ipynb").stat().st_mtime


def test_long_name_is_truncated_at_character_boundary(tmp_path):
    directory = import_files(tmp_path, {f"007/{'é' * 60}a.ipynb": "work"})
    assert [len(path.name.encode()) for path in directory.glob("*.ipynb")] == [99]


@pytest.mark.parametrize("work", ["HW.IPYNB", "hw.zip"])
def test_feedback_is_attached_to_the_work_and_not_to_a_later_file(tmp_path, work):
    directory = import_files(
        tmp_path, {f"onestudent_901_5001_{work}": "", "onestudent_901_5002_a.csv": ""}
    )
    assert "_5001_" in SubmissionMetadata.read(directory).feedback_name


def test_repeated_download_retains_worksheet_status(tmp_path):
    files = {"onestudent_901_5001_hw.ipynb": "work"}
    directory = import_files(tmp_path, files)
    due, draft = datetime(2030, 3, 4, 17, tzinfo=UTC), make_reason(ReasonCode.MOODLE_DRAFT)
    replace(SubmissionMetadata.read(directory), due=due, status_reason=draft).write(directory)
    expected = SubmissionMetadata.read(directory)
    assert SubmissionMetadata.read(import_files(tmp_path, files)) == expected
