"""Records every view of an explorer as JSON data, so that a page can play it without Python.

The recorder sets the real widgets, so it captures any dependency between controls. A *setting* is
the index of each control's stop, formatted as "2,0".
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import ipywidgets as widgets

from riskclust.display.explore.controls import get_stops
from riskclust.display.explore.explorer import Explorer

MAX_FRAMES = 500
"""Each takes about a tenth of a second to draw, and under 1 kB of a published site."""


def record_explorer(explorer: Explorer, *, all_frames: bool = True) -> dict[str, Any]:
    """Return the controls, stops and frames of `explorer`, and restore its controls' values.

    There is a frame for each setting, or only for the last if `all_frames` is false. In the result,
    `stops` holds a control's labels for each setting of the preceding controls. A control with
    `rewinds` resets to its first stop when a preceding one changes. A frame's `buttons` are the
    settings that result from clicking each button.
    """
    controls = list(explorer.controls.values())
    labels: dict[str, list[str]] = {}
    rewinding_indices: set[int] = set()

    def get_setting() -> list[int]:
        return [list(get_stops(control).values()).index(control.value) for control in controls]

    def apply_setting(setting: list[int]) -> None:
        for control, index in zip(controls, setting, strict=True):
            control.value = list(get_stops(control).values())[index]

    def iter_settings(prefix: list[int]) -> Iterator[list[int]]:
        if len(prefix) == len(controls):
            yield prefix
            return
        control, later_indices = controls[len(prefix)], range(len(prefix) + 1, len(controls))
        labels[_format_setting(prefix)] = list(get_stops(control))
        for index, value in enumerate(get_stops(control).values()):
            previous_values = {i: controls[i].value for i in later_indices}
            control.value = value
            rewinding_indices.update(
                i for i in later_indices if controls[i].value != previous_values[i]
            )
            yield from iter_settings([*prefix, index])

    def record_frame(setting: list[int]) -> dict[str, Any]:
        button_targets = []
        for button in explorer.buttons:
            apply_setting(setting)
            button.click()
            button_targets.append(_format_setting(get_setting()))
        apply_setting(setting)
        picture, text = explorer.view()
        return {
            "svg": picture.svg(),
            "alt": picture.alt,
            "text": text.markdown,
            "buttons": button_targets,
        }

    initial_setting = get_setting()
    explorer.is_paused = True
    try:
        settings = list(islice(iter_settings([]), MAX_FRAMES + 1))
        if len(settings) > MAX_FRAMES:
            raise ValueError(
                f"explorer has over {MAX_FRAMES} settings, the maximum. Use fewer stops."
            )
        frames = {
            _format_setting(s): record_frame(s) for s in (settings if all_frames else settings[-1:])
        }
    finally:
        apply_setting(initial_setting)
        explorer.is_paused = False
    return {
        "controls": [
            {
                "name": control.description,
                "kind": _get_control_kind(control),
                "rewinds": i in rewinding_indices,
            }
            for i, control in enumerate(controls)
        ],
        "buttons": [button.description for button in explorer.buttons],
        "opening": _format_setting(initial_setting),
        "stops": labels,
        "frames": frames,
    }


def _format_setting(setting: list[int]) -> str:
    return ",".join(map(str, setting))


def _get_control_kind(control: Any) -> str:
    if isinstance(control, widgets.Checkbox):
        return "checkbox"
    return "select" if isinstance(control, widgets.Dropdown) else "range"
