from datetime import datetime, timedelta, timezone

import pytest

from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.timestamps import TIMESTAMP_FILE
from tests.autograder.course.helpers import build_worksheet, parse_export_text
from tests.autograder.course.lms.helpers import store_statuses

DUE = datetime(2030, 3, 1, 17, tzinfo=timezone(timedelta(hours=-5)))
MONDAY = "Monday, 4 March 2030, 9:30 AM"  # 2 days 16 hours 30 mins after that
SUBMITTED = "Submitted for grading"
UNTIL = "Extension granted until:"


@pytest.fixture
def directory(tmp_path):
    directory = tmp_path / "submitted/one@example.edu/hw"
    SubmissionMetadata(account="Moodle 41").write(directory)
    return directory


@pytest.fixture
def import_statuses(tmp_path, directory):
    def import_rows(*rows, extra_columns=""):
        store_statuses(
            tmp_path, parse_export_text(build_worksheet(*rows, extra_columns=extra_columns)), DUE
        )
        return SubmissionMetadata.read(directory)

    return import_rows


@pytest.mark.parametrize(
    ("status", "due", "lateness"),
    [
        (f"{SUBMITTED} - 2 days 16 hours late", "", (230_400, 233_999)),
        (f"{SUBMITTED} - 2 days 16 hours late - Graded -  - ", "", (230_400, 233_999)),
        (
            f"{SUBMITTED} - {UNTIL} Friday, 8 March 2030, 5:00 PM",
            "2030-03-08T17:00:00-05:00",
            (0, 0),
        ),
        (
            f"{SUBMITTED} - 1 day late - {UNTIL} Sunday, 3 March 2030, 09:00",
            "2030-03-03T09:00:00-05:00",
            (86_400, 89_999),
        ),
        (f"{SUBMITTED} - 3 hours 10 mins late", "", (11_400, 11_459)),
        (f"{SUBMITTED} – 5 mins late", "", (300, 300)),
        (SUBMITTED, "", (0, 0)),
    ],
)
def test_metadata_has_extension_and_moodles_lateness(
    import_statuses, directory, status, due, lateness
):
    metadata = import_statuses((status, MONDAY), (f"{SUBMITTED} - 2 days 16 hours late", MONDAY))
    assert (metadata.due.isoformat() if metadata.due else "", metadata.lateness) == (
        due,
        (lateness,),
    )
    assert (metadata.due_reason, metadata.review_reasons) == (None, [])
    assert (directory / TIMESTAMP_FILE).read_text() == "2030-03-04 14:30:00.000000 UTC"


def test_an_override_is_read_from_its_column(import_statuses):
    metadata = import_statuses(
        (SUBMITTED, MONDAY, "Tuesday, 5 March 2030, 12:00 PM"), extra_columns="Due date,"
    )
    assert (metadata.due.isoformat(), metadata.due_reason) == ("2030-03-05T12:00:00-05:00", None)


@pytest.mark.parametrize(
    "status", [SUBMITTED, f"{SUBMITTED} - {UNTIL} 08/03/30, 17:00", "Unknown status"]
)
def test_unparsable_due_date_sets_a_due_reason(import_statuses, status):
    metadata = import_statuses((status, MONDAY))
    assert metadata.due is None
    assert "Moodle" in str(metadata.due_reason)


@pytest.mark.parametrize("time", ["01/03/2030 17:30", "Freitag, 1. März 2030, 17:30", "-"])
def test_ambiguous_or_unparsable_time_is_ignored(import_statuses, directory, time):
    import_statuses((SUBMITTED, time))
    assert not (directory / TIMESTAMP_FILE).exists()


@pytest.mark.parametrize("status", ["Draft (not submitted) - 1 day late", "Brouillon (non remis)"])
def test_draft_is_reviewed_until_submitted(import_statuses, status):
    assert "draft" in str(import_statuses((status, "-")).review_reasons[0])
    assert import_statuses((f"{SUBMITTED} - Graded (again)", "-")).review_reasons == []


@pytest.mark.parametrize("status", ["Reopened", "Erneut geöffnet", "Wysłane", "", "Submitted? No"])
def test_unknown_status_is_not_taken_as_submitted(import_statuses, status):
    assert "status" in str(import_statuses((status, MONDAY)).review_reasons[0])


def test_later_worksheet_does_not_timestamp_earlier_work(import_statuses, directory):
    import_statuses((SUBMITTED, "Friday, 1 March 2030, 9:00 AM"))
    assert "Download again" in str(import_statuses((SUBMITTED, MONDAY)).review_reasons[0])
    assert (directory / TIMESTAMP_FILE).read_text().startswith("2030-03-01")


def test_earlier_worksheet_does_not_timestamp_later_work(import_statuses, directory, tmp_path):
    early = (SUBMITTED, "Friday, 1 March 2030, 9:00 AM")
    import_statuses(early)
    (superseded := tmp_path / "superseded/one@example.edu/hw").mkdir(parents=True)
    directory.rename(superseded / "1")
    SubmissionMetadata("other files", "Moodle 41").write(directory)
    assert "older than this work" in str(import_statuses(early).review_reasons[0])
    assert import_statuses((SUBMITTED, MONDAY)).review_reasons == []


def test_another_assignments_worksheet_writes_no_timestamp(import_statuses, directory):
    SubmissionMetadata(account="Moodle 741").write(directory)
    import_statuses((SUBMITTED, MONDAY))
    assert not (directory / TIMESTAMP_FILE).exists()
