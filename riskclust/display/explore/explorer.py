"""The `Explorer` widget: controls, and a picture and text that update when they change."""

import gc
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any, NamedTuple

import ipywidgets as widgets

from riskclust.display.explore.controls import add_text_box
from riskclust.display.plot import Picture
from riskclust.display.show import Text

SIZE = (5.6, 4.2)
"""Inches: narrow enough to leave room for a table beside the picture."""

_RUN_INSTRUCTION = "To work its controls, choose <b>Run &gt; Run All Cells</b>."
_STATIC_NOTICE = f"<p><i>This is a still picture of an explorer. {_RUN_INSTRUCTION}</i></p>"
# Without a kernel, ipywidgets adds this class and an icon, but leaves the controls enabled.
_DISCONNECTED_NOTICE = f"""<style>
.rc-explorer.jupyter-widgets-disconnected::before,
.rc-explorer .jupyter-widgets-disconnected::before,
.rc-explorer:not(.jupyter-widgets-disconnected) > :last-child,
.rc-explorer.jupyter-widgets-disconnected > :first-child {{ display: none }}
.rc-explorer > :last-child {{ order: -1 }}
</style>{_STATIC_NOTICE}"""


class View(NamedTuple):
    """What an explorer displays for one setting of its controls.

    Parameters
    ----------
    picture : plot.Picture
        The plot. Start its alt text with what changed, since a screen reader announces it.
    text : show.Text
        The calculation displayed beside the plot.

    Examples
    --------
    >>> from riskclust.display import explore, plot, show
    >>> explore.View(plot.elbow([1, 2], [9, 4]), show.equation("W =", 4)).text
    $$W = 4$$
    """

    picture: Picture
    text: Text


class Explorer:
    """A widget that displays `draw(**values)` for the current values of its controls.

    Parameters
    ----------
    draw : callable
        Takes one keyword argument for each control, and returns a `View`. Results are cached.
    buttons : sequence of ipywidgets.Button, optional
        Buttons to display after the controls.
    **controls : widgets
        An `explore.slider`, IntSlider, Dropdown or Checkbox for each argument of `draw`.

    Examples
    --------
    >>> from riskclust.display import explore, plot, show
    >>> def render_view(k):
    ...     return explore.View(plot.elbow([1, 2], [9, 4], mark=k), show.equation("K =", k))
    >>> explorer = explore.Explorer(render_view, k=explore.slider("K", [("1", 1), ("2", 2)], 1))
    >>> explorer.view(k=2).text
    $$K = 2$$
    """

    def __init__(
        self, draw: Callable[..., View], buttons: Sequence[widgets.Button] = (), **controls: Any
    ) -> None:
        self.controls = controls
        self.buttons = buttons
        self.is_paused = False  # if true, a change to a control renders nothing
        self._draw = draw
        self._render_cached_view = lru_cache(maxsize=256)(self._render_view)
        self._image = widgets.HTML(layout={"margin": "4px 16px 0 0"})
        self._text_output = widgets.Output(layout={"flex": "1 1 280px", "min_width": "280px"})
        wrap_layout = {"flex_flow": "row wrap"}
        self.widget = widgets.VBox(
            [
                widgets.Box(
                    [*map(add_text_box, controls.values()), widgets.HBox(buttons)],
                    layout=wrap_layout,
                ),
                widgets.Box([self._image, self._text_output], layout=wrap_layout),
                widgets.HTML(_DISCONNECTED_NOTICE),
            ]
        ).add_class("rc-explorer")
        for control in controls.values():
            control.observe(self._refresh_widgets, "value")
        self._refresh_widgets()
        # The picture shrinks to 80% of its width before the text wraps below it.
        width = self._render_cached_view(**self._get_values())[1]["image/png"]["width"]
        self._image.layout.flex = f"100 1 {round(0.8 * width)}px"
        self._image.layout.max_width = f"{width}px"
        _freeze_loaded_objects()

    def view(self, **values: Any) -> View:
        """Return the `View` for the controls' current values, overridden by `values`."""
        return self._draw(**{**self._get_values(), **values})

    def prerender_view(self, **values: Any) -> None:
        """Render and cache `view(**values)`, so that moving the controls to it is fast."""
        self._render_cached_view(**{**self._get_values(), **values})

    @property
    def picture(self) -> Picture:
        """The static picture for the controls' current values."""
        return self.view().picture

    def _get_values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _render_view(self, **values: Any) -> tuple[dict[str, Any], dict[str, Any], Text]:
        """Return the picture's MIME data and metadata, and the text, for `values`."""
        picture, text = self._draw(**values)
        return *picture._repr_mimebundle_(), text

    def _refresh_widgets(self, _change: object = None) -> None:
        if self.is_paused:
            return
        image_data, metadata, text = self._render_cached_view(**self._get_values())
        self._image.value = _render_image_tag(image_data, metadata)
        data = {"text/markdown": text.markdown}
        self._text_output.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        image_data, metadata, _text = self._render_cached_view(**self._get_values())
        # Without the widget, a notebook prefers HTML to PNG, so the HTML carries the notice.
        fallback = {"text/html": _STATIC_NOTICE + _render_image_tag(image_data, metadata)}
        return {**self.widget._repr_mimebundle_(), **image_data, **fallback}, metadata


def _render_image_tag(image_data: dict[str, Any], metadata: dict[str, Any]) -> str:
    attributes = " ".join(f'{key}="{escape(str(v))}"' for key, v in metadata["image/png"].items())
    source = f"data:image/png;base64,{image_data['image/png']}"
    return f'<img {attributes} style="max-width: 100%; height: auto" src="{source}">'


@cache  # runs only once
def _freeze_loaded_objects() -> None:
    """Exclude loaded objects from garbage collection: scanning sympy doubles a step's time."""
    gc.collect()
    gc.freeze()


def pinned(picture: Picture, spans: Sequence[tuple[float, float]] = ((0.17, 0.98),)) -> Picture:
    """Fix the position of each panel, so that the axes do not move between views.

    This also disables the layout engine, which makes rendering faster.

    Parameters
    ----------
    picture : plot.Picture
        The picture, which is modified in place.
    spans : sequence of (float, float), optional
        The left and right edge of each panel, as fractions of the picture's width.

    Returns
    -------
    plot.Picture
        The same picture.

    Examples
    --------
    >>> from riskclust.display import explore, plot
    >>> picture = explore.pinned(plot.elbow([1, 2], [9, 4]), [(0.2, 0.9)])
    >>> float(picture.axes[0].get_position().x0)
    0.2
    """
    picture.figure.set_layout_engine("none")
    bottom = 0.24 if picture.figure.legends else 0.15
    for axes, (left, right) in zip(picture.axes, spans, strict=True):
        axes.set_position((left, bottom, right - left, 0.92 - bottom))
    return picture
