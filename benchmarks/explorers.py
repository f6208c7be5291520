"""Time each explorer's answer to a control, each plot at two sizes, and each sketch.

    python benchmarks/explorers.py

An explorer is timed from the change of a control until its new picture and table are ready to
send, on settings not visited before (`vary_k` draws all of its views in advance). The peer is one
bare matplotlib scatter plot, saved as a PNG. Exits with 1 if any answer takes 200 ms or more.
"""

import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import riskclust as rc
from riskclust.display import explore, plot, sketch
from riskclust.display.explore.recording import record_explorer

LIMIT_MS = 200
Z = rc.exact([[-1, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]])
FEATURE_OPTIONS: dict[str, Any] = {"features": ["Frequency", "Severity"]}


def time_call_ms(job: Callable[[], object]) -> float:
    started = perf_counter()
    job()
    return 1000 * (perf_counter() - started)


def draw_bare_scatter(points: np.ndarray) -> None:
    figure = Figure(layout="constrained")
    figure.subplots().scatter(*points.T)
    figure.savefig(io.BytesIO(), format="png", dpi=160)


def iter_explorers() -> Iterator[tuple[str, Any, Any]]:
    """Yield each explorer's name, one of its controls, and values to move that control through."""
    scale, centers = rc.Scale([4, 10], [2, 5]), rc.centroids(Z, [0, 0, 0, 1, 1, 1])
    lloyd = explore.lloyd(Z, {"A and B": {"centers": Z[:2]}}, names="ABCDEF", **FEATURE_OPTIONS)
    yield "lloyd", lloyd.controls["step"], range(1, 6)
    factors = {str(factor): factor for factor in (1, 2, 5, 10, 100, 1000)}
    units = explore.units([9.2, 6.6], [[6, 3], [14, 7]], scale, factors, **FEATURE_OPTIONS)
    yield "units", units.controls["unit"], list(factors)[1:]
    stops = {"Frequency": range(9), "Severity": range(5, 16)}
    profile = explore.profile([4, 10], centers, scale, stops, **FEATURE_OPTIONS)
    yield "profile", profile.controls["up"], range(11, 16)
    across = explore.center(Z[:3], names="ABC", **FEATURE_OPTIONS).controls["across"]
    yield "center", across, [value for _, value in across.options[:5]]
    weights = explore.weights(Z[:3], [100, 100, 10000], names="RST", **FEATURE_OPTIONS)
    yield "weights", weights.controls["row_0"], [200, 500, 1000, 2000, 5000]
    yield (
        "turn",
        explore.turn(Z, names="ABCDEF", **FEATURE_OPTIONS).controls["angle"],
        range(15, 40, 5),
    )
    yield "vary_k, 6 rows", explore.vary_k(Z, names="ABCDEF").controls["k"], [1, 3, 4, 5, 6]
    points = np.random.default_rng(0).normal(size=(1000, 2))
    yield "vary_k, 1,000 rows", explore.vary_k(points, range(1, 9)).controls["k"], range(4, 9)


def build_plot_jobs(row_count: int) -> dict[str, Callable[[], object]]:
    points = np.random.default_rng(0).normal(size=(row_count, 2))
    labels = rc.nearest(points, points[:5]).labels
    widths = np.tanh(points[:, 0])
    return {
        "clusters": lambda: plot.clusters(points, labels, points[:5], boundaries=True).png(),
        "silhouettes": lambda: plot.silhouettes(widths, labels).png(),
        "peer: bare scatter": partial(draw_bare_scatter, points),
    }


def build_sketch_jobs() -> dict[str, tuple[Callable[[], Any], Callable[[], Any]]]:
    """Return, for each figure, a function that draws its sketch and one that draws its plot."""
    rows = (Z, [0, 0, 0, 1, 1, 1], Z[[0, 4]])
    arguments: dict[str, tuple[Any, Any]] = {
        "clusters": (rows, {"names": "ABCDEF", **FEATURE_OPTIONS}),
        "elbow": ((range(1, 7), [34, 8, 5.5, 3, 1.5, 0]), {}),
        "dendrogram": ((rc.linkage(Z).matrix, "ABCDEF"), {}),
    }
    return {
        name: (
            partial(getattr(sketch, name), *positional, **keywords, alt=name),
            partial(getattr(plot, name), *positional, **keywords, alt=name),
        )
        for name, (positional, keywords) in arguments.items()
    }


def time_image_ms(draw: Callable[[], Any]) -> float:
    return median(time_call_ms(lambda: draw().image()) for _ in range(5))


def main() -> int:
    small_points = Z.astype(float)
    peer = median(time_call_ms(partial(draw_bare_scatter, small_points)) for _ in range(5))
    print(f"{'Explorer':<24}{'median ms':>12}{'slowest ms':>12}")
    slowest = 0.0
    for name, control, values in iter_explorers():
        times = [time_call_ms(partial(setattr, control, "value", value)) for value in values]
        slowest = max(slowest, *times)
        print(f"{name:<24}{median(times):>12.0f}{max(times):>12.0f}")
    print(f"{'peer: bare scatter':<24}{peer:>12.0f}")

    small, large = build_plot_jobs(1000), build_plot_jobs(1_000_000)
    print(f"\n{'Plot, ms':<24}{'1,000 rows':>12}{'1,000,000':>12}")
    for name in small:
        print(f"{name:<24}{time_call_ms(small[name]):>12.0f}{time_call_ms(large[name]):>12.0f}")

    print(f"\n{'Figure, ms':<24}{'sketch':>12}{'peer: plot':>12}")
    for name, (draw_sketch, draw_plot) in build_sketch_jobs().items():
        print(f"{name:<24}{time_image_ms(draw_sketch):>12.1f}{time_image_ms(draw_plot):>12.1f}")
    center = explore.center(Z[:3], names="ABC", **FEATURE_OPTIONS)
    recording_ms = time_call_ms(partial(record_explorer, center))
    print(f"\nRecording the 49 frames of center: {recording_ms:.0f} ms")
    return int(slowest >= LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
