import io
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.cluster import hierarchy

from riskclust.display import plot, sketch
from riskclust.display.geometry import compute_tree_layout
from riskclust.display.sketch.axes import choose_ticks

BLUE, ORANGE = "#0072B2", "#D55E00"


def find_paths(figure, **attributes):
    """Return the corners of each SVG path that has `attributes`."""
    return [
        np.array([pair.split(",") for pair in path.get("d").strip("MZ").split()], dtype=float)
        for path in ElementTree.fromstring(figure.svg()).findall("{*}path")
        if attributes.items() <= path.attrib.items()
    ]


def list_texts(figure):
    return [
        (text.text, np.array(text.get("transform")[10:].partition(")")[0].split(","), dtype=float))
        for text in ElementTree.fromstring(figure.svg()).findall("{*}text")
    ]


def read_axis_value(figure, coordinate, axis, side=min):
    """Convert an SVG `coordinate` to a value, using the left or bottom ticks, or `side=max`."""
    numbers = [
        (float(text.replace("−", "-")), position)
        for text, position in list_texts(figure)
        if re.fullmatch(r"−?[\d.]+", text or "")
    ]
    offsets = [position[0] if axis else -position[1] for _, position in numbers]
    ticks = [tick for tick, offset in zip(numbers, offsets, strict=True) if offset == side(offsets)]
    return np.polyval(
        np.polyfit([position[axis] for _, position in ticks], [n for n, _ in ticks], 1), coordinate
    )


def test_rows_are_drawn_at_their_values_on_equal_scales_with_distinct_markers():
    figure = sketch.clusters([[0, 0], [8, 0], [0, 2]], [0, 0, 1], features="xy", alt="Rows.")
    (_key, a, b), (_key, c) = find_paths(figure, fill=BLUE), find_paths(figure, fill=ORANGE)
    assert len(a) != len(c)
    a, b, c = (corners.mean(axis=0) for corners in (a, b, c))
    assert (b - a)[0] == pytest.approx(4 * (a - c)[1], rel=0.01)
    assert [read_axis_value(figure, b[0], 0), read_axis_value(figure, c[1], 1)] == pytest.approx(
        [8, 2], abs=0.02
    )


def test_center_marker_is_enlarged_under_a_coincident_row():
    figure = sketch.clusters([[0, 0], [8, 2]], None, [[0, 0]], features="xy", alt="Rows.")
    [cross], (row, _other) = find_paths(figure, fill=BLUE), find_paths(figure, fill="#6B6B6B")
    assert np.ptp(cross[:, 0]) > 2 * np.ptp(row[:, 0])


def test_a_scree_plot_writes_each_share_at_its_height():
    figure = sketch.scree([0.625, 0.25, 0.125], alt="Shares.")
    [line] = find_paths(figure, stroke=BLUE)
    assert read_axis_value(figure, line[:, 1], 1) == pytest.approx([0.625, 0.25, 0.125], abs=0.002)
    assert {"0.625", "0.125", "Principal component"} <= {text for text, _ in list_texts(figure)}


def test_crowded_scree_plot_writes_each_value_above_its_point():
    heights = [2.61, 2.04, 1.21, 1.05, 0.49, 0.39, 0.17, 0.06]
    figure = sketch.scree(heights, alt="Variances.")
    [line], positions = find_paths(figure, stroke=BLUE), dict(list_texts(figure))
    for i, height in enumerate(heights):
        x, y = positions[str(height)]
        assert abs(line[:, 0] - x).argmin() == i and 0 < line[i, 1] - y < 20


def test_a_biplots_arrows_are_read_on_the_top_and_right():
    loadings = [[0.8, -0.6], [0.6, 0.8]]
    figure = sketch.biplot([[30, 10], [-30, -10]], loadings, features=["Age", "Miles"], alt="Two.")
    tips = np.array([arrow[-1] for arrow in find_paths(figure, stroke="#A84300", fill="none")])
    read = [read_axis_value(figure, tips[:, axis], axis, max) for axis in (0, 1)]
    assert np.transpose(read) == pytest.approx(np.array(loadings), abs=0.01)


def test_a_dendrogram_numbers_every_whole_height():
    figure = sketch.dendrogram([[0, 2, 3, 2], [1, 3, 10, 3]], "PQR", alt="A tree.")
    assert {*map(str, range(11))} <= {text for text, _ in list_texts(figure)}
    assert [text for text, _ in list_texts(figure) if text in ("P", "Q", "R")] == ["Q", "P", "R"]
    tops = [bracket[1, 1] for bracket in find_paths(figure, stroke=BLUE)]
    assert read_axis_value(figure, tops, 1) == pytest.approx([3, 10], abs=0.02)


@given(st.integers(2, 60), st.sampled_from(["single", "complete", "centroid"]))
def test_a_tree_is_laid_out_as_scipy_does(count, method):
    matrix = hierarchy.linkage(np.random.default_rng(count).normal(size=(count, 2)), method)
    expected = hierarchy.dendrogram(matrix, 30, "lastp", no_plot=True)
    leaves, brackets = compute_tree_layout(matrix, 30)
    assert leaves == expected["leaves"]
    assert np.allclose(5 + 10 * np.array(brackets)[..., 0], expected["icoord"])
    assert np.allclose(np.array(brackets)[..., 1], expected["dcoord"])


@given(st.floats(-50, 50), st.floats(0.1, 1e6))
def test_any_span_gets_two_to_eight_distinct_ticks(low, span):
    ticks = choose_ticks(low, low + span)
    assert 2 <= len(set(ticks.values())) == len(ticks) <= 8


def test_names_are_escaped_and_one_row_can_be_drawn():
    name = "</text> & $a$"
    figure = sketch.clusters([[1, 1]], names=[name], features="xy", alt="One row.")
    assert name in dict(list_texts(figure))


@pytest.mark.parametrize(
    ("rows", "message"), [([[1, 2, 3]], "2 features"), ([[1, np.nan]], "missing")]
)
def test_clusters_rejects_three_features_and_missing_values(rows, message):
    with pytest.raises(ValueError, match=message):
        sketch.clusters(rows, features="xy", alt="")


def test_the_png_has_its_marks_where_the_svg_does():
    figure = sketch.clusters([[0, 0], [3, 1]], [0, 1], features="xy", alt="Two rows.")
    image = Image.open(io.BytesIO(figure.png(dpi=100))).convert("RGB")
    assert image.width == figure.image()["width"]
    for fill in (BLUE, ORANGE):
        pixel = find_paths(figure, fill=fill)[-1].mean(axis=0) * image.width / 360
        pixel_color = image.getpixel(tuple(pixel.astype(int)))
        assert pixel_color == pytest.approx(tuple(bytes.fromhex(fill[1:])), abs=12)


def test_every_exercise_draws_its_figure_without_matplotlib_or_scipy():
    script = """
import sys
sys.modules.update(matplotlib=None, scipy=None, PIL=None, pandas=None)
from autograder import exercises, practice
pictured = [id for id in exercises() if practice(id).figure]
assert {"read-scatter", "read-elbow", "read-dendrogram"} <= set(pictured)
for question in (practice(id, seed) for id in pictured for seed in range(3)):
    assert question.image["src"].startswith("data:image/svg+xml") and question.image["alt"]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_plot_serves_as_a_figure_just_as_a_sketch_does():
    image = plot.elbow([1, 2], [3, 1], alt="Falling.").image()
    assert image.keys() == sketch.elbow([1, 2], [3, 1], alt="Falling.").image().keys()
    assert image["src"].startswith("data:image/png;base64,iVBOR")
    assert (image["alt"], image["width"], image["height"]) == ("Falling.", 640, 440)
