from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from autograder.markup import to_html
from riskclust.display import show

THIRD = sp.Rational(1, 3)


@pytest.mark.parametrize(
    ("value", "decimals", "expected"),
    [
        (8 * THIRD, None, r"\frac{8}{3}"),
        (Fraction(8, 3), None, r"\frac{8}{3}"),
        (8 * THIRD, 2, "2.67"),
        (sp.sqrt(6) / 2, None, r"\frac{\sqrt{6}}{2}"),
        (sp.sqrt(6) / 2, 4, "1.2247"),
        (8 / 3, None, "2.6667"),
        (20.0, None, "20"),
        (-1e-17, None, "0"),
        (3.14e-5, None, "0.000031"),
        (np.int64(10200), None, "10{,}200"),
        (140, 1, "140"),
        (float("nan"), None, r"\text{none}"),
        (sp.Array([1000, THIRD]), None, r"\left(1000,\, \frac{1}{3}\right)"),
        (sp.Matrix([1, 2]), None, r"\left(1,\, 2\right)"),
        (np.eye(2), None, r"\begin{pmatrix}1 & 0 \\ 0 & 1\end{pmatrix}"),
    ],
)
def test_tex_formats_numbers_vectors_and_matrices(value, decimals, expected):
    assert show.tex(value, decimals) == expected


def test_equations_stack_and_typeset():
    text = show.equation("c =", THIRD) + show.steps("W", [1, "+", 1], 2)
    html = to_html(text._repr_markdown_())
    assert html.count("<math") == 2
    assert "<mfrac>" in html
    assert "$" not in html


def test_an_approximate_step_has_no_equals_sign():
    assert show.steps("W", "1/3", r"\approx 0.33").markdown.count("=") == 1


def test_table_has_names_fractions_and_marks():
    table = show.table([[THIRD, 2]], ["A"], ["One", "Two"], corner="Row", mark=[[True, False]])
    heading, _, row = table.markdown.splitlines()
    assert heading == "| Row | One | Two |"
    assert row == r"| A | $\dfrac{1}{3}\;\checkmark$ | $2$ |"
    assert to_html(table.markdown).count("</td>") == 3


def test_table_marks_every_minimum_in_a_row():
    rows = show.table([[2, 1], [THIRD, THIRD]], mark="least").markdown.splitlines()[2:]
    assert [[r"\;\checkmark" in cell for cell in row.split("|")[1:3]] for row in rows] == [
        [0, 1],
        [1, 1],
    ]


def test_table_from_columns_equals_table_from_rows():
    by_rows = show.table([[1, 3], [2, 4]], "AB", ["x", "y"])
    assert show.table({"x": [1, 2], "y": [3, 4]}, "AB") == by_rows
    assert show.table({"x": sp.Array([[1, 2]]), "y": [3]}) == show.table({"x": [(1, 2)], "y": [3]})


def test_text_in_a_dataframe_stays_text():
    frame = pd.DataFrame({"cost $ | net $": ["<b>*x*</b>\n[a](b)"], "5$ each": [1]}, index=["_a_"])
    html = to_html(show.table(frame).markdown)
    for text in (
        "cost <code>$</code> | net <code>$</code>",
        "5$ each",
        "&lt;b&gt;*x*&lt;/b&gt; [a](b)",
        "_a_",
    ):
        assert text in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({"x": [1], "y": [1, 2]},), "equally long"),
        (([[1, 2]], "AB"), "1 rows but 2 row names"),
        (([[1, 2]], "A", ["x"]), "1 headings"),
    ],
)
def test_table_rejects_mismatched_lengths(arguments, message):
    with pytest.raises(ValueError, match=message):
        show.table(*arguments)


def test_agree_shows_both_kinds_of_number():
    text = show.agree({"Center": ([[THIRD, 0], [1, 2]], np.array([[1 / 3, 1e-17], [1, 2]]))})
    assert r"| Center 1 | $\left(\dfrac{1}{3},\, 0\right)$ | $\left(0.3333,\, 0\right)$" in str(
        text
    )
    assert "| Center 2 |" in str(text)


@pytest.mark.parametrize(
    ("exact", "floats", "message"),
    [
        (THIRD, 0.333333, "sympy gives 1/3 but numpy gives 0.333333"),
        (THIRD / 10**12, 0.0, "but numpy gives"),
        (THIRD, float("nan"), "but numpy gives"),
        ([1, 2], [2.0, 1.0], "but numpy gives"),
        ([1, 1], 1.0, "shape"),
        (0.5, 0.5, "rounded number"),
        (sp.sqrt(2) * 0.5, 2**-0.5, "rounded number"),
    ],
)
def test_agree_raises_on_mismatched_or_inexact_values(exact, floats, message):
    with pytest.raises(ValueError, match=f"WCSS: .*{message}"):
        show.agree({"WCSS": (exact, floats)})


def test_groups_are_ordered_by_label():
    assert show.groups([1, 0, 1], "ABC") == "B ∣ AC"
    assert show.groups([0, 0, 1], ["North", "East", "West"]) == "North, East ∣ West"


def test_significant_figures_show_small_and_large_numbers_alike():
    values = pd.DataFrame({"x": [0.0042, 0.0021, 0.0008, 25_432.1, 0.0, -1e-17]})
    cells = [line.split("$")[1] for line in str(show.table(values, figures=3)).splitlines()[2:]]
    assert cells == ["0.00420", "0.00210", "0.000800", "25{,}432", "0", "0"]
