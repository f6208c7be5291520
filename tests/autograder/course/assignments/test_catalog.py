"""A course's own exercises, and drafts that are broken."""

import pytest

from autograder.course.assignments.catalog import Catalog
from autograder.course.commands.grade import grade_assignment
from autograder.course.commands.release import release_assignment
from riskclust.errors import UserError
from tests.autograder.course.helpers import (
    read_released_notebook,
    run_riskclust,
    submit_notebook,
    write_file,
)
from tests.autograder.publish.inspection import needs_node

CUSTOM_EXERCISE = """\
from autograder.marking.exercise import exercise

@exercise("weight", "A weight", "Credibility", book={})
def weight(ask):
    ask.prompt("What is the weight of 300 claims, if k is 100?")
    ask.numbers("z", 0.75, label="Z", hint="Divide.", working="It is three in four.")
"""


@pytest.mark.parametrize(
    ("draft", "message"),
    [
        (CUSTOM_EXERCISE.replace("(ask):", "(ask)"), "at draft.py, line 4: SyntaxError"),
        (
            CUSTOM_EXERCISE.replace("    ask.numbers", "  ask.numbers"),
            "at draft.py, line 6: IndentationError",
        ),
        (CUSTOM_EXERCISE + "import nowhere", "at draft.py, line 7: ModuleNotFoundError"),
        (CUSTOM_EXERCISE + "raise SystemExit", "at draft.py, line 7: SystemExit"),
        (CUSTOM_EXERCISE.replace("0.75", "3 / 0"), "at draft.py, line 6: ZeroDivisionError"),
        (CUSTOM_EXERCISE.replace("(ask):", "(ask, n):"), "at draft.py, line 3: TypeError"),
    ],
)
def test_exercise_error_names_file_and_line(course_root, draft, message):
    write_file(course_root / "exercises/draft.py", draft)
    write_file(course_root / "assignments/hw.toml", 'title = "Homework"\nexercises = ["weight"]')
    for command in (["release", "hw"], ["slides", "weight"]):
        (line,) = run_riskclust(course_root, *command, fails=True).splitlines()
        assert message in line
    assert "fleet-center" in run_riskclust(course_root, "exercises")


def test_only_used_exercise_files_are_loaded_or_trigger_regrading(course_root):
    helper = write_file(course_root / "exercises/z_helper.py", "Z = 0.75")
    source = "from exercises.z_helper import Z\n" + CUSTOM_EXERCISE.replace("0.75", "Z")
    write_file(course_root / "exercises/own.py", source)
    draft = write_file(course_root / "exercises/draft.py", "def (")
    write_file(
        course_root / "assignments/hw.toml", 'title = "Homework"\nexercises = ["weight", "tie"]'
    )
    release_assignment(course_root, "hw")
    submit_notebook(course_root, "s2", "hw", read_released_notebook(course_root, "hw"))
    assert grade_assignment(course_root, "hw").graded_count == 1
    write_file(draft, "while True: pass")
    assert grade_assignment(course_root, "hw").graded_count == 0
    write_file(helper, "Z = 0.25")
    assert grade_assignment(course_root, "hw").graded_count == 1
    write_file(draft, "def (")
    assert "Not listed: exercises/draft.py failed" in run_riskclust(course_root, "exercises")


@pytest.mark.parametrize(
    ("id_", "message"),
    [("tie", "built-in exercise's id"), ("fleet-center", "copy.py and example.py")],
)
def test_duplicate_exercise_id_is_rejected(course_root, id_, message):
    write_file(course_root / "exercises/copy.py", CUSTOM_EXERCISE.replace('"weight"', repr(id_)))
    with pytest.raises(UserError, match=message):
        Catalog(course_root).find_exercise(id_)
    assert Catalog(course_root).find_exercise("centroid").id == "centroid"


def test_exercise_id_can_be_computed(course_root):
    write_file(
        course_root / "exercises/own.py", CUSTOM_EXERCISE.replace('"weight"', 'f"weight-{1}"')
    )
    assert Catalog(course_root).find_exercise("weight-1").title == "A weight"


@needs_node
def test_custom_exercises_make_slides_and_worksheets(course_root):
    write_file(course_root / "exercises/own.py", CUSTOM_EXERCISE)
    run_riskclust(course_root, "slides", "weight", "--out", "deck.html")
    run_riskclust(course_root, "worksheet", "weight", "fleet-center", "tie", "--out", "sheet.html")
    pages = [(course_root / f"{n}.html").read_bytes() for n in ("deck", "sheet", "sheet-key")]
    assert [b"three in four" in page for page in pages] == [True, False, True]
    assert "Did you mean 'weight'?" in run_riskclust(course_root, "slides", "wieght", fails=True)
