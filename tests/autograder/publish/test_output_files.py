import json

import pytest

from autograder.publish import output_files
from autograder.publish.output_files import MANIFEST_NAME, write_new_files, write_site

SITE = {"index.html": b"one", "slides/a.html": b"deck"}
MANIFEST_VERSION_1 = """{"version": 1, "files": {
 "index.html": "7692c3ad3540bb803c020b3aee66cd8887123234ea0c6e7143c0add73ff431ed"}}"""


def test_publishing_again_replaces_and_removes_only_its_own_files(tmp_path):
    write_site(tmp_path, SITE | {"old.html": b"old", "edited.html": b"old"})
    (tmp_path / "edited.html").write_bytes(b"mine")
    (tmp_path / "slides/mine.html").write_bytes(b"mine")
    write_site(tmp_path, SITE | {"index.html": b"two"})
    assert {path.name: path.read_bytes() for path in tmp_path.rglob("*.html")} == {
        "index.html": b"two",
        "a.html": b"deck",
        "edited.html": b"mine",
        "mine.html": b"mine",
    }


@pytest.mark.parametrize("published_before", [False, True])
def test_conflicting_user_file_prevents_all_writes(tmp_path, published_before):
    if published_before:
        write_site(tmp_path, SITE)
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(ValueError, match=r"Nothing was written.*index\.html"):
        write_site(tmp_path, {"new.html": b"new"} | SITE)
    assert (tmp_path / "index.html").read_bytes() == b"mine"
    assert not (tmp_path / "new.html").exists()


@pytest.mark.parametrize("writes", range(5))
def test_publishing_succeeds_after_an_interrupted_run(tmp_path, monkeypatch, writes):
    write_site(tmp_path, SITE)
    allowed, write = iter(range(writes)), output_files.write_atomically

    def write_until_stopped(*arguments):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        write(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output_files, "write_atomically", write_until_stopped)
        write_site(tmp_path, {"index.html": b"2", "live/2/a.js": b"2", "slides/a.html": b"2"})
    write_site(tmp_path, dict.fromkeys(SITE, b"3"))
    remaining = {path.name: path.read_bytes() for path in tmp_path.rglob("[!.]*.*")}
    assert remaining == {"index.html": b"3", "a.html": b"3"}


def test_version_1_manifest_is_read(tmp_path):
    (tmp_path / MANIFEST_NAME).write_text(MANIFEST_VERSION_1)
    (tmp_path / "index.html").write_bytes(b"one")
    write_site(tmp_path, {"index.html": b"two"})
    assert (tmp_path / "index.html").read_bytes() == b"two"


def test_manifest_cannot_remove_a_file_outside_the_site(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / MANIFEST_NAME).write_text(MANIFEST_VERSION_1.replace("index", "../index"))
    (tmp_path / "index.html").write_bytes(b"one")
    write_site(tmp_path / "site", SITE)
    assert (tmp_path / "index.html").exists()


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [(json.dumps({"version": 2}), "newer"), ("{", "damaged"), ("[]", "damaged")],
)
def test_newer_or_corrupt_manifest_is_rejected(tmp_path, manifest, cause):
    (tmp_path / MANIFEST_NAME).write_text(manifest)
    with pytest.raises(ValueError, match=cause):
        write_site(tmp_path, SITE)


def test_a_single_file_is_replaced_only_by_force(tmp_path):
    sheet, key = tmp_path / "sheet.html", tmp_path / "key.html"
    key.write_bytes(b"mine")
    with pytest.raises(ValueError, match="--force"):
        write_new_files({sheet: b"new", key: b"new"}, force=False)
    assert (sheet.exists(), key.read_bytes()) == (False, b"mine")
    write_new_files({sheet: b"new", key: b"new"}, force=True)
    assert key.read_bytes() == b"new"
