"""Helpers for exercises on principal components: realistic givens, tables and the score step."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.bank import slips
from autograder.bank.shared import wording as w
from autograder.bank.shared.steps import Extra
from autograder.marking.ask import Ask
from autograder.marking.rounding import Round, Route, to_floats
from autograder.marking.topics import Topic
from riskclust.r_output.prcomp import list_component_names

FEATURES = ["density", "traffic", "theft", "income"]
"""A territory's features. An exercise with p features uses the first p."""

SCORE_HINTS = (
    "A score is a dot product of the row with the component's loadings.",
    "Multiply each value by its feature's loading, keep the signs, and add.",
)


def correlations(rng: random.Random, angles: Sequence[float], least: float = 0.6) -> np.ndarray:
    """Draw a correlation matrix in which features at similar angles are positively correlated.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    angles : sequence of float
        Each feature's angle in the plane of two common factors, in radians.
    least : float, default 0.6
        The minimum length of a feature's factor loadings. The maximum is 0.97.

    Returns
    -------
    ndarray of shape (p, p)
        The correlation matrix.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import pca
    >>> pca.correlations(random.Random(1), [0, 0.2]).round(2).tolist()
    [[1.0, 0.58], [0.58, 1.0]]
    """
    strengths = [rng.uniform(least, 0.97) for _ in angles]
    factor_loadings = np.array([np.cos(angles), np.sin(angles)]) * strengths
    matrix = factor_loadings.T @ factor_loadings
    np.fill_diagonal(matrix, 1)
    return matrix


def components_of(rng: random.Random, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute principal components, each with a random sign, as R may give either.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    matrix : ndarray of shape (p, p)
        A correlation or covariance matrix.

    Returns
    -------
    variances : ndarray of shape (p,)
        The components' variances, largest first.
    loadings : ndarray of shape (p, p)
        The loadings, with a column for each component.

    Examples
    --------
    >>> import random
    >>> import numpy as np
    >>> from autograder.bank.shared import pca
    >>> variances, loadings = pca.components_of(random.Random(1), np.array([[1, 0.5], [0.5, 1]]))
    >>> variances.round(2).tolist()
    [1.5, 0.5]
    """
    variances, loadings = np.linalg.eigh(matrix)
    signs = np.sign(loadings[0]) * [rng.choice((-1, 1)) for _ in variances]
    return variances[::-1], (loadings * signs)[:, ::-1]


def some_loadings(rng: random.Random, p: int, count: int, places: int = 2) -> np.ndarray:
    """Draw realistic loadings for standardized features.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    p : int
        The number of features.
    count : int
        The number of components.
    places : int, default 2
        The number of decimal places.

    Returns
    -------
    ndarray of shape (p, count)
        The loadings. In the first two components, each has an absolute value of at least 0.1.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import pca
    >>> pca.some_loadings(random.Random(1), 3, 2).tolist()
    [[-0.55, -0.77], [0.6, -0.12], [0.57, -0.62]]
    """
    while True:
        matrix = correlations(rng, [rng.uniform(0, 4) for _ in range(p)])
        loadings = components_of(rng, matrix)[1][:, :count].round(places)
        if abs(loadings[:, :2]).min() >= 0.1:
            return loadings


def some_variances(rng: random.Random, p: int) -> np.ndarray:
    """Draw the variances of the principal components of standardized features.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    p : int
        The number of features.

    Returns
    -------
    ndarray of shape (p,)
        Strictly decreasing variances, to two decimals, whose sum is `p`.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import pca
    >>> pca.some_variances(random.Random(1), 3).tolist()
    [1.23, 1.0, 0.77]
    """
    while True:
        sizes = np.cumprod([rng.uniform(0.35, 0.9) for _ in range(p)])
        hundredths = (100 * p * sizes / sizes.sum()).round()
        hundredths[0] += 100 * p - hundredths.sum()
        if hundredths[-1] >= 5 and (np.diff(hundredths) < 0).all():
            return hundredths / 100


def some_values(rng: random.Random, count: int, reach: int = 20) -> list[float]:
    """Draw standardized values or scores in tenths, each at least 0.3 from zero.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    count : int
        The number of values.
    reach : int, default 20
        The largest absolute value, in tenths.

    Returns
    -------
    list of float
        The values.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import pca
    >>> pca.some_values(random.Random(1), 3)
    [-0.5, 0.6, 1.7]
    """
    return [rng.choice((-1, 1)) * rng.randint(3, reach) / 10 for _ in range(count)]


def loadings_table(loadings: Any, **before: Any) -> str:
    """Format loadings as a table, with a row for each of the first `FEATURES`.

    Parameters
    ----------
    loadings : array_like of shape (p, m)
        The loadings, with a column for each component.
    **before
        Columns that precede the loadings, by heading.

    Returns
    -------
    str
        A Markdown table.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import pca
    >>> print(pca.loadings_table(rc.exact([[0.6], [0.8]]), Mean=[10, 20]))
    | Feature | Mean | PC1 |
    | :-- | :-: | :-: |
    | Density | $10$ | $0.6$ |
    | Traffic | $20$ | $0.8$ |
    """
    rows = [[*first, *rest] for *first, rest in zip(*before.values(), loadings, strict=True)]
    names = [name.capitalize() for name in FEATURES[: len(rows)]]
    return w.table("Feature", names, [*before, *list_component_names(len(loadings[0]))], rows)


def products(left: Any, right: Any) -> str:
    r"""Format a dot product as a sum of products, with irrational numbers as decimals.

    Parameters
    ----------
    left, right : array_like
        Two vectors of equal length.

    Returns
    -------
    str
        TeX.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import pca
    >>> print(pca.products(rc.exact([0.6, 0.8]), rc.exact([1, -2])))
    0.6 \times 1 + 0.8 \times (-2)
    """
    pairs = zip(map(_to_decimal, left), map(_to_decimal, right), strict=True)
    return " + ".join(rf"{w.factor(a)} \times {w.factor(b)}" for a, b in pairs)


def dot_line(subject: str, left: np.ndarray, right: np.ndarray) -> str:
    r"""Format a dot product with one term on each line, so that it fits a phone.

    Parameters
    ----------
    subject : str
        TeX for the left-hand side.
    left, right : ndarray
        Two vectors of equal length.

    Returns
    -------
    str
        Markdown: a displayed line for each product, and one for their sum.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import pca
    >>> print(pca.dot_line("t", rc.exact([0.6, 0.8]), rc.exact([1, -2])))
    $$0.6 \times 1 = 0.6$$
    <BLANKLINE>
    $$0.8 \times (-2) = -1.6$$
    <BLANKLINE>
    $$t = \text{their sum} = -1$$
    """
    term_lines = [
        w.line(products([a], [b]), w.num(_to_decimal(a * b)))
        for a, b in zip(left, right, strict=True)
    ]
    return w.paragraphs(*term_lines, w.line(subject, w.text("their sum"), w.about(left @ right)))


def _to_decimal(value: Any) -> Any:
    return value if w.is_decimal(value) else float(value)


def rounding_error(r: Round, terms: np.ndarray) -> np.ndarray:
    """Compute the error that rounding each term adds to a sum.

    Parameters
    ----------
    r : callable
        The rounding function that a step's `rounding` receives.
    terms : ndarray
        The terms of an earlier step, which are summed along the last axis.

    Returns
    -------
    float or ndarray
        The sum of the rounded terms minus the exact sum.

    Examples
    --------
    >>> import numpy as np
    >>> from autograder.bank.shared import pca
    >>> print(f"{pca.rounding_error(np.round, np.array([0.4, 1.3])):.1f}")
    -0.7
    """
    return r(terms).sum(axis=-1) - terms.astype(float).sum(axis=-1)


def score(
    ask: Ask,
    z: np.ndarray,
    loadings: np.ndarray,
    label: str,
    extra: Extra = None,
    error: Route = lambda r: 0,
) -> Any:
    """Record the step `score`: a centered row's score on one component.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    z : ndarray of shape (p,)
        The centered or standardized row.
    loadings : ndarray of shape (p,)
        The component's loadings.
    label : str
        The label of the step's answer field.
    extra : dict, optional
        Additional slips, each mapped to the value that it gives.
    error : callable, optional
        Takes the rounding function, and returns the error that rounding adds to `loadings`. Give it
        if the learner computed the loadings.

    Returns
    -------
    number
        The score. During marking, it is the learner's answer.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import pca
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> pca.score(ask, rc.exact([1, 2]), rc.exact([0.6, 0.8]), "A's score")
    11/5
    """
    value, float_loadings = z @ loadings, to_floats(loadings)
    slip_values = {
        slips.LOADINGS_SQUARED: z @ np.square(loadings),
        slips.LOADINGS_LEFT_OUT: z.sum(),
        slips.SCORE_AVERAGED: value / len(z),
        **(extra or {}),
    }
    # Rounded loadings must not turn one slip into another, or into the score of either sign.
    ask.require(np.diff(np.sort(to_floats([value, -value, *slip_values.values()]))).min() > 0.1)
    return ask.numbers(
        "score",
        value,
        label=label,
        hint=SCORE_HINTS,
        working=dot_line("t", loadings, z),
        rounding=lambda r: r(r(z) * r(float_loadings + error(r))).sum(),
        slips=slip_values,
        topic=Topic.COMPONENTS,
    )
