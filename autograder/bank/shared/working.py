"""Common calculations for worked solutions, formatted with the numbers substituted."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.bank.shared import values
from autograder.bank.shared import wording as w


def standardized_line(subject: str, x: Any, mean: Any, sd: Any) -> str:
    r"""Format the calculation that standardizes one value.

    Parameters
    ----------
    subject : str
        TeX for the left-hand side.
    x, mean, sd : number
        The value, and its reference mean and SD.

    Returns
    -------
    str
        A displayed line, in Markdown.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(working.standardized_line("z", *rc.exact([55, 40, 10])))
    $$z = \frac{55 - 40}{10} = 1.5$$
    """
    return w.line(subject, w.over(w.minus(x, mean), sd), w.result((x - mean) / sd))


def standardized_lines(names: Iterable[str], x: Any, mean: Any, sd: Any) -> list[str]:
    r"""Format the calculation that standardizes each feature of a profile.

    Parameters
    ----------
    names : iterable of str
        The feature names.
    x, mean, sd : array_like
        The profile, and the reference mean and SD of each feature.

    Returns
    -------
    list of str
        A displayed line for each feature, in Markdown.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(*working.standardized_lines(["age"], *rc.exact([[55], [40], [10]])))
    $$z_{\text{age}} = \frac{55 - 40}{10} = 1.5$$
    """
    features = zip(names, x, mean, sd, strict=True)
    return [standardized_line(f"z_{{{w.text(name)}}}", *numbers) for name, *numbers in features]


def restored_line(subject: str, z: Any, mean: Any, sd: Any) -> str:
    r"""Format the calculation that converts one standardized value to original units.

    Parameters
    ----------
    subject : str
        TeX for the left-hand side.
    z, mean, sd : number
        The standardized value, and its reference mean and SD.

    Returns
    -------
    str
        A displayed line, in Markdown.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(working.restored_line("x", *rc.exact([1.5, 40, 10])))
    $$x = 40 + 10 \times 1.5 = 55$$
    """
    substituted = rf"{w.num(mean)} + {w.num(sd)} \times {w.factor(z)}"
    return w.line(subject, substituted, w.result(mean + sd * z))


def distance_line(subject: str, row: np.ndarray, center: np.ndarray) -> str:
    """Format the calculation of one squared distance.

    Parameters
    ----------
    subject : str
        TeX for the left-hand side.
    row, center : ndarray of shape (p,)
        The two points.

    Returns
    -------
    str
        A displayed line, in Markdown.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(working.distance_line("d^2", rc.exact([3]), rc.exact([1])))
    $$d^2 = (3 - 1)^2 = 4$$
    """
    terms = np.square(row - center)
    return w.line(subject, w.squared_gaps(row, center), w.added(terms), w.result(terms.sum()))


def center_line(subject: str, rows: np.ndarray) -> str:
    r"""Format the calculation of one cluster's mean.

    Parameters
    ----------
    subject : str
        TeX for the left-hand side.
    rows : ndarray of shape (n,) or (n, p)
        The cluster's rows.

    Returns
    -------
    str
        A displayed line, in Markdown.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(working.center_line("c", rc.exact([2, 3, 7])))
    $$c = \frac{2 + 3 + 7}{3} = 4$$
    """
    if len(rows) == 1:
        return w.line(subject, w.result(rows[0]))
    if rows.ndim == 1:
        return w.line(subject, w.average(rows), w.result(rows.mean()))
    averages = w.bracketed(r",\,".join(map(w.average, rows.T)))
    return w.line(subject, averages, w.result(rows.mean(axis=0)))


def center_lines(points: np.ndarray, labels: np.ndarray) -> list[str]:
    r"""Format the calculation of each cluster's mean.

    Parameters
    ----------
    points : ndarray of shape (n,) or (n, p)
        The rows.
    labels : ndarray of int
        Each row's cluster, counted from 0.

    Returns
    -------
    list of str
        A displayed line for each cluster, in Markdown.

    Examples
    --------
    >>> import numpy as np
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(*working.center_lines(rc.exact([2, 4, 9]), np.array([0, 0, 1])), sep="\n")
    $$c_1 = \frac{2 + 4}{2} = 3$$
    $$c_2 = 9$$
    """
    return [center_line(f"c_{k}", rows) for k, rows in enumerate(values.split(points, labels), 1)]


def distance_grid(z: np.ndarray, centers: np.ndarray) -> str:
    """Format a table of squared distances. With two centers, it also shows each feature's term.

    Parameters
    ----------
    z : ndarray of shape (n, p)
        The rows, which are named A, B, C and so on.
    centers : ndarray of shape (k, p)
        The cluster centers.

    Returns
    -------
    str
        A Markdown table.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import working
    >>> print(working.distance_grid(rc.exact([[1, 0]]), rc.exact([[0, 0], [2, 1]])))
    | Row | $d^2$ to $c_1$ | $d^2$ to $c_2$ |
    | :-- | :-: | :-: |
    | A | $1 + 0 = 1$ | $1 + 1 = 2$ |
    """
    terms = np.square(z[:, np.newaxis] - centers)
    cells = [map(w.sum_cell, row) for row in terms]
    headings = [f"$d^2$ to $c_{k + 1}$" for k in range(len(centers))]
    displayed_cells = cells if len(centers) == 2 else terms.sum(axis=2)
    return w.table("Row", w.letters(len(z)), headings, displayed_cells)
