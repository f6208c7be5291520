"""Plots for principal components: projections onto a line, and the biplot."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from riskclust.display.plot.labels import label
from riskclust.display.plot.picture import SIZE, Picture, canvas
from riskclust.display.plot.scatter import Scene, format_point
from riskclust.display.style import ARROW_COLOR, INK, color


def projections(
    points: Any,
    direction: Any,
    *,
    names: Sequence[str] | None = None,
    features: Any = None,
    title: str = "",
    size: tuple[float, float] = SIZE,
    alt: str = "",
) -> Picture:
    """Plot rows on two features, and their orthogonal projections onto a line through the mean.

    Parameters
    ----------
    points : array-like or DataFrame of shape (n_rows, 2)
        The rows.
    direction : array-like of shape (2,)
        The direction of the line. Its length is ignored.
    names, features, title : optional
        As for `clusters`.
    size : (float, float), optional
        The width and height, in inches.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.projections([[0, 0], [1, 2], [2, 1]], direction=(3, 4))
    <Picture: ... a line through the mean in the direction (0.6, 0.8).>
    """
    scene = Scene(points, names=names, features=features, title=title)
    unit, mean = np.asarray(direction, dtype=float).ravel(), scene.points.mean(axis=0)
    unit = unit / np.linalg.norm(unit)
    centered = scene.points - mean
    projected_points = mean + np.outer(centered @ unit, unit)
    radius = np.linalg.norm(centered, axis=1).max()
    scene.include = mean + 0.9 * radius * np.array([[1, 1], [-1, -1]])  # for any direction
    direction_text = format_point(unit.round(2))
    line_description = (
        f"Each row drops onto a line through the mean in the direction {direction_text}."
    )
    with canvas(alt or f"{scene.describe_panel()} {line_description}", size=size) as picture:
        axes = picture.axes[0]
        scene.draw_panel(axes)
        axes.plot(*(mean + 1.05 * radius * np.outer([-1, 1], unit)).T, color=color(0))
        for point, projected in zip(scene.points, projected_points, strict=True):
            axes.plot(*np.transpose([point, projected]), color=color(1), lw=1.6, linestyle="--")
        axes.scatter(*projected_points.T, 40, color(0), marker="D", zorder=6, edgecolors="white")
        axes.scatter(*mean, 110, "white", marker="X", edgecolors=INK, zorder=5)
    return picture


def biplot(
    scores: Any,
    loadings: Any,
    *,
    features: Sequence[str] | None = None,
    marked: dict[str, int] | None = None,
    alt: str = "",
) -> Picture:
    """Plot rows by their first two scores, with an arrow for each feature's first two loadings.

    Parameters
    ----------
    scores : array-like of shape (n_rows, n_components)
        The scores, which use the bottom and left axes.
    loadings : array-like or DataFrame of shape (n_features, n_components)
        The loadings, which use the top and right axes.
    features : sequence of str, optional
        The name of each feature. A DataFrame's default is its index.
    marked : dict of str to int, optional
        The name and index of each row to highlight.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.biplot([[2, 1], [-2, -1]], [[0.6, -0.8], [0.8, 0.6]], features=["Wind", "Hail"])
    <Picture: A biplot of 2 rows. Its arrows point: Wind to (0.6, -0.8); Hail to (0.8, 0.6).>
    """
    if features is None:
        features = getattr(loadings, "index", [f"Feature {j + 1}" for j in range(len(loadings))])
    scores, loadings = (np.asarray(values, dtype=float)[:, :2] for values in (scores, loadings))
    loading_scale = 0.9 * abs(scores).max() / abs(loadings).max()
    scene = Scene(
        scores, features=["Score on PC1", "Score on PC2"], include=1.25 * loading_scale * loadings
    )
    arrows = "; ".join(map("{} to {}".format, features, map(format_point, loadings.round(2))))
    rows = "".join(
        f" {name} is at {format_point(scores[i].round(1))}." for name, i in (marked or {}).items()
    )
    alt = alt or f"A biplot of {len(scores):,} rows. Its arrows point: {arrows}.{rows}"
    with canvas(alt, size=(SIZE[0], 5.2)) as picture:
        axes = picture.axes[0]
        scene.draw_panel(axes)
        for dots in axes.collections:
            dots.set_alpha(0.35)
        for tip, feature in zip(loading_scale * loadings, features, strict=True):
            axes.plot(*np.transpose([(0, 0), 0.95 * tip]), color=ARROW_COLOR)
            axes.annotate("", tip, 0.9 * tip, arrowprops={"color": ARROW_COLOR, "headwidth": 10})
            label(axes, tip[0], tip[1], str(feature), ARROW_COLOR)
        for name, row in (marked or {}).items():
            axes.scatter(*scores[row], 90, color(0), marker="s", edgecolors="white", zorder=5)
            label(axes, scores[row, 0], scores[row, 1], name, weight="bold")
        conversions = (lambda score: score / loading_scale, lambda loading: loading * loading_scale)
        axes.secondary_xaxis("top", conversions).set_xlabel("Loading on PC1", color=ARROW_COLOR)
        axes.secondary_yaxis("right", conversions).set_ylabel("Loading on PC2", color=ARROW_COLOR)
    return picture
