"""Detects a change to riskclust itself, after which marks and pages are regenerated."""

import hashlib
from functools import cache
from pathlib import Path

_HASHED_DIRECTORIES = (
    *(f"autograder/{name}" for name in ("bank", "course", "in_notebook", "marking", "parser")),
    "riskclust",
)


@cache
def compute_code_digest() -> str:
    """Return a digest of the source files' contents, which reinstalling does not change."""
    install_directory = Path(__file__).parents[3]
    files = [*install_directory.glob("autograder/*.py")]
    for directory in _HASHED_DIRECTORIES:
        files += (install_directory / directory).rglob("*.*")
    source_files = sorted(path for path in files if path.suffix in (".py", ".html", ".css"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, source_files))).hexdigest()
