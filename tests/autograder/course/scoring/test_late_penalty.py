"""What late work loses, and when nothing can be taken off (docs/assignments.md, docs/lms.md)."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from nbgrader.plugins import BasePlugin

from autograder.course.assignments.settings import LatePolicy
from autograder.course.grading.record import QuestionResult
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.scoring.decisions import DecisionKind
from autograder.course.scoring.results import Result, Status
from autograder.course.timestamps import read_submission_time
from tests.autograder.course.helpers import write_file
from tests.autograder.course.scoring.helpers import DUE, StudentScenario

SECOND, MINUTE, HOUR, DAY = (timedelta(seconds=n) for n in (1, 60, 3600, 86_400))
GRACE = LatePolicy(percent_per_day=10, grace_minutes=15)
CANVAS_LATE = {"account": "Canvas 901", "is_late": True}
MOODLE = {"account": "Moodle 41"}
UNREADABLE_EXTENSION = MOODLE | {
    "due_reason": make_reason(ReasonCode.MOODLE_UNREADABLE_EXTENSION, "?")
}
ZERO = {"LateSubmissionPlugin": {"penalty_method": "zero"}}


@pytest.mark.parametrize(
    ("policy", "late", "score"),
    [
        (LatePolicy(10), -DAY, 8),
        (LatePolicy(10), 0 * SECOND, 8),
        (LatePolicy(10), SECOND, 7.2),  # a tenth of the 8 earned, not of the 10 possible
        (LatePolicy(10), DAY, 7.2),
        (LatePolicy(10), DAY + SECOND, 6.4),
        (LatePolicy(10), 11 * DAY, 0),
        (GRACE, 15 * MINUTE, 8),
        (GRACE, 15 * MINUTE + SECOND, 7.2),
        (GRACE, DAY + 15 * MINUTE, 7.2),
        (LatePolicy(10, grace_minutes=3 * 24 * 60), HOUR, 8),
        (LatePolicy(10, max_percent=25), 2 * DAY, 6.4),
        (LatePolicy(10, max_percent=25), 3 * DAY, 6),
        (LatePolicy(100 / 3), HOUR, 5.3333),
        (None, 3 * DAY, 8),
    ],
)
def test_each_started_day_deducts_fraction_of_earned_marks(tmp_path, policy, late, score):
    student = StudentScenario(tmp_path, late=policy).submit_work(submitted_at=DUE + late)
    assert student.outcome == ("graded", score)
    assert bool(student.result.notes) == (late >= SECOND)


def test_penalty_is_applied_after_decisions(student):
    student.submit_work(b=None, submitted_at=DUE + HOUR)
    assert student.outcome == ("review", 2.7)
    student.set_mark("b", 1)
    student.record_decision(DecisionKind.GIVE, "a")
    assert student.outcome == ("graded", 4.5)


def test_each_notebook_bears_its_own_penalty(student):
    marks = [("one", 4), ("one", 6), ("two", 20)]
    questions = [QuestionResult(name, "q", "q", "q", 20, score) for name, score in marks]
    result = Result("s", "", Status.GRADED, 60, questions=questions)
    late = student.calculator.lateness.assess_lateness(
        result, SubmissionMetadata(), DUE + HOUR, None
    )
    assert (late.penalties, replace(result, penalty=late.total).score) == ({"one": 1, "two": 2}, 27)


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        (SECOND, "1 second"),
        (90 * SECOND, "1.5 minutes"),
        (HOUR, "1 hour"),
        (DAY + SECOND, "1.1 days"),
        (2 * DAY, "2 days"),
    ],
)
def test_note_states_late_duration(student, late, expected):
    assert student.submit_work(submitted_at=DUE + late).result.notes == [
        f"Handed in {expected} late."
    ]


@pytest.mark.parametrize(
    ("decided_extension", "moodle_extension", "score"),
    [
        (3 * DAY, None, 8),
        (DAY, None, 6.4),
        (None, 2 * DAY, 7.2),
        (DAY, 3 * DAY, 6.4),  # the instructor's own decision comes first
        (-DAY, None, 5.6),  # no extension brings the due date forward
        (None, -DAY, 5.6),
        (None, 0 * DAY, 5.6),
    ],
)
def test_lateness_counts_from_an_extension(student, decided_extension, moodle_extension, score):
    due = None if moodle_extension is None else DUE + moodle_extension
    student.submit_work(submitted_at=DUE + 3 * DAY, receipt=MOODLE | {"due": due})
    if decided_extension:
        student.record_decision(DecisionKind.EXTEND, until=DUE + decided_extension)
    assert student.outcome == ("graded", score)
    assert (student.result.extension is None) == (score == 5.6)


def test_nothing_is_late_without_a_due_date(tmp_path):
    student = StudentScenario(tmp_path, due=None)
    student.submit_work(submitted_at=DUE + DAY, receipt=UNREADABLE_EXTENSION | {"due": DUE})
    assert (student.outcome, student.result.extension) == (("graded", 8), None)
    student.record_decision(DecisionKind.EXTEND, until=DUE)
    assert student.outcome == ("graded", 8)
    assert student.submit_work(receipt=MOODLE).outcome == ("graded", 8)


@pytest.mark.parametrize(
    ("receipt", "late", "with_policy"),
    [
        ({}, None, ("graded", 8)),
        ({"account": "Canvas 901"}, None, ("graded", 8)),
        (CANVAS_LATE, None, ("review", 8)),
        (CANVAS_LATE, HOUR, ("graded", 7.2)),  # the instructor wrote the time in
        (MOODLE, None, ("review", 8)),
        (UNREADABLE_EXTENSION, 0 * SECOND, ("graded", 8)),
        (UNREADABLE_EXTENSION, SECOND, ("review", 8)),
    ],
)
def test_unknown_lateness_is_review_only_with_policy(tmp_path, receipt, late, with_policy):
    work = {"receipt": receipt, "submitted_at": None if late is None else DUE + late}
    assert StudentScenario(tmp_path).submit_work(**work).outcome == with_policy
    assert StudentScenario(tmp_path, late=None).submit_work(**work).outcome == ("graded", 8)


def test_extension_overrides_unreadable_moodle_due_date(student):
    student.submit_work(submitted_at=DUE + 2 * DAY, receipt=UNREADABLE_EXTENSION).record_decision(
        DecisionKind.EXTEND, until=DUE + DAY
    )
    assert student.outcome == ("graded", 7.2)


@pytest.mark.parametrize(("received", "status"), [(DAY, "graded"), (DAY + SECOND, "review")])
def test_work_with_no_time_is_on_time_if_it_came_within_the_extension(student, received, status):
    student.submit_work(receipt=CANVAS_LATE).submission.received_at = DUE + received
    assert any("Canvas says" in note for note in student.result.notes)
    student.record_decision(DecisionKind.EXTEND, until=DUE + DAY)
    assert student.outcome == (status, 8)
    assert not any("Canvas says" in note for note in student.result.notes)


def test_assignment_settings_override_nbgrader_config(tmp_path):
    earlier = (DUE - 5 * DAY).replace(tzinfo=None)
    student = StudentScenario(tmp_path, config=ZERO, gradebook_due=earlier)
    assert student.submit_work(submitted_at=DUE + HOUR).outcome == ("graded", 7.2)


@pytest.mark.parametrize(("penalty", "taken"), [(1.5, 1.5), (None, 0), (-2, 0), (99, 8)])
def test_plugin_penalty_is_clamped_to_earned_marks(tmp_path, penalty, taken):
    class Plugin(BasePlugin):
        def late_submission_penalty(self, *asked):
            assert asked == ("s", 8, 3600)
            return penalty

    config = {"AssignLatePenalties": {"plugin_class": Plugin}}
    result = (
        StudentScenario(tmp_path, late=None, config=config)
        .submit_work(submitted_at=DUE + HOUR)
        .result
    )
    assert (result.penalty, result.score) == (taken, 8 - taken)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="cannot set the clock's zone")
@pytest.mark.parametrize(("text", "hour"), [("2030-03-01 12:00", 17), ("2030-03-01 12:00Z", 12)])
def test_local_zone_applies_only_to_naive_timestamp(tmp_path, text, hour):
    write_file(tmp_path / "submitted/s/hw/timestamp.txt", f"\ufeff{text}")  # as Notepad saves it
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "EST5")
            time.tzset()
            student = StudentScenario(tmp_path, due=None, gradebook_due=DUE.replace(tzinfo=None))
            assert read_submission_time(student.paths, "s") == datetime(2030, 3, 1, hour)
            assert student.calculator.lateness.due.astimezone(UTC) == DUE
    finally:
        time.tzset()
