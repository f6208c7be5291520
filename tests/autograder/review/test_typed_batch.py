"""Accepting, in one decision, the unreadable answers that end with their own paper's key."""

import re

import pytest
import sympy as sp

from autograder.course.commands.release import release_assignment
from autograder.course.scoring.key_matches import has_trailing_key
from autograder.marking.steps import NumbersStep
from autograder.marking.topics import Topic
from autograder.parser.fields import NumbersField
from tests.autograder.course.grading.typed_course import TypedCourse
from tests.autograder.course.helpers import run_riskclust, write_file
from tests.autograder.review.helpers import ScreenDriver

# `size` has two versions, so four students cannot all have different numbers.
EXERCISE = """
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


@exercise("size", "Size", Topic.MEAN, book={"n": 7}, draw=lambda rng: {"n": rng.choice([3, 9])})
def size(ask, n):
    ask.prompt(f"What is {n} + 10?")
    ask.numbers("x", n + 10, label="The sum", hint="Add.", working=".")
"""
HEDGE = "about 5 or so I think, maybe {}"


def submit_answer(course, student, answer):
    course.submit_file(student, course.load_released().set_source("size-answer", f'x = "{answer}"'))


@pytest.fixture(scope="module")
def graded_class(typed_course_template, tmp_path_factory):
    """`a` and `b` end with their own keys, and `c` with the other version's. `twin` has a's."""
    course = TypedCourse(
        typed_course_template.copy_to(tmp_path_factory.mktemp("batch")).root, "own"
    )
    roster = "\n".join(["id", *(f"p{number}" for number in range(12))])
    run_riskclust(course.root, "roster", str(write_file(course.root / "more.csv", roster)))
    write_file(course.root / "exercises/size.py", EXERCISE)
    settings = 'title = "Own"\nexercises = ["size"]\nper_student = true'
    write_file(course.root / "assignments/own.toml", settings)
    released = release_assignment(course.root, "own")[1].release
    by_key = {13: [], 19: []}
    for student in roster.split()[1:]:
        by_key[released.get_paper(student).get_question("size").givens["n"] + 10].append(student)
    (a, twin, *_), (b, c, *_) = by_key.values()
    for student, last_number in [(a, 13), (b, 19), (c, 13)]:
        submit_answer(course, student, HEDGE.format(last_number))
    course.run_grade()
    return course, [a, b, c, twin]


@pytest.fixture
def course(graded_class, tmp_path):
    return TypedCourse(graded_class[0].copy_to(tmp_path / "course").root, "own")


@pytest.fixture
def students(graded_class):
    return graded_class[1]


def get_batch_code(course):
    return re.search(r"--batch (\w+)", course.run_command("accept"))[1]


def test_the_command_accepts_the_listed_answers_in_one_undoable_decision(course, students):
    listing = course.run_command("accept").partition("own paper:")[2]
    assert re.findall(r"p\d+", listing) == sorted(students[:2])
    code = get_batch_code(course)
    output = course.run_command("accept", "--batch", code)
    assert course.read_outcomes(*students[:3]) == [("graded", 1), ("graded", 1), ("review", 0)]
    assert len(course.open_service().log.transactions) == 1
    assert "decided already" in course.run_command("accept", "--batch", code)
    course.run_command("undo", re.search(r"undo own (\w+)", output)[1])
    assert course.read_outcomes(*students[:3]) == [("review", 0)] * 3


def test_a_later_answer_is_not_covered_even_with_the_same_text_and_numbers(course, students):
    a, b, _, twin = students
    course.run_command("accept", "--batch", get_batch_code(course))
    submit_answer(course, twin, HEDGE.format(13))
    submit_answer(course, b, "surely not at all 19, never ever 19")
    course.run_grade()
    assert course.read_outcomes(a, b, twin) == [("graded", 1), ("review", 0), ("review", 0)]


def test_batch_that_has_grown_since_it_was_displayed_is_rejected(course, students):
    code, tab = get_batch_code(course), ScreenDriver(course).send_action("go", "typed")
    submit_answer(course, students[3], HEDGE.format(13))
    course.run_grade()
    assert "nothing was accepted" in course.run_command("accept", "--batch", code, fails=True)
    assert tab.press_buttons("=").view["is_stale"] and not course.open_service().log.transactions
    assert len(tab.html.select(".batch .gave")) == 3


def test_the_screen_accepts_undoes_and_leaves_out_an_answer(course, students):
    tab = ScreenDriver(course).send_action("go", "typed")
    assert sorted(tab.select_text(".batch .key").split()) == ["13", "19"]
    assert [tab.press_buttons("=").get_score(students[0]), *map(tab.get_score, students[1:3])] == [
        1,
        1,
        0,
    ]
    assert [tab.press_buttons("Control+z").get_score(students[0]), tab.get_score(students[1])] == [
        0,
        0,
    ]
    tab.press_buttons("Decide by itself").type_inputs(points="0").send_action("save").press_buttons(
        "ArrowLeft", "="
    )
    assert sorted(map(tab.get_score, students[:2])) == [0, 1]
    assert [tab.press_buttons("Delete").get_score(students[0]), tab.get_score(students[1])] == [
        0,
        0,
    ]


def test_a_shared_paper_has_no_batch(typed_course):
    typed_course.submit_file("s2", typed_course.make_typed_notebook(center=HEDGE.format(9)))
    typed_course.run_grade()
    assert "--batch" not in typed_course.run_command("accept")


@pytest.mark.parametrize(
    ("key", "answer", "expected"),
    [
        (9, "about 9 or so I think, maybe 9.", True),
        (9, "9, or else 8", False),
        (9, "maybe 19", False),
        (9, "maybe -9", False),
        (9, "maybe 0.9", False),
        (9, "maybe 1/9", False),
        (9, "nine", False),
        (9, f"{'long ' * 50}9", False),
        (-9, "maybe −9 then", True),
        (sp.Rational(8, 3), "16/6? or 2.67 I think", True),
        (1250, "I guess $1,250.00 in all", True),
        ([3, 4], "first 3 and then I get 4", True),
        ([3, 4], "first 5 and then I get 4", False),
    ],
)
def test_ends_with_key_compares_the_last_numbers(key, answer, expected):
    shape = {"shape": (2,), "columns": ("a", "b")} if isinstance(key, list) else {}
    value = list(map(sp.S, key)) if shape else sp.S(key)
    field = NumbersField(name="x", label="X", **shape)
    step = NumbersStep(field=field, value=value, hints=(), working="", slips={}, topic=Topic.MEAN)
    assert has_trailing_key(step, answer) is expected
