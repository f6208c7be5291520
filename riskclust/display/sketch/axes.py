"""`Sketch`: labeled axes to draw on, sized for a phone."""

import math
from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from riskclust.display.geometry import LabelSpace
from riskclust.display.sketch.drawing import (
    FONT_SIZE,
    Drawing,
    Outline,
    TextElement,
    estimate_text_width,
)
from riskclust.display.style import GRAY, GRID, INK, format_number

WIDTH, HEIGHT = 360, 310
_LINE_HEIGHT = 22  # of one line of text

Ticks = Mapping[float, str]


def _make_regular_polygon(side_count: int, first_angle: float, radius: float) -> np.ndarray:
    """Return the corners of a regular polygon about the origin. `first_angle` is in degrees."""
    angles = np.radians(first_angle + np.arange(side_count) * 360 / side_count)
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def _make_cross(first_angle: float) -> np.ndarray:
    vertices = [(-20, 1.4), (20, 1.4), (45, 0.64)]
    return np.stack(
        [_make_regular_polygon(4, first_angle + angle, radius) for angle, radius in vertices],
        axis=1,
    ).reshape(-1, 2)


_SHAPES = {  # by matplotlib's names, each about as large as a circle of radius 1
    "o": _make_regular_polygon(20, 0, 1),
    "s": _make_regular_polygon(4, 45, 1.3),
    "D": _make_regular_polygon(4, 0, 1.3),
    "p": _make_regular_polygon(5, 90, 1.15),
    "P": _make_cross(0),
    "X": _make_cross(45),
} | {name: _make_regular_polygon(3, 90 * turns, 1.4) for turns, name in enumerate(">^<v")}


def choose_ticks(low: float, high: float, max_intervals: int = 7) -> dict[float, str]:
    """Return labeled ticks from `low` to `high`, spaced by 1, 2 or 5 times a power of ten."""
    min_step = (high - low) / max_intervals
    power = 10.0 ** math.floor(math.log10(min_step))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= min_step)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {step * n: format_number(step * n) for n in multiples}


class Sketch:
    """Axes to draw on without matplotlib. Every method takes points in data coordinates.

    Parameters
    ----------
    x, y : (float, float)
        The minimum and maximum of each axis.
    xlabel, ylabel : str
        The axis labels.
    alt : str
        The alt text.
    equal : bool, default=False
        Whether to widen one axis so that both have the same scale.
    xticks, yticks : mapping of float to str, optional
        The value and label of each tick. By default, ticks are at round numbers.
    key : mapping of str to (str, str, str), optional
        The legend: each entry's name, and its marker, fill color and edge color.
    second : (str, float), optional
        A secondary scale on the top and right: its label, and the length of its unit in data units.

    Examples
    --------
    >>> from riskclust.display import sketch
    >>> figure = sketch.Sketch((0, 4), (0, 3), xlabel="Age", ylabel="Claims", alt="One point.")
    >>> figure.line([(0, 0), (4, 2)], dashed=True)
    >>> figure.dots([(1, 2)])
    >>> figure.label((1, 2), "A")
    >>> ">A</text>" in figure.svg()
    True
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        *,
        xlabel: str,
        ylabel: str,
        alt: str,
        equal: bool = False,
        xticks: Ticks | None = None,
        yticks: Ticks | None = None,
        key: Mapping[str, tuple[str, str, str]] | None = None,
        second: tuple[str, float] | None = None,
    ) -> None:
        self.alt = alt
        spans = np.array([x, y], dtype=float).T
        if not np.isfinite(spans).all():
            raise ValueError(f"x and y must have no missing or infinite values; got {x} and {y}.")
        spans += np.outer([-1, 1], spans[0] == spans[1])
        entries = _compute_legend_layout(key or {})
        legend_height = _LINE_HEIGHT * len({row for _, row in entries.values()})
        self._drawing = Drawing(WIDTH, HEIGHT + legend_height)
        self._labels: list[TextElement] = []

        # With equal scales the y ticks are not final yet, so allow for longer labels.
        y_tick_labels = (yticks or choose_ticks(*spans[:, 1])).values()
        max_tick_width = max(map(estimate_text_width, y_tick_labels), default=0)
        left_margin = _LINE_HEIGHT + 13 + max_tick_width + (4 if equal else 0)
        bottom_left = np.array([left_margin, legend_height + 2 * _LINE_HEIGHT + 4])
        top_right_margin = 2 * _LINE_HEIGHT + 4 if second else 12
        top_right = np.array([WIDTH, HEIGHT + legend_height]) - top_right_margin
        self._frame = np.array([bottom_left, top_right])
        self._scale = (top_right - bottom_left) / (spans[1] - spans[0])
        if equal:
            self._scale[:] = self._scale.min()
        self._origin = self._frame.mean(axis=0) - self._scale * spans.mean(axis=0)
        self._space = LabelSpace(self._frame.ravel())

        x_limits, y_limits = ((self._frame - self._origin) / self._scale).T
        self._draw_axes(
            xticks or choose_ticks(*x_limits), yticks or choose_ticks(*y_limits), not xticks
        )
        center = self._frame.mean(axis=0)
        self._draw_text((center[0], legend_height + 13), xlabel)
        self._draw_text((12, center[1]), ylabel, rotation=90)
        if second:
            self._draw_second_scale(second[0], second[1], x_limits, y_limits)
        for name, (left, row) in entries.items():
            height = legend_height - _LINE_HEIGHT * (row + 0.45)
            self._draw_marker(np.array([left + 7, height]), *(key or {})[name], size=5.5)
            self._draw_text((left + 18, height), name, align="left")

    def line(
        self, corners: Any, color: str = INK, width: float = 2.2, dashed: bool = False
    ) -> None:
        """Draw a line through the points `corners`."""
        path = self._transform_points(corners)
        self._drawing.outlines.append(Outline(path, color, width, dashed=dashed))
        self._space.add_path(path)

    def dots(
        self,
        points: Any,
        marker: str = "o",
        fill: str = GRAY,
        edge: str = "none",
        size: float = 5.5,
    ) -> None:
        """Draw a marker of radius `size` at each of `points`. `marker` is a matplotlib code."""
        for center in self._transform_points(points):
            self._draw_marker(center, marker, fill, edge, size)
        self._space.add_markers(self._transform_points(points), size)

    def arrow(self, start: Any, end: Any, color: str = INK) -> None:
        """Draw an arrow from `start` to `end`, unless they are equal."""
        tail, tip = self._transform_points([start, end])
        if length := math.dist(tail, tip):
            self.line([start, end], color, 1.8)
            angle = math.degrees(math.atan2(*(tip - tail)[::-1]))
            head = tip - 5 * (tip - tail) / length + _make_regular_polygon(3, angle, 5)
            self._drawing.outlines.append(Outline(head, color, 1, color))

    def label(self, point: Any, text: str, color: str = INK) -> None:
        """Write `text` beside `point`, avoiding markers, lines and other such labels."""
        self._labels.append(TextElement(self._transform_points(point)[0], str(text), color))

    def write_heights(self, points: Any) -> None:
        """Write the y value above each of `points`, whose x values must be one unit apart.

        `label` is unsuitable here, because it could position a value nearer to the next point.
        """
        texts = [format_number(height) for _, height in points]
        size = FONT_SIZE * min(1, self._scale[0] / max(map(estimate_text_width, texts)))
        for (x, y), text in zip(self._transform_points(points), texts, strict=True):
            self._draw_text((x + 7, y + 16), text, size=size)

    def svg(self) -> str:
        """Render as SVG."""
        return self._finish_drawing().render_svg()

    def image(self) -> dict[str, Any]:
        """Return the `src`, `alt`, `width` and `height` attributes of an HTML image."""
        return self._finish_drawing().render_image(self.alt)

    def png(self, dpi: float | None = None) -> bytes:
        """Render as PNG. This needs matplotlib, as does displaying a sketch in a notebook."""
        return self._finish_drawing().render_picture(self.alt).png(dpi)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return self._finish_drawing().render_picture(self.alt)._repr_mimebundle_()

    def _finish_drawing(self) -> Drawing:
        """Return a copy of the drawing with its labels, positioned last to avoid other marks."""
        drawing, space = deepcopy((self._drawing, self._space))
        for label in self._labels:
            center = space.position_label(
                label.position, (estimate_text_width(label.text), FONT_SIZE + 3)
            )
            drawing.texts.append(TextElement(center, label.text, label.color))
        return drawing

    def _transform_points(self, points: Any) -> np.ndarray:
        """Convert `points` from data coordinates to drawing coordinates."""
        return self._origin + self._scale * np.asarray(points, dtype=float).reshape(-1, 2)

    def _draw_marker(
        self, center: np.ndarray, marker: str, fill: str, edge: str, size: float
    ) -> None:
        self._drawing.outlines.append(Outline(center + size * _SHAPES[marker], edge, 1.2, fill))

    def _draw_rule(self, *corners: tuple[float, float], color: str = GRAY) -> None:
        self._drawing.outlines.append(Outline(np.array(corners), color, 1))

    def _draw_text(self, position: tuple[float, float], text: str, **style: Any) -> None:
        self._drawing.texts.append(TextElement(position, str(text), **style))

    def _draw_axes(self, xticks: Ticks, yticks: Ticks, has_vertical_grid: bool) -> None:
        (left, bottom), (right, top) = self._frame
        for value, text in xticks.items():
            x = self._transform_points([value, 0])[0, 0]
            if has_vertical_grid:
                self._draw_rule((x, bottom), (x, top), color=GRID)
            self._draw_rule((x, bottom), (x, bottom - 4))
            self._draw_text((x, bottom - 14), text)
        for value, text in yticks.items():
            y = self._transform_points([0, value])[0, 1]
            self._draw_rule((left, y), (right, y), color=GRID)
            self._draw_rule((left, y), (left - 4, y))
            self._draw_text((left - 7, y), text, align="right")
        self._draw_rule((left, top), (left, bottom), (right, bottom))

    def _draw_second_scale(self, name: str, unit: float, x_limits: Any, y_limits: Any) -> None:
        (left, bottom), (right, top) = self._frame
        for value, text in choose_ticks(*x_limits / unit).items():
            x = self._transform_points([value * unit, 0])[0, 0]
            self._draw_rule((x, top), (x, top + 4))
            self._draw_text((x, top + 13), text)
        for value, text in choose_ticks(*y_limits / unit).items():
            y = self._transform_points([0, value * unit])[0, 1]
            self._draw_rule((right, y), (right + 4, y))
            self._draw_text((right + 7, y), text, align="left")
        self._draw_rule((left, top), (right, top), (right, bottom))
        self._draw_text(((left + right) / 2, top + 32), name)


def _compute_legend_layout(names: Any) -> dict[str, tuple[float, int]]:
    """Return the left edge and row index of each legend entry, by name."""
    positions: dict[str, tuple[float, int]] = {}
    left, row = 24.0, 0
    for name in names:
        width = 28 + estimate_text_width(name)
        if positions and left + width > WIDTH:
            left, row = 24, row + 1
        positions[name] = left, row
        left += width
    return positions
