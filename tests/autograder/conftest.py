import os
from contextlib import suppress

import pytest
from click.testing import CliRunner

from autograder.cli import main


@pytest.fixture(scope="session")
def published_site(tmp_path_factory):
    """The directory that `riskclust publish` writes, made once a run. No test may change it."""
    base_directory = tmp_path_factory.getbasetemp()
    site = (
        base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory
    ) / "published"
    if not site.exists():
        draft = tmp_path_factory.mktemp("publishing")
        result = CliRunner().invoke(main, ["publish", str(draft)], env={"RISKCLUST_DATA": None})
        assert result.exit_code == 0, result.output
        with suppress(OSError):  # another worker finished first
            draft.rename(site)
    return site
