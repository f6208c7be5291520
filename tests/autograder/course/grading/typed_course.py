"""A graded course whose answers are all literals, so that grading runs no code."""

import csv
import shutil
from contextlib import contextmanager

from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import Course, get_outcome
from tests.autograder.course.helpers import run_riskclust, write_file

WRITTEN_CELL = "fleet-center-written-caution"
THIRD_EXERCISE = """
import sympy as sp

from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic


@exercise("third", "A third", Topic.MEAN, book={})
def third(ask):
    ask.prompt("What is a third? And twice that?")
    key = sp.Rational(1, 3)
    slips = {Slip(f"off{n}", "Off by one", "Count again."): 1 / (1 / key + n) for n in (-1, 1)}
    x = ask.numbers("x", key, label="A third", hint="Divide.", working=".", slips=slips)
    ask.numbers("twice", 2 * x, label="Twice that", hint="Double.", working=".")
"""
# A center of 15/2 is a named slip, so that a step carried from it earns its marks with no review.
EXTRA_SLIP = "slips={slips.WRONG_COUNT: sp.Rational(15, 2), "
SETTINGS = """\
title = "Homework"
exercises = ["third", "fleet-center"]
points = { third = 2, fleet-center = 8 }
due = 2030-03-01 17:00:00-05:00
late = { percent_per_day = 10 }
"""
# Each of third's steps is worth 1. fleet-center's are worth 2, as are the 2 lines of its rubric.
# Its center is (4 + 7 + 16)/3 = 9, and (31 - 9)^2 = 484.
CORRECT_ANSWERS = {"x": "1/3", "twice": "2/3", "center": "9", "d2": "484", "why": ""}
ANSWERS_BY_STUDENT = {
    "007": {"why": "Counts ignore *exposure*."},  # 6, and an answer to mark
    "s2": {"center": "15/2", "d2": "552.25"},  # 4, with d2 carried
    "s3": {"center": "7.50", "d2": "1"},  # 2
    "zero": {"x": "0", "twice": "5"},  # 4: both steps of third are wrong
    "words": {"center": "Nine  or so"},  # 4, and for review, as that cannot be read
    "late": {},  # 6, less 20%
}


class TypedCourse(Course):
    @classmethod
    def create_graded(cls, new_course, root):
        course = cls(shutil.copytree(new_course, root, dirs_exist_ok=True))
        write_file(root / "exercises/third.py", THIRD_EXERCISE)
        example = root / "exercises/example.py"
        write_file(example, example.read_text(encoding="utf-8").replace("slips={", EXTRA_SLIP))
        write_file(root / "assignments/hw1.toml", SETTINGS)
        release_assignment(root, "hw1")
        for student, answers in ANSWERS_BY_STUDENT.items():
            course.submit_file(student, course.make_typed_notebook(**answers))
        course.submit_file("late", "2030-03-03 09:00:00 -0500", "timestamp.txt")
        course.run_grade()
        return course

    def copy_to(self, root):
        return TypedCourse(super().copy_to(root).root)

    def make_typed_notebook(self, **changed):
        answers = CORRECT_ANSWERS | changed
        paper = self.load_released().set_source(
            "third-answer", 'x = "{x}"\ntwice = "{twice}"'.format(**answers)
        )
        paper.set_source(
            "fleet-center-answer", 'center = "{center}"\nd2 = "{d2}"'.format(**answers)
        )
        return paper.set_source(WRITTEN_CELL, answers["why"]) if answers["why"] else paper

    def run_command(self, command, *arguments, fails=False):
        return run_riskclust(self.root, command, self.name, *arguments, fails=fails)

    def open_service(self, author="ana"):
        return open_decision_service(self.root, self.name, author)

    def read_outcomes(self, *students):
        rows = self.read_table()
        return [get_outcome(rows[student]) for student in students]

    def set_points(self, points):
        settings = SETTINGS.replace("fleet-center = 8", f"fleet-center = {points}")
        write_file(self.root / "assignments/hw1.toml", settings)
        release_assignment(self.root, "hw1")

    def read_decision_text(self):
        files = sorted(self.root.glob("decisions/hw1/*"))
        return "".join(file.read_text(encoding="utf-8") for file in files)

    @contextmanager
    def open_formgrader(self, student):
        """Yield the student's gradebook notebook and its grades by name, then commit."""
        with self.open_gradebook() as gradebook:
            notebook = gradebook.find_submission_notebook("hw1", "hw1", student)
            yield notebook, {grade.name: grade for grade in notebook.grades}
            gradebook.db.commit()

    def mark_in_formgrader(self, student, cell, score, extra=None):
        with self.open_formgrader(student) as (_, grades):
            grade = grades[cell]
            grade.manual_score, grade.extra_credit, grade.needs_manual_grade = score, extra, False

    def toggle_flag(self, student):
        with self.open_formgrader(student) as (notebook, _):
            notebook.flagged = flagged = not notebook.flagged
        return flagged

    def export_scores(self):
        """Return each student's score and maximum, from `nbgrader export`."""
        from nbgrader.apps import ExportApp

        from autograder.course.nbgrader_steps import CsvExport

        app, target = ExportApp(), self.root / "export.csv"
        app.coursedir = self.load_directory()
        with self.open_gradebook() as gradebook:
            CsvExport(parent=app, to=str(target), assignment=["hw1"]).export(gradebook)
        with target.open(encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return {
            r["student_id"]: (r["score"] and float(r["score"]), float(r["max_score"])) for r in rows
        }
