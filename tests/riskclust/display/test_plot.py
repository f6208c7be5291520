import base64
import io
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import Polygon
from PIL import Image
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

import riskclust as rc
from riskclust.display import plot

Z = np.array([[-1.0, -1], [-1, 0], [0, -1], [1, 0], [1, 1], [2, 1]])
LABELS = [0, 0, 0, 1, 1, 1]
CENTERS = rc.exact([["-2/3", "-2/3"], ["4/3", "2/3"]])


def get_label_artists(axes):
    [layer] = axes.artists
    return [artist for _, artist in layer.entries]


def test_output_is_a_small_png_with_accurate_alt_text():
    picture = plot.clusters(Z, LABELS, CENTERS, names="ABCDEF", features=["Frequency", "Severity"])
    data, metadata = picture._repr_mimebundle_()
    png = base64.b64decode(data["image/png"])
    image, image_metadata = Image.open(io.BytesIO(png)), metadata["image/png"]
    assert len(png) < 50_000
    assert image.width >= 1.5 * image_metadata["width"]
    assert min(image.convert("RGB").getpixel((0, 0))) == 255
    for fact in ("Severity against Frequency", "Cluster 2 holds D, E, F", "(1.333, 0.6667)"):
        assert fact in image_metadata["alt"]


def test_clusters_differ_in_marker_and_axes_have_equal_scales():
    picture = plot.clusters(Z, LABELS)
    picture.png()
    first, second = picture.figure.legends[0].legend_handles
    assert first.get_marker() != second.get_marker()
    assert first.get_color() != second.get_color()
    x_scale, y_scale = np.diff(picture.axes[0].transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert x_scale == pytest.approx(y_scale, rel=0.01)


@pytest.mark.parametrize("k", [1, 2, 3, 8])
def test_each_region_holds_the_points_nearest_to_its_center(k):
    rng = np.random.default_rng(k)
    centers, points = rng.normal(size=(k, 2)), rng.normal(size=(300, 2))
    axes = plot.clusters(points, centers=centers, boundaries=True).axes[0]
    regions = [mpl.path.Path(patch.xy) for patch in axes.patches if isinstance(patch, Polygon)]
    inside = np.array([region.contains_points(points) for region in regions]).T
    assert (inside == np.eye(k)[cdist(points, centers).argmin(axis=1)]).all()


def test_coinciding_centers_share_one_region():
    assert len(plot.clusters(Z, centers=[[0, 0], [0, 0]], boundaries=True).axes[0].patches) == 1


def test_names_of_crowded_points_do_not_collide():
    points = [[0, 0], [0.05, 0], [0, 0.05], [0.05, 0.05], [3, 2]]
    picture = plot.clusters(points, names=["North", "South", "East", "West", "Far"])
    picture.png()
    boxes = [artist.get_window_extent() for artist in get_label_artists(picture.axes[0])]
    assert len(boxes) == 5
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_column_names_are_rendered_literally(tmp_path):
    frame = pd.DataFrame(Z, columns=[r"$\loss$ in $", "US$_x_y$"])
    with mpl.rc_context({"svg.fonttype": "none"}):
        plot.clusters(frame).save(tmp_path / "plot.svg")
    assert "US$_x_y$<" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


def test_many_rows_are_sampled_and_the_plot_says_so():
    points = np.random.default_rng(0).normal(size=(50_000, 2))
    axes = plot.clusters(points, points[:, 0] > 0).axes[0]
    assert sum(len(dots.get_offsets()) for dots in axes.collections) == 3000
    assert "3,000 of 50,000 rows" in axes.texts[0].get_text()


def test_drawing_does_not_change_rcparams():
    before = mpl.rcParams["axes.grid"], mpl.rcParams["font.size"]
    plot.elbow([1, 2], [3, 1]).png()
    assert (mpl.rcParams["axes.grid"], mpl.rcParams["font.size"]) == before


def test_iterations_draws_one_panel_per_iteration():
    picture = plot.iterations(Z, rc.lloyd(Z, centers=Z[:2]))
    titles = [axes.get_title("left") for axes in picture.axes]
    assert [title[-4:] for title in titles] == ["6.25", "2.67", "2.67"]


def test_silhouettes_are_sorted_within_each_cluster():
    axes = plot.silhouettes([0.2, 0.6, -0.1, 0.4], [0, 0, 1, 1], "ABCD").axes[0]
    assert [bar.get_width() for bar in axes.patches] == [0.6, 0.2, 0.4, -0.1]
    assert [tick.get_text()[0] for tick in axes.get_yticklabels()] == list("BADC")
    assert axes.lines[0].get_xdata()[0] == pytest.approx(0.275)


def test_silhouettes_of_many_rows_keep_their_outline():
    widths = np.linspace(-0.5, 1, 10_000)
    [outline] = plot.silhouettes(widths, np.zeros(10_000)).axes[0].patches
    assert outline.get_data().values[[0, -1]] == pytest.approx([1, -0.5], abs=0.01)


def test_dendrogram_draws_each_merge_at_its_height():
    axes = plot.dendrogram(linkage([[0], [1], [5]], "complete"), "ABC", cut=3).axes[0]
    assert sorted(max(line.get_ydata()) for line in axes.lines) == [1, 3, 5]
    assert sorted(tick.get_text() for tick in axes.get_xticklabels()) == list("ABC")


def test_large_dendrogram_accounts_for_every_row():
    matrix = linkage(np.random.default_rng(0).normal(size=(200, 2)), "complete")
    leaves = [tick.get_text() for tick in plot.dendrogram(matrix).axes[0].get_xticklabels()]
    assert len(leaves) == 30
    assert sum(int(leaf.split()[0]) if "rows" in leaf else 1 for leaf in leaves) == 200


def test_charts_draw_the_values_given():
    bars = plot.bars(["a", "b"], {"x": [1, -2], "y": [3, 4]}, ylabel="Cost").axes[0].patches
    assert [bar.get_height() for bar in bars] == [1, -2, 3, 4]
    curve = plot.curves([1, 2], {"g": rc.exact(["1/2", 3])}, xlabel="a", ylabel="g").axes[0]
    assert curve.lines[0].get_xydata().tolist() == [[1, 0.5], [2, 3]]
    profile = plot.profiles(pd.DataFrame({"Age": [-1, 2], "Power": [0, 1]}), sizes=[5, 1200])
    assert profile.axes[0].lines[1].get_xdata().tolist() == [2, 1]
    assert profile.figure.legends[0].texts[1].get_text() == "Cluster 2 (1,200 rows)"


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.clusters(np.ones((4, 3))), r"points must have 2 features.*\(4, 3\)"),
        (lambda: plot.clusters(Z, [0, 1]), "6 rows but 2 labels"),
        (lambda: plot.clusters(Z, LABELS, boundaries=True), "need centers"),
        (lambda: plot.clusters([[0, np.nan]]), "points must have no missing.*got nan"),
        (lambda: plot.elbow([1, 2], [3, 1], mark=5), r"mark must be one of ks \(1, 2\); got 5"),
    ],
)
def test_bad_input_names_the_cause(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_a_series_of_labels_is_paired_with_a_frames_rows_by_index():
    rows = pd.DataFrame({"x": [0, 1, 5], "y": [0, 1, 5]}, index=list("ABC"))
    labels = pd.Series({"C": 1, "A": 0, "B": 0})
    assert "Cluster 2 holds C." in plot.clusters(rows, labels, names="ABC").alt


def test_large_ticks_are_written_in_full():
    assert ">400,000,000<" in plot.elbow([1, 2], [4.5e8, 1e8]).svg()
    assert "1e8" not in plot.curves([1, 2], {"a": [4.5e8, 1e8]}, xlabel="x", ylabel="y").svg()
