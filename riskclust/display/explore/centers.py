"""Explorers of one cluster's center: why it is the mean, and how weights change it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp
from matplotlib.patches import Patch

import riskclust as rc
from riskclust.display import plot, show
from riskclust.display.explore.controls import slider
from riskclust.display.explore.explorer import SIZE, Explorer, View, pinned
from riskclust.display.plot.scatter import Scene, format_point

STEPS_FROM_MEAN = 3
"""The number of slider stops on each side of the mean."""

EXPOSURES = (100, 200, 500, 1000, 2000, 5000, 10000)


def center(points: Any, *, names: Sequence[str], features: Sequence[str]) -> Explorer:
    """Explore how the sum of squares about a proposed center splits into spread and penalty.

    Parameters
    ----------
    points : array-like of shape (n_rows, 2)
        The rows of one cluster. They are converted to exact numbers.
    names : sequence of str
        The name of each row.
    features : sequence of str
        The two axis labels.

    Returns
    -------
    Explorer
        Its controls, `across` and `up`, are the coordinates of the proposed center.

    Examples
    --------
    >>> from riskclust.display import explore
    >>> explorer = explore.center([[0, 0], [3, 0], [0, 3]], names="ABC", features=["x", "y"])
    >>> explorer.view(across=1, up=1).text.markdown.splitlines()[-1]
    '| **Total** | $12$ |'
    """
    rows = rc.exact(np.asarray(points))
    row_count, mean = len(rows), rows.sum(axis=0) / len(rows)
    spread = ((rows - mean) ** 2).sum()
    step_size = sp.Rational(1, 3) * (max(rows.max(axis=0) - rows.min(axis=0)) or 1)
    corners = np.array([mean - STEPS_FROM_MEAN * step_size, mean + STEPS_FROM_MEAN * step_size])
    max_total = float(spread + row_count * 2 * (STEPS_FROM_MEAN * step_size) ** 2)

    def render_view(across: Any, up: Any) -> View:
        proposed = np.array([across, up])
        total, sq_distance = ((rows - proposed) ** 2).sum(), ((mean - proposed) ** 2).sum()
        scene = Scene(rows, names=names, features=features, new=proposed, new_name="c")
        scene.include, scene.title = corners.astype(float), f"Sum of squares {float(total):,.2f}"
        alt = f"{scene.describe_panel()} A bar splits the sum into the spread and the penalty."
        with plot.canvas(alt, columns=2, size=SIZE) as picture:
            scatter_axes, bar_axes = picture.axes
            scene.draw_panel(scatter_axes)
            for row in rows.astype(float):
                scatter_axes.plot(*np.array([row, proposed], dtype=float).T, color=plot.GRAY, lw=1)
            mean_marker = scatter_axes.scatter(
                *mean.astype(float), 130, "white", marker="X", ec=plot.INK, zorder=5, label="Mean"
            )
            bar_styles: list[dict[str, Any]] = [
                {"label": "Spread", "facecolor": plot.color(0)},
                {"label": "Penalty", "facecolor": plot.color(1), "hatch": "//", "ec": "white"},
            ]
            bar_axes.bar(0, float(spread), **bar_styles[0])
            bar_axes.bar(0, float(row_count * sq_distance), bottom=float(spread), **bar_styles[1])
            bar_axes.set(xticks=[], ylim=(0, max_total), ylabel="Sum of squares")
            picture.add_legend([mean_marker, *(Patch(**bar_style) for bar_style in bar_styles)])
        table = show.table(
            [[spread], [row_count * sq_distance], [total]],
            [
                "Spread about the mean",
                rf"Penalty, ${row_count} \times {show.tex(sq_distance)}$",
                "**Total**",
            ],
            ["Value"],
        )
        caption = rf"$c = {show.tex(proposed)}$ and $\bar{{x}} = {show.tex(mean)}$"
        return View(pinned(picture, [(0.15, 0.74), (0.88, 0.98)]), show.Text(caption) + table)

    stops = [
        [coordinate + step_size * step for step in range(-STEPS_FROM_MEAN, STEPS_FROM_MEAN + 1)]
        for coordinate in mean
    ]
    across, up = (
        slider(
            name, [(str(stop), stop) for stop in values], values[STEPS_FROM_MEAN + initial_offset]
        )
        for name, values, initial_offset in zip(("Across", "Up"), stops, (3, 2), strict=True)
    )
    return Explorer(render_view, across=across, up=up)


def weights(
    points: Any, exposure: Sequence[int], *, names: Sequence[str], features: Sequence[str]
) -> Explorer:
    """Explore how exposures move the weighted mean, while the unweighted mean stays fixed.

    Parameters
    ----------
    points : array-like of shape (n_rows, 2)
        The rows of one cluster. They are converted to exact numbers.
    exposure : sequence of int
        The initial exposure of each row.
    names : sequence of str
        The name of each row.
    features : sequence of str
        The two axis labels.

    Returns
    -------
    Explorer
        Its controls, `row_0`, `row_1` and so on, are the exposures.

    Examples
    --------
    >>> from riskclust.display import explore
    >>> explorer = explore.weights([[0, 0], [6, 3]], [100, 200], names="AB", features=["x", "y"])
    >>> explorer.picture.alt
    'The weighted mean is at (4, 2), and the unweighted at (3, 1.5). ...'
    """
    rows = rc.exact(np.asarray(points))
    labels = np.zeros(len(rows), dtype=int)
    unweighted = rc.centroids(rows, labels)[0]

    def render_view(**exposure_by_row: int) -> View:
        row_weights = rc.exact(list(exposure_by_row.values()))
        weighted = rc.centroids(rows, labels, weights=row_weights)[0]
        picture = plot.clusters(
            rows, names=names, features=features, weights=row_weights, equal=False, size=SIZE
        )
        _draw_labeled_marker(picture.axes[0], unweighted, "unweighted", "X", plot.color(0))
        _draw_labeled_marker(picture.axes[0], weighted, "weighted", "D", plot.color(1))
        means_description = (
            f"The weighted mean is at {format_point(weighted)}, "
            f"and the unweighted at {format_point(unweighted)}."
        )
        picture.alt = f"{means_description} {picture.alt}"
        shares = [f"{float(size / row_weights.sum()):.1%}" for size in row_weights]
        means = show.table({"Mean": [unweighted, weighted]}, ["Unweighted", "Weighted"], decimals=3)
        exposures = show.table({"Exposure": row_weights, "Share": shares}, names)
        return View(pinned(picture), exposures + means)

    stops = [(f"{size:,}", size) for size in sorted({*EXPOSURES, *map(int, exposure)})]
    sliders = {
        f"row_{i}": slider(f"Exposure of {name}", stops, int(size))
        for i, (name, size) in enumerate(zip(names, exposure, strict=True))
    }
    return Explorer(render_view, **sliders)


def _draw_labeled_marker(axes: Any, point: np.ndarray, name: str, marker: str, color: str) -> None:
    x, y = point.astype(float)
    axes.scatter(x, y, 130, color, marker=marker, edgecolors=plot.INK, zorder=5)
    plot.label(axes, x, y, name, size=13.5)
