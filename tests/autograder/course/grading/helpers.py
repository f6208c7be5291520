"""Builders for small courses and submitted notebooks."""

import copy
import csv
import ctypes
import json
import os
import shutil
import sys
from contextlib import chdir

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from autograder.cli import main
from autograder.course import workspace
from autograder.course.commands.init import create_course
from autograder.course.commands.release import release_assignment

# Asked of Linux and not of our sandbox, so that a broken sandbox cannot skip its own tests.
HAS_LANDLOCK = sys.platform == "linux" and ctypes.CDLL(None).syscall(444, None, 0, 1) > 0
CAN_CONFINE = HAS_LANDLOCK and not os.environ.get("RISKCLUST_CANNOT_CONFINE")
needs_confinement = pytest.mark.skipif(not CAN_CONFINE, reason="needs Linux with Landlock")
# For a module whose notebooks are harmless, and get the same marks with --unconfined.
uses_any_sandbox = pytest.mark.usefixtures("any_sandbox")


def _make_nbgrader_cell(new_cell, name, source, solution=False, points=None, task=False):
    metadata = {"grade_id": name, "schema_version": 3, "solution": solution, "task": task}
    metadata |= {"locked": not solution, "grade": points is not None and not task}
    metadata |= {} if points is None else {"points": points}
    return new_cell(source, id=f"id-{name}", metadata={"nbgrader": metadata})


def make_locked_cell(name, source):
    return _make_nbgrader_cell(new_code_cell, name, source)


def make_answer_cell(name, source):
    solution = f"### BEGIN SOLUTION\n{source}\n### END SOLUTION"
    return _make_nbgrader_cell(new_code_cell, name, solution, solution=True)


def make_test_cell(name, source, points):
    return _make_nbgrader_cell(new_code_cell, name, source, points=points)


def make_essay_cell(name, points):
    return _make_nbgrader_cell(
        new_markdown_cell, name, "A model answer.", solution=True, points=points
    )


def make_task_cell(name, source, points):
    return _make_nbgrader_cell(new_markdown_cell, name, source, points=points, task=True)


def make_prose_cell(name, source):
    return new_markdown_cell(source, id=f"id-{name}")


CORRECT_ANSWERS = {
    "a1": "def mean(values):\n    return sum(values) / len(values)",
    "a2": "x = math.sqrt(2)",
    "a3": "x = [mean([1, 3]), 7]",
}
HIDDEN_TEST = "assert mean([40517, 40519]) == 40518"


def make_homework_cells():
    """Return three questions worth 1, 2 and 4, so that a total identifies those passed."""
    setup = "import math\n\ndef close(a, b):\n    assert abs(a - b) < 1e-9"
    hidden = f"### BEGIN HIDDEN TESTS\n{HIDDEN_TEST}\n### END HIDDEN TESTS"
    return [
        make_locked_cell("setup", setup),
        make_prose_cell("p1", "Write a function for the mean of a list."),
        make_answer_cell("a1", CORRECT_ANSWERS["a1"]),
        make_test_cell("t1", f"assert mean([1, 2, 3]) == 2\n{hidden}", 1),
        make_prose_cell("p2", "Set `x` to the square root of two."),
        make_answer_cell("a2", CORRECT_ANSWERS["a2"]),
        make_test_cell("t2", "close(x, 2**0.5)\nassert math.isclose(x * x, 2)", 2),
        make_prose_cell("p3", "Now set `x` to a list: two, then seven."),
        make_answer_cell("a3", CORRECT_ANSWERS["a3"]),
        make_test_cell("t3", "assert len(x) == 2 and x == [2, 7]", 4),
    ]


PRIVATE_EXERCISES = """
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def mean(values):
    return sum(values) / len(values)


@exercise("one", "One", Topic.MEAN, book={})
def one(ask):
    ask.prompt("Write a function for the mean of a list.")
    cases = [([1, 2, 3],), ([40517, 40519],)]
    ask.function(mean, cases=cases, label="The mean", hint="Add up.", points=1)


@exercise("two", "Two", Topic.MEAN, book={"n": 2})
def two(ask, n):
    ask.prompt("What is the square root of two?")
    ask.numbers("x", n**0.5, label="The root", hint="Try it.", working="Done.", points=2)


@exercise("three", "Three", Topic.MEAN, book={"pair": [2, 7]})
def three(ask, pair):
    ask.prompt("Give two, then seven.")
    ask.numbers("x", pair, label="Pair", columns=["a", "b"], hint="Try.", working=".", points=4)
"""


class NotebookEditor:
    """A copy of a notebook that is edited as a student would. Each edit returns `self`."""

    def __init__(self, notebook):
        self.notebook = copy.deepcopy(notebook)
        self.cells = self.notebook["cells"]

    def __getitem__(self, name):
        return next(c for c in self.cells if name in (_get_grade_id(c), c.get("id", "")[3:]))

    def set_source(self, name, source):
        self[name]["source"] = source
        return self

    def fill_cells(self, answers):
        for name, source in answers.items():
            self.set_source(name, source)
        return self

    def add_cell(self, after, source, kind=new_code_cell):
        self.cells.insert(self.cells.index(self[after]) + 1, kind(source))
        return self

    def remove_cells(self, *names):
        for name in names:
            self.cells.remove(self[name])
        return self

    def apply_to_cells(self, change):
        for cell in self.cells:
            change(cell)
        return self

    def __bytes__(self):
        return json.dumps(self.notebook).encode()


def _get_grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


class Course:
    sandbox_options = ()  # set by the fixture `any_sandbox`

    def __init__(self, root, name="hw1"):
        self.root, self.name = root, name

    @classmethod
    def create_ordinary(cls, root, notebooks=None, files=None, config=""):
        """Create a course with nbgrader alone."""
        course = cls(root)
        for name, cells in (notebooks or {"hw1": make_homework_cells()}).items():
            course.write_source(cells, name)
        for name, text in (files or {}).items():
            (root / "source/hw1" / name).write_text(text)
        (root / "nbgrader_config.py").write_text(config)
        course.generate_assignment()
        return course

    @classmethod
    def create_with_exercises(cls, root, source=PRIVATE_EXERCISES, ids=("one", "two", "three")):
        """Create a riskclust course, by default with the same three questions as exercises."""
        create_course(root)
        (root / "exercises/three.py").write_text(source)
        settings = f'title = "Homework"\nexercises = {json.dumps(ids)}'
        (root / "assignments/hw1.toml").write_text(settings)
        release_assignment(root, "hw1")
        return cls(root)

    def write_source(self, cells, notebook="hw1"):
        kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
        path = self.root / "source" / self.name / f"{notebook}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)

    def generate_assignment(self):
        workspace.make_gradebook(
            workspace.load_course_directory(self.root)
        )  # quicker than nbgrader
        self.run_converter(GenerateAssignment, force=True)

    def load_directory(self):
        config = workspace.load_course_directory(self.root).config
        return CourseDirectory(config=config, root=str(self.root))

    def run_converter(self, converter, student=None, **settings):
        directory = self.load_directory()
        directory.assignment_id = self.name
        directory.student_id = student or ("." if converter is GenerateAssignment else "*")
        converter(coursedir=directory, config=directory.config, **settings).start()

    def copy_to(self, root):
        shutil.copytree(self.root, root, dirs_exist_ok=True)
        return Course(root, self.name)

    def load_released(self, notebook=None):
        path = self.root / "release" / self.name / f"{notebook or self.name}.ipynb"
        return NotebookEditor(json.loads(json.dumps(nbformat.read(path, 4))))

    def make_correct_notebook(self):
        return self.load_released().fill_cells(CORRECT_ANSWERS)

    def submit_file(self, student, content, name=None, modified=None):
        path = self.root / "submitted" / student / self.name / (name or f"{self.name}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else bytes(content))
        if modified:
            os.utime(path, (modified, modified))
        return path

    def invoke_grade(self, *options):
        arguments = ["grade", self.name, *map(str, options), *self.sandbox_options]
        with chdir(self.root):
            return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def run_grade(self, *options):
        """Run the command, and return the table's rows by student."""
        self.last_result = self.invoke_grade(*options)
        assert self.last_result.exit_code == 0, self.last_result.output
        return self.read_table()

    def read_table(self):
        with (self.root / "grades" / f"{self.name}.csv").open(encoding="utf-8") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def open_gradebook(self):
        directory = self.load_directory()
        return Gradebook(directory.db_url, directory.course_id)

    def get_autograded_path(self, student):
        return self.root / "autograded" / student / self.name / f"{self.name}.ipynb"

    def read_feedback(self, student):
        path = self.root / "feedback" / student / self.name / f"{self.name}.html"
        return path.read_text(encoding="utf-8")


def get_outcome(row):
    return row["status"], float(row["score"]) if row["score"] else None
