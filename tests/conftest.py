import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.fixture(autouse=True)
def private_progress(tmp_path_factory, monkeypatch):
    """Keep every test, and every kernel that it starts, away from the real progress record."""
    monkeypatch.setenv("RISKCLUST_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def examples():
    """The worked examples and checks with their exact answers, by id."""
    text = (Path(__file__).parent / "examples.json").read_text(encoding="utf-8")
    return {item["id"]: item for item in json.loads(text)}


@pytest.fixture(scope="session")
def chromium():
    """Launch options for Chromium, with its background requests disabled."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("RISKCLUST_BROWSER") or next(
        filter(None, map(shutil.which, names)), ""
    )
    if not program:
        pytest.skip("no Chromium on PATH, and RISKCLUST_BROWSER names none")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return {"executable_path": program, "args": quiet}


@pytest.fixture(scope="module")
def browser(chromium):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(**chromium)
        yield launched
        launched.close()
