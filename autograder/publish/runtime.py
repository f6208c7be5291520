"""Packs the Python that a site includes: Pyodide, its libraries and the course's code."""

import gzip
import hashlib
import io
import json
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import autograder
from autograder.browser import bundles
from autograder.publish import bytecode
from autograder.publish.packages import PYODIDE, WHEELS, find_node, get_cache_directory
from autograder.study import screen
from riskclust.errors import UserError
from riskclust.files import write_atomically

FETCHED_FILES = ("wasm.bin", "stdlib.bin", "libraries.bin", "lock.json")
"""The files of `load_python_files()` that the worker fetches. It imports the scripts instead."""

_RUNNER = Path(__file__).parent / "static" / "compile.mjs"
_SCRIPTS = ("pyodide.mjs", "pyodide.asm.mjs")
# The only code that a site ships. pyproject.toml has its ruff target and its import contract.
_BROWSER_MODULES = (
    "riskclust",
    *(f"autograder.{name}" for name in ("bank", "browser", "marking", "parser", "study")),
    *(
        f"autograder.{name}"
        for name in ("__init__", "formatting", "lesson_order", "markup", "paths")
    ),
)


def load_python_files() -> dict[str, bytes]:
    """Return Pyodide and the libraries by file name. Packing is slow, so they are cached."""
    cache_key_parts = [package.sha512.encode() for package in (PYODIDE, *WHEELS)]
    scripts = (__file__, bytecode.__file__, bundles.__file__, _RUNNER)
    cache_key_parts += [Path(script).read_bytes() for script in scripts]
    cache_key = hashlib.sha256(b"".join(cache_key_parts)).hexdigest()[:16]
    cache_path = get_cache_directory() / "python" / f"{cache_key}.zip"
    try:
        with zipfile.ZipFile(cache_path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except FileNotFoundError, zipfile.BadZipFile:
        files = _pack_python()
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    write_atomically(cache_path, buffer.getvalue())
    return files


def build_course_bundle() -> bytes:
    """Return the bundle of the exercises, the marker and the screens."""
    sources = {f"course/{path}": content for path, content in _iter_course_sources()}
    stdlib = gzip.decompress(load_python_files()["stdlib.bin"])  # precompiled: a faster start
    return _run_compiler("course", sources | {"python_stdlib.zip": stdlib})["course.bin"]


def _pack_python() -> dict[str, bytes]:
    sources = {"bundles.py": Path(bundles.__file__).read_bytes()}
    licenses = [f"Pyodide {PYODIDE.version} is under the MPL 2.0, and Python the PSF License."]
    for wheel in WHEELS:
        with wheel.open_archive() as archive:
            for path in archive.namelist():
                if path.endswith("/"):
                    continue
                sources[f"libraries/{path}"] = archive.read(path)
                if "LICENSE" in path:
                    licenses.append(f"{path}\n\n{archive.read(path).decode()}")
    packed = _run_compiler("libraries", sources)
    return {
        # Some hosts serve .mjs with the wrong MIME type, which a browser then rejects.
        **{name.replace(".mjs", ".js"): PYODIDE.read_bytes(name) for name in _SCRIPTS},
        # Compressed here, because many hosts would serve them uncompressed.
        "wasm.bin": gzip.compress(PYODIDE.read_bytes("pyodide.asm.wasm"), mtime=0),
        "stdlib.bin": gzip.compress(packed["stdlib.bin"], mtime=0),
        "libraries.bin": packed["libraries.bin"],
        "lock.json": _build_empty_lock_file().encode(),
        "licenses.txt": "\n\n".join(licenses).encode(),
    }


def _build_empty_lock_file() -> str:
    """Return Pyodide's lock file with no packages, so that it downloads none."""
    return json.dumps(json.loads(PYODIDE.read_bytes("pyodide-lock.json")) | {"packages": {}})


def _iter_course_sources() -> Iterator[tuple[str, bytes]]:
    with tempfile.TemporaryDirectory() as template_directory:
        screen.compile_templates(Path(template_directory))
        for path in sorted(Path(template_directory).iterdir()):
            name = f"autograder/study/{screen.COMPILED_TEMPLATES_DIRECTORY}/{path.name}"
            yield name, path.read_bytes()
    root = Path(autograder.__path__[0]).parent
    for module in _BROWSER_MODULES:
        location = root.joinpath(*module.split("."))
        paths = location.rglob("*") if location.is_dir() else [location.with_suffix(".py")]
        for path in sorted(paths):
            if path.suffix in (".py", ".html"):
                yield path.relative_to(root).as_posix(), path.read_bytes()


def _run_compiler(task: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Run `bytecode.main(task)` on `files` under Pyodide, and return the bundles by file name."""
    names = (*_SCRIPTS, "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
    with tempfile.TemporaryDirectory() as temp_directory:
        inputs = {name: PYODIDE.read_bytes(name) for name in names} | dict(files)
        for name, content in inputs.items():
            Path(temp_directory, name).parent.mkdir(parents=True, exist_ok=True)
            Path(temp_directory, name).write_bytes(content)
        command = [find_node(), str(_RUNNER), temp_directory, bytecode.__file__, task]
        process = subprocess.run(command, capture_output=True)
        if process.returncode:
            error_message = process.stderr.decode(errors="replace")[-1000:]
            raise UserError(f"Node.js could not run Pyodide:\n{error_message}")
        return {path.name: path.read_bytes() for path in Path(temp_directory).glob("*.bin")}
