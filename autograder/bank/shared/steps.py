"""Complete steps for exercises to reuse, each with its hints, worked solution and slips.

Each function records a step on `ask` and returns the step's value. During marking, that value is
the learner's answer, so compute later steps from it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

import riskclust as rc
from autograder.bank import slips
from autograder.bank.shared import values, working
from autograder.bank.shared import wording as w
from autograder.bank.shared.settings import SEVERITY, TERRITORIES, Setting
from autograder.marking.ask import Ask
from autograder.marking.slips import FARTHEST_CENTER, Slip
from autograder.marking.topics import Topic

Extra = Mapping[Slip, Any] | None
"""Additional slips for a shared step, each mapped to the value that it gives."""

STANDARDIZING_HINTS = (
    "A standardized value says how many SDs a value lies above or below its mean.",
    r"Use $z = (x - \bar{x})/s$, with each feature's own mean and SD.",
)
RESTORING_HINTS = (
    "A standardized value counts SDs from the mean. How far is that in the feature's own units?",
    r"Undo the standardizing with $x = \bar{x} + s z$.",
)
DISTANCE_HINTS = (
    "Take one center at a time, and find the gap in each feature.",
    "Square each gap and add the squares. Take no square root.",
)
WCSS_HINTS = (
    "WCSS adds up each row's squared distance to the center of its own cluster.",
    "Square each gap from the center, and add them all. Do not divide, and take no root.",
)
CENTER_HINTS = (
    "A center is the mean of its cluster's rows.",
    "Take one feature at a time: add the cluster's values, and divide by its number of rows.",
)


def _tag_extra_slips(ask: Ask, extra: Extra) -> dict[Slip, Any]:
    """Give the `extra` slips the exercise's topic, which overrides the shared step's topic."""
    return {replace(slip, topic=ask.topic): value for slip, value in (extra or {}).items()}


def standardize(
    ask: Ask,
    setting: Setting,
    x: np.ndarray,
    mean: np.ndarray,
    sd: np.ndarray,
    rows: Sequence[str] = (),
    extra: Extra = None,
) -> np.ndarray:
    """Record the step `z`: one profile, or a table of rows, in standardized units.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    setting : Setting
        The kind of risk, which names the features.
    x : ndarray of shape (p,) or (n, p)
        The values in original units.
    mean, sd : ndarray
        The reference mean and SD of each feature.
    rows : sequence of str, optional
        The row names, which are required if `x` is a table.
    extra : dict, optional
        Additional slips, each mapped to the value that it gives.

    Returns
    -------
    ndarray
        The standardized values.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.bank.shared.settings import DRIVERS
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> x, mean, sd = rc.exact([[14, 4], [10, 5], [4, 2]])
    >>> print(steps.standardize(ask, DRIVERS, x, mean, sd))
    [1 -1/2]
    """
    z = (x - mean) / sd
    lines = ["Subtract the mean, then divide by the SD" + (f". For {rows[0]}:" if rows else ":")]
    lines += working.standardized_lines(setting.names, np.atleast_2d(x)[0], mean, sd)
    if rows:
        lines += ["The other rows go the same way.", setting.table(z, rows)]
    return ask.numbers(
        "z",
        z,
        label="Standardized profiles" if rows else "Standardized profile",
        rows=rows,
        columns=setting.names,
        hint=STANDARDIZING_HINTS,
        working=w.paragraphs(*lines),
        slips={**values.standardizing_slips(x, mean, sd), **(extra or {})},
        topic=Topic.SCALING,
    )


def standardize_territory(ask: Ask, x: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Add a territory to the prompt, with its severity in dollars, and record the step `z`.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    x : ndarray of shape (2,)
        The frequency, and the severity in thousands of dollars.
    mean, sd : ndarray
        The reference mean and SD of each feature.

    Returns
    -------
    ndarray of shape (2,)
        The standardized profile.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> x, mean, sd = rc.exact([[3, 25], [5, 20], [2, 10]])
    >>> print(steps.standardize_territory(ask, x, mean, sd))
    [-1 1/2]
    """
    in_dollars = x * [1, 1000]
    ask.prompt(
        f"A territory has ${w.num(x[0])}$ claims per 100 policy-years, and its average claim "
        f"costs ${w.num(in_dollars[1])}$ dollars."
    )
    unit_slip = {slips.DOLLARS_FOR_THOUSANDS: (in_dollars - mean) / sd}
    return standardize(ask, TERRITORIES, x, mean, sd, extra=unit_slip)


def restore(
    ask: Ask,
    name: str,
    setting: Setting,
    z: np.ndarray,
    mean: np.ndarray,
    sd: np.ndarray,
    *,
    label: str,
    rows: Sequence[str] = (),
    extra: Extra = None,
    remark: str = "",
) -> np.ndarray:
    """Record a step that converts one center, or a table of centers, to original units.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    name : str
        The name of the step.
    setting : Setting
        The kind of risk, which names the features.
    z : ndarray of shape (p,) or (k, p)
        The standardized values.
    mean, sd : ndarray
        The reference mean and SD of each feature.
    label : str
        The label of the step's answer field.
    rows : sequence of str, optional
        The row names, which are required if `z` is a table.
    extra : dict, optional
        Additional slips, each mapped to the value that it gives.
    remark : str, optional
        Markdown that follows the calculation in the worked solution.

    Returns
    -------
    ndarray
        The values in original units.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.bank.shared.settings import DRIVERS
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> z, mean, sd = rc.exact([[1, -0.5], [10, 5], [4, 2]])
    >>> print(steps.restore(ask, "center", DRIVERS, z, mean, sd, label="The center"))
    [14 4]
    """
    lines = ["Multiply by the SD, then add the mean."]
    for row, center in zip(rows or ["the center"], np.atleast_2d(z), strict=True):
        lines.append(f"For {row}, at ${w.num(center)}$:")
        for feature, *numbers in zip(setting.names, center, mean, sd, strict=True):
            lines.append(working.restored_line(w.text(feature), *numbers))
    return ask.numbers(
        name,
        mean + sd * z,
        label=label,
        rows=rows,
        columns=setting.names,
        units=setting.feature_units,
        hint=RESTORING_HINTS,
        working=w.paragraphs(*lines, remark),
        slips={**values.restoring_slips(z, mean, sd), **_tag_extra_slips(ask, extra)},
        rounding=lambda r: mean + r(sd * r(z)),
        topic=Topic.SCALING,
    )


def distances(
    ask: Ask,
    z: np.ndarray,
    centers: np.ndarray,
    *,
    name: str = "d2",
    label: str = "Squared distance to each center, in standardized units",
    extra: Extra = None,
) -> np.ndarray:
    """Record a two-point step for the squared distance from each row to each center.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    z : ndarray of shape (p,) or (n, p)
        One row, or several, which are named A, B, C and so on.
    centers : ndarray of shape (k, p)
        The cluster centers.
    name : str, default "d2"
        The name of the step.
    label : str, optional
        The label of the step's answer field. The default says "in standardized units".
    extra : dict, optional
        Additional slips, each mapped to the value that it gives.

    Returns
    -------
    ndarray of shape (k,) or (n, k)
        The squared distances.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> print(steps.distances(ask, rc.exact([1, 0]), rc.exact([[0, 0], [2, 1]])))
    [1 2]
    """
    rows, first_row = w.letters(len(z)) if z.ndim == 2 else [], np.atleast_2d(z)[0]
    lines = ["Square the gap in each feature, and add" + (". For A:" if rows else ":")]
    lines += [working.distance_line(f"d_{k}^2", first_row, c) for k, c in enumerate(centers, 1)]
    if rows:
        lines += ["The other rows go the same way.", working.distance_grid(z, centers)]
    return ask.numbers(
        name,
        rc.sq_distances(z, centers),
        label=label,
        rows=rows,
        columns=w.numbered("center", len(centers)),
        hint=DISTANCE_HINTS,
        working=w.paragraphs(*lines),
        slips={**values.distance_slips(z, centers), **_tag_extra_slips(ask, extra)},
        rounding=lambda r: values.distances_by_hand(r, z, centers),
        topic=Topic.SCALING,
        points=2,
    )


def assign(ask: Ask, d2: np.ndarray, *, label: str, opening: str = "") -> np.ndarray:
    """Record the step `clusters`: the assignment of each row to its nearest center.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    d2 : ndarray of shape (n, k)
        The squared distances. The rows are named A, B, C and so on.
    label : str
        The label of the step's answer field.
    opening : str, optional
        Markdown that precedes the calculation in the worked solution.

    Returns
    -------
    ndarray of int
        Each row's cluster, counted from 0.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> print(steps.assign(ask, rc.exact([[1, 4], [5, 2], [0, 3]]), label="Each row's cluster"))
    [0 1 0]
    """
    # The key has no ties, but a learner's distances may. Any tied center is then accepted.
    first, *tied_labelings = product(*(np.flatnonzero(row == row.min()) for row in d2))
    labels = np.array(first)
    membership_lines = [
        f"- Cluster {k + 1} takes {w.listed(w.members(labels, k) or ['no row'])}."
        for k in range(d2.shape[1])
    ]
    return ask.partition(
        "clusters",
        labels,
        label=label,
        rows=w.letters(len(d2)),
        count=d2.shape[1],
        hint="Each row joins the center with the smallest squared distance from it.",
        working=w.paragraphs(
            opening, "Each row joins its nearest center.", "\n".join(membership_lines)
        ),
        equally_good=tied_labelings,
        slips={FARTHEST_CENTER: d2.argmax(axis=1)},
        topic=Topic.KMEANS,
    )


def center(ask: Ask, rows: np.ndarray, setting: Setting, *, label: str, extra: Extra = None) -> Any:
    """Record the step `center`: the mean of one cluster.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    rows : ndarray of shape (n, p)
        The cluster's rows, of which there are at least two.
    setting : Setting
        The kind of risk, which names the features.
    label : str
        The label of the step's answer field.
    extra : dict, optional
        Additional slips, each mapped to the value that it gives.

    Returns
    -------
    ndarray of shape (p,)
        The center.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.bank.shared.settings import DRIVERS
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> print(steps.center(ask, rc.exact([[0, 1], [1, 2], [5, 6]]), DRIVERS, label="The center"))
    [2 3]
    """
    return ask.numbers(
        "center",
        rows.mean(axis=0),
        label=label,
        columns=setting.names,
        hint=CENTER_HINTS,
        working=w.paragraphs("Average each feature over the rows:", working.center_line("c", rows)),
        slips={
            slips.SUM_FOR_MEAN: rows.sum(axis=0),
            slips.MEDIAN_FOR_MEAN: np.median(rows, axis=0),
            slips.WRONG_COUNT: rows.sum(axis=0) / (len(rows) - 1),
            **_tag_extra_slips(ask, extra),
        },
        topic=Topic.KMEANS,
    )


def centers(
    ask: Ask,
    z: np.ndarray,
    labels: np.ndarray,
    setting: Setting,
    *,
    label: str,
    name: str = "centers",
    clusters: Sequence[str] = "12",
) -> np.ndarray:
    """Record a step for the mean of each cluster.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    z : ndarray of shape (n, p)
        The rows.
    labels : ndarray of int
        Each row's cluster, counted from 0.
    setting : Setting
        The kind of risk, which names the features.
    label : str
        The label of the step's answer field.
    name : str, default "centers"
        The name of the step.
    clusters : sequence of str, default "12"
        The name of each cluster.

    Returns
    -------
    ndarray of shape (k, p)
        The centers.

    Examples
    --------
    >>> import numpy as np
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.bank.shared.settings import DRIVERS
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> z, labels = rc.exact([[0, 1], [2, 3], [5, 6]]), np.array([0, 0, 1])
    >>> steps.centers(ask, z, labels, DRIVERS, label="The centers").tolist()
    [[1, 2], [5, 6]]
    """
    means, groups = rc.centroids(z, labels), values.split(z, labels)
    sums = np.array([rows.sum(axis=0) for rows in groups])
    slip_values = {slips.SUM_FOR_MEAN: sums, slips.WRONG_COUNT: sums / len(z)}
    if max(map(len, groups)) > 2:  # the median of two values is their mean
        slip_values[slips.MEDIAN_FOR_MEAN] = np.array([np.median(rows, axis=0) for rows in groups])
    lines = [working.center_line(f"c_{k}", rows) for k, rows in zip(clusters, groups, strict=True)]
    return ask.numbers(
        name,
        means,
        label=label,
        rows=[f"cluster {k}" for k in clusters],
        columns=setting.names,
        hint=CENTER_HINTS,
        working=w.paragraphs("Average each feature over the cluster's own rows:", *lines),
        slips=slip_values,
        topic=Topic.KMEANS,
    )


def wcss(
    ask: Ask,
    points: np.ndarray,
    labels: np.ndarray,
    centers: np.ndarray | None = None,
    *,
    label: str,
    name: str = "wcss",
) -> Any:
    """Record a two-point step for the within-cluster sum of squares.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    points : ndarray of shape (n,) or (n, p)
        The rows, which are named A, B, C and so on.
    labels : ndarray of int
        Each row's cluster, counted from 0.
    centers : ndarray, optional
        The centers. By default, the worked solution first computes the cluster means.
    label : str
        The label of the step's answer field.
    name : str, default "wcss"
        The name of the step.

    Returns
    -------
    number
        The WCSS.

    Examples
    --------
    >>> import numpy as np
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> steps.wcss(ask, rc.exact([1, 3, 8, 12]), np.array([0, 0, 1, 1]), label="WCSS")
    10
    """
    lines = []
    if centers is None:
        centers = values.means(points, labels)
        lines = ["Find the centers:", *working.center_lines(points, labels)]
    gaps = points - centers[labels]
    d2 = np.square(gaps).reshape(len(points), -1).sum(axis=1)
    cluster_sums = [part.sum() for part in values.split(d2, labels)]
    cells = zip(labels + 1, gaps, d2, strict=True)
    lines += [
        "Square each row's gap from its own center, and add within each cluster:",
        w.table("Row", w.letters(len(points)), ["Cluster", "Gap", "$d^2$"], cells),
        w.line(w.text("WCSS"), w.added(cluster_sums), w.result(d2.sum())),
    ]
    return ask.numbers(
        name,
        d2.sum(),
        label=label,
        hint=WCSS_HINTS,
        working=w.paragraphs(*lines),
        slips={
            slips.WCSS_AVERAGED: d2.mean(),
            slips.ONE_CLUSTER_ONLY: cluster_sums[0],
            slips.EXTRA_FACTOR_2: 2 * d2.sum(),
            slips.ABSOLUTE_GAPS: abs(gaps).sum(),
        },
        rounding=lambda r: values.squares_by_hand(r, points, labels, centers).sum(),
        topic=Topic.KMEANS,
        points=2,
    )


def centers_on_a_line(
    ask: Ask,
    name: str,
    points: np.ndarray,
    labels: np.ndarray,
    *,
    label: str,
    count: int,
    opening: str = "",
) -> np.ndarray:
    """Record a step for the mean of each cluster, for rows whose only feature is severity.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    name : str
        The name of the step.
    points : ndarray of shape (n,)
        The severities, in thousands of dollars.
    labels : ndarray of int
        Each row's cluster, counted from 0.
    label : str
        The label of the step's answer field.
    count : int
        The number of clusters.
    opening : str, optional
        Markdown that precedes the calculation in the worked solution.

    Returns
    -------
    ndarray of shape (count,)
        The centers.

    Examples
    --------
    >>> import numpy as np
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> points, labels = rc.exact([1, 3, 8, 12]), np.array([0, 0, 1, 1])
    >>> print(steps.centers_on_a_line(ask, "centers", points, labels, label="Centers", count=2))
    [2 10]
    """
    groups = values.split(points, labels)
    return ask.numbers(
        name,
        values.means(points, labels),
        label=label,
        columns=w.numbered("cluster", count),
        units=SEVERITY,
        hint="Find the rows that each cluster has at that stage. Its center is their mean.",
        working=w.paragraphs(opening, *working.center_lines(points, labels)),
        slips={slips.SUM_FOR_MEAN: [rows.sum() for rows in groups]},
        topic=Topic.KMEANS,
    )


def percentage(
    ask: Ask,
    name: str,
    part: Any,
    whole: Any,
    *,
    subject: str = "share",
    places: int = 1,
    opening: str = "",
    remark: str = "",
    **options: Any,
) -> Any:
    """Record a step for `part` as a percentage of `whole`.

    Parameters
    ----------
    ask : Ask
        The recorder that the exercise's function receives.
    name : str
        The name of the step.
    part, whole : number
        The numerator and the denominator.
    subject : str, default "share"
        The quantity's name in the worked solution.
    places : int, default 1
        The number of decimal places that the step asks for.
    opening : str, optional
        Markdown that precedes the calculation in the worked solution.
    remark : str, optional
        Markdown that follows the calculation in the worked solution.
    **options
        Passed to `ask.numbers`, which requires `label` and `hint`.

    Returns
    -------
    number
        The value in percent.

    Examples
    --------
    >>> import riskclust as rc
    >>> from autograder.bank.shared import steps
    >>> from autograder.marking.ask import Ask
    >>> from autograder.marking.topics import Topic
    >>> ask = Ask("example", Topic.KMEANS)
    >>> part, whole = rc.exact([3, 12])
    >>> steps.percentage(ask, "share", part, whole, label="Percentage explained", hint="Divide.")
    25
    """
    value = 100 * part / whole
    line = w.line(w.text(subject), w.over(part, whole), w.about(value, places) + r"\%")
    solution = w.paragraphs(opening, line, remark)
    return ask.numbers(name, value, percent=True, places=places, working=solution, **options)
