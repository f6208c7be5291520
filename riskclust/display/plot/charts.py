"""Line and bar charts, and the charts for choosing and describing clusters."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from riskclust.display.geometry import compute_tree_layout
from riskclust.display.plot.labels import label
from riskclust.display.plot.picture import Picture, canvas, literal
from riskclust.display.style import GRAY, INK, color, format_number, marker

MAX_LEAVES = 30
"""A larger tree is truncated to this many groups of rows."""

_LINE_STYLES = ("-", "--", "-.", ":")
_HATCHES = ("", "//", "..", "xx")


def curves(
    x: Any,
    series: Mapping[str, Any],
    *,
    xlabel: str,
    ylabel: str,
    marks: Iterable[tuple[Any, Any, str]] = (),
    alt: str = "",
) -> Picture:
    """Plot one line for each series.

    Parameters
    ----------
    x : array-like of shape (n_points,)
        The x values that all series share.
    series : mapping of str to array-like
        Each series' name and y values.
    xlabel, ylabel : str
        The axis labels.
    marks : iterable of (x, y, str), optional
        Points to mark, each with a short label.
    alt : str, optional
        The alt text. By default it is generated from the arguments.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.curves([1, 2, 3], {"Training": [9, 4, 3]}, xlabel="K", ylabel="RMSE")
    <Picture: RMSE against K, for Training.>
    """
    x, marks = np.asarray(x, dtype=float), list(marks)
    marks_text = "".join(f" Marked: {text}." for *_, text in marks)
    alt = alt or f"{ylabel} against {xlabel}, for {', '.join(series)}.{marks_text}"
    with canvas(alt) as picture:
        axes = picture.axes[0]
        axes.set(xlabel=literal(xlabel), ylabel=literal(ylabel))
        for k, (name, y) in enumerate(series.items()):
            line_marker = marker(k) if len(x) <= 25 else "None"
            style = {
                "color": color(k),
                "linestyle": _LINE_STYLES[k % len(_LINE_STYLES)],
                "marker": line_marker,
            }
            axes.plot(x, np.asarray(y, dtype=float), label=literal(name), **style)
        if len(series) > 1:
            picture.add_legend(list(axes.lines))
        if np.all(x == x.round()):
            axes.locator_params("x", integer=True)
        for mark_x, mark_y, text in marks:
            axes.scatter(float(mark_x), float(mark_y), 70, INK, zorder=5)
            label(axes, mark_x, mark_y, text)
        axes.margins(y=0.12)
    return picture


def bars(
    categories: Sequence[str],
    series: Mapping[str, Any],
    *,
    ylabel: str,
    xlabel: str = "",
    alt: str = "",
) -> Picture:
    """Plot grouped bars. If there are at most 12, each is labeled with its height.

    Parameters
    ----------
    categories : sequence of str
        The name of each group of bars.
    series : mapping of str to array-like
        Each series' name, and its height in each category.
    ylabel, xlabel : str
        The axis labels. `xlabel` is optional.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.bars(["A", "B"], {"Actual": [2, 8]}, ylabel="Cost")
    <Picture: Bars of Cost for A, B. Actual: 2, 8.>
    """
    heights = {name: np.asarray(values, dtype=float) for name, values in series.items()}
    values_text = "; ".join(
        f"{name}: {_format_numbers(values)}" for name, values in heights.items()
    )
    alt = alt or f"Bars of {ylabel} for {', '.join(map(str, categories))}. {values_text}."
    with canvas(alt) as picture:
        axes, width, legend_handles = picture.axes[0], 0.76 / len(series), []
        for k, (name, values) in enumerate(heights.items()):
            positions = np.arange(len(categories)) + width * (k - (len(series) - 1) / 2)
            hatch = _HATCHES[k % len(_HATCHES)]
            style: dict[str, Any] = {"facecolor": color(k), "edgecolor": "white", "hatch": hatch}
            container = axes.bar(positions, values, width, **style)
            if len(categories) * len(series) <= 12:
                axes.bar_label(container, [format_number(value) for value in values], padding=2)
            legend_handles.append(Patch(label=literal(name), **style))
        axes.set(xlabel=literal(xlabel), ylabel=literal(ylabel))
        axes.set_xticks(range(len(categories)), map(literal, categories))
        axes.axhline(0, color=GRAY, linewidth=1)
        axes.grid(False, axis="x")
        axes.margins(y=0.12)
        if len(series) > 1:
            picture.add_legend(legend_handles)
    return picture


def elbow(ks: Any, wcss: Any, mark: int | None = None, *, alt: str = "") -> Picture:
    """Plot WCSS against the number of clusters.

    Parameters
    ----------
    ks : array-like of int
        The numbers of clusters.
    wcss : array-like
        The WCSS at each of `ks`.
    mark : int, optional
        One of `ks` to circle.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.elbow([1, 2, 3], [12, 3, 2], mark=2)
    <Picture: WCSS against K. For K = 1, 2, 3, WCSS is 12, 3, 2.>
    """
    default_alt = f"WCSS against K. For K = {_format_numbers(ks)}, WCSS is {_format_numbers(wcss)}."
    with canvas(alt or default_alt) as picture:
        draw_elbow(picture.axes[0], ks, wcss, mark)
    return picture


def draw_elbow(axes: Any, ks: Any, wcss: Any, mark: int | None) -> None:
    """Draw the plot of `elbow` on existing `axes`."""
    ks, wcss = [int(k) for k in ks], np.asarray(wcss, dtype=float)
    axes.plot(ks, wcss, marker="o", clip_on=False, zorder=3)
    axes.set(xlabel="Number of clusters, K", ylabel="WCSS", ylim=(0, 1.08 * wcss.max() or 1))
    axes.locator_params("x", integer=True, nbins=12)
    if wcss.max() >= 10_000:
        axes.yaxis.set_major_formatter("{x:,.0f}")
    if mark is not None:
        if mark not in ks:
            raise ValueError(f"mark must be one of ks ({_format_numbers(ks)}); got {mark}.")
        height = wcss[ks.index(mark)]
        axes.scatter(mark, height, 240, "none", edgecolors=INK, linewidths=1.6, clip_on=False)
        label(axes, mark, height, f"K = {mark}")


def silhouettes(
    widths: Any, labels: Any, names: Sequence[str] | None = None, *, alt: str = ""
) -> Picture:
    """Plot silhouette widths in descending order within each cluster, with a line at the mean.

    Parameters
    ----------
    widths : array-like of shape (n_rows,)
        The silhouette width of each row.
    labels : array-like of shape (n_rows,)
        The 0-based cluster of each row.
    names : sequence of str, optional
        The name of each row. Without names, or above 30 rows, each cluster is drawn as an outline.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.silhouettes([0.2, 0.6, 0.7], [0, 0, 1], names="ABC")
    <Picture: Silhouette widths average 0.50. By cluster they average 0.4, 0.7.>
    """
    widths, labels = np.asarray(widths, dtype=float), np.asarray(labels, dtype=int)
    members = {k: np.flatnonzero(labels == k) for k in np.flatnonzero(np.bincount(labels)).tolist()}
    means = _format_numbers([widths[rows].mean() for rows in members.values()])
    default_alt = f"Silhouette widths average {widths.mean():.2f}. By cluster they average {means}."
    with canvas(alt or default_alt) as picture:
        axes, offset = picture.axes[0], 0.0
        ticks: dict[float, str] = {}
        for k, rows in members.items():
            rows = rows[np.argsort(-widths[rows])]
            if names is not None and len(widths) <= MAX_LEAVES:
                positions = offset + np.arange(len(rows))
                axes.barh(positions, widths[rows], color=color(k))
                ticks |= {
                    y: f"{names[i]} (cluster {k + 1})"
                    for y, i in zip(positions, rows.tolist(), strict=True)
                }
            else:
                # A few hundred steps trace the outline of any number of rows.
                edges = np.linspace(0, len(rows), min(len(rows), 300) + 1).astype(int)
                outline = widths[rows[(edges[:-1] + edges[1:]) // 2]]
                axes.stairs(
                    outline, offset + edges, orientation="horizontal", fill=True, fc=color(k)
                )
                ticks[offset + len(rows) / 2] = f"Cluster {k + 1}"
            offset += len(rows) + max(0.5, 0.02 * len(widths))
        mean = f"Mean width, {widths.mean():z.2f}"
        line = axes.axvline(widths.mean(), color=INK, linestyle="--", lw=1.4, label=mean)
        axes.set_xlabel("Silhouette width")
        axes.set_xlim(min(0, widths.min() - 0.05), 1)
        axes.set_yticks(list(ticks), map(literal, ticks.values()))
        axes.invert_yaxis()
        axes.grid(False, axis="y")
        picture.add_legend([line])
    return picture


def dendrogram(
    matrix: Any,
    names: Sequence[str] | None = None,
    cut: Any = None,
    *,
    title: str = "",
    alt: str = "",
) -> Picture:
    """Plot a hierarchical clustering as a tree. Above 30 rows, only the top 30 groups are drawn.

    Parameters
    ----------
    matrix : array-like of shape (n_rows - 1, 4)
        A linkage matrix in scipy's format, such as `riskclust.linkage(...).matrix`.
    names : sequence of str, optional
        The name of each row. By default, rows are numbered from 1.
    cut : number, optional
        The height of a dashed horizontal line.
    title : str, optional
        The text above the plot.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import plot
    >>> plot.dendrogram(rc.linkage([0, 1, 5], "complete").matrix, names="ABC", cut=3)
    <Picture: Dendrogram of 3 rows. Its last merges are at heights 1, 5.>
    """
    matrix = np.asarray(matrix, dtype=float)
    heights = _format_numbers(matrix[-8:, 2])
    default_alt = (
        f"Dendrogram of {len(matrix) + 1:,} rows. Its last merges are at heights {heights}."
    )
    if title:
        default_alt = f"{title.rstrip('.')}. {default_alt}"
    with canvas(alt or default_alt) as picture:
        draw_dendrogram(picture.axes[0], matrix, names, cut)
        picture.axes[0].set_title(literal(title))
    return picture


def draw_dendrogram(axes: Any, matrix: Any, names: Sequence[str] | None, cut: Any = None) -> None:
    """Draw a dendrogram on existing axes, for a picture of several trees.

    Parameters
    ----------
    axes : matplotlib.axes.Axes
        The axes to draw on.
    matrix, names, cut
        As for `dendrogram`.

    Examples
    --------
    >>> from riskclust.display import plot
    >>> with plot.canvas("A and B merge at height 2.") as picture:
    ...     plot.draw_dendrogram(picture.axes[0], [[0, 1, 2, 2]], names="AB")
    """
    matrix = np.asarray(matrix, dtype=float)
    row_count = len(matrix) + 1

    def format_leaf(node: int) -> str:
        if node >= row_count:
            return f"{matrix[node - row_count, 3]:,.0f} rows"
        return str(node + 1) if names is None else literal(names[node])

    nodes, brackets = compute_tree_layout(matrix, MAX_LEAVES)
    for bracket in brackets:
        axes.plot(*bracket.T, color=color(0), solid_joinstyle="miter")
    leaves = [format_leaf(node) for node in nodes]
    is_crowded = len(leaves) * (1 + max(map(len, leaves))) > 55
    axes.set_xticks(range(len(leaves)), leaves, rotation=90 if is_crowded else 0)
    axes.set(ylabel="Height of the merge", xlim=(-0.5, len(leaves) - 0.5))
    axes.grid(False, axis="x")
    if cut is not None:
        axes.axhline(float(cut), color=color(1), linestyle="--", linewidth=1.6)
    axes.set_ylim(bottom=0)


def profiles(
    centers: Any, features: Sequence[str] | None = None, sizes: Any = None, *, alt: str = ""
) -> Picture:
    """Plot standardized centers on any number of features, with one marker style per cluster.

    Parameters
    ----------
    centers : array-like or DataFrame of shape (k, n_features)
        The centers, in SDs from the mean.
    features : sequence of str, optional
        The name of each feature. A DataFrame's default is its columns.
    sizes : array-like of shape (k,), optional
        The number of rows in each cluster, for the legend.
    alt : str, optional
        The alt text. By default it is generated from the data.

    Returns
    -------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> plot.profiles([[-1, 0.5], [1, 0]], ["Age", "Power"])
    <Picture: Centers in SDs from the mean, on Age, Power. For cluster 1: −1, 0.5; cluster 2: 1, 0.>
    """
    if features is None:
        features = getattr(centers, "columns", None)
    centers = np.asarray(centers, dtype=float)
    if features is None:
        features = [f"Feature {j + 1}" for j in range(centers.shape[1])]
    values_text = "; ".join(
        f"cluster {k + 1}: {_format_numbers(row)}" for k, row in enumerate(centers)
    )
    default_alt = (
        f"Centers in SDs from the mean, on {', '.join(map(str, features))}. For {values_text}."
    )
    height = 1.9 + len(features) * max(0.45, 0.1 * len(centers))
    with canvas(alt or default_alt, size=(6.4, height)) as picture:
        axes, feature_positions = picture.axes[0], np.arange(len(features))
        legend_handles: list[Line2D] = []
        for k, center in enumerate(centers):
            name = f"Cluster {k + 1}" + ("" if sizes is None else f" ({int(sizes[k]):,} rows)")
            positions = feature_positions + 0.7 * ((k + 0.5) / len(centers) - 0.5)
            axes.hlines(positions, 0, center, color=color(k), linewidth=1.3)
            legend_handles += axes.plot(center, positions, marker(k), color=color(k), label=name)
        axes.axvline(0, color=GRAY, linewidth=1)
        axes.set_xlabel("Center, in SDs from the mean")
        axes.set_yticks(feature_positions, map(literal, features))
        axes.set_ylim(len(features) - 0.5, -0.5)
        axes.grid(False, axis="y")
        for position in feature_positions[::2]:
            axes.axhspan(position - 0.5, position + 0.5, color="#F4F4F4", zorder=0)
        picture.add_legend(legend_handles)
    return picture


def _format_numbers(values: Any) -> str:
    return ", ".join(map(format_number, values))
