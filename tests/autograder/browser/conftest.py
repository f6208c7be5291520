import pytest


@pytest.fixture(scope="session")
def site_files(published_site):
    """Every file that `riskclust publish` writes, by its path."""
    files = (path for path in published_site.rglob("*") if path.is_file())
    return {path.relative_to(published_site).as_posix(): path.read_bytes() for path in files}
