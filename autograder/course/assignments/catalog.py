"""Finds the exercises that a course can set: the built-in ones, and those in exercises/*.py."""

import ast
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from autograder.bank import BANK, collect_exercises
from autograder.marking.exercise import Exercise
from riskclust.errors import UserError, format_suggestion

_EXERCISES_DIRECTORY = "exercises"


class Catalog:
    """Loads an exercise file on demand, so that a broken draft affects only its own exercises."""

    def __init__(self, root: Path | None) -> None:
        self._paths = sorted(root.glob(f"{_EXERCISES_DIRECTORY}/[!.]*.py")) if root else []
        self._declared: dict[Path, dict[str, Exercise]] = {}
        self.errors: dict[Path, str] = {}  # of the files that were run
        stale_names = [
            name for name in sys.modules if name.partition(".")[0] == _EXERCISES_DIRECTORY
        ]
        for name in stale_names:
            del sys.modules[name]
        if root:  # one file may import another
            sys.modules[_EXERCISES_DIRECTORY] = package = ModuleType(_EXERCISES_DIRECTORY)
            package.__path__ = [str(root / _EXERCISES_DIRECTORY)]

    def find_exercise(self, id_: str) -> Exercise:
        """Return the exercise `id_`. Raise `UserError` if it is unknown, duplicated or broken."""
        files = self._find_declaring_files(id_)
        file_names = {self._declared[path][id_]: path.name for path in files}
        conflicts = [
            name for found, name in file_names.items() if id_ in BANK and found != BANK[id_]
        ]
        if conflicts:
            raise UserError(
                f"{id_!r} is a built-in exercise's id. "
                f"Give yours another, in {_EXERCISES_DIRECTORY}/{conflicts[0]}."
            )
        if len(file_names) > 1:
            raise UserError(
                f"Two exercises have the id {id_!r}: in {' and '.join(file_names.values())}."
            )
        if exercise := next(iter(file_names), BANK.get(id_)):
            return exercise
        for path in self._find_mentioning_files(id_):
            if path in self.errors:
                raise UserError(self.errors[path])
        advice = format_suggestion(id_, self.list_ids()) + " `riskclust exercises` lists them."
        raise UserError(" ".join([f"There is no exercise {id_!r}.{advice}", *self.errors.values()]))

    def list_ids(self) -> list[str]:
        course_ids = (id_ for path in self._paths for id_ in self._load_exercises(path))
        return list(dict.fromkeys([*BANK, *course_ids]))

    def list_files(self, ids: Iterable[str]) -> list[Path]:
        """Return the files that declare `ids`, and the other exercise files that they import."""
        used = [path for id_ in ids for path in self._find_declaring_files(id_)]
        for path in used:
            imported = _find_imported_names(path)
            used += [other for other in self._paths if other.stem in imported and other not in used]
        return sorted(set(used))

    def _find_declaring_files(self, id_: str) -> list[Path]:
        """Return the files that declare `id_`. If none contains it literally, load them all."""
        files = [
            path for path in self._find_mentioning_files(id_) if id_ in self._load_exercises(path)
        ]
        if files or id_ in BANK:
            return files
        return [path for path in self._paths if id_ in self._load_exercises(path)]

    def _find_mentioning_files(self, id_: str) -> list[Path]:
        word = re.compile(rb"(?<![\w -])%s(?![\w -])" % re.escape(id_.encode(errors="replace")))
        return [path for path in self._paths if path.is_file() and word.search(path.read_bytes())]

    def _load_exercises(self, path: Path) -> dict[str, Exercise]:
        if path not in self._declared:
            self._declared[path] = {}
            try:
                with report_exercise_errors(f"{_EXERCISES_DIRECTORY}/{path.name} failed"):
                    self._declared[path] = collect_exercises([_load_module(path)])
            except UserError as error:
                self.errors[path] = str(error)
        return self._declared[path]


def _load_module(path: Path) -> ModuleType:
    """Execute `path` without cached bytecode, which can miss an edit made within one second."""
    if (name := f"{_EXERCISES_DIRECTORY}.{path.stem}") in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    previous_setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.dont_write_bytecode = previous_setting
    return module


def _find_imported_names(path: Path) -> set[str]:
    """Return every identifier in the file's import statements that mention `exercises`."""
    try:
        nodes = ast.walk(ast.parse(path.read_bytes()))
    except SyntaxError, ValueError:
        return set()
    lines = (ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    return {
        word for line in lines if _EXERCISES_DIRECTORY in line for word in re.findall(r"\w+", line)
    }


@contextmanager
def report_exercise_errors(prefix: str, exercise: Exercise | None = None) -> Iterator[None]:
    """Convert any failure to a one-line `UserError` with `prefix` and the line in exercises/."""
    try:
        yield
    except (Exception, SystemExit) as error:
        locations: list[tuple[str, int | None]] = []
        if code := getattr(exercise and exercise.declare, "__code__", None):
            locations.append((code.co_filename, code.co_firstlineno))
        locations += [(at.filename, at.lineno) for at in traceback.extract_tb(error.__traceback__)]
        error_message = str(error)
        if isinstance(error, SyntaxError):
            locations.append((error.filename or "", error.lineno))
            error_message = error.msg
        location = ""
        for file, line in locations:  # the innermost one in exercises/ is reported
            if Path(file).parent.name == _EXERCISES_DIRECTORY:
                location = f" at {Path(file).name}, line {line or 1}"
        raise UserError(f"{prefix}{location}: {type(error).__name__}: {error_message}") from error
