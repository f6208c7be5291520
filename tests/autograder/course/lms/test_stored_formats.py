"""The submission metadata, the upload record and the group list, in every released version.

Release 0.4.0 wrote the receipts in receipts-v1.jsonl, from the download and worksheet beside each.
"""

import json
from datetime import datetime
from pathlib import Path

import pytest

from autograder.course.lms.groups import read_groups, write_groups
from autograder.course.lms.submission_metadata import METADATA_FILE, SubmissionMetadata
from autograder.course.reports.upload_record import UploadRecord
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.roster import Student
from tests.autograder.course.helpers import (
    build_worksheet,
    parse_export_text,
    write_file,
    write_zip,
)
from tests.autograder.course.lms.helpers import get_store, store_download, store_statuses
from tests.autograder.course.scoring import helpers as scoring

DIRECTORY = Path(__file__).parent
VERSION_1 = [*map(json.loads, (DIRECTORY / "receipts-v1.jsonl").read_bytes().splitlines())]
STUDENTS = [
    Student("007", "Student", "One", "one@example.edu", lms_id="901"),
    Student("s2", "Student", "Two", "two@example.edu"),
    Student("903", "Student", "Three"),
    Student("s7", lms_id="7"),
]


@pytest.mark.parametrize("case", VERSION_1, ids=lambda case: "+".join(case["codes"]) or "none")
def test_version_1_metadata_is_converted_and_not_rewritten(tmp_path, case):
    directory = get_store(tmp_path).get_directory(case["student"])
    path = write_file(directory / METADATA_FILE, content := json.dumps(case["receipt"]))
    metadata = SubmissionMetadata.read(directory)
    reasons = [*metadata.review_reasons, *filter(None, [metadata.due_reason])]
    assert [reason.code for reason in reasons] == case["codes"]
    sentences = filter(None, map(case["receipt"].get, ("doubt", "status_doubt", "due_doubt")))
    assert all(map(str.startswith, map(str, reasons), sentences))

    row = case["worksheet_row"]
    sheet = row and parse_export_text(build_worksheet([*row, "Blue"], extra_columns="Group,"))
    groups = {"007": "Blue"} if "canvas-other-group" in case["codes"] else {}
    download = write_zip(tmp_path / "download.zip", dict.fromkeys(case["paths"], "work"))
    stored = store_download(tmp_path, download, STUDENTS, sheet, groups=groups)
    if sheet:
        store_statuses(tmp_path, sheet, scoring.DUE, STUDENTS)
    assert stored.students == {case["student"]}
    assert path.read_text() == content


def test_version_2_metadata_is_read_and_written(tmp_path):
    content = (DIRECTORY / "receipt-v2.json").read_text()
    write_file(tmp_path / METADATA_FILE, content)
    expected = SubmissionMetadata(
        digest="digest",
        account="Moodle 41",
        sequence_number=5001,
        is_late=True,
        owner_reason=make_reason(ReasonCode.MOODLE_OTHER_PARTICIPANT, "Ann Lee", "41"),
        group="Blue",
        feedback_name="feedback.html",
        due=datetime.fromisoformat("2030-03-03 09:00-05:00"),
        due_reason=make_reason(ReasonCode.MOODLE_NOT_LATE),
        lateness=((86_400, 89_999),),
        status_reason=make_reason(ReasonCode.MOODLE_DRAFT),
    )
    assert SubmissionMetadata.read(tmp_path) == expected
    expected.write(tmp_path / "copy")
    assert json.loads((tmp_path / "copy" / METADATA_FILE).read_text()) == json.loads(content)


@pytest.mark.parametrize(
    "document",
    [
        {"doubt": {"code": "flagged"}},
        {"due": "2030-03-03T09:00:00"},
        {"version": 2, "doubt": "A sentence."},
        {"version": 2, "doubt": {"code": "no-such-code"}},
        {"version": 2, "grade": "A"},
    ],
)
def test_invalid_metadata_is_a_review_reason(tmp_path, document):
    write_file(tmp_path / METADATA_FILE, json.dumps(document))
    assert [reason.code for reason in SubmissionMetadata.read(tmp_path).review_reasons] == [
        "damaged-receipt"
    ]


def test_version_1_upload_record_is_read_and_written(tmp_path):
    document = {
        "version": 1,
        "name": "export.csv",
        "text": "Student,ID",
        "encoding": "cp1250",
        "seen": {"0123456789abcdef": "2030-03-02T09:00:00+00:00"},
        "offered": {"Canvas 901": ["5.00", "6.00"]},
        "replaced": {"Canvas 901": "5.0"},
        "show_solutions": True,
    }
    path = write_file(tmp_path / "grades/lms/hw.json", json.dumps(document))
    record = UploadRecord.read_file(paths := scoring.StudentScenario(tmp_path).paths)
    assert (record.export_name, record.offered) == ("export.csv", {"Canvas 901": ["5.00", "6.00"]})
    path.unlink()
    record.write_file(paths)
    assert json.loads(path.read_text()) == document


def test_version_1_group_list_is_read_and_written(tmp_path):
    document = {"version": 1, "groups": {"007": "Blue"}}
    path = write_file(tmp_path / "grades/lms/groups/hw.json", json.dumps(document))
    paths = scoring.StudentScenario(tmp_path).paths
    assert read_groups(paths) == {"007": "Blue"}
    path.unlink()
    write_groups(paths, {"007": "Blue"})
    assert json.loads(path.read_text()) == document
