"""Equations and tables of exact numbers, as Markdown with TeX between dollar signs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Rational
from typing import Any

import numpy as np
import sympy as sp

DECIMALS = 4
"""The default maximum number of decimal places in a float."""

ROUNDING_ERROR = 1e-9
"""The tolerance of `agree`, relative to the largest magnitude in a result."""


@dataclass(frozen=True, repr=False)
class Text:
    r"""Markdown that a notebook typesets. `a + b` displays `a` above `b`.

    Parameters
    ----------
    markdown : str
        The source, with TeX between dollar signs.

    Examples
    --------
    >>> from riskclust.display import show
    >>> (show.Text("**Total**") + show.equation("W =", 3)).markdown
    '**Total**\n\n$$W = 3$$'
    """

    markdown: str

    def __repr__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown

    def __add__(self, other: Text) -> Text:
        return Text(f"{self.markdown}\n\n{other.markdown}")


def escape(text: object) -> str:
    r"""Escape text so that Markdown displays it literally, on one line.

    Parameters
    ----------
    text : object
        The text, or any value to convert with `str`.

    Returns
    -------
    str
        Markdown.

    Examples
    --------
    >>> from riskclust.display import show
    >>> print(show.escape("driver_age | *new*"))
    driver\_age \| \*new\*
    """
    line = re.sub(r"([\\`*_\[\]<>|&~#])", r"\\\1", " ".join(str(text).split()))
    # JupyterLab typesets the text between two dollar signs, even escaped ones, but not in code.
    return re.sub(r"\$+", r"`\g<0>`" if line.count("$") > 1 else r"\\$", line)


def tex(value: Any, decimals: int | None = None) -> str:
    r"""Format a number, vector or matrix as TeX.

    Parameters
    ----------
    value : number or array-like
        The value. A string is returned unchanged.
    decimals : int, optional
        The number of decimal places. By default, exact numbers stay exact and floats get up to 4.

    Returns
    -------
    str
        TeX without dollar signs.

    Examples
    --------
    >>> from fractions import Fraction
    >>> from riskclust.display import show
    >>> print(show.tex(Fraction(8, 3)), show.tex(Fraction(8, 3), decimals=2))
    \frac{8}{3} 2.67
    """
    cells = _convert_to_array(value)
    if cells.ndim == 0:
        return _format_number(cells.item(), decimals, grouped=True)
    if cells.ndim == 1:
        entries = r",\, ".join(_format_number(cell, decimals) for cell in cells)
        return rf"\left({entries}\right)"
    rows = (" & ".join(_format_number(cell, decimals) for cell in row) for row in cells)
    return r"\begin{pmatrix}" + r" \\ ".join(rows) + r"\end{pmatrix}"


def equation(*parts: Any, decimals: int | None = None) -> Text:
    r"""Typeset one displayed equation.

    Parameters
    ----------
    *parts : str, number or array-like
        The parts, from left to right. A string is TeX, and any other value is formatted by `tex`.
    decimals : int, optional
        The number of decimal places, as for `tex`.

    Returns
    -------
    Text

    Examples
    --------
    >>> from riskclust.display import show
    >>> show.equation("c_1 =", [1, 2.5])
    $$c_1 = \left(1,\, 2.5\right)$$
    """
    return Text(f"$${_join_tex(parts, decimals)}$$")


def steps(subject: Any, *values: Any, decimals: int | None = None) -> Text:
    r"""Typeset a calculation with one step on each line and the equals signs aligned.

    Parameters
    ----------
    subject : str, number, array-like or list
        The left-hand side: one part as for `equation`, or a list of parts.
    *values : str, number, array-like or list
        The right-hand side of each line, in the same form. A line that starts with `\approx` gets
        no equals sign.
    decimals : int, optional
        The number of decimal places, as for `tex`.

    Returns
    -------
    Text

    Examples
    --------
    >>> from riskclust.display import show
    >>> show.steps("W", [1, "+", 2], 3)
    $$\begin{aligned} W &= 1 + 2 \\[6pt] &= 3 \end{aligned}$$
    """
    first, *rest = (
        _join_tex(line if isinstance(line, list) else [line], decimals)
        for line in (subject, *values)
    )
    signed = (line if line.startswith(r"\approx") else f"= {line}" for line in rest)
    lines = r" \\[6pt] ".join(f"&{line}" for line in signed)
    return Text(rf"$$\begin{{aligned}} {first} {lines} \end{{aligned}}$$")


def table(
    values: Any,
    rows: Iterable[object] | None = None,
    columns: Sequence[str] | None = None,
    *,
    corner: str = "",
    caption: str = "",
    decimals: int | None = None,
    figures: int | None = None,
    mark: Any = None,
) -> Text:
    """Typeset a table.

    Parameters
    ----------
    values : DataFrame, mapping or iterable of rows
        The cells. A mapping goes from each heading to its column. Numbers and vectors are formatted
        by `tex`. A string is Markdown, except in a DataFrame, whose text is escaped.
    rows : iterable, optional
        The row names. A DataFrame's default is its index.
    columns : sequence of str, optional
        The column headings. A DataFrame's default is its columns. Ignored for a mapping.
    corner : str, optional
        The heading above the row names.
    caption : str, optional
        A paragraph above the table.
    decimals : int, optional
        The number of decimal places, as for `tex`.
    figures : int, optional
        The number of significant figures in each float. It takes precedence over `decimals`.
    mark : "least" or array-like of bool, optional
        The cells that get a check mark: the minimum of each row, or each cell that is true.

    Returns
    -------
    Text

    Examples
    --------
    >>> from riskclust.display import show
    >>> show.table({"Claims": [2, 5]}, rows="AB", corner="Territory")
    | Territory | Claims |
    | :-- | :-: |
    | A | $2$ |
    | B | $5$ |
    """
    if hasattr(values, "itertuples"):
        rows = map(escape, values.index) if rows is None else rows
        columns = columns or [escape(name) for name in values.columns]
        corner = corner or escape(values.index.name or "")
        body = [
            [escape(cell) if isinstance(cell, str) else cell for cell in row]
            for row in values.itertuples(index=False)
        ]
    elif isinstance(values, Mapping):
        columns = list(values)
        lengths = {name: len(list(column)) for name, column in values.items()}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"The columns of values must be equally long; got lengths {lengths}.")
        body = [list(row) for row in zip(*values.values(), strict=True)]
    else:
        body = [list(row) for row in (values.tolist() if hasattr(values, "tolist") else values)]

    heading = [str(name) for name in columns or [""] * len(body[0])]
    lines = [
        [_format_cell(cell, _choose_decimals(cell, figures, decimals)) for cell in row]
        for row in body
    ]
    for line in lines:
        if len(line) != len(heading):
            raise ValueError(
                f"Each row of values must have one cell for each of the {len(heading)} headings; "
                f"got {len(line)} cells."
            )
    if mark is not None:
        _add_marks(lines, body, mark)
    alignments = [_choose_alignment(column) for column in zip(heading, *body, strict=True)]
    if rows is not None:
        names = [str(name) for name in rows]
        if len(names) != len(lines):
            raise ValueError(
                f"rows must name each row; got {len(lines)} rows but {len(names)} row names."
            )
        lines = [[name, *line] for name, line in zip(names, lines, strict=True)]
        heading, alignments = [corner, *heading], [":--", *alignments]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in (heading, alignments, *lines))
    return Text(f"{caption}\n\n{grid}" if caption else grid)


def agree(results: Mapping[str, tuple[Any, Any]]) -> Text:
    r"""Check that exact results match floating-point ones, and tabulate them side by side.

    Parameters
    ----------
    results : mapping of str to (exact, floats)
        Each result's name, and its exact and floating-point values: numbers, vectors or matrices.

    Returns
    -------
    Text

    Raises
    ------
    ValueError
        If the shapes differ, if the exact side contains a float, or if a value differs by more than
        `ROUNDING_ERROR` times the largest magnitude in that result.

    Examples
    --------
    >>> from fractions import Fraction
    >>> from riskclust.display import show
    >>> show.agree({"WCSS": (Fraction(8, 3), 8 / 3)})
    | ... | Exact (sympy) | Decimal (numpy) | Agree |
    | :-- | :-: | :-: | :-: |
    | WCSS | $\dfrac{8}{3}$ | $2.6667$ | ✓ |
    """
    lines = []
    for name, (exact, floats) in results.items():
        exact, floats = _convert_to_array(exact), _convert_to_array(floats)
        _check_agreement(name, exact, floats)
        if exact.ndim == 2:
            pairs = enumerate(zip(exact, floats, strict=True), start=1)
            lines += [(f"{name} {number}", *pair) for number, pair in pairs]
        else:
            lines.append((name, exact, floats))
    return table(
        [(exact, floats, "✓") for _, exact, floats in lines],
        rows=[name for name, _, _ in lines],
        columns=["Exact (sympy)", "Decimal (numpy)", "Agree"],
    )


def groups(labels: Iterable[int], names: Iterable[str]) -> str:
    """Format a partition as its clusters' members, in order of label.

    Parameters
    ----------
    labels : iterable of int
        The cluster of each row.
    names : iterable of str
        The name of each row. Unless all are single characters, they are separated by commas.

    Returns
    -------
    str
        The clusters, separated by "∣" (U+2223), which does not end a Markdown table cell.

    Examples
    --------
    >>> from riskclust.display import show
    >>> show.groups([0, 0, 1, 0], "ABCD")
    'ABD ∣ C'
    """
    members: dict[int, list[str]] = {}
    for label, name in zip(labels, names, strict=True):
        members.setdefault(int(label), []).append(str(name))
    has_single_letters = all(len(name) == 1 for group in members.values() for name in group)
    separator = "" if has_single_letters else ", "
    return " ∣ ".join(separator.join(members[k]) for k in sorted(members))


def _add_marks(lines: list[list[str]], values: list[list[Any]], mark: Any) -> None:
    """Append a check mark to the cells of `lines` that `mark` selects, in place."""
    if isinstance(mark, str):
        if mark != "least":
            raise ValueError(f'mark must be "least" or a table of bools; got {mark!r}.')
        mark = [[value == min(row) for value in row] for row in values]
    marked = np.asarray(mark, dtype=bool)
    for j in np.flatnonzero(marked.any(axis=0)):
        for line, is_marked in zip(lines, marked[:, j], strict=True):
            # A phantom mark aligns the unmarked numbers. A browser may break a line after any
            # formula, so the mark goes inside the formula.
            sign = r"\;\checkmark" if is_marked else r"\;\phantom{\checkmark}"
            is_formula = line[j].startswith("$") and line[j].endswith("$")
            line[j] = f"{line[j][:-1]}{sign}$" if is_formula else f"{line[j]} ${sign}$"


def _check_agreement(name: str, exact: np.ndarray, floats: np.ndarray) -> None:
    for cell in exact.flat:
        if isinstance(cell, float | np.floating) or (
            isinstance(cell, sp.Basic) and cell.has(sp.Float)
        ):
            raise ValueError(f"{name}: the exact result holds the rounded number {cell}.")
    if exact.shape != floats.shape:
        raise ValueError(f"{name}: sympy gives shape {exact.shape} and numpy {floats.shape}.")
    expected, actual = exact.astype(float), floats.astype(float)
    magnitude = np.abs(expected).max() or 1
    if not np.all(np.abs(expected - actual) <= ROUNDING_ERROR * magnitude):
        raise ValueError(f"{name}: sympy gives {exact.tolist()} but numpy gives {actual.tolist()}.")


def _convert_to_array(value: Any) -> np.ndarray:
    """Convert `value` to an object array. A sympy matrix of one row or column becomes 1-D."""
    if isinstance(value, sp.MatrixBase):
        value = list(value) if 1 in value.shape else value.tolist()
    elif isinstance(value, list | tuple):
        value = [_convert_to_array(item).tolist() for item in value]
    return np.asarray(value, dtype=object)


def _format_number(value: Any, decimals: int | None, grouped: bool = False) -> str:
    """Return TeX for one number, with thousands separators if `grouped`."""
    if isinstance(value, str):
        return value
    if isinstance(value, sp.Basic) and not value.is_number:
        return str(sp.latex(value))
    comma = "," if grouped else ""
    if isinstance(value, Integral) and not (decimals and isinstance(value, sp.Basic)):
        return f"{int(value):{comma}d}".replace(",", "{,}")
    if decimals is None and isinstance(value, Rational | sp.Basic):
        return str(sp.latex(sp.S(value)))
    number = float(value)
    if not np.isfinite(number):
        return r"\text{none}" if np.isnan(number) else str(sp.latex(sp.S(number)))
    if decimals is None and ROUNDING_ERROR < abs(number) < 10**-DECIMALS:
        return np.format_float_positional(number, precision=2, fractional=False, trim="-")
    text = f"{number:z{comma}.{DECIMALS if decimals is None else decimals}f}"
    return (text.rstrip("0").rstrip(".") if decimals is None else text).replace(",", "{,}")


def _join_tex(parts: Iterable[Any], decimals: int | None) -> str:
    return " ".join(tex(part, decimals) for part in parts)


def _choose_decimals(value: Any, figures: int | None, decimals: int | None) -> int | None:
    """Return the decimal places that give a float `figures` significant figures, or `decimals`."""
    magnitude = abs(float(value)) if isinstance(value, float | np.floating) else 0.0
    if figures and ROUNDING_ERROR < magnitude < np.inf:
        return max(0, figures - 1 - int(np.floor(np.log10(magnitude))))
    return decimals


def _format_cell(value: Any, decimals: int | None) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    # An inline \frac is too small to read on a projector.
    return "$" + tex(value, decimals).replace(r"\frac", r"\dfrac") + "$"


def _choose_alignment(column: Sequence[Any]) -> str:
    """Return the Markdown alignment for `column`: left if it has long text, otherwise centered."""
    has_long_text = any(
        isinstance(cell, str) and len(cell) > 20 and "$" not in cell for cell in column[1:]
    )
    return ":--" if has_long_text else ":-:"
