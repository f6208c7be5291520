"""matplotlib plots in a shared style. Each plotting function returns a `Picture`."""

from riskclust.display.plot.charts import (
    bars,
    curves,
    dendrogram,
    draw_dendrogram,
    elbow,
    profiles,
    silhouettes,
)
from riskclust.display.plot.components import biplot, projections
from riskclust.display.plot.labels import label
from riskclust.display.plot.picture import Picture, canvas, literal
from riskclust.display.plot.scatter import clusters, iterations, panels
from riskclust.display.style import GRAY, INK, color, marker

__all__ = [
    "GRAY",
    "INK",
    "Picture",
    "bars",
    "biplot",
    "canvas",
    "clusters",
    "color",
    "curves",
    "dendrogram",
    "draw_dendrogram",
    "elbow",
    "iterations",
    "label",
    "literal",
    "marker",
    "panels",
    "profiles",
    "projections",
    "silhouettes",
]
