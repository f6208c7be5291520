"""Explorers of complete runs: the steps of Lloyd's algorithm, and the choice of K."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

import riskclust as rc
from riskclust.display import plot, show
from riskclust.display.explore.controls import slider
from riskclust.display.explore.explorer import SIZE, Explorer, View, pinned
from riskclust.display.plot.charts import draw_elbow
from riskclust.display.plot.scatter import Scene


def lloyd(
    points: Any,
    starts: Mapping[str, Mapping[str, Any]],
    *,
    names: Sequence[str],
    features: Sequence[str] | None = None,
) -> Explorer:
    """Step forward and back through Lloyd's algorithm, in exact fractions.

    Parameters
    ----------
    points : array-like of shape (n_rows, 2)
        The rows. They are converted to exact numbers.
    starts : mapping of str to dict
        Each start's name, and a dict with its `labels` or `centers`, as for `riskclust.lloyd`.
    names : sequence of str
        The name of each row.
    features : sequence of str, optional
        The two axis labels.

    Returns
    -------
    Explorer
        Its controls are `start` and `step`.

    Examples
    --------
    >>> from riskclust.display import explore
    >>> starts = {"Centers on A and B": {"centers": [[0, 0], [1, 0]]}}
    >>> explorer = explore.lloyd([[0, 0], [1, 0], [5, 1]], starts, names="ABC")
    >>> explorer.view(step=1).picture.alt
    'Assign: WCSS 17.00. ...'
    """
    rows = rc.exact(np.asarray(points))
    runs = {name: list(_iter_half_steps(rows, names, **start)) for name, start in starts.items()}

    def render_view(start: str, step: int) -> View:
        scene, text = runs[start][step]
        picture = plot.clusters(rows, names=names, features=features, size=SIZE, **scene)
        return View(pinned(picture), text)

    start = widgets.Dropdown(description="Start", options=list(runs))
    step = widgets.IntSlider(description="Step", max=len(runs[start.value]) - 1)
    back, forward = (
        widgets.Button(description=text, layout={"width": "64px"}) for text in ("Back", "Next")
    )

    def reset_step(_change: object) -> None:
        step.value = 0
        step.max = len(runs[start.value]) - 1

    start.observe(reset_step, "value")
    back.on_click(lambda _: setattr(step, "value", step.value - 1))
    forward.on_click(lambda _: setattr(step, "value", step.value + 1))
    return Explorer(render_view, [back, forward], start=start, step=step)


def _iter_half_steps(
    rows: np.ndarray, names: Sequence[str], labels: Any = None, centers: Any = None
) -> Iterator[tuple[dict[str, Any], show.Text]]:
    """Yield the plot options and text for the start, and for each assignment and recentering."""
    states = list(rc.lloyd(rows, labels=labels, centers=centers))
    all_centers = np.vstack([state.old_centers for state in states])

    def make_frame(title: str, text: str, wcss: Any = None, **scene: Any) -> Any:
        if wcss is not None:
            title += f": WCSS {float(wcss):,.2f}"
            text += rf" WCSS is ${show.tex(wcss)} \approx {show.tex(wcss, 2)}$."
        table = scene.pop("table", show.Text(""))
        return {"title": title, "include": all_centers, **scene}, show.Text(text) + table

    def tabulate_centers(centers: np.ndarray) -> show.Text:
        return show.table({"Center": centers}, [f"$c_{{{k + 1}}}$" for k in range(len(centers))])

    initial_centers = states[0].old_centers
    if labels is None:
        text = "**Start.** The centers are chosen. No row has a cluster yet."
        yield make_frame(
            "Start", text, centers=initial_centers, table=tabulate_centers(initial_centers)
        )
    else:
        text = f"**Start** from {show.groups(labels, names)}. There are no centers yet."
        yield make_frame("Start", text, labels=labels)
        text = "**Recenter.** Each center is the mean of its rows."
        scene = {
            "labels": labels,
            "centers": initial_centers,
            "spokes": True,
            "table": tabulate_centers(initial_centers),
        }
        yield make_frame("Recenter", text, rc.wcss(rows, labels), **scene)

    for state in states:
        cluster_indices = range(len(state.centers))
        distances = show.table(
            state.sq_distances,
            names,
            [f"$d^2$ to $c_{{{k + 1}}}$" for k in cluster_indices],
            mark=state.labels[:, None] == cluster_indices,
        )
        title = "Nothing moves" if state.converged else "Assign"
        text = f"**Assign.** {_describe_assignment(state, names)}"
        scene = {"labels": state.labels, "spokes": True}
        assigned = {"centers": state.old_centers, "boundaries": True, "table": distances}
        yield make_frame(title, text, state.assigned_wcss, **scene, **assigned)
        if not state.converged:
            text = "**Recenter.** Each center moves to the mean of its rows."
            moved = {"centers": state.centers, "previous": state.old_centers}
            yield make_frame(
                "Recenter",
                text,
                state.wcss,
                table=tabulate_centers(state.centers),
                **scene,
                **moved,
            )


def _describe_assignment(state: Any, names: Sequence[str]) -> str:
    def join_names(rows: Iterable[int]) -> str:
        return ", ".join(show.escape(names[row]) for row in rows)

    if state.converged:
        message = "No row moves, so the run has converged."
    elif len(state.moved) == len(names):
        message = "Each row goes to its nearest center."
    else:
        message = f"Changing cluster: {join_names(state.moved)}."
    if state.tied.any():
        message += f" Tied, so sent to the lowest number: {join_names(np.flatnonzero(state.tied))}."
    for k in state.emptied:
        message += f" Cluster {k + 1} would be empty, so it takes the row farthest from its center."
    return message


def vary_k(
    points: Any,
    ks: Iterable[int] = range(1, 7),
    *,
    names: Sequence[str] | None = None,
    features: Sequence[str] | None = None,
) -> Explorer:
    """Explore the best clusters that restarts find for each K, above the elbow plot.

    Every K is fitted and rendered before this returns.

    Parameters
    ----------
    points : array-like of shape (n_rows, 2)
        The rows, as exact numbers or floats.
    ks : iterable of int, default=range(1, 7)
        The numbers of clusters.
    names : sequence of str, optional
        The name of each row.
    features : sequence of str, optional
        The two axis labels.

    Returns
    -------
    Explorer
        Its control is `k`.

    Examples
    --------
    >>> from riskclust.display import explore
    >>> explore.vary_k([[0, 0], [1, 0], [5, 1]], [1, 2]).view(k=2).picture.alt
    'K = 2: WCSS 0.50. ...'
    """
    elbow = rc.elbow(points, list(ks))
    k_values = [int(k) for k in elbow.ks]

    def render_view(k: int) -> View:
        fit, index = elbow.fits[k], k_values.index(k)
        scene = Scene(points, fit.labels, fit.centers, names, features, boundaries=True)
        scene.title = f"K = {k}: WCSS {float(fit.wcss):,.2f}"
        alt = f"{scene.describe_panel()} Below it, WCSS against K, with K = {k} ringed."
        with plot.canvas(alt, rows=2, size=(SIZE[0], 5.8)) as picture:
            scene.draw_panel(picture.axes[0])
            draw_elbow(picture.axes[1], k_values, elbow.wcss, k)
        picture.figure.set_layout_engine("none")  # like `pinned`, for stacked panels
        picture.axes[0].set_position((0.17, 0.46, 0.81, 0.48))
        picture.axes[1].set_position((0.17, 0.1, 0.81, 0.23))
        text = f"With $K = {k}$, WCSS is ${show.tex(fit.wcss)}$."
        if index:
            decrease = show.tex(elbow.wcss[index - 1] - fit.wcss)
            text += f" That is ${decrease}$ less than with $K = {k_values[index - 1]}$."
        sizes = ", ".join(f"{size:,}" for size in fit.sizes)
        return View(picture, show.Text(f"{text} Cluster sizes: {sizes}."))

    initial_k = k_values[1] if len(k_values) > 1 else k_values[0]
    explorer = Explorer(render_view, k=slider("K", [(str(k), k) for k in k_values], initial_k))
    for k in k_values:  # two panels are slow to render, and there are few values
        explorer.prerender_view(k=k)
    return explorer
