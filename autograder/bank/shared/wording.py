"""Formatting of numbers, tables and displayed calculations as TeX and Markdown.

Only exact numbers count as short decimals. An exercise's givens are exact, and `rc.exact`
converts other numbers.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp

from autograder.formatting import join_with_and
from riskclust.display import show

LINE_WIDTH = 28
"""The approximate number of symbols that fit across a phone's screen."""


def num(value: Any) -> str:
    r"""Format a number or a row: as a short decimal if that is exact, and otherwise as a fraction.

    Parameters
    ----------
    value : number or array_like
        The number or the row.

    Returns
    -------
    str
        TeX, without dollar signs.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import wording as w
    >>> print(w.num(rc.exact(["1/4", "1/3"])))
    \left(0.25,\,\frac{1}{3}\right)
    """
    if isinstance(value, sp.Rational):
        return _format_fraction(value.p, value.q)
    return bracketed(r",\,".join(map(num, value))) if np.ndim(value) else show.tex(value)


@lru_cache(maxsize=4096)
def _format_fraction(numerator: int, denominator: int) -> str:
    """Format a rational as TeX. Cached, because each follow-through run formats it again."""
    value = sp.Rational(numerator, denominator)
    return show.tex(numerator / denominator if is_decimal(value) and denominator > 1 else value)


def result(value: Any, places: int = 2) -> str:
    r"""Format a value as `num` does, followed by an approximation unless it is a short decimal.

    Parameters
    ----------
    value : number or array_like
        The number or the row.
    places : int, default 2
        The number of decimal places of an approximate value.

    Returns
    -------
    str
        TeX, for the last stage of a `line`.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import wording as w
    >>> print(w.result(rc.exact("1/3")))
    \frac{1}{3} \approx 0.33
    """
    if all(map(is_decimal, np.ravel(value))):
        return num(value)
    rounded = [num(x) if is_decimal(x) else show.tex(x, places) for x in np.ravel(value)]
    inside = r",\,".join(rounded)
    return rf"{num(value)} \approx {bracketed(inside) if np.ndim(value) else inside}"


def about(value: Any, places: int = 2) -> str:
    r"""Format a short decimal exactly, and any other number only as an approximation.

    Parameters
    ----------
    value : number
        The number.
    places : int, default 2
        The number of decimal places of an approximate value.

    Returns
    -------
    str
        TeX, for the last stage of a `line` whose exact value would not help the learner.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import wording as w
    >>> print(w.about(rc.exact("1/3")))
    \approx 0.33
    """
    return num(value) if is_decimal(value) else rf"\approx {show.tex(value, places)}"


def root(inside: Any) -> str:
    r"""Format a square root.

    Parameters
    ----------
    inside : str or number
        The radicand, as TeX or as a number.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.root(2))
    \sqrt{2}
    """
    return rf"\sqrt{{{inside if isinstance(inside, str) else num(inside)}}}"


def bracketed(tex: str) -> str:
    """Enclose TeX in parentheses, which stretch if it contains a fraction.

    Parameters
    ----------
    tex : str
        The TeX to enclose.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.bracketed("x - 1")
    '(x - 1)'
    """
    return rf"\left({tex}\right)" if r"\frac" in tex else f"({tex})"


def added(terms: Iterable[Any]) -> str:
    """Format a sum, writing "+ -2" as "- 2".

    Parameters
    ----------
    terms : iterable
        Numbers or pieces of TeX.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.added([3, -2, "x"])
    '3 - 2 + x'
    """
    return " + ".join(t if isinstance(t, str) else num(t) for t in terms).replace("+ -", "- ")


def minus(left: Any, right: Any) -> str:
    """Format a difference, writing "- -2" as "+ 2".

    Parameters
    ----------
    left : str or number
        The first term, as TeX or as a number.
    right : number
        The number to subtract.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.minus(5, -2)
    '5 + 2'
    """
    return added([left, -right]) if right else f"{added([left])} - 0"


def factor(value: Any) -> str:
    """Format a number to follow a times sign, in parentheses if it is negative.

    Parameters
    ----------
    value : number
        The number.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.factor(-2)
    '(-2)'
    """
    return bracketed(num(value)) if value < 0 else num(value)


def squares(values: Iterable[Any]) -> str:
    """Format a sum of squares.

    Parameters
    ----------
    values : iterable
        The numbers to square.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.squares([3, -2])
    '3^2 + (-2)^2'
    """
    texts = map(num, values)
    return added(f"{t if re.fullmatch(r'[0-9.]+', t) else bracketed(t)}^2" for t in texts)


def squared_gaps(row: Iterable[Any], center: Iterable[Any]) -> str:
    """Format the sum of the squared differences between a row and a center.

    Parameters
    ----------
    row, center : iterable
        One number for each feature.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.squared_gaps([3, 1], [2, -1])
    '(3 - 2)^2 + (1 + 1)^2'
    """
    return added(f"{bracketed(minus(x, c))}^2" for x, c in zip(row, center, strict=True))


def over(top: Any, bottom: Any) -> str:
    r"""Format a fraction.

    Parameters
    ----------
    top, bottom : str or number
        The numerator and the denominator, as TeX or as numbers.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.over("a + b", 2))
    \frac{a + b}{2}
    """
    top, bottom = (part if isinstance(part, str) else num(part) for part in (top, bottom))
    return rf"\frac{{{top}}}{{{bottom}}}"


def average(values: Sequence[Any] | np.ndarray) -> str:
    r"""Format a mean as the sum of the values over their count.

    Parameters
    ----------
    values : sequence
        The numbers.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.average([2, 3, 7]))
    \frac{2 + 3 + 7}{3}
    """
    return over(added(values), len(values))


def line(subject: str, *stages: str) -> str:
    r"""Format a displayed calculation, with one stage on each line if it exceeds `LINE_WIDTH`.

    Parameters
    ----------
    subject : str
        TeX for the left-hand side.
    *stages : str
        TeX for each successive right-hand side. A repeated stage is dropped.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.line("c", w.average([2, 6]), w.num(4)))
    $$c = \frac{2 + 6}{2} = 4$$
    """
    stages = tuple(dict.fromkeys(stages))
    single_line = " = ".join([subject, *stages]).replace(r"= \approx", r"\approx")
    if _estimate_width(single_line) <= LINE_WIDTH or len(stages) == 1:
        return show.equation(single_line).markdown
    return show.steps(subject, *stages).markdown


def text(words: str) -> str:
    r"""Format words as upright text inside a formula.

    Parameters
    ----------
    words : str
        The words.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.text("WCSS"))
    \text{WCSS}
    """
    return rf"\text{{{words}}}"


def paragraphs(*parts: str) -> str:
    r"""Join paragraphs with blank lines.

    Parameters
    ----------
    *parts : str
        Markdown paragraphs. Empty ones are skipped.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.paragraphs("Add.", "", "Divide.")
    'Add.\n\nDivide.'
    """
    return "\n\n".join(filter(None, parts))


def table(corner: str, rows: Iterable[str], columns: Sequence[str], values: Any) -> str:
    """Format a table with named rows and columns.

    Parameters
    ----------
    corner : str
        The heading of the column of row names.
    rows, columns : sequence of str
        The row names and the column headings.
    values : iterable of iterable
        The cells, by row. A cell is Markdown, a number or a row of numbers.

    Returns
    -------
    str
        A Markdown table.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.table("Fleet", "AB", ["Claims"], [[4], [7]]))
    | Fleet | Claims |
    | :-- | :-: |
    | A | $4$ |
    | B | $7$ |
    """
    cells = [list(map(_format_markdown, row)) for row in values]
    markdown = show.table(cells, rows, columns, corner=corner).markdown
    return markdown.replace(r"\frac", r"\dfrac")  # inline fractions are too small to read


def printout(*lines: str) -> str:
    """Format a program's output verbatim.

    Parameters
    ----------
    *lines : str
        The lines of output.

    Returns
    -------
    str
        A Markdown code block.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.printout("[1] 1 1 2"))
    ```text
    [1] 1 1 2
    ```
    """
    return "\n".join(["```text", *lines, "```"])


def sum_cell(terms: np.ndarray) -> str:
    """Format a sum and its total, for a table cell.

    Parameters
    ----------
    terms : ndarray
        The numbers to add.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import wording as w
    >>> w.sum_cell(rc.exact([1, 4]))
    '$1 + 4 = 5$'
    """
    return math(f"{added(terms)} = {num(terms.sum())}")


def math(tex: str) -> str:
    """Enclose TeX in dollar signs.

    Parameters
    ----------
    tex : str
        The formula.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.math("K = 3")
    '$K = 3$'
    """
    return f"${tex}$"


def listed(items: Iterable[Any]) -> str:
    """Format words or numbers as "a, b and c".

    Parameters
    ----------
    items : iterable
        Markdown strings, numbers or rows of numbers.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.listed([22, 30, 47])
    '$22$, $30$ and $47$'
    """
    return join_with_and(map(_format_markdown, items))


def numbered(word: str, count: int) -> list[str]:
    """List numbered names, for a step's `rows` or `columns`.

    Parameters
    ----------
    word : str
        The word that precedes each number.
    count : int
        The number of names.

    Returns
    -------
    list of str
        The names, numbered from 1.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.numbered("cluster", 2)
    ['cluster 1', 'cluster 2']
    """
    return [f"{word} {number}" for number in range(1, count + 1)]


def letters(count: int) -> list[str]:
    """List row names, starting at A.

    Parameters
    ----------
    count : int
        The number of rows.

    Returns
    -------
    list of str
        One capital letter for each row.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.letters(3)
    ['A', 'B', 'C']
    """
    return [chr(ord("A") + row) for row in range(count)]


def late_letters(count: int) -> list[str]:
    """List row names starting at P, for rows that are also the options A, B, C of a choice.

    Parameters
    ----------
    count : int
        The number of rows.

    Returns
    -------
    list of str
        One capital letter for each row.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.late_letters(3)
    ['P', 'Q', 'R']
    """
    return [chr(ord("P") + row) for row in range(count)]


def members(labels: Any, cluster: int) -> list[str]:
    """List the letters of the rows in one cluster.

    Parameters
    ----------
    labels : sequence of int
        Each row's cluster.
    cluster : int
        The cluster's label.

    Returns
    -------
    list of str
        The letters, with A for row 0.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.members([0, 1, 0], 0)
    ['A', 'C']
    """
    names = letters(len(labels))
    return [name for name, label in zip(names, labels, strict=True) if label == cluster]


def partition(labels: Any) -> str:
    """Format a partition as the lessons do, with a bar between the clusters.

    Parameters
    ----------
    labels : sequence of int
        Each row's cluster. The rows are named A, B, C and so on.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.partition([0, 0, 1])
    'AB ∣ C'
    """
    return show.groups(labels, letters(len(labels)))


def on_a_line(heading: str, values: Any, **more: Any) -> str:
    """Format a table of territories that have one feature, with a lettered column for each.

    Parameters
    ----------
    heading : str
        The feature's name.
    values : sequence
        Each territory's value.
    **more
        Further table rows, by name.

    Returns
    -------
    str
        A Markdown table.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> print(w.on_a_line("Severity", [4, 9], Cluster=[1, 2]))
    | Territory | A | B |
    | :-- | :-: | :-: |
    | Severity | $4$ | $9$ |
    | Cluster | $1$ | $2$ |
    """
    return table("Territory", [heading, *more], letters(len(values)), [values, *more.values()])


def named_centers(centers: Any) -> str:
    """Format centers as a list of equations, numbered from 1.

    Parameters
    ----------
    centers : iterable
        Numbers or rows of numbers.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from autograder.bank.shared import wording as w
    >>> w.named_centers([4, 9])
    '$c_1 = 4$ and $c_2 = 9$'
    """
    return listed(math(f"c_{k} = {num(center)}") for k, center in enumerate(centers, 1))


def is_decimal(value: Any) -> bool:
    """Return whether a value is exactly a short decimal.

    Parameters
    ----------
    value : object
        The value to test.

    Returns
    -------
    bool
        True for a sympy rational with at most `show.DECIMALS` decimal places.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import wording as w
    >>> w.is_decimal(rc.exact("1/4")), w.is_decimal(rc.exact("1/3"))
    (True, False)
    """
    return isinstance(value, sp.Rational) and 10**show.DECIMALS % value.q == 0


def _format_markdown(value: Any) -> str:
    """Return a string unchanged, and format a number or a row as inline math."""
    return value if isinstance(value, str) else math(num(value))


def _estimate_width(tex: str) -> int:
    """Estimate the rendered width of `tex` in symbols. A spaced operator counts as two."""
    tex = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", lambda m: max(m.groups(), key=len), tex)
    tex = re.sub(r"\\(left|right|text|bar)|[{}^_]", "", tex)
    return len(re.sub(r"\\[a-z]+", "x", tex).replace(" ", "")) + len(re.findall(r" \S+ ", tex))
