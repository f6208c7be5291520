import json

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.paths import NOTEBOOKS
from autograder.study.study_directory import copy_lessons


@pytest.fixture
def lessons(tmp_path):
    (tmp_path / "lessons").mkdir()
    for name in "ab":
        (tmp_path / "lessons" / f"{name}.ipynb").write_text("first")
    return tmp_path / "lessons"


def read_notebooks(directory):
    return {path.stem: path.read_text() for path in directory.glob("*.ipynb")}


def test_the_command_copies_the_lessons_alone_and_keeps_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    assert CliRunner().invoke(main, ["study", "--no-launch"]).exit_code == 0
    directory = tmp_path / "riskclust-study"
    (directory / "00_start_here.ipynb").write_text("mine")
    assert CliRunner().invoke(main, ["study", "--no-launch"]).exit_code == 0
    assert (directory / "00_start_here.ipynb").read_text() == "mine"
    expected = {".riskclust", *(path.name for path in NOTEBOOKS.glob("*.ipynb"))}
    assert {path.name for path in directory.iterdir()} == expected


def test_upgrade_replaces_unmodified_lessons_and_adds_editions_of_modified_ones(lessons, tmp_path):
    copy_lessons(tmp_path, lessons)
    (tmp_path / "a.ipynb").write_text("mine")
    for name in "abc":
        (lessons / f"{name}.ipynb").write_text("second")
    assert copy_lessons(tmp_path, lessons).new_editions == [tmp_path / "a (edition 2).ipynb"]
    (tmp_path / "a (edition 2).ipynb").write_text("mine too")
    (lessons / "a.ipynb").write_text("third")
    for _ in range(2):
        copy_lessons(tmp_path, lessons)
    assert read_notebooks(tmp_path) == {
        "a": "mine",
        "a (edition 2)": "mine too",
        "a (edition 3)": "third",
        "b": "second",
        "c": "second",
    }


def test_deleted_lesson_is_copied_again(lessons, tmp_path):
    copy_lessons(tmp_path, lessons).copied[0].unlink()
    assert copy_lessons(tmp_path, lessons).copied == [tmp_path / "a.ipynb"]


def test_a_version_1_manifest_is_understood(lessons, tmp_path):
    copy_lessons(tmp_path, lessons)
    (tmp_path / "a.ipynb").write_text("abc")
    abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    manifest = {"version": 1, "editions": {"a.ipynb": [abc]}}
    (tmp_path / ".riskclust" / "lessons.json").write_text(json.dumps(manifest))
    copy_lessons(tmp_path, lessons)
    assert read_notebooks(tmp_path) == {"a": "first", "b": "first"}


@pytest.mark.parametrize("damage", ["", "[]", '{"version": 1, "editions": 3}'])
def test_corrupt_manifest_overwrites_no_modified_lesson(lessons, tmp_path, damage):
    copy_lessons(tmp_path, lessons).copied[0].write_text("mine")
    (tmp_path / ".riskclust" / "lessons.json").write_text(damage)
    copy_lessons(tmp_path, lessons)
    assert read_notebooks(tmp_path) == {"a": "mine", "a (edition 2)": "first", "b": "first"}


def test_newer_manifest_and_non_directory_path_are_rejected(lessons, tmp_path):
    first = copy_lessons(tmp_path, lessons).copied[0]
    with pytest.raises(ValueError, match="is a file"):
        copy_lessons(first, lessons)
    (tmp_path / ".riskclust" / "lessons.json").write_text('{"version": 2}')
    with pytest.raises(ValueError, match="newer riskclust"):
        copy_lessons(tmp_path, lessons)
