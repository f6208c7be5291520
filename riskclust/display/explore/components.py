"""The explorer of the variance along a rotating line."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from riskclust.display import plot, show
from riskclust.display.explore.controls import slider
from riskclust.display.explore.explorer import SIZE, Explorer, View, pinned

ANGLES = range(0, 181, 5)


def turn(points: Any, *, names: Sequence[str], features: Sequence[str]) -> Explorer:
    """Explore the variance along and perpendicular to a line that rotates about the mean.

    Parameters
    ----------
    points : array-like of shape (n_rows, 2)
        The rows.
    names : sequence of str
        The name of each row.
    features : sequence of str
        The two axis labels.

    Returns
    -------
    Explorer
        Its control, `angle`, is the line's angle in degrees.

    Examples
    --------
    >>> from riskclust.display import explore
    >>> explorer = explore.turn([[0, 0], [1, 2], [2, 1]], names="ABC", features=["x", "y"])
    >>> explorer.view(angle=45).picture.alt
    'At 45°, the variance is 1.500. ...'
    """
    rows = np.asarray(points, dtype=float)
    centered = rows - rows.mean(axis=0)

    def render_view(angle: int) -> View:
        a, b = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        along, across = (centered @ [[a, -b], [b, a]]).var(axis=0, ddof=1)
        title = f"At {angle}°, the variance is {along:.3f}"
        picture = plot.projections(
            rows, (a, b), names=names, features=features, title=title, size=SIZE
        )
        table = show.table(
            {"Variance": [along, across, along + across]},
            ["Along the line", "Across it", "**Total**"],
            corner="Measured",
            decimals=3,
        )
        return View(
            pinned(picture), show.Text(f"The direction is ${show.tex((a, b), 2)}$.") + table
        )

    return Explorer(
        render_view, angle=slider("Angle in degrees", [(str(x), x) for x in ANGLES], 100)
    )
