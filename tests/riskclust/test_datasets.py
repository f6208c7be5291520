import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pooch
import pytest
import rdata

import riskclust as rc
from riskclust import datasets
from riskclust.simulation import FEATURES, SEGMENTS

FILE = "fretelematic.rda"

needs_data = pytest.mark.skipif(
    not os.environ.get("RISKCLUST_DATA"),
    reason=f"download {' and '.join(datasets.SHA256)} from {datasets.SOURCE} "
    "and name their directory in RISKCLUST_DATA",
)


@pytest.fixture
def served_directory(tmp_path, monkeypatch):
    """A directory with a stub of the data set, served on the loopback address."""
    directory = tmp_path / "served"
    directory.mkdir()
    rdata.write_rda(directory / FILE, {"fretelematic": pd.DataFrame({"Drive_Score": [67.0, 63.0]})})
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=directory))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.delenv("RISKCLUST_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(datasets, "SOURCE", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setitem(
        datasets.SHA256, FILE, hashlib.sha256((directory / FILE).read_bytes()).hexdigest()
    )
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    yield directory
    server.shutdown()
    server.server_close()


def test_dataset_is_downloaded_once_and_then_cached(served_directory):
    assert datasets.french_telematics().Drive_Score.tolist() == [67, 63]
    (served_directory / FILE).unlink()
    assert len(datasets.french_telematics()) == 2


def test_corrupt_download_is_not_cached(served_directory, tmp_path):
    (served_directory / FILE).write_bytes(b"something else")
    with pytest.raises(datasets.DataUnavailable, match="arrived damaged"):
        datasets.french_telematics()
    assert not list((tmp_path / "cache").iterdir())


def test_download_error_names_the_url_and_the_directory(served_directory, tmp_path):
    (served_directory / FILE).unlink()
    with pytest.raises(datasets.DataUnavailable) as caught:
        datasets.french_telematics()
    for part in (datasets.SOURCE + FILE, str(tmp_path / "cache"), "RISKCLUST_DATA"):
        assert part in str(caught.value)


def test_riskclust_data_directory_is_never_written(served_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCLUST_DATA", str(tmp_path))
    with pytest.raises(datasets.DataUnavailable, match="not in the RISKCLUST_DATA folder"):
        datasets.french_telematics()
    (tmp_path / FILE).write_bytes(b"mine")
    with pytest.raises(datasets.DataUnavailable, match="wrong checksum"):
        datasets.french_telematics()
    assert (tmp_path / FILE).read_bytes() == b"mine"
    (served_directory / FILE).replace(tmp_path / FILE)
    assert len(datasets.french_telematics()) == 2


@needs_data
def test_belgian_zones_reduce_deviance_as_in_the_case_study():
    policies = datasets.belgian_motor()
    assert (len(policies), policies.postcode.nunique()) == (163_212, 583)
    baseline = ["ageph", "bm", "power", "agec", "long", "lat", "coverage", "fuel", "use", "fleet"]
    result = rc.compare(
        policies, ["long", "lat"], "nclaims", 10, exposure="expo", baseline=baseline, splits=2
    )
    assert result.without.deviance.mean() == pytest.approx(26_270, rel=0.02)
    assert result.change.deviance.between(-110, -25).all()


@needs_data
@pytest.mark.thorough
def test_the_case_studys_conclusions_hold_on_other_splits():
    policies = datasets.belgian_motor().eval("east = 70 * long").eval("north = 111 * lat")
    baseline = ["ageph", "bm", "power", "agec", "long", "lat", "coverage", "fuel", "use", "fleet"]
    common_options = {"exposure": "expo", "weight": "expo", "baseline": baseline, "seed": 1}

    def compute_frequency(rows):
        totals = rows.groupby("postcode")[["nclaims", "expo"]].sum()
        return policies.postcode.map(totals.nclaims / totals.expo).fillna(0.14)

    def compute_deviance_change(features, k, **options):
        return rc.compare(
            policies, features, "nclaims", k, **common_options, **options
        ).change.deviance

    bands = compute_deviance_change(compute_frequency, 5)
    ten, thirty = (
        compute_deviance_change(["east", "north"], k, standardize=False) for k in (10, 30)
    )
    assert bands.max() < 0 < compute_deviance_change(compute_frequency, 5, out_of_fold=False).mean()
    assert thirty.mean() < bands.mean() < ten.mean() < -50


@needs_data
def test_every_telematics_measurement_passes_the_feature_check():
    drivers = datasets.french_telematics()
    measured = list(drivers.select_dtypes("number"))
    assert (len(drivers), len(measured)) == (1177, 10)
    assert rc.check_features(drivers, measured, "Claim") == measured


def test_the_simulated_portfolio_has_its_stated_segments():
    policies = datasets.simulated(20_000)
    totals = policies.groupby("segment")[["claims", "exposure"]].sum()
    for segment in SEGMENTS:
        claims, exposure = totals.loc[segment.name]
        assert claims / exposure == pytest.approx(segment.frequency, abs=0.025)
    assert ((policies.cost > 0) == (policies.claims > 0)).all()
    fit = rc.kmeans(rc.Portfolio(policies[:2000], FEATURES).Z, 4)
    assert rc.adjusted_rand(fit, policies.segment[:2000]) > 0.9


def test_a_seed_always_gives_the_same_policies():
    """A released paper names only a seed, so changing these draws would change its answers."""
    policies = datasets.simulated(400, seed=78060)
    assert policies.driver_age[:280].sum() == 11_862
    assert policies[list(FEATURES)].to_numpy().sum() == 14_885_949
    assert not policies.equals(datasets.simulated(400, seed=1))
