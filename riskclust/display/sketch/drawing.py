"""Outlines and text on a white background, rendered as SVG or through matplotlib."""

from base64 import b64encode
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from riskclust.display.style import INK, SVG_FONTS

if TYPE_CHECKING:
    from riskclust.display.plot import Picture

FONT_SIZE = 14
PIXELS_PER_UNIT = 1.4
"""The scale at full size. On a phone, a unit shrinks to about one pixel."""


def estimate_text_width(text: str) -> float:
    return 0.62 * FONT_SIZE * len(text)


@dataclass(frozen=True)
class Outline:
    """A line through `corners`. It is closed if it has a `fill`."""

    corners: np.ndarray
    color: str
    width: float
    fill: str = "none"
    dashed: bool = False


@dataclass(frozen=True)
class TextElement:
    """One line of text, with its center, or the end that `align` names, at `position`."""

    position: Any
    text: str
    color: str = INK
    align: str = "center"
    rotation: int = 0  # degrees, counterclockwise
    size: float = FONT_SIZE


@dataclass
class Drawing:
    """Outlines and text, in drawing order. The origin is at the bottom left."""

    width: float
    height: float
    outlines: list[Outline] = field(default_factory=list)
    texts: list[TextElement] = field(default_factory=list)

    def render_svg(self) -> str:
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'width="{self.width * PIXELS_PER_UNIT:.0f}" '
            f'height="{self.height * PIXELS_PER_UNIT:.0f}" '
            f'font-family="{SVG_FONTS}" stroke-linejoin="round">',
            '<rect width="100%" height="100%" fill="white"/>',
        ]
        for outline in self.outlines:
            path = " ".join(map(self._format_point, outline.corners))
            if outline.fill != "none":
                path += "Z"
            dashes = ' stroke-dasharray="6 4"' if outline.dashed else ""
            parts.append(
                f'<path d="M{path}" fill="{outline.fill}" stroke="{outline.color}" '
                f'stroke-width="{outline.width}"{dashes}/>'
            )
        for element in self.texts:
            anchor = {"left": "start", "center": "middle", "right": "end"}[element.align]
            parts.append(
                f'<text transform="translate({self._format_point(element.position)}) '
                f'rotate({-element.rotation})" y="{0.36 * element.size:.1f}" '
                f'font-size="{element.size:.3g}" text-anchor="{anchor}" '
                f'fill="{element.color}" stroke="white" stroke-width="3" paint-order="stroke">'
                f"{escape(element.text)}</text>"
            )
        return "\n".join([*parts, "</svg>"])

    def _format_point(self, point: Any) -> str:
        return f"{point[0]:.1f},{self.height - point[1]:.1f}"

    def render_image(self, alt: str) -> dict[str, Any]:
        """Return the `src`, `alt`, `width` and `height` attributes of an HTML image of the SVG."""
        source = f"data:image/svg+xml;base64,{b64encode(self.render_svg().encode()).decode()}"
        width, height = round(self.width * PIXELS_PER_UNIT), round(self.height * PIXELS_PER_UNIT)
        return {"src": source, "alt": alt, "width": width, "height": height}

    def render_picture(self, alt: str) -> Picture:
        """Render with matplotlib, for a PNG: Colab and VS Code display no SVG in Markdown."""
        from matplotlib.patches import Polygon
        from matplotlib.patheffects import withStroke

        from riskclust.display import plot

        points_per_unit = 72 * PIXELS_PER_UNIT / 100
        width, height = (round(side * PIXELS_PER_UNIT) / 100 for side in (self.width, self.height))
        with plot.canvas(alt, size=(width, height)) as picture:
            picture.figure.set_layout_engine("none")
            axes = picture.axes[0]
            axes.set(position=(0, 0, 1, 1), xlim=(0, self.width), ylim=(0, self.height))
            axes.set_axis_off()
            for outline in self.outlines:
                shape = Polygon(outline.corners, closed=outline.fill != "none", fc=outline.fill)
                shape.set(ec=outline.color, lw=outline.width * points_per_unit, joinstyle="round")
                shape.set_linestyle("--" if outline.dashed else "-")
                axes.add_artist(shape)
            halo = [withStroke(linewidth=3 * points_per_unit, foreground="white")]
            for element in self.texts:
                text = axes.text(*element.position, plot.literal(element.text), path_effects=halo)
                text.set(
                    color=element.color,
                    size=element.size * points_per_unit,
                    rotation=element.rotation,
                )
                text.set(ha=element.align, va="center_baseline", rotation_mode="anchor")
        return picture
