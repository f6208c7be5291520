"""The feedback on wrong answers, for each kind of step."""

import pytest

from autograder.marking.ask import Option
from autograder.marking.topics import Topic
from tests.autograder.marking.helpers import (
    FIRST_SLIP,
    LESSON_REFERENCE,
    SECOND_SLIP,
    STEP_TEXT,
    filter_accepted,
    get_message,
    make_number_question,
    make_question,
)

NOT_RIGHT = f"That is not right. Check each part of your working. {LESSON_REFERENCE}"
CLOSE = "That is close, but off in the last place. Check how you rounded."
TOO_FAR = "That is rounded too far. Give "
SIZE = "The digits are right, but not the size."


@pytest.mark.parametrize(
    ("key", "settings", "answer", "start"),
    [
        ("8/3", {}, 3, TOO_FAR),
        ("8/3", {}, 2.6, NOT_RIGHT),
        ("8/3", {}, 2.71, NOT_RIGHT),
        ("2/9", {}, 0, NOT_RIGHT),
        (0.8, {}, 1, TOO_FAR),
        (0.78, {}, 1, NOT_RIGHT),
        (2.25, {}, 2.3, TOO_FAR),
        (2.25, {}, 2.265, CLOSE),
        (2.25, {}, 2.266, NOT_RIGHT),
        (4, {"places": 0}, 5, NOT_RIGHT),
        (17, {}, 17_004, SIZE),
        (17, {}, 17_006, NOT_RIGHT),
        (0, {}, 3, NOT_RIGHT),
        (0.015, {}, 15, SIZE),
        (76.5, {"percent": True}, 0.765, SIZE),
        (76.5, {"percent": True}, 76_500, NOT_RIGHT),
        (["8/3", "1/7"], {"columns": "ab"}, (2.7, 0.14), TOO_FAR),
        (["8/3", "1/7"], {"columns": "ab"}, (2.67, 0.15), CLOSE),
        (["8/3", "1/7"], {"columns": "ab"}, (5, 6), NOT_RIGHT),
    ],
)
def test_wrong_number_message_names_error_kind(key, settings, answer, start):
    assert get_message(make_number_question(key, **settings), x=answer).startswith(start)


@pytest.mark.parametrize(
    ("answer", "entries"),
    [
        ([1, 2, 9, 4, 5, 6], "B (p)"),
        ([1, 2, 3, 9, 9, 9], "B (q), C (p), C (q)"),
        ([1, 2, 9, 9, 9, 9], "B (p), B (q), C (p) and 1 more"),
    ],
)
def test_up_to_three_wrong_entries_of_a_table_are_named(answer, entries):
    question = make_number_question([[1, 2], [3, 4], [5, 6]], rows="ABC", columns="pq")
    assert (
        get_message(question, x=answer)
        == f"Part of it is right. Look again at {entries}. {LESSON_REFERENCE}"
    )


def test_a_count_must_be_exact_and_any_other_number_may_be_rounded():
    assert filter_accepted(make_number_question(2, places=0), "x", [2, 2.4, 1.999]) == [2]
    assert filter_accepted(make_number_question(2.3, places=0), "x", [2, 2.8, 2.81, 3]) == [2, 2.8]
    assert filter_accepted(make_number_question(2), "x", [1.994, 1.995, 2.005, 2.006]) == [
        1.995,
        2.005,
    ]


@pytest.mark.parametrize(
    ("distances", "answer", "start"),
    [
        ([1, 2, 3], 2, NOT_RIGHT),
        ([1, 2, 3], "tie", "A tie needs the smallest squared distances to be exactly equal."),
        ([1, 2, 3], "1 and 2", "A tie needs"),
        ([1, 1, 3], "1 and 3", "Those are not the centers that share the smallest distance."),
        ([1, 1, 3], 2, "Compare the squared distances again."),
        ([1, 1, 3], 3, NOT_RIGHT),
    ],
)
def test_wrong_nearest_center_message_names_error_kind(distances, answer, start):
    assert get_message(make_question(lambda ask: ask.nearest("x", distances)), x=answer).startswith(
        start
    )


@pytest.mark.parametrize(
    ("answer", "expected", "slip"),
    [
        ("A", "What you picked is right, but it is not all that applies. See lesson 7,", None),
        ("A, C", "What you picked is right", None),
        ("A, B, D", "Not D. See lesson 7,", FIRST_SLIP),
        ("A, C, E", "Not E. See lesson 7,", SECOND_SLIP),
        ("B, F", "Not F. See lesson 7,", None),
    ],
)
def test_a_wrong_option_gives_its_own_reason(answer, expected, slip):
    options = [
        Option("Red", "So.", right=True),
        Option("Green", "So.", right=True),
        Option("Teal", "Fair.", accepted=True, slip=SECOND_SLIP),
        Option("Blue", "Not D.", slip=FIRST_SLIP),
        Option("Pink", "Not E.", slip=SECOND_SLIP),
        Option("Gray", "Not F."),
    ]
    settings = {"several": True, "shuffle": False, "points": 3, "topic": Topic.STARTS}
    question = make_question(lambda ask: ask.choice("x", options, **settings, **STEP_TEXT))
    mark = question.check(x=answer).steps["x"]
    assert (mark.label, mark.score, mark.max_score, mark.slip) == ("It", 0, 3, slip)
    assert mark.message.startswith(expected)
    assert question.key == {"x": "A, B"}


def halves(count, values):
    return values / count


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda n, v: v / 7, "returned `[0.1428571, 0.2857143]`, and should return `[0.5, 1]`."),
        (lambda n, v: ["1/2"], "returned `[1/2]`, and should return `[0.5, 1]`."),
        (lambda n, v: {"a": 1}, "returned `{'a': 1}`, and should return `[0.5, 1]`."),
        (lambda n, v: print, "returned `a value that cannot be used: it holds a"),
        (
            lambda n, v: v[n],
            "raised `IndexError: index 2 is out of bounds for axis 0 with size 2`.",
        ),
    ],
)
def test_wrong_function_message_shows_failing_call(function, expected):
    question = make_question(
        lambda ask: ask.function(halves, cases=[(2, [1, 2])], label="F", hint="H")
    )
    assert get_message(question, "halves", halves=function).startswith(
        f"`halves(2, [1, 2])` {expected}"
    )


def test_slip_records_step_name_and_topic():
    def record_steps(ask):
        ask.numbers("x", 4, slips={FIRST_SLIP: 2}, topic=Topic.STARTS, **STEP_TEXT)
        ask.partition(
            "y", [0, 0, 1], rows="ABC", count=2, slips={SECOND_SLIP: [0, 1, 1]}, **STEP_TEXT
        )

    slips = [
        mark.slip for mark in make_question(record_steps).check(x=2, y="BC | A").steps.values()
    ]
    assert [(slip.id, slip.step, slip.topic) for slip in slips] == [
        ("one", "x", Topic.STARTS),
        ("other", "y", Topic.MEAN),
    ]
