"""Text labels for points, positioned to minimize overlap with the rest of the plot."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.collections import PathCollection
from matplotlib.patches import Polygon
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from riskclust.display.geometry import LabelSpace
from riskclust.display.plot.picture import literal
from riskclust.display.style import INK


def label(axes: Any, x: float, y: float, text: str, color: str = INK, **font: Any) -> None:
    """Write text beside a point, avoiding markers, lines and other such labels.

    Parameters
    ----------
    axes : matplotlib.axes.Axes
        The axes to draw on.
    x, y : number
        The point, in data coordinates.
    text : str
        The label, which is displayed literally.
    color : str, optional
        The color of the text.
    **font
        Properties of `matplotlib.text.Text`, such as `size` and `weight`.

    Examples
    --------
    >>> from riskclust.display import plot
    >>> picture = plot.elbow([1, 2, 3], [12, 3, 2])
    >>> plot.label(picture.axes[0], 2, 3, "The elbow")
    """
    layer = next((artist for artist in axes.artists if isinstance(artist, LabelLayer)), None)
    if layer is None:
        layer = LabelLayer(axes)
        axes.add_artist(layer)
    text_artist = Text(text=literal(text), color=color, ha="center", va="center", **font)
    text_artist.set_figure(axes.figure)
    layer.entries.append(((float(x), float(y)), text_artist))


class LabelLayer(Artist):
    """An artist that positions its labels at draw time, when the axes' scales are final."""

    zorder = 10

    def __init__(self, host_axes: Any) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.host_axes = host_axes
        self.entries: list[tuple[tuple[float, float], Text]] = []

    def draw(self, renderer: Any) -> None:
        pixels_per_point = renderer.points_to_pixels(1)
        to_points = self.host_axes.transData + Affine2D().scale(1 / pixels_per_point)
        frame = self.host_axes.bbox.extents / pixels_per_point
        space = _build_label_space(self.host_axes, to_points, frame)
        # A halo converts text to paths, so it is omitted when SVG must retain text elements.
        halo: list[Any] = [withStroke(linewidth=2.5, foreground="white", alpha=0.8)]
        for anchor, text_artist in self.entries:
            size = text_artist.get_window_extent(renderer).size / pixels_per_point
            center = space.position_label(to_points.transform(anchor), size)
            text_artist.set_position(pixels_per_point * center)
            text_artist.set_path_effects([] if rcParams["svg.fonttype"] == "none" else halo)
            text_artist.draw(renderer)


def _build_label_space(axes: Any, to_points: Any, frame: np.ndarray) -> LabelSpace:
    """Return a `LabelSpace` with the markers, lines and region borders of `axes`."""
    space = LabelSpace(frame)
    for dots in axes.collections:
        if isinstance(dots, PathCollection):
            centers = to_points.transform(np.asarray(dots.get_offsets()))
            space.add_markers(centers, dots.get_sizes() ** 0.5 / 2)
    for line in axes.lines:
        corners = (line.get_transform() - axes.transData + to_points).transform(line.get_xydata())
        if line.get_marker() != "None":
            space.add_markers(corners, line.get_markersize() / 2)
        if line.get_linestyle() != "None":
            space.add_path(corners)
    for region in axes.patches:
        if isinstance(region, Polygon):  # it extends far beyond the axes, so it needs more samples
            space.add_path(to_points.transform(region.get_xy()), sample_count=8000)
    return space
