"""An explorer's controls. A *stop* is one of the values that a control can take."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

import ipywidgets as widgets

import riskclust as rc


def slider(description: str, options: Sequence[tuple[str, Any]], value: Any) -> Any:
    """Create a slider over labeled values of any type, such as exact numbers.

    Parameters
    ----------
    description : str
        The text beside the slider.
    options : sequence of (str, object)
        The label and value of each stop.
    value : object
        The initial value.

    Returns
    -------
    ipywidgets.SelectionSlider
        A control to pass to `Explorer`.

    Examples
    --------
    >>> from riskclust.display import explore
    >>> explore.slider("K", [("two", 2), ("three", 3)], 3).label
    'three'
    """
    return widgets.SelectionSlider(
        description=description,
        options=options,
        value=value,
        style={"description_width": "initial"},
        layout={"width": f"{200 + 7 * len(description)}px", "max_width": "100%"},
    )


def get_stops(control: Any) -> dict[str, Any]:
    """Return the values that `control` can currently take, keyed by label."""
    if isinstance(control, widgets.Checkbox):
        return {"off": False, "on": True}
    if isinstance(control, widgets.IntSlider):
        return {str(n): n for n in range(control.min, control.max + 1, control.step)}
    if isinstance(control, widgets.SelectionSlider | widgets.Dropdown):
        pairs = (
            option if isinstance(option, tuple) else (option, option) for option in control.options
        )
        return {str(label): value for label, value in pairs}
    raise ValueError(
        "control must be an explore.slider, an IntSlider, a Dropdown or a Checkbox; "
        f"got a {type(control).__name__}, which has no list of stops."
    )


def add_text_box(control: Any) -> Any:
    """Pair a SelectionSlider with a text box that sets it. Return other controls unchanged.

    The box replaces ipywidgets' readout, which accepts typed text but ignores it.
    """
    if not isinstance(control, widgets.SelectionSlider):
        return control
    control.readout = False
    max_label_length = max(map(len, get_stops(control)))
    text_box = widgets.Text(
        control.label,
        continuous_update=False,
        placeholder=control.description,  # the accessible name
        layout={"width": f"{max_label_length + 4}ch", "margin": "2px 24px 2px 2px"},
    )
    error_display = widgets.HTML()

    def sync_text_box(_change: object) -> None:
        text_box.value, error_display.value = control.label, ""

    def move_slider(_change: object) -> None:
        typed, labels = text_box.value, list(get_stops(control))
        matches = [label for label in labels if _normalize_label(label) == _normalize_label(typed)]
        if matches:
            control.label = matches[0]
        text_box.value = control.label
        message = f"“{typed}” is not a stop. The stops are {'; '.join(labels)}."
        error_display.value = "" if matches else f'<span role="alert">{escape(message)}</span>'

    control.observe(sync_text_box, "label")
    text_box.observe(move_slider, "value")
    return widgets.Box([control, text_box, error_display], layout={"flex_flow": "row wrap"})


def _normalize_label(text: str) -> Any:
    """Parse `text` as a number if possible, so that 12.50 matches 12.5; otherwise casefold it."""
    normalized = re.sub(r"\s|,(?=\d{3})", "", text.casefold())
    try:
        return rc.exact(normalized)
    except ValueError:
        return normalized
