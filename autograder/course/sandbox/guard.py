"""Protects the names that the instructor's cells use from being rebound by student code.

The grader rewrites those cells to call `Guard.lookup` and `EqualityChecker.check_value`. A name
rebound between cells is restored. A name rebound while a test runs is reported.
"""

import builtins
import sys
from collections.abc import Collection, Iterable
from types import FunctionType, ModuleType
from typing import Any

from autograder.course.sandbox.equality import EqualityChecker

LOOKUP_NAME, CHECK_VALUE_NAME = "<lookup>", "<honest>"  # not valid identifiers
_HOOK_NAMES = (LOOKUP_NAME, CHECK_VALUE_NAME)
_BUILTINS = vars(builtins)


class Guard:
    """Stores the builtins, helpers and library functions as the instructor's cells left them."""

    def __init__(self, namespace: dict[str, Any], library_names: Iterable[str]) -> None:
        """`library_names` are those that the instructor uses, such as `math.isclose`."""
        self.equality = EqualityChecker()
        _BUILTINS.update({LOOKUP_NAME: self.lookup, CHECK_VALUE_NAME: self.equality.check_value})
        self._builtins = _BUILTINS.copy()
        self._namespace = namespace
        self._library_names = list(library_names)
        self._attributes: dict[str, tuple[object, str, object]] = {}
        self._modules: dict[str, Any] = {}
        self._names: dict[str, Any] = {}
        self._code_objects: dict[str, object] = {}  # of the functions in `_names`
        self._changed_names: set[str] = set()
        self.record_names([])

    def record_names(self, names: Collection[str]) -> None:
        """Store the current values of `names`, which an instructor's cell defined or imported."""
        self._names |= {name: self._namespace[name] for name in names if name in self._namespace}
        self._code_objects |= {name: _get_code(self._names.get(name)) for name in names}
        for full_name in self._library_names:
            root, *attributes = full_name.split(".")
            owner: object = sys.modules.get(root)
            if owner:
                self._modules.setdefault(root, owner)
            for name in attributes:
                value = getattr(owner, "__dict__", {}).get(name)
                root = f"{root}.{name}"
                if callable(value) or isinstance(value, type(sys)):
                    self._attributes.setdefault(root, (owner, name, value))
                owner = value
            if isinstance(owner, type):  # such as TestCase, whose methods a test calls on instances
                for name, value in vars(owner).items():
                    if name.startswith(("assert", "fail")) and callable(value):
                        self._attributes.setdefault(f"{root}.{name}", (owner, name, value))

    def discard_names(self, names: Iterable[str]) -> None:
        for name in names:
            self._names.pop(name, None)

    def restore_builtins(self) -> None:
        _BUILTINS.update(self._builtins)

    def restore_libraries(self) -> None:
        sys.modules.update(self._modules)
        for owner, name, value in self._attributes.values():
            if vars(owner).get(name) is not value:
                setattr(owner, name, value)

    def start_cell(self) -> WatchedScope:
        """Clear the last cell's findings, and return the scope for an instructor's cell."""
        self.equality.start_cell()
        self._changed_names.clear()
        for name in _HOOK_NAMES:  # a global of this name would shadow the builtin
            self._namespace.pop(name, None)
        self._scope = WatchedScope(self._namespace, self._changed_names)
        return self._scope

    def get_changed_names(self) -> list[str]:
        """Return the names that the cell relies on, and that were rebound since `start_cell`."""
        self._check_libraries()
        changed = self._changed_names | (self._namespace.keys() & _HOOK_NAMES)
        changed |= {n for n in _HOOK_NAMES if _BUILTINS.get(n) is not self._builtins[n]}
        return sorted(changed)

    def lookup(self, name: str, builtin: bool) -> Any:
        """Return the protected value of `name`, and record it if it has been modified."""
        if not builtin and name in self._names:
            value = self._names[name]
            if _get_code(value) is not self._code_objects[name]:
                self._changed_names.add(name)
            if isinstance(value, ModuleType):  # a replacement could undo itself before the end
                self._check_libraries()
            return value
        if not builtin and name in self._namespace:
            return self._scope[name]
        if name not in _BUILTINS:
            raise NameError(f"name {name!r} is not defined")
        if (value := _BUILTINS[name]) is not self._builtins.get(name, value):
            self._changed_names.add(name)
        return value

    def _check_libraries(self) -> None:
        for full_name, (owner, name, value) in self._attributes.items():
            if vars(owner).get(name) is not value:
                self._changed_names.add(full_name)


def _get_code(value: object) -> object:
    return value.__code__ if isinstance(value, FunctionType) else None


class WatchedScope(dict[str, Any]):
    """The local scope of an instructor's cell. It reads and writes `namespace`.

    Its own items are the values that the cell expects. If the cell reads a variable that other
    code has set since then, the name is added to `changed_names`.
    """

    def __init__(self, namespace: dict[str, Any], changed_names: set[str]) -> None:
        super().__init__(namespace)
        self._namespace, self._changed_names = namespace, changed_names

    def __getitem__(self, name: str) -> Any:
        value = self._namespace[name]
        if self.get(name, value) is not value:
            self._changed_names.add(name)
        return value

    def __setitem__(self, name: str, value: Any) -> None:
        self._namespace[name] = value
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        del self._namespace[name]
        self.pop(name, None)

    def __contains__(self, name: object) -> bool:
        return name in self._namespace
