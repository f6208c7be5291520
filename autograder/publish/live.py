"""The files that make a site interactive: Python, its scripts and the offline service worker."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder import browser, study
from autograder.publish import runtime

_SCRIPT_DIRECTORY = Path(browser.__file__).parent / "static"
_SCREEN_ASSET_DIRECTORY = Path(study.__file__).parent / "assets"
_SERVICE_WORKER = "offline.js"  # its scope is its directory, so it goes at the site's root
_ON_DEMAND = ("slides/", "downloads/")  # large and rarely used, so cached on first use
_NEVER_CACHED = (".txt", ".ipynb.js")  # the licenses, and scripts for file: URLs only


@dataclass(frozen=True)
class LiveRuntime:
    """Python and its scripts, in content-addressed directories so that versions never mix."""

    script_directory: str
    files: dict[str, bytes]


def build_live_runtime() -> LiveRuntime:
    python_files = runtime.load_python_files()
    python_directory = f"python/{_compute_digest(python_files)}"
    course_files = {
        path.name: path.read_bytes()
        for path in [*_SCRIPT_DIRECTORY.glob("*.js"), _SCREEN_ASSET_DIRECTORY / "screen.js"]
    }
    del course_files[_SERVICE_WORKER]
    course_files["course.bin"] = runtime.build_course_bundle()
    sizes = {
        f"../../{python_directory}/{name}": len(python_files[name])
        for name in runtime.FETCHED_FILES
    }
    sizes["course.bin"] = len(course_files["course.bin"])
    layout = {"python": f"../../{python_directory}/", "sizes": sizes}
    course_files["layout.js"] = f"export default {json.dumps(layout)};".encode()
    script_directory = f"live/{_compute_digest(course_files)}"
    files = {f"{python_directory}/{name}": content for name, content in python_files.items()}
    files |= {f"{script_directory}/{name}": content for name, content in course_files.items()}
    return LiveRuntime(script_directory, files)


def read_screen_style() -> str:
    return (_SCREEN_ASSET_DIRECTORY / "screen.css").read_text(encoding="utf-8")


def build_service_worker(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the service worker for `files`. It lists their digests, so it changes with them."""
    cacheable = (item for item in sorted(files.items()) if not item[0].endswith(_NEVER_CACHED))
    digests = {path: _compute_digest({path: content}) for path, content in cacheable}
    on_demand = [path for path in digests if path.startswith(_ON_DEMAND)]
    header = f"const FILES = {json.dumps(digests)};\nconst ON_DEMAND = {json.dumps(on_demand)};\n"
    return {_SERVICE_WORKER: header.encode() + (_SCRIPT_DIRECTORY / _SERVICE_WORKER).read_bytes()}


def _compute_digest(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode() + content)
    return digest.hexdigest()[:12]
