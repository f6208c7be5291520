"""The exercises of the course, and the tools that practice, grade and publish them."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that a process which runs student code never holds the bank's keys.
_LAZY_NAME_MODULES = {
    "exercises": "autograder.bank",
    "practice": "autograder.study.notebook",
    "drill": "autograder.study.drill",
    "mock_exam": "autograder.study.exam",
    "progress": "autograder.study.progress",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_NAME_MODULES:
        raise AttributeError(f"module 'autograder' has no attribute {name!r}")
    return getattr(import_module(_LAZY_NAME_MODULES[name]), name)
