from datetime import UTC, datetime

import pytest

from autograder.course import workspace
from autograder.course.paths import AssignmentPaths
from autograder.course.timestamps import read_submission_time
from tests.autograder.course.helpers import write_file

LOCAL_TIME_IN_UTC = datetime(2030, 3, 1, 17, 30).astimezone(UTC).replace(tzinfo=None)


def read_timestamp_text(root, text):
    write_file(root / "submitted/s1/hw/timestamp.txt", text)
    return read_submission_time(AssignmentPaths(workspace.load_course_directory(root), "hw"), "s1")


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2030-03-01 17:30:00.000000 UTC", datetime(2030, 3, 1, 17, 30)),
        ("2030-03-01T17:30:00Z", datetime(2030, 3, 1, 17, 30)),
        ("2030-03-01 17:30:00 -0500", datetime(2030, 3, 1, 22, 30)),
        ("2030-03-01 17:30-05:00\r\n", datetime(2030, 3, 1, 22, 30)),
        ("2030-03-01 17:30:00 America/New_York", datetime(2030, 3, 1, 22, 30)),
        ("2030-03-01 17:30", LOCAL_TIME_IN_UTC),
        ("1 March 2030, 5:30 PM", LOCAL_TIME_IN_UTC),
    ],
)
def test_timestamp_uses_its_zone_or_local_zone(tmp_path, text, utc):
    assert read_timestamp_text(tmp_path, text) == utc


@pytest.mark.parametrize(
    "text", ["01/03/2030 17:30", "2030-03-01", "17:30", "2030-03-01 17:30 XYZ"]
)
def test_ambiguous_timestamp_raises(tmp_path, text):
    with pytest.raises(ValueError, match=text[-3:]):
        read_timestamp_text(tmp_path, text)
