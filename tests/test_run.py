"""run.py, with its subprocesses replaced by a fake."""

import platform
import runpy
import shutil
import sys
from types import SimpleNamespace

import pytest

import run


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An empty environment. `installs` lists each attempt to install the project."""
    machine = SimpleNamespace(installs=[], fails=lambda command: False, directory=tmp_path)
    version = platform.python_version()
    (tmp_path / "pyvenv.cfg").write_text(f"version = {version}\n", encoding="utf-8")

    def fake_run_command(*command, **_):
        if "--editable" in command:
            machine.installs.append((command[2], run.CONSTRAINTS_FILE in command, command[-1]))
        return not machine.fails(command)

    for name in ("pyproject.toml", run.CONSTRAINTS_FILE):
        shutil.copy(run.ROOT / name, tmp_path)
    for name in ("python", "pip"):
        (tmp_path / name).touch()
    for name in ("ROOT", "ENVIRONMENT", "SCRIPTS_DIRECTORY"):
        monkeypatch.setattr(run, name, tmp_path)
    monkeypatch.setattr(run, "PYTHON", str(tmp_path / "python"))
    monkeypatch.setattr(run, "INSTALL_STAMP", tmp_path / "installed.txt")
    monkeypatch.setattr(run, "run_command", fake_run_command)
    monkeypatch.setattr(run, "compile_packages", lambda testing: None)
    monkeypatch.setattr(run.subprocess, "check_output", lambda *_, **__: "")
    return machine


@pytest.mark.parametrize(
    ("testing", "projects"),
    [([False, False, True, False, True], [".", ".[dev]"]), ([True, False, True], [".[dev]"])],
)
def test_nothing_is_installed_twice(machine, testing, projects):
    for each in testing:
        run.ensure_environment(each)
    assert machine.installs == [("uv", True, project) for project in projects]


def test_changed_pins_reinstall(machine):
    for pins in ("numpy==2.1.0", "numpy==2.2.0", "numpy==2.1.0"):
        (machine.directory / run.CONSTRAINTS_FILE).write_text(pins, encoding="utf-8")
        run.ensure_environment(testing=False)
    assert len(machine.installs) == 3


@pytest.mark.parametrize("config", ["version = 3.11.7", "version_info = 3.14", "version = 3.1.5"])
def test_environment_of_an_older_python_is_recreated(machine, monkeypatch, config):
    environment = machine.directory / ".venv"
    old_packages = environment / "lib/old/site-packages"
    old_packages.mkdir(parents=True)
    (environment / "pyvenv.cfg").write_text(config, encoding="utf-8")
    run.ensure_environment(testing=False)  # the stamp now matches the requirements

    monkeypatch.setattr(run, "ENVIRONMENT", environment)
    run.ensure_environment(testing=False)
    assert not old_packages.exists()
    assert len(machine.installs) == 2
    run.ensure_environment(testing=False)
    assert len(machine.installs) == 2


def test_older_python_is_told_how_to_install_3_15(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as error:
        patch.setattr(sys, "version_info", (3, 14, 8))
        runpy.run_path(run.__file__)
    for expected in ("needs Python 3.15", "macOS", "Windows", "Linux", "py install 3.15"):
        assert expected in str(error.value)


def test_pip_uses_pins_if_uv_fails(machine):
    machine.fails = lambda command: command[2] == "uv"
    run.ensure_environment(testing=False)
    assert machine.installs == [("uv", True, "."), ("pip", True, ".")]


def test_unavailable_pins_fall_back_to_other_versions(machine, capsys):
    machine.fails = lambda command: run.CONSTRAINTS_FILE in command
    run.ensure_environment(testing=False)
    assert machine.installs[-1] == ("pip", False, ".")
    assert "Trying others" in capsys.readouterr().out


def test_failed_setup_is_retried(machine):
    machine.fails = lambda command: True
    with pytest.raises(SystemExit, match="network"):
        run.ensure_environment(testing=False)
    machine.fails = lambda command: False
    run.ensure_environment(testing=False)
    assert machine.installs[-1] == ("uv", True, ".")


def test_uv_is_given_the_settings_of_pip():
    variables = run.build_uv_environment(
        r""":env:.index-url='https://first.example/simple?a=b'
download.proxy='http://unused.example'
global.cert='C:\\My files\\ca.pem'
global.extra-index-url='\nhttps://a.example\nhttps://b.example'
global.find-links='one two'
global.index-url='https://last.example'
global.proxy='http://last.example'
install.proxy='http://first.example:3128'
"""
    )
    assert variables["UV_DEFAULT_INDEX"] == "https://first.example/simple?a=b"
    assert variables["UV_INDEX"] == "https://a.example https://b.example"
    assert variables["UV_FIND_LINKS"] == "one,two"
    assert variables["HTTPS_PROXY"] == "http://first.example:3128"
    assert variables["SSL_CERT_FILE"] == r"C:\My files\ca.pem"
    assert "UV_OFFLINE" not in variables
    assert run.build_uv_environment(":env:.no-index='1'")["UV_OFFLINE"] == "1"


@pytest.mark.thorough
def test_the_first_imports_exist():
    for names in run.FIRST_IMPORTS:
        assert run.start_silent_process(sys.executable, "-c", f"import {names}").wait() == 0
