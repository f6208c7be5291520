"""The standard figures of exercises, as sketches."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from riskclust.display.geometry import compute_tree_layout, convert_to_points
from riskclust.display.sketch.axes import Sketch, choose_ticks
from riskclust.display.style import (
    ARROW_COLOR,
    GRAY,
    INK,
    color,
    format_center_name,
    format_number,
    marker,
)


def clusters(
    points: Any,
    labels: Any = None,
    centers: Any = (),
    *,
    names: Sequence[str] | None = None,
    features: Sequence[str],
    alt: str,
) -> Sketch:
    """Sketch rows on two features with equal scales, with a cross at each center.

    Parameters
    ----------
    points : array-like of shape (n_rows, 2)
        The rows.
    labels : array-like of shape (n_rows,), optional
        The 0-based cluster of each row.
    centers : array-like of shape (k, 2), optional
        The centers.
    names : sequence of str, optional
        The name of each row.
    features : sequence of str
        The two axis labels.
    alt : str
        The alt text.

    Returns
    -------
    Sketch

    Examples
    --------
    >>> from riskclust.display import sketch
    >>> figure = sketch.clusters([[0, 0], [5, 1]], [0, 1], features=["x", "y"], alt="Two rows.")
    >>> ">Cluster 2</text>" in figure.svg()
    True
    """
    points, centers = convert_to_points(points, "points"), convert_to_points(centers, "centers")
    key = _build_legend(labels) | ({"Center": ("X", "white", INK)} if len(centers) else {})
    xlabel, ylabel = features
    spans = _compute_padded_spans(np.vstack([points, centers]))
    sketch = Sketch(*spans, xlabel=xlabel, ylabel=ylabel, alt=alt, equal=True, key=key)
    for k, center in enumerate(centers):
        is_covered = np.isclose(points, center).all(axis=1).any()
        sketch.dots(center, "X", color(k), INK, size=11 if is_covered else 7)
        sketch.label(center, format_center_name(k))
    _draw_rows(sketch, points, labels, names)  # on top, since a row may lie at a center
    return sketch


def elbow(ks: Any, wcss: Any, *, alt: str) -> Sketch:
    """Sketch WCSS against the number of clusters, with each value written above its point.

    Parameters
    ----------
    ks : array-like of int
        Consecutive numbers of clusters, in ascending order.
    wcss : array-like
        The WCSS at each of `ks`.
    alt : str
        The alt text.

    Returns
    -------
    Sketch

    Examples
    --------
    >>> from riskclust.display import sketch
    >>> ">3.5</text>" in sketch.elbow([1, 2, 3], [12, 3.5, 2], alt="WCSS against K.").svg()
    True
    """
    return _draw_value_curve(ks, wcss, "Number of clusters, K", "WCSS", alt)


def scree(heights: Any, *, ylabel: str = "Proportion of variance", alt: str) -> Sketch:
    """Sketch a scree plot, with each value written above its point.

    Parameters
    ----------
    heights : array-like of shape (n_components,)
        The variance, or the proportion of variance, of each principal component.
    ylabel : str, default="Proportion of variance"
        The label of the y axis.
    alt : str
        The alt text.

    Returns
    -------
    Sketch

    Examples
    --------
    >>> from riskclust.display import sketch
    >>> ">0.625</text>" in sketch.scree([0.625, 0.25, 0.125], alt="A scree plot.").svg()
    True
    """
    return _draw_value_curve(
        range(1, len(heights) + 1), heights, "Principal component", ylabel, alt
    )


def dendrogram(matrix: Any, names: Sequence[str], *, alt: str) -> Sketch:
    """Sketch a hierarchical clustering as a tree, with a grid line at each whole height up to 12.

    Parameters
    ----------
    matrix : array-like of shape (n_rows - 1, 4)
        A linkage matrix in scipy's format.
    names : sequence of str
        The name of each row.
    alt : str
        The alt text.

    Returns
    -------
    Sketch

    Examples
    --------
    >>> from riskclust.display import sketch
    >>> ">R</text>" in sketch.dendrogram([[0, 1, 1, 2], [2, 3, 5, 3]], "PQR", alt="A tree.").svg()
    True
    """
    leaves, brackets = compute_tree_layout(matrix, len(names))
    top = 1.05 * max(bracket[1, 1] for bracket in brackets) or 1
    sketch = Sketch(
        (-0.5, len(leaves) - 0.5),
        (0, top),
        xlabel="",
        ylabel="Height of the merge",
        alt=alt,
        xticks={index: names[leaf] for index, leaf in enumerate(leaves)},
        yticks=choose_ticks(0, top, max_intervals=min(13, max(6, int(top) + 1))),
    )
    for bracket in brackets:
        sketch.line(bracket, color(0))
    return sketch


def biplot(
    scores: Any,
    loadings: Any,
    labels: Any = None,
    *,
    names: Sequence[str] | None = None,
    features: Sequence[str],
    alt: str,
) -> Sketch:
    """Sketch rows by their first two scores, with an arrow for each feature's first two loadings.

    Parameters
    ----------
    scores : array-like of shape (n_rows, n_components)
        The scores, which use the bottom and left axes.
    loadings : array-like of shape (n_features, n_components)
        The loadings, which use the top and right axes.
    labels : array-like of shape (n_rows,), optional
        The 0-based cluster of each row.
    names : sequence of str, optional
        The name of each row.
    features : sequence of str
        The name of each feature.
    alt : str
        The alt text.

    Returns
    -------
    Sketch

    Examples
    --------
    >>> from riskclust.display import sketch
    >>> scores, loadings = [[2, 1], [-2, -1]], [[0.6, -0.8], [0.8, 0.6]]
    >>> figure = sketch.biplot(scores, loadings, features=["Wind", "Hail"], alt="A biplot.")
    >>> ">Hail</text>" in figure.svg()
    True
    """
    scores = convert_to_points(np.asarray(scores)[:, :2], "scores")
    loadings = convert_to_points(np.asarray(loadings)[:, :2], "loadings")
    loading_scale = 0.85 * (abs(scores).max() or 1) / abs(loadings).max()
    tips = loading_scale * loadings
    sketch = Sketch(
        *_compute_padded_spans(np.vstack([scores, 1.2 * tips, (0, 0)])),
        xlabel="Score on PC1",
        ylabel="Score on PC2",
        alt=alt,
        equal=True,
        key=_build_legend(labels),
        second=("Loadings (top and right)", loading_scale),
    )
    for tip, feature in zip(tips, features, strict=True):
        sketch.label(tip, feature, ARROW_COLOR)
    _draw_rows(sketch, scores, labels, names)
    for tip in tips:
        sketch.arrow((0, 0), tip, ARROW_COLOR)
    return sketch


def _draw_value_curve(counts: Any, heights: Any, xlabel: str, ylabel: str, alt: str) -> Sketch:
    """Sketch `heights` against `counts`, with each height written above its point."""
    points = convert_to_points(list(zip(counts, heights, strict=True)), "heights")
    sketch = Sketch(
        (points[0, 0] - 0.5, points[-1, 0] + 0.5),
        (0, 1.15 * points[:, 1].max() or 1),
        xlabel=xlabel,
        ylabel=ylabel,
        alt=alt,
        xticks={count: format_number(count) for count in points[:, 0]},
    )
    sketch.line(points, color(0))
    sketch.dots(points, fill=color(0), size=4.5)
    sketch.write_heights(points)
    return sketch


def _draw_rows(sketch: Sketch, points: np.ndarray, labels: Any, names: Any) -> None:
    size = float(np.clip(36 / len(points) ** 0.5, 2.6, 6))
    if labels is None:
        sketch.dots(points, fill=GRAY, edge="white", size=size)
    else:
        for point, k in zip(points, map(int, labels), strict=True):
            sketch.dots(point, marker(k), color(k), "white", size)
    if names is not None:
        for point, name in zip(points, names, strict=True):
            sketch.label(point, name)


def _build_legend(labels: Any) -> dict[str, tuple[str, str, str]]:
    present = [] if labels is None else sorted(set(map(int, labels)))
    return {f"Cluster {k + 1}": (marker(k), color(k), "none") for k in present}


def _compute_padded_spans(points: np.ndarray) -> np.ndarray:
    """Return the (minimum, maximum) of each axis, with a margin for labels."""
    margin = 0.12 * np.ptp(points, axis=0).max()
    return np.column_stack([points.min(axis=0) - margin, points.max(axis=0) + margin])
