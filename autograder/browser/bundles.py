"""Loading the bundles that `publish.bytecode` builds. This module ships in the standard library.

Library modules are imported directly from memory. That is faster than importing from files, and a
memory snapshot then includes them.
"""

import gc
import marshal
import sys
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

SITE_PACKAGES = Path("/lib/python3.14/site-packages")
PRELOADED_MODULES = (
    *("sympy", "jinja2", "mdit_py_plugins.dollarmath", "latex2mathml.converter", "sqlite3", "json"),
    *("compression.zstd", "concurrent.futures.thread", "contextvars", "dataclasses", "difflib"),
    *("pkgutil", "platform", "secrets", "statistics", "xml.etree.ElementTree", "xml.sax.saxutils"),
)
"""The modules imported before the snapshot, which cannot hold compiled code such as numpy's."""

_PYC_HEADER_BYTES = 16  # before the marshaled code
_libraries: dict[str, bytes] = {}


class _BundleImporter:
    """A finder and loader for the modules in `_libraries`."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for path, search_locations in (
            (f"{stem}/__init__.pyc", [str(SITE_PACKAGES / stem)]),
            (f"{stem}.pyc", None),
        ):
            if path in _libraries:
                spec = ModuleSpec(name, self, origin=str(SITE_PACKAGES / path), loader_state=path)  # type: ignore[arg-type]
                spec.submodule_search_locations, spec.has_location = search_locations, True
                return spec
        return None

    def create_module(self, _spec: ModuleSpec) -> None:
        """Return None, which selects the default module creation."""

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        exec(
            marshal.loads(_libraries[module.__spec__.loader_state][_PYC_HEADER_BYTES:]),
            vars(module),
        )


def load_libraries(bundle_path: str) -> None:
    """Install the library bundle and import `PRELOADED_MODULES`, before the snapshot is taken."""
    gc.disable()  # until `load_course` is done: importing makes many objects, and no garbage
    _libraries.update(_read_bundle(bundle_path))
    sys.meta_path.insert(0, _BundleImporter())
    _write_data_files()
    for name in PRELOADED_MODULES:
        import_module(name)


def load_course(bundle_path: str) -> ModuleType:
    """Install the course bundle, and return the module `autograder.browser.session`."""
    _write_data_files()  # a snapshot includes no files
    _write_files(_read_bundle(bundle_path))
    import_module("random").seed()  # or each start from a snapshot would draw the same numbers
    session = import_module("autograder.browser.session")
    gc.freeze()
    gc.enable()
    return session


def _read_bundle(bundle_path: str) -> dict[str, bytes]:
    with import_module("compression.zstd").open(bundle_path) as file:
        return dict(marshal.load(file))


def _write_data_files() -> None:
    _write_files(
        {path: content for path, content in _libraries.items() if not path.endswith(".pyc")}
    )


def _write_files(files: dict[str, bytes]) -> None:
    for directory in {path.rpartition("/")[0] for path in files}:
        (SITE_PACKAGES / directory).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (SITE_PACKAGES / path).write_bytes(content)
    invalidate_caches()
