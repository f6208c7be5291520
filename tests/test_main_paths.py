"""What a candidate and an instructor do first, by real commands and with no flag.

CI runs this file with Windows Python too.
"""

import csv
import json
import os
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.thorough

ROSTER = "id,first name,last name\n007,Student,Żółć\n012,Student,学生\n020,Student,Ölçek\n"
SETTINGS = 'title = "Devoir Ω"\nexercises = ["center-and-wcss", "read-elbow"]'


def run_python(directory, *arguments):
    """Run Python, and return its output through a pipe, which on Windows has code page 1252."""
    process = subprocess.run(
        [sys.executable, *arguments],
        cwd=directory,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def run_riskclust(directory, *arguments):
    return run_python(directory, "-m", "autograder", *arguments)


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def test_study_copies_lessons_and_one_runs(tmp_path):
    run_riskclust(tmp_path, "study", "lekcje żółte", "--no-launch")
    directory = tmp_path / "lekcje żółte"
    lesson = nbformat.read(directory / "02_kmeans_by_hand.ipynb", 4)
    lesson.cells.append(nbformat.v4.new_code_cell("practice('tie').check(nearest='tie').score"))
    NotebookClient(lesson, resources={"metadata": {"path": str(directory)}}).execute()
    assert lesson.cells[-1].outputs[0].data["text/plain"] == "1"


def test_partial_check_persists_across_processes(tmp_path):
    form = "from autograder import practice; from autograder.study.form import Form;"
    form += "form = Form(practice('center-and-wcss'));"
    run_python(
        tmp_path, "-c", form + "form.dispatch_action('check', '', {'center': ['1', '\\u22120']})"
    )
    assert (
        run_python(tmp_path, "-c", form + "print('Correct.' in str(form.render_view()))").strip()
        == "True"
    )


def test_init_release_and_grade(tmp_path):
    (tmp_path / "class.csv").write_text(ROSTER, encoding="utf-8")
    run_riskclust(tmp_path, "init", "kurs ż", "--roster", "class.csv")
    root = tmp_path / "kurs ż"
    assert "Student 学生" in run_riskclust(root, "roster")
    (root / "assignments/hw.toml").write_text(SETTINGS, encoding="utf-8")
    run_riskclust(root, "release", "hw")
    notebook = json.loads((root / "release/hw/hw.ipynb").read_bytes())
    cells = {cell["metadata"]["nbgrader"]["grade_id"]: cell for cell in notebook["cells"]}
    (tmp_path / "work").mkdir()
    for student, center in [("007", "“(1, −0)”"), ("012", "np.mean([[0, 0], [2, 0]], axis=0)")]:
        cells["center-and-wcss-answer"]["source"] = f"center = {center}\r\nwcss = 2"
        (tmp_path / f"work/{student}_ż.ipynb").write_text(json.dumps(notebook), encoding="utf-8")

    run_riskclust(root, "grade", "hw", "../work")
    rows = read_table(root / "grades/hw.csv")
    assert (rows["007"]["status"], rows["007"]["score"]) == ("graded", "3")
    assert rows["020"]["status"] == "missing"
    assert "Żółć" in (root / "feedback/007/hw/hw.html").read_text(encoding="utf-8")
    if sys.platform != "linux":
        assert (rows["012"]["status"], rows["012"]["center-and-wcss"]) == ("review", "")
        with (root / "grades/hw.csv").open(encoding="utf-8"):  # as Excel holds it
            assert "hw.csv" in run_riskclust(root, "grade", "hw", "--unconfined")
        run_riskclust(root, "grade", "hw")
        assert read_table(root / "grades/hw.csv")["012"]["score"] == "3"


def test_demo_gives_every_status(tmp_path):
    run_riskclust(tmp_path, "demo", "--students", "14")
    rows = read_table(tmp_path / "riskclust-demo/grades/risk-profiles.csv").values()
    assert {row["status"] for row in rows} == {"graded", "review", "unreadable", "missing"}
