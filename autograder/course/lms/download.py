"""Lists the files of a downloaded zip or directory, after checking that it is safe to extract."""

import re
import shutil
import stat
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from riskclust.errors import UserError

MAX_FILES = 100_000
MAX_DEPTH = 30
MAX_FILE_BYTES = 250 * 10**6
MAX_TOTAL_BYTES = 20 * 10**9
MAX_COMPRESSION_RATIO = 200  # applies once the total size exceeds MAX_FILE_BYTES

_UTF8_FLAG = 0x800
_IGNORED_NAMES = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class DownloadEntry:
    """One file of a download."""

    parts: tuple[str, ...]
    size: int
    checksum: int
    modified: float
    open: Callable[[], IO[Any]]  # as bytes

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def copy_to(self, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self.open() as source, target.open("wb") as copy:
                shutil.copyfileobj(source, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise UserError(
                f"{self.path!r} cannot be unpacked ({error}). Download the zip again."
            ) from error


@contextmanager
def open_download(download: Path) -> Iterator[list[DownloadEntry]]:
    """Yield the files in a directory or a zip. Raise `UserError` if any limit is exceeded."""
    if download.is_dir():
        yield _collect_entries(download, _iter_directory_entries(download), MAX_TOTAL_BYTES)
        return
    try:
        archive = zipfile.ZipFile(download)
    except zipfile.BadZipFile as error:
        raise UserError(
            f"{download.name} is not a zip or a folder. If it was cut short, download it again."
        ) from error
    with archive:
        max_bytes = min(
            MAX_TOTAL_BYTES, max(MAX_FILE_BYTES, MAX_COMPRESSION_RATIO * download.stat().st_size)
        )
        yield _collect_entries(download, _iter_zip_entries(download, archive), max_bytes)


def _build_rejection_error(download: Path, reason: str) -> UserError:
    return UserError(f"{download.name} was refused, and nothing was taken from it: {reason}.")


def _collect_entries(
    download: Path, entries: Iterator[DownloadEntry], max_bytes: int
) -> list[DownloadEntry]:
    retained, total = [], 0
    for count, entry in enumerate(entries, 1):
        total += entry.size
        if count > MAX_FILES:
            raise _build_rejection_error(download, f"it holds more than {MAX_FILES:,} files")
        if total > max_bytes:
            raise _build_rejection_error(
                download, f"it unpacks to more than {max_bytes // 10**6:,} MB"
            )
        if len(entry.parts) > MAX_DEPTH:
            raise _build_rejection_error(
                download, f"its folders are nested more than {MAX_DEPTH} deep"
            )
        if _IGNORED_NAMES.isdisjoint(entry.parts) and not entry.parts[-1].startswith("._"):
            retained.append(entry)
    if not retained:
        raise UserError(f"{download.name} holds no files.")
    return retained


def _check_file(download: Path, name: str, mode: int, size: int) -> None:
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG, stat.S_IFDIR):
        raise _build_rejection_error(download, f"{name!r} is a link or a device, not a file")
    if size > MAX_FILE_BYTES:
        raise _build_rejection_error(
            download, f"{name!r} is larger than {MAX_FILE_BYTES // 10**6} MB"
        )


def _decode_name(info: zipfile.ZipInfo) -> str:
    """Return the entry's name in NFC. macOS writes decomposed UTF-8 without the UTF-8 flag."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return normalize("NFC", name)


def _iter_zip_entries(download: Path, archive: zipfile.ZipFile) -> Iterator[DownloadEntry]:
    for info in archive.infolist():
        name = _decode_name(info).replace("\\", "/")
        if re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/"):
            raise _build_rejection_error(download, f"the path {info.filename!r} leads outside it")
        _check_file(download, name, info.external_attr >> 16, info.file_size)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if parts and not name.endswith("/"):
            modified = time.mktime((*info.date_time, 0, 0, -1))
            yield DownloadEntry(
                parts, info.file_size, info.CRC, modified, partial(archive.open, info)
            )


def _iter_directory_entries(directory: Path) -> Iterator[DownloadEntry]:
    for path in sorted(directory.rglob("*")):
        status, relative = path.lstat(), path.relative_to(directory)
        _check_file(directory, relative.as_posix(), status.st_mode, status.st_size)
        if path.is_file():
            checksum = zlib.crc32(path.read_bytes())
            parts = tuple(normalize("NFC", part) for part in relative.parts)
            yield DownloadEntry(
                parts, status.st_size, checksum, status.st_mtime, partial(path.open, "rb")
            )
