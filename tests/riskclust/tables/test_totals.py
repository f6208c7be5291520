"""Totals and subtotals are recognized by their arithmetic, and ordinary rows are not."""

import numpy as np
import pandas as pd
import pytest

import riskclust as rc
from riskclust.errors import UserError
from riskclust.tables.totals import find_total_rows

SUMMED = ["policies", "claims", "paid"]


def draw_territories(row_count, region="North", seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "region": region,
            "policies": rng.integers(40, 900, row_count),
            "claims": rng.integers(0, 30, row_count),
            "paid": rng.lognormal(9, 1, row_count).round(2),
        }
    )


def sum_rows(table, label, **others):
    return pd.DataFrame([{"region": label, **table[SUMMED].sum(), **others}])


@pytest.fixture
def assert_totals(tmp_path):
    """Write the blocks as one file. Those of one row must be reported, and the others read."""

    def check_blocks(*blocks, **options):
        path = tmp_path / "book.csv"
        pd.concat(blocks).to_csv(path, index=False, **options)
        ends = np.cumsum([len(block) for block in blocks]) + 1
        lines = [int(end) for end, block in zip(ends, blocks, strict=True) if len(block) == 1]
        with pytest.raises(UserError, match="may be a total") as error:
            rc.read_table(path)
        assert f"skip={lines}" in str(error.value)
        assert len(rc.read_table(path, skip=lines)) == ends[-1] - 1 - len(lines)
        assert len(rc.read_table(path, keep_all=True)) == ends[-1] - 1

    return check_blocks


@pytest.mark.parametrize("row_count", [2, 5, 300])
@pytest.mark.parametrize("label", ["Overall", "All North", "Yhteensä", "合計", "North", ""])
def test_a_total_is_found_whatever_its_label(assert_totals, label, row_count):
    north, south = draw_territories(row_count), draw_territories(row_count, "South", seed=1)
    assert_totals(north, sum_rows(north, label))
    assert_totals(sum_rows(north, label), north)
    assert_totals(north, sum_rows(north, label), south)
    assert_totals(south, north, sum_rows(north, label))


@pytest.mark.parametrize("order", [1, -1], ids=["totals below", "totals above"])
def test_three_levels_of_totals_are_reported_together(assert_totals, order):
    blocks, groups = [], [draw_territories(3 + i, f"R{i}", seed=i) for i in range(12)]
    for i, group in enumerate(groups, 1):
        blocks += [group, sum_rows(group, "Razem")]
        if i % 3 == 0:
            blocks.append(sum_rows(pd.concat(groups[i - 3 : i]), "Kraj"))
    assert_totals(*[*blocks, sum_rows(pd.concat(groups), "Ogółem")][::order])


@pytest.mark.parametrize("row_count", [6, 300])
def test_a_total_may_hold_averages_negative_sums_and_rounding_error(assert_totals, row_count):
    table = draw_territories(row_count).assign(year=2024, frequency=lambda t: t.claims / t.policies)
    assert_totals(table, sum_rows(table, "Alle", year=2024, frequency=table.frequency.mean()))
    assert_totals(table, sum_rows(table, "Alle"), sep=";", decimal=",")
    table = table[["region", *SUMMED]].assign(paid=-table.paid, claims=table.claims - 15)
    assert_totals(table, sum_rows(table, "Alle"))
    table = table.assign(policies=table.policies * 1.37, claims=table.claims * 10.3)
    assert_totals(table, sum_rows(table, "Alle"), float_format="%.0f")


@pytest.mark.parametrize(
    "text",
    [
        "zone,claims\nA,1\nB,2\nC,3\n",
        "id,claims,premium\n1,1,150\n2,2,300\n3,3,450\n4,1,150\n",
        "cover,limit,excess\nA,250000,100\nB,250000,150\nC,500000,250\n",
        "insurer,claims\nAxa,12\nTotal Energies,7\nGesamtschule,9\nTotal,3\nAllianz,8\n",
        "year,claims\n2019,1\n2020,1\n2021,2\n2022,4\n2023,8\n",
    ],
)
def test_a_sum_that_chance_can_explain_is_data(tmp_path, text):
    (tmp_path / "book.csv").write_text(text)
    assert len(rc.read_table(tmp_path / "book.csv")) == text.count("\n") - 1


def test_tables_of_small_integers_rarely_give_a_false_positive():
    rng, false_positive_count = np.random.default_rng(0), 0
    for _ in range(2000):
        shape = rng.integers(1, 6), rng.choice([4, 8, 20, 100])
        false_positive_count += bool(
            find_total_rows(list(rng.integers(rng.choice([2, 6, 20]), size=shape)), [])
        )
    assert false_positive_count <= 2


@pytest.mark.parametrize("cells", ["5,2", "2.5,1", "4,2"], ids=["small", "averages", "outdated"])
def test_spreadsheet_subtotal_label_is_refused_without_arithmetic_evidence(tmp_path, cells):
    path = tmp_path / "table.csv"
    path.write_text(f"territory,policies,claims\nA,2,1\nB,3,1\nNorth Total,{cells}\nC,6,2\nD,4,9\n")
    with pytest.raises(ValueError, match="line 4: 'North Total"):
        rc.read_table(path)
    assert len(rc.read_table(path, keep_all=True)) == 5
