"""Explorers of how the nearest center depends on the units and on the row's position."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

import riskclust as rc
from riskclust.display import plot, show
from riskclust.display.explore.controls import slider
from riskclust.display.explore.explorer import SIZE, Explorer, View, pinned


def units(
    point: Any,
    centers: Any,
    scale: rc.Scale,
    factors: Mapping[str, Any],
    *,
    features: Sequence[str],
) -> Explorer:
    """Explore how the first feature's unit affects the nearest center, raw or standardized.

    Parameters
    ----------
    point : array-like of shape (2,)
        The row to assign, in original units.
    centers : array-like of shape (k, 2)
        The centers, in original units.
    scale : riskclust.Scale
        The means and SDs, in original units.
    factors : mapping of str to number
        Each unit's name, and the factor that converts the first feature to it. The slider starts
        at the first unit whose factor is 1.
    features : sequence of str
        The names of the two features.

    Returns
    -------
    Explorer
        Its controls are `unit` and `standardize`.

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import explore
    >>> scale, factors = rc.Scale([10, 5], [4, 2]), {"thousands": 1, "miles": 1000}
    >>> explorer = explore.units([9, 7], [[6, 3], [14, 7]], scale, factors, features=["x", "y"])
    >>> explorer.view(unit="miles").picture.alt
    'Nearest to center 1. ...'
    >>> explorer.view(unit="miles", standardize=True).picture.alt
    'Nearest to center 2. ...'
    """
    point, centers = rc.exact(point), rc.exact(centers)

    def render_view(unit: str, standardize: bool) -> View:
        factor = rc.exact([factors[unit], 1])
        row, scaled_centers = point * factor, centers * factor
        axis_labels = [f"{features[0]} ({unit})", features[1]]
        if standardize:
            converted_scale = rc.Scale(scale.mean * factor, scale.sd * factor)
            row = converted_scale.standardize(row)
            scaled_centers = converted_scale.standardize(scaled_centers)
            axis_labels = [f"{feature} (standardized)" for feature in features]
        return _render_nearest_view(row, scaled_centers, features=axis_labels)

    initial_unit = next((unit for unit in factors if factors[unit] == 1), next(iter(factors)))
    return Explorer(
        render_view,
        unit=slider(
            f"Unit of {features[0].lower()}", [(unit, unit) for unit in factors], initial_unit
        ),
        standardize=widgets.Checkbox(description="Standardize first", indent=False),
    )


def profile(
    point: Any,
    centers: Any,
    scale: rc.Scale,
    choices: Mapping[str, Sequence[Any]],
    *,
    features: Sequence[str],
) -> Explorer:
    """Explore which fixed center is nearest as a new row crosses the boundary between them.

    Parameters
    ----------
    point : array-like of shape (2,)
        The initial row, in original units. Its values must be among `choices`.
    centers : array-like of shape (k, 2)
        The standardized centers.
    scale : riskclust.Scale
        The means and SDs that standardize the row.
    choices : mapping of str to sequence of numbers
        The name of each of the two sliders, and its values in original units.
    features : sequence of str
        The labels of the two standardized axes.

    Returns
    -------
    Explorer
        Its controls, `across` and `up`, are the row's coordinates in original units.

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import explore
    >>> scale, choices = rc.Scale([4, 10], [2, 5]), {"Frequency": [2, 4], "Severity": [5, 10]}
    >>> explorer = explore.profile([2, 5], [[-1, -1], [1, 1]], scale, choices, features=["x", "y"])
    >>> explorer.view(across=4, up=10).picture.alt
    'A tie between centers 1 and 2. ...'
    """
    centers = rc.exact(centers)
    stops = [rc.exact(values) for values in choices.values()]
    corners = scale.standardize(np.array([[s.min() for s in stops], [s.max() for s in stops]]))

    def render_view(across: Any, up: Any) -> View:
        row = scale.standardize(rc.exact([across, up]))
        picture, text = _render_nearest_view(row, centers, features=features, include=corners)
        standardized = (
            f"${show.tex((float(across), float(up)))}$ standardizes to ${show.tex(row)}$."
        )
        return View(picture, show.Text(standardized) + text)

    across, up = (
        slider(name, [(f"{float(value):g}", value) for value in values], initial_value)
        for name, values, initial_value in zip(choices, stops, rc.exact(point), strict=True)
    )
    return Explorer(render_view, across=across, up=up)


def _render_nearest_view(row: np.ndarray, centers: np.ndarray, **plot_options: Any) -> View:
    """Plot `row` among `centers`, and tabulate its squared distance to each."""
    nearest = rc.nearest(row, centers)
    center_numbers = " and ".join(str(k + 1) for k in np.flatnonzero(nearest.closest[0]))
    title = (
        f"A tie between centers {center_numbers}"
        if nearest.tied[0]
        else f"Nearest to center {center_numbers}"
    )
    picture = plot.clusters(
        [], None, centers, new=row, boundaries=True, title=title, size=SIZE, **plot_options
    )
    terms = (row - centers) ** 2
    table = show.table(
        {
            "Squared gaps": [
                f"${' + '.join(map(_format_decimal_or_fraction, gaps))}$" for gaps in terms
            ],
            "$d^2$": [
                f"${_format_decimal_or_fraction(total)}$" for total in nearest.sq_distances[0]
            ],
        },
        [f"$c_{{{k + 1}}}$" for k in range(len(centers))],
        mark=[(False, closest) for closest in nearest.closest[0]],
    )
    return View(pinned(picture), table + show.Text(f"**{title}.**"))


def _format_decimal_or_fraction(value: Any) -> str:
    """Return TeX for `value`: a decimal if `show.DECIMALS` places are exact, else a fraction."""
    is_short_decimal = (value * 10**show.DECIMALS).is_integer
    return show.tex(float(value) if is_short_decimal else value).replace(r"\frac", r"\dfrac")
