import shutil
import subprocess
from pathlib import Path

import pytest

from autograder.publish import packages
from autograder.publish.packages import KATEX, PAGE_PACKAGES, WHEELS, fetch_packages, find_node
from tests.autograder.publish.inspection import needs_node


@pytest.fixture
def npm_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCLUST_CACHE", str(tmp_path))
    return tmp_path / "npm"


def test_missing_node_error_explains_installation(npm_cache, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    with pytest.raises(ValueError, match=r"needs Node\.js.*Install it"):
        fetch_packages()


def mock_node(monkeypatch, version):
    result = subprocess.CompletedProcess([], 0, stdout=f"{version}\n")
    monkeypatch.setattr(shutil, "which", lambda name: f"/bin/{name}")
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: result)


@pytest.mark.parametrize("version", ["v25.9.0", "v8.17.0", ""])
def test_node_older_than_26_is_refused(monkeypatch, version):
    mock_node(monkeypatch, version)
    with pytest.raises(ValueError, match=rf"needs Node\.js 26 or later.*'{version}'.*Install it"):
        find_node()


@pytest.mark.parametrize("version", ["v26.0.0", "v100.1.0"])
def test_node_26_or_later_is_accepted(monkeypatch, version):
    mock_node(monkeypatch, version)
    assert find_node() == "/bin/node"


@needs_node
def test_download_error_gives_the_manual_command_and_cache_directory(npm_cache, monkeypatch):
    def fail_download(command, **_):
        raise subprocess.CalledProcessError(1, command)

    monkeypatch.setattr(subprocess, "run", fail_download)
    with pytest.raises(ValueError, match=r"npm pack katex@\S+ reveal\.js@") as error:
        fetch_packages()
    assert str(npm_cache) in str(error.value)


@needs_node
def test_download_error_gives_both_npm_and_pip_commands(npm_cache, monkeypatch):
    def fail_download(command, **_):
        raise subprocess.CalledProcessError(1, command, stderr=b"no route")

    monkeypatch.setattr(subprocess, "run", fail_download)
    with pytest.raises(ValueError, match=r"(?s)npm pack katex.*no route.*pip download.*numpy=="):
        fetch_packages([KATEX, *WHEELS])


@needs_node
@pytest.mark.parametrize("package", [KATEX, WHEELS[0]], ids=["npm", "pip"])
def test_a_download_that_differs_from_the_pinned_one_is_refused(npm_cache, monkeypatch, package):
    def write_wrong_archive(_, cwd, **__):
        Path(cwd, package.archive_path.name).write_bytes(b"something else")

    monkeypatch.setattr(subprocess, "run", write_wrong_archive)
    with pytest.raises(ValueError, match="checksum"):
        fetch_packages([package])
    assert not package.is_cached()


@needs_node
def test_files_copied_into_the_cache_need_no_npm(tmp_path, monkeypatch):
    fetch_packages()
    shutil.copytree(packages.get_cache_directory() / "npm", tmp_path / "npm")
    monkeypatch.setenv("RISKCLUST_CACHE", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    fetch_packages()
    assert all(package.archive_path.is_relative_to(tmp_path) for package in PAGE_PACKAGES)
