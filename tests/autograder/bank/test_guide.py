"""Runs every example in docs/writing-an-exercise.md and docs/exercise-reference.md."""

import csv
import inspect
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import riskclust as rc
from autograder.bank.shared import wording
from autograder.marking.ask import Ask
from autograder.marking.exercise import Exercise
from autograder.marking.topics import Topic

DOCS = Path(__file__).parents[3] / "docs"
TUTORIAL = (DOCS / "writing-an-exercise.md").read_text(encoding="utf-8")
REFERENCE = (DOCS / "exercise-reference.md").read_text(encoding="utf-8")
STEP_METHODS = ["numbers", "nearest", "partition", "choice", "function", "written"]


def list_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def write_exercise_file(page, path):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n\n".join(list_code_blocks(page, "python")), encoding="utf-8")
    return path


def load_exercises(page, directory):
    namespace = runpy.run_path(str(write_exercise_file(page, directory / "example.py")))
    return {name: value for name, value in namespace.items() if isinstance(value, Exercise)}


def run_python(arguments, directory):
    result = subprocess.run(
        [sys.executable, *arguments], cwd=directory, capture_output=True, encoding="utf-8"
    )
    assert result.returncode == 0, result.stdout + result.stderr


def run_commands(block, directory):
    """Run each `riskclust` command of a shell block in `directory`."""
    for program, *arguments in map(shlex.split, block.splitlines()):
        if program == "riskclust":
            # The tutorial tells readers on macOS and Windows to add this option.
            options = ["--unconfined"] if arguments[0] in ("grade", "mark") else []
            run_python(["-X", "utf8", "-m", "autograder", *arguments, *options], directory)


def read_results(course_directory):
    text = (course_directory / "grades/quiz1.csv").read_text(encoding="utf-8-sig")
    rows = csv.DictReader(text.splitlines())
    return {row["student"]: (row["status"], row["score"], row["max_score"]) for row in rows}


def test_first_example_marks_its_key_and_draws_other_givens(tmp_path):
    exercise = load_exercises(TUTORIAL, tmp_path)["mean_age"]
    assert exercise.question().check(center=33, wcss="326").score == 3
    assert exercise.question(seed=7).givens != exercise.question().givens


@pytest.mark.parametrize("method", STEP_METHODS)
def test_tutorial_has_an_example_of_each_step_type(method):
    assert f"ask.{method}(" in "".join(list_code_blocks(TUTORIAL, "python"))


@pytest.mark.parametrize("page", [TUTORIAL, REFERENCE], ids=["tutorial", "reference"])
def test_every_example_gives_its_key_full_marks(page, tmp_path):
    exercises = load_exercises(page, tmp_path)
    assert exercises
    for exercise in exercises.values():
        for seed in (None, 1, 2, 3):
            question = exercise.question(seed)
            assert question.check(**question.key).score == question.max_score
            assert question.hint() and question.solution()


def test_tutorial_sessions_print_the_documented_output(tmp_path):
    write_exercise_file(TUTORIAL, tmp_path / "exercises/drivers.py")
    sessions = "\n".join(list_code_blocks(TUTORIAL, "pycon"))
    (tmp_path / "sessions.txt").write_text(sessions, encoding="utf-8")
    options = ["-o", "NORMALIZE_WHITESPACE"]
    run_python(["-X", "utf8", "-m", "doctest", *options, "sessions.txt"], tmp_path)


def test_tutorial_commands_release_and_grade_the_assignment(tmp_path):
    init, release, grade, mark = list_code_blocks(TUTORIAL, "sh")
    (roster,), (settings,) = list_code_blocks(TUTORIAL, "csv"), list_code_blocks(TUTORIAL, "toml")
    course_directory = tmp_path / "tutorial"
    (tmp_path / "class.csv").write_text(roster, encoding="utf-8")
    run_commands(init, tmp_path)

    write_exercise_file(TUTORIAL, course_directory / "exercises/drivers.py")
    (course_directory / "assignments/quiz1.toml").write_text(settings, encoding="utf-8")
    run_commands(release, course_directory)
    assert (course_directory / "release/quiz1/quiz1.ipynb").is_file()

    run_commands(grade, course_directory)
    assert read_results(course_directory)["007"] == ("review", "9", "11")

    run_commands(mark, course_directory)
    results = read_results(course_directory)
    assert results["007"] == ("graded", "11", "11")
    assert results["012"][0] == "missing"
    assert (course_directory / "feedback/007/quiz1/quiz1.html").is_file()


def test_reference_wording_examples_return_the_documented_text():
    rows = re.findall(r"^\| `(w\..*?)` \| `(.*?)` \|", REFERENCE, re.MULTILINE)
    assert len(rows) == REFERENCE.count("\n| `w.") > 0
    namespace = {"w": wording, "exact": rc.exact}
    for call, expected in rows:
        assert str(eval(call, namespace)) == expected, call


@pytest.mark.parametrize("method", STEP_METHODS)
def test_reference_names_every_step_parameter(method):
    parameters = inspect.signature(getattr(Ask, method)).parameters.keys()
    for name in parameters - {"self", "shuffle_keys"}:  # only built-in exercises pass shuffle_keys
        assert re.search(rf"[`( ]{name}[`=,)]", REFERENCE), name


def test_reference_lists_every_topic():
    assert all(f"`{topic.name}`" in REFERENCE for topic in Topic)
