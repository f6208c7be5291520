"""What each step of `grade` writes, and what happens to a change that arrives between two steps."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from autograder.course import workspace
from autograder.course.commands import grade as grade_command
from autograder.course.paths import AssignmentPaths
from autograder.course.pipeline.results import compute_results
from autograder.course.pipeline.session import GradingSession
from autograder.course.reports.revision import are_outputs_current
from tests.autograder.course.grading.helpers import get_outcome
from tests.autograder.course.grading.typed_course import ANSWERS_BY_STUDENT, WRITTEN_CELL
from tests.autograder.course.helpers import run_riskclust, write_file

STEPS = (
    "import_gradebook_edits",
    "import_submissions",
    "autograde_changed",
    "compute_results",
    "write_outputs",
)
EXPORT = "Student,ID,SIS User ID,Homework (12)\n    Points Possible,,,10.00\n" + "".join(
    f'"{student}, Student",{number},{student},\n'
    for number, student in enumerate(ANSWERS_BY_STUDENT, 901)
)


def read_files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def list_changes(before, after):
    """Return the top-level name of each file that differs, or two levels within grades/."""
    changed = (name.split("/") for name, _ in before.items() ^ after.items())
    return {"/".join(parts[: 2 if parts[0] == "grades" else 1]) for parts in changed}


def get_paths(course):
    return AssignmentPaths(workspace.load_course_directory(course.root), "hw1")


def run_after_step(monkeypatch, name, action):
    step = getattr(grade_command, name)

    def run_step(*arguments):
        value = step(*arguments)
        value = list(value) if name == "compute_results" else value
        action()
        return value

    monkeypatch.setattr(grade_command, name, run_step)


def test_each_step_writes_only_its_own_files(typed_course, monkeypatch, tmp_path):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    write_file(
        tmp_path / "download/s2/hw1.ipynb",
        bytes(typed_course.make_typed_notebook(twice="5")).decode(),
    )
    export = write_file(tmp_path / "export.csv", EXPORT)
    states = [read_files(typed_course.root)]
    for name in STEPS:
        run_after_step(monkeypatch, name, lambda: states.append(read_files(typed_course.root)))
    typed_course.run_grade(tmp_path / "download", "--fill", export)
    changes = [names - {".riskclust.lock"} for names in map(list_changes, states, states[1:])]
    assert dict(zip(STEPS, changes, strict=True)) == {
        "import_gradebook_edits": {"decisions", "gradebook.db"},
        "import_submissions": {"roster.json", "gradebook.db", "submitted", "superseded"},
        "autograde_changed": {"autograded", "grades/records"},
        "compute_results": set(),
        "write_outputs": {
            "gradebook.db",
            "feedback",
            "grades/hw1.csv",
            "grades/hw1-report.html",
            "grades/hw1-upload.csv",
            "grades/lms",
            "grades/records",  # the revision
        },
    }


def test_reading_results_writes_nothing_despite_pending_changes(typed_course):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    execute_sql(typed_course, "DROP TABLE riskclust_roster_1; DROP TABLE riskclust_due_1")
    paths, before = get_paths(typed_course), read_files(typed_course.root)
    with workspace.open_gradebook(paths.course) as gradebook:
        session = GradingSession(paths, gradebook, timeout=99, unconfined=False)
        results = [scored.result for scored in compute_results(session, session.list_students())]
        gradebook.commit()
    assert {result.student for result in results} >= set(ANSWERS_BY_STUDENT)
    assert read_files(typed_course.root) == before


def test_formgrader_edit_during_grading_is_retained(typed_course, monkeypatch):
    export = write_file(typed_course.root / "export.csv", EXPORT)
    with monkeypatch.context() as patch:
        run_after_step(
            patch, STEPS[2], lambda: typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
        )
        typed_course.run_grade("--fill", export)
    assert "was changed during this run" in typed_course.last_result.output
    assert not (typed_course.root / "grades/hw1-upload.csv").exists()
    assert get_outcome(typed_course.run_grade()["007"]) == ("graded", 9)


@pytest.mark.parametrize("step", STEPS)
def test_decision_pulled_during_grading_is_included_or_removes_upload(
    typed_course, monkeypatch, tmp_path, step
):
    colleague = typed_course.copy_to(tmp_path / "colleague")
    colleague.open_service().excuse_student("s2")
    directories = colleague.root / "decisions", typed_course.root / "decisions"
    run_after_step(monkeypatch, step, lambda: shutil.copytree(*directories, dirs_exist_ok=True))
    table = typed_course.run_grade("--fill", write_file(typed_course.root / "export.csv", EXPORT))
    is_included = step in STEPS[:2]
    assert (table["s2"]["status"] == "excused") == is_included
    assert (typed_course.root / "grades/hw1-upload.csv").exists() == is_included
    assert are_outputs_current(get_paths(typed_course)) == is_included


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE grade SET manual_score = 1",
        "UPDATE grade SET extra_credit = 1",
        "UPDATE comment SET manual_comment = 'Good.'",
        "UPDATE submitted_notebook SET flagged = 1",
        "UPDATE submitted_assignment SET extension = '1970-01-02 00:00:00.000000'",
        "UPDATE assignment SET duedate = '2031-01-01 00:00:00.000000'",
    ],
)
def test_any_command_removes_upload_after_gradebook_edit(typed_course, statement):
    typed_course.run_grade("--fill", write_file(typed_course.root / "export.csv", EXPORT))
    assert "out of date" not in run_riskclust(typed_course.root, "roster")
    execute_sql(typed_course, statement)
    assert "out of date" in run_riskclust(typed_course.root, "roster")
    assert not (typed_course.root / "grades/hw1-upload.csv").exists()


def execute_sql(course, script):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        database.executescript(script)


def test_restored_gradebook_of_earlier_release_keeps_late_penalty(typed_course):
    expected = typed_course.read_outcomes("late")
    execute_sql(
        typed_course,
        """UPDATE submitted_assignment SET timestamp = '2030-01-01 00:00:00.000000';
        UPDATE riskclust_shown_1
        SET shown = json_remove(shown, '$.version', '$.has_time', '$.submitted_at')""",
    )
    typed_course.run_grade()
    assert typed_course.read_outcomes("late") == expected == [("graded", 4.8)]


def test_time_set_in_gradebook_survives_regrade_of_same_download(typed_course):
    (typed_course.root / "submitted/late/hw1/timestamp.txt").unlink()
    write_file(typed_course.root / "submitted/late/hw1/.download.json", '{"account": "Canvas 901"}')
    assert get_outcome(typed_course.run_grade()["late"]) == ("graded", 6)
    execute_sql(
        typed_course, "UPDATE submitted_assignment SET timestamp = '2030-03-02 09:00:00.000000'"
    )
    assert get_outcome(typed_course.run_grade("--force")["late"]) == ("graded", 5.4)


def test_manual_mark_moves_with_misfiled_work_and_is_uploaded(typed_course, tmp_path):
    notebook = bytes(typed_course.make_typed_notebook(why="Exposure.")).decode()
    download = write_file(tmp_path / "download/newcomer_990_1_hw1.ipynb", notebook).parent
    typed_course.run_grade(download)
    typed_course.run_command("mark", WRITTEN_CELL, 3, "--student", "canvas-990")
    export = write_file(tmp_path / "export.csv", EXPORT + "Newcomer,990,,\n")
    assert get_outcome(typed_course.run_grade(download, "--fill", export)["990"]) == ("graded", 9)
    assert "Newcomer,990,,9.00" in (typed_course.root / "grades/hw1-upload.csv").read_text("utf-8")


def test_upload_survives_rejected_groups_file_but_not_edited_plugin(typed_course, tmp_path):
    typed_course.run_grade("--fill", write_file(typed_course.root / "export.csv", EXPORT))
    groups = write_file(tmp_path / "download/groups.csv", "a,b\n1,2\n")
    assert typed_course.invoke_grade(groups.parent, "--groups", groups).exit_code == 1
    assert (typed_course.root / "grades/hw1-upload.csv").exists()
    write_file(typed_course.root / "late.py", "")
    assert "out of date" in run_riskclust(typed_course.root, "roster")


def test_totals_survive_records_of_assignment_that_gradebook_lacks(typed_course):
    write_file(typed_course.root / "grades/records/removed/s2.json", "{}")
    write_file(typed_course.root / "grades/removed.csv", "")
    run_riskclust(typed_course.root, "totals", "hw1")
    assert (typed_course.root / "grades/totals.csv").exists()
