import pytest
from bs4 import BeautifulSoup

from autograder.markup import to_html


def render_markdown(markdown):
    return BeautifulSoup(to_html(markdown), "html.parser")


def test_an_aligned_calculation_is_a_table_with_no_tex_left_in_it():
    page = render_markdown(r"$$\begin{aligned} a &= \frac{1}{2} \\[6pt] &= 0.5 \end{aligned}$$")
    assert [row.get_text() for row in page.select("mtr")] == ["a=12", "=0.5"]


def test_unary_minus_is_distinguished_from_subtraction():
    signs = render_markdown(r"$z = -1 - (2,\,-3)$").find_all("mo", string="−")
    assert [sign.get("form") for sign in signs] == ["prefix", None, "prefix"]


def test_html_in_the_text_stays_text():
    assert render_markdown("<b>bold</b>").get_text().strip() == "<b>bold</b>"


@pytest.mark.parametrize(
    ("markdown", "formulas"),
    [
        ("$5 or $6", []),
        ("$5-$6, or ($7)", []),
        ("It costs $5, and $x$ is $2$", ["x", "2"]),
        ("$5 + x$ or $6$", ["5+x", "6"]),
    ],
)
def test_dollar_amount_is_text_and_not_a_formula(markdown, formulas):
    page = render_markdown(markdown)
    assert [formula.get_text() for formula in page.find_all("math")] == formulas
    assert page.get_text().count("$") == markdown.count("$") - 2 * len(formulas)
