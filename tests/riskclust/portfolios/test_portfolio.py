import csv
import datetime
import io
import re
import zipfile

import jupytext
import numpy as np
import openpyxl
import pandas as pd
import pytest

import riskclust as rc
from autograder.paths import NOTEBOOKS
from riskclust.simulation import FEATURES

TEXT = "My book\n\nid;note;age;rate\n007;=1+1;20;0,5\n008;;;0,25\n009;-3;60;1,50\n010;x;62;1,25\n"


@pytest.fixture
def policies():
    table = rc.datasets.simulated(200)
    rng = np.random.default_rng(0)
    return table.assign(
        serial=rng.permutation(200) + 5000,
        PolicyNumber=rng.integers(10**6, size=200),
        zip_code=rng.integers(10_000, 99_999, 200),
        postcode=rng.integers(1000, 9999, 200).astype(str),
        vehicle_type=rng.integers(1, 4, 200),
        typed=table.driver_age.astype(str).mask(table.index == 6, "unknown"),
        gappy=table.driver_age.mask(table.index >= 198),
        endless=table.exposure.mask(table.index == 2, np.inf),
        sum_insured=np.sort(rng.choice(10**6, 200, replace=False)),
        region_size=rng.integers(1, 4, 200),
    )


@pytest.fixture
def csv_path(tmp_path):
    path = tmp_path / "book.csv"
    path.write_text(TEXT, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        ("policy_id", "'policy_id' looks like an identifier"),
        ("serial", "'serial' looks like an identifier"),
        ("PolicyNumber", "'PolicyNumber' looks like an identifier"),
        ("region", "'region' looks like a category code"),
        ("zip_code", "'zip_code' looks like a category code"),
        ("postcode", "'postcode' looks like a category code"),
        ("vehicle_type", "'vehicle_type' looks like a category code"),
        ("claims", "'claims' is the response"),
        ("cost", "'cost' gives away the response"),
        ("typed", "row 7 of column 'typed' holds 'unknown'"),
        ("gappy", "'gappy' is missing in 2 of 200 rows, first in row 199"),
        ("endless", "row 3 of column 'endless' holds 'inf'"),
        ("driver_age", "listed twice"),
        ("anual_miles", "Did you mean 'annual_miles'"),
    ],
)
def test_error_names_the_invalid_feature(policies, feature, cause):
    with pytest.raises(ValueError, match=cause):
        rc.Portfolio(policies, ["driver_age", feature], response="claims")


def test_measurements_pass_under_any_spelling(policies):
    names = [*FEATURES, "sum_insured", "region_size", "vehicle_type"]
    typed = [name.replace("_", " ").title() for name in names]
    assert rc.check_features(policies, typed, "CLAIMS", allow=["vehicle_type"]) == names


def test_the_scale_is_weighted(policies):
    study = rc.Portfolio(policies, "driver_age", weight="exposure")
    assert np.average(study.Z.driver_age, weights=policies.exposure) == pytest.approx(0)
    assert study.scale.mean[0] != pytest.approx(policies.driver_age.mean())


def test_a_portfolio_compares_with_its_own_columns(policies):
    study = rc.Portfolio(policies, FEATURES, "exposure", "claims", "exposure")
    roles = {"weight": "exposure", "exposure": "exposure"}
    direct = rc.compare(policies, FEATURES, "claims", 2, splits=2, **roles)
    pd.testing.assert_frame_equal(study.compare(2, splits=2).table(), direct.table())


def test_skip_incomplete_excludes_rows_but_saves_them(csv_path):
    with pytest.raises(ValueError, match="'age' is missing in 1 of 4 rows"):
        rc.Portfolio(csv_path, ["age", "rate"])
    study = rc.Portfolio(csv_path, ["age", "rate"], skip_incomplete=True)
    assert study.skipped.id.tolist() == ["008"]
    assert (study.skipped.index.tolist(), study.rows.tolist()) == ([5], [4, 6, 7])
    assert "1 incomplete" in repr(study)
    saved = study.save(rc.kmeans(study.Z, 2))
    assert saved.read_text(encoding="utf-8-sig").splitlines() == [
        "id;note;age;rate;cluster",
        "007;'=1+1;20;0,5;1",
        "008;;;0,25;",
        "009;-3;60;1,50;2",
        "010;x;62;1,25;2",
    ]


def test_error_reports_the_original_row_number_with_skip_incomplete(policies):
    policies.loc[0, "typed"] = None
    with pytest.raises(ValueError, match="row 7 of column 'typed'"):
        rc.Portfolio(policies, ["typed"], skip_incomplete=True)


@pytest.mark.filterwarnings("ignore:.*closing total")
@pytest.mark.parametrize("copies", [1, 200])
@pytest.mark.parametrize("between", ["", "\n", ",\n", "x,y\n"])
@pytest.mark.parametrize("closing", ["", "Total,{}\n"])
def test_saved_labels_stay_aligned_with_their_rows(csv_path, copies, between, closing):
    rows = f"1,2.5\n{between}9,7.5\n" * copies
    csv_path.write_text(f"Title\nx,y\n{rows}{closing.format(10 * copies)}", encoding="utf-8")
    study = rc.Portfolio(csv_path, ["x"])
    saved = rc.read_table(study.save(rc.kmeans(study.Z, 2, restarts=1)))
    assert saved.to_numpy().tolist() == [[1, 2.5, 1], [9, 7.5, 2]] * copies


def test_error_names_the_word_in_a_column_of_decimal_commas(csv_path):
    csv_path.write_text(TEXT.replace("1,50", "unknown"), encoding="utf-8")
    with pytest.raises(ValueError, match="row 6 of column 'rate' holds 'unknown'"):
        rc.Portfolio(csv_path, ["rate"])


def test_no_file_is_ever_replaced(csv_path):
    study, labels = rc.Portfolio(csv_path, ["rate"]), [0, 0, 1, 1]
    with pytest.raises(FileExistsError):
        study.save(labels, csv_path)
    assert csv_path.read_text(encoding="utf-8") == TEXT
    first, second = study.save(labels), study.save(labels)
    assert (first.name, second.name) == ("book-clusters.csv", "book-clusters-2.csv")
    again = rc.Portfolio(first, ["rate"]).save(labels)
    assert list(rc.read_table(again))[-2:] == ["cluster", "cluster 2"]


@pytest.mark.parametrize("from_file", [True, False])
def test_special_cells_in_later_blocks_are_escaped(csv_path, tmp_path, from_file):
    special_cells = ["=1+1", "+A1", "-A1", "@A1", "a,b", 'a"b', "a\nb", "a\rb", "-3", ""]
    notes = [cell for last in special_cells for cell in ["x"] * 299 + [last]]
    table = pd.DataFrame({"x": np.arange(3000) % 7, "note": notes})
    table.to_csv(csv_path, index=False, lineterminator="\r\n")
    path = rc.Portfolio(csv_path if from_file else table, ["x"]).save(
        [0] * 3000, tmp_path / "out.csv"
    )
    with path.open(encoding="utf-8-sig", newline="") as file:
        saved = [note for _, note, _ in csv.reader(file)]
    assert saved[300::300] == ["'=1+1", "'+A1", "'-A1", "'@A1", *special_cells[4:]]


def test_text_stays_text_in_a_workbook(csv_path, tmp_path):
    path = rc.Portfolio(csv_path, ["rate"]).save([0, 0, 1, 1], tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(path).active[2]
    assert [cell.value for cell in cells] == ["007", "=1+1", 20, 0.5, 1]
    assert [cell.data_type for cell in cells] == list("ssnnn")


def test_number_like_codes_are_saved_as_text(csv_path, tmp_path):
    rows = ["x,part,version,phone,gap,n", "1.50,12E3,1.10,+3212,NA,4", "9,45E1,1.2,+3245,3,5"]
    csv_path.write_text("\n".join(rows), encoding="utf-8")
    path = rc.Portfolio(csv_path, ["x"]).save([0, 1], tmp_path / "out.xlsx")
    assert list(openpyxl.load_workbook(path).active.values)[1:] == [
        (1.5, "12E3", "1.10", "+3212", "NA", 4, 1),
        (9, "45E1", "1.2", "+3245", 3, 5, 2),
    ]


@pytest.fixture
def workbook_path(tmp_path):
    """A workbook whose sheet has a title, formats, and a formula with a saved value."""
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    worksheet = book.create_sheet("Policies")
    for row in [["My book"], [], ["x", "code", "start", "open", "double"]]:
        worksheet.append(row)
    worksheet.append([1.5, "12E3", datetime.datetime(2024, 1, 31), True, "=A4*2"])
    worksheet.append([9, "NA", None, False, 18])
    worksheet["A4"].number_format = worksheet["F4"].number_format = worksheet[
        "H5"
    ].number_format = "0.00"
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as old, zipfile.ZipFile(tmp_path / "book.xlsx", "w") as new:
        for part in old.namelist():
            new.writestr(part, re.sub(rb"<v ?/>|<v></v>", b"<v>3</v>", old.read(part)))
    return tmp_path / "book.xlsx"


def test_saved_workbook_differs_only_by_the_cluster_column(workbook_path):
    path = rc.Portfolio(workbook_path, ["x"]).save([0, 1])
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Notes", "Policies"]
    assert [row[:6] for row in book["Policies"].values] == [
        ("My book", None, None, None, None, None),
        (None,) * 6,
        ("x", "code", "start", "open", "double", "cluster"),
        (1.5, "12E3", datetime.datetime(2024, 1, 31), True, "=A4*2", 1),
        (9, "NA", None, False, 18, 2),
    ]
    assert book["Policies"]["A4"].number_format == "0.00"
    assert rc.read_table(path)[["double", "cluster"]].to_numpy().tolist() == [[3, 1], [18, 2]]


@pytest.mark.parametrize("source", ["csv_path", "workbook_path"])
def test_a_full_disk_leaves_no_file(source, request, monkeypatch):
    def raise_disk_full(*_):
        raise OSError("No space left on device")

    path = request.getfixturevalue(source)
    study = rc.Portfolio(path, ["rate" if source == "csv_path" else "x"])
    monkeypatch.setattr(zipfile.ZipFile, "writestr", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        study.save([0] * len(study.Z), path.with_name("out.xlsx"))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_ids_in_the_index_are_saved_despite_a_zero_exposure(tmp_path, name):
    table = pd.DataFrame({"id": ["007", "008", "009"], "x": [1.5, 9, 8], "years": [0, 1, 0.5]})
    study = rc.Portfolio(table.set_index("id"), ["x"], weight="years", exposure="years")
    saved = rc.read_table(study.save([0, 1, 1], tmp_path / name))
    pd.testing.assert_frame_equal(saved, table.assign(cluster=[1, 2, 2]))


def test_dataframe_is_saved_with_its_index_and_all_columns(policies, tmp_path):
    table = policies[["policy_id", *FEATURES, "gappy"]].set_axis(np.arange(200)[::-1])
    labels = np.arange(200) % 3
    path = rc.Portfolio(table, FEATURES).save(labels, tmp_path / "out.csv")
    expected = table.reset_index().assign(cluster=labels + 1)
    pd.testing.assert_frame_equal(rc.read_table(path), expected)
    with pytest.raises(ValueError, match="labels must have 200 values"):
        rc.Portfolio(table, FEATURES).save(labels[1:], tmp_path / "short.csv")


def test_portfolio_notebook_runs_with_minimal_settings(csv_path, monkeypatch):
    monkeypatch.chdir(csv_path.parent)
    source = (NOTEBOOKS / "src" / "13_your_own_portfolio.py").read_text(encoding="utf-8")
    settings_cell = (
        'FILE, FEATURES, K = "book.csv", ["Rate"], 2\nWEIGHT = RESPONSE = KIND = EXPOSURE = None\n'
    )
    names = {}
    for cell in jupytext.reads(source, "py:percent").cells:
        if "real-data" in (tags := cell.metadata.get("tags", [])):
            break
        if cell.cell_type == "code" and "slide" not in tags:
            exec(settings_cell if cell.source.startswith("FILE =") else cell.source, names)
    assert rc.read_table("book-clusters.csv").cluster.tolist() == [1, 1, 2, 2]
