"""Copying the lessons into the learner's study directory without overwriting their work."""

import contextlib
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from autograder.paths import NOTEBOOKS
from riskclust.errors import UserError
from riskclust.files import find_unused_path, write_atomically

FORMAT_VERSION = 1
METADATA_DIRECTORY = ".riskclust"


@dataclass(frozen=True)
class LessonCopies:
    """The files that `copy_lessons` wrote."""

    copied: list[Path]
    new_editions: list[Path]  # of lessons that the learner has modified


def copy_lessons(study_directory: Path, source_directory: Path = NOTEBOOKS) -> LessonCopies:
    """Copy the notebooks in `source_directory` to `study_directory`.

    An existing file is replaced only if it is byte-identical to an edition copied earlier. If the
    learner has modified it, a new edition is written under another name.
    """
    sources = sorted(source_directory.glob("*.ipynb"))
    if not sources:
        raise UserError(f"There are no lessons in {source_directory}. Install riskclust again.")
    if study_directory.exists() and not study_directory.is_dir():
        raise UserError(f"{study_directory} is a file. Name a folder for the lessons.")
    (study_directory / METADATA_DIRECTORY).mkdir(parents=True, exist_ok=True)
    manifest_path = study_directory / METADATA_DIRECTORY / "lessons.json"
    known_editions = _read_manifest(manifest_path)
    copies = LessonCopies([], [])
    for source in sources:
        content, target = source.read_bytes(), study_directory / source.name
        editions = known_editions.setdefault(source.name, [])
        edition = _compute_digest(content)
        existing_digest = _compute_digest(target.read_bytes()) if target.exists() else None
        if existing_digest != edition and existing_digest in (None, *editions):
            write_atomically(target, content)
            copies.copied.append(target)
        elif existing_digest != edition and edition not in editions:
            copies.new_editions.append(_find_edition_path(target))
            write_atomically(copies.new_editions[-1], content)
        if edition not in editions:
            editions.append(edition)
    write_atomically(
        manifest_path, json.dumps({"version": FORMAT_VERSION, "editions": known_editions}, indent=1)
    )
    return copies


def _read_manifest(path: Path) -> dict[str, list[str]]:
    """Return the digests of the editions copied so far, by file name.

    A missing or corrupt manifest gives an empty result, so that no file is replaced.
    """
    version, editions = FORMAT_VERSION, {}
    with contextlib.suppress(FileNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(path.read_bytes())
        version = int(stored["version"])
        editions = {name: list(digests) for name, digests in stored["editions"].items()}
    if version > FORMAT_VERSION:
        raise UserError(f"A newer riskclust wrote {path}. Upgrade, or name another folder.")
    return editions


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _find_edition_path(path: Path) -> Path:
    return find_unused_path(lambda n: path.with_stem(f"{path.stem} (edition {n})"), start=2)
