"""Determines the files and environment variables that student code can access."""

import mimetypes
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import autograder
from autograder.paths import NOTEBOOKS

HOME_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP")
_PACKAGE = Path(autograder.__file__).resolve().parent
_RISKCLUST_PACKAGES = (_PACKAGE, _PACKAGE.with_name("riskclust"))
_ANSWER_DIRECTORIES = (_PACKAGE / "bank", _PACKAGE / "course" / "starter", NOTEBOOKS)
_SOFTWARE_NAMES = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "pyvenv.cfg")
# Libraries read these if they exist, and fail if they exist but access is denied.
_SYSTEM_SETTINGS = (
    *(f"/etc/{name}" for name in ("fonts", "ld.so.cache", "localtime", "timezone", "matplotlibrc")),
    *(f"/sys/fs/cgroup/cpu{name}" for name in (".max", "/cpu.cfs_quota_us", "/cpu.cfs_period_us")),
    *mimetypes.knownfiles,
)
_INHERITED_VARIABLES = (
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "TZ",
    "SYSTEMROOT",
    "COMSPEC",
    "PATHEXT",
)
_THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")


def build_environment(home: str, private_paths: Iterable[Path]) -> dict[str, str]:
    """Return the environment for student code. It uses an allow-list, so it holds no secret."""
    directories = dict.fromkeys(
        map(str, [*_iter_import_directories(private_paths), _PACKAGE.parent])
    )
    return {
        **{name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
        **{f"{library}_NUM_THREADS": "1" for library in _THREADED_LIBRARIES},
        **dict.fromkeys(HOME_VARIABLES, home),
        "PATH": os.pathsep.join(
            [str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]
        ),
        "PYTHONPATH": os.pathsep.join(directories),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` then works in one process
        "USER": "student",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "NBGRADER_EXECUTION": "autograde",
        "RISKCLUST_PROGRESS": "off",
    }


def list_visible_paths(private_paths: Sequence[Path]) -> tuple[list[Path], list[Path], list[Path]]:
    """Return the software paths, their parts without secrets, and the directories to list."""
    software = _list_software_paths(private_paths)
    secrets = {path.resolve() for path in (*_ANSWER_DIRECTORIES, *private_paths)}
    secret_parents = {directory for secret in secrets for directory in secret.parents}

    def iter_public_paths(path: Path) -> Iterator[Path]:
        if path in secrets or path.is_symlink():  # Landlock checks a link's target
            return
        if path in secret_parents:
            for part in path.iterdir():
                yield from iter_public_paths(part)
        else:
            yield path

    imported = [
        directory.resolve()
        for directory in (*_iter_import_directories(private_paths), *_RISKCLUST_PACKAGES)
    ]
    listable = [directory for directory in imported if any(map(directory.is_relative_to, software))]
    return software, [part for path in software for part in iter_public_paths(path)], listable


def _list_software_paths(private_paths: Iterable[Path]) -> list[Path]:
    """Return the files and directories to expose, none inside another.

    Only the software parts of a prefix or a checkout are listed, since a course may be beside them.
    """
    prefixes = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
    candidates = [Path(prefix, name) for prefix in prefixes for name in _SOFTWARE_NAMES]
    candidates += [*map(Path, _SYSTEM_SETTINGS), *_RISKCLUST_PACKAGES]
    for directory in _iter_import_directories(private_paths):
        if not any(directory.is_relative_to(path) for path in candidates):
            candidates += [directory] if _is_library(directory) else _list_modules(directory)
    paths = {path.resolve() for path in candidates if os.access(path, os.F_OK)}
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def _iter_import_directories(private_paths: Iterable[Path]) -> Iterator[Path]:
    hidden = [path.resolve() for path in (Path.cwd(), *private_paths)]
    for directory in map(Path, sys.path):
        if directory.is_absolute() and directory.is_dir():
            installed = _is_library(directory) or directory.is_relative_to(Path(os.__file__).parent)
            if installed or not any(directory.resolve().is_relative_to(path) for path in hidden):
                yield directory


def _is_library(directory: Path) -> bool:
    return directory.name in ("site-packages", "dist-packages")


def _list_modules(directory: Path) -> list[Path]:
    return [*directory.glob("*.py"), *(path.parent for path in directory.glob("*/__init__.py"))]
