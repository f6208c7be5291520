from datetime import UTC, datetime

import pytest

from autograder.course.assignments import settings
from autograder.course.assignments.settings import LatePolicy
from autograder.course.scoring.late_penalty import compute_penalty_fraction
from tests.autograder.course.helpers import write_file

MINIMAL = 'title = "Homework"\nexercises = ["centroid", "tie"]\n'


def parse_settings(root, text):
    write_file(root / "assignments" / "hw.toml", text)
    return settings.read_assignment(root, "hw")


def test_every_setting_is_read(tmp_path):
    optional = "per_student = true\npoints = { tie = 5 }\ndue = 2030-03-01 17:00:00-05:00\n"
    assignment = parse_settings(
        tmp_path, f"\ufeff{MINIMAL}{optional}[late]\npercent_per_day = 10\nmax_percent = 50\n"
    )
    assert (assignment.exercises, assignment.per_student) == (("centroid", "tie"), True)
    assert (assignment.points, assignment.late) == ({"tie": 5}, LatePolicy(10, 0, 50))
    assert assignment.due == datetime(2030, 3, 1, 22, tzinfo=UTC)


@pytest.mark.parametrize("day", ["2030-03-01", '"2030-03-01"', '"2030-03-01 23:59:59"'])
def test_date_without_time_means_end_of_day_in_local_zone(tmp_path, day):
    assert (
        parse_settings(tmp_path, f"{MINIMAL}due = {day}").due
        == datetime(2030, 3, 1, 23, 59, 59).astimezone()
    )


@pytest.mark.parametrize(
    ("minutes", "share"), [(-5, 0), (15, 0), (16, 0.1), (1455, 0.1), (1456, 0.2), (10**5, 0.25)]
)
def test_penalty_grows_for_each_day_started_after_the_grace_period(minutes, share):
    assert (
        compute_penalty_fraction(LatePolicy(10, grace_minutes=15, max_percent=25), 60 * minutes)
        == share
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = Homework", "not valid TOML.*line 1"),
        ('exercises = ["tie"]', "give it a title"),
        ('title = "Homework"\nexercises = "tie"', "list its exercises"),
        (MINIMAL.replace("centroid", "tie"), "'tie' is listed twice"),
        (MINIMAL + "per-student = true", "no setting 'per-student'. Did you mean 'per_student'"),
        (MINIMAL + 'per_student = "false"', "true or false"),
        (MINIMAL + "points = -1", "points must be a number"),
        (MINIMAL + "points = { rmse = 1 }", "'rmse', which is not among"),
        (MINIMAL + 'due = "03/01/2030"', "write the due date as"),
        (MINIMAL + "late = { percent_per_day = 10 }", "needs a due date"),
        (MINIMAL + "due = 2030-03-01\nlate = 10", "write the late policy as"),
        (MINIMAL + "due = 2030-03-01\n[late]\npoints = 3", "move points above"),
        (MINIMAL + "version = 2", "Upgrade riskclust"),
    ],
)
def test_invalid_setting_error_names_the_file(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"hw.toml.*{cause}"):
        parse_settings(tmp_path, text)
