"""Patches the standard library so that ordinary code works under confinement.

The patches run in the student's process, so no protection depends on them.
"""

import _multiprocessing
import builtins
import ctypes
import functools
import io
import mmap
import multiprocessing.heap
import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from autograder.course.sandbox.linux.libc import call_libc

_PATH_FUNCTIONS = """open stat lstat access listdir scandir chdir mkdir rmdir remove unlink
    rename replace chmod utime"""


def install_patches(preserved_paths: Iterable[Path]) -> None:
    """Apply the patches. `preserved_paths` are not redirected, even if they are in /tmp."""
    # /dev/shm is shared with the whole machine, and other start methods need a socket or a name.
    multiprocessing.set_start_method("fork")
    vars(_multiprocessing)["SemLock"] = _UnnamedSemaphore
    multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    for name in ("chmod", "utime"):  # as `shutil.copy` calls
        setattr(os, name, _ignore_inside_home(getattr(os, name)))
    preserved_names = {
        path.parts[2] for path in preserved_paths if path.parent.is_relative_to("/tmp")
    }
    builtins.open = vars(io)["open"] = _redirect_tmp(open, preserved_names)
    for name in _PATH_FUNCTIONS.split():
        setattr(os, name, _redirect_tmp(getattr(os, name), preserved_names))
    os.supports_follow_symlinks.add(os.stat)  # `shutil` checks this


def _redirect_tmp(function: Callable[..., Any], preserved_names: set[str]) -> Callable[..., Any]:
    """Wrap `function` so that /tmp means the student's own temporary directory."""

    def redirect_path(path: object) -> object:
        if isinstance(path, str | Path) and f"{path}/".startswith("/tmp/"):
            rest = str(path).removeprefix("/tmp")
            if rest[1:].partition("/")[0] not in preserved_names:
                return tempfile.gettempdir() + rest
        return path

    @functools.wraps(function)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        return function(*map(redirect_path, arguments), **options)

    return wrapper


class _UnnamedSemaphore(_multiprocessing.SemLock):
    """A semaphore in memory that forks share, in place of a file in /dev/shm."""

    def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        if not unlink:  # a spawned process would open it by name
            raise PermissionError("confined code can start workers only by fork")
        memory = mmap.mmap(-1, mmap.PAGESIZE)
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        call_libc("sem_init", address, 1, value)
        semaphore = cls._rebuild(address, kind, maxvalue, None)
        semaphore.memory = memory
        return semaphore


def _ignore_inside_home(function: Callable[..., None]) -> Callable[..., None]:
    """Wrap `function` so that it does nothing for a path in the student's home directory."""

    @functools.wraps(function)
    def wrapper(path: Any, *arguments: Any, **options: Any) -> None:
        name = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
        if not Path(name).resolve(strict=True).is_relative_to(Path.home()):
            function(path, *arguments, **options)

    return wrapper
