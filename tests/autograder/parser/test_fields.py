import contextlib
import json
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.parser.answer_cell import parse_cell
from autograder.parser.fields import (
    TIE,
    ChoiceField,
    Field,
    FunctionField,
    NearestField,
    NumbersField,
    PartitionField,
)
from autograder.parser.json_values import AnswerParseError, record_calls, to_json_value

NAME_AND_LABEL = {"name": "x", "label": "X"}
SCALAR = NumbersField(**NAME_AND_LABEL)
PAIR = NumbersField(**NAME_AND_LABEL, shape=(2,), columns=("a", "b"))
TABLE = NumbersField(**NAME_AND_LABEL, shape=(3, 2), rows=("A", "B", "C"), columns=("age", "cost"))
NEAREST = NearestField(**NAME_AND_LABEL, count=3)
PARTITION = PartitionField(**NAME_AND_LABEL, rows=tuple("ABCD"), count=2)
CHOICE = ChoiceField(**NAME_AND_LABEL, options=("I only", "2", "All of them."))
FIELDS = [
    SCALAR,
    PAIR,
    TABLE,
    NEAREST,
    PARTITION,
    CHOICE,
    FunctionField(**NAME_AND_LABEL, parameters=("a",)),
]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("16/6", F(8, 3)),
        (" −2/3 ", F(-2, 3)),
        ("2 2/3", F(8, 3)),
        ("-2 2/3", F(-8, 3)),
        ("2⅔", F(8, 3)),
        ("2,67", F(267, 100)),
        ("0,667", F(667, 1000)),
        ("10,000", 10000),
        ("1,234.5", F(2469, 2)),
        (".5", F(1, 2)),
        ("1.5e2", 150),
        ("76.5 %", F(153, 200)),
        ("1 - 2", -1),
        ("1-2", -1),
        ("-2^2", -4),
        ("(1-3)² + 2**-1", F(9, 2)),
        ("(55 - 40) / 10", F(3, 2)),
        ("2√9", 6),
        ("sqrt(9/4)", F(3, 2)),
        ("x = 8/3 ≈ 2.67.", F(267, 100)),
        (r"\frac{8}{3}", F(8, 3)),
        ("[1] 1.25", F(5, 4)),
        (9.2, F(46, 5)),
        (np.float32(0.5), F(1, 2)),
        (np.array([[3]]), 3),
        (Decimal("0.25"), F(1, 4)),
        (sp.Rational(8, 3), F(8, 3)),
        (0, 0),
    ],
)
def test_scalar_is_parsed(answer, expected):
    assert SCALAR.parse_answer(answer) == (expected,)


@pytest.mark.parametrize("answer", ["sqrt(2)", "√2", "2^0.5", "SQRT(8)/2", sp.sqrt(2)])
def test_square_root_is_parsed(answer):
    assert float(SCALAR.parse_answer(answer)[0]) == pytest.approx(1.41421356237309)


def test_a_unit_is_converted_to_the_one_in_the_label():
    field = NumbersField(
        name="x", label="Cost, in thousands of dollars", shape=(2,), columns=("a", "b")
    )
    assert field.parse_answer("9 thousand and 15 Thousand dollars") == (9, 15)
    assert field.parse_answer(["9 thousand", 15]) == (9, 15)
    assert field.parse_answer("$2,667 $9,000") == (F(2667, 1000), 9)
    assert NumbersField(name="x", label="Cost, in dollars").parse_answer("9 thousand dollars") == (
        9000,
    )


def test_each_column_may_have_a_unit_of_its_own():
    units = ("claims per 100 policy-years", "thousands of dollars a claim")
    field = replace(PAIR, label="The center, in original units", units=units)
    assert (
        field.parse_answer("8%, $20,500")
        == field.parse_answer("b = 20.5k, a = 80 per 1,000")
        == (8, 20.5)
    )
    for typed in ("$20,500, 8%", "8, 20.5 miles"):
        with pytest.raises(AnswerParseError, match="does not fit"):
            field.parse_answer(typed)
    with pytest.raises(AnswerParseError, match="does not fit"):
        replace(field, units=()).parse_answer("8, 20.5k")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("ln(400)", 5.991465), ("exp(-0.2)", 0.818731), ("2ln 2", 1.386294), ("8^(1/3)", 2)],
)
def test_logarithm_exponential_and_power_are_evaluated(answer, expected):
    assert float(SCALAR.parse_answer(answer)[0]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "names",
    [
        ("first", "second"),
        ("mean", "average"),
        ("age", "vehicle age"),
        ("age 25-30", "age 31-40"),
        ("K = 2", "K = 3"),
        ("PC1", "PC2"),
        ("no claims", "claims"),
    ],
)
def test_any_name_typed_in_full_is_a_label(names):
    field, (one, other) = replace(PAIR, columns=names), names
    assert (
        field.parse_answer(f"{other} = 7, {one} = 5")
        == field.parse_answer({other: 7, one: 5})
        == (5, 7)
    )


def test_rows_and_columns_may_share_their_names():
    field = NumbersField(
        **NAME_AND_LABEL, shape=(2, 2), rows=("age", "cost"), columns=("age", "cost")
    )
    frame = pd.DataFrame([[4, 3], [2, 1]], index=["cost", "age"], columns=["cost", "age"])
    assert field.parse_answer(frame) == field.parse_answer("cost: 3, 4; age: 1, 2") == (1, 2, 3, 4)


def test_a_function_may_return_a_labelled_series():
    assert record_calls(lambda: pd.Series({"b": 2, "a": 1}), [[]]) == {
        "calls": [{"returned": [2, 1]}]
    }


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("x = 2,667", "2,667"),
        ("x = 2, 667", (2, 667)),
        ("x = 3 (2)", "3 (2)"),
        ("x = (1, 2) (3, 4)", "(1, 2) (3, 4)"),
        ("x = 2\nor maybe 3", "2\nor maybe 3"),
        ('x = "2"\nOr 3', "2\nOr 3"),
    ],
)
def test_an_unquoted_answer_that_only_looks_like_python_stays_as_it_was_typed(cell, value):
    assert [statement.value for statement in parse_cell(cell, [SCALAR])] == [value]


def test_a_field_of_a_version_1_notebook_is_read():
    stored = {"kind": "numbers", "name": "m", "label": "Mean, in thousands of dollars", "points": 1}
    stored |= {"shape": [], "places": 2, "rows": [], "columns": [], "percent": False}
    assert Field.from_json(stored).parse_answer("$17,000") == (17,)


@pytest.mark.parametrize(
    ("answer", "position"), [("I and III", 0), ("i, iii", 0), ("K=3", 1), ("K = -3", 2), ("A", 0)]
)
def test_option_text_is_matched_ignoring_case_and_notation(answer, position):
    field = ChoiceField(
        **NAME_AND_LABEL, options=("I and III only", "$K = 3$", "$K = -3$", "A only")
    )
    assert field.parse_answer(answer) == {position}


def test_a_percent_sign_changes_nothing_where_a_percentage_is_asked_for():
    field = NumbersField(**NAME_AND_LABEL, percent=True)
    assert field.parse_answer("76.5 %") == field.parse_answer(76.5) == (F(153, 2),)


@pytest.mark.parametrize(
    "answer",
    [
        "(1, −1/2)",
        "1,-0.5",
        "1 -0.5",
        "1; -0,5",
        "1\t-0.5\r\n",
        "1\n-.5",
        "1 and -1/2",
        "z <- c(1, -1/2)",
        "[1]  1.0 -0.5",
        "b: -0.5, a: 1",
        "z1 = 1, z2 = -1/2",
        (1, "-1/2"),
        [[1], [-0.5]],
        np.array([[1, -0.5]]),
        pd.Series([1, -0.5]),
        pd.Series({"b": -0.5, "a": 1}),
        pd.Series({1: -0.5, 0: 1}),
        {"b": "-1/2", "a": 1},
        ["a = 1", "-0.5"],
        sp.Matrix([1, -sp.S.Half]),
        sp.Tuple(1, -sp.S.Half),
    ],
)
def test_pair_is_parsed(answer):
    assert PAIR.parse_answer(answer) == (1, F(-1, 2))


@pytest.mark.parametrize(
    "answer",
    [
        "(1, 2), (3, 4), (5, 6)",
        "(1,2)(3,4)(5,6)",
        "1, 2; 3, 4; 5, 6",
        "1 2\n3 4\n\n5 6",
        "[[1, 2],\n [3, 4],\n [5, 6]]",
        "A: (1, 2)\nB: (3, 4)\nC: (5, 6)",
        "     [,1] [,2]\n[1,]    1    2\n[2,]    3    4\n[3,]    5    6",
        "1 2 3 4 5 6",
        ["1, 2", (3, 4), ["5", "6"]],
        pd.DataFrame({"age": [1, 3, 5], "cost": [2, 4, 6]}),
        pd.DataFrame({"cost": [2, 4, 6], "age": [1, 3, 5]}),
        pd.DataFrame({"cost": [6, 4, 2], "age": [5, 3, 1]}, index=list("CBA")),
    ],
)
def test_table_is_parsed(answer):
    assert TABLE.parse_answer(answer) == (1, 2, 3, 4, 5, 6)


class AlwaysEqual:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("field", "answer", "cause"),
    [
        (SCALAR, "2,667", "could mean 2667 or 2.667"),
        (SCALAR, "1, 2", "2 entries"),
        (SCALAR, "1/0", "divides by zero"),
        (SCALAR, "sqrt(-1)", "negative"),
        (SCALAR, "(1", "never closed"),
        (SCALAR, "1)", "never opened"),
        (SCALAR, "1 +", "missing"),
        (SCALAR, "1.2.3", "`.3`"),
        (SCALAR, "maybe 3", "`maybe`"),
        (SCALAR, "__import__('os')", "no clear meaning"),
        (SCALAR, "9^9^9", "power"),
        (SCALAR, "1e999999999", "too many digits"),
        (SCALAR, "(" * 500 + "1" + ")" * 500, "nested"),
        (SCALAR, "1+" * 5000, "longer than"),
        (SCALAR, True, "not a number"),
        (SCALAR, float("nan"), "missing or infinite"),
        (SCALAR, AlwaysEqual(), "AlwaysEqual"),
        (SCALAR, sp.Symbol("x"), "not made of numbers"),
        (SCALAR, np.zeros(10**6), "more than 20,000 values"),
        (SCALAR, ["1" * 2000] * 11, "longer than"),
        (PAIR, pd.Series([1, 2], index=["a", "a"]), "a label twice"),
        (PAIR, pd.Series([1, 2], index=["a", "other"]), "`other`"),
        (PAIR, ["b = 1", "2"], "at odds"),
        (PAIR, {1, 0}, "`set`"),
        (PAIR, "10,000", "only one number"),
        (PAIR, ["1", ""], "part of it is empty"),
        (TABLE, [[1, 3, 5], [2, 4, 6]], "2 rows"),
        (NEAREST, 0, "no center with that number"),
        (NEAREST, "not a tie", "names no center"),
        (NEAREST, "not 2", "unclear"),
        (PARTITION, [0, 0, 1, 1], "numbered from 1 to 2"),
        (PARTITION, "AB|BCD", "exactly one group"),
        (CHOICE, "A, B", "more than one"),
        (CHOICE, "I and 2", "not one of the options"),
        (CHOICE, "D", "`D` is not an option"),
        (CHOICE, "A:C", "`A:C` could be two options or a range"),
        (CHOICE, "A: 2", "name different options"),
        (CHOICE, "the answer", "names no option"),
        (NEAREST, "2 centers", "it counts centers"),
        (replace(PARTITION, count=3), "{A, C}, B, D", "outside the brackets"),
        (PARTITION, "1, 2, -1, 2", "cannot be negative"),
        (PARTITION, "1 = 1, 2 = 2", "a number labels a number"),
        (PARTITION, "1, 2, 1", "a cluster for 3 of the 4 rows"),
        (PARTITION, "ABCD", "unclear which rows"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "",
)
def test_parse_error_names_cause_and_expected_format(field, answer, cause):
    with pytest.raises(AnswerParseError) as raised:
        field.parse_answer(answer)
    assert cause in str(raised.value)
    assert field.expected_format in str(raised.value)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (2, {2}),
        (2.0, {2}),
        ([2], {2}),
        ({2, 3}, {2, 3}),
        ("Center 2.", {2}),
        ("c2", {2}),
        ("the second centre", {2}),
        ("no tie, center 1", {1}),
        ("1 and 2", {1, 2}),
        (np.array([1, 3]), {1, 3}),
        ("TIE", TIE),
        ("a tie between 1 and 3", {1, 3}),
        ("tied, so the rule picks center 1", TIE),
    ],
)
def test_nearest_center_is_parsed(answer, expected):
    assert NEAREST.parse_answer(answer) == expected


@pytest.mark.parametrize(
    "answer",
    [
        [1, 2, 1, 2],
        "1 2 1 2",
        "1212",
        "AC|BD",
        "AC∣BD",
        "A, C ∣ B, D",
        "ac, bd",
        "{A, C}, {B, D}",
        [["A", "C"], "BD"],
        [{"A", "C"}, {"B", "D"}],
    ],
)
def test_partition_is_parsed(answer):
    assert PARTITION.parse_answer(answer) == (0, 1, 0, 1)


def test_digits_are_not_split_for_ten_or_more_rows():
    field = replace(PARTITION, rows=tuple(f"policy number {n}" for n in range(1, 13)))
    assert field.parse_answer("{1, 12}, {2-11}") == (0, *[1] * 10, 0)


def test_longest_matching_row_name_is_used():
    field = replace(PARTITION, rows=("North", "North East", "East"))
    assert field.parse_answer("North East | East, North") == (1, 0, 1)


@pytest.mark.parametrize(("answer", "positions"), [("A-B", {0, 1}), ("CBA", {0, 1, 2})])
def test_several_options_are_parsed(answer, positions):
    assert replace(CHOICE, several=True).parse_answer(answer) == positions


@pytest.mark.parametrize(
    ("answer", "position"), [("b", 1), ("(C)", 2), ("i only", 0), (2, 1), ("all of them", 2)]
)
def test_single_option_is_parsed(answer, position):
    assert CHOICE.parse_answer(answer) == {position}


@pytest.mark.parametrize("field", FIELDS)
def test_blank_parses_to_none_and_field_round_trips_through_json(field):
    assert [field.parse_answer(blank) for blank in (None, ..., " ", [["", ""]])] == [None] * 4
    assert Field.from_json(json.loads(json.dumps(field.to_json()))) == field


@given(st.lists(st.fractions(-1000, 1000, max_denominator=999), min_size=2, max_size=2))
def test_typed_fractions_are_read_exactly(pair):
    assert (
        PAIR.parse_answer(f"({pair[0]}, {pair[1]})")
        == PAIR.parse_answer(to_json_value(pair))
        == tuple(pair)
    )


@settings(max_examples=300)
@given(st.text("0123456789 ,.;/*^+-=()[]%√½²٣e\nABc|") | st.text())
def test_any_text_is_read_or_refused_and_never_crashes(text):
    for field in FIELDS:
        with contextlib.suppress(AnswerParseError):
            assert field.parse_answer(text) == field.parse_answer(
                json.loads(json.dumps(to_json_value(text)))
            )
