"""Atomic file writes, file hashes and unused file names."""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block raises no exception."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{secrets.token_hex(4)}-{path.name[-100:]}")
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def hash_file(path: Path) -> bytes:
    """Return the SHA-256 digest of the file's content, without reading it all into memory."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def remove_temporary_files(directory: Path) -> None:
    """Delete the files that `replace_atomically` left in `directory` in a killed process."""
    for path in directory.glob(f".{'[0-9a-f]' * 8}-*"):
        if path.is_file():
            path.unlink(missing_ok=True)


def find_unused_path(make_path: Callable[[int], Path], start: int = 1) -> Path:
    """Return `make_path(n)` for the smallest `n` from `start` for which no such path exists."""
    return next(path for path in map(make_path, count(start)) if not path.exists())


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write `content` to `path` atomically. Text is UTF-8, with no newline translation."""
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(content.encode() if isinstance(content, str) else content)
