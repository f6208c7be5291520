import csv
import json
import os

import pytest

from autograder.course.commands import demo
from autograder.course.commands.grade import grade_assignment
from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import CAN_CONFINE
from tests.autograder.course.helpers import (
    CLASS_LIST,
    read_released_notebook,
    run_riskclust,
    submit_notebook,
    write_file,
)

CONFINEMENT = [] if CAN_CONFINE else ["--unconfined"]


def read_table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_init_joins_an_nbgrader_course_and_changes_nothing_in_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # nbgrader runs alembic to make a gradebook
    existing_files = [
        write_file(tmp_path / "nbgrader_config.py", "# mine\n"),
        write_file(tmp_path / "source" / "write-kmeans" / "write-kmeans.ipynb", "# mine\n"),
    ]
    output = run_riskclust(
        tmp_path, "init", ".", "--roster", write_file(tmp_path / "class.csv", CLASS_LIST)
    )
    assert "3 students" in output
    assert os.environ["PATH"] == ""
    assert "cluster-predictors, portfolio-study, risk-profiles\n" in output
    assert [path.read_text() for path in existing_files] == ["# mine\n"] * 2
    assert "a course already" in run_riskclust(tmp_path, "init", ".", fails=True)


def test_init_with_invalid_roster_creates_nothing(tmp_path):
    write_file(tmp_path / "class.csv", "name,year\nStudent One,2\n")
    assert "no id column" in run_riskclust(
        tmp_path, "init", "c", "--roster", "class.csv", fails=True
    )
    assert not (tmp_path / "c").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["release", "risk"], "assignments are: cluster-predictors, hw,"),
        (["release", "risk-profile"], "Did you mean 'risk-profiles'?"),
        (["solve", "risk-profiles", "--student", "0007"], "Did you mean '007'?"),
        (["release", "hw"], "no exercise 'centriod'. Did you mean 'centroid'?"),
        (["solve", "risk-profiles", "--student", "../x"], "not on the roster"),
    ],
)
def test_invalid_argument_prints_one_line(course_root, arguments, cause):
    write_file(
        course_root / "assignments" / "hw.toml", 'title = "Homework"\nexercises = ["centriod"]'
    )
    (line,) = run_riskclust(course_root, *arguments, fails=True).splitlines()
    assert cause in line


@pytest.mark.parametrize(("year", "warned"), [(2020, True), (2220, False)])
def test_release_warns_of_a_due_date_that_has_passed(course_root, year, warned):
    text = f'title = "Homework"\nexercises = ["centroid"]\ndue = {year}-03-01'
    write_file(course_root / "assignments" / "hw.toml", text)
    assert ("has passed" in run_riskclust(course_root, "release", "hw")) == warned


def test_commands_find_course_from_any_subdirectory(course_root, tmp_path):
    assert "not a riskclust course" in run_riskclust(tmp_path, "release", "hw", fails=True)
    assert "007\tStudent One\tone@example.edu" in run_riskclust(course_root / "source", "roster")
    assert "fleet-center" in run_riskclust(course_root / "source", "exercises")
    assert "fleet-center" not in run_riskclust(tmp_path, "exercises")


def test_a_worked_paper_earns_every_automatic_mark(course_root):
    text = 'title = "Homework"\nexercises = ["portfolio-scale", "read-elbow", "explain-k"]\n'
    write_file(course_root / "assignments" / "hw.toml", f"{text}per_student = true\npoints = 20")
    built = release_assignment(course_root, "hw")[1].release
    run_riskclust(course_root, "solve", "hw", "--student", "s2")
    submit_notebook(
        course_root, "s2", "hw", json.loads((course_root / "solutions/s2/hw.ipynb").read_bytes())
    )
    submit_notebook(course_root, "s3", "hw", read_released_notebook(course_root, "hw"))
    _, worked, blank = grade_assignment(course_root, "hw", unconfined=bool(CONFINEMENT)).results
    assert worked.score == pytest.approx(sum(part.points for part in built.parts))
    assert (worked.max_score, worked.is_complete) == (20, False)
    assert (blank.score, blank.is_complete) == (0, True)


def test_demo_class_gets_expected_scores(tmp_path, monkeypatch):
    demos, make = [], demo.create_demo
    monkeypatch.setattr(
        demo, "create_demo", lambda *a, **k: demos.append(make(*a, **k)) or demos[0]
    )
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "a test says so")
    output = run_riskclust(tmp_path, "demo", "--students", 10)
    rows = read_table(tmp_path / "riskclust-demo/grades/risk-profiles.csv")
    scores = {row["student"]: float(row["score"]) if row["score"] else None for row in rows}
    assert scores == demos[0].expected_scores
    assert [row["status"] for row in rows[2:5]] == ["missing", "unreadable", "review"]
    upload = read_table(tmp_path / "riskclust-demo/grades/risk-profiles-upload.csv")
    assert demos[0].expected_scores["s006"] == 10  # typed with curly quotation marks
    assert [row["Risk profiles (901)"] for row in upload if row["SIS User ID"] == "s006"] == [
        "83.33"
    ]
    assert "not empty" in run_riskclust(tmp_path, "demo", fails=True)

    root = tmp_path / "riskclust-demo"
    before = {row["student"]: row for row in read_table(root / "grades/fleets.csv")}
    assert "is computed" in before["s002"]["reason"]
    assert "To mark by hand" in before["s003"]["reason"]
    unmarked_count = sum("" in list(row.values())[5:] for row in before.values())
    assert "s002 (review)" in output
    assert f"To mark by hand: the answers of {unmarked_count} students." in output
    for line in output.partition("Then try these")[2].splitlines():
        if line.startswith("  riskclust") and " review " not in line:
            assert "No result changes" not in run_riskclust(root, *line.split()[1:])
    after = {row["student"]: row for row in read_table(root / "grades/fleets.csv")}
    assert [(r["s001"]["status"], r["s001"]["fleet-spread"]) for r in (before, after)] == [
        ("review", "0"),
        ("graded", "1"),
    ]
    assert read_table(root / "grades/totals.csv")[2]["risk-profiles"] == "excused"
    assert (root / "grades/fleets-feedback.zip").is_file()
