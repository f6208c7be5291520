import numpy as np
import pandas as pd
import pytest

from riskclust.display import explore, plot
from tests.riskclust.helpers import TERRITORIES


def test_each_row_is_projected_orthogonally_onto_the_line():
    axes = plot.projections(TERRITORIES, (3, 2)).axes[0]
    segments = np.array([line.get_xydata() for line in axes.lines if line.get_linestyle() == "--"])
    assert segments[:, 0].tolist() == TERRITORIES
    assert (segments[:, 0] - segments[:, 1]) @ [3, 2] == pytest.approx(np.zeros(6), abs=1e-12)
    assert segments[5, 1] == pytest.approx([76 / 39, 14 / 13])


def test_total_variance_is_the_same_at_every_angle():
    explorer = explore.turn(TERRITORIES, names="ABCDEF", features=["f", "s"])
    for angle, along, across in [(0, "1.467", "0.800"), (45, "1.933", "0.333")]:
        view = explorer.view(angle=angle)
        assert view.text.markdown.split("$")[3::2] == [along, across, "2.267"]
        assert view.picture.alt.startswith(f"At {angle}°, the variance is {along}")


def test_a_biplots_arrows_are_its_loadings_on_the_second_scale():
    loadings = pd.DataFrame([[0.6, -0.8], [0.8, 0.6]], ["wind", "hail"])
    picture = plot.biplot(TERRITORIES, loadings, marked={"F": 5})
    picture.png()
    axes = picture.axes[0]
    to_loadings = axes.child_axes[0].get_xlim()[1] / axes.get_xlim()[1]
    tips = np.array([arrow.xy for arrow in axes.texts])
    assert tips * to_loadings == pytest.approx(loadings.to_numpy())
    assert "wind to (0.6, -0.8)" in picture.alt and "F is at (2, 1)" in picture.alt
