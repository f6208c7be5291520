"""Scatter plots of rows on two features, with their clusters, centers and boundaries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch, Polygon

from riskclust.display.geometry import convert_to_points
from riskclust.display.plot.labels import label
from riskclust.display.plot.picture import SIZE, Picture, canvas, literal
from riskclust.display.style import GRAY, INK, color, format_center_name, marker
from riskclust.inputs import align_to_index

MAX_DRAWN_ROWS = 3000
"""Above this row count, markers obscure each other, so a sample of this size is drawn."""

MAX_NAMED_ROWS = 40


@dataclass
class Scene:
    """The contents of one panel. `clusters` documents the fields."""

    points: Any
    labels: Any = None
    centers: Any = None
    names: Sequence[str] | None = None
    features: Any = None
    cluster_names: Sequence[str] | None = None
    center_names: Sequence[str] | None = None
    boundaries: bool = False
    spokes: bool = False
    previous: Any = None
    new: Any = None
    new_name: str = "new"
    weights: Any = None
    ringed: Any = None
    include: Any = None
    equal: bool = True
    title: str = ""

    def __post_init__(self) -> None:
        if self.features is None:
            self.features = list(getattr(self.points, "columns", ["Feature 1", "Feature 2"]))
        if hasattr(self.points, "columns"):
            for name in ("labels", "names", "weights"):
                aligned = align_to_index(getattr(self, name), self.points.index, f"The {name}")
                setattr(self, name, aligned)
        for name in ("points", "centers", "previous", "new", "include"):
            setattr(self, name, convert_to_points(getattr(self, name), name))
        if (self.boundaries or self.spokes) and not len(self.centers):
            raise ValueError("boundaries=True and spokes=True need centers; got none.")
        if len(self.points) > MAX_NAMED_ROWS:
            self.names = None
        for name in ("labels", "names", "weights"):
            values = getattr(self, name)
            if values is not None and len(values) != len(self.points):
                raise ValueError(
                    f"{name} must have one value per row of points; "
                    f"got {len(self.points)} rows but {len(values)} {name}."
                )
        if self.labels is not None:
            self.labels = np.asarray(self.labels, dtype=int)

    def draw_panel(self, axes: Any) -> list[Line2D]:
        """Draw the scene on `axes`, and return its legend handles."""
        axes.set(xlabel=literal(self.features[0]), ylabel=literal(self.features[1]))
        axes.set_title(literal(self.title))
        axes.margins(0)
        axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
        if self.equal:
            axes.set_aspect("equal", adjustable="datalim")
        legend_handles = self._draw_rows(axes) + self._draw_centers(axes)
        self._draw_new_points(axes)
        axes.update_datalim(self.include)
        low, high = axes.dataLim.get_points()
        span = np.full(2, (high - low).max()) if self.equal else high - low
        margin = span * (0.1 if len(self.points) <= MAX_NAMED_ROWS else 0.03)
        axes.update_datalim([low - margin, high + margin])
        if self.boundaries:
            _draw_regions(axes, self.centers, axes.dataLim.get_points())
        return legend_handles

    def describe_panel(self) -> str:
        """Return the default alt text."""
        sentences = [self.title, f"Scatter plot of {self.features[1]} against {self.features[0]}"]
        if self.names is None:
            sentences.append(f"It holds {len(self.points):,} rows" if len(self.points) else "")
        elif self.labels is None:
            sentences.append(
                ", ".join(map("{} at {}".format, self.names, map(format_point, self.points)))
            )
        else:
            for k in np.unique(self.labels):
                members = np.array([*map(str, self.names)])[self.labels == k]
                sentences.append(f"{self._get_cluster_name(k)} holds {', '.join(members)}")
        if len(self.centers):
            sentences.append(
                f"Crosses mark centers at {', '.join(map(format_point, self.centers))}"
            )
        sentences += [
            f"A star marks {self.new_name} at {format_point(point)}" for point in self.new
        ]
        return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)

    def _get_cluster_name(self, k: int) -> str:
        return self.cluster_names[k] if self.cluster_names else f"Cluster {k + 1}"

    def _draw_rows(self, axes: Any) -> list[Line2D]:
        row_count = len(self.points)
        drawn_indices = np.arange(row_count)
        if row_count > MAX_DRAWN_ROWS:
            drawn_indices = np.random.default_rng(0).choice(
                row_count, MAX_DRAWN_ROWS, replace=False
            )
            note = f"{MAX_DRAWN_ROWS:,} of {row_count:,} rows, drawn at random"
            # Outside the right edge, where it cannot overlap the rows or the title.
            axes.text(1.01, 0, note, rotation=90, size=9, color=GRAY, transform=axes.transAxes)
        points = self.points[drawn_indices]
        areas = np.full(len(drawn_indices), np.clip(4000 / max(1, len(drawn_indices)), 9, 100))
        if self.weights is not None:
            weights = np.asarray(self.weights, dtype=float)[drawn_indices]
            areas *= np.maximum(0.3, 8 * weights / (weights.max() or 1))
        is_crowded = row_count > MAX_NAMED_ROWS
        style: dict[str, Any] = {"alpha": 0.65 if is_crowded else 1, "linewidths": 0, "zorder": 3}
        if self.names is not None:
            for point, name in zip(points, self.names, strict=True):
                if name:
                    label(axes, point[0], point[1], name, size=13.5)
        if self.ringed is not None:
            rings = self.points[np.intersect1d(self.ringed, drawn_indices).astype(int)]
            axes.scatter(*rings.T, 60 + 3 * areas.max(), "none", edgecolors=INK, zorder=4)
        if self.labels is None:
            axes.scatter(*points.T, areas, color=GRAY, **style)
            return []
        legend_handles = []
        for k in np.flatnonzero(np.bincount(self.labels)).tolist():
            members = self.labels[drawn_indices] == k
            axes.scatter(*points[members].T, areas[members], color(k), marker=marker(k), **style)
            legend_handles.append(
                _make_legend_handle(self._get_cluster_name(k), marker(k), color(k))
            )
            if self.spokes:
                _draw_spokes(axes, self.centers[k], points[members], color(k), "-")
        return legend_handles

    def _draw_centers(self, axes: Any) -> list[Line2D]:
        if not len(self.centers):
            return []
        colors = [color(k) for k in range(len(self.centers))]
        fills = colors if len(self.points) <= MAX_NAMED_ROWS else "white"
        axes.scatter(*self.centers.T, 150, fills, marker="X", edgecolors=INK, zorder=5)
        for k, center in enumerate(self.centers):
            if self.center_names:
                label(axes, center[0], center[1], self.center_names[k])
            else:
                label(axes, center[0], center[1], format_center_name(k), size=15, style="italic")
        legend_handles = [
            _make_legend_handle("Center", "X", "white", markeredgecolor=INK, markersize=11)
        ]
        if len(self.previous):
            axes.scatter(*self.previous.T, 110, colors, marker="x", linewidths=1.2, zorder=4)
            legend_handles.append(_make_legend_handle("Where it was", "x", INK))
            for start, end in zip(self.previous, self.centers, strict=True):
                if not np.allclose(start, end):
                    _draw_arrow(axes, start, end)
        return legend_handles

    def _draw_new_points(self, axes: Any) -> None:
        for point in self.new:
            axes.scatter(*point, 380, INK, marker="*", edgecolors="white", zorder=6)
            label(axes, point[0], point[1], self.new_name, size=13.5)
            _draw_spokes(axes, point, self.centers, INK, ":")


def clusters(
    points: Any, labels: Any = None, centers: Any = None, *, alt: str = "", **options: Any
) -> Picture:
    """Plot rows on two features, colored by cluster, with a cross at each center.

    Parameters
    ----------
    points : array-like or DataFrame of shape (n_rows, 2)
        The rows. Above 3,000, a seeded sample of 3,000 is drawn.
    labels : array-like of shape (n_rows,), optional
        The 0-based cluster of each row.
    centers : array-like of shape (k, 2), optional
        The centers.
    alt : str, optional
        The alt text. By default it is generated from the data.
    **options
        Any of the other parameters below.

    Returns
    -------
    Picture

    Other Parameters
    ----------------
    names : sequence of str
        The name of each row. Ignored above 40 rows.
    features : sequence of str
        The two axis labels. A DataFrame's default is its columns.
    cluster_names, center_names : sequence of str
        The name of each cluster in the legend, and the label of each center.
    boundaries : bool, default=False
        Whether to shade the region that is nearest to each center.
    spokes : bool, default=False
        Whether to join each row to its center.
    previous : array-like of shape (k, 2)
        The previous centers. An arrow goes from each to its current position.
    new : array-like of shape (2,)
        A point to mark with a star and join to every center.
    new_name : str, default="new"
        The label of `new`.
    weights : array-like of shape (n_rows,)
        The weight of each row, which sets its marker's area.
    ringed : array-like of int
        The indices of rows to circle.
    include : array-like of shape (n_points, 2)
        Additional points that the axis limits must contain.
    equal : bool, default=True
        Whether both axes have the same scale, so that distances are not distorted.
    title : str
        The text above the plot.
    size : (float, float)
        The width and height, in inches.

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.clusters([[0, 0], [1, 0], [5, 1]], [0, 0, 1], names="ABC", features=["x", "y"])
    <Picture: Scatter plot of y against x. Cluster 1 holds A, B. Cluster 2 holds C.>
    """
    return panels({"points": points, "labels": labels, "centers": centers}, alt=alt, **options)


def panels(
    *each: Mapping[str, Any], alt: str = "", size: tuple[float, float] | None = None, **shared: Any
) -> Picture:
    """Plot several `clusters` plots in a grid, with one legend.

    Parameters
    ----------
    *each : dict
        The arguments of `clusters` for each panel. They override `shared`.
    alt : str, optional
        The alt text. By default it is generated from the data.
    size : (float, float), optional
        The width and height, in inches. The default depends on the number of panels.
    **shared
        Arguments of `clusters` that apply to every panel.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> points = [[0, 0], [1, 0], [5, 1]]
    >>> picture = plot.panels({"labels": [0, 0, 1]}, {"labels": [0, 1, 1]}, points=points)
    >>> len(picture.axes)
    2
    """
    scenes = [Scene(**{**shared, **options}) for options in each]
    columns = 2 if len(scenes) == 4 else min(3, len(scenes))
    rows = -(-len(scenes) // columns)
    size = size or (SIZE if columns == 1 else (6.4 + columns, 0.5 + (4.5 - 0.5 * columns) * rows))
    alt = alt or " Next panel: ".join(scene.describe_panel() for scene in scenes)
    with canvas(alt, columns, rows, size) as picture:
        drawn = (scene.draw_panel(axes) for scene, axes in zip(scenes, picture.axes, strict=False))
        picture.add_legend([entry for legend_handles in drawn for entry in legend_handles])
        for i, axes in enumerate(picture.axes[: len(scenes)]):
            if i % columns and axes.get_ylabel() == literal(scenes[i - 1].features[1]):
                axes.set_ylabel("")  # the panel to its left has the same label
        for unused in picture.axes[len(scenes) :]:
            unused.set_visible(False)
    return picture


def iterations(points: Any, states: Iterable[Any], **options: Any) -> Picture:
    """Plot a run of Lloyd's algorithm, with a panel per iteration and arrows where centers moved.

    Parameters
    ----------
    points : array-like or DataFrame of shape (n_rows, 2)
        The rows.
    states : iterable
        The iterations that `riskclust.lloyd` yields. Above 6, the first 5 and the last are drawn.
    **options
        Arguments of `panels`.

    Returns
    -------
    Picture

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import plot
    >>> points = [[0, 0], [1, 0], [5, 1]]
    >>> plot.iterations(points, rc.lloyd(points, centers=points[:2]))
    <Picture: Iteration 1: WCSS 8.50. ...>
    """
    run = list(states)
    displayed = run if len(run) <= 6 else [*run[:5], run[-1]]
    return panels(
        *(
            {
                "labels": state.labels,
                "centers": state.centers,
                "previous": state.old_centers,
                "title": f"Iteration {state.iteration}: WCSS {float(state.wcss):,.2f}",
            }
            for state in displayed
        ),
        points=points,
        include=np.vstack([state.old_centers for state in displayed]),
        **options,
    )


def _draw_arrow(axes: Any, start: Any, end: Any) -> None:
    """Draw an arrow from `start` to `end`, shortened so that it does not overlap their markers."""
    style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 13, "shrinkA": 5, "shrinkB": 7}
    axes.plot(*np.transpose([start, end]), visible=False)  # an invisible line for labels to avoid
    axes.add_artist(FancyArrowPatch(start, end, color=INK, zorder=4, in_layout=False, **style))


def format_point(point: np.ndarray) -> str:
    """Format a point as "(x, y)" for alt text."""
    return "({:z.4g}, {:z.4g})".format(*point.astype(float))


def _make_legend_handle(name: str, shape: str, fill: str, **style: Any) -> Line2D:
    return Line2D([], [], label=literal(name), marker=shape, color=fill, linestyle="none", **style)


def _draw_spokes(
    axes: Any, origin: np.ndarray, ends: np.ndarray, line_color: str, line_style: str
) -> None:
    path = np.stack(
        [np.broadcast_to(origin, ends.shape), ends, np.full(ends.shape, np.nan)], axis=1
    )
    axes.plot(
        *path.reshape(-1, 2).T, color=line_color, linestyle=line_style, linewidth=1.3, zorder=2
    )


def _draw_regions(axes: Any, centers: np.ndarray, extent: np.ndarray) -> None:
    """Shade each center's Voronoi region, by clipping a large square along each bisector."""
    half_width = 20 * (np.ptp(extent, axis=0).max() or 1)
    square = extent.mean(axis=0) + half_width * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    for k, center in enumerate(centers):
        if (centers[:k] == center).all(axis=1).any():
            continue  # an identical center with a lower index wins every tie
        region = square
        for other in centers:
            region = _clip_polygon(region, (region - (center + other) / 2) @ (other - center))
        style: dict[str, Any] = {"facecolor": (color(k), 0.09), "edgecolor": GRAY, "linewidth": 1.1}
        axes.add_artist(Polygon(region, zorder=1, in_layout=False, **style))


def _clip_polygon(corners: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Clip a convex polygon to `excess <= 0`, where `excess` is linear and given at each corner."""
    clipped = []
    for i in range(len(corners)):
        previous, current = excess[i - 1], excess[i]
        if previous * current < 0:
            clipped.append(
                corners[i - 1] + (corners[i] - corners[i - 1]) * previous / (previous - current)
            )
        if current <= 0:
            clipped.append(corners[i])
    return np.array(clipped)
