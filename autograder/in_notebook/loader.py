"""The script that a notebook's setup cell runs. The modules' sources are appended at release."""

import importlib
import os
import sys
from types import ModuleType
from typing import Any


def open_paper(sources: dict[str, str], namespace: dict[str, Any], packed: str) -> Any:
    """Load the embedded modules, and return the notebook's `paper`.

    `sources` maps module names to source code in import order, ending with the view.
    """
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        # Marking needs the instructor's riskclust. Without it there is no paper: every check fails.
        return importlib.import_module("autograder.course.student").open_paper(namespace, packed)
    if sys.version_info < (3, 10):  # noqa: UP036
        raise RuntimeError("This notebook needs Python 3.10 or later. It also runs in Colab.")
    for name, source in sources.items():
        module = sys.modules[name] = ModuleType(name)
        exec(compile(source, name, "exec"), vars(module))
    return module.StudentView(namespace, packed)
