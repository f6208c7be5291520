"""`init --from`, a second marker's clone, and an interrupted `init`."""

import csv
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest

from autograder.course import workspace
from autograder.course.commands import demo, demo_homework, init
from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.roster import load_roster
from tests.autograder.course.grading.helpers import Course, make_homework_cells
from tests.autograder.course.helpers import CLASS_LIST, run_riskclust, write_file

STORED = Path(__file__).parents[3] / "stored"
WRITTEN = "fleet-center.caution"


def read_files(root):
    paths = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def read_secret(root):
    return tomllib.loads((root / "course.toml").read_text())["secret"]


def test_init_from_copies_instructor_files_and_no_student_data(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    with zipfile.ZipFile(STORED / "course-1.zip") as archive:
        archive.extractall(old)
    people = "id,first name,last name,email\nqx7741,Student,Zyxwv,zyxwv@example.edu\n"
    run_riskclust(old, "roster", write_file(old / "class.csv", people))
    settings = 'title = "Two"\nexercises = ["fleet-center"]\nper_student = true\ndue = 2020-03-01'
    write_file(old / "assignments/two.toml", settings)
    run_riskclust(old, "release", "two")
    shutil.copy(old / "source/two/two.ipynb", old / "source/two/two-Copy1.ipynb")
    write_file(old / "source/ps1/ps1.ipynb", '{"cells": [], "metadata": {}}')
    write_file(old / "source/ps1/data/claims.csv", "n\n1\n")
    write_file(old / "exercises/draft.py", "def (")
    with (old / "nbgrader_config.py").open("a") as file:
        file.write("c.CourseDirectory.student_id_exclude = 'qx7741'\n")
    before = read_files(old)

    output = run_riskclust(tmp_path, "init", "new", "--from", "old")
    assert read_files(old) == before
    assert "two.toml has its old due date, 2020-03-01" in output
    assert "generate_assignment`: ps1" in output and "settings of your own" in output
    copied = {name for name, content in read_files(new).items() if before.get(name) == content}
    assert copied == {
        *("assignments/hw.toml", "assignments/two.toml"),
        *("exercises/example.py", "exercises/draft.py"),
        *("source/ps1/ps1.ipynb", "source/ps1/data/claims.csv"),
    }
    everything = ascii(read_files(new)).casefold()
    assert not [word for word in ("qx7741", "zyxwv", read_secret(old)) if word in everything]
    assert run_riskclust(new, "roster") == "The roster is empty.\n"
    run_riskclust(new, "roster", write_file(tmp_path / "class.csv", CLASS_LIST))
    assert "3 papers" in run_riskclust(new, "release", "two")


def test_init_from_non_course_directory_creates_nothing(tmp_path):
    assert "not a course" in run_riskclust(tmp_path, "init", "new", "--from", ".", fails=True)
    assert not read_files(tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("writes", [3, 8, 11, 18])
def test_interrupted_init_can_be_repeated(tmp_path, new_course, monkeypatch, writes):
    class_list, replace, done = write_file(tmp_path / "class.csv", CLASS_LIST), Path.replace, []

    def interrupt_replace(temporary_path, path):
        done.append(path)
        if len(done) == writes:
            raise KeyboardInterrupt
        return replace(temporary_path, path)

    monkeypatch.setattr(Path, "replace", interrupt_replace)
    with pytest.raises(KeyboardInterrupt):
        init.create_course(tmp_path / "course", class_list)
    assert init.create_course(tmp_path / "course", class_list) == []
    assert read_files(tmp_path / "course").keys() == read_files(new_course).keys()
    assert len(load_roster(tmp_path / "course")) == 3


def test_student_removed_in_nbgrader_leaves_roster(course_root):
    with workspace.open_gradebook(workspace.load_course_directory(course_root)) as gradebook:
        gradebook.delete_rows("student", id="s2")
        gradebook.commit()
    assert [student.id for student in load_roster(course_root)] == ["007", "s3"]


@pytest.mark.thorough
def test_a_copy_with_no_gradebook_grades_an_ordinary_assignment(course_root, tmp_path):
    course = Course(course_root)
    course.write_source(make_homework_cells())
    course.generate_assignment()
    write_file(tmp_path / "work/007_hw1.ipynb", bytes(course.make_correct_notebook()).decode())
    shutil.rmtree(course_root / "release")
    (course_root / "gradebook.db").unlink()
    scores = {
        s: row["score"] for s, row in course.run_grade(tmp_path / "work", "--unconfined").items()
    }
    assert scores == {"007": "7", "s2": "", "s3": ""}


def run_git(root, *arguments):
    identity = "-c", "user.name=Marker", "-c", "user.email=marker@example.edu"
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit_all(root):
    run_git(root, "add", "-A")
    run_git(root, "commit", "-m", "Mark")


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_two_markers_go_from_one_download_to_one_upload(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "a test says so")
    demo_course = demo.create_demo(first := tmp_path / "first", 6, faults=False, per_student=True)
    arguments = (
        "grade",
        "fleets",
        demo_homework.add_homework(demo_course),
        "--fill",
        demo_course.export,
    )
    run_riskclust(first, *arguments)
    write_file(first / "unzipped download/work.pdf", "%PDF")
    run_git(first, "init")
    commit_all(first)
    assert {name.partition("/")[0] for name in run_git(first, "ls-files").split()} == {
        *(".gitignore", "course.toml", "nbgrader_config.py", "roster.json"),
        *("assignments", "decisions", "exercises", "papers", "source"),
    }

    run_git(tmp_path, "clone", first, second := tmp_path / "second")
    run_riskclust(second, *arguments)
    run_riskclust(second, "grade", "risk-profiles", demo_course.download)
    assert run_git(second, "status", "--short") == ""
    assert read_files(second / "grades")["fleets.csv"] == read_files(first / "grades")["fleets.csv"]
    for root, student, ticks in ((first, "s003", [1]), (second, "s006", [1, 2])):
        open_decision_service(root, "fleets").mark_by_rubric(student, WRITTEN, ticks)
        run_riskclust(root, "roster", write_file(tmp_path / "late.csv", f"id\n{student}b\n"))
        commit_all(root)
    run_git(first, "pull", "--no-rebase", "--no-edit", second)
    run_riskclust(first, "grade", "fleets", "--lms-unchanged")

    with (first / "grades/fleets.csv").open(encoding="utf-8") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    marked = [rows[student] for student in ("s003", "s006")]
    assert [(r["status"], r["fleet-center-written-caution"]) for r in marked] == [
        ("graded", "1"),
        ("graded", "2"),
    ]
    assert rows["s006b"]["status"] == "missing"
    upload = (first / "grades/fleets-upload.csv").read_text(encoding="utf-8")
    assert f"s006,Demo,{20 * float(marked[1]['score']):.2f}" in upload


@pytest.mark.skipif(not shutil.which("git"), reason="it needs git")
def test_existing_gitignore_gains_student_data_patterns(tmp_path):
    write_file(tmp_path / ".gitignore", "*.log\n")
    init.create_course(tmp_path)
    canvas, moodle = "submissions (1)/a_1_2_hw.ipynb", "hw/A B_4_assignsubmission_file/hw.ipynb"
    private = [canvas, moodle, "export.csv", "submitted/s2/hw/hw.ipynb", "grades/hw-report.html"]
    for name in [*private, "notes/week1.md"]:
        write_file(tmp_path / name, "text")
    run_git(tmp_path, "init")
    unignored = run_git(tmp_path, "ls-files", "--others", "--exclude-standard").splitlines()
    assert "notes/week1.md" in unignored and not set(private) & set(unignored)
