"""Plots for the study of a portfolio. They need pandas."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from riskclust.display.plot import GRAY, INK, Picture, canvas, color, literal, marker
from riskclust.inputs import align_to_index
from riskclust.portfolios.comparison import Comparison
from riskclust.portfolios.stability import Stability

_FREQUENCY_LABEL = "Claims per policy-year"


def one_way(
    table: pd.DataFrame, features: Mapping[str, str], claims: str, exposure: str
) -> Picture:
    """Plot the claim frequency in quantile bands of each feature, with one panel per feature.

    Parameters
    ----------
    table : DataFrame
        The policies.
    features : mapping of str to str
        The name of each column to plot, and its axis label.
    claims, exposure : str
        The names of the columns of claim counts and of exposures.

    Returns
    -------
    plot.Picture

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import portfolio
    >>> portfolio.one_way(rc.datasets.simulated(200), {"driver_age": "Age"}, "claims", "exposure")
    <Picture: Claims per policy-year in bands of Age, beside the overall level.>
    """
    alt = (
        f"{_FREQUENCY_LABEL} in bands of {', '.join(features.values())}, beside the overall level."
    )
    columns, rows = min(len(features), 2), (len(features) + 1) // 2  # 2 columns fit a phone
    with canvas(alt, columns, rows, size=(6.4, 0.4 + 2.6 * rows)) as picture:
        for axes, (name, heading) in zip(picture.axes, features.items(), strict=False):
            edges = np.unique(table[name].quantile(np.linspace(0, 0.95, 20), "lower"))
            bands = table.groupby(np.searchsorted(edges, table[name], side="right"))
            frequency = bands[claims].sum() / bands[exposure].sum()
            axes.axhline(table[claims].sum() / table[exposure].sum(), color=GRAY, ls="--", lw=1.2)
            axes.plot(bands[name].mean(), frequency, marker="o", markersize=4)
            axes.set_xlabel(literal(heading))
            axes.locator_params("x", nbins=4)
            axes.sharey(picture.axes[0])
        picture.axes[0].set_ylim(bottom=0)
        picture.figure.supylabel(_FREQUENCY_LABEL, size="medium")
        for unused in picture.axes[len(features) :]:
            unused.set_visible(False)
    return picture


def zones(longitude: Any, latitude: Any, labels: Any, exposure: Any) -> Picture:
    """Plot a map with a marker for each location, sized by its exposure, and each zone's number.

    Parameters
    ----------
    longitude, latitude : array-like of shape (n_rows,)
        The location of each row, in degrees.
    labels : array-like of shape (n_rows,)
        The 0-based zone of each row.
    exposure : array-like of shape (n_rows,)
        The exposure of each row. It is summed by zone and location.

    Returns
    -------
    plot.Picture

    Examples
    --------
    >>> from riskclust.display import portfolio
    >>> portfolio.zones([4.3, 4.4, 5.6], [50.8, 50.9, 50.6], [0, 0, 1], [10, 20, 5])
    <Picture: Map of 3 places, in 2 numbered zones.>
    """
    locations = pd.DataFrame(
        _stack_aligned_columns(longitude, latitude, labels, exposure),
        columns=["x", "y", "k", "size"],
    )
    locations = locations.groupby(["k", "x", "y"], as_index=False).sum()
    alt = f"Map of {len(locations):,} places, in {locations.k.nunique()} numbered zones."
    with canvas(alt, size=(6.4, 5)) as picture:
        axes = picture.axes[0]
        for k, zone in locations.groupby(locations.k.astype(int)):
            areas = 12 + 220 * zone["size"] / locations["size"].max()
            axes.scatter(zone.x, zone.y, areas, color(k), marker=marker(k), alpha=0.8, lw=0)
            badge = {"boxstyle": "circle,pad=0.2", "fc": "white", "ec": color(k), "lw": 2}
            zone_center = zone.x.mean(), zone.y.mean()
            axes.text(*zone_center, k + 1, ha="center", va="center", weight="bold", bbox=badge)
        axes.set(xlabel="Longitude (degrees east)", ylabel="Latitude (degrees north)")
        axes.set_aspect(1 / np.cos(np.radians(locations.y.mean())))  # equal distance scales
    return picture


def changes(comparisons: Mapping[str, Comparison], metric: str = "deviance") -> Picture:
    """Plot the change in a validation metric in each split of each comparison, and its mean.

    Parameters
    ----------
    comparisons : mapping of str to Comparison
        Results of `riskclust.compare`, by name.
    metric : str, default="deviance"
        A column of each comparison's `change`.

    Returns
    -------
    plot.Picture

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import portfolio
    >>> result = rc.compare(rc.datasets.simulated(500), ["driver_age"], "claims", k=2, splits=2)
    >>> portfolio.changes({"Age": result})
    <Picture: Change in validation deviance when clusters are added. Age: mean ...>
    """
    summaries = (
        f"{name}: mean {comparison.change[metric].mean():+.3g}, "
        f"better in {comparison.improved[metric]} of {len(comparison.change)} splits."
        for name, comparison in comparisons.items()
    )
    alt = f"Change in validation {metric} when clusters are added. {' '.join(summaries)}"
    with canvas(alt, size=(6.4, max(3, 1.7 + 0.65 * len(comparisons)))) as picture:
        axes = picture.axes[0]
        legend_handles = _draw_strips(
            axes, {name: x.change[metric] for name, x in comparisons.items()}, "split"
        )
        axes.axvline(0, color=GRAY, linewidth=1.4)
        axes.set_xlabel(f"Change in validation {metric} (below 0 is better)")
        axes.locator_params("x", nbins=6)
        picture.add_legend(legend_handles)
    return picture


def overlaps(stability: Stability) -> Picture:
    """Plot each cluster's overlap with its closest match in each resample, and its mean.

    Parameters
    ----------
    stability : Stability
        The result of `riskclust.stability`.

    Returns
    -------
    plot.Picture

    Examples
    --------
    >>> import riskclust as rc
    >>> from riskclust.display import portfolio
    >>> ages = rc.datasets.simulated(200)[["driver_age"]]
    >>> portfolio.overlaps(rc.stability(ages, 2, resamples=3))
    <Picture: Each cluster's overlap with its closest match after resampling. ...>
    """
    means = ", ".join(f"{mean:.2f}" for mean in stability.overlap.mean(axis=0))
    alt = f"Each cluster's overlap with its closest match after resampling. The means are {means}."
    with canvas(alt, size=(6.4, 1.7 + 0.33 * len(stability.sizes))) as picture:
        axes = picture.axes[0]
        strips = {f"Cluster {k}": values for k, values in enumerate(stability.overlap.T, 1)}
        picture.add_legend(_draw_strips(axes, strips, "resample"))
        axes.set(xlabel="Overlap (1 means the very same rows)", xlim=(0, 1.02))
    return picture


def funnel(claims: Any, exposure: Any) -> Picture:
    """Plot each territory's frequency against its exposure, with a band of ±2 Poisson SDs.

    Parameters
    ----------
    claims, exposure : array-like of shape (n_territories,)
        The claim count and the exposure of each territory.

    Returns
    -------
    plot.Picture

    Examples
    --------
    >>> from riskclust.display import portfolio
    >>> portfolio.funnel([1, 12, 97], [10, 100, 1000])
    <Picture: Claims per policy-year against exposure for 3 territories, ...>
    """
    claims, exposure = _stack_aligned_columns(claims, exposure).T
    overall, frequency = claims.sum() / exposure.sum(), claims / exposure
    years = np.geomspace(exposure.min(), exposure.max(), 200)
    half_width = 2 * np.sqrt(overall / years)
    alt = (
        f"{_FREQUENCY_LABEL} against exposure for {len(claims):,} territories, with a band of two "
        f"SDs of chance variation around the overall {overall:.3f}. "
        "The band narrows as exposure grows."
    )
    with canvas(alt) as picture:
        axes = picture.axes[0]
        style: dict[str, Any] = {"color": color(4), "alpha": 0.25, "lw": 0}
        band = axes.fill_between(years, overall - half_width, overall + half_width, **style)
        band.set_label("Overall frequency ± 2 SDs")
        dots = axes.scatter(exposure, frequency, 14, color(0), alpha=0.7, lw=0, label="A territory")
        axes.axhline(overall, color=GRAY, linestyle="--", linewidth=1.2)
        axes.set(xscale="log", xlabel="Exposure (policy-years, log scale)", ylabel=_FREQUENCY_LABEL)
        axes.set_ylim(-0.02 * frequency.max(), 1.08 * frequency.max())
        axes.xaxis.set_major_formatter("{x:,g}")
        picture.add_legend([dots, band])
    return picture


def _stack_aligned_columns(*columns: Any) -> np.ndarray:
    """Stack `columns` into a float array, aligning each Series with the first Series' index."""
    index = next((column.index for column in columns if isinstance(column, pd.Series)), None)
    return np.column_stack([align_to_index(x, index, "the values") for x in columns]).astype(float)


def _draw_strips(axes: Any, strips: Mapping[str, Any], unit: str) -> list[Any]:
    """Draw a strip plot of each entry of `strips`. Return legend handles, named for `unit`."""
    for index, values in enumerate(strips.values()):
        heights = index + np.linspace(-0.17, 0.17, len(values))  # separates equal values
        dots = axes.scatter(values, heights, 36, color(0), alpha=0.7, lw=0, label=f"One {unit}")
        (bar,) = axes.plot(
            np.mean(values), index, "|", c=INK, ms=20, mew=2.2, zorder=0.9, label="Mean"
        )
    axes.set_yticks(range(len(strips)), map(literal, strips))
    axes.set_ylim(len(strips) - 0.5, -0.5)
    axes.grid(False, axis="y")
    return [dots, bar]
