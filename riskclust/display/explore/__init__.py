"""Interactive plots. Each also has a static picture, which is displayed when there is no kernel."""

from riskclust.display.explore.centers import center, weights
from riskclust.display.explore.components import turn
from riskclust.display.explore.controls import slider
from riskclust.display.explore.distances import profile, units
from riskclust.display.explore.explorer import SIZE, Explorer, View, pinned
from riskclust.display.explore.runs import lloyd, vary_k

__all__ = [
    "SIZE",
    "Explorer",
    "View",
    "center",
    "lloyd",
    "pinned",
    "profile",
    "slider",
    "turn",
    "units",
    "vary_k",
    "weights",
]
