"""Small SVG figures for exercises. They need no matplotlib, so a browser can draw them."""

from riskclust.display.sketch.axes import Sketch
from riskclust.display.sketch.charts import biplot, clusters, dendrogram, elbow, scree

__all__ = ["Sketch", "biplot", "clusters", "dendrogram", "elbow", "scree"]
