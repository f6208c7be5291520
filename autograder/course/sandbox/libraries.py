"""Preloads libraries before the fork, so that each kernel need not import them."""

import contextlib
import io
import re
import sys
from collections.abc import Iterable
from importlib import import_module

# Student code can ask for these by importing them. Each is known to be safe to fork.
_COMMON_MODULES = {
    "matplotlib": "matplotlib.pyplot",
    "pandas": "pandas",
    "riskclust": "riskclust.k_means.fitting",
    "scipy": "scipy.stats",
    "seaborn": "seaborn",
    "sklearn": "sklearn.cluster",
    "sympy": "sympy",
}
COMPILED_KERNELS_MODULE = "riskclust.k_means.fast.kernels"  # slow, so preloaded on demand
SOLVER_LIBRARIES = {"riskclust", "scipy", "sklearn", "statsmodels"}
LIBRARIES_KEY = "libraries called"  # the key that lists them in the reply to a call
_OTHER_FORK_SAFE = ("numpy", "mpmath", "PIL", "statsmodels", "pytest", "nose")
_FORK_SAFE = {*_COMMON_MODULES, *_OTHER_FORK_SAFE, *sys.stdlib_module_names}
_IMPORT = re.compile(r"\b(?:import|from) +(\w+)|, *(\w+)")


def find_imported_libraries(sources: Iterable[str]) -> list[str]:
    """Return the modules to preload for the common libraries that `sources` import."""
    lines = (line for source in sources for line in source.splitlines() if "import " in line)
    names = {"".join(groups) for line in lines for groups in _IMPORT.findall(line)}
    return [module for name, module in _COMMON_MODULES.items() if name in names]


def is_fork_safe(module: str) -> bool:
    return module.partition(".")[0] in _FORK_SAFE and not module.endswith("__main__")


def load_modules(modules: Iterable[str]) -> None:
    """Import the fork-safe `modules`, ignoring failures."""
    for name in modules:
        if name not in sys.modules and is_fork_safe(name):
            with contextlib.suppress(Exception):  # the cell that imports it reports the error
                import_module(name)
                if name == "matplotlib.pyplot":
                    _initialize_matplotlib()


def _initialize_matplotlib() -> None:
    """Render one figure, to load the fonts and the backend."""
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().plot([0, 1])
    figure.savefig(io.BytesIO(), format="png")
