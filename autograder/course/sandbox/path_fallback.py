"""Resolves paths from a student's own computer to the files in the kernel's working directory.

The standard library's file functions are wrapped. A call that succeeds is never changed. A call
that fails is recorded and, if `redirect` is set, repeated on the file that has the same name.
This runs in the student's process, so confinement does not depend on it.
"""

import ast
import builtins
import errno
import functools
import io
import operator
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from enum import Enum, auto
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any

from autograder.course.sandbox.cells import STUDENT_FILE, TEST_FILE

MAX_REPORTED_PATHS = 10
_PATH_ERRORS = (errno.ENOENT, errno.EACCES, errno.EPERM, errno.ENOTDIR, errno.EINVAL, errno.EROFS)
_ABSOLUTE_PATH = re.compile(r"[A-Za-z]:|[\\~]")  # on another system, or not yet expanded
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")  # a browser saves a second copy as `a (1).csv`

type Components = tuple[str, ...]


class Operation(Enum):
    """What a wrapped function does with its path."""

    OPEN = auto()  # READ or CREATE, depending on the mode
    READ = auto()
    CREATE = auto()
    STAT = auto()
    CHANGE_DIRECTORY = auto()
    LIST_DIRECTORY = auto()


_WRAPPED = {
    Operation.STAT: {os: "stat lstat access", os.path: "exists lexists isfile isdir"},
    Operation.CREATE: {os: "mkdir"},
    Operation.CHANGE_DIRECTORY: {os: "chdir"},
    Operation.LIST_DIRECTORY: {os: "listdir scandir"},
}


class PathFallback:
    """Records the paths that student code cannot reach, and redirects them if asked to."""

    def __init__(self) -> None:
        self.redirect = False
        self._root = ""  # the working directory; empty until `start`, and while resolving a path
        self._index: dict[str, dict[Components, str]] = {}  # relative paths, by normalized name
        self._trees: list[ast.AST] = []
        self._literals: set[str] = set()
        self._missing: dict[str, str] = {}  # each path as given, and its absolute form
        self._targets: dict[str, None] = {}

    def install(self) -> None:
        """Wrap the file functions. Call this first, as numpy and IPython bind `open` at import."""
        builtins.open = vars(io)["open"] = self._wrap(open, Operation.OPEN)
        for operation, modules in _WRAPPED.items():
            for module, names in modules.items():
                for name in names.split():
                    original = getattr(module, name)
                    wrapper = self._wrap(original, operation)
                    setattr(module, name, wrapper)
                    for support in (
                        os.supports_dir_fd,
                        os.supports_fd,
                        os.supports_follow_symlinks,
                    ):
                        if original in support:
                            support.add(wrapper)

    def start(self, working_directory: Path, file_names: Iterable[str]) -> None:
        """Index `file_names`, which are relative to `working_directory`, and start recording."""
        self._root = str(working_directory)
        for name in file_names:
            for path in (Path(name), *Path(name).parents[:-1]):
                self._add_to_index(path.as_posix())

    def add_code(self, tree: ast.AST) -> None:
        """Register a student's cell. Its string literals tell its paths from a library's."""
        self._trees.append(tree)

    def pop_report(self) -> dict[str, list[str]]:
        """Return and clear the unreachable paths, and the files that can replace such paths."""
        root, self._root = self._root, ""
        missing = [path for path, full in self._missing.items() if not _is_readable(full)]
        report = {"missing_paths": missing, "fallback_paths": list(self._targets)}
        self._root, self._missing, self._targets = root, {}, {}
        return {key: paths[:MAX_REPORTED_PATHS] for key, paths in report.items() if paths}

    def _wrap(self, function: Callable[..., Any], operation: Operation) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            try:
                result = function(*args, **kwargs)
            except OSError as error:
                target = error.errno in _PATH_ERRORS and self._resolve(operation, args, kwargs)
                if not target:
                    raise
            else:
                if result is not False or not (target := self._resolve(operation, args, kwargs)):
                    return result
            return function(target, *args[1:], **kwargs)

        return wrapper

    def _resolve(self, operation: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        """Record a failed call, and return the path to repeat it on, or an empty string."""
        if not (self._root and args and isinstance(args[0], str | Path)) or kwargs.get("dir_fd"):
            return ""
        if operation is Operation.OPEN:
            mode = args[1] if len(args) > 1 else kwargs.get("mode", "r")
            operation = Operation.READ if "r" in mode else Operation.CREATE
        path = str(args[0])
        root, self._root = self._root, ""  # the checks below call wrapped functions
        try:
            target = self._find_target(path, operation, root)
        except OSError, ValueError:  # the current directory is deleted, or the path is invalid
            target = ""
        finally:
            self._root = root
        return str(Path(root, target)) if target and self.redirect else ""

    def _find_target(self, path: str, operation: Operation, root: str) -> str:
        """Return the replacement for `path`, relative to `root`, or an empty string."""
        components, caller = _split_path(path), _get_caller(root)
        if not (components and caller):
            return ""
        absolute = Path(os.path.abspath(path))  # noqa: PTH100 (it must also remove `..`)
        if absolute.is_relative_to(sys.prefix) or _is_readable(str(absolute)):
            return ""
        external = bool(_ABSOLUTE_PATH.match(path)) or not absolute.is_relative_to(root)
        # An instructor's cell can use a path from a student's variable, but a test that checks
        # whether the student wrote a file must not find another file.
        if caller == TEST_FILE and (not external or _is_readable(str(absolute.parent))):
            return ""
        target = self._match_name(components) if external or operation != Operation.CREATE else ""
        is_guess = False
        if not target:
            if not self._is_in_student_code(components[-2 if external else -1 :]):
                return ""
            if operation is Operation.CREATE and external:
                target = re.split(r"[\\/]", path.rstrip("\\/"))[-1]
                self._add_to_index(target)
            elif operation in (Operation.CHANGE_DIRECTORY, Operation.LIST_DIRECTORY) or (
                operation is Operation.STAT and external and "." not in components[-1]
            ):
                target, is_guess = ".", operation is Operation.LIST_DIRECTORY
        if target:
            self._targets[target] = None
        if is_guess or not (target and self.redirect):
            self._missing[path] = str(absolute)
        return target

    def _match_name(self, components: Components) -> str:
        """Return the indexed path that shares the longest suffix, or an empty string for a tie."""
        name = components[-1]
        candidates = self._index.get(name) or self._index.get(_COPY_NUMBER.sub("", name), {})
        by_rank: dict[tuple[int, bool], list[str]] = {}
        for parents, relative_path in candidates.items():
            shared = len(list(takewhile(bool, map(operator.eq, parents[::-1], components[-2::-1]))))
            by_rank.setdefault((shared, shared == len(parents)), []).append(relative_path)
        best = by_rank[max(by_rank)] if by_rank else []
        return best[0] if len(best) == 1 else ""

    def _add_to_index(self, relative_path: str) -> None:
        if components := _split_path(relative_path):
            self._index.setdefault(components[-1], {})[components[:-1]] = relative_path

    def _is_in_student_code(self, components: Components) -> bool:
        while self._trees:
            for node in ast.walk(self._trees.pop()):
                if isinstance(node, ast.Constant) and isinstance(node.value, str):
                    self._literals.update(_split_path(node.value.strip("'\" ")))
        return not self._literals.isdisjoint(components)


def _split_path(path: str) -> Components:
    """Split at either separator, ignoring case and Unicode normalization as macOS does."""
    normalized = unicodedata.normalize("NFC", path).casefold()
    return tuple(part for part in re.split(r"[\\/]", normalized) if part not in ("", "."))


def _is_readable(path: str) -> bool:
    """Return whether `path` can be opened. A confined process can `stat` files that it cannot."""
    try:
        os.close(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
    except OSError, ValueError:
        return sys.platform == "win32" and Path(path).is_dir()
    return True


def _get_caller(root: str) -> str:
    """Return STUDENT_FILE or TEST_FILE for the nearest notebook code, or "" inside an import."""
    frame: FrameType | None = sys._getframe()
    while frame and not (filename := frame.f_code.co_filename).startswith("<frozen importlib"):
        if filename.startswith((STUDENT_FILE, root)):
            return STUDENT_FILE
        if filename == TEST_FILE:
            return TEST_FILE
        frame = frame.f_back
    return ""


PATH_FALLBACK = PathFallback()
