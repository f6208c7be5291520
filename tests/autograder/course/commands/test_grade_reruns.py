"""Interrupted and repeated runs of `grade`, and marks between runs."""

import json
import shutil
import subprocess
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

import psutil
import pytest

from autograder.course import workspace
from autograder.course.grading import code_digest
from autograder.course.grading.record import read_grading_record
from autograder.course.pipeline import autograde, outputs
from tests.autograder.course.grading.helpers import (
    Course,
    get_outcome,
    make_essay_cell,
    make_homework_cells,
    make_locked_cell,
    make_test_cell,
    needs_confinement,
    uses_any_sandbox,
)
from tests.autograder.course.helpers import write_file

pytestmark = uses_any_sandbox


@pytest.fixture
def course(ordinary_course):
    return ordinary_course


def get_outcomes(rows):
    return {student: get_outcome(row) for student, row in rows.items()}


def set_manual_score(course, student, cell, score):
    """Set a score in the gradebook, as the formgrader does."""
    with course.open_gradebook() as gradebook:
        grade = gradebook.find_grade(cell, "hw1", "hw1", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        gradebook.db.commit()


@needs_confinement
def test_a_killed_run_is_finished_by_the_next(course):
    for number in range(10):
        paper = (
            course.make_correct_notebook().set_source("a2", "x = 0")
            if number % 2
            else course.make_correct_notebook()
        )
        course.submit_file(f"s{number}", paper.add_cell("a1", "import time; time.sleep(0.15)"))
    command = [sys.executable, "-m", "autograder", "grade", "hw1"]
    run = psutil.Popen(command, cwd=course.root, stderr=subprocess.DEVNULL)
    while run.poll() is None and not list(course.root.glob("grades/records/hw1/s*.json")):
        time.sleep(0.01)
    descendants = run.children(recursive=True)
    run.kill()
    run.wait()
    _, survivors = psutil.wait_procs(descendants, timeout=0.2)
    deadline = time.monotonic() + 10
    while any(map(_is_alive, survivors)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert descendants and not any(map(_is_alive, survivors))

    finished = len(list(course.root.glob("grades/records/hw1/s*.json")))
    assert get_outcomes(course.run_grade()) == {
        f"s{n}": ("graded", 5 if n % 2 else 7) for n in range(10)
    }
    assert f"({10 - finished} new or changed)" in course.last_result.output


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_concurrent_run_is_refused(course):
    course.submit_file("s1", course.make_correct_notebook())
    with workspace.open_locked_gradebook(workspace.load_course_directory(course.root)):
        refused = course.invoke_grade()
    assert refused.exit_code == 1
    assert "Another riskclust command" in refused.output
    assert not (course.root / "autograded").exists()


def test_only_changed_submissions_are_regraded(course):
    wrong = course.make_correct_notebook().set_source("a3", "x = 0")
    for student in ("same", "better", "stamped", "corrupt", "gone", "cleared"):
        course.submit_file(student, wrong)
    course.submit_file("stamped", "2030-01-01 00:00:00 UTC", "timestamp.txt")
    course.submit_file("mended", b"{")
    assert get_outcome(course.run_grade()["mended"]) == ("unreadable", None)
    previous_copy = course.get_autograded_path("corrupt").read_bytes()

    for student in ("better", "stamped", "mended"):
        course.submit_file(student, course.make_correct_notebook())
    course.submit_file("corrupt", bytes(course.make_correct_notebook())[:500])
    shutil.rmtree(course.root / "submitted/gone")
    shutil.rmtree(course.root / "autograded/cleared")
    expected = dict.fromkeys(["better", "stamped", "mended"], ("graded", 7))
    expected |= dict.fromkeys(["same", "cleared"], ("graded", 3))
    expected |= dict.fromkeys(["corrupt", "gone"], ("review", 3))
    assert get_outcomes(course.run_grade()) == expected
    assert "(5 new or changed)" in course.last_result.output
    assert "cut short" in course.read_table()["corrupt"]["reason"]
    assert course.get_autograded_path("corrupt").read_bytes() == previous_copy
    assert course.get_autograded_path("cleared").exists()

    assert get_outcomes(course.run_grade()) == expected
    assert "(0 new or changed)" in course.last_result.output


def test_manual_mark_is_final_until_answer_changes(tmp_path, monkeypatch):
    course = Course.create_ordinary(
        tmp_path, {"hw1": [*make_homework_cells(), make_essay_cell("why", 3)]}
    )

    def make_notebook(why="Because."):
        return course.make_correct_notebook().set_source("why", why).set_source("a2", "x = 1.41")

    for student in ("same", "reworded", "recoded"):
        course.submit_file(student, make_notebook())
    course.submit_file("silent", course.make_correct_notebook())
    rows = course.run_grade()
    assert (get_outcome(rows["same"]), rows["same"]["why"]) == (("review", 5), "")
    assert (get_outcome(rows["silent"]), rows["silent"]["why"]) == (("graded", 7), "0")

    for student in ("same", "reworded", "recoded"):
        set_manual_score(course, student, "why", 2.5)
        set_manual_score(course, student, "t2", 1)
    course.submit_file("same", make_notebook().add_cell("a1", "print('more working')"))
    course.submit_file("reworded", make_notebook("Another reason."))
    course.submit_file("recoded", make_notebook().set_source("a2", "x = 99"))
    for step in ((autograde, "write_autograded"), (outputs, "write_marks")):
        with monkeypatch.context() as patch:  # killed before the records, then before the gradebook
            patch.setattr(*step, lambda *_: sys.exit(9))
            assert course.invoke_grade().exit_code == 9
    assert get_outcomes(course.run_grade()) == {
        "same": ("graded", 8.5),
        "reworded": ("review", 8.5),
        "recoded": ("review", 8.5),
        "silent": ("graded", 7),
    }

    set_manual_score(course, "reworded", "why", 2.5)
    with course.open_gradebook() as gradebook:
        gradebook.find_comment("why", "hw1", "hw1", "same").manual_comment = "Well put."
        gradebook.db.commit()
    rows = course.run_grade("--force")
    assert (rows["reworded"]["status"], rows["recoded"]["status"]) == ("graded", "review")
    assert course.read_feedback("same").count("Well put.") == 1


def test_a_corrected_test_is_applied(course):
    course.submit_file("rounded", course.make_correct_notebook().set_source("a2", "x = 1.41"))
    course.submit_file("excused", course.make_correct_notebook().set_source("a3", "x = 0"))
    assert get_outcome(course.run_grade()["rounded"]) == ("graded", 5)
    set_manual_score(course, "excused", "t3", 3)
    released = (course.root / "release/hw1/hw1.ipynb").read_bytes()

    cells = make_homework_cells()
    cells[6] = make_test_cell("t2", "assert round(x, 2) == 1.41", 3)
    course.write_source(cells)
    assert get_outcomes(course.run_grade()) == {"rounded": ("graded", 8), "excused": ("graded", 7)}
    assert (course.root / "release/hw1/hw1.ipynb").read_bytes() == released
    with course.open_gradebook() as gradebook:
        assert gradebook.find_submission("hw1", "rounded").max_score == 8


def test_a_corrected_test_reaches_an_earlier_result_and_new_failures_are_named(course):
    course.submit_file("rounded", course.make_correct_notebook().set_source("a2", "x = 1.41"))
    course.submit_file(
        "nested",
        course.make_correct_notebook().set_source("a2", "from root import x"),
        "work/hw1.ipynb",
    )
    course.submit_file("nested", "x = 2**0.5", "work/root.py")
    assert get_outcomes(course.run_grade()) == {"rounded": ("graded", 5), "nested": ("graded", 7)}
    course.submit_file("rounded", b"{")
    course.submit_file("nested", b"{", "work/hw1.ipynb")
    cells = make_homework_cells()
    cells[6] = make_test_cell("t2", "assert round(x, 2) == 1.41", 3)
    course.write_source(cells)
    rows = course.run_grade()
    assert get_outcome(rows["rounded"]) == ("review", 8)
    assert "Check the marks" not in rows["rounded"]["reason"]
    assert "Check the marks for t2." in rows["nested"]["reason"]
    assert "Check the marks for t2." in course.run_grade("--timeout", "40")["nested"]["reason"]


def test_any_code_that_decides_a_mark_changes_the_digest(tmp_path, monkeypatch):
    monkeypatch.setattr(code_digest, "__file__", tmp_path / "autograder/course/grading/a.py")
    digests = {code_digest.compute_code_digest.__wrapped__()}
    directories = [
        "bank/shared",
        "course/assignments",
        "in_notebook",
        "marking",
        "parser",
        ".",
        "../riskclust",
    ]
    for directory in directories:
        write_file(tmp_path / "autograder" / directory / "rule.py", directory)
        digests.add(code_digest.compute_code_digest.__wrapped__())
    assert len(digests) == len(directories) + 1


def test_exercise_marks_follow_corrected_key_and_survive_broken_setup(tmp_path):
    course = Course.create_with_exercises(tmp_path)
    for student in ("eight", "excused", "corrupt"):
        course.submit_file(student, course.load_released().set_source("three-answer", "x = 2, 8"))
    assert set(get_outcomes(course.run_grade()).values()) == {("graded", 0)}
    set_manual_score(course, "excused", "two-check", 2)
    course.submit_file("corrupt", b"")

    exercises = tmp_path / "exercises/three.py"
    exercises.write_text(exercises.read_text().replace('"x", pair,', '"x", pair + [0, 1],'))
    expected = {"eight": ("graded", 4), "excused": ("graded", 6), "corrupt": ("review", 4)}
    assert get_outcomes(course.run_grade()) == expected

    source = tmp_path / "source/hw1/hw1.ipynb"
    source.write_bytes(source.read_bytes().replace(b"import numpy as", b"import no_such as"))
    assert "The instructor's cell setup raised ModuleNotFoundError" in course.invoke_grade().output
    with course.open_gradebook() as gradebook:
        assert gradebook.find_submission("hw1", "excused").score == 6


@pytest.mark.parametrize(
    ("code", "cause"), [("open('data.csv')", "FileNotFoundError"), ("while 1: pass", "time limit")]
)
def test_broken_setup_cell_stops_grading(course, code, cause):
    course.submit_file("s1", course.make_correct_notebook())
    course.write_source([make_locked_cell("setup", code), *make_homework_cells()[1:]])
    failed = course.invoke_grade("--timeout", "0.3")
    assert failed.exit_code == 1
    assert "The instructor's cell setup" in failed.output
    assert cause in failed.output
    with course.open_gradebook() as gradebook:
        assert gradebook.assignment_submissions("hw1") == []


def test_setup_that_fails_for_one_student_gives_no_score(course):
    flaky = "import os\nassert not os.path.exists('flake')\n"
    course.write_source(
        [
            make_locked_cell("setup", flaky + make_homework_cells()[0].source),
            *make_homework_cells()[1:],
        ]
    )
    for student in ("lucky", "unlucky"):
        course.submit_file(student, course.make_correct_notebook())
    flake = course.submit_file("unlucky", "", "flake")
    assert course.invoke_grade().exit_code == 1
    assert get_outcomes(course.read_table()) == {
        "lucky": ("graded", 7),
        "unlucky": ("review", None),
    }
    flake.unlink()
    assert get_outcome(course.run_grade()["unlucky"]) == ("graded", 7)


def test_a_test_that_the_solution_fails_gives_no_zero(course):
    cells = make_homework_cells()
    cells[6] = make_test_cell("t2", "assert x == 1.5", 2)
    course.write_source(cells)
    course.submit_file("s1", course.make_correct_notebook())
    row = course.run_grade()["s1"]
    assert (row["status"], row["t2"]) == ("review", "")
    assert "With the instructor's own solution, the test t2" in course.last_result.output


def test_a_longer_time_limit_is_remembered(course):
    (course.root / "nbgrader_config.py").write_text("c.Execute.timeout = 1")
    course.submit_file(
        "slow",
        course.make_correct_notebook().set_source("a2", "import time; time.sleep(1.2); x = 2**0.5"),
    )
    assert get_outcome(course.run_grade()["slow"]) == ("graded", 5)
    assert get_outcome(course.run_grade("--timeout", "9")["slow"]) == ("graded", 7)
    assert get_outcome(course.run_grade()["slow"]) == ("graded", 7)


def test_nbgraders_late_penalty_follows_extensions(course):
    (course.root / "nbgrader_config.py").write_text("c.LateSubmissionPlugin.penalty_method='zero'")
    times = {"early": "2030-03-01 11:59:00 UTC", "late": "2030-03-01 09:00:00 -0500", "odd": "soon"}
    for student, stamp in times.items():
        course.submit_file(student, course.make_correct_notebook())
        course.submit_file(student, stamp, "timestamp.txt")
    with course.open_gradebook() as gradebook:
        gradebook.update_or_create_assignment("hw1", duedate=datetime(2030, 3, 1, 12))
    rows = course.run_grade()
    assert get_outcomes(rows) == {
        "early": ("graded", 7),
        "late": ("graded", 0),
        "odd": ("review", 7),
    }
    assert "2 hours late" in rows["late"]["reason"]
    with course.open_gradebook() as gradebook:
        submission = gradebook.find_submission("hw1", "late")
        assert submission.late_submission_penalty == 7
        submission.extension = timedelta(hours=3)
        gradebook.db.commit()
    assert get_outcome(course.run_grade()["late"]) == ("graded", 7)


@pytest.mark.skipif(sys.platform != "linux", reason="needs the setsid command")
def test_grading_without_sandbox_requires_unconfined_and_no_fork(course, monkeypatch):
    course.submit_file("right", course.make_correct_notebook())
    stray = "import subprocess, sys\nsubprocess.run('setsid sleep 42.5 &', shell=True)"
    course.submit_file(
        "exits", course.make_correct_notebook().set_source("a2", f"{stray}\nimport os; os._exit(0)")
    )
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "that needs Linux")
    monkeypatch.setattr(Course, "sandbox_options", ())
    monkeypatch.delattr("os.fork")
    refused = course.invoke_grade()
    assert refused.exit_code == 1
    assert "--unconfined" in refused.output
    assert len(refused.output.strip().splitlines()) == 1
    assert get_outcomes(course.run_grade("--unconfined")) == {
        "right": ("graded", 7),
        "exits": ("graded", 5),
    }
    assert ["sleep", "42.5"] not in [p.info["cmdline"] for p in psutil.process_iter(["cmdline"])]


def test_invalid_assignment_or_course_is_reported(course, tmp_path_factory):
    assert "no assignment 'hw2' (it has: hw1)" in Course(course.root, "hw2").invoke_grade().output
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    assert "no gradebook.db" in Course(elsewhere).invoke_grade().output
    assert list(elsewhere.iterdir()) == []
    course.write_source(make_homework_cells()[:-1])
    assert "disagree about the cell 't3'" in course.invoke_grade().output


def test_a_version_1_record_opens_and_a_newer_one_is_refused(tmp_path):
    stored = Path(__file__).with_name("record-v1.json")
    record = read_grading_record(stored)
    assert record.questions[0].steps[0].slip == "divided-by-variance"
    assert record.questions[0].work[0].source == 'z = "(1/2, -1/5)"'
    assert record.outdated == {"hw1/standardize-check": 0.5}
    (newer := tmp_path / "s1.json").write_text(json.dumps({"version": 4}))
    with pytest.raises(ValueError, match="Upgrade riskclust"):
        read_grading_record(newer)
