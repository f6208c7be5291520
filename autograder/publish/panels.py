"""Rearranges side-by-side panels into one column, so that each is legible on a phone."""

from copy import deepcopy

from matplotlib import rc_context

from riskclust.display.plot.picture import STYLE, Picture

_WIDTH, _PANEL_HEIGHT, _LEGEND_HEIGHT = 4.8, 3.4, 0.6  # inches


@rc_context(STYLE)
def stack_panels(picture: Picture) -> Picture | None:
    """Return a copy of `picture` with its panels in one column, or None if they already are."""
    if picture.axes[0].get_gridspec().ncols == 1:
        return None
    picture = deepcopy(picture)
    figure, panels = picture.figure, [axes for axes in picture.axes if axes.get_visible()]
    figure.set_size_inches(_WIDTH, _PANEL_HEIGHT * len(panels) + _LEGEND_HEIGHT)
    column = figure.add_gridspec(len(panels), hspace=0.08)
    for row, axes in enumerate(panels):
        axes.set_subplotspec(column[row])
        axes.set_ylabel(axes.get_ylabel() or panels[0].get_ylabel())  # was shared in a row
        axes.tick_params(labelleft=True)
    if figure.legends:  # recreate the legend for the new width
        picture.add_legend(figure.legends.pop().legend_handles)
    return picture
