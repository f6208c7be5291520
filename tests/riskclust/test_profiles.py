import numpy as np
import pandas as pd

import riskclust as rc
from tests.riskclust.helpers import assert_numbers_equal, for_both_number_types, make_blobs


@for_both_number_types
def test_profile_matches_hand_calculation(number_type):
    profile = rc.profile(
        number_type([0, 1, 5, 7, 9]), [0, 0, 0, 1, 1], rc.Scale(10, 2), margin=0.05
    )
    assert profile.sizes.tolist() == [3, 2]
    assert_numbers_equal(number_type, profile.centers_original, [[14], [26]])
    assert_numbers_equal(number_type, profile.radius, ["sqrt(14/3)", 1])
    assert_numbers_equal(number_type, profile.spread, [["2*sqrt(14/3)"], [2]])
    assert_numbers_equal(number_type, profile.margins, ["3/4", "6/7", 0, "4/5", "6/7"])
    assert (profile.borderline.tolist(), profile.farthest.tolist()) == ([2], [2, 3])
    assert profile.table()["borderline rows"].to_dict() == {1: 1, 2: 0}


def test_agrees_with_pandas():
    X = pd.DataFrame(100 + 7 * make_blobs(300, 2, 3), columns=["miles", "rows"])
    scale = rc.Scale.fit(X)
    Z = scale.standardize(X)
    fit = rc.kmeans(Z, 3)
    profile, groups = rc.profile(Z[["rows", "miles"]], fit, scale), X.groupby(fit.labels + 1)
    np.testing.assert_allclose(profile.centers_original, groups.mean())
    np.testing.assert_allclose(profile.table()["SD of miles"], groups["miles"].std(ddof=0))


@for_both_number_types
def test_profile_uses_weights(number_type):
    profile = rc.profile(number_type([0, 4]), [0, 0], weights=[3, 1])
    assert_numbers_equal(
        number_type,
        [profile.weights[0], profile.centers[0, 0], profile.radius[0]],
        [4, 1, "sqrt(3)"],
    )
    assert "weight" in profile.table()
    assert not len(profile.borderline)


def test_rows_on_coinciding_centers_are_borderline():
    assert rc.profile([1, 1], [0, 1]).borderline.tolist() == [0, 1]


def test_html_escapes_column_names():
    html = rc.profile(pd.DataFrame({"<b>": [1, 2]}), [0, 1])._repr_html_()
    assert "&lt;b&gt;" in html and "<b>" not in html
