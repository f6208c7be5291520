import ipywidgets as widgets
import pytest
import sympy as sp

import riskclust as rc
from riskclust.display import explore, plot, show
from riskclust.display.explore.recording import record_explorer

AXES = {"features": ["Frequency", "Severity"]}


def get_displayed(explorer):
    """Return the picture's HTML and the Markdown that the widgets currently display."""
    image, working = explorer.widget.children[1].children
    return image.value, working.outputs[0]["data"]["text/markdown"]


def format_fraction(text):
    return sp.latex(sp.Rational(text)).replace(r"\frac", r"\dfrac")


@pytest.fixture
def territories(examples):
    return examples["territories"]["key"]


@pytest.fixture
def stepper(territories):
    z = territories["z"]
    starts = {
        "points": {"centers": z[:2]},
        "book": {"labels": [0, 0, 0, 1, 1, 1]},
        "empty": {"labels": [0, 1, 1, 0, 0, 1]},
    }
    return explore.lloyd(z, starts, names="ABCDEF", **AXES)


def test_output_holds_the_widget_and_a_still_picture(stepper):
    data, metadata = stepper._repr_mimebundle_()
    assert {"application/vnd.jupyter.widget-view+json", "image/png"} <= set(data)
    assert metadata["image/png"]["alt"] in get_displayed(stepper)[0]


def test_lloyd_steps_forward_and_back_and_stops_at_the_ends(stepper):
    back, forward = stepper.widget.children[0].children[-1].children
    initial = get_displayed(stepper)
    back.click()
    assert get_displayed(stepper) == initial
    for _ in range(3):
        forward.click()
    assert "Changing cluster: B." in get_displayed(stepper)[1]
    for _ in range(5):
        forward.click()
    assert "converged" in get_displayed(stepper)[1]
    back.click()
    assert "Recenter" in get_displayed(stepper)[1]


def test_lloyd_rewinds_for_a_new_start_and_shows_the_exact_table(stepper, territories):
    stepper.controls["step"].value = 5
    stepper.controls["start"].value = "book"
    assert (stepper.controls["step"].value, stepper.controls["step"].max) == (0, 2)
    stepper.controls["step"].value = 2
    rows = get_displayed(stepper)[1].splitlines()[-6:]
    for row, pair, cluster in zip(rows, territories["d2"], territories["clusters"], strict=True):
        assert all(format_fraction(distance) in row for distance in pair)
        assert rf"{format_fraction(pair[cluster - 1])}\;\checkmark$" in row
    assert r"WCSS is $\frac{8}{3}" in get_displayed(stepper)[1]


def test_lloyd_explains_ties_and_an_emptied_cluster(stepper):
    text = stepper.view(start="empty", step=2).text.markdown
    assert "Tied" in text
    assert "Cluster 2 would be empty" in text


def test_unit_changes_the_nearest_center_unless_standardized():
    factors = {"miles": 1000, "thousands": 1, "tens of thousands": "1/10"}
    scale = rc.Scale([10, 5], [4, 2])
    explorer = explore.units([9.2, 6.6], [[6, 3], [14, 7]], scale, factors, **AXES)
    assert "A tie between centers 1 and 2" in get_displayed(explorer)[1]
    assert "Nearest to center 1" in explorer.view(unit="miles").text.markdown
    assert "Nearest to center 2" in explorer.view(unit="tens of thousands").text.markdown
    [text] = {explorer.view(unit=unit, standardize=True).text.markdown for unit in factors}
    assert r"$3.88\;\phantom{\checkmark}$" in text
    assert r"$1.48\;\checkmark$" in text


def test_profile_passes_through_the_tie(territories):
    stops = {"Frequency": [3, 4], "Severity": [10, 12.5, 13]}
    scale = rc.Scale([4, 10], [2, 5])
    explorer = explore.profile([4, 10], territories["centers"], scale, stops, **AXES)
    assert rf"{format_fraction('8/9')}\;\checkmark$" in get_displayed(explorer)[1]
    explorer.controls["up"].index = 1
    assert get_displayed(explorer)[1].count(rf"{format_fraction('65/36')}\;\checkmark$") == 2
    explorer.controls["up"].index = 2
    assert "Nearest to center 2" in get_displayed(explorer)[1]


def test_center_splits_the_sum_and_can_reach_the_mean(territories):
    explorer = explore.center(territories["z"][:3], names="ABC", **AXES)
    for label, penalty, total in [("0", "8/3", "4"), ("-2/3", "0", "4/3")]:
        explorer.controls["across"].label = explorer.controls["up"].label = label
        values = [
            line.split("|")[-2].strip(" $") for line in get_displayed(explorer)[1].splitlines()[-3:]
        ]
        assert values == [format_fraction(value) for value in ("4/3", penalty, total)]


def test_weights_move_only_the_weighted_mean(examples):
    given = examples["unweighted-center"]["given"]
    explorer = explore.weights(given["points"], given["exposure"], names="RST", **AXES)
    assert r"9.863,\, 29.706" in get_displayed(explorer)[1]
    explorer.controls["row_2"].value = 100
    assert get_displayed(explorer)[1].count(r"5.333,\, 20.000") == 2


def test_vary_k_reports_the_minimum_wcss_and_its_decrease(territories):
    explorer = explore.vary_k(rc.exact(territories["z"]), range(1, 4), names="ABCDEF")
    explorer.controls["k"].value = 3
    assert r"WCSS is $\frac{11}{6}$. That is $\frac{5}{6}$ less" in get_displayed(explorer)[1]


def get_text_box(explorer, index):
    _, box, error_display = explorer.widget.children[0].children[index].children
    return box, error_display


def test_typing_a_stop_moves_the_slider_and_anything_else_is_refused(territories):
    stops = {"Frequency": [3, 4], "Severity": [10, 12.5, 1000]}
    scale = rc.Scale([4, 10], [2, 5])
    explorer = explore.profile([4, 10], territories["centers"], scale, stops, **AXES)
    box, error_display = get_text_box(explorer, 1)
    assert not explorer.controls["up"].readout
    box.value = " 12.50"
    assert (box.value, error_display.value) == ("12.5", "")
    assert "A tie between" in get_displayed(explorer)[1]
    box.value = "<b>11"
    assert (box.value, explorer.controls["up"].label) == ("12.5", "12.5")
    assert "“&lt;b&gt;11” is not a stop. The stops are 10; 12.5; 1000." in error_display.value
    explorer.controls["up"].index = 0
    assert (box.value, error_display.value) == ("10", "")
    box.value = "1,000"
    assert explorer.controls["up"].value == 1000


def test_html_fallback_has_a_static_picture_and_a_notice(stepper):
    html = stepper._repr_mimebundle_()[0]["text/html"]
    assert "still picture" in html and "Run All Cells" in html and "<img" in html


def test_recording_matches_the_widgets_and_restores_their_values(stepper):
    stepper.controls["step"].value = 3
    before, recorded = get_displayed(stepper), record_explorer(stepper, all_frames=False)
    assert (recorded["opening"], get_displayed(stepper)) == ("0,3", before)
    assert recorded["stops"][""] == ["points", "book", "empty"]
    assert recorded["stops"]["1"] == ["0", "1", "2"]
    assert [control["rewinds"] for control in recorded["controls"]] == [False, True]
    last = len(recorded["stops"]["2"]) - 1
    assert recorded["frames"][f"2,{last}"]["buttons"] == [f"2,{last - 1}", f"2,{last}"]
    stepper.controls["step"].value = 0
    assert "**Start.**" in get_displayed(stepper)[1]


def make_squares_explorer(control):
    def render_view(n):
        with plot.canvas(f"A dot at {n}.") as picture:
            plot.label(picture.axes[0], 0.5, 0.5, f"{n}.123456")
        return explore.View(explore.pinned(picture), show.Text(f"{n * n}"))

    return explore.Explorer(render_view, n=control)


def test_custom_explorer_is_recorded_deterministically():
    explorer = make_squares_explorer(explore.slider("N", [("two", 2), ("three", 3)], 3))
    recorded = record_explorer(explorer)
    assert [frame["text"] for frame in recorded["frames"].values()] == ["4", "9"]
    assert ">3.123456</text>" in recorded["frames"]["1"]["svg"]
    assert record_explorer(explorer) == recorded


@pytest.mark.parametrize(
    ("control", "message"),
    [(widgets.IntSlider(max=10**4), "over 500"), (widgets.FloatSlider(), "no list of stops")],
)
def test_recording_rejects_too_many_settings_and_continuous_controls(control, message):
    with pytest.raises(ValueError, match=message):
        record_explorer(make_squares_explorer(control))
