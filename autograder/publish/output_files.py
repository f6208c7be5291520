"""Writes published files into a user's directory without overwriting the user's own files."""

import contextlib
import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from riskclust.errors import UserError
from riskclust.files import write_atomically

MANIFEST_NAME = ".riskclust-site.json"
VERSION = 1


class _ManifestHeader(msgspec.Struct):
    version: int = msgspec.field(name="version")


class _Manifest(_ManifestHeader, omit_defaults=True):
    """The digests of the published files, and of those that an unfinished run was writing."""

    digests: dict[str, str] = msgspec.field(name="files")
    pending_digests: dict[str, str] = msgspec.field(default_factory=dict, name="coming")


def write_new_files(files: Mapping[Path, bytes], *, force: bool) -> None:
    """Write `files`. Unless `force`, write none and raise UserError if one would change a file."""
    for path, content in files.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise UserError(f"{path} exists. Choose another name with --out, or add --force.")
    for path, content in files.items():
        write_atomically(path, content)


def write_site(site_directory: Path, files: Mapping[str, bytes]) -> None:
    """Update the site in `site_directory` to `files`, which are keyed by relative path.

    Only unedited files from an earlier run are replaced or deleted. If any other file would change,
    write nothing and raise UserError.
    """
    published_digests = _find_unedited_files(site_directory)
    digests = {name: _compute_digest(content) for name, content in files.items()}
    user_files = {
        name for name in files.keys() - published_digests if (site_directory / name).exists()
    }
    conflicts = sorted(
        name for name in user_files if (site_directory / name).read_bytes() != files[name]
    )
    if conflicts:
        raise UserError(
            f"Nothing was written, as these files in {site_directory} are yours or were edited: "
            f"{', '.join(conflicts)}. Move them, or publish to another folder."
        )
    # Record both digests first, so that a run after an interruption recognizes every file.
    _write_manifest(site_directory, _Manifest(VERSION, published_digests, digests))
    for name, content in files.items():
        if published_digests.get(name) != digests[name]:
            write_atomically(site_directory / name, content)
    for name in published_digests.keys() - files:
        (site_directory / name).unlink()
        with contextlib.suppress(OSError):  # the directory is not empty
            (site_directory / name).parent.rmdir()
    _write_manifest(site_directory, _Manifest(VERSION, digests))


def _write_manifest(site_directory: Path, manifest: _Manifest) -> None:
    content = msgspec.json.format(msgspec.json.encode(manifest), indent=1)
    write_atomically(site_directory / MANIFEST_NAME, content)


def _find_unedited_files(site_directory: Path) -> dict[str, str]:
    """Return the digest, by path, of each file that still matches the manifest."""
    if not (site_directory / MANIFEST_NAME).exists():
        return {}
    try:
        content = (site_directory / MANIFEST_NAME).read_bytes()
        if msgspec.json.decode(content, type=_ManifestHeader).version > VERSION:
            raise UserError(
                f"A newer riskclust published {site_directory}. Upgrade, or choose another."
            )
        manifest = msgspec.json.decode(content, type=_Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(
            f"{site_directory / MANIFEST_NAME} is damaged. Empty the folder, or publish to another."
        ) from error
    return {
        name: digest
        for name, digest in [*manifest.digests.items(), *manifest.pending_digests.items()]
        if (path := (site_directory / name).resolve()).is_relative_to(site_directory.resolve())
        and path.is_file()
        and _compute_digest(path.read_bytes()) == digest
    }


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
