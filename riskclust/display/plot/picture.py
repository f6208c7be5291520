"""The shared matplotlib style, and `Picture`: a figure with alt text."""

import io
import math
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

from riskclust.display.style import COLORS, GRAY, GRID, INK, SVG_FONTS

SIZE = (6.4, 4.4)
"""Inches. A page displays 100 pixels per inch; the image has more, to stay sharp when zoomed."""

STYLE: dict[Any, Any] = {
    "figure.dpi": 160,
    "figure.constrained_layout.wspace": 0.05,
    "figure.facecolor": "white",
    "figure.titlesize": 14,
    "figure.titleweight": "bold",
    "font.family": "DejaVu Sans",
    "font.size": 12.5,
    "text.color": INK,
    "axes.facecolor": "white",
    "axes.axisbelow": True,
    "axes.edgecolor": GRAY,
    "axes.labelcolor": INK,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 13,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.limits": (-5, 15),  # ticks in full, with no "1e8" at the end of the axis
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.5,
    "legend.fontsize": 11.5,
    "lines.linewidth": 2.2,
    "lines.markersize": 8,
    "xtick.labelsize": 11.5,
    "ytick.labelsize": 11.5,
    "xtick.color": GRAY,
    "xtick.labelcolor": INK,
    "ytick.color": GRAY,
    "ytick.labelcolor": INK,
}


_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_LONG_DECIMAL = re.compile(r"(\.\d\d)\d{3,4}(?![^<>]*</text>)")


def literal(text: object) -> str:
    r"""Escape dollar signs, so that matplotlib does not parse the text as a formula.

    Parameters
    ----------
    text : object
        The text, or any value to convert with `str`.

    Returns
    -------
    str

    Examples
    --------
    >>> from riskclust.display import plot
    >>> print(plot.literal("$5 or $6"))
    \$5 or \$6
    """
    return str(text).replace("$", r"\$")


@dataclass(repr=False)
class Picture:
    """A matplotlib figure with alt text. A notebook displays it as a PNG.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure.
    axes : list of matplotlib.axes.Axes
        Its panels, in row-major order.
    alt : str
        The alt text.

    Examples
    --------
    >>> from riskclust.display import plot
    >>> picture = plot.elbow([1, 2], [9, 4], alt="WCSS falls from 9 to 4.")
    >>> picture.axes[0].get_ylabel()
    'WCSS'
    >>> picture.image()["alt"]
    'WCSS falls from 9 to 4.'
    """

    figure: Figure
    axes: list[Any]
    alt: str

    def png(self, dpi: float | None = None) -> bytes:
        """Render as PNG, with a 256-color palette for a small file. `dpi` is set on the figure."""
        if dpi:
            self.figure.set_dpi(dpi)
        agg_canvas = FigureCanvasAgg(self.figure)
        with mpl.rc_context(STYLE):
            agg_canvas.draw()
        image = Image.frombuffer("RGBA", agg_canvas.get_width_height(), agg_canvas.buffer_rgba())
        buffer = io.BytesIO()
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(buffer, "png")
        return buffer.getvalue()

    def svg(self) -> str:
        """Render as SVG, with text as text elements. The output is deterministic."""
        buffer, dpi = io.StringIO(), self.figure.dpi
        with mpl.rc_context(STYLE | {"svg.fonttype": "none", "svg.hashsalt": ""}):
            # Unlike `savefig`, this draws the figure only once.
            FigureCanvasSVG(self.figure).print_svg(buffer, metadata=_NO_METADATA)
        self.figure.set_dpi(dpi)
        text = buffer.getvalue()
        text = _LONG_DECIMAL.sub(r"\1", text[text.index("<svg") :])
        return text.replace("'DejaVu Sans'", SVG_FONTS)

    def image(self) -> dict[str, Any]:
        """Return the `src`, `alt`, `width` and `height` attributes of an HTML image."""
        data, metadata = self._repr_mimebundle_()
        return {"src": f"data:image/png;base64,{data['image/png']}", **metadata["image/png"]}

    def save(self, path: str | PathLike[str]) -> None:
        """Write the picture to `path`, in the format of its extension, such as png, pdf or svg."""
        with mpl.rc_context(STYLE):
            self.figure.savefig(path)

    def add_legend(self, handles: list[Any]) -> None:
        """Add a legend below the panels, with one entry for each distinct label in `handles`."""
        entries = {handle.get_label(): handle for handle in handles}
        if entries:
            entry_width = 0.5 + 0.08 * sum(map(len, entries)) / len(entries)
            row_count = math.ceil(len(entries) / max(1, self.figure.get_figwidth() // entry_width))
            self.figure.legend(
                entries.values(),
                entries.keys(),
                loc="outside lower center",
                ncols=math.ceil(len(entries) / row_count),
            )

    def __repr__(self) -> str:
        return f"<Picture: {self.alt}>"

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        width, height = (round(100 * inches) for inches in self.figure.get_size_inches())
        return (
            {"image/png": b64encode(self.png()).decode("ascii"), "text/plain": repr(self)},
            {"image/png": {"alt": self.alt, "width": width, "height": height}},
        )


@contextmanager
def canvas(
    alt: str, columns: int = 1, rows: int = 1, size: tuple[float, float] = SIZE
) -> Iterator[Picture]:
    """Create an empty picture, and apply the shared style for the duration of a `with` block.

    pyplot's state is not changed.

    Parameters
    ----------
    alt : str
        The alt text.
    columns, rows : int, default=1
        The shape of the grid of panels.
    size : (float, float), optional
        The width and height, in inches.

    Yields
    ------
    Picture

    Examples
    --------
    >>> from riskclust.display import plot
    >>> with plot.canvas("WCSS falls from 9 to 4.") as picture:
    ...     lines = picture.axes[0].plot([1, 2], [9, 4], color=plot.color(0))
    >>> picture
    <Picture: WCSS falls from 9 to 4.>
    """
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=size, layout="constrained")
        yield Picture(figure, list(figure.subplots(rows, columns, squeeze=False).flat), alt)
