"""Ordinary courses beside nbgrader itself, and nbgrader's own commands on our results."""

import csv

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.apps.api import NbGraderAPI
from nbgrader.converters import Autograde
from nbgrader.plugins import CsvExportPlugin

from tests.autograder.course.grading.helpers import (
    Course,
    get_outcome,
    make_answer_cell,
    make_essay_cell,
    make_homework_cells,
    make_task_cell,
    make_test_cell,
    needs_confinement,
    uses_any_sandbox,
)

pytestmark = uses_any_sandbox

SOLUTION = """
def square(n): return n * n
def total(ns): return sum(square(n) for n in ns)
def max(ns): return sorted(ns)[-1]
"""
FLAWED = """
def square(n): return n * n if n < 3 else 0
def total(ns): return sum(n * n for n in ns)
def max(ns): return ns[0]
"""
NOISY = SOLUTION.replace("return n * n", "import warnings; warnings.warn(str(n)); return n * n")
USES_SQUARE = """
original = square
del square
try:
    with TestCase().assertRaises(NameError):
        total([1])
finally:
    square = original
"""
# Tests that nbgrader scores fairly, and the flawed answer's mark out of 2.
FAIR = {
    "history": ("assert 'sorted' in _i and 'def max' in In[-2]", 0),
    "defines": ("from unittest import TestCase\nseen = square(2)", 2),
    "carries": ("assert seen == 4 and SIZE == 3", 2),
    "partial": ("float((square(2) == 4) + (square(3) == 9))", 1),
    "deletes": (USES_SQUARE, 0),
    "builtin": ("assert max([1, 5]) == 5", 0),
    "stderr": ("import sys\nif square(3) != 9: print('Wrong', file=sys.stderr)", 0),
    "shows": ("import numpy as np\nassert square(1) == 1\nnp.float64(square(2) / 8)", 2),
    "quiet": ("assert square(1) == 1\nsquare(1);", 2),
    "files": ("import helper\nassert helper.N == int(open('n.txt').read()) == square(2)", 2),
    "timed": ("%time assert square(3) == 9", 0),
    "captured": ("%%capture\nassert square(3) == 9", 0),
    "script": ("%run -i checks.py", 0),
    "inspects": ("import inspect\nassert 'square(' in inspect.getsource(total)", 0),
    "setting": ("import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'", 2),
}
# nbgrader gives these full marks whatever the answer.
UNFAIR = {
    "false": ("square(3) == 9", 0),
    "numpy": ("import numpy as np\nnp.float64(2 * (square(3) == 9))", 0),
    "fraction": ("from fractions import Fraction\nFraction(1 + square(3) // 3, 2)", 0.5),
}


@pytest.fixture(scope="module")
def compared_courses(tmp_path_factory):
    tests = [make_test_cell(name, code, 2) for name, (code, _) in (FAIR | UNFAIR).items()]
    cells = [new_code_cell("SIZE = 3", id="id-size"), make_answer_cell("code", SOLUTION), *tests]
    files = {"helper.py": "N = 4", "n.txt": "4", "checks.py": "assert square(3) == 9"}
    course = Course.create_ordinary(tmp_path_factory.mktemp("varied"), {"hw1": cells}, files)
    course.submit_file("flawed", course.load_released().set_source("code", FLAWED))
    course.submit_file("flawed", "0", "n.txt")
    stock = course.copy_to(tmp_path_factory.mktemp("stock"))
    stock.run_converter(Autograde)

    edited = course.load_released().set_source("size", "SIZE = 3\nfrom math import prod")
    course.submit_file(
        "edited-setup", edited.set_source("code", SOLUTION.replace("n * n", "prod([n, n])"))
    )
    course.submit_file(
        "broke-setup",
        course.load_released().set_source("size", "SIZE = (").set_source("code", SOLUTION),
    )
    course.submit_file("noisy", course.load_released().set_source("code", NOISY))
    course.submit_file(
        "wandered",
        course.load_released().set_source("code", SOLUTION + "import os; os.chdir('..')"),
    )
    course.submit_file(
        "too-much", course.load_released().set_source("code", SOLUTION.replace("n * n", "n**n"))
    )
    return course.run_grade(), stock


def test_fair_tests_get_nbgraders_marks(compared_courses):
    rows, stock = compared_courses
    with stock.open_gradebook() as gradebook:
        stock_scores = {
            name: gradebook.find_grade(name, "hw1", "hw1", "flawed").score for name in FAIR
        }
    assert stock_scores == {name: mark for name, (_, mark) in FAIR.items()}
    assert {name: float(rows["flawed"][name]) for name in FAIR} == stock_scores


def test_a_check_must_pass_to_earn_its_marks(compared_courses):
    marks = {name: float(compared_courses[0]["flawed"][name]) for name in UNFAIR}
    assert marks == {name: mark for name, (_, mark) in UNFAIR.items()}


@pytest.mark.parametrize("student", ["edited-setup", "broke-setup", "noisy", "wandered"])
def test_correct_answers_earn_full_marks(compared_courses, student):
    assert get_outcome(compared_courses[0][student]) == ("graded", 2 * len(FAIR | UNFAIR))


def test_out_of_range_score_is_review(compared_courses):
    row = compared_courses[0]["too-much"]
    assert (row["status"], row["fraction"], row["carries"]) == ("review", "", "2")
    assert "gave 5 as the score" in row["reason"]


def test_several_notebooks_with_tasks_and_custom_directories(tmp_path):
    scheme = "Discuss.\n=== BEGIN MARK SCHEME ===\nMust say Lloyd.\n=== END MARK SCHEME ==="
    second = [
        make_task_cell("talk", scheme, 5),
        make_essay_cell("why", 1),
        make_answer_cell("b", "y = 1"),
        make_test_cell("t1", "y", 1),
    ]
    config = "c.CourseDirectory.autograded_directory = 'marked'"
    course = Course.create_ordinary(
        tmp_path, {"hw1": make_homework_cells(), "part2": second}, config=config
    )
    part2 = (
        course.load_released("part2")
        .set_source("b", "y = 1")
        .add_cell("talk", "My thoughts.", new_markdown_cell)
    )
    course.submit_file("swapped", course.make_correct_notebook(), "part2.ipynb")
    course.submit_file("swapped", part2, "hw1.ipynb")
    course.submit_file("half", course.make_correct_notebook())
    rows = course.run_grade()
    assert list(rows["swapped"].items())[5:] == [
        *[("hw1/t1", "1"), ("hw1/t2", "2"), ("hw1/t3", "4")],
        *[("part2/talk", ""), ("part2/why", "0"), ("part2/t1", "1")],
    ]
    assert get_outcome(rows["half"]) == ("review", 7)
    assert "part2.ipynb" in rows["half"]["reason"]
    assert "My thoughts." in course.read_feedback("swapped")
    assert "Lloyd" not in course.read_feedback("swapped")
    assert (tmp_path / "marked/swapped/hw1/part2.ipynb").is_file()


@needs_confinement
def test_nbgrader_autograde_and_formgrader_use_plugin(tmp_path):
    config = 'c.Autograde.exporter_class = "autograder.course.grading.plugin.Grader"'
    course = Course.create_ordinary(tmp_path, config=config)
    peek = f"open({str(tmp_path / 'source/hw1/hw1.ipynb')!r})\nx = 2**0.5"
    course.submit_file("peeks", course.make_correct_notebook().set_source("a2", peek))
    course.submit_file(
        "renamed", b"\xef\xbb\xbf" + bytes(course.make_correct_notebook()), "hw1 (1).ipynb"
    )
    course.submit_file(
        "exits", course.make_correct_notebook().set_source("a3", "import os; os._exit(0)")
    )
    course.submit_file("damaged", b"{")
    course.run_converter(Autograde)

    directory = course.load_directory()
    formgrader = NbGraderAPI(directory, config=directory.config)
    course.submit_file("exits", course.make_correct_notebook())
    course.submit_file("renamed", b"", "hw1 (1).ipynb")
    assert formgrader.autograde("hw1", "exits")["success"]
    assert "The earlier result stands" in formgrader.autograde("hw1", "renamed")["log"]
    assert formgrader.get_autograded_students("hw1") == {"peeks", "renamed", "exits"}
    assert formgrader.generate_feedback("hw1", "peeks")["success"]

    with course.open_gradebook() as gradebook:
        CsvExportPlugin(to=str(tmp_path / "export.csv")).export(gradebook)
    with (tmp_path / "export.csv").open() as file:
        exported = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert exported == {"peeks": 5, "renamed": 7, "exits": 7, "damaged": 0}
    assert get_outcome(course.run_grade()["peeks"]) == ("review", 5)  # it could be their own path
    assert "(0 new or changed)" in course.last_result.output
