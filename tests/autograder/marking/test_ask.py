"""The arguments of `Ask` that accept more than the key, and those that are invalid."""

import numpy as np
import pytest

from autograder.marking.ask import Option
from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic
from tests.autograder.marking.helpers import (
    FIRST_SLIP,
    STEP_TEXT,
    get_message,
    list_outcomes,
    make_number_question,
    make_question,
)

HALVED = Slip("halved", "Halved", "That is half.")


def list_scores(question, answers, name="x"):
    return [question.check(**{name: answer}).score for answer in answers]


def test_tolerance_is_relative_to_each_entry_and_never_narrows_precision():
    assert list_scores(
        make_number_question(-2000, tolerance=0.01), [-1980, -2020, -1979, -2021]
    ) == [1, 1, 0, 0]
    row = make_number_question([1000, "1/30"], columns="ab", tolerance=0.01)
    assert list_scores(row, [(1009, 0.03), (1011, 0.03), (1000, 0.04)]) == [1, 0, 0]
    assert list_scores(make_number_question(200, places=0, tolerance=0.01), [202, 203]) == [1, 0]


def test_later_steps_use_submitted_alternative_value():
    def record_steps(ask):
        ask.numbers("twice", 2 * ask.numbers("x", 4, also=["16/3"], **STEP_TEXT), **STEP_TEXT)

    question = make_question(record_steps)
    for x, twice in [(4, 8), (5.33, 10.66), (5.33, 10.67)]:
        assert {m.outcome for m in question.check(x=x, twice=twice).steps.values()} == {"correct"}
    assert question.check(x=4, twice=10.67).score == 1
    assert list_scores(question, [5, 5.3]) == [0, 0]


@pytest.mark.parametrize(
    ("several", "answers", "expected"),
    [(False, "ABC", [1, 1, 0]), (True, ["A", "A, B", "B", "A, C"], [1, 1, 0, 0])],
)
def test_an_accepted_option_loses_no_marks(several, answers, expected):
    options = [
        Option("Yes", "So.", True),
        Option("Nearly", "Fair.", accepted=True),
        Option("No", "No."),
    ]
    question = make_question(
        lambda ask: ask.choice("x", options, several=several, shuffle=False, **STEP_TEXT)
    )
    assert list_scores(question, answers) == expected
    assert "B is accepted" in question.solution()


def test_value_within_rounding_bounds_is_accepted_unless_it_is_a_slip():
    thirds = {"value": 10, "rounding": lambda r: 3 * r(10 / 3)}  # 3 times 3.33 is 9.99
    assert list_scores(make_number_question(**thirds), [10, 9.99, 9.999, 9.98, 10.01]) == [
        1,
        1,
        1,
        0,
        0,
    ]
    assert list_scores(make_number_question(**thirds, slips={HALVED: 9.99}), [9.99]) == [0]


def test_a_half_may_be_rounded_either_way():
    eighths = make_number_question(1, rounding=lambda r: 8 * r(0.125))
    assert list_scores(eighths, [0.96, 1.04, 0.95, 1.05]) == [1, 1, 0, 0]


@pytest.mark.parametrize(
    "accepting", [{"tolerance": 0.01}, {"also": [9.99]}, {"rounding": lambda r: 3 * r(10 / 3)}]
)
def test_draw_is_rejected_if_slip_is_accepted(accepting):
    @exercise("own", "Own", Topic.MEAN, draw=lambda rng: {"slip": rng.choice([5, 9.99])})
    def declared(ask, slip):
        ask.numbers("x", 10, slips={HALVED: slip}, **STEP_TEXT, **accepting)

    assert {declared.draw_givens(seed)["slip"] for seed in range(10)} == {5}


@pytest.mark.parametrize(
    ("value", "working"),
    [(8.77, "Worked."), (1.5, "Worked."), (0.78, r"$\approx 0.8\%$"), (0, "None.")],
)
def test_a_percentage_is_declared_in_percent(value, working):
    question = make_number_question(value, percent=True, working=working)
    assert list_scores(question, [value, f"{value}%", 100 * value + 1]) == [1, 1, 0]


@pytest.mark.parametrize(
    ("settings", "expected_text"),
    [
        ({"value": 0.0877, "percent": True}, "8.77 for 8.77%"),
        ({"value": 0.0877, "percent": True, "working": "It is 8.77%."}, "8.77 for 8.77%"),
        ({"value": 1.25, "percent": True, "working": r"$125\,\%$"}, "8.77 for 8.77%"),
        ({"value": 1, "tolerance": 5}, "tolerance must be .* 0.01 for 1%; got 5"),
        ({"value": 1, "tolerance": 1}, "0.01 for 1%"),
        ({"value": 1, "percent": True}, "8.77 for 8.77%"),
        ({"value": 0.5, "percent": True, "working": "It is 0.51%."}, "8.77 for 8.77%"),
        ({"value": 1, "also": [[1, 2]]}, r"in also must have the shape .* got shape \(2,\)"),
        (
            {"value": 1, "slips": {HALVED: [1, 2]}},
            r"in slips must have the shape .* got shape \(2,\)",
        ),
        ({"value": [1, 2]}, r"rows and columns must name .* got rows=\(\) and columns=\(\)"),
        ({"value": [1, 2, 3], "columns": "abc", "units": ["miles", "years"]}, "one unit"),
    ],
)
def test_invalid_numbers_arguments_raise_value_error(settings, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        make_number_question(**settings)


def test_custom_topic_appears_in_feedback_and_round_trips_by_name():
    question = make_question(
        lambda ask: ask.numbers("x", 4, slips={HALVED: 2}, **STEP_TEXT), "Credibility"
    )
    mark = question.check(x=2).steps["x"]
    assert mark.message == "That is half. See your course's material on Credibility."
    assert Topic.named(mark.slip.topic.name) is question.topic
    assert Topic.named("MEAN") is Topic.MEAN is not Topic.named(Topic.own("MEAN").name)
    topics = sorted([question.topic, Topic.PORTFOLIOS, Topic.MEAN], key=lambda topic: topic.order)
    assert [topic.heading for topic in topics] == [
        "Lesson 3, Why the mean",
        "Lesson 12, Case study",
        "Credibility",
    ]
    with pytest.raises(ValueError, match=r"topic must be .*; got 3"):
        exercise("own", "Own", 3)


def spread(values):
    return values - np.mean(values)


def variance(values):
    return np.mean(spread(values) ** 2)


def test_function_that_calls_wrong_helper_is_carried():
    def record_steps(ask):
        for solution in (globals()["spread"], variance):
            ask.function(solution, cases=[([1, 2, 6],)], label="F", hint="H")

    source = "def spread(v): return v - 1\ndef variance(v): return (spread(v) ** 2).mean()"
    exec(source, student_namespace := {})

    def spread(v):
        return v - 1

    for caller in (student_namespace["variance"], lambda v: (spread(v) ** 2).mean()):
        verdict = make_question(record_steps).check(spread=spread, variance=caller)
        assert ([m.outcome for m in verdict.steps.values()], verdict.score) == (
            ["wrong", "carried"],
            1,
        )
        assert "An earlier function that it calls" in verdict.steps["variance"].message
        assert caller(np.array([3])) == 4  # the student's helper is restored
    assert make_question(record_steps).check(variance=lambda v: abs(spread(v)).mean()).score == 0


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ([("Yes", False), ("No", False)], "got 0 right options"),
        ([("Yes", True), ("No", True)], "got 2 right options"),
        ([("Yes", True), ("Yes", False)], "must differ"),
        ([("Yes", True), ("B", False)], "single letters"),
    ],
)
def test_invalid_choice_options_raise_value_error(options, expected_text):
    with pytest.raises(ValueError, match=expected_text):
        make_question(
            lambda ask: ask.choice("x", [Option(t, "", right) for t, right in options], **STEP_TEXT)
        )


@pytest.mark.parametrize("names", [["x", "x"], ["not a name"]])
def test_step_name_must_be_unique_identifier(names):
    with pytest.raises(ValueError, match="name must be a unique Python identifier"):
        make_question(lambda ask: [ask.numbers(name, 1, **STEP_TEXT) for name in names])


def test_retried_call_record_decides_whether_function_is_carried():
    question = make_question(
        lambda ask: ask.function(spread, cases=[([1, 2],)], label="F", hint="H")
    )
    right, wrong = ({"calls": [{"returned": value}]} for value in (["-1/2", 0.5], [0, 1]))
    trials = [right, wrong, {"calls": right["calls"] * 2}, None]
    actual = [list_outcomes(question, spread=wrong | {"retried": trial}) for trial in trials]
    assert actual == [["carried"], ["wrong"], ["wrong"], ["wrong"]]
    assert get_message(question, "spread", spread=trials[2]).startswith(
        "The function did not finish."
    )


def collect_drawn_values(record_steps, values):
    """Return the `values` that occur in accepted draws."""
    drawn = exercise("own", "Own", Topic.MEAN, draw=lambda rng: {"v": rng.choice(values)})(
        record_steps
    )
    return {drawn.draw_givens(seed)["v"] for seed in range(12)}


def test_draw_is_rejected_if_slip_rounds_to_key_or_other_slip():
    def record_steps(ask, v):
        ask.numbers("x", "1.006", slips={HALVED: v, FIRST_SLIP: "2.006"}, **STEP_TEXT)

    assert collect_drawn_values(record_steps, [1.013, 2.01, 1.02, 2.02]) == {1.02, 2.02}


def test_draw_is_rejected_if_near_tie_or_slip_selects_nearest_center():
    assert collect_drawn_values(lambda ask, v: ask.nearest("n", [1, 5, v]), [1, 1.01, 1.03]) == {
        1,
        1.03,
    }
    assert collect_drawn_values(
        lambda ask, v: ask.nearest("n", [1, 5], slips={FIRST_SLIP: [2, v]}), [1, 3]
    ) == {1}


def test_draw_must_meet_every_requirement_within_max_draws():
    def record_steps(ask, v):
        ask.require(v > 1)
        ask.require(v < 3)

    assert collect_drawn_values(record_steps, [1, 2, 3]) == {2}
    with pytest.raises(ValueError, match="draw returned no valid givens in 500 tries"):
        collect_drawn_values(record_steps, [1])


def test_draw_is_rejected_if_slip_is_negated_key():
    def record_steps(ask, v):
        ask.numbers("x", 3, either_sign=True, also=[5], slips={FIRST_SLIP: v}, **STEP_TEXT)

    assert collect_drawn_values(record_steps, [-3, -5, 5, 6]) == {6}
