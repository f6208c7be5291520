"""Random givens that are easy to calculate with by hand."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np

import riskclust as rc

Givens = dict[str, Any] | None
"""The result of a draw function: the givens by name, or None to reject the draw."""

HALF, FIFTH, TENTH = Fraction(1, 2), Fraction(1, 5), Fraction(1, 10)


@cache
def grid(step: Fraction | int = 1, reach: int = 2) -> np.ndarray:
    """List every two-feature standardized profile on a square grid.

    Parameters
    ----------
    step : Fraction or int
        The grid spacing, in SDs.
    reach : int, default 2
        The largest absolute value, in SDs.

    Returns
    -------
    ndarray of shape (n, 2)
        Exact profiles. The array is cached, so do not modify it.

    Examples
    --------
    >>> from autograder.bank.shared import draws
    >>> draws.grid(step=1, reach=1)[:4].tolist()
    [[-1, -1], [-1, 0], [-1, 1], [0, -1]]
    """
    ticks = [step * tick for tick in range(-int(reach / step), int(reach / step) + 1)]
    return np.array(list(product(ticks, ticks)), dtype=object)


def profiles(
    rng: random.Random, count: int, step: Fraction | int = 1, reach: int = 2
) -> np.ndarray:
    """Draw distinct two-feature standardized profiles from `grid`.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    count : int
        The number of profiles.
    step : Fraction or int
        The grid spacing, in SDs.
    reach : int, default 2
        The largest absolute value, in SDs.

    Returns
    -------
    ndarray of shape (count, 2)
        Exact profiles.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import draws
    >>> draws.profiles(random.Random(1), 3).tolist()
    [[-2, 2], [1, 1], [2, 2]]
    """
    choices = grid(step, reach)
    return choices[rng.sample(range(len(choices)), count)]


def whole_mean(rng: random.Random, count: int, low: int, high: int) -> list[int]:
    """Draw distinct integers whose mean is an integer.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    count : int
        The number of values.
    low, high : int
        The inclusive bounds. They must allow an integer mean, or the draw never ends.

    Returns
    -------
    list of int
        The values, in random order.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import draws
    >>> draws.whole_mean(random.Random(1), 3, 1, 30)
    [26, 25, 3]
    """
    while True:
        values = rng.sample(range(low, high + 1), count)
        if sum(values) % count == 0:
            return values


def two_centers(rng: random.Random) -> np.ndarray:
    """Draw two standardized centers on opposite sides of the mean, as in a real fit.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.

    Returns
    -------
    ndarray of shape (2, 2)
        Exact centers, in multiples of 1/2.

    Examples
    --------
    >>> import random
    >>> from autograder.bank.shared import draws
    >>> draws.two_centers(random.Random(1)).astype(float).tolist()
    [[-1.5, 2.0], [2.0, -2.0]]
    """
    while True:
        centers = profiles(rng, 2, HALF)
        if centers[0] @ centers[1] <= -HALF:
            return centers


def lead(centers: np.ndarray, step: Fraction, sd: Any = 1) -> np.ndarray:
    """Compute how much nearer each profile of `grid(step)` is to center 1 than to center 2.

    Parameters
    ----------
    centers : ndarray of shape (2, 2)
        The standardized centers.
    step : Fraction or int
        The grid spacing, in SDs.
    sd : array_like, default 1
        Each feature's SD, to measure in original units.

    Returns
    -------
    ndarray of float
        The squared distance to center 2 minus that to center 1. It is 0 on the boundary.

    Examples
    --------
    >>> import numpy as np
    >>> from autograder.bank.shared import draws
    >>> draws.lead(np.array([[-1, 0], [1, 0]]), step=2).tolist()
    [8.0, 8.0, 8.0, 0.0, 0.0, 0.0, -8.0, -8.0, -8.0]
    """
    sd = np.asarray(sd, dtype=float)
    d2 = rc.sq_distances(_get_float_grid(step) * sd, centers.astype(float) * sd)
    return np.round(d2[:, 1] - d2[:, 0], 6)


def profile_and_centers(
    rng: random.Random, step: Fraction, ties: float = 0.12
) -> tuple[np.ndarray, np.ndarray]:
    """Draw two centers, and a profile too near their boundary to assign by eye.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    step : Fraction or int
        The grid spacing, in SDs.
    ties : float, default 0.12
        The probability that the profile is exactly on the boundary.

    Returns
    -------
    profile : ndarray of shape (2,)
        The standardized profile.
    centers : ndarray of shape (2, 2)
        The standardized centers.

    Examples
    --------
    >>> import random
    >>> import riskclust as rc
    >>> from autograder.bank.shared import draws
    >>> z, centers = draws.profile_and_centers(random.Random(1), draws.HALF, ties=1)
    >>> print(rc.sq_distances(z, centers))
    [25/2 25/2]
    """
    is_tied = rng.random() < ties
    while True:
        centers = two_centers(rng)
        gap = abs(lead(centers, step))
        is_suitable = gap == 0 if is_tied else (gap > 0.1) & (gap <= 4)
        if is_suitable.any():
            return rng.choice(list(grid(step)[is_suitable])), centers


def is_clear(sq_distances: np.ndarray) -> bool:
    """Return whether rounding to two decimals leaves every row's nearest center unchanged.

    Parameters
    ----------
    sq_distances : array_like of shape (n, k)
        The squared distance from each row to each center.

    Returns
    -------
    bool
        True if each row's two smallest squared distances differ by more than 0.1.

    Examples
    --------
    >>> from autograder.bank.shared import draws
    >>> draws.is_clear([[1, 4], [2, 2.05]])
    False
    """
    ordered = np.sort(np.asarray(sq_distances, dtype=float), axis=1)
    return bool((ordered[:, 1] - ordered[:, 0] > 0.1).all())


def clean_run(points: Any, **start: Any) -> list[Any]:
    """Run k-means, and reject the run if a row nearly ties or a cluster empties.

    Parameters
    ----------
    points : array_like
        The rows.
    **start
        The start of `rc.lloyd`: `centers=` or `labels=`.

    Returns
    -------
    list
        The iterations of `rc.lloyd`, or an empty list if the run is rejected.

    Examples
    --------
    >>> from autograder.bank.shared import draws
    >>> draws.clean_run([1, 2, 8, 9], labels=[0, 0, 0, 1])[-1].labels.tolist()
    [0, 0, 1, 1]
    """
    states = []
    for state in rc.lloyd(np.asarray(points, dtype=float), **start):
        if state.emptied or not is_clear(state.sq_distances):
            return []
        states.append(state)
    return states


def nearly_settled(rng: random.Random, count: int, moves: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw rows and a two-cluster partition from which k-means converges after one assignment.

    Parameters
    ----------
    rng : random.Random
        The seeded generator that the draw function receives.
    count : int
        The number of rows.
    moves : int
        The number of rows that change cluster in that assignment, usually 0 or 1.

    Returns
    -------
    z : ndarray of shape (count, 2)
        The standardized rows.
    start : ndarray of int
        Each row's starting cluster, 0 or 1.

    Examples
    --------
    >>> import random
    >>> import riskclust as rc
    >>> from autograder.bank.shared import draws
    >>> z, start = draws.nearly_settled(random.Random(1), 6, moves=1)
    >>> len(next(rc.lloyd(z, labels=start)).moved)
    1
    """
    while True:
        z = profiles(rng, count)
        # Splitting the rows by a random line gives a partition that is close to convergence.
        order = np.argsort(z.astype(float) @ [rng.uniform(-1, 1), rng.uniform(-1, 1)])
        start = (np.argsort(order) >= count // 2).astype(int)
        if moves:
            start[rng.randrange(count)] ^= 1
        states = clean_run(z, labels=start)
        if len(states) == (2 if moves else 1) and len(states[0].moved) == moves:
            return z, start


@cache
def _get_float_grid(step: Fraction) -> np.ndarray:
    return grid(step).astype(float)
