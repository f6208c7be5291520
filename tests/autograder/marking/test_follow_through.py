"""Rounded intermediate values, and follow-through from a learner's own values."""

from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from autograder.bank import BANK
from autograder.marking.ask import Option
from autograder.marking.question import Question
from autograder.marking.rounding import to_floats
from autograder.marking.slips import Slip
from tests.autograder.marking.helpers import (
    ANCHOR,
    FIRST_SLIP,
    LESSON_REFERENCE,
    SECOND_SLIP,
    STEP_TEXT,
    filter_accepted,
    get_message,
    list_outcomes,
    make_anchored_question,
    make_number_question,
    make_question,
)


def test_each_intermediate_value_may_be_rounded_or_exact():
    # 300 (2/3 + 1/3) is 300, as it is with both rounded. With 0.67 it is 301, and with 0.33, 299.
    thirds = np.array([2 / 3, 1 / 3])
    question = make_question(
        lambda ask: ask.numbers("x", 300, rounding=lambda r: 300 * r(thirds).sum(), **STEP_TEXT)
    )
    assert filter_accepted(question, "x", [298.99, 299, 300, 301, 301.01]) == [299, 300, 301]


def test_rounding_subtracted_term_moves_result_in_opposite_direction():
    # 300 (2/3 - 1/3) is 100. Either rounding raises it: 300 (0.67 - 0.33) is 102.
    thirds = np.array([2 / 3, 1 / 3])
    question = make_question(
        lambda ask: ask.numbers("x", 100, rounding=lambda r: 300 * r(thirds) @ [1, -1], **STEP_TEXT)
    )
    assert filter_accepted(question, "x", [99.99, 100, 102, 102.01]) == [100, 102]


def test_a_wcss_may_add_rounded_squares_to_exact_ones():
    # The key is 148/3. 13.44 + 25/9 + 28.44 + 14/3 is 49.32, and 44.67 + 4.67 is 49.34.
    question = Question(
        BANK["run-to-the-end"], {"severities": [11, 13, 20, 25, 27, 28], "centers": [25, 28]}
    )
    assert filter_accepted(question, "wcss", [49.31, 49.32, 49.34, 49.35]) == [49.32, 49.34]


def record_sum(ask):
    pair = ask.numbers("pair", ["2/3", "1/3"], columns="ab", **STEP_TEXT)
    ask.numbers("total", 300 * pair.sum(), **STEP_TEXT)


@pytest.mark.parametrize("written", ["0.67, 0.33", "2/3, 1/3", "0.67, 1/3", None])
def test_later_step_may_mix_rounded_and_exact_entries(written):
    totals = [298.99, 299, 300, 300.1, 301, 301.01]  # 300.1 is from 0.667 and 1/3
    assert filter_accepted(make_question(record_sum), "total", totals, pair=written) == [
        299,
        300,
        300.1,
        301,
    ]
    assert list_outcomes(make_question(record_sum), pair=written, total=301)[1] == "correct"


def test_exact_entry_is_carried_with_wrong_entry():
    assert list_outcomes(make_question(record_sum), pair="2, 0.33", total=700) == [
        "wrong",
        "carried",
    ]
    question = make_anchored_question(record_sum)
    assert filter_accepted(question, "total", [698.9, 699, 700.1], pair="2, 0.33", **ANCHOR) == [
        699
    ]


def test_wrong_decimal_is_carried_with_any_digits_that_round_to_it():
    totals = [534.9, 536.5, 537.01, 539.5, 539.6]  # 300 (1.455 + 1/3) to 300 (1.465 + 1/3)
    question = make_anchored_question(record_sum)
    assert filter_accepted(question, "total", totals, pair="1.46, 1/3", **ANCHOR) == [
        536.5,
        537.01,
        539.5,
    ]


def record_cluster_sizes(ask):
    labels = ask.partition("clusters", [0, 1, 1, 1, 0], rows="ABCDE", count=2, **STEP_TEXT)
    ask.numbers("sizes", np.bincount(labels), columns=["cluster 1", "cluster 2"], **STEP_TEXT)


@pytest.mark.parametrize(
    ("clusters", "sizes", "expected"),
    [
        ("BCD | AE", (2, 3), ["correct", "correct"]),
        ("BCD | AE", (3, 2), ["correct", "correct"]),  # in the order of their own groups
        ("AE | BCD", (3, 2), ["correct", "wrong"]),
        ("BCDE | A", (1, 4), ["wrong", "carried"]),
        ("BCDE | A", (4, 1), ["wrong", "carried"]),
        ("1: BCDE, 2: A", (1, 4), ["wrong", "wrong"]),
        ("1: BCD, 2: AE", (3, 2), ["wrong", "carried"]),
    ],
)
def test_unnumbered_groups_are_accepted_in_any_order(clusters, sizes, expected):
    assert (
        list_outcomes(make_question(record_cluster_sizes), clusters=clusters, sizes=sizes)
        == expected
    )


@pytest.mark.parametrize(
    ("clusters", "expected_text"),
    [
        ("BCDE | A", "1 of the 5 rows"),
        ("1: BCDE, 2: A", "4 of the 5 rows"),
        ("1: BCD, 2: AE", "The groups are right, but not their numbers"),
    ],
)
def test_wrong_partition_message_counts_wrong_rows(clusters, expected_text):
    mark = make_question(record_cluster_sizes).check(clusters=clusters).steps["clusters"]
    assert mark.message.startswith(expected_text)


def test_intermediate_value_may_have_one_extra_decimal():
    question = make_number_question(666.4, rounding=lambda r: 1000 * r(0.6664))  # 0.666 or 0.67
    assert filter_accepted(question, "x", [665.99, 666, 670, 670.01]) == [666, 670]


def test_rounding_bounds_are_per_entry_and_cover_every_route():
    routes = [lambda r: 300 * r([2 / 3, 1 / 3]), lambda r: [600 * r(1 / 3), 100]]
    question = make_number_question([200, 100], columns="ab", rounding=routes)
    pairs = [(201, 99), (198, 100), (197.99, 100), (201.01, 100), (200, 100.01), (200, 98.99)]
    assert filter_accepted(question, "x", pairs) == [(201, 99), (198, 100)]


def test_nested_rounding_compounds():
    question = make_number_question(
        "400/9", rounding=lambda r: 100 * r(r(2 / 3) ** 2)
    )  # 4/9 is 0.44, 0.67² 0.45
    assert filter_accepted(question, "x", [43.99, 44, 45, 45.01]) == [44, 45]


def test_divisor_that_rounds_to_zero_does_not_widen_bounds():
    question = make_number_question(2500, rounding=lambda r: 1 / r(0.0004))
    assert filter_accepted(question, "x", [2500, 2501, 10**9]) == [2500]


def test_same_rounding_error_is_not_counted_twice():
    def record_steps(ask):
        part = ask.numbers("part", "2/3", **STEP_TEXT)
        ask.numbers("total", 300 * part, rounding=lambda r: 300 * r(2 / 3), **STEP_TEXT)

    assert filter_accepted(make_question(record_steps), "total", [200, 201, 201.5], part=0.67) == [
        200,
        201,
    ]


def test_later_step_may_use_unrounded_result_of_rounded_route():
    def record_steps(ask):  # 1/3 over 7 is 0.047619, and 0.33 over 7 is 0.047143
        part = ask.numbers("part", "1/21", rounding=lambda r: r(1 / 3) / 7, **STEP_TEXT)
        ask.numbers("total", 100 * part, **STEP_TEXT)

    totals = [4.70, 4.71, 4.76, 5, 5.01]
    assert filter_accepted(make_question(record_steps), "total", totals, part=0.05) == [
        4.71,
        4.76,
        5,
    ]


def record_scaled_value(ask):
    x = ask.numbers("x", 4, slips={FIRST_SLIP: "10/3"}, **STEP_TEXT)
    ask.numbers("y", 300 * x, slips={SECOND_SLIP: x}, **STEP_TEXT)


@pytest.mark.parametrize(
    ("x", "y", "outcome", "expected_text"),
    [
        (3.33, 999, "carried", "Right, given your earlier answer"),
        (3.33, 1000, "carried", "Right, given your earlier answer"),  # the slip's exact value
        (5.128, 1539, "carried", "Right, given your earlier answer"),  # from 5.13
        (5, 1200, "correct", "Correct."),
        (5, 5, "wrong", "The other slip."),
        (5, 4, "wrong", "The other slip."),
        (5, 1500.01, "wrong", "That is close, but off in the last place."),
        (4, 1500, "wrong", "That is not right."),
        ("unsure", 1500, "wrong", "That is not right."),
    ],
)
def test_later_step_is_marked_against_submitted_value(x, y, outcome, expected_text):
    mark = make_anchored_question(record_scaled_value).check(x=x, y=y, **ANCHOR).steps["y"]
    assert (mark.label, mark.outcome, mark.max_score) == ("It", outcome, 1)
    assert mark.score == (outcome != "wrong")
    assert mark.message.startswith(expected_text)


def test_exact_value_of_carried_answer_propagates():
    def record_steps(ask):
        third = ask.numbers("third", ask.numbers("x", 3, **STEP_TEXT) / 3, **STEP_TEXT)
        ask.numbers("y", 3000 * third, **STEP_TEXT)

    assert list_outcomes(make_question(record_steps), x=1, third=0.33, y=1000) == [
        "wrong",
        "carried",
        "carried",
    ]


def test_rounded_route_from_wrong_value_is_carried():
    def record_steps(ask):
        x = ask.numbers("x", 3, **STEP_TEXT)
        ask.numbers("y", 100 * x, rounding=lambda r: 300 * r(x / 3), **STEP_TEXT)

    question = make_anchored_question(record_steps)
    assert filter_accepted(question, "y", [98, 99, 100, 101], x=1, **ANCHOR) == [99, 100]


def test_follow_through_takes_precedence_over_slip():
    def record_steps(ask):
        ask.numbers("y", 2 * ask.numbers("x", 4, **STEP_TEXT), slips={FIRST_SLIP: 6}, **STEP_TEXT)

    mark = make_anchored_question(record_steps).check(x=3, y=6, **ANCHOR).steps["y"]
    assert (mark.outcome, mark.score, mark.slip) == ("carried", 1, None)


def test_slip_value_is_accepted_only_if_rounded_value_was_submitted():
    def record_steps(ask):
        ask.numbers(
            "y", 300 * ask.numbers("x", "1/3", **STEP_TEXT), slips={FIRST_SLIP: 99}, **STEP_TEXT
        )

    assert list_outcomes(make_question(record_steps), x=0.33, y=99) == ["correct", "correct"]
    assert list_outcomes(make_question(record_steps), x="1/3", y=99) == ["correct", "wrong"]


def test_a_step_that_a_wrong_answer_makes_impossible_is_marked_against_the_key():
    def record_steps(ask):
        x = ask.numbers("x", 4, **STEP_TEXT)
        ask.numbers("y", x + 1, slips={FIRST_SLIP: 8 / x}, **STEP_TEXT)
        ask.numbers("z", 12 / x, **STEP_TEXT)

    question = make_question(record_steps)
    assert list_outcomes(question, x=0, y=1, z=3) == ["wrong", "carried", "correct"]
    assert list_outcomes(question, x=0, y=7, z=0) == ["wrong", "wrong", "wrong"]


def test_step_declared_only_after_wrong_answer_is_skipped():
    def record_steps(ask):
        x = ask.numbers("x", 4, **STEP_TEXT)
        extra = ask.numbers("extra", 1, **STEP_TEXT) if x > 5 else 0
        ask.numbers("y", x + extra, **STEP_TEXT)

    assert list_outcomes(make_question(record_steps), x=6, y=7) == ["wrong", "carried"]


def test_a_choice_and_a_nearest_center_are_carried_into_numbers():
    def record_steps(ask):
        options = [Option("Ten", "So.", right=True, value=10), Option("Six", "No.", value=6)]
        size = ask.choice("size", options, **STEP_TEXT)
        centers = ask.nearest("nearest", [1, 4, 9])
        ask.numbers("y", size * min(centers), **STEP_TEXT)

    question = make_question(record_steps)
    assert list_outcomes(question, size="six", nearest=3, y=18) == ["wrong", "wrong", "carried"]
    assert list_outcomes(question, size="six", nearest="tie", y=6) == ["wrong", "wrong", "carried"]


def test_slip_in_returns_earlier_slip_to_later_steps():
    def record_steps(ask):
        ask.numbers("x", 4, slips={FIRST_SLIP: 2, SECOND_SLIP: 4}, **STEP_TEXT)
        ask.numbers("y", {None: 10, FIRST_SLIP: 20, SECOND_SLIP: 30}[ask.slip_in("x")], **STEP_TEXT)

    question = make_question(record_steps)
    assert [filter_accepted(question, "y", [10, 20, 30], x=x) for x in (4, 2, 3)] == [
        [10],
        [10, 20],
        [10],
    ]


@pytest.mark.parametrize(
    ("x", "factor", "earns"), [(0, 3, False), (1, 1, False), (2, 1, False), (1, 3, True)]
)
def test_copy_of_wrong_answer_earns_nothing(x, factor, earns):
    def record_steps(ask):
        ask.numbers("y", factor * ask.numbers("x", 4, **STEP_TEXT), **STEP_TEXT)

    mark = make_anchored_question(record_steps).check(x=x, y=factor * x, **ANCHOR).steps["y"]
    assert (mark.outcome, mark.score) == ("carried", earns)
    assert ("nothing to work out" in mark.message) != earns


@pytest.mark.parametrize(
    ("x", "alike", "unlike", "earns"),
    [(0, 1, 0, 1), (0, 2, 0, 0), (0, 2, 2, 0), (0, 2, 3, 1), (-7, 2, 0, 0), (1, 2, 0, 0)],
)
def test_carried_value_earns_nothing_if_half_of_the_slips_give_it(x, alike, unlike, earns):
    def record_steps(ask):
        y = ask.numbers("x", 4, **STEP_TEXT) + 7
        values = [y] * alike + [100 + n for n in range(unlike)]
        ask.numbers(
            "y", y, slips={Slip(str(n), "", ""): v for n, v in enumerate(values)}, **STEP_TEXT
        )

    verdict = make_anchored_question(record_steps).check(x=x, y=x + 7, **ANCHOR)
    assert verdict.steps["y"].score == earns


def record_signed_loadings(ask):
    loadings = ask.numbers(
        "loadings",
        ["2/3", "-1/3"],
        columns="ab",
        either_sign=True,
        slips={FIRST_SLIP: [2, -1]},
        rounding=lambda r: 2 * r([1 / 3, -1 / 6]),  # 0.66 and -0.34
        **STEP_TEXT,
    )
    ask.numbers("score", loadings @ [9, 3], slips={SECOND_SLIP: loadings @ [3, 9]}, **STEP_TEXT)


@pytest.mark.parametrize(
    ("loadings", "score", "expected"),
    [
        ("2/3, -1/3", 5, ["correct", "correct"]),
        ("-2/3, 1/3", -5, ["correct", "correct"]),
        ("-0.66, 0.34", -5, ["correct", "correct"]),
        ("-0.66, 0.34", 5, ["correct", "wrong"]),
        ("-2/3, 1/3", 5, ["correct", "wrong"]),
        ("2/3, -1/3", -5, ["correct", "wrong"]),
        (None, -5, ["blank", "correct"]),
        ("2/3, 1/3", 7, ["wrong", "carried"]),
    ],
)
def test_either_sign_is_correct_if_used_consistently(loadings, score, expected):
    assert (
        list_outcomes(make_question(record_signed_loadings), loadings=loadings, score=score)
        == expected
    )


def test_sign_change_and_slip_are_diagnosed_under_either_sign():
    question = make_question(record_signed_loadings)
    assert get_message(question, "score", loadings="-2/3, 1/3", score=5) == (
        "Its sign does not go with your earlier answer. Either sign is right, but keep to one. "
        + LESSON_REFERENCE
    )
    assert get_message(question, "score", loadings="-2/3, 1/3", score=8).startswith(
        "That is not right"
    )
    for sign in (1, -1):
        assert question.check(loadings=(2 * sign, -sign)).steps["loadings"].slip == FIRST_SLIP
        assert question.check(score=sign).steps["score"].slip == SECOND_SLIP


def test_to_floats_converts_mixed_number_types():
    numbers = [Fraction(3, 2), sp.Float(1.5), sp.Rational(3, 2), 1.5, sp.sqrt(2) + 1]
    assert to_floats(numbers) == pytest.approx([1.5, 1.5, 1.5, 1.5, 2.41421356])


def test_values_of_several_earlier_steps_may_each_be_rounded_or_exact():
    def record_steps(ask):
        ask.partition("groups", [0, 1], rows="AB", count=2, **STEP_TEXT)
        row = ask.numbers("row", ["2/3", 2], columns="ab", **STEP_TEXT)
        ask.numbers("y", 30 * (row.sum() + ask.numbers("x", "1/3", **STEP_TEXT)) - 90, **STEP_TEXT)

    actual = filter_accepted(
        make_question(record_steps), "y", [-0.11, -0.1, 0.1, 0.11], row="0.67, 2", x=0.33
    )
    assert actual == [-0.1, 0.1]


def test_a_wrong_row_is_traced_to_the_slip_that_gives_all_of_it():
    def record_steps(ask):  # 0.33 is also a rounding of the key's first entry
        row = ask.numbers(
            "row", ["0.326", 1], columns="ab", slips={FIRST_SLIP: ["1/3", 2]}, **STEP_TEXT
        )
        ask.numbers("y", 3000 * row[0] - 999, **STEP_TEXT)

    assert list_outcomes(make_question(record_steps), row="0.33, 2", y=1) == ["wrong", "carried"]


def test_rework_error_marks_remaining_steps_against_key():
    def record_steps(ask):
        ask.numbers("y", [10, 20][ask.numbers("x", 1, **STEP_TEXT)], **STEP_TEXT)

    assert list_outcomes(make_question(record_steps), x=5, y=10) == ["wrong", "wrong"]


def test_small_rounding_errors_accumulate():
    parts = [0.4549] * 10 + [-0.0051] * 10  # 4.498, or from 4.4 to 4.5 with some rounded
    question = make_number_question(449.8, rounding=lambda r: 100 * r(r(parts).sum()))
    assert filter_accepted(question, "x", [439.9, 440, 450, 450.1]) == [440, 450]


def test_chain_may_use_submitted_value_then_exact_value():
    def record_steps(ask):  # 333/7 is 47.571429
        part = ask.numbers("part", 100 * ask.numbers("x", "10/3", **STEP_TEXT) / 7, **STEP_TEXT)
        ask.numbers("y", 10_000 * part - ask.numbers("whole", 475_700, **STEP_TEXT), **STEP_TEXT)

    assert list_outcomes(make_question(record_steps), x=3.33, part=47.57, y=14.29)[-1] == "correct"


def test_hidden_digits_of_correct_answer_must_round_to_submitted_value():
    def record_steps(ask):  # rounding on the way can give 3.3, or 3.4
        routes = [lambda r: 10 * r(1 / 3), lambda r: 20 * r(1 / 6)]
        ask.numbers("y", 1000 * ask.numbers("x", "10/3", rounding=routes, **STEP_TEXT), **STEP_TEXT)

    assert filter_accepted(make_question(record_steps), "y", [3324, 3325, 3335, 3336], x=3.33) == [
        3325,
        3335,
    ]


def test_half_in_blank_step_is_rounded_up():
    question = make_question(
        lambda ask: ask.numbers("y", 800 * ask.numbers("x", 0.125, **STEP_TEXT), **STEP_TEXT)
    )
    assert filter_accepted(question, "y", [96, 100, 104]) == [100, 104]


def test_negative_result_has_rounding_bounds_in_both_directions():
    # The sum is 0.0056, which rounds to 0.01. With its parts rounded, it is 0.
    question = make_number_question(
        -499.44, rounding=lambda r: 100 * r(r([0.0014] * 4).sum()) - 500
    )
    assert filter_accepted(question, "x", [-500.01, -500, -499, -498.99]) == [-500, -499]


def test_a_center_is_tried_both_rounded_and_exact():
    # About 55/3 the squares can be 5.44, 16/9 and 13.44. About 18.33 they all round up.
    rows = np.array([16, 17, 22])
    question = make_number_question(
        "6200/3", rounding=lambda r: 100 * r((rows - r(55 / 3)) ** 2).sum()
    )
    assert filter_accepted(question, "x", [2065.77, 2065.78]) == [2065.78]


@pytest.mark.parametrize(
    ("x", "expected"),
    [("1.996", [199.6]), ("2.00", [199.6, 200]), (None, [199.6, 200])],
)
def test_decimal_given_exactly_is_not_rounded_afterward(x, expected):
    question = make_question(
        lambda ask: ask.numbers("y", 100 * ask.numbers("x", "1.996", **STEP_TEXT), **STEP_TEXT)
    )
    assert filter_accepted(question, "y", [199.59, 199.6, 200, 200.01], x=x) == expected


@pytest.mark.parametrize(
    ("x", "expected"), [("1", [100]), ("0.99", [99, 100]), (None, [99, 100]), ("7", [99, 100])]
)
def test_rounding_within_earlier_step_is_allowed_only_if_its_answer_does_not_rule_it_out(
    x, expected
):
    def record_steps(ask):  # three thirds make 1, or 0.99 if each is rounded
        thirds = [1 / 3] * 3
        total = ask.numbers("x", 1, rounding=lambda r: r(thirds).sum(), **STEP_TEXT)
        ask.numbers("y", 100 * total, rounding=lambda r: 100 * r(r(thirds).sum()), **STEP_TEXT)

    assert (
        filter_accepted(make_question(record_steps), "y", [98.99, 99, 100, 100.01], x=x) == expected
    )


def test_rounding_places_overrides_places_of_step():
    question = make_number_question(
        "100/3", places=1, rounding=lambda r: 100 * r(1 / 3), rounding_places=2
    )
    assert filter_accepted(question, "x", [30, 32.9, 33, 33.3, 33.4]) == [33, 33.3]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("-1.33, 2, 0", "Only the sign of a, b is wrong."),
        ("1.33, 2, 0", "Only the sign of b is wrong."),
        ("-1.33, 5, 0", "Part of it is right. Look again at a, b."),
    ],
)
def test_entries_with_wrong_sign_are_named(answer, expected):
    assert get_message(make_number_question(["4/3", -2, 0], columns="abc"), x=answer).startswith(
        expected
    )
