import pandas as pd
import pytest

import riskclust as rc
from tests.riskclust.helpers import assert_numbers_equal, for_both_number_types


def test_indicators():
    assert rc.indicators([0, 2, 1]).tolist() == [[0, 0], [0, 1], [1, 0]]
    assert rc.indicators([0, 1], k=3, reference=1).tolist() == [[1, 0], [0, 0]]
    table = rc.indicators(pd.Series([2, 0], index=["x", "y"]))
    assert table.loc["x"].to_dict() == {"cluster_2": 0, "cluster_3": 1}
    with pytest.raises(ValueError, match="reference must be from 0 to 1; got 2"):
        rc.indicators([0, 1], reference=2)


@for_both_number_types
def test_weighted_rmse(number_type):
    assert_numbers_equal(number_type, rc.rmse(number_type([1, -3]), weights=[3, 1]), "sqrt(3)")
    with pytest.raises(ValueError, match=r"errors must be a 1-D array; got shape \(2, 2\)"):
        rc.rmse(number_type([[1, 2], [3, 4]]))
