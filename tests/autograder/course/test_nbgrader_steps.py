"""A round trip through nbgrader with its default configuration: nbgrader_config.py is deleted."""

import csv
import json
import shutil

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import CsvExportPlugin
from nbgrader.validator import Validator
from traitlets.config import Config

from autograder.course import config
from autograder.course.nbgrader_steps import HideKeys
from tests.autograder.course.helpers import (
    fill_cells,
    get_cell_sources,
    read_released_notebook,
    run_riskclust,
    submit_notebook,
    write_file,
)

pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")  # nbgrader's own

MIXED = """\
title = "Mixed"
exercises = ["new-profile", "write-assign", "fleet-center"]
per_student = true
points = { new-profile = 10 }
"""

PARTLY_CORRECT = {
    "standardize-profile-answer": "import no_such_library\nZ = “(-1, 0.5)”",
    "nearer-center-answer": 'd2 = "1, sqrt(2)"\nnearest = "center 1"',  # distances, not squared
    "centroid-answer": 'import warnings\nwarnings.warn("noise")\ncenter = "(1, 0)"',
    "center-and-wcss-answer": 'wcss = "2"',  # the center above is right for this, but is stale
    "tie-answer": 'z = "(1, −1/2)"\nd2 = "5/4, 1.25"\nnearest = 1\nraise NotImplementedError()',
}


def run_converter(converter, root, name, student="*", settings=None):
    directory = CourseDirectory(root=str(root), assignment_id=name, student_id=student)
    converter(directory, config=settings or Config(), force=True).start()


@pytest.fixture(scope="module")
def root(new_course, tmp_path_factory):
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("stock") / "course")
    (root / "nbgrader_config.py").unlink()
    run_converter(GenerateAssignment, root, "risk-profiles")
    blank = read_released_notebook(root, "risk-profiles")
    solution = json.loads((root / "source/risk-profiles/risk-profiles.ipynb").read_bytes())
    for student, notebook in {
        "007": solution,
        "s2": blank,
        "s3": fill_cells(blank, PARTLY_CORRECT),
    }.items():
        submit_notebook(root, student, "risk-profiles", notebook)

    write_file(root / "assignments" / "mixed.toml", MIXED)
    run_riskclust(root, "release", "mixed")
    run_riskclust(root, "solve", "mixed", "--student", "one@example.edu")
    solved = json.loads((root / "solutions/007/mixed.ipynb").read_bytes())
    submit_notebook(root, "007", "mixed", solved)
    answers = {
        name: text for name, text in get_cell_sources(solved).items() if name.endswith("-answer")
    }
    submit_notebook(root, "s2", "mixed", fill_cells(read_released_notebook(root, "mixed"), answers))

    run_converter(Autograde, root, "*")
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        CsvExportPlugin(to=str(root / "grades.csv")).export(gradebook)
    return root


def read_scores(root, name, student):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        notebook = gradebook.find_submission_notebook(name, name, student)
        return {grade.name: grade.auto_score for grade in notebook.grades}


def generate_feedback(root, name, settings=None):
    run_converter(GenerateFeedback, root, name, "s2", settings)
    return (root / "feedback" / "s2" / name / f"{name}.html").read_text(encoding="utf-8")


def test_solution_scores_full_marks_and_blank_scores_zero(root):
    with (root / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == "risk-profiles"]
    totals = {row["student_id"]: (float(row["score"]), float(row["max_score"])) for row in rows}
    assert totals == {"007": (12, 12), "s2": (0, 12), "s3": (7, 12)}


def test_partly_correct_answer_earns_partial_credit(root):
    assert read_scores(root, "risk-profiles", "s3") == {
        "standardize-profile-check": 1,
        "nearer-center-check": 1,
        "centroid-check": 0,
        "center-and-wcss-check": 2,
        "tie-check": 3,
    }


def test_solved_paper_earns_full_marks_only_for_its_owner(root):
    owner_scores, copied_scores = (
        read_scores(root, "mixed", "007"),
        read_scores(root, "mixed", "s2"),
    )
    assert owner_scores == {
        "new-profile-check": 10,
        "write-assign-check": 2,
        "fleet-center-check": 2,
        "fleet-center-written-caution": None,
    }
    assert copied_scores["new-profile-check"] < 10


def test_rubric_is_in_formgrader_but_not_in_feedback(root):
    criterion = "Notes that counts ignore exposure"
    assert criterion in (root / "autograded/s2/mixed/mixed.ipynb").read_text(encoding="utf-8")
    assert criterion not in json.dumps(read_released_notebook(root, "mixed"))
    config.configure(settings := Config())
    page = generate_feedback(root, "mixed", settings)
    assert "fleet-center-check" in page
    assert criterion not in page


def test_released_notebook_and_feedback_contain_no_key(root):
    assert "5/4" in (root / "source/risk-profiles/risk-profiles.ipynb").read_text(encoding="utf-8")
    page = generate_feedback(root, "risk-profiles")
    assert "Not attempted" in page
    for text in (page, *get_cell_sources(read_released_notebook(root, "risk-profiles")).values()):
        assert not any(leak in text for leak in ("5/4,", "{5}{4}", "SOLUTION", "HIDDEN"))


def test_validate_passes_parsable_answers_and_reports_a_blank(root):
    report = Validator().validate(str(root / "submitted/s3/risk-profiles/risk-profiles.ipynb"))
    (failure,) = report.pop("failed")
    assert failure["raw_error"] == "○ `center` is blank."
    assert report == {}


def test_hide_keys_removes_hidden_test_and_its_traceback():
    code = "assert f(1)\n### BEGIN HIDDEN TESTS\nassert f(2) == 42\n### END HIDDEN TESTS"
    failure = new_output("error", ename="AssertionError", evalue="", traceback=[code])
    cell = new_code_cell(code, outputs=[failure], metadata={"nbgrader": {"grade": True}})
    HideKeys().preprocess(new_notebook(cells=[cell]), {})
    assert (cell.source, cell.outputs) == ("assert f(1)", [])


def test_csv_export_quotes_and_escapes_names(root, tmp_path):
    settings = Config()
    config.configure(settings)
    shutil.copy(root / "gradebook.db", tmp_path)
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as gradebook:
        gradebook.update_or_create_student("007", last_name='Smith, "Jr."', first_name="=1+1")
        exporter = settings.ExportApp.plugin_class
        exporter(to=str(tmp_path / "out.csv"), assignment=["risk-profiles"]).export(gradebook)
    with (tmp_path / "out.csv").open() as file:
        row = next(row for row in csv.DictReader(file) if row["student_id"] == "007")
    assert (row["last_name"], row["first_name"], row["score"]) == ('Smith, "Jr."', "'=1+1", "12.0")
